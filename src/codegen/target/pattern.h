// Questions about patterns, and the one shape that rules keep them in.
#pragma once

#include "codegen/target/target.h"

// Whether a second operand of 0 leaves the first as it is.
static inline bool has_zero_identity(IrOp op) {
    return op == IR_ADD || op == IR_SUB || op == IR_OR || op == IR_XOR || op == IR_SHL;
}

InputSet pattern_inputs(const IrExpr *pattern);

static inline InputSet register_inputs(const Rule *rule) {
    InputSet registers = 0;
    for (int i = 0; i < rule->operand_count; i++)
        registers |= rule->operands[i].accepts ? input_set(INPUT_OPERANDS + i) : 0;
    return registers;
}

// The load that is all of the rule's value, but for an extension; or NULL.
static inline const IrExpr *load_in(const Rule *rule) {
    const IrExpr *e = rule->value;
    e = e && (e->op == IR_ZEXT || e->op == IR_SEXT) ? e->operands[0] : e;
    return e && e->op == IR_LOAD && !rule->condition && rule->result >= 0 ? e : NULL;
}

static inline bool pattern_reads_memory(const IrExpr *pattern) {
    return pattern_inputs(pattern) & input_set(INPUT_MEMORY);
}

// Whether it depends on nothing but `allowed`.
static inline bool pattern_reads_only(const IrExpr *pattern, InputSet allowed) {
    return !(pattern_inputs(pattern) & ~allowed);
}

// A pattern of a word's width with the same low `bits`, or NULL if there is none.
// However a description gets at a sum, this makes it the plain sum.
const IrExpr *pattern_widen(const Target *target, const Rule *rule, const IrExpr *pattern,
                            int bits);

// The same for the address of an access of `bits`.
const IrExpr *pattern_address(const Target *target, const Rule *rule, const IrExpr *address,
                              int bits);

// recognize.c: the plain operation on two registers, or shift of one, that gives what `pattern`
// does wherever the SSA form defines it, however that is written; or NULL.
const IrExpr *pattern_recognize(const Target *target, const Rule *rule, const IrExpr *pattern);

// The register operand to which the pattern only adds numbers; or -1.
int pattern_base(const Rule *rule, const IrExpr *pattern);

// Gives the value of a part of a pattern, if it knows that.
typedef bool PatternOracle(const void *context, const IrExpr *part, uint64_t *value);

// False if the pattern depends on more than the oracle knows.
bool pattern_evaluate(const IrExpr *pattern, PatternOracle *oracle, const void *context,
                      uint64_t *value);

// Sets `inputs[input]` so that the pattern has the `wanted` value, if it can. The
// pattern reads no memory, and the other inputs are given.
bool pattern_solve(const IrExpr *pattern, uint64_t wanted, int input, uint64_t *inputs);

// What to write in a field so that semantics see `value`, if anything will do.
bool field_operand_for(const Field *field, uint64_t value, int64_t *operand);

// Whether a field, widened by its own sign, can be the `word` of `word_bits`. If
// so, `*value` is what semantics then see.
bool field_stands_for(const Field *field, uint64_t word, int word_bits, uint64_t *value);

// Whether some operands are refused by a `when`, or make another form.
static inline bool form_has_exceptions(const Form *form) {
    return form->condition || form->carved.count;
}

// Whether these operands are no such exception. Registers given as REG_NONE are taken
// to differ, and a destination to be near.
bool rule_allows(const Rule *rule, const int64_t operands[MAX_OPERANDS]);
