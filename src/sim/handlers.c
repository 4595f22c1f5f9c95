#include "sim/handlers.h"

#define PAIR_ENTRY(first, second) [first][second] = PAIR_##first##_##second,
#define PAIR_ENTRIES(first) SECOND_KINDS(PAIR_ENTRY, first)

static int kind_of(const Op *op) {
    switch (op->code) {
    case OP_LOAD_CELL: return op->storage->cells.bits <= 8 ? LOAD_BYTE : op->code;
    case OP_STORE_CELL: return op->storage->cells.bits <= 8 ? STORE_BYTE : op->code;
    case OP_LOAD_CELLS:
    case OP_STORE_CELLS:
        if (!op->storage->is_native || op->storage->cells.bits != 8 || op->bits != 32)
            return op->code;
        return op->code == OP_LOAD_CELLS ? LOAD_WORD : STORE_WORD;
    default: return op->code;
    }
}

void choose_handlers(Op *ops, int count) {
    static const uint16_t pairs[KIND_COUNT][KIND_COUNT] = {FIRST_KINDS(PAIR_ENTRIES)};
    for (int i = count, following = OP_END; i--;) {
        int kind = kind_of(&ops[i]);
        ops[i].handler = (uint16_t)(pairs[kind][following] ? pairs[kind][following] : kind);
        following = kind;
    }
}
