// Jumps, branches and calls. Each starts in its cheapest form, and takes a longer one for as long
// as its label is out of reach. If even the longest falls short, relays pass it on.
#include "codegen/emit/emitter.h"
#include "codegen/lacks.h"
#include "codegen/target/pattern.h"

enum {
    EXACT_PASSES = 8, // later ones leave ever more room to spare, so that few are needed
    MOST_SPARE_BITS = 7,
    TRIAL_PLACE = 0x80,
    TRIAL_DISTANCE = 16,
};

static const Field *destination_field(const Rule *rule) {
    return &rule->form->fields.items[rule->destination_operand];
}

// Whether the operand is the address, and not a number from which the semantics work it out.
static bool takes_label(const Rule *rule) {
    return pattern_reads_only(rule->destination,
                              input_set(INPUT_OPERANDS + rule->destination_operand));
}

static bool is_relative(const Emitter *e, const Rule *rule) {
    const OperandType *type = destination_field(rule)->type;
    return !takes_label(rule) ||
           (type->anchor && !(~type->anchor_mask & bit_mask(e->target->machine->pc_bits)));
}

static bool reaches(const Emitter *e, const Rule *rule, uint64_t from, uint64_t to,
                    int64_t *operand) {
    Position at = position_at(e->target->machine, from, rule->form->length);
    uint64_t inputs[INPUT_COUNT] = {at.here, at.next}, stored;
    int input = INPUT_OPERANDS + rule->destination_operand;
    if (!pattern_solve(rule->destination, to, input, inputs))
        return false;
    return takes_label(rule) ? field_store(destination_field(rule), to, at, &stored) == FIT_OK
                             : field_operand_for(destination_field(rule), inputs[input], operand);
}

static bool reaches_everywhere(const Emitter *e, const Rule *rule) {
    uint64_t end = end_of_code_memory(e->target->machine);
    uint64_t last = (end - MIN(end, (uint64_t)rule->form->length + 1)) / 8 * 8,
             half = last / 16 * 8;
    int64_t operand;
    return reaches(e, rule, 0, last, &operand) && reaches(e, rule, last, 0, &operand) &&
           reaches(e, rule, 0, half, &operand) && reaches(e, rule, half, 0, &operand);
}

// Whether the rule goes as far as that, wherever it lies.
static bool spans(const Emitter *e, const Rule *rule, int64_t distance) {
    uint64_t from = distance < 0 ? (uint64_t)-distance : 0;
    return MAX(from, (uint64_t)MAX(distance, 0)) <= bit_mask(e->target->machine->pc_bits) &&
           reaches(e, rule, from, from + (uint64_t)distance, &(int64_t){0});
}

static int reach_in_bits(const Rule *rule) {
    return rule->is_by_register ? IR_MAX_BITS : destination_field(rule)->bits;
}

static const Rule *furthest_of(const Rules *rules) {
    const Rule *best = rules->items[0];
    EACH (rule, *rules) {
        int lead = reach_in_bits(*rule) - reach_in_bits(best);
        if (lead > 0 || (!lead && takes_label(*rule) && !takes_label(best)))
            best = *rule;
    }
    return best;
}

// Of `PC += offset`: the offset that leads to the instruction itself, and what TRIAL_DISTANCE
// adds to that.
typedef struct {
    int64_t at_zero, units;
} Gauge;

static Gauge gauge_of(const Emitter *e, const Rule *rule) {
    int64_t at_zero = 0, further = 0;
    int bits = destination_field(rule)->type->value_bits;
    if (!reaches(e, rule, TRIAL_PLACE, TRIAL_PLACE, &at_zero) ||
        !reaches(e, rule, TRIAL_PLACE, TRIAL_PLACE + TRIAL_DISTANCE, &further))
        return (Gauge){0};
    return (Gauge){sign_extend((uint64_t)at_zero, bits),
                   sign_extend((uint64_t)(further - at_zero), bits)};
}

// Whether the assembler or the linker can work the operand out, and tell if it is out of reach.
static bool can_be_left_open(const Emitter *e, const Rule *rule) {
    return takes_label(rule) ||
           (gauge_of(e, rule).units > 0 &&
            (destination_field(rule)->type->is_signed || reaches_everywhere(e, rule)));
}

// For `PC += offset` to a label whose distance only those will know.
static CodeOperand distance_operand(Emitter *e, const Rule *rule, int label, int origin) {
    const OperandType *type = destination_field(rule)->type;
    Gauge gauge = gauge_of(e, rule);
    int shift = bits_needed(TRIAL_DISTANCE) - bits_needed((uint64_t)MAX(gauge.units, 1));
    AddressPart part = {0, (uint8_t)MAX(shift, 0),
                        type->value_min < 0 ? 0 : (uint8_t)type->value_bits};
    return (CodeOperand){gauge.at_zero * ((int64_t)1 << part.shift), label, origin,
                         address_part_is_whole(part) ? NULL
                                                     : arena_copy(e->arena, &part, sizeof part)};
}

// `route` is NULL if the label is only a few instructions away.
static void put_transfer(Emitter *e, const Rule *rule, const int64_t *values, int label,
                         Route *route, bool is_furthest, Span span) {
    if (rule->is_by_register) { // which reaches everywhere
        put_label_loader(e, label, span);
        put_instruction(e, rule, values, span);
        return;
    }
    Transfer transfer = {rule,
                         route,
                         is_furthest,
                         .section = e->section,
                         .address = e->address,
                         .station = e->station};
    int origin =
        !takes_label(rule) && label_place(e, label)->section != e->section ? new_label(e) : 0;
    if (origin)
        put_label(e, origin, span);
    if (origin && (is_furthest || !route) && !can_be_left_open(e, rule)) {
        report_lack(e->compiler, span,
                    "goes to another section or object, by an address or a signed distance");
        e->has_failed = true;
    }
    transfer.operand = put_instruction(e, rule, values, span) + rule->destination_operand;
    *transfer.operand = origin ? distance_operand(e, rule, label, origin) : (CodeOperand){0, label};
    PUSH(e->compiler->arena, e->transfers, transfer);
}

static void put_jump_of(Emitter *e, const Rules *rules, int reach, int label, Route *route,
                        Span span) {
    bool is_furthest = (size_t)reach >= rules->count || rules->count == 1;
    const Rule *rule = is_furthest ? furthest_of(rules) : rules->items[reach];
    int64_t values[MAX_OPERANDS] = {0};
    if (rule->result >= 0)
        values[rule->result] = rules == &e->target->calls ? REG_LINK : REG_ZERO;
    put_transfer(e, rule, values, label, route, is_furthest, span);
}

static bool can_jump(Emitter *e, const Rules *rules, Span span) {
    if (!rules->count)
        report_lack(e->compiler, span, LACKS_JUMP);
    e->has_failed |= !rules->count;
    return rules->count;
}

void put_jump(Emitter *e, const Rules *rules, Route *route, Span span) {
    if (can_jump(e, rules, span))
        put_jump_of(e, rules, route->reach, route->label, route, span);
}

static int label_nearby(Emitter *e) {
    int label = new_label(e);
    label_place(e, label)->section = e->section;
    return label;
}

// It passes over one instruction only, which is the jump.
static void put_skip(Emitter *e, const Step *step, Route *route) {
    const Rules *jumps = &e->target->jumps;
    bool loads_first = jumps->count && jumps->items[0]->is_by_register;
    if (loads_first)
        put_label_loader(e, route->label, step->span);
    put_instruction(e, step->rule, step->operands, step->span);
    if (loads_first)
        put_instruction(e, jumps->items[0], (int64_t[MAX_OPERANDS]){0}, step->span);
    else
        put_jump(e, jumps, route, step->span);
}

void put_branch(Emitter *e, const Step *step, Route *route) {
    const Rules *jumps = &e->target->jumps;
    if (!step->rule->destination) {
        put_skip(e, step, route);
        return;
    }
    if (!route->reach) {
        put_transfer(e, step->rule, step->operands, route->label, route, false, step->span);
        return;
    }
    if (!can_jump(e, jumps, step->span))
        return;
    int past = label_nearby(e);
    if (step->opposite && step->opposite->destination) {
        put_transfer(e, step->opposite, step->operands, past, NULL, false, step->span);
    } else {
        int near = label_nearby(e);
        put_transfer(e, step->rule, step->operands, near, NULL, false, step->span);
        put_jump_of(e, jumps, route->reach - 1, past, NULL, step->span);
        put_label(e, near, step->span);
    }
    put_jump_of(e, jumps, route->reach - 1, route->label, route, step->span);
    put_label(e, past, step->span);
}

// The return address is pushed here, unless earlier steps have stored it.
void put_call_by_jump(Emitter *e, const Step *step, Route *route) {
    Span span = step->span;
    const Rule *pusher = e->compiler->return_pusher;
    int back = step->call->back ? label_of(e, step->call->back) : label_nearby(e);
    if (!step->call->back)
        put_instruction(e, pusher, (int64_t[MAX_OPERANDS]){0}, span)[pusher->destination_operand]
            .label = back;
    if (step->rule)
        put_rule(e, step);
    else if (route->label)
        put_jump(e, &e->target->jumps, route, span);
    put_label(e, back, span);
}

void put_relays(Emitter *e, const Station *station) {
    const Rules *jumps = &e->target->jumps;
    Span span = station->step->span;
    int past = label_nearby(e);
    put_jump_of(e, jumps, (int)jumps->count, past, NULL, span);
    for (Relay *relay = station->relays; relay; relay = relay->next_here) {
        put_label(e, relay->label, span);
        put_jump(e, jumps, &relay->route, span);
    }
    put_label(e, past, span);
}

// With room for the code between to grow by half.
static bool spans_easily(const Emitter *e, const Rule *rule, uint64_t from, uint64_t to) {
    int64_t distance = (int64_t)(to - from);
    return spans(e, rule, distance + distance / 16 * 8);
}

// The furthest station toward `goal` at which a relay can lie and be reached; or `from`.
static size_t furthest_station(const Emitter *e, const Rule *rule, size_t from, size_t goal) {
    const Station *stations = e->stations.items;
    size_t near = from, far = goal;
    while (MAX(near, far) - MIN(near, far) > 1) {
        size_t middle = (near + far) / 2;
        *(spans_easily(e, rule, stations[from].address, stations[middle].address) ? &near : &far) =
            middle;
    }
    while (near != from && !stations[near].can_be_parted)
        near = near > from ? near - 1 : near + 1;
    return near;
}

static Relay *relay_on_the_way(const Emitter *e, const Rule *rule, size_t from, int goal) {
    size_t end = label_place(e, goal)->station;
    for (Relay *relay = label_place(e, goal)->relays; relay; relay = relay->next_for_goal) {
        const LabelPlace *place = label_place(e, relay->label);
        if (place->station > MIN(from, end) && place->station < MAX(from, end) &&
            spans_easily(e, rule, e->stations.items[from].address, place->address))
            return relay;
    }
    return NULL;
}

static bool add_relays(Emitter *e, const Transfer *transfer) {
    const Rules *jumps = &e->target->jumps;
    const Rule *rule = transfer->rule;
    Route *route = transfer->route;
    int goal = route->label;
    for (size_t from = transfer->station; jumps->count; rule = furthest_of(jumps)) {
        Relay *relay = relay_on_the_way(e, rule, from, goal);
        if (relay) {
            route->label = relay->label;
            return true;
        }
        size_t at = furthest_station(e, rule, from, label_place(e, goal)->station);
        if (at == from)
            return false;
        Station *station = &e->stations.items[at];
        route->label = new_label(e);
        *label_place(e, route->label) = (LabelPlace){transfer->section, station->address, at};
        relay = CLONE(e->compiler->arena, Relay, route->label, {goal, (int)jumps->count},
                      station->relays, label_place(e, goal)->relays);
        station->relays = label_place(e, goal)->relays = relay;
        route = &relay->route;
        from = at;
        if (!is_relative(e, furthest_of(jumps)) ||
            spans_easily(e, furthest_of(jumps), station->address, label_place(e, goal)->address))
            return true;
    }
    return false;
}

static bool has_room_to_spare(const Emitter *e, const Transfer *transfer, uint64_t to, int pass) {
    if (pass < EXACT_PASSES || transfer->is_furthest || !is_relative(e, transfer->rule))
        return true;
    int64_t distance = (int64_t)(to - transfer->address);
    int64_t spare = distance * ((int64_t)1 << MIN(pass - EXACT_PASSES, MOST_SPARE_BITS)) / 16;
    return spans(e, transfer->rule, distance + spare / 8 * 8);
}

// Gives the operand its number, if it takes one and the distance is known.
static bool arrives(const Emitter *e, Transfer *transfer, int pass) {
    const Rule *rule = transfer->rule;
    const LabelPlace *goal = label_place(e, transfer->operand->label);
    bool is_placed = transfer->section == 1 && e->compiler->options->is_first;
    if (goal->section != transfer->section || !(is_placed || is_relative(e, rule)))
        return transfer->is_furthest || !transfer->route ||
               (reaches_everywhere(e, rule) && can_be_left_open(e, rule));
    if (!reaches(e, rule, transfer->address, goal->address, &transfer->operand->value))
        return !transfer->route; // the assembler will say why not
    if (!takes_label(rule))
        transfer->operand->label = 0;
    transfer->is_tight = transfer->route && !has_room_to_spare(e, transfer, goal->address, pass);
    return true;
}

bool extend_routes(Emitter *e, int pass) {
    enum { MOST_PASSES = 64 };
    bool has_changed = false;
    EACH (transfer, e->transfers) {
        if (arrives(e, transfer, pass))
            continue;
        has_changed = true;
        if (!transfer->is_furthest) {
            transfer->route->reach++;
        } else if (pass > MOST_PASSES || !is_relative(e, transfer->rule) ||
                   !add_relays(e, transfer)) {
            const Step *step = e->stations.items[transfer->station].step;
            report_lack(e->compiler, step->span,
                        step->kind == STEP_CALL ? "calls as far as this program needs"
                                                : "jumps as far as this program needs");
            e->has_failed = true;
            return false;
        }
    }
    // Room to spare matters only if the code will grow again.
    EACH (transfer, e->transfers)
        if (has_changed && transfer->is_tight)
            transfer->route->reach++;
    return has_changed;
}
