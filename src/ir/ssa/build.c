// Derives SSA from the structured form in one walk. The walk knows each local's
// present value, and keeps a trail of changes to undo. Where paths meet, only
// the locals that changed on one of them are looked at.
#include <assert.h>

#include "ir/ssa/build.h"
#include "ir/ssa/builder.h"

typedef struct {
    SsaValue *value; // NULL before the first assignment
    int saved_in;    // the join that already has its earlier value on the trail
} Binding;

typedef struct {
    const IrVar *var;
    Binding binding;
} Change;

typedef VEC(Change) Changes;

typedef struct {
    SsaBlock *from;
    Changes changes; // since the join was opened
} Arrival;

// The place after an if, block or loop.
typedef struct {
    int id, outer_id;
    size_t trail_start;
    VEC(Arrival) arrivals;
} Join;

typedef struct {
    Arena *arena;
    SsaModule *module;
    const Map *symbols; // by the address of a global, an array or a function
    const IrFunction *source;
    SsaFunction *function;
    SsaBlock *block; // NULL where control cannot be
    Span span;
    int loop_depth;
    Binding *bindings; // of each parameter, then each local
    SsaValue **phis;   // likewise, while a join or loop collects them
    Changes trail;
    Join **joins; // by label
    int join_id, join_count;
} Builder;

static void build_body(Builder *b, const IrBody *body);

static size_t place_of(const Builder *b, const IrVar *var) {
    return (size_t)var->index + (var->storage == IR_LOCAL ? b->source->parameters.count : 0);
}

#define AT(b) (&(SsaBuilder){(b)->function, (b)->block, (b)->span})

static SsaValue *new_value(Builder *b, SsaKind kind, int bits, size_t operand_count) {
    return ssa_new_value(b->function, kind, bits, (int)operand_count);
}

static SsaValue *append(Builder *b, SsaValue *value) {
    return ssa_append(AT(b), value);
}

static SsaValue *address_of(Builder *b, const void *definition) {
    SsaSymbol *symbol = map_get(b->symbols, (Text){(const char *)&definition, sizeof definition});
    return ssa_address(b->function, b->module->address_bits, symbol, 0);
}

static SsaAccess access_of(const SsaModule *module, int bits) {
    int cells = (bits + module->cell_bits - 1) / module->cell_bits;
    return (SsaAccess){cells * module->cell_bits, .alignment = (uint16_t)(cells & -cells)};
}

static SsaValue *load(Builder *b, SsaValue *address, int bits) {
    SsaAccess access = access_of(b->module, bits);
    return ssa_resize(AT(b), ssa_load(AT(b), access.bits, address, access), bits, false);
}

static void store(Builder *b, SsaValue *address, SsaValue *value) {
    SsaAccess access = access_of(b->module, value->bits);
    ssa_store(AT(b), ssa_resize(AT(b), value, access.bits, false), address, access);
}

static SsaValue *read_local(Builder *b, const IrVar *var) {
    SsaValue *value = b->bindings[place_of(b, var)].value;
    return value ? value : new_value(b, SSA_CONSTANT, var->bits, 0);
}

static void bind_local(Builder *b, const IrVar *var, SsaValue *value) {
    Binding *binding = &b->bindings[place_of(b, var)];
    if (binding->saved_in != b->join_id)
        PUSH(b->arena, b->trail, (Change){var, *binding});
    *binding = (Binding){value, b->join_id};
}

static void assign(Builder *b, const IrVar *var, SsaValue *value) {
    if (var->storage == IR_GLOBAL)
        store(b, address_of(b, var), value);
    else
        bind_local(b, var, value);
}

static SsaValue *build_expr(Builder *b, const IrExpr *e);

static SsaValue *build_element(Builder *b, const IrArray *array, const IrExpr *subscript) {
    SsaValue *index = ssa_resize(AT(b), build_expr(b, subscript), b->module->address_bits, false);
    int cells = access_of(b->module, array->bits).bits / b->module->cell_bits;
    return ssa_binary(AT(b), IR_ADD, ssa_with_constant(AT(b), IR_MUL, index, (uint64_t)cells),
                      address_of(b, array));
}

static SsaValue *build_expr(Builder *b, const IrExpr *e) {
    if (e->op == IR_VAR)
        return e->var->storage == IR_GLOBAL ? load(b, address_of(b, e->var), e->bits)
                                            : read_local(b, e->var);
    if (e->op == IR_CONST)
        return ssa_constant(b->function, e->bits, e->value);
    if (e->op == IR_LOAD)
        return load(b, build_element(b, e->array, e->operands[0]), e->bits);
    SsaValue *operands[3];
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        operands[i] = build_expr(b, e->operands[i]);
    if (e->op >= IR_SHL && e->op <= IR_ASHR)
        operands[1] = ssa_resize(AT(b), operands[1], e->bits, false);
    return ssa_operation(AT(b), e->op, e->bits, operands);
}

static SsaValue *build_effect(Builder *b, SsaKind kind, const IrExpr *operand) {
    return ssa_add(AT(b), kind, 0, operand ? build_expr(b, operand) : NULL, NULL);
}

static void build_return(Builder *b, const IrExpr *value) {
    int bits = b->source->result_bits;
    SsaValue *result = value ? build_expr(b, value) : ssa_constant(b->function, bits, 0);
    ssa_return(AT(b), &result);
}

static void start_block(Builder *b) {
    b->block = ssa_new_block(b->function);
    b->block->loop_depth = b->loop_depth;
}

// The phis of `to` are the caller's business.
static void link_blocks(Builder *b, SsaBlock *from, SsaBlock *to) {
    PUSH(b->function->arena, from->successors, to);
    PUSH(b->function->arena, to->predecessors, from);
}

static void jump(Builder *b, SsaBlock *from, SsaBlock *to) {
    Span span = from->values.count ? LAST(from->values)->span : b->span;
    ssa_add(&(SsaBuilder){b->function, from, span}, SSA_JUMP, 0, NULL, NULL);
    link_blocks(b, from, to);
}

static void open_join(Builder *b, Join *join) {
    *join = (Join){++b->join_count, b->join_id, b->trail.count};
    b->join_id = join->id;
}

static void arrive(Builder *b, Join *join) {
    if (!b->block)
        return;
    Arrival arrival = {b->block};
    for (size_t i = join->trail_start; i < b->trail.count; i++) {
        const IrVar *var = b->trail.items[i].var;
        PUSH(b->arena, arrival.changes, (Change){var, b->bindings[place_of(b, var)]});
    }
    PUSH(b->arena, join->arrivals, arrival);
    b->block = NULL;
}

static void undo_changes(Builder *b, const Join *join) {
    for (; b->trail.count > join->trail_start; b->trail.count--)
        b->bindings[place_of(b, LAST(b->trail).var)] = LAST(b->trail).binding;
}

// Gives `var` a phi in the present block, with its present value for every operand.
static SsaValue *phi_for(Builder *b, const IrVar *var, size_t operand_count, IrVars *having_phis) {
    SsaValue **phi = &b->phis[place_of(b, var)];
    if (!*phi) {
        *phi = append(b, new_value(b, SSA_PHI, var->bits, operand_count));
        SsaValue *value = read_local(b, var);
        for (size_t i = 0; i < operand_count; i++)
            (*phi)->operands[i] = value;
        PUSH(b->arena, *having_phis, var);
    }
    return *phi;
}

static void bind_phis(Builder *b, const IrVars *having_phis) {
    EACH (var, *having_phis) {
        bind_local(b, *var, b->phis[place_of(b, *var)]);
        b->phis[place_of(b, *var)] = NULL;
    }
}

static void close_join(Builder *b, Join *join) {
    undo_changes(b, join);
    b->join_id = join->outer_id;
    size_t count = join->arrivals.count;
    if (!count)
        return;
    b->block = join->arrivals.items[0].from;
    if (count > 1 || b->block != LAST(b->function->blocks) ||
        b->block->loop_depth != b->loop_depth) {
        start_block(b);
        EACH (arrival, join->arrivals)
            jump(b, arrival->from, b->block);
    }
    IrVars having_phis = {0};
    for (size_t i = 0; i < count; i++)
        EACH (change, join->arrivals.items[i].changes) {
            if (count == 1)
                bind_local(b, change->var, change->binding.value);
            else
                phi_for(b, change->var, count, &having_phis)->operands[i] = change->binding.value;
        }
    bind_phis(b, &having_phis);
}

static void build_if(Builder *b, const IrStmt *statement) {
    build_effect(b, SSA_BRANCH, statement->value);
    SsaBlock *fork = b->block;
    Join join;
    open_join(b, &join);
    for (int arm = 0; arm < 2; arm++) {
        start_block(b);
        link_blocks(b, fork, b->block);
        build_body(b, arm ? &statement->otherwise : &statement->body);
        arrive(b, &join);
        undo_changes(b, &join);
    }
    close_join(b, &join);
}

static void build_block(Builder *b, const IrStmt *statement) {
    Join *join = b->joins[statement->label] = NEW(b->arena, Join);
    open_join(b, join);
    build_body(b, &statement->body);
    arrive(b, join);
    close_join(b, join);
}

static void add_loop_phis(Builder *b, const IrBody *body, IrVars *having_phis) {
    EACH (statement, *body) {
        if (statement->var && statement->var->storage != IR_GLOBAL)
            phi_for(b, statement->var, 2, having_phis);
        if (statement->kind == IR_IF || statement->kind == IR_BLOCK || statement->kind == IR_LOOP) {
            add_loop_phis(b, &statement->body, having_phis);
            add_loop_phis(b, &statement->otherwise, having_phis);
        }
    }
}

static void build_loop(Builder *b, const IrStmt *statement) {
    SsaBlock *before = b->block;
    b->loop_depth++;
    start_block(b);
    SsaBlock *header = b->block;
    jump(b, before, header);
    IrVars assigned = {0};
    add_loop_phis(b, &statement->body, &assigned);
    bind_phis(b, &assigned);

    Join *join = b->joins[statement->label] = NEW(b->arena, Join);
    open_join(b, join);
    build_body(b, &statement->body);
    b->span = statement->span;
    for (size_t i = 0; i < assigned.count; i++) {
        SsaValue *phi = header->values.items[i];
        phi->operands[1] = read_local(b, assigned.items[i]);
        phi->operand_count = b->block ? 2 : 1;
    }
    if (b->block)
        jump(b, b->block, header);
    b->block = NULL;
    b->loop_depth--;
    close_join(b, join);
}

static void take_result(Builder *b, SsaValue *value, const IrVar *var) {
    if (var) {
        value->bits = var->bits;
        assign(b, var, value);
    }
}

static SsaSignature *signature_of(Arena *arena, const IrFunction *function) {
    SsaSignature *signature = NEW(arena, SsaSignature);
    EACH (var, function->parameters)
        PUSH(arena, signature->parameters, (SsaPort){(*var)->bits});
    if (function->result_bits)
        PUSH(arena, signature->results, (SsaPort){function->result_bits});
    return signature;
}

static void build_call(Builder *b, const IrStmt *statement) {
    size_t count = statement->callee->parameters.count;
    SsaValue **arguments = NEW_ARRAY(b->arena, SsaValue *, count), *result = NULL;
    for (size_t i = 0; i < count; i++)
        arguments[i] = build_expr(b, statement->arguments[i]);
    ssa_call(AT(b), address_of(b, statement->callee),
             signature_of(b->function->arena, statement->callee), arguments, &result);
    take_result(b, result, statement->var);
}

static void build_statement(Builder *b, const IrStmt *statement) {
    const IrExpr *value = statement->value;
    b->span = statement->span;
    switch (statement->kind) {
    case IR_ASSIGN: assign(b, statement->var, build_expr(b, value)); break;
    case IR_STORE: {
        SsaValue *stored = build_expr(b, value);
        store(b, build_element(b, statement->array, statement->subscript), stored);
        break;
    }
    case IR_IF: build_if(b, statement); break;
    case IR_BLOCK: build_block(b, statement); break;
    case IR_LOOP: build_loop(b, statement); break;
    case IR_BREAK: arrive(b, b->joins[statement->label]); break;
    case IR_CALL: build_call(b, statement); break;
    case IR_HOST: {
        SsaValue *request = build_effect(b, SSA_HOST, value);
        request->service = statement->service;
        take_result(b, request, statement->var);
        break;
    }
    default:
        assert(statement->kind != IR_FAULT); // only machines fault
        if (statement->kind == IR_RETURN)
            build_return(b, value);
        else
            build_effect(b, SSA_HALT, value);
        b->block = NULL;
    }
}

static void build_body(Builder *b, const IrBody *body) {
    for (size_t i = 0; i < body->count && b->block; i++)
        build_statement(b, &body->items[i]);
}

static void build_function(SsaModule *module, const Map *symbols, const IrFunction *source,
                           SsaSymbol *symbol) {
    Arena *scratch = arena_child(module->arena);
    size_t variable_count = source->parameters.count + source->locals.count;
    Builder b = {scratch,
                 module,
                 symbols,
                 source,
                 ssa_define_function(module, symbol),
                 .span = source->span,
                 .bindings = NEW_ARRAY(scratch, Binding, variable_count),
                 .phis = NEW_ARRAY(scratch, SsaValue *, variable_count),
                 .joins = NEW_ARRAY(scratch, Join *, source->label_count)};
    b.function->signature.results = signature_of(module->arena, source)->results;
    start_block(&b);
    EACH (var, source->parameters)
        bind_local(&b, *var, ssa_parameter(AT(&b), (SsaPort){(*var)->bits}));
    build_body(&b, &source->body);
    if (b.block)
        build_return(&b, NULL);
    ssa_tidy(b.function);
    arena_free(scratch);
}

static SsaSymbol *declare(SsaModule *module, Map *symbols, const void *definition, const char *name,
                          Span span) {
    SsaSymbol *symbol = ssa_symbol(module, name, SSA_PRIVATE);
    symbol->span = span;
    Text key = {arena_copy(module->arena, &definition, sizeof definition), sizeof definition};
    map_put(module->arena, symbols, key, symbol);
    return symbol;
}

static SsaData *zeroed_data(SsaModule *module, int bits, uint64_t count) {
    SsaAccess access = access_of(module, bits);
    return CLONE(module->arena, SsaData, count * (uint64_t)(access.bits / module->cell_bits),
                 access.alignment);
}

// They lie in the order of their declarations, where someone who dumps memory looks for them.
static void declare_data(SsaModule *module, Map *symbols, const IrModule *source) {
    for (size_t g = 0, a = 0; g < source->globals.count || a < source->arrays.count;) {
        const IrVar *global = g < source->globals.count ? source->globals.items[g] : NULL;
        const IrArray *array = a < source->arrays.count ? source->arrays.items[a] : NULL;
        if (global && (!array || global->span.offset < array->span.offset)) {
            declare(module, symbols, global, global->name, global->span)->data =
                zeroed_data(module, global->bits, 1);
            g++;
        } else if (array) {
            declare(module, symbols, array, array->name, array->span)->data =
                zeroed_data(module, array->bits, array->count);
            a++;
        }
    }
}

void ssa_build(SsaModule *module, const IrModule *source) {
    Map symbols = {0};
    declare_data(module, &symbols, source);
    size_t first = module->symbols.count;
    EACH (function, source->functions)
        declare(module, &symbols, *function, (*function)->name, (*function)->span);
    EACH (function, source->functions) {
        SsaSymbol *symbol = module->symbols.items[first++];
        build_function(module, &symbols, *function, symbol);
        module->entry = *function == source->entry ? symbol : module->entry;
    }
}
