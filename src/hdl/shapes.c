#include "hdl/shapes.h"

enum { FIRST_CAPACITY = 256 };

static uint64_t leaf_of(const IrExpr *e) {
    return e->op == IR_CONST  ? e->value
           : e->op == IR_VAR  ? (uintptr_t)e->var
           : e->op == IR_LOAD ? (uintptr_t)e->array
                              : 0;
}

static uint64_t hash_of(const IrExpr *e) {
    uint64_t hash = leaf_of(e) + ((uint64_t)e->op << 56) + ((uint64_t)e->bits << 48);
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        hash = random_next(&hash) + (uintptr_t)e->operands[i];
    return random_next(&hash);
}

static bool are_alike(const IrExpr *a, const IrExpr *b) {
    bool is_alike = a->op == b->op && a->bits == b->bits && leaf_of(a) == leaf_of(b);
    for (int i = 0; is_alike && i < ir_ops[a->op].operand_count; i++)
        is_alike = a->operands[i] == b->operands[i];
    return is_alike;
}

static ShapeEntry *entry_for(const Shapes *shapes, uint64_t hash, const IrExpr *e) {
    for (uint64_t i = hash;; i++) {
        ShapeEntry *entry = &shapes->entries[i & (shapes->capacity - 1)];
        if (!entry->member || (entry->hash == hash && are_alike(entry->member, e)))
            return entry;
    }
}

IrExpr *shapes_find(const Shapes *shapes, const IrExpr *e) {
    return shapes->count ? entry_for(shapes, hash_of(e), e)->member : NULL;
}

static void enlarge(Arena *arena, Shapes *shapes) {
    Shapes old = *shapes;
    shapes->capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
    shapes->entries = NEW_ARRAY(arena, ShapeEntry, shapes->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].member)
            *entry_for(shapes, old.entries[i].hash, old.entries[i].member) = old.entries[i];
}

void shapes_add(Arena *arena, Shapes *shapes, IrExpr *member) {
    if (3 * ++shapes->count > 2 * shapes->capacity)
        enlarge(arena, shapes);
    uint64_t hash = hash_of(member);
    *entry_for(shapes, hash, member) = (ShapeEntry){hash, member};
}
