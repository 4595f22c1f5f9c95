// Compiles a handler. It reads its operands from the bytecode, and then does what the semantics
// say.
#include "vm/translate/coder.h"
#include "vm/translate/translate.h"

typedef struct {
    Arena *arena;
    const Form *form;
    IrFunction function; // the semantics, with these further locals:
    const IrVar *bytes[MAX_FORM_CELLS], *next;
} Decoding;

static const IrExpr *stored_bits(const Decoding *d, int field, int bits) {
    Arena *arena = d->arena;
    const IrExpr *stored = ir_const(arena, bits, 0);
    EACH (piece, d->form->pieces) {
        if (piece->field != field)
            continue;
        const IrExpr *part = ir_var(arena, d->bytes[piece->cell]);
        part = ir_binary(arena, IR_LSHR, part, ir_const(arena, 8, piece->cell_shift));
        if (piece->cell_shift + piece->bits < 8)
            part = ir_binary(arena, IR_AND, part, ir_const(arena, 8, bit_mask(piece->bits)));
        part = ir_binary(arena, IR_SHL, ir_resize(arena, part, bits, false),
                         ir_const(arena, 8, piece->field_shift));
        stored = ir_binary(arena, IR_OR, stored, part);
    }
    return stored;
}

static const IrExpr *with_number(Arena *arena, IrOp op, const IrExpr *e, Wide n) {
    return ir_binary(arena, op, e, ir_const(arena, e->bits, (uint64_t)n));
}

static const IrExpr *looked_up(Arena *arena, const OperandType *type, const IrExpr *stored) {
    uint64_t *values = NEW_ARRAY(arena, uint64_t, type->table.count);
    for (size_t i = 0; i < type->table.count; i++)
        values[i] = (uint64_t)type->table.items[i] & bit_mask(type->value_bits);
    return ir_load(arena,
                   CLONE(arena, IrArray, type->name, IR_TABLE, type->value_bits, type->table.count,
                         .values = values),
                   type->value_bits, stored);
}

static const IrExpr *address_at(const Decoding *d, Anchor anchor) {
    return with_number(d->arena, IR_SUB, ir_var(d->arena, d->next),
                       anchor == ANCHOR_HERE ? d->form->length : 0);
}

static const IrExpr *field_value(const Decoding *d, int index) {
    Arena *arena = d->arena;
    const Field *field = &d->form->fields.items[index];
    const OperandType *type = field->type;
    const IrExpr *e = stored_bits(d, index, 8 * bytes_for(MAX(type->value_bits, field->bits)));
    if (type->table.count)
        return looked_up(arena, type, e);
    if (type->min && (field->bits < type->value_bits || type->scale != 1)) {
        e = with_number(arena, IR_AND, with_number(arena, IR_SUB, e, type->min),
                        bit_mask(field->bits));
        e = with_number(arena, IR_ADD, e, type->min);
    }
    if (type->kind == OPERAND_NUMBER) {
        e = type->scale < 0 ? ir_unary(arena, IR_NEG, e) : e;
        e = with_number(arena, IR_MUL, e, MAX(type->scale, -type->scale));
        e = with_number(arena, IR_ADD, e, type->bias);
    }
    if (type->anchor) {
        const IrExpr *anchor = ir_resize(arena, address_at(d, type->anchor), e->bits, false);
        anchor = with_number(arena, IR_ADD, anchor, type->anchor_offset);
        e = ir_binary(arena, IR_ADD, e, with_number(arena, IR_AND, anchor, type->anchor_mask));
    }
    return ir_resize(arena, e, type->value_bits, false);
}

static bool body_reads(const IrBody *body, const IrVar *var) {
    return statement_reads(&(IrStmt){IR_BLOCK, .body = *body}, var);
}

static bool depends_on_start(const Form *form) {
    bool does =
        body_reads(&form->semantics->body, form->semantics->parameters.items[PARAMETER_HERE]);
    EACH (field, form->fields)
        does |= field->type->anchor == ANCHOR_HERE;
    return does;
}

// Leaves Y past the instruction, and parks it.
static void read_operands(Coder *c, const Decoding *d, const IrBody *body) {
    const Abi *abi = c->abi;
    for (int i = !body_reads(body, d->bytes[0]); i < d->form->length; i++) {
        if (!i)
            emit_implied(c, "dey");
        emit_text(c, "lda", "(iptr),y", 2);
        emit_implied(c, "iny");
        c->locals[d->bytes[i]->index] = new_temporaries(c, 1);
        emit_with(c, "sta", c->locals[d->bytes[i]->index].bytes[0]);
    }
    emit_with(c, "sty", cell(abi->iptr_offset));
    c->now.y = cell(abi->iptr_offset);
    if (!d->form->jumps && !body_reads(body, d->next))
        return;
    c->next = c->locals[d->next->index] = new_temporaries(c, 2);
    emit_implied(c, "tya");
    emit_with(c, "adc", cell(abi->iptr));
    emit_with(c, "sta", c->next.bytes[0]);
    emit_with(c, "lda", cell(abi->iptr + 1));
    emit_with(c, "adc", number(0));
    emit_with(c, "sta", c->next.bytes[1]);
}

static void return_to_dispatch(Coder *c, bool is_last) {
    (void)is_last;
    const Abi *abi = c->abi;
    free_carry(c);
    if (c->now.pc.count)
        copy_bytes(c, &(Bytes){2, {cell(abi->iptr), cell(abi->iptr + 1)}}, c->now.pc);
    move_x(c, c->now.pptr.n);
    load_y(c, c->now.pc.count ? number(0) : cell(abi->iptr_offset));
    emit_text(c, "jmp", "mainLoop0", 3);
}

const char *compile_handler(Arena *arena, Diags *diags, const Abi *abi, const Form *form,
                            const char *label) {
    Decoding d = {arena, form, *form->semantics};
    UNSHARE(arena, d.function.locals);
    for (int i = 0; i < form->length; i++)
        d.bytes[i] = ir_add_local(arena, &d.function, "byte", 8);
    d.next = ir_add_local(arena, &d.function, "next", 16);
    const IrExpr *arguments[MAX_PARAMETERS] = {address_at(&d, ANCHOR_HERE),
                                               address_at(&d, ANCHOR_NEXT)};
    for (size_t i = 0; i < form->fields.count; i++)
        arguments[PARAMETER_FIELDS + i] = field_value(&d, (int)i);
    IrBody body = prepare_semantics(arena, &d.function, arguments);

    Coder c = {arena,
               abi,
               {arena, label},
               true,
               return_to_dispatch,
               .live_after = LIVE_ALL,
               .now = {cell(abi->rptr), {BYTE_PLACE}}};
    open_instruction(&c, &d.function);
    read_operands(&c, &d, &body);
    if (form->skips)
        cannot_code(&c, "`skip`", 0);
    else if (abi->machine->prefix && depends_on_start(form))
        cannot_code(&c, "`here`, which a prefix moves", 0);
    else
        code_instruction(&c, &body);
    if (!c.problem)
        return listing_text(&c.listing, &(uint32_t){0});
    diag_error(diags, form->span, "this needs a `handler`: one cannot be compiled from %s",
               c.problem);
    return "";
}
