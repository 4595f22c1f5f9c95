// Tells the passes on the SSA form what the machine can do, by asking the selector.
#include "codegen/select/address.h"
#include "codegen/select/compare.h"

typedef struct {
    Selector *s;
    const IrExpr *a, *b; // registers
} Asker;

static bool has_access(const Asker *k, int bits) {
    Selector *s = k->s;
    return match_store(s, k->a, k->b, bits).rule &&
           (match_value(s, tree_load(s, k->a, bits, false), FIRST_VIRTUAL).rule ||
            match_value(s, tree_load(s, k->a, bits, true), FIRST_VIRTUAL).rule);
}

static bool is_free_address(const Asker *k, const IrExpr *address) {
    int bits = k->s->target->word_bits;
    Match load = match_value(k->s, tree_load(k->s, address, bits, false), FIRST_VIRTUAL);
    Match store = match_store(k->s, address, k->b, bits);
    return match_is_single(&load) && match_is_single(&store);
}

// IR_LOAD asks for the offset of an access.
static bool takes_number(const Asker *k, IrOp op, int64_t number) {
    Selector *s = k->s;
    const IrExpr *tree =
        tree_operation(s, op == IR_LOAD ? IR_ADD : op, k->a, tree_constant(s, (uint64_t)number));
    if (op == IR_LOAD)
        return is_free_address(k, tree);
    Match match =
        ir_is_comparison(op) ? find_comparison(s, tree).match : match_value(s, tree, FIRST_VIRTUAL);
    return match_is_single(&match);
}

// The most bits that a number of that sign can have, with its lowest ones a multiple of `step`.
static int64_t furthest_number(const Asker *k, IrOp op, int sign, int64_t step) {
    int low = 0, high = k->s->target->word_bits;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        int64_t number = (int64_t)bit_mask(middle) / step * step;
        *(takes_number(k, op, sign * number) ? &low : &high) = middle;
    }
    int64_t furthest = sign * (int64_t)bit_mask(low);
    return sign < 0 && takes_number(k, op, furthest - 1) ? furthest - 1 : furthest;
}

static int operation_cost(const Asker *k, IrOp op) {
    Selector *s = k->s;
    const IrExpr *tree = tree_operation(s, op, k->a, ir_ops[op].operand_count > 1 ? k->b : NULL);
    if (!ir_is_comparison(op)) {
        int cost = cover_cost(s, tree);
        const Rule *producer = match_producer(s, tree).rule;
        return cost < UNCOVERED ? cost : producer ? 2 * producer->cost : 0;
    }
    Comparison comparison = find_comparison(s, tree);
    return comparison.match.rule ? comparison.match.rule->cost + comparison.plan.cost : 0;
}

static void find_operations(const Asker *k, Traits *traits) {
    int *costs = traits->costs, add = MAX(operation_cost(k, IR_ADD), 1);
    for (IrOp op = IR_NOT; op <= IR_SLE; op++) {
        costs[op] = op >= IR_ZEXT && op <= IR_TRUNC ? add : operation_cost(k, op);
        if (costs[op] && op >= IR_ADD && !ir_is_shift(op)) {
            traits->immediates[op].least = furthest_number(k, op, -1, 1);
            traits->immediates[op].greatest = furthest_number(k, op, 1, 1);
        }
        if (!costs[op] && (op <= IR_SUB || ir_is_comparison(op))) // the selector works round these
            costs[op] = (ir_is_comparison(op) ? 4 : 2) * add;
    }
    for (IrOp op = IR_AND; op <= IR_OR; op++)
        costs[op] = !costs[op] && has_logic(k->s) ? 3 * add : costs[op];
    costs[IR_SELECT] = 3 * add;
    const IrExpr *one = tree_constant(k->s, 1);
    traits->lacks_right_shift =
        cover_cost(k->s, tree_operation(k->s, IR_LSHR, k->a, one)) == UNCOVERED &&
        cover_cost(k->s, tree_operation(k->s, IR_ASHR, k->a, one)) == UNCOVERED;
}

static void find_accesses(const Asker *k, Traits *traits) {
    Selector *s = k->s;
    const Target *target = s->target;
    int cell_bits = target->convention->memory->cells.bits;
    for (int bits = cell_bits; bits <= target->word_bits; bits += cell_bits)
        traits->access_widths |= (uint64_t)has_access(k, bits) << (bits - 1);
    int64_t word = (int64_t)cells_for(target, target->word_bits);
    traits->least_offset = furthest_number(k, IR_LOAD, -1, word);
    traits->greatest_offset = furthest_number(k, IR_LOAD, 1, word);
    if (traits->greatest_offset < word)
        traits->greatest_offset = 0;
    if (traits->least_offset > -word)
        traits->least_offset = 0;
    traits->adds_index = is_free_address(k, tree_operation(s, IR_ADD, k->a, k->b));
    traits->has_jump_tables = cheapest_use(s, &target->indirect_jumps, k->a).rule &&
                              is_power_of_two((uint64_t)word) &&
                              traits->access_widths >> (target->word_bits - 1) &&
                              target->machine->pc_bits <= target->word_bits;
}

static int widest(const Rules *rules) {
    int bits = 0;
    EACH (rule, *rules)
        bits = MAX(bits, (*rule)->bits - (*rule)->prints_sign);
    return bits;
}

Traits traits_of(Compiler *c) {
    const Target *target = c->target;
    Selector s = selector_for(c, &(Routine){.arena = c->arena});
    Asker asker = {&s, tree_register(&s, FIRST_VIRTUAL), tree_register(&s, FIRST_VIRTUAL + 1)};
    Traits traits = {target->word_bits, target->register_count,
                     target->convention->memory->cells.order != ORDER_LITTLE,
                     .needs_alignment = true};
    find_operations(&asker, &traits);
    find_accesses(&asker, &traits);
    traits.served_bits[IR_PRINT_UNSIGNED] = widest(&target->printers);
    traits.served_bits[IR_INPUT_NUMBER] = widest(&target->number_readers);
    return traits;
}
