// A core as a device of the description language. Every value is unsigned and of its exact width.
// The language has no `break`, so each block and loop is a function, which returns to leave it.
#include "jv/device.h"

#include <inttypes.h>

#include "jv/template.h"

enum {
    BURST = 256,         // elements that a channel holds
    MOST_REGISTERS = 64, // a longer array is a memory
    FIRST_SETTING = 8,
    LEAVES_ROUTINE = 0xFFFF, // as what a block returns; 0 is its own end, and n + 1 that of label n
    MOST_TURNS = 0xFFFF,
};

typedef struct {
    Arena *arena;
    Diags *diags;
    Writer members, reset;
    Map names;
    const IrFunction *function;
} Describer;

// The function that is being written: a routine, or one of its blocks.
typedef struct {
    Writer out;
    int label; // -1 for a routine
    IrVars locals;
    bool escapes;
} Scope;

static const char *new_name(Describer *d, const void *thing, const char *wish) {
    Writer out = writer_in_memory(d->arena);
    for (const char *c = wish ? wish : ""; *c; c++)
        write_char(&out, (char)(is_name_char(*c) ? *c : '_'));
    const char *name = arena_printf(d->arena, "%s%s_%zu", wish && is_name_start(*wish) ? "" : "v",
                                    writer_string(&out), d->names.count);
    map_put_pointer(d->arena, &d->names, thing, name);
    return name;
}

static void declare_array(Describer *d, const char *name, int bits, uint64_t count) {
    if (count > MOST_REGISTERS)
        write_format(&d->members, "    memory %s: %" PRIu64 " cells of %d bits\n", name, count,
                     bits);
    else
        write_format(&d->members, "    register %s[%" PRIu64 "]: %d, hidden\n", name, count, bits);
}

// A trailing `_` keeps the registers of a file apart from other names.
static const char *array_name(Describer *d, const IrArray *array) {
    const char *name = map_get_pointer(&d->names, array);
    if (name)
        return name;
    name = text_join(d->arena, new_name(d, array, array->name), "_");
    map_put_pointer(d->arena, &d->names, array, name);
    if (array->kind == IR_TABLE) {
        write_format(&d->members, "    table %s: %d =", name, array->bits);
        for (uint64_t i = 0; i < array->count; i++)
            write_format(&d->members, "%s %" PRIu64, i ? "," : "", array->values[i]);
        write_char(&d->members, '\n');
        return name;
    }
    declare_array(d, name, array->bits, array->count);
    const uint64_t *initial = variable_of_array(array)->initial;
    for (uint64_t i = 0; initial && i < array->count; i++)
        if (initial[i])
            write_format(&d->reset, "        %s[%" PRIu64 "] = %" PRIu64 "\n", name, i, initial[i]);
    return name;
}

static void use_local(Describer *d, Scope *scope, const IrVar *var) {
    EACH (local, scope->locals)
        if (*local == var)
            return;
    PUSH(d->arena, scope->locals, var);
}

static const char *var_name(Describer *d, Scope *scope, const IrVar *var) {
    const char *name = map_get_pointer(&d->names, var);
    if (var->storage != IR_GLOBAL)
        use_local(d, scope, var);
    if (name)
        return name;
    name = new_name(d, var, var->name);
    if (var->storage == IR_GLOBAL)
        write_format(&d->members, "    register %s: %d = %" PRIu64 ", hidden\n", name, var->bits,
                     variable_of(var)->initial ? *variable_of(var)->initial : 0);
    return name;
}

static void write_expr(Describer *d, Scope *scope, const IrExpr *e) {
    // `@` stands for the next operand.
    static const char *const patterns[IR_OP_COUNT] = {[IR_LOAD] = "[@]",
                                                      [IR_NOT] = "~@",
                                                      [IR_NEG] = "-@",
                                                      [IR_ZEXT] = "@",
                                                      [IR_SEXT] = "signed(@)",
                                                      [IR_TRUNC] = "@",
                                                      [IR_ADD] = "@ + @",
                                                      [IR_SUB] = "@ - @",
                                                      [IR_MUL] = "@ * @",
                                                      [IR_UMULH] = "mul_high(@, @)",
                                                      [IR_SMULH] = "mul_high(signed(@), signed(@))",
                                                      [IR_UDIV] = "@ / @",
                                                      [IR_SDIV] = "signed(@) / signed(@)",
                                                      [IR_UREM] = "@ % @",
                                                      [IR_SREM] = "signed(@) % signed(@)",
                                                      [IR_AND] = "@ & @",
                                                      [IR_OR] = "@ | @",
                                                      [IR_XOR] = "@ ^ @",
                                                      [IR_SHL] = "@ << @",
                                                      [IR_LSHR] = "@ >> @",
                                                      [IR_ASHR] = "signed(@) >> @",
                                                      [IR_EQ] = "@ == @",
                                                      [IR_NE] = "@ != @",
                                                      [IR_ULT] = "@ < @",
                                                      [IR_ULE] = "@ <= @",
                                                      [IR_SLT] = "signed(@) < signed(@)",
                                                      [IR_SLE] = "signed(@) <= signed(@)",
                                                      [IR_ADD_OVERFLOWS] = "overflow(@, @)",
                                                      [IR_SUB_OVERFLOWS] = "sub_overflow(@, @)",
                                                      [IR_SELECT] = "@ ? @ : @"};
    Writer *out = &scope->out;
    if (e->op == IR_VAR) {
        write_string(out, var_name(d, scope, e->var));
        return;
    }
    write_format(out, "u%d(", e->bits);
    if (e->op == IR_CONST)
        write_unsigned(out, e->value);
    if (e->op == IR_LOAD)
        write_string(out, array_name(d, e->array));
    const IrExpr *const *operand = e->operands;
    for (const char *c = patterns[e->op]; c && *c; c++) {
        if (*c == '@')
            write_expr(d, scope, *operand++);
        else
            write_char(out, *c);
    }
    write_char(out, ')');
}

static void declare_window(Describer *d, const Channel *channel, const char *name, Holes *holes) {
    int head_bits = bits_needed((uint64_t)MAX(channel->window, 2) - 1);
    declare_array(d, text_join(d->arena, name, "_window"), channel->element->bits, 1U << head_bits);
    jv_hole(holes, "head_bits", "%d", head_bits);
    jv_hole(holes, "ring", "%d", 1 << head_bits);
    write_string(&d->members, jv_fill(holes, "window.isa.in"));
}

static const char *channel_name(Describer *d, const Channel *channel) {
    const char *name = map_get_pointer(&d->names, channel);
    if (name)
        return name;
    name = new_name(d, channel, channel->name);
    Holes holes = {d->arena};
    jv_hole(&holes, "channel", "%s", name);
    jv_hole(&holes, "bits", "%d", channel->element->bits);
    jv_hole(&holes, "burst", "%d", BURST);
    declare_array(d, text_join(d->arena, name, "_data"), channel->element->bits, BURST);
    write_string(&d->members, jv_fill(&holes, "channel.isa.in"));
    if (channel->window)
        declare_window(d, channel, name, &holes);
    else
        write_format(&d->members, "    func %s_remember(element) {}\n", name);
    return name;
}

static const char *routine_name(Describer *d, const Routine *routine, Span wanted_at);
static void write_body(Describer *d, Scope *scope, const IrBody *body);

static void write_call(Describer *d, Scope *scope, const IrStmt *s) {
    const Routine *routine = routine_of(s->callee);
    if (routine->kind == ROUTINE_PRINT || routine->kind == ROUTINE_FAIL)
        return;
    if (s->var)
        write_format(&scope->out, "%s = ", var_name(d, scope, s->var));
    write_format(&scope->out, "%s(", routine_name(d, routine, s->span));
    for (size_t i = 0; i < s->callee->parameters.count; i++) {
        write_string(&scope->out, i ? ", " : "");
        write_expr(d, scope, s->arguments[i]);
    }
    write_char(&scope->out, ')');
}

static const char *list_of(Describer *d, Scope *scope, const IrVars *vars, const char *mark) {
    Writer out = writer_in_memory(d->arena);
    EACH (var, *vars)
        write_format(&out, "%s%s%s", var == vars->items ? "" : ", ", mark,
                     var_name(d, scope, *var));
    return writer_string(&out);
}

static void write_leave(Scope *scope, int code) {
    scope->escapes |= code != scope->label + 1;
    write_format(&scope->out, "return u16(%d)", code == scope->label + 1 ? 0 : code);
}

static void write_block(Describer *d, Scope *outer, const IrStmt *s) {
    Scope inner = {writer_in_memory(d->arena), s->label};
    write_body(d, &inner, &s->body);
    const char *name = new_name(d, s, s->kind == IR_LOOP ? "loop" : "block");
    const char *result = d->function->result_bits ? "result" : "";
    const char *comma = *result && inner.locals.count ? ", " : "";
    write_format(&d->members, "    func %s(%s%s%s%s) {\n", name,
                 list_of(d, outer, &inner.locals, "ref "), comma, *result ? "ref " : "", result);
    if (s->kind == IR_LOOP)
        write_format(&d->members,
                     "        repeat %1$d {\n%2$s        }\n"
                     "        fault endless_core \"a loop of the core has run %1$d times\"\n",
                     MOST_TURNS, writer_string(&inner.out));
    else
        write_string(&d->members, writer_string(&inner.out));
    write_string(&d->members, "        return u16(0)\n    }\n");
    write_format(&outer->out, "let %1$s_end = %1$s(%2$s%3$s%4$s)", name,
                 list_of(d, outer, &inner.locals, ""), comma, result);
    outer->escapes |= inner.escapes;
    if (inner.escapes && outer->label < 0)
        write_format(&outer->out, "\n        if %s_end { return %s }", name, result);
    else if (inner.escapes)
        write_format(&outer->out,
                     "\n        if %1$s_end { return %1$s_end == %2$d ? u16(0) : %1$s_end }", name,
                     outer->label + 1);
}

static void write_return(Describer *d, Scope *scope, const IrStmt *s) {
    if (s->value) {
        write_string(&scope->out, "result = ");
        write_expr(d, scope, s->value);
        write_string(&scope->out, "; ");
    }
    if (scope->label < 0)
        write_string(&scope->out, s->value ? "return result" : "return");
    else
        write_leave(scope, LEAVES_ROUTINE);
}

static void write_statement(Describer *d, Scope *scope, const IrStmt *s) {
    Writer *out = &scope->out;
    switch (s->kind) {
    case IR_ASSIGN:
        write_format(out, "%s = ", var_name(d, scope, s->var));
        write_expr(d, scope, s->value);
        break;
    case IR_STORE:
        write_format(out, "%s[", array_name(d, s->array));
        write_expr(d, scope, s->subscript);
        write_string(out, "] = ");
        write_expr(d, scope, s->value);
        break;
    case IR_IF:
        write_string(out, "if ");
        write_expr(d, scope, s->value);
        write_string(out, " {\n");
        write_body(d, scope, &s->body);
        write_string(out, s->otherwise.count ? "        } else {\n" : "");
        write_body(d, scope, &s->otherwise);
        write_string(out, "        }");
        break;
    case IR_BLOCK:
    case IR_LOOP: write_block(d, scope, s); break;
    case IR_BREAK: write_leave(scope, s->label + 1); break;
    case IR_CALL: write_call(d, scope, s); break;
    default: write_return(d, scope, s); break;
    }
}

static void write_body(Describer *d, Scope *scope, const IrBody *body) {
    EACH (s, *body) {
        write_string(&scope->out, "        ");
        write_statement(d, scope, s);
        write_char(&scope->out, '\n');
    }
}

static void write_method(Describer *d, const IrFunction *function, const char *name) {
    const IrFunction *outer = d->function;
    Scope scope = {writer_in_memory(d->arena), -1};
    d->function = function;
    write_body(d, &scope, &function->body);
    d->function = outer;
    Writer *out = &d->members;
    write_format(out, "    func %s(%s) {\n", name,
                 list_of(d, &scope, &function->parameters, "given_"));
    EACH (item, scope.locals) {
        const char *local = map_get_pointer(&d->names, *item);
        write_format(out, "        let %s: u%d = %s\n", local, (*item)->bits,
                     (*item)->storage == IR_PARAMETER ? text_join(d->arena, "given_", local) : "0");
    }
    if (function->result_bits)
        write_format(out, "        let result: u%d = 0\n", function->result_bits);
    write_format(out, "%s%s    }\n", writer_string(&scope.out),
                 function->result_bits ? "        return result\n" : "");
}

static const char *routine_name(Describer *d, const Routine *routine, Span wanted_at) {
    if (routine->channel)
        return text_join(d->arena, channel_name(d, routine->channel), jv_channel_verb(routine));
    const char *name = map_get_pointer(&d->names, routine);
    if (name)
        return name;
    name = new_name(d, routine, routine->function.name);
    if (routine->kind == ROUTINE_REAL)
        diag_error(
            d->diags, wanted_at,
            "a core that is attached to a CPU can use floating point only in its constructor");
    write_method(d, &routine->function, name);
    return name;
}

static const char *call_of(Describer *d, const Routine *routine) {
    return routine ? text_join(d->arena, routine_name(d, routine, routine->function.span), "()")
                   : "";
}

static void write_settings(Describer *d, const JvProgram *program, Writer *out) {
    uint64_t first = FIRST_SETTING;
    EACH (setting, program->settings) {
        const JvVariable *variable = setting->variable;
        uint64_t count = MAX(variable->array.count, 1);
        if (!setting->path)
            continue;
        const char *place = variable->array.count
                                ? arena_printf(d->arena, "%s[address - %" PRIu64 "]",
                                               array_name(d, &variable->array), first)
                                : var_name(d, NULL, &variable->var);
        write_format(out,
                     "    read %1$" PRIu64 "..%2$" PRIu64 " => %3$ssigned(%4$s)\n"
                     "    write %1$" PRIu64 "..%2$" PRIu64 " { %4$s = u%5$d(%3$ssigned(value)) }\n",
                     first, first + count - 1, variable->type->is_signed ? "" : "un", place,
                     variable->type->bits);
        first += count;
    }
}

static void write_handlers(Describer *d, const JvProgram *program, Writer *out) {
    const Instance *top = program->top;
    const char *input = channel_name(d, top->input), *output = channel_name(d, top->output);
    write_format(out,
                 "    write 0 { %s_write(u%d(%ssigned(value))) }\n    read 0 => "
                 "%ssigned(%s_read())\n    write 1 {\n",
                 input, top->input->element->bits, top->input->element->is_signed ? "" : "un",
                 top->output->element->is_signed ? "" : "un", output);
    EACH (channel, program->channels)
        if (*channel != top->input)
            write_format(out, "        %s_empty()\n", channel_name(d, *channel));
    write_format(
        out, "        %1$s\n        %2$s_empty()\n    }\n    read 1 => %3$s_count - %3$s_taken\n",
        call_of(d, top->run), input, output);
    write_format(out, "    write 2 { if value { %s } else { %s } }\n", call_of(d, top->open),
                 call_of(d, top->close));
    write_settings(d, program, out);
}

// NULL if it reported an error.
static char *describe_device(Arena *arena, Diags *diags, const char *path) {
    size_t errors = diags->errors;
    const JvProgram *program = jv_translate(arena, diags, path, &(JvOptions){0});
    if (!program)
        return NULL;
    Writer empty = writer_in_memory(arena), handlers = empty;
    Describer d = {arena, diags, empty, empty};
    write_handlers(&d, program, &handlers);
    return diags->errors > errors
               ? NULL
               : arena_printf(arena, "device %s {\n%s    on reset {\n%s    }\n%s}\n", program->name,
                              writer_string(&d.members), writer_string(&d.reset),
                              writer_string(&handlers));
}

FileContents jv_read_device(Arena *arena, Diags *diags, const char *path) {
    const char *core = text_copy(arena, (Text){path, strlen(path) - strlen(".isa")});
    char *text = describe_device(arena, diags, core);
    return (FileContents){text, text ? strlen(text) : 0, text ? NULL : "its core has errors", path};
}
