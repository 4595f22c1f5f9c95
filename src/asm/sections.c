// Sections as they are filled, and the directives that move about in them.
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

void add_gap(Assembler *as, Gap gap) {
    OpenSection *section = as->section;
    if (section->gaps.count == MAX_SECTION_GAPS) {
        asm_error(as, gap.span, "a section has at most %d lines that move the address or may grow",
                  MAX_SECTION_GAPS);
        as->has_given_up = true;
        return;
    }
    bool follows_settled = LAST(section->gaps).is_settled;
    gap.first_cell = (uint32_t)section->cells.count;
    gap.context = as->context;
    PUSH(as->arena, section->gaps, gap);
    if (gap.kind == GAP_INSTRUCTION)
        return;
    if (gap.kind == GAP_ORG || gap.kind == GAP_FILL || gap.kind == GAP_RESERVE)
        section->previous = NULL;
    as->stamp++;
    bool is_known = place_gap(as, section, section->gaps.count - 1);
    LAST(section->gaps).is_settled =
        is_known && (follows_settled || gap.kind == GAP_ORG || gap.kind == GAP_PHASE);
}

bool claim_cells(Assembler *as, uint64_t count, Span span, size_t *first) {
    OpenSection *section = as->section;
    if (section->is_reserved) {
        asm_error(as, span, "`%s` only reserves cells, so nothing can be stored in it",
                  section->name);
        return false;
    }
    if (count > MAX_SECTION_CELLS - section->cells.count) {
        asm_error(as, span, "a section holds at most %d cells", MAX_SECTION_CELLS);
        as->has_given_up = true;
        return false;
    }
    section->previous = NULL; // these cells fill its delay slot, or are what it skips
    *first = cells_extend(as->result_arena, &section->cells, count);
    return true;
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
    section.cells.bits = section.memory->cells.bits;
    PUSH(as->arena, section.gaps,
         (Gap){section.address, section.displacement, .span = section.span,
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

static const char *take_section_name(Assembler *as) {
    if (as->at->kind == ASM_STRING)
        return take_string(as, "a section's name");
    if (as->at->kind != ASM_WORD)
        asm_expected(as, as->at, "a section's name");
    Writer name = writer_in_memory(as->arena);
    while (!as->has_failed && !is_mark(as->at, ',') &&
           (!name.buffer.count || !as->at->follows_blank))
        token_write(&name, as->at++);
    return writer_string(&name);
}

// Of other assemblers' flags only one counts: a section without `a` is not for the machine.
static bool is_unloaded(Assembler *as, const char *name) {
    const AsmToken *flags = as->at + 1;
    EACH (rule, as->machine->sections)
        if (strncmp(name, rule->name, strlen(rule->name)) == 0)
            return false;
    return is_mark(as->at, ',') && flags->kind == ASM_STRING &&
           !memchr(flags->start, 'a', flags->span.length);
}

static void run_section(Assembler *as, int remembers) {
    if (remembers)
        PUSH(as->arena, as->section_stack, section_number(as));
    Span span = as->at->span;
    const char *name = take_section_name(as);
    if (is_unloaded(as, name))
        map_put(as->arena, &as->unloaded_sections, text_of(name), name);
    as->skips_section = map_get(&as->unloaded_sections, text_of(name)) != NULL;
    if (!as->has_failed && !as->skips_section)
        enter_section(as, name, span);
    if (is_mark(as->at, ','))
        as->at = &LAST(as->line);
}

static void run_pop_section(Assembler *as, int variant) {
    (void)variant;
    as->skips_section = false;
    if (as->section_stack.count)
        as->section = &as->sections.items[as->section_stack.items[--as->section_stack.count]];
    else
        asm_error(as, as->at[-1].span, "there is no `.pushsection` above this");
}

static void run_memory(Assembler *as, int variant) {
    (void)variant;
    const Memory *memory =
        as->at->kind == ASM_WORD ? machine_find_memory(as->machine, word_text(as->at->word)) : NULL;
    if (!memory) {
        Writer names = writer_in_memory(as->arena);
        EACH (known, as->machine->memories)
            write_format(&names, "%s`%s`", names.buffer.count ? " or " : "", (*known)->cells.name);
        asm_expected(as, as->at, writer_string(&names));
        return;
    }
    as->at++;
    enter_memory(as, memory);
}

static bool refuses_addresses(Assembler *as) {
    if (as->is_relocatable)
        asm_error(as, as->at[-1].span,
                  "an object has no addresses; place its sections with `--org` or `--section` when "
                  "linking");
    return as->is_relocatable;
}

static void run_bank(Assembler *as, int variant) {
    (void)variant;
    if (refuses_addresses(as))
        return;
    const Memory *memory = as->section->memory;
    Span span = as->at->span;
    if (!memory->bank_cells) {
        asm_error(as, as->at[-1].span,
                  "`%s` has no banks; a description gives them with `banks of SIZE at ADDRESS`",
                  memory->cells.name);
        return;
    }
    uint64_t bank =
        (uint64_t)take_known(as, "the bank", 0, (memory->cells.count - 1) / memory->bank_cells);
    const char *name = arena_printf(as->arena, "%s bank %" PRIu64, memory->cells.name, bank);
    if (!reenter(as, name, span))
        add_section(as,
                    (OpenSection){name, as->section->rule, memory, .has_address = true,
                                  .is_bank = true, .address = memory->bank_address, .alignment = 1,
                                  .displacement = bank * memory->bank_cells - memory->bank_address,
                                  .span = span});
}

static void run_move(Assembler *as, int kind) {
    const AsmToken *first = as->at - 1;
    Gap gap = {.kind = (uint8_t)(as->is_relocatable ? GAP_OFFSET : kind)};
    if (kind != GAP_ORG && refuses_addresses(as))
        return;
    if (kind != GAP_DEPHASE && !take_expression(as, &gap.terms))
        return;
    gap.span = span_until_here(as, first);
    add_gap(as, gap);
}

static void run_base(Assembler *as, int variant) {
    (void)variant;
    OpenSection *section = as->section;
    bool is_untouched = !section->cells.count && !section->is_given && !as->is_relocatable;
    EACH (gap, section->gaps)
        is_untouched &= gap->kind == GAP_START || gap->kind == GAP_ORG || gap->kind == GAP_RESERVE;
    run_move(as, is_untouched ? GAP_ORG : GAP_PHASE);
    if (is_untouched)
        section->base_gap = section->gaps.count - 1;
}

static uint64_t take_fill(Assembler *as) {
    int bits = as->section->cells.bits;
    return (uint64_t)take_known(as, "the fill value", -((Wide)1 << (bits - 1)), bit_mask(bits)) &
           bit_mask(bits);
}

void add_alignment(Assembler *as, uint64_t alignment, Gap gap) {
    gap.kind = GAP_ALIGN;
    gap.terms = (TermRange){(uint32_t)as->terms.count, 1};
    push_number(as, alignment, NO_MEMORY, gap.span);
    if (is_power_of_two(alignment))
        as->section->alignment = MAX(as->section->alignment, alignment);
    else if (as->is_relocatable)
        asm_error(as, gap.span, "in an object, an alignment must be a power of two");
    if (alignment > 1 && !as->has_failed)
        add_gap(as, gap);
}

static void run_align(Assembler *as, int is_exponent) {
    const AsmToken *first = as->at - 1;
    uint64_t alignment = is_exponent
                             ? (uint64_t)1 << take_known(as, "the power of two", 0, 27)
                             : (uint64_t)take_known(as, "the alignment", 1, MAX_SECTION_CELLS);
    Gap gap = {.pads_as_code = as->section->has_instructions};
    if (take_mark(as, ',') && !is_mark(as->at, ',')) {
        gap.fill = take_fill(as);
        gap.pads_as_code = false;
    }
    gap.span = span_until_here(as, first);
    add_alignment(as, alignment, gap);
}

static void run_reserve(Assembler *as, int kind) {
    const AsmToken *first = as->at - 1;
    Gap gap = {.kind = (uint8_t)kind};
    if (!take_expression(as, &gap.terms))
        return;
    if (take_mark(as, ',')) {
        gap.kind = GAP_FILL;
        gap.fill = take_fill(as);
    }
    gap.span = span_until_here(as, first);
    if (gap.fill && as->section->is_reserved)
        claim_cells(as, 0, gap.span, &(size_t){0});
    add_gap(as, gap);
}

// `.common SECTION, NAME, SIZE, ALIGNMENT`. All files that name it share one, unless it is private.
static void run_common(Assembler *as, int is_private) {
    uint32_t current = section_number(as);
    const char *section = take_section_name(as);
    const AsmToken *name = asm_expect_mark(as, ',') ? take_name(as) : NULL;
    if (!name || !asm_expect_mark(as, ','))
        return;
    Wide size = take_known(as, "the size", 0, UINT32_MAX);
    uint64_t alignment =
        take_mark(as, ',') ? (uint64_t)take_known(as, "the alignment", 1, MAX_SECTION_CELLS) : 1;
    Symbol *symbol = own_symbol(as, name->word);
    bool is_shared = !is_private && !symbol->is_declared_private;
    symbol->is_global |= is_shared;
    if (is_shared && as->is_relocatable && symbol->state == SYMBOL_UNDEFINED) {
        symbol->is_common = true;
        symbol->number = size;
        symbol->alignment = alignment;
        return;
    }
    symbol->is_weak |= is_shared;
    enter_section(as, section, name->span);
    add_alignment(as, alignment, (Gap){.span = name->span});
    define_label(as, name);
    Gap gap = {.terms = {(uint32_t)as->terms.count, 1}, .span = name->span, .kind = GAP_RESERVE};
    push_number(as, size, NO_MEMORY, name->span);
    add_gap(as, gap);
    as->section = &as->sections.items[current];
}

const Directive section_directives[] = {
    {".section", run_section, false, ROLE_SECTION},
    {".pushsection", run_section, true, ROLE_SECTION},
    {".popsection", run_pop_section, 0, ROLE_SECTION},
    {".memory", run_memory},
    {".bank", run_bank},
    {".org", run_move, GAP_ORG},
    {".origin", run_move, GAP_ORG},
    {".phase", run_move, GAP_PHASE},
    {".dephase", run_move, GAP_DEPHASE},
    {".base", run_base},
    {".align", run_align, false},
    {".p2align", run_align, true},
    {".res", run_reserve, GAP_RESERVE},
    {".fill", run_reserve, GAP_FILL},
    {".common", run_common, false},
    {".lcommon", run_common, true},
    {0},
};
