// Writes the x86-64 code for the nodes of a block, and its side paths.
#include "sim/jit/allocate.h"
#include "sim/jit/x64/emitter.h"

// A comparison whose outcome is still in the host's flags.
typedef struct {
    const Node *a, *b; // NULL: there is none
    int bits;
} Comparison;

typedef struct {
    Emitter e;
    Allocator allocator;
    Comparison comparison;
} NodeEmitter;

// A side path, which is written once the main one is done.
typedef struct {
    Path *path;
    size_t jump;
    Snapshot snapshot;
    Comparison comparison;
} Side;

typedef VEC(Side) Sides;

static X64Condition emit_node_test(NodeEmitter *n, const Node *node) {
    Comparison now = {node->operands[0], node->operands[1], node->test.bits}, last = n->comparison;
    bool compares = node->test.kind != TEST_SHARES_BITS && node->test.kind != TEST_SUM_OVERFLOWS;
    n->comparison = compares ? now : (Comparison){0};
    if (compares && now.a == last.a && now.b == last.b && now.bits == last.bits)
        return test_condition(node->test);
    return emit_test(&n->e, node->test, place_of(now.a), place_of(now.b));
}

static void emit_select(NodeEmitter *n, const Node *node) {
    Place yes = place_of(node->operands[2]), no = place_of(node->operands[3]);
    X64Condition condition = emit_node_test(n, node);
    emit_choice(&n->e, condition, result_register(&n->allocator), yes, no);
}

static X64Operand address_of(NodeEmitter *n, const Node *access) {
    Node *index = access->operands[0];
    return emit_address(&n->e, access->address,
                        index ? operand_register(&n->allocator, index) : NO_REGISTER,
                        access->scale);
}

static void emit_store(NodeEmitter *n, const Node *node) {
    int size = node->bits / 8;
    Place value = place_of(node->operands[1]);
    if (is_immediate(value, size)) {
        x64_store_immediate(&n->e.x, size, address_of(n, node), value.constant);
        return;
    }
    if (node->operands[0]) // first, since a constant does not keep its register
        operand_register(&n->allocator, node->operands[0]);
    X64Register reg = operand_register(&n->allocator, node->operands[1]);
    x64_move(&n->e.x, size, address_of(n, node), x64_register(reg));
}

static void emit_add_carry(NodeEmitter *n, const Node *node) {
    Place c = place_of(node->operands[2]);
    bool adds_if_clear = emit_node_test(n, node) != X64_B;
    X64Register result = result_register(&n->allocator);
    emit_load(&n->e, result, c);
    x64_arithmetic_immediate(&n->e.x, adds_if_clear ? X64_SBB : X64_ADC, word_size(node->bits),
                             x64_register(result), adds_if_clear ? UINT64_MAX : 0);
    keep_low_bits(&n->e, result, node->bits);
}

static void emit_add_scaled(NodeEmitter *n, const Node *node) {
    X64Register base = operand_register(&n->allocator, node->operands[0]);
    X64Register index = operand_register(&n->allocator, node->operands[1]);
    X64Register result = result_register(&n->allocator);
    x64_load_address(&n->e.x, word_size(node->bits), result,
                     x64_indexed(base, index, 1 << node->operands[2]->constant, 0));
    keep_low_bits(&n->e, result, node->bits);
}

static void emit_shuffle(NodeEmitter *n, const Node *node) {
    Place a = place_of(node->operands[0]);
    X64Register result = result_register(&n->allocator);
    emit_load(&n->e, result, a);
    if (node->kind == NODE_ROTATE)
        x64_shift(&n->e.x, X64_ROL, node->bits / 8, x64_register(result),
                  (int)node->operands[1]->constant);
    else if (node->bits == 16)
        x64_shift(&n->e.x, X64_ROL, 2, x64_register(result), 8);
    else
        x64_swap_bytes(&n->e.x, node->bits / 8, result);
}

static void emit_node_operation(NodeEmitter *n, const Node *node) {
    Operation operation = {node->op, node->bits, node->operand_bits};
    Place a = place_of(node->operands[0]), b = node->operands[1] ? place_of(node->operands[1]) : a;
    uint32_t spoiled = registers_spoiled(operation, b);
    if (!spoiled) {
        emit_operation(&n->e, operation, result_register(&n->allocator), a, b);
        return;
    }
    vacate_registers(&n->allocator, spoiled);
    emit_operation(&n->e, operation, RAX, a, b);
    emit_load(&n->e, result_register(&n->allocator), in_register(RAX));
}

static void emit_arithmetic_node(NodeEmitter *n, const Node *node) {
    switch (node->kind) {
    case NODE_OPERATION: emit_node_operation(n, node); break;
    case NODE_ADD_CARRY: emit_add_carry(n, node); break;
    case NODE_ADD_SCALED: emit_add_scaled(n, node); break;
    default: emit_shuffle(n, node);
    }
    n->comparison = (Comparison){0};
}

static void emit_node(NodeEmitter *n, Path *path, Node *node) {
    Allocator *allocator = &n->allocator;
    Node *first = node->operands[0];
    switch (node->kind) {
    case NODE_SELECT: emit_select(n, node); break;
    case NODE_STORE: emit_store(n, node); break;
    case NODE_SET: assign_slot(allocator, node->slot, first); break;
    case NODE_TEST: {
        X64Condition condition = emit_node_test(n, node);
        emit_truth(&n->e, condition, result_register(allocator));
        break;
    }
    case NODE_LOAD: {
        X64Operand address = address_of(n, node);
        x64_zero_extend(&n->e.x, result_register(allocator), node->bits / 8, address);
        break;
    }
    case NODE_SET_TEST: {
        X64Condition condition = emit_node_test(n, node);
        vacate_slot(allocator, node->slot);
        x64_set_if(&n->e.x, condition, slot_operand(n->e.linkage, node->slot));
        break;
    }
    case NODE_LEAVE:
        emit_exit(&n->e, path, first ? place_of(first) : (Place){0}, first ? first->possible : 0);
        break;
    default: emit_arithmetic_node(n, node);
    }
}

static Side emit_branch(NodeEmitter *n, const Node *node) {
    if (node->kind == NODE_TRAP)
        n->comparison = (Comparison){0};
    X64Condition condition = node->kind == NODE_TRAP
                                 ? emit_mark_test(&n->e, node->bits / 8, address_of(n, node))
                                 : emit_node_test(n, node);
    return (Side){node->side, x64_jump_ahead(&n->e.x, condition), allocator_snapshot(&n->allocator),
                  n->comparison};
}

static void emit_path(NodeEmitter *n, Path *path, Sides *sides) {
    EACH (item, path->order) {
        Node *node = *item;
        allocator_advance(&n->allocator, node);
        if (node->side)
            PUSH(n->allocator.arena, *sides, emit_branch(n, node));
        else
            emit_node(n, path, node);
    }
}

void x64_write_block(Writer *out, Arena *scratch, const char *origin, const Linkage *linkage,
                     Block *block) {
    NodeEmitter n = {{{out, origin}, linkage},
                     {scratch, linkage, temporary_registers(linkage), emit_copy, &n.e}};
    Sides sides = {0};
    RESERVE(scratch, sides, block->paths.count);
    allocator_begin_main(&n.allocator, &block->main);
    emit_path(&n, &block->main, &sides);
    EACH (side, sides) {
        x64_land(&n.e.x, side->jump);
        n.comparison = side->comparison;
        allocator_begin_side(&n.allocator, side->path, &side->snapshot);
        emit_path(&n, side->path, NULL);
    }
}
