// What the parts of the loader share. Loading has two steps: all files are cut
// into declarations, to which `replace` and `remove` apply; then each declaration
// is built, kind by kind, or earlier if another one names it.
#pragma once

#include "isa/dialect.h"
#include "isa/load/index.h"
#include "isa/load/tree.h"
#include "isa/products.h"

typedef struct Attachment Attachment;
typedef struct ConventionPlan ConventionPlan;
typedef struct Declaration Declaration;
typedef struct OperandClass OperandClass;
typedef struct Pattern Pattern;
typedef struct Pin Pin;

#define MAX_MEMORY_CELLS ((Wide)1 << 32)

typedef struct {
    const char *keyword;
    // How `replace` and `remove` find it, and whether expressions can name it.
    enum { UNNAMED, NAMED_ONCE, NAMED_BY_STRING, NAMED_APART, NAMED_SYMBOL, NAMED_SYMBOLS } naming;
    void (*build)(Parser *p, Declaration *declaration); // the parser is past the keyword
    bool is_semantic; // the assembler needs it only if something names it
    bool is_additive; // a further block goes on from those before it, and `replace` takes them all
} DeclarationKind;

// In the order in which they are built. The last has no keyword.
extern const DeclarationKind declaration_kinds[];

// The other words that start a line, and those of semantics. A NULL ends each.
extern const char *const file_keywords[], *const reserved_words[];

struct Declaration {
    const DeclarationKind *kind;
    const Token *keyword, *end;
    const Token *name; // `register A, B` is two declarations, which differ in this alone
    const char *doc;
    bool is_inherited, is_removed, is_used;
    bool is_member;             // of an attached device
    Attachment *attachment;     // of an `attach`
    Pin *pin;                   // of a `pin`
    const Declaration *feature; // that it is in; may be NULL
    const Category *category;
    enum { UNBUILT, BUILDING, BUILT, BROKEN } progress;
};

typedef struct {
    Text name;
    const Node *type; // may be NULL
    bool is_reference;
} Parameter;

typedef VEC(Parameter) Parameters;

typedef struct {
    Parameters parameters;
    const Node *body; // an expression or a block
    bool is_expanding;
} Function;

typedef struct Space Space;

typedef struct {
    bool reads, writes; // both: the body names a place
    uint64_t first, last;
    const Node *body;
    Space *device; // not NULL: this is its window, and `body` only says where it was attached
} Handler;

// A memory, a view or the window of a device, as semantics see it.
struct Space {
    Memory *memory; // of a view: only its shape
    bool is_view, has_mappings;
    Space *behind; // takes what a view does not handle; may be NULL
    VEC(Handler) handlers;
    size_t window_count; // of devices, which are the first handlers
    bool is_expanding;

    // Of a device: its handlers see `(address - base) / stride`.
    Space *host;
    uint64_t base, stride;
    bool is_reached; // by some access
};

typedef struct {
    const IrVar *time;
    const Node *body;
} Alarm;

typedef struct {
    const IrFault *fault;
    const Node *condition;
} Interrupt;

typedef enum {
    SYMBOL_UNBUILT,
    SYMBOL_CONST,
    SYMBOL_REGISTER,
    SYMBOL_ALIAS,
    SYMBOL_ARRAY, // a register file or a table
    SYMBOL_SPACE,
    SYMBOL_FUNCTION,
    SYMBOL_TYPE,
    SYMBOL_CLASS,
} SymbolKind;

typedef struct Symbol Symbol;
struct Symbol {
    SymbolKind kind;
    const char *name;
    Declaration *declaration;
    union {
        Wide number;
        const Node *alias;
        const IrArray *array;
        Space *space;
        Function *function;
        OperandClass *operand_class;
        const Symbol *const *choices; // of a type that names aliases: one for each code, or NULL
    };
    Register *reg;           // also of an alias for a whole register
    const OperandType *type; // also of a memory or register file, once it is used as one
};

enum { MAX_OPCODE_BITS = 32 };

// Opcodes that are taken, as numbers of the most bits.
typedef struct {
    uint64_t first, end;
    Span span;
} OpcodeBlock;

struct Loader {
    Arena *arena;
    Diags *diags;
    BundledLookup *find_bundled;
    Machine *machine;
    Products *products;
    Arena *scratch; // for tokens, trees and scopes, of which the machine keeps none
    ElfFacts *elf;
    Hosting *hosting;
    ConventionPlan *convention; // these two are added to by each further block
    VEC(Dialect *) dialects;
    bool is_host; // of another machine
    bool omits_semantics;

    const Declaration *feature; // these two hold the declarations that are being gathered
    const Category *category;
    VEC(OpcodeBlock) opcode_blocks;
    const Pattern *prefix;

    VEC(Declaration *) declarations;
    Index declarations_by_name; // see `declarations_like`
    Index forms_by_mnemonic;    // filled on first need
    bool uses_delay_slots, uses_skips;
    bool has_lost_declarations; // so an unknown name may merely follow from that
    Map symbols, integer_types, categories;
    Map raised_faults; // the names that `fault` statements give
    int build_depth;
    size_t lowering_steps;

    VEC(Register *) registers;   // the machine's, while they can still be changed
    VEC(Strings) register_names; // of each, the preferred one first
    Space *fetch_space;

    Map attachments; // the `attach` of each name
    VEC(Alarm) alarms;
    VEC(Interrupt) interrupts;
    const Node *event_bodies[EVENT_COUNT];
    Nodes device_bodies[EVENT_COUNT];
};

// gather.c: cuts a description, and those that it builds on, into declarations.
void gather_declarations(Loader *loader, const Source *source);

// Takes a bundled description's name, or a file's in quotes, and reads it. NULL after an error.
const Source *expect_description(Parser *p, bool may_be_core, const char **identity);

// declarations.c. What `replace` and `remove` know it by.
const Token *name_or_keyword(const Declaration *declaration);

// The declarations so far that `name` might mean: those of that name, or of its mnemonic.
IndexItems declarations_like(const Loader *loader, Text name);

// Whether `remove NAME` means this declaration: by its name, or by its mnemonic.
bool answers_to(const Declaration *declaration, const Token *name);

// load.c. NULL after an error.
const Machine *load_host(const Loader *guest, const Source *source);

// runs.c. Each takes one item of a list, and gives the names or strings that it stands for.
enum { MAX_LISTED = 4096 };
Tokens take_run(Parser *p);
Tokens take_registers(Parser *p); // a file stands for all of its own

// instructions.c. Takes a string, and gives the Forms with that mnemonic; none after an error.
IndexItems expect_mnemonic(Parser *p);

// One as programs write it, which may also be that of a pseudo-instruction. An unknown one is only
// warned of, and not in what is inherited, since the instruction may have been removed.
const char *expect_written_mnemonic(Parser *p);

// hosting.c. Takes a string, and perhaps `small` and another.
HostCode parse_host_code(Parser *p);

// symbols.c
void declare_symbols(Loader *loader);
void build_declaration(Loader *loader, Declaration *declaration);
Symbol *add_symbol(Loader *loader, Declaration *declaration, const char *name, Span at);
Symbol *symbol_of(Loader *loader, const Declaration *declaration);

Text member_name(Arena *arena, Text owner, Text name);

// What a name means where it stands, or NULL. In a device, its members come first.
Symbol *lookup_symbol(Loader *loader, const Token *name);

// Builds the symbol if need be. NULL if it is unknown or broken; the first is
// reported as an unknown `what`, with the closest name or else `suggestion`.
Symbol *find_symbol(Loader *loader, const Token *name, const char *what, Suggestion *suggestion);

// Takes a name, and fails the parser unless it is a symbol of that kind.
Symbol *expect_symbol(Parser *p, SymbolKind kind, const char *what);

// Takes an expression, and fails the parser unless it is a number in that range.
Wide expect_constant(Parser *p, const char *what, Wide min, Wide max);

// A constant that fits in so many bits, with a sign or without.
uint64_t expect_bits(Parser *p, const char *what, int bits);

// Takes the `: 8` of a register, table or variable.
int expect_width(Parser *p);

// A memory, not a view.
const Memory *expect_memory(Parser *p);
Parameters parse_parameters(Parser *p);

// Takes a whole register, and its other names are as good. NULL after an error.
const Register *expect_register(Parser *p);

Register *add_register(Loader *loader, Register model, const char *name);

// Adds a line such as `read 0xFE => get()` to the Space that `context` is.
void parse_handler(Parser *p, void *context);

// One for each keyword, or several.
void build_const(Parser *p, Declaration *declaration);
void build_function(Parser *p, Declaration *declaration);
void build_table(Parser *p, Declaration *declaration);
void build_memory(Parser *p, Declaration *declaration);
void build_view(Parser *p, Declaration *declaration);
void build_section(Parser *p, Declaration *declaration);
void build_provision(Parser *p, Declaration *declaration);
void build_entry(Parser *p, Declaration *declaration);
void build_register(Parser *p, Declaration *declaration);
void build_hardwire(Parser *p, Declaration *declaration);
void build_alias(Parser *p, Declaration *declaration);
void build_advance(Parser *p, Declaration *declaration);
void build_event(Parser *p, Declaration *declaration);
void build_catch(Parser *p, Declaration *declaration);
void build_interrupt(Parser *p, Declaration *declaration);
void build_alarm(Parser *p, Declaration *declaration);
void build_device(Parser *p, Declaration *declaration);
void build_attach(Parser *p, Declaration *declaration);
void build_picture(Parser *p, Declaration *declaration);
void build_operand(Parser *p, Declaration *declaration);
void build_variables(Parser *p, Declaration *declaration);
void build_variable(Parser *p, Declaration *declaration);
void build_feature(Parser *p, Declaration *declaration);
void build_host(Parser *p, Declaration *declaration);
void build_routine(Parser *p, Declaration *declaration);
void build_pin(Parser *p, Declaration *declaration);
void build_prefix(Parser *p, Declaration *declaration);
void build_instruction(Parser *p, Declaration *declaration);
void build_timing(Parser *p, Declaration *declaration);
void build_microcode(Parser *p, Declaration *declaration);
void build_pseudo(Parser *p, Declaration *declaration);
void build_convention(Parser *p, Declaration *declaration);
void build_pair(Parser *p, Declaration *declaration);
void build_syntax(Parser *p, Declaration *declaration);
void build_elf(Parser *p, Declaration *declaration);
void build_files(Parser *p, Declaration *declaration);
void build_log(Parser *p, Declaration *declaration);

// What holds when a description does not say. Each runs once its kind is built.
void complete_memories(Loader *loader);
void complete_registers(Loader *loader);
void complete_sections(Loader *loader);
void complete_events(Loader *loader);
void complete_devices(Loader *loader);
void complete_convention(Loader *loader);
void complete_dialects(Loader *loader);
void complete_hosting(Loader *loader);
void complete_log(Loader *loader);
