// The functions that no source language can express: `setjmp`, `longjmp`, and a stub that jumps to
// an address, for a machine that can only call labels.
#include <inttypes.h>

#include "codegen/call/call.h"
#include "codegen/call/stack.h"
#include "ir/cells/cells.h"
#include "ir/ssa/builder.h"

static SsaSymbol *define_builtin(Compiler *c, Abi *abi, SsaSymbol *symbol, int parameters,
                                 int results) {
    if (!symbol || ssa_is_defined(symbol))
        return NULL;
    SsaFunction *function = ssa_define_function(c->module, symbol);
    SsaBuilder b = {function, ssa_new_block(function), symbol->span};
    SsaPort word = {c->target->word_bits};
    for (int i = 0; i < parameters; i++)
        ssa_parameter(&b, word);
    for (int i = 0; i < results; i++)
        PUSH(function->arena, function->signature.results, word);
    ssa_add(&b, SSA_UNREACHABLE, 0, NULL, NULL);
    symbol->linkage = SSA_PRIVATE;
    abi->is_exposed[symbol->index] = true;
    return symbol;
}

static bool can_have_stub(Compiler *c, const Abi *abi) {
    const Target *target = c->target;
    Selector s = selector_for(c, &(Routine){.arena = c->arena});
    bool can_jump =
        cheapest_use(&s, &target->indirect_jumps, tree_register(&s, FIRST_VIRTUAL)).rule ||
        (!target->convention->link && target->return_cells <= abi->word);
    return can_jump && abi->stub_register != REG_NONE;
}

void add_builtins(Compiler *c, Abi *abi, bool calls_pointers) {
    const Map *shared = &c->module->shared;
    abi->builtins[BUILTIN_SETJMP] =
        define_builtin(c, abi, map_get(shared, text_of("setjmp")), 1, 1);
    abi->builtins[BUILTIN_LONGJMP] =
        define_builtin(c, abi, map_get(shared, text_of("longjmp")), 2, 1);
    if (calls_pointers && !c->target->indirect_calls.count && can_have_stub(c, abi))
        abi->builtins[BUILTIN_STUB] =
            define_builtin(c, abi, ssa_symbol(c->module, "call_pointer", SSA_PRIVATE), 0, 0);
}

// A `jmp_buf` holds the stack pointer, the return address, and the preserved registers.
typedef struct {
    Selector *s;
    Reg buffer;
    bool restores;
    int64_t words;
} Keeper;

static const IrExpr *next_word(Keeper *k) {
    return tree_plus(k->s, tree_register(k->s, k->buffer),
                     k->words++ * (int64_t)k->s->compiler->abi->word);
}

static void keep_register(Keeper *k, Reg reg) {
    if (k->restores)
        select_into(k->s, tree_word(k->s, next_word(k)), reg);
    else
        store_word(k->s, next_word(k), tree_register(k->s, reg));
}

// A word at a time. If the last goes past the address, that part is the caller's, and stays.
static void keep_pushed_address(Keeper *k) {
    Selector *s = k->s;
    uint64_t total = s->target->return_cells, word = s->compiler->abi->word;
    for (uint64_t done = 0, cells; done < total; done += cells) {
        cells = total - done >= word ? word : 1;
        int bits = (int)cells * s->target->convention->memory->cells.bits;
        const IrExpr *kept = next_word(k),
                     *pushed = tree_plus(s, tree_register(s, REG_SP),
                                         offset_at(s->target, (int64_t)done, cells));
        select_store(s, k->restores ? pushed : kept,
                     tree_load(s, k->restores ? kept : pushed, bits, false), bits);
    }
}

static void check_room(Compiler *c, int64_t words) {
    ByteLayout layout = codegen_byte_layout(c->arena, c->target->machine);
    int bytes = jmp_buf_bytes(layout.pointer_bits) - layout.pointer_bits / 8;
    int64_t room = (bytes >> layout.shift) / (int64_t)c->abi->word;
    if (words > room)
        diag_error(c->diags, c->target->convention->span,
                   "a `jmp_buf` has room for %" PRId64 " words, but `setjmp` must keep %" PRId64
                   "; make fewer registers `preserved`",
                   room, words);
}

static RegSet keep_all(Selector *s, Reg buffer, bool restores) {
    const Abi *abi = s->compiler->abi;
    Keeper k = {s, buffer, restores};
    s->occupied = abi->preserved;
    keep_register(&k, REG_SP);
    if (s->target->convention->link)
        keep_register(&k, REG_LINK);
    keep_pushed_address(&k);
    EACH_REGISTER (reg, abi->preserved)
        keep_register(&k, reg);
    s->occupied = 0;
    if (!restores) // to say it once
        check_room(s->compiler, k.words);
    return abi->preserved;
}

static void select_setjmp(Selector *s) {
    Reg buffer = new_register(s);
    select_entry(s, &buffer);
    keep_all(s, buffer, false);
    select_return(s, &s->compiler->zero);
}

static void select_longjmp(Selector *s) {
    Reg parameters[2] = {new_register(s), new_register(s)};
    select_entry(s, parameters);
    const IrExpr *value = tree_register(s, parameters[1]);
    Block *zero = new_block(s), *rest = new_block(s);
    select_branch(s, tree_operation(s, IR_EQ, value, s->compiler->zero), zero, rest);
    start_block(s, zero);
    select_into(s, tree_constant(s, 1), parameters[1]);
    end_block(s, rest, NULL);
    start_block(s, rest);
    RegSet restored = keep_all(s, parameters[0], true);
    select_return(s, &value);
    LAST(s->block->steps).operands[0] |= (int64_t)restored;
}

static void select_stub(Selector *s) {
    const Abi *abi = s->compiler->abi;
    const IrExpr *address = tree_register(s, abi->stub_register);
    RegSet arguments = 0;
    for (int i = 0; i < abi->standard.arguments.count; i++)
        arguments |= reg_set(abi->standard.arguments.items[i]);
    s->occupied = arguments | reg_set(abi->stub_register);
    Match jump = cheapest_use(s, &s->target->indirect_jumps, address);
    uint64_t cells = s->target->return_cells;
    if (jump.rule) {
        select_match(s, &jump, REG_NONE);
    } else if (abi->can_push && cells == abi->word) {
        select_push(s, abi->stub_register);
    } else {
        grow_stack(s, cells);
        select_store(s, tree_plus(s, tree_register(s, REG_SP), offset_at(s->target, 0, cells)),
                     address, (int)cells * s->target->convention->memory->cells.bits);
    }
    // After a jump this is never reached, but it keeps the arguments alive.
    add_step(s, (Step){STEP_RETURN, .operands = {(int64_t)arguments}});
}

bool select_builtin(Compiler *c, Routine *routine) {
    static void (*const selectors[BUILTIN_COUNT])(Selector *) = {select_setjmp, select_longjmp,
                                                                 select_stub};
    for (int i = 0; i < BUILTIN_COUNT; i++)
        if (c->abi->builtins[i] == routine->function->symbol) {
            routine->is_bare = true;
            routine->frame.base = REG_SP;
            routine->alignment = i == BUILTIN_STUB ? c->abi->alignment : c->abi->least_alignment;
            Selector s = selector_for(c, routine);
            start_block(&s, new_block(&s));
            selectors[i](&s);
            return true;
        }
    return false;
}
