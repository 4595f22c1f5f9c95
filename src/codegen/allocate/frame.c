#include "codegen/allocate/frame.h"

#include "codegen/allocate/flow.h"
#include "codegen/call/call.h"
#include "codegen/call/stack.h"

typedef struct {
    Selector *s;
    const Abi *abi;
    Routine *routine;
    int slot_count;
    RegSet kept;    // must be as they were when it returns
    RegSet saved;   // those of them that it uses; and the link register, if it does
    bool pushes;    // them
    uint64_t lower; // the depth of the saved registers
    uint64_t first; // the cells that the stack grows by before it stores them

    const Block *block;
    Steps steps;
    RegSet written;
    bool has_failed;
} Framer;

static uint64_t flag_cells(const Framer *f) {
    return f->routine->function->is_interrupt ? f->abi->interrupts.flag_cells : 0;
}

static uint64_t saved_cells(const Framer *f) {
    return (uint64_t)__builtin_popcountll(f->saved) * f->abi->word;
}

// The saved registers by rising depth. The link register lies deepest, unless it goes to memory by
// way of another: then it is saved last and restored first, when those are free.
static RegList saved_in_order(const Framer *f) {
    RegList list = {0};
    RegSet early = f->abi->relays_link ? f->saved & reg_set(REG_LINK) : 0;
    if (early)
        list.items[list.count++] = REG_LINK;
    EACH_REGISTER (reg, f->saved & ~early)
        list.items[list.count++] = reg;
    return list;
}

static const IrExpr *saved_address(const Framer *f, int place) {
    uint64_t depth = f->lower + (uint64_t)place * f->abi->word;
    return tree_in_frame(f->s, REG_SP, (int64_t)(depth - (f->routine->frame.size - f->first)));
}

static int64_t incoming_depth(const Framer *f, int64_t depth) {
    uint64_t size = f->block->is_frameless ? 0 : f->routine->frame.size;
    return (int64_t)(size + f->s->target->return_cells) + depth;
}

static const IrExpr *address_of(const Framer *f, Home home) {
    const Frame *frame = &f->routine->frame;
    int64_t word = (int64_t)f->abi->word;
    int64_t depth = home < 0 ? incoming_depth(f, -1 - home)
                    : home < frame->near_spills
                        ? (int64_t)frame->outgoing + home * word
                        : (int64_t)frame->fixed + (home - frame->near_spills) * word;
    return tree_in_frame(f->s, f->block->is_frameless ? REG_SP : frame->base, depth);
}

// Selecting goes to a block of its own, between these two.
static void begin_code(const Framer *f, Span span, RegSet occupied) {
    f->s->block->steps.count = 0;
    f->s->span = span;
    f->s->occupied = occupied;
}

static void keep_step(Framer *f, Step step) {
    f->written |= real_writes(&step);
    if (!is_idle(&step))
        PUSH(f->s->arena, f->steps, step);
}

static void end_code(Framer *f, RegSet needed) {
    RegSet usable = f->s->target->general & (~f->kept | f->saved);
    Steps *code = &f->s->block->steps;
    f->has_failed |= !scavenge(f->s->arena, code, usable, needed);
    EACH (step, *code)
        keep_step(f, *step);
}

static void start_stack(const Framer *f) {
    const Target *target = f->s->target;
    uint64_t padding = first_padding(target, f->routine), start = target->convention->stack_start;
    if (target->convention->sets_stack_pointer)
        select_into(f->s,
                    tree_constant(f->s, grows_down(target) ? start - padding : start + padding),
                    REG_SP);
    else
        grow_stack(f->s, padding);
}

static void enter(Framer *f) {
    Selector *s = f->s;
    const Frame *frame = &f->routine->frame;
    RegSet needed = f->block->needed & ~reg_set(frame->base);
    begin_code(f, f->routine->function->symbol->span, needed | f->kept);
    if (f->routine->is_entry)
        start_stack(f);
    if (flag_cells(f))
        select_bare_form(s, f->abi->interrupts.push_flags);
    grow_stack(s, f->pushes ? f->first - saved_cells(f) : f->first);
    RegList saved = saved_in_order(f);
    for (int i = saved.count; i--;) {
        if (f->pushes)
            select_push(s, saved.items[i]);
        else
            store_word(s, saved_address(f, i), tree_register(s, saved.items[i]));
    }
    grow_stack(s, frame->size - f->first);
    select_into(s, tree_register(s, REG_SP), frame->base);
    end_code(f, f->block->needed | (f->kept & ~f->saved));
}

static void undo_frame(const Framer *f) {
    Selector *s = f->s;
    const Frame *frame = &f->routine->frame;
    select_into(s, tree_register(s, frame->base), REG_SP);
    shrink_stack(s, frame->size - f->first);
    RegList saved = saved_in_order(f);
    for (int i = 0; i < saved.count; i++) {
        if (f->pushes)
            select_pop(s, saved.items[i]);
        else
            select_into(s, tree_word(s, saved_address(f, i)), saved.items[i]);
    }
    shrink_stack(s, f->pushes ? f->first - saved_cells(f) : f->first);
}

static void select_way_back(const Framer *f) {
    Selector *s = f->s;
    if (f->routine->function->is_interrupt) {
        if (flag_cells(f))
            select_bare_form(s, f->abi->interrupts.pop_flags);
        select_bare_form(s, s->target->convention->interrupt_return);
        return;
    }
    Match match = cheapest_use(s, &s->target->returns, tree_register(s, REG_LINK));
    if (match.rule)
        select_match(s, &match, REG_NONE);
    else
        report_lack(s->compiler, s->span,
                    s->target->convention->link ? LACKS_LINKED_RETURN : LACKS_RETURN);
}

static void leave(Framer *f, const Step *step) {
    RegSet needed = real_reads(step) | f->kept;
    begin_code(f, step->span, needed);
    if (!f->block->is_frameless)
        undo_frame(f);
    if (step->kind == STEP_RETURN)
        select_way_back(f);
    end_code(f, needed);
    if (step->kind == STEP_TAIL_CALL)
        keep_step(f, *step);
}

static void add_call(Framer *f, const Step *step, RegSet before, RegSet after) {
    Selector *s = f->s;
    const Frame *frame = &f->routine->frame;
    RegSet pushed = step->call->pushed & after;
    begin_code(f, step->span, before);
    EACH_REGISTER (reg, pushed)
        select_push(s, reg);
    end_code(f, (before & ~pushed) | real_reads(step));
    keep_step(f, *step);
    begin_code(f, step->span, after);
    for (; pushed; pushed &= ~reg_set(bits_needed(pushed) - 1))
        select_pop(s, bits_needed(pushed) - 1);
    if (destroyed_by(s->compiler, step->call) & reg_set(frame->base))
        select_into(s, tree_word(s, tree_shelter(s)), frame->base);
    end_code(f, after);
}

static void follow_recipe(Framer *f, const Step *step) {
    EACH (item, f->routine->recipes.items[step->operands[1]]) {
        Step part = *item;
        part.span = step->span;
        EACH_OPERAND (i, register_operands(&part))
            part.operands[i] =
                part.operands[i] == FIRST_VIRTUAL ? step->operands[0] : part.operands[i];
        keep_step(f, part);
    }
}

static void access_frame(Framer *f, const Step *step, RegSet after) {
    Selector *s = f->s;
    Reg reg = (Reg)step->operands[0];
    after |= f->block->is_frameless ? f->kept : 0;
    begin_code(f, step->span, needed_before(step, after));
    if (step->kind == STEP_SPILL)
        store_word(s, address_of(f, step->operands[1]), tree_register(s, reg));
    else if (step->kind == STEP_RELOAD)
        select_into(s, tree_word(s, address_of(f, step->operands[1])), reg);
    else
        select_into(
            s, tree_in_frame(s, f->routine->frame.base, incoming_depth(f, step->operands[1])), reg);
    end_code(f, after);
}

// Whether the block's steps stay as they are.
static bool is_finished(const Framer *f, const Block *block) {
    EACH (step, block->steps)
        if (step->kind > STEP_COPY || is_idle(step))
            return false;
    return block != f->routine->maker;
}

static Steps expand_block(Framer *f, const Block *block) {
    const Steps *steps = &block->steps;
    if (is_finished(f, block))
        return *steps;
    const RegSet *needed = needed_throughout(f->s->arena, steps,
                                             needed_after(block) | reg_set(f->routine->frame.base));
    f->block = block;
    f->steps = (Steps){0};
    RESERVE(f->s->arena, f->steps, steps->count);
    if (block == f->routine->maker)
        enter(f);
    for (size_t i = 0; i < steps->count; i++) {
        const Step *step = &steps->items[i];
        switch (step->kind) {
        case STEP_RETURN:
        case STEP_TAIL_CALL: leave(f, step); break;
        case STEP_CALL: add_call(f, step, needed[i], needed[i + 1]); break;
        case STEP_RECIPE: follow_recipe(f, step); break;
        case STEP_RELOAD:
        case STEP_SPILL:
        case STEP_INCOMING: access_frame(f, step, needed[i + 1]); break;
        default: keep_step(f, *step); break;
        }
    }
    return f->steps;
}

// Gives what the callees destroy, and the link register if there are any.
static RegSet survey(Framer *f) {
    const Compiler *c = f->s->compiler;
    Routine *routine = f->routine;
    RegSet destroyed = 0;
    bool needs_frame_early = false;
    f->written = routine->frame.base == REG_SP ? 0 : reg_set(routine->frame.base);
    f->written |= c->target->general & ~free_registers(c->target); // by any jump
    EACH (block, routine->blocks)
        EACH (step, (*block)->steps) {
            f->written |= real_writes(step);
            needs_frame_early |=
                (*block)->is_frameless && (real_writes(step) & f->kept || uses_spill_slot(step));
            if (is_call(step)) {
                destroyed |= destroyed_by(c, step->call);
                routine->alignment = MAX(routine->alignment, alignment_for(c, step->call));
            }
            if (step->kind == STEP_CALL && c->target->convention->link)
                destroyed |= reg_set(REG_LINK);
        }
    if (needs_frame_early)
        unwrap(routine);
    return destroyed;
}

static void measure(Framer *f) {
    Routine *routine = f->routine;
    Frame *frame = &routine->frame;
    const Target *target = f->s->target;
    uint64_t far_spills = (uint64_t)MAX(f->slot_count - frame->near_spills, 0);
    uint64_t upper = saved_cells(f) + frame->unnamed,
             size = frame->fixed + far_spills * f->abi->word + upper;
    uint64_t pushed = routine->is_entry ? 0 : target->return_cells + flag_cells(f);
    // An interrupt may come at any time, and count on the alignment that the convention states.
    uint64_t alignment = MAX(routine->alignment, size ? target->convention->stack_alignment : 1);
    frame->size = routine->is_bare ? 0 : round_up(size + pushed, alignment) - pushed;
    f->lower = frame->size - upper;
    bool is_near = stack_moves_at_once(f->s, frame->size) && f->abi->reaches_stack;
    f->pushes = f->abi->can_push && !(is_near && f->abi->prefers_stores);
    f->first = f->pushes ? upper
               : is_near ? frame->size
                         : MIN(round_up(upper, alignment), frame->size);
}

static RegSet registers_to_keep(const Compiler *c, const Routine *routine) {
    if (routine->is_entry || routine->is_bare)
        return 0;
    return reg_set(REG_LINK) |
           (routine->function->is_interrupt ? c->target->general : c->abi->preserved);
}

bool add_frame_code(Compiler *c, Arena *arena, Routine *routine, int slot_count) {
    Selector s = selector_for(c, routine);
    s.arena = arena;
    s.block = NEW(arena, Block);
    Reg register_end = routine->register_end;
    Framer f = {&s, c->abi, routine, slot_count, registers_to_keep(c, routine)};
    RegSet destroyed = survey(&f), spare;
    Steps *expanded = NEW_ARRAY(arena, Steps, routine->blocks.count);
    // The frame's own code may need one more register to be saved.
    do {
        f.saved = (f.written | destroyed) & f.kept;
        f.has_failed = false;
        measure(&f);
        EACH (block, routine->blocks)
            expanded[(*block)->index] = expand_block(&f, *block);
        spare = f.kept & ~f.saved & c->target->general;
        if (f.has_failed) {
            f.written |= spare & -spare;
            unwrap(routine);
        }
    } while (f.has_failed ? spare : f.written & f.kept & ~f.saved);
    routine->register_end = register_end;
    EACH (block, routine->blocks)
        (*block)->steps = expanded[(*block)->index];
    routine->destroys = c->target->general &
                        (routine->is_bare ? ~c->abi->preserved : (f.written | destroyed) & ~f.kept);
    return !f.has_failed;
}
