// Once registers are real: drops the copies, loads and stores that change nothing, and the steps
// whose results nothing needs.
#include "codegen/allocate/allocator.h"
#include "codegen/call/abi.h"

enum { KNOWN_HOMES = 16 };

// Equal numbers stand for equal contents, and 0 for unknown ones. A recipe's is -1 - its own.
typedef struct {
    int registers[MAX_CONVENTION_REGISTERS];
    struct {
        Home home;
        int contents;
    } homes[KNOWN_HOMES];
} Knowledge;

typedef struct {
    const Compiler *compiler;
    const Routine *routine;
    Knowledge now;
    int last_number;
} Tidier;

static int *contents_of_home(Tidier *t, Home home) {
    size_t index = (uint64_t)home % KNOWN_HOMES;
    if (t->now.homes[index].home != home)
        t->now.homes[index].contents = 0;
    t->now.homes[index].home = home;
    return &t->now.homes[index].contents;
}

static int name(Tidier *t, int *contents) {
    return *contents = *contents ? *contents : ++t->last_number;
}

static void forget(Tidier *t, RegSet set) {
    EACH_REGISTER (reg, set & t->compiler->target->general)
        t->now.registers[reg] = 0;
}

static Reg holder_of(const Tidier *t, int contents) {
    for (Reg reg = 0; reg < t->compiler->target->register_count; reg++)
        if (t->now.registers[reg] == contents)
            return reg;
    return REG_NONE;
}

// For a step that gives these contents to its first operand.
static void load(Tidier *t, Step *step, int contents) {
    Reg to = (Reg)step->operands[0];
    if (t->now.registers[to] == contents) {
        make_idle(step);
        return;
    }
    bool is_dear =
        step->kind == STEP_RELOAD ||
        (step->kind == STEP_RECIPE && t->routine->recipes.items[step->operands[1]].count > 1);
    Reg holder = is_dear ? holder_of(t, contents) : REG_NONE;
    if (holder != REG_NONE)
        *step = copy_step(to, holder, step->span);
    forget(t, real_writes(step));
    t->now.registers[to] = contents;
}

static void store(Tidier *t, Step *step) {
    int contents = name(t, &t->now.registers[step->operands[0]]);
    int *held = contents_of_home(t, step->operands[1]);
    if (*held == contents)
        make_idle(step);
    *held = contents;
    forget(t, real_writes(step));
}

static void follow_step(Tidier *t, Step *step) {
    switch (step->kind) {
    case STEP_COPY: load(t, step, name(t, &t->now.registers[step->operands[1]])); break;
    case STEP_RECIPE: load(t, step, -1 - (int)step->operands[1]); break;
    case STEP_RELOAD: load(t, step, name(t, contents_of_home(t, step->operands[1]))); break;
    case STEP_SPILL: store(t, step); break;
    case STEP_CALL:
        forget(t, destroyed_by(t->compiler, step->call) | real_writes(step));
        if (t->routine->function->calls_setjmp)
            t->now = (Knowledge){0};
        break;
    default: forget(t, real_writes(step)); break;
    }
}

static void keep_common(Knowledge *known, const Knowledge *other) {
    for (int i = 0; i < MAX_CONVENTION_REGISTERS; i++)
        known->registers[i] = known->registers[i] == other->registers[i] ? known->registers[i] : 0;
    for (int i = 0; i < KNOWN_HOMES; i++)
        if (known->homes[i].home != other->homes[i].home ||
            known->homes[i].contents != other->homes[i].contents)
            known->homes[i].contents = 0;
}

// What is known at the end of a block, for as long as later ones wait for it.
typedef struct {
    Knowledge *known;
    int waiting;
} Legacy;

typedef VEC(Knowledge *) Spares;

// Nothing is known at the start of a loop.
static void inherit(Tidier *t, Arena *arena, const Block *block, Legacy *legacies, Spares *spares) {
    static const Knowledge nothing;
    t->now = nothing;
    EACH (from, block->predecessors) {
        Legacy *legacy = &legacies[(*from)->index];
        bool is_earlier = (*from)->index < block->index;
        if (from != block->predecessors.items)
            keep_common(&t->now, is_earlier ? legacy->known : &nothing);
        else if (is_earlier)
            t->now = *legacy->known;
        if (is_earlier && !--legacy->waiting)
            PUSH(arena, *spares, legacy->known);
    }
    forget(t, ~free_registers(t->compiler->target));
}

static void drop_repeats(const Compiler *c, Arena *arena, const Routine *routine) {
    Tidier t = {c, routine};
    Legacy *legacies = NEW_ARRAY(arena, Legacy, routine->blocks.count);
    Spares spares = {0};
    EACH (item, routine->blocks) {
        const Block *block = *item;
        inherit(&t, arena, block, legacies, &spares);
        EACH (step, block->steps)
            follow_step(&t, step);
        Legacy *legacy = &legacies[block->index];
        EACH (to, block->successors)
            legacy->waiting += (*to)->index > block->index;
        if (!legacy->waiting)
            continue;
        legacy->known = spares.count ? spares.items[--spares.count] : NEW(arena, Knowledge);
        *legacy->known = t.now;
    }
}

static bool is_useless(const Step *step, RegSet needed) {
    return !(real_writes(step) & needed) && step_is_pure(step);
}

// Then each block has its `needed`.
static void drop_useless(const Routine *routine) {
    EACH (block, routine->blocks)
        (*block)->needed = 0;
    RegSet always = reg_set(routine->frame.base);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = routine->blocks.count; i--;) {
            Block *block = routine->blocks.items[i];
            RegSet needed = needed_after(block) | always;
            for (size_t j = block->steps.count; j--;)
                if (!is_useless(&block->steps.items[j], needed))
                    needed = needed_before(&block->steps.items[j], needed);
            has_changed |= needed != block->needed && block->loop;
            block->needed = needed;
        }
    }
    EACH (block, routine->blocks) {
        RegSet needed = needed_after(*block) | always;
        for (size_t i = (*block)->steps.count; i--;) {
            Step *step = &(*block)->steps.items[i];
            if (is_useless(step, needed))
                make_idle(step);
            needed = needed_before(step, needed);
        }
        drop_idle_steps(*block);
    }
}

void tidy_steps(const Compiler *c, Arena *arena, const Routine *routine) {
    drop_repeats(c, arena, routine);
    drop_useless(routine);
}
