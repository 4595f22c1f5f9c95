// The `convention` block.
#include "isa/convention.h"

#include "isa/load/loader.h"

typedef struct {
    Convention *convention;
    VEC(const Register *) listed;
} Plan;

// A register, a range of them, or a file.
static void parse_register_run(Parser *p, Plan *plan) {
    const Machine *machine = p->loader->machine;
    const Token *start = peek(p);
    const Symbol *file = map_get(&p->loader->symbols, start->text);
    if (file && file->kind == SYMBOL_ARRAY && file->array->kind == IR_REGISTERS) {
        take_token(p);
        for (size_t i = 0; i < file->array->count; i++)
            PUSH(p->arena, plan->listed,
                 machine->registers.items[file->array->variables[i]->index]);
        return;
    }
    const Register *first = expect_register(p);
    const Register *last = accept_words(p, "..") ? expect_register(p) : first;
    if (!first || !last)
        return;
    if (last->var.index < first->var.index)
        fail_at(p, span_since(p, start), "a range of registers starts with the one declared first");
    for (int i = first->var.index; i <= last->var.index; i++)
        PUSH(p->arena, plan->listed, machine->registers.items[i]);
}

static void set_registers(Parser *p, void *plan) {
    do
        parse_register_run(p, plan);
    while (accept_words(p, ","));
}

static const Register *expect_writable(Parser *p) {
    const Register *reg = expect_register(p);
    if (reg && (reg->var.is_fixed || reg == p->loader->machine->pc))
        fail_at(p, p->at[-1].span, "`%s` cannot hold an address of the compiler's choice",
                reg->var.name);
    return reg;
}

static void set_stack_pointer(Parser *p, void *plan) {
    Convention *convention = ((Plan *)plan)->convention;
    const Register *reg = convention->stack_pointer = expect_writable(p);
    if (!reg)
        return;
    convention->sets_stack_pointer = accept_words(p, "=");
    convention->stack_start = reg->var.initial;
    if (convention->sets_stack_pointer)
        convention->stack_start =
            (uint64_t)expect_constant(p, "the stack's start", 0, bit_mask(reg->var.bits));
    else if (!reg->var.initial)
        fail_at(p, p->at[-1].span,
                "`%s` is 0 at reset; say where the stack starts, as in `stack pointer %s = 0x8000`",
                reg->var.name, reg->var.name);
}

static void set_link(Parser *p, void *plan) {
    ((Plan *)plan)->convention->link = expect_writable(p);
}

static void set_globals(Parser *p, void *plan) {
    Convention *convention = ((Plan *)plan)->convention;
    convention->memory = expect_memory(p);
    Wide last = convention->memory->cells.count - 1;
    expect_words(p, "at");
    convention->first_global = (uint64_t)expect_constant(p, "the first address", 0, last);
    expect_words(p, "..");
    convention->last_global =
        (uint64_t)expect_constant(p, "the last address", convention->first_global, last);
}

static bool is_free(const Machine *machine, const Convention *convention, const Register *reg) {
    EACH (taken, convention->registers)
        if (*taken == reg)
            return false;
    return !reg->var.is_fixed && reg != machine->pc && reg != convention->stack_pointer &&
           reg != convention->link;
}

static void keep_free_registers(Parser *p, const Plan *plan) {
    Convention *convention = plan->convention;
    EACH (reg, plan->listed) {
        const IrVar *first = &plan->listed.items[0]->var, *var = &(*reg)->var;
        if (var->bits != first->bits)
            fail_at(p, convention->span,
                    "the `registers` must have one width, but `%s` has %d bits "
                    "and `%s` has %d",
                    first->name, first->bits, var->name, var->bits);
        if (convention->registers.count < MAX_CONVENTION_REGISTERS &&
            is_free(p->loader->machine, convention, *reg))
            PUSH(p->arena, convention->registers, *reg);
    }
    if (convention->registers.count < MIN_CONVENTION_REGISTERS)
        fail_at(p, convention->span,
                "the compiler needs at least %d registers besides the stack "
                "pointer and the link register; list them, as in `registers R0..R5`",
                MIN_CONVENTION_REGISTERS);
}

void build_convention(Parser *p, Declaration *declaration) {
    static const Setting settings[] = {
        {"registers", set_registers},
        {"stack pointer", set_stack_pointer},
        {"link register", set_link},
        {"globals in", set_globals},
        {0},
    };
    Convention *convention = CLONE(p->arena, Convention, .span = declaration->keyword->span);
    Plan plan = {convention};
    parse_settings(p, settings, &plan);
    if (!convention->stack_pointer)
        fail_at(p, convention->span, "a convention needs a line such as `stack pointer SP`");
    if (!convention->memory)
        fail_at(p, convention->span,
                "a convention needs a line such as `globals in ram at 0x1000..0x1FFF`");
    if (convention->link == convention->stack_pointer)
        fail_at(p, convention->span, "the link register cannot be the stack pointer");
    keep_free_registers(p, &plan);
    p->loader->machine->convention = convention;
}
