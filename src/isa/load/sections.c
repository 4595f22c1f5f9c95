// Declarations of where a program lies: sections, the symbols that mark them, and the entry.
#include "isa/load/loader.h"
#include "isa/provision.h"

static void set_section_memory(Parser *p, void *rule) {
    ((SectionRule *)rule)->memory = expect_memory(p);
}

static void set_section_address(Parser *p, void *context) {
    SectionRule *rule = context;
    rule->has_address = true;
    rule->address = (uint64_t)expect_constant(p, "the address", 0, MAX_MEMORY_CELLS - 1);
}

static void set_section_alignment(Parser *p, void *rule) {
    ((SectionRule *)rule)->alignment =
        (uint64_t)expect_constant(p, "the alignment", 1, MAX_MEMORY_CELLS);
}

static const SectionRule *find_section(const Machine *machine, const char *name) {
    EACH (rule, machine->sections)
        if (strcmp(rule->name, name) == 0)
            return rule;
    return NULL;
}

static void set_section_storage(Parser *p, void *context) {
    SectionRule *rule = context;
    const Token *name = peek(p);
    rule->stored_in = expect_text(p, "a section's name");
    const SectionRule *host = find_section(p->loader->machine, rule->stored_in);
    if (!host || host->is_reserved || host->stored_in)
        fail_at(p, name->span, "expected a section from above that lies in the image itself");
    else if (host->memory->cells.bits != rule->memory->cells.bits)
        fail_at(p, name->span, "the cells of `%s` have another width", host->memory->cells.name);
}

void build_section(Parser *p, Declaration *declaration) {
    static const Setting attributes[] = {
        {"in", set_section_memory},
        {"at", set_section_address},
        {"align", set_section_alignment},
        FLAG_SETTING("reserved", SectionRule, is_reserved),
        {"stored after", set_section_storage},
        {0},
    };
    Machine *machine = p->loader->machine;
    SectionRule rule = {expect_text(p, "a section's name"), machine->code, .alignment = 1,
                        .span = declaration->name->span};
    while (!at_end(p)) {
        accept_words(p, ",");
        parse_setting(p, attributes, &rule);
    }
    if (rule.address >= rule.memory->cells.count)
        fail_at(p, rule.span, "the section starts past the end of `%s`", rule.memory->cells.name);
    PUSH(p->arena, machine->sections, rule);
}

// Where in the code memory the machine starts; 0 if only a view or a bank can tell.
static uint64_t reset_address(const Loader *loader) {
    const Machine *machine = loader->machine;
    bool is_mapped =
        machine->code->bank_cells || (loader->fetch_space && loader->fetch_space->is_view);
    uint64_t address = machine->pc && !is_mapped ? machine->pc->var.initial : 0;
    return address < machine->code->cells.count ? address : 0;
}

void complete_sections(Loader *loader) {
    Machine *machine = loader->machine;
    bool has_section[MAX_MEMORIES] = {0};
    EACH (rule, machine->sections)
        has_section[rule->memory->cells.index] = true;
    EACH (memory, machine->memories) {
        if (has_section[(*memory)->cells.index])
            continue;
        SectionRule rule = {(*memory)->cells.name, *memory, .alignment = 1};
        PUSH(loader->arena, machine->sections, rule);
        if (*memory == machine->code) { // it must come first, to take the code
            rule.address = reset_address(loader);
            rule.has_address = rule.address != 0;
            SectionRule *rules = machine->sections.items;
            memmove(rules + 1, rules, (machine->sections.count - 1) * sizeof rule);
            rules[0] = rule;
        }
    }
}

static Text expect_section(Parser *p) {
    const Token *token = peek(p);
    const char *name = expect_text(p, "a section's name");
    if (!find_section(p->loader->machine, name) &&
        !machine_find_memory(p->loader->machine, text_of(name)))
        fail_at(p, token->span, "there is no section `%s`", name);
    return text_of(name);
}

void build_provision(Parser *p, Declaration *declaration) {
    (void)declaration;
    Machine *machine = p->loader->machine;
    Provision *provision = CLONE(p->arena, Provision, expect_text(p, "a symbol's name"));
    expect_words(p, "=");
    while (provision->bound < BOUND_NONE &&
           !accept_words(p, text_join(p->arena, bound_names[provision->bound], " of")))
        provision->bound++;
    if (provision->bound != BOUND_NONE) {
        provision->first = expect_section(p);
        provision->last = accept_words(p, "to") ? expect_section(p) : provision->first;
    }
    if (provision->bound == BOUND_NONE || accept_words(p, "+") || token_is(peek(p), "-"))
        provision->offset = (int64_t)expect_constant(p, "a number", INT64_MIN, INT64_MAX);
    PUSH(p->arena, machine->provisions, provision);
}

void build_entry(Parser *p, Declaration *declaration) {
    (void)declaration;
    Machine *machine = p->loader->machine;
    do {
        if (accept_words(p, "first instruction"))
            machine->starts_at_first_instruction = true;
        else
            machine->entry_symbol = expect_text(p, "`first instruction`, or a label");
    } while (accept_words(p, ","));
}
