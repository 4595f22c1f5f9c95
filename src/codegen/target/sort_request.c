// Recognises the ways to halt, write and read, and works out what each demands: the number of a
// system call, the address of a port, a length of 1.
#include "codegen/target/sorter.h"

enum {
    MOST_CONDITIONS = 64,
    NEIGHBOURS = 64, // a device's registers lie this close to its base
    SOME_BYTE = 0xA5,
};

// What a path depends on, and the values that lead along it.
typedef struct {
    Target *target;
    int count;
    Condition conditions[MOST_CONDITIONS];
    Demand demands[MAX_DEMANDS];
    int demand_count;
    uint64_t received;
} Solver;

static bool add_test(Solver *s, const IrExpr *test, bool is_usual) {
    const IrExpr *a = test->operands[0], *b = test->operands[1];
    Arena *arena = s->target->arena;
    if (test->op == IR_AND)
        return add_test(s, a, is_usual) && add_test(s, b, is_usual);
    if (test->op == IR_NOT && a->op == IR_OR)
        return add_test(s, ir_unary(arena, IR_NOT, a->operands[0]), is_usual) &&
               add_test(s, ir_unary(arena, IR_NOT, a->operands[1]), is_usual);
    if (!pattern_reads_only(test, ANY_OPERAND | input_set(INPUT_RECEIVED)))
        return is_usual;
    if (s->count == MOST_CONDITIONS)
        return false;
    s->conditions[s->count++] = (Condition){test, is_usual};
    return true;
}

// The least part of `e` through which all of its operands count; NULL if it reads none.
static const IrExpr *subject_of(const IrExpr *e) {
    const IrExpr *subject = e->op == IR_VAR && e->var->index != INPUT_RECEIVED ? e : NULL;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++) {
        const IrExpr *other = subject_of(e->operands[i]);
        if (subject && other && !ir_equal(subject, other))
            return e;
        subject = other ? other : subject;
    }
    return subject;
}

static bool give_demanded(const void *context, const IrExpr *e, uint64_t *value) {
    const Solver *s = context;
    for (int i = 0; i < s->demand_count; i++)
        if (ir_equal(s->demands[i].pattern, e)) {
            *value = s->demands[i].value;
            return true;
        }
    *value = s->received & bit_mask(e->bits);
    return e->op == IR_VAR && e->var->index == INPUT_RECEIVED;
}

// False if `e` depends on more than the demands so far and what is received.
static bool evaluate(const Solver *s, const IrExpr *e, uint64_t *value) {
    return pattern_evaluate(e, give_demanded, s, value);
}

static bool is_consistent(const Solver *s) {
    uint64_t holds;
    for (int i = 0; i < s->count; i++)
        if (evaluate(s, s->conditions[i].test, &holds) && !holds)
            return false;
    return true;
}

static bool try_value(Solver *s, uint64_t value) {
    Demand *demand = &s->demands[s->demand_count - 1];
    demand->value = value & bit_mask(demand->pattern->bits);
    return is_consistent(s);
}

static bool try_constants(Solver *s, const IrExpr *e, uint64_t offset) {
    if (e->op == IR_CONST)
        return try_value(s, e->value + offset) || try_value(s, offset - e->value);
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        if (try_constants(s, e->operands[i], offset))
            return true;
    return false;
}

// Finds a value for the latest demand, at or a little past a constant that it is tested against.
static bool settle_demand(Solver *s) {
    const IrExpr *subject = s->demands[s->demand_count - 1].pattern;
    for (uint64_t offset = 0; offset < NEIGHBOURS; offset++)
        for (int i = 0; i < s->count; i++) {
            const Condition *condition = &s->conditions[i];
            if (!condition->is_usual && pattern_inputs(condition->test) & pattern_inputs(subject) &&
                try_constants(s, condition->test, offset))
                return true;
        }
    return false;
}

static bool take_conditions(Solver *s, const Request *request) {
    s->count = 0;
    for (const Condition *condition = request->conditions; condition;
         condition = condition->earlier)
        if (!add_test(s, condition->test, condition->is_usual))
            return false;
    return is_consistent(s);
}

static bool add_demands(Solver *s, bool only_on_operands) {
    for (int i = s->count; i--;) {
        const IrExpr *test = s->conditions[i].test, *subject = subject_of(test);
        if (s->conditions[i].is_usual || evaluate(s, test, &(uint64_t){0}) ||
            (only_on_operands && subject && subject->op != IR_VAR))
            continue;
        if (!subject || s->demand_count == MAX_DEMANDS)
            return false;
        s->demands[s->demand_count++] = (Demand){subject};
        if (!settle_demand(s))
            return false;
    }
    return true;
}

// Adds the demands that lead along the request's path.
static bool solve(Solver *s, const Request *request) {
    return take_conditions(s, request) && add_demands(s, true) && add_demands(s, false);
}

static bool take_demands(const Solver *s, Rule *rule) {
    for (int i = 0; i < s->demand_count; i++) {
        const IrExpr *pattern = s->demands[i].pattern;
        if (pattern->bits > s->target->word_bits)
            return false;
        rule->demands[i] =
            (Demand){pattern_widen(s->target, rule, pattern, pattern->bits), s->demands[i].value};
        if (!rule->demands[i].pattern)
            return false;
    }
    return true;
}

static void sort_output(Target *target, Rule rule, const Request *request) {
    const IrStmt *statement = request->statement;
    const IrExpr *value = request->value;
    rule.prints_sign = statement->kind == IR_HOST && statement->service == IR_PRINT_SIGNED;
    if (value->op == IR_ZEXT && !rule.prints_sign)
        value = value->operands[0];
    if (value->op == IR_SEXT && (rule.prints_sign || statement->kind == IR_HALT))
        value = value->operands[0];
    rule.bits = MIN(value->bits, target->word_bits);
    if (value->bits == rule.bits || value->op == IR_CONST)
        rule.value = pattern_widen(target, &rule, value, rule.bits);
    if (rule.value && (statement->kind == IR_HALT || !request->effects.store_count))
        add_rule(target,
                 statement->kind == IR_HALT          ? &target->halts
                 : statement->service == IR_PUT_BYTE ? &target->byte_writers
                                                     : &target->printers,
                 rule, 0);
}

// The effects that the same demands have at the end of the input; or NULL.
static const Effects *effects_at_end(Solver *s, const Behaviour *behaviour) {
    s->received = UINT64_MAX;
    int demand_count = s->demand_count;
    EACH (request, behaviour->requests) {
        const IrStmt *statement = (*request)->statement;
        bool is_reached = statement->kind == IR_HOST && statement->service == IR_GET_BYTE &&
                          solve(s, *request) && s->demand_count == demand_count;
        s->demand_count = demand_count;
        if (is_reached)
            return &(*request)->effects;
    }
    return NULL;
}

static bool gives(Solver *s, const IrExpr *e, uint64_t received, uint64_t *value) {
    s->received = received;
    return e && evaluate(s, e, value);
}

// The byte comes in a register whose low `bits` are all ones at the end; or it is stored, and a
// register tells whether there was one.
static void sort_byte_reader(Solver *s, Rule rule, const Behaviour *behaviour,
                             const Effects *effects) {
    Target *target = s->target;
    const Effects *at_end = effects_at_end(s, behaviour);
    const Store *store = effects->store_count ? effects->stores : NULL;
    uint64_t usual, last;
    if (!at_end || effects->store_count > 1)
        return;
    if (store) {
        rule.address = pattern_address(target, &rule, store->address, store->value->bits);
        if (!rule.address || store->memory != &target->convention->memory->cells ||
            cells_for(target, store->value->bits) > 1 ||
            !gives(s, store->value, SOME_BYTE, &usual) || usual != SOME_BYTE)
            return;
    }
    for (rule.result = 0; rule.result < rule.operand_count; rule.result++) {
        if (!gives(s, effects->operands[rule.result], SOME_BYTE, &usual) ||
            !gives(s, at_end->operands[rule.result], UINT64_MAX, &last))
            continue;
        rule.end_mark = last;
        rule.bits = store ? target->word_bits : bits_needed(last);
        if (store ? usual != last
                  : usual == SOME_BYTE && rule.bits > 8 && last == bit_mask(rule.bits))
            add_rule(target, &target->byte_readers, rule, 0);
    }
}

static void sort_number_reader(Target *target, Rule rule, const Effects *effects) {
    for (rule.result = 0; rule.result < rule.operand_count; rule.result++) {
        const IrExpr *e = effects->operands[rule.result];
        e = e && e->op == IR_ZEXT ? e->operands[0] : e;
        if (e && e->op == IR_VAR && e->var->index == INPUT_RECEIVED && !effects->store_count) {
            rule.bits = e->bits;
            add_rule(target, &target->number_readers, rule, 0);
        }
    }
}

void sort_requests(Target *target, const Behaviour *behaviour) {
    EACH (item, behaviour->requests) {
        const Request *request = *item;
        Solver s = {target, .received = SOME_BYTE};
        Rule rule = behaviour->rule;
        if (request->statement->kind != IR_HALT)
            take_effects(target, &rule, &request->effects);
        if ((request->effects.pc && request->statement->kind != IR_HALT) || !solve(&s, request) ||
            !take_demands(&s, &rule))
            continue;
        if (request->value)
            sort_output(target, rule, request);
        else if (request->statement->service == IR_GET_BYTE)
            sort_byte_reader(&s, rule, behaviour, &request->effects);
        else if (request->statement->service == IR_INPUT_NUMBER)
            sort_number_reader(target, rule, &request->effects);
    }
}
