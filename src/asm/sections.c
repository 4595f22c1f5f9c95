// Sections as they are filled: cells, and the gaps between them.
#include <inttypes.h>

#include "asm/assembler.h"
#include "isa/section_rule.h"

static uint32_t section_number(const Assembler *as) {
    return (uint32_t)(as->section - as->sections.items);
}

Spot current_spot(const Assembler *as) {
    const OpenSection *section = as->section;
    return (Spot){section_number(as), (uint32_t)section->gaps.count - 1,
                  (uint32_t)section->cells.count - LAST(section->gaps).first_cell};
}

void add_pending(Assembler *as, Pending pending) {
    pending.context = as->context;
    PUSH(as->arena, as->pendings, pending);
}

static bool push_gap(Assembler *as, Gap gap, Span span) {
    OpenSection *section = as->section;
    if (section->gaps.count == MAX_SECTION_GAPS) {
        asm_error(as, span, "a section has at most %d lines that move the address or may grow",
                  MAX_SECTION_GAPS);
        as->has_given_up = true;
        return false;
    }
    gap.first_cell = (uint32_t)section->cells.count;
    section->has_filled_gaps |= gap.kind != GAP_ORG && gap.kind != GAP_RESERVE;
    PUSH(as->arena, section->gaps, gap);
    return true;
}

static uint32_t add_cause(Assembler *as, GapCause cause) {
    cause.context = as->context;
    PUSH(as->arena, as->gap_causes, cause);
    return (uint32_t)as->gap_causes.count - 1;
}

void add_growing_gap(Assembler *as, int length, Span span) {
    push_gap(
        as, (Gap){.size = (uint64_t)length, GAP_INSTRUCTION, .cause = (uint32_t)as->pendings.count},
        span);
}

void add_gap(Assembler *as, GapKind kind, GapCause cause) {
    OpenSection *section = as->section;
    bool follows_settled = LAST(section->gaps).is_settled;
    if (!push_gap(as, (Gap){.kind = kind, .cause = add_cause(as, cause)}, cause.span))
        return;
    if (kind == GAP_ORG || kind == GAP_FILL || kind == GAP_RESERVE)
        section->previous = NULL;
    as->stamp++;
    bool is_known = place_gap(as, section, section->gaps.count - 1);
    LAST(section->gaps).is_settled =
        is_known && (follows_settled || kind == GAP_ORG || kind == GAP_PHASE);
}

void add_known_gap(Assembler *as, GapKind kind, uint64_t operand, GapCause cause) {
    cause.terms = (TermRange){(uint32_t)as->terms.count, 1};
    push_number(as, operand, NO_MEMORY, cause.span);
    add_gap(as, kind, cause);
}

void add_alignment(Assembler *as, uint64_t alignment, GapCause cause) {
    if (is_power_of_two(alignment))
        as->section->alignment = MAX(as->section->alignment, alignment);
    else if (as->is_relocatable)
        asm_error(as, cause.span, "in an object, an alignment must be a power of two");
    if (alignment > 1 && !as->has_failed)
        add_known_gap(as, GAP_ALIGN, alignment, cause);
}

Span blame_gap(Assembler *as, const Gap *gap) {
    if (gap->kind != GAP_INSTRUCTION) {
        as->context = as->gap_causes.items[gap->cause].context;
        return as->gap_causes.items[gap->cause].span;
    }
    const Pending *pending = &as->pendings.items[gap->cause];
    as->context = pending->context;
    return pending->terms.count ? term_span(&as->terms.items[pending->terms.first]) : (Span){0};
}

bool claim_cells(Assembler *as, uint64_t count, Span span, size_t *first) {
    OpenSection *section = as->section;
    if (section->is_reserved) {
        asm_error(as, span, "`%s` only reserves cells, so nothing can be stored in it",
                  section->name);
        return false;
    }
    if (count > MAX_STORED_CELLS - as->stored_cells) {
        asm_error(as, span, "a program stores at most %d cells", MAX_STORED_CELLS);
        as->has_given_up = true;
        return false;
    }
    as->stored_cells += count;
    section->previous = NULL; // these cells fill its delay slot, or are what it skips
    *first = cells_extend(as->result_arena, &section->cells, count);
    return true;
}

static uint32_t turn_of(Assembler *as, const char *name) {
    const char *table = section_table(name);
    uint32_t number = (uint32_t)as->sections.count;
    if (table && !map_get(&as->table_turns, text_of(table)))
        map_put(as->arena, &as->table_turns, text_of(table), CLONE(as->arena, uint32_t, number));
    return table ? *(const uint32_t *)map_get(&as->table_turns, text_of(table)) : number;
}

static void add_section(Assembler *as, OpenSection section) {
    EACH (given, as->options->section_addresses)
        if (strcmp(given->name, section.name) == 0) {
            section.has_address = section.is_given = true;
            section.address = (uint64_t)given->value;
        }
    if (as->is_relocatable) {
        section.has_address = false;
        section.address = 0;
    }
    section.turn = turn_of(as, section.name);
    section.cells.bits = section.memory->cells.bits;
    PUSH(as->arena, section.gaps,
         (Gap){section.address, section.displacement,
               .cause = add_cause(as, (GapCause){section.span}),
               .is_settled = section.has_address && !section.rule->stored_in});
    PUSH(as->arena, as->sections, section);
    as->section = &LAST(as->sections);
    map_put(as->arena, &as->section_numbers, text_of(section.name),
            CLONE(as->arena, uint32_t, section_number(as)));
}

void open_sections(Assembler *as) {
    const AsmOptions *options = as->options;
    bool has_started[MAX_MEMORIES] = {0};
    EACH (rule, as->machine->sections) {
        bool takes_origin = options->has_origin && rule == as->machine->sections.items;
        bool *has_first = &has_started[rule->memory->cells.index];
        add_section(as, (OpenSection){rule->name, rule, rule->memory,
                                      .has_address = rule->has_address || !*has_first,
                                      .is_given = takes_origin, .is_reserved = rule->is_reserved,
                                      .address = takes_origin ? options->origin : rule->address,
                                      .alignment = rule->alignment});
        *has_first = true;
    }
    as->section = as->sections.items;
}

static bool reenter(Assembler *as, const char *name, Span span) {
    const uint32_t *number = map_get(&as->section_numbers, text_of(name));
    if (number)
        as->section = &as->sections.items[*number];
    else if (as->sections.count == MAX_SECTIONS)
        asm_error(as, span, "a program has at most %d sections", MAX_SECTIONS);
    return number || as->has_failed;
}

void enter_section(Assembler *as, const char *name, Span span) {
    if (reenter(as, name, span))
        return;
    const SectionRule *rule = section_rule_named(as->machine, name);
    if (!rule)
        rule = section_rule_for_others(as->machine, as->section->memory->cells.index);
    add_section(as, (OpenSection){name, rule, rule->memory, .is_reserved = rule->is_reserved,
                                  .alignment = rule->alignment, .span = span});
}

void enter_memory(Assembler *as, const Memory *memory) {
    for (as->section = as->sections.items; as->section->memory != memory;)
        as->section++;
}

void enter_bank(Assembler *as, uint64_t bank, Span span) {
    const Memory *memory = as->section->memory;
    const char *name = arena_printf(as->arena, "%s bank %" PRIu64, memory->cells.name, bank);
    if (!reenter(as, name, span))
        add_section(as,
                    (OpenSection){name, as->section->rule, memory, .has_address = true,
                                  .is_bank = true, .address = memory->bank_address, .alignment = 1,
                                  .displacement = bank * memory->bank_cells - memory->bank_address,
                                  .span = span});
}
