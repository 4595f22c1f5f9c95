// Parses expressions into terms, folding what is already known.
#include "asm/assembler.h"

typedef struct {
    Assembler *as;
    const AsmToken *at, *limit;
    ParseFailure *failure;
    int depth;
    bool is_subtracted;
    const PrefixOperator *replacer; // a paired or indirect one, until the next symbol
} ExpressionParser;

static bool parse_binary(ExpressionParser *p, int least_level);

static bool fail(ExpressionParser *p, const char *expected, const char *problem) {
    *p->failure = (ParseFailure){p->at, expected, problem};
    return false;
}

void push_number(Assembler *as, Wide number, int memory, Span span) {
    push_term(as,
              (Term){number < 0 ? TERM_NEGATIVE : TERM_NUMBER, (int8_t)memory,
                     .number = (uint64_t)(number < 0 ? ~number : number)},
              span);
}

static void push_symbol(ExpressionParser *p, Symbol *symbol, Span span) {
    Assembler *as = p->as;
    if (p->replacer)
        symbol =
            (p->replacer->is_paired ? paired_distance : table_entry)(as, p->replacer, symbol, span);
    p->replacer = NULL;
    bool is_label = symbol->state == SYMBOL_LABEL;
    bool is_known =
        is_label ? gap_before(as, symbol->spot)->is_settled : symbol->state == SYMBOL_NUMBER;
    if (is_known && !symbol->is_weak) { // a later file may replace a weak one
        push_number(as, is_label ? spot_address(as, symbol->spot) : symbol->number, symbol->memory,
                    span);
        return;
    }
    note_use(symbol, span);
    push_term(as, (Term){TERM_SYMBOL, .symbol = symbol}, span);
}

static bool is_label_term(const Term *term) {
    return term->kind == TERM_SYMBOL && term->symbol->state == SYMBOL_LABEL;
}

// Two labels with no gap between them are a known distance apart, unless another file may replace
// the first.
static bool fold_distance(Assembler *as, const Term *operands) {
    if (!is_label_term(&operands[0]) || !is_label_term(&operands[1]) || operands[0].symbol->is_weak)
        return false;
    Spot a = operands[0].symbol->spot, b = operands[1].symbol->spot;
    if (a.section != b.section || a.gap != b.gap)
        return false;
    Span span = span_join(term_span(&operands[0]), term_span(&operands[1]));
    as->terms.count -= 2;
    push_number(as, (Wide)a.offset - b.offset, NO_MEMORY, span);
    return true;
}

static void push_operation(Assembler *as, Term term, Span span) {
    size_t count = term.kind == TERM_BINARY ? 2 : 1;
    const Term *operands = as->terms.items + as->terms.count - count;
    term.offset = span.offset;
    if (term_is_number(operands) && term_is_number(operands + count - 1)) {
        const char *problem = NULL;
        Value value =
            apply_term(&term, term_value(operands), term_value(operands + count - 1), &problem);
        if (!problem && MAX(value.number, ~value.number) <= UINT64_MAX) {
            as->terms.count -= count;
            push_number(as, value.number, value.memory, value.span);
            return;
        }
    }
    if (count == 1 || term.binary != BINARY_SUB || !fold_distance(as, operands))
        push_term(as, term, span);
}

static bool take_own_mark(ExpressionParser *p, char mark) {
    return p->at != p->limit && p->at->mark == mark && p->at++;
}

static bool is_numeric_label(const Word *word) {
    char last = word->start[word->length - 1];
    return strspn(word->start, "0123456789") == word->length - 1U && (last == 'b' || last == 'f');
}

// `defined(name)`, `bank(label)` and `stored(label)`.
static bool parse_query(ExpressionParser *p) {
    const AsmToken *at = p->at;
    if (at[2].kind != ASM_WORD || !is_mark(&at[3], ')') || (p->limit && at + 3 >= p->limit))
        return false;
    Text name = word_text(at->word);
    Span span = span_join(at->span, at[3].span);
    bool is_bank = text_is_any_case(name, "bank");
    if (text_is_any_case(name, "defined") || text_is_any_case(name, ".defined") ||
        text_is_any_case(name, ".def"))
        push_number(p->as, find_defined(p->as, at[2].word) != NULL, NO_MEMORY, span);
    else if ((is_bank || text_is_any_case(name, "stored")) &&
             !(at[2].keyword && at[2].keyword->memberships.count))
        push_term(
            p->as,
            (Term){is_bank ? TERM_BANK : TERM_STORED, .symbol = symbol_for(p->as, at[2].word)},
            span);
    else
        return false;
    p->at += 4;
    return true;
}

static bool at_scope_mark(const ExpressionParser *p, const AsmToken *at) {
    return is_mark(at, ':') && is_mark(at + 1, ':') && at[2].kind == ASM_WORD &&
           (!p->limit || at + 2 < p->limit);
}

// `scope::name`, or `::name` for the one outside all scopes.
static bool parse_scoped(ExpressionParser *p) {
    Assembler *as = p->as;
    const AsmToken *first = p->at;
    bool is_outermost = first->kind != ASM_WORD;
    p->at += is_outermost ? 2 : 0;
    for (token_write(&as->name, p->at++); at_scope_mark(p, p->at); p->at += 3)
        write_format(&as->name, "::%s", p->at[2].word->start);
    Word *name = intern_written_name(as);
    push_symbol(p, is_outermost ? outermost_symbol(as, name) : symbol_for(as, name),
                span_join(first->span, p->at[-1].span));
    return true;
}

static bool parse_word(ExpressionParser *p) {
    const AsmToken *at = p->at;
    if (is_digit(*at->word->start) && !is_numeric_label(at->word))
        return fail(p, NULL,
                    *at->word->start == '0' && is_digit(at->word->start[1])
                        ? "this is not a number here; mind its leading zero"
                        : "this is not a number of up to 64 bits");
    if (is_mark(at + 1, '(') && at[2].kind != ASM_END && parse_query(p))
        return true;
    if (at_scope_mark(p, at + 1))
        return parse_scoped(p);
    push_symbol(p, symbol_for(p->as, at->word), at->span);
    p->at++;
    return true;
}

static bool parse_character(ExpressionParser *p) {
    Codes codes = {0};
    const char *problem = append_codes(p->as, p->at, true, &codes);
    if (problem || codes.count != 1)
        return fail(p, NULL, problem ? problem : "a value in quotes is one character");
    push_number(p->as, codes.items[0], NO_MEMORY, p->at++->span);
    return true;
}

// `:+` is the next label that is a bare `:`, and `:--` the last but one.
static bool parse_unnamed(ExpressionParser *p) {
    const AsmToken *first = p->at++;
    char direction = p->at->mark;
    size_t steps = 0, defined = p->as->unnamed_count;
    while ((direction == '+' || direction == '-') && !p->at->follows_blank &&
           take_own_mark(p, direction))
        steps++;
    if (!steps || (direction == '-' && steps > defined)) {
        p->at = first;
        return fail(p, "a value", steps ? "there is no such unnamed label" : NULL);
    }
    push_symbol(p, unnamed_label(p->as, direction == '+' ? defined + steps - 1 : defined - steps),
                span_join(first->span, p->at[-1].span));
    return true;
}

static bool push_here(ExpressionParser *p, Span span) {
    if (p->as->is_in_pseudo)
        return fail(p, NULL, "a pseudo-instruction has its own address in `{here}`");
    Symbol *here = new_symbol(p->as, NULL);
    place_label(p->as, here, span);
    push_symbol(p, here, span);
    return true;
}

static bool parse_mark(ExpressionParser *p) {
    Assembler *as = p->as;
    const AsmToken *first = p->at;
    if (take_own_mark(p, '(')) {
        if (!parse_binary(p, 1))
            return false;
        return take_own_mark(p, ')') || fail(p, "`)`", NULL);
    }
    if (first->mark == ':')
        return at_scope_mark(p, first) ? parse_scoped(p) : parse_unnamed(p);
    if (first->mark != '.' && first->mark != as->dialect->here_mark)
        return fail(p, "a value", NULL);
    return push_here(p, first->span) && p->at++;
}

static bool parse_primary(ExpressionParser *p) {
    const AsmToken *at = p->at;
    switch (at == p->limit ? ASM_END : at->kind) {
    case ASM_NUMBER:
        push_term(p->as, (Term){TERM_NUMBER, NO_MEMORY, .number = at->number}, p->at++->span);
        return true;
    case ASM_ARGUMENT:
        push_term(p->as, (Term){TERM_ARGUMENT, .argument = at->argument}, p->at++->span);
        return true;
    case ASM_WORD: return parse_word(p);
    case ASM_STRING:
    case ASM_CHARACTER: return parse_character(p);
    case ASM_MARK: return parse_mark(p);
    default: return fail(p, "a value", NULL);
    }
}

// Takes one of the dialect's own operators, which is a token, or a mark and a token.
static const PrefixOperator *take_prefix(ExpressionParser *p) {
    const AsmToken *last = p->at;
    if (last->mark && !last[1].follows_blank && last[1].keyword &&
        last[1].keyword->prefix_operator && *last[1].keyword->prefix_operator->name == last->mark &&
        last[1].keyword->prefix_operator->name[1])
        last++;
    const PrefixOperator *prefix = last->keyword ? last->keyword->prefix_operator : NULL;
    if (!prefix || (p->limit && last >= p->limit) ||
        (last == p->at && strlen(prefix->name) != strlen(last->keyword->text)))
        return NULL;
    p->at = last + 1;
    return prefix;
}

static bool parse_unary(ExpressionParser *p);

static bool parse_prefixed(ExpressionParser *p, const PrefixOperator *prefix, Span span) {
    Assembler *as = p->as;
    size_t first_term = as->terms.count;
    const AsmToken *operand = p->at;
    bool replaces = prefix->is_paired || prefix->is_indirect;
    if (replaces)
        p->replacer = prefix;
    if (!(prefix->is_loose ? parse_binary(p, 1) : parse_unary(p)))
        return false;
    if (replaces && p->replacer) {
        p->at = operand;
        return fail(p, NULL, "this operator takes a label");
    }
    if (prefix->is_relative) {
        if (!push_here(p, p->at[-1].span))
            return false;
        push_operation(as, (Term){TERM_BINARY, .binary = BINARY_SUB}, span);
        remember_distance(as, first_term);
    }
    // An operator that changes nothing, such as an optional `#`, leaves a label a label.
    if (prefix->value->op != IR_VAR)
        push_operation(as, (Term){TERM_PREFIX, .prefix = prefix}, span);
    return true;
}

static bool parse_signed(ExpressionParser *p) {
    const AsmToken *sign = p->at;
    bool is_sign = sign->mark == '-' || sign->mark == '+' || sign->mark == '~' || sign->mark == '!';
    if (!is_sign || !take_own_mark(p, sign->mark))
        return parse_primary(p);
    if (!parse_unary(p))
        return false;
    push_operation(p->as, (Term){TERM_UNARY, .unary = sign->mark}, sign->span);
    return true;
}

static bool parse_unary(ExpressionParser *p) {
    const AsmToken *first = p->at;
    if (!first->mark && !first->keyword)
        return parse_primary(p);
    if (++p->depth > MAX_EXPRESSION_DEPTH)
        return fail(p, NULL, "an expression is nested at most 256 deep");
    const PrefixOperator *prefix = take_prefix(p);
    bool is_sound = prefix ? parse_prefixed(p, prefix, first->span) : parse_signed(p);
    p->depth--;
    return is_sound;
}

static const OperatorRank *peek_operator(const ExpressionParser *p) {
    const AsmToken *at = p->at;
    if (at == p->limit || !at->keyword)
        return NULL;
    EACH (rank, at->keyword->binary_operators)
        if (!rank->second_mark ||
            (at + 1 != p->limit && at[1].mark == rank->second_mark && !at[1].follows_blank))
            return rank;
    return NULL;
}

static bool parse_binary(ExpressionParser *p, int least_level) {
    if (!parse_unary(p))
        return false;
    for (const OperatorRank *rank; (rank = peek_operator(p)) && rank->level >= least_level;) {
        Span span = p->at->span;
        p->at += rank->second_mark ? 2 : 1;
        if (!parse_binary(p, rank->level + 1))
            return false;
        Binary operation = rank->operation;
        if (p->is_subtracted && !p->depth && least_level == 1)
            operation = operation == BINARY_ADD   ? BINARY_SUB
                        : operation == BINARY_SUB ? BINARY_ADD
                                                  : operation;
        push_operation(p->as, (Term){TERM_BINARY, .binary = operation}, span);
    }
    return true;
}

// Whether the token could be part of the same expression as a word or number before it.
static bool may_continue(const AsmToken *token) {
    return token->mark == '(' || token->mark == ':' ||
           (token->keyword && token->keyword->binary_operators.count);
}

const AsmToken *parse_terms(Assembler *as, const AsmToken *at, const AsmToken *limit,
                            ParseFailure *failure) {
    ExpressionParser p = {as, at, limit, failure};
    if (at != limit && at->kind != ASM_END && !at->keyword &&
        !may_continue(at + 1)) { // as most are
        if (at->kind == ASM_NUMBER) {
            push_term(as, (Term){TERM_NUMBER, NO_MEMORY, .number = at->number}, at->span);
            return at + 1;
        }
        if (at->kind == ASM_WORD && !is_digit(*at->word->start)) {
            push_symbol(&p, symbol_for(as, at->word), at->span);
            return at + 1;
        }
    }
    return parse_binary(&p, 1) ? p.at : NULL;
}

const AsmToken *parse_subtrahend(Assembler *as, const AsmToken *at, const AsmToken *limit,
                                 ParseFailure *failure) {
    ExpressionParser p = {as, at, limit, failure, .is_subtracted = true};
    return parse_binary(&p, 1) ? p.at : NULL;
}

bool take_expression(Assembler *as, TermRange *terms) {
    *terms = (TermRange){(uint32_t)as->terms.count};
    ParseFailure failure;
    const AsmToken *end = as->has_failed ? NULL : parse_terms(as, as->at, NULL, &failure);
    if (end) {
        as->at = end;
        terms->count = (uint32_t)as->terms.count - terms->first;
    } else if (!as->has_failed && failure.problem) {
        asm_error(as, failure.token->span, "%s", failure.problem);
    } else if (!as->has_failed) {
        asm_expected(as, failure.token, failure.expected);
    }
    return end != NULL;
}

static void report_unknown(Assembler *as, TermRange terms, const char *what, Span span) {
    for (const Term *term = as->terms.items + terms.first; terms.count--; term++) {
        const Symbol *symbol = term->kind == TERM_SYMBOL ? term->symbol : NULL;
        as->has_failed |= symbol && symbol->state == SYMBOL_BROKEN;
        if (symbol && symbol->state == SYMBOL_UNDEFINED && symbol->name)
            asm_error(as, term_span(term),
                      "%s must be known at its line, but `%s` is not defined above", what,
                      symbol->name->start);
    }
    asm_error(as, span, "%s must be known at its line, but it depends on what comes later", what);
}

Wide take_known(Assembler *as, const char *what, Wide min, Wide max) {
    TermRange terms;
    if (!take_expression(as, &terms))
        return min;
    as->stamp++;
    as->reports_faults = true;
    Value value = evaluate(as, terms);
    as->reports_faults = false;
    if (!value.is_known)
        report_unknown(as, terms, what, value.span);
    else if (value.number < min || value.number > max)
        asm_error(as, value.span, "%s must be %s..%s, not %s", what, wide_decimal(as->arena, min),
                  wide_decimal(as->arena, max), wide_decimal(as->arena, value.number));
    as->terms.count = terms.first;
    return as->has_failed ? min : value.number;
}
