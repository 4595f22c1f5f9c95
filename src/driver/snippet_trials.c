// Tries each routine of a convention: a small program calls it, and the simulator runs that a step
// at a time.
#include <inttypes.h>

#include "asm/asm.h"
#include "driver/snippets.h"
#include "ir/ssa/builder.h"
#include "link/link.h"
#include "sim/sim.h"

enum { MOST_STEPS = 200000, EDGE_COUNT = 12 }; // the steps are for one call

static const char BYTES[] = "A\n\x80\xFF";

typedef struct {
    Arena *arena;
    Diags *diags;
    const Machine *machine;
    const Convention *convention;
    const CodegenOptions *options;
    ConventionText text;

    SsaBuilder b;
    int bits;
    const char *input;
    Writer output;
    Sim *sim;
    const ProgramSymbol *caller, *routine;
    bool has_failed;
} Trier;

static bool fail(Trier *t, const char *what) {
    if (!t->has_failed)
        diag_error(t->diags, t->convention->texts[t->text], "the code for `%s` %s",
                   text_meanings[t->text].words, what);
    t->has_failed = true;
    return false;
}

// ---- The programs

static SsaValue *request(Trier *t, IrService service, int bits, SsaValue *operand) {
    SsaValue *value = ssa_add(&t->b, SSA_HOST, bits, operand, NULL);
    value->service = service;
    return value;
}

// Unless the test holds, the program runs for ever.
static void go_on_if(Trier *t, SsaValue *test) {
    SsaBlock *rest = ssa_new_block(t->b.function), *stuck = ssa_new_block(t->b.function);
    ssa_branch(&t->b, test, rest, stuck);
    t->b.block = stuck;
    ssa_jump(&t->b, stuck);
    t->b.block = rest;
}

static void write_bytes(Trier *t) {
    for (const char *byte = BYTES; *byte; byte++)
        request(t, IR_PUT_BYTE, 0, ssa_constant(t->b.function, 8, (uint8_t)*byte));
}

static void read_bytes(Trier *t) {
    enum { BITS = 16 };
    for (const char *byte = t->input; *byte; byte++)
        go_on_if(t, ssa_with_constant(&t->b, IR_EQ, request(t, IR_GET_BYTE, BITS, NULL),
                                      (uint8_t)*byte));
    if (!*t->input)
        go_on_if(t, ssa_with_constant(&t->b, IR_NE, request(t, IR_GET_BYTE, BITS, NULL),
                                      bit_mask(BITS)));
}

// The trial puts its own operands in the registers.
static void operate_for_ever(Trier *t) {
    SsaFunction *function = t->b.function;
    int cells = t->bits / t->convention->memory->cells.bits;
    SsaAccess access = {t->bits, .is_volatile = true, .alignment = (uint16_t)(cells & -cells)};
    SsaValue *address = ssa_slot_address(
        function, t->bits, ssa_new_slot(function, (uint64_t)cells, access.alignment), 0);
    SsaBlock *round = ssa_new_block(function);
    ssa_jump(&t->b, round);
    t->b.block = round;
    SsaValue *a = ssa_load(&t->b, t->bits, address, access);
    SsaValue *b = ssa_load(&t->b, t->bits, address, access);
    ssa_store(&t->b, ssa_binary(&t->b, text_meanings[t->text].op, a, b), address, access);
    ssa_jump(&t->b, round);
    t->b.block = ssa_new_block(function);
}

static int read_input(void *context) {
    Trier *t = context;
    return *t->input ? (uint8_t)*t->input++ : CONSOLE_END;
}

static bool start(Trier *t, void (*write_body)(Trier *), Diags *unseen) {
    SsaModule *module = codegen_new_module(t->arena, unseen, t->machine, (Span){0});
    if (!module)
        return false;
    module->goal = SSA_AS_WRITTEN;
    module->entry = ssa_symbol(module, "snippet_trial", SSA_PRIVATE);
    SsaFunction *function = ssa_define_function(module, module->entry);
    t->b = (SsaBuilder){function, ssa_new_block(function)};
    t->bits = module->address_bits;
    if (write_body)
        write_body(t);
    ssa_add(&t->b, SSA_HALT, 0, ssa_constant(function, t->bits, 0), NULL);
    ssa_tidy(function);

    CodegenOptions options = *t->options;
    options.is_first = true;
    AsmInput input = {.code = codegen(t->arena, unseen, t->machine, module, &options)};
    const Object *object = input.code ? assemble(t->arena, unseen, t->machine, &input, 1,
                                                 &(AsmOptions){.keeps_symbols = true})
                                      : NULL;
    const Program *program = object ? link_program(t->arena, unseen, t->machine, object) : NULL;
    if (!program)
        return false;
    t->caller = program_find_symbol(program, text_of("snippet_trial"));
    t->routine = program_find_symbol(program, text_of(text_meanings[t->text].label));
    t->output = writer_in_memory(t->arena);
    t->sim = sim_new(t->arena, unseen, t->machine, program,
                     CLONE(t->arena, SimOptions, ENGINE_INTERP, {&t->output, read_input, t}));
    return t->sim;
}

// ---- Running them

static bool is_in(const Trier *t, const ProgramSymbol *symbol) {
    return sim_register(t->sim, t->machine->pc) - symbol->value < symbol->size;
}

// Gives the stack pointer as it last was in the caller. False if the run ends first.
static bool run_into(Trier *t, const ProgramSymbol *symbol, uint64_t *stack_pointer) {
    for (int steps = 0; !is_in(t, symbol); steps++) {
        if (is_in(t, t->caller))
            *stack_pointer = sim_register(t->sim, t->convention->stack_pointer);
        if (steps == MOST_STEPS || sim_run(t->sim, 1).reason != STOP_STEP_LIMIT)
            return false;
    }
    return true;
}

static uint64_t mark_of(const Register *reg) {
    return random_next(&(uint64_t){(uint64_t)reg->var.index}) & bit_mask(reg->var.bits);
}

// Follows one call, and sees that it keeps what it must. `operands` may be NULL.
static bool follow_call(Trier *t, const uint64_t *operands) {
    const Convention *convention = t->convention;
    uint64_t stack_pointer = 0, kept[MAX_CONVENTION_REGISTERS] = {0};
    if (!run_into(t, t->routine, &stack_pointer))
        return false;
    for (size_t i = 0; operands && i < 2; i++)
        sim_set_register(t->sim, convention->arguments.items[i], operands[i]);
    EACH (reg, convention->preserved) {
        kept[reg - convention->preserved.items] = sim_register(t->sim, *reg);
        sim_set_register(t->sim, *reg, mark_of(*reg));
    }
    if (!run_into(t, t->caller, &(uint64_t){0}))
        return fail(t, "does not return, or takes too long");
    EACH (reg, convention->preserved) {
        if (sim_register(t->sim, *reg) != mark_of(*reg))
            return fail(
                t, arena_printf(t->arena, "changes `%s`, which is `preserved`", (*reg)->var.name));
        sim_set_register(t->sim, *reg, kept[reg - convention->preserved.items]);
    }
    return sim_register(t->sim, convention->stack_pointer) == stack_pointer ||
           fail(t, "does not leave the stack pointer as it was");
}

static bool halts(Trier *t) {
    return sim_run(t->sim, MOST_STEPS).reason == STOP_HALT;
}

static void try_operands(Trier *t, uint64_t a, uint64_t b) {
    IrOp op = text_meanings[t->text].op;
    bool overflows = a == (uint64_t)1 << (t->bits - 1) && b == bit_mask(t->bits);
    if ((op != IR_MUL && (!b || overflows)) || t->has_failed || !follow_call(t, (uint64_t[]){a, b}))
        return;
    uint64_t result = sim_register(t->sim, t->convention->results.items[0]);
    uint64_t right = ir_apply(op, t->bits, t->bits, a, b);
    if (result != right)
        fail(t, arena_printf(t->arena,
                             "gives 0x%" PRIX64 " for 0x%" PRIX64 " and 0x%" PRIX64
                             ", where 0x%" PRIX64 " is right",
                             result, a, b, right));
}

static void try_operation(Trier *t) {
    uint64_t sign = (uint64_t)1 << (t->bits - 1), seed = 1, mask = bit_mask(t->bits);
    uint64_t edges[EDGE_COUNT] = {0,        1,    2,        7,        10,       255,
                                  sign - 1, sign, sign + 1, mask - 6, mask - 1, mask};
    for (int i = 0; i < EDGE_COUNT * EDGE_COUNT; i++) {
        try_operands(t, edges[i / EDGE_COUNT], edges[i % EDGE_COUNT]);
        uint64_t a = random_next(&seed) & mask;
        try_operands(t, a, (random_next(&seed) & mask) >> i % t->bits);
    }
}

static void try_put(Trier *t) {
    if (!has_virtual_registers(t->convention))
        follow_call(t, NULL);
    halts(t);
    if (strcmp(writer_string(&t->output), BYTES) != 0)
        fail(t, "does not write the bytes that it is given");
}

static void try_get(Trier *t) {
    bool is_at_end = !*t->input; // there it may wait for ever
    if (!has_virtual_registers(t->convention) && !is_at_end)
        follow_call(t, NULL);
    if (halts(t) == is_at_end)
        fail(t, is_at_end ? "does not give all ones at the end of the input"
                          : "does not give the bytes of the input");
}

static void try_halt(Trier *t) {
    if (!halts(t))
        fail(t, "does not stop the machine");
}

static void try_with(Trier *t, void (*write_body)(Trier *), void (*judge)(Trier *),
                     const char *input) {
    t->input = input;
    Diags unseen = {t->diags->sources};
    if (t->has_failed)
        return;
    if (start(t, write_body, &unseen)) {
        judge(t);
        sim_free(t->sim);
    } else {
        diag_warning(t->diags, t->convention->texts[t->text], "this code could not be tried: %s",
                     unseen.kept.items[0].message.text);
    }
}

bool try_snippets(Arena *arena, Diags *diags, const Machine *machine,
                  const CodegenOptions *options) {
    // The other trials rely on halting.
    static const ConventionText order[] = {
        TEXT_HALT,   TEXT_PUT,       TEXT_GET,           TEXT_MULTIPLY,
        TEXT_DIVIDE, TEXT_REMAINDER, TEXT_SIGNED_DIVIDE, TEXT_SIGNED_REMAINDER};
    for (size_t i = 0; i < COUNT(order); i++) {
        Trier t = {arena, diags, machine, machine->convention, options, order[i]};
        if (!machine->convention->texts[t.text].length)
            continue;
        if (t.text == TEXT_HALT) {
            try_with(&t, NULL, try_halt, "");
        } else if (t.text == TEXT_PUT) {
            try_with(&t, write_bytes, try_put, "");
        } else if (t.text == TEXT_GET) {
            try_with(&t, read_bytes, try_get, BYTES);
            try_with(&t, read_bytes, try_get, "");
        } else {
            try_with(&t, operate_for_ever, try_operation, "");
        }
        if (t.has_failed)
            return false;
    }
    return true;
}
