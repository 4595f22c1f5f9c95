// Matches a line against the syntax tree. Literal text and names beat an
// expression, so `(5)` is an addressing mode wherever the machine has one.
#include "asm/assembler.h"

#include <strings.h>

enum { MAX_MATCH_STEPS = 100000 };

typedef struct {
    const Wide *name; // the value of a name, or else:
    const AsmToken *first;
    TermRange terms;
} Operand;

typedef struct {
    Assembler *as;
    const OperandType *const *types;
    Matches *out;
    const AsmToken *first;
    // A bit for each token that lies in an expression, the leftmost highest: so far,
    // and in the matches that are kept. The lower number reads more as syntax.
    uint64_t in_expressions, best;
    bool commas_optional;
    bool must_gather; // the terms that were made lack a name, or include a dropped match
    int steps;
    int count, found_operands;
    Operand operands[MAX_FIELDS];
    Term found[MAX_OPERANDS]; // the names among the operands of each match
    TermRange found_terms[MAX_OPERANDS];
} Matcher;

static bool match_branches(Matcher *m, SyntaxNode *node, const AsmToken *at);

static bool accept_line(Matcher *m, SyntaxNode *node) {
    Matches *out = m->out;
    if (m->in_expressions < m->best) {
        m->best = m->in_expressions;
        m->must_gather = out->count > 0;
        out->count = m->found_operands = 0;
    }
    if (m->in_expressions > m->best || out->count == MAX_MATCHES) {
        m->must_gather = true;
        return true;
    }
    out->matches[out->count++] = (Match){node, m->found_operands};
    for (int i = 0; i < m->count; i++, m->found_operands++) {
        const Operand *operand = &m->operands[i];
        m->found_terms[m->found_operands] = operand->name ? (TermRange){0} : operand->terms;
        Span span = operand->first->span;
        m->must_gather |= operand->name != NULL;
        if (operand->name)
            m->found[m->found_operands] = (Term){TERM_NUMBER, NO_MEMORY, (uint16_t)span.length,
                                                 span.offset, .number = (uint64_t)*operand->name};
    }
    return true;
}

static ALWAYS_INLINE bool match_node(Matcher *m, SyntaxNode *node, const AsmToken *at) {
    return at->kind == ASM_END && node->endings.count ? accept_line(m, node)
                                                      : match_branches(m, node, at);
}

static void note_stuck(Matcher *m, const SyntaxNode *node, const AsmToken *at) {
    Matches *out = m->out;
    if (at > out->furthest) {
        out->furthest = at;
        out->stuck_count = 0;
    }
    if (at == out->furthest && out->stuck_count < MAX_EXPECTED)
        out->stuck[out->stuck_count++] = node;
}

static bool match_with(Matcher *m, SyntaxNode *node, const AsmToken *first, const AsmToken *end,
                       const Wide *values, int count) {
    for (int i = 0; i < count; i++)
        m->operands[m->count++] = (Operand){values + i, first};
    bool is_match = match_node(m, node, end);
    m->count -= count;
    return is_match;
}

static uint64_t tokens_from(const Matcher *m, const AsmToken *at) {
    return UINT64_MAX >> MIN(at - m->first, 63);
}

static bool match_terms(Matcher *m, SyntaxNode *node, const AsmToken *at, const AsmToken *end,
                        size_t first) {
    Assembler *as = m->as;
    TermRange terms = {(uint32_t)first, (uint32_t)(as->terms.count - first)};
    uint64_t tokens = tokens_from(m, at) ^ tokens_from(m, end);
    m->operands[m->count++] = (Operand){NULL, at, terms};
    m->in_expressions ^= tokens;
    bool is_match = match_node(m, node, end);
    m->in_expressions ^= tokens;
    m->count--;
    if (!is_match)
        as->terms.count = first;
    return is_match;
}

static const AsmToken *after_keywords(const AsmToken *at, const Keyword *const *keywords,
                                      size_t count) {
    for (size_t i = 0; at && i < count; i++)
        at = at->keyword == keywords[i] ? at + 1 : NULL;
    return at;
}

// A name that the program gave with `.alias` differs in more than case.
static bool has_wrong_case(const Membership *member, const AsmToken *at) {
    return member->exact && at->kind == ASM_WORD && at->word->start != member->exact &&
           strcmp(at->word->start, member->exact) != 0 &&
           text_is_any_case(word_text(at->word), member->exact);
}

// Past the member of `set` that starts at `at`, if it is this one; or NULL.
static const AsmToken *after_member(const Membership *member, const NameSet *set,
                                    const AsmToken *at) {
    return member->set == set && !has_wrong_case(member, at)
               ? after_keywords(at + 1, member->rest.items, member->rest.count)
               : NULL;
}

static const AsmToken *take_member(const NameSet *set, const AsmToken *at, int *code) {
    if (at && at->keyword)
        EACH (member, at->keyword->memberships) {
            const AsmToken *end = after_member(member, set, at);
            *code = (int)*member->values;
            if (end)
                return end;
        }
    return NULL;
}

// Takes as many members of a set as leave the rest of the line a match.
static bool match_members(Matcher *m, const NameEdge *edge, const AsmToken *first,
                          const AsmToken *at, uint64_t members) {
    int low, high;
    const AsmToken *end = take_member(edge->set, at, &low);
    if (!end)
        return false;
    const AsmToken *run_end = is_mark(end, '-') ? take_member(edge->set, end + 1, &high) : NULL;
    if (run_end && high > low)
        end = run_end;
    else
        high = low;
    uint64_t added = 0;
    EACH (name, edge->set->type->names)
        added |= (uint64_t)(name->code >= (uint64_t)low && name->code <= (uint64_t)high)
                 << name->code;
    if (members & added)
        return false;
    const AsmToken *next = end + (m->commas_optional && is_mark(end, ','));
    next = after_keywords(next, edge->set->separator.items, edge->set->separator.count);
    return match_members(m, edge, first, next, members | added) ||
           match_with(m, edge->next, first, end, &(Wide){members | added}, 1);
}

static bool shares_a_name(const OperandType *a, const OperandType *b) {
    if (a == b || a->kind != OPERAND_NAME || b->kind != OPERAND_NAME)
        return a == b;
    EACH (x, a->names)
        EACH (y, b->names)
            if (strcmp(x->text, y->text) == 0)
                return true;
    return false;
}

// The token after the text of `literal`, or NULL.
static const AsmToken *after_text(const AsmToken *at, Text literal) {
    for (; at && literal.length; at++) {
        Text text = at->kind == ASM_WORD   ? word_text(at->word)
                    : at->kind == ASM_MARK ? (Text){&at->mark, 1}
                                           : (Text){0};
        if (!text.length || text.length > literal.length ||
            strncasecmp(text.start, literal.start, text.length) != 0)
            return NULL;
        literal = (Text){literal.start + text.length, literal.length - text.length};
    }
    return at;
}

// In an expansion, a name or the operands inside a word may be arguments: `b{c}`, `r{n}`.
static bool match_arguments(Matcher *m, const NameEdge *edge, const AsmToken *at, int index) {
    const WordPattern *word = &edge->set->word;
    at = after_text(at, word->literals[index]);
    if (!at || index == word->count)
        return at && match_node(m, edge->next, at);
    if (at->kind != ASM_ARGUMENT)
        return false;
    const OperandType *wanted = word->types[index], *given = m->types[at->argument];
    if (given ? !shares_a_name(wanted, given) : wanted->kind != OPERAND_NUMBER)
        return false;
    Assembler *as = m->as;
    uint32_t first = (uint32_t)as->terms.count;
    PUSH(as->arena, as->terms, (Term){TERM_ARGUMENT, .argument = at->argument});
    m->operands[m->count++] = (Operand){NULL, at, {first, 1}};
    bool is_match = match_arguments(m, edge, at + 1, index + 1);
    m->count--;
    if (!is_match)
        as->terms.count = first;
    return is_match;
}

static bool match_names(Matcher *m, const NameEdge *edge, const AsmToken *at) {
    const NameSet *set = edge->set;
    if (set->type && set->type->kind == OPERAND_SET)
        return match_members(m, edge, at, at, 0);
    EACH (member, at->keyword->memberships) {
        const AsmToken *end = after_member(member, set, at);
        if (end && match_with(m, edge->next, at, end, member->values, set->word.count))
            return true;
    }
    return false;
}

static bool match_any_names(Matcher *m, const SyntaxNode *node, const AsmToken *at) {
    // A mnemonic with a suffix is in one of the many sets that can start a line.
    if (node == &m->as->syntax->root && at->keyword->memberships.count == 1) {
        const NameSet *set = at->keyword->memberships.items->set;
        return set->instructions && match_names(m, &(NameEdge){set, set->instructions}, at);
    }
    bool is_match = false;
    EACH (edge, node->names)
        is_match |= match_names(m, edge, at);
    return is_match;
}

static SyntaxNode *literal_child(const SyntaxNode *node, const Keyword *keyword) {
    EACH (edge, node->literals)
        if (edge->literal == keyword)
            return edge->next;
    return NULL;
}

// Whether the token is a minus sign that reads as arithmetic, as in `[fp-4]` and
// `r1 = r2 - 4`. It is not in a mnemonic, or in an arrow such as `<-`.
static bool is_minus(const Matcher *m, const AsmToken *at) {
    return is_mark(at, '-') && at - m->first > 1 && (!at[-1].mark || strchr(")]#,", at[-1].mark));
}

static ALWAYS_INLINE bool match_expression_until(Matcher *m, SyntaxNode *node, const AsmToken *at,
                                                 const AsmToken *limit) {
    size_t first = m->as->terms.count;
    ParseFailure failure;
    const AsmToken *end = at > m->first && is_minus(m, at - 1)
                              ? parse_subtrahend(m->as, at, limit, &failure)
                              : parse_terms(m->as, at, limit, &failure);
    if (end && (!limit || end == limit))
        return match_terms(m, node, at, end, first);
    m->as->terms.count = first;
    if (!end && !limit && failure.token > m->out->failure.token)
        m->out->failure = failure;
    return false;
}

// In `{n}+{r}` the expression must stop at an operator. The rightmost is tried first.
static bool match_up_to_operator(Matcher *m, SyntaxNode *node, const AsmToken *at) {
    const AsmToken *limit = at;
    while (limit->kind != ASM_END)
        limit++;
    for (; limit > at && m->steps < MAX_MATCH_STEPS; limit--) {
        if (!limit->keyword || !limit->keyword->binary_operators.count ||
            !literal_child(node, limit->keyword))
            continue;
        m->steps += (int)(limit - at);
        if (match_expression_until(m, node, at, limit))
            return true;
    }
    return false;
}

static ALWAYS_INLINE bool match_expression(Matcher *m, SyntaxNode *node, const AsmToken *at) {
    if (at->kind == ASM_ARGUMENT && m->types[at->argument])
        return false;
    return (node->has_operator_literal && match_up_to_operator(m, node, at)) ||
           match_expression_until(m, node, at, NULL);
}

// The syntax `[{r}+{n}]` also takes `[r1-4]`.
static bool match_negative_offset(Matcher *m, const SyntaxNode *node, const AsmToken *at) {
    SyntaxNode *plus = literal_child(node, m->as->syntax->lexer.marks['+']);
    return plus && plus->after_expression && m->steps++ < MAX_MATCH_STEPS &&
           match_expression(m, plus->after_expression, at);
}

static bool match_branches(Matcher *m, SyntaxNode *node, const AsmToken *at) {
    if (m->commas_optional && m->count && is_mark(at, ',') && at[1].kind != ASM_END)
        at++;
    bool is_match = false;
    SyntaxNode *child = !at->keyword                   ? NULL
                        : node == &m->as->syntax->root ? at->keyword->instructions
                                                       : literal_child(node, at->keyword);
    if (child)
        is_match = match_node(m, child, at + 1);
    if (at->keyword && at->keyword->memberships.count)
        is_match |= match_any_names(m, node, at);
    if (m->types)
        EACH (edge, node->names)
            is_match |= match_arguments(m, edge, at, 0);
    if (!is_match && node->after_expression && m->steps++ < MAX_MATCH_STEPS)
        is_match = match_expression(m, node->after_expression, at);
    if (!is_match && is_minus(m, at))
        is_match = match_negative_offset(m, node, at);
    if (!is_match)
        note_stuck(m, node, at);
    return is_match;
}

// Leaves the terms of all operands in a row, in place of those that the search made.
static void gather_operands(const Matcher *m, size_t first) {
    Assembler *as = m->as;
    size_t made = as->terms.count;
    m->out->operands = (TermRange){(uint32_t)first, (uint32_t)(made - first)};
    if (m->out->count == 1 && !m->must_gather)
        return; // they are in a row already
    for (int i = 0; i < m->found_operands; i++) {
        TermRange terms = m->found_terms[i];
        if (!terms.count)
            PUSH(as->arena, as->terms, m->found[i]);
        for (uint32_t j = 0; j < terms.count; j++)
            PUSH(as->arena, as->terms, as->terms.items[terms.first + j]);
    }
    size_t count = as->terms.count - made;
    for (size_t i = 0; made > first && i < count; i++)
        as->terms.items[first + i] = as->terms.items[made + i];
    as->terms.count = first + count;
    m->out->operands.count = (uint32_t)count;
}

bool match_instruction(Assembler *as, const AsmToken *tokens, const OperandType *const *types,
                       Matches *matches) {
    Matcher m; // its arrays are large, and filled as they are needed
    m.as = as;
    m.types = types;
    m.out = matches;
    m.first = tokens;
    m.in_expressions = 0;
    m.best = UINT64_MAX;
    m.commas_optional = as->dialect->commas_optional;
    m.must_gather = false;
    m.steps = m.count = m.found_operands = matches->count = matches->stuck_count = 0;
    matches->furthest = tokens;
    matches->failure = (ParseFailure){tokens};
    size_t first = as->terms.count;
    // Most lines start with a word that is nothing but a mnemonic.
    const Keyword *word = tokens->keyword;
    const SyntaxNode *root = &as->syntax->root;
    bool is_plain =
        word && word->instructions && !word->memberships.count && !types && !root->after_expression;
    if (!(is_plain ? match_node(&m, word->instructions, tokens + 1)
                   : match_node(&m, &as->syntax->root, tokens)))
        return false;
    gather_operands(&m, first);
    return true;
}

bool starts_instruction(const AsmToken *token) {
    if (!token->keyword)
        return false;
    EACH (member, token->keyword->memberships)
        if (member->set->instructions)
            return true;
    return token->keyword->instructions != NULL;
}
