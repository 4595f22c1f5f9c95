// Makes a unit, once the layout has settled: cells, symbols, and fixups for the linker.
#include "asm/unit_maker.h"

static uint32_t add_unit_symbol(UnitMaker *m, UnitSymbol symbol) {
    if (!symbol.name)
        symbol.name = arena_printf(m->arena, ".L.%zu", m->unit->symbols.count);
    PUSH(m->arena, m->unit->symbols, symbol);
    return (uint32_t)m->unit->symbols.count - 1;
}

static UnitSymbol symbol_at(const UnitMaker *m, Spot spot, Wide offset) {
    return (UnitSymbol){.value = spot_address(m->as, spot) + (uint64_t)offset,
                        .section = m->section_numbers[spot.section]};
}

// Where all names are shared, a constant is weak: each file that includes it has its own.
static Binding binding_of(const Assembler *as, const Symbol *symbol) {
    bool is_shared = is_exported(as, symbol) && symbol->name && !symbol->name->is_private &&
                     !symbol->is_local && symbol->span.offset;
    if (symbol->is_weak || (is_shared && !symbol->is_global && symbol->state > SYMBOL_LABEL))
        return BINDING_WEAK;
    return symbol->is_global || is_shared || symbol->state == SYMBOL_UNDEFINED ? BINDING_GLOBAL
                                                                               : BINDING_LOCAL;
}

// False for a constant that is a function of an address, which no symbol table can hold.
static bool locate(UnitMaker *m, Symbol *symbol, UnitSymbol *entry) {
    Symbolic meaning = {{symbol->number}, symbol->state == SYMBOL_LABEL ? symbol : NULL};
    if (symbol->state == SYMBOL_LABEL)
        meaning.value.number = 0;
    if (symbol->state == SYMBOL_EXPRESSION &&
        !evaluate_symbolic(m->as, symbol->terms, NULL, NULL, &meaning))
        return false;
    if (symbol->state == SYMBOL_UNDEFINED)
        *entry = symbol->is_common
                     ? (UnitSymbol){NULL, symbol->alignment, (uint64_t)symbol->number, IN_COMMON}
                     : (UnitSymbol){.section = IN_NO_SECTION};
    else if (is_absolute(&meaning))
        *entry = (UnitSymbol){.value = (uint64_t)meaning.value.number, .section = IN_ABSOLUTE};
    else if (!meaning.function && meaning.symbol && meaning.symbol->state == SYMBOL_LABEL)
        *entry = symbol_at(m, meaning.symbol->spot, meaning.value.number);
    else
        return false;
    return symbol->state == SYMBOL_UNDEFINED || entry->section != IN_NO_SECTION;
}

// Gives its number, or 0 if it cannot have one.
static uint32_t add_symbol(UnitMaker *m, Symbol *symbol) {
    UnitSymbol entry;
    if (!locate(m, symbol, &entry))
        return 0;
    bool has_name = symbol->name && !symbol->name->is_private && !is_digit(*symbol->name->start);
    entry.name = has_name ? text_copy(m->arena, word_text(symbol->name)) : NULL;
    entry.binding = has_name ? binding_of(m->as, symbol) : BINDING_LOCAL;
    entry.is_inner = symbol->is_local;
    entry.span = symbol->span;
    if (symbol->state == SYMBOL_LABEL)
        entry.size = (uint32_t)symbol->size;
    uint32_t number = add_unit_symbol(m, entry);
    if (symbol->state <= SYMBOL_LABEL)
        symbol->number_in_unit = number;
    return number;
}

uint32_t unit_number_of(UnitMaker *m, Symbol *symbol) {
    return !symbol ? 0 : symbol->number_in_unit ? symbol->number_in_unit : add_symbol(m, symbol);
}

uint32_t unit_label_at(UnitMaker *m, Spot spot, int offset) {
    return add_unit_symbol(m, symbol_at(m, spot, offset));
}

static void patch_datum(UnitMaker *m, const Pending *pending, PatchedLine *line, size_t first) {
    Assembler *as = m->as;
    OpenSection *section = &as->sections.items[pending->spot.section];
    CellOrder order = section->memory->cells.order;
    Symbolic value;
    line->patch_count = 0;
    if (!evaluate_symbolic(as, pending->terms, NULL, &pending->spot, &value))
        return;
    store_datum(as, &section->cells, first, order, pending->what,
                is_absolute(&value) ? value.value : (Value){0});
    if (is_absolute(&value))
        return;
    Patch *plain = &m->data_patches[section->memory->cells.index][pending->what];
    if (!plain->form)
        *plain = data_patch(as->arena, section->cells.bits, order, pending->what);
    Patch patch = *plain;
    patch.value = symbolic_function(as, &value);
    line->patches[line->patch_count++] =
        (LinePatch){patch, value.symbol, value.value.number, value.value.span};
}

static void check_assertion(Assembler *as, const LateValue *assertion) {
    as->context = assertion->context;
    as->has_failed = false;
    Symbolic value;
    as->reports_faults = false;
    bool is_known =
        evaluate_symbolic(as, assertion->terms, NULL, NULL, &value) && is_absolute(&value);
    as->reports_faults = true;
    if (!is_known)
        diag_warning(as->diags, term_span(&as->terms.items[assertion->terms.first]),
                     "this is not checked, since an object has no addresses yet");
    else if (!value.value.number)
        asm_error(as, value.value.span, "%s", assertion->message);
}

static void finish_pending(UnitMaker *m, const Pending *pending) {
    Assembler *as = m->as;
    OpenSection *section = &as->sections.items[pending->spot.section];
    size_t first = gap_before(as, pending->spot)->first_cell + pending->spot.offset;
    as->context = pending->context;
    as->has_failed = false;
    PatchedLine line;
    line.spot = pending->spot;
    if (section->has_failed || (!pending->is_data && !fit_symbolic(as, pending, &line)))
        return;
    if (pending->is_data)
        patch_datum(m, pending, &line, first);
    cells_set_run(&section->cells, first, line.cells, pending->length);
    add_fixups(m, &line);
}

static uint64_t size_of(const OpenSection *section) {
    return LAST(section->gaps).address + cells_after(section, &LAST(section->gaps));
}

static bool only_reserves(const OpenSection *section) {
    EACH (gap, section->gaps)
        if (gap->kind == GAP_INSTRUCTION || gap->kind == GAP_FILL)
            return false;
    return size_of(section) && !section->cells.count;
}

static void add_sections(UnitMaker *m) {
    Assembler *as = m->as;
    EACH (open, as->sections)
        open->is_reserved |= only_reserves(open);
    check_sizes(as);
    EACH (open, as->sections) {
        size_t number = (size_t)(open - as->sections.items);
        uint64_t size = size_of(open);
        if (!open->has_failed)
            open_gaps(as, open);
        bool is_needed = size || open->has_labels || !number;
        m->section_numbers[number] = is_needed ? (int)m->unit->sections.count : IN_NO_SECTION;
        if (is_needed)
            PUSH(m->arena, m->unit->sections,
                 (UnitSection){text_copy(m->arena, text_of(open->name)), open->memory->cells.index,
                               open->cells, size, open->alignment, open->is_reserved,
                               open->has_instructions || !number});
    }
}

static void add_entry(UnitMaker *m) {
    Symbolic entry;
    if (!m->as->entry.terms.count ||
        !evaluate_symbolic(m->as, m->as->entry.terms, NULL, NULL, &entry))
        return;
    m->unit->has_entry = true;
    if (is_absolute(&entry))
        m->unit->entry_symbol = add_unit_symbol(
            m, (UnitSymbol){.value = (uint64_t)entry.value.number, .section = IN_ABSOLUTE});
    else if (entry.function || entry.value.number)
        asm_error(m->as, entry.value.span, "in an object, the entry must be a label or a number");
    else
        m->unit->entry_symbol = unit_number_of(m, entry.symbol);
}

// As in other assemblers, a name that starts with `.L` is kept only if a fixup needs it.
static bool is_kept(const Symbol *symbol) {
    if (symbol->state == SYMBOL_UNDEFINED)
        return symbol->is_common || symbol->is_global;
    return is_listed(symbol) && (symbol->is_global || (strncmp(symbol->name->start, ".L", 2) != 0 &&
                                                       !symbol->is_variable));
}

static void add_named_symbols(UnitMaker *m) {
    Assembler *as = m->as;
    EACH (symbol, as->symbols) {
        as->has_failed = false;
        as->context = 0;
        symbol_value(as, *symbol, (Span){0}); // reports a cycle
        as->reports_faults = (*symbol)->is_global;
        if (is_kept(*symbol) && !add_symbol(m, *symbol) && (*symbol)->is_global)
            asm_error(as, (*symbol)->span,
                      "a global symbol must be a number, or a label plus a number");
    }
    as->reports_faults = true;
}

static void add_lines(UnitMaker *m) {
    EACH (row, m->as->rows) {
        size_t count = row_cells(m->as, row, &(size_t){0});
        if (count)
            PUSH(m->arena, m->unit->lines,
                 (UnitLine){m->section_numbers[row->start.section],
                            (uint32_t)spot_address(m->as, row->start), (uint32_t)count, row->span});
    }
}

static DebugAddress place_debug_label(const void *context, DebugAddress address) {
    const UnitMaker *m = context;
    UnitSymbol place = symbol_at(m, m->as->code_labels[address.base - 1]->spot, address.offset);
    return (DebugAddress){place.section, place.value};
}

Unit *finish_unit(Assembler *as) {
    Arena *arena = as->result_arena;
    UnitMaker m = {as,
                   arena,
                   NEW(arena, Unit),
                   NEW_ARRAY(as->arena, int, as->sections.count),
                   .next_own_number = MAX_RELOCATION_NUMBER,
                   arena_alloc(as->arena, as->machine->memories.count * sizeof *m.data_patches)};
    add_unit_symbol(&m, (UnitSymbol){"", .section = IN_ABSOLUTE});
    add_sections(&m);
    add_named_symbols(&m);
    EACH (pending, as->pendings)
        finish_pending(&m, pending);
    EACH (assertion, as->assertions)
        check_assertion(as, assertion);
    add_entry(&m);
    m.unit->knows_first_instruction = true;
    m.unit->first_instruction = unit_number_of(&m, as->first_instruction);
    if (as->options->keeps_lines && !has_errors(as))
        add_lines(&m);
    if (as->code && !has_errors(as)) {
        m.unit->debug = as->code->debug;
        debug_move(&m.unit->debug, place_debug_label, &m);
    }
    return m.unit;
}
