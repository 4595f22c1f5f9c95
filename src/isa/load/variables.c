// Variables: state that lies in memory, at addresses that the loader hands out.
#include "isa/load/lower.h"
#include "isa/provision.h"

static void provide_number(Loader *loader, const char *name, uint64_t value) {
    PUSH(loader->arena, loader->machine->provisions,
         CLONE(loader->arena, Provision, name, BOUND_NONE, .offset = (int64_t)value));
}

// Makes its name an alias for its cells.
static void name_cells(Parser *p, Declaration *declaration, const Variable *variable) {
    Loader *loader = p->loader;
    Text text = text_of(arena_printf(p->arena, "%s.u%d[%s]", variable->memory->cells.name,
                                     variable->bits, wide_decimal(p->arena, variable->address)));
    Tokens tokens = lex_description(p->arena, p->diags, text, 0);
    EACH (token, tokens)
        token->span = declaration->name->span;
    Symbol *symbol = symbol_of(loader, declaration);
    symbol->kind = SYMBOL_ALIAS;
    symbol->alias =
        parse_expression(&(Parser){loader, p->arena, p->diags, tokens.items, &LAST(tokens)});
    const IrExpr *address = ir_const(p->arena, variable->memory->address_bits, variable->address);
    PUSH(p->arena, loader->machine->aliases,
         (Alias){symbol->name, ir_load(p->arena, &variable->memory->cells, variable->bits, address),
                 declaration->doc});
}

// Gives it the cells below `*end`.
static void place_variable(Loader *loader, Declaration *declaration, const Memory *memory,
                           uint64_t *end) {
    Parser p = {loader, loader->arena, loader->diags, declaration->name + 1, declaration->end};
    int bits = expect_width(&p);
    uint64_t cells = (uint64_t)(bits / memory->cells.bits);
    if (!at_end(&p))
        fail_expecting(&p, "the end of the declaration");
    if (bits % memory->cells.bits)
        fail_at(&p, declaration->name->span, "%d bits are no whole number of %d-bit cells", bits,
                memory->cells.bits);
    if (cells > *end)
        fail_at(&p, declaration->name->span, "there is no room for this below the other variables");
    declaration->progress = p.has_failed ? BROKEN : BUILT;
    if (p.has_failed)
        return;
    *end -= cells;
    Variable variable = {symbol_of(loader, declaration)->name,
                         declaration->doc,
                         memory,
                         *end,
                         bits,
                         declaration->category};
    PUSH(loader->arena, loader->machine->variables, variable);
    provide_number(loader, variable.name, variable.address);
    name_cells(&p, declaration, &variable);
}

void build_variables(Parser *p, Declaration *declaration) {
    Loader *loader = p->loader;
    take_token(p);
    expect_words(p, "in");
    const Memory *memory = expect_memory(p);
    expect_words(p, "below");
    uint64_t end =
        (uint64_t)expect_constant(p, "the address", 0, memory ? memory->cells.count : UINT32_MAX);
    EACH (item, loader->declarations) {
        Declaration *variable = *item;
        if (variable->kind->build != build_variable || variable->is_removed ||
            variable->progress > BUILDING)
            continue;
        if (p->has_failed)
            variable->progress = BROKEN;
        else
            place_variable(loader, variable, memory, &end);
    }
    Symbol *symbol = symbol_of(loader, declaration);
    symbol->kind = SYMBOL_CONST;
    symbol->number = end;
    provide_number(loader, symbol->name, end);
}

// All are placed together, so that their order does not depend on which is named first.
void build_variable(Parser *p, Declaration *declaration) {
    p->at = p->end;
    EACH (item, p->loader->declarations)
        if ((*item)->kind->build == build_variables && !(*item)->is_removed) {
            build_declaration(p->loader, *item);
            p->has_failed = declaration->progress != BUILT;
            return;
        }
    fail_at(p, declaration->name->span,
            "variables need a place, as in `variables BOTTOM in ram below 0x100`");
}
