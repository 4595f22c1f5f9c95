// Lookups in a page table. A block guesses that each will go as it would now, and guards that.
// All tests of the entry then fold, and a physical address is a register plus a constant.
#include "sim/jit/builder.h"

enum { MAX_DERIVED = 64, MAX_INDEX_DEPTH = 8 };

static bool is_among(const Slot *slots, int count, Slot slot) {
    for (int i = 0; i < count; i++)
        if (slots[i] == slot)
            return true;
    return false;
}

// Whether its instruction makes an address in another memory of what `load` gives.
static bool is_lookup(const Routine *routine, const Op *load) {
    Slot derived[MAX_DERIVED] = {load->to};
    int count = 1;
    for (const Op *op = load + 1; op < routine->ops + routine->op_count; op++) {
        bool from_a = is_among(derived, count, op->a);
        if (op->code >= OP_LOAD_CELL && op->code <= OP_STORE_CELLS) {
            if (from_a && op->storage != load->storage)
                return true;
        } else if (op->code <= OP_MOVE_IF && count < MAX_DERIVED &&
                   (from_a || is_among(derived, count, op->b))) {
            derived[count++] = op->to;
        }
    }
    return false;
}

// The register that `sum` adds a constant to, or is; otherwise NULL.
static Node *base_of(Node *sum, uint64_t *offset) {
    bool adds = is_operation(sum, IR_ADD) && is_constant(sum->operands[1]);
    Node *base = adds ? sum->operands[0] : sum;
    *offset = adds ? sum->operands[1]->constant : 0;
    return base->kind == NODE_ENTRY && !base->known && sum->possible == base->possible ? base
                                                                                       : NULL;
}

static Range *guessed_range(Builder *b, const Node *base) {
    EACH (range, b->guessed_ranges)
        if (range->base == base)
            return range;
    return NULL;
}

// Gives `address >> bits` as it is now, and guards that it stays so. NULL if it cannot be known.
static Node *guess_page(Builder *b, Op *op, Node *address, uint64_t bits) {
    uint64_t offset = 0, mask = bit_mask((int)bits);
    Node *base = base_of(address, &offset);
    if (!base || mask >= base->possible)
        return NULL;
    uint64_t now = b->sim->state.slots[base->slot], sum = (now + offset) & base->possible;
    Range page = {base, .low = now - MIN(sum & mask, now), .guard = &(Node){NODE_GUARD},
                  .high = now + MIN(~sum & mask, base->possible - now)};
    Range *range = guessed_range(b, base);
    if (!range_narrow(b->values, range ? range : &page, page))
        return NULL;
    if (!range) {
        page.guard = add_guess(b, op, *page.guard);
        PUSH(b->arena, b->guessed_ranges, page);
    }
    return value_constant(b->values, sum >> bits);
}

static Node *guess_value(Builder *b, Op *op, Node *value, uint64_t constant) {
    Values *v = b->values;
    Node *guess = value_constant(v, constant);
    Node *differs = value_apply(v, IR_NE, 1, bits_needed(value->possible | constant), value, guess);
    if (is_constant(differs))
        return differs->constant ? value : guess;
    add_guess(b, op, guard_on(value_as_test(v, differs, false)));
    value_assume(v, value_as_test(v, differs, true));
    return guess;
}

// A constant if `index` is made of page numbers and of registers, such as the table's base.
static Node *guess_index(Builder *b, Op *op, Node *index, int depth) {
    index = value_now(index);
    if (index->kind == NODE_ENTRY)
        return guess_value(b, op, index, b->sim->state.slots[index->slot]);
    if (index->kind != NODE_OPERATION || !index->operands[1] || depth == MAX_INDEX_DEPTH)
        return index;
    Node *left = index->operands[0], *right = index->operands[1];
    if (index->op == IR_LSHR) {
        Node *page = is_constant(right) ? guess_page(b, op, left, right->constant) : NULL;
        return page ? page : index;
    }
    left = guess_index(b, op, left, depth + 1);
    right = is_constant(left) ? guess_index(b, op, right, depth + 1) : right;
    if (!is_constant(left) || !is_constant(right))
        return index;
    return value_apply(b->values, index->op, index->bits, index->bits, left, right);
}

bool guess_lookup(Builder *b, Op *op) {
    const Details *details = details_of(&b->sim->decoded, b->decoded);
    if (b->sim->machine->memories.count == 1 || op->code != OP_LOAD_CELL || is_side(b) ||
        b->start.op || details->wrong_guesses >= MAX_WRONG_GUESSES ||
        !is_lookup(b->decoded->routine, op))
        return false;
    const Cells *table = &op->storage->cells;
    Node *index = guess_index(b, op, read_slot(b, op->a), 0);
    if (!is_constant(index) || index->constant >= table->count)
        return false;
    Node *entry = load_cell(b, op->storage, index->constant);
    write_slot(b, op->to, guess_value(b, op, entry, cells_get(table, index->constant)));
    return true;
}

Node *within_guessed_page(Builder *b, Node *index) {
    bool has_frame = (is_operation(index, IR_OR) || is_operation(index, IR_ADD)) &&
                     is_constant(index->operands[1]);
    Node *part = has_frame ? index->operands[0] : index;
    if (!b->guessed_ranges.count || !is_operation(part, IR_AND) || !is_constant(part->operands[1]))
        return index;
    uint64_t offset = 0, mask = part->operands[1]->constant;
    uint64_t frame = has_frame ? index->operands[1]->constant : 0;
    Node *base = base_of(part->operands[0], &offset);
    const Range *range = guessed_range(b, base);
    if (!range || !is_power_of_two(mask + 1) || frame & mask || mask > base->possible)
        return index;
    uint64_t first = (range->low + offset) & mask;
    if (range->high - range->low > mask - first)
        return index;
    return value_apply(b->values, IR_ADD, 64, 64, base,
                       value_constant(b->values, frame + first - range->low));
}
