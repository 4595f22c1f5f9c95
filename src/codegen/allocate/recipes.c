// Finds the values that can be made anywhere, in one register: constants and addresses. In a
// recipe's steps that register is FIRST_VIRTUAL.
#include "codegen/allocate/flow.h"

enum { LONGEST_RECIPE = 4 };

typedef struct {
    int reads;       // in the whole routine
    Step *maker;     // its last write, if that is a recipe and nothing has read it since
    const Block *in; // where that is
} Usage;

typedef struct {
    Routine *routine;
    Usage *usages;
    Map numbers; // of recipes, by RecipeKey
} Finder;

// Without padding, since its bytes are compared.
typedef struct {
    int64_t start; // the recipe that it continues, or -1
    const Rule *rule;
    int64_t operands[MAX_OPERANDS];
    const void *named;
    int64_t part;
} RecipeKey;

static int64_t recipe_number(Finder *f, int64_t start, Step last) {
    Routine *routine = f->routine;
    const Reference *reference = last.reference;
    RecipeKey key = {start, last.rule};
    memcpy(key.operands, last.operands, sizeof key.operands);
    if (reference) {
        key.named = reference->symbol ? (const void *)reference->symbol : reference->table;
        key.part = reference->part.shift << 8 | reference->part.bits;
    }
    const int64_t *known = map_get(&f->numbers, (Text){(const char *)&key, sizeof key});
    if (known && steps_are_equal(&LAST(routine->recipes.items[*known]), &last))
        return *known;
    Steps steps = {0};
    for (size_t i = 0; start >= 0 && i < routine->recipes.items[start].count; i++)
        PUSH(routine->arena, steps, routine->recipes.items[start].items[i]);
    PUSH(routine->arena, steps, last);
    int64_t number = (int64_t)routine->recipes.count;
    PUSH(routine->arena, routine->recipes, steps);
    map_put(routine->arena, &f->numbers,
            (Text){arena_copy(routine->arena, &key, sizeof key), sizeof key},
            arena_copy(routine->arena, &number, sizeof number));
    return number;
}

// False if the step reads more than steady registers and one recipe's value, which nothing else
// needs. `*start` is the step that makes that value.
static bool find_start(const Finder *f, const Block *block, const Step *step, Reg to,
                       Step **start) {
    EACH_OPERAND (i, step->reads) {
        Reg reg = (Reg)step->operands[i];
        if (step->kind == STEP_RULE && (reg == REG_ZERO || reg == f->routine->frame.base))
            continue;
        const Usage *usage = &f->usages[reg];
        if (!usage->maker || usage->in != block || (*start && *start != usage->maker) ||
            (usage->reads > 1 && reg != to) || writes_early(step) ||
            f->routine->recipes.items[usage->maker->operands[1]].count == LONGEST_RECIPE)
            return false;
        *start = usage->maker;
    }
    return true;
}

static void try_as_recipe(Finder *f, const Block *block, Step *step) {
    if ((step->kind != STEP_RULE && step->kind != STEP_COPY) || !step_is_pure(step))
        return;
    Reg to = (Reg)step->operands[first_of(step->writes)];
    Step *start = NULL, last = *step;
    if (!is_virtual(to) || !find_start(f, block, step, to, &start))
        return;
    EACH_OPERAND (i, register_operands(step))
        last.operands[i] = MIN(last.operands[i], FIRST_VIRTUAL);
    int64_t number = start ? start->operands[1] : -1;
    if (step->kind == STEP_RULE)
        number = recipe_number(f, number, last);
    if (start)
        make_idle(start);
    *step = (Step){STEP_RECIPE, .writes = 1, .span = step->span, .operands = {to, number}};
}

static void find_in_block(Finder *f, Block *block) {
    bool is_bound = block->takes_status;
    EACH (step, block->steps) {
        Step selected = *step;
        if (!is_bound)
            try_as_recipe(f, block, step);
        is_bound = step->holds_status;
        EACH_OPERAND (i, register_operands(&selected))
            f->usages[selected.operands[i]].maker = NULL;
        if (step->kind == STEP_RECIPE) {
            f->usages[step->operands[0]].maker = step;
            f->usages[step->operands[0]].in = block;
        }
    }
    drop_idle_steps(block);
}

void find_recipes(Routine *routine) {
    Finder f = {routine, NEW_ARRAY(routine->arena, Usage, routine->register_end)};
    EACH (block, routine->blocks)
        EACH (step, (*block)->steps)
            EACH_OPERAND (i, step->reads)
                f.usages[step->operands[i]].reads++;
    EACH (block, routine->blocks)
        find_in_block(&f, *block);
}
