// The checked Machine: all that a description says, in the shape that the tools
// use. It is immutable, and lives as long as the arena that it was loaded into.
//
// Operand classes do not appear here. An `instruction` is expanded into one Form
// for each choice of alternatives, so that a Form is only bits, fields and meaning.
#pragma once

#include "base/diag.h"
#include "ir/ir.h"

enum {
    MAX_MEMORIES = 16,
    MAX_FIELDS = 12,     // operands of one form
    MAX_FORM_CELLS = 64, // length of one form
};

typedef struct Convention Convention;
typedef struct DecodeNode DecodeNode;
typedef struct Dialect Dialect;
typedef struct ElfFacts ElfFacts;
typedef struct Hosting Hosting;
typedef struct Microcode Microcode;
typedef struct Products Products;
typedef struct Provision Provision;

typedef struct {
    IrArray cells; // name, width, count (at most 2^32), order, and index in `memories`
    int address_bits;
    // A banked chip: code placed in any bank runs at `bank_address` and up.
    uint64_t bank_cells, bank_address; // 0 cells: not banked
    // Not 0: an image for it may be this long, as one of overlays is. Such a one cannot be run.
    uint64_t image_cells;
    const char *doc;
} Memory;

static inline uint64_t memory_image_cells(const Memory *memory) {
    return MAX(memory->cells.count, memory->image_cells);
}

typedef struct {
    IrVar var; // name, width, value at reset, and index in `registers`
    bool is_flag;
    bool is_hidden;  // left out of states and traces
    bool is_alarm;   // holds the cycle at which it rings
    bool is_indexed; // in a file that some instruction subscripts at run time; the
                     // registers of a file have consecutive indexes
    const char *doc;
} Register;

// A chapter of the documentation.
typedef struct {
    const char *name, *title, *doc;
} Category;

// State that lies in memory. It is also an alias.
typedef struct {
    const char *name, *doc;
    const Memory *memory;
    uint64_t address;
    int bits;
    const Category *category; // may be NULL
} Variable;

// Another name for a register, a part of one, several joined, or cells of a memory.
typedef struct {
    const char *name;
    const IrExpr *value;
    const char *doc;
} Alias;

typedef struct {
    const char *text;
    uint64_t code;
} OperandName;

typedef enum {
    OPERAND_NUMBER,
    OPERAND_NAME, // one of `names`, often a register; its value is the code
    OPERAND_SET,  // several of `names`; its value has bit `code` set for each
} OperandKind;

typedef enum { ANCHOR_NONE, ANCHOR_HERE, ANCHOR_NEXT } Anchor;

// Which expressions a number operand takes, whatever their values.
typedef enum {
    TAKES_ANY,
    TAKES_CONSTANT, // known at its line, and no address
    TAKES_NUMBER,   // no address
    TAKES_LABEL,    // an address: a label or `.`, give or take a number
} Taken;

// What may be written for an operand, and how it is stored. For a number,
//
//     value = ((anchor + anchor_offset) & anchor_mask) + bias + scale * stored
//
// with `stored` in `min`..`max`, which takes `bits` bits.
typedef struct {
    const char *name;
    OperandKind kind;
    int bits;

    // The value as semantics see it.
    int value_bits;
    bool is_signed;

    Wide min, max;
    Anchor anchor;
    int64_t anchor_offset, bias, scale;
    uint64_t anchor_mask;
    bool wraps; // the value is any in `value_min`..`value_max`, taken modulo 2^value_bits
    Wide value_min, value_max;
    VEC(Wide) table;      // if not empty, value = table[stored]
    const Memory *memory; // the memory that the value is an address in, if stated
    bool is_decimal;      // how the value is printed
    bool shows_sign;
    const char *mark; // printed before it, as in `r5`; may be NULL
    Taken takes;

    VEC(OperandName) names;           // by ascending code; the first name of a code is printed
    const IrArray *registers;         // the register of each code, if the names are whole registers
    const IrArray *registers_with_pc; // instead, if one of those is the program counter
    const char *separator;            // between the members of a set
    Span span;
} OperandType;

typedef struct {
    const char *name;
    const OperandType *type;
    int bits;       // of `stored` that are kept; fewer than the type's if its range allows
    int zero_bits;  // low bits of `stored` that the encoding leaves out; they must be 0
    bool is_target; // an address that the instruction may jump to
    Span span;
} Field;

// Bits of a field's stored value that lie side by side in one cell.
typedef struct {
    uint8_t field, field_shift, cell, cell_shift, bits;
} Piece;

// Literal text and then, unless `field` is -1, an operand.
typedef struct {
    const char *text;
    int field;
} SpellingPart;

// One way to write a form. The last part, and only it, has no operand.
typedef VEC(SpellingPart) Spelling;

// A line of a pseudo-instruction's expansion. Its parts number `arguments`,
// which are expressions of the same parameters as a form's semantics.
typedef struct {
    const IrExpr *value;
    bool is_signed;
    int field; // not -1: the argument is just this operand, passed on as written
} ExpansionArgument;

typedef struct {
    Spelling text;
    VEC(ExpansionArgument) arguments;
    Span span;
} ExpansionLine;

// The parameters of a form's semantics: these three addresses, and then each
// field's value. When the semantics start, the program counter holds `next`.
enum {
    PARAMETER_HERE,       // of this instruction
    PARAMETER_NEXT,       // of the one after it
    PARAMETER_AFTER_NEXT, // of the one after that; needed only by a form that `skips`
    PARAMETER_FIELDS,
    MAX_PARAMETERS = PARAMETER_FIELDS + MAX_FIELDS,
};

// A number that the loader chose, or that a `pin` gave.
typedef struct {
    uint64_t number;
    int bits; // 0: the encoding is written out
} Opcode;

// Assembly for the machine's host. Both are nowhere if there is none.
typedef struct {
    Span fast, small;
} HostCode;

typedef struct Form Form;
struct Form {
    int index;            // in the machine's `forms` or `pseudos`
    const char *mnemonic; // the first word of its first spelling
    VEC(Spelling) spellings;
    VEC(Field) fields;
    const IrExpr *condition; // one bit, from the parameters; NULL: always

    int length;               // in cells
    const uint64_t *mask;     // for each cell: the bits that identify the form,
    const uint64_t *fixed;    // and their values
    uint64_t unit_ends;       // bit n is set if a unit ends with cell n
    VEC(Piece) pieces;        // bits in neither `mask` nor a piece are ignored
    int ignored_bits;         // how many of those the description calls so
    bool repeats_bits;        // two pieces hold the same bit of a field
    VEC(const Form *) carved; // more specific forms that take some of its encodings

    const IrFunction *semantics; // NULL if the description gives none
    uint64_t cycles;             // the fixed part; semantics add the rest to the `clock`
    bool has_extra_cycles;
    // Of the instruction itself. On a machine with delay slots, the semantics of
    // every form end by carrying out a jump that is pending.
    bool jumps, skips, has_delay_slot;

    VEC(ExpansionLine) expansion; // only of a pseudo-instruction, which has no bits

    Opcode opcode;
    const Form *plain; // not NULL: this is that form after the prefix, whose fields come first
    HostCode handler;

    const Category *category; // may be NULL
    const char *doc;
    Span span;         // of its syntax string, which the forms of one `instruction` share
    Span source_span;  // of the whole declaration
    VEC(Span) choices; // of each operand alternative that it uses
};

typedef VEC(const Form *) Forms;

static inline const Form *plain_form(const Form *form) {
    return form->plain ? form->plain : form;
}

// What a description may handle with `on NAME { }`. A handler has the three
// address parameters of a form. It is not counted as an instruction.
typedef enum {
    EVENT_RESET,        // after loading, with the program counter at the entry
    EVENT_ILLEGAL,      // no form matches; `next` is past the shortest form
    EVENT_BAD_OPERAND,  // a form matches but for an operand's code; `next` is past that form
    EVENT_END_OF_IMAGE, // the instruction lies, even partly, in cells that the program
                        // did not load; `next` is the first of those
    EVENT_STEP,         // before each instruction, as a part of it; also takes interrupts
    EVENT_COUNT
} Event;

// What the machine does about a fault, in place of stopping. The handler has the address
// parameters of the instruction at fault, and returns a value if it declines.
typedef struct {
    const char *fault; // its name
    const IrFunction *handler;
} Catch;

// What a screen shows.
typedef struct {
    const char *name; // of its device
    uint32_t width, height;
    const IrFunction *colour; // 0xRRGGBB, from x and y
} Picture;

typedef struct {
    const char *from, *to;
} Respelling;

// Where the assembler puts a named section.
typedef struct {
    const char *name;
    const Memory *memory;
    bool has_address; // otherwise it follows the section before it in that memory
    uint64_t address, alignment;
    bool is_reserved;      // takes addresses, but is in no image
    const char *stored_in; // a section after which its contents are kept, as in ROM; or NULL
    Span span;
} SectionRule;

// A declaration other than an instruction, as it was written.
typedef struct {
    const char *keyword, *doc;
    Span span, name; // `name` may be nowhere
    bool is_inherited;
    bool is_used; // some other declaration names it, or one of its registers
} Definition;

typedef struct {
    const char *name, *doc;
    Span span;
    VEC(Definition) definitions;

    VEC(const Memory *) memories;
    const Memory *code;        // where instructions are assembled and, without `fetch`, read from
    VEC(SectionRule) sections; // the first takes what names no section
    VEC(const Provision *) provisions;
    const char *entry_symbol;         // where a program that defines it starts; may be NULL
    bool starts_at_first_instruction; // otherwise, where the program counter resets

    VEC(const Register *) registers;
    VEC(Alias) aliases;
    VEC(Variable) variables;
    const Register *pc;    // NULL if the machine can only be assembled for
    const Register *clock; // counts cycles; hidden, of 64 bits
    bool reads_clock;      // some semantics depend on it
    // The cycle of the earliest alarm, or NULL. A step starts with `ring_alarms` once that has
    // come.
    const Register *deadline;
    const IrFunction *ring_alarms;
    int pc_bits;
    const Register *delay_pending, *delay_target; // of a jump; NULL without delay slots

    // Functions of one address, or NULL for the plain case.
    const IrFunction *fetch;   // gives the instruction cell there
    const IrFunction *advance; // gives the address of the cell after it, by one `return`

    // NULL if not handled; EVENT_ILLEGAL and EVENT_BAD_OPERAND always are.
    const IrFunction *events[EVENT_COUNT];
    VEC(Catch) catches;
    bool halts_with_status; // some `halt` has one that a program can choose
    VEC(Picture) pictures;

    Forms forms, pseudos;
    const Form *prefix; // among the latter; may be NULL
    VEC(const Category *) categories;
    bool has_marked_numbers;         // among its operand types
    VEC(Respelling) pairs;           // the mnemonics of a pseudo-instruction and of its second half
    int shortest_form, longest_form; // in cells
    const DecodeNode *decoder;

    VEC(const Dialect *) dialects; // never empty; the first is the default
    const Products *products;
    const ElfFacts *elf;
    const Microcode *microcode;   // may be NULL
    const Convention *convention; // NULL if the machine has no compiler
    const Hosting *hosting;       // NULL unless it is a virtual machine
} Machine;

// Finds a bundled description's text by its name, or gives NULL.
typedef const char *BundledLookup(const char *name);

// Reads and checks a description and all that it extends or includes. Returns
// NULL if it reported an error.
const Machine *machine_load(Arena *arena, Diags *diags, const Source *source,
                            BundledLookup *find_bundled);

// The same for a caller that only assembles into images, and knows that the description is sound:
// its semantics may be left out, unchecked. They take half the time of loading.
const Machine *machine_load_for_assembly(Arena *arena, Diags *diags, const Source *source,
                                         BundledLookup *find_bundled);

// These ignore case, and give NULL for an unknown name.
const Memory *machine_find_memory(const Machine *machine, Text name);
const Register *machine_find_register(const Machine *machine, Text name);
