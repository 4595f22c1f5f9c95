// Writes the SSA form as text.
#include "ir/ssa.h"

static void write_head(Writer *out, const SsaValue *value) {
    static const char *const names[] = {
        [SSA_PARAMETER] = "parameter", [SSA_PHI] = "phi",       [SSA_LOAD] = "load",
        [SSA_STORE] = "store",         [SSA_CALL] = "call",     [SSA_HOST] = "host",
        [SSA_JUMP] = "jump",           [SSA_BRANCH] = "branch", [SSA_RETURN] = "return",
        [SSA_HALT] = "halt",
    };
    write_string(out, value->kind == SSA_OPERATION ? ir_ops[value->op].name : names[value->kind]);
    if (value->kind == SSA_LOAD || value->kind == SSA_STORE)
        write_format(out, " %s", value->global ? value->global->name : value->array->name);
    else if (value->kind == SSA_CALL)
        write_format(out, " %s", value->callee->name);
    else if (value->kind == SSA_PARAMETER)
        write_format(out, " %d", value->parameter);
}

static void write_value(Writer *out, const SsaValue *value) {
    write_string(out, "\n  ");
    if (value->bits)
        write_format(out, "v%d = ", value->id);
    write_head(out, value);
    for (int i = 0; i < value->operand_count; i++) {
        const SsaValue *operand = value->operands[i];
        write_string(out, operand->kind == SSA_CONSTANT ? " " : " v");
        write_unsigned(out,
                       operand->kind == SSA_CONSTANT ? operand->constant : (uint64_t)operand->id);
    }
}

void ssa_write(Writer *out, const SsaFunction *function) {
    EACH (item, function->blocks) {
        const SsaBlock *block = *item;
        write_format(out, "b%d:", block->index);
        EACH (value, block->values)
            write_value(out, *value);
        for (int i = 0; i < 2 && block->successors[i]; i++)
            write_format(out, " b%d", block->successors[i]->index);
        write_char(out, '\n');
    }
}
