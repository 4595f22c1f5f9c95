// The include file for ca65. Its macros define no symbols, since each would end the scope of the
// program's cheap labels.
#include <inttypes.h>

#include "vm/products.h"

typedef struct {
    Arena *arena;
    const Abi *abi;
    Writer *out;
} Includer;

// Whether it is a name and then operands with commas between them, as a macro's call is.
static bool suits_macro(const Form *form) {
    const Spelling *parts = form->spellings.items;
    bool is_fit = is_plain_name(form->mnemonic);
    for (size_t i = 0; i < parts->count; i++) {
        const char *wanted = i == 0 ? form->mnemonic : i + 1 < parts->count ? "," : "";
        is_fit &= text_is(text_trim(text_of(parts->items[i].text)), wanted);
    }
    EACH (field, form->fields)
        is_fit &= field->type->kind == OPERAND_NUMBER && !field->type->table.count;
    return is_fit;
}

static void open_macro(const Includer *in, const Form *form) {
    write_format(in->out, ".macro %s", form->mnemonic);
    for (size_t i = 0; i < form->fields.count; i++)
        write_format(in->out, "%s operand%d", i ? "," : "", form->spellings.items->items[i].field);
    write_char(in->out, '\n');
}

static const char *range_test(Arena *arena, const char *value, Wide min, Wide max) {
    return arena_printf(arena, "%s >= %s && %s <= %s", value, wide_decimal(arena, min), value,
                        wide_decimal(arena, max));
}

// What is stored for a field, in a line that starts at byte `offset` of the form.
static const char *stored_value(Arena *arena, const Form *form, int field, int offset) {
    const OperandType *type = form->fields.items[field].type;
    const char *value = arena_printf(arena, "(operand%d)", field);
    if (type->anchor)
        value = arena_printf(arena, "(%s - (* + %" PRId64 "))", value,
                             (type->anchor == ANCHOR_NEXT ? form->length : 0) - offset +
                                 type->anchor_offset);
    if (type->bias)
        value = arena_printf(arena, "(%s - (%" PRId64 "))", value, type->bias);
    return type->scale == 1 ? value
                            : arena_printf(arena, "(%s / (%" PRId64 "))", value, type->scale);
}

static const char *byte_value(Arena *arena, const Form *form, int byte, int offset) {
    const char *value =
        form->fixed[byte] || !byte ? arena_printf(arena, "$%02X", (unsigned)form->fixed[byte]) : "";
    EACH (piece, form->pieces)
        if (piece->cell == byte)
            value =
                arena_printf(arena, "%s%s(((%s & $%X) >> %d) << %d)", value, *value ? " | " : "",
                             stored_value(arena, form, piece->field, offset),
                             (unsigned)bit_mask(piece->bits) << piece->field_shift,
                             piece->field_shift, piece->cell_shift);
    return *value ? value : "0";
}

static void write_checks(const Includer *in, const Form *form, int offset) {
    for (size_t i = 0; i < form->fields.count; i++) {
        const Field *field = &form->fields.items[i];
        const OperandType *type = field->type;
        const char *test =
            type->anchor ? range_test(in->arena, stored_value(in->arena, form, (int)i, offset),
                                      type->min, type->max)
                         : range_test(in->arena, arena_printf(in->arena, "(operand%zu)", i),
                                      type->value_min, type->value_max);
        write_format(in->out, "    .assert %s, error, \"%s: `%s` is out of range\"\n", test,
                     form->mnemonic, field->name);
    }
}

static const Form *prefixed_form(const Machine *machine, const Form *form) {
    size_t next = (size_t)form->index + 1;
    return next < machine->forms.count && machine->forms.items[next]->plain == form
               ? machine->forms.items[next]
               : NULL;
}

// The prefix waits in a token macro, as the bytes that it puts after the opcode.
static void write_prefix(const Includer *in, const Form *prefix) {
    const Form *sample = NULL;
    EACH (form, in->abi->machine->forms)
        sample = !sample && (*form)->plain ? *form : sample;
    if (!sample)
        return;
    open_macro(in, prefix);
    write_checks(in, prefix, 0);
    write_string(in->out, "    .undefine vm_is_prefixed\n    .define vm_is_prefixed 1\n"
                          "    .undefine vm_prefix\n    .define vm_prefix 0 + ");
    for (int byte = 1; byte <= sample->length - sample->plain->length; byte++)
        write_format(in->out, "%s(%s)", byte > 1 ? ", " : "",
                     byte_value(in->arena, sample, byte, 0));
    write_string(in->out, "\n.endmacro\n"
                          ".macro vm_opcode plain, prefixed\n"
                          "    .if vm_is_prefixed\n"
                          "        .byte prefixed, vm_prefix\n"
                          "        .undefine vm_is_prefixed\n"
                          "        .define vm_is_prefixed 0\n"
                          "    .else\n"
                          "        .byte plain\n"
                          "    .endif\n"
                          ".endmacro\n"
                          ".define vm_is_prefixed 0\n.define vm_prefix 0\n\n");
}

static void write_instruction(const Includer *in, const Form *form) {
    const Form *prefixed = prefixed_form(in->abi->machine, form);
    open_macro(in, form);
    if (prefixed)
        write_format(in->out, "    vm_opcode opcode_%s, $%02X\n", form->mnemonic,
                     (unsigned)prefixed->fixed[0]);
    else
        write_format(in->out, "    .byte %s\n", byte_value(in->arena, form, 0, 0));
    write_checks(in, form, 1);
    for (int byte = 1; byte < form->length; byte++)
        write_format(in->out, "    .byte %s\n", byte_value(in->arena, form, byte, byte));
    write_string(in->out, ".endmacro\n");
}

// An expression of a pseudo-instruction's operands, with the meaning of its low bits. NULL if ca65
// has no words for it.
static const char *expression(Arena *arena, const IrExpr *e) {
    static const char *const marks[IR_OP_COUNT] = {
        [IR_ADD] = "+", [IR_SUB] = "-", [IR_MUL] = "*",  [IR_UDIV] = "/",  [IR_AND] = "&",
        [IR_OR] = "|",  [IR_XOR] = "^", [IR_SHL] = "<<", [IR_LSHR] = ">>", [IR_EQ] = "=",
        [IR_NE] = "<>", [IR_ULT] = "<", [IR_ULE] = "<=", [IR_SLT] = "<",   [IR_SLE] = "<="};
    if (e->op == IR_CONST)
        return arena_printf(arena, "(%" PRId64 ")", (int64_t)e->value);
    if (e->op == IR_VAR && e->var->index < PARAMETER_FIELDS)
        return e->var->index == PARAMETER_HERE ? "*" : NULL;
    if (e->op == IR_VAR)
        return arena_printf(arena, "(operand%d)", e->var->index - PARAMETER_FIELDS);
    const char *a = expression(arena, e->operands[0]);
    const char *b = marks[e->op] ? expression(arena, e->operands[1]) : "";
    if (!a || !b)
        return NULL;
    switch (e->op) {
    case IR_NOT: return arena_printf(arena, e->bits == 1 ? "(!%s)" : "(~%s)", a);
    case IR_NEG: return arena_printf(arena, "(-%s)", a);
    case IR_SEXT:
    case IR_TRUNC: return a;
    case IR_ZEXT:
        return arena_printf(arena, "(%s & $%X)", a, (unsigned)bit_mask(e->operands[0]->bits));
    default: return marks[e->op] ? arena_printf(arena, "(%s %s %s)", a, marks[e->op], b) : NULL;
    }
}

static void write_expression(const Includer *in, const IrExpr *e) {
    const char *text = expression(in->arena, e);
    write_string(in->out, text ? text : "vm_has_no_such_expression");
}

// An operand that is not yet known takes the last alternative.
static void write_choice_test(const Includer *in, const Form *form, const Form *last) {
    write_string(in->out, "1");
    for (size_t i = 0; i < form->fields.count; i++) {
        const OperandType *type = form->fields.items[i].type;
        const char *operand = arena_printf(in->arena, "(operand%zu)", i);
        if (type != last->fields.items[i].type || (form->condition && !type->memory))
            write_format(in->out, " && .const(%s) && %s", operand,
                         range_test(in->arena, operand, type->value_min, type->value_max));
    }
    if (form->condition) {
        write_string(in->out, " && ");
        write_expression(in, form->condition);
    }
}

static void write_expansion(const Includer *in, const Form *form) {
    EACH (line, form->expansion) {
        write_string(in->out, "        ");
        EACH (part, line->text) {
            write_string(in->out, part->text);
            const ExpansionArgument *argument =
                part->field < 0 ? NULL : &line->arguments.items[part->field];
            if (argument && argument->field >= 0)
                write_format(in->out, "operand%d", argument->field);
            else if (argument)
                write_expression(in, argument->value);
        }
        write_char(in->out, '\n');
    }
}

// One macro for all the pseudo-instructions of that name, which takes the first that fits.
static void write_pseudo(const Includer *in, const Form *first) {
    Forms alike = {0};
    EACH (form, in->abi->machine->pseudos)
        if (!(*form)->plain && strcmp((*form)->mnemonic, first->mnemonic) == 0 &&
            (*form)->fields.count == first->fields.count && suits_macro(*form))
            PUSH(in->arena, alike, *form);
    open_macro(in, first);
    EACH (form, alike) {
        write_string(in->out, form == alike.items ? "    .if " : "    .elseif ");
        write_choice_test(in, *form, LAST(alike));
        write_char(in->out, '\n');
        write_expansion(in, *form);
    }
    write_format(in->out, "    .else\n        .error \"%s: no form fits\"\n    .endif\n.endmacro\n",
                 first->mnemonic);
}

static void write_register_names(const Includer *in) {
    enum { MOST_NAMES = 32 };
    const OperandType *type = NULL;
    EACH (form, in->abi->machine->forms)
        EACH (field, (*form)->fields)
            type = field->type->mark ? field->type : type;
    for (int i = 0; type && i <= type->value_max; i++)
        write_format(in->out, "%s%d = %d\n", type->mark, i, i);
    write_string(in->out, ".macro regnames");
    for (int i = 0; i < MOST_NAMES; i++)
        write_format(in->out, "%s name%d", i ? "," : "", i);
    for (int i = 0; i < MOST_NAMES; i++)
        write_format(in->out, "\n    .ifnblank name%d\n        name%d = %d\n    .endif", i, i, i);
    write_string(in->out, "\n.endmacro\n\n");
}

static void write_addresses(const Includer *in, const Runtime *runtime) {
    const Abi *abi = in->abi;
    EACH (variable, abi->machine->variables)
        write_format(in->out, "%s = $%02X\n", variable->name, (unsigned)variable->address);
    write_format(in->out, "rstackTop = $%02X\nzpTop = $%02X\n", abi->rstack_top,
                 abi->zero_page.start + abi->zero_page.size - 1);
    EACH (routine, abi->machine->hosting->routines)
        if (is_entry_point(routine))
            write_format(in->out, "%s = $%04X\n", routine->name,
                         runtime_label(runtime, routine->name));
    write_format(in->out, "runtime_end = $%04X\n\n", runtime->end);
}

static void write_macros(const Includer *in, const Forms *forms, Map *written) {
    EACH (item, *forms) {
        const Form *form = *item;
        bool is_new = !map_get(written, text_of(form->mnemonic));
        if (form->plain || (!is_new && form->expansion.count))
            continue;
        if (!is_new || !suits_macro(form)) {
            write_format(in->out, "; A form of `%s` has a syntax that no macro can take.\n",
                         form->mnemonic);
            continue;
        }
        map_put(in->arena, written, text_of(form->mnemonic), form);
        if (!form->expansion.count)
            write_format(in->out, "opcode_%s = $%02X\n", form->mnemonic, (unsigned)form->fixed[0]);
        (form == in->abi->machine->prefix ? write_prefix
         : form->expansion.count          ? write_pseudo
                                          : write_instruction)(in, form);
    }
}

void write_ca65_include(Arena *scratch, const Abi *abi, const Runtime *runtime, Writer *out) {
    const Includer *in = &(Includer){scratch, abi, out};
    write_string(out,
                 "; Bytecode for ca65. Corewright wrote this. It fits only the runtime that was "
                 "built with it.\n\n");
    write_register_names(in);
    write_addresses(in, runtime);
    Map written = {0};
    write_macros(in, &abi->machine->forms, &written);
    write_char(out, '\n');
    write_macros(in, &abi->machine->pseudos, &written);
    int used = 0;
    for (int opcode = 0; opcode < abi->opcode_count; opcode++)
        used += abi->forms[opcode] != NULL;
    write_format(out, "\n; %d opcodes used\n; %d opcodes free\n", used, abi->opcode_room - used);
}
