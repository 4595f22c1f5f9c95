/* A search tree that compares and visits through pointers to functions. */
#include "bench.h"

#define N 400
typedef struct Node {
    struct Node *lower, *higher;
    uint16_t key;
} Node;
typedef int (*Order)(uint16_t, uint16_t);

static Node nodes[N];
static uint32_t sum;

static int by_value(uint16_t a, uint16_t b) {
    return a < b;
}
static int by_low_byte(uint16_t a, uint16_t b) {
    return (uint8_t)a < (uint8_t)b;
}
static int by_gray_code(uint16_t a, uint16_t b) {
    return (a ^ a >> 1) < (b ^ b >> 1);
}
static void mix_key(const Node *node) {
    MIX(sum, node->key);
}
static void count_leaf(const Node *node) {
    sum += node->lower == node->higher;
}

Order orders[3] = {by_value, by_low_byte, by_gray_code};
void (*visitors[2])(const Node *) = {mix_key, count_leaf};

static void insert(Node **link, Node *node, Order is_lower) {
    while (*link)
        link = is_lower(node->key, (*link)->key) ? &(*link)->lower : &(*link)->higher;
    node->lower = node->higher = 0;
    *link = node;
}

static void walk(const Node *node, void (*visit)(const Node *)) {
    for (; node; node = node->higher) {
        walk(node->lower, visit);
        visit(node);
    }
}

int main(void) {
    uint32_t round, x = 11;
    Node *root;
    unsigned i;

    for (round = 0; round < ROUNDS; round++) {
        root = 0;
        for (i = 0; i < N; i++) {
            nodes[i].key = (uint16_t)NEXT(x);
            insert(&root, &nodes[i], orders[(unsigned)(round % 3)]);
        }
        walk(root, visitors[0]);
        walk(root, visitors[1]);
    }
    put(sum);
    return 0;
}
