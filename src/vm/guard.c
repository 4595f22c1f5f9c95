#include "vm/guard.h"

#include "isa/decoder.h"

enum { ADDRESS_BITS = 16, COUNT_BITS = 32, POINTER_FORM_BYTES = 2 };

// A byte that an instruction reads or writes, and that may lie above the stack.
typedef struct {
    const IrExpr *address, *here;
    bool is_store;
    bool has_pointer;       // in the zero page
    const IrExpr *is_fetch; // that pointer is `iptr`
} Access;

// Appends what is to come before an access.
typedef void AccessHook(Arena *arena, const void *context, const Access *access, IrBody *body);

typedef struct {
    Arena *arena;
    const Abi *abi;
    AccessHook *hook;
    const void *context;
    const Form *form;
} Rewriter;

static const IrExpr *with_number(Arena *arena, IrOp op, const IrExpr *e, uint64_t number) {
    return ir_binary(arena, op, e, ir_const(arena, e->bits, number));
}

// ---- Rewriting semantics

static void hook_access(const Rewriter *r, const IrArray *array, const IrExpr *address,
                        bool is_store, IrBody *body) {
    if (array != &r->abi->host->code->cells || ir_upper_bound(address) < STACK_PAGE + PAGE)
        return;
    const IrVar *const *parameters = r->form->semantics->parameters.items;
    Access access = {ir_resize(r->arena, address, ADDRESS_BITS, false),
                     ir_var(r->arena, parameters[PARAMETER_HERE]), is_store,
                     r->form->length == POINTER_FORM_BYTES && r->form->fields.count,
                     ir_const(r->arena, 1, false)};
    if (access.has_pointer && !is_store)
        access.is_fetch = with_number(r->arena, IR_EQ,
                                      ir_var(r->arena, parameters[PARAMETER_FIELDS]), r->abi->iptr);
    r->hook(r->arena, r->context, &access, body);
}

static void hook_loads(const Rewriter *r, const IrExpr *e, IrBody *body) {
    for (int i = 0; e && i < ir_ops[e->op].operand_count; i++)
        hook_loads(r, e->operands[i], body);
    if (e && e->op == IR_LOAD)
        hook_access(r, e->array, e->operands[0], false, body);
}

static IrBody hooked_body(const Rewriter *r, const IrBody *body) {
    IrBody result = {0};
    EACH (s, *body) {
        IrStmt copy = *s;
        hook_loads(r, s->value, &result);
        if (s->kind == IR_STORE)
            hook_access(r, s->array, s->subscript, true, &result);
        if (ir_has_bodies(s)) {
            copy.body = hooked_body(r, &s->body);
            copy.otherwise = hooked_body(r, &s->otherwise);
        }
        PUSH(r->arena, result, copy);
    }
    return result;
}

// What a jump reads is its target, and no data.
static Machine *hooked_host(Rewriter r) {
    Machine *host = arena_copy(r.arena, r.abi->host, sizeof *host);
    UNSHARE(r.arena, host->forms);
    EACH (item, host->forms) {
        Form *form = arena_copy(r.arena, *item, sizeof *form);
        *item = r.form = form;
        memset(&form->carved, 0, sizeof form->carved); // the new decoder finds them again
        if (!form->semantics || form->jumps)
            continue;
        IrFunction *semantics = arena_copy(r.arena, form->semantics, sizeof *semantics);
        semantics->body = hooked_body(&r, &semantics->body);
        form->semantics = semantics;
    }
    decoder_build(r.arena, &(Diags){&(Sources){r.arena}}, host);
    return host;
}

// ---- Watching

static IrStmt store_to(const Memory *memory, const IrExpr *address, const IrExpr *value) {
    return (IrStmt){IR_STORE, .value = value, .array = &memory->cells, .subscript = address};
}

static void note_access(Arena *arena, const void *context, const Access *access, IrBody *body) {
    const WatchingHost *host = context;
    const IrExpr *count = ir_load(arena, &host->fetches->cells, COUNT_BITS, access->address);
    IrStmt choice = {IR_IF, .value = access->is_fetch};
    ir_append(arena, &choice.body,
              store_to(host->fetches, access->address, with_number(arena, IR_ADD, count, 1)));
    ir_append(arena, &choice.otherwise,
              store_to(host->touches, access->address, ir_const(arena, 8, 1)));
    ir_append(arena, body, choice);
}

static const Memory *new_memory(Arena *arena, const char *name, int bits, size_t index) {
    return CLONE(arena, Memory, {name, IR_MEMORY, bits, MEMORY_BYTES, .index = (int)index},
                 ADDRESS_BITS);
}

WatchingHost watching_host(Arena *arena, const Abi *abi) {
    size_t count = abi->host->memories.count;
    WatchingHost watching = {.fetches = new_memory(arena, "fetches", COUNT_BITS, count),
                             .touches = new_memory(arena, "touches", 8, count + 1)};
    Machine *host = hooked_host((Rewriter){arena, abi, note_access, &watching});
    UNSHARE(arena, host->memories);
    PUSH(arena, host->memories, watching.fetches);
    PUSH(arena, host->memories, watching.touches);
    watching.machine = host;
    return watching;
}

// ---- Guarding

typedef struct {
    const IrArray *bans;
    Area translated;
} Guard;

static void check_access(Arena *arena, const void *context, const Access *access, IrBody *body) {
    static const IrFault fault = {GUARD_FAULT,
                                  "the program uses as data a byte that its translation relies on; "
                                  "`--on-host=interpret` allows that"};
    const Guard *guard = context;
    uint64_t deed =
        !access->is_store ? NO_READS : NO_WRITES | (access->has_pointer ? NO_POINTER_WRITES : 0);
    const IrExpr *offset = with_number(arena, IR_SUB, access->here, guard->translated.start);
    const IrExpr *deeds =
        ir_select(arena, with_number(arena, IR_ULT, offset, guard->translated.size),
                  ir_const(arena, 8, deed | (access->has_pointer ? NO_TRANSLATED_POINTERS : 0)),
                  ir_const(arena, 8, deed));
    deeds = ir_select(arena, access->is_fetch, ir_const(arena, 8, 0), deeds);
    const IrExpr *broken =
        ir_binary(arena, IR_AND, ir_load(arena, guard->bans, 8, access->address), deeds);
    IrStmt check = {IR_IF, .is_rare = true, .value = ir_is_nonzero(arena, broken)};
    ir_append(arena, &check.body, (IrStmt){IR_FAULT, .value = access->address, .fault = &fault});
    ir_append(arena, body, check);
}

const Machine *guarding_host(Arena *arena, const Abi *abi, const uint64_t *bans, Area translated) {
    Guard guard = {CLONE(arena, IrArray, "bans", IR_TABLE, 8, MEMORY_BYTES, .values = bans),
                   translated};
    return hooked_host((Rewriter){arena, abi, check_access, &guard});
}
