// Writes the x86-64 code that goes into, between and out of blocks.
#include "sim/jit/x64/emitter.h"

static const int pin_registers[] = {RBX, RSI, RDI, R8, R9, R10, R11, R12, R13, R14};
static const X64Register preserved[] = {RBX, RBP, R12, R13, R14, R15};

// `leave` takes a site in RAX, and `miss` an address.
static void write_gateway(Writer *out, const char *origin, Linkage *linkage) {
    X64 x = {out, origin};
    const Pins *pins = &linkage->pins;
    linkage->enter = x64_here(&x);
    for (size_t i = 0; i < COUNT(preserved); i++)
        x64_push(&x, preserved[i]);
    x64_move(&x, 8, x64_register(RAX), x64_register(RDI));
    x64_move(&x, 8, x64_register(BUDGET), x64_register(RSI));
    x64_move_constant(&x, BASE, (uintptr_t)base_address(linkage));
    for (int i = 0; i < pins->count; i++)
        x64_move(&x, 8, x64_register(pin_registers[i]), slot_operand(linkage, pins->slots[i]));
    x64_jump_through(&x, x64_register(RAX));

    linkage->miss = x64_here(&x);
    x64_move(&x, 8, slot_operand(linkage, linkage->machine->pc->var.index), x64_register(RAX));
    x64_move_constant(&x, RAX, (uint64_t)COMPUTED_SITE);
    linkage->leave = x64_here(&x);
    for (int i = 0; i < pins->count; i++)
        x64_move(&x, 8, slot_operand(linkage, pins->slots[i]), x64_register(pin_registers[i]));
    x64_move(&x, 8, x64_register(RDX), x64_register(BUDGET));
    for (size_t i = COUNT(preserved); i--;)
        x64_pop(&x, preserved[i]);
    x64_return(&x);
}

static void spend_steps(X64 *x, int steps) {
    x64_arithmetic_immediate(x, X64_SUB, 8, x64_register(BUDGET), (uint64_t)steps);
}

static void emit_computed_exit(Emitter *e, const Path *path, Place target, uint64_t possible) {
    X64 *x = &e->x;
    emit_load(e, RAX, target);
    spend_steps(x, path->steps);
    x64_jump(x, X64_S, e->linkage->miss);
    int alignment = 1 << e->linkage->alignment_bits, scale = 8 / alignment;
    _Static_assert(JUMP_CACHE_SIZE == 1 << 16, "the index is a 16-bit register");
    x64_zero_extend(x, RCX, 2, x64_register(RAX));
    if (possible % (uint64_t)alignment)
        x64_arithmetic_immediate(x, X64_AND, 4, x64_register(RCX), (uint32_t)-alignment);
    x64_load_address(x, 8, RDX, x64_near(e->linkage->jumps));
    x64_arithmetic(x, X64_CMP, 8, x64_register(RAX), x64_indexed(RDX, RCX, scale, 0));
    x64_jump(x, X64_NE, e->linkage->miss);
    x64_jump_through(x, x64_indexed(RDX, RCX, scale, offsetof(JumpCache, code)));
}

static void emit_link(X64 *x, const void *target) {
    size_t jump = x64_jump_ahead(x, X64_NS);
    if (target)
        x64_aim(x, jump, target);
}

static void write_link(Writer *out, const char *origin, const void *target) {
    emit_link(&(X64){out, origin}, target);
}

void emit_exit(Emitter *e, Path *path, Place target, uint64_t possible) {
    X64 *x = &e->x;
    if (path->exit == EXIT_COMPUTED) {
        emit_computed_exit(e, path, target, possible);
        return;
    }
    spend_steps(x, path->steps);
    if (path->exit == EXIT_TO_START) {
        x64_jump(x, X64_NS, x->origin);
    } else if (path->exit != EXIT_TO_INTERPRETER) {
        path->link = x64_here(x);
        emit_link(x, NULL);
    }
    x64_move_constant(x, RAX, (uint64_t)path->site);
    x64_jump(x, X64_ALWAYS, e->linkage->leave);
}

uint32_t temporary_registers(const Linkage *linkage) {
    uint32_t temporaries = 1U << RCX | 1U << RDX;
    for (size_t i = (size_t)linkage->pins.count; i < COUNT(pin_registers); i++)
        temporaries |= 1U << pin_registers[i];
    return temporaries;
}

const Host x64_host = {COUNT(pin_registers), pin_registers,   write_gateway,
                       x64_write_block,      x64_write_draft, write_link};
