// Reads where DWARF says that variables and callers are.
#include <stdlib.h>

#include "object/dwarf.h"
#include "object/elf/debug_reader.h"

enum {
    MAX_STACK = 16,
    MAX_OPERATIONS = 64,
    MAX_TRACED = 64, // registers are looked for below this number
};

// ---- Expressions

// Runs a DWARF expression on terms in place of numbers.
typedef struct {
    DebugReader *r;
    const DebugTerm *stack[MAX_STACK];
    int depth;
    bool is_lost, is_value;
} Composer;

static void push(Composer *c, DebugTerm term) {
    c->is_lost |= c->depth == MAX_STACK;
    if (!c->is_lost)
        c->stack[c->depth++] = arena_copy(c->r->arena, &term, sizeof term);
}

static const DebugTerm *pop(Composer *c) {
    c->is_lost |= !c->depth;
    return c->is_lost ? NULL : c->stack[--c->depth];
}

static void push_number(Composer *c, uint64_t number) {
    push(c, (DebugTerm){DEBUG_NUMBER, .number = (int64_t)number});
}

static void apply(Composer *c, IrOp op, bool is_swapped) {
    const DebugTerm *second = ir_ops[op].operand_count == 2 ? pop(c) : NULL, *first = pop(c);
    push(c, (DebugTerm){DEBUG_OPERATION, op,
                        .operands = {is_swapped ? second : first, is_swapped ? first : second}});
}

static void add_offset(Composer *c, uint64_t offset) {
    push_number(c, offset);
    apply(c, IR_ADD, false);
}

static void push_register(Composer *c, uint64_t number, bool is_base, uint64_t offset) {
    push(c, (DebugTerm){DEBUG_REGISTER, .number = (int64_t)number});
    c->is_value |= !is_base;
    if (is_base)
        add_offset(c, offset);
}

static IrOp operation_for(uint8_t atom) {
    static const IrOp table[] = {
        [DW_OP_and] = IR_AND,  [DW_OP_div] = IR_SDIV, [DW_OP_minus] = IR_SUB,
        [DW_OP_mod] = IR_UREM, [DW_OP_mul] = IR_MUL,  [DW_OP_neg] = IR_NEG,
        [DW_OP_not] = IR_NOT,  [DW_OP_or] = IR_OR,    [DW_OP_plus] = IR_ADD,
        [DW_OP_shl] = IR_SHL,  [DW_OP_shr] = IR_LSHR, [DW_OP_shra] = IR_ASHR,
        [DW_OP_xor] = IR_XOR,  [DW_OP_eq] = IR_EQ,    [DW_OP_ne] = IR_NE,
        [DW_OP_lt] = IR_SLT,   [DW_OP_gt] = IR_SLT,   [DW_OP_le] = IR_SLE,
        [DW_OP_ge] = IR_SLE};
    return atom < COUNT(table) ? table[atom] : IR_CONST;
}

static void compose_rare(Composer *c, const Dwarf_Op *op) {
    switch (op->atom) {
    case DW_OP_regx:
    case DW_OP_bregx: push_register(c, op->number, op->atom == DW_OP_bregx, op->number2); break;
    case DW_OP_call_frame_cfa: push(c, (DebugTerm){DEBUG_FRAME}); break;
    case DW_OP_plus_uconst: add_offset(c, op->number); break;
    case DW_OP_stack_value: c->is_value = true; break;
    case DW_OP_deref:
    case DW_OP_deref_size:
        push(c, (DebugTerm){DEBUG_CONTENTS, .operands = {pop(c)},
                            .number = op->atom == DW_OP_deref ? (int64_t)sizeof(Elf32_Addr)
                                                              : (int64_t)op->number});
        break;
    case DW_OP_fbreg:
        c->is_lost |= !c->r->frame_base;
        push(c, c->is_lost ? (DebugTerm){0} : *c->r->frame_base);
        add_offset(c, op->number);
        break;
    default: c->is_lost = true; // such as a value that a register had at the entry
    }
}

static void compose(Composer *c, const Dwarf_Op *op) {
    uint8_t atom = op->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        push_number(c, atom - DW_OP_lit0);
    else if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31)
        push_register(c, atom - DW_OP_reg0, false, 0);
    else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        push_register(c, atom - DW_OP_breg0, true, op->number);
    else if (atom == DW_OP_addr || (atom >= DW_OP_const1u && atom <= DW_OP_consts))
        push_number(c, op->number);
    else if (operation_for(atom))
        apply(c, operation_for(atom), atom == DW_OP_gt || atom == DW_OP_ge);
    else
        compose_rare(c, op);
}

static void add_piece(Composer *c, DebugPlace *place, uint64_t size) {
    PUSH(c->r->arena, place->pieces, (DebugPiece){pop(c), size, !c->is_value});
    *c = (Composer){c->r};
}

static DebugPlace read_place(DebugReader *r, Dwarf_Attribute *attribute, Dwarf_Op *ops,
                             size_t count) {
    DebugPlace place = {0};
    Composer c = {r};
    Dwarf_Attribute other;
    Dwarf_Addr address;
    for (size_t i = 0; i < count && count <= MAX_OPERATIONS; i++) {
        if (ops[i].atom == DW_OP_piece)
            add_piece(&c, &place, ops[i].number);
        else if (ops[i].atom == DW_OP_addrx &&
                 !dwarf_getlocation_attr(attribute, &ops[i], &other) &&
                 !dwarf_formaddr(&other, &address))
            push_number(&c, address);
        else
            compose(&c, &ops[i]);
    }
    if (!place.pieces.count)
        add_piece(&c, &place, 0);
    return place;
}

// ---- Variables

void read_frame_base(DebugReader *r, Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    r->frame_base = NULL;
    if (dwarf_attr(function, DW_AT_frame_base, &attribute) &&
        !dwarf_getlocation(&attribute, &ops, &count))
        r->frame_base = read_place(r, &attribute, ops, count).pieces.items->term;
}

static void add_place(DebugReader *r, DebugVariable *variable, DebugPlace place, DebugRange range) {
    if (variable->residence != DEBUG_IN_PLACES)
        memset(&variable->places, 0, sizeof variable->places);
    variable->residence = DEBUG_IN_PLACES;
    place.range = range;
    PUSH(r->arena, variable->places, place);
}

void read_residence(DebugReader *r, Dwarf_Die *die, DebugVariable *variable) {
    Dwarf_Attribute attribute;
    Dwarf_Word constant;
    if (!dwarf_formudata(dwarf_attr_integrate(die, DW_AT_const_value, &attribute), &constant)) {
        Dwarf_Op ops[] = {{DW_OP_constu, constant}, {DW_OP_stack_value}};
        add_place(r, variable, read_place(r, &attribute, ops, COUNT(ops)),
                  (DebugRange){0, UINT64_MAX});
    }
    if (!dwarf_attr(die, DW_AT_location, &attribute) &&
        !dwarf_attr(die, DWARF_SWAPPED_LOCATION, &attribute))
        return;
    attribute.code = DW_AT_location; // libdw takes no other for one
    Dwarf_Addr base, start, end;
    Dwarf_Op *ops;
    size_t count;
    for (ptrdiff_t at = 0;
         (at = dwarf_getlocations(&attribute, at, &base, &start, &end, &ops, &count)) > 0;) {
        DebugPlace place = read_place(r, &attribute, ops, count);
        const DebugPiece *piece = place.pieces.items;
        if (count == 1 && end == (Dwarf_Addr)-1 && piece->term && piece->is_address &&
            piece->term->kind == DEBUG_NUMBER) {
            variable->residence = DEBUG_IN_DATA;
            variable->address = (DebugAddress){DEBUG_ABSOLUTE, (uint64_t)piece->term->number};
            return;
        }
        add_place(r, variable, place, (DebugRange){start, end});
    }
}

// ---- Frames

// A register that the table does not mention has not been touched.
static DebugSave read_save(Dwarf_Frame *row, int number) {
    Dwarf_Op room[3], *ops;
    size_t count;
    if (dwarf_frame_register(row, number, room, &ops, &count) || !count)
        return (DebugSave){DEBUG_UNCHANGED};
    bool has_offset = count == 2 && ops[1].atom == DW_OP_plus_uconst;
    if (ops->atom != DW_OP_call_frame_cfa || (count != 1 && !has_offset))
        return (DebugSave){DEBUG_LOST};
    return (DebugSave){DEBUG_SAVED, has_offset ? (int32_t)ops[1].number : 0};
}

typedef VEC(Dwarf_Frame *) Rows;

static const DebugRegisters *find_traced(DebugReader *r, const Rows *rows) {
    DebugRegisters *registers = NEW(r->arena, DebugRegisters);
    PUSH(r->arena, registers->traced, dwarf_frame_info(rows->items[0], NULL, NULL, NULL));
    for (int number = 0; number < MAX_TRACED; number++) {
        bool is_saved = false;
        EACH (row, *rows)
            is_saved |= read_save(*row, number).fate == DEBUG_SAVED;
        if (is_saved && number != registers->traced.items[0])
            PUSH(r->arena, registers->traced, number);
    }
    return registers;
}

static DebugFrame read_frame(DebugReader *r, Dwarf_Frame *row, const DebugRoutine *routine) {
    Dwarf_Op *ops;
    size_t count, traced = routine->registers->traced.count;
    DebugSave *saves = NEW_ARRAY(r->arena, DebugSave, traced);
    for (size_t i = 0; i < traced; i++)
        saves[i] = read_save(row, routine->registers->traced.items[i]);
    bool has_base = !dwarf_frame_cfa(row, &ops, &count) && count == 1 && ops->atom == DW_OP_bregx;
    return (DebugFrame){0, has_base ? (int)ops->number : -1, has_base ? (int64_t)ops->number2 : 0,
                        saves};
}

static void add_frames(DebugReader *r, Dwarf_CFI *table, DebugRoutine *routine) {
    Rows rows = {0};
    Dwarf_Frame *row;
    for (Dwarf_Addr at = routine->start.offset, end;
         at - routine->start.offset < routine->size && !dwarf_cfi_addrframe(table, at, &row);
         at = MAX(end, at + 1)) {
        dwarf_frame_info(row, NULL, &end, NULL);
        PUSH(r->scratch, rows, row);
    }
    routine->registers = rows.count ? find_traced(r, &rows) : NULL;
    uint64_t start = 0;
    EACH (next, rows) {
        Dwarf_Addr end;
        PUSH(r->arena, routine->frames, read_frame(r, *next, routine));
        LAST(routine->frames).start = start;
        dwarf_frame_info(*next, NULL, &end, NULL);
        start = end - routine->start.offset;
        free(*next);
    }
}

void add_routine(DebugReader *r, DebugRoutine routine) {
    Text key = {arena_copy(r->scratch, &routine.start.offset, sizeof(uint64_t)), sizeof(uint64_t)};
    if (map_get(&r->starts, key))
        return;
    map_put(r->scratch, &r->starts, key, r);
    for (size_t i = 0; i < COUNT(r->frame_tables); i++)
        if (r->frame_tables[i] && !routine.registers)
            add_frames(r, r->frame_tables[i], &routine);
    if (routine.function || routine.registers)
        PUSH(r->arena, r->data->routines, routine);
}
