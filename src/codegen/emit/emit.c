// Writes the laid-out routines as Code, again and again until every label is in reach.
#include <inttypes.h>

#include "codegen/emit/data.h"
#include "codegen/emit/emitter.h"

static void put_step(Emitter *e, Station *station, Span routine_span) {
    const Step *step = station->step;
    const Target *target = e->target;
    e->filler = step->filler;
    if (step->kind == STEP_LABEL) {
        if (step->block->is_destination)
            put_label(e, step->block->label, step->span.offset ? step->span : routine_span);
    } else if (step->kind == STEP_BRANCH) {
        put_branch(e, step, &station->route);
    } else if (step->kind == STEP_TEXT) {
        put_line(e, (CodeLine){CODE_TEXT, step->span});
        e->address += (uint64_t)step->operands[0];
    } else if (step->kind == STEP_CALL && (step->call->back || e->compiler->return_pusher)) {
        put_call_by_jump(e, step, &station->route);
    } else if (station->route.label) {
        put_jump(e, step->kind == STEP_CALL ? &target->calls : &target->jumps, &station->route,
                 step->span);
    } else {
        put_rule(e, step);
    }
}

static const SsaSymbol *symbol_of(const Routine *routine) {
    return routine->function->symbol;
}

// The first section is number 1. A routine that names another has that to itself, as far as
// distances go, and so has no number in common with any other.
static int section_of(const Emitter *e, const Routine *routine) {
    const char *name = symbol_of(routine)->section;
    return name && !routine->is_entry && strcmp(name, e->target->machine->sections.items->name) != 0
               ? symbol_of(routine)->index + 2
               : 1;
}

static void put_routine(Emitter *e, const Routine *routine, size_t first_station) {
    const SsaSymbol *symbol = symbol_of(routine);
    put_alignment(e, routine->function->alignment);
    uint64_t start = e->address;
    e->station = first_station;
    put_symbol(e, symbol);
    for (; e->station < first_station + routine->code.count; e->station++) {
        Station *station = &e->stations.items[e->station];
        station->address = e->address;
        if (station->relays)
            put_relays(e, station);
        put_step(e, station, symbol->span);
    }
    code_label(e->code, label_of(e, symbol))->size = e->address - start;
}

static void put_routines(Emitter *e, bool are_in_first) {
    const Machine *machine = e->target->machine;
    size_t first_station = 0;
    EACH (routine, e->compiler->routines) {
        e->section = section_of(e, *routine);
        if (e->section != 1 && !are_in_first) {
            put_section(e, (CodeSection){symbol_of(*routine)->section, machine->code});
            put_alignment(e, machine->sections.items->alignment);
            e->address = 0;
        }
        if ((e->section == 1) == are_in_first)
            put_routine(e, *routine, first_station);
        first_station += (*routine)->code.count;
    }
}

// Gives the end of the first section.
static uint64_t put_pass(Emitter *e, Route *over_data) {
    const Compiler *c = e->compiler;
    if (e->operand_arena)
        arena_free(e->operand_arena);
    e->operand_arena = arena_child(e->arena);
    e->code->lines.count = e->transfers.count = e->station = 0;
    e->address = c->options->origin;
    e->section = 1;
    if (over_data->label) {
        put_jump(e, &e->target->jumps, over_data, (Span){0});
        e->address = c->module->address_limit;
        put_line(e, (CodeLine){CODE_ORIGIN, .number = e->address});
    }
    put_routines(e, true);
    put_data_in_code(e);
    uint64_t end = e->address;
    put_routines(e, false);
    return end;
}

static int destination_of(Emitter *e, const Step *step) {
    if (step->kind == STEP_JUMP || step->kind == STEP_BRANCH)
        return step->block->label;
    bool is_call = step->kind == STEP_CALL || step->kind == STEP_TAIL_CALL;
    return is_call && step->call->symbol && !step->rule ? label_of(e, step->call->symbol) : 0;
}

static void add_stations(Emitter *e, Routine *routine) {
    int section = section_of(e, routine), label = label_of(e, symbol_of(routine));
    if (code_label(e->code, label)->linkage != CODE_WEAK)
        label_place(e, label)->section = section;
    EACH (step, routine->code) {
        if (step->kind == STEP_LABEL && step->block->is_destination) {
            step->block->label = new_label(e);
            label_place(e, step->block->label)->section = section;
        } else if (step->kind == STEP_DISPATCH && !step->table->label) {
            step->table->label = new_label(e);
            PUSH(e->compiler->arena, e->dispatches, step);
        }
    }
    EACH (step, routine->code) {
        const Step *before = step > routine->code.items ? step - 1 : NULL;
        bool is_bound = before && before->rule && before->rule->form->skips;
        PUSH(
            e->compiler->arena, e->stations,
            (Station){step, {destination_of(e, step)}, .can_be_parted = section == 1 && !is_bound});
    }
}

static void add_aliases(Emitter *e) {
    EACH (symbol, e->compiler->module->symbols) {
        if (!(*symbol)->alias)
            continue;
        int alias = label_of(e, *symbol), meaning = label_of(e, (*symbol)->alias);
        label_place(e, alias)->next_alias = label_place(e, meaning)->next_alias;
        label_place(e, meaning)->next_alias = alias;
    }
}

typedef struct {
    uint64_t end;
    const char *before; // what lies there
} Room;

// Where code shares a memory with the globals or the stack, it must stop short of them.
static Room room_for_code(const Compiler *c, uint64_t origin) {
    const Machine *machine = c->target->machine;
    const Convention *convention = c->target->convention;
    const DataPlan *plan = c->data;
    Room room = {end_of_code_memory(machine), ""};
    if (machine->code != convention->memory || !(c->options->is_first || plan->knows_addresses))
        return room;
    uint64_t taken = plan->is_low ? c->module->address_limit : plan->end;
    if (plan->has_globals && taken > MAX(origin, plan->first))
        room = (Room){MAX(origin, plan->first), " before the globals"};
    uint64_t stack = convention->stack_start + c->target->stack.edge;
    return stack > origin && stack < room.end ? (Room){stack, " before the stack"} : room;
}

static void report_size(Emitter *e, uint64_t origin, Room room, uint64_t end) {
    const Compiler *c = e->compiler;
    diag_error(c->diags, program_span(c),
               "`%s` holds %" PRIu64 " cells of code%s; the program needs %" PRIu64
               ", which is %" PRIu64 " too many",
               c->target->machine->code->cells.name, room.end - MIN(room.end, origin), room.before,
               end - origin, end - room.end);
    e->has_failed = true;
}

static void put_code(Emitter *e) {
    const Compiler *c = e->compiler;
    Route over_data = {0};
    for (int pass = 0; !e->has_failed; pass++) {
        uint64_t end = put_pass(e, &over_data);
        uint64_t origin = over_data.label ? c->module->address_limit : c->options->origin;
        Room room = room_for_code(c, origin);
        bool can_move =
            c->data->is_low && c->options->is_first && origin < c->module->address_limit;
        // Jumps cannot be measured in code that leaves the memory.
        bool is_measurable = end <= (can_move ? room.end : end_of_code_memory(c->target->machine));
        if (is_measurable && !e->has_failed && extend_routes(e, pass))
            continue;
        if (end <= room.end || e->has_failed)
            return;
        if (can_move)
            over_data.label = label_of(e, c->module->entry);
        else
            report_size(e, origin, room, end);
    }
}

// A stack with no size of its own may grow down as far as it finds room. One that was moved into
// low memory has a section, which the linker keeps clear.
static uint64_t stack_floor(const Target *target) {
    const Convention *described = target->machine->convention;
    uint64_t start = described->stack_start + target->stack.edge;
    return target->stack.step > 0 ? start : start - MIN(start, described->stack_size);
}

const Code *emit_code(Compiler *c, Arena *arena) {
    Emitter e = {c, c->target, arena, NEW(arena, Code),
                 NEW_ARRAY(c->arena, int, c->module->symbols.count)};
    size_t steps = 0;
    EACH (routine, c->routines)
        steps += (*routine)->code.count;
    RESERVE(c->arena, e.stations, steps);
    RESERVE(arena, e.code->lines, steps);
    add_aliases(&e);
    EACH (routine, c->routines)
        add_stations(&e, *routine);
    put_code(&e);
    if (e.has_failed)
        return NULL;
    put_other_data(&e);
    e.code->stack_floor = stack_floor(c->target);
    e.code->pointer_reach = c->pointer_reach;
    if (c->options->is_described)
        describe_code(&e);
    if (c->states_entry)
        e.code->entry = label_of(&e, c->module->entry);
    return e.code;
}
