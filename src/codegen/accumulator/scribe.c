#include "codegen/accumulator/scribe.h"

Scribe new_scribe(Skills *skills, Arena *arena, int first_free) {
    Scribe s = {skills, skills->r, arena,
                CLONE(arena, OpFunction, arena, .first_free = first_free)};
    new_homes(&s, first_free);
    return s;
}

OpBlock *new_op_block(Scribe *s) {
    return CLONE(s->arena, OpBlock, NONE, s->block ? s->block->weight : 1);
}

void start_op_block(Scribe *s, OpBlock *block) {
    block->index = (int)s->function->blocks.count;
    PUSH(s->arena, s->function->blocks, block);
    s->block = block;
}

void end_op_block(Scribe *s, OpBlock *first, OpBlock *second) {
    s->block->next[0] = first;
    s->block->next[1] = second;
}

OpBlocks take_op_blocks(Scribe *s) {
    OpBlocks blocks = s->function->blocks;
    s->function->blocks = (OpBlocks){0};
    return blocks;
}

OpBlock rewrite_op_block(Scribe *s, OpBlock *block) {
    OpBlock old = *block;
    block->ops = (Ops){0};
    start_op_block(s, block);
    return old;
}

SsaSymbol *new_return_label(Scribe *s) {
    return ssa_symbol(s->skills->module, "back", SSA_PRIVATE);
}

Number label_number(Scribe *s, SsaSymbol *label) {
    return add_pointer(s, &(Address){0}, (Term){TERM_NUMBER, .symbol = label});
}

Term new_home(Scribe *s) {
    PUSH(s->arena, s->function->siblings, 0);
    return home_term((int)s->function->siblings.count - 1);
}

Number new_number(Scribe *s, int count) {
    return (Number){NEW_ARRAY(s->arena, Term, count), count};
}

Number new_homes(Scribe *s, int count) {
    Number number = new_number(s, count);
    for (int i = 0; i < count; i++)
        number.words[i] = new_home(s);
    return number;
}

Number constant_number(Scribe *s, int count, uint64_t value) {
    Number number = new_number(s, count);
    for (int i = 0; i < count; i++, value = value >> (s->r->word_bits - 1) >> 1)
        number.words[i] = number_term((int64_t)(value & bit_mask(s->r->word_bits)));
    return number;
}

Number homes_from(Scribe *s, int first, int count) {
    Number number = new_number(s, count);
    for (int i = 0; i < count; i++)
        number.words[i] = home_term(first + i);
    return number;
}

typedef struct {
    SsaSymbol *symbol;
    SsaData data;
} Literal;

// Constant data that holds a number, or the whole address that it is a word of.
static Term literal(Scribe *s, Term number) {
    Skills *skills = s->skills;
    const Repertoire *r = s->r;
    Arena *arena = skills->module->arena;
    int words = number.symbol ? r->pointer_words : 1, word = number.shift / r->word_bits;
    const char *name =
        arena_printf(arena, "literal_%d_%llx", number.symbol ? number.symbol->index + 1 : 0,
                     (unsigned long long)number.value);
    Literal *literal = map_get(&skills->literals, text_of(name));
    if (!literal) {
        literal = CLONE(arena, Literal, ssa_symbol(skills->module, name, SSA_PRIVATE),
                        {(uint64_t)(words * r->word_cells), 1, true});
        PUSH(arena, literal->data.initial,
             (SsaDatum){0, (uint64_t)number.value, number.symbol, words * r->word_bits});
        map_put(arena, &skills->literals, text_of(name), literal);
    }
    word = skills->module->order == ORDER_BIG ? words - 1 - word : word;
    return (Term){TERM_MEMORY, (uint8_t)r->word_bits, .value = word * r->word_cells,
                  literal->symbol};
}

bool keep_if_literal(const Skills *skills, SsaSymbol *symbol) {
    Literal *literal = map_get(&skills->literals, text_of(symbol->name));
    if (!literal || literal->symbol != symbol)
        return false;
    symbol->data = &literal->data;
    return true;
}

// A number that the machine can load, but not have for a second operand, goes by way of a home.
static bool needs_home_for_number(const Scribe *s, const Op *op) {
    bool may_change_places = op->job != JOB_SUB && op->x.kind != TERM_NUMBER;
    return op->y.kind == TERM_NUMBER && !may_change_places && !job_shifts(op->job) &&
           !op->carries_in && !can_plan(s->r, op, 1);
}

// For a machine that `inverts_numbers`: a home that has the number, if no load takes that.
static Term made_loadable(Scribe *s, Term number) {
    uint64_t ones = bit_mask(s->r->word_bits);
    if (number.kind != TERM_NUMBER ||
        can_plan(s->r, &(Op){JOB_COPY, home_term(HOME_ARGUMENTS), number}, 1))
        return number;
    Term home = new_home(s), offset = number_term((int64_t)((uint64_t)number.value & ones));
    if (number.symbol)
        add_op(s, (Op){JOB_ADD, home, (Term){TERM_NUMBER, .symbol = number.symbol}, offset});
    else
        add_op(s, (Op){JOB_XOR, home, number_term((int64_t)(~(uint64_t)number.value & ones)),
                       number_term((int64_t)ones)});
    return home;
}

void add_op(Scribe *s, Op op) {
    op.span = s->span;
    if (s->skills->inverts_numbers && op.job < JOB_CALL && op.x.kind && !can_plan(s->r, &op, 1)) {
        op.x = made_loadable(s, op.x);
        op.y = made_loadable(s, op.y);
    }
    if (s->skills->loads_any_number || s->skills->inverts_numbers) {
        if (op.job == JOB_COPY && op.asks && op.x.kind == TERM_NUMBER)
            op.x = copy_number(s, (Number){&op.x, 1}).words[0];
        if (needs_home_for_number(s, &op))
            op.y = copy_number(s, (Number){&op.y, 1}).words[0];
    } else if (op.job < JOB_CALL && op.x.kind && !can_plan(s->r, &op, 1)) {
        op.x = op.x.kind == TERM_NUMBER ? literal(s, op.x) : op.x;
        op.y = op.y.kind == TERM_NUMBER && !job_shifts(op.job) ? literal(s, op.y) : op.y;
    }
    PUSH(s->arena, s->block->ops, op);
}

void add_copies(Scribe *s, Number to, Number from) {
    for (int i = 0; i < to.count; i++)
        add_op(s, (Op){JOB_COPY, to.words[i], from.words[i]});
}

Number copy_number(Scribe *s, Number from) {
    Number copy = new_homes(s, from.count);
    add_copies(s, copy, from);
    return copy;
}

Term add_job(Scribe *s, Job job, Term x, Term y) {
    uint64_t ones = bit_mask(s->r->word_bits);
    bool carry = false;
    if (is_constant(x) && (is_constant(y) || !y.kind))
        return number_term(
            (int64_t)job_apply(job, s->r->word_bits, (uint64_t)x.value, (uint64_t)y.value, &carry));
    if (job_commutes(job) && is_constant(x))
        return add_job(s, job, y, x);
    if (term_is(y, job == JOB_AND ? ones : 0))
        return x;
    if ((job == JOB_AND && term_is(y, 0)) || (job == JOB_OR && term_is(y, ones)))
        return y;
    Term result = new_home(s);
    add_op(s, (Op){job, result, x, y});
    return result;
}
