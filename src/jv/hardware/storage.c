// Variables and arrays: registers, RAMs and ROMs.
#include "jv/hardware/builder.h"

enum { MOST_CONSTANT_REGISTERS = 4096 }; // in an array whose subscripts are all constant

JvVariable *build_new_variable(Builder *b, const char *name, const Type *type, Role role) {
    return CLONE(b->arena, JvVariable, {name, type->bits}, .type = type, role, b->owner, name,
                 .is_written_by_hardware = true);
}

Home *build_new_home(Builder *b, const char *name, const Type *type) {
    return graph_home(b->g, build_new_variable(b, name, type, ROLE_LOCAL), 0);
}

// ---- Arrays

// NULL if the array is registers, or logic.
static Memory *memory_for(Builder *b, const JvVariable *array, const IrExpr *subscript) {
    Storage *storage = graph_storage(b->g, array);
    uint64_t most = subscript->op == IR_CONST ? MOST_CONSTANT_REGISTERS : JV_MOST_REGISTERS;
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
    return a->count <= JV_MOST_REGISTERS || is_in_function
               ? ir_load(b->arena, a, a->bits, subscript)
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
