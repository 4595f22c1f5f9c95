// Whether a machine can host C. The back end is given a function with all that C needs, so that
// this can never disagree with it.
#include "codegen/accumulator/accumulator.h"
#include "codegen/lacks.h"
#include "ir/ssa/builder.h"

enum { C_CELL_BITS = 8 };

typedef struct {
    SsaBuilder b;
    int bits;
    SsaValue *x, *y, *pointer;
} Sampler;

static SsaAccess access_of(int bits, bool is_signed) {
    return (SsaAccess){bits, is_signed, true, (uint16_t)(bits / C_CELL_BITS)};
}

static void keep(Sampler *s, SsaValue *value) {
    ssa_store(&s->b, value, s->pointer, access_of(s->bits, false));
}

static void add_operations(Sampler *s) {
    SsaBuilder *b = &s->b;
    for (IrOp op = IR_ADD; op <= IR_ASHR; op++)
        keep(s, ssa_binary(b, op, s->x, s->y));
    for (IrOp op = IR_EQ; op <= IR_SLE; op++)
        keep(s, ssa_select(b, ssa_binary(b, op, s->x, s->y), s->x, s->y));
    keep(s, ssa_constant(b->function, s->bits, 0x9E3779B97F4A7C15));
}

static void add_accesses(Sampler *s, SsaSymbol *symbol) {
    SsaBuilder *b = &s->b;
    for (int bits = C_CELL_BITS; bits <= s->bits; bits *= 2) {
        keep(s, ssa_load(b, s->bits, s->pointer, access_of(bits, true)));
        ssa_store(b, s->x, s->pointer, access_of(bits, false));
    }
    keep(s, ssa_slot_address(b->function, s->bits,
                             ssa_new_slot(b->function, 64, (uint64_t)s->bits / C_CELL_BITS), 0));
    keep(s, ssa_address(b->function, s->bits, symbol, 0));
}

static void add_sample(SsaModule *module) {
    static const SsaSignature no_arguments;
    SsaSymbol *symbol = ssa_symbol(module, "sample", SSA_PUBLIC);
    SsaFunction *function = ssa_define_function(module, symbol);
    symbol->is_kept = true;
    Sampler s = {{function, ssa_new_block(function)}, module->address_bits};
    s.x = ssa_parameter(&s.b, (SsaPort){s.bits});
    s.y = ssa_parameter(&s.b, (SsaPort){s.bits});
    s.pointer = ssa_parameter(&s.b, (SsaPort){s.bits});
    add_operations(&s);
    add_accesses(&s, symbol);
    SsaSymbol *other = ssa_symbol(module, "other", SSA_PUBLIC);
    ssa_call(&s.b, ssa_address(function, s.bits, other, 0), &no_arguments, NULL, NULL);
    ssa_call(&s.b, s.pointer, &no_arguments, NULL, NULL);
    SsaBlock *stop = ssa_new_block(function), *back = ssa_new_block(function);
    ssa_branch(&s.b, ssa_with_constant(&s.b, IR_EQ, s.x, 0), stop, back);
    s.b.block = stop;
    ssa_add(&s.b, SSA_HALT, 0, s.y, NULL);
    s.b.block = back;
    ssa_return(&s.b, NULL);
    ssa_tidy(function);
}

const char *codegen_obstacle_to_c(Arena *arena, const Machine *machine) {
    const IrArray *memory = &machine->convention->memory->cells;
    if (memory->bits < C_CELL_BITS)
        return arena_printf(arena, "data memory with cells of at least 8 bits, where `%s` has %d",
                            memory->name, memory->bits);
    if (memory->order == ORDER_MIXED && !has_virtual_registers(machine->convention))
        return arena_printf(arena, "little-endian or big-endian data memory, which `%s` is not",
                            memory->name);
    return NULL;
}

static void add_once(Arena *arena, Strings *lacks, const char *what) {
    EACH (lack, *lacks)
        if (!strcmp(*lack, what))
            return;
    PUSH(arena, *lacks, what);
}

static void try_sample(Arena *arena, Diags *diags, const Machine *machine, SsaModule *module,
                       CVerdict *verdict) {
    Strings lacks = {0};
    module->goal = SSA_AS_WRITTEN;
    add_sample(module);
    codegen(arena, diags, machine, module,
            &(CodegenOptions){.is_unit = true, .is_part = true, .lacks = &lacks});
    const Target *target = target_analyse(arena, machine);
    if (!target->jumps.count) // the stages that need these may not have run
        add_once(arena, &lacks, LACKS_JUMP);
    if (!target->returns.count)
        add_once(arena, &lacks, machine->convention->link ? LACKS_LINKED_RETURN : LACKS_RETURN);
    EACH (lack, lacks)
        PUSH(arena, verdict->lacks, arena_printf(arena, "an instruction that %s", *lack));
    if (lacks.count && (target->word_bits < 16 || !target->jumps.count))
        PUSH(arena, verdict->lacks,
             "or else a convention with `virtual registers`, which asks less of a CPU");
    verdict->writes = target->byte_writers.count || machine->convention->texts[TEXT_PUT].length;
    verdict->reads = target->byte_readers.count || machine->convention->texts[TEXT_GET].length;
}

CVerdict codegen_verdict_on_c(Arena *arena, const Machine *machine, const CodegenOptions *options) {
    CVerdict verdict = {0};
    if (!machine->convention)
        PUSH(arena, verdict.lacks, "a `convention` block");
    if (!machine->pc)
        PUSH(arena, verdict.lacks, "a register that is the `program counter`");
    if (!machine->convention || !machine->pc)
        return verdict;
    Diags unseen = {&(Sources){arena}};
    SsaModule *module = codegen_new_module(arena, &unseen, machine, (Span){0});
    codegen_count_bytes(module, machine);
    const char *obstacle = codegen_obstacle_to_c(arena, machine);
    if (obstacle)
        PUSH(arena, verdict.lacks, obstacle);
    else if (has_virtual_registers(machine->convention))
        verdict = accumulator_verdict(
            accumulator_open(&(Compiler){arena, &unseen, module, .options = options}, machine));
    else
        try_sample(arena, &unseen, machine, module, &verdict);
    return verdict;
}
