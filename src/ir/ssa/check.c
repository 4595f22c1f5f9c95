// Finds what is wrong with a function: for tests, and for files that we did not write.
#include "ir/ssa/dominators.h"
#include "ir/ssa/words.h"

static bool has_widths(const SsaValue *value, int first, const SsaPorts *ports) {
    bool agrees = (size_t)value->operand_count == (size_t)first + ports->count;
    for (int i = first; agrees && i < value->operand_count; i++)
        agrees = value->operands[i]->bits == ports->items[i - first].bits;
    return agrees;
}

static bool is_port(const SsaValue *value, const SsaPorts *ports) {
    return (size_t)value->index < ports->count && ports->items[value->index].bits == value->bits;
}

static bool all_have_width(const SsaValue *value, int first, int bits) {
    for (int i = first; i < value->operand_count; i++)
        if (value->operands[i]->bits != bits)
            return false;
    return true;
}

static bool is_sound_operation(const SsaValue *value) {
    IrOp op = value->op;
    if (op < IR_NOT || value->operand_count != ir_ops[op].operand_count)
        return false;
    int first = value->operands[0]->bits;
    if (op == IR_ZEXT || op == IR_SEXT || op == IR_TRUNC)
        return op == IR_TRUNC ? value->bits < first : value->bits > first;
    if (op == IR_SELECT)
        return first == 1 && all_have_width(value, 1, value->bits);
    return all_have_width(value, 0, first) && value->bits == (ir_ops[op].is_test ? 1 : first);
}

static bool is_sound_access(const SsaModule *module, const SsaValue *value) {
    SsaAccess access = value->access;
    bool is_load = value->kind == SSA_LOAD;
    return value->operand_count == (is_load ? 1 : 2) && access.bits > 0 &&
           access.bits % module->cell_bits == 0 && is_power_of_two(access.alignment) &&
           access.bits <= (is_load ? value : value->operands[0])->bits;
}

static bool is_sound_switch(const SsaValue *value, size_t successors) {
    if (value->operand_count != 1 || !successors || value->operands[0]->bits > IR_MAX_BITS)
        return false;
    EACH (item, *value->cases)
        if ((size_t)item->successor >= successors ||
            item->value > bit_mask(value->operands[0]->bits) ||
            (item > value->cases->items && item[-1].value >= item->value))
            return false;
    return true;
}

static bool is_sound(const SsaModule *module, const SsaFunction *function, const SsaBlock *block,
                     const SsaValue *value) {
    int count = value->operand_count;
    size_t exits = block->successors.count;
    switch (value->kind) {
    case SSA_PARAMETER:
        return !count && block == function->blocks.items[0] &&
               is_port(value, &function->signature.parameters);
    case SSA_PHI:
        return block->index && (size_t)count == block->predecessors.count &&
               all_have_width(value, 0, value->bits);
    case SSA_OPERATION: return is_sound_operation(value);
    case SSA_RESULT:
        return count == 1 && value->operands[0]->kind == SSA_CALL &&
               is_port(value, &value->operands[0]->signature->results);
    case SSA_UNNAMED: return !count && function->signature.is_variadic;
    case SSA_LOAD:
    case SSA_STORE: return is_sound_access(module, value);
    case SSA_CALL: return has_widths(value, 1, &value->signature->parameters);
    case SSA_HOST: return count == (value->service <= IR_PUT_BYTE);
    case SSA_RESERVE:
    case SSA_SET_STACK: return count == 1;
    case SSA_GET_STACK: return !count;
    case SSA_JUMP: return !count && exits == 1;
    case SSA_BRANCH: return count == 1 && value->operands[0]->bits == 1 && exits == 2;
    case SSA_SWITCH: return is_sound_switch(value, exits);
    case SSA_RETURN: return has_widths(value, 0, &function->signature.results) && !exits;
    case SSA_HALT: return count == 1 && !exits;
    case SSA_UNREACHABLE: return !count && !exits;
    default: return false;
    }
}

static bool gives_value(const SsaValue *value) {
    return value->kind == SSA_HOST ? value->service > IR_PUT_BYTE
                                   : value->kind <= SSA_LOAD || value->kind == SSA_RESERVE ||
                                         value->kind == SSA_GET_STACK;
}

// `before` is NULL at the start of a block.
static bool may_follow(const SsaValue *before, const SsaValue *value) {
    if (value->kind == SSA_PARAMETER || value->kind == SSA_PHI)
        return !before || before->kind == value->kind;
    if (value->kind == SSA_RESULT)
        return before &&
               value->operands[0] == (before->kind == SSA_RESULT ? before->operands[0] : before);
    return !before || before->kind < SSA_JUMP;
}

static const char *complain(Arena *arena, const SsaBlock *block, const SsaValue *value,
                            const char *problem) {
    return arena_printf(arena, "`%s` in b%d %s", ssa_word_for(value), block->index, problem);
}

static const char *check_values(Arena *arena, const SsaModule *module, const SsaFunction *function,
                                const SsaBlock *block) {
    const SsaValue *before = NULL;
    EACH (item, block->values) {
        const SsaValue *value = *item;
        for (int i = 0; i < value->operand_count; i++)
            if (!value->operands[i]->bits && value->kind != SSA_RESULT)
                return complain(arena, block, value, "uses what is no value");
        if (gives_value(value) != (value->bits > 0) || !is_sound(module, function, block, value))
            return complain(arena, block, value, "has the wrong operands, widths or successors");
        if (!may_follow(before, value))
            return complain(arena, block, value, "is out of place");
        before = value;
    }
    return before && before->kind >= SSA_JUMP
               ? NULL
               : arena_printf(arena, "b%d has no way out", block->index);
}

// Each block's predecessors are just the blocks that list it, once each.
static const char *check_edges(Arena *arena, const SsaFunction *function) {
    size_t count = function->blocks.count;
    SsaBlocks *sources = NEW_ARRAY(arena, SsaBlocks, count);
    const SsaBlock **lister = NEW_ARRAY(arena, const SsaBlock *, count);
    EACH (block, function->blocks)
        EACH (next, (*block)->successors)
            PUSH(arena, sources[(*next)->index], *block);
    EACH (item, function->blocks) {
        const SsaBlock *block = *item;
        bool agrees = sources[block->index].count == block->predecessors.count;
        EACH (from, block->predecessors)
            lister[(*from)->index] = block;
        EACH (from, sources[block->index]) {
            agrees &= block->index && lister[(*from)->index] == block;
            lister[(*from)->index] = NULL;
        }
        if (!agrees)
            return arena_printf(arena, "b%d has the wrong predecessors", block->index);
    }
    return NULL;
}

const char *ssa_check_shape(Arena *arena, const SsaModule *module, const SsaFunction *function) {
    if (!function->blocks.count)
        return "it has no blocks";
    EACH (block, function->blocks) {
        const char *problem = check_values(arena, module, function, *block);
        if (problem)
            return problem;
    }
    return check_edges(arena, function);
}

static bool has_stray_address(const SsaValue *value, int bits) {
    switch (value->kind) {
    case SSA_LOAD:
    case SSA_STORE: return ssa_address_of(value)->bits != bits;
    case SSA_CALL:
    case SSA_SET_STACK: return value->operands[0]->bits != bits;
    case SSA_RESERVE: return value->operands[0]->bits != bits || value->bits != bits;
    case SSA_UNNAMED:
    case SSA_GET_STACK: return value->bits != bits;
    default: return false;
    }
}

static bool is_numbered_port(const SsaValue *value) {
    return value->kind == SSA_PARAMETER || value->kind == SSA_RESULT;
}

const char *ssa_check_source(Arena *arena, const SsaModule *module, const SsaFunction *function) {
    bool is_entry = function->symbol == module->entry;
    if (is_entry && function->signature.parameters.count)
        return "nothing gives the `entry` parameters";
    EACH (block, function->blocks)
        EACH (item, (*block)->values) {
            const SsaValue *value = *item;
            if (has_stray_address(value, module->address_bits))
                return complain(
                    arena, *block, value,
                    arena_printf(arena, "needs an address of %d bits", module->address_bits));
            if (is_numbered_port(value) && item > (*block)->values.items &&
                item[-1]->kind == value->kind && item[-1]->index >= value->index)
                return complain(arena, *block, value,
                                "must have a higher number than the one before");
            if (is_entry && value->kind == SSA_RETURN)
                return complain(arena, *block, value,
                                "has no caller; the `entry` ends with `halt`");
        }
    return NULL;
}

const char *ssa_check_order(Arena *arena, const SsaFunction *function) {
    SsaDominators dominators = ssa_dominators(arena, function);
    int *places = NEW_ARRAY(arena, int, function->value_count), place = 0;
    EACH_VALUE (value, function)
        places[(*value)->id] = ++place;
    EACH (block, function->blocks)
        EACH (item, (*block)->values)
            for (int i = 0; i < (*item)->operand_count; i++) {
                const SsaValue *user = *item, *operand = user->operands[i];
                bool is_phi = user->kind == SSA_PHI;
                const SsaBlock *used_in = is_phi ? (*block)->predecessors.items[i] : *block;
                if (!ssa_is_placeless(operand) &&
                    (!places[operand->id] || !ssa_dominates(&dominators, operand->block, used_in) ||
                     (!is_phi && places[operand->id] >= places[user->id])))
                    return complain(arena, *block, user, "uses a value that may not be there yet");
            }
    return NULL;
}

const char *ssa_check(Arena *arena, const SsaModule *module, const SsaFunction *function) {
    const char *problem = ssa_check_shape(arena, module, function);
    return problem ? problem : ssa_check_order(arena, function);
}
