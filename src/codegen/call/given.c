#include "codegen/call/given.h"

#include "ir/ssa/edit.h"

enum { SUMS_FOR_A_CALL = 12 }; // a guess

struct GivenRoutines {
    SsaSymbol *symbols[TEXT_COUNT];
    bool is_called[TEXT_COUNT];
};

static Span text_of_convention(const Compiler *c, ConventionText text) {
    return c->target->convention->texts[text];
}

void add_given_costs(Compiler *c) {
    for (ConventionText text = TEXT_MULTIPLY; text < TEXT_COUNT; text++)
        if (text_of_convention(c, text).length)
            c->traits.costs[text_meanings[text].op] = SUMS_FOR_A_CALL * c->traits.costs[IR_ADD];
}

void declare_given_routines(Compiler *c) {
    for (ConventionText text = TEXT_PUT; text < TEXT_COUNT; text++) {
        if (!text_of_convention(c, text).length)
            continue;
        c->given = c->given ? c->given : NEW(c->arena, GivenRoutines);
        c->given->symbols[text] = ssa_symbol(c->module, text_meanings[text].label, SSA_PRIVATE);
        c->given->symbols[text]->span = text_of_convention(c, text);
    }
}

// TEXT_HEADER if there is none.
static ConventionText text_for(const SsaValue *value) {
    if (value->kind == SSA_HALT)
        return TEXT_HALT;
    if (value->kind == SSA_HOST)
        return value->service == IR_PUT_BYTE   ? TEXT_PUT
               : value->service == IR_GET_BYTE ? TEXT_GET
                                               : TEXT_HEADER;
    for (ConventionText text = TEXT_MULTIPLY; text < TEXT_COUNT; text++)
        if (ssa_is_operation(value, text_meanings[text].op))
            return text;
    return TEXT_HEADER;
}

static void call_for(Compiler *c, SsaBuilder *b, SsaValue *value, ConventionText text) {
    SsaSignature signature = {0};
    SsaPort word = {c->target->word_bits};
    for (int i = 0; i < value->operand_count; i++)
        PUSH(b->function->arena, signature.parameters, word);
    if (value->bits)
        PUSH(b->function->arena, signature.results, word);
    ssa_call(b, ssa_address(b->function, word.bits, c->given->symbols[text], 0), &signature,
             value->operands, &value->replacement);
    if (text == TEXT_HALT)
        ssa_add(b, SSA_UNREACHABLE, 0, NULL, NULL);
    c->given->is_called[text] = true;
}

typedef struct {
    Compiler *compiler;
    SsaBuilder b;
} Caller;

static void rewrite_value(void *pass, SsaValue *value) {
    Caller *k = pass;
    ConventionText text = text_for(value);
    if (k->compiler->given->symbols[text])
        call_for(k->compiler, &k->b, value, text);
    else
        ssa_append(&k->b, value);
}

void call_given_routines(Compiler *c, SsaFunction *function) {
    if (!c->given)
        return;
    Caller caller = {c, {function}};
    ssa_rewrite_values(&caller.b, rewrite_value, &caller);
    ssa_tidy(function);
}

static Steps text_steps(Compiler *c, ConventionText text) {
    Steps steps = {0};
    PUSH(c->arena, steps, text_step(c, text));
    return steps;
}

void add_given_routines(Compiler *c) {
    if (c->module->entry && text_of_convention(c, TEXT_START).length) {
        Routine *entry = c->routine_of[c->module->entry->index];
        Steps code = text_steps(c, TEXT_START);
        EACH (step, entry->code)
            PUSH(c->arena, code, *step);
        entry->code = code;
    }
    for (ConventionText text = TEXT_PUT; text < TEXT_COUNT && c->given; text++)
        if (c->given->is_called[text])
            PUSH(c->arena, c->routines,
                 CLONE(c->arena, Routine, ssa_define_function(c->module, c->given->symbols[text]),
                       .code = text_steps(c, text)));
}
