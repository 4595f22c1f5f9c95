// Finds the addressing mode of a variant: the first formula that explains a few trials.
#include "codegen/accumulator/survey.h"

enum { MODE_TRIALS = 4 };

typedef struct {
    Trial trial;
    TouchLog reads, writes;
} Sample;

static uint64_t address_mask(const Survey *s) {
    const Repertoire *r = s->r;
    return bit_mask(MIN(r->pointer_words * r->word_bits, r->convention->memory->address_bits));
}

bool logged_value(const Survey *s, const TouchLog *log, uint64_t address, int bits,
                  uint64_t *value) {
    const IrArray *memory = s->box.watched;
    int count = bits / memory->bits, found = 0;
    *value = 0;
    for (int i = 0; i < log->count; i++) {
        uint64_t offset = (log->cells[i].address - address) & address_mask(s);
        if (offset >= (uint64_t)count)
            continue;
        *value |= log->cells[i].value << part_at(memory->order, (int)offset, count) * memory->bits;
        found++;
    }
    return found == count;
}

static uint64_t address_from(const Survey *s, const Variant *variant, const Mode *mode,
                             const Trial *t, const TouchLog *reads) {
    const Repertoire *r = s->r;
    uint64_t address = variant->field == NONE ? 0 : t->number, pointer;
    if (mode->base == BASE_INDIRECT)
        address = logged_value(s, reads, address, r->pointer_words * r->word_bits, &pointer)
                      ? pointer
                      : UINT64_MAX;
    address += mode->low == NONE ? 0 : t->registers[mode->low];
    address += mode->high == NONE ? 0 : t->registers[mode->high] << r->word_bits;
    address += mode->index == NONE ? 0 : t->registers[mode->index];
    return address;
}

uint64_t address_in_trial(const Survey *s, const Variant *variant, const Mode *mode,
                          const Trial *t) {
    return address_from(s, variant, mode, t, &s->box.reads) & address_mask(s);
}

uint64_t number_for_address(Survey *s, const Reach *reach) {
    uint64_t offset = random_next(&s->seed) % 3 * (uint64_t)s->r->word_cells * 2;
    return reach->has_addresses ? offset : s->r->convention->virtuals.first + offset;
}

static bool explains(const Survey *s, const Variant *variant, Reach *reach, const Sample *sample) {
    const Repertoire *r = s->r;
    int cell_bits = s->box.watched->bits;
    int reads = sample->reads.count -
                (reach->mode.base == BASE_INDIRECT ? r->pointer_words * r->word_cells : 0);
    int writes = sample->writes.count;
    uint64_t address = address_from(s, variant, &reach->mode, &sample->trial, &sample->reads),
             value;
    if (reach->jumps)
        return !reads && !writes && sample->trial.pc == (address & bit_mask(s->machine->pc_bits));
    int bits = reach->mode.bits = MAX(reads, writes) * cell_bits;
    reach->reads = reads > 0;
    reach->writes = writes > 0;
    return reads >= 0 && bits && bits <= IR_MAX_BITS &&
           (!reads || (reads * cell_bits == bits &&
                       logged_value(s, &sample->reads, address, bits, &value))) &&
           (!writes || logged_value(s, &sample->writes, address, bits, &value));
}

static bool explains_all(const Survey *s, const Variant *variant, Reach *reach,
                         const Sample *samples, Mode mode) {
    unsigned read = samples->trial.read;
    const int registers[] = {mode.low, mode.high, mode.index};
    for (int i = 0; i < 3; i++) {
        int words = mode.base == BASE_WIDE && !i ? 2 : 1;
        if (registers[i] != NONE && (!(read >> registers[i] & 1) ||
                                     s->r->register_bits[registers[i]] != words * s->r->word_bits))
            return false;
    }
    reach->mode = mode;
    for (int i = 0; i < MODE_TRIALS; i++)
        if (!explains(s, variant, reach, &samples[i]))
            return false;
    return true;
}

static bool find_formula(const Survey *s, const Variant *variant, Reach *reach,
                         const Sample *samples) {
    int count = s->r->register_count;
    for (int a = NONE; a < count; a++) {
        if (explains_all(s, variant, reach, samples, (Mode){BASE_FIELD, NONE, NONE, a}) ||
            (variant->field != NONE &&
             explains_all(s, variant, reach, samples, (Mode){BASE_INDIRECT, NONE, NONE, a})))
            return true;
        if (a == NONE || s->r->pointer_words == 1)
            continue;
        if (explains_all(s, variant, reach, samples, (Mode){BASE_WIDE, a, NONE, NONE}))
            return true;
        for (int b = 0; b < count; b++)
            if (explains_all(s, variant, reach, samples, (Mode){BASE_PAIR, a, b, NONE}))
                return true;
    }
    return false;
}

static bool take_samples(Survey *s, const Variant *variant, Reach *reach, Sample *samples) {
    for (int i = 0; i < MODE_TRIALS; i++) {
        Trial *t = &samples[i].trial;
        *t = fresh_trial(s, reach->has_addresses);
        t->number = number_for_address(s, reach);
        if (!run_trial(s, variant, t) || t->end != SANDBOX_RAN || t->changes_more || s->box.request)
            return false;
        samples[i].reads = s->box.reads;
        samples[i].writes = s->box.writes;
        reach->jumps = t->pc != t->at.next;
        if (!reach->jumps && !s->box.reads.count && !s->box.writes.count)
            break;
    }
    return true;
}

bool survey_reach(Survey *s, const Variant *variant, Reach *reach) {
    Sample samples[MODE_TRIALS];
    bool touches = false, has_run = false;
    for (int attempt = 0; attempt < 2; attempt++) {
        *reach = (Reach){.has_addresses = attempt};
        samples[MODE_TRIALS - 1].trial.at.next = 0;
        if (!take_samples(s, variant, reach, samples))
            continue;
        has_run = true;
        touches |= reach->jumps || samples->reads.count || samples->writes.count;
        if (samples[MODE_TRIALS - 1].trial.at.next && find_formula(s, variant, reach, samples))
            return true;
    }
    *reach = (Reach){{BASE_FIELD, NONE, NONE, NONE}};
    return !touches && (has_run || variant->field != NONE);
}
