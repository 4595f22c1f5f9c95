// What the parts of the assembler share. Source is read once. What can be encoded
// at its line is; the rest is kept as pending, and is encoded once all sizes have
// settled.
#pragma once

#include "asm/asm.h"
#include "asm/syntax.h"
#include "isa/provision.h"

enum {
    MAX_EXPRESSION_DEPTH = 256,
    MAX_OPERANDS = 4 * MAX_FIELDS, // of all the ways to read one line
    MAX_EXPANSION_CELLS = 256,     // of a pseudo-instruction
    MAX_SECTIONS = 1 << 14,        // these three fit a Spot
    MAX_SECTION_GAPS = 1 << 22,
    MAX_SECTION_CELLS = (1 << 28) - 1,
};

typedef struct Assembler Assembler;
typedef struct Input Input;
typedef struct Recipe Recipe;

// A place in the program, whatever address it will get: so many cells after a gap.
typedef struct {
    uint64_t section : 14, gap : 22, offset : 28;
} Spot;

typedef enum {
    TERM_NUMBER,
    TERM_NEGATIVE, // ~number
    TERM_SYMBOL,
    TERM_BANK,   // of a label
    TERM_STORED, // where a label lies in its memory
    TERM_ARGUMENT,
    TERM_UNARY,
    TERM_PREFIX,
    TERM_BINARY,
} TermKind;

// Expressions are kept as terms in postfix order.
typedef struct {
    uint8_t kind;
    int8_t memory; // of a number that is an address, else NO_MEMORY
    uint16_t length;
    uint32_t offset; // with `length`: its span
    union {
        uint64_t number;
        Symbol *symbol;
        int argument;
        char unary;
        const PrefixOperator *prefix;
        Binary binary;
    };
} Term;

typedef struct {
    uint32_t first, count;
} TermRange;

typedef struct {
    Wide number;
    Span span;
    int8_t memory; // as in a term
    bool is_known;
    bool is_constant;         // it was known at its line, and is no address
    bool is_computed;         // by an expansion or the disassembler, so any operand takes it
    const OperandType *names; // in an expansion: the type of an argument that is a name
} Value;

typedef enum {
    SYMBOL_UNDEFINED,
    SYMBOL_BROKEN, // reported already
    SYMBOL_LABEL,
    SYMBOL_NUMBER,
    SYMBOL_EXPRESSION,
} SymbolState;

struct Symbol {
    Wide number;      // of an expression: as of `stamp`
    const Word *name; // NULL for one that has none
    Span span;        // of its definition; until then, of its first use
    union {
        uint64_t alignment; // of a common symbol, whose size is `number`
        Spot spot;
        TermRange terms;
    };
    union {
        uint32_t stamp;
        uint32_t number_in_unit; // of a label or an import, once it has one
    };
    uint8_t state;
    int8_t memory;
    bool is_variable : 1, is_global : 1, is_weak : 1, is_in_terms : 1, is_synonym : 1;
    bool is_local : 1, is_declared_private : 1, is_common : 1;
    bool is_known : 1, is_resolving : 1; // of an expression
};

typedef enum {
    GAP_START,
    GAP_INSTRUCTION,
    GAP_ALIGN,
    GAP_FILL,
    GAP_RESERVE,
    GAP_OFFSET, // `.org` in a unit
    GAP_ORG,
    GAP_PHASE,
    GAP_DEPHASE,
} GapKind;

// Something in a section whose size, or whose effect on the address, may not be
// known at its line. Between gaps lie cells whose number is.
typedef struct {
    uint64_t address;      // at which the cells after it run
    uint64_t displacement; // from there to where they lie
    uint64_t size;
    union {
        uint32_t pending; // GAP_INSTRUCTION
        TermRange terms;  // the count, alignment or address
    };
    uint64_t fill;
    Span span;
    uint32_t first_cell; // of those after it
    uint32_t context;
    uint8_t kind;
    bool is_settled; // `address` is final
    bool pads_as_code;
} Gap;

typedef struct {
    uint32_t offset;
    const char *text;
} ListedFixup;

typedef struct {
    const char *name;
    const SectionRule *rule; // its own, or that of the section that it goes with
    const Memory *memory;
    Cells cells; // without those of the gaps
    VEC(Gap) gaps;
    bool has_address, is_given; // by the description or the user; by the user
    bool is_reserved, is_bank, has_instructions, has_labels, has_failed;
    VEC(ListedFixup) listed_fixups;
    Span span;
    uint64_t address, alignment, displacement; // at its start
    size_t base_gap;                           // that says where its image starts, if not 0
    const Memory *home;                        // where its cells lie, if not in `memory`
    const Recipe *previous; // the instruction just before, if it governs the next one
} OpenSection;

typedef struct {
    Symbol *symbol;
    Provision provision;
} Provided;

// One way to encode a form or pseudo-instruction, of a fixed length.
typedef struct {
    const Recipe *recipe;
    uint8_t operand_of_field[MAX_FIELDS];
} Option;

typedef struct {
    Option option;
    TermRange operands;
    const OperandType *const *types; // of each of the line's arguments that is a name, or NULL
} Step;

struct Recipe {
    const Form *form;
    int length, instruction_count;
    bool uses_position, jumps, has_delay_slot, skips;
    bool names_symbols; // of the program, so it cannot be encoded at its line
    VEC(Step) steps;    // of a pseudo-instruction: one for each line
};

typedef VEC(const Recipe *) Recipes;

typedef struct {
    Recipes recipes;
    bool is_made;
} PseudoRecipes;

// What a line may become, the shortest first.
struct Choice {
    VEC(Option) options;
    bool uses_position, names_symbols, needs_constants; // some option does
};

// A use of a macro, a repetition or an included file, for the notes under a message.
typedef struct {
    Span use;
    const char *what;
    uint32_t outer; // numbers are from 1
} Context;

typedef enum { PENDING_INSTRUCTION, PENDING_DATA, PENDING_ASSERTION } PendingKind;

typedef struct {
    union {
        const Choice *choice;
        int bits;
        const char *message;
    };
    TermRange terms;
    Spot spot;
    uint32_t context;
    uint16_t length;
    uint8_t kind;
} Pending;

// A statement, for listings and for a simulator's messages.
typedef struct {
    Span span;
    const char *text; // if it is not the source line
    Spot start, end;
    int depth; // of macro expansion
    bool shows_address;
} Row;

typedef struct {
    uint32_t first, last;
    uint64_t value;
} CharacterRange;

typedef struct {
    Span span;
    bool is_active, was_taken, has_else;
} Conditional;

// While sizes change in a sweep, the addresses after its cursor lag by `shift`.
typedef struct {
    uint32_t section, first_gap, end_gap;
    uint64_t shift;
} Lag;

typedef struct {
    Word *name;
    Symbol *symbol;
} ScopedUse;

typedef struct Scope Scope;
struct Scope {
    Scope *outer;
    const char *prefix; // of the full names within it
    Span span;
    int depth;
    VEC(ScopedUse) uses; // what it does not define by its end, it takes from outside
};

// The line that may come next as the second of a pair.
typedef struct {
    const char *mnemonic, *operands;
    Spot spot;
} OpenPair;

typedef VEC(uint64_t) Codes;

struct Assembler {
    Arena *arena; // for as long as it works
    Arena *result_arena;
    Diags *diags;
    const Machine *machine;
    const AsmOptions *options;
    const Dialect *dialect;
    Syntax *syntax;
    Words words;
    Map shared_choices;
    PseudoRecipes *recipes; // for each pseudo-instruction

    Input *input, *spare_inputs;
    AsmTokens line;
    OpenPair pair; // none without a mnemonic
    const AsmToken *at;
    bool has_failed; // in this statement
    bool has_given_up;
    size_t earlier_errors; // in `diags`, from other work
    uint64_t expanded_tokens, expansions;
    VEC(Context) contexts;
    uint32_t context;
    VEC(Conditional) conditionals;
    VEC(CharacterRange) character_map;
    Codes codes; // of the latest string

    VEC(Term) terms;
    size_t kept_terms; // recipes own some up to here
    VEC(Value) stack;
    VEC(Symbol *) symbols, unnamed_labels, resolving;
    size_t unnamed_count; // of those that are defined
    const Word *owner;    // the label that local ones belong to
    Scope *scope;
    Writer name; // scratch space
    Map exports;
    VEC(Symbol *) imports;
    uint32_t stamp;      // changes whenever a value may have
    bool is_relocatable; // it makes a unit
    const IrExpr *patch_target;
    bool is_laid_out;    // every label has an address, if only for now
    bool is_final;       // an undefined symbol is now an error
    bool reports_faults; // such as a division by zero

    VEC(OpenSection) sections;
    OpenSection *section;
    Map section_numbers, unloaded_sections;
    bool skips_section; // the lines are in one of the latter
    VEC(uint32_t) section_stack;
    VEC(Pending) pendings;
    VEC(Row) rows;
    bool keeps_rows;
    Lag lag;
    Cells padding; // the instruction that fills gaps in code
    Symbol *first_instruction;
    VEC(Provided) provided;
    VEC(SectionBounds) bounds;
    Pending entry; // `.entry`, if it has terms
};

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
void asm_error(Assembler *as, Span at, const char *format, ...) PRINTF_LIKE(3, 4);
void asm_note_context(Assembler *as);
void asm_expected(Assembler *as, const AsmToken *found, const char *what);
bool asm_expect_mark(Assembler *as, char mark);
const AsmToken *take_name(Assembler *as); // NULL after an error

static inline bool is_listed(const Symbol *symbol) {
    return symbol->state > SYMBOL_BROKEN && !symbol->is_synonym && !is_digit(*symbol->name->start);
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
Word *intern_written_name(Assembler *as);      // what was written to `name`
Word *holder_of(Assembler *as, Word *word);    // the full name, whose word has the symbol
Symbol *symbol_for(Assembler *as, Word *word); // that a use here means
Symbol *own_symbol(Assembler *as, Word *word); // that a definition here makes
Symbol *outermost_symbol(Assembler *as, Word *word);
Symbol *find_defined(Assembler *as, Word *word); // NULL if there is none so far
void run_scope(Assembler *as, int is_label);
void run_end_scope(Assembler *as, int variant);
void close_scopes(Assembler *as);

// Ends a file whose labels are its own unless it declares them global.
void close_private_symbols(Assembler *as);
void connect_imports(Assembler *as);

// expression.c. These append terms, and fold what is known.
typedef struct {
    const AsmToken *token;
    const char *expected; // or else:
    const char *problem;
} ParseFailure;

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

static inline Value term_value(const Term *term) {
    return (Value){term->kind == TERM_NEGATIVE ? ~(Wide)term->number : term->number,
                   {term->offset, term->length},
                   term->memory,
                   true,
                   term->memory == NO_MEMORY};
}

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
bool starts_instruction(const Assembler *as, const AsmToken *token);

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

// pairs.c
void open_pair(Assembler *as, const AsmToken *first);
bool closes_pair(Assembler *as, const AsmToken *first);

// sections.c
void open_sections(Assembler *as);
void enter_section(Assembler *as, const char *name, Span span);
Spot current_spot(const Assembler *as);
void add_gap(Assembler *as, Gap gap);

// Room for that many more cells, from the index that it gives. False if there is none.
bool claim_cells(Assembler *as, uint64_t count, Span span, size_t *first);
void add_pending(Assembler *as, Pending pending);

static inline const Gap *gap_before(const Assembler *as, Spot spot) {
    return &as->sections.items[spot.section].gaps.items[spot.gap];
}

static inline uint64_t spot_address(const Assembler *as, Spot spot) {
    const Lag *lag = &as->lag;
    bool lags = lag->shift && spot.section == lag->section && spot.gap >= lag->first_gap &&
                spot.gap < lag->end_gap;
    return gap_before(as, spot)->address + spot.offset + (lags ? lag->shift : 0);
}

// layout.c. The first gives a gap its size and address; false if its operand is not known.
bool place_gap(Assembler *as, OpenSection *section, size_t index);
void settle_layout(Assembler *as);

// finish.c. The first gives the gaps their cells, and false if there would be too many.
bool open_gaps(Assembler *as, OpenSection *open, Section *section);
const Object *finish_object(Assembler *as);
size_t row_cells(const Assembler *as, const Row *row, size_t *first);

// listing.c
void write_listing(Assembler *as);

// data.c
void store_datum(Assembler *as, Cells *cells, size_t first, CellOrder order, int bits, Value value);

// input.c
bool read_statement(Assembler *as); // into `line`; false at the end of the outermost input

// Looks beside the file that names it, and then in the folders of `-I`.
FileContents find_file(Assembler *as, const char *name, Span span, const char **path);
void run_include(Assembler *as, int variant);

// macros.c
void expand_macro(Assembler *as, const Macro *macro);

// directives.c
struct Directive {
    const char *name;
    void (*run)(Assembler *as, int variant);
    int variant;
    enum {
        ROLE_PLAIN,
        ROLE_CONDITIONAL,
        ROLE_SECTION,
        ROLE_OPENS_BODY,
        ROLE_CLOSES_BODY,
        ROLE_DEFINES
    } role;
};

// The last of each has no name.
extern const Directive data_directives[], section_directives[], control_directives[],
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
