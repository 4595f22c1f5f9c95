// What the parts of the lowering from SSL's tree to the SSA form share. Names are checked on the
// way; after an error it goes on with a zero. Each local starts as a slot.
#pragma once

#include "ir/ssa/builder.h"
#include "lang/ssl.h"
#include "lang/ssl/tree.h"

// A variable or a function. An unknown name, once reported, has one that is empty.
typedef struct {
    const SslStmt *declaration;
    SsaSymbol *symbol;
    SsaSlot *slot;
    uint64_t count; // of an array's elements
} SslSymbol;

// A word. A pointer is the address of a cell, cut to 16 bits.
typedef struct {
    SsaValue *word;
    SslType type;
} SslValue;

typedef struct {
    SsaValue *address; // as wide as the machine's; NULL after an error
    SslType type;
} SslPlace;

// The state of one function, or of the top-level code.
typedef struct {
    const SslStmt *definition; // NULL for the top-level code
    Map locals;
    SsaBlock *prologue, *first; // the prologue stays open, to clear the locals
    SsaBlock *after_break, *after_continue;
    bool has_called;
} SslScope;

typedef struct {
    Arena *arena; // until the translation ends
    Diags *diags;
    SsaModule *module;
    const Machine *machine;
    bool has_order_of_b; // revision B's order of evaluation holds
    Map globals, functions, strings;
    SsaSymbol *string_writers[IR_PUT_BYTE + 1]; // by service
    DebugUnit *debug_unit;                      // or NULL
    SslScope scope;
    SsaBuilder b;
} SslLowering;

static const SslType SSL_WORD, SSL_STRING_TYPE = {.is_char = true, .stars = 1};

static inline SsaValue *ssl_number(SslLowering *l, uint64_t value) {
    return ssa_constant(l->b.function, SSL_WORD_BITS, value);
}

static inline SsaBlock *ssl_new_block(SslLowering *l) {
    return ssa_new_block(l->b.function);
}

// Jumps to `block`, and goes on in it.
static inline void ssl_enter(SslLowering *l, SsaBlock *block) {
    ssa_jump(&l->b, block);
    l->b.block = block;
}

// ---- lower_memory.c

uint64_t ssl_cells(const SslLowering *l, SslType type);
SsaAccess ssl_access(const SslLowering *l, SslType type);
SsaSlot *ssl_new_slot(SslLowering *l, SslType type, uint64_t count);
SsaData *ssl_new_data(SslLowering *l, SslType type, uint64_t count);
void ssl_preset(SslLowering *l, SsaData *data, SslType type, uint64_t index, uint64_t value);

SslPlace ssl_place_of(SslLowering *l, const SslSymbol *symbol);
SslPlace ssl_element(SslLowering *l, SslPlace first, SsaValue *index);
SslPlace ssl_pointee(SslLowering *l, SslValue pointer); // a number points to a word
SslValue ssl_pointer_to(SslLowering *l, SslPlace place);
SslValue ssl_string(SslLowering *l, const SslToken *string);

SslValue ssl_load(SslLowering *l, SslPlace place);
void ssl_store(SslLowering *l, SslPlace place, SsaValue *word);

// ---- lower_names.c

// The first declaration of a name stands.
void ssl_declare(SslLowering *l, Map *names, const SslSymbol *symbol);

// NULL if the program has no such variable.
const SslSymbol *ssl_find_variable(SslLowering *l, const SslToken *name);

// The value of a name that is no variable: an interrupt function, or a number of the machine's.
// NULL if it is neither.
SsaValue *ssl_find_constant(SslLowering *l, const SslToken *name);

void ssl_report_unknown(SslLowering *l, const SslToken *name, bool is_function);

// Reports that a use of a declared name has this problem.
void ssl_report_misuse(SslLowering *l, const SslToken *name, const SslSymbol *symbol,
                       const char *problem);

// ---- lower_operator.c

// Any binary operator, or an update. `&&` and `||` have both their operands.
SslValue ssl_combine(SslLowering *l, const SslToken *mark, SslValue left, SslValue right);

// ---- lower_expr.c

SslValue ssl_lower_value(SslLowering *l, const SslExpr *e);

// False if it is no constant, which has then been reported.
bool ssl_lower_constant(SslLowering *l, const SslExpr *e, const char *what, uint64_t *value);

// Ends the block. Looks at no more of the condition than it must.
void ssl_branch_on(SslLowering *l, const SslExpr *condition, SsaBlock *yes, SsaBlock *no);

void ssl_lower_assignment(SslLowering *l, const SslStmt *assignment);

// ---- lower_call.c

SslValue ssl_lower_call(SslLowering *l, const SslExpr *call);
SsaValue *ssl_call(SslLowering *l, SsaSymbol *callee, SsaValue *const arguments[]);
void ssl_lower_print(SslLowering *l, const SslExpr *e);
const char *ssl_built_in_name(size_t index); // NULL past the last

// ---- lower_decl.c

const SslSymbol *ssl_declare_global(SslLowering *l, const SslStmt *declaration);
const SslSymbol *ssl_declare_local(SslLowering *l, const SslStmt *declaration);
void ssl_initialise(SslLowering *l, const SslSymbol *variable);

// ---- describe.c

// Parameters come before other locals. NULL if nothing is being described.
DebugVariable *ssl_describe_variable(SslLowering *l, const SslSymbol *symbol);
void ssl_describe_function(SslLowering *l, SsaFunction *function, const SslStmt *definition);

// ---- lower_stmt.c

void ssl_lower_statement(SslLowering *l, const SslStmt *statement);
void ssl_lower_return(SslLowering *l, const SslExpr *value);
