// Declarations of memories and views.
#include "isa/load/loader.h"

static void set_little(Parser *p, void *memory) {
    expect_words(p, "endian");
    ((Memory *)memory)->cells.order = ORDER_LITTLE;
}

static void set_big(Parser *p, void *memory) {
    expect_words(p, "endian");
    ((Memory *)memory)->cells.order = ORDER_BIG;
}

static void set_mixed(Parser *p, void *memory) {
    expect_words(p, "endian");
    ((Memory *)memory)->cells.order = ORDER_MIXED;
}

static void set_banks(Parser *p, void *context) {
    Memory *memory = context;
    expect_words(p, "of");
    memory->bank_cells = (uint64_t)expect_constant(p, "a bank's size", 1, memory->cells.count);
    expect_words(p, "at");
    memory->bank_address =
        (uint64_t)expect_constant(p, "the address", 0, MAX_MEMORY_CELLS - memory->bank_cells);
}

static void set_image_cells(Parser *p, void *context) {
    Memory *memory = context;
    expect_words(p, "up to");
    memory->image_cells =
        (uint64_t)expect_constant(p, "an image's size", memory->cells.count, MAX_MEMORY_CELLS);
}

// `: N cells of N bits`, and what may follow a comma.
static Memory *parse_shape(Parser *p, const Declaration *declaration) {
    static const Setting attributes[] = {
        {"little", set_little},      {"big", set_big},
        {"mixed", set_mixed},        {"banks", set_banks},
        {"images", set_image_cells}, {0},
    };
    Memory *memory = CLONE(p->arena, Memory, .doc = declaration->doc);
    memory->cells.name = symbol_of(p->loader, declaration)->name;
    memory->cells.span = declaration->name->span;
    expect_words(p, ":");
    memory->cells.count = (uint64_t)expect_constant(p, "the number of cells", 1, MAX_MEMORY_CELLS);
    expect_words(p, "cells of");
    memory->cells.bits = (int)expect_constant(p, "a cell's width", 1, IR_MAX_BITS);
    if (!accept_words(p, "bit"))
        expect_words(p, "bits");
    memory->address_bits = bits_needed(memory->cells.count - 1);
    parse_attributes(p, attributes, memory);
    return memory;
}

// The first line that covers an address applies.
static bool is_hidden(const Space *space, Handler handler) {
    enum { MOST_COMPARED = 256 };
    for (size_t i = 0; i < MIN(space->handlers.count, MOST_COMPARED); i++) {
        const Handler *earlier = &space->handlers.items[i];
        if (earlier->first <= handler.first && earlier->last >= handler.last &&
            earlier->reads >= handler.reads && earlier->writes >= handler.writes)
            return true;
    }
    return false;
}

void parse_handler(Parser *p, void *context) {
    Space *space = context;
    const Token *first = peek(p);
    Handler handler = {.reads = !accept_words(p, "write")};
    handler.writes = !handler.reads || !accept_words(p, "read");
    bool has_addresses = !token_is(peek(p), "=>") && !token_is(peek(p), "{");
    if (has_addresses || (handler.reads && handler.writes)) {
        handler.first = handler.last = (uint64_t)expect_constant(p, "an address", 0, UINT64_MAX);
        if (accept_words(p, ".."))
            handler.last =
                (uint64_t)expect_constant(p, "the last address", handler.first, UINT64_MAX);
    } else if (space->host) {
        fail_expecting(p, "the number of the device's register");
    } else {
        handler.last = space->memory->cells.count - 1;
    }
    if (!p->has_failed && is_hidden(space, handler))
        diag_warning(p->diags, span_since(p, first),
                     "this line never applies, since one above covers its addresses");
    handler.body = parse_body(p);
    if (!handler.body)
        fail_expecting(p, "`=>` or `{`");
    space->has_mappings |= handler.reads && handler.writes;
    PUSH(p->arena, space->handlers, handler);
}

static void define_space(Parser *p, const Declaration *declaration, Space *space) {
    Symbol *symbol = symbol_of(p->loader, declaration);
    symbol->kind = SYMBOL_SPACE;
    symbol->space = space;
    if (space->is_view || token_is(peek(p), "{"))
        parse_lines(p, parse_handler, space);
}

void build_memory(Parser *p, Declaration *declaration) {
    Machine *machine = p->loader->machine;
    take_token(p);
    Memory *memory = parse_shape(p, declaration);
    if (machine->memories.count == MAX_MEMORIES)
        fail_at(p, declaration->name->span, "a machine has at most %d memories", MAX_MEMORIES);
    if (p->has_failed) {
        // Without its first memory, a machine has no cell for its instructions.
        p->loader->has_lost_declarations |= !machine->memories.count;
        return;
    }
    memory->cells.index = (int)machine->memories.count;
    PUSH(p->arena, machine->memories, memory);
    define_space(p, declaration, CLONE(p->arena, Space, .memory = memory));
}

void build_view(Parser *p, Declaration *declaration) {
    Space *view = CLONE(p->arena, Space, .is_view = true);
    take_token(p);
    if (accept_words(p, "of")) {
        const Symbol *behind = expect_symbol(p, SYMBOL_SPACE, "memory");
        if (!behind)
            return;
        view->behind = behind->space;
        view->memory = behind->space->memory;
    } else {
        view->memory = parse_shape(p, declaration);
    }
    define_space(p, declaration, view);
}

void complete_memories(Loader *loader) {
    EACH (declaration, loader->declarations)
        if (!(*declaration)->is_removed && token_is((*declaration)->keyword, "memory")) {
            const Symbol *first = symbol_of(loader, *declaration);
            if (first->kind == SYMBOL_SPACE)
                loader->machine->code = first->space->memory;
            return;
        }
}

const Memory *expect_memory(Parser *p) {
    const Symbol *symbol = expect_symbol(p, SYMBOL_SPACE, "memory");
    if (symbol && symbol->space->is_view)
        fail_at(p, p->at[-1].span, "`%s` is a view; name the memory behind it", symbol->name);
    return symbol && !p->has_failed ? symbol->space->memory : p->loader->machine->code;
}
