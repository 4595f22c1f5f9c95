#include "driver/check.h"

#include "asm/asm.h"
#include "driver/snippets.h"
#include "manual/review.h"

bool check_machine(Arena *arena, Diags *diags, const Machine *machine, CodegenOptions *compiling) {
    if (!assemble(arena, diags, machine, NULL, 0, &(AsmOptions){.checks_pseudos = true}))
        return false;
    *compiling = (CodegenOptions){.origin = machine->sections.items->address};
    if (machine->convention && !(assemble_snippets(arena, diags, machine, compiling) &&
                                 try_snippets(arena, diags, machine, compiling)))
        return false;
    review_machine(arena, diags, machine);
    return true;
}
