// On a machine that halts without a status, a program that fails would seem to have passed. So it
// leaves its status in a cell, where the simulator looks.
#include "codegen/compiler.h"
#include "ir/ssa/edit.h"
#include "object/program.h"

static bool may_fail(const SsaValue *exit) {
    return exit->kind == SSA_HALT && exit->operands[0]->kind != SSA_UNDEFINED &&
           !ssa_is_constant(exit->operands[0], 0);
}

static SsaSymbol *status_cell(SsaModule *module) {
    SsaSymbol *cell = ssa_symbol(module, STATUS_CELL_NAME, SSA_WEAK);
    if (!ssa_is_defined(cell))
        cell->data = CLONE(module->arena, SsaData, .size = 1, .alignment = 1);
    cell->is_kept = true;
    return cell;
}

static void store_status(SsaModule *module, SsaFunction *function, SsaBlock *block) {
    SsaBuilder b = {function};
    SsaValue *halt = ssa_reopen_block(&b, block);
    ssa_store(&b, ssa_resize(&b, halt->operands[0], module->cell_bits, false),
              ssa_address(function, module->address_bits, status_cell(module), 0),
              (SsaAccess){module->cell_bits, .is_volatile = true, .alignment = 1});
    ssa_append(&b, halt);
}

void keep_exit_status(const Compiler *c) {
    if (c->target->machine->halts_with_status)
        return;
    EACH_FUNCTION (function, c->module) {
        EACH (block, function->blocks)
            if (may_fail(ssa_exit(*block)))
                store_status(c->module, function, *block);
        ssa_tidy(function);
    }
}
