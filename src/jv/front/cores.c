// What the framework does for a core: opening, closing, and running it on a burst. The Buffer and
// Array flows become code round `process` that reads and writes streams.
#include "jv/front/lower.h"

enum { INPUT, OUTPUT, LONGEST_BLOCK = 1 << 16, LONGEST_WINDOW = 4096 };

bool jv_check_element(Front *f, const Type *element, Span at) {
    bool is_fit =
        type_is_value(element) && element->kind != TYPE_BOOLEAN && element->bits <= JV_LIMB_BITS;
    if (!is_fit)
        jv_report(
            f->diags, "E15", at,
            "an element is an integer, fixed point or a struct, of at most 64 bits; `%s` is not",
            element->name);
    return is_fit;
}

Channel *jv_new_channel(Front *f, const char *name, const Type *element) {
    return CLONE(f->arena, Channel, name,
                 element->kind == TYPE_STRUCT ? jv_integer(f, element->bits, false) : element);
}

static const Method *method_named(const Instance *core, const char *name) {
    return map_get(&core->class->methods, text_of(name));
}

int jv_block_size(Front *f, const Instance *core, int side) {
    return (int)jv_reserved(f, core->class, side == INPUT ? "ISIZE" : "OSIZE", 1, LONGEST_BLOCK, 0);
}

static bool check_process(Front *f, Instance *core) {
    static const char *const shapes[] = {[FLOW_STREAM] = "Stream<I> isb, Stream<O> osb",
                                         "Buffer<I> isb, Buffer<O> osb",
                                         "I[] x, O[] y"};
    static const TypeKind kinds[] = {[FLOW_STREAM] = TYPE_STREAM, TYPE_BUFFER, TYPE_ARRAY};
    const Method *process = method_named(core, "process");
    bool matches =
        process && process->parameters.count == 2 && text_is(process->head.type.name, "void");
    for (int side = INPUT; side <= OUTPUT && matches; side++) {
        const Declaration *parameter = &process->parameters.items[side];
        const Type *type = jv_resolve_type(f, &parameter->type, true);
        matches = type->kind == kinds[core->flow];
        if (type->kind == TYPE_ERROR ||
            (matches && !jv_check_element(f, type->element, parameter->type.span)))
            return false;
        object_of(core)->port_types[side] = matches ? type : NULL;
    }
    if (!matches)
        jv_report(f->diags, "E15", process ? process->head.span : core->class->tree->span,
                  "with its `FLOW`, `%s` needs `public void process(%s)`", core->class_name,
                  shapes[core->flow]);
    return matches;
}

void jv_check_core(Front *f, Instance *core) {
    Class *class = core->class;
    size_t errors = f->diags->errors;
    core->flow = (Flow)jv_reserved(f, class, "FLOW", FLOW_STREAM, FLOW_PACKET, FLOW_NONE);
    core->is_master = jv_reserved(f, class, "MC", 0, 1, 0);
    core->keeps_locals = jv_reserved(f, class, "AUTOLOCAL", 0, 1, 0);
    object_of(core)->window = (int)jv_reserved(f, class, "WINDOW", 0, LONGEST_WINDOW, 0);
    jv_reserved(f, class, "VERBOSE", 0, 1, 0);
    for (int i = 0; i < 2; i++) {
        const Method *method = method_named(core, i ? "open" : "close");
        if (method && (method->parameters.count || !text_is(method->head.type.name, "void")))
            jv_report(f->diags, "E6", method->head.span, "this must be `public void %s()`",
                      i ? "open" : "close");
    }
    if (errors < f->diags->errors)
        return;
    if (core->flow == FLOW_NONE)
        jv_report(f->diags, "E14", class->tree->span,
                  "a core needs `static int FLOW = STREAM;`, or `BUFFER` or `ARRAY`");
    else if (core->flow == FLOW_PACKET)
        jv_report(f->diags, "E20", jv_find_static(f, class, text_of("FLOW"))->declaration->span,
                  "the Packet flow is not built; use `BUFFER`");
    else if (check_process(f, core) && core->flow != FLOW_STREAM &&
             !(jv_block_size(f, core, INPUT) && jv_block_size(f, core, OUTPUT)) &&
             errors == f->diags->errors)
        jv_report(f->diags, "E14", class->tree->span,
                  "this flow needs the sizes of its blocks: `static int ISIZE = 64, OSIZE = 64;`");
    object_of(core)->is_sound = errors == f->diags->errors && object_of(core)->port_types[OUTPUT];
}

static Lowerer framework_routine(Front *f, Instance *core, const char *name, bool is_hardware) {
    Lowerer l = jv_lowerer(f, core->class, core, is_hardware);
    l.routine->function.name = name;
    l.routine->function.span = l.span;
    return l;
}

static void call_own(Lowerer *l, const char *name, Value *arguments) {
    const Method *method = method_named(l->self, name);
    if (method && (arguments || !method->parameters.count))
        jv_call_method(l, l->self, method, arguments ? arguments : &(Value){0}, method->head.span);
}

Routine *jv_open_routine(Front *f, Instance *core) {
    if (core->open)
        return core->open;
    Lowerer l = framework_routine(f, core, "start", false);
    core->open = l.routine;
    object_of(core)->restore = framework_routine(f, core, "restore", false).routine;
    jv_call_routine(&l, object_of(core)->restore, NULL);
    call_own(&l, "open", NULL);
    return core->open;
}

Routine *jv_close_routine(Front *f, Instance *core) {
    if (core->close)
        return core->close;
    Lowerer l = framework_routine(f, core, "stop", false);
    core->close = l.routine;
    call_own(&l, "close", NULL);
    return core->close;
}

// ---- Blocks

typedef struct {
    Port *port;
    Value array; // of its elements
} Block;

static JvVariable **declare_block(Lowerer *l, const Type *type, const char *name,
                                  const char *ending) {
    return jv_declare(l, type, text_join(l->arena, name, ending), ROLE_SCRATCH, false);
}

static Block new_block(Lowerer *l, int side) {
    const char *name = side == INPUT ? "block_in" : "block_out";
    int size = jv_block_size(l->f, l->self, side);
    const Type *type =
        jv_array_of(l->f, object_of(l->self)->port_types[side]->element, size, false);
    Port *port =
        CLONE(l->arena, Port, side == INPUT, side == INPUT ? l->self->input : l->self->output,
              declare_block(l, type, name, ""), .size = size);
    if (l->self->flow == FLOW_BUFFER) {
        port->length = declare_block(l, jv_integer(l->f, bits_needed((uint64_t)size), false), name,
                                     "_length")[0];
        port->overflow =
            side == INPUT ? declare_block(l, l->f->boolean, name, "_overflow")[0] : NULL;
    }
    return (Block){port, jv_at(l, type, port->elements)};
}

static void leave_if_ended(Lowerer *l, int label) {
    const IrExpr *has_more = jv_use_channel(l, ROUTINE_MORE, l->self->input, NULL);
    jv_break_if(l, ir_unary(l->arena, IR_NOT, has_more), label);
}

static void read_into(Lowerer *l, Block block, const IrExpr *index) {
    Channel *channel = block.port->channel;
    Value packed = scalar(l, channel->element, jv_use_channel(l, ROUTINE_READ, channel, NULL));
    jv_write(l, jv_element(l, block.array, index, NULL).place,
             jv_cast(l, packed, block.array.type->element, l->span));
}

static void set_to(Lowerer *l, const JvVariable *v, const IrExpr *value) {
    jv_emit(l, (IrStmt){IR_ASSIGN, .var = &v->var, ir_resize(l->arena, value, v->var.bits, false)});
}

static void note_copy(Loop *loop, Block block) {
    if (!type_is_scalar(block.array.type->element))
        return;
    loop->block = block.port->elements[0];
    loop->length = block.port->length;
    loop->channel = block.port->channel;
}

static void fill_block(Lowerer *l, Block block) {
    const Port *port = block.port;
    Count count;
    if (port->length)
        set_to(l, port->length, number_of(l, 32, 0));
    const IrExpr *index = jv_begin_count(l, &count, number_of(l, 32, (uint64_t)port->size));
    if (port->length) {
        count.loop->trip_count = -1;
        leave_if_ended(l, count.nest.statement.label);
    }
    note_copy(count.loop, block);
    read_into(l, block, index);
    if (port->length)
        set_to(l, port->length, with(l, IR_ADD, index, 1));
    jv_end_count(l, &count);
    if (port->overflow)
        set_to(l, port->overflow, jv_use_channel(l, ROUTINE_MORE, port->channel, NULL));
}

static void clear_block(Lowerer *l, Block block) {
    Count count;
    const IrExpr *index = jv_begin_count(l, &count, number_of(l, 32, (uint64_t)block.port->size));
    jv_write(l, jv_element(l, block.array, index, NULL).place,
             jv_zero(l, block.array.type->element));
    jv_end_count(l, &count);
    if (block.port->length)
        set_to(l, block.port->length, number_of(l, 32, 0));
}

static void send_block(Lowerer *l, Block block) {
    const Port *port = block.port;
    Count count;
    const IrExpr *index = jv_begin_count(
        l, &count,
        port->length ? ir_resize(l->arena, ir_var(l->arena, &port->length->var), 32, false)
                     : number_of(l, 32, (uint64_t)port->size));
    note_copy(count.loop, block);
    Value packed = jv_cast(l, jv_read(l, jv_element(l, block.array, index, NULL)),
                           port->channel->element, l->span);
    jv_use_channel(l, ROUTINE_WRITE, port->channel, packed.leaves[0]);
    jv_end_count(l, &count);
}

static void process_block(Lowerer *l) {
    const Type *const *types = object_of(l->self)->port_types;
    Block in = new_block(l, INPUT), out = new_block(l, OUTPUT);
    fill_block(l, in);
    clear_block(l, out);
    in.array = jv_read_only(l, in.array, "it is the input");
    call_own(l, "process",
             l->self->flow == FLOW_ARRAY
                 ? (Value[]){in.array, out.array}
                 : (Value[]){{types[INPUT], .port = in.port}, {types[OUTPUT], .port = out.port}});
    send_block(l, out);
}

static void process_vectors(Lowerer *l) {
    Loop *loop = CLONE(l->arena, Loop, l->span, .trip_count = -1);
    Nest whole;
    leave_if_ended(l, jv_begin_loop(l, &whole, loop));
    loop->test_length = l->body->count;
    process_block(l);
    jv_end(l, &whole);
}

static void process_stream(Lowerer *l) {
    const Type *const *types = object_of(l->self)->port_types;
    call_own(l, "process",
             (Value[]){{types[INPUT], .port = CLONE(l->arena, Port, true, l->self->input)},
                       {types[OUTPUT], .port = CLONE(l->arena, Port, false, l->self->output)}});
    if (l->body->count && LAST(*l->body).kind == IR_CALL)
        jv_warn_of_restarts(l->f, routine_of(LAST(*l->body).callee));
}

void jv_build_run(Front *f, Instance *core, Channel *input, Channel *output) {
    Lowerer l = framework_routine(f, core, "run", true);
    core->run = l.routine;
    core->input = input;
    core->output = output;
    core->input_size = core->flow == FLOW_STREAM ? 0 : jv_block_size(f, core, INPUT);
    l.span = method_named(core, "process")->head.span;
    if (core->is_master) {
        jv_build_chain(&l, method_named(core, "process"));
        return;
    }
    input->window = core->flow == FLOW_STREAM ? object_of(core)->window : 0;
    if (core->flow == FLOW_STREAM)
        process_stream(&l);
    else if (core->flow == FLOW_BUFFER)
        process_block(&l);
    else
        process_vectors(&l);
}

void jv_build_lone_run(Front *f, Instance *core) {
    const Type *const *types = object_of(core)->port_types;
    jv_build_run(f, core, jv_new_channel(f, "input", types[INPUT]->element),
                 jv_new_channel(f, "output", types[OUTPUT]->element));
}
