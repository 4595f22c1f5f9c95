// Adds labels and lines to the Code.
#include "codegen/emit/emitter.h"
#include "codegen/target/pattern.h"

int new_label(Emitter *e) {
    PUSH(e->arena, e->code->labels, (CodeLabel){0});
    PUSH(e->compiler->arena, e->places, (LabelPlace){0});
    return (int)e->code->labels.count;
}

// What is not kept may have left the ABI, so no other input may see it.
static CodeLinkage linkage_of(const SsaModule *module, const SsaSymbol *symbol) {
    if (symbol->linkage == SSA_PRIVATE ||
        (ssa_is_defined(symbol) && !symbol->is_kept && symbol != module->entry))
        return CODE_PRIVATE;
    return symbol->linkage == SSA_WEAK ? CODE_WEAK : CODE_PUBLIC;
}

int label_of(Emitter *e, const SsaSymbol *symbol) {
    int *label = &e->symbol_labels[symbol->index];
    if (!*label) {
        *label = new_label(e);
        *code_label(e->code, *label) = (CodeLabel){text_copy(e->arena, text_of(symbol->name)),
                                                   linkage_of(e->compiler->module, symbol)};
    }
    return *label;
}

void put_line(Emitter *e, CodeLine line) {
    PUSH(e->arena, e->code->lines, line);
}

void put_label(Emitter *e, int label, Span span) {
    label_place(e, label)->address = e->address;
    label_place(e, label)->station = e->station;
    put_line(e, (CodeLine){CODE_LABEL, span, .label = label});
}

void put_symbol(Emitter *e, const SsaSymbol *symbol) {
    for (int label = label_of(e, symbol); label; label = label_place(e, label)->next_alias)
        put_label(e, label, symbol->span);
}

void put_section(Emitter *e, CodeSection section) {
    section.name = text_copy(e->arena, text_of(section.name));
    put_line(e,
             (CodeLine){CODE_SECTION, .section = arena_copy(e->arena, &section, sizeof section)});
}

void put_alignment(Emitter *e, uint64_t alignment) {
    if (alignment <= 1 || !is_power_of_two(alignment))
        return;
    put_line(e, (CodeLine){CODE_ALIGN, .number = alignment});
    e->address = round_up(e->address, alignment);
}

// A description may forbid some registers or pairs of them, which selection cannot know of.
static void check_allowed(Emitter *e, const Form *form, const CodeOperand *operands, Span span) {
    Instruction instruction = {form};
    uint64_t cells[MAX_FORM_CELLS];
    for (size_t i = 0; i < form->fields.count; i++)
        instruction.operands[i] = operands[i].value;
    Position at = position_at(e->target->machine, e->address, form->length);
    Verdict verdict = instruction_encode(&instruction, at, cells);
    if (verdict.fit != FIT_CONDITION && verdict.fit != FIT_CARVED)
        return;
    diag_error(e->compiler->diags, span, "the compiler cannot use `%s` here: %s", form->mnemonic,
               verdict_explain(e->arena, verdict, &instruction, at));
    diag_note(e->compiler->diags, e->target->convention->span,
              "leave the registers that it refuses out of the convention");
    e->has_failed = true;
}

static void put_move(Emitter *e, const Step *copy) {
    Step move = e->compiler->move;
    EACH_OPERAND (i, move.reads)
        move.operands[i] = is_virtual((Reg)move.operands[i]) ? copy->operands[1] : move.operands[i];
    move.operands[move.rule->result] = copy->operands[0];
    put_instruction(e, move.rule, move.operands, copy->span);
}

static void put_delay_slot(Emitter *e, Span span) {
    const Step *filler = e->filler;
    e->filler = NULL;
    if (filler)
        put_rule(e, filler);
    else if (e->target->nop)
        put_instruction(e, e->target->nop, NULL, span);
    else
        put_move(e, &(Step){.span = span});
}

CodeOperand *put_instruction(Emitter *e, const Rule *rule, const int64_t *values, Span span) {
    const Form *form = rule->form;
    CodeOperand *operands = NEW_ARRAY(e->operand_arena, CodeOperand, form->fields.count);
    for (size_t i = 0; i < form->fields.count; i++) {
        const Operand *operand = &rule->operands[i];
        operands[i].value = operand->repeats_result ? operand->choice->codes[values[rule->result]]
                            : operand->is_fixed     ? operand->code
                            : operand->choice       ? operand->choice->codes[values[i]]
                                                    : values[i];
    }
    bool has_address = rule->destination || e->stations.items[e->station].step->reference;
    if (form_has_exceptions(form) && !has_address)
        check_allowed(e, form, operands, span);
    put_line(e, (CodeLine){CODE_INSTRUCTION, span, .form = form, .operands = operands});
    e->address += (uint64_t)form->length;
    if (form->has_delay_slot)
        put_delay_slot(e, span);
    return operands;
}

// Offsets have a sign. With short addresses, one that seems to lead far before its symbol may lead
// to the far half of a large array.
static bool may_wrap(const Emitter *e, int64_t offset) {
    return e->compiler->module->address_bits <= 16 && offset < -UINT8_MAX;
}

static void put_referring(Emitter *e, const Step *step, int label, Span span) {
    CodeOperand *operands = put_instruction(e, step->rule, step->operands, span);
    const Reference *to = step->reference;
    if (!to)
        return;
    operands[to->operand].label = label;
    AddressPart part = to->part;
    if (address_part_is_whole(part) && may_wrap(e, operands[to->operand].value))
        part.bits = (uint8_t)e->compiler->module->address_bits;
    if (!address_part_is_whole(part))
        operands[to->operand].part = arena_copy(e->operand_arena, &part, sizeof part);
}

void put_rule(Emitter *e, const Step *step) {
    const Reference *to = step->reference;
    if (step->kind == STEP_COPY)
        put_move(e, step);
    else
        put_referring(e, step,
                      !to          ? 0
                      : to->symbol ? label_of(e, to->symbol)
                                   : to->table->label,
                      step->span);
}

void put_label_loader(Emitter *e, int label, Span span) {
    EACH (step, e->compiler->label_loader)
        put_referring(e, step, label, span);
}
