#include "vm/translate/effects.h"

enum { MOST_UNROLLED = 8 };

static int count_in_expr(const IrExpr *e, const IrVar *var) {
    int count = e && e->op == IR_VAR && e->var == var;
    for (int i = 0; e && i < ir_ops[e->op].operand_count; i++)
        count += count_in_expr(e->operands[i], var);
    return count;
}

static int count_own_reads(const IrStmt *s, const IrVar *var) {
    return count_in_expr(s->value, var) +
           (s->kind == IR_STORE ? count_in_expr(s->subscript, var) : 0);
}

static int count_reads(const IrStmt *s, const IrVar *var) {
    int count = count_own_reads(s, var);
    if (ir_has_bodies(s)) {
        EACH (inner, s->body)
            count += count_reads(inner, var);
        EACH (inner, s->otherwise)
            count += count_reads(inner, var);
    }
    return count;
}

bool expr_reads(const IrExpr *e, const IrVar *var) {
    return count_in_expr(e, var);
}

bool statement_reads(const IrStmt *statement, const IrVar *var) {
    return count_reads(statement, var);
}

bool statement_assigns(const IrStmt *statement, const IrVar *var) {
    bool does = statement->var == var;
    if (ir_has_bodies(statement)) {
        EACH (inner, statement->body)
            does |= statement_assigns(inner, var);
        EACH (inner, statement->otherwise)
            does |= statement_assigns(inner, var);
    }
    return does;
}

static const IrExpr *replace_var(Arena *arena, const IrExpr *e, const IrStmt *assignment) {
    if (!expr_reads(e, assignment->var))
        return e;
    if (e->op == IR_VAR)
        return assignment->value;
    const IrExpr *operands[3] = {0};
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        operands[i] = replace_var(arena, e->operands[i], assignment);
    return ir_rebuild(arena, e, operands);
}

static bool sets_local(const IrStmt *s) {
    return s->kind == IR_ASSIGN && s->var->storage == IR_LOCAL;
}

// Whether the statement at `user` has the only read of what `definition` assigned.
static bool is_only_use(const IrStmt *whole, const IrBody *body, const IrStmt *user,
                        const IrVar *var) {
    if (count_own_reads(user, var) != 1 || count_reads(user, var) != 1)
        return false;
    for (const IrStmt *later = user + 1; later <= &LAST(*body); later++) {
        if (statement_reads(later, var))
            return false;
        if (later->var == var)
            return true;
    }
    int inside = 0;
    EACH (s, *body)
        inside += count_reads(s, var);
    // In a loop, an earlier statement may read it in the next turn.
    const IrStmt *first = body->items;
    while (first->var != var && !statement_reads(first, var))
        first++;
    return inside == count_reads(whole, var) && !statement_reads(first, var);
}

static void forward_locals(Arena *arena, const IrStmt *whole, IrBody *body) {
    for (size_t i = body->count; i--;) {
        IrStmt *s = &body->items[i], *user = s + 1, *end = body->items + body->count;
        if (ir_has_bodies(s)) {
            forward_locals(arena, whole, &s->body);
            forward_locals(arena, whole, &s->otherwise);
        }
        if (!sets_local(s))
            continue;
        while (user < end && sets_local(user) && !statement_reads(user, s->var) &&
               user->var != s->var && !expr_reads(s->value, user->var))
            user++;
        if (user == end || !is_only_use(whole, body, user, s->var))
            continue;
        user->value = replace_var(arena, user->value, s);
        if (user->kind == IR_STORE)
            user->subscript = replace_var(arena, user->subscript, s);
        memmove(s, s + 1, (size_t)(end - s - 1) * sizeof *s);
        body->count--;
    }
}

// How often a `repeat` runs, if the statement before it says so and it is worth unrolling; or -1.
static int few_turns(const IrStmt *before, const IrStmt *loop) {
    if (loop->kind != IR_LOOP || loop->body.count < 2 || !sets_local(before) ||
        before->var != loop->body.items[1].var || before->value->op != IR_CONST ||
        before->value->value > MOST_UNROLLED)
        return -1;
    for (size_t i = 2; i < loop->body.count; i++)
        if (loop->body.items[i].kind != IR_ASSIGN && loop->body.items[i].kind != IR_STORE)
            return -1;
    return (int)before->value->value;
}

static IrBody simplified(Arena *arena, const IrBody *body) {
    IrBody result = {0};
    EACH (s, *body) {
        if (s->kind == IR_IF && s->is_rare && s->body.count && LAST(s->body).kind == IR_FAULT) {
            IrBody rest = simplified(arena, &s->otherwise);
            EACH (kept, rest)
                PUSH(arena, result, *kept);
            continue;
        }
        int turns = result.count ? few_turns(&LAST(result), s) : -1;
        result.count -= turns >= 0;
        for (int turn = 0; turn < turns; turn++)
            for (size_t i = 2; i < s->body.count; i++)
                PUSH(arena, result, s->body.items[i]);
        IrStmt copy = *s;
        if (ir_has_bodies(s)) {
            copy.body = simplified(arena, &s->body);
            copy.otherwise = simplified(arena, &s->otherwise);
        }
        if (turns < 0)
            PUSH(arena, result, copy);
    }
    return result;
}

IrBody prepare_semantics(Arena *arena, const IrFunction *function, const IrExpr *const *arguments) {
    IrBody special = ir_specialize(arena, function, arguments);
    IrStmt whole = {IR_BLOCK, .body = simplified(arena, &special)};
    forward_locals(arena, &whole, &whole.body);
    return whole.body;
}

bool is_load_of(const IrExpr *e, uint32_t address) {
    return e->op == IR_LOAD && e->array->kind == IR_MEMORY && e->bits == 8 &&
           ir_is_const(e->operands[0], address);
}

bool is_store_to(const IrStmt *statement, uint32_t address) {
    return statement->kind == IR_STORE && statement->value->bits == 8 &&
           ir_is_const(statement->subscript, address);
}

static bool is_carries_shifted(const Abi *abi, const IrExpr *e, IrOp shift, uint64_t count) {
    return e->op == shift && is_load_of(e->operands[0], abi->cstack) &&
           ir_is_const(e->operands[1], count);
}

bool is_top_carry(const Abi *abi, const IrExpr *e) {
    return e->op == IR_TRUNC && e->bits == 1 && is_carries_shifted(abi, e->operands[0], IR_LSHR, 7);
}

static bool is_older_carries(const Abi *abi, const IrExpr *e) {
    return e->op == IR_ZEXT && e->operands[0]->op == IR_TRUNC && e->operands[0]->bits == 7 &&
           is_carries_shifted(abi, e->operands[0]->operands[0], IR_LSHR, 1);
}

const IrExpr *pushed_carry(const Abi *abi, const IrStmt *statement) {
    static const IrExpr bits[] = {{IR_CONST, 1, .value = 0}, {IR_CONST, 1, .value = 1}};
    const IrExpr *e = statement->value;
    if (!is_store_to(statement, abi->cstack) || (e->op != IR_OR && !is_older_carries(abi, e)))
        return NULL;
    if (e->op != IR_OR)
        return &bits[0];
    if (is_older_carries(abi, e->operands[0]) && ir_is_const(e->operands[1], LIVE_TOP_CARRY))
        return &bits[1];
    const IrExpr *top = e->operands[0];
    bool is_push = is_older_carries(abi, e->operands[1]) && top->op == IR_SHL &&
                   ir_is_const(top->operands[1], 7) && top->operands[0]->op == IR_ZEXT &&
                   top->operands[0]->operands[0]->bits == 1;
    return is_push ? top->operands[0]->operands[0] : NULL;
}

bool is_carry_pop(const Abi *abi, const IrStmt *statement) {
    return is_store_to(statement, abi->cstack) &&
           is_carries_shifted(abi, statement->value, IR_SHL, 1);
}

static bool is_stack_pointer(const Abi *abi, const IrExpr *e) {
    return e->op == IR_VAR && e->var == &abi->stack_pointer->var;
}

bool is_stack_top(const Abi *abi, const IrExpr *address) {
    return (address->op == IR_OR || address->op == IR_ADD) &&
           ir_is_const(address->operands[1], STACK_PAGE) && address->operands[0]->op == IR_ZEXT &&
           is_stack_pointer(abi, address->operands[0]->operands[0]);
}

bool steps_stack(const Abi *abi, const IrStmt *statement, int step) {
    const IrExpr *e = statement->value;
    return statement->kind == IR_ASSIGN && statement->var == &abi->stack_pointer->var &&
           e->op == IR_ADD && is_stack_pointer(abi, e->operands[0]) &&
           ir_is_const(e->operands[1], (uint8_t)step);
}

static Live read_by(const Abi *abi, const IrExpr *e) {
    if (!e || is_top_carry(abi, e))
        return e ? LIVE_TOP_CARRY : 0;
    Live live = is_load_of(e, abi->cstack) ? LIVE_CARRIES
                : is_load_of(e, abi->pptr) ? LIVE_SELECTION
                                           : 0;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        live |= read_by(abi, e->operands[i]);
    return live;
}

static Live live_before_body(const Abi *abi, const IrBody *body, Live after, Live at_exit) {
    return body->count ? live_before(abi, body->items, &LAST(*body) + 1, after, at_exit) : after;
}

static Live live_before_store(const Abi *abi, const IrStmt *s, Live after) {
    Live selection = after & LIVE_SELECTION, carries = after & LIVE_CARRIES;
    const IrExpr *bit = pushed_carry(abi, s);
    if (bit)
        return selection | (carries << 1 & LIVE_CARRIES) | read_by(abi, bit);
    if (is_carry_pop(abi, s))
        return selection | carries >> 1;
    return (is_store_to(s, abi->pptr) ? carries : after) | read_by(abi, s->value) |
           read_by(abi, s->subscript);
}

static Live live_before_one(const Abi *abi, const IrStmt *s, Live after, Live at_exit) {
    Live live = 0;
    switch (s->kind) {
    case IR_STORE: return live_before_store(abi, s, after);
    case IR_RETURN:
    case IR_BREAK: return at_exit;
    case IR_BLOCK: return live_before_body(abi, &s->body, after, at_exit | after);
    case IR_IF:
        return live_before_body(abi, &s->body, after, at_exit) |
               live_before_body(abi, &s->otherwise, after, at_exit) | read_by(abi, s->value);
    case IR_LOOP:
        for (Live earlier = LIVE_ALL; earlier != live;) {
            earlier = live;
            live |= live_before_body(abi, &s->body, live, at_exit | after);
        }
        return live;
    default: return after | read_by(abi, s->value);
    }
}

Live live_before(const Abi *abi, const IrStmt *first, const IrStmt *end, Live after, Live at_exit) {
    while (end > first)
        after = live_before_one(abi, --end, after, at_exit);
    return after;
}
