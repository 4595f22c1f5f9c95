// Lowers the semantics of a form: its operands, condition, cycles and body.
#include "isa/load/pattern.h"

static Value choice_value(Lowering *l, const Slot *slot, const IrExpr *code) {
    size_t count = (size_t)slot->type->max + 1;
    Value *parts = NEW_ARRAY(l->arena, Value, count);
    Value choice = {VALUE_CHOICE, .span = slot->span, .expr = code, .parts = parts,
                    .part_count = count};
    for (size_t i = 0; i < count; i++) {
        const Symbol *place = slot->choices[i];
        if (!place)
            parts[i] = (Value){VALUE_NONE};
        else if (place->reg)
            parts[i] = (Value){VALUE_VARIABLE, place->reg->var.bits, .var = &place->reg->var};
        else
            parts[i] = expand_body(l, place->alias, NULL);
        choice.bits = MAX(choice.bits, parts[i].bits);
    }
    return choice;
}

static Value field_value(Lowering *l, const Slot *slot, int field) {
    const OperandType *type = slot->type;
    const IrExpr *e = ir_var(l->arena, l->function->parameters.items[PARAMETER_FIELDS + field]);
    if (slot->choices)
        return choice_value(l, slot, e);
    if (type->registers)
        return (Value){VALUE_ELEMENT, type->registers->bits, .span = slot->span, .expr = e,
                       .array = type->registers};
    return (Value){VALUE_EXPR, e->bits, type->is_signed, true, slot->span, .expr = e};
}

static void add_condition(Lowering *l, Form *form, const Node *node) {
    const IrExpr *test = test_value(l, lower_pure(l, node));
    if (test && form->condition)
        test = ir_binary(l->arena, IR_AND, form->condition, test);
    if (test && !ir_is_const(test, 1))
        form->condition = test;
}

static void add_cycles(Lowering *l, Form *form, const Node *node) {
    Value cycles = lower_read(l, node);
    if (cycles.kind != VALUE_NUMBER)
        add_extra_cycles(l, cycles, node->span);
    else if (cycles.number < 0 || cycles.number > UINT32_MAX)
        lowering_error(l, node->span, "cycles must be 0..%u", UINT32_MAX);
    else
        form->cycles += (uint64_t)cycles.number;
}

static const Scope *bind_operands(Lowering *l, Form *form, const Instance *instance);

static Value settle_meaning(Lowering *l, Value meaning) {
    if (meaning.kind == VALUE_OPERAND && !meaning.operand->function)
        return meaning.operand->meaning;
    if (meaning.kind == VALUE_ACCESS && !meaning.cache)
        meaning.cache = NEW(l->arena, ReadCache);
    return keep_value(l, meaning);
}

static const IrExpr *constant_code(Arena *arena, const Pattern *pattern) {
    const Fragment *bits = pattern->fragments.items;
    if (!pattern->fragments.count || bits->name.length || bits->units.count != 1)
        return NULL;
    uint64_t code = 0;
    int width = 0;
    EACH (item, bits->units.items[0].items) {
        width += item->bits;
        if (item->path || width > IR_MAX_BITS)
            return NULL;
        code = (uint64_t)((Wide)code << item->bits) | item->value;
    }
    return ir_const(arena, width, code);
}

static bool gives_only_bits(const OperandClass *operand_class) {
    EACH (variant, operand_class->variants)
        if ((*variant)->pattern->body || (*variant)->pattern->slots.count)
            return false;
    return true;
}

static Value class_value(Lowering *l, Form *form, const Slot *slot, const Instance *chosen) {
    const Pattern *pattern = chosen->pattern;
    Operand *operand = CLONE(l->loader->scratch, Operand, bind_operands(l, form, chosen),
                             .meaning = {VALUE_NONE}, .code = constant_code(l->arena, pattern));
    if (slot->operand_class->has_parameters)
        operand->function =
            CLONE(l->arena, Function, slot->operand_class->parameters, pattern->body);
    else if (pattern->body)
        operand->meaning = settle_meaning(l, expand_body(l, pattern->body, operand->scope));
    else if (pattern->slots.count == 1)
        operand->meaning = settle_meaning(l, operand->scope->value);
    else if (operand->code && gives_only_bits(slot->operand_class))
        operand->meaning = exact_value(operand->code, slot->span);
    return (Value){VALUE_OPERAND, .span = slot->span, .operand = operand};
}

static const Scope *bind_operands(Lowering *l, Form *form, const Instance *instance) {
    const Pattern *pattern = instance->pattern;
    const Scope *scope = NULL;
    for (size_t i = 0; i < pattern->slots.count; i++) {
        const Slot *slot = &pattern->slots.items[i];
        Filling filling = instance->fillings[i];
        Value value = filling.chosen ? class_value(l, form, slot, filling.chosen)
                                     : field_value(l, slot, filling.field);
        scope = CLONE(l->loader->scratch, Scope, scope, slot->name, value);
    }
    l->scope = scope;
    if (pattern->condition)
        add_condition(l, form, pattern->condition);
    if (pattern->cycles)
        add_cycles(l, form, pattern->cycles);
    return scope;
}

void open_form(Lowering *l, Loader *loader, Form *form, const Instance *instance) {
    lowering_open(l, loader, form->mnemonic, form->span);
    add_address_parameters(l);
    EACH (field, form->fields)
        ir_add_parameter(l->arena, l->function, field->name, field->type->value_bits);
    if (loader->uses_delay_slots)
        l->done_label = l->function->label_count++;
    form->cycles = !instance->pattern->cycles;
    bind_operands(l, form, instance);
}

typedef struct {
    const Loader *loader;
    Form *form;
    uint32_t *local_fields; // for each local: the fields that it may hold
} JumpSearch;

// The fields whose value, give or take a constant, `e` may be.
static uint32_t fields_in(const JumpSearch *search, const IrExpr *e) {
    switch (e->op) {
    case IR_VAR:
        if (e->var->storage == IR_LOCAL)
            return search->local_fields[e->var->index];
        return e->var->storage == IR_PARAMETER ? 1U << e->var->index >> PARAMETER_FIELDS : 0;
    case IR_SELECT: return fields_in(search, e->operands[1]) | fields_in(search, e->operands[2]);
    case IR_ADD: return e->operands[1]->op == IR_CONST ? fields_in(search, e->operands[0]) : 0;
    case IR_ZEXT:
    case IR_SEXT:
    case IR_TRUNC: return fields_in(search, e->operands[0]);
    default: return 0;
    }
}

static bool sets_pc(const Loader *loader, const IrStmt *statement) {
    const Register *pc = loader->machine->pc, *target = loader->machine->delay_target;
    return statement->var &&
           ((pc && statement->var == &pc->var) || (target && statement->var == &target->var));
}

static void find_jumps(JumpSearch *search, const IrBody *body) {
    EACH (statement, *body) {
        IrStmtKind kind = statement->kind;
        if (kind == IR_IF || kind == IR_BLOCK || kind == IR_LOOP) {
            find_jumps(search, &statement->body);
            find_jumps(search, &statement->otherwise);
        } else if (kind == IR_ASSIGN && statement->var->storage == IR_LOCAL) {
            search->local_fields[statement->var->index] |= fields_in(search, statement->value);
        } else if (sets_pc(search->loader, statement)) {
            search->form->jumps = true;
            uint32_t fields = kind == IR_ASSIGN ? fields_in(search, statement->value) : 0;
            EACH (field, search->form->fields) {
                field->is_target |= (fields & 1) && field->type->kind == OPERAND_NUMBER;
                fields >>= 1;
            }
        }
    }
}

// Makes the instruction fit to stand in a delay slot: it ends with the jump that was pending.
static void honour_pending_jump(Lowering *l) {
    Arena *arena = l->arena;
    const Loader *loader = l->loader;
    IrStmt instruction = {IR_BLOCK, .body = *l->body, .label = l->done_label};
    *l->body = (IrBody){0};
    const IrExpr *was_pending = keep_expr(l, ir_var(arena, &loader->machine->delay_pending->var));
    const IrExpr *target = keep_expr(l, ir_var(arena, &loader->machine->delay_target->var));
    emit_assignment(l, &loader->machine->delay_pending->var, ir_const(arena, 1, 0));
    emit_statement(l, instruction);
    emit_if(l, was_pending, (IrStmt){IR_ASSIGN, .var = &loader->machine->pc->var, .value = target});
}

void lower_semantics(Lowering *l, Form *form, const Node *body) {
    const Machine *machine = l->loader->machine;
    if (!body) {
        EACH (field, form->fields)
            field->is_target = field->type->anchor || field->type->memory == machine->code;
        return;
    }
    expand_body(l, body, l->scope);
    if (l->has_failed)
        return;
    JumpSearch search = {l->loader, form, NEW_ARRAY(l->arena, uint32_t, l->function->locals.count)};
    find_jumps(&search, l->body);
    if (l->loader->uses_delay_slots && machine->pc)
        honour_pending_jump(l);
    form->semantics = l->function;
    form->skips = l->skips;
    form->has_delay_slot = l->has_delay_slot;
    form->has_extra_cycles = l->has_extra_cycles;
}
