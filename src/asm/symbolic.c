// Evaluates terms to functions of one symbol.
#include "asm/relocatable.h"

enum { MAX_SYMBOL_DEPTH = 200, MAX_SYMBOLIC_TERMS = 100000, MAX_STACK = MAX_OPERANDS + 16 };

typedef struct {
    Assembler *as;
    const Spot *here; // of the cells that the value is for, if there are any
    int depth, terms_left;
} Evaluation;

static bool evaluate_terms(Evaluation *e, TermRange terms, const Symbolic *arguments,
                           Symbolic *values);

static bool refuse(const Evaluation *e, Span span, const char *why) {
    if (e->as->reports_faults)
        asm_error(e->as, span, "%s", why);
    return false;
}

const IrExpr *symbolic_function(Assembler *as, const Symbolic *symbolic) {
    if (symbolic->function)
        return symbolic->function;
    return symbolic->symbol ? as->patch_target
                            : ir_const(as->arena, IR_MAX_BITS, (uint64_t)symbolic->value.number);
}

static bool can_be_imported(const Assembler *as, const Symbol *symbol) {
    const Word *name = symbol->name;
    return name && !name->is_private && !is_digit(*name->start) && !symbol->is_local &&
           !is_local_name(as, name);
}

// Whether it is the target, or the distance to that from the place.
static bool moves_with_addend(const Assembler *as, const Symbolic *symbolic) {
    const IrExpr *e = symbolic->function;
    return !e || (e->op == IR_SUB && e->operands[0] == as->patch_target &&
                  e->operands[1]->op == IR_VAR && e->operands[1]->var->index == PATCH_HERE);
}

// A distance ends with the label of its line, and a subtraction.
static Partner partner_of(const Assembler *as, const Symbol *distance, const Symbolic *value) {
    if (!value->function || !moves_with_addend(as, value))
        return (Partner){0};
    const Term *label = &as->terms.items[distance->terms.first + distance->terms.count - 2];
    return (Partner){label->symbol, (int64_t)value->value.number};
}

static bool symbol_operand(Evaluation *e, const Term *term, Symbolic *result) {
    Assembler *as = e->as;
    Symbol *symbol = term->symbol;
    Span span = term_span(term);
    Value value = symbol_value(as, symbol, span); // finds cycles and plain numbers
    *result = (Symbolic){{.span = span, value.memory, true}, symbol};
    if (term->kind != TERM_SYMBOL)
        return refuse(e, span, "an object has no addresses yet, so this is not known");
    if (symbol->state == SYMBOL_NUMBER)
        *result = (Symbolic){value};
    if (symbol->state == SYMBOL_UNDEFINED && !can_be_imported(as, symbol) && as->reports_faults)
        report_undefined(as, symbol, span);
    if (symbol->state != SYMBOL_EXPRESSION)
        return symbol->state != SYMBOL_BROKEN;
    if (++e->depth > MAX_SYMBOL_DEPTH)
        return refuse(
            e, span, "in an object, a constant can rest on at most 200 others that need addresses");
    bool is_known = evaluate_terms(e, symbol->terms, NULL, result);
    e->depth--;
    if (is_known && symbol->is_distance)
        result->partner = partner_of(as, symbol, result);
    result->value.span = span;
    result->value.is_constant = false;
    return is_known;
}

static const IrExpr *binary_function(Arena *arena, Binary operation, const IrExpr *a,
                                     const IrExpr *b) {
    static const IrOp ops[BINARY_COUNT] = {
        [BINARY_MUL] = IR_MUL,  [BINARY_DIV] = IR_SDIV, [BINARY_REM] = IR_SREM,
        [BINARY_ADD] = IR_ADD,  [BINARY_SUB] = IR_SUB,  [BINARY_SHL] = IR_SHL,
        [BINARY_SHR] = IR_ASHR, [BINARY_AND] = IR_AND,  [BINARY_XOR] = IR_XOR,
        [BINARY_OR] = IR_OR,    [BINARY_EQ] = IR_EQ,    [BINARY_NE] = IR_NE,
        [BINARY_LT] = IR_SLT,   [BINARY_LE] = IR_SLE,   [BINARY_GT] = IR_SLT,
        [BINARY_GE] = IR_SLE,   [BINARY_BOTH] = IR_AND, [BINARY_EITHER] = IR_OR};
    if (operation >= BINARY_BOTH) {
        a = ir_is_nonzero(arena, a);
        b = ir_is_nonzero(arena, b);
    }
    bool swaps = operation == BINARY_GT || operation == BINARY_GE;
    return ir_resize(arena, ir_binary(arena, ops[operation], swaps ? b : a, swaps ? a : b),
                     IR_MAX_BITS, false);
}

static bool is_label_in(const Symbolic *symbolic, uint32_t section) {
    const Symbol *label = symbolic->symbol;
    return label && !symbolic->function && label->state == SYMBOL_LABEL &&
           label->spot.section == section;
}

static Wide offset_of(const Assembler *as, const Symbolic *label) {
    return spot_address(as, label->symbol->spot) + label->value.number;
}

// Two labels of one section are a known distance apart, and `x - .` is relative to the place.
static bool subtract_label(const Evaluation *e, Symbolic *left, const Symbolic *right) {
    Assembler *as = e->as;
    if (!is_label_in(right, right->symbol->spot.section))
        return false;
    bool is_relative = e->here && is_label_in(right, e->here->section);
    // A weak label may be replaced by one that lies elsewhere.
    if (left->symbol && is_label_in(left, right->symbol->spot.section) &&
        !(is_relative && left->symbol->is_weak)) {
        *left = (Symbolic){
            {offset_of(as, left) - offset_of(as, right), left->value.span, NO_MEMORY, true}};
        return true;
    }
    if (left->function || !is_relative)
        return false;
    left->value.number += spot_address(as, *e->here) - offset_of(as, right);
    left->function =
        ir_binary(as->arena, IR_SUB, as->patch_target, patch_parameter(as->arena, PATCH_HERE));
    return true;
}

// So is `. - x`, and any other label of this section less `x`.
static bool subtract_from_label(const Evaluation *e, Symbolic *left, const Symbolic *right) {
    Assembler *as = e->as;
    if (right->function || !e->here || !is_label_in(left, e->here->section))
        return false;
    Wide distance = offset_of(as, left) - spot_address(as, *e->here);
    *left = *right;
    left->value.number -= distance;
    left->function =
        ir_binary(as->arena, IR_SUB, patch_parameter(as->arena, PATCH_HERE), as->patch_target);
    return true;
}

static bool apply_binary(const Evaluation *e, Binary operation, Symbolic *left,
                         const Symbolic *right) {
    Assembler *as = e->as;
    if (operation == BINARY_SUB && right->symbol &&
        (subtract_label(e, left, right) || subtract_from_label(e, left, right)))
        return true;
    const Symbolic *moving = is_absolute(left) ? right : left,
                   *other = moving == left ? right : left;
    if (is_absolute(other) && moves_with_addend(as, moving) &&
        (operation == BINARY_ADD || (operation == BINARY_SUB && moving == left))) {
        Wide addend = moving->value.number +
                      (operation == BINARY_ADD ? other->value.number : -other->value.number);
        *left = *moving;
        left->value.number = addend;
        return true;
    }
    if (!is_absolute(other) &&
        (left->symbol != right->symbol || left->value.number != right->value.number))
        return refuse(e, span_join(left->value.span, right->value.span),
                      "the linker can complete a value from one address, but this needs two");
    const IrExpr *function = binary_function(as->arena, operation, symbolic_function(as, left),
                                             symbolic_function(as, right));
    *left = *moving;
    left->function = function;
    return true;
}

static const IrExpr *unary_function(Assembler *as, const Term *term, const IrExpr *e) {
    if (term->kind == TERM_PREFIX)
        return ir_substitute(as->arena, term->prefix->value, &e);
    if (term->unary == '!')
        return binary_function(as->arena, BINARY_EQ, e, ir_const(as->arena, e->bits, 0));
    return term->unary == '+' ? e : ir_unary(as->arena, term->unary == '-' ? IR_NEG : IR_NOT, e);
}

static bool apply_operation(const Evaluation *e, const Term *term, Symbolic *left,
                            const Symbolic *right) {
    Span span = span_join(term->kind == TERM_BINARY ? left->value.span : term_span(term),
                          right->value.span);
    if (is_absolute(left) && is_absolute(right)) {
        const char *problem = NULL;
        left->value = apply_term(term, left->value, right->value, &problem);
        return !problem || refuse(e, span, problem);
    }
    if (term->kind != TERM_BINARY)
        left->function = unary_function(e->as, term, symbolic_function(e->as, left));
    else if (!apply_binary(e, term->binary, left, right))
        return false;
    left->value.span = span;
    left->value.is_constant = false;
    return !left->function || ir_is_small(left->function) ||
           refuse(e, span, "this is too long for a linker to work out");
}

static bool evaluate_terms(Evaluation *e, TermRange terms, const Symbolic *arguments,
                           Symbolic *values) {
    Symbolic stack[MAX_STACK];
    size_t count = 0;
    for (uint32_t i = 0; i < terms.count; i++) {
        const Term *term = &e->as->terms.items[terms.first + i];
        bool is_known = true;
        if (--e->terms_left < 0 || count == MAX_STACK)
            return refuse(e, term_span(term), "this is too long for a linker to work out");
        if (term_is_number(term)) {
            stack[count++] = (Symbolic){term_value(term)};
        } else if (term->kind == TERM_ARGUMENT && arguments) {
            stack[count++] = arguments[term->argument];
        } else if (term->kind <= TERM_ARGUMENT) {
            is_known = symbol_operand(e, term, &stack[count++]);
        } else if (count > (term->kind == TERM_BINARY)) {
            const Symbolic *right = &stack[count - 1];
            count -= term->kind == TERM_BINARY;
            is_known = apply_operation(e, term, &stack[count - 1], right);
        }
        if (!is_known)
            return false;
    }
    memcpy(values, stack, count * sizeof *stack);
    return true;
}

bool evaluate_symbolic(Assembler *as, TermRange terms, const Symbolic *arguments, const Spot *here,
                       Symbolic *values) {
    return evaluate_terms(&(Evaluation){as, here, .terms_left = MAX_SYMBOLIC_TERMS}, terms,
                          arguments, values);
}

Value evaluate_unlinked(Assembler *as, TermRange terms, const OpenSection *offsets_in) {
    Symbolic result = {0};
    if (!as->is_laid_out)
        return evaluate(as, terms);
    if (!evaluate_symbolic(as, terms, NULL, NULL, &result))
        return (Value){0};
    if (offsets_in && is_label_in(&result, (uint32_t)(offsets_in - as->sections.items)))
        result.value.number = offset_of(as, &result);
    else if (!is_absolute(&result))
        result.value.is_known =
            refuse(&(Evaluation){as}, result.value.span,
                   "this needs an address or a symbol that only the linker will know");
    return result.value;
}
