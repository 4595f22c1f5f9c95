#include <stdio.h>
enum colour { RED, GREEN = 5, BLUE };
struct node { int key; unsigned flag : 3; struct node *next; char name[8]; enum colour colour; };
struct node second = {2, 5, 0, "two", BLUE}, first = {1, 1, &second, "one", GREEN};
int table[20];
double ratio = 1.5;
int factorial(int n) {
    if (n < 2)
        return 1;
    int rest = factorial(n - 1);
    return n * rest;
}
int main(void) {
    const char *word = "hello";
    int total = 0;
    for (int i = 0; i < 5; i++) {
        table[i] = factorial(i);
        total += table[i];
    }
    for (long k = 0; k < 30000; k++) table[19] += 1;
    printf("%d %s\n", total, word);
    return first.next->key + (int)ratio;
}
