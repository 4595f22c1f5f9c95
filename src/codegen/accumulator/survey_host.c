// Finds the ways to print, read and halt: by an instruction of its own, or at a port.
#include "codegen/accumulator/survey.h"

enum { HOST_TRIALS = 6, MOST_PORTS = 32 };

// Any constant in the semantics may be the address of a port.
typedef struct {
    uint64_t items[MOST_PORTS];
    int count;
    bool has_request;
} Ports;

static void collect_constants(Ports *ports, const IrExpr *e) {
    for (int i = 0; i < ports->count && e->op == IR_CONST; i++)
        if (ports->items[i] == e->value)
            return;
    if (e->op == IR_CONST && ports->count < MOST_PORTS)
        ports->items[ports->count++] = e->value;
    // A range of addresses is tested by adding its negated start.
    if (e->op == IR_ADD && e->operands[1]->op == IR_CONST && ports->count < MOST_PORTS)
        ports->items[ports->count++] = -e->operands[1]->value & bit_mask(e->bits);
    for (int i = 0; i < ir_ops[e->op].operand_count && ir_is_small(e); i++)
        collect_constants(ports, e->operands[i]);
}

static void collect_ports(Ports *ports, const IrBody *body) {
    EACH (statement, *body) {
        ports->has_request |= statement->kind == IR_HOST || statement->kind == IR_HALT;
        if (statement->kind == IR_IF)
            collect_constants(ports, statement->value);
        if (statement->kind == IR_IF || statement->kind == IR_BLOCK) {
            collect_ports(ports, &statement->body);
            collect_ports(ports, &statement->otherwise);
        }
    }
}

static Job job_of(const IrStmt *request) {
    if (request->kind == IR_HOST && request->service > IR_INPUT_NUMBER)
        return JOB_COUNT;
    static const Job jobs[] = {[IR_PRINT_UNSIGNED] = JOB_PRINT,
                               [IR_PRINT_SIGNED] = JOB_COUNT,
                               [IR_PUT_BYTE] = JOB_PUT,
                               [IR_GET_BYTE] = JOB_GET,
                               [IR_INPUT_NUMBER] = JOB_INPUT};
    return request->kind == IR_HALT ? JOB_HALT : jobs[request->service];
}

// The registers that could have carried the value to or from the host.
static unsigned carriers(const Survey *s, const Trial *t, Job job) {
    uint64_t counted = bit_mask(job == JOB_PUT || job == JOB_HALT ? 8 : s->r->word_bits);
    bool is_input = job == JOB_GET || job == JOB_INPUT;
    unsigned found = 0, changed = 0;
    for (int i = 0; i < s->r->register_count; i++) {
        uint64_t differing =
            is_input ? t->after[i] ^ s->box.input : t->registers[i] ^ s->box.requested;
        found |= (unsigned)!(differing & counted) << i;
        changed |= (unsigned)(t->after[i] != t->registers[i]) << i;
    }
    return changed & ~(is_input ? found : 0) ? 0 : found;
}

// With a `mode`, the port goes in the registers of that; and else in the number, if there is one.
static void survey_request(Survey *s, const Variant *variant, const Mode *mode, uint64_t port) {
    Job job = JOB_COUNT;
    unsigned registers = ~0U;
    for (int i = 0; i < HOST_TRIALS; i++) {
        Trial t = fresh_trial(s, false);
        for (int reg = 0; reg < s->r->register_count; reg++)
            t.registers[reg] = random_next(&s->seed) & bit_mask(s->r->register_bits[reg]);
        t.number = mode ? 0 : port;
        if (mode && mode->base == BASE_PAIR)
            t.registers[mode->high] = port >> s->r->word_bits & bit_mask(s->r->word_bits);
        if (mode)
            t.registers[mode->base == BASE_PAIR ? mode->low : mode->index] =
                port & bit_mask(s->r->word_bits);
        s->box.input = i ? random_next(&s->seed) & UINT8_MAX : UINT64_MAX;
        if (!run_trial(s, variant, &t) || t.end == SANDBOX_FAILED || !s->box.request ||
            t.moves_stack || (job = job_of(s->box.request)) == JOB_COUNT)
            return;
        registers &= carriers(s, &t, job);
    }
    if (!registers && job != JOB_HALT)
        return;
    Action action = carried_action(s, variant, job, job == JOB_GET || job == JOB_INPUT, registers);
    action.has_port = variant->field != NONE;
    if (action.has_port)
        action.variant.instruction.operands[variant->field] = mode ? 0 : port;
    if (mode) {
        action.mode = *mode;
        action.port = port;
    }
    repertoire_add(s->r, action);
}

void survey_requests(Survey *s, const Variant *variant) {
    Ports ports = {.count = 1};
    collect_ports(&ports, &variant->instruction.form->semantics->body);
    if (!ports.has_request)
        return;
    for (int i = 0; i < (variant->field == NONE ? 1 : ports.count); i++)
        survey_request(s, variant, NULL, ports.items[i]);
    Reach reach;
    if (has_fixed_addresses(s->r) || !survey_reach(s, variant, &reach) || !reach.mode.bits ||
        !is_by_registers(s->r, &reach.mode))
        return;
    for (int i = 0; i < ports.count; i++)
        survey_request(s, variant, &reach.mode, ports.items[i]);
}

void prefer_halts_with_status(Repertoire *r) {
    Actions *halts = &r->actions[JOB_HALT];
    size_t kept = 0;
    EACH (halt, *halts)
        if ((*halt)->x.kind == SPOT_REGISTER)
            halts->items[kept++] = *halt;
    halts->count = kept ? kept : halts->count;
}
