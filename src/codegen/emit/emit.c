// Writes the laid-out routines as Code. Each jump, branch and call starts in its
// cheapest form, and takes a longer one for as long as its label is out of reach.
#include <inttypes.h>

#include "codegen/compiler.h"
#include "codegen/target/pattern.h"

enum { LONGEST_COMMENT = 72 };

// An instruction that goes to a label.
typedef struct {
    Step *step;
    const Rule *rule;
    CodeOperand *operand;
    uint64_t address;
} Transfer;

typedef struct {
    Compiler *compiler;
    const Target *target;
    Arena *arena;
    Code *code;
    Map names;           // of the labels, in lower case
    size_t fixed_labels; // the others are made anew in each pass

    uint64_t address;
    VEC(uint64_t) label_addresses; // from label 1
    VEC(Transfer) transfers;
    Span commented;
    bool has_failed;
} Emitter;

static int add_label(Emitter *e, const char *name) {
    PUSH(e->arena, e->code->label_names, name);
    PUSH(e->compiler->arena, e->label_addresses, 0);
    return (int)e->code->label_names.count;
}

static int numbered_label(Emitter *e) {
    return add_label(e, arena_printf(e->arena, "at_%zu", e->code->label_names.count + 1));
}

static int function_label(Emitter *e, const char *function) {
    Arena *arena = e->compiler->arena;
    const char *name = arena_printf(e->arena, "fn_%s", function);
    for (int copy = 2; map_get(&e->names, text_of(text_lower(arena, text_of(name)))); copy++)
        name = arena_printf(e->arena, "fn_%s_%d", function, copy);
    map_put(arena, &e->names, text_of(text_lower(arena, text_of(name))), name);
    return add_label(e, name);
}

static void put_label(Emitter *e, int label, Span span) {
    e->label_addresses.items[label - 1] = e->address;
    PUSH(e->arena, e->code->lines, (CodeLine){CODE_LABEL, span, .label = label});
}

// Quotes the start of the source that the next instructions come from.
static void put_comment(Emitter *e, Span span) {
    if (span.offset == e->commented.offset || !span.length)
        return;
    e->commented = span;
    Text source = sources_text(e->compiler->diags->sources, span);
    char *comment = arena_alloc(e->arena, MIN(source.length, LONGEST_COMMENT) + 1);
    for (size_t at = 0, length = 0; at < source.length && length < LONGEST_COMMENT;) {
        size_t blank = blank_length(source.start + at);
        if (!blank && (source.start[at] < ' ' || source.start[at] > '~'))
            break;
        comment[length++] = blank ? ' ' : source.start[at];
        at += MAX(blank, 1);
    }
    PUSH(e->arena, e->code->lines, (CodeLine){CODE_COMMENT, span, .comment = comment});
}

// A description may forbid some registers or pairs of them, which selection cannot know of.
static void check_allowed(Emitter *e, const Form *form, const CodeOperand *operands, Span span) {
    Instruction instruction = {form};
    uint64_t cells[MAX_FORM_CELLS];
    for (size_t i = 0; i < form->fields.count; i++)
        instruction.operands[i] = operands[i].value;
    Position at = position_at(e->target->machine, e->address, form->length);
    Verdict verdict = instruction_encode(&instruction, at, cells);
    if (verdict.fit == FIT_OK)
        return;
    diag_error(e->compiler->diags, span, "the compiler cannot use `%s` here: %s", form->mnemonic,
               verdict_explain(e->arena, verdict, &instruction, at));
    diag_note(e->compiler->diags, e->target->convention->span,
              "leave the registers that it refuses out of the convention");
    e->has_failed = true;
}

static CodeOperand *put_instruction(Emitter *e, const Rule *rule, const int64_t *values,
                                    Span span) {
    const Form *form = rule->form;
    CodeOperand *operands = NEW_ARRAY(e->arena, CodeOperand, form->fields.count);
    for (size_t i = 0; i < form->fields.count; i++) {
        const RegisterChoice *choice = rule->operands[i].choice;
        operands[i].value = choice ? choice->codes[values[i]] : values[i];
    }
    if (form_has_exceptions(form) && !rule->destination)
        check_allowed(e, form, operands, span);
    put_comment(e, span);
    PUSH(e->arena, e->code->lines,
         (CodeLine){CODE_INSTRUCTION, span, .form = form, .operands = operands});
    e->address += (uint64_t)form->length;
    return operands;
}

static void put_transfer(Emitter *e, Step *step, const Rule *rule, const int64_t *values,
                         int label) {
    uint64_t address = e->address;
    CodeOperand *operand = put_instruction(e, rule, values, step->span) + rule->destination_operand;
    *operand = (CodeOperand){0, label};
    PUSH(e->compiler->arena, e->transfers, (Transfer){step, rule, operand, address});
}

// A jump or a call, in the form numbered `reach`.
static void put_jump(Emitter *e, Step *step, const Rules *rules, int reach, int label) {
    if ((size_t)reach >= rules->count) {
        report_lack(e->compiler, step->span,
                    !rules->count ? "jumps to a label, whatever the flags and registers hold"
                    : step->kind == STEP_CALL ? "calls as far as this program needs"
                                              : "jumps as far as this program needs");
        e->has_failed = true;
        return;
    }
    const Rule *rule = rules->items[reach];
    int64_t values[MAX_OPERANDS] = {0};
    if (rule->result >= 0)
        values[rule->result] = step->kind == STEP_CALL ? REG_LINK : REG_ZERO;
    put_transfer(e, step, rule, values, label);
}

static void put_branch(Emitter *e, Step *step) {
    const Rules *jumps = &e->target->jumps;
    int label = step->block->label;
    if (!step->rule->destination) { // it skips the jump
        put_instruction(e, step->rule, step->operands, step->span);
        put_jump(e, step, jumps, step->reach, label);
        return;
    }
    if (!step->reach) {
        put_transfer(e, step, step->rule, step->operands, label);
        return;
    }
    int past = numbered_label(e);
    if (step->opposite && step->opposite->destination) {
        put_transfer(e, step, step->opposite, step->operands, past);
    } else {
        int near = numbered_label(e);
        put_transfer(e, step, step->rule, step->operands, near);
        put_jump(e, step, jumps, step->reach - 1, past);
        put_label(e, near, step->span);
    }
    put_jump(e, step, jumps, step->reach - 1, label);
    put_label(e, past, step->span);
}

static void put_move(Emitter *e, const Step *copy) {
    Step move = e->compiler->move;
    EACH_OPERAND (i, move.reads)
        move.operands[i] = is_virtual((Reg)move.operands[i]) ? copy->operands[1] : move.operands[i];
    move.operands[move.rule->result] = copy->operands[0];
    put_instruction(e, move.rule, move.operands, copy->span);
}

static void put_step(Emitter *e, Step *step, Span routine_span) {
    switch (step->kind) {
    case STEP_LABEL:
        if (step->block->is_destination)
            put_label(e, step->block->label, step->span.offset ? step->span : routine_span);
        break;
    case STEP_JUMP: put_jump(e, step, &e->target->jumps, step->reach, step->block->label); break;
    case STEP_CALL:
        put_jump(e, step, &e->target->calls, step->reach, step->call->callee->label);
        break;
    case STEP_BRANCH: put_branch(e, step); break;
    case STEP_COPY: put_move(e, step); break;
    default: put_instruction(e, step->rule, step->operands, step->span); break;
    }
}

// Whether the operand can stand for its label. If the semantics work out the
// address, as in `PC += offset`, the operand becomes the number for that.
static bool reaches(const Emitter *e, const Transfer *transfer) {
    const Rule *rule = transfer->rule;
    const Field *field = &rule->form->fields.items[rule->destination_operand];
    uint64_t address = e->label_addresses.items[transfer->operand->label - 1], stored;
    Position at = position_at(e->target->machine, transfer->address, rule->form->length);
    uint64_t inputs[INPUT_COUNT] = {at.here, at.next};
    int input = INPUT_OPERANDS + rule->destination_operand;
    // Code that outgrows the program counter is refused later, for its size.
    if (address > bit_mask(e->target->machine->pc_bits) || at.here > at.next)
        return true;
    if (!pattern_solve(rule->destination, address, input, inputs))
        return false;
    if (inputs[input] == address && pattern_reads_only(rule->destination, input_set(input)))
        return field_store(field, address, at, &stored) == FIT_OK;
    transfer->operand->label = 0;
    return field_operand_for(field, inputs[input], &transfer->operand->value);
}

static uint64_t origin_of(const Machine *machine) {
    return machine->sections.items[0].address;
}

// Whether every label was in reach.
static bool put_all(Emitter *e) {
    e->code->lines.count = e->transfers.count = 0;
    e->code->label_names.count = e->label_addresses.count = e->fixed_labels;
    e->address = origin_of(e->target->machine);
    e->commented = (Span){0};
    EACH (item, e->compiler->routines) {
        Routine *routine = *item;
        put_label(e, routine->label, routine->function->symbol->span);
        LAST(e->code->lines).starts_function = true;
        EACH (step, routine->code)
            put_step(e, step, routine->function->symbol->span);
    }
    // If the program is too large, no longer jump would help.
    if (e->has_failed || e->address > e->target->machine->code->cells.count)
        return true;
    const Step *lengthened = NULL;
    EACH (transfer, e->transfers)
        if (transfer->step != lengthened && !reaches(e, transfer)) {
            transfer->step->reach++;
            lengthened = transfer->step;
        }
    return !lengthened;
}

// Where code shares a memory with the globals or the stack, it must stop short of them.
static bool check_room(const Emitter *e) {
    const Compiler *c = e->compiler;
    const Convention *convention = e->target->convention;
    const Memory *memory = e->target->machine->code;
    uint64_t origin = origin_of(e->target->machine), limit = memory->cells.count;
    const char *where = "";
    if (memory == convention->memory && c->data_end > MAX(origin, convention->first_global)) {
        limit = MAX(origin, convention->first_global);
        where = " before the globals";
    }
    uint64_t stack = convention->stack_start + e->target->stack.edge;
    if (memory == convention->memory && stack > origin && stack < limit) {
        limit = stack;
        where = " before the stack";
    }
    if (e->address <= limit)
        return true;
    diag_error(c->diags, c->module->entry->span,
               "`%s` holds %" PRIu64 " cells of code%s; the program needs %" PRIu64,
               memory->cells.name, limit - origin, where, e->address - origin);
    return false;
}

const Code *emit_code(Compiler *c, Arena *arena) {
    Emitter e = {c, c->target, arena, NEW(arena, Code)};
    EACH (routine, c->routines) {
        (*routine)->label = function_label(&e, (*routine)->function->symbol->name);
        EACH (step, (*routine)->code)
            if (step->kind == STEP_LABEL && step->block->is_destination)
                step->block->label = numbered_label(&e);
    }
    e.fixed_labels = e.code->label_names.count;
    while (!put_all(&e)) {
    }
    return !e.has_failed && check_room(&e) ? e.code : NULL;
}
