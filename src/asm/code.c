// Assembles what a compiler made.
#include "asm/code_text.h"

typedef struct {
    AddressPart part;
    PrefixOperator function;
} PartOperator;

typedef struct {
    Assembler *as;
    const Code *code;
    Symbol **labels;
    VEC(const PartOperator *) operators;
    CodePrinter printer; // for a listing
} CodeReader;

static const IrExpr *with_constant(Arena *arena, IrOp op, const IrExpr *e, uint64_t constant) {
    return ir_binary(arena, op, e, ir_const(arena, IR_MAX_BITS, constant));
}

// As one operator, so that a relocation has the whole address for its target.
static const PrefixOperator *operator_for(CodeReader *r, AddressPart part) {
    EACH (known, r->operators)
        if (address_parts_agree((*known)->part, part))
            return &(*known)->function;
    Arena *arena = r->as->arena;
    const IrExpr *e =
        with_constant(arena, IR_ADD, patch_parameter(arena, PATCH_TARGET), part.rounding);
    e = with_constant(arena, IR_ASHR, e, part.shift);
    if (part.bits)
        e = ir_resize(arena, ir_resize(arena, e, part.bits, false), IR_MAX_BITS, part.is_signed);
    PUSH(arena, r->operators, CLONE(arena, PartOperator, part, {"", e}));
    return &LAST(r->operators)->function;
}

static void push_label(const CodeReader *r, int label, Binary operation, Span span) {
    Symbol *symbol = r->labels[label - 1];
    symbol->span = symbol->span.offset ? symbol->span : span;
    push_term(r->as, (Term){TERM_SYMBOL, .symbol = symbol}, span);
    push_term(r->as, (Term){TERM_BINARY, .binary = operation}, span);
}

static TermRange push_operands(CodeReader *r, const CodeOperand *operands, size_t count,
                               Span span) {
    Assembler *as = r->as;
    uint32_t first = (uint32_t)as->terms.count;
    for (const CodeOperand *operand = operands; operand < operands + count; operand++) {
        push_number(as, operand->value, NO_MEMORY, span);
        if (operand->label)
            push_label(r, operand->label, BINARY_ADD, span);
        if (operand->origin)
            push_label(r, operand->origin, BINARY_SUB, span);
        if (operand->part)
            push_term(as, (Term){TERM_PREFIX, .prefix = operator_for(r, *operand->part)}, span);
    }
    return (TermRange){first, (uint32_t)as->terms.count - first};
}

static void read_text(Assembler *as, Span text) {
    use_dialect(as, as->dialect);
    assemble_text(as, text);
}

static void read_line(CodeReader *r, const CodeLine *line) {
    Assembler *as = r->as;
    switch (line->kind) {
    case CODE_INSTRUCTION:
        assemble_instruction(as, choice_of_form(as, line->form),
                             push_operands(r, line->operands, line->form->fields.count, line->span),
                             line->span);
        break;
    case CODE_LABEL:
        place_label(as, r->labels[line->label - 1], line->span);
        r->labels[line->label - 1]->size = code_label(r->code, line->label)->size;
        break;
    case CODE_DATA:
        for (int i = 0; i < line->count; i++)
            add_value(as, line->bits, push_operands(r, &line->operands[i], 1, line->span),
                      line->span);
        break;
    case CODE_SECTION:
        enter_memory(as, line->section->memory);
        enter_section(as, line->section->name, line->span);
        break;
    case CODE_TEXT: read_text(as, line->span); break;
    case CODE_ORIGIN: add_known_gap(as, GAP_ORG, line->number, (GapCause){line->span}); break;
    case CODE_ALIGN: add_alignment(as, line->number, (GapCause){line->span}); break;
    case CODE_ZEROS: add_known_gap(as, GAP_FILL, line->number, (GapCause){line->span}); break;
    case CODE_RESERVE: add_known_gap(as, GAP_RESERVE, line->number, (GapCause){line->span}); break;
    }
}

static const char *take_text(Writer *text) {
    const char *copy = text_copy(text->arena, (Text){text->buffer.items, text->buffer.count});
    text->buffer.count = 0;
    return copy;
}

static void read_with_row(CodeReader *r, const CodeLine *line) {
    Assembler *as = r->as;
    Row row = {line->span, .start = current_spot(as), .end = current_spot(as)};
    if (as->options->listing && print_source_comment(&r->printer, line)) {
        row.text = take_text(r->printer.out);
        PUSH(as->arena, as->rows, row);
    }
    read_line(r, line);
    row.end = current_spot(as);
    row.shows_address = line->kind == CODE_LABEL;
    if (as->options->listing) {
        print_code_line(&r->printer, line);
        row.text = take_text(r->printer.out);
    } else if (line->kind != CODE_INSTRUCTION) {
        return;
    }
    row.start = line->kind == CODE_SECTION ? row.end : row.start;
    PUSH(as->arena, as->rows, row);
}

static Symbol *symbol_of(Assembler *as, const CodeLabel *label) {
    Symbol *symbol = new_symbol(as, label->name ? word_new(as->arena, text_of(label->name)) : NULL);
    symbol->is_local = !label->name;
    symbol->is_declared_private = label->linkage == CODE_PRIVATE;
    symbol->is_global = label->linkage != CODE_PRIVATE;
    symbol->is_weak = label->linkage == CODE_WEAK;
    return symbol;
}

void assemble_code(Assembler *as, const Code *code) {
    CodeReader r = {as, code, NEW_ARRAY(as->arena, Symbol *, code->labels.count)};
    Writer text = writer_in_memory(as->arena);
    if (as->options->listing)
        r.printer = code_printer(as, code, &text);
    for (size_t i = 0; i < code->labels.count; i++)
        r.labels[i] = symbol_of(as, &code->labels.items[i]);
    as->section = as->sections.items;
    as->context = 0;
    EACH (line, code->lines) {
        as->has_failed = false;
        if (as->options->listing || as->options->keeps_lines)
            read_with_row(&r, line);
        else
            read_line(&r, line);
    }
    if (code->entry)
        as->entry.terms = push_operands(&r, &(CodeOperand){0, code->entry}, 1, (Span){0});
    for (size_t i = 0; i < code->labels.count; i++)
        if (r.labels[i]->is_global)
            share_symbol(as, r.labels[i]);
    as->code = code;
    as->code_labels = r.labels;
}
