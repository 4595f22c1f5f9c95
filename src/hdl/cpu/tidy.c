// From the states as they were scheduled to those that are written out: dead transfers go,
// temporaries share registers, what need not wait for a guard does not, and equal states merge.
#include "hdl/cpu/builder.h"

typedef struct {
    CoreState *state;
    Exit *exit;
} Way;

typedef struct {
    VEC(Way) ways_in;
    VEC(const Signal *) live; // as the state begins
    Map is_live, is_seen;
} Flow;

typedef VEC(const Flow *) Flows;

typedef struct {
    CoreState *state;
    const Signal *signal;
} Need;

typedef struct {
    Builder *builder;
    Flow *flows;
    Map lives; // for each virtual signal, the Flows in which it is live
    VEC(Need) needs;
} Tidier;

// It has no register yet.
static bool is_virtual(const Signal *signal) {
    return !signal->var.name;
}

static void keep_reachable(Builder *b) {
    Core *core = b->core;
    EACH (state, core->states)
        (*state)->index = -1;
    VEC(CoreState *) found = {0};
    PUSH(b->arena, found, core->states.items[0]);
    core->states.items[0]->index = 0;
    for (size_t i = 0; i < found.count; i++) {
        EACH (exit, found.items[i]->exits) {
            if (exit->target->index < 0)
                PUSH(b->arena, found, exit->target);
            exit->target->index = 0;
        }
    }
    size_t count = 0;
    EACH (state, core->states) {
        if ((*state)->index < 0)
            continue;
        (*state)->index = (int)count;
        core->states.items[count++] = *state;
    }
    core->states.count = count;
}

static void need_signal(Tidier *t, CoreState *state, const Signal *signal) {
    Arena *arena = t->builder->arena;
    Flow *flow = &t->flows[state->index];
    if (!is_virtual(signal) || map_get_pointer(&flow->is_live, signal))
        return;
    map_put_pointer(arena, &flow->is_live, signal, signal);
    PUSH(arena, flow->live, signal);
    Flows *life = map_get_pointer(&t->lives, signal);
    if (!life)
        map_put_pointer(arena, &t->lives, signal, life = NEW(arena, Flows));
    PUSH(arena, *life, flow);
    PUSH(arena, t->needs, (Need){state, signal});
}

static void need_expr(Tidier *t, CoreState *state, const IrExpr *e) {
    Map *seen = &t->flows[state->index].is_seen;
    if (map_get_pointer(seen, e))
        return;
    map_put_pointer(t->builder->arena, seen, e, e);
    if (e->op == IR_VAR)
        need_signal(t, state, signal_of(e->var));
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        need_expr(t, state, e->operands[i]);
}

static void find_lives(Tidier *t) {
    EACH (item, t->builder->core->states) {
        CoreState *state = *item;
        EACH (transfer, state->transfers)
            need_expr(t, state, transfer->value);
        EACH (exit, state->exits) {
            PUSH(t->builder->arena, t->flows[exit->target->index].ways_in, (Way){state, exit});
            need_expr(t, state, exit->guard);
            EACH (transfer, exit->transfers)
                if (!is_virtual(transfer->signal))
                    need_expr(t, state, transfer->value);
        }
    }
    while (t->needs.count) {
        Need need = t->needs.items[--t->needs.count];
        EACH (way, t->flows[need.state->index].ways_in) {
            const IrExpr *value = transfer_to(&way->exit->transfers, need.signal);
            need_expr(t, way->state, value ? value : need.signal->value);
        }
    }
}

static bool is_taken(const Tidier *t, const Map *homes, const Signal *signal, const Signal *home) {
    const Flows *life = map_get_pointer(&t->lives, signal);
    EACH (flow, *life)
        EACH (other, (*flow)->live)
            if (map_get_pointer(homes, (*other)->value) == home->value)
                return true;
    return false;
}

// Maps the value of each virtual signal to that of its register.
static Map find_homes(const Tidier *t) {
    Builder *b = t->builder;
    Map homes = {0};
    VEC(const Signal *) registers = {0};
    for (size_t i = 0; i < b->core->states.count; i++) {
        EACH (item, t->flows[i].live) {
            const Signal *signal = *item, *home = NULL;
            if (map_get_pointer(&homes, signal->value))
                continue;
            EACH (other, registers)
                if (!home && (*other)->kind == signal->kind &&
                    (*other)->var.bits == signal->var.bits && !is_taken(t, &homes, signal, *other))
                    home = *other;
            if (!home) {
                const char *kind = signal->kind == SIGNAL_OPERAND ? "operand" : "temporary";
                home = add_signal(b, signal->kind,
                                  arena_printf(b->arena, "%s%d", kind, signal->var.bits),
                                  signal->var.bits);
                PUSH(b->arena, registers, home);
            }
            map_put_pointer(b->arena, &homes, signal->value, home->value);
        }
    }
    return homes;
}

static void rehouse(Builder *b, Transfers *transfers, const Flow *after, Map *homes) {
    size_t count = 0;
    EACH (transfer, *transfers) {
        if (is_virtual(transfer->signal) && !map_get_pointer(&after->is_live, transfer->signal))
            continue;
        const IrExpr *home = replaced(b, transfer->signal->value, homes);
        const IrExpr *value = replaced(b, transfer->value, homes);
        if (home != value)
            transfers->items[count++] = (Transfer){signal_of(home->var), value};
    }
    transfers->count = count;
}

static void share_registers(Builder *b) {
    Tidier t = {b, NEW_ARRAY(b->arena, Flow, b->core->states.count)};
    find_lives(&t);
    Map homes = find_homes(&t);
    EACH (state, b->core->states) {
        rehouse(b, &(*state)->transfers, NULL, &homes);
        EACH (exit, (*state)->exits) {
            exit->guard = replaced(b, exit->guard, &homes);
            rehouse(b, &exit->transfers, &t.flows[exit->target->index], &homes);
        }
    }
}

// The exits that give a signal one value.
typedef struct {
    const IrExpr *value, *when;
    size_t count;
} Group;

// For a signal that does not matter on the exits that leave it alone.
static const IrExpr *value_for_all_exits(Builder *b, const CoreState *state, const Signal *signal) {
    VEC(Group) groups = {0};
    size_t commonest = 0;
    EACH (exit, state->exits) {
        const IrExpr *value = transfer_to(&exit->transfers, signal);
        size_t i = 0;
        while (value && i < groups.count && groups.items[i].value != value)
            i++;
        if (!value)
            continue;
        if (i == groups.count)
            PUSH(b->arena, groups, (Group){value, number(b, 1, 0)});
        groups.items[i].when =
            binary(b, IR_OR, groups.items[i].when, exit->hint ? exit->hint : exit->guard);
        commonest = ++groups.items[i].count > groups.items[commonest].count ? i : commonest;
    }
    const IrExpr *result = groups.count ? groups.items[commonest].value : NULL;
    for (size_t i = 0; i < groups.count; i++)
        if (i != commonest)
            result = choice(b, groups.items[i].when, groups.items[i].value, result);
    return result;
}

// What the signal gets whichever exit is taken, or NULL if it is to stay with the exits.
static const IrExpr *hoisted(Builder *b, const CoreState *state, const Transfer *transfer) {
    const Signal *signal = transfer->signal;
    if (signal->kind == SIGNAL_PAYLOAD || signal->kind == SIGNAL_CONTROL ||
        signal->kind == SIGNAL_OPERAND)
        return value_for_all_exits(b, state, signal);
    const IrExpr *strobe = number(b, 1, 0);
    bool is_common = true;
    EACH (exit, state->exits) {
        const IrExpr *value = transfer_to(&exit->transfers, signal);
        is_common &= value == transfer->value;
        if (value && signal->kind == SIGNAL_STROBE)
            strobe = binary(b, IR_OR, strobe, binary(b, IR_AND, exit->guard, value));
    }
    return is_common ? transfer->value : signal->kind == SIGNAL_STROBE ? strobe : NULL;
}

static void hoist(Builder *b, CoreState *state) {
    Map staying = {0};
    EACH (exit, state->exits) {
        for (size_t i = 0; i < exit->transfers.count;) {
            Transfer transfer = exit->transfers.items[i];
            transfer.value =
                map_get_pointer(&staying, transfer.signal) ? NULL : hoisted(b, state, &transfer);
            if (!transfer.value) {
                map_put_pointer(b->arena, &staying, transfer.signal, state);
                i++;
                continue;
            }
            PUSH(b->arena, state->transfers, transfer);
            EACH (other, state->exits)
                forget(&other->transfers, transfer.signal);
        }
    }
}

// Flags are mostly worked out from what is written to a register. Taken from the file's port,
// they need their logic only once.
static void share_result(Builder *b, CoreState *state, const RegisterFile *file) {
    const IrExpr *value = transfer_to(&state->transfers, file->value);
    if (!value || value->op == IR_CONST)
        return;
    Map shared = {0};
    map_put_pointer(b->arena, &shared, value, file->value->value);
    for (size_t i = 0; i <= state->exits.count; i++)
        EACH (transfer, *(i ? &state->exits.items[i - 1].transfers : &state->transfers))
            if (transfer->signal->kind == SIGNAL_REGISTER && transfer->value->bits == 1)
                transfer->value = replaced(b, transfer->value, &shared);
}

static void add_to_key(Writer *key, const void *pointer) {
    write_text(key, (Text){(const char *)&pointer, sizeof pointer});
}

static Text key_of(Builder *b, const CoreState *state) {
    Writer key = writer_in_memory(b->arena);
    for (size_t i = 0; i <= state->exits.count; i++) {
        const Exit *exit = i ? &state->exits.items[i - 1] : NULL;
        add_to_key(&key, exit ? exit->guard : NULL);
        add_to_key(&key, exit && exit->target != state ? exit->target : NULL);
        EACH (transfer, *(exit ? &exit->transfers : &state->transfers)) {
            add_to_key(&key, transfer->signal);
            add_to_key(&key, transfer->value);
        }
    }
    return (Text){key.buffer.items, key.buffer.count};
}

// Later states go first, so that equal tails merge in one pass.
static bool merge_equal_states(Builder *b) {
    Core *core = b->core;
    size_t count = core->states.count;
    Map by_key = {0};
    CoreState **twins = NEW_ARRAY(b->arena, CoreState *, count);
    for (size_t i = count; i--;) {
        CoreState *state = core->states.items[i];
        EACH (exit, state->exits)
            exit->target = twins[exit->target->index] ? twins[exit->target->index] : exit->target;
        Text key = key_of(b, state);
        twins[i] = i ? map_get(&by_key, key) : NULL;
        if (!twins[i])
            map_put(b->arena, &by_key, key, state);
    }
    EACH (state, core->states)
        EACH (exit, (*state)->exits)
            exit->target = twins[exit->target->index] ? twins[exit->target->index] : exit->target;
    keep_reachable(b);
    return core->states.count < count;
}

void tidy_core(Builder *b) {
    keep_reachable(b);
    share_registers(b);
    EACH (state, b->core->states) {
        hoist(b, *state);
        EACH (file, b->core->files)
            share_result(b, *state, *file);
    }
    while (merge_equal_states(b))
        continue;
    EACH (state, b->core->states)
        (*state)->name = state_name(b, (*state)->name);
}
