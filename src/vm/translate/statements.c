// Statements and control flow. Paths that end the instruction never meet again, so each keeps what
// it knows. Where paths do meet, all that they may change is first given a fixed home.
#include "vm/translate/coder.h"

static void code_statements(Coder *c, const IrBody *body, bool is_joined, bool is_last);

void open_instruction(Coder *c, const IrFunction *function) {
    c->function = function;
    c->locals = NEW_ARRAY(c->arena, Bytes, function->locals.count + 1);
    c->block_ends = NEW_ARRAY(c->arena, int, function->label_count + 1);
    c->first_line = c->listing.lines.count;
    c->temporary_count = 0;
    c->uses_pointer = false;
}

static void close_instruction(Coder *c) {
    place_temporaries(&c->listing, c->abi, c->first_line, c->uses_pointer);
    Knowledge *now = &c->now;
    now->a = is_temporary(now->a) || now->a.index >= FIRST_TEMPORARY ? (Byte){0} : now->a;
    now->y = is_temporary(now->y) ? (Byte){0} : now->y;
    now->popped = (Byte){0};
}

// Where the next statement stores the low bytes of this local, if it does. They are worked out
// there.
static Bytes coming_place(Coder *c, const IrVar *local) {
    const IrStmt *store = c->rest->at + 1;
    if (store == c->rest->end || store->kind != IR_STORE || expr_reads(store->subscript, local) ||
        store->subscript->op == IR_CONST)
        return (Bytes){0};
    const IrExpr *stored = store->value->op == IR_TRUNC ? store->value->operands[0] : store->value;
    if (stored->op != IR_VAR || stored->var != local)
        return (Bytes){0};
    Bytes place = direct_place(c, store->subscript, bytes_for(store->value->bits));
    for (int i = 0; i < place.count; i++)
        protect_from(c, place.bytes[i]);
    return place.bytes[0].kind == BYTE_INDEXED ? (Bytes){0} : place;
}

static void set_stack_pointer(Coder *c, const IrStmt *s) {
    Byte saved = new_temporaries(c, 1).bytes[0];
    if (steps_stack(c->abi, s, 1)) {
        emit_implied(c, "pla");
        emit_with(c, "sta", c->now.popped = saved);
        return;
    }
    load_a(c, addressable(c, evaluate_whole(c, s->value)).bytes[0]);
    emit_with(c, "stx", saved);
    emit_implied(c, "tax");
    emit_implied(c, "txs");
    emit_with(c, "ldx", saved);
    c->now.popped = (Byte){0};
}

static void code_assignment(Coder *c, const IrStmt *s) {
    bool is_pc = s->var == &c->abi->machine->pc->var;
    if (s->var == &c->abi->stack_pointer->var) {
        set_stack_pointer(c, s);
    } else if (!is_pc && s->var->storage != IR_LOCAL) {
        if (s->var != &c->abi->machine->clock->var)
            cannot_code(c, "a register that is no `variable`", 0);
    } else if (c->rest->is_joined) {
        const Bytes *home = is_pc ? &c->now.pc : &c->locals[s->var->index];
        copy_bytes(c, home, evaluate_bytes(c, s->value, home->count, home));
    } else {
        Bytes place = is_pc ? (Bytes){0} : coming_place(c, s->var);
        Bytes value = evaluate_bytes(c, s->value, bytes_for(s->value->bits), &place);
        *(is_pc ? &c->now.pc : &c->locals[s->var->index]) = value;
    }
}

static bool code_push(Coder *c, const IrStmt *s) {
    if (s + 1 == c->rest->end || s->value->bits != 8 || !is_stack_top(c->abi, s->subscript) ||
        !steps_stack(c->abi, s + 1, -1))
        return false;
    Byte byte = evaluate_whole(c, s->value).bytes[0];
    if (same_byte(byte, (Byte){BYTE_PLACE}))
        emit_implied(c, "txa");
    else
        load_a(c, addressable(c, one_byte(byte)).bytes[0]);
    emit_implied(c, "pha");
    c->now.popped = (Byte){0};
    return true;
}

static bool stores_to(const IrStmt *s, uint32_t address) {
    bool does = is_store_to(s, address);
    if (ir_has_bodies(s)) {
        EACH (inner, s->body)
            does |= stores_to(inner, address);
        EACH (inner, s->otherwise)
            does |= stores_to(inner, address);
    }
    return does;
}

// Puts state where every path through `s` can leave it.
static void settle_state(Coder *c, const IrStmt *s) {
    Knowledge *now = &c->now;
    free_carry(c);
    now->popped = (Byte){0};
    if (!stores_to(s, c->abi->rptr) && !stores_to(s, c->abi->pptr))
        return;
    if (!c->is_handler)
        cannot_code(c, "a window that depends on a condition", 0);
    else if (now->pptr.kind == BYTE_PLACE)
        move_x(c, now->pptr.n);
}

static void give_homes(Coder *c, const IrStmt *s) {
    free_carry(c);
    EACH (item, c->function->locals) {
        Bytes *value = &c->locals[(*item)->index];
        if (!value->count && statement_assigns(s, *item))
            *value = new_temporaries(c, bytes_for((*item)->bits));
        else if (value->count)
            *value = in_temporaries(c, *value);
    }
    if (statement_assigns(s, &c->abi->machine->pc->var) || c->now.pc.bytes[0].kind > BYTE_NUMBER)
        c->now.pc = in_temporaries(c, c->now.pc.count ? c->now.pc : c->next);
}

static void code_joined(Coder *c, const IrStmt *s) {
    int middle = new_label(&c->listing), end = new_label(&c->listing);
    if (!c->rest->is_joined)
        give_homes(c, s);
    settle_state(c, s);
    if (s->kind == IR_IF)
        branch_if(c, s->value, false, middle);
    else
        c->block_ends[s->label] = end;
    if (s->kind == IR_LOOP)
        emit_label(c, middle);
    code_statements(c, &s->body, true, false);
    settle_state(c, s);
    if (s->kind != IR_BLOCK)
        emit_branch(c, "jmp", s->kind == IR_LOOP ? middle : end);
    if (s->kind == IR_IF) {
        emit_label(c, middle);
        code_statements(c, &s->otherwise, true, false);
        settle_state(c, s);
    }
    emit_label(c, end);
}

static void code_parting(Coder *c, const IrStmt *s, bool is_last) {
    int other = new_label(&c->listing);
    branch_if(c, s->value, false, other);
    Knowledge before = c->now;
    size_t size = (c->function->locals.count + 1) * sizeof *c->locals;
    Bytes *locals = arena_copy(c->arena, c->locals, size);
    code_statements(c, &s->body, false, false);
    c->now = before;
    c->locals = locals;
    emit_label(c, other);
    code_statements(c, &s->otherwise, false, is_last);
}

static void finish_path(Coder *c, bool is_last) {
    const Rest *rest = c->rest;
    c->rest = NULL;
    c->finish(c, is_last);
    c->rest = rest;
}

static void code_leaving(Coder *c, const IrStmt *s) {
    Knowledge before = c->now;
    if (s->kind == IR_RETURN) {
        finish_path(c, false);
    } else {
        free_carry(c);
        if (c->is_handler && c->now.pptr.kind == BYTE_PLACE)
            move_x(c, c->now.pptr.n);
        emit_branch(c, "jmp", c->block_ends[s->label]);
    }
    c->now = before;
}

// Unless it is joined, the body is the rest of the instruction.
static void code_statements(Coder *c, const IrBody *body, bool is_joined, bool is_last) {
    Rest rest = {body->items, body->count ? &LAST(*body) + 1 : body->items,
                 is_joined ? c->rest : NULL, is_joined};
    const Rest *outer = c->rest;
    bool has_parted = false;
    for (c->rest = &rest; rest.at != rest.end; rest.at++) {
        const IrStmt *s = rest.at;
        has_parted = s->kind == IR_IF && !is_joined && s + 1 == rest.end;
        if (has_parted)
            code_parting(c, s, is_last);
        else if (ir_has_bodies(s))
            code_joined(c, s);
        else if (s->kind == IR_ASSIGN)
            code_assignment(c, s);
        else if (s->kind == IR_STORE && code_push(c, s))
            rest.at++;
        else if (s->kind == IR_STORE)
            store_bytes(c, s);
        else if (s->kind == IR_RETURN || s->kind == IR_BREAK)
            code_leaving(c, s);
        else
            cannot_code(c, "`halt`, `fault` or the console", 0);
    }
    if (!is_joined && !has_parted)
        finish_path(c, is_last);
    c->rest = outer;
}

void code_instruction(Coder *c, const IrBody *body) {
    code_statements(c, body, false, true);
    close_instruction(c);
}
