// Gives every gap its size and every section its address. Instructions start at
// their shortest and only grow, so this always ends.
#include <stdlib.h>

#include "asm/relocatable.h"

enum {
    EXACT_ROUNDS = 4,       // before sweeps take over, which follow a chain to its end
    MAX_IDLE_ROUNDS = 1000, // in which addresses move although no instruction grew
};

static const Wide MAX_ADDRESS = (Wide)1 << 32;

static uint64_t address_before(const OpenSection *section, size_t index) {
    const Gap *gap = &section->gaps.items[index];
    return gap[-1].address + (gap->first_cell - gap[-1].first_cell);
}

static bool gap_operand(Assembler *as, const OpenSection *section, const Gap *gap,
                        uint64_t *operand) {
    TermRange terms = as->gap_causes.items[gap->cause].terms;
    Value value = as->is_relocatable
                      ? evaluate_unlinked(as, terms, gap->kind == GAP_OFFSET ? section : NULL)
                      : evaluate(as, terms);
    bool is_address = gap->kind == GAP_ORG || gap->kind == GAP_PHASE;
    bool is_sound = value.number >= 0 && value.number <= MAX_ADDRESS - is_address;
    if (value.is_known && !is_sound && as->reports_faults)
        asm_error(as, value.span, "%s must be 0..%s, not %s",
                  is_address ? "an address" : "a number of cells",
                  wide_decimal(as->arena, MAX_ADDRESS - is_address),
                  wide_decimal(as->arena, value.number));
    *operand = (uint64_t)value.number;
    return value.is_known && is_sound;
}

static uint64_t size_of_gap(Assembler *as, const Gap *gap, uint64_t start, uint64_t operand) {
    const GapCause *cause = &as->gap_causes.items[gap->cause];
    if (gap->kind == GAP_ALIGN) {
        uint64_t size = round_up(start, operand) - start;
        return cause->longest && size > cause->longest ? 0 : size;
    }
    if (gap->kind != GAP_OFFSET)
        return gap->kind < GAP_OFFSET ? operand : 0;
    if (operand < start && as->reports_faults)
        asm_error(as, cause->span,
                  "in an object this is an offset, and the section already has %s cells",
                  wide_decimal(as->arena, start));
    return operand > start ? operand - start : 0;
}

bool place_gap(Assembler *as, OpenSection *section, size_t index) {
    Gap *gap = &section->gaps.items[index];
    uint64_t start = address_before(section, index), place = start + gap[-1].displacement,
             operand = 0;
    bool is_known = gap->kind == GAP_DEPHASE || gap_operand(as, section, gap, &operand);
    gap->displacement = gap[-1].displacement;
    gap->size = is_known ? size_of_gap(as, gap, start, operand) : 0;
    gap->address = start + gap->size;
    if (is_known && (gap->kind == GAP_ORG || gap->kind == GAP_PHASE))
        gap->address = operand;
    if (gap->kind == GAP_DEPHASE)
        gap->address = place - section->gaps.items[0].displacement;
    if (gap->kind == GAP_PHASE || gap->kind == GAP_DEPHASE)
        gap->displacement = place - gap->address;
    return is_known;
}

typedef struct {
    Assembler *as;
    OpenSection **order;
    uint64_t *stored_ends; // for each of the description's sections: where it ends in the image
    const Gap *moved;      // one whose address changed, if any did
} Placer;

// Gives the end of its highest cell, as it lies in the image.
static uint64_t place_section(Placer *placer, OpenSection *section, uint64_t address,
                              uint64_t displacement) {
    Assembler *as = placer->as;
    uint64_t end = 0;
    for (size_t i = 0; i < section->gaps.count; i++) {
        Gap *gap = &section->gaps.items[i];
        uint64_t old_address = gap->address, old_displacement = gap->displacement;
        if (gap->kind == GAP_INSTRUCTION) {
            gap->address = address_before(section, i) + gap->size;
            gap->displacement = gap[-1].displacement;
        } else if (gap->kind == GAP_START) {
            gap->address = address;
            gap->displacement = displacement;
        } else {
            as->context = as->gap_causes.items[gap->cause].context;
            as->has_failed = false;
            place_gap(as, section, i);
        }
        if (gap->address != old_address || gap->displacement != old_displacement)
            placer->moved = placer->moved && gap->kind <= GAP_ALIGN ? placer->moved : gap;
        size_t cells = cells_after(section, gap);
        if (cells || gap->size || i + 1 == section->gaps.count)
            end = MAX(end, gap->address + gap->displacement + cells);
    }
    return end;
}

static bool is_empty(const OpenSection *section) {
    return !section->cells.count && section->gaps.count == 1;
}

static void place_stored(Placer *placer, OpenSection *section, const OpenSection *before,
                         uint64_t *end) {
    const Machine *machine = placer->as->machine;
    const SectionRule *host = machine->sections.items;
    while (strcmp(host->name, section->rule->stored_in) != 0)
        host++;
    uint64_t *stored_end = &placer->stored_ends[host - machine->sections.items];
    // Sections of one rule keep their distances, so that one loop can copy them all.
    uint64_t displacement = before->rule == section->rule && !section->has_address
                                ? before->gaps.items[0].displacement
                                : round_up(*stored_end, section->alignment) - *end;
    section->home = host->memory;
    *stored_end = place_section(placer, section, *end, displacement);
    *end = *stored_end - displacement;
}

static void place_sections(Placer *placer) {
    Assembler *as = placer->as;
    const SectionRule *rules = as->machine->sections.items;
    uint64_t ends[MAX_MEMORIES] = {0};
    placer->moved = NULL;
    as->bounds.count = 0;
    as->stamp++;
    for (size_t i = 0; i < as->sections.count; i++) {
        OpenSection *section = placer->order[i];
        uint64_t *end = &ends[section->memory->cells.index];
        if (section->is_bank || as->is_relocatable) {
            place_section(placer, section, section->address, section->displacement);
            continue;
        }
        *end = section->has_address ? section->address
               : is_empty(section)  ? *end
                                    : round_up(*end, section->alignment);
        if (section->rule->stored_in)
            place_stored(placer, section, placer->order[i - 1], end);
        else
            *end = placer->stored_ends[section->rule - rules] =
                place_section(placer, section, *end, 0);
        record_bounds(as, section, *end);
    }
    if (update_provided_symbols(as) && !placer->moved)
        placer->moved = as->sections.items->gaps.items;
    as->stamp++;
}

static const Option *fit_pending(Assembler *as, const Pending *pending) {
    Value operands[MAX_OPERANDS];
    for (size_t count = evaluate_all(as, pending->terms, NULL, operands); count--;)
        if (!operands[count].is_known)
            return NULL;
    uint64_t cells[MAX_EXPANSION_CELLS];
    return fit_choice(as, pending_choice(as, pending), pending->length, operands,
                      spot_address(as, pending->spot), cells);
}

static const Option *fit_for_linker(Assembler *as, const Pending *pending) {
    PatchedLine line;
    return fit_symbolic(as, pending, &line);
}

// By how much the instruction must grow.
static uint64_t growth_of(Assembler *as, Gap *gap) {
    Pending *pending = &as->pendings.items[gap->cause];
    if (pending->length == LAST(pending_choice(as, pending)->options).recipe->length)
        return 0;
    const Option *option =
        as->is_relocatable ? fit_for_linker(as, pending) : fit_pending(as, pending);
    if (!option)
        return 0;
    uint64_t growth = (uint64_t)option->recipe->length - pending->length;
    gap->size = pending->length = (uint32_t)option->recipe->length;
    return growth;
}

static bool grow_at_once(Assembler *as) {
    bool has_grown = false;
    EACH (section, as->sections)
        EACH (gap, section->gaps)
            has_grown |= gap->kind == GAP_INSTRUCTION && growth_of(as, gap);
    return has_grown;
}

// Sweeps gaps that no `.org` parts. Each instruction sees the growth of those before it in
// the sweep, so a chain in which each pushes the next out of range takes one sweep.
static bool sweep_run(Assembler *as, uint32_t section, uint32_t first, uint32_t end,
                      bool is_forward) {
    Gap *gaps = as->sections.items[section].gaps.items;
    Lag *lag = &as->lag;
    *lag = (Lag){section, .end_gap = end};
    for (uint32_t step = 0; step < end - first; step++) {
        uint32_t i = is_forward ? first + step : end - 1 - step;
        lag->first_gap = i + !is_forward;
        uint64_t growth = gaps[i].kind == GAP_INSTRUCTION ? growth_of(as, &gaps[i]) : 0;
        lag->shift += growth;
        gaps[i].address += is_forward ? lag->shift : growth - lag->shift;
        as->stamp += growth > 0;
    }
    for (uint32_t i = first; !is_forward && i < end; i++)
        gaps[i].address += lag->shift;
    bool has_grown = lag->shift > 0;
    *lag = (Lag){0};
    return has_grown;
}

static bool sweep(Assembler *as, bool is_forward) {
    bool has_grown = false;
    for (uint32_t number = 0; number < as->sections.count; number++) {
        const OpenSection *section = &as->sections.items[number];
        for (uint32_t first = 0, end = 1; first < section->gaps.count; first = end++) {
            while (end < section->gaps.count && section->gaps.items[end].kind < GAP_ORG)
                end++;
            has_grown |= sweep_run(as, number, first, end, is_forward);
        }
    }
    return has_grown;
}

// The sections of a table such as `.init_array` take the turn of the first of them.
static int by_turn(const void *left, const void *right) {
    const OpenSection *a = *(OpenSection *const *)left, *b = *(OpenSection *const *)right;
    if (a->rule != b->rule)
        return a->rule < b->rule ? -1 : 1;
    if (a->turn != b->turn)
        return a->turn < b->turn ? -1 : 1;
    uint64_t first = section_priority(a->name), second = section_priority(b->name);
    return first != second ? (first > second) - (first < second) : (a > b) - (a < b);
}

// Directives may depend on later labels, so placing is repeated until nothing moves.
static bool place_until_still(Placer *placer) {
    for (int round = 0; round < MAX_IDLE_ROUNDS; round++) {
        place_sections(placer);
        if (!placer->moved)
            return true;
    }
    Assembler *as = placer->as;
    as->has_failed = false;
    asm_error(as, blame_gap(as, placer->moved),
              "this depends on addresses that it moves itself, so they never settle");
    return false;
}

void settle_layout(Assembler *as) {
    Placer placer = {as, NEW_ARRAY(as->arena, OpenSection *, as->sections.count),
                     NEW_ARRAY(as->arena, uint64_t, as->machine->sections.count)};
    for (size_t i = 0; i < as->sections.count; i++)
        placer.order[i] = &as->sections.items[i];
    qsort(placer.order, as->sections.count, sizeof *placer.order, by_turn);
    as->is_laid_out = true;
    for (size_t round = 0; place_until_still(&placer); round++)
        if (!(round < EXACT_ROUNDS ? grow_at_once(as) : sweep(as, round % 2))) {
            as->reports_faults = true;
            as->is_final = !as->is_relocatable;
            place_sections(&placer);
            return;
        }
    as->has_given_up = true;
}
