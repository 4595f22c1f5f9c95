#include "asm/code_text.h"

enum { LONGEST_COMMENT = 72, PART_SAMPLES = 64 };

// ---- Names

// A mnemonic can also be a label in most dialects, and then a public name is best left as it is.
static bool is_reserved(const Assembler *as, const char *name, bool is_shared) {
    const Keyword *keyword = words_find_keyword(&as->words, text_of(name));
    return keyword && (!is_shared || !keyword->instructions || keyword->memberships.count ||
                       keyword->prefix_operator || keyword->alias ||
                       as->dialect->labels_differ_from_mnemonics);
}

static char *plain_name(Arena *arena, const char *name) {
    char *plain = text_join(arena, is_digit(*name) || !*name ? "_" : "", name);
    for (char *c = plain; *c; c++)
        *c = is_name_char(*c) ? *c : '_';
    return plain;
}

// `taken` has, for each name, the last number that was put behind it.
static const char *free_name(const Assembler *as, Map *taken, const CodeLabel *label, int number) {
    Arena *arena = as->arena;
    const char *stem =
        label->name ? plain_name(arena, label->name) : arena_printf(arena, "at_%d", number);
    int *copies = NULL;
    for (const char *name = stem;;) {
        Text key =
            text_of(as->dialect->labels_ignore_case ? text_lower(arena, text_of(name)) : name);
        int *known = map_get(taken, key);
        if (!known)
            map_put(arena, taken, key, CLONE(arena, int, 1));
        if (!known && !is_reserved(as, name, label->linkage != CODE_PRIVATE))
            return name;
        copies = copies ? copies : map_get(taken, key);
        name = arena_printf(arena, "%s_%d", stem, ++*copies);
    }
}

CodePrinter code_printer(Assembler *as, const Code *code, Writer *out) {
    use_dialect(as, as->dialect);
    CodePrinter p = {as, code, out, NEW_ARRAY(as->arena, const char *, code->labels.count),
                     NEW_ARRAY(as->arena, const Choice *, as->machine->forms.count)};
    Map taken = {0};
    for (int is_private = 0; is_private <= 1; is_private++)
        for (size_t i = 0; i < code->labels.count; i++)
            if ((code->labels.items[i].linkage == CODE_PRIVATE) == is_private)
                p.names[i] = free_name(as, &taken, &code->labels.items[i], (int)i + 1);
    return p;
}

// ---- Operands

// The dialect's own name for the part, such as `%hi`, or NULL.
static const char *operator_name(const Assembler *as, AddressPart part) {
    EACH (candidate, as->dialect->operators) {
        bool agrees = !candidate->is_loose && !candidate->is_relative && !candidate->is_paired &&
                      !candidate->is_indirect;
        uint64_t seed = 0;
        for (int i = 0; i < PART_SAMPLES && agrees; i++) {
            uint64_t address = random_next(&seed) & bit_mask(as->machine->pc_bits);
            agrees = (int64_t)ir_evaluate(candidate->value, &address) ==
                     address_part_of(part, (int64_t)address);
        }
        if (agrees)
            return candidate->name;
    }
    return NULL;
}

static void print_sum(const CodePrinter *p, const CodeOperand *operand) {
    write_string(p->out, p->names[operand->label - 1]);
    if (operand->origin)
        write_format(p->out, "-%s", p->names[operand->origin - 1]);
    write_string(p->out, operand->value > 0 ? "+" : "");
    if (operand->value)
        write_signed(p->out, operand->value);
}

// Each operation has brackets, since dialects rank them differently.
static void print_part(const CodePrinter *p, const CodeOperand *operand) {
    AddressPart part = *operand->part;
    uint64_t sign = part.is_signed && part.bits ? (uint64_t)1 << (part.bits - 1) : 0;
    const struct {
        const char *mark;
        uint64_t number;
    } steps[] = {{"+", part.rounding},
                 {">>", part.shift},
                 {"&", bit_mask(part.bits)},
                 {"^", sign},
                 {"-", sign}};
    for (size_t i = 0; i < COUNT(steps); i++)
        write_string(p->out, steps[i].number ? "(" : "");
    print_sum(p, operand);
    for (size_t i = 0; i < COUNT(steps); i++)
        if (steps[i].number) {
            write_format(p->out, ")%s", steps[i].mark);
            write_unsigned(p->out, steps[i].number);
        }
}

static void print_address(const CodePrinter *p, const CodeOperand *operand, bool is_enclosed) {
    const char *name = operand->part ? operator_name(p->as, *operand->part) : NULL;
    is_enclosed |= name != NULL;
    if (is_enclosed)
        write_format(p->out, "%s(", name ? name : "");
    if (operand->part && !name)
        print_part(p, operand);
    else
        print_sum(p, operand);
    write_string(p->out, is_enclosed ? ")" : "");
}

// ---- Instructions

// Lexes the instruction with numbers for its addresses.
static AsmTokens sample_tokens(const CodePrinter *p, const CodeLine *line) {
    Assembler *as = p->as;
    Instruction sample = {line->form};
    for (size_t i = 0; i < line->form->fields.count; i++)
        sample.operands[i] = line->operands[i].label ? 0 : line->operands[i].value;
    Writer text = writer_in_memory(as->arena);
    instruction_write(&text, as->dialect, &sample, 0, NULL);
    TextCursor cursor = cursor_over(text_of(writer_string(&text)), 1);
    AsmTokens tokens = {0};
    lex_statement(&as->syntax->lexer, &cursor, &tokens);
    return tokens;
}

// Whether the assembler might take another form for the same text.
static bool needs_force(const CodePrinter *p, const CodeLine *line) {
    const Form *form = line->form;
    const Choice **rivals = &p->rivals[form->index];
    for (size_t i = 0; i < form->fields.count; i++) {
        Taken takes = form->fields.items[i].type->takes;
        if (takes != TAKES_ANY && (takes == TAKES_LABEL) == !line->operands[i].label)
            return true;
    }
    if (*rivals && (*rivals)->options.items->recipe->length == form->length)
        return false;
    uint64_t cells[MAX_EXPANSION_CELLS];
    const Option *option = encode_alone(p->as, sample_tokens(p, line).items, 0, 0, cells, rivals);
    if (!*rivals || (*rivals)->options.items->recipe->length == form->length)
        return false;
    for (size_t i = 0; i < form->fields.count; i++)
        if (line->operands[i].label)
            return true;
    return !option || option->recipe->length != form->length;
}

static void print_instruction(const CodePrinter *p, const CodeLine *line) {
    const Dialect *dialect = p->as->dialect;
    const Spelling *parts = &line->form->spellings.items[0];
    write_string(p->out, "    ");
    if (needs_force(p, line))
        write_format(p->out, ".force %d ", line->form->length);
    EACH (part, *parts) {
        dialect_write_literal(p->out, dialect, part->text, part == parts->items);
        if (part->field < 0)
            break;
        const CodeOperand *operand = &line->operands[part->field];
        const OperandType *type = line->form->fields.items[part->field].type;
        Text before = text_trim(text_of(part->text));
        bool follows_sign = before.length && strchr("+-", before.start[before.length - 1]);
        if (!operand->label) {
            operand_write(p->out, dialect, type, operand->value);
            continue;
        }
        write_string(p->out, type->shows_sign ? "+" : "");
        print_address(p, operand, follows_sign || type->shows_sign);
    }
}

// ---- Directives

// By the dialect's own name for it, if it has one.
static void print_directive(const CodePrinter *p, const char *name) {
    const char *spelling = name;
    EACH (alias, p->as->dialect->directives) {
        if (text_is(text_trim(sources_text(p->as->diags->sources, alias->meaning)), name)) {
            spelling = alias->name;
            break;
        }
        if (strcmp(name, ".org") == 0 && strcmp(alias->name, name) == 0)
            spelling = ".origin";
    }
    write_format(p->out, "    %s ", spelling);
}

static void print_data(const CodePrinter *p, const CodeLine *line) {
    char name[8] = {'.', 'd', (char)('0' + line->bits / 10), (char)('0' + line->bits % 10)};
    if (line->bits < 10)
        memmove(name + 2, name + 3, 2);
    print_directive(p, line->bits == 8 ? ".byte" : name);
    for (int i = 0; i < line->count; i++) {
        write_string(p->out, i ? ", " : "");
        if (line->operands[i].label)
            print_address(p, &line->operands[i], false);
        else
            write_signed(p->out, line->operands[i].value);
    }
}

static void print_number(const CodePrinter *p, const char *directive, uint64_t number) {
    print_directive(p, directive);
    write_unsigned(p->out, number);
}

void print_code_line(CodePrinter *p, const CodeLine *line) {
    switch (line->kind) {
    case CODE_INSTRUCTION: print_instruction(p, line); break;
    case CODE_LABEL: write_format(p->out, "%s:", p->names[line->label - 1]); break;
    case CODE_DATA: print_data(p, line); break;
    case CODE_SECTION:
        print_directive(p, ".section");
        write_format(p->out, "\"%s\"", line->section->name);
        break;
    case CODE_TEXT: write_text(p->out, sources_text(p->as->diags->sources, line->span)); break;
    case CODE_ORIGIN:
        print_directive(p, ".org");
        dialect_write_hex(p->out, p->as->dialect, line->number, 4);
        break;
    case CODE_ALIGN: print_number(p, ".p2align", (uint64_t)__builtin_ctzll(line->number)); break;
    case CODE_ZEROS: print_number(p, ".fill", line->number); break;
    case CODE_RESERVE: print_number(p, ".res", line->number); break;
    }
}

bool print_source_comment(CodePrinter *p, const CodeLine *line) {
    if (line->kind != CODE_INSTRUCTION || !line->span.length)
        return false;
    Text source = text_trim(sources_locate(p->as->diags->sources, line->span).line_text);
    if (source.start == p->commented || !source.length)
        return false;
    p->commented = source.start;
    write_format(p->out, "%s ", p->as->dialect->comment_marks.items[0]);
    for (size_t at = 0; at < MIN(source.length, LONGEST_COMMENT);) {
        size_t blank = blank_length(source.start + at);
        if (!blank && (source.start[at] < ' ' || source.start[at] > '~'))
            break;
        write_char(p->out, blank ? ' ' : source.start[at]);
        at += MAX(blank, 1);
    }
    return true;
}

static void print_linkages(const CodePrinter *p) {
    for (size_t i = 0; i < p->code->labels.count; i++) {
        CodeLinkage linkage = p->code->labels.items[i].linkage;
        if (linkage == CODE_PRIVATE)
            continue;
        print_directive(p, linkage == CODE_WEAK ? ".weak" : ".global");
        write_format(p->out, "%s\n", p->names[i]);
    }
    if (!p->code->entry)
        return;
    print_directive(p, ".entry");
    write_format(p->out, "%s\n", p->names[p->code->entry - 1]);
}

void write_code(Arena *scratch, Diags *diags, const Machine *machine, const Dialect *dialect,
                const Code *code, Writer *out) {
    Assembler as;
    AsmOptions options = {0};
    assembler_open(&as, scratch, diags, machine, &options);
    as.dialect = dialect;
    CodePrinter p = code_printer(&as, code, out);
    const Memory *memory = machine->code;
    print_linkages(&p);
    EACH (line, code->lines) {
        if (line->kind == CODE_SECTION && line->section->memory != memory) {
            memory = line->section->memory;
            print_directive(&p, ".memory");
            write_format(out, "%s\n", memory->cells.name);
        }
        if (print_source_comment(&p, line))
            write_char(out, '\n');
        print_code_line(&p, line);
        write_char(out, '\n');
    }
    arena_free(as.arena);
}
