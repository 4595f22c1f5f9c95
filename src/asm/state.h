// The state of an assembly. Source is read once. What can be encoded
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
    MAX_CHOICES = 1 << 22,         // which fit a Pending
    MAX_SECTIONS = 1 << 14,        // these three fit a Spot
    MAX_SECTION_GAPS = 1 << 22,
    MAX_STORED_CELLS = (1 << 28) - 1, // of all sections together
};

typedef struct Assembler Assembler;
typedef struct Input Input;
typedef struct Inquiry Inquiry;
typedef struct Macro Macro;
typedef struct Recipe Recipe;
typedef struct StandIns StandIns;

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
    union {
        Wide number;           // of an expression: as of `stamp`
        const Symbol *awaited; // of one that `is_waiting`: what it cannot be known without
        uint64_t size;         // of what a compiled label names
    };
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
    bool is_distance : 1; // it stands for the operand of a paired operator
    bool is_known : 1, is_waiting : 1, is_resolving : 1; // of an expression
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
    uint64_t size : 48, kind : 8;
    bool is_settled : 1; // `address` is final
    uint32_t first_cell; // of those after it
    uint32_t cause; // the number of its Pending if it is an instruction, and else of its GapCause
} Gap;

// What a directive asked for.
typedef struct {
    Span span;
    TermRange terms; // the count, alignment or address
    uint64_t fill;
    uint32_t longest; // an alignment that takes more cells is left out; 0: none is
    uint32_t context;
    bool pads_as_code;
} GapCause;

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
    bool has_filled_gaps; // other than those of `.org` and `.res`
    VEC(ListedFixup) listed_fixups;
    Span span;
    uint64_t address, alignment, displacement; // at its start
    uint32_t turn;                             // among those of its rule
    size_t base_gap;                           // that says where its image starts, if not 0
    const Memory *home;                        // where its cells lie, if not in `memory`
    const Recipe *previous; // the instruction just before, if it governs the next one
} OpenSection;

// Where lines go.
typedef struct {
    uint32_t number;
    bool is_skipped; // nowhere, since they are in a section that is not for the machine
} SectionChoice;

typedef struct {
    Symbol *symbol;
    Provision provision;
} Provided;

// One way to encode a form or pseudo-instruction, of a fixed length.
typedef struct {
    const Recipe *recipe;
    uint8_t operand_of_field[MAX_FIELDS];
    bool is_dictated; // by a compiler or `.force`, so it takes any kind of expression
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
    uint32_t number;
    bool uses_position, names_symbols, needs_constants; // some option does
};

// A use of a macro, a repetition or an included file, for the notes under a message.
typedef struct {
    Span use;
    const char *what;
    uint32_t outer; // numbers are from 1
} Context;

// An instruction or a datum whose cells are left for later.
typedef struct {
    TermRange terms;
    Spot spot;
    uint32_t context;
    uint32_t length : 9; // in cells, of an instruction
    bool is_data : 1;
    uint32_t what : 22; // the width of a datum, or the number of an instruction's choice
} Pending;

// An expression that is needed only at the end.
typedef struct {
    TermRange terms;
    uint32_t context;
    const char *message; // of an assertion
} LateValue;

// A statement, for listings and for a simulator's messages.
typedef struct {
    Span span;
    const char *text; // if it is not the source line
    Spot start, end;
    int depth; // of macro expansion
    bool shows_address, is_bytecode;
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

// A constant that waits for those among its terms, from `next_term` on.
typedef struct {
    Symbol *symbol;
    uint32_t next_term;
} Resolving;

struct Assembler {
    Arena *arena; // for as long as it works
    Arena *result_arena;
    Diags *diags;
    const Machine *machine;
    const AsmOptions *options;
    const Dialect *dialect;
    Syntax *syntax;
    Words words;
    VEC(const Choice *) choices;
    Map shared_choices;
    PseudoRecipes *recipes; // for each pseudo-instruction

    Map macros; // by their words
    Input *input, *spare_inputs;
    AsmTokens line, body; // the second is scratch space
    OpenPair pair;        // none without a mnemonic
    AsmTokens prefix;     // that waits for an instruction
    const AsmToken *at;
    bool has_failed;          // in this statement
    bool has_own_instruction; // likewise; not one of the host's
    bool has_given_up;
    size_t earlier_errors; // in `diags`, from other work
    uint64_t expanded_tokens, copied_tokens, expansions;
    VEC(Context) contexts;
    uint32_t context;
    VEC(Conditional) conditionals;
    VEC(CharacterRange) character_map;
    Codes codes; // of the latest string

    VEC(Term) terms;
    size_t kept_terms; // recipes own some up to here
    VEC(Value) stack;
    VEC(Symbol *) symbols, unnamed_labels;
    VEC(Resolving) resolving;
    StandIns *stand_ins;  // NULL until an operator needs one
    bool is_in_pseudo;    // the terms are those of a recipe, which serves every use
    size_t unnamed_count; // of those that are defined
    const Word *owner;    // the label that local ones belong to
    Scope *scope;
    Writer name; // scratch space
    bool has_several_inputs;
    VEC(Word *) bound_words; // then: those that have got a symbol or macro since a file was closed
    Map exports;
    const Code *code; // from a compiler; or NULL
    Symbol **code_labels;
    VEC(Symbol *) imports;
    uint32_t stamp;      // changes whenever a value may have
    bool is_relocatable; // it makes a unit
    const IrExpr *patch_target;
    Map patch_memos, range_checks; // the second has a form for each field that needs one
    bool is_laid_out;              // every label has an address, if only for now
    bool is_final;                 // an undefined symbol is now an error
    bool reports_faults;           // such as a division by zero

    VEC(OpenSection) sections;
    OpenSection *section;
    Map section_numbers, unloaded_sections, table_turns;
    bool skips_section; // the lines are in one of the latter
    VEC(SectionChoice) section_stack;
    SectionChoice previous_section;
    uint64_t stored_cells;
    VEC(GapCause) gap_causes;
    VEC(Pending) pendings;
    VEC(LateValue) assertions;
    VEC(Row) rows;
    bool keeps_rows;
    Inquiry *inquiry; // of an editor; or NULL
    const Choice *latest_choice;
    Lag lag;
    Cells padding; // the instruction that fills gaps in code
    Symbol *first_instruction;
    VEC(Provided) provided;
    VEC(SectionBounds) bounds;
    LateValue entry; // `.entry`, if it has terms
};
