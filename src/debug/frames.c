// Finds the callers: by call-frame information where there is some, and else by the calls that the
// simulator has seen to be open.
#include "debug/core.h"
#include "debug/virtuals.h"
#include "isa/convention.h"

enum {
    MAX_FRAMES = 1 << 16,
    MAX_LEFT_CALLS = 256, // that are looked through for a jump which has left them
};

const Register *numbered_register(const Machine *machine, int64_t number) {
    int64_t last = (int64_t)machine->registers.count - 1;
    if (number < 0 || number >= last)
        return number == last ? machine->pc : NULL;
    return machine->registers.items[number + (number >= machine->pc->var.index)];
}

void forget_moment(Debugger *d) {
    if (d->moment.arena)
        arena_free(d->moment.arena);
    d->moment = (Moment){0};
}

Frame frame_at(const Debugger *d, Spot spot) {
    return (Frame){spot.address, spot, .function = debugger_label_of(d, d->machine->code, spot),
                   debugger_line_of(d, spot), atlas_routine_at(&d->atlas, spot.address)};
}

// NULL if the frame's address cannot be found there.
static const DebugFrame *rule_for(const Debugger *d, const Frame *frame) {
    const DebugFrame *rule = NULL;
    if (!frame->routine || !frame->routine->registers || !d->machine->convention)
        return NULL;
    EACH (next, frame->routine->frames)
        if (next->start <= frame->site.address - frame->routine->start.offset)
            rule = next;
    const Register *base = rule ? numbered_register(d->machine, rule->base) : NULL;
    return base && !(frame->is_lost && frame->is_lost[base->var.index]) ? rule : NULL;
}

static bool is_in(const Debugger *d, uint64_t address, Label function) {
    return debugger_label_at(d, d->machine->code, address).name == function.name;
}

// The depth of the caller. A jump such as `longjmp` leaves calls that still seem to be open.
static uint64_t find_call(const Debugger *d, const Frame *callee, const uint64_t *return_address) {
    uint64_t latest = callee->depth - 1, end = callee->depth - MIN(callee->depth, MAX_LEFT_CALLS);
    for (uint64_t i = callee->depth; return_address && i-- > end;)
        if (sim_open_call(d->sim, i).return_address == *return_address)
            return i;
    if (!callee->function.name || is_in(d, sim_open_call(d->sim, latest).target, callee->function))
        return latest;
    for (uint64_t i = latest; i > end; i--)
        if (is_in(d, sim_open_call(d->sim, i).site, callee->function) &&
            is_in(d, sim_open_call(d->sim, i - 1).target, callee->function))
            return i - 1;
    return latest;
}

static void add_frame(Debugger *d, const Frame *found) {
    Frame *frame = CLONE(d->moment.arena, Frame, 0);
    *frame = frame_at(d, found->site);
    frame->pc = found->registers[d->machine->pc->var.index] = found->pc;
    frame->depth = found->depth;
    frame->registers = found->registers;
    frame->is_lost = found->is_lost;
    const DebugFrame *rule = rule_for(d, frame);
    if (rule) {
        const IrVar *base = &numbered_register(d->machine, rule->base)->var;
        frame->has_address = true;
        frame->address =
            (frame->registers[base->index] + (uint64_t)rule->offset) & bit_mask(base->bits);
    } else if (frame->depth && has_virtual_frame(function_of(frame))) {
        frame->has_address = true;
        frame->address = virtual_frame_address(function_of(frame),
                                               sim_open_call(d->sim, find_call(d, frame, NULL)));
    }
    PUSH(d->moment.arena, d->moment.frames, frame);
}

static void add_innermost(Debugger *d) {
    d->moment.arena = arena_child(d->arena);
    Frame frame = {current_address(d), debugger_spot_at(d, current_address(d)),
                   sim_call_depth(d->sim),
                   .registers = NEW_ARRAY(d->moment.arena, uint64_t, d->machine->registers.count)};
    EACH (reg, d->machine->registers)
        frame.registers[(*reg)->var.index] = sim_register(d->sim, *reg);
    add_frame(d, &frame);
}

// It has the registers that a call preserves. Without a convention, nothing says which those are.
static Frame blank_caller(Debugger *d, const Frame *callee) {
    const Convention *convention = d->machine->convention;
    size_t count = d->machine->registers.count;
    Frame caller = {.registers =
                        arena_copy(d->moment.arena, callee->registers, count * sizeof(uint64_t)),
                    .is_lost = NEW_ARRAY(d->moment.arena, bool, count)};
    if (callee->is_lost)
        memcpy(caller.is_lost, callee->is_lost, count);
    if (!convention || !callee->routine)
        return caller;
    EACH (reg, convention->registers) {
        bool is_kept = *reg == convention->frame_pointer;
        EACH (preserved, convention->preserved)
            is_kept |= *preserved == *reg;
        caller.is_lost[(*reg)->var.index] |= !is_kept;
    }
    return caller;
}

static bool read_saved(const Debugger *d, uint64_t address, int bits, uint64_t *value) {
    Space space = space_of_cells(d->machine->convention->memory);
    bool is_read = space_read(d, space, address, units_for(space, bits), value);
    *value &= bit_mask(bits);
    return is_read;
}

// Gives whether it found the return address.
static bool follow_rule(const Debugger *d, const Frame *callee, const DebugFrame *rule,
                        Frame *caller) {
    const DebugRegisters *registers = callee->routine->registers;
    bool has_pc = false;
    for (size_t i = 0; i < registers->traced.count; i++) {
        const Register *reg = numbered_register(d->machine, registers->traced.items[i]);
        DebugSave save = rule->saves[i];
        if (!reg)
            continue;
        int index = reg->var.index;
        if (save.fate == DEBUG_SAVED)
            caller->is_lost[index] = !read_saved(d, callee->address + (uint64_t)save.frame_offset,
                                                 reg->var.bits, &caller->registers[index]);
        else
            caller->is_lost[index] =
                save.fate == DEBUG_LOST || (callee->is_lost && callee->is_lost[index]);
        if (i == 0) {
            has_pc = !caller->is_lost[index];
            caller->pc = caller->registers[index];
            caller->is_lost[index] = reg != d->machine->pc;
        }
    }
    return has_pc;
}

static bool is_outermost(const Debugger *d, const Frame *frame) {
    const DebugFunction *function = function_of(frame);
    return !frame->depth || d->moment.frames.count == MAX_FRAMES ||
           (function && strcmp(function->name, "main") == 0 && frame->depth <= 2);
}

static bool add_caller(Debugger *d, const Frame *callee) {
    if (is_outermost(d, callee))
        return false;
    const Convention *convention = d->machine->convention;
    const DebugFrame *rule = rule_for(d, callee);
    Frame caller = blank_caller(d, callee);
    bool has_pc = rule && follow_rule(d, callee, rule, &caller);
    caller.depth = find_call(d, callee, has_pc ? &caller.pc : NULL);
    OpenCall call = sim_open_call(d->sim, caller.depth);
    caller.pc = call.return_address;
    caller.site = spot_of_call(d, call);
    if (convention && convention->stack_pointer) {
        int index = convention->stack_pointer->var.index;
        caller.registers[index] = has_pc ? callee->address : call.stack_pointer;
        caller.is_lost[index] = has_virtual_registers(convention); // the call kept another
    }
    caller.is_lost[d->machine->pc->var.index] = false;
    add_frame(d, &caller);
    return true;
}

const Frame *debugger_frame(Debugger *d, size_t number) {
    Moment *moment = &d->moment;
    if (!moment->arena)
        add_innermost(d);
    while (number >= moment->frames.count && !moment->has_all_frames)
        moment->has_all_frames = !add_caller(d, LAST(moment->frames));
    return number < moment->frames.count ? moment->frames.items[number] : NULL;
}
