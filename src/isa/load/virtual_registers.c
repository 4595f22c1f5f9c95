#include "isa/load/virtual_registers.h"

#include <inttypes.h>

enum { FEWEST_WORDS = 16, USUAL_STACK_SHARE = 8 }; // an eighth of the room for globals

// A word is as wide as the narrowest register. One of twice that can hold a pointer.
static int word_of_registers(Parser *p, const Convention *convention) {
    int word = IR_MAX_BITS, cell = convention->memory->cells.bits;
    if (!convention->registers.count || convention->registers.count > MAX_ACCUMULATORS)
        fail_at(p, convention->span,
                "with virtual registers, list 1 to %d real ones, as in `registers A, X`",
                MAX_ACCUMULATORS);
    EACH (reg, convention->registers)
        word = MIN(word, (*reg)->var.bits);
    EACH (item, convention->registers) {
        const Register *reg = *item;
        if (reg->var.is_fixed || reg == p->loader->machine->pc ||
            reg == convention->stack_pointer || reg == convention->link)
            fail_at(p, convention->span, "`%s` is not free to be one of the `registers`",
                    reg->var.name);
        if (reg->var.bits != word && reg->var.bits != 2 * word)
            fail_at(p, convention->span, "`%s` has %d bits, but the `registers` must have %d or %d",
                    reg->var.name, reg->var.bits, word, 2 * word);
    }
    if (word % cell)
        fail_at(p, convention->span, "a register of %d bits is no whole number of %d-bit cells",
                word, cell);
    return word;
}

// The stack in software takes the top of the room for globals.
static void take_stack(Parser *p, Convention *convention) {
    uint64_t room = convention->last_global + 1 - convention->first_global;
    uint64_t size = convention->stack_size ? convention->stack_size : room / USUAL_STACK_SHARE;
    if (size >= room)
        fail_at(p, convention->span,
                "the stack is taken from the room for globals, which has only %" PRIu64 " cells",
                room);
    convention->virtuals.stack_end = convention->last_global + 1;
    convention->last_global -= MIN(size, room - 1);
    convention->stack_size = 0;
}

void settle_virtual_registers(Parser *p, Convention *convention, Span line) {
    if (!convention->memory)
        return;
    VirtualRegisters *virtuals = &convention->virtuals;
    virtuals->word_bits = word_of_registers(p, convention);
    uint64_t needed =
        FEWEST_WORDS * (uint64_t)(virtuals->word_bits / convention->memory->cells.bits);
    if (virtuals->last + 1 - virtuals->first < needed)
        fail_at(p, line, "the virtual registers need at least %" PRIu64 " cells", needed);
    if (virtuals->last >= convention->memory->cells.count)
        fail_at(p, line, "these addresses lie outside `%s`", convention->memory->cells.name);
    if (virtuals->first <= convention->last_global && convention->first_global <= virtuals->last)
        fail_at(p, line, "the virtual registers cannot lie among the globals");
    if (convention->frame_pointer || convention->arguments.count || convention->results.count ||
        convention->preserved.count)
        fail_at(p, line,
                "arguments and results lie in the virtual registers, so no real register can be "
                "given a role");
    take_stack(p, convention);
}
