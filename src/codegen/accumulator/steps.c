// Hands the chosen instructions on as a routine, for the layout and the emitter that both back
// ends share. Its rules say no more than those need.
#include "codegen/accumulator/backend.h"
#include "codegen/emit/data.h"
#include "codegen/lacks.h"

static const Rule *plain_rule(const Backend *b, const Form *form) {
    const Rule **rule = &b->rules[form->index];
    if (!*rule)
        *rule =
            CLONE(b->r->arena, Rule, form, .operand_count = (int)form->fields.count, .result = -1);
    return *rule;
}

static const IrExpr *input(Arena *arena, int index, int bits) {
    return ir_var(arena, CLONE(arena, IrVar, "", bits, IR_PARAMETER, index));
}

static const IrExpr *destination_of(const Repertoire *r, const Transfer *transfer) {
    int field = transfer->variant.field, bits = r->machine->pc_bits;
    if (transfer->is_by_register)
        return input(r->arena, INPUT_UNKNOWN, bits);
    if (!transfer->anchor)
        return input(r->arena, INPUT_OPERANDS + field, bits);
    const OperandType *type = transfer->variant.instruction.form->fields.items[field].type;
    return ir_binary(
        r->arena, IR_ADD,
        input(r->arena, transfer->anchor == ANCHOR_HERE ? PARAMETER_HERE : PARAMETER_NEXT, bits),
        ir_resize(r->arena, input(r->arena, INPUT_OPERANDS + field, type->value_bits), bits,
                  type->is_signed));
}

// Its other operands are in the rule, since a branch and its opposite share a step.
static Rule *fixed_rule(const Backend *b, const Variant *variant) {
    Rule *rule = arena_copy(b->r->arena, plain_rule(b, variant->instruction.form), sizeof *rule);
    for (int i = 0; i < rule->operand_count; i++) {
        RegisterChoice *only = i == variant->field ? NULL : NEW(b->r->arena, RegisterChoice);
        if (only)
            only->codes[0] = (uint16_t)variant->instruction.operands[i];
        rule->operands[i].choice = only;
    }
    return rule;
}

static const Rule *transfer_rule(const Backend *b, const Transfer *transfer) {
    Rule *rule = fixed_rule(b, &transfer->variant);
    rule->is_by_register = transfer->is_by_register;
    rule->destination = transfer->skips ? NULL : destination_of(b->r, transfer);
    rule->destination_operand = transfer->variant.field;
    return rule;
}

static Rules transfer_rules(const Backend *b, const Transfers *transfers) {
    Rules rules = {0};
    EACH (transfer, *transfers)
        PUSH(b->r->arena, rules, transfer_rule(b, transfer));
    return rules;
}

static Step variant_step(const Backend *b, const Variant *variant, Span span) {
    Step step = {STEP_RULE, .span = span, plain_rule(b, variant->instruction.form)};
    for (int i = 0; i < step.rule->operand_count; i++)
        step.operands[i] = (int64_t)variant->instruction.operands[i];
    return step;
}

static void add_label_loader(const Backend *b) {
    const Repertoire *r = b->r;
    for (int word = 0; word < 2 && r->label_loaders[word]; word++) {
        const Variant *load = &r->label_loaders[word]->variant;
        Step step = variant_step(b, load, (Span){0});
        AddressPart part = {.shift = (uint8_t)(word * r->word_bits),
                            .bits = r->pointer_words > 1 ? (uint8_t)r->word_bits : 0};
        step.reference = CLONE(r->arena, Reference, load->field, .part = part);
        PUSH(r->arena, b->compiler->label_loader, step);
    }
}

Target *target_of_repertoire(Backend *b) {
    const Repertoire *r = b->r;
    b->rules = NEW_ARRAY(r->arena, const Rule *, r->machine->forms.count);
    b->branches = transfer_rules(b, &r->branches);
    add_label_loader(b);
    if (!r->calls.count && r->push_address.instruction.form)
        b->compiler->return_pusher = transfer_rule(b, &(Transfer){r->push_address});
    return CLONE(r->arena, Target, r->arena, r->machine, r->convention,
                 r->pointer_words * r->word_bits, .jumps = transfer_rules(b, &r->jumps),
                 .calls = transfer_rules(b, &r->calls), .label_register = REG_NONE);
}

void add_prelude(const Backend *b, Routine *entry) {
    const Compiler *c = b->compiler;
    if (c->options->snippets[TEXT_HEADER].count)
        PUSH(c->arena, entry->code, text_step(c, TEXT_HEADER));
    if (b->r->stack_setter.instruction.form)
        PUSH(c->arena, entry->code, variant_step(b, &b->r->stack_setter, (Span){0}));
    if (c->options->snippets[TEXT_START].count)
        PUSH(c->arena, entry->code, text_step(c, TEXT_START));
}

static Step call_step(const Backend *b, Term callee, SsaSymbol *back, bool is_jump, Span span) {
    const Variant *way = callee.symbol || !callee.kind ? NULL
                         : is_jump                     ? jump_to_any_address(b->r)
                                                       : call_to_any_address(b->r);
    Step step = way ? variant_step(b, way, span) : (Step){.span = span};
    step.kind = is_jump && !back ? STEP_TAIL_CALL : STEP_CALL;
    step.call = CLONE(b->r->arena, Call, callee.symbol, back);
    if (way)
        step.operands[way->field] = callee.value;
    return step;
}

static Step step_of(const Backend *b, const Deed *deed) {
    const Repertoire *r = b->r;
    const Action *action = deed->action;
    const Op *op = deed->op;
    Span span = op->span;
    if (!action && op->form)
        return variant_step(b, &(Variant){{op->form}}, span);
    if (!action)
        return op->job == JOB_CALL || op->is_jump ? call_step(b, op->x, op->back, op->is_jump, span)
                                                  : variant_step(b, &r->return_from_call, span);
    if (action->mode.base == BASE_THUNK) {
        SsaSymbol *back = (deed->read.is_patched ? deed->read : deed->written).symbol;
        return call_step(b, number_term((int64_t)action->thunk), back, back, span);
    }
    Step step = variant_step(b, &action->variant, span);
    int field = action->variant.field;
    if (field == NONE || action->has_port)
        return step;
    bool is_word =
        r->pointer_words > 1 && (action->x.kind == SPOT_FIELD || action->y.kind == SPOT_FIELD);
    step.operands[field] = deed->number.value;
    if (!deed->number.symbol)
        return step;
    if (keep_if_literal(&b->skills, deed->number.symbol) &&
        !b->compiler->data->constants.is_in_image)
        report_lack(b->compiler, span, LACKS_CONSTANTS);
    step.reference =
        CLONE(r->arena, Reference, field, deed->number.symbol,
              .part = {.shift = deed->number.shift, .bits = is_word ? (uint8_t)r->word_bits : 0});
    return step;
}

static Block *new_block(const Backend *b, Routine *routine, float weight, Span span) {
    Block *block =
        CLONE(b->r->arena, Block, (int)routine->blocks.count, .span = span, .weight = weight);
    PUSH(routine->arena, routine->blocks, block);
    return block;
}

static const Rule *branch_rule(const Backend *b, const Transfer *branch) {
    return branch ? b->branches.items[branch - b->r->branches.items] : NULL;
}

// The layout reads the weight of each edge from a block of its own.
static void add_branch(const Backend *b, Routine *routine, const OpBlock *from, Answer answer) {
    Block *block = routine->blocks.items[from->index];
    PUSH(routine->arena, block->steps,
         (Step){STEP_BRANCH, .span = block->span,
                branch_rule(b, answer.yes ? answer.yes : answer.no),
                .opposite = branch_rule(b, answer.yes ? answer.no : NULL)});
    float both = (float)(from->next[0]->weight + from->next[1]->weight);
    for (int i = 0; i < 2; i++) {
        const OpBlock *to = from->next[answer.yes ? i : !i];
        Block *edge = new_block(b, routine, block->weight * (float)to->weight / both, block->span);
        PUSH(b->r->arena, edge->successors, routine->blocks.items[to->index]);
        PUSH(b->r->arena, block->successors, edge);
    }
}

// A call just before a return becomes a jump.
static void add_step(Routine *routine, Block *block, Step step, bool returns) {
    if (returns && ends_with(block, STEP_CALL) && !LAST(block->steps).rule &&
        !LAST(block->steps).call->back)
        LAST(block->steps).kind = STEP_TAIL_CALL;
    else
        PUSH(routine->arena, block->steps, step);
}

void fill_routine(Backend *b, Routine *routine, const OpFunction *function, const BlockCode *code) {
    float once = (float)function->blocks.items[0]->weight;
    EACH (block, function->blocks)
        new_block(b, routine, (float)(*block)->weight / once, (Span){0});
    for (size_t i = 0; i < function->blocks.count; i++) {
        const OpBlock *from = function->blocks.items[i];
        Block *block = routine->blocks.items[i];
        EACH (deed, code[i].deeds) {
            if (!deed->action && is_planned_return(deed->op))
                continue;
            add_step(routine, block, step_of(b, deed),
                     deed->op->job == JOB_RETURN && !deed->op->is_jump && !deed->op->form &&
                         b->r->goal != SSA_AS_WRITTEN);
            block->span = deed->op->span;
        }
        if (from->next[1])
            add_branch(b, routine, from, code[i].answer);
        else if (from->next[0])
            PUSH(b->r->arena, block->successors, routine->blocks.items[from->next[0]->index]);
    }
}
