// Variables, arrays and streams: registers, RAMs, ROMs, and the window of past samples.
#include "jv/hardware/builder.h"

enum { MOST_CONSTANT_REGISTERS = 4096 }; // in an array whose subscripts are all constant

Storage *graph_storage(Graph *g, const JvVariable *v) {
    Storage *storage = map_get_pointer(&g->storage, v);
    if (storage)
        return storage;
    storage = NEW(g->arena, Storage);
    map_put_pointer(g->arena, &g->storage, v, storage);
    if (v->array.count)
        PUSH(g->arena, g->arrays, (JvVariable *)v);
    return storage;
}

Home *graph_home(Graph *g, const JvVariable *v, uint64_t element) {
    Storage *storage = graph_storage(g, v);
    if (!storage->homes)
        storage->homes = NEW_ARRAY(g->arena, Home *, MAX(v->array.count, 1));
    if (!storage->homes[element]) {
        const char *gap = strstr(v->name, "[]");
        const char *name = gap ? arena_printf(g->arena, "%.*s[%d]%s", (int)(gap - v->name), v->name,
                                              (int)element, gap + 2)
                               : v->name;
        PUSH(g->arena, g->homes, CLONE(g->arena, Home, v, name, element, g->homes.count));
        storage->homes[element] = LAST(g->homes);
    }
    return storage->homes[element];
}

static JvVariable *new_variable(Builder *b, const char *name, const Type *type, Role role) {
    return CLONE(b->arena, JvVariable, {name, type->bits}, .type = type, role, b->owner, name,
                 .is_written_by_hardware = true);
}

Home *build_new_home(Builder *b, const char *name, const Type *type) {
    return graph_home(b->g, new_variable(b, name, type, ROLE_LOCAL), 0);
}

// ---- Arrays

// NULL if the array is registers, or logic.
static Memory *memory_for(Builder *b, const JvVariable *array, const IrExpr *subscript) {
    Storage *storage = graph_storage(b->g, array);
    uint64_t most = subscript->op == IR_CONST ? MOST_CONSTANT_REGISTERS : MOST_REGISTERS;
    if (storage->memory || (array->array.count <= most && !map_get_pointer(b->rams, array)))
        return storage->memory;
    b->must_restart |= storage->homes != NULL;
    map_put_pointer(b->arena, b->rams, array, array);
    storage->memory = CLONE(b->arena, Memory, array, 1);
    PUSH(b->arena, b->g->memories, storage->memory);
    return storage->memory;
}

// One of the elements from `first` on that differ in the low `bits` bits of their subscripts.
static const IrExpr *chosen(Builder *b, const JvVariable *array, const IrExpr *subscript,
                            uint64_t first, int bits) {
    if (!bits)
        return build_get(b, graph_home(b->g, array, first));
    uint64_t upper = first + (1U << (bits - 1));
    const IrExpr *lower = chosen(b, array, subscript, first, bits - 1);
    return upper >= array->array.count
               ? lower
               : ir_select(b->arena, ir_slice(b->arena, subscript, bits - 1, 1),
                           chosen(b, array, subscript, upper, bits - 1), lower);
}

// An earlier load that has the same element.
static const Op *twin_load(const Builder *b, const Op *load) {
    enum { LOOK_BACK = 200 };
    const Ops *ops = &b->path.region->ops;
    for (size_t i = ops->count; i-- && i + LOOK_BACK > ops->count;) {
        const Op *op = ops->items[i];
        if (op->memory != load->memory)
            continue;
        if (op->kind == OP_STORE)
            break;
        if (ir_equal(op->address, load->address) && guard_implies(b->path.guard, op->guard))
            return op;
    }
    return NULL;
}

static const IrExpr *load_from_rom(Builder *b, const JvVariable *array, const IrExpr *subscript) {
    const IrArray *a = &array->array;
    bool is_in_function = b->frame->routine->is_common && !b->common_clocks;
    if (subscript->op == IR_CONST)
        return ir_const(b->arena, a->bits,
                        subscript->value < a->count ? array->initial[subscript->value] : 0);
    graph_storage(b->g, array);
    return a->count <= MOST_REGISTERS || is_in_function ? ir_load(b->arena, a, a->bits, subscript)
                                                        : NULL;
}

const IrExpr *build_load(Builder *b, const JvVariable *array, const IrExpr *subscript) {
    const IrExpr *logic = is_read_only(array) ? load_from_rom(b, array, subscript) : NULL;
    if (logic)
        return logic;
    Op load = {.kind = OP_LOAD, .address = subscript, .memory = memory_for(b, array, subscript)};
    if (load.memory) {
        const Op *twin = twin_load(b, &load);
        return twin ? ir_var(b->arena, &twin->result.var)
                    : build_op(b, load, array->name, array->array.bits);
    }
    if (subscript->op == IR_CONST)
        return chosen(b, array, subscript, MIN(subscript->value, array->array.count - 1), 0);
    return build_wire(
        b, NULL,
        chosen(b, array, build_wire(b, NULL, subscript), 0, bits_needed(array->array.count - 1)));
}

void build_store(Builder *b, const JvVariable *array, const IrExpr *subscript,
                 const IrExpr *value) {
    Memory *memory = memory_for(b, array, subscript);
    if (memory) {
        memory->is_written = true;
        build_op(b, (Op){.kind = OP_STORE, .value = value, subscript, .memory = memory}, NULL, 0);
        return;
    }
    if (subscript->op == IR_CONST) {
        if (subscript->value < array->array.count)
            build_assign(b, graph_home(b->g, array, subscript->value), value);
        return;
    }
    subscript =
        build_wire(b, NULL, ir_resize(b->arena, subscript, bits_needed(array->array.count), false));
    value = build_wire(b, NULL, value);
    for (uint64_t i = 0; i < array->array.count; i++) {
        Home *home = graph_home(b->g, array, i);
        const IrExpr *is_chosen =
            ir_binary(b->arena, IR_EQ, subscript, ir_const(b->arena, subscript->bits, i));
        build_assign(b, home,
                     ir_select(b->arena, is_chosen, value, graph_early(build_get(b, home))));
    }
}

// ---- Streams

// A shift register; or a ring in a RAM, which a reset cannot clear and so has a count.
typedef struct {
    JvVariable *samples;
    Home *head, *count;
} Window;

static Home *cleared_home(Builder *b, const char *name, int bits) {
    const Type *type = CLONE(b->arena, Type, TYPE_INTEGER, "", bits);
    return graph_home(b->g, new_variable(b, name, type, ROLE_FIELD), 0);
}

static Window *window_of(Builder *b, const Channel *channel) {
    Window *window = map_get_pointer(&b->windows, channel);
    if (window)
        return window;
    window = CLONE(b->arena, Window, new_variable(b, "window[]", channel->element, ROLE_FIELD));
    uint64_t count = (uint64_t)channel->window;
    if (map_get_pointer(b->rams, channel)) {
        window->head = cleared_home(b, "window_head", bits_needed(count - 1));
        window->count = cleared_home(b, "window_count", bits_needed(count));
        count = 1U << bits_needed(count - 1);
    }
    window->samples->array = (IrArray){"window", IR_MEMORY, channel->element->bits, count};
    map_put_pointer(b->arena, &b->windows, channel, window);
    return window;
}

static const IrExpr *plus(Builder *b, const IrExpr *e, uint64_t addend) {
    return ir_binary(b->arena, IR_ADD, e, ir_const(b->arena, e->bits, addend));
}

static void remember(Builder *b, const Channel *channel, const IrExpr *sample) {
    Window *window = window_of(b, channel);
    if (window->head) {
        const IrExpr *head = build_get(b, window->head), *count = build_get(b, window->count);
        const IrExpr *is_full = ir_binary(
            b->arena, IR_EQ, count, ir_const(b->arena, count->bits, (uint64_t)channel->window));
        build_store(b, window->samples, head, sample);
        build_assign(b, window->head, plus(b, head, 1));
        build_assign(b, window->count, ir_select(b->arena, is_full, count, plus(b, count, 1)));
        return;
    }
    // The register that a sample moves into is its step, however many reads a pass has.
    for (uint64_t i = (uint64_t)channel->window; i--;)
        build_assign(b, graph_home(b->g, window->samples, i),
                     i ? graph_early(build_get(b, graph_home(b->g, window->samples, i - 1)))
                       : sample);
}

static const IrExpr *past(Builder *b, const Channel *channel, const IrExpr *age) {
    Window *window = window_of(b, channel);
    const IrExpr *zero = ir_const(b->arena, channel->element->bits, 0);
    if (!window->head && age->op != IR_CONST && channel->window > MOST_REGISTERS) {
        map_put_pointer(b->arena, b->rams, channel, channel);
        b->must_restart = true;
        return zero;
    }
    if (!window->head)
        return build_load(b, window->samples, age);
    const IrExpr *head = build_get(b, window->head),
                 *count = ir_resize(b->arena, build_get(b, window->count), age->bits, false);
    const IrExpr *at = ir_binary(b->arena, IR_SUB, plus(b, head, UINT64_MAX),
                                 ir_resize(b->arena, age, head->bits, false));
    return ir_select(b->arena, ir_binary(b->arena, IR_ULT, age, count),
                     build_load(b, window->samples, at), zero);
}

static bool is_known_to_have_more(const Builder *b) {
    for (const Guard *guard = b->path.guard; guard && b->more; guard = guard->parent)
        if (guard->test && op_of(guard->test) == b->more && guard->outcome)
            return true;
    return false;
}

static const IrExpr *more(Builder *b) {
    const IrExpr *result = build_op(b, (Op){.kind = OP_MORE}, "more", 1);
    b->more = op_of(result);
    return result;
}

static const IrExpr *read_sample(Builder *b, const Channel *channel) {
    int bits = channel->element->bits;
    const IrExpr *exists = is_known_to_have_more(b) ? ir_const(b->arena, 1, 1) : more(b),
                 *sample = build_op(b, (Op){.kind = OP_READ}, "sample", bits);
    b->more = NULL;
    if (channel->window) {
        Path ended = build_branch(b, exists);
        remember(b, channel, sample);
        build_join(b, &(Paths){&ended, 1});
    }
    return ir_select(b->arena, exists, sample, ir_const(b->arena, bits, 0));
}

const IrExpr *build_channel_call(Builder *b, const Routine *routine, const IrExpr *argument) {
    if (b->loop && b->loop->uses_clk2x)
        jv_report(b->g->diags, "E17", b->span,
                  "a loop with `jvc.clk2x` cannot use a stream; do this before or after it");
    switch (routine->kind) {
    case ROUTINE_MORE: return more(b);
    case ROUTINE_READ: return read_sample(b, routine->channel);
    case ROUTINE_PAST: return past(b, routine->channel, argument);
    default: build_op(b, (Op){.kind = OP_WRITE, .value = argument}, NULL, 0); return NULL;
    }
}
