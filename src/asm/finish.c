// Makes the object, once the layout has settled: opens the gaps, and encodes what was pending.
#include <inttypes.h>

#include "asm/assembler.h"

static size_t cells_after(const OpenSection *section, const Gap *gap) {
    return (gap < &LAST(section->gaps) ? gap[1].first_cell : section->cells.count) -
           gap->first_cell;
}

static bool has_cells(const Assembler *as, const OpenSection *section, const Gap *gap) {
    return (gap->kind != GAP_RESERVE || as->is_relocatable) && !section->is_reserved;
}

static bool continues(const Extent *earlier, Extent extent) {
    return earlier->is_reserved == extent.is_reserved &&
           earlier->address + earlier->count == extent.address;
}

static void add_extent(Arena *arena, Section *section, Extent extent) {
    if (section->extents.count && continues(&LAST(section->extents), extent))
        LAST(section->extents).count += extent.count;
    else if (extent.count)
        PUSH(arena, section->extents, extent);
}

static void fill_gap(const Assembler *as, Cells *cells, const Gap *gap) {
    size_t unit = gap->pads_as_code && as->padding.bits == cells->bits ? as->padding.count : 0;
    size_t instructions = unit ? gap->size / unit : 0;
    cells_append_repeated(as->result_arena, cells, gap->fill, gap->size - instructions * unit);
    while (instructions--)
        cells_append(as->result_arena, cells, &as->padding, 0, unit);
}

static void check_bank(Assembler *as, const OpenSection *section, const Gap *gap, Span span) {
    const Memory *memory = section->memory;
    uint64_t start = gap->address - gap->size, end = gap->address + cells_after(section, gap);
    if (start == end || gap->displacement != section->displacement)
        return;
    if (start < memory->bank_address)
        asm_error(as, span,
                  "a bank starts at 0x%" PRIX64 ", so nothing in it can lie at 0x%" PRIX64,
                  memory->bank_address, start);
    else if (end > memory->bank_address + memory->bank_cells)
        asm_error(as, span, "`%s` holds %" PRIu64 " cells; the program needs %" PRIu64,
                  section->name, memory->bank_cells, end - memory->bank_address);
}

// Checks sizes before any memory is spent on them.
static bool fits(Assembler *as, const OpenSection *section) {
    uint64_t count = section->cells.count;
    Span placed_by = section->span;
    as->has_failed = false;
    as->context = 0;
    EACH (gap, section->gaps) {
        placed_by = gap->kind >= GAP_ORG ? gap->span : placed_by;
        count += has_cells(as, section, gap) ? gap->size : 0;
        const IrArray *cells = &section->memory->cells;
        if (gap->size > memory_image_cells(section->memory))
            asm_error(as, gap->span, "`%s` holds %" PRIu64 " cells; this alone needs %" PRIu64,
                      cells->name, cells->count, gap->size);
        if (count > MAX_SECTION_CELLS)
            asm_error(as, gap->span,
                      "a section holds at most %d cells; `.res` and `.org` leave gaps of any size",
                      MAX_SECTION_CELLS);
        if (section->is_bank)
            check_bank(as, section, gap, placed_by);
    }
    return !as->has_failed;
}

// Afterwards the gaps' `first_cell` count in the section's new cells.
static Section extents_of(Assembler *as, OpenSection *open) {
    Arena *arena = as->result_arena;
    const Memory *home = open->home ? open->home : open->memory;
    Section section = {
        text_copy(arena, text_of(open->name)), home->cells.index, {.bits = open->cells.bits}};
    section.is_code = open->has_instructions;
    section.displacement = open->gaps.items[0].displacement;
    section.is_stored = open->home != NULL;
    section.has_base = open->base_gap > 0;
    section.base = open->gaps.items[open->base_gap].address;
    bool is_shared = true;
    EACH (gap, open->gaps)
        is_shared &= !gap->size || !has_cells(as, open, gap);
    Span placed_by = open->span;
    size_t next = 0;
    EACH (gap, open->gaps) {
        size_t count = cells_after(open, gap);
        uint64_t place = gap->address + gap->displacement;
        placed_by = gap->kind == GAP_ORG ? gap->span : placed_by;
        add_extent(
            arena, &section,
            (Extent){place - gap->size, gap->size, next, !has_cells(as, open, gap), placed_by});
        if (has_cells(as, open, gap) && gap->size) {
            fill_gap(as, &section.cells, gap);
            next += gap->size;
        }
        add_extent(arena, &section, (Extent){place, count, next, false, placed_by});
        if (!is_shared)
            cells_append(arena, &section.cells, &open->cells, gap->first_cell, count);
        gap->first_cell = (uint32_t)next;
        next += count;
    }
    open->cells = section.cells = is_shared ? open->cells : section.cells;
    return section;
}

bool open_gaps(Assembler *as, OpenSection *open, Section *section) {
    if (!fits(as, open))
        return false;
    *section = extents_of(as, open);
    return true;
}

// A section that is stored elsewhere also takes up the addresses at which it runs.
static Section running_copy(Assembler *as, const OpenSection *open, const Section *stored) {
    Section section = {stored->name, open->memory->cells.index, {.bits = open->cells.bits}};
    EACH (extent, stored->extents)
        add_extent(as->result_arena, &section,
                   (Extent){extent->address - open->gaps.items[0].displacement, extent->count, 0,
                            true, extent->span});
    return section;
}

static void finish_instruction(Assembler *as, const Pending *pending, const Value *operands,
                               Cells *out, size_t first) {
    uint64_t cells[MAX_EXPANSION_CELLS], address = spot_address(as, pending->spot);
    const Option *option =
        fit_choice(as, pending->choice, pending->length, operands, address, cells);
    if (!option) {
        Span span = pending->terms.count ? operands->span
                                         : pending->choice->options.items->recipe->form->span;
        report_misfit(as, pending->choice, pending->length, operands, address, span);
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
        asm_error(as, term_value(term).span, "no form takes `%s` here, and no label has that name",
                  symbol->name->start);
        if (!diags_are_full(as->diags))
            note_forms_like(as, pending->choice->options.items->recipe->form);
    }
}

static void finish_pending(Assembler *as, const Pending *pending) {
    as->context = pending->context;
    as->has_failed = false;
    if (pending->kind == PENDING_INSTRUCTION)
        refuse_names(as, pending);
    if (as->has_failed)
        return;
    Value operands[MAX_OPERANDS];
    for (size_t count = evaluate_all(as, pending->terms, NULL, operands); count--;)
        if (!operands[count].is_known)
            return;
    OpenSection *section = &as->sections.items[pending->spot.section];
    size_t first = gap_before(as, pending->spot)->first_cell + pending->spot.offset;
    if (pending->kind == PENDING_ASSERTION) {
        if (!operands->number)
            asm_error(as, operands->span, "%s", pending->message);
    } else if (section->has_failed) {
        return;
    } else if (pending->kind == PENDING_DATA) {
        store_datum(as, &section->cells, first, section->memory->cells.order, pending->bits,
                    *operands);
    } else {
        finish_instruction(as, pending, operands, &section->cells, first);
    }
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
        if (as->options->keeps_symbols && symbol->span.offset + (symbol->state == SYMBOL_LABEL))
            PUSH(as->result_arena, object->symbols,
                 (ProgramSymbol){text_copy(as->result_arena, word_text(symbol->name)),
                                 (uint64_t)value.number, value.memory, symbol->is_global,
                                 symbol->state == SYMBOL_LABEL ? symbol->size : 0, symbol->is_local,
                                 .bank_shift = symbol->state == SYMBOL_LABEL
                                                   ? bank_shift_at(as, symbol->spot)
                                                   : 0});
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
    EACH (open, as->sections) {
        Section section;
        open->has_failed = !open_gaps(as, open, &section);
        if (open->has_failed)
            continue;
        PUSH(as->result_arena, object->sections, section);
        if (open->home)
            PUSH(as->result_arena, object->sections,
                 running_copy(as, open, &LAST(object->sections)));
    }
    EACH (pending, as->pendings)
        finish_pending(as, pending);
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
