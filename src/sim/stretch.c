#include "sim/stretch.h"

#include "sim/core.h"
#include "sim/handlers.h"

enum { MAX_OPS = 512, MAX_FACTS = 8, BETWEEN_INSTRUCTIONS = OP_END };

// A guard has shown that `test` gives `outcome`.
typedef struct {
    Op test;
    bool outcome;
} Fact;

typedef struct {
    Sim *sim;
    Arena *scratch;
    VEC(Op) ops;
    VEC(StretchExit) exits;
    Decoded *instructions[MAX_STRETCH_STEPS];
    uint64_t steps, cycles, pc;
    size_t alarm_guard; // 1 more than its position, while it can stand for later steps too
    VEC(Fact) facts;
} Joiner;

static void add_leaving(Joiner *j, Op op, Op *resumed) {
    op.to = (Slot)j->exits.count;
    PUSH(j->scratch, j->exits, (StretchExit){NULL, resumed, j->pc, j->steps, j->cycles});
    PUSH(j->scratch, j->ops, op);
}

static void add_plain(Joiner *j, const Op *op) {
    const Machine *machine = j->sim->machine;
    size_t kept = 0;
    EACH (fact, j->facts)
        if (op->code != OP_WRITE_FILE && (op->to == NO_SLOT || !op_reads(&fact->test, op->to)))
            j->facts.items[kept++] = *fact;
    j->facts.count = kept;
    if (j->alarm_guard &&
        (op->to == machine->clock->var.index || op->to == machine->deadline->var.index))
        j->alarm_guard = 0;
    PUSH(j->scratch, j->ops, *op);
}

// What a branch tests: the operation before it, if that gives the condition, or else a slot.
static Op test_of(const Joiner *j, const Op *branch) {
    const Op *last = j->ops.count ? &LAST(j->ops) : NULL;
    if (last && last->code < IR_SELECT && last->to == branch->a && !op_reads(last, last->to))
        return *last;
    return (Op){OP_MOVE, .a = branch->a, .b = NO_SLOT};
}

// These return the operation to go on with.
static Op *add_branch(Joiner *j, Op *op) {
    Op *ways[2] = {op + op->distance, op + 1}, test = test_of(j, op);
    EACH (fact, j->facts)
        if (ops_are_alike(&fact->test, &test))
            return ways[fact->outcome];
    bool outcome = op->bias <= 0;
    add_leaving(j, (Op){outcome ? OP_LEAVE_UNLESS : OP_LEAVE_IF, .a = op->a}, ways[!outcome]);
    if (j->facts.count < MAX_FACTS)
        PUSH(j->scratch, j->facts, (Fact){test, outcome});
    return ways[outcome];
}

static Op *add_alarm_guard(Joiner *j, Op *op) {
    if (!j->alarm_guard) {
        add_leaving(j, (Op){OP_LEAVE_IF_DUE, .a = op->a, .b = op->b}, op);
        j->alarm_guard = j->ops.count;
    }
    j->ops.items[j->alarm_guard - 1].cycles_ahead = j->cycles;
    return op + op->distance;
}

static bool may_hit_code(const Joiner *j, const Op *store) {
    Storage *storage = store->storage;
    return storage->marks &&
           (store->a >= 0 ||
            !claim_as_data(storage, j->sim->state.slots[store->a], cells_in(storage, store->bits)));
}

// Whether it only adds to the clock, which can be done in any order.
static bool adds_cycles(const Op *op, Slot clock) {
    return op->code == IR_ADD && op->to == clock && (op->a == clock) != (op->b == clock);
}

// NULL if a stretch cannot hold it.
static Op *add_op(Joiner *j, Op *op) {
    Sim *sim = j->sim;
    Slot clock = sim->machine->clock->var.index;
    bool has_constant = op->b < NO_SLOT;
    if (op->code == OP_JUMP_UNLESS_DUE)
        return add_alarm_guard(j, op);
    if (op->code == OP_MOVE && op->to == sim->pc && op->a < NO_SLOT) {
        j->pc = sim->state.slots[op->a];
    } else if (adds_cycles(op, clock) && has_constant) {
        j->cycles += sim->state.slots[op->b];
    } else if (op->code > OP_JUMP_UNLESS || op->to == sim->pc || op_reads(op, sim->pc) ||
               ((op->to == clock || op_reads(op, clock)) && !adds_cycles(op, clock))) {
        return NULL;
    } else if (op->code == OP_JUMP) {
        return op->distance > 0 ? op + op->distance : NULL;
    } else if (op->code == OP_JUMP_UNLESS) {
        return add_branch(j, op);
    } else if (op_stores(op) && may_hit_code(j, op)) {
        add_leaving(j, *op, op + 1);
    } else {
        add_plain(j, op);
    }
    return op + 1;
}

// What is to come after the instruction under way, or NULL.
static Decoded *continuation(const Joiner *j) {
    if (j->steps + 1 == MAX_STRETCH_STEPS || j->ops.count > MAX_OPS)
        return NULL;
    Decoded *next = decoded_find(j->sim, j->pc);
    return next && next->is_plain && next != j->instructions[0] ? next : NULL;
}

static void join(Joiner *j, Decoded *decoded) {
    for (;; j->steps++) {
        j->instructions[j->steps] = decoded;
        j->pc = decoded->next;
        decoded->is_translated = true;
        Op *op = decoded->routine->ops;
        for (Op *later = add_op(j, op); later; later = add_op(j, op))
            op = later;
        Decoded *next = op->code == OP_END ? continuation(j) : NULL;
        if (!next) {
            add_leaving(j, (Op){OP_LEAVE}, op);
            return;
        }
        PUSH(j->scratch, j->ops,
             (Op){BETWEEN_INSTRUCTIONS, .a = decoded->routine->temporary_count});
        j->cycles += decoded->routine->cycles;
        decoded = next;
        if (!decoded->starts_block) // it is to start one only if it gets warm by some other way
            decoded->chill = j->sim->decoded.first_chill;
    }
}

// Going backward, a slot is dead while its entry equals `span`.
typedef struct {
    int *dead_in, span;
} Liveness;

static bool is_dead(const Liveness *l, Slot slot) {
    return slot >= 0 && l->dead_in[slot] == l->span;
}

static void note_uses(Liveness *l, const Op *op) {
    bool may_leave = op->code >= OP_LEAVE || (op_stores(op) && op->to != NO_SLOT);
    if (may_leave || op->code == OP_READ_FILE) {
        l->span++;
        return;
    }
    if (op->to != NO_SLOT)
        l->dead_in[op->to] = op->code == OP_MOVE_IF ? 0 : l->span;
    Slot operands[] = {op->a, op->b, op->code == IR_SELECT ? op->c : NO_SLOT};
    for (size_t i = 0; i < COUNT(operands); i++)
        if (operands[i] >= 0)
            l->dead_in[operands[i]] = 0;
}

// Packs the operations that are needed against the end, and gives the first.
static Op *drop_dead(Joiner *j) {
    const State *state = &j->sim->state;
    Liveness l = {NEW_ARRAY(j->scratch, int, state->slot_count), 1};
    Op *first = j->ops.items + j->ops.count;
    Slot only_moved = NO_SLOT; // by the first operation, and then dead
    for (size_t i = j->ops.count; i--;) {
        Op op = j->ops.items[i];
        bool gives_value = op.code < OP_JUMP && !op_stores(&op) && op.to != NO_SLOT;
        for (int t = 0; op.code == BETWEEN_INSTRUCTIONS && t < op.a; t++)
            l.dead_in[state->first_temporary + t] = l.span;
        if (op.code == BETWEEN_INSTRUCTIONS || (gives_value && is_dead(&l, op.to)))
            continue;
        bool is_merged = gives_value && op.to == only_moved && op.code != OP_MOVE_IF;
        only_moved = op.code == OP_MOVE && is_dead(&l, op.a) ? op.a : NO_SLOT;
        note_uses(&l, &op);
        if (is_merged)
            op.to = first++->to;
        *--first = op;
    }
    return first;
}

static Stretch *build(Sim *sim, Decoded *first) {
    DecodedCache *cache = &sim->decoded;
    Joiner j = {sim, arena_child(cache->arena)};
    join(&j, first);
    const Op *ops = drop_dead(&j);
    size_t count = (size_t)(j.ops.items + j.ops.count - ops);
    size_t list_size = (j.steps + 1) * sizeof(Decoded *);
    size_t exits_size = j.exits.count * sizeof(StretchExit);
    Decoded **instructions = arena_copy(cache->arena, j.instructions, list_size);
    EACH (exit, j.exits)
        exit->instructions = instructions;
    Stretch *stretch = arena_alloc(cache->arena, sizeof *stretch + count * sizeof(Op));
    *stretch = (Stretch){cache->era, arena_copy(cache->arena, j.exits.items, exits_size)};
    memcpy(stretch->ops, ops, count * sizeof(Op));
    choose_handlers(stretch->ops, (int)count);
    cache->size += sizeof *stretch + count * sizeof(Op) + list_size + exits_size;
    arena_free(j.scratch);
    return stretch;
}

Stretch *stretch_at(Sim *sim, Decoded *first) {
    DecodedCache *cache = &sim->decoded;
    cache->era += cache->has_stale_translation || cache->has_code_in_data;
    cache->has_stale_translation = cache->has_code_in_data = false;
    Stretch **stretch = &decoded_details(sim, first)->stretch;
    if (*stretch && (*stretch)->era == cache->era)
        return *stretch;
    first->starts_block = !*stretch && first->is_plain && !decoded_is_full(sim);
    first->chill = (int16_t)(first->starts_block ? 0 : cache->first_chill);
    return *stretch = first->starts_block ? build(sim, first) : NULL;
}
