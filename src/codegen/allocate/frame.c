#include "codegen/allocate/frame.h"

#include "codegen/allocate/liveness.h"

// Up to this many words, pushes and pops are taken to beat arithmetic on the stack
// pointer, where that is not one instruction.
enum { FEW_WORDS = 4 };

typedef struct {
    Selector *s;
    const Frame *frame;
    int64_t word;   // its size in cells
    int64_t on_top; // words above the slots
    bool can_push, saves_link;
} Framer;

// The address of the word that has `cells` of the stack above it.
static const IrExpr *stack_address(const Framer *f, int64_t cells) {
    const StackMove *stack = &f->s->target->stack;
    uint64_t offset = stack->edge + (uint64_t)(stack->step < 0 ? cells : -cells - f->word);
    return ir_binary(f->s->arena, IR_ADD, tree_register(f->s, REG_SP), tree_constant(f->s, offset));
}

static const IrExpr *load_word(const Framer *f, int64_t cells) {
    return tree_load(f->s, stack_address(f, cells), f->s->target->word_bits, false);
}

static void store_word(const Framer *f, int64_t cells, const IrExpr *value) {
    select_store(f->s, stack_address(f, cells), value, f->s->target->word_bits);
}

static int64_t depth_of(const Framer *f, Home home) {
    if (home.residence == IN_SLOT)
        return (f->on_top + home.index) * f->word;
    return (f->on_top + f->frame->slot_count + f->saves_link + home.index) * f->word +
           (int64_t)f->s->target->return_cells;
}

static Home home_of(const Framer *f, int64_t reg) {
    return f->frame->homes[reg];
}

static bool is_in_memory(const Framer *f, int64_t reg) {
    return home_of(f, reg).residence >= IN_SLOT;
}

static const IrExpr *value_of(const Framer *f, int64_t reg) {
    return is_in_memory(f, reg) ? load_word(f, depth_of(f, home_of(f, reg)))
                                : tree_register(f->s, (Reg)reg);
}

static Match cheapest_use(Selector *s, const Rules *rules, const IrExpr *value) {
    Match best = {0};
    EACH (rule, *rules)
        best = cheaper(best, match_use(s, *rule, value));
    return best;
}

static void push(const Framer *f, const IrExpr *value) {
    Match match = cheapest_use(f->s, &f->s->target->pushes, value);
    select_match(f->s, &match, REG_NONE);
}

static void pop(const Framer *f, Reg to) {
    Match match = cheapest_use(f->s, &f->s->target->pops, NULL);
    select_match(f->s, &match, to);
}

static const IrExpr *moved_pointer(const Framer *f, int64_t words) {
    return ir_binary(f->s->arena, IR_ADD, tree_register(f->s, REG_SP),
                     tree_constant(f->s, (uint64_t)(words * f->s->target->stack.step)));
}

static bool moves_in_one(const Framer *f, int64_t words) {
    Match match = match_value(f->s, moved_pointer(f, words), REG_SP);
    return match.rule && match.cost <= match.rule->cost;
}

// If the machine can push, the last word is pushed, so that it can see the stack overflow.
static void grow_stack(const Framer *f, int64_t words) {
    int64_t pushed = !f->can_push                                    ? 0
                     : words <= FEW_WORDS && !moves_in_one(f, words) ? words
                                                                     : MIN(words, 1);
    select_into(f->s, moved_pointer(f, words - pushed), REG_SP);
    for (int64_t i = 0; i < pushed; i++)
        push(f, tree_register(f->s, 0));
}

static void shrink_stack(const Framer *f, int64_t words) {
    if (!f->can_push || words > FEW_WORDS || (words && moves_in_one(f, -words)))
        select_into(f->s, moved_pointer(f, -words), REG_SP);
    else
        for (int64_t i = 0; i < words; i++)
            pop(f, new_register(f->s));
}

static void enter(const Framer *f) {
    Selector *s = f->s;
    const Convention *convention = s->target->convention;
    int slots = f->frame->slot_count;
    if (s->routine->is_entry && convention->sets_stack_pointer)
        select_into(s, tree_constant(s, convention->stack_start), REG_SP);
    if (f->saves_link && f->can_push)
        push(f, tree_register(s, REG_LINK));
    grow_stack(f, slots + (f->saves_link && !f->can_push));
    if (f->saves_link && !f->can_push)
        store_word(f, slots * f->word, tree_register(s, REG_LINK));
}

static void leave(const Framer *f, const Step *step) {
    Selector *s = f->s;
    int slots = f->frame->slot_count;
    if (f->saves_link && !f->can_push)
        select_into(s, load_word(f, slots * f->word), REG_LINK);
    shrink_stack(f, slots + (f->saves_link && !f->can_push));
    if (f->saves_link && f->can_push)
        pop(f, REG_LINK);
    Match match = cheapest_use(s, &s->target->returns, tree_register(s, REG_LINK));
    if (match.rule)
        select_match(s, &match, REG_NONE)->leading_reads = step->leading_reads;
    else
        report_lack(s->compiler, s->span,
                    s->target->convention->link ? "jumps to the address in the link register"
                                                : "pops the return address and jumps to it");
}

static void open_call(Framer *f, Call *call) {
    size_t count = 0;
    EACH (reg, call->saved)
        if (!is_in_memory(f, *reg))
            call->saved.items[count++] = *reg;
    call->saved.count = count;
    f->on_top = (int64_t)count + (f->can_push ? 0 : call->stack_arguments);
    if (!f->can_push)
        grow_stack(f, f->on_top);
    for (size_t i = 0; i < count; i++) {
        const IrExpr *value = tree_register(f->s, call->saved.items[i]);
        if (f->can_push)
            push(f, value);
        else
            store_word(f, (call->stack_arguments + (int64_t)i) * f->word, value);
    }
}

static void pass_argument(Framer *f, const Step *step) {
    int64_t operand = step->operands[0];
    const IrExpr *value =
        step->reads ? value_of(f, operand) : tree_constant(f->s, (uint64_t)operand);
    if (f->can_push)
        push(f, value);
    else
        store_word(f, step->operands[1] * f->word, value);
    f->on_top += f->can_push;
}

static void close_call(Framer *f, const Call *call) {
    if (f->can_push)
        shrink_stack(f, call->stack_arguments);
    for (size_t i = call->saved.count; i--;) {
        if (f->can_push)
            pop(f, call->saved.items[i]);
        else
            select_into(f->s, load_word(f, (call->stack_arguments + (int64_t)i) * f->word),
                        call->saved.items[i]);
    }
    if (!f->can_push)
        shrink_stack(f, f->on_top);
    f->on_top = 0;
}

static void assign(const Framer *f, int64_t to, const IrExpr *value) {
    if (is_in_memory(f, to))
        store_word(f, depth_of(f, home_of(f, to)), value);
    else
        select_into(f->s, value, (Reg)to);
}

static bool is_home_of(const Framer *f, int64_t reg, Home home) {
    return is_in_memory(f, reg) && home_of(f, reg).residence == home.residence &&
           home_of(f, reg).index == home.index;
}

// A register for an operand that lies in memory: that of an earlier operand, if it is the same.
static Reg stand_in(const Framer *f, const Step *selected, const Step *step, int operand) {
    unsigned registers = selected->reads | selected->writes;
    EACH_OPERAND (i, registers)
        if (i < operand && selected->operands[i] == selected->operands[operand])
            return (Reg)step->operands[i];
    return new_register(f->s);
}

static void add_rule(const Framer *f, const Step *selected, RegSet needed_after) {
    Step step = *selected;
    unsigned registers = step.reads | step.writes;
    EACH_OPERAND (i, registers)
        if (is_in_memory(f, selected->operands[i]))
            step.operands[i] = stand_in(f, selected, &step, i);
    EACH_OPERAND (i, step.reads)
        if (is_in_memory(f, selected->operands[i]))
            select_into(f->s, value_of(f, selected->operands[i]), (Reg)step.operands[i]);
    add_step(f->s, step);
    f->s->occupied = needed_after;
    EACH_OPERAND (i, step.writes)
        if (is_in_memory(f, selected->operands[i]) && !step.feeds_branch)
            assign(f, selected->operands[i], tree_register(f->s, (Reg)step.operands[i]));
}

static void add_with_frame(Framer *f, const Step *step, RegSet needed_after) {
    const int64_t *operands = step->operands;
    Home parameter = {IN_PARAMETER, (int)operands[1]};
    f->s->span = step->span;
    f->s->occupied = needed_before(step, needed_after);
    switch (step->kind) {
    case STEP_COPY:
        if (!is_home_of(f, operands[0], home_of(f, operands[1])))
            assign(f, operands[0], value_of(f, operands[1]));
        break;
    case STEP_PARAMETER:
        if (!is_home_of(f, operands[0], parameter))
            assign(f, operands[0], load_word(f, depth_of(f, parameter)));
        break;
    case STEP_OPEN_CALL: open_call(f, step->call); break;
    case STEP_ARGUMENT: pass_argument(f, step); break;
    case STEP_CLOSE_CALL: close_call(f, step->call); break;
    case STEP_RETURN: leave(f, step); break;
    default: add_rule(f, step, needed_after); break;
    }
}

void add_frame_code(Compiler *c, Arena *arena, Routine *routine, const Frame *frame) {
    Selector s = selector_for(c, routine);
    s.arena = arena;
    Framer f = {&s, frame, (int64_t)cells_for(c->target, c->target->word_bits),
                .saves_link =
                    c->target->convention->link && routine->callees.count && !routine->is_entry};
    f.can_push = cheapest_use(&s, &c->target->pushes, tree_register(&s, FIRST_VIRTUAL)).rule &&
                 cheapest_use(&s, &c->target->pops, NULL).rule;
    routine->register_end = frame->register_end;
    EACH (block, routine->blocks) {
        const Steps *steps = &frame->selected[(*block)->index];
        RegSet *needed = NEW_ARRAY(arena, RegSet, steps->count + 1); // before each step
        for (size_t i = steps->count; i--;)
            needed[i] = needed_before(&steps->items[i], needed[i + 1]);
        s.block = *block;
        s.block->steps = (Steps){0};
        RESERVE(arena, s.block->steps, steps->count);
        if (!s.block->index) {
            s.span = routine->function->symbol->span;
            s.occupied = needed[0];
            enter(&f);
        }
        for (size_t i = 0; i < steps->count; i++)
            add_with_frame(&f, &steps->items[i], needed[i + 1]);
    }
}
