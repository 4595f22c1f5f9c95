// Patterns: the syntax, bits and meaning that an instruction, a pseudo-instruction
// and an alternative of an operand class all have, and their expansion into forms.
#pragma once

#include "isa/load/lower.h"

enum { MAX_FORMS = 20000, MAX_SPELLINGS = 64 };

// `{name:type}` in a syntax string. It has a type or a class.
typedef struct {
    Text name;
    Span span;
    const OperandType *type;
    const Symbol *const *choices; // as in a Symbol
    OperandClass *operand_class;
} Slot;

// An item of an encoding: constant bits, or else an operand with its members.
typedef struct {
    Span span;
    uint64_t value, ignored;
    int bits;
    const Token *path; // the first of `path_length` names, with a dot between each two
    size_t path_length;
    bool is_sliced, is_called_ignored, is_opcode;
    int high, low;
    int width; // to which it is widened; 0: its own
} EncodingItem;

typedef struct {
    VEC(EncodingItem) items;
    bool has_order;
    CellOrder order;
    Span span;
} EncodingUnit;

typedef struct {
    Text name; // empty for the bits after a bare `=`
    VEC(EncodingUnit) units;
} Fragment;

struct Pattern {
    VEC(Slot) slots;
    VEC(Spelling) spellings; // their parts number the slots
    VEC(Fragment) fragments;
    const Node *condition, *cycles, *body; // each may be NULL
    Span span;
};

// A pattern with an alternative chosen for each of its slots that has a class.
typedef struct Variant Variant;
struct Variant {
    const Pattern *pattern;
    const Variant *const *chosen; // NULL for a slot with a type
};

typedef VEC(const Variant *) Variants;

struct OperandClass {
    const char *name;
    bool has_parameters;
    Parameters parameters;
    Variants variants;
};

// A variant within one form, where each slot with a type has become a field.
typedef struct Instance Instance;

typedef struct {
    int field;
    const Instance *chosen; // NULL for a field
} Filling;

struct Instance {
    const Pattern *pattern;
    Filling *fillings; // one for each slot
};

// operand_types.c. Takes a type's name or a range, and fills that part of `slot`.
void parse_slot_type(Parser *p, Slot *slot);
bool starts_type_attribute(const Token *token);

// operand_mapping.c. Takes `(n: TYPE) = EXPRESSION`.
void parse_mapping(Parser *p, OperandType *type);

// operand_names.c. These take what follows `one of` and `any of`.
void parse_one_of(Parser *p, Symbol *symbol, OperandType *type);
void parse_any_of(Parser *p, OperandType *type);
void name_file_registers(Loader *loader, OperandType *type, const IrArray *file);

// Sets the range of what is stored, which is also that of the value until a mapping says more.
void set_stored_range(OperandType *type, Wide min, Wide max);
void set_value_range(OperandType *type, Wide min, Wide max);

// pattern.c
void parse_spellings(Parser *p, Pattern *pattern);
void parse_clauses(Parser *p, Pattern *pattern); // `when` and `cycles`
Fragment parse_fragment(Parser *p, const Pattern *pattern, Text name);
int find_slot(const Pattern *pattern, Text name); // -1 if there is none

// Cuts a string at its braces. `parse_inside` takes what they hold, and numbers it.
typedef int BraceParser(Parser *inside, void *context);
Spelling parse_template(Parser *p, const Token *string, BraceParser *parse_inside, void *context);

// instructions.c
Pattern *parse_instruction(Parser *p);
Variants variants_of(Parser *p, const Pattern *pattern); // which may be NULL
Form *new_form(Parser *p, const Declaration *declaration, const Pattern *pattern);
Form *new_prefixed_form(Parser *p, const Declaration *declaration, const Variant *variant,
                        const Form *plain);
void add_form(Arena *arena, Forms *forms, Form *form); // unless its `when` can never hold

// pseudos.c
const Form *add_empty_pseudo(Parser *p, const Declaration *declaration, const Pattern *pattern);

// opcodes.c. Gives a number to the `opcode` in the pattern's bits, if it has one.
Opcode number_opcode(Parser *p, const Declaration *declaration, const Pattern *pattern);

// prefix.c. The pattern after the machine's prefix; NULL if it takes none.
const Pattern *with_prefix(Parser *p, const Pattern *own, Opcode opcode);

// variants.c
void parse_class(Parser *p, OperandClass *operand_class);
void add_variants(Parser *p, Variants *variants, const Pattern *pattern);

// Gives `form` its fields, spellings and choices. NULL after an error.
const Instance *instantiate(Parser *p, Form *form, const Variant *variant);

// The first spelling, with its parts numbering the form's fields.
Spelling instance_spelling(Arena *arena, const Instance *instance);

// encoding.c. Gives `form` its length and bits. False after an error.
bool lay_out_encoding(Loader *loader, Form *form, const Instance *instance);

// semantics.c. Opens `l` with the form's operands in scope, and gives the form
// its condition and cycles.
void open_form(Lowering *l, Loader *loader, Form *form, const Instance *instance);
void lower_semantics(Lowering *l, Form *form, const Node *body);
