// A description may load or store a word a cell at a time. Where trials show that to be one access
// in the memory's own order, this makes it one.
#include "codegen/target/sorter.h"

enum { TRIALS = 6 };

typedef struct {
    Target *target;
    const IrArray *memory;
    uint64_t inputs[TRIALS][INPUT_COUNT];
    int count;
    const IrExpr *cells[MAX_STORES]; // their addresses
    int places[MAX_STORES];          // counted from the lowest
    const IrExpr *lowest;
    int joined;    // how many accesses became one
    uint64_t word; // that the cells hold in the present trial
} Joiner;

static void choose_inputs(Joiner *j, const Rule *rule) {
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++)
        for (int i = 0; i < rule->operand_count; i++) {
            int bits = rule->operands[i].accepts ? j->target->word_bits
                                                 : rule->form->fields.items[i].type->value_bits;
            j->inputs[trial][INPUT_OPERANDS + i] = random_next(&seed) & bit_mask(bits);
        }
}

static int64_t distance(const Joiner *j, int trial, const IrExpr *from, const IrExpr *to) {
    return sign_extend(ir_evaluate(to, j->inputs[trial]) - ir_evaluate(from, j->inputs[trial]),
                       MIN(from->bits, to->bits));
}

// Whether the cells lie side by side.
static bool place_cells(Joiner *j) {
    j->lowest = j->cells[0];
    for (int i = 0; i < j->count; i++) {
        if (!pattern_reads_only(j->cells[i], ANY_OPERAND))
            return false;
        j->lowest = distance(j, 0, j->lowest, j->cells[i]) < 0 ? j->cells[i] : j->lowest;
    }
    uint64_t taken = 0;
    for (int i = 0; i < j->count; i++) {
        int64_t place = distance(j, 0, j->lowest, j->cells[i]);
        for (int trial = 1; trial < TRIALS; trial++)
            if (distance(j, trial, j->lowest, j->cells[i]) != place || place >= j->count)
                return false;
        j->places[i] = (int)place;
        taken |= (uint64_t)1 << place;
    }
    return taken == bit_mask(j->count) && j->count * j->memory->bits <= j->target->word_bits;
}

static int shift_of(const Joiner *j, int cell) {
    return part_at(j->memory->order, j->places[cell], j->count) * j->memory->bits;
}

static bool list_loads(Joiner *j, const IrExpr *e) {
    if (e->op != IR_LOAD) {
        for (int i = 0; i < ir_ops[e->op].operand_count; i++)
            if (!list_loads(j, e->operands[i]))
                return false;
        return true;
    }
    for (int i = 0; i < j->count; i++)
        if (ir_equal(j->cells[i], e->operands[0]))
            return true;
    if (e->array != j->memory || e->bits != j->memory->bits || j->count == MAX_STORES)
        return false;
    j->cells[j->count++] = e->operands[0];
    return true;
}

static bool give_cell(const void *context, const IrExpr *e, uint64_t *value) {
    const Joiner *j = context;
    for (int i = 0; i < j->count && e->op == IR_LOAD; i++)
        if (ir_equal(j->cells[i], e->operands[0])) {
            *value = j->word >> shift_of(j, i) & bit_mask(e->bits);
            return true;
        }
    return false;
}

static bool is_whole_load(Joiner *j, const IrExpr *e) {
    int bits = j->count * j->memory->bits;
    uint64_t seed = 1, value;
    for (int trial = 0; trial < TRIALS; trial++) {
        j->word = (trial ? random_next(&seed) : UINT64_MAX) & bit_mask(bits);
        if (!pattern_evaluate(e, give_cell, j, &value) || value != j->word)
            return false;
    }
    return true;
}

static const IrExpr *with_loads_joined(Joiner *j, const Rule *rule, const IrExpr *e) {
    if (!e || !pattern_reads_memory(e))
        return e;
    Arena *arena = j->target->arena;
    j->count = 0;
    if (list_loads(j, e)) {
        if (j->count < 2)
            return e;
        choose_inputs(j, rule);
        if (place_cells(j) && is_whole_load(j, e)) {
            j->joined = j->count;
            const IrExpr *load = ir_load(arena, j->memory, j->count * j->memory->bits, j->lowest);
            return ir_resize(arena, load, e->bits, false);
        }
    }
    const IrExpr *operands[3] = {0};
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        operands[i] = with_loads_joined(j, rule, e->operands[i]);
    return memcmp(operands, e->operands, sizeof operands) ? ir_rebuild(arena, e, operands) : e;
}

static bool stores_parts_of(const Joiner *j, const Effects *effects, const IrExpr *whole) {
    for (int trial = 0; trial < TRIALS; trial++)
        for (int i = 0; i < j->count; i++) {
            const uint64_t *inputs = j->inputs[trial];
            if (ir_evaluate(effects->stores[i].value, inputs) !=
                (ir_evaluate(whole, inputs) >> shift_of(j, i) & bit_mask(j->memory->bits)))
                return false;
        }
    return true;
}

static void join_stores(Joiner *j, const Rule *rule, Effects *effects) {
    j->count = effects->store_count;
    for (int i = 0; i < j->count; i++) {
        const Store *store = &effects->stores[i];
        if (store->memory != j->memory || store->value->bits != j->memory->bits ||
            !pattern_reads_only(store->value, ANY_OPERAND))
            return;
        j->cells[i] = store->address;
    }
    const IrExpr *whole = effects->stores[0].value;
    while (whole->op > IR_LOAD)
        whole = whole->operands[0];
    choose_inputs(j, rule);
    if (!place_cells(j) || !stores_parts_of(j, effects, whole))
        return;
    effects->stores[0] =
        (Store){j->memory, j->lowest,
                ir_resize(j->target->arena, whole, j->count * j->memory->bits, false)};
    effects->store_count = 1;
    j->joined = j->count;
}

void join_accesses(Target *target, const Rule *rule, Effects *effects) {
    Joiner j;
    j.target = target;
    j.joined = 1;
    j.memory = &target->convention->memory->cells;
    for (int i = 0; i < rule->operand_count; i++)
        effects->operands[i] = with_loads_joined(&j, rule, effects->operands[i]);
    if (effects->store_count > 1)
        join_stores(&j, rule, effects);
    effects->devices /= j.joined; // each cell passed them all
}
