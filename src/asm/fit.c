// Finds the option that a line's operands fit, or says why there is none.
#include "asm/assembler.h"

// Where an attempt failed.
typedef struct {
    Verdict verdict;
    Instruction instruction;
    Position at;
    Span span;           // of the operand at fault, if that is known
    const char *refusal; // of the operand's kind of expression
} Misfit;

static bool fit_option(Assembler *as, const Option *option, const Value *operands, uint64_t address,
                       uint64_t *cells, Misfit *misfit);

static void expansion_arguments(const ExpansionLine *line, const Option *option,
                                const Value *operands, const uint64_t *parameters,
                                Value *arguments) {
    EACH (argument, line->arguments) {
        if (argument->field >= 0) {
            *arguments++ = operands[option->operand_of_field[argument->field]];
            continue;
        }
        uint64_t bits = ir_evaluate(argument->value, parameters);
        *arguments++ = (Value){argument->is_signed ? (Wide)(int64_t)bits : bits,
                               {0},
                               NO_MEMORY,
                               .is_known = true,
                               .is_computed = true};
    }
}

const char *refuse_expression(const OperandType *type, const Value *value, bool is_address) {
    if (type->takes == TAKES_ANY || value->is_computed)
        return NULL;
    if (type->takes == TAKES_LABEL)
        return is_address ? NULL : "this must be a label, or an address such as `.+8`";
    if (type->takes == TAKES_NUMBER)
        return is_address ? "this must be a number, not an address" : NULL;
    return is_address || !value->is_constant
               ? "this must be a number that is known at its line, and no label"
               : NULL;
}

bool translate_name(Value *operand, const OperandType *to) {
    if (!operand->names || operand->names == to)
        return true;
    EACH (old, operand->names->names)
        EACH (name, to->names)
            if (old->code == operand->number && strcmp(old->text, name->text) == 0) {
                operand->number = name->code;
                return true;
            }
    return false;
}

static bool step_operands(Assembler *as, const Step *step, const Value *arguments,
                          Value *operands) {
    size_t count = evaluate_all(as, step->operands, arguments, operands);
    const Form *form = step->option.recipe->form;
    for (size_t i = 0; i < count; i++)
        if (!operands[i].is_known)
            return false;
    for (size_t i = 0; i < form->fields.count; i++)
        if (!translate_name(&operands[step->option.operand_of_field[i]],
                            form->fields.items[i].type))
            return false;
    return true;
}

static bool fit_steps(Assembler *as, const Option *option, const Value *operands, uint64_t *cells,
                      Misfit *misfit) {
    const Recipe *recipe = option->recipe;
    uint64_t parameters[MAX_PARAMETERS], address = misfit->at.here;
    instruction_arguments(&misfit->instruction, misfit->at, parameters);
    for (size_t i = 0; i < recipe->steps.count; i++) {
        const Step *step = &recipe->steps.items[i];
        const ExpansionLine *line = &recipe->form->expansion.items[i];
        Value arguments[MAX_OPERANDS], inner[MAX_OPERANDS];
        expansion_arguments(line, option, operands, parameters, arguments);
        for (size_t j = 0; j < line->arguments.count; j++)
            arguments[j].names = step->types[j];
        misfit->verdict = (Verdict){FIT_CONDITION, -1};
        if (!step_operands(as, step, arguments, inner) ||
            !fit_option(as, &step->option, inner, address, cells, misfit))
            return false;
        address += (uint64_t)step->option.recipe->length;
        cells += step->option.recipe->length;
    }
    return true;
}

static inline bool fit_option(Assembler *as, const Option *option, const Value *operands,
                              uint64_t address, uint64_t *cells, Misfit *misfit) {
    const Recipe *recipe = option->recipe;
    const Form *form = recipe->form;
    misfit->instruction.form = form;
    misfit->at = position_at(as->machine, address, recipe->length);
    for (size_t i = 0; i < form->fields.count; i++) {
        const Value *operand = &operands[option->operand_of_field[i]];
        misfit->instruction.operands[i] = operand->number;
        const char *refusal =
            refuse_expression(form->fields.items[i].type, operand, operand->memory != NO_MEMORY);
        if (refusal && !option->is_dictated) {
            misfit->refusal = refusal;
            misfit->span = operand->span;
            return false;
        }
    }
    misfit->verdict = instruction_encode(&misfit->instruction, misfit->at, cells);
    if (misfit->verdict.field >= 0)
        misfit->span = operands[option->operand_of_field[misfit->verdict.field]].span;
    if (misfit->verdict.fit != FIT_OK)
        return false;
    return !recipe->steps.count || fit_steps(as, option, operands, cells, misfit);
}

const Option *fit_choice(Assembler *as, const Choice *choice, int least_length,
                         const Value *operands, uint64_t address, uint64_t *cells) {
    Misfit misfit;
    EACH (option, choice->options)
        if (option->recipe->length >= least_length &&
            fit_option(as, option, operands, address, cells, &misfit))
            return option;
    return NULL;
}

void report_misfit(Assembler *as, const Choice *choice, int least_length, const Value *operands,
                   uint64_t address, Span span) {
    // The last option that a value does not fit has the widest range, so it says the most.
    Misfit best = {0};
    EACH (option, choice->options) {
        Misfit misfit = {0};
        uint64_t cells[MAX_EXPANSION_CELLS];
        if (option->recipe->length < least_length ||
            fit_option(as, option, operands, address, cells, &misfit))
            continue;
        if (!best.instruction.form || (!misfit.refusal && misfit.verdict.fit != FIT_CONDITION &&
                                       !(best.span.offset && !misfit.span.offset)))
            best = misfit;
    }
    span = best.span.offset ? best.span : span;
    if (best.refusal) {
        asm_error(as, span, "%s", best.refusal);
    } else if (best.instruction.form) {
        asm_error(as, span, "%s",
                  verdict_explain(as->arena, best.verdict, &best.instruction, best.at));
        if (best.verdict.fit == FIT_CONDITION)
            diag_note(as->diags, best.instruction.form->span, "it is declared here");
    }
}

void check_memories(Assembler *as, const Option *option, const Value *operands) {
    const Form *form = option->recipe->form;
    for (size_t i = 0; i < form->fields.count; i++) {
        const Field *field = &form->fields.items[i];
        const Memory *wanted = field->is_target ? as->machine->code : field->type->memory;
        Value operand = operands[option->operand_of_field[i]];
        if (!wanted || operand.memory == NO_MEMORY || operand.memory == wanted->cells.index ||
            (as->machine->fetch && wanted == as->machine->code))
            continue;
        diag_warning(as->diags, operand.span,
                     "this is an address in `%s`, but the instruction takes one in `%s`",
                     as->machine->memories.items[operand.memory]->cells.name, wanted->cells.name);
        asm_note_context(as);
    }
}
