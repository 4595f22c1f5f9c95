// Selects requests to the outside world.
#include "codegen/select/select.h"
#include "codegen/target/pattern.h"
#include "ir/ssa/edit.h"

static const Rules *rules_for(const Target *target, IrService service) {
    static const Rules none;
    switch (service) {
    case IR_PRINT_UNSIGNED: return &target->printers;
    case IR_PUT_BYTE: return &target->byte_writers;
    case IR_GET_BYTE: return &target->byte_readers;
    case IR_INPUT_NUMBER: return &target->number_readers;
    default: return &none;
    }
}

static bool goes_through_memory(const Rule *rule) {
    return rule->address || (rule->value && pattern_reads_memory(rule->value));
}

// The rule for a service that only works on a byte in memory; or NULL.
static const Rule *memory_rule(const Target *target, IrService service) {
    const Rules *rules = rules_for(target, service);
    EACH (rule, *rules)
        if (!goes_through_memory(*rule))
            return NULL;
    return rules->count && (service == IR_PUT_BYTE || service == IR_GET_BYTE) ? rules->items[0]
                                                                              : NULL;
}

static void pass_through(SsaBuilder *b, SsaValue *request, const Rule *rule, SsaValue *address,
                         int cell_bits) {
    SsaAccess access = {cell_bits, .is_volatile = true, .alignment = 1};
    if (request->operand_count)
        ssa_store(b, request->operands[0], address, access);
    SsaValue *answer = ssa_add(b, SSA_HOST, request->bits, address, NULL);
    answer->service = request->service;
    if (!request->bits)
        return;
    SsaValue *byte = ssa_load(b, request->bits, address, access);
    request->replacement = ssa_select(b, ssa_with_constant(b, IR_EQ, answer, rule->end_mark),
                                      ssa_constant(b->function, request->bits, UINT64_MAX), byte);
}

static const Rule *needs_slot(const Compiler *c, const SsaValue *value) {
    return value->kind == SSA_HOST ? memory_rule(c->target, value->service) : NULL;
}

typedef struct {
    const Compiler *compiler;
    SsaBuilder b;
    SsaValue *address; // of the slot
} Preparer;

static void prepare_value(void *pass, SsaValue *value) {
    Preparer *p = pass;
    const Rule *rule = needs_slot(p->compiler, value);
    if (rule)
        pass_through(&p->b, value, rule, p->address, p->compiler->module->cell_bits);
    else
        ssa_append(&p->b, value);
}

void prepare_requests(Compiler *c, SsaFunction *function) {
    bool has_any = false;
    EACH_VALUE (value, function)
        has_any |= needs_slot(c, *value) != NULL;
    if (!has_any)
        return;
    SsaSlot *slot = ssa_new_slot(function, 1, 1);
    Preparer preparer = {c, {function}, ssa_slot_address(function, c->target->word_bits, slot, 0)};
    ssa_rewrite_values(&preparer.b, prepare_value, &preparer);
    ssa_tidy(function);
}

static Match match_request(Selector *s, IrService service, const IrExpr *operand) {
    const Rules *rules = rules_for(s->target, service);
    bool uses_memory = memory_rule(s->target, service);
    int needed = service == IR_PUT_BYTE || service == IR_GET_BYTE
                     ? 8
                     : s->compiler->traits.served_bits[service];
    if (uses_memory && service == IR_PUT_BYTE)
        operand = tree_load(s, operand, s->compiler->module->cell_bits, false);
    Match best = {0};
    EACH (item, *rules) {
        const Rule *rule = *item;
        if (rule->bits - rule->prints_sign < needed || goes_through_memory(rule) != uses_memory)
            continue;
        Match match =
            rule->address ? match_access(s, rule, operand, NULL) : match_use(s, rule, operand);
        match.cost += service == IR_GET_BYTE && rule->bits < s->target->word_bits ? rule->cost : 0;
        best = cheaper(best, match);
    }
    return best;
}

void select_request(Selector *s, IrService service, const IrExpr *operand, Reg to) {
    Match match = match_request(s, service, operand);
    if (!match.rule) {
        report_lack(s->compiler, s->span,
                    service > IR_PUT_BYTE                                      ? LACKS_INPUT
                    : s->compiler->traits.served_bits[IR_PRINT_UNSIGNED] >= 16 ? LACKS_PUT
                                                                               : LACKS_OUTPUT);
    } else if (service == IR_GET_BYTE && match.rule->bits < s->target->word_bits) {
        Reg narrow = new_register(s);
        select_match(s, &match, narrow);
        select_into(s, tree_sign_extension(s, tree_register(s, narrow), match.rule->bits), to);
    } else {
        select_match(s, &match, to);
    }
}

// A machine that cannot hand on the status just stops.
void select_halt(Selector *s, const IrExpr *status) {
    Match best = cheapest_use(s, &s->target->halts, status);
    if (!best.rule)
        best = cheapest_use(s, &s->target->halts, s->compiler->zero);
    if (best.rule)
        select_match(s, &best, REG_NONE);
    else
        report_lack(s->compiler, s->span, LACKS_HALT);
}
