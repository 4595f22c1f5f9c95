// Addresses, room on the stack, and accesses to memory.
#include "llvm/translator.h"

// How many accesses may stand for a call of `memcpy` or `memset`.
enum { MOST_MOVES = 8, MOST_MOVES_FOR_SIZE = 4 };

static SsaAccess part_of(SsaAccess whole, uint64_t offset, int bits) {
    uint64_t sum = offset | whole.alignment;
    return (SsaAccess){(int)round_up((uint64_t)bits, 8), false, whole.is_volatile,
                       (uint16_t)(sum & -sum)};
}

static SsaValue *load_leaf(Translator *t, Leaf leaf, SsaValue *address, SsaAccess whole) {
    SsaAccess access = part_of(whole, leaf.offset, leaf.bits);
    address = with(t, IR_ADD, address, leaf.offset);
    return resized(t, ssa_load(t->b, access.bits, address, access), leaf.bits);
}

static void store_leaf(Translator *t, SsaValue *value, uint64_t offset, SsaValue *address,
                       SsaAccess whole) {
    SsaAccess access = part_of(whole, offset, value->bits);
    if (value->kind != SSA_UNDEFINED || whole.is_volatile)
        ssa_store(t->b, resized(t, value, access.bits), with(t, IR_ADD, address, offset), access);
}

static size_t packed_size(Translator *t, LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        refuse(t, "a vector of bits cannot be loaded or stored as part of a larger value");
    return LLVMStoreSizeOfType(t->layout, type);
}

SsaValues load_leaves(Translator *t, LLVMTypeRef type, SsaValue *address, SsaAccess whole) {
    const Shape *shape = shape_of(t, type);
    SsaValues leaves = {0};
    if (shape->is_packed) {
        for (size_t i = 0, size = packed_size(t, type); i < size; i++)
            PUSH(t->scratch, leaves, load_leaf(t, (Leaf){8, i}, address, whole));
        return regroup(t, leaves, shape->leaves.count, lane_bits(t, type));
    }
    EACH (leaf, shape->leaves)
        PUSH(t->scratch, leaves, load_leaf(t, *leaf, address, whole));
    return leaves;
}

void store_leaves(Translator *t, LLVMTypeRef type, SsaValues leaves, SsaValue *address,
                  SsaAccess whole) {
    const Shape *shape = shape_of(t, type);
    if (shape->is_packed)
        leaves = regroup(t, leaves, packed_size(t, type), 8);
    for (size_t i = 0; i < leaves.count; i++)
        store_leaf(t, leaves.items[i], shape->is_packed ? i : shape->leaves.items[i].offset,
                   address, whole);
}

SsaAccess natural_access(Translator *t, LLVMTypeRef type) {
    unsigned alignment = LLVMABIAlignmentOfType(t->layout, type);
    return (SsaAccess){.alignment = (uint16_t)MIN(alignment, (unsigned)t->address_bits / 8)};
}

static SsaValue *modified(Translator *t, LLVMValueRef instruction, Lane *lane) {
    static const char *const intrinsics[] = {
        [LLVMAtomicRMWBinOpMax] = "smax",    [LLVMAtomicRMWBinOpMin] = "smin",
        [LLVMAtomicRMWBinOpUMax] = "umax",   [LLVMAtomicRMWBinOpUMin] = "umin",
        [LLVMAtomicRMWBinOpFMax] = "maxnum", [LLVMAtomicRMWBinOpFMin] = "minnum",
    };
    LLVMAtomicRMWBinOp op = LLVMGetAtomicRMWBinOp(instruction);
    switch (op) {
    case LLVMAtomicRMWBinOpXchg: return lane->y;
    case LLVMAtomicRMWBinOpAdd: return apply(t, IR_ADD, lane->x, lane->y);
    case LLVMAtomicRMWBinOpSub: return apply(t, IR_SUB, lane->x, lane->y);
    case LLVMAtomicRMWBinOpAnd: return apply(t, IR_AND, lane->x, lane->y);
    case LLVMAtomicRMWBinOpNand: return ssa_unary(t->b, IR_NOT, apply(t, IR_AND, lane->x, lane->y));
    case LLVMAtomicRMWBinOpOr: return apply(t, IR_OR, lane->x, lane->y);
    case LLVMAtomicRMWBinOpXor: return apply(t, IR_XOR, lane->x, lane->y);
    case LLVMAtomicRMWBinOpFAdd: return float_operation(t, LLVMFAdd, lane);
    case LLVMAtomicRMWBinOpFSub: return float_operation(t, LLVMFSub, lane);
    default:
        if (op >= COUNT(intrinsics))
            refuse(t, "this atomic operation is not supported");
        lane->name = intrinsics[op];
        return op >= LLVMAtomicRMWBinOpFMax ? float_intrinsic(t, lane) : integer_intrinsic(t, lane);
    }
}

static SsaValues update(Translator *t, LLVMValueRef instruction, SsaAccess access) {
    LLVMTypeRef type = operand_type(instruction, 1);
    SsaValue *address = operand(t, instruction, 0);
    SsaValues old = load_leaves(t, type, address, access), fresh = {0};
    SsaValues given = operand_leaves(t, instruction, 1);
    if (LLVMIsAAtomicCmpXchgInst(instruction)) {
        PUSH(t->scratch, old, apply(t, IR_EQ, old.items[0], given.items[0]));
        fresh = one_leaf(t, ssa_select(t->b, LAST(old), operand(t, instruction, 2), old.items[0]));
    }
    for (size_t i = fresh.count; i < given.count; i++) {
        Lane lane = {NULL, lane_type(type), lane_type(type), old.items[i], given.items[i]};
        PUSH(t->scratch, fresh, modified(t, instruction, &lane));
    }
    store_leaves(t, type, fresh, address, access);
    return old;
}

static SsaValues access_memory(Translator *t, LLVMValueRef instruction, LLVMOpcode opcode) {
    SsaAccess access = {.is_volatile = LLVMGetVolatile(instruction) || LLVMIsAtomic(instruction)};
    access.alignment = believed_alignment(t, LLVMGetOperand(instruction, opcode == LLVMStore),
                                          LLVMGetAlignment(instruction), access.is_volatile);
    if (opcode == LLVMLoad)
        return load_leaves(t, LLVMTypeOf(instruction), operand(t, instruction, 0), access);
    if (opcode != LLVMStore)
        return update(t, instruction, access);
    SsaValues leaves = operand_leaves(t, instruction, 0);
    store_leaves(t, operand_type(instruction, 0), leaves, operand(t, instruction, 1), access);
    return (SsaValues){0};
}

// There is one thread, so an atomic access only has to happen as it is written, and in its order.
SsaValues translate_access(Translator *t, LLVMValueRef instruction, LLVMOpcode opcode) {
    bool is_ordered =
        opcode == LLVMAtomicCmpXchg || LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic;
    if (is_ordered)
        call_library(t, SSA_BARRIER_NAME, 0, NULL);
    SsaValues leaves = access_memory(t, instruction, opcode);
    if (is_ordered)
        call_library(t, SSA_BARRIER_NAME, 0, NULL);
    return leaves;
}

static SsaValue *scaled(Translator *t, SsaValue *count, uint64_t size) {
    return is_power_of_two(size) ? with(t, IR_SHL, count, (uint64_t)__builtin_ctzll(size))
                                 : with(t, IR_MUL, count, size);
}

static SsaValue *lane_of_operand(Translator *t, LLVMValueRef user, unsigned index, size_t lane) {
    SsaValues leaves = operand_leaves(t, user, index);
    return leaves.items[lane % leaves.count];
}

// The constant part comes last, where an access can take it in.
static SsaValue *element_address(Translator *t, LLVMValueRef user, size_t lane) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(user);
    SsaValue *address = lane_of_operand(t, user, 0, lane);
    uint64_t offset = 0;
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(user); i++) {
        SsaValue *index = lane_of_operand(t, user, i, lane);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            offset += LLVMOffsetOfElement(t->layout, type, (unsigned)index->constant);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)index->constant);
            continue;
        }
        type = i > 1 ? LLVMGetElementType(type) : type;
        index = ssa_resize(t->b, index, t->address_bits, true);
        SsaValue *distance = scaled(t, index, LLVMABISizeOfType(t->layout, type));
        if (distance != index && distance->kind == SSA_OPERATION)
            distance->is_subscript = LLVMIsInBounds(user);
        if (distance->kind == SSA_CONSTANT)
            offset += distance->constant;
        else
            address = apply(t, IR_ADD, address, distance);
    }
    return with(t, IR_ADD, address, offset);
}

SsaValues translate_element_address(Translator *t, LLVMValueRef user) {
    SsaValues addresses = {0};
    for (size_t i = 0; i < shape_of(t, LLVMTypeOf(user))->leaves.count; i++)
        PUSH(t->scratch, addresses, element_address(t, user, i));
    return addresses;
}

SsaValue *new_slot(Translator *t, uint64_t size, uint64_t alignment) {
    check_variable(t, size, alignment);
    SsaSlot *slot = ssa_new_slot(t->b->function, MAX(size, 1), alignment);
    return ssa_slot_address(t->b->function, t->address_bits, slot, 0);
}

SsaValue *translate_alloca(Translator *t, LLVMValueRef instruction) {
    const SsaValues *shared = map_get_pointer(&t->values, instruction);
    if (shared)
        return shared->items[0];
    uint64_t size = LLVMABISizeOfType(t->layout, LLVMGetAllocatedType(instruction));
    uint64_t alignment = LLVMGetAlignment(instruction);
    SsaValue *count = resized(t, operand(t, instruction, 0), t->address_bits);
    if (count->kind == SSA_CONSTANT && !t->b->block->index)
        return new_slot(t, size * count->constant, alignment);
    uint64_t spare = alignment - 1; // a stack of bytes need not be aligned at all
    SsaValue *cells = with(t, IR_ADD, scaled(t, count, size), spare);
    SsaValue *room = ssa_add(t->b, SSA_RESERVE, t->address_bits, cells, NULL);
    return with(t, IR_AND, with(t, IR_ADD, room, spare), ~spare);
}

// The accesses that cover `size` bytes, or none if they are too many.
static Shape moves_for(Translator *t, uint64_t size, uint64_t alignment) {
    bool is_for_size = attribute_of(t->definition, LLVMAttributeFunctionIndex, "optsize");
    uint64_t step = MIN(alignment, (uint64_t)t->address_bits / 8);
    Shape moves = {0};
    for (uint64_t offset = 0; offset < size; offset += step) {
        if (moves.leaves.count == (is_for_size ? MOST_MOVES_FOR_SIZE : MOST_MOVES))
            return (Shape){0};
        while (step > size - offset)
            step /= 2;
        PUSH(t->scratch, moves.leaves, (Leaf){(int)step * 8, offset});
    }
    return moves;
}

void fill_memory(Translator *t, const char *name, SsaValue *to, SsaValue *from, SsaValue *size,
                 SsaAccess whole) {
    bool is_set = strcmp(name, "memset") == 0, may_overlap = strcmp(name, "memmove") == 0;
    Shape moves = moves_for(t, size->kind == SSA_CONSTANT ? size->constant : 0, whole.alignment);
    if (!moves.leaves.count && !ssa_is_constant(size, 0))
        call_library(t, name, t->address_bits, to, resized(t, from, t->address_bits),
                     resized(t, size, t->address_bits), NULL);
    SsaValue *values[MOST_MOVES];
    for (size_t i = 0; i < moves.leaves.count; i++) {
        Leaf move = moves.leaves.items[i];
        values[i] = is_set ? with(t, IR_MUL, resized(t, from, move.bits), UINT64_MAX / 0xff)
                           : load_leaf(t, move, from, whole);
        if (!may_overlap)
            store_leaf(t, values[i], move.offset, to, whole);
    }
    for (size_t i = 0; may_overlap && i < moves.leaves.count; i++)
        store_leaf(t, values[i], moves.leaves.items[i].offset, to, whole);
}
