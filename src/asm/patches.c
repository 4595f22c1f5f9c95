// Encodes a line as far as it can be without addresses, and lists what is left.
#include "asm/relocatable.h"

typedef struct {
    Assembler *as;
    PatchedLine *line;
    uint64_t address; // of the line in its section
    const char *problem;
    Span problem_at;
} Patcher;

static bool patch_option(Patcher *p, const Option *option, const Symbolic *operands, int offset);

static bool fail(Patcher *p, Span span, const char *problem) {
    p->problem = problem;
    p->problem_at = span;
    return false;
}

// Whether the cells are the same wherever the linker puts the section.
static bool moves_with_section(const Patcher *p, const LinePatch *open, uint64_t *target) {
    const Symbol *symbol = open->symbol;
    bool is_here = symbol && symbol->state == SYMBOL_LABEL && !symbol->is_weak &&
                   symbol->spot.section == p->line->spot.section;
    *target = (uint64_t)open->addend + (is_here ? spot_address(p->as, symbol->spot) : 0);
    if (symbol && !is_here)
        return false;
    const Machine *machine = p->as->machine;
    const Patch *patch = &open->patch;
    const Field *field = &patch->form->fields.items[patch->field];
    const uint64_t shifts[] = {0, 1, 0x5555555555555555U & bit_mask(machine->pc_bits - 1)};
    uint64_t offsets[COUNT(shifts)];
    for (size_t i = 0; i < COUNT(shifts); i++) {
        uint64_t arguments[PATCH_PARAMETERS] = {*target + (is_here ? shifts[i] : 0),
                                                p->address + shifts[i]};
        Position at = position_at(machine, arguments[PATCH_HERE] + (uint64_t)patch->offset,
                                  patch->form->length);
        offsets[i] =
            (uint64_t)field_offset(field, (int64_t)ir_evaluate(patch->value, arguments), at) &
            bit_mask(machine->pc_bits);
    }
    return offsets[0] == offsets[1] && offsets[0] == offsets[2];
}

static bool patch_field(Patcher *p, const Form *form, int field, const Symbolic *operand,
                        int offset) {
    Assembler *as = p->as;
    bool is_relative = form->fields.items[field].type->anchor;
    const IrExpr *value =
        is_absolute(operand) && is_relative ? as->patch_target : symbolic_function(as, operand);
    LinePatch open = {{offset, form, field, value},
                      operand->symbol,
                      operand->value.number,
                      operand->value.span,
                      operand->partner};
    uint64_t target;
    if (!moves_with_section(p, &open, &target)) {
        if (p->line->patch_count == MAX_LINE_PATCHES ||
            offset + form->length > MAX_RELOCATION_CELLS)
            return fail(p, open.span, "this line needs too many relocations");
        p->line->patches[p->line->patch_count++] = open;
        return true;
    }
    Wide stored;
    Fit fit = patch_apply(as->machine, &open.patch, target, p->address, p->line->cells, &stored);
    return fit == FIT_OK ||
           fail(p, open.span,
                as->reports_faults
                    ? patch_explain(as->arena, as->machine, &open.patch, fit, stored, p->address)
                    : "");
}

// An argument of a pseudo-instruction's line, from the operands of the whole.
static bool expression_argument(Patcher *p, const ExpansionArgument *argument, const Option *option,
                                const Symbolic *operands, int offset, Symbolic *result) {
    Assembler *as = p->as;
    const Form *form = option->recipe->form;
    const IrExpr *parameters[MAX_PARAMETERS] = {0};
    uint32_t read = ir_parameters_read(argument->value);
    bool is_relative = read & bit_mask(PARAMETER_FIELDS), has_target = false;
    *result = (Symbolic){{.memory = NO_MEMORY, .is_known = true, .is_constant = true}};
    for (int i = PARAMETER_HERE; is_relative && i <= PARAMETER_NEXT; i++) {
        int distance = offset + (i == PARAMETER_NEXT ? option->recipe->length : 0);
        const IrExpr *address = ir_binary(as->arena, IR_ADD, patch_parameter(as->arena, PATCH_HERE),
                                          ir_const(as->arena, IR_MAX_BITS, (uint64_t)distance));
        parameters[i] = ir_resize(as->arena, address, as->machine->pc_bits, false);
    }
    for (size_t i = 0; i < form->fields.count; i++) {
        const Symbolic *operand = &operands[option->operand_of_field[i]];
        const OperandType *type = form->fields.items[i].type;
        if (!(read >> (PARAMETER_FIELDS + i) & 1))
            continue;
        const IrExpr *value = symbolic_function(as, operand);
        if (!is_absolute(operand) || (is_relative && !has_target && type->kind == OPERAND_NUMBER)) {
            if (has_target && (result->symbol != operand->symbol ||
                               result->value.number != operand->value.number))
                return fail(p, operand->value.span,
                            "the linker can complete a value from one address, but this needs two");
            *result = *operand;
            has_target = true;
            value = is_absolute(operand) ? as->patch_target : value;
        }
        parameters[PARAMETER_FIELDS + i] = ir_resize(as->arena, value, type->value_bits, false);
    }
    const IrExpr *e = ir_substitute(as->arena, argument->value, parameters);
    if (e->op == IR_CONST)
        *result = (Symbolic){
            {argument->is_signed ? (Wide)(int64_t)e->value : e->value, {0}, NO_MEMORY, true, true}};
    else
        result->function = e;
    return true;
}

static const Form *range_check(Assembler *as, const Form *pseudo, const Field *field) {
    Form *check = map_get_pointer(&as->range_checks, field);
    if (!check) {
        check = CLONE(as->arena, Form, .mnemonic = pseudo->mnemonic, .length = 1);
        PUSH(as->arena, check->fields, *field);
        map_put_pointer(as->arena, &as->range_checks, field, check);
    }
    return check;
}

// A line that takes only some bits of an operand cannot tell that the whole is out of range. So an
// operand narrower than an ELF address gets a relocation that stores nothing, and only checks.
static bool add_range_checks(Patcher *p, const Option *option, const Symbolic *operands, int offset,
                             uint32_t computed_from) {
    const Form *form = option->recipe->form;
    for (size_t i = 0; i < form->fields.count; i++) {
        const Symbolic *operand = &operands[option->operand_of_field[i]];
        const OperandType *type = form->fields.items[i].type;
        if (!(computed_from >> (PARAMETER_FIELDS + i) & 1) || is_absolute(operand) ||
            type->anchor || type->table.count || type->value_bits >= 32)
            continue;
        if (!patch_field(p, range_check(p->as, form, &form->fields.items[i]), 0, operand, offset))
            return false;
    }
    return true;
}

static bool patch_steps(Patcher *p, const Option *option, const Symbolic *operands, int offset) {
    const Recipe *recipe = option->recipe;
    int step_offset = offset;
    uint32_t computed_from = 0;
    for (size_t i = 0; i < recipe->steps.count; i++) {
        const Step *step = &recipe->steps.items[i];
        const ExpansionLine *line = &recipe->form->expansion.items[i];
        Symbolic arguments[MAX_OPERANDS], inner[MAX_OPERANDS];
        for (size_t j = 0; j < line->arguments.count; j++) {
            const ExpansionArgument *argument = &line->arguments.items[j];
            if (argument->field >= 0)
                arguments[j] = operands[option->operand_of_field[argument->field]];
            else if (!expression_argument(p, argument, option, operands, offset, &arguments[j]))
                return false;
            computed_from |= argument->field < 0 ? ir_parameters_read(argument->value) : 0;
            arguments[j].value.names = step->types[j];
            arguments[j].value.is_computed |= argument->field < 0;
        }
        if (!evaluate_symbolic(p->as, step->operands, arguments, NULL, inner) ||
            !patch_option(p, &step->option, inner, step_offset))
            return false;
        step_offset += step->option.recipe->length;
    }
    return add_range_checks(p, option, operands, offset, computed_from);
}

// Checks the operands that are known, with the others left out.
static bool encode_known(Patcher *p, const Instruction *instruction, uint32_t open_fields,
                         int offset, const Symbolic *const *operands) {
    const Form *form = instruction->form;
    Position at =
        position_at(p->as->machine, p->address + (uint64_t)offset, instruction->form->length);
    uint64_t *cells = p->line->cells + offset, arguments[MAX_PARAMETERS], stored;
    Verdict verdict =
        open_fields ? (Verdict){FIT_OK, -1} : instruction_encode(instruction, at, cells);
    for (int i = 0; open_fields && i < form->length; i++)
        cells[i] = form->fixed[i];
    for (int i = 0; open_fields && i < (int)form->fields.count && verdict.fit == FIT_OK; i++) {
        if (open_fields >> i & 1)
            continue;
        verdict = (Verdict){
            field_store(&form->fields.items[i], instruction->operands[i], at, &stored), i};
        form_place_field(form, i, stored, cells);
    }
    instruction_arguments(instruction, at, arguments);
    if (verdict.fit == FIT_OK && form->condition && !ir_evaluate(form->condition, arguments))
        verdict = (Verdict){FIT_CONDITION, -1};
    return verdict.fit == FIT_OK ||
           fail(p, verdict.field >= 0 ? operands[verdict.field]->value.span : (Span){0},
                p->as->reports_faults ? verdict_explain(p->as->arena, verdict, instruction, at)
                                      : "");
}

static bool patch_option(Patcher *p, const Option *option, const Symbolic *operands, int offset) {
    const Form *form = option->recipe->form;
    Instruction instruction = {form};
    const Symbolic *of_field[MAX_FIELDS];
    uint32_t open_fields = 0, in_condition = ir_parameters_read(form->condition);
    for (size_t i = 0; i < form->fields.count; i++) {
        const OperandType *type = form->fields.items[i].type;
        Value value = (of_field[i] = &operands[option->operand_of_field[i]])->value;
        open_fields |= (uint32_t)(!is_absolute(of_field[i]) || type->anchor) << i;
        const char *refusal = refuse_expression(type, &value, !is_absolute(of_field[i]));
        if (refusal && !option->is_dictated)
            return fail(p, value.span, refusal);
        if (!translate_name(&value, type))
            return fail(p, value.span, "this instruction cannot take that operand");
        instruction.operands[i] = value.number;
    }
    if (in_condition & (open_fields << PARAMETER_FIELDS | bit_mask(PARAMETER_FIELDS)))
        return fail(p, (Span){0},
                    "this instruction's `when` needs an address that only the linker will know");
    if (!encode_known(p, &instruction, open_fields, offset, of_field))
        return false;
    if (option->recipe->steps.count)
        return patch_steps(p, option, operands, offset);
    for (int i = 0; i < (int)form->fields.count; i++)
        if (open_fields >> i & 1 && !patch_field(p, form, i, of_field[i], offset))
            return false;
    return true;
}

static int reach_of(Assembler *as, const PatchedLine *line) {
    int least = INT32_MAX;
    for (int i = 0; i < line->patch_count; i++) {
        PatchMemo *memo = patch_memo(as, &line->patches[i].patch, 1);
        if (memo->reach < 0)
            memo->reach = patch_reach(as->machine, &line->patches[i].patch);
        least = MIN(least, memo->reach);
    }
    return least;
}

static bool patch_line(Patcher *p, const Option *option, const Symbolic *operands) {
    p->line->patch_count = 0;
    return patch_option(p, option, operands, 0);
}

// The line has been patched with `first`.
static const Option *furthest_reaching(Patcher *p, const Choice *choice, const Option *first,
                                       const Symbolic *operands) {
    const Option *best = first, *end = choice->options.items + choice->options.count;
    int best_reach = reach_of(p->as, p->line);
    for (const Option *option = first + 1; option < end; option++) {
        int reach = patch_line(p, option, operands) ? reach_of(p->as, p->line) : -1;
        best = reach > best_reach ? option : best;
        best_reach = MAX(reach, best_reach);
    }
    return patch_line(p, best, operands) ? best : NULL;
}

const Option *fit_symbolic(Assembler *as, const Pending *pending, PatchedLine *line) {
    Symbolic operands[MAX_OPERANDS];
    if (!evaluate_symbolic(as, pending->terms, NULL, &pending->spot, operands))
        return NULL;
    const Choice *choice = pending_choice(as, pending);
    line->spot = pending->spot;
    Patcher p = {as, line, spot_address(as, pending->spot)};
    EACH (option, choice->options) {
        if (option->recipe->length < pending->length || !patch_line(&p, option, operands))
            continue;
        bool is_last = option == &LAST(choice->options);
        return line->patch_count && !is_last ? furthest_reaching(&p, choice, option, operands)
                                             : option;
    }
    if (as->reports_faults && p.problem)
        asm_error(
            as, p.problem_at.offset || !pending->terms.count ? p.problem_at : operands->value.span,
            "%s", p.problem);
    return NULL;
}
