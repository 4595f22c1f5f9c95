// Operand types that list what may be written: `one of` and `any of`.
#include "isa/load/pattern.h"

typedef struct {
    OperandType *type;
    VEC(const Symbol *) places; // for each code: its register or alias, or NULL
    size_t place_count, word_count;
} Listing;

static void add_name(Parser *p, OperandType *type, const char *text, uint64_t code) {
    PUSH(p->arena, type->names, (OperandName){text, code});
}

static void add_register_names(Loader *loader, OperandType *type, const IrVar *var, uint64_t code,
                               const char *already_added) {
    EACH (name, loader->register_names.items[var->index])
        if (*name != already_added)
            PUSH(loader->arena, type->names, (OperandName){*name, code});
}

void name_file_registers(Loader *loader, OperandType *type, const IrArray *file) {
    type->kind = OPERAND_NAME;
    type->registers = file;
    set_stored_range(type, 0, file->count - 1);
    for (uint64_t code = 0; code < file->count; code++)
        add_register_names(loader, type, file->variables[code], code, NULL);
}

static void list_place(Parser *p, Listing *listing, const Token *name) {
    const Symbol *symbol = find_symbol(p->loader, name, "register", NULL);
    p->has_failed |= !symbol;
    if (!map_get(&p->loader->symbols, name->text) && !p->loader->has_lost_declarations)
        diag_note(p->diags, (Span){0}, "a word that is no register goes in double quotes");
    if (!symbol)
        return;
    if (symbol->kind != SYMBOL_REGISTER && symbol->kind != SYMBOL_ALIAS) {
        fail_at(p, name->span, "`%s` is not a register; any other word goes in double quotes",
                symbol->name);
        return;
    }
    add_name(p, listing->type, symbol->name, listing->places.count);
    if (symbol->reg)
        add_register_names(p->loader, listing->type, &symbol->reg->var, listing->places.count,
                           symbol->name);
    PUSH(p->arena, listing->places, symbol);
    listing->place_count++;
}

static void list_word(Parser *p, Listing *listing, const char *word) {
    add_name(p, listing->type, word, listing->places.count);
    PUSH(p->arena, listing->places, NULL);
    listing->word_count++;
}

static void list_item(Parser *p, Listing *listing) {
    if (accept_words(p, "_")) {
        PUSH(p->arena, listing->places, NULL);
    } else if (peek(p)->kind == TOKEN_STRING) {
        Tokens words = take_run(p);
        EACH (word, words)
            list_word(p, listing, string_value(p->arena, word).start);
        while (words.count == 1 && accept_words(p, "|"))
            add_name(p, listing->type, expect_text(p, "a word"), listing->places.count - 1);
    } else if (peek(p)->kind == TOKEN_NAME) {
        Tokens names = take_registers(p);
        for (size_t i = 0; i < names.count && !p->has_failed; i++)
            list_place(p, listing, &names.items[i]);
    } else {
        fail_expecting(p, "a register, or a word in double quotes");
    }
}

// Takes a comma, unless an attribute of the type follows it.
static bool list_continues(Parser *p) {
    const Token *item = peek_ahead(p, 1);
    return (lookup_symbol(p->loader, item) || !starts_type_attribute(item)) && accept_words(p, ",");
}

static Listing parse_listing(Parser *p, OperandType *type, size_t most) {
    const Token *first = peek(p);
    Listing listing = {type};
    do
        list_item(p, &listing);
    while (listing.places.count <= most && list_continues(p));
    if (!p->has_failed && (!type->names.count || listing.places.count > most))
        fail_at(p, span_since(p, first), "expected between 1 and %zu names", most);
    return listing;
}

static void parse_values(Parser *p, OperandType *type) {
    Wide min = UINT64_MAX, max = INT64_MIN;
    do {
        Wide value = expect_constant(p, "a value", INT64_MIN, min < 0 ? INT64_MAX : UINT64_MAX);
        PUSH(p->arena, type->table, value);
        min = MIN(min, value);
        max = MAX(max, value);
    } while (list_continues(p));
    set_stored_range(type, 0, type->table.count - 1);
    set_value_range(type, min, max);
    type->is_decimal = true;
}

static int place_bits(Loader *loader, const Symbol *place) {
    if (place->reg)
        return place->reg->var.bits;
    const IrVar *whole;
    return lower_alias(loader, place->alias, &whole)->bits;
}

// Whole registers make a file of their own, which all the tools understand.
static void adopt_places(Parser *p, Symbol *symbol, const Listing *listing, Span span) {
    const IrVar **variables = NEW_ARRAY(p->arena, const IrVar *, listing->places.count);
    int bits = 0;
    bool are_whole = true, has_pc = false;
    EACH (item, listing->places) {
        const Symbol *place = *item;
        if (!place)
            continue;
        int own_bits = place_bits(p->loader, place);
        if (bits && own_bits != bits)
            fail_at(p, span, "`%s` has %d bits, not %d; registers of several widths need a class",
                    place->name, own_bits, bits);
        bits = own_bits;
        are_whole &= place->reg != NULL;
        has_pc |= place->reg == p->loader->machine->pc;
        variables[item - listing->places.items] = place->reg ? &place->reg->var : NULL;
    }
    if (are_whole)
        *(has_pc ? &listing->type->registers_with_pc : &listing->type->registers) =
            CLONE(p->arena, IrArray, .name = symbol->name, .kind = IR_REGISTERS, .bits = bits,
                  .count = listing->places.count, .variables = variables, .span = span);
    if (!are_whole || has_pc) // assigning the program counter must be seen to be a jump
        symbol->choices = listing->places.items;
}

void parse_one_of(Parser *p, Symbol *symbol, OperandType *type) {
    const Token *first = peek(p);
    const Symbol *named =
        first->kind == TOKEN_NAME ? map_get(&p->loader->symbols, first->text) : NULL;
    if (first->kind == TOKEN_NUMBER || first->kind == TOKEN_MARK ||
        (named && named->kind == SYMBOL_CONST)) {
        parse_values(p, type);
        return;
    }
    Listing listing = parse_listing(p, type, MAX_LISTED);
    if (p->has_failed)
        return;
    type->kind = OPERAND_NAME;
    set_stored_range(type, 0, listing.places.count - 1);
    if (listing.place_count && listing.word_count)
        fail_at(p, span_since(p, first), "this mixes registers and words; for that, write a class");
    else if (listing.place_count)
        adopt_places(p, symbol, &listing, span_since(p, first));
}

void parse_any_of(Parser *p, OperandType *type) {
    Listing listing = parse_listing(p, type, IR_MAX_BITS);
    type->kind = OPERAND_SET;
    type->separator = ", ";
    set_stored_range(type, 0, bit_mask((int)listing.places.count));
}
