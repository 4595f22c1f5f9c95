// What the parts that sort forms into rules share.
#pragma once

#include "codegen/target/effects.h"
#include "codegen/target/pattern.h"

// What the stack pointer and an instruction's address are taken to be, to see what becomes of them.
enum { TRIAL_ADDRESS = 0x40 };

static const InputSet POSITION = 1 << PARAMETER_HERE | 1 << PARAMETER_NEXT;

// A rule that moves the stack pointer. Which of them go together is settled last.
typedef struct {
    const Rule *rule;
    Rules *list;
    StackMove move;
} StackRule;

typedef struct {
    Target *target;
    VEC(StackRule) pushing, popping;
    Rules linking_calls, linking_indirect_calls;
    Rules indirect_branches; // to their `value`
} Sorter;

// target.c
void insert_by_cost(Arena *arena, Rules *rules, const Rule *rule);
void add_rule(Target *target, Rules *rules, Rule rule, InputSet read);

// Notes what the rule writes.
void take_effects(Target *target, Rule *rule, const Effects *effects);

// Marks the operands that are read, by the rule's patterns or as in `read`, and pins
// those that take only some registers. NULL if the pins collide.
const Rule *complete_rule(Target *target, Rule rule, InputSet read);

// The operand that is the stack pointer, if the form implies and writes it; else -1.
static inline int stack_operand(const Rule *rule) {
    for (int i = 0; i < rule->operand_count; i++)
        if (rule->operands[i].accepts == reg_set(REG_SP) && rule->operands[i].is_written)
            return i;
    return -1;
}

static inline int count_written(const Rule *rule) {
    int count = 0;
    for (int i = 0; i < rule->operand_count; i++)
        count += rule->operands[i].is_written;
    return count;
}

static inline bool is_operand(const IrExpr *e, int index) {
    return e->op == IR_VAR && e->var->index == INPUT_OPERANDS + index;
}

// sort_value.c
bool effects_read_memory(const Rule *rule, const Effects *effects);
void sort_values(Target *target, Rule rule, const Effects *effects);
void sort_store(Target *target, Rule rule, const Store *store);
void sort_setter(Target *target, Rule rule);
void sort_producer(Target *target, Rule rule, bool checks_registers);
void index_rules(Target *target); // once all are sorted: fills `values_for`

// sort_stack.c. `move` has only its step.
// Whether `e` is the stack pointer plus a constant, which goes in `*offset`.
bool is_near_stack(const IrExpr *e, int stack, int64_t *offset);
void sort_push_or_pop(Sorter *s, Rule rule, const Effects *effects, StackMove move);
void sort_stack_jump(Sorter *s, Rule rule, const Effects *effects, StackMove move);
void settle_stack(Sorter *s);

// join.c
void join_accesses(Target *target, const Rule *rule, Effects *effects);

// sort_request.c
void sort_requests(Target *target, const Behaviour *behaviour);

// sort_jump.c. The first makes the rule's destination its `value`, if it can.
bool take_indirect_destination(Target *target, Rule *rule);
void sort_jump(Sorter *s, Rule rule, const Effects *effects, StackMove move);
void settle_jumps(Sorter *s);
