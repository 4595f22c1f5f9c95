// Operators whose operand stands for something else: a paired one's label for the distance that a
// relative operator takes there, and an indirect one's symbol for a word that holds its address.
// Each gets a symbol of its own at its line, which is defined at the end of the file.
#include "asm/assembler.h"
#include "isa/relocation.h"

typedef struct {
    Symbol *symbol, *operand;
    const PrefixOperator *prefix;
    uint32_t context;
} StandIn;

typedef VEC(Term) Terms;

struct StandIns {
    VEC(StandIn) open;
    Map distances; // to Terms, by the spot of their line
    Map entries;   // by the symbol whose address they hold
};

static StandIns *stand_ins(Assembler *as) {
    return as->stand_ins ? as->stand_ins : (as->stand_ins = NEW(as->arena, StandIns));
}

// The terms are copied, since those of a line move while it is matched.
void remember_distance(Assembler *as, size_t first_term) {
    Spot spot = current_spot(as);
    Terms terms = {as->terms.items + first_term, as->terms.count - first_term};
    UNSHARE(as->arena, terms);
    map_put(as->arena, &stand_ins(as)->distances,
            (Text){arena_copy(as->arena, &spot, sizeof spot), sizeof spot},
            arena_copy(as->arena, &terms, sizeof terms));
}

static Symbol *open_stand_in(Assembler *as, const PrefixOperator *prefix, Symbol *operand,
                             Span span) {
    Word *name = word_new(as->arena, text_of(prefix->name));
    name->is_private = true;
    Symbol *symbol = new_symbol(as, name);
    symbol->span = span;
    note_use(operand, span);
    StandIns *all = stand_ins(as);
    PUSH(as->arena, all->open, (StandIn){symbol, operand, prefix, as->context});
    return symbol;
}

Symbol *paired_distance(Assembler *as, const PrefixOperator *paired, Symbol *label, Span span) {
    return open_stand_in(as, paired, label, span);
}

Symbol *table_entry(Assembler *as, const PrefixOperator *indirect, Symbol *target, Span span) {
    Map *entries = &stand_ins(as)->entries;
    if (!map_get_pointer(entries, target))
        map_put_pointer(as->arena, entries, target, open_stand_in(as, indirect, target, span));
    return map_get_pointer(entries, target);
}

static void define_distance(Assembler *as, const StandIn *stand_in) {
    Symbol *symbol = stand_in->symbol, *label = stand_in->operand;
    while (label->is_synonym && label->state == SYMBOL_EXPRESSION)
        label = as->terms.items[label->terms.first].symbol;
    const Terms *terms =
        label->state == SYMBOL_LABEL
            ? map_get(&as->stand_ins->distances, (Text){(const char *)&label->spot, sizeof(Spot)})
            : NULL;
    symbol->state = terms ? SYMBOL_EXPRESSION : SYMBOL_BROKEN;
    symbol->is_distance = true;
    if (terms) {
        symbol->terms = (TermRange){(uint32_t)as->terms.count, (uint32_t)terms->count};
        EACH (term, *terms)
            PUSH(as->arena, as->terms, *term);
    } else if (label->state == SYMBOL_UNDEFINED) {
        report_undefined(as, label, symbol->span);
    } else if (label->state != SYMBOL_BROKEN) {
        asm_error(as, symbol->span,
                  "`%s` takes the label of the line that has the other part of the distance",
                  stand_in->prefix->name);
    }
}

static void define_entry(Assembler *as, const StandIn *stand_in) {
    Span span = stand_in->symbol->span;
    enter_section(as, ADDRESS_TABLE_SECTION, span);
    int bits = as->machine->pc_bits;
    add_alignment(as, address_table_step(bits, as->section->cells.bits), (GapCause){span});
    place_label(as, stand_in->symbol, span);
    push_term(as, (Term){TERM_SYMBOL, .symbol = stand_in->operand}, span);
    add_value(as, bits, (TermRange){(uint32_t)as->terms.count - 1, 1}, span);
}

void define_stand_ins(Assembler *as) {
    if (!as->stand_ins || as->has_given_up)
        return;
    EACH (stand_in, as->stand_ins->open) {
        as->has_failed = false;
        as->context = stand_in->context;
        (stand_in->prefix->is_paired ? define_distance : define_entry)(as, stand_in);
    }
    as->stand_ins->open.count = 0;
}
