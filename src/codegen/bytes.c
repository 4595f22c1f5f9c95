// How C's bytes and pointers fit a machine.
#include <inttypes.h>

#include "codegen/accumulator/accumulator.h"
#include "ir/cells/cells.h"
#include "ir/legal/byte_order.h"

enum { BYTE_BITS = 8, SHORT_POINTER_BITS = 16, LONG_POINTER_BITS = 32 };

// Where code shares the memory, its start-up code lies before any constants.
enum { LEAST_CODE_CELLS = 16 };

int address_bits_of(const Machine *machine) {
    const Convention *convention = machine->convention;
    return has_virtual_registers(convention) ? MAX(pointer_bits_of(machine), SHORT_POINTER_BITS)
                                             : convention->registers.items[0]->var.bits;
}

// A pointer fits a register, unless it would then not reach all data and code.
static int pointer_bits_for(const Machine *machine) {
    int bits = address_bits_of(machine);
    int needed = MAX(machine->convention->memory->address_bits, machine->code->address_bits);
    return bits >= LONG_POINTER_BITS || MIN(bits, needed) > SHORT_POINTER_BITS ? LONG_POINTER_BITS
                                                                               : SHORT_POINTER_BITS;
}

void codegen_count_bytes(SsaModule *module, const Machine *machine) {
    module->cell_bits = BYTE_BITS;
    module->address_bits = pointer_bits_for(machine);
    module->order = ORDER_LITTLE;
}

static void take_in(Packing *packing, uint64_t first, uint64_t end) {
    packing->first = MIN(packing->first, first);
    packing->end = MAX(packing->end, end);
}

static void take_in_stack(Packing *packing, const Convention *convention, bool grows_down) {
    uint64_t start = convention->stack_start, size = convention->stack_size;
    if (!grows_down) {
        take_in(packing, start, start + MAX(size, 1));
        return;
    }
    start = start ? start : convention->memory->cells.count;
    bool ends_at_globals = !size && start > convention->first_global;
    take_in(packing, ends_at_globals ? start : size ? start - MIN(start, size) : 0, start);
}

// This depends on the description alone, so that objects agree.
static Packing packing_for(const Target *target, int pointer_bits) {
    const Machine *machine = target->machine;
    const Convention *convention = machine->convention;
    Packing packing = {convention->memory->cells.bits, address_bits_of(machine), 0,
                       convention->first_global, convention->last_global + 1};
    if (has_virtual_registers(convention))
        take_in(&packing, 0, convention->virtuals.stack_end);
    else
        take_in_stack(&packing, convention, target->stack.step <= 0);
    EACH (rule, machine->sections)
        if (rule->memory == convention->memory &&
            (rule->span.offset || rule == machine->sections.items))
            take_in(&packing,
                    MAX(rule->address, rule->memory == machine->code ? LEAST_CODE_CELLS : 0),
                    rule->address + 1);
    while (BYTE_BITS << (packing.shift + 1) <= MIN(packing.cell_bits, pointer_bits) &&
           packing.end <= (uint64_t)1 << (pointer_bits - packing.shift - 1))
        packing.shift++;
    return packing;
}

ByteLayout codegen_byte_layout(Arena *arena, const Machine *machine) {
    ByteLayout layout = {pointer_bits_for(machine), address_bits_of(machine)};
    if (machine->convention->memory->cells.bits >= 2 * BYTE_BITS)
        layout.shift = packing_for(target_analyse(arena, machine), layout.pointer_bits).shift;
    return layout;
}

static bool pack_bytes(Compiler *c) {
    Packing packing = packing_for(c->target, c->module->address_bits);
    c->pointer_reach = (uint64_t)1 << (c->module->address_bits - packing.shift);
    ssa_prune(c->module);
    const SsaValue *misfit = ssa_pack_bytes(c->module, &c->traits, packing);
    if (misfit) {
        diag_error(c->diags, misfit->span,
                   "a pointer counts bytes, of which a cell has %d, so this one points into the "
                   "middle of cell 0x%" PRIX64,
                   1 << packing.shift, ssa_address_of(misfit)->constant >> packing.shift);
        diag_note(c->diags, (Span){0},
                  "`__corewright_load_cell` and `__corewright_store_cell` take a cell's address");
    }
    return !misfit;
}

static void fold_pointer(const Compiler *c, SsaFunction *function, SsaValue *value) {
    uint64_t cell;
    const SsaValue *start = ssa_is_operation(value, IR_SHL) ? value->operands[0] : NULL;
    if (!start || start->kind != SSA_ADDRESS || value->operands[1]->kind != SSA_CONSTANT ||
        !known_address(c, start->symbol, &cell))
        return;
    start->symbol->is_kept = true;
    cell += (uint64_t)start->offset;
    value->replacement = ssa_constant(function, value->bits, cell << value->operands[1]->constant);
}

void fold_pointers(const Compiler *c) {
    if (!c->pointer_reach)
        return;
    EACH_FUNCTION (function, c->module) {
        EACH (block, function->blocks)
            EACH (value, (*block)->values)
                fold_pointer(c, function, *value);
        ssa_tidy(function);
    }
}

bool fit_bytes(Compiler *c) {
    SsaModule *module = c->module;
    const Machine *machine = c->target->machine;
    const IrArray *memory = &machine->convention->memory->cells;
    if (shows_addresses(c) ||
        (module->cell_bits == memory->bits && module->address_bits == address_bits_of(machine)))
        return true;
    bool fits = pack_bytes(c);
    if (c->traits.is_big_endian && !swaps_bytes(c))
        module->order = memory->order;
    return fits;
}

void fit_accesses(const Compiler *c) {
    if (swaps_bytes(c))
        ssa_keep_little_endian(c->module, c->traits.word_bits);
    if (!shows_addresses(c))
        ssa_lower_cell_calls(c->module);
}
