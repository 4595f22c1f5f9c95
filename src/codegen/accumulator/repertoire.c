#include "codegen/accumulator/repertoire.h"

int pointer_words_of(const Machine *machine) {
    const Convention *convention = machine->convention;
    int bits = MAX(machine->pc_bits, bits_needed(convention->virtuals.stack_end - 1));
    return (bits + convention->virtuals.word_bits - 1) / convention->virtuals.word_bits;
}

static const Variant *way_to_any_address(const Repertoire *r, const Transfers *ways) {
    EACH (way, *ways)
        if (!way->anchor && !way->is_by_register &&
            way->variant.instruction.form->fields.items[way->variant.field].bits >=
                r->machine->pc_bits)
            return &way->variant;
    return NULL;
}

const Variant *jump_to_any_address(const Repertoire *r) {
    return way_to_any_address(r, &r->jumps);
}

const Variant *call_to_any_address(const Repertoire *r) {
    return way_to_any_address(r, r->calls.count ? &r->calls : &r->jumps);
}

static void insert_by_cost(Arena *arena, Actions *actions, const Action *action) {
    PUSH(arena, *actions, action);
    const Action **at = &LAST(*actions);
    for (; at > actions->items && at[-1]->variant.cost > action->variant.cost; at--)
        *at = at[-1];
    *at = action;
}

void repertoire_add(Repertoire *r, Action action) {
    const Action *kept = arena_copy(r->arena, &action, sizeof action);
    bool is_step = action.job == JOB_ADD && action.y.kind == SPOT_CONSTANT &&
                   action.carry == NONE && action.x.kind == SPOT_REGISTER &&
                   action.x.value == action.result.value;
    insert_by_cost(r->arena, &r->actions[action.job], kept);
    if (action.job == JOB_COPY && action.mode.bits == r->word_bits &&
        action.mode.base == BASE_FIELD && action.mode.index == NONE) {
        int *least = action.x.kind == SPOT_MEMORY ? &r->least_fetch : &r->least_store;
        *least = *least ? MIN(*least, action.variant.cost) : action.variant.cost;
    }
    if (action.result.kind == SPOT_REGISTER && (action.job == JOB_COPY || is_step))
        insert_by_cost(r->arena, &r->loads[action.result.value], kept);
}

void keep_transfer(Arena *arena, Transfers *list, Transfer transfer) {
    PUSH(arena, *list, transfer);
    Transfer *at = &LAST(*list);
    for (; at > list->items && at[-1].variant.cost > transfer.variant.cost; at--)
        *at = at[-1];
    *at = transfer;
}

uint64_t job_apply(Job job, int bits, uint64_t x, uint64_t y, bool *carry) {
    uint64_t ones = bit_mask(bits), in = *carry;
    UnsignedWide wide = job == JOB_SUB ? (UnsignedWide)x - y - in : (UnsignedWide)x + y + in;
    y = job_shifts(job) ? MIN(MAX(y, 1), (uint64_t)bits) : y;
    switch (job) {
    case JOB_ADD:
    case JOB_SUB: *carry = wide >> bits & 1; return (uint64_t)wide & ones;
    case JOB_SHL:
        *carry = x >> ((uint64_t)bits - y) & 1;
        return ir_apply(IR_SHL, bits, bits, x, y) | in;
    case JOB_SHR:
        *carry = x >> (y - 1) & 1;
        return ir_apply(IR_LSHR, bits, bits, x, y) | in << (bits - 1);
    case JOB_SAR: *carry = x >> (y - 1) & 1; return ir_apply(IR_ASHR, bits, bits, x, y);
    case JOB_AND: return x & y;
    case JOB_OR: return x | y;
    case JOB_XOR: return x ^ y;
    case JOB_SWAP: return (x << bits / 2 | x >> bits / 2) & ones;
    default: return x;
    }
}
