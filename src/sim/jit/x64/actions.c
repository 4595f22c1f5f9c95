// Writes the x86-64 code for a draft. A result whose slot is not pinned is worked out in RESULT,
// where the next action still finds it. RCX takes a first operand that must be in a register.
#include "sim/jit/draft.h"
#include "sim/jit/x64/emitter.h"

static const X64Register RESULT = RDX;

typedef struct {
    Emitter e;
    Slot in_result; // or NO_SLOT
} DraftEmitter;

static Place place_now(const DraftEmitter *d, Place place) {
    if (place.kind != IN_SLOT)
        return place;
    return place.slot == d->in_result ? in_register(RESULT) : home_of(d->e.linkage, place.slot);
}

static Place held(Emitter *e, Place place, X64Register spare) {
    if (place.kind == IN_REGISTER)
        return place;
    emit_load(e, spare, place);
    return in_register(spare);
}

static X64Operand address_of(Emitter *e, const Action *access, Place index) {
    if (index.kind == IN_CONSTANT)
        return emit_address(e, access->address + index.constant * access->scale, NO_REGISTER, 0);
    return emit_address(e, access->address, held(e, index, RCX).reg, access->scale);
}

// Gives the place where the value is: `result`, if it had to be worked out.
static Place emit_value(Emitter *e, const Action *action, X64Register result, Place a, Place b) {
    switch (action->kind) {
    case NODE_SET: return a;
    case NODE_OPERATION:
        emit_operation(e, action->operation, result, a.kind == IN_CONSTANT ? held(e, a, RCX) : a,
                       b);
        break;
    case NODE_TEST: emit_truth(e, emit_test(e, action->test, held(e, a, RCX), b), result); break;
    case NODE_LOAD:
        x64_zero_extend(&e->x, result, action->operation.bits / 8, address_of(e, action, a));
        break;
    default: {
        X64Condition holds =
            emit_test(e, (Test){TEST_EQUAL, 8, true}, held(e, a, RCX), in_constant(0));
        emit_choice(e, holds, result, b, home_of(e->linkage, action->to));
    }
    }
    return in_register(result);
}

static void emit_assignment(DraftEmitter *d, const Action *action, Place a, Place b) {
    Emitter *e = &d->e;
    Place home = home_of(e->linkage, action->to);
    Place value = emit_value(e, action, home.kind == IN_REGISTER ? home.reg : RESULT, a, b);
    if (action->is_passed_on)
        emit_load(e, RESULT, value);
    else
        emit_copy(e, home, value);
    bool is_kept = action->is_passed_on || (action->kind != NODE_SET && home.kind == IN_SLOT);
    d->in_result = is_kept ? action->to : NO_SLOT;
}

// Gives the condition under which its side is taken, if it has one.
static X64Condition emit_action(DraftEmitter *d, const Action *action) {
    Emitter *e = &d->e;
    Place a = place_now(d, action->a), b = place_now(d, action->b);
    int size = action->operation.bits / 8;
    switch (action->kind) {
    case NODE_GUARD: return emit_test(e, action->test, held(e, a, RCX), b);
    case NODE_TRAP: return emit_mark_test(e, size, address_of(e, action, a));
    case NODE_STORE:
        if (is_immediate(b, size)) {
            x64_store_immediate(&e->x, size, address_of(e, action, a), b.constant);
            break;
        }
        if (b.kind != IN_REGISTER && is_in(a, RESULT)) {
            b = held(e, b, RCX);
        } else if (b.kind != IN_REGISTER) {
            b = held(e, b, RESULT);
            d->in_result = NO_SLOT;
        }
        x64_move(&e->x, size, address_of(e, action, a), x64_register(b.reg));
        break;
    default: emit_assignment(d, action, a, b);
    }
    return X64_ALWAYS;
}

static void emit_draft_exit(Emitter *e, Path *path) {
    const Machine *machine = e->linkage->machine;
    if (path->cycles) {
        Place clock = home_of(e->linkage, machine->clock->var.index);
        emit_operation(e, (Operation){IR_ADD, 64}, RESULT, clock, in_constant(path->cycles));
        emit_copy(e, clock, in_register(RESULT));
    }
    emit_exit(e, path, home_of(e->linkage, machine->pc->var.index), UINT64_MAX);
}

void x64_write_draft(Writer *out, const char *origin, const Linkage *linkage, Draft *draft) {
    DraftEmitter d = {{{out, origin}, linkage}, NO_SLOT};
    size_t jumps[MAX_DRAFT_PATHS], side_count = 0;
    for (const Action *action = draft->actions; action < draft->actions + draft->action_count;
         action++) {
        X64Condition condition = emit_action(&d, action);
        if (action->side)
            jumps[side_count++] = x64_jump_ahead(&d.e.x, condition);
    }
    emit_draft_exit(&d.e, &draft->block.main);
    for (size_t i = 0; i < side_count; i++) {
        x64_land(&d.e.x, jumps[i]);
        emit_draft_exit(&d.e, &draft->sides[i]);
    }
}
