// Declarations of registers, flags and their other names.
#include "isa/load/lower.h"

enum { MAX_FILE_REGISTERS = 4096, MAX_REGISTERS = 1 << 16 };

typedef struct {
    Register model;
    size_t count; // 0: not a file
    bool is_pc;
    Tokens names;
} RegisterPlan;

Register *add_register(Loader *loader, Register model, const char *name) {
    Register *reg = arena_copy(loader->arena, &model, sizeof model);
    reg->var.name = name;
    reg->var.storage = IR_GLOBAL;
    reg->var.index = (int)loader->registers.count;
    PUSH(loader->arena, loader->registers, reg);
    PUSH(loader->arena, loader->machine->registers, reg);
    PUSH(loader->arena, loader->register_names, (Strings){0});
    return reg;
}

static void name_register(Loader *loader, Symbol *symbol, Register *reg) {
    if (!symbol)
        return;
    symbol->kind = SYMBOL_REGISTER;
    symbol->reg = reg;
    PUSH(loader->arena, loader->register_names.items[reg->var.index], symbol->name);
}

static void set_program_counter(Parser *p, void *plan) {
    Loader *loader = p->loader;
    ((RegisterPlan *)plan)->is_pc = true;
    if (loader->machine->pc || ((RegisterPlan *)plan)->count)
        fail_at(p, span_since(p, p->at - 2), "only one register can be the program counter");
    if (accept_words(p, "in")) {
        const Symbol *symbol = expect_symbol(p, SYMBOL_SPACE, "memory");
        loader->fetch_space = symbol ? symbol->space : NULL;
    }
}

static void set_names(Parser *p, void *context) {
    RegisterPlan *plan = context;
    const Token *first = peek(p);
    do {
        if (peek(p)->kind != TOKEN_NAME)
            fail_expecting(p, "a register's name");
        Tokens run = take_run(p);
        EACH (name, run)
            PUSH(p->loader->scratch, plan->names, *name);
    } while (plan->names.count <= plan->count &&
             !(plan->names.count == plan->count && token_is(peek_ahead(p, 1), "hidden")) &&
             accept_words(p, ","));
    if (plan->names.count != plan->count)
        fail_at(p, span_since(p, first), "these are %zu names for %zu registers", plan->names.count,
                plan->count);
}

static RegisterPlan parse_plan(Parser *p, const Declaration *declaration) {
    static const Setting attributes[] = {{"program counter", set_program_counter},
                                         FLAG_SETTING("hidden", RegisterPlan, model.is_hidden),
                                         {"named", set_names},
                                         {0}};
    RegisterPlan plan = {{.var = {.bits = 1, .span = declaration->name->span},
                          .is_flag = token_is(declaration->keyword, "flag"),
                          .doc = declaration->doc}};
    take_token(p);
    if (accept_words(p, "[")) {
        plan.count = (size_t)expect_constant(p, "the number of registers", 1, MAX_FILE_REGISTERS);
        expect_words(p, "]");
    }
    while (!plan.count && accept_words(p, ","))
        expect_name(p, "a name");
    IrVar *var = &plan.model.var;
    if (!plan.model.is_flag)
        var->bits = expect_width(p);
    if (accept_words(p, "="))
        var->initial = expect_bits(p, "the value at reset", var->bits);
    parse_attributes(p, attributes, &plan);
    return plan;
}

static void add_file(Loader *loader, Declaration *declaration, const RegisterPlan *plan) {
    Arena *arena = loader->arena;
    Symbol *file = symbol_of(loader, declaration);
    const IrVar **variables = NEW_ARRAY(arena, const IrVar *, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        Register *reg =
            add_register(loader, plan->model, arena_printf(arena, "%s%zu", file->name, i));
        variables[i] = &reg->var;
        const Token *second = i < plan->names.count ? &plan->names.items[i] : NULL;
        if (second && !token_is(second, "_") && !token_is(second, reg->var.name)) {
            const char *name = text_copy(arena, second->text);
            name_register(loader, add_symbol(loader, declaration, name, second->span), reg);
            PUSH(arena, loader->machine->aliases,
                 (Alias){name, CLONE(arena, IrExpr, IR_VAR, reg->var.bits, .var = &reg->var)});
        }
        name_register(loader, add_symbol(loader, declaration, reg->var.name, reg->var.span), reg);
    }
    file->kind = SYMBOL_ARRAY;
    file->array = CLONE(arena, IrArray, .name = file->name, .kind = IR_REGISTERS,
                        .bits = plan->model.var.bits, .count = plan->count, .variables = variables,
                        .span = declaration->name->span);
}

void build_register(Parser *p, Declaration *declaration) {
    Loader *loader = p->loader;
    RegisterPlan plan = parse_plan(p, declaration);
    if (loader->registers.count + MAX(plan.count, 1) > MAX_REGISTERS) {
        fail_at(p, declaration->name->span,
                "a machine has at most %d registers; use a `memory` for so many", MAX_REGISTERS);
        plan.count = MIN(plan.count, 1);
    }
    // The names of a broken file's registers are unknown, and so may be the program counter.
    loader->has_lost_declarations |= p->has_failed && (plan.count || !loader->machine->pc);
    if (plan.count) {
        add_file(loader, declaration, &plan);
        return;
    }
    Symbol *symbol = symbol_of(loader, declaration);
    name_register(loader, symbol, add_register(loader, plan.model, symbol->name));
    if (plan.is_pc)
        loader->machine->pc = symbol->reg;
}

static const Register *add_hidden(Loader *loader, const char *name, int bits) {
    return add_register(loader, (Register){.var.bits = bits, .is_hidden = true}, name);
}

void complete_registers(Loader *loader) {
    Machine *machine = loader->machine;
    const Memory *code = machine->code;
    if (loader->fetch_space && !loader->fetch_space->is_view)
        machine->code = code = loader->fetch_space->memory;
    int bank_bits = code->bank_cells ? bits_needed(code->bank_address + code->bank_cells - 1) : 0;
    machine->pc_bits = machine->pc ? machine->pc->var.bits : MAX(code->address_bits, bank_bits);
    machine->clock = add_hidden(loader, "cycles", 64);
    if (loader->uses_delay_slots) {
        machine->delay_pending = add_hidden(loader, "delay_pending", 1);
        machine->delay_target = add_hidden(loader, "delay_target", machine->pc_bits);
    }
}

void build_hardwire(Parser *p, Declaration *declaration) {
    const Symbol *symbol = expect_symbol(p, SYMBOL_REGISTER, "register");
    if (!symbol)
        return;
    if (symbol->reg == p->loader->machine->pc)
        fail_at(p, declaration->name->span, "the program counter cannot be hard-wired");
    IrVar *var = &symbol->reg->var;
    expect_words(p, "=");
    var->initial = expect_bits(p, "the value", var->bits);
    var->is_fixed = !p->has_failed;
}

void build_alias(Parser *p, Declaration *declaration) {
    Loader *loader = p->loader;
    take_token(p);
    expect_words(p, "=");
    const Node *node = parse_expression(p);
    if (p->has_failed)
        return;
    const IrVar *whole = NULL;
    const IrExpr *value = lower_alias(loader, node, &whole);
    p->has_failed = !value;
    Symbol *symbol = symbol_of(loader, declaration);
    if (whole) {
        name_register(loader, symbol, loader->registers.items[whole->index]);
    } else if (value) {
        symbol->kind = SYMBOL_ALIAS;
        symbol->alias = node;
    }
    PUSH(p->arena, loader->machine->aliases, (Alias){symbol->name, value, declaration->doc});
}
