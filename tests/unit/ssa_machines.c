#include "ssa_machines.h"

#include "support.h"

Traits random_traits(uint64_t seed, int cell_bits, int word_bits) {
    Traits traits = {word_bits, 8, random_next(&seed) % 4 == 0};
    uint64_t ability = random_next(&seed) % 4; // of 3
    for (IrOp op = IR_NOT; op < IR_OP_COUNT; op++) {
        bool is_basic = op < IR_MUL || op > IR_ASHR;
        traits.costs[op] = is_basic ? 1 : random_next(&seed) % 3 < ability;
    }
    traits.costs[IR_UDIV] *= 20;
    traits.lacks_right_shift = !ability && random_next(&seed) % 2;
    traits.access_widths = (uint64_t)1 << (word_bits - 1);
    for (int bits = cell_bits; bits < word_bits; bits *= 2)
        traits.access_widths |= (uint64_t)(random_next(&seed) % 4 > 0) << (bits - 1);
    traits.needs_alignment = random_next(&seed) % 2;
    traits.has_jump_tables = random_next(&seed) % 2;
    traits.served_bits[IR_PRINT_UNSIGNED] = random_next(&seed) % 2 ? word_bits : 0;
    traits.register_count = 4 << random_next(&seed) % 4;
    traits.costs[IR_SLT] = traits.costs[IR_SLE] = 1 + 2 * (int)(random_next(&seed) % 2);
    traits.greatest_offset = (int64_t[]){0, 31, 2047, INT32_MAX}[random_next(&seed) % 4];
    traits.least_offset = -traits.greatest_offset - (traits.greatest_offset > 0);
    traits.adds_index = random_next(&seed) % 2;
    return traits;
}

static bool is_legal_operation(const SsaValue *value, const Traits *traits) {
    IrOp op = value->op;
    bool is_logic = op == IR_NOT || (op >= IR_AND && op <= IR_XOR);
    if (value->operands[0]->bits == 1)
        return value->bits == 1 ? is_logic : op == IR_ZEXT || op == IR_SELECT;
    if (op >= IR_SHL && op <= IR_ASHR && value->operands[1]->kind == SSA_CONSTANT)
        return op == IR_SHL || !traits->lacks_right_shift;
    return traits->costs[op] && op != IR_TRUNC && op != IR_ADD_OVERFLOWS && op != IR_SUB_OVERFLOWS;
}

static bool is_legal(const SsaModule *module, const SsaValue *value, const Traits *traits) {
    bool may_test =
        value->kind == SSA_OPERATION || value->kind == SSA_PHI || value->kind == SSA_BRANCH;
    for (int i = -1; i < value->operand_count; i++) {
        int bits = (i < 0 ? value : value->operands[i])->bits;
        if (bits && bits != traits->word_bits && !(bits == 1 && may_test))
            return false;
    }
    switch (value->kind) {
    case SSA_OPERATION: return is_legal_operation(value, traits);
    case SSA_LOAD:
    case SSA_STORE:
        return traits->access_widths >> (value->access.bits - 1) & 1 &&
               (!traits->needs_alignment ||
                value->access.alignment * module->cell_bits >= value->access.bits);
    case SSA_SWITCH:
        return traits->has_jump_tables && LAST(*value->cases).value + 1 == value->cases->count;
    default: return true;
    }
}

void expect_sound(Arena *arena, const char *name, const SsaModule *module) {
    EACH_FUNCTION (function, module) {
        const char *problem = ssa_check(arena, module, function);
        expect_equal(name, problem ? problem : "", "");
    }
}

void expect_legal(Arena *arena, const char *name, const SsaModule *module, const Traits *traits) {
    expect_sound(arena, name, module);
    EACH_FUNCTION (function, module) {
        EACH (block, function->blocks)
            EACH (value, (*block)->values)
                if (!is_legal(module, *value, traits))
                    fail_msg("%s: an illegal value of kind %d (%d) in `%s`", name, (*value)->kind,
                             (*value)->op, function->symbol->name);
    }
}
