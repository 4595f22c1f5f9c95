// Gives each piece of data its section or, among the convention's globals, its address.
#include "codegen/emit/data.h"

#include <inttypes.h>

#include "isa/section_rule.h"
#include "object/unit.h"

// Low data keeps off the first page, which hosts do not map, and leaves the stack this much.
enum { LOWEST_DATA = 0x1000, LEAST_LOW_STACK = 0x1000 };

static const SectionRule *rule_for(const Compiler *c, const char *role) {
    EACH (rule, c->target->machine->sections)
        if (rule->memory == c->target->convention->memory && section_is_for(rule, role))
            return rule;
    return NULL;
}

// Compiled code cannot copy from a memory other than the convention's.
static bool is_loadable(const Machine *machine, const SectionRule *rule) {
    return !rule->is_reserved &&
           (!rule->stored_in ||
            section_rule_named(machine, rule->stored_in)->memory == rule->memory);
}

static DataHome home_in(const Machine *machine, const SectionRule *rule) {
    return (DataHome){{rule->name, rule->memory}, rule->is_reserved, is_loadable(machine, rule)};
}

static uint64_t data_size(const SsaModule *module) {
    uint64_t size = 0;
    EACH (symbol, module->symbols)
        if ((*symbol)->data)
            size += round_up((*symbol)->data->size, 16) + (*symbol)->data->alignment;
    return size;
}

// If code starts below the limit too, the data goes halfway up, and large code goes round it.
static void choose_low_range(const Compiler *c, DataPlan *plan) {
    const Memory *memory = c->target->convention->memory;
    uint64_t limit = c->module->address_limit, size = data_size(c->module);
    uint64_t room = limit - MIN(limit, LEAST_LOW_STACK), origin = c->options->origin;
    plan->is_low = true;
    plan->first = LOWEST_DATA;
    plan->last = room - 1;
    if (memory == c->target->machine->code && origin < room)
        plan->first = MAX(round_up(origin + MAX_FORM_CELLS, 16),
                          MIN(limit / 2, (room - MIN(room, size)) / 16 * 16));
}

// With virtual registers, they lie on the stack in software, and the real one may be anywhere.
static bool has_locals_above(const Target *target, uint64_t limit) {
    const Convention *convention = target->convention;
    if (has_virtual_registers(convention))
        return convention->virtuals.stack_end > limit;
    bool wraps = !convention->stack_start && grows_down(target);
    return (wraps ? convention->memory->cells.count : convention->stack_start) > limit;
}

// It stays short of the limit, so that a pointer just past a local does not wrap.
static void move_stack_low(const Compiler *c, DataPlan *plan) {
    enum { MARGIN = 16 };
    uint64_t limit = c->module->address_limit, bottom = limit - MIN(limit, LEAST_LOW_STACK);
    Convention *moved = arena_copy(c->arena, c->target->convention, sizeof *moved);
    if (has_virtual_registers(moved)) {
        moved->virtuals.stack_end = limit - MARGIN;
        moved->last_global = bottom - 1;
    } else {
        moved->stack_start = grows_down(c->target) ? limit - MARGIN : bottom + MARGIN;
        moved->sets_stack_pointer = true;
    }
    c->target->convention = moved;
    plan->last = MIN(plan->last, bottom - 1);
}

// The code's size is not known yet, so it gets most of what the data leaves.
static void move_behind_code(const Compiler *c, DataPlan *plan) {
    uint64_t room = plan->last + 1 - c->options->origin,
             spare = room - MIN(room, data_size(c->module));
    plan->first = c->options->origin + (spare - spare / 8) / 16 * 16;
}

static void plan_globals(const Compiler *c, DataPlan *plan) {
    const Machine *machine = c->target->machine;
    const Convention *convention = c->target->convention;
    const SectionRule *zeros = rule_for(c, "bss");
    uint64_t limit = c->module->address_limit;
    bool is_one_memory = convention->memory == machine->code;
    plan->has_globals = true;
    plan->knows_addresses = limit || !c->options->is_unit;
    plan->first = convention->first_global;
    plan->last = MIN(convention->last_global, bit_mask(c->target->word_bits));
    if (limit && plan->first >= limit)
        choose_low_range(c, plan);
    plan->last = limit ? MIN(plan->last, limit - 1) : plan->last;
    if (is_one_memory && plan->knows_addresses &&
        c->options->origin - plan->first < plan->last - plan->first)
        move_behind_code(c, plan);
    plan->end = plan->first;
    if (limit && has_locals_above(c->target, limit))
        move_stack_low(c, plan);

    DataHome home = {{GLOBALS_SECTION, convention->memory}, .is_in_globals = true};
    home.is_in_image = is_one_memory && !convention->has_read_only_image &&
                       !(limit && (zeros || plan->is_low || c->options->is_unit));
    if (limit && zeros) // behind all other sections, so that none of them follows it
        home.section.name = text_join(c->arena, zeros->name, GLOBALS_SECTION);
    plan->constants = plan->variables = plan->zeros = home;
}

void plan_data(Compiler *c) {
    const Machine *machine = c->target->machine;
    const SectionRule *variables = rule_for(c, "data"), *zeros = rule_for(c, "bss"),
                      *constants = rule_for(c, "rodata");
    DataPlan *plan = c->data = NEW(c->arena, DataPlan);
    if (!variables || !is_loadable(machine, variables) ||
        (c->target->convention->has_read_only_image && !variables->stored_in))
        variables = variables ? zeros : NULL;
    if (variables && !shows_addresses(c)) {
        plan->constants = plan->variables = home_in(machine, variables);
        plan->zeros = home_in(machine, zeros ? zeros : variables);
    } else {
        plan_globals(c, plan);
    }
    if (!constants || !is_loadable(machine, constants))
        constants = machine->code == c->target->convention->memory ? machine->sections.items : NULL;
    if (constants)
        plan->constants = home_in(machine, constants);
    c->traits.has_jump_tables &= plan->constants.is_in_image;
}

static DataHome home_of(const Compiler *c, const SsaSymbol *symbol) {
    const DataPlan *plan = c->data;
    if (shows_addresses(c))
        return plan->variables;
    if (symbol->section && plan->variables.is_in_image) {
        const SectionRule *rule = section_rule_named(c->target->machine, symbol->section);
        DataHome home = {plan->variables.section, .is_in_image = true};
        home = rule ? home_in(c->target->machine, rule) : home;
        home.section.name = symbol->section;
        return home;
    }
    if (symbol->data->is_constant && plan->constants.is_in_image)
        return plan->constants;
    return has_values(symbol->data) ? plan->variables : plan->zeros;
}

static const DataPlace *place_of(const Compiler *c, const SsaSymbol *symbol) {
    return map_get_pointer(&c->data->by_symbol, symbol);
}

static void place_symbol(Compiler *c, SsaSymbol *symbol) {
    DataPlan *plan = c->data;
    SsaData *data = symbol->data;
    DataPlace *place = CLONE(c->arena, DataPlace, symbol, home_of(c, symbol));
    uint64_t word = cells_for(c->target, c->target->word_bits);
    if (!place->home.is_in_image && has_values(data) && is_power_of_two(word) && data->size > 2) {
        data->alignment = MAX(data->alignment, word); // it is stored a word at a time
        data->size = round_up(data->size, word);
    }
    if (place->home.is_in_globals) {
        place->address = round_up(plan->end, MAX(data->alignment, 1));
        plan->end = place->address + data->size;
    }
    PUSH(c->arena, plan->places, place);
    map_put_pointer(c->arena, &plan->by_symbol, symbol, place);
}

static bool check_globals(const Compiler *c) {
    const DataPlan *plan = c->data;
    EACH (item, plan->places) {
        const DataPlace *place = *item;
        if (!place->home.is_in_globals ||
            place->address + place->symbol->data->size <= plan->last + 1)
            continue;
        uint64_t room = plan->last + 1 - plan->first, needed = plan->end - plan->first;
        diag_error(c->diags, place->symbol->span,
                   "this does not fit: `%s` has %" PRIu64 " cells for globals, and the program "
                   "needs %" PRIu64 ", which is %" PRIu64 " too many",
                   place->home.section.memory->cells.name, room, needed, needed - room);
        if (!plan->is_low)
            diag_note(c->diags, c->target->convention->span,
                      "the convention says where globals go");
        return false;
    }
    return true;
}

// In a whole program they have become calls. Others would be lost without their section.
static bool check_constructors(const Compiler *c) {
    EACH (place, c->data->places) {
        const SsaSymbol *symbol = (*place)->symbol;
        if (c->data->variables.is_in_image || !symbol->section || !symbol->data->initial.count ||
            !(section_goes_with(symbol->section, ".init_array") ||
              section_goes_with(symbol->section, ".fini_array")))
            continue;
        const SsaSymbol *function = symbol->data->initial.items->symbol;
        diag_error(
            c->diags, function ? function->span : symbol->span,
            "an image for `%s` holds no variables, so a constructor or destructor cannot be in "
            "an object; build this source with the program",
            c->target->machine->name);
        return false;
    }
    return true;
}

// Data with values comes first, so that an image has no gaps; but a language that shows
// addresses keeps its order.
bool place_data(Compiler *c) {
    size_t kept = 0;
    EACH (place, c->data->places) {
        size_t index = (size_t)(*place)->symbol->index;
        if (index < c->module->symbols.count && c->module->symbols.items[index] == (*place)->symbol)
            c->data->places.items[kept++] = *place;
    }
    c->data->places.count = kept;
    for (int is_zero = 0; is_zero <= 1; is_zero++)
        EACH (symbol, c->module->symbols)
            if ((*symbol)->data && !place_of(c, *symbol) &&
                (is_zero || shows_addresses(c) || has_values((*symbol)->data)))
                place_symbol(c, *symbol);
    return check_globals(c) && check_constructors(c);
}

bool known_address(const Compiler *c, const SsaSymbol *symbol, uint64_t *address) {
    const DataPlace *place = c->data && c->data->knows_addresses ? place_of(c, symbol) : NULL;
    *address = place ? place->address : 0;
    return place && place->home.is_in_globals;
}
