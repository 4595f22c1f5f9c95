// Loads and stores: of registers, through pointers, and of the state that is not kept in its cells.
#include "vm/translate/coder.h"

typedef struct {
    Bytes base;
    int offset;
} Pointer;

// Whether the address is that of a register, or some other that needs no pointer.
static bool is_direct(const Coder *c, const IrExpr *address) {
    if (address->op != IR_VAR || address->var->storage != IR_LOCAL)
        return address->op == IR_CONST || ir_upper_bound(address) < PAGE;
    return is_number(byte_of(&c->locals[address->var->index], 1), 0);
}

Bytes direct_place(Coder *c, const IrExpr *address, int count) {
    if (!is_direct(c, address))
        return (Bytes){0};
    Byte low = evaluate_bytes(c, address, 1, NULL).bytes[0];
    if (low.kind != BYTE_NUMBER && low.kind != BYTE_PLACE && !is_temporary(low) &&
        !same_byte(low, cell(c->abi->pptr)))
        low = in_temporaries(c, one_byte(low)).bytes[0];
    uint32_t start = address->op == IR_CONST ? (uint32_t)address->value : (uint32_t)low.n;
    Bytes place = {count};
    for (int i = 0; i < count; i++)
        place.bytes[i] = low.kind == BYTE_NUMBER  ? cell((start + (uint32_t)i) % MEMORY_BYTES)
                         : low.kind == BYTE_PLACE ? (Byte){BYTE_AT_X, (uint8_t)(low.n + i)}
                                                  : (Byte){BYTE_INDEXED, i, low.n};
    return place;
}

static Pointer take_pointer(Coder *c, const IrExpr *address, int count) {
    const IrExpr *offset = address->operands[1];
    bool has_offset = address->op == IR_ADD && address->bits == 16 && offset->op == IR_CONST &&
                      offset->value + (uint64_t)count <= PAGE;
    Bytes base =
        addressable(c, evaluate_bytes(c, has_offset ? address->operands[0] : address, 2, NULL));
    return (Pointer){{2, {base.bytes[0], byte_of(&base, 1)}}, has_offset ? (int)offset->value : 0};
}

// The operand that reaches `count` bytes. `written` is changed between them: unknown bytes if that
// may be anything, and NULL if nothing is.
static const char *aim(Coder *c, Pointer *pointer, int count, const Bytes *written) {
    Byte low = pointer->base.bytes[0];
    bool is_in_place = (low.kind == BYTE_AT_X || (low.kind == BYTE_CELL && low.n < PAGE - 1)) &&
                       same_byte(pointer->base.bytes[1], (Byte){low.kind, low.n + 1});
    for (int i = 0; written && i < count - 1; i++)
        is_in_place &= !overwrites(c, written->bytes[i], low) &&
                       !overwrites(c, written->bytes[i], pointer->base.bytes[1]);
    if (is_in_place && low.kind == BYTE_AT_X && count == 1 && !pointer->offset) {
        pointer->offset = -1;
        return arena_printf(c->arena, "($%02X,x)", low.n);
    }
    if (!is_in_place || low.kind == BYTE_AT_X) {
        low = cell(c->abi->temporaries);
        c->uses_pointer = true;
        copy_bytes(c, &(Bytes){2, {low, cell(c->abi->temporaries + 1)}}, pointer->base);
        c->now.a = (Byte){0}; // the next instruction's temporaries may lie there
    }
    return arena_printf(c->arena, "($%02X),y", low.n);
}

static void reach(Coder *c, const char *operation, const char *operand, int offset) {
    if (offset >= 0)
        load_y(c, number((uint64_t)offset));
    emit_text(c, operation, operand, 2);
}

static Bytes load_from_table(Coder *c, const IrExpr *e, int count) {
    const IrArray *table = e->array;
    if (table->count > PAGE)
        return cannot_code(c, "a table of more than 256 values", count);
    Byte index = in_temporaries(c, evaluate_bytes(c, e->operands[0], 1, NULL)).bytes[0];
    Bytes value = new_temporaries(c, count);
    for (int i = 0; i < count; i++) {
        int data = new_label(&c->listing), code = new_label(&c->listing);
        Writer bytes = writer_in_memory(c->arena);
        for (uint64_t row = 0; row < table->count; row++)
            write_format(&bytes, "%s%d", row ? "," : "", (uint8_t)(table->values[row] >> 8 * i));
        emit_branch(c, "jmp", code);
        emit_label(c, data);
        emit_text(c, ".byte", writer_string(&bytes), (int)table->count);
        emit_label(c, code);
        load_y(c, index);
        emit_text(c, "lda", text_join(c->arena, label_name(&c->listing, data), ",y"), 3);
        emit_with(c, "sta", value.bytes[i]);
    }
    return value;
}

Bytes load_bytes(Coder *c, const IrExpr *e, int count, const Bytes *hint) {
    const Abi *abi = c->abi;
    const IrExpr *address = e->operands[0];
    if (e->array->kind == IR_TABLE)
        return load_from_table(c, e, count);
    if (e->array != &abi->machine->code->cells)
        return cannot_code(c, "a register file or a second memory", count);
    if (is_load_of(e, abi->rptr) || is_load_of(e, abi->pptr))
        return one_byte(is_load_of(e, abi->rptr) ? c->now.rptr : c->now.pptr);
    if (is_load_of(e, abi->cstack)) {
        free_carry(c);
        return in_temporaries(c, one_byte(cell(abi->cstack)));
    }
    if (c->now.popped.kind && count == 1 && is_stack_top(abi, address))
        return one_byte(c->now.popped);
    Bytes value = direct_place(c, address, count), nothing = {0};
    if (value.count && (address->op != IR_CONST || address->value < PAGE))
        return value;
    Bytes result = result_place(c, count, hint, &nothing, &nothing);
    if (value.count) { // a device is read once, and now
        copy_bytes(c, &result, value);
        return result;
    }
    Pointer pointer = take_pointer(c, address, count);
    const char *operand = aim(c, &pointer, count, &result);
    for (int i = 0; i < count; i++) {
        reach(c, "lda", operand, pointer.offset + i);
        emit_with(c, "sta", result.bytes[i]);
    }
    return result;
}

static void store_state(Coder *c, Byte *state, uint32_t address, Byte value) {
    if (value.kind == BYTE_PLACE && !value.n)
        emit_with(c, "stx", cell(address));
    else
        copy_bytes(c, &(Bytes){1, {cell(address)}}, one_byte(value));
    *state = cell(address);
}

void store_selection(Coder *c) {
    store_state(c, &c->now.pptr, c->abi->pptr, c->now.pptr);
}

// Of `rptr` and `pptr`, one lies in X. The other stays a number or a place for as long as it can.
static void set_address(Coder *c, bool is_window, Byte value) {
    Knowledge *now = &c->now;
    Byte *state = is_window ? &now->rptr : &now->pptr;
    uint32_t address = is_window ? c->abi->rptr : c->abi->pptr;
    bool is_in_x = is_window != c->is_handler;
    now->is_rptr_stored &= !is_window;
    if ((value.kind == BYTE_PLACE && (is_in_x || !c->is_handler)) ||
        (value.kind == BYTE_NUMBER && !c->is_handler)) {
        *state = value;
        return;
    }
    if (!is_in_x) {
        protect_from(c, cell(address));
        store_state(c, state, address, value);
        return;
    }
    value = addressable(c, one_byte(value)).bytes[0];
    free_x(c);
    if (is_window && now->pptr.kind == BYTE_PLACE && live_now(c, false) & LIVE_SELECTION)
        store_selection(c);
    load_a(c, value);
    emit_implied(c, "tax");
    *state = (Byte){BYTE_PLACE};
}

static void push_carry(Coder *c, const IrExpr *bit) {
    if (!(live_now(c, false) & LIVE_CARRIES)) {
        if (c->now.has_pending_carry)
            free_carry(c);
        return;
    }
    set_carry(c, evaluate_whole(c, bit).bytes[0]);
    c->now.has_pending_carry = true;
}

// A push and a pop leave the stack as it was, but for its last bit.
static void pop_carry(Coder *c) {
    Byte carries = cell(c->abi->cstack);
    Live live = live_now(c, false) & LIVE_CARRIES;
    if (c->now.has_pending_carry && live & 1) {
        load_a(c, carries);
        emit_with(c, "and", number(0xFE));
        emit_with(c, "sta", carries);
    } else if (!c->now.has_pending_carry && live) {
        if (!c->now.is_carry_top)
            free_carry(c);
        emit_with(c, "asl", carries);
    }
    c->now.has_pending_carry = c->now.is_carry_top = false;
}

static void store_through_pointer(Coder *c, const IrStmt *store, int count) {
    Bytes value = addressable(c, evaluate_whole(c, store->value));
    Pointer pointer = take_pointer(c, store->subscript, count);
    protect_from(c, (Byte){0});
    const char *operand = aim(c, &pointer, count, c->points_at_registers ? &(Bytes){0} : NULL);
    for (int i = 0; i < count; i++) {
        load_a(c, value.bytes[i]);
        reach(c, "sta", operand, pointer.offset + i);
    }
    c->now.popped = (Byte){0};
}

// Whether the value is a local that was worked out in its place.
static bool is_there_already(const Coder *c, const IrExpr *value, const Bytes *place) {
    value = value->op == IR_TRUNC ? value->operands[0] : value;
    bool is_there = value->op == IR_VAR && value->var->storage == IR_LOCAL &&
                    (place->bytes[0].kind != BYTE_CELL || place->bytes[0].n < PAGE);
    for (int i = 0; is_there && i < place->count; i++)
        is_there = same_byte(byte_of(&c->locals[value->var->index], i), place->bytes[i]);
    return is_there;
}

static void store_directly(Coder *c, const IrStmt *store, const Bytes *place) {
    if (is_there_already(c, store->value, place))
        return;
    if (is_store_to(store, c->abi->cstack))
        free_carry(c);
    for (int i = 0; i < place->count; i++)
        protect_from(c, place->bytes[i]);
    bool is_device = place->bytes[0].kind == BYTE_CELL && place->bytes[0].n >= PAGE;
    copy_bytes(c, place, evaluate_bytes(c, store->value, place->count, is_device ? NULL : place));
}

void store_bytes(Coder *c, const IrStmt *store) {
    const Abi *abi = c->abi;
    int count = bytes_for(store->value->bits);
    Bytes place;
    if (store->array != &abi->machine->code->cells) {
        cannot_code(c, "a register file or a second memory", 0);
    } else if (is_store_to(store, abi->rptr) || is_store_to(store, abi->pptr)) {
        set_address(c, is_store_to(store, abi->rptr), evaluate_whole(c, store->value).bytes[0]);
    } else if (pushed_carry(abi, store)) {
        push_carry(c, pushed_carry(abi, store));
    } else if (is_carry_pop(abi, store)) {
        pop_carry(c);
    } else if ((place = direct_place(c, store->subscript, count)).count) {
        store_directly(c, store, &place);
    } else {
        store_through_pointer(c, store, count);
    }
}
