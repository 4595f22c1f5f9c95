// Works out the values of terms and symbols, as far as they are known.
#include "asm/assembler.h"

static int8_t memory_of_result(Binary operation, Value left, Value right) {
    if ((operation == BINARY_ADD || operation == BINARY_SUB) && right.memory == NO_MEMORY)
        return left.memory;
    return operation == BINARY_ADD && left.memory == NO_MEMORY ? right.memory : (int8_t)NO_MEMORY;
}

Value apply_term(const Term *term, Value left, Value right, const char **problem) {
    Span first = term->kind == TERM_BINARY ? left.span : (Span){term->offset, 1};
    Value result = {
        .span = span_join(first, right.span), NO_MEMORY, left.is_known && right.is_known};
    Wide n = right.number;
    if (!result.is_known)
        return result;
    if (term->kind == TERM_PREFIX) {
        result.number = (int64_t)ir_evaluate(term->prefix->value, &(uint64_t){(uint64_t)n});
    } else if (term->kind == TERM_UNARY) {
        result.number = term->unary == '-'   ? (Wide) - (UnsignedWide)n
                        : term->unary == '~' ? ~n
                        : term->unary == '!' ? !n
                                             : n;
        result.memory = term->unary == '+' ? right.memory : result.memory;
    } else if (wide_apply(term->binary, left.number, n, &result.number)) {
        result.memory = memory_of_result(term->binary, left, right);
    } else {
        bool is_shift = term->binary == BINARY_SHL || term->binary == BINARY_SHR;
        *problem = !n                  ? "this divides by zero"
                   : is_shift && n < 0 ? "a shift count cannot be negative"
                                       : "this needs more than 127 bits";
        result.is_known = false;
    }
    return result;
}

static void report_cycle(Assembler *as, Symbol *first) {
    enum { MOST_SHOWN = 8 };
    size_t start = as->resolving.count;
    while (as->resolving.items[--start].symbol != first)
        continue;
    Writer members = writer_in_memory(as->arena);
    for (size_t i = start; i < as->resolving.count; i++) {
        if (i - start <= MOST_SHOWN)
            write_format(&members, "%s -> ",
                         i - start < MOST_SHOWN ? as->resolving.items[i].symbol->name->start
                                                : "...");
        as->resolving.items[i].symbol->state = SYMBOL_BROKEN;
    }
    diag_error(as->diags, first->span, "`%s` is defined in terms of itself: %s%s",
               first->name->start, writer_string(&members), first->name->start);
}

// While source is read, such a symbol has no value.
static bool is_outstanding(const Assembler *as, const Symbol *symbol) {
    return symbol->state == SYMBOL_UNDEFINED ||
           (symbol->state == SYMBOL_LABEL && !gap_before(as, symbol->spot)->is_settled);
}

static bool is_stale(const Assembler *as, const Symbol *symbol) {
    if (symbol->state != SYMBOL_EXPRESSION || symbol->stamp == as->stamp)
        return false;
    bool still_waits =
        symbol->is_waiting && !as->is_laid_out && is_outstanding(as, symbol->awaited);
    return !still_waits;
}

static Symbol *next_stale_operand(const Assembler *as, Resolving *constant) {
    const Term *terms = as->terms.items + constant->symbol->terms.first;
    while (constant->next_term < constant->symbol->terms.count) {
        const Term *term = &terms[constant->next_term++];
        if (term->kind == TERM_SYMBOL && is_stale(as, term->symbol))
            return term->symbol;
    }
    return NULL;
}

// So that a chain of constants is not followed again until what it ends in is defined.
static const Symbol *find_awaited(const Assembler *as, TermRange terms) {
    for (const Term *term = as->terms.items + terms.first; terms.count--; term++) {
        const Symbol *operand = term->kind == TERM_SYMBOL ? term->symbol : NULL;
        if (operand && operand->state == SYMBOL_EXPRESSION && operand->is_waiting)
            return operand->awaited;
        if (operand && is_outstanding(as, operand))
            return operand;
    }
    return NULL;
}

static bool uses_only_numbers(const Assembler *as, TermRange terms) {
    for (const Term *term = as->terms.items + terms.first; terms.count--; term++)
        if (term->kind >= TERM_SYMBOL && term->kind <= TERM_STORED &&
            (term->kind != TERM_SYMBOL || term->symbol->state != SYMBOL_NUMBER))
            return false;
    return true;
}

static void refresh(Assembler *as, Symbol *symbol) {
    Value value = evaluate(as, symbol->terms);
    const Symbol *awaited =
        value.is_known || as->is_laid_out ? NULL : find_awaited(as, symbol->terms);
    symbol->is_waiting = awaited != NULL;
    if (awaited)
        symbol->awaited = awaited;
    else
        symbol->number = value.number;
    symbol->memory = value.memory;
    symbol->is_known = value.is_known;
    symbol->stamp = as->stamp;
    bool is_lasting = value.is_known && MAX(value.number, ~value.number) <= UINT64_MAX &&
                      (!as->is_laid_out || uses_only_numbers(as, symbol->terms));
    if (is_lasting)
        symbol->state = SYMBOL_NUMBER;
}

// Depth first with a stack of its own, since constants may form a long chain.
static void resolve(Assembler *as, Symbol *symbol) {
    PUSH(as->arena, as->resolving, (Resolving){symbol});
    while (as->resolving.count) {
        Symbol *top = LAST(as->resolving).symbol;
        top->is_resolving = true;
        Symbol *operand = is_stale(as, top) ? next_stale_operand(as, &LAST(as->resolving)) : NULL;
        if (operand && operand->is_resolving) {
            report_cycle(as, operand);
        } else if (operand) {
            PUSH(as->arena, as->resolving, (Resolving){operand});
        } else {
            if (is_stale(as, top))
                refresh(as, top);
            top->is_resolving = false;
            as->resolving.count--;
        }
    }
}

Value symbol_value(Assembler *as, Symbol *symbol, Span use) {
    if (symbol->is_weak && !as->is_laid_out) // a later file may replace it
        return (Value){.span = use, symbol->memory};
    if (is_stale(as, symbol))
        resolve(as, symbol);
    Value value = {symbol->number, use, symbol->memory};
    if (symbol->state == SYMBOL_LABEL) {
        value.number = spot_address(as, symbol->spot);
        value.is_known = as->is_laid_out || gap_before(as, symbol->spot)->is_settled;
    } else if (symbol->state == SYMBOL_UNDEFINED && as->is_final) {
        report_undefined(as, symbol, use);
    } else {
        value.is_known = symbol->state == SYMBOL_NUMBER ||
                         (symbol->state == SYMBOL_EXPRESSION && symbol->is_known);
    }
    return value;
}

static Value place_value(Assembler *as, const Term *term) {
    Symbol *label = term->symbol;
    Value value = {.span = term_span(term), NO_MEMORY};
    if (label->state != SYMBOL_LABEL) {
        if (label->state == SYMBOL_UNDEFINED && as->is_final)
            report_undefined(as, label, value.span);
        else if (label->state > SYMBOL_LABEL && as->reports_faults)
            asm_error(as, value.span, "this needs a label, and `%s` is a constant",
                      label->name->start);
        return value;
    }
    value.is_known = symbol_value(as, label, value.span).is_known;
    uint64_t place = spot_address(as, label->spot) + gap_before(as, label->spot)->displacement;
    uint64_t bank_cells = as->sections.items[label->spot.section].memory->bank_cells;
    value.number = term->kind == TERM_STORED ? place : bank_cells ? place / bank_cells : 0;
    return value;
}

static void apply_on_stack(Assembler *as, const Term *term) {
    Value right = LAST(as->stack);
    as->stack.count -= term->kind == TERM_BINARY;
    const char *problem = NULL;
    LAST(as->stack) = apply_term(term, LAST(as->stack), right, &problem);
    if (problem && as->reports_faults)
        asm_error(as, LAST(as->stack).span, "%s", problem);
}

size_t evaluate_all(Assembler *as, TermRange terms, const Value *arguments, Value *values) {
    if (terms.count == 1 && as->terms.items[terms.first].kind == TERM_SYMBOL) { // the usual case
        const Term *label = &as->terms.items[terms.first];
        *values = symbol_value(as, label->symbol, term_span(label));
        return 1;
    }
    size_t base = as->stack.count;
    for (const Term *term = as->terms.items + terms.first; terms.count--; term++) {
        if (term_is_number(term))
            PUSH(as->arena, as->stack, term_value(term));
        else if (term->kind == TERM_SYMBOL)
            PUSH(as->arena, as->stack, symbol_value(as, term->symbol, term_span(term)));
        else if (term->kind == TERM_ARGUMENT && arguments)
            PUSH(as->arena, as->stack, arguments[term->argument]);
        else if (term->kind < TERM_ARGUMENT)
            PUSH(as->arena, as->stack, place_value(as, term));
        else
            apply_on_stack(as, term);
    }
    size_t count = as->stack.count - base;
    for (size_t i = 0; i < count; i++)
        values[i] = as->stack.items[base + i];
    as->stack.count = base;
    return count;
}

Value evaluate(Assembler *as, TermRange terms) {
    Value value = {0};
    evaluate_all(as, terms, NULL, &value);
    return value;
}
