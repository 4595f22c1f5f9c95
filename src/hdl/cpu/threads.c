// Forking, joining and cutting the ways through an instruction.
#include "hdl/cpu/builder.h"

enum {
    MAX_THREADS = 4, // each has its own copy of the logic that follows
    MAX_DEPTH = 64,
    MAX_TRANSFERS = 512,
    MAX_CARRIED = MAX_TRANSFERS / 4,
};

CoreState *add_state(Builder *b) {
    CoreState *state = CLONE(b->arena, CoreState, b->routine, b->origin);
    PUSH(b->arena, b->core->states, state);
    return state;
}

void begin_at(Builder *b, CoreState *state) {
    b->threads = (Threads){0};
    PUSH(b->arena, b->threads, (Thread){state});
}

const IrExpr *transfer_to(const Transfers *transfers, const Signal *signal) {
    for (size_t i = transfers->count; i--;)
        if (transfers->items[i].signal == signal)
            return transfers->items[i].value;
    return NULL;
}

void forget(Transfers *transfers, const Signal *signal) {
    size_t count = 0;
    EACH (transfer, *transfers)
        if (transfer->signal != signal)
            transfers->items[count++] = *transfer;
    transfers->count = count;
}

void set_in(Builder *b, Thread *thread, const Signal *signal, const IrExpr *value) {
    forget(&thread->transfers, signal);
    PUSH(b->arena, thread->transfers, (Transfer){signal, value});
}

const IrExpr *value_in(const Thread *thread, const IrExpr *atom) {
    const IrExpr *value =
        atom->op == IR_VAR ? transfer_to(&thread->transfers, signal_of(atom->var)) : NULL;
    return value ? value : atom;
}

void set(Builder *b, const Signal *signal, const IrExpr *atom) {
    EACH (thread, b->threads)
        set_in(b, thread, signal, value_in(thread, atom));
}

void set_number(Builder *b, const Signal *signal, uint64_t value) {
    set(b, signal, number(b, signal->var.bits, value));
}

bool is_set_anywhere(const Builder *b, const Signal *signal) {
    EACH (thread, b->threads)
        if (transfer_to(&thread->transfers, signal))
            return true;
    return false;
}

const IrExpr *guard_of(Builder *b, const Path *path) {
    return path ? path->guard : number(b, 1, 1);
}

static void add_branch(Builder *b, Threads *threads, Thread thread, const IrExpr *test) {
    if (ir_is_const(test, 0))
        return;
    if (!ir_is_const(test, 1))
        thread.path = CLONE(b->arena, Path, thread.path, test,
                            binary(b, IR_AND, guard_of(b, thread.path), test));
    UNSHARE(b->arena, thread.transfers);
    PUSH(b->arena, *threads, thread);
}

Threads fork_on(Builder *b, const IrExpr *test) {
    Threads yes = {0}, no = {0};
    EACH (thread, b->threads) {
        const IrExpr *value = value_in(thread, test);
        add_branch(b, &yes, *thread, value);
        add_branch(b, &no, *thread, inverse(b, value));
    }
    b->threads = yes;
    return no;
}

// What a signal gets from two threads, of which `test` picks the first. NULL: nothing.
static const IrExpr *merged(Builder *b, const Signal *signal, const IrExpr *test, const IrExpr *x,
                            const IrExpr *y) {
    const IrExpr *unset = signal->value;
    switch (signal->kind) {
    case SIGNAL_NOTE: return x == y ? x : NULL;
    case SIGNAL_PAYLOAD:
    case SIGNAL_CONTROL: unset = x ? x : y; break;
    case SIGNAL_PULSE:
    case SIGNAL_STROBE: unset = number(b, 1, 0); break;
    default: break;
    }
    return choice(b, test, x ? x : unset, y ? y : unset);
}

static void merge(Builder *b, Thread *into, const Thread *other) {
    const Path *mine = into->path, *theirs = other->path;
    bool are_siblings =
        mine && theirs && mine->parent == theirs->parent &&
        (theirs->test == inverse(b, mine->test) || mine->test == inverse(b, theirs->test));
    const IrExpr *test = are_siblings ? mine->test : guard_of(b, mine);
    Transfers all = into->transfers, result = {0};
    UNSHARE(b->arena, all);
    EACH (transfer, other->transfers)
        if (!transfer_to(&into->transfers, transfer->signal))
            PUSH(b->arena, all, *transfer);
    EACH (transfer, all) {
        const Signal *signal = transfer->signal;
        const IrExpr *value = merged(b, signal, test, transfer_to(&into->transfers, signal),
                                     transfer_to(&other->transfers, signal));
        if (value)
            PUSH(b->arena, result, (Transfer){signal, value});
    }
    into->transfers = result;
    const IrExpr *either = binary(b, IR_OR, guard_of(b, mine), guard_of(b, theirs));
    into->path = are_siblings ? mine->parent : CLONE(b->arena, Path, NULL, either, either);
}

void join(Builder *b, Threads others) {
    EACH (other, others) {
        Thread *twin = NULL;
        EACH (thread, b->threads)
            if (thread->state == other->state)
                twin = thread;
        if (twin)
            merge(b, twin, other);
        else
            PUSH(b->arena, b->threads, *other);
    }
    if (b->threads.count > MAX_THREADS)
        cut(b);
}

void go_to(Builder *b, CoreState *target) {
    EACH (thread, b->threads) {
        Exit exit = {guard_of(b, thread->path), .target = target};
        EACH (transfer, thread->transfers)
            if (transfer->signal->kind != SIGNAL_NOTE && transfer->value != transfer->signal->value)
                PUSH(b->arena, exit.transfers, *transfer);
        PUSH(b->arena, thread->state->exits, exit);
    }
    b->threads = (Threads){0};
}

// Whether the next clock can have it without a register.
static bool lasts(const Builder *b, const Transfer *transfer) {
    SignalKind kind = transfer->signal->kind;
    const Logic *logic = logic_of(transfer->value);
    if ((kind != SIGNAL_NOTE && kind != SIGNAL_TEMPORARY) || !logic->is_stable || logic->delay)
        return false;
    EACH (thread, b->threads)
        if (transfer_to(&thread->transfers, transfer->signal) != transfer->value)
            return false;
    return true;
}

void cut(Builder *b) {
    if (!b->threads.count)
        return;
    Transfers carried = {0};
    EACH (transfer, b->threads.items[0].transfers)
        if (carried.count < MAX_CARRIED && lasts(b, transfer))
            PUSH(b->arena, carried, *transfer);
    CoreState *state = add_state(b);
    go_to(b, state);
    begin_at(b, state);
    b->threads.items[0].transfers = carried;
}

static bool is_crowded(Builder *b, const Thread *thread) {
    EACH (transfer, thread->transfers)
        if (logic_of(transfer->value)->delay > MAX_DELAY + 2 ||
            logic_of(transfer->value)->depth > MAX_DEPTH)
            return true;
    return thread->transfers.count > MAX_TRANSFERS ||
           logic_of(guard_of(b, thread->path))->depth > MAX_DEPTH;
}

void cut_if_crowded(Builder *b) {
    bool is_any_crowded = false;
    EACH (thread, b->threads)
        is_any_crowded |= is_crowded(b, thread);
    if (is_any_crowded)
        cut(b);
}

CoreState *start_loop(Builder *b) {
    CoreState *head = add_state(b);
    go_to(b, head);
    begin_at(b, head);
    return head;
}

void wait_for(Builder *b, const IrExpr *test) {
    Threads waiting = fork_on(b, test);
    EACH (thread, waiting)
        PUSH(b->arena, thread->state->exits,
             (Exit){guard_of(b, thread->path), .target = thread->state});
}
