#include "sim/jit/allocate.h"

static uint32_t bit_of(int reg) {
    return (uint32_t)1 << reg;
}

static void hold(Allocator *a, int reg, Node *node) {
    a->holders[reg] = node;
    node->registers |= bit_of(reg);
}

static void add_entry(Allocator *a, Node *entry) {
    int pin = pin_of(a->linkage, entry->slot);
    entry->is_live = true;
    PUSH(a->arena, a->live, entry);
    if (pin == NO_REGISTER)
        entry->copy = entry->slot;
    else
        hold(a, pin, entry);
}

static void note_uses(Allocator *a, const Node *user, int position, bool is_own) {
    for (int i = 0; i < NODE_OPERANDS; i++) {
        Node *operand = user->operands[i];
        if (!operand)
            continue;
        operand->last_use = position;
        if (is_own)
            operand->last_own_use = position;
        if (operand->kind == NODE_ENTRY && !operand->is_live)
            add_entry(a, operand);
    }
}

// A value can go straight to the pinned register that it is for, if no exit lies between.
static void choose_destinations(const Allocator *a, const Path *path) {
    int stretch_start = 0;
    for (int i = 0; i < (int)path->order.count; i++) {
        Node *node = path->order.items[i], *value = node->operands[0];
        node->destination = NO_SLOT;
        if (node->side)
            stretch_start = i + 1;
        if (node->kind != NODE_SET || pin_of(a->linkage, node->slot) == NO_REGISTER)
            continue;
        for (int j = i - 1; j >= stretch_start; j--) {
            Node *earlier = path->order.items[j];
            if (earlier == value && value->destination == NO_SLOT)
                value->destination = node->slot;
            if (earlier == value || (earlier->kind == NODE_SET && earlier->slot == node->slot))
                break;
        }
    }
}

static void find_idle_pins(const Allocator *a, const Path *path) {
    uint32_t idle = 0;
    for (size_t i = path->order.count; i--;) {
        Node *node = path->order.items[i];
        idle = node->side ? 0 : idle;
        node->idle_pins = idle;
        int pin = node->kind == NODE_SET ? pin_of(a->linkage, node->slot) : NO_REGISTER;
        idle |= pin == NO_REGISTER ? 0 : bit_of(pin);
    }
}

static void begin_path(Allocator *a, const Path *path) {
    for (int i = 0; i < (int)path->order.count; i++) {
        Node *node = path->order.items[i];
        node->last_use = node->last_own_use = i;
        note_uses(a, node, i, true);
        if (node->side) // what it needs must outlive the branch
            EACH (other, node->side->order)
                note_uses(a, *other, i + 1, false);
    }
    choose_destinations(a, path);
    find_idle_pins(a, path);
    a->position = -1;
}

void allocator_begin_main(Allocator *a, const Path *path) {
    RESERVE(a->arena, a->live, MAX_HOST_REGISTERS);
    a->next_spill = a->linkage->state->slot_count;
    begin_path(a, path);
}

Snapshot allocator_snapshot(const Allocator *a) {
    Snapshot snapshot = {.next_spill = a->next_spill};
    RESERVE(a->arena, snapshot.values, a->live.count);
    EACH (node, a->live)
        PUSH(a->arena, snapshot.values, (Whereabouts){*node, (*node)->registers, (*node)->copy});
    return snapshot;
}

void allocator_begin_side(Allocator *a, const Path *path, const Snapshot *snapshot) {
    memset(a->holders, 0, sizeof a->holders);
    a->live.count = 0;
    a->next_spill = snapshot->next_spill;
    EACH (value, snapshot->values) {
        Node *node = value->node;
        node->registers = value->registers;
        node->copy = value->copy;
        node->last_use = node->last_own_use = -1;
        PUSH(a->arena, a->live, node);
        for (uint32_t rest = node->registers; rest; rest &= rest - 1)
            a->holders[__builtin_ctz(rest)] = node;
    }
    begin_path(a, path);
}

void allocator_advance(Allocator *a, Node *node) {
    a->node = node;
    a->position++;
    size_t kept = 0;
    uint32_t freed = 0;
    EACH (item, a->live) { // without a branch, which the host could not predict
        Node *value = a->live.items[kept] = *item;
        bool lives = value->last_use >= a->position;
        kept += lives;
        freed |= value->registers * !lives;
    }
    a->live.count = kept;
    for (; freed; freed &= freed - 1)
        a->holders[__builtin_ctz(freed)] = NULL;
}

Place place_of(const Node *operand) {
    if (operand->kind == NODE_CONSTANT)
        return in_constant(operand->constant);
    return operand->registers ? in_register(__builtin_ctz(operand->registers))
                              : in_slot(operand->copy);
}

static int empty_register(const Allocator *a, uint32_t among) {
    for (; among; among &= among - 1)
        if (!a->holders[__builtin_ctz(among)])
            return __builtin_ctz(among);
    return NO_REGISTER;
}

static bool outlives_node(const Allocator *a, const Node *value) {
    return value->last_use > a->position;
}

// Makes another copy of a value whose only one, at `from`, is about to be overwritten.
static void rescue(Allocator *a, Node *value, Place from, uint32_t among) {
    int reg = empty_register(a, among);
    if (reg == NO_REGISTER) {
        value->copy = a->next_spill++;
        a->write_copy(a->context, in_slot(value->copy), from);
    } else {
        a->write_copy(a->context, in_register(reg), from);
        hold(a, reg, value);
    }
}

static void evict(Allocator *a, int reg, uint32_t among) {
    Node *value = a->holders[reg];
    if (!value)
        return;
    value->registers &= ~bit_of(reg);
    if (outlives_node(a, value) && !value->registers && value->copy == NO_SLOT)
        rescue(a, value, in_register(reg), among);
    a->holders[reg] = NULL;
}

static bool is_operand(const Node *user, const Node *value) {
    for (int i = 0; i < NODE_OPERANDS; i++)
        if (user->operands[i] == value)
            return true;
    return false;
}

// How little it hurts to take a register from its value.
static int expendability(const Allocator *a, int reg) {
    enum { STEP = 1 << 20 };
    const Node *value = a->holders[reg];
    if (!value)
        return 4 * STEP;
    if (!outlives_node(a, value))
        return value == a->node->operands[0] ? 5 * STEP : 3 * STEP;
    bool has_copy = value->copy != NO_SLOT || value->registers != bit_of(reg);
    return STEP * (has_copy + (value->last_own_use <= a->position)) + value->last_own_use;
}

static int take_temporary(Allocator *a, bool spares_operands) {
    int best = NO_REGISTER, best_score = 0;
    for (uint32_t rest = a->temporaries; rest; rest &= rest - 1) {
        int reg = __builtin_ctz(rest), score = expendability(a, reg);
        const Node *value = a->holders[reg];
        // The first register of an operand is the one that the host was told of.
        if (spares_operands && value && is_operand(a->node, value) && place_of(value).reg == reg)
            continue;
        if (best == NO_REGISTER || score > best_score) {
            best = reg;
            best_score = score;
        }
    }
    if (a->holders[best] && outlives_node(a, a->holders[best])) {
        int idle = empty_register(a, a->node->idle_pins);
        best = idle == NO_REGISTER ? best : idle;
    }
    evict(a, best, 0);
    return best;
}

int operand_register(Allocator *a, Node *operand) {
    Place place = place_of(operand);
    if (place.kind == IN_REGISTER)
        return place.reg;
    int reg = take_temporary(a, true);
    a->write_copy(a->context, in_register(reg), place);
    if (place.kind == IN_SLOT)
        hold(a, reg, operand);
    return reg;
}

int result_register(Allocator *a) {
    Node *node = a->node;
    int reg = pin_of(a->linkage, node->destination);
    if (reg == NO_REGISTER)
        reg = take_temporary(a, false);
    else
        evict(a, reg, a->temporaries);
    node->registers = 0;
    node->copy = NO_SLOT;
    hold(a, reg, node);
    PUSH(a->arena, a->live, node);
    return reg;
}

void vacate_registers(Allocator *a, uint32_t mask) {
    for (uint32_t rest = mask; rest; rest &= rest - 1)
        evict(a, __builtin_ctz(rest), a->temporaries & ~mask);
}

void vacate_slot(Allocator *a, Slot slot) {
    EACH (item, a->live) {
        Node *value = *item;
        if (value->copy != slot)
            continue;
        value->copy = NO_SLOT;
        if (outlives_node(a, value) && !value->registers)
            rescue(a, value, in_slot(slot), a->temporaries);
    }
}

void assign_slot(Allocator *a, Slot slot, Node *value) {
    Place from = place_of(value);
    bool is_tracked = from.kind != IN_CONSTANT;
    int pin = pin_of(a->linkage, slot);
    if (pin != NO_REGISTER) {
        if (a->holders[pin] == value)
            return;
        evict(a, pin, a->temporaries);
        a->write_copy(a->context, in_register(pin), from);
        if (is_tracked)
            hold(a, pin, value);
    } else if (value->copy != slot) {
        vacate_slot(a, slot);
        a->write_copy(a->context, in_slot(slot), from);
        if (is_tracked && value->copy == NO_SLOT)
            value->copy = slot;
    }
}
