// Turns the scripts of a `microcode` block into steps for each opcode.
#include <inttypes.h>

#include "isa/load/microcode.h"

typedef struct {
    Author *author;
    const Form *form;
    MicroSteps steps;
    int depth;
} Expansion;

static void assert_signal(Parser *p, Expansion *x, Text name) {
    const ControlSignal *signal = find_signal(p, x->author, name);
    MicroStep *step = &LAST(x->steps);
    if (!signal)
        return;
    EACH (other, step->signals) {
        if (*other == signal)
            return;
        if (((*other)->mask & signal->mask) || ((*other)->groups & signal->groups))
            fail_at(p, p->at[-1].span, "`%s` and `%s` cannot be in one step", (*other)->name,
                    signal->name);
    }
    step->mask |= signal->mask;
    step->value |= signal->value;
    PUSH(p->arena, step->signals, signal);
}

static IndexItems rules_for_syntax(const Author *a, const Index *rules, Span quoted) {
    return index_get(rules, sources_text(a->loader->diags->sources,
                                         (Span){quoted.offset + 1, quoted.length - 2}));
}

static void expand(Expansion *x, Script script);

// Gives whether they have any steps.
static bool expand_operands(Expansion *x) {
    bool has_steps = false;
    for (size_t i = 0; x->form && i < x->form->choices.count; i++) {
        IndexItems rules =
            rules_for_syntax(x->author, &x->author->operand_rules, x->form->choices.items[i]);
        EACH (item, rules) {
            Rule *rule = *item;
            if (has_steps)
                PUSH(x->author->loader->arena, x->steps, (MicroStep){0});
            rule->is_used = has_steps = true;
            expand(x, rule->script);
        }
    }
    return has_steps;
}

// Adds to the last step, and starts another at each `;`.
static void expand(Expansion *x, Script script) {
    enum { MAX_DEPTH = 8, MOST_WORDS = 1 << 22 };
    Loader *loader = x->author->loader;
    Parser *p = &(Parser){loader, loader->arena, loader->diags, script.at, script.end};
    if (++x->depth > MAX_DEPTH)
        fail_at(p, script.at->span, "sequences are nested more than %d deep here", MAX_DEPTH);
    while (!at_end(p) && x->author->words_read < MOST_WORDS && !diags_are_full(p->diags)) {
        if (++x->author->words_read == MOST_WORDS)
            fail_at(p, p->at->span, "with its sequences spelt out, the microcode passes %d words",
                    MOST_WORDS);
        if (accept_words(p, ";")) {
            PUSH(p->arena, x->steps, (MicroStep){0});
            continue;
        }
        Text word = read_word(p, true);
        if (p->has_failed)
            break;
        const Script *sequence = map_get(&x->author->sequences, word);
        const char *arrow = memchr(word.start, '>', word.length);
        if (sequence) {
            expand(x, *sequence);
        } else if (text_is(word, "operands")) {
            if (!expand_operands(x))
                accept_words(p, ";");
        } else if (arrow && !map_get(&x->author->signals, word)) {
            assert_signal(p, x, text_between(word.start, arrow + 1));
            assert_signal(p, x, text_between(arrow, word.start + word.length));
        } else if (!text_is(word, "_")) {
            assert_signal(p, x, word);
        }
    }
    x->depth--;
}

static MicroSteps steps_of(Author *a, const Form *form, Script script) {
    Expansion x = {a, form};
    const Script parts[] = {a->fetch, script};
    for (size_t i = !a->fetch.at; i < COUNT(parts); i++) {
        PUSH(a->loader->arena, x.steps, (MicroStep){0});
        expand(&x, parts[i]);
    }
    expand(&x, a->end);
    if (x.steps.count > 1ULL << a->step_bits)
        diag_error(a->loader->diags, script.at ? script.at[-1].span : a->span,
                   "%s takes %zu steps, and a step counter of %d bit%s has only %llu",
                   form ? arena_printf(a->loader->arena, "`%s`", form->mnemonic) : "this",
                   x.steps.count, a->step_bits, plural((uint64_t)a->step_bits),
                   1ULL << a->step_bits);
    return x.steps;
}

static void PRINTF_LIKE(3, 4) add_misfit(const Author *a, Span span, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PUSH(a->loader->arena, a->microcode->misfits,
         (Remark){span, arena_vprintf(a->loader->arena, format, values)});
    va_end(values);
}

static bool covers_all_inputs(const MicroRoutine *routine) {
    uint64_t inputs = 0, some = 0;
    EACH (variant, routine->variants)
        inputs |= variant->mask;
    do {
        bool is_covered = false;
        EACH (variant, routine->variants)
            is_covered |= (some & variant->mask) == variant->value;
        if (!is_covered)
            return false;
        some = (some - inputs) & inputs;
    } while (some);
    return true;
}

// The shortest way through its microcode gives an instruction its cycles.
static void time_form(const Author *a, Form *form, const MicroRoutine *routine) {
    uint64_t fewest = UINT64_MAX;
    EACH (variant, routine->variants)
        fewest = MIN(fewest, variant->steps.count);
    if (form->cycles != 1 && form->cycles != fewest && !form->has_extra_cycles)
        add_misfit(a, form->span,
                   "`%s` is said to take %" PRIu64 " cycles, but its microcode has %" PRIu64
                   " steps; leave `cycles` out",
                   form->mnemonic, form->cycles, fewest);
    // Semantics that add cycles may do so on every way, and then only a stated count is right.
    if (form->cycles == 1)
        form->cycles = fewest;
}

// Rules for its whole syntax string come before those for its mnemonic.
static const MicroRoutine *routine_of(Author *a, Form *form) {
    Arena *arena = a->loader->arena;
    MicroRoutine *routine = CLONE(arena, MicroRoutine, form);
    IndexItems lists[] = {rules_for_syntax(a, &a->instruction_rules, form->span),
                          index_get(&a->instruction_rules, text_of(form->mnemonic))};
    for (size_t i = 0; i < (lists[0].items == lists[1].items ? 1 : 2); i++)
        EACH (item, lists[i]) {
            Rule *rule = *item;
            if (covers_all_inputs(routine))
                break;
            rule->is_used = true;
            PUSH(arena, routine->variants,
                 (MicroVariant){rule->mask, rule->value, steps_of(a, form, rule->script)});
        }
    if (covers_all_inputs(routine))
        time_form(a, form, routine);
    else
        add_misfit(a, form->span, "`%s` has no microcode%s", form->mnemonic,
                   routine->variants.count
                       ? " for some values of the inputs; add a line without `when`"
                       : "");
    return routine;
}

static bool are_alike(const MicroRoutine *x, const MicroRoutine *y) {
    for (size_t i = 0; i < x->variants.count && i < y->variants.count; i++) {
        const MicroVariant *v = &x->variants.items[i], *w = &y->variants.items[i];
        if (v->mask != w->mask || v->value != w->value || v->steps.count != w->steps.count)
            return false;
        for (size_t j = 0; j < v->steps.count; j++)
            if (v->steps.items[j].mask != w->steps.items[j].mask ||
                v->steps.items[j].value != w->steps.items[j].value)
                return false;
    }
    return x->variants.count == y->variants.count;
}

// Whether the ROM can see that `specific` is carved out of `general`.
static bool outranks(const Microcode *microcode, const Form *specific, const Form *general) {
    uint64_t seen = specific->mask[0] & microcode->opcode_mask;
    return seen & ~general->mask[0] && !(general->mask[0] & microcode->opcode_mask & ~seen);
}

static void place_routine(Author *a, const MicroRoutine *routine) {
    const Microcode *microcode = a->microcode;
    const Form *form = routine->form;
    uint64_t open =
        ~gathered_bits(form->mask[0], microcode->opcode_mask) & (microcode->opcode_count - 1);
    uint64_t fixed = gathered_bits(form->fixed[0], microcode->opcode_mask), some = 0;
    const Form *rival = NULL;
    do { // each subset of the open bits
        const MicroRoutine **place = &microcode->by_opcode[fixed | some];
        if (!(*place)->form || outranks(microcode, form, (*place)->form))
            *place = routine;
        else if (!rival && !outranks(microcode, (*place)->form, form) &&
                 !are_alike(*place, routine))
            rival = (*place)->form;
        some = (some - open) & open;
    } while (some);
    if (rival)
        add_misfit(a, form->span,
                   "the control ROM sees the same opcode for this and for `%s`, but their "
                   "microcode differs",
                   rival->mnemonic);
}

void fill_control_rom(Author *a) {
    Arena *arena = a->loader->arena;
    Microcode *microcode = a->microcode;
    EACH (rule, a->rules)
        index_add(a->loader->scratch, rule->is_operand ? &a->operand_rules : &a->instruction_rules,
                  string_inside(rule->name), rule);
    MicroRoutine *other = NEW(arena, MicroRoutine);
    PUSH(arena, other->variants, (MicroVariant){.steps = steps_of(a, NULL, a->otherwise)});
    microcode->opcode_count = 1ULL << __builtin_popcountll(microcode->opcode_mask);
    microcode->by_opcode = NEW_ARRAY(arena, const MicroRoutine *, microcode->opcode_count);
    for (uint64_t opcode = 0; opcode < microcode->opcode_count; opcode++)
        microcode->by_opcode[opcode] = other;
    EACH (form, a->loader->machine->forms)
        place_routine(a, routine_of(a, (Form *)*form));
    EACH (rule, a->rules)
        if (!rule->is_used)
            add_misfit(a, rule->name->span, "no instruction uses this microcode");
}
