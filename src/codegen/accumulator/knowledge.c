// What the registers and flags are known to hold.
#include "codegen/accumulator/plan.h"

bool content_has(const Content *content, Term term) {
    if (is_constant(term))
        return content->is_constant && content->constant == (uint64_t)term.value;
    for (int i = 0; i < MOST_COPIES && term.kind == TERM_HOME; i++)
        if (content->homes[i] == term.homes[0])
            return true;
    return false;
}

// The oldest makes room.
void content_add_home(Content *content, int home) {
    for (int i = 0; i < MOST_COPIES && home; i++) {
        int older = content->homes[i];
        content->homes[i] = home;
        home = older;
    }
}

void knowledge_forget_home(Knowledge *known, const Repertoire *r, int home) {
    for (int reg = 0; reg < r->register_count; reg++)
        for (int i = 0; i < MOST_COPIES; i++)
            if (known->contents[reg].homes[i] == home)
                known->contents[reg].homes[i] = 0;
    for (int flag = 0; flag < r->flag_count; flag++)
        if (known->flags[flag].home == home)
            known->flags[flag].home = 0;
}

void knowledge_forget_register(Knowledge *known, int reg) {
    known->contents[reg] = (Content){0};
    for (int flag = 0; flag < MAX_FLAGS; flag++)
        if (known->flags[flag].reg == reg)
            known->flags[flag].reg = NONE;
}

void knowledge_meet(Knowledge *known, const Knowledge *other) {
    for (int reg = 0; reg < MAX_ACCUMULATORS; reg++) {
        Content *content = &known->contents[reg];
        const Content *theirs = &other->contents[reg];
        content->is_constant &= content_has(theirs, number_term((int64_t)content->constant));
        for (int i = 0; i < MOST_COPIES; i++)
            content->homes[i] =
                content_has(theirs, home_term(content->homes[i])) ? content->homes[i] : 0;
    }
    for (int flag = 0; flag < MAX_FLAGS; flag++) {
        FlagFact *fact = &known->flags[flag], theirs = other->flags[flag];
        if (fact->use.meaning != theirs.use.meaning ||
            fact->use.is_inverted != theirs.use.is_inverted || fact->reg != theirs.reg ||
            fact->home != theirs.home)
            *fact = (FlagFact){{FLAG_UNKNOWN}, NONE};
    }
}
