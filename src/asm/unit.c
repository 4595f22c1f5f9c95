// Makes a unit, once the layout has settled: cells, symbols, and fixups for the linker.
#include <inttypes.h>

#include "asm/relocatable.h"

typedef struct {
    Assembler *as;
    Arena *arena;
    Unit *unit;
    int *section_numbers; // in the unit, of each open section; -1 if it is left out
    Map relocations;      // by the text of their patches
    uint32_t next_own_number;
} UnitMaker;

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

// Of a label or an import. The unit's first symbol is the address 0.
static uint32_t number_of(UnitMaker *m, Symbol *symbol) {
    return !symbol ? 0 : symbol->number_in_unit ? symbol->number_in_unit : add_symbol(m, symbol);
}

// The same patch for a relocation that starts so far into the line.
static Patch rebased(const UnitMaker *m, Patch patch, int start, int here) {
    Arena *arena = m->as->arena;
    patch.offset -= start;
    if (!here)
        return patch;
    const IrExpr *line = ir_binary(arena, IR_SUB, patch_parameter(arena, PATCH_HERE),
                                   ir_const(arena, IR_MAX_BITS, (uint64_t)here));
    patch.value =
        ir_substitute(arena, patch.value, (const IrExpr *[]){m->as->patch_target, line, NULL});
    return patch;
}

static const Relocation NO_RELOCATION;

static const Relocation *published(UnitMaker *m, RelocationKind kind, const Patch *patches,
                                   size_t count) {
    Writer *key = &m->as->name;
    Arena *scratch = arena_child(m->as->arena);
    write_char(key, (char)('0' + kind));
    for (size_t i = 0; i < count; i++) {
        const char *text = patch_to_text(scratch, &patches[i]);
        write_format(key, " %d %d ", patches[i].offset, count > 1 ? patches[i].form->index : 0);
        write_string(key, text ? text : "");
    }
    arena_free(scratch);
    Text text = {key->buffer.items, key->buffer.count};
    key->buffer.count = 0;
    const Relocation *relocation = map_get(&m->relocations, text);
    if (!relocation) {
        relocation = machine_find_relocation(m->as->machine, kind, patches, count);
        map_put(m->as->arena, &m->relocations, (Text){text_copy(m->as->arena, text), text.length},
                relocation ? relocation : &NO_RELOCATION);
    }
    return relocation == &NO_RELOCATION ? NULL : relocation;
}

static const Relocation *derived(UnitMaker *m, const Patch *patch, Span span) {
    Assembler *as = m->as;
    const char *text = patch_to_text(as->arena, patch);
    const Relocation *relocation = text ? map_get(&m->relocations, text_of(text)) : NULL;
    if (relocation)
        return relocation;
    while (m->next_own_number && as->machine->elf->relocations[m->next_own_number])
        m->next_own_number--;
    relocation = text ? relocation_from_text(as->arena, text, m->next_own_number) : NULL;
    if (!relocation || !m->next_own_number) {
        asm_error(as, span,
                  relocation ? "an object has at most 255 kinds of relocation"
                             : "a linker cannot complete this operand");
        return NULL;
    }
    map_put(as->arena, &m->relocations, text_of(text), relocation);
    PUSH(m->arena, m->unit->relocations,
         (OwnRelocation){m->next_own_number--, text_copy(m->arena, text_of(text))});
    return relocation;
}

static void add_fixup(UnitMaker *m, Spot line, int offset, const Relocation *relocation,
                      uint32_t symbol, Wide addend) {
    Fixup fixup = {(uint32_t)(spot_address(m->as, line) + (uint64_t)offset), relocation->number,
                   symbol, (int64_t)addend};
    PUSH(m->arena, m->unit->sections.items[m->section_numbers[line.section]].fixups, fixup);
    if (m->as->options->listing)
        PUSH(
            m->as->arena, m->as->sections.items[line.section].listed_fixups,
            (ListedFixup){fixup.offset,
                          arena_printf(m->as->arena, "%s%s%s",
                                       relocation->fixup_name ? relocation->fixup_name : "",
                                       relocation->fixup_name ? ", " : "",
                                       describe_fixup(m->as->arena, m->unit, &fixup, relocation))});
}

const char *describe_fixup(Arena *arena, const Unit *unit, const Fixup *fixup,
                           const Relocation *relocation) {
    const char *name = unit_symbol_name(unit, fixup->symbol);
    const char *kind = relocation ? relocation_describe(arena, relocation)
                                  : arena_printf(arena, "relocation %" PRIu32, fixup->type);
    if (!*name)
        return fixup->addend ? arena_printf(arena, "%s: %" PRId64, kind, fixup->addend) : kind;
    return fixup->addend ? arena_printf(arena, "%s: %s%+" PRId64, kind, name, fixup->addend)
                         : arena_printf(arena, "%s: %s", kind, name);
}

static bool share_target(const LinePatch *a, const LinePatch *b) {
    return a->symbol == b->symbol && a->addend == b->addend;
}

// Prefers a published relocation that covers several patches. Gives how many it took.
static int add_fixups_from(UnitMaker *m, const PatchedLine *line, int first) {
    const LinePatch *open = &line->patches[first];
    int start = open->patch.offset, count = 0;
    Patch patches[MAX_LINE_PATCHES];
    for (; first + count < line->patch_count && share_target(open, open + count); count++)
        patches[count] = rebased(m, open[count].patch, start, start);
    const Relocation *relocation = NULL;
    while (count && !(relocation = published(m, RELOCATION_PLAIN, patches, (size_t)count)))
        count--;
    if (!relocation && first && share_target(open, open - 1)) {
        Patch second = rebased(m, open->patch, start, open[-1].patch.offset);
        if ((relocation = published(m, RELOCATION_PAIRED, &second, 1))) {
            add_fixup(m, line->spot, start, relocation,
                      add_unit_symbol(m, symbol_at(m, line->spot, open[-1].patch.offset)), 0);
            return 1;
        }
    }
    if (relocation || (relocation = derived(m, patches, open->span)))
        add_fixup(m, line->spot, start, relocation, number_of(m, open->symbol), open->addend);
    return MAX(count, 1);
}

static void patch_datum(Assembler *as, const Pending *pending, PatchedLine *line, size_t first) {
    OpenSection *section = &as->sections.items[pending->spot.section];
    CellOrder order = section->memory->cells.order;
    Symbolic value;
    line->patch_count = 0;
    if (!evaluate_symbolic(as, pending->terms, NULL, &pending->spot, &value))
        return;
    store_datum(as, &section->cells, first, order, pending->bits,
                is_absolute(&value) ? value.value : (Value){0});
    if (is_absolute(&value))
        return;
    Patch patch = data_patch(as->arena, section->cells.bits, order, pending->bits);
    patch.value = symbolic_function(as, &value);
    line->patches[line->patch_count++] =
        (LinePatch){patch, value.symbol, value.value.number, value.value.span};
}

static void check_assertion(Assembler *as, const Pending *pending) {
    Symbolic value;
    as->reports_faults = false;
    bool is_known =
        evaluate_symbolic(as, pending->terms, NULL, NULL, &value) && is_absolute(&value);
    as->reports_faults = true;
    if (!is_known)
        diag_warning(as->diags, term_value(&as->terms.items[pending->terms.first]).span,
                     "this is not checked, since an object has no addresses yet");
    else if (!value.value.number)
        asm_error(as, value.value.span, "%s", pending->message);
}

static void finish_pending(UnitMaker *m, const Pending *pending) {
    Assembler *as = m->as;
    OpenSection *section = &as->sections.items[pending->spot.section];
    size_t first = gap_before(as, pending->spot)->first_cell + pending->spot.offset;
    as->context = pending->context;
    as->has_failed = false;
    PatchedLine line;
    line.spot = pending->spot;
    if (pending->kind == PENDING_ASSERTION) {
        check_assertion(as, pending);
        return;
    }
    if (section->has_failed ||
        (pending->kind == PENDING_INSTRUCTION && !fit_symbolic(as, pending, &line)))
        return;
    if (pending->kind == PENDING_DATA)
        patch_datum(as, pending, &line, first);
    cells_set_run(&section->cells, first, line.cells, pending->length);
    for (int i = 0; i < line.patch_count;)
        i += add_fixups_from(m, &line, i);
}

static void add_sections(UnitMaker *m) {
    Assembler *as = m->as;
    EACH (open, as->sections) {
        size_t number = (size_t)(open - as->sections.items);
        uint64_t size =
            LAST(open->gaps).address + (open->cells.count - LAST(open->gaps).first_cell);
        bool only_reserves = size && !open->cells.count;
        EACH (gap, open->gaps)
            only_reserves &= gap->kind != GAP_INSTRUCTION && gap->kind != GAP_FILL;
        open->is_reserved |= only_reserves;
        open->has_failed = !open_gaps(as, open, &(Section){0});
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
        m->unit->entry_symbol = number_of(m, entry.symbol);
}

// As in other assemblers, a name that starts with `.L` is kept only if a fixup needs it.
static bool is_kept(const Symbol *symbol) {
    if (symbol->state == SYMBOL_UNDEFINED)
        return symbol->is_common || symbol->is_global;
    return is_listed(symbol) && (symbol->is_global || (strncmp(symbol->name->start, ".L", 2) != 0 &&
                                                       !symbol->is_variable));
}

static DebugAddress place_debug_label(const void *context, DebugAddress address) {
    const UnitMaker *m = context;
    UnitSymbol place = symbol_at(m, m->as->code_labels[address.base - 1]->spot, address.offset);
    return (DebugAddress){place.section, place.value};
}

Unit *finish_unit(Assembler *as) {
    Arena *arena = as->result_arena;
    UnitMaker m = {as, arena, NEW(arena, Unit), NEW_ARRAY(as->arena, int, as->sections.count),
                   .next_own_number = MAX_RELOCATION_NUMBER};
    add_unit_symbol(&m, (UnitSymbol){"", .section = IN_ABSOLUTE});
    add_sections(&m);
    EACH (symbol, as->symbols) {
        as->has_failed = false;
        as->context = 0;
        symbol_value(as, *symbol, (Span){0}); // reports a cycle
        as->reports_faults = (*symbol)->is_global;
        if (is_kept(*symbol) && !add_symbol(&m, *symbol) && (*symbol)->is_global)
            asm_error(as, (*symbol)->span,
                      "a global symbol must be a number, or a label plus a number");
    }
    as->reports_faults = true;
    EACH (pending, as->pendings)
        finish_pending(&m, pending);
    add_entry(&m);
    m.unit->knows_first_instruction = true;
    m.unit->first_instruction = number_of(&m, as->first_instruction);
    EACH (row, as->rows) {
        size_t count =
            as->options->keeps_lines && !has_errors(as) ? row_cells(as, row, &(size_t){0}) : 0;
        if (count)
            PUSH(arena, m.unit->lines,
                 (UnitLine){m.section_numbers[row->start.section],
                            (uint32_t)spot_address(as, row->start), (uint32_t)count, row->span});
    }
    if (as->code && !has_errors(as)) {
        m.unit->debug = as->code->debug;
        debug_move(&m.unit->debug, place_debug_label, &m);
    }
    return m.unit;
}
