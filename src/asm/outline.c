// Follows the statement at an editor's cursor through an assembly, which may well fail.
#include <strings.h>

#include "asm/input.h"
#include "isa/instruction.h"

// What is known at the line; the rest has to wait for the layout.
struct Inquiry {
    AsmOutline *result;
    bool is_found;
    Row row;
    const Choice *choice;
    const Word *owner;
    Symbol *symbol;
    const Macro *macro;
};

void open_inquiry(Assembler *as) {
    as->inquiry = CLONE(as->arena, Inquiry, as->options->outline);
}

static void add_name(const Assembler *as, KnownName name) {
    Outline *outline = &as->inquiry->result->names;
    name.name.start = text_copy(outline->arena, name.name);
    outline_add(outline, name);
}

static void add_keywords(const Assembler *as) {
    const Map *keywords = &as->words.keywords;
    for (size_t i = 0; i < keywords->capacity; i++) {
        const Keyword *keyword = keywords->entries[i].value;
        if (keyword && (keyword->directive || keyword->alias))
            add_name(as, (KnownName){NAME_KEYWORD, text_of(keyword->text)});
    }
}

void inquire_before(Assembler *as, Span statement) {
    Inquiry *inquiry = as->inquiry;
    Outline *outline = &inquiry->result->names;
    as->latest_choice = NULL;
    if (inquiry->is_found || !outline_is_at(outline, statement))
        return;
    inquiry->owner = as->owner;
    EACH (token, as->line) {
        if (token->kind != ASM_WORD || !outline_is_at(outline, token->span))
            continue;
        outline->word = token->span;
        inquiry->macro = macro_of(as, token->word);
        inquiry->symbol = symbol_for(as, token->word);
    }
}

void inquire_after(Assembler *as, const Row *row) {
    Inquiry *inquiry = as->inquiry;
    if (inquiry->is_found || !outline_is_at(&inquiry->result->names, row->span))
        return;
    inquiry->is_found = true;
    inquiry->row = *row;
    inquiry->choice = as->latest_choice;
}

static KnownName describe_symbol(Assembler *as, Symbol *symbol, Text name) {
    while (symbol->is_synonym && symbol->state == SYMBOL_EXPRESSION)
        symbol = as->terms.items[symbol->terms.first].symbol;
    KnownName known = {symbol->state == SYMBOL_LABEL ? NAME_LABEL : NAME_CONSTANT, name};
    if (symbol->state <= SYMBOL_BROKEN)
        return (KnownName){0};
    known.span = symbol->span;
    Value value = as->has_given_up ? (Value){0} : symbol_value(as, symbol, symbol->span);
    if (!value.is_known)
        return known;
    Writer text = writer_in_memory(as->inquiry->result->names.arena);
    write_string(&text, wide_decimal(as->arena, value.number));
    if (value.number >= 0) {
        write_string(&text, " = ");
        dialect_write_hex(&text, as->dialect, (uint64_t)value.number, 1);
    }
    known.value = writer_string(&text);
    return known;
}

// A local label is offered by its short name, and only under its owner.
static void add_symbol(Assembler *as, Symbol *symbol) {
    const Word *owner = as->inquiry->owner;
    Text name = word_text(symbol->name);
    if (symbol->is_local && owner) {
        if (strncasecmp(name.start, owner->start, owner->length) != 0 ||
            name.start[owner->length] != as->dialect->local_mark)
            return;
        name = text_of(name.start + owner->length);
    }
    add_name(as, describe_symbol(as, symbol, name));
}

// Of the ways to encode the line, the one that its cells show.
static const Form *form_taken(const Assembler *as, const AsmOutline *result) {
    const Choice *choice = as->inquiry->choice;
    EACH (option, choice->options) {
        const Recipe *recipe = option->recipe, *first = recipe;
        while (first->steps.count)
            first = first->steps.items->option.recipe;
        if ((size_t)recipe->length == result->cells.count &&
            form_has_opcode(first->form, result->cells.items, first->form->length))
            return recipe->form;
    }
    return choice->options.count ? choice->options.items->recipe->form : NULL;
}

static void take_cells(const Assembler *as, const Object *object, AsmOutline *result) {
    const Row *row = &as->inquiry->row;
    const OpenSection *open = &as->sections.items[row->start.section];
    size_t first, count = row_cells(as, row, &first);
    result->address = spot_address(as, row->start);
    EACH (section, object->sections)
        if (strcmp(section->name, open->name) == 0 && first + count <= section->cells.count)
            while (result->cells.count < MIN(count, MAX_EXPANSION_CELLS))
                PUSH(result->names.arena, result->cells,
                     cells_get(&section->cells, first + result->cells.count));
}

void close_inquiry(Assembler *as, const Object *object) {
    const Inquiry *inquiry = as->inquiry;
    AsmOutline *result = inquiry->result;
    Text word = sources_text(as->diags->sources, result->names.word);
    if (inquiry->choice && object && !has_errors(as))
        take_cells(as, object, result);
    if (inquiry->choice && !inquiry->macro)
        result->form = form_taken(as, result);
    if (inquiry->macro)
        result->names.meant = (KnownName){NAME_MACRO, word, inquiry->macro->span};
    else if (inquiry->symbol)
        result->names.meant = describe_symbol(as, inquiry->symbol, word);
    EACH (symbol, as->symbols)
        if (is_listed(*symbol))
            add_symbol(as, *symbol);
    EACH (item, as->words.all)
        if ((*item)->is_macro)
            add_name(as, (KnownName){NAME_MACRO, word_text(*item), macro_of(as, *item)->span});
    add_keywords(as);
}
