// What one instruction of a program does, as far as a translator cares.
#include "vm/translate/coder.h"
#include "vm/translate/flow.h"

typedef void ExprVisitor(void *context, const IrExpr *e);

static void visit_expr(const IrExpr *e, ExprVisitor *visit, void *context) {
    if (!e)
        return;
    visit(context, e);
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        visit_expr(e->operands[i], visit, context);
}

// A store is seen as a load of the same cells.
static void visit_body(const IrBody *body, ExprVisitor *visit, void *context) {
    EACH (s, *body) {
        visit_expr(s->value, visit, context);
        if (s->kind == IR_STORE)
            visit_expr(&(IrExpr){IR_LOAD, s->value->bits, .array = s->array, {s->subscript}}, visit,
                       context);
        if (ir_has_bodies(s)) {
            visit_body(&s->body, visit, context);
            visit_body(&s->otherwise, visit, context);
        }
    }
}

typedef struct {
    Arena *arena;
    const Abi *abi;
    Site *site;
    bool is_laborious; // a handler that was written for it will do better
} Survey;

static bool covers(const IrExpr *load, uint32_t address) {
    return load->operands[0]->op == IR_CONST &&
           address - load->operands[0]->value < (uint64_t)load->bits / 8;
}

static void survey_expr(void *context, const IrExpr *e) {
    Survey *survey = context;
    const Abi *abi = survey->abi;
    survey->is_laborious |= e->op >= IR_MUL && e->op <= IR_SREM;
    if (e->op != IR_LOAD || e->array->kind != IR_MEMORY)
        return;
    bool has_state = covers(e, abi->rptr) || covers(e, abi->pptr) || covers(e, abi->cstack);
    survey->site->is_opaque |= (has_state && e->bits > 8) || covers(e, abi->iptr) ||
                               covers(e, abi->iptr + 1) || covers(e, abi->iptr_offset);
}

static void survey_jump(Survey *survey, const IrExpr *target, bool is_certain) {
    Site *site = survey->site;
    if (target->op == IR_CONST)
        PUSH(survey->arena, site->targets, (uint32_t)target->value);
    site->is_computed |= target->op != IR_CONST;
    site->goes_on &= !is_certain;
}

static void survey_body(Survey *survey, const IrBody *body, bool is_certain) {
    const Abi *abi = survey->abi;
    EACH (s, *body) {
        if (ir_has_bodies(s)) {
            survey_body(survey, &s->body, false);
            survey_body(survey, &s->otherwise, false);
            is_certain = false; // it may end the instruction
        }
        if (s->kind == IR_ASSIGN && s->var == &abi->machine->pc->var)
            survey_jump(survey, s->value, is_certain);
        survey->site->is_opaque |= s->kind >= IR_HOST;
        survey->site->is_return |= steps_stack(abi, s, 1);
        survey->is_laborious |=
            s->kind == IR_LOOP || (s->var == &abi->stack_pointer->var && !steps_stack(abi, s, 1) &&
                                   !steps_stack(abi, s, -1));
    }
}

static bool stores_next(const IrFunction *semantics) {
    EACH (s, semantics->body)
        if (s->kind == IR_STORE &&
            expr_reads(s->value, semantics->parameters.items[PARAMETER_NEXT]))
            return true;
    return false;
}

static void finish_nothing(Coder *c, bool is_last) {
    (void)c;
    (void)is_last;
}

static bool can_be_coded(Arena *arena, const Abi *abi, const Site *site) {
    Arena *scratch = arena_child(arena);
    Coder c = {scratch,
               abi,
               {scratch, ""},
               .finish = finish_nothing,
               .live_after = LIVE_ALL,
               .now = {{BYTE_PLACE}, {BYTE_PLACE}, .pc = number_bytes(site->next, 2)}};
    open_instruction(&c, site->form->semantics);
    code_instruction(&c, &site->body);
    arena_free(scratch);
    return !c.problem;
}

static IrBody semantics_of(Arena *arena, const Instruction *instruction, Position at) {
    const IrFunction *semantics = instruction->form->semantics;
    uint64_t values[MAX_PARAMETERS] = {0};
    const IrExpr *arguments[MAX_PARAMETERS];
    instruction_arguments(instruction, at, values);
    for (size_t i = 0; i < semantics->parameters.count; i++)
        arguments[i] = ir_const(arena, semantics->parameters.items[i]->bits, values[i]);
    return prepare_semantics(arena, semantics, arguments);
}

Site *read_site(Arena *arena, const Abi *abi, const uint8_t *bytes, uint32_t address) {
    uint64_t cells[MAX_FORM_CELLS];
    int count = MIN(abi->machine->longest_form, MEMORY_BYTES - (int)address);
    for (int i = 0; i < count; i++)
        cells[i] = bytes[address + (uint32_t)i];
    Instruction instruction;
    if (instruction_decode(abi->machine, cells, count, address, &instruction) != DECODED)
        return NULL;
    const Form *form = instruction.form;
    Position at = position_at(abi->machine, address, form->length);
    Site *site = CLONE(arena, Site, .address = address, (uint32_t)at.next, bytes[address],
                       .form = form, .goes_on = true, .is_opaque = !form->semantics || form->skips);
    if (site->is_opaque)
        return site;
    site->body = semantics_of(arena, &instruction, at);
    Survey survey = {arena, abi, site};
    survey_body(&survey, &site->body, true);
    visit_body(&site->body, survey_expr, &survey);
    site->is_call = form->jumps && stores_next(form->semantics);
    site->is_return &= site->is_computed;
    site->is_translatable = !site->is_opaque &&
                            !(survey.is_laborious && plain_form(form)->handler.fast.offset) &&
                            can_be_coded(arena, abi, site);
    return site;
}

static void mark_data(void *context, const IrExpr *e) {
    const Flow *flow = context;
    for (int i = 0; e->op == IR_LOAD && e->operands[0]->op == IR_CONST && i < e->bits / 8; i++) {
        Site *site = flow->at[(e->operands[0]->value + (uint64_t)i) % MEMORY_BYTES];
        if (site)
            site->is_data = true;
    }
}

// Other than as the address of a load.
static bool is_made_of_window(const Abi *abi, const IrExpr *e) {
    bool is_made = is_load_of(e, abi->rptr) || is_load_of(e, abi->pptr);
    for (int i = 0; e->op != IR_LOAD && i < ir_ops[e->op].operand_count; i++)
        is_made |= is_made_of_window(abi, e->operands[i]);
    return is_made;
}

void mark_references(Flow *flow, const Site *site) {
    EACH (s, site->body)
        flow->points_at_registers |=
            s->kind == IR_STORE && s->value->bits > 8 && is_made_of_window(flow->abi, s->value);
    if (!site->is_opaque) // the semantics may only be looking for a place to stop
        visit_body(&site->body, mark_data, flow);
}
