// Finds the flags, and the ways to jump and branch.
#include "codegen/accumulator/survey.h"

enum { WIDEST_STATUS = 16 };

static bool leaves_memory_alone(const Survey *s, const Trial *t) {
    return !t->moves_stack && !s->box.reads.count && !s->box.writes.count;
}

static void point_at(const Repertoire *r, Trial *t, uint64_t address) {
    for (int word = 0; word < r->pointer_words; word++)
        t->registers[label_register(r, word)] =
            address >> word * r->word_bits & bit_mask(r->word_bits);
}

static bool holds_label(const Repertoire *r, int reg) {
    return reg == label_register(r, 0) || reg == label_register(r, r->pointer_words - 1);
}

bool run_transfer(Survey *s, const Transfer *transfer, Trial *t) {
    const Variant *variant = &transfer->variant;
    Position at =
        position_at(s->machine, TRIAL_ADDRESS + t->offset, variant->instruction.form->length);
    t->number = TRIAL_DESTINATION - (transfer->anchor == ANCHOR_NONE   ? 0
                                     : transfer->anchor == ANCHOR_HERE ? at.here
                                                                       : at.next);
    if (transfer->is_by_register)
        point_at(s->r, t, TRIAL_DESTINATION);
    return run_trial(s, variant, t) && t->end == SANDBOX_RAN && !s->box.request &&
           is_idle_trial(s, t);
}

static bool is_tracked(const Survey *s, FlagPlace place) {
    for (int i = 0; i < s->r->register_count; i++)
        if (s->indexes[i] == place.reg)
            return true;
    for (int i = 0; i < s->r->flag_count; i++)
        if (s->flags[i].reg == place.reg && s->flags[i].bit == place.bit)
            return true;
    return place.reg == s->machine->pc->var.index;
}

// Whether the variant's way turns on that bit alone, with the known flags clear.
static bool depends_on(Survey *s, const Variant *variant, FlagPlace place) {
    uint64_t ways[2];
    for (int i = 0; i < 2; i++) {
        Trial t = fresh_trial(s, false);
        memset(&t, 0, sizeof t);
        t.number = TRIAL_DESTINATION;
        s->box.registers[place.reg] ^= (uint64_t)i << place.bit;
        if (!run_trial(s, variant, &t) || t.end != SANDBOX_RAN || !leaves_memory_alone(s, &t))
            return false;
        ways[i] = t.pc == t.at.next;
    }
    return ways[0] != ways[1];
}

void survey_flags(Survey *s, const Variants *variants) {
    size_t count = s->machine->registers.count;
    bool *was_read = NEW_ARRAY(s->box.arena, bool, count);
    EACH (variant, *variants) {
        Trial t = fresh_trial(s, false);
        t.number = TRIAL_DESTINATION;
        if (!may_transfer(variant) || !run_trial(s, variant, &t))
            continue;
        memcpy(was_read, s->box.was_read, count);
        for (int reg = 0; reg < (int)count; reg++) {
            int bits = s->machine->registers.items[reg]->var.bits;
            for (int bit = 0; was_read[reg] && bits <= WIDEST_STATUS && bit < bits; bit++) {
                FlagPlace place = {reg, bit};
                if (s->r->flag_count < MAX_FLAGS && !is_tracked(s, place) &&
                    depends_on(s, variant, place)) {
                    s->flags[s->r->flag_count++] = place;
                    s->is_scrap[reg] = true;
                }
            }
        }
    }
}

static bool holds(const Survey *s, const Transfer *branch, const Trial *t) {
    uint64_t value = branch->reg == NONE ? 0 : t->registers[branch->reg];
    bool truth = branch->flag != NONE                     ? t->flags >> branch->flag & 1
                 : branch->condition.meaning == FLAG_ZERO ? !value
                 : branch->condition.meaning == FLAG_SIGN ? value >> (s->r->word_bits - 1) & 1
                                                          : true;
    return truth != branch->condition.is_inverted;
}

// A skip counts as taken when it does not skip, since a jump follows it.
static bool explains(const Survey *s, const Transfer *branch, const Trial *trials) {
    for (const Trial *t = trials; t < trials + FLOW_TRIALS; t++)
        if (holds(s, branch, t) != ((t->pc != t->at.next) != branch->skips))
            return false;
    return true;
}

// A test of the very register that it goes to would pass for a jump at small addresses.
static bool jumps_far(Survey *s, const Transfer *jump) {
    Trial t = fresh_trial(s, false);
    uint64_t last = bit_mask(s->machine->pc_bits);
    point_at(s->r, &t, last);
    return run_trial(s, &jump->variant, &t) && t.pc == last;
}

static void survey_branch(Survey *s, Transfer branch) {
    Repertoire *r = s->r;
    Trial trials[FLOW_TRIALS];
    for (Trial *t = trials; t < trials + FLOW_TRIALS; t++) {
        *t = fresh_trial(s, false);
        s->corner = t - trials < CORNERS ? (int)(t - trials) + 1 : 0;
        sharpen_trial(s, t, 0);
        s->corner = 0;
        if (!run_transfer(s, &branch, t) || t->changes_more || !leaves_memory_alone(s, t) ||
            (t->pc != t->at.next && t->pc != TRIAL_DESTINATION && !branch.skips))
            return;
    }
    if (explains(s, &branch, trials) && !branch.skips &&
        (!branch.is_by_register || jumps_far(s, &branch)))
        keep_transfer(r->arena, &r->jumps, branch);
    bool goes[2] = {false, false};
    for (const Trial *t = trials; t < trials + FLOW_TRIALS; t++)
        goes[t->pc != t->at.next] = true;
    for (int guess = 0; goes[0] && goes[1] && guess < 2 * (r->flag_count + 2 * r->register_count);
         guess++) {
        int subject = guess / 2 - r->flag_count;
        branch.flag = subject < 0 ? guess / 2 : NONE;
        branch.reg = subject < 0 ? NONE : subject / 2;
        branch.condition = (FlagUse){subject % 2 ? FLAG_SIGN : FLAG_ZERO, guess % 2};
        bool is_overwritten = branch.is_by_register && holds_label(r, branch.reg);
        if (!is_overwritten && explains(s, &branch, trials))
            keep_transfer(r->arena, &r->branches, branch);
    }
}

void survey_branches(Survey *s, const Variants *variants) {
    EACH (variant, *variants) {
        Transfer transfer = {*variant, .skips = variant->instruction.form->skips, NONE, NONE};
        if (transfer.skips && variant->field == NONE)
            survey_branch(s, transfer);
        if (may_transfer(variant) && !transfer.skips && variant->field != NONE)
            for (; transfer.anchor <= ANCHOR_NEXT; transfer.anchor++)
                survey_branch(s, transfer);
    }
}

static bool loads_any_label(const Survey *s, const Action *load) {
    if (load->job != JOB_COPY || load->x.kind != SPOT_FIELD)
        return false;
    for (int flag = 0; flag < s->r->flag_count; flag++)
        if (load->flags[flag].meaning != FLAG_KEPT)
            return false;
    const Field *field = &load->variant.instruction.form->fields.items[load->variant.field];
    return field->bits >= MIN(s->machine->pc_bits, s->r->word_bits) && !field->type->is_signed;
}

static void drop_skips(Transfers *branches) {
    size_t kept = 0;
    EACH (branch, *branches)
        if (!branch->skips)
            branches->items[kept++] = *branch;
    branches->count = kept;
}

// The cheapest way to load the register with a word of any label; or NULL.
static const Action *label_loader_for(const Survey *s, int reg) {
    EACH (load, s->r->loads[reg])
        if (loads_any_label(s, *load))
            return *load;
    return NULL;
}

// Whether any jump or branch goes to the address in those registers, which are one if it has one
// word.
static bool try_label_registers(Survey *s, const Variants *variants, int low, int high) {
    Repertoire *r = s->r;
    const Action *first = label_loader_for(s, low), *second = label_loader_for(s, high);
    if (!first || !second || (low == high) != (r->pointer_words == 1))
        return false;
    r->label_loaders[0] = first;
    r->label_loaders[r->pointer_words - 1] = second;
    size_t known = r->jumps.count + r->branches.count;
    EACH (variant, *variants) {
        Transfer transfer = {*variant, .flag = NONE, NONE, .is_by_register = true};
        transfer.variant.cost += first->variant.cost * r->pointer_words;
        if (variant->instruction.form->jumps && variant->field == NONE)
            survey_branch(s, transfer);
    }
    return r->jumps.count + r->branches.count > known;
}

// One register or pair serves them all: the last that any can go to.
void survey_branches_to_register(Survey *s, const Variants *variants) {
    Repertoire *r = s->r;
    if (r->pointer_words > 2 || (r->branches.count && r->jumps.count))
        return;
    for (int low = r->register_count; low--;)
        for (int high = r->register_count; high--;)
            if (try_label_registers(s, variants, low, high)) {
                drop_skips(&r->branches); // a skip could not pass over both parts of a jump
                return;
            }
    r->label_loaders[0] = r->label_loaders[1] = NULL;
}
