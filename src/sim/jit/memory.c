#include "sim/jit/memory.h"

#include "sim/jit/values.h"

Node *memory_recall(const KnownMemory *memory, const Node *load) {
    for (const KnownCell *cell = memory->cells; cell < memory->cells + memory->count; cell++)
        if (cell->access->address == load->address && cell->access->bits == load->bits &&
            cell->access->operands[0] == load->operands[0])
            return value_now(cell->value);
    return NULL;
}

// The host address after the last that an access may touch.
static UnsignedWide reach_of(const Node *access) {
    const Node *index = access->operands[0];
    return access->address + (UnsignedWide)(index ? index->possible : 0) * access->scale +
           access->bits / 8;
}

// One that may wrap around the host's addresses can also touch those below its own.
static bool lies_before(const Node *a, const Node *b) {
    return reach_of(a) <= b->address && reach_of(b) <= UINTPTR_MAX;
}

// An index as `base + offset`, which wraps at `bits`; 0 bits if nothing is added.
typedef struct {
    const Node *base;
    uint64_t offset;
    int bits;
} Sum;

static Sum as_sum(const Node *index) {
    if (index && is_operation(index, IR_ADD) && is_constant(index->operands[1]))
        return (Sum){index->operands[0], index->operands[1]->constant, index->bits};
    return (Sum){index};
}

static bool may_overlap(const Node *a, const Node *b) {
    if (lies_before(a, b) || lies_before(b, a))
        return false;
    if (a->scale != b->scale)
        return true;
    if (a->operands[0] == b->operands[0])
        return a->address < b->address + b->bits / 8 && b->address < a->address + a->bits / 8;
    Sum x = as_sum(a->operands[0]), y = as_sum(b->operands[0]);
    uint64_t mask = bit_mask(MAX(x.bits, y.bits));
    if (a->address != b->address || x.base != y.base || (x.bits && y.bits && x.bits != y.bits) ||
        x.base->possible > mask)
        return true;
    return ((x.offset - y.offset) & mask) < (uint64_t)b->bits / 8 / b->scale ||
           ((y.offset - x.offset) & mask) < (uint64_t)a->bits / 8 / a->scale;
}

void memory_note(KnownMemory *memory, const Node *access, Node *value) {
    int kept = 0;
    for (int i = memory->count == MAX_KNOWN_CELLS; i < memory->count; i++)
        if (access->kind == NODE_LOAD || !may_overlap(access, memory->cells[i].access))
            memory->cells[kept++] = memory->cells[i];
    memory->cells[kept] = (KnownCell){access, value};
    memory->count = kept + 1;
}
