// Makes the object, once the layout has settled: encodes what was pending, and lists symbols and
// lines.
#include "asm/assembler.h"

static void finish_instruction(Assembler *as, const Pending *pending, const Value *operands,
                               Cells *out, size_t first) {
    uint64_t cells[MAX_EXPANSION_CELLS], address = spot_address(as, pending->spot);
    const Option *option =
        fit_choice(as, pending_choice(as, pending), pending->length, operands, address, cells);
    if (!option) {
        Span span = pending->terms.count
                        ? operands->span
                        : pending_choice(as, pending)->options.items->recipe->form->span;
        report_misfit(as, pending_choice(as, pending), pending->length, operands, address, span);
        return;
    }
    if (as->machine->memories.count > 1)
        check_memories(as, option, operands);
    cells_set_run(out, first, cells, pending->length);
}

static bool is_operand_word(const Word *word) {
    const Keyword *keyword = word ? word->keyword : NULL;
    return keyword && !keyword->instructions && !keyword->directive && !keyword->alias;
}

// A register where the syntax has a value: the line was meant as a form that does not exist.
static void refuse_names(Assembler *as, const Pending *pending) {
    const Term *term = as->terms.items + pending->terms.first;
    for (const Term *end = term + pending->terms.count; term < end && !as->has_failed; term++) {
        Symbol *symbol = term->kind == TERM_SYMBOL ? term->symbol : NULL;
        if (!symbol || symbol->state != SYMBOL_UNDEFINED || !is_operand_word(symbol->name))
            continue;
        asm_error(as, term_span(term), "no form takes `%s` here, and no label has that name",
                  symbol->name->start);
        if (!diags_are_full(as->diags))
            note_forms_like(as, pending_choice(as, pending)->options.items->recipe->form);
    }
}

static void finish_pending(Assembler *as, const Pending *pending) {
    as->context = pending->context;
    as->has_failed = false;
    if (!pending->is_data)
        refuse_names(as, pending);
    if (as->has_failed)
        return;
    Value operands[MAX_OPERANDS];
    for (size_t count = evaluate_all(as, pending->terms, NULL, operands); count--;)
        if (!operands[count].is_known)
            return;
    OpenSection *section = &as->sections.items[pending->spot.section];
    size_t first = gap_before(as, pending->spot)->first_cell + pending->spot.offset;
    if (section->has_failed)
        return;
    if (pending->is_data)
        store_datum(as, &section->cells, first, section->memory->cells.order, pending->what,
                    *operands);
    else
        finish_instruction(as, pending, operands, &section->cells, first);
}

static void check_assertion(Assembler *as, const LateValue *assertion) {
    as->context = assertion->context;
    as->has_failed = false;
    Value value = evaluate(as, assertion->terms);
    if (value.is_known && !value.number)
        asm_error(as, value.span, "%s", assertion->message);
}

static uint32_t bank_shift_at(const Assembler *as, Spot spot) {
    return as->sections.items[spot.section].is_bank ? (uint32_t)gap_before(as, spot)->displacement
                                                    : 0;
}

static void finish_symbols(Assembler *as, Object *object) {
    const char *entry = as->machine->entry_symbol;
    as->context = 0;
    EACH (item, as->symbols) {
        Symbol *symbol = *item;
        as->has_failed = false;
        if (!is_listed(symbol))
            continue;
        Value value =
            symbol_value(as, symbol, symbol->span); // even one that is not used must be sound
        if (entry && !object->has_entry && strcmp(symbol->name->start, entry) == 0) {
            object->has_entry = true;
            object->entry = (uint64_t)value.number;
        }
        bool is_label = symbol->state == SYMBOL_LABEL;
        if (as->options->keeps_symbols && (is_label || symbol->span.offset))
            PUSH(as->result_arena, object->symbols,
                 (ProgramSymbol){text_copy(as->result_arena, word_text(symbol->name)),
                                 (uint64_t)value.number, value.memory, symbol->is_global,
                                 is_label ? symbol->size : 0, symbol->is_local,
                                 is_label ? bank_shift_at(as, symbol->spot) : 0});
    }
}

static void finish_entry(Assembler *as, Object *object) {
    if (!as->entry.terms.count)
        return;
    as->context = as->entry.context;
    as->has_failed = false;
    Value entry = evaluate(as, as->entry.terms);
    if (entry.is_known && (entry.number < 0 || entry.number > bit_mask(as->machine->pc_bits)))
        asm_error(as, entry.span, "the program counter cannot hold %s",
                  wide_decimal(as->arena, entry.number));
    object->has_entry = true;
    object->entry = (uint64_t)entry.number;
}

static void finish_lines(Assembler *as, Object *object) {
    EACH (row, as->rows) {
        size_t count = row_cells(as, row, &(size_t){0});
        if (count)
            PUSH(as->result_arena, object->lines,
                 (SourceLine){spot_address(as, row->start), (uint32_t)count,
                              as->sections.items[row->start.section].memory->cells.index, row->span,
                              bank_shift_at(as, row->start), row->is_bytecode});
    }
}

size_t row_cells(const Assembler *as, const Row *row, size_t *first) {
    *first = gap_before(as, row->start)->first_cell + row->start.offset;
    if (row->start.section != row->end.section)
        return 0;
    return gap_before(as, row->end)->first_cell + row->end.offset - *first;
}

static DebugAddress place_debug_label(const void *context, DebugAddress address) {
    const Assembler *as = context;
    Spot spot = as->code_labels[address.base - 1]->spot;
    return (DebugAddress){DEBUG_ABSOLUTE, spot_address(as, spot) + address.offset};
}

const Object *finish_object(Assembler *as) {
    Object *object = NEW(as->result_arena, Object);
    check_sizes(as);
    EACH (open, as->sections) {
        if (open->has_failed)
            continue;
        PUSH(as->result_arena, object->sections, open_gaps(as, open));
        if (open->home)
            PUSH(as->result_arena, object->sections,
                 running_copy(as, open, &LAST(object->sections)));
    }
    if (!layout_is_accepted(as->options->layout_check, object))
        return object;
    EACH (pending, as->pendings)
        finish_pending(as, pending);
    EACH (assertion, as->assertions)
        check_assertion(as, assertion);
    finish_entry(as, object);
    finish_symbols(as, object);
    if (!object->has_entry && as->first_instruction) {
        object->has_entry = true;
        object->entry = spot_address(as, as->first_instruction->spot);
    }
    if (as->options->keeps_lines && !has_errors(as))
        finish_lines(as, object);
    if (as->code && !has_errors(as)) {
        object->debug = as->code->debug;
        debug_move(&object->debug, place_debug_label, as);
    }
    return object;
}
