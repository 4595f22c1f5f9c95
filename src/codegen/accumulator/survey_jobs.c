// Finds the job of a variant: the first guess that explains its results on edge values.
#include "codegen/accumulator/survey.h"

enum { JOB_TRIALS = 64, MAX_SPOTS = MAX_ACCUMULATORS + 5 };

typedef struct {
    Trial trial;
    uint64_t loaded, stored;
} Sample;

typedef struct {
    Survey *s;
    const Variant *variant;
    Reach reach;
    Sample samples[JOB_TRIALS];
    int count;
    unsigned changed, read, flags_read;
} Study;

static unsigned register_bit(int reg) {
    return reg == NONE ? 0 : 1U << reg;
}

// A number for the field, as semantics will see it.
static uint64_t pick_number(Study *study, const Trial *t, bool is_count) {
    Survey *s = study->s;
    if (study->reach.mode.bits)
        return number_for_address(s, &study->reach);
    if (is_count)
        return 1 + random_next(&s->seed) % (uint64_t)(s->r->word_bits - 1);
    const OperandType *type =
        study->variant->instruction.form->fields.items[study->variant->field].type;
    uint64_t value = edge_value(s, t) & bit_mask(type->value_bits);
    return type->is_signed
               ? (uint64_t)sign_extend(value, type->value_bits) & bit_mask(s->r->word_bits)
               : value;
}

// Runs it once to see where it reads, and puts an edge value there.
static void plant_operand(Study *study, const Trial *t) {
    Survey *s = study->s;
    const IrArray *memory = s->box.watched;
    int count = study->reach.mode.bits / memory->bits;
    Trial first = *t;
    if (!run_trial(s, study->variant, &first) || s->box.reads.count < count)
        return;
    s->box.written.count = s->start_written;
    uint64_t value = edge_value(s, t) | random_next(&s->seed) << 1 << (s->r->word_bits - 1);
    for (int i = 0; i < count; i++) {
        Touch cell = s->box.reads.cells[s->box.reads.count - count + i];
        cell.value =
            value >> part_at(memory->order, i, count) * memory->bits & bit_mask(memory->bits);
        PUSH(s->box.arena, s->box.written, cell);
    }
}

// False if the variant does what no job does.
static bool take_sample(Study *study, bool is_count) {
    Survey *s = study->s;
    const Reach *reach = &study->reach;
    Sample *sample = &study->samples[study->count];
    Trial *t = &sample->trial;
    *t = fresh_trial(s, reach->has_addresses);
    // An index is tried in full where it is less than an address, to see that the sum does not
    // wrap.
    sharpen_trial(s, t,
                  register_bit(reach->mode.low) | register_bit(reach->mode.high) |
                      (data_takes_one_word(s->r) ? register_bit(reach->mode.index) : 0));
    if (study->variant->field != NONE)
        t->number = pick_number(study, t, is_count);
    if (reach->reads)
        plant_operand(study, t);
    if (!run_trial(s, study->variant, t) || (reach->mode.bits && t->end == SANDBOX_FAILED))
        return true;
    uint64_t address = address_in_trial(s, study->variant, &reach->mode, t);
    if (t->end != SANDBOX_RAN || t->changes_more || t->reads_stack || t->moves_stack ||
        t->pc != t->at.next || s->box.request || reach->writes != (s->box.writes.count > 0) ||
        (reach->reads &&
         !logged_value(s, &s->box.reads, address, reach->mode.bits, &sample->loaded)) ||
        (reach->writes &&
         !logged_value(s, &s->box.writes, address, reach->mode.bits, &sample->stored)))
        return false;
    for (int i = 0; i < s->r->register_count; i++)
        study->changed |= (unsigned)(t->after[i] != t->registers[i]) << i;
    study->read |= t->read;
    study->flags_read |= t->flags_read;
    study->count++;
    return __builtin_popcount(study->changed) + reach->writes <= 1;
}

static uint64_t value_at(Spot spot, const Sample *sample) {
    return spot.kind == SPOT_REGISTER ? sample->trial.registers[spot.value]
           : spot.kind == SPOT_FIELD  ? sample->trial.number
           : spot.kind == SPOT_MEMORY ? sample->loaded
                                      : spot.value;
}

static uint64_t outcome(const Study *study, const Action *guess, const Sample *sample,
                        bool *carry) {
    *carry =
        guess->carry != NONE && (sample->trial.flags >> guess->carry & 1) != guess->inverts_carry;
    return job_apply(guess->job, study->s->r->word_bits, value_at(guess->x, sample),
                     value_at(guess->y, sample), carry);
}

static bool gives_results(const Study *study, const Action *guess) {
    uint64_t counted = bit_mask(guess->mode.bits ? guess->mode.bits : study->s->r->word_bits);
    for (const Sample *sample = study->samples; sample < study->samples + study->count; sample++) {
        bool carry;
        uint64_t seen = guess->result.kind == SPOT_MEMORY
                            ? sample->stored
                            : sample->trial.after[guess->result.value];
        if ((outcome(study, guess, sample, &carry) ^ seen) & counted)
            return false;
    }
    return true;
}

// A meaning counts only if the trials have shown it both true and false.
static bool has_meaning(const Study *study, const Action *guess, int flag, FlagUse use) {
    unsigned truths = 0;
    for (const Sample *sample = study->samples; sample < study->samples + study->count; sample++) {
        bool carry;
        uint64_t result = outcome(study, guess, sample, &carry);
        bool truth = use.meaning == FLAG_KEPT   ? sample->trial.flags >> flag & 1
                     : use.meaning == FLAG_ZERO ? !result
                     : use.meaning == FLAG_SIGN ? result >> (study->s->r->word_bits - 1) & 1
                                                : use.meaning == FLAG_SET || carry;
        if ((truth != use.is_inverted) != (sample->trial.flags_after >> flag & 1))
            return false;
        truths |= 1U << truth;
    }
    return truths == 3 || use.meaning == FLAG_SET;
}

// Gives how many flags tell something about the result.
static int explain_flags(const Study *study, Action *guess) {
    static const FlagUse uses[] = {{FLAG_KEPT},        {FLAG_SET},        {FLAG_SET, true},
                                   {FLAG_ZERO},        {FLAG_ZERO, true}, {FLAG_CARRY},
                                   {FLAG_CARRY, true}, {FLAG_SIGN},       {FLAG_SIGN, true}};
    bool is_narrow = guess->mode.bits && guess->mode.bits != study->s->r->word_bits;
    bool has_carry = guess->job >= JOB_ADD && guess->job <= JOB_SAR;
    int telling = 0;
    for (int flag = 0; flag < study->s->r->flag_count; flag++) {
        guess->flags[flag] = (FlagUse){FLAG_UNKNOWN};
        for (const FlagUse *use = uses; use < uses + (is_narrow ? 3 : COUNT(uses)); use++)
            if ((has_carry || use->meaning != FLAG_CARRY) &&
                has_meaning(study, guess, flag, *use)) {
                guess->flags[flag] = *use;
                break;
            }
        telling += guess->flags[flag].meaning >= FLAG_ZERO;
    }
    return telling;
}

static int list_spots(const Study *study, Spot spots[MAX_SPOTS]) {
    const Repertoire *r = study->s->r;
    int count = 0;
    for (int i = 0; i < r->register_count; i++)
        if (study->read >> i & 1 && r->register_bits[i] == r->word_bits)
            spots[count++] = (Spot){SPOT_REGISTER, (uint64_t)i};
    if (study->reach.reads)
        spots[count++] = (Spot){SPOT_MEMORY};
    else if (study->variant->field != NONE && !study->reach.writes)
        spots[count++] = (Spot){SPOT_FIELD};
    spots[count++] = (Spot){SPOT_CONSTANT, 0};
    spots[count++] = (Spot){SPOT_CONSTANT, 1};
    spots[count++] = (Spot){SPOT_CONSTANT, bit_mask(r->word_bits)};
    return count;
}

// A guess must account for the number and the memory that the variant has.
static bool is_sensible(const Study *study, const Action *guess) {
    Job job = guess->job;
    Spot x = guess->x, y = guess->y;
    SpotKind needed = study->reach.reads ? SPOT_MEMORY : SPOT_FIELD;
    bool is_shift = job_shifts(job), is_single = y.kind == SPOT_CONSTANT && y.value == 1;
    if ((study->reach.reads || (study->variant->field != NONE && !study->reach.writes)) &&
        x.kind != needed && y.kind != needed)
        return false;
    if (x.kind == SPOT_FIELD && y.kind == SPOT_FIELD) // a port that was never hit
        return false;
    if (guess->carry != NONE && (job < JOB_ADD || job > JOB_SHR || (is_shift && !is_single)))
        return false;
    if (guess->mode.bits && guess->mode.bits != study->s->r->word_bits && job != JOB_COPY)
        return false;
    if (x.kind == SPOT_CONSTANT && job != JOB_COPY)
        return job == JOB_SUB && y.kind != SPOT_CONSTANT && guess->result.kind;
    return !is_shift || is_single || y.kind == SPOT_FIELD;
}

// One with no result is a comparison: the guess that explains most flags wins.
static void consider(const Study *study, Action guess, Action *best, int *best_score) {
    if (!is_sensible(study, &guess) || (guess.result.kind && !gives_results(study, &guess)))
        return;
    int score = explain_flags(study, &guess) + (guess.result.kind != SPOT_NONE);
    if (score > *best_score) {
        *best = guess;
        *best_score = score;
    }
}

static bool guess_job(const Study *study, Action *best) {
    Spot spots[MAX_SPOTS];
    int count = list_spots(study, spots), score = 0;
    Action guess = *best;
    for (guess.job = JOB_COPY; guess.job <= JOB_SWAP; guess.job++) {
        bool is_unary = guess.job == JOB_COPY || guess.job == JOB_SWAP;
        bool compares = guess.job == JOB_COPY || guess.job == JOB_SUB || guess.job == JOB_AND;
        for (int pair = 0;
             pair < (is_unary ? count : count * count) && (guess.result.kind || compares); pair++) {
            guess.x = spots[pair % count];
            guess.y = is_unary ? (Spot){SPOT_NONE} : spots[pair / count];
            for (int carry = -1; carry < 2 * study->s->r->flag_count; carry++) {
                guess.carry = carry < 0 ? NONE : carry / 2;
                guess.inverts_carry = carry > 0 && carry % 2;
                if (carry < 0 || study->flags_read >> guess.carry & 1)
                    consider(study, guess, best, &score);
            }
        }
    }
    return score;
}

static bool sets_a_flag(const Study *study, Action *action) {
    action->job = JOB_SET_FLAG;
    explain_flags(study, action);
    for (int flag = 0; flag < study->s->r->flag_count; flag++)
        if (action->flags[flag].meaning == FLAG_SET)
            return !action->result.kind && !action->mode.bits && study->variant->field == NONE;
    return false;
}

static bool study_variant(Study *study, bool is_count) {
    Survey *s = study->s;
    for (int i = 0; i < JOB_TRIALS; i++) {
        s->corner = i < 2 * CORNERS ? i / 2 + 1 : 0;
        bool is_job = take_sample(study, is_count);
        s->corner = 0;
        if (!is_job)
            return false;
    }
    Action action = {*study->variant, .mode = study->reach.mode, .carry = NONE};
    if (study->changed)
        action.result = (Spot){SPOT_REGISTER, (uint64_t)__builtin_ctz(study->changed)};
    else if (study->reach.writes)
        action.result = (Spot){SPOT_MEMORY};
    if (study->count < JOB_TRIALS / 4 ||
        (!guess_job(study, &action) && !sets_a_flag(study, &action)) ||
        is_count != (job_shifts(action.job) && action.y.kind == SPOT_FIELD))
        return false;
    repertoire_add(s->r, action);
    return true;
}

void survey_job(Survey *s, const Variant *variant) {
    Reach reach;
    if (!survey_reach(s, variant, &reach))
        return;
    const Mode *mode = &reach.mode;
    if (reach.jumps) {
        if (mode->base != BASE_FIELD || mode->index != NONE)
            repertoire_add(s->r, (Action){*variant, .job = JOB_JUMP, .x = {SPOT_MEMORY},
                                          .mode = *mode, .carry = NONE});
        return;
    }
    // A count of places is valid in only a part of its field's range.
    if (!study_variant(&(Study){s, variant, reach}, false) && variant->field != NONE && !mode->bits)
        study_variant(&(Study){s, variant, reach}, true);
}
