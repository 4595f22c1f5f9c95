// Wild programs for every bundled target give the same state on both engines.
#include "driver/bundled.h"
#include "driver/target.h"
#include "sim/jit/block.h"
#include "sim_support.h"

enum { STEPS = 3000, MAX_INSTRUCTIONS = 24, TRIES = 40, SPARE_CELLS = 2 * MAX_FORM_CELLS };

typedef struct {
    Workspace *w;
    const Machine *machine;
    uint64_t seed;
    uint64_t cells[(MAX_INSTRUCTIONS + 1) * MAX_FORM_CELLS + SPARE_CELLS];
    uint64_t size;
} Sketch;

// Numbers are mostly small, so that stores land in the code. Jumps go to `target`.
static Wide random_operand(Sketch *d, const Field *field, Position at, uint64_t target) {
    Wide value = target;
    int bits = random_below(&d->seed, 6) ? MIN(field->bits, 6) : field->bits;
    if (!field->is_target)
        field_recover(field, random_value(&d->seed, bits) & ~bit_mask(field->zero_bits), at,
                      &value);
    return value;
}

static bool jumps_to_operand(const Form *form) {
    EACH (field, form->fields)
        if (field->is_target)
            return true;
    return false;
}

// Writes an instruction after the draft's end, and gives its length; 0 if it does not encode.
static uint64_t propose(Sketch *d, bool closes_loop) {
    const Forms *forms = &d->machine->forms;
    const Form *form = forms->items[random_below(&d->seed, forms->count)];
    for (size_t i = 0; closes_loop && !jumps_to_operand(form) && i < forms->count; i++)
        form = forms->items[((size_t)form->index + 1) % forms->count];
    Position at = position_at(d->machine, d->size, form->length);
    Instruction instruction = {form};
    for (size_t i = 0; i < form->fields.count; i++)
        instruction.operands[i] =
            random_operand(d, &form->fields.items[i], at, closes_loop ? 0 : at.next);
    bool fits = instruction_encode(&instruction, at, d->cells + d->size).fit == FIT_OK;
    return fits ? (uint64_t)form->length : 0;
}

static const Program *program_of(const Sketch *d, uint64_t size) {
    Program *program = program_of_cells(d->w->arena, d->machine, d->cells, size);
    program->has_entry = true;
    return program;
}

static bool survives(const Sketch *d, uint64_t size, uint64_t steps) {
    Run *run = start_run(d->w, d->machine, program_of(d, size), INTERPRETED, "1\n2\n", NULL);
    bool is_alive = sim_run(run->sim, steps).reason == STOP_STEP_LIMIT;
    sim_free(run->sim);
    return is_alive;
}

// A loop whose first turn mostly gets by without a fault. Later turns may meet any.
static const Program *random_loop(Workspace *w, const Machine *machine, uint64_t seed) {
    Sketch *d = CLONE(w->arena, Sketch, w, machine, seed);
    uint64_t count = 2 + random_below(&d->seed, MAX_INSTRUCTIONS - 1);
    for (uint64_t i = 1; i <= count; i++) {
        uint64_t length = 0;
        for (int tries = 0; tries < TRIES; tries++) {
            length = propose(d, i == count);
            if (length && survives(d, d->size + length, i == count ? 3 * i : i))
                break;
        }
        d->size += length;
    }
    return program_of(d, d->size);
}

static void test_random_loops(void **state) {
    Workspace *w = *state;
    for (const BundledFile *target = bundled_targets; target->name; target++) {
        if (!description_is_whole(target->text))
            continue;
        const Machine *machine = must_load(w, target->name);
        uint64_t rounds = (uint64_t)test_rounds(8), instructions = 0;
        for (uint64_t seed = 0; seed < rounds; seed++) {
            instructions +=
                expect_same_in_all_ways(w, machine, random_loop(w, machine, seed), seed, STEPS);
            Program *noise = CLONE(w->arena, Program, .has_entry = true);
            noise->images = random_image(w->arena, machine, 256, seed)->images;
            expect_same_in_all_ways(w, machine, noise, seed, STEPS);
        }
        if (instructions < rounds * STEPS / 10)
            fail_msg("%s ran too few instructions to show much", target->name);
    }
}

// Code behind a view would otherwise give the right results a thousand times as slowly.
static void test_code_can_be_translated(void **state) {
    Workspace *w = *state;
    for (const BundledFile *target = bundled_targets; target->name; target++) {
        if (!description_is_whole(target->text))
            continue;
        const Machine *machine = must_load(w, target->name);
        Run *run = start_run(w, machine, random_loop(w, machine, 0), TRANSLATED, "", NULL);
        if (!is_translatable(run->sim, decoded_at(run->sim, 0)))
            fail_msg("%s is only interpreted", target->name);
        sim_free(run->sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(test_random_loops),
        WORKSPACE_TEST(test_code_can_be_translated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
