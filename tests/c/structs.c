#include <string.h>

#include "check.h"

typedef struct {
    char c;
} Tiny;
typedef struct {
    int16_t x, y;
} Pair;
typedef struct {
    int32_t a;
    float b;
} Mixed;
typedef struct {
    int64_t whole;
    char text[21];
} Large;
typedef struct __attribute__((packed)) {
    char tag;
    int32_t value;
    int64_t wide;
} Packed;
typedef struct {
    int low : 3;
    unsigned middle : 11;
    long long high : 40;
    _Bool flag : 1;
} Fields;
typedef union {
    float number;
    uint32_t bits;
    unsigned char bytes[4];
} Overlay;

APART Tiny next(Tiny tiny) {
    return (Tiny){tiny.c + 1};
}
APART Pair swapped(Pair pair) {
    return (Pair){pair.y, pair.x};
}
APART Mixed doubled(Mixed mixed) {
    return (Mixed){mixed.a * 2, mixed.b * 2};
}
APART void raise(Packed *packed) {
    packed->value++, packed->wide <<= 20;
}
APART void lower(Fields *fields) {
    fields->low--, fields->middle--, fields->high--;
}

APART Large changed(int first, Large large, Pair last) {
    large.whole += first + last.y;
    large.text[19] = '!';
    return large;
}

Large global = {1LL << 40, "twenty letters long."};
struct Node {
    struct Node *next;
    const char *name;
    char *inside;
} ring = {&ring, "ring", global.text + 7};

int main(void) {
    CHECK(next((Tiny){HIDDEN(4)}).c == 5);
    CHECK(swapped((Pair){HIDDEN(1), -2}).x == -2);
    CHECK(doubled((Mixed){HIDDEN(40000), 1.5F}).b == 3);
    Large copy = changed(HIDDEN(1), global, (Pair){0, 2});
    CHECK(copy.whole == (1LL << 40) + 3 && strcmp(copy.text, "twenty letters long!") == 0);
    CHECK(global.whole == 1LL << 40 && global.text[19] == '.');
    Packed packed[2] = {{0}, {1, 65535, HIDDEN(0x12345678)}};
    raise(&packed[1]);
    CHECK(packed[1].value == 65536 && packed[1].wide == 0x1234567800000);
    Fields fields = {HIDDEN(-3), 0, 0, 1};
    lower(&fields);
    CHECK(fields.low == -4 && fields.middle == 2047 && fields.high == -1 && fields.flag);
    Overlay overlay = {HIDDEN(1.0F)};
    CHECK(overlay.bits == 0x3F800000 && overlay.bytes[3] == 0x3F);
    CHECK(ring.next->next == &ring && *ring.name == 'r' && *ring.inside == 'l');
    return failures;
}
