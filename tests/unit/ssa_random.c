// The generator keeps a few variables. Each block that paths meet in has a phi for them all.
#include "ssa_random.h"

#include "ir/ssa/builder.h"
#include "support.h"

enum {
    FREE_VARIABLES = 5,
    DEEPEST_LOOP = 2,
    VARIABLES = FREE_VARIABLES + DEEPEST_LOOP, // the last ones count the rounds of loops
    OBJECT_SIZE = 64,
    OBJECT_ALIGNMENT = 16,
    GLOBALS = 4, // the first is constant
    SLOTS = 2,
    MOST_PORTS = 10,
};

// A function's first parameter is an object's address, and its second bounds its recursion.
enum { OBJECT_PORT, DEPTH_PORT, FIRST_FREE_PORT };

typedef struct {
    SsaModule *module;
    RandomSsaOptions options;
    uint64_t seed;
    SsaSymbol *globals[GLOBALS], *table; // which holds the address of the last global
    VEC(SsaSymbol *) functions;
    SsaSymbol *variadic;

    SsaBuilder b;
    SsaValue *variables[VARIABLES], *object, *depth;
    SsaSlot *slots[SLOTS];
    SsaBlock *loop_exit, *loop_step;
    int loop_depth, calls_left;
    int usual_bits; // most values share a width, so that rules about them apply
} Generator;

static int below(Generator *g, int limit) {
    return (int)random_below(&g->seed, (uint64_t)limit);
}

static bool one_in(Generator *g, int count) {
    return !below(g, count);
}

static int any_width(Generator *g) {
    if (g->usual_bits && !one_in(g, 3))
        return g->usual_bits;
    int bits =
        !g->options.is_regular && one_in(g, 4) ? 1 + below(g, g->options.widest) : 8 << below(g, 5);
    return bits <= g->options.widest ? bits : g->module->address_bits;
}

static SsaValue *number(Generator *g, int bits, uint64_t value) {
    return ssa_constant(g->b.function, bits, value);
}

static SsaValue *any_constant(Generator *g, int bits) {
    int narrow = MIN(bits, 64);
    switch (below(g, 5)) {
    case 0: return number(g, bits, (uint64_t)below(g, 12));
    case 1: return number(g, bits, ((uint64_t)1 << below(g, narrow)) - (uint64_t)below(g, 2));
    default: return number(g, bits, random_value(&g->seed, narrow));
    }
}

static SsaValue *variable(Generator *g, int index, int bits) {
    return ssa_resize(&g->b, g->variables[index], bits, one_in(g, 2));
}

static SsaValue *expression(Generator *g, int bits, int depth);

static SsaValue *test(Generator *g, int depth) {
    if (depth > 0 && one_in(g, 4)) {
        SsaValue *left = test(g, depth - 1);
        return one_in(g, 4) ? ssa_unary(&g->b, IR_NOT, left)
                            : ssa_binary(&g->b, IR_AND + below(g, 3), left, test(g, depth - 1));
    }
    int bits = any_width(g);
    IrOp op = IR_EQ + below(g, one_in(g, 4) ? 8 : 6);
    SsaValue *left = expression(g, bits, depth - 1);
    return ssa_binary(&g->b, op, left, expression(g, bits, depth - 2));
}

static SsaValue *any_object(Generator *g, bool is_written) {
    SsaFunction *function = g->b.function;
    int bits = g->module->address_bits;
    switch (below(g, 12)) {
    case 0:
    case 1: return g->object;
    case 2:
        return ssa_load(&g->b, bits, ssa_address(function, bits, g->table, 0),
                        (SsaAccess){bits, .alignment = OBJECT_ALIGNMENT});
    case 3:
    case 4:
    case 5: return ssa_slot_address(function, bits, g->slots[below(g, SLOTS)], 0);
    default:
        return ssa_address(function, bits, g->globals[is_written + below(g, GLOBALS - is_written)],
                           0);
    }
}

// Chooses an access of at most `bits`, and gives its address.
static SsaValue *any_place(Generator *g, int bits, bool is_written, SsaAccess *access) {
    int most = bits / g->module->cell_bits, cells = one_in(g, 4) ? 1 + below(g, most) : most;
    int stride = 1 << (bits_needed((uint64_t)cells) - 1);
    cells = g->options.is_regular ? stride : cells;
    stride = !g->options.is_regular && one_in(g, 6) ? 1 : stride;
    *access = (SsaAccess){cells * g->module->cell_bits, !is_written && one_in(g, 2), one_in(g, 20),
                          (uint16_t)stride};
    int address_bits = g->module->address_bits, first = below(g, 2);
    SsaValue *address = any_object(g, is_written), *index = number(g, address_bits, 0);
    if (one_in(g, 8))
        address = ssa_select(&g->b, test(g, 0), address, any_object(g, is_written));
    if (g->loop_depth && stride <= 4 && one_in(g, 2)) // a counter is below 8
        index = variable(g, FREE_VARIABLES + below(g, g->loop_depth), address_bits);
    else if (one_in(g, 4))
        index =
            ssa_with_constant(&g->b, IR_AND, expression(g, address_bits, 1), stride > 8 ? 1 : 3);
    index = ssa_with_constant(&g->b, IR_ADD, index, (uint64_t)first);
    return ssa_binary(&g->b, IR_ADD, address,
                      ssa_with_constant(&g->b, IR_MUL, index, (uint64_t)stride));
}

// Not 0, and not -1.
static SsaValue *divisor(Generator *g, int bits, int depth) {
    SsaValue *any = expression(g, bits, depth);
    if (any->kind == SSA_CONSTANT && any->constant && any->constant != bit_mask(bits))
        return any;
    SsaValue *even = ssa_with_constant(&g->b, IR_SHL, any, 1);
    return ssa_with_constant(&g->b, IR_OR, even, 2);
}

static SsaValue *shift_count(Generator *g, int bits, int depth) {
    if (!one_in(g, 3))
        return number(g, bits, (uint64_t)below(g, bits));
    return ssa_with_constant(&g->b, IR_AND, expression(g, bits, depth),
                             bit_mask(bits_needed((uint64_t)bits) - 1));
}

static SsaValue *arithmetic(Generator *g, int bits, int depth) {
    static const IrOp common[] = {IR_ADD, IR_ADD, IR_SUB, IR_AND, IR_OR, IR_XOR, IR_MUL, IR_SHL};
    IrOp op = one_in(g, 3) ? (IrOp)(IR_ADD + below(g, IR_ASHR - IR_ADD + 1))
                           : common[below(g, COUNT(common))];
    op = bits < 3 && op >= IR_UDIV && op <= IR_SREM ? IR_SUB : op;
    SsaValue *left = expression(g, bits, depth - 1);
    SsaValue *right = op >= IR_SHL                     ? shift_count(g, bits, depth - 1)
                      : op >= IR_UDIV && op <= IR_SREM ? divisor(g, bits, depth - 2)
                                                       : expression(g, bits, depth - 2);
    return ssa_binary(&g->b, op, left, right);
}

static SsaValue *expression(Generator *g, int bits, int depth) {
    if (depth <= 0)
        return one_in(g, depth ? 2 : 8) ? any_constant(g, bits)
                                        : variable(g, below(g, VARIABLES), bits);
    switch (below(g, 14)) {
    case 0: return ssa_unary(&g->b, IR_NOT + below(g, 2), expression(g, bits, depth - 1));
    case 1: {
        SsaValue *other = expression(g, any_width(g), depth - 1);
        return ssa_resize(&g->b, other, bits, one_in(g, 2));
    }
    case 2: {
        SsaValue *holds = test(g, depth - 1);
        return ssa_resize(&g->b, holds, bits, one_in(g, 4));
    }
    case 3: {
        SsaValue *holds = test(g, depth - 1), *yes = expression(g, bits, depth - 1);
        return ssa_select(&g->b, holds, yes, expression(g, bits, depth - 2));
    }
    case 4:
    case 5:
    case 6:
        if (bits >= g->module->cell_bits) {
            SsaAccess access;
            SsaValue *address = any_place(g, bits, false, &access);
            return ssa_load(&g->b, bits, address, access);
        }
        return expression(g, bits, 0);
    default: return arithmetic(g, bits, depth);
    }
}

static SsaBlock *new_join(Generator *g) {
    SsaBuilder b = {g->b.function, ssa_new_block(g->b.function)};
    for (int i = 0; i < VARIABLES; i++)
        ssa_phi(&b, g->variables[i]->bits);
    return b.block;
}

// Gives the join's phis their operands for the edge that was just added.
static void arrive(Generator *g, SsaBlock *join) {
    for (int i = 0; i < VARIABLES; i++)
        join->values.items[i]->operands[join->predecessors.count - 1] = g->variables[i];
}

static void jump(Generator *g, SsaBlock *join) {
    ssa_jump(&g->b, join);
    arrive(g, join);
}

static void branch(Generator *g, SsaValue *holds, SsaBlock *yes, SsaBlock *no) {
    ssa_branch(&g->b, holds, yes, no);
    arrive(g, yes);
    arrive(g, no);
}

static void enter(Generator *g, SsaBlock *join) {
    g->b.block = join;
    for (int i = 0; i < VARIABLES; i++)
        g->variables[i] = join->values.items[i];
}

static void leave_if(Generator *g, SsaValue *holds, SsaBlock *join) {
    SsaBlock *rest = new_join(g);
    branch(g, holds, join, rest);
    enter(g, rest);
}

static void print(Generator *g, SsaValue *value) {
    int bits = g->options.print_bits;
    for (int low = 0; low < value->bits; low += bits) {
        SsaValue *part = ssa_with_constant(&g->b, IR_LSHR, value, (uint64_t)low);
        ssa_add(&g->b, SSA_HOST, 0, ssa_resize(&g->b, part, bits, false), NULL)->service =
            IR_PRINT_UNSIGNED;
    }
}

static void assign(Generator *g, SsaValue *value) {
    SsaValue **target = &g->variables[below(g, FREE_VARIABLES)];
    *target = ssa_resize(&g->b, value, (*target)->bits, one_in(g, 2));
}

static void statements(Generator *g, int count, int depth);

static void if_statement(Generator *g, int depth) {
    SsaBlock *yes = new_join(g), *end = new_join(g), *no = one_in(g, 2) ? new_join(g) : end;
    if (one_in(g, 4))
        leave_if(g, test(g, 1), one_in(g, 2) ? yes : no);
    branch(g, test(g, 1 + below(g, 2)), yes, no);
    for (SsaBlock *arm = yes; arm != end; arm = arm == yes ? no : end) {
        enter(g, arm);
        statements(g, below(g, 3), depth - 1);
        jump(g, end);
    }
    enter(g, end);
}

static void switch_statement(Generator *g, int depth) {
    int bits = any_width(g), arm_count = 2 + below(g, 3);
    bits = MAX(8, MIN(bits, 64));
    SsaValue *key = expression(g, bits, 1);
    uint64_t next = one_in(g, 3) ? random_value(&g->seed, bits) & ~(uint64_t)63 : 0;
    key = ssa_with_constant(&g->b, IR_XOR, ssa_with_constant(&g->b, IR_AND, key, 15), next);
    SsaCases *cases = ssa_add(&g->b, SSA_SWITCH, 0, key, NULL)->cases =
        NEW(g->module->arena, SsaCases);
    for (int i = 0, count = arm_count + below(g, 8), gap = 1 + below(g, 4); i < count; i++) {
        next += (uint64_t)below(g, gap);
        PUSH(g->module->arena, *cases, (SsaCase){next++, (i + 1) % arm_count});
    }
    SsaBlock *arms[5];
    for (int i = 0; i <= arm_count; i++)
        arms[i] = new_join(g);
    for (int i = 0; i < arm_count; i++) {
        ssa_link(g->b.function, g->b.block, arms[i]);
        arrive(g, arms[i]);
    }
    for (int i = 0; i < arm_count; i++) {
        enter(g, arms[i]);
        statements(g, below(g, 2), depth - 1);
        jump(g, arms[one_in(g, 4) ? i + 1 : arm_count]);
    }
    enter(g, arms[arm_count]);
}

// In the body, the counter is from 0 to 7.
static void loop_statement(Generator *g, int depth) {
    SsaValue **counter = &g->variables[FREE_VARIABLES + g->loop_depth];
    int bits = (*counter)->bits;
    bool counts_down = one_in(g, 3), tests_last = one_in(g, 3);
    SsaValue *count = one_in(g, 2) ? number(g, bits, (uint64_t)below(g, 7))
                                   : ssa_with_constant(&g->b, IR_AND, expression(g, bits, 1), 3);
    bool enters_midway = one_in(g, 12);
    count = ssa_with_constant(&g->b, IR_ADD, count, tests_last || enters_midway);
    SsaValue *zero = number(g, bits, 0);
    *counter = counts_down ? count : zero;
    SsaBlock *check = new_join(g), *body = new_join(g), *outer[] = {g->loop_exit, g->loop_step};
    SsaBlock *exit = g->loop_exit = new_join(g), *step = g->loop_step = new_join(g);
    if (enters_midway)
        leave_if(g, test(g, 1), step);
    jump(g, tests_last ? body : check);
    enter(g, body);
    g->loop_depth++;
    statements(g, 1 + below(g, 4), depth - 1);
    g->loop_depth--;
    jump(g, step);
    enter(g, step);
    *counter = ssa_with_constant(&g->b, counts_down ? IR_SUB : IR_ADD, *counter, 1);
    jump(g, check);
    enter(g, check);
    IrOp op = (IrOp[]){IR_NE, IR_ULT, IR_SLT, IR_SLE}[below(g, 4)];
    branch(g, ssa_binary(&g->b, op, counts_down ? zero : *counter, counts_down ? *counter : count),
           body, exit);
    enter(g, exit);
    g->loop_exit = outer[0];
    g->loop_step = outer[1];
}

static void call_with(Generator *g, SsaSymbol *callee, SsaValue *depth, SsaValue *results[]) {
    const SsaSignature *signature = &callee->function->signature;
    SsaValue *arguments[MOST_PORTS] = {any_object(g, true), depth};
    for (size_t i = FIRST_FREE_PORT; i < signature->parameters.count; i++)
        arguments[i] = expression(g, signature->parameters.items[i].bits, below(g, 3) - 1);
    SsaValue *address = ssa_address(g->b.function, g->module->address_bits, callee, 0);
    if (one_in(g, 12)) { // through a pointer that no pass can follow
        SsaValue *place = ssa_address(g->b.function, address->bits, g->table, OBJECT_ALIGNMENT);
        SsaAccess access = {address->bits, .is_volatile = true, .alignment = OBJECT_ALIGNMENT};
        ssa_store(&g->b, address, place, access);
        address = ssa_load(&g->b, address->bits, place, access);
    }
    ssa_call(&g->b, address, signature, arguments, results);
}

static void call_statement(Generator *g) {
    if (!g->functions.count || g->calls_left-- <= 0)
        return;
    SsaSymbol *callee = g->functions.items[below(g, (int)g->functions.count)];
    SsaValue *results[MOST_PORTS];
    call_with(g, callee, number(g, g->depth->bits, (uint64_t)below(g, 3)), results);
    for (size_t i = 0; i < callee->function->signature.results.count; i++)
        if (!one_in(g, 4))
            assign(g, results[i]);
}

static void call_variadic(Generator *g) {
    int bits = g->module->address_bits;
    SsaSignature *signature =
        CLONE(g->module->arena, SsaSignature, .results = g->variadic->function->signature.results,
              .is_variadic = true, .unnamed_count = 2);
    SsaValue *arguments[3], *result;
    for (int i = 0; i < 3; i++) {
        arguments[i] = expression(g, bits, 1);
        PUSH(g->module->arena, signature->parameters, (SsaPort){bits});
    }
    ssa_call(&g->b, ssa_address(g->b.function, bits, g->variadic, 0), signature, arguments,
             &result);
    assign(g, result);
}

static void use_reserved_stack(Generator *g) {
    int bits = g->module->address_bits;
    SsaValue *mark = ssa_add(&g->b, SSA_GET_STACK, bits, NULL, NULL);
    SsaValue *size = ssa_with_constant(&g->b, IR_AND, expression(g, bits, 1), 31);
    SsaValue *room =
        ssa_add(&g->b, SSA_RESERVE, bits, ssa_with_constant(&g->b, IR_ADD, size, 8), NULL);
    SsaAccess access = {bits, .alignment = 1};
    ssa_store(&g->b, expression(g, bits, 1), room, access);
    call_statement(g);
    assign(g, ssa_load(&g->b, bits, room, access));
    ssa_add(&g->b, SSA_SET_STACK, 0, mark, NULL);
}

static void finish(Generator *g) {
    SsaFunction *function = g->b.function;
    SsaValue *results[MOST_PORTS];
    if (function->symbol == g->module->entry) {
        ssa_add(&g->b, SSA_HALT, 0, number(g, g->options.print_bits, 0), NULL);
        return;
    }
    for (size_t i = 0; i < function->signature.results.count; i++)
        results[i] = expression(g, function->signature.results.items[i].bits, below(g, 2));
    ssa_return(&g->b, results);
}

static void finish_if(Generator *g, SsaValue *holds) {
    SsaBlock *end = new_join(g), *rest = new_join(g);
    branch(g, holds, end, rest);
    enter(g, end);
    finish(g);
    enter(g, rest);
}

static void store_statement(Generator *g) {
    int bits = any_width(g);
    SsaValue *value = expression(g, MAX(bits, g->module->cell_bits), below(g, 3));
    SsaAccess access;
    SsaValue *address = any_place(g, value->bits, true, &access);
    ssa_store(&g->b, value, address, access);
}

static void statement(Generator *g, int depth) {
    int choice = below(g, depth > 0 ? 30 : 20);
    if (choice < 8)
        assign(g, expression(g, any_width(g), 1 + below(g, 3)));
    else if (choice < 12)
        store_statement(g);
    else if (choice < 15)
        print(g, expression(g, any_width(g), below(g, 3)));
    else if (choice < 17)
        call_statement(g);
    else if (choice == 17 && !g->options.is_regular && one_in(g, 3))
        (one_in(g, 2) ? call_variadic : use_reserved_stack)(g);
    else if (choice == 18 && g->loop_depth)
        leave_if(g, test(g, 1), one_in(g, 2) ? g->loop_exit : g->loop_step);
    else if (choice == 19 && g->b.function->symbol != g->module->entry && one_in(g, 2))
        finish_if(g, test(g, 1));
    else if (choice == 20)
        switch_statement(g, depth);
    else if (choice > 25 && g->loop_depth < DEEPEST_LOOP)
        loop_statement(g, depth);
    else if (choice > 20)
        if_statement(g, depth);
}

static void statements(Generator *g, int count, int depth) {
    for (int i = 0; i < count; i++)
        statement(g, depth);
}

static SsaFunction *start_function(Generator *g, const char *name) {
    SsaFunction *function =
        ssa_define_function(g->module, ssa_symbol(g->module, name, SSA_PRIVATE));
    g->b = (SsaBuilder){function, ssa_new_block(function)};
    return function;
}

// The address of each word of an object in turn goes to `visit`.
static void sweep(Generator *g, SsaValue *object,
                  void (*visit)(Generator *, SsaValue *, SsaAccess)) {
    int bits = g->module->address_bits, cells = bits / g->module->cell_bits;
    SsaBlock *body = new_join(g), *end = new_join(g);
    SsaValue **counter = &g->variables[FREE_VARIABLES];
    *counter = number(g, (*counter)->bits, 0);
    jump(g, body);
    enter(g, body);
    visit(g, ssa_binary(&g->b, IR_ADD, object, ssa_resize(&g->b, *counter, bits, false)),
          (SsaAccess){bits, .alignment = (uint16_t)(cells & -cells)});
    *counter = ssa_with_constant(&g->b, IR_ADD, *counter, (uint64_t)cells);
    branch(g, ssa_with_constant(&g->b, IR_ULT, *counter, OBJECT_SIZE), body, end);
    enter(g, end);
}

static void fill_word(Generator *g, SsaValue *address, SsaAccess access) {
    ssa_store(&g->b, variable(g, below(g, VARIABLES), access.bits), address, access);
}

static void mix_word(Generator *g, SsaValue *address, SsaAccess access) {
    SsaValue **sum = &g->variables[0], *word = ssa_load(&g->b, access.bits, address, access);
    SsaValue *tripled = ssa_with_constant(&g->b, IR_MUL, *sum, 3);
    *sum = ssa_binary(&g->b, IR_ADD, tripled, ssa_resize(&g->b, word, (*sum)->bits, false));
}

static void start_variables(Generator *g, const SsaValues *parameters) {
    int bits = g->module->address_bits, cells = bits / g->module->cell_bits;
    for (size_t i = 0; i < VARIABLES; i++) {
        int width = any_width(g);
        g->variables[i] = any_constant(g, i < FREE_VARIABLES ? width : MAX(width, 8));
    }
    EACH (parameter, *parameters)
        assign(g, *parameter);
    for (int i = 0; i < SLOTS; i++) {
        g->slots[i] = ssa_new_slot(g->b.function, OBJECT_SIZE + (uint64_t)cells, OBJECT_ALIGNMENT);
        SsaValue *address = ssa_slot_address(g->b.function, bits, g->slots[i], 0);
        if (i) {
            sweep(g, address, fill_word);
            continue;
        }
        for (int at = 0; at < OBJECT_SIZE; at += cells) // so that it may be split into values
            fill_word(g, ssa_with_constant(&g->b, IR_ADD, address, (uint64_t)at),
                      (SsaAccess){bits, .alignment = (uint16_t)(cells & -cells)});
    }
    g->calls_left = 3;
}

static SsaPort any_port(Generator *g) {
    int bits = any_width(g);
    return (SsaPort){bits, .extension = bits < g->module->address_bits ? below(g, 3) : 0};
}

// The call may be the last thing that the function does, or feed a sum.
static void recur(Generator *g) {
    SsaFunction *function = g->b.function;
    SsaValue *results[MOST_PORTS];
    finish_if(g, ssa_with_constant(&g->b, IR_EQ, g->depth, 0));
    call_with(g, function->symbol, ssa_with_constant(&g->b, IR_SUB, g->depth, 1), results);
    if (function->signature.results.count && one_in(g, 2))
        results[0] = ssa_binary(&g->b, (IrOp[]){IR_ADD, IR_MUL, IR_SUB}[below(g, 3)], results[0],
                                expression(g, results[0]->bits, below(g, 2)));
    if (one_in(g, 3))
        statements(g, 1, 0);
    ssa_return(&g->b, results);
}

static void add_function(Generator *g) {
    SsaFunction *function =
        start_function(g, arena_printf(g->module->arena, "f%zu", g->functions.count));
    SsaPort word = {g->module->address_bits};
    g->object = ssa_parameter(&g->b, word);
    g->depth = ssa_parameter(&g->b, word);
    SsaValues parameters = {0};
    for (int i = below(g, one_in(g, 4) ? MOST_PORTS - FIRST_FREE_PORT : 4); i > 0; i--)
        PUSH(g->module->arena, parameters, ssa_parameter(&g->b, any_port(g)));
    for (int i = one_in(g, 2) ? 1 : below(g, 4); i > 0; i--)
        PUSH(g->module->arena, function->signature.results, any_port(g));
    start_variables(g, &parameters);
    statements(g, below(g, g->options.size + 1), 2);
    (one_in(g, 3) ? recur : finish)(g);
    ssa_tidy(function);
    PUSH(g->module->arena, g->functions, function->symbol);
}

// It gives its named argument, less its second unnamed one.
static void add_variadic(Generator *g) {
    int bits = g->module->address_bits, word = MAX(bits, g->options.word_bits);
    SsaFunction *function = start_function(g, "variadic");
    function->signature.is_variadic = true;
    PUSH(g->module->arena, function->signature.results, (SsaPort){bits});
    SsaValue *named = ssa_parameter(&g->b, (SsaPort){bits});
    SsaValue *second =
        ssa_with_constant(&g->b, IR_ADD, ssa_add(&g->b, SSA_UNNAMED, bits, NULL, NULL),
                          (uint64_t)(word / g->module->cell_bits));
    SsaValue *unnamed = ssa_load(&g->b, word, second, (SsaAccess){word, .alignment = 1});
    unnamed = ssa_resize(&g->b, unnamed, bits, false);
    ssa_return(&g->b, (SsaValue *[]){ssa_binary(&g->b, IR_SUB, named, unnamed)});
    ssa_tidy(function);
    g->variadic = function->symbol;
}

static void add_entry(Generator *g) {
    SsaFunction *function = start_function(g, "start");
    int bits = g->module->address_bits;
    g->module->entry = function->symbol;
    g->object = ssa_address(function, bits, g->globals[1], 0);
    g->depth = number(g, bits, 0);
    start_variables(g, &(SsaValues){0});
    statements(g, g->options.size, 3);
    g->calls_left = 2;
    call_statement(g);
    call_statement(g);
    for (int i = 0; i < VARIABLES; i++)
        print(g, g->variables[i]);
    for (int i = 1; i < GLOBALS; i++)
        if (!one_in(g, 3)) {
            sweep(g, ssa_address(function, bits, g->globals[i], 0), mix_word);
            print(g, g->variables[0]);
        }
    finish(g);
    ssa_tidy(function);
}

static SsaSymbol *add_data(Generator *g, const char *name) {
    SsaSymbol *symbol = ssa_symbol(g->module, name, SSA_PRIVATE);
    symbol->data = CLONE(g->module->arena, SsaData, OBJECT_SIZE + 8, OBJECT_ALIGNMENT);
    return symbol;
}

static void add_globals(Generator *g) {
    Arena *arena = g->module->arena;
    int bits = g->module->address_bits;
    for (int i = 0; i < GLOBALS; i++) {
        SsaData *data = (g->globals[i] = add_data(g, arena_printf(arena, "g%d", i)))->data;
        data->is_constant = !i;
        for (int at = 0, count = below(g, 8); count > 0; count--) {
            int cells = g->module->cell_bits > 16 ? 1 : 1 << below(g, 3);
            at = (int)round_up((uint64_t)at, (uint64_t)cells);
            int width = cells * g->module->cell_bits;
            PUSH(arena, data->initial,
                 (SsaDatum){(uint64_t)at, random_value(&g->seed, width), .bits = width});
            at += cells;
        }
    }
    g->table = add_data(g, "table");
    PUSH(arena, g->table->data->initial,
         (SsaDatum){.symbol = g->globals[GLOBALS - 1], .bits = bits});
}

SsaModule *random_ssa(Arena *arena, uint64_t seed, RandomSsaOptions options) {
    options.size = options.size ? options.size : 6;
    options.print_bits = options.print_bits ? options.print_bits : 16;
    Generator g = {ssa_new_module(arena, options.cell_bits, options.address_bits), options, seed};
    g.usual_bits = one_in(&g, 2) ? options.address_bits : any_width(&g);
    add_globals(&g);
    if (!options.is_regular)
        add_variadic(&g);
    for (int i = below(&g, 4); i > 0; i--)
        add_function(&g);
    add_entry(&g);
    return g.module;
}
