// Tells statements apart: labels, constants, directives, macros and instructions.
#include "asm/input.h"

static bool is_label(const AsmToken *token) {
    return (token->kind == ASM_WORD || token->kind == ASM_NUMBER) && is_mark(token + 1, ':') &&
           !((is_mark(token + 2, '=') || is_mark(token + 2, ':')) && !token[2].follows_blank);
}

// In `bne :+` the colon belongs to the operand.
static bool is_operand_colon(const AsmToken *colon) {
    return colon->follows_blank && (is_mark(colon + 1, '+') || is_mark(colon + 1, '-'));
}

const AsmToken *after_labels(const AsmToken *token) {
    while (is_label(token) && !is_operand_colon(token + 1))
        token += 2;
    return token;
}

// A word at the very start of a line that can be nothing else.
static bool is_bare_label(const AsmToken *token) {
    if (token->kind != ASM_WORD || token->follows_blank || token->word->is_macro ||
        directive_of(token) || starts_instruction(token))
        return false;
    const Directive *directive = directive_of(token + 1);
    return !is_mark(token + 1, ':') && !is_mark(token + 1, '=') &&
           !(directive && directive->role == ROLE_DEFINES);
}

// Takes the labels, unless the line is an instruction with a colon in it.
static bool take_labels(Assembler *as) {
    const AsmToken *first = as->at, *rest = after_labels(first);
    if ((rest > first || is_mark(first, ':')) && starts_instruction(first) &&
        try_instruction(as, 0, false))
        return false;
    for (; as->at < rest; as->at += 2)
        define_label(as, as->at);
    if (as->dialect->labels_need_no_colon && is_bare_label(first))
        define_label(as, as->at++);
    if (take_mark(as, ':'))
        place_label(as, unnamed_label(as, as->unnamed_count++), first->span);
    as->has_failed = false;
    if (as->at > first)
        as->pair.mnemonic = NULL;
    return as->at > first;
}

// `name = value`, `name := value`, or a name before a directive that defines one.
static bool try_definition(Assembler *as) {
    const AsmToken *name = as->at, *sign = name + 1 + is_mark(name + 1, ':');
    bool is_assignment = is_mark(sign, '=');
    const Directive *directive = sign->keyword && !name->word->is_macro ? directive_of(sign) : NULL;
    if (!is_assignment &&
        !(directive && directive->role == ROLE_DEFINES && !starts_instruction(name)))
        return false;
    if (try_instruction(as, 0, starts_instruction(name) && !name->keyword->instructions) ||
        as->has_failed)
        return true;
    as->at = sign + 1;
    define_constant(as, name, directive && directive->variant);
    return true;
}

static void assemble_operation(Assembler *as) {
    const AsmToken *first = as->at;
    if (first->kind == ASM_END ||
        (first->kind == ASM_WORD && first[1].kind != ASM_END && try_definition(as)))
        return;
    const Directive *directive = directive_of(first);
    if (first->kind == ASM_WORD && first->word->is_macro)
        expand_macro(as, macro_of(as, first->word));
    else if (directive)
        run_directive(as, directive);
    else
        try_instruction(as, 0, true);
    if (as->at->kind != ASM_END)
        asm_expected(as, as->at, "the end of the line");
}

static Row open_row(Assembler *as) {
    Row row = {span_join(as->at->span, LAST(as->line).span), .start = current_spot(as),
               .depth = as->input->expansion_depth};
    if (!row.depth || !as->options->listing)
        return row;
    Writer text = writer_in_memory(as->arena);
    EACH (token, as->line) {
        if (token->follows_blank && token->kind != ASM_END && token > as->line.items)
            write_char(&text, ' ');
        token_write(&text, token);
    }
    row.text = writer_string(&text);
    return row;
}

// Most lines are, and they need none of the other tests.
static bool is_plain_instruction(const AsmToken *first) {
    const Keyword *keyword = first->keyword;
    return first->kind == ASM_WORD && keyword && keyword->instructions && !keyword->alias &&
           !first->word->is_macro && !is_mark(first + 1, ':') && !is_mark(first + 1, '=');
}

static void follow_conditionals(Assembler *as) {
    as->at = after_labels(as->at);
    const Directive *directive = directive_of(as->at);
    if (directive && directive->role == ROLE_CONDITIONAL)
        run_directive(as, directive);
}

// Compilers also declare and define symbols after they have entered such a section.
static void assemble_unloaded(Assembler *as) {
    const AsmToken *first = as->at = after_labels(as->at);
    const Directive *directive = directive_of(first);
    if (directive
            ? directive->role != ROLE_PLAIN
            : first->kind == ASM_WORD && (first->word->is_macro ||
                                          (is_mark(first + 1, '=') && !starts_instruction(first))))
        assemble_operation(as);
}

static void assemble_statement(Assembler *as) {
    as->has_failed = false;
    if (!is_active(as) || as->skips_section) {
        (is_active(as) ? assemble_unloaded : follow_conditionals)(as);
        return;
    }
    if (!as->keeps_rows && is_plain_instruction(as->at)) {
        try_instruction(as, 0, true);
        return;
    }
    if (!as->keeps_rows) {
        take_labels(as);
        assemble_operation(as);
        return;
    }
    Row row = open_row(as);
    if (as->inquiry)
        inquire_before(as, row.span);
    as->has_own_instruction = false;
    row.shows_address = take_labels(as);
    assemble_operation(as);
    row.is_bytecode = as->has_own_instruction;
    row.end = current_spot(as);
    if (as->inquiry)
        inquire_after(as, &row);
    if (as->options->listing || memcmp(&row.start, &row.end, sizeof row.end) != 0)
        PUSH(as->arena, as->rows, row);
}

void assemble_text(Assembler *as, Span text) {
    push_input(as, text, NULL)->cursor =
        cursor_over(sources_text(as->diags->sources, text), text.offset);
    while (read_statement(as))
        assemble_statement(as);
}

static void make_padding(Assembler *as) {
    Span text = as->dialect->padding;
    TextCursor cursor = cursor_over(sources_text(as->diags->sources, text), text.offset);
    AsmTokens tokens = {0};
    lex_statement(&as->syntax->lexer, &cursor, &tokens);
    uint64_t cells[MAX_EXPANSION_CELLS];
    const Option *option = encode_alone(as, tokens.items, 0, 0, cells, &(const Choice *){0});
    if (!option)
        diag_error(as->diags, text, "this is not an instruction");
    as->padding = (Cells){as->machine->code->cells.bits};
    for (int i = 0; option && i < option->recipe->length; i++)
        cells_append_repeated(as->arena, &as->padding, cells[i], 1);
}

void use_dialect(Assembler *as, const Dialect *dialect) {
    if (as->syntax && as->dialect == dialect)
        return;
    as->dialect = dialect;
    as->syntax = syntax_build(as->arena, as->machine, dialect, &as->words);
    add_directives(as);
    if (dialect->padding.offset)
        make_padding(as);
}

// Where operands are printed as `r5`, such names are constants.
static void define_marked_numbers(Assembler *as) {
    enum { MOST_NAMES = 4096 };
    const OperandType *latest = NULL;
    EACH (form, as->machine->forms)
        EACH (field, (*form)->fields) {
            const OperandType *type = field->type;
            if (!type->mark || type == latest)
                continue;
            latest = type;
            for (int n = 0; n <= MIN(type->value_max, MOST_NAMES); n++) {
                Text name = text_of(arena_printf(as->arena, "%s%d", type->mark, n));
                Symbol *symbol = symbol_for(as, words_intern(&as->words, name));
                symbol->state = SYMBOL_NUMBER;
                symbol->number = n;
                symbol->is_synonym = true;
            }
        }
}

void assembler_open(Assembler *as, Arena *arena, Diags *diags, const Machine *machine,
                    const AsmOptions *options) {
    Arena *own = arena_child(arena);
    *as = (Assembler){own,
                      arena,
                      diags,
                      machine,
                      options,
                      machine->dialects.items[0],
                      .recipes = NEW_ARRAY(own, PseudoRecipes, machine->pseudos.count),
                      .name = writer_in_memory(own),
                      .earlier_errors = diags->errors,
                      .stamp = 1};
    words_open(&as->words, own);
    RESERVE(own, as->terms, MAX_OPERANDS);
    if (machine->has_marked_numbers)
        define_marked_numbers(as);
}
