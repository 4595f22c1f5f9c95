// Finds the flags, and the ways to jump and branch.
#include "codegen/accumulator/survey.h"

enum { WIDEST_STATUS = 16 };

static bool leaves_memory_alone(const Survey *s, const Trial *t) {
    return !t->moves_stack && !s->box.reads.count && !s->box.writes.count;
}

bool run_transfer(Survey *s, const Transfer *transfer, Trial *t) {
    const Variant *variant = &transfer->variant;
    Position at =
        position_at(s->machine, TRIAL_ADDRESS + t->offset, variant->instruction.form->length);
    t->number = TRIAL_DESTINATION - (transfer->anchor == ANCHOR_NONE   ? 0
                                     : transfer->anchor == ANCHOR_HERE ? at.here
                                                                       : at.next);
    if (transfer->loader)
        t->registers[transfer->loader->result.value] = TRIAL_DESTINATION;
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
    uint64_t last = t.registers[jump->loader->result.value] = bit_mask(s->machine->pc_bits);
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
    if (explains(s, &branch, trials) && !branch.skips && (!branch.loader || jumps_far(s, &branch)))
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
        bool is_overwritten = branch.loader && branch.reg == (int)branch.loader->result.value;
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
    return field->bits >= s->machine->pc_bits && !field->type->is_signed;
}

static void drop_skips(Transfers *branches) {
    size_t kept = 0;
    EACH (branch, *branches)
        if (!branch->skips)
            branches->items[kept++] = *branch;
    branches->count = kept;
}

// One register serves them all: the last that any can go to.
void survey_branches_to_register(Survey *s, const Variants *variants) {
    Repertoire *r = s->r;
    if (r->pointer_words > 1 || (r->branches.count && r->jumps.count))
        return;
    size_t known = r->jumps.count + r->branches.count;
    for (int reg = r->register_count; reg-- && !r->label_loader;)
        EACH (load, r->loads[reg]) {
            if (r->label_loader || !loads_any_label(s, *load))
                continue;
            EACH (variant, *variants) {
                Transfer transfer = {*variant, .flag = NONE, NONE, .loader = *load};
                transfer.variant.cost += (*load)->variant.cost;
                if (variant->instruction.form->jumps && variant->field == NONE)
                    survey_branch(s, transfer);
            }
            r->label_loader = r->jumps.count + r->branches.count > known ? *load : NULL;
        }
    if (r->label_loader) // a skip could not pass over both halves of a jump
        drop_skips(&r->branches);
}
