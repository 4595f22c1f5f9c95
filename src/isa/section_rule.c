#include "isa/section_rule.h"

const SectionRule *section_rule_named(const Machine *machine, const char *name) {
    const SectionRule *best = NULL;
    EACH (rule, machine->sections) {
        size_t length = strlen(rule->name);
        if (strncmp(name, rule->name, length) == 0 && (!name[length] || name[length] == '.') &&
            (!best || length > strlen(best->name)))
            best = rule;
    }
    return best;
}

// A later section with an address of its own is the hardware's, like vectors, unless it is data.
const SectionRule *section_rule_for_others(const Machine *machine, int memory) {
    const SectionRule *last = NULL;
    bool is_ordinary = true;
    EACH (rule, machine->sections) {
        if (rule->memory->cells.index != memory)
            continue;
        if (last && rule->has_address)
            is_ordinary = last->is_reserved || rule->stored_in || strcasestr(rule->name, "data");
        if (!last || (is_ordinary && !rule->is_reserved))
            last = rule;
    }
    return last;
}
