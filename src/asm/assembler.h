// What the parts of the assembler offer each other, file by file.
#pragma once

#include "asm/state.h"

static inline bool has_errors(const Assembler *as) {
    return as->diags->errors > as->earlier_errors;
}

static inline bool is_mark(const AsmToken *token, char mark) {
    return token->mark == mark;
}

static inline bool take_mark(Assembler *as, char mark) {
    return as->at->mark == mark && as->at++;
}

static inline Span span_until_here(const Assembler *as, const AsmToken *first) {
    return as->at > first ? span_join(first->span, as->at[-1].span) : first->span;
}

// messages.c. A statement reports only its first error.
__attribute__((cold)) void asm_error(Assembler *as, Span at, const char *format, ...)
    PRINTF_LIKE(3, 4);
void asm_note_context(Assembler *as);
__attribute__((cold)) void asm_expected(Assembler *as, const AsmToken *found, const char *what);
bool asm_expect_mark(Assembler *as, char mark);
const AsmToken *take_name(Assembler *as); // NULL after an error

static inline bool is_listed(const Symbol *symbol) {
    return symbol->state > SYMBOL_BROKEN && !symbol->is_synonym && !is_digit(*symbol->name->start);
}

// Of a symbol whose value is not known yet.
static inline void note_use(Symbol *symbol, Span use) {
    symbol->is_in_terms = true;
    if (!symbol->span.offset && symbol->state == SYMBOL_UNDEFINED)
        symbol->span = use;
}

// provisions.c
void provide_symbols(Assembler *as);
void record_bounds(Assembler *as, const OpenSection *section, uint64_t end);
bool update_provided_symbols(Assembler *as); // true if one has changed

// symbols.c
Symbol *new_symbol(Assembler *as, const Word *name);
Symbol *unnamed_label(Assembler *as, size_t number);
void place_label(Assembler *as, Symbol *symbol, Span span);
void define_label(Assembler *as, const AsmToken *name);

// Takes an expression as the value of `name`.
void define_constant(Assembler *as, const AsmToken *name, bool is_variable);
void report_undefined(Assembler *as, Symbol *symbol, Span use);
void report_second(Assembler *as, const Symbol *first, Span span);

// scopes.c
bool is_local_name(const Assembler *as, const Word *word);
Word *note_binding(Assembler *as, Word *word); // before it is given a symbol or a macro
Word *intern_written_name(Assembler *as);      // what was written to `name`
Word *holder_of(Assembler *as, Word *word);    // the full name, whose word has the symbol
Symbol *symbol_for(Assembler *as, Word *word); // that a use here means
Symbol *own_symbol(Assembler *as, Word *word); // that a definition here makes
Symbol *outermost_symbol(Assembler *as, Word *word);
Symbol *find_defined(Assembler *as, Word *word); // NULL if there is none so far
void run_scope(Assembler *as, int is_label);
void run_end_scope(Assembler *as, int variant);
void close_scopes(Assembler *as);

// Whether other files see a symbol that this one defines.
static inline bool is_exported(const Assembler *as, const Symbol *symbol) {
    return symbol->is_global || !(as->dialect->labels_are_private || symbol->is_declared_private);
}

// Offers it to the other inputs if it is defined and global, and else seeks it there.
void share_symbol(Assembler *as, Symbol *symbol);

// Ends a file whose labels are its own unless it declares them global.
void close_private_symbols(Assembler *as);
void connect_imports(Assembler *as);

// expression.c. These append terms, and fold what is known.
typedef struct {
    const AsmToken *token;
    const char *expected; // or else:
    const char *problem;
} ParseFailure;

static inline void push_term(Assembler *as, Term term, Span span) {
    term.offset = span.offset;
    term.length = (uint16_t)MIN(span.length, UINT16_MAX);
    PUSH(as->arena, as->terms, term);
}

void push_number(Assembler *as, Wide number, int memory, Span span);

// Gives the token after the expression, or NULL. It stops at `limit`, if that is not NULL.
const AsmToken *parse_terms(Assembler *as, const AsmToken *at, const AsmToken *limit,
                            ParseFailure *failure);

// The same, after a minus sign of the syntax: in `[fp-4+1]`, what is subtracted is 3.
const AsmToken *parse_subtrahend(Assembler *as, const AsmToken *at, const AsmToken *limit,
                                 ParseFailure *failure);
bool take_expression(Assembler *as, TermRange *terms);

// Takes an expression that must be known at this line, and in range.
Wide take_known(Assembler *as, const char *what, Wide min, Wide max);

static inline bool term_is_number(const Term *term) {
    return term->kind <= TERM_NEGATIVE;
}

static inline Span term_span(const Term *term) {
    return (Span){term->offset, term->length};
}

// Field by field: to copy a value that was only just put together stalls the processor.
static inline void read_term(const Term *term, Value *value) {
    value->number = term->kind == TERM_NEGATIVE ? ~(Wide)term->number : term->number;
    value->span = term_span(term);
    value->memory = term->memory;
    value->is_known = true;
    value->is_constant = term->memory == NO_MEMORY;
    value->is_computed = false;
    value->names = NULL;
}

static inline Value term_value(const Term *term) {
    Value value;
    read_term(term, &value);
    return value;
}

// stand_ins.c. The middle two give the symbol that stands in for the operand of such an operator.
void remember_distance(Assembler *as, size_t first_term);
Symbol *paired_distance(Assembler *as, const PrefixOperator *paired, Symbol *label, Span span);
Symbol *table_entry(Assembler *as, const PrefixOperator *indirect, Symbol *target, Span span);
void define_stand_ins(Assembler *as);

// evaluate.c
Value apply_term(const Term *term, Value left, Value right, const char **problem);
Value symbol_value(Assembler *as, Symbol *symbol, Span use);

// Leaves one value for each expression in `terms`, and gives their number.
size_t evaluate_all(Assembler *as, TermRange terms, const Value *arguments, Value *values);
Value evaluate(Assembler *as, TermRange terms);

// strings.c
const char *append_codes(Assembler *as, const AsmToken *string, bool is_mapped, Codes *codes);
const char *take_string(Assembler *as, const char *what);
void run_charmap(Assembler *as, int keeps_others);

// match.c
typedef struct {
    SyntaxNode *node;
    int first_operand;
} Match;

enum { MAX_MATCHES = MAX_OPERANDS / MAX_FIELDS, MAX_EXPECTED = 8 };

typedef struct {
    Match matches[MAX_MATCHES];
    int count;
    TermRange operands;
    // If there are none: the furthest token that was reached, and what could stand there.
    const AsmToken *furthest;
    const SyntaxNode *stuck[MAX_EXPECTED];
    int stuck_count;
    ParseFailure failure;
} Matches;

// `types` has the type of each ASM_ARGUMENT that is no number.
bool match_instruction(Assembler *as, const AsmToken *tokens, const OperandType *const *types,
                       Matches *matches);
bool starts_instruction(const AsmToken *token);

// mismatch.c
void report_mismatch(Assembler *as, const AsmToken *first, const Matches *matches);
void note_forms_like(Assembler *as, const Form *form); // all that have its mnemonic

// choice.c
const Choice *choice_for(Assembler *as, const Matches *matches);
const Choice *choice_of_form(Assembler *as, const Form *form);

// The options of that length, or if that is 0, those that may follow `previous`.
const Choice *narrow_choice(Assembler *as, const Choice *choice, int length,
                            const Recipe *previous);
void check_pseudos(Assembler *as);

static inline const Choice *pending_choice(const Assembler *as, const Pending *instruction) {
    return as->choices.items[instruction->what];
}

// fit.c. The first option of at least that length that fits; `cells` then holds it.
const Option *fit_choice(Assembler *as, const Choice *choice, int least_length,
                         const Value *operands, uint64_t address, uint64_t *cells);
void report_misfit(Assembler *as, const Choice *choice, int least_length, const Value *operands,
                   uint64_t address, Span span);

// A name keeps its spelling, not its code, when an expansion passes it to another type.
// Why an operand of that type cannot be written so, or NULL.
const char *refuse_expression(const OperandType *type, const Value *value, bool is_address);
bool translate_name(Value *operand, const OperandType *to);
void check_memories(Assembler *as, const Option *option, const Value *operands);

// instructions.c
// Gives the recipe that it has at the least; NULL after an error.
const Recipe *assemble_instruction(Assembler *as, const Choice *choice, TermRange operands,
                                   Span span);
bool try_instruction(Assembler *as, int forced_length, bool must_match);

// Encodes a line that names no symbol, and adds it to no section. NULL if it cannot be.
const Option *encode_alone(Assembler *as, const AsmToken *tokens, int forced_length,
                           uint64_t address, uint64_t *cells, const Choice **choice);

// prefix.c. The first matches the line again, after the prefix; false after an error.
bool join_prefix(Assembler *as, Matches *matches);
void note_instruction(Assembler *as, const AsmToken *first, const Recipe *recipe);
void close_prefix(Assembler *as);

// pairs.c
void open_pair(Assembler *as, const AsmToken *first);
bool closes_pair(Assembler *as, const AsmToken *first);

// sections.c
void open_sections(Assembler *as);
void enter_section(Assembler *as, const char *name, Span span);
void enter_bank(Assembler *as, uint64_t bank, Span span);
void enter_memory(Assembler *as, const Memory *memory);
Spot current_spot(const Assembler *as);
void add_gap(Assembler *as, GapKind kind, GapCause cause);
void add_known_gap(Assembler *as, GapKind kind, uint64_t operand, GapCause cause);
void add_alignment(Assembler *as, uint64_t alignment, GapCause cause);

// For the instruction that will be the next pending.
void add_growing_gap(Assembler *as, int length, Span span);

// Room for that many more cells, from the index that it gives. False if there is none.
bool claim_cells(Assembler *as, uint64_t count, Span span, size_t *first);
void add_pending(Assembler *as, Pending pending);

static inline const Gap *gap_before(const Assembler *as, Spot spot) {
    return &as->sections.items[spot.section].gaps.items[spot.gap];
}

static inline size_t cells_after(const OpenSection *section, const Gap *gap) {
    return (gap < &LAST(section->gaps) ? gap[1].first_cell : section->cells.count) -
           gap->first_cell;
}

// For messages. This also makes its context the current one.
Span blame_gap(Assembler *as, const Gap *gap);

static inline uint64_t spot_address(const Assembler *as, Spot spot) {
    const Lag *lag = &as->lag;
    bool lags = lag->shift && spot.section == lag->section && spot.gap >= lag->first_gap &&
                spot.gap < lag->end_gap;
    return gap_before(as, spot)->address + spot.offset + (lags ? lag->shift : 0);
}

// layout.c. The first gives a gap its size and address; false if its operand is not known.
bool place_gap(Assembler *as, OpenSection *section, size_t index);
void settle_layout(Assembler *as);

// gaps.c. The first sets `has_failed` in the sections that are too large to be opened.
void check_sizes(Assembler *as);
Section open_gaps(Assembler *as, OpenSection *open);
Section running_copy(Assembler *as, const OpenSection *open, const Section *stored);

// finish.c
const Object *finish_object(Assembler *as);
size_t row_cells(const Assembler *as, const Row *row, size_t *first);

// code.c
void assemble_code(Assembler *as, const Code *code);

// outline.c. The middle two surround each statement; `object` may be NULL.
void open_inquiry(Assembler *as);
void inquire_before(Assembler *as, Span statement);
void inquire_after(Assembler *as, const Row *row);
void close_inquiry(Assembler *as, const Object *object);

// listing.c
void write_listing(Assembler *as);

// data.c
void add_value(Assembler *as, int bits, TermRange terms, Span span);
void store_datum(Assembler *as, Cells *cells, size_t first, CellOrder order, int bits, Value value);

// input.c
bool read_statement(Assembler *as); // into `line`; false at the end of the outermost input

// Looks beside the file that names it, and then in the folders of `-I`.
FileContents find_file(Assembler *as, Arena *arena, const char *name, Span span, const char **path);
void run_include(Assembler *as, int variant);

static inline const Macro *macro_of(const Assembler *as, const Word *word) {
    return word->is_macro ? map_get_pointer(&as->macros, word) : NULL;
}

// macros.c
void expand_macro(Assembler *as, const Macro *macro);

// directives.c
typedef enum {
    ROLE_PLAIN,       // the only kind that is skipped in a section that is not for the machine
    ROLE_CONDITIONAL, // the only kind that counts in a branch that is not taken
    ROLE_ANYWHERE,
    ROLE_OPENS_BODY,
    ROLE_CLOSES_BODY,
    ROLE_DEFINES, // a name, which may also come before it
} DirectiveRole;

struct Directive {
    const char *name;
    void (*run)(Assembler *as, int variant);
    int variant;
    DirectiveRole role;
};

// The last of each has no name.
extern const Directive data_directives[], placement_directives[], control_directives[],
    macro_directives[], symbol_directives[];

extern const Directive sized_data_directive;

void add_directives(Assembler *as);

// What the token stands for, through an alias if it is one; NULL if it is no directive.
const Directive *directive_of(const AsmToken *token);
void run_directive(Assembler *as, const Directive *directive);

// statements.c
void assembler_open(Assembler *as, Arena *arena, Diags *diags, const Machine *machine,
                    const AsmOptions *options);
void use_dialect(Assembler *as, const Dialect *dialect);
void assemble_text(Assembler *as, Span text);

static inline bool is_active(const Assembler *as) {
    return !as->conditionals.count || LAST(as->conditionals).is_active;
}

// The first token of the line that is not part of a label.
const AsmToken *after_labels(const AsmToken *token);
