#include "ir/legal/byte_order.h"

#include "ir/legal/legalizer.h"

// By halves, so that no wide value is shifted within a word.
static SsaValue *swap_halves(SsaBuilder *b, SsaValue *x) {
    int low_bits = x->bits / 16 * 8, high_bits = x->bits - low_bits;
    SsaValue *low = ssa_swap_bytes(b, ssa_resize(b, x, low_bits, false));
    SsaValue *high = ssa_with_constant(b, IR_LSHR, x, (uint64_t)low_bits);
    high = ssa_swap_bytes(b, ssa_resize(b, high, high_bits, false));
    low = ssa_with_constant(b, IR_SHL, ssa_resize(b, low, x->bits, false), (uint64_t)high_bits);
    return ssa_binary(b, IR_OR, low, ssa_resize(b, high, x->bits, false));
}

SsaValue *ssa_swap_bytes(SsaBuilder *b, SsaValue *value) {
    if (value->bits > 32)
        return swap_halves(b, value);
    SsaValue *sum = ssa_constant(b->function, value->bits, 0);
    for (uint64_t from = 0, top = (uint64_t)value->bits - 8; from <= top; from += 8) {
        uint64_t to = top - from, mask = from && to ? 0xffU << MIN(from, to) : UINT64_MAX;
        SsaValue *byte = ssa_with_constant(b, IR_LSHR, value, from - MIN(from, to));
        byte = ssa_with_constant(b, IR_AND, byte, mask);
        sum = ssa_binary(b, IR_OR, sum, ssa_with_constant(b, IR_SHL, byte, to - MIN(from, to)));
    }
    return sum;
}

// A call stores an unnamed argument a word at a time, the lowest first.
static SsaValue *swap_within_words(Legalizer *l, SsaValue *value, SsaPort *port) {
    SsaBuilder *b = l->b;
    int bits = words_in(l, value->bits) * l->word;
    value = ssa_resize(b, value, bits, port->extension == SSA_SIGN_BITS);
    *port = (SsaPort){bits, .continues = port->continues};
    SsaValue *sum = ssa_constant(b->function, bits, 0);
    for (uint64_t low = 0; low < (uint64_t)bits; low += (uint64_t)l->word) {
        SsaValue *word = ssa_resize(b, ssa_with_constant(b, IR_LSHR, value, low), l->word, false);
        word = ssa_resize(b, ssa_swap_bytes(b, word), bits, false);
        sum = ssa_binary(b, IR_OR, sum, ssa_with_constant(b, IR_SHL, word, low));
    }
    return sum;
}

static void swap_unnamed(Legalizer *l, SsaValue *call) {
    Arena *arena = l->b->function->arena;
    SsaSignature *signature = arena_copy(arena, call->signature, sizeof *signature);
    SsaPorts *ports = &signature->parameters;
    UNSHARE(arena, *ports);
    call->signature = signature;
    for (size_t i = ports->count - (size_t)signature->unnamed_count; i < ports->count; i++)
        call->operands[i + 1] = swap_within_words(l, call->operands[i + 1], &ports->items[i]);
}

static void swap(void *pass, SsaValue *value) {
    Legalizer *l = pass;
    SsaBuilder *b = l->b;
    if (value->kind == SSA_LOAD && value->access.bits > 8) {
        SsaAccess access = value->access;
        access.is_signed = false;
        SsaValue *loaded = ssa_swap_bytes(b, ssa_load(b, access.bits, value->operands[0], access));
        value->replacement = ssa_resize(b, loaded, value->bits, value->access.is_signed);
        return;
    }
    if (value->kind == SSA_STORE && value->access.bits > 8)
        value->operands[0] =
            ssa_swap_bytes(b, ssa_resize(b, value->operands[0], value->access.bits, false));
    else if (value->kind == SSA_CALL && value->signature->unnamed_count)
        swap_unnamed(l, value);
    ssa_append(b, value);
}

void ssa_keep_little_endian(SsaModule *module, int word_bits) {
    EACH_FUNCTION (function, module) {
        Legalizer l = {module, .word = word_bits, .b = &(SsaBuilder){function}};
        ssa_rewrite_values(l.b, swap, &l);
        ssa_tidy(function);
    }
}
