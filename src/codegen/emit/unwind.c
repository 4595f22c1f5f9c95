#include "codegen/emit/unwind.h"

#include "codegen/call/abi.h"

// What a register holds: `number` plus what `origin` held at the call, where REG_SP stands for the
// frame's address and REG_ZERO for nothing. With REG_NONE it is not known.
typedef struct {
    Reg origin;
    int64_t number;
} Content;

static const Content UNKNOWN = {REG_NONE};

typedef struct {
    size_t station; // from the routine's first
    Content contents[FIRST_VIRTUAL];
    RegSet saved;
    int32_t save_offsets[FIRST_VIRTUAL];
} State;

typedef VEC(State *) States;

typedef struct {
    Emitter *e;
    const Target *target;
    const Unwinder *unwinder;
    const Routine *routine;
    Arena *arena;
    size_t first_station;
    Content frame_pointer;     // once it is set
    const DebugFrame **frames; // by station; NULL until it is reached
    States pending, doubtful;  // the second follow calls, which may never return
} Tracer;

static int number_of(const Machine *machine, const Register *reg) {
    if (reg == machine->pc)
        return (int)machine->registers.count - 1;
    return reg->var.index - (reg->var.index > machine->pc->var.index);
}

Unwinder unwinder_for(Emitter *e) {
    const Machine *machine = e->target->machine;
    const Abi *abi = e->compiler->abi;
    Unwinder u = {NEW(e->arena, DebugRegisters)};
    u.numbers[REG_LINK] = number_of(machine, machine->pc);
    EACH (reg, machine->registers)
        if (e->target->reg_of[(*reg)->var.index] != REG_NONE)
            u.numbers[e->target->reg_of[(*reg)->var.index]] = number_of(machine, *reg);
    PUSH(e->compiler->arena, u.traced, REG_LINK);
    EACH_REGISTER (reg, abi->preserved | (abi->frame_pointer < 0 ? 0 : reg_set(abi->frame_pointer)))
        PUSH(e->compiler->arena, u.traced, reg);
    EACH (reg, u.traced)
        PUSH(e->arena, u.registers->traced, u.numbers[*reg]);
    return u;
}

// ---- One step

static Content load(const State *state, Content address) {
    if (address.origin == REG_SP)
        EACH_REGISTER (reg, state->saved)
            if (state->save_offsets[reg] == address.number)
                return (Content){reg};
    return UNKNOWN;
}

static void store(State *state, Content address, Content value) {
    if (address.origin != REG_SP || value.origin == REG_NONE || value.number ||
        state->saved & reg_set(value.origin) || address.number != (int32_t)address.number)
        return;
    state->saved |= reg_set(value.origin);
    state->save_offsets[value.origin] = (int32_t)address.number;
}

static Content input(const State *state, const Step *step, const IrVar *var) {
    int operand = var->index - INPUT_OPERANDS;
    if (operand < 0 || operand >= step->rule->operand_count || step->reference)
        return UNKNOWN;
    if (step->rule->operands[operand].accepts)
        return state->contents[step->operands[operand]];
    return (Content){REG_ZERO, step->operands[operand]};
}

static Content evaluate(const State *state, const Step *step, const IrExpr *pattern) {
    if (pattern->op == IR_CONST)
        return (Content){REG_ZERO, (int64_t)pattern->value};
    if (pattern->op == IR_VAR)
        return input(state, step, pattern->var);
    Content a = evaluate(state, step, pattern->operands[0]);
    if (pattern->op == IR_LOAD)
        return load(state, a);
    Content b =
        pattern->operands[1] ? evaluate(state, step, pattern->operands[1]) : (Content){REG_ZERO};
    int bits = pattern->operands[0]->bits;
    if (a.origin == REG_NONE || b.origin == REG_NONE || pattern->operands[2])
        return UNKNOWN;
    uint64_t number =
        ir_apply(pattern->op, pattern->bits, bits, (uint64_t)a.number & bit_mask(bits),
                 (uint64_t)b.number & bit_mask(bits));
    bool resizes = pattern->op == IR_ZEXT || pattern->op == IR_SEXT || pattern->op == IR_TRUNC;
    if (resizes && a.origin != REG_ZERO)
        return a;
    bool keeps_first = a.origin == REG_ZERO || pattern->op == IR_ADD || pattern->op == IR_SUB;
    Reg origin = b.origin == REG_ZERO && keeps_first             ? a.origin
                 : a.origin == REG_ZERO && pattern->op == IR_ADD ? b.origin
                                                                 : REG_NONE;
    return (Content){origin, sign_extend(number, pattern->bits)};
}

static bool is_among(const Rules *rules, const Rule *rule) {
    EACH (item, *rules)
        if (*item == rule)
            return true;
    return false;
}

static Content newest_word(const Tracer *t, const State *state) {
    Content pointer = state->contents[REG_SP];
    pointer.number += offset_at(t->target, 0, t->e->compiler->abi->word);
    return pointer;
}

static void follow_rule(const Tracer *t, State *state, const Step *step) {
    const Rule *rule = step->rule;
    Content value = rule->value ? evaluate(state, step, rule->value) : UNKNOWN;
    if (is_among(&t->target->pushes, rule)) {
        state->contents[REG_SP].number += t->target->stack.step;
        store(state, newest_word(t, state), value);
    } else if (is_among(&t->target->pops, rule)) {
        value = load(state, newest_word(t, state));
        state->contents[REG_SP].number -= t->target->stack.step;
    } else if (rule->address && rule->result < 0) {
        store(state, evaluate(state, step, rule->address), value);
    }
    EACH_OPERAND (i, step->writes)
        if (step->operands[i] != REG_ZERO)
            state->contents[step->operands[i]] = i == rule->result ? value : UNKNOWN;
}

// The entry gives the stack pointer a number, and a call may have destroyed the frame pointer.
static void settle_pointers(Tracer *t, State *state) {
    Content *stack = &state->contents[REG_SP], *base = &state->contents[t->routine->frame.base];
    if (stack->origin == REG_ZERO && t->routine->is_entry)
        *stack = (Content){REG_SP,
                           sign_extend((uint64_t)stack->number - t->target->convention->stack_start,
                                       t->target->word_bits) +
                               offset_at_call(t->target)};
    if (base != stack && base->origin == REG_SP)
        t->frame_pointer = *base;
    else if (base != stack && base->origin == REG_NONE)
        *base = t->frame_pointer;
    if (stack->origin != REG_SP)
        return;
    int64_t end = stack->number + (int64_t)t->target->stack.edge;
    EACH_REGISTER (reg, state->saved)
        if (grows_down(t->target) ? state->save_offsets[reg] < end
                                  : state->save_offsets[reg] >= end)
            state->saved &= ~reg_set(reg);
}

static void follow_step(Tracer *t, State *state, const Step *step) {
    if (step->filler)
        follow_step(t, state, step->filler);
    if (step->kind == STEP_COPY)
        state->contents[step->operands[0]] = state->contents[step->operands[1]];
    else if (step->kind == STEP_RULE)
        follow_rule(t, state, step);
    else if (step->kind == STEP_CALL)
        EACH_REGISTER (reg, destroyed_by(t->e->compiler, step->call) | reg_set(REG_LINK))
            state->contents[reg] = UNKNOWN;
    settle_pointers(t, state);
}

// ---- The routine

static DebugSave save_of(const State *state, Reg reg) {
    if (state->saved & reg_set(reg))
        return (DebugSave){DEBUG_SAVED, state->save_offsets[reg]};
    Content content = state->contents[reg];
    return (DebugSave){content.origin == reg && !content.number ? DEBUG_UNCHANGED : DEBUG_LOST};
}

// `last` if nothing has changed since that.
static const DebugFrame *frame_of(const Tracer *t, const State *state, const DebugFrame *last) {
    const Unwinder *u = t->unwinder;
    Reg base = t->routine->frame.base;
    base = state->contents[base].origin == REG_SP ? base : REG_SP;
    bool is_known = state->contents[base].origin == REG_SP;
    DebugSave saves[FIRST_VIRTUAL];
    size_t size = u->traced.count * sizeof *saves;
    for (size_t i = 0; i < u->traced.count; i++)
        saves[i] = is_known ? save_of(state, u->traced.items[i]) : (DebugSave){DEBUG_LOST};
    DebugFrame frame = {0, is_known ? u->numbers[base] : -1,
                        is_known ? -state->contents[base].number : 0};
    if (last && last->base == frame.base && last->offset == frame.offset &&
        memcmp(last->saves, saves, size) == 0)
        return last;
    frame.saves = arena_copy(t->e->arena, saves, size);
    return arena_copy(t->arena, &frame, sizeof frame);
}

static void go_on_at(Tracer *t, States *list, const State *state, size_t station) {
    if (station >= t->routine->code.count || t->frames[station])
        return;
    PUSH(t->arena, *list, arena_copy(t->arena, state, sizeof *state));
    LAST(*list)->station = station;
}

static void go_to(Tracer *t, const State *state, const Block *block) {
    go_on_at(t, &t->pending, state, label_place(t->e, block->label)->station - t->first_station);
}

static void trace(Tracer *t, State *state) {
    const Steps *code = &t->routine->code;
    const DebugFrame *frame = NULL;
    for (size_t at = state->station; at < code->count && !t->frames[at]; at++) {
        const Step *step = &code->items[at];
        t->frames[at] = frame = frame_of(t, state, frame);
        follow_step(t, state, step);
        if (step->kind == STEP_JUMP || step->kind == STEP_BRANCH)
            go_to(t, state, step->block);
        if (step->kind == STEP_DISPATCH)
            EACH (entry, step->table->entries)
                go_to(t, state, step->block->successors.items[*entry]);
        if (step->kind == STEP_JUMP || step->kind == STEP_DISPATCH ||
            step->kind == STEP_TAIL_CALL || is_among(&t->target->returns, step->rule))
            return;
        bool may_stop = step->kind == STEP_CALL || is_among(&t->target->halts, step->rule);
        if (may_stop && step < &LAST(*code) && step[1].kind == STEP_LABEL) {
            go_on_at(t, &t->doubtful, state, at + 1);
            return;
        }
    }
}

static State *first_state(const Tracer *t) {
    State *state = NEW(t->arena, State);
    for (Reg reg = 0; reg < FIRST_VIRTUAL; reg++)
        state->contents[reg] = (Content){reg};
    state->contents[REG_SP].number = offset_at_call(t->target);
    bool has_caller = !t->routine->is_entry && !t->routine->function->is_interrupt;
    if (has_caller && t->target->return_cells)
        store(state,
              (Content){REG_SP, offset_at_call(t->target) +
                                    offset_at(t->target, 0, t->target->return_cells)},
              (Content){REG_LINK});
    if (!has_caller || t->target->return_cells)
        state->contents[REG_LINK] = UNKNOWN;
    return state;
}

void find_frames(Emitter *e, const Unwinder *unwinder, const Routine *routine, size_t first_station,
                 DebugRoutine *description) {
    Arena *scratch = arena_child(e->compiler->arena);
    Tracer t = {e,        e->target,
                unwinder, routine,
                scratch,  first_station,
                UNKNOWN,  NEW_ARRAY(scratch, const DebugFrame *, routine->code.count)};
    PUSH(scratch, t.pending, first_state(&t));
    while (t.pending.count || t.doubtful.count) {
        States *list = t.pending.count ? &t.pending : &t.doubtful;
        trace(&t, list->items[--list->count]);
    }
    const Station *stations = e->stations.items + first_station;
    description->registers = unwinder->registers;
    const DebugFrame *last = NULL;
    for (size_t i = 0; i < routine->code.count; i++) {
        if (!t.frames[i] || t.frames[i] == last || routine->code.items[i].kind == STEP_LABEL)
            continue;
        PUSH(e->arena, description->frames, *(last = t.frames[i]));
        LAST(description->frames).start = stations[i].address - stations->address;
    }
    arena_free(scratch);
}
