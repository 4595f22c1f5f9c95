// Directives that choose a section, and move about in it.
#include "asm/assembler.h"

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

static SectionChoice current_choice(const Assembler *as) {
    return (SectionChoice){current_spot(as).section, as->skips_section};
}

static void return_to(Assembler *as, SectionChoice choice) {
    as->previous_section = current_choice(as);
    as->section = &as->sections.items[choice.number];
    as->skips_section = choice.is_skipped;
}

static void run_section(Assembler *as, int remembers) {
    as->previous_section = current_choice(as);
    if (remembers)
        PUSH(as->arena, as->section_stack, as->previous_section);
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
    if (as->section_stack.count)
        return_to(as, as->section_stack.items[--as->section_stack.count]);
    else
        asm_error(as, as->at[-1].span, "there is no `.pushsection` above this");
}

static void run_previous(Assembler *as, int variant) {
    (void)variant;
    return_to(as, as->previous_section);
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
    Wide last = (memory->cells.count - 1) / memory->bank_cells;
    enter_bank(as, (uint64_t)take_known(as, "the bank", 0, last), span);
}

static void run_move(Assembler *as, int kind) {
    const AsmToken *first = as->at - 1;
    TermRange terms = {0};
    if (kind != GAP_ORG && refuses_addresses(as))
        return;
    if (kind == GAP_DEPHASE || take_expression(as, &terms))
        add_gap(as, as->is_relocatable ? GAP_OFFSET : (GapKind)kind,
                (GapCause){span_until_here(as, first), terms});
}

static void run_base(Assembler *as, int variant) {
    (void)variant;
    OpenSection *section = as->section;
    bool is_untouched = !section->cells.count && !section->has_filled_gaps && !section->is_given &&
                        !as->is_relocatable;
    run_move(as, is_untouched ? GAP_ORG : GAP_PHASE);
    if (is_untouched)
        section->base_gap = section->gaps.count - 1;
}

static uint64_t take_fill(Assembler *as) {
    int bits = as->section->cells.bits;
    return (uint64_t)take_known(as, "the fill value", -((Wide)1 << (bits - 1)), bit_mask(bits)) &
           bit_mask(bits);
}

static void run_align(Assembler *as, int is_exponent) {
    const AsmToken *first = as->at - 1;
    uint64_t alignment = is_exponent
                             ? (uint64_t)1 << take_known(as, "the power of two", 0, 27)
                             : (uint64_t)take_known(as, "the alignment", 1, MAX_STORED_CELLS);
    GapCause cause = {.pads_as_code = as->section->has_instructions};
    if (take_mark(as, ',') && !is_mark(as->at, ',')) {
        cause.fill = take_fill(as);
        cause.pads_as_code = false;
    }
    if (take_mark(as, ','))
        cause.longest = (uint32_t)take_known(as, "the longest padding", 0, MAX_STORED_CELLS);
    cause.span = span_until_here(as, first);
    add_alignment(as, alignment, cause);
}

static void run_reserve(Assembler *as, int kind) {
    const AsmToken *first = as->at - 1;
    GapCause cause = {0};
    if (!take_expression(as, &cause.terms))
        return;
    if (take_mark(as, ',')) {
        kind = GAP_FILL;
        cause.fill = take_fill(as);
    }
    cause.span = span_until_here(as, first);
    if (cause.fill && as->section->is_reserved)
        claim_cells(as, 0, cause.span, &(size_t){0}); // which refuses
    add_gap(as, (GapKind)kind, cause);
}

// `.common SECTION, NAME, SIZE, ALIGNMENT`. All files that name it share one, unless it is private.
static void run_common(Assembler *as, int is_private) {
    uint32_t current = current_spot(as).section;
    const char *section = take_section_name(as);
    const AsmToken *name = asm_expect_mark(as, ',') ? take_name(as) : NULL;
    if (!name || !asm_expect_mark(as, ','))
        return;
    Wide size = take_known(as, "the size", 0, UINT32_MAX);
    uint64_t alignment =
        take_mark(as, ',') ? (uint64_t)take_known(as, "the alignment", 1, MAX_STORED_CELLS) : 1;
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
    add_alignment(as, alignment, (GapCause){name->span});
    define_label(as, name);
    add_known_gap(as, GAP_RESERVE, (uint64_t)size, (GapCause){name->span});
    as->section = &as->sections.items[current];
}

const Directive placement_directives[] = {
    {".section", run_section, false, ROLE_ANYWHERE},
    {".pushsection", run_section, true, ROLE_ANYWHERE},
    {".popsection", run_pop_section, 0, ROLE_ANYWHERE},
    {".previous", run_previous, 0, ROLE_ANYWHERE},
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
    {".common", run_common, false, ROLE_ANYWHERE},
    {".lcommon", run_common, true, ROLE_ANYWHERE},
    {0},
};
