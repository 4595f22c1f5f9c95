// Splits each value that is wider than a word into words. The bits of the last word that lie
// above the value are any, and are extended only where they matter.
#include "ir/legal/parts.h"

typedef struct {
    Legalizer *l;
    Parts *parts; // by value
    SsaValues phis;
    const SsaSignature *last_call; // as it was
} Splitter;

static bool is_wide(const Splitter *s, const SsaValue *value) {
    return value->bits > s->l->word;
}

static Parts parts_of_placeless(Splitter *s, const SsaValue *value) {
    Legalizer *l = s->l;
    Parts parts = parts_new(l, words_in(l, value->bits));
    for (int i = 0, low = 0; i < parts.count; i++, low += l->word)
        parts.words[i] =
            value->kind == SSA_UNDEFINED
                ? ssa_new_value(l->b->function, SSA_UNDEFINED, l->word, 0)
                : ssa_constant(l->b->function, l->word, low < 64 ? value->constant >> low : 0);
    return parts;
}

// `count` words of a value of any width, with those bits above it.
static Parts resized(Splitter *s, SsaValue *value, int count, SsaExtension extension) {
    Legalizer *l = s->l;
    bool is_signed = extension == SSA_SIGN_BITS;
    Parts own = !is_wide(s, value)        ? (Parts){&value, 1}
                : ssa_is_placeless(value) ? parts_of_placeless(s, value)
                                          : s->parts[value->id];
    Parts result = parts_new(l, count);
    memcpy(result.words, own.words, sizeof(SsaValue *) * (size_t)MIN(count, own.count));
    if (count < own.count)
        return result;
    SsaValue **top = &result.words[own.count - 1];
    if (!is_wide(s, value))
        *top = ssa_resize(l->b, value, l->word, is_signed);
    else if (extension)
        *top = extend_low_bits(l->b, *top, value->bits - (own.count - 1) * l->word, is_signed);
    for (int i = own.count; i < count; i++)
        result.words[i] = i == own.count ? parts_filler(l, *top, is_signed) : result.words[i - 1];
    return result;
}

static Parts parts_of(Splitter *s, SsaValue *value, SsaExtension extension) {
    return resized(s, value, words_in(s->l, value->bits), extension);
}

static SsaValue *low_word(Splitter *s, SsaValue *value) {
    return is_wide(s, value) ? resized(s, value, 1, SSA_ANY_BITS).words[0] : value;
}

static bool is_signed_word(const Splitter *s, const SsaValue *value) {
    if (ssa_is_operation(value, IR_SEXT))
        return !is_wide(s, value->operands[0]);
    return value->kind == SSA_CONSTANT && value->bits <= IR_MAX_BITS &&
           sign_extend(value->constant, value->bits) == sign_extend(value->constant, s->l->word);
}

static Parts split_product(Splitter *s, const SsaValue *value) {
    Legalizer *l = s->l;
    Parts x = parts_of(s, value->operands[0], SSA_ANY_BITS);
    Parts y = parts_of(s, value->operands[1], SSA_ANY_BITS);
    if (x.count != 2 || !is_signed_word(s, value->operands[0]) ||
        !is_signed_word(s, value->operands[1]))
        return parts_operate(l, IR_MUL, x, y);
    x.words[1] = ssa_binary(l->b, IR_SMULH, x.words[0], y.words[0]);
    x.words[0] = ssa_binary(l->b, IR_MUL, x.words[0], y.words[0]);
    return x;
}

static Parts split_operation(Splitter *s, const SsaValue *value) {
    Legalizer *l = s->l;
    SsaValue *const *operands = value->operands;
    int count = words_in(l, value->bits);
    IrOp op = value->op;
    SsaExtension needed = op == IR_ZEXT || op == IR_LSHR   ? SSA_ZERO_BITS
                          : op == IR_SEXT || op == IR_ASHR ? SSA_SIGN_BITS
                                                           : SSA_ANY_BITS;
    if (op == IR_MUL)
        return split_product(s, value);
    Parts x = resized(s, operands[op == IR_SELECT], count, needed);
    if (op == IR_NEG)
        return parts_operate(l, IR_SUB,
                             parts_of(s, ssa_constant(l->b->function, value->bits, 0), 0), x);
    if (value->operand_count == 2)
        return parts_operate(l, op, x, parts_of(s, operands[1], SSA_ANY_BITS));
    Parts otherwise = op == IR_SELECT ? parts_of(s, operands[2], SSA_ANY_BITS) : x;
    for (int i = 0; i < count; i++)
        x.words[i] = op == IR_NOT ? ssa_unary(l->b, IR_NOT, x.words[i])
                     : op == IR_SELECT
                         ? ssa_select(l->b, operands[0], x.words[i], otherwise.words[i])
                         : x.words[i];
    return x;
}

// A test or a truncation of wide values.
static SsaValue *narrow_result(Splitter *s, const SsaValue *value) {
    if (value->op == IR_TRUNC)
        return ssa_resize(s->l->b, low_word(s, value->operands[0]), value->bits, false);
    SsaExtension needed = value->op >= IR_SLT ? SSA_SIGN_BITS : SSA_ZERO_BITS;
    Parts x = parts_of(s, value->operands[0], needed);
    return parts_compare(s->l, value->op, x, parts_of(s, value->operands[1], needed));
}

static void split_access(Splitter *s, SsaValue *value) {
    Legalizer *l = s->l;
    bool is_load = value->kind == SSA_LOAD;
    SsaAccess whole = value->access;
    Parts parts = is_load ? s->parts[value->id] = parts_new(l, words_in(l, value->bits))
                          : parts_of(s, value->operands[0], SSA_ANY_BITS);
    for (int i = 0, low = 0; i < parts.count; i++, low += l->word) {
        if (low >= whole.bits) {
            parts.words[i] = parts_filler(l, parts.words[i - 1], is_load && whole.is_signed);
            continue;
        }
        SsaValue *address = ssa_address_of(value);
        SsaAccess part = access_part(l, whole, low, MIN(l->word, whole.bits - low), &address);
        if (is_load)
            parts.words[i] = ssa_load(l->b, l->word, address, part);
        else
            ssa_store(l->b, parts.words[i], address, part);
    }
}

static SsaPorts split_ports(Legalizer *l, const SsaPorts *ports) {
    SsaPorts split = {0};
    EACH (port, *ports)
        for (int low = 0; low < port->bits; low += l->word)
            PUSH(l->b->function->arena, split,
                 port->bits <= l->word ? *port
                                       : (SsaPort){l->word, .continues = low || port->continues});
    return split;
}

// How many ports the first `count` become.
static int split_count(const Legalizer *l, const SsaPorts *ports, size_t count) {
    int total = 0;
    for (size_t i = 0; i < count; i++)
        total += words_in(l, ports->items[i].bits);
    return total;
}

static SsaSignature split_signature(Legalizer *l, const SsaSignature *whole) {
    SsaSignature split = *whole;
    split.parameters = split_ports(l, &whole->parameters);
    split.results = split_ports(l, &whole->results);
    split.unnamed_count =
        (int)split.parameters.count -
        split_count(l, &whole->parameters, whole->parameters.count - (size_t)whole->unnamed_count);
    return split;
}

// Of a call or a return.
static void split_operands(Splitter *s, SsaValue *value) {
    SsaValues operands = {0};
    for (int i = 0; i < value->operand_count; i++) {
        SsaValue *operand = value->operands[i];
        Parts parts = is_wide(s, operand) ? parts_of(s, operand, 0) : (Parts){&operand, 1};
        for (int j = 0; j < parts.count; j++)
            PUSH(s->l->b->function->arena, operands, parts.words[j]);
    }
    value->operands = operands.items;
    value->operand_count = (int)operands.count;
    ssa_append(s->l->b, value);
}

// A parameter, a result or a phi: a copy of it for each word.
static void split_arrival(Splitter *s, SsaValue *value, const SsaPorts *ports) {
    Legalizer *l = s->l;
    if (ports)
        value->index = split_count(l, ports, (size_t)value->index);
    if (!is_wide(s, value)) {
        ssa_append(l->b, value);
        return;
    }
    Parts parts = s->parts[value->id] = parts_new(l, words_in(l, value->bits));
    SsaValue *call = value->kind == SSA_RESULT ? value->operands[0] : NULL;
    for (int i = 0; i < parts.count; i++) {
        parts.words[i] =
            ports ? ssa_add(l->b, value->kind, l->word, call, NULL) : ssa_phi(l->b, l->word);
        parts.words[i]->index = value->index + i;
    }
    if (!ports)
        PUSH(l->scratch, s->phis, value);
}

static void split(void *pass, SsaValue *value) {
    Splitter *s = pass;
    Legalizer *l = s->l;
    bool reads_wide = value->operand_count && is_wide(s, value->operands[0]);
    if (value->kind == SSA_PARAMETER) {
        split_arrival(s, value, &l->b->function->signature.parameters);
    } else if (value->kind == SSA_RESULT || value->kind == SSA_PHI) {
        split_arrival(s, value, value->kind == SSA_RESULT ? &s->last_call->results : NULL);
    } else if (value->kind == SSA_CALL) {
        SsaSignature signature = split_signature(l, s->last_call = value->signature);
        value->signature = arena_copy(l->b->function->arena, &signature, sizeof signature);
        split_operands(s, value);
    } else if (value->kind == SSA_RETURN) {
        split_operands(s, value);
    } else if (value->kind == SSA_LOAD ? is_wide(s, value)
                                       : value->kind == SSA_STORE && reads_wide) {
        split_access(s, value);
    } else if (value->kind == SSA_OPERATION && is_wide(s, value)) {
        s->parts[value->id] = split_operation(s, value);
    } else if (value->kind == SSA_OPERATION && reads_wide) {
        value->replacement = narrow_result(s, value);
    } else if (value->kind == SSA_HOST && is_wide(s, value)) {
        SsaValue *answer = ssa_add(l->b, SSA_HOST, l->word, NULL, NULL); // a byte, or all ones
        answer->service = value->service;
        s->parts[value->id] = resized(s, answer, words_in(l, value->bits), SSA_SIGN_BITS);
    } else {
        if (reads_wide) // an exit status, say
            value->operands[0] = low_word(s, value->operands[0]);
        ssa_append(l->b, value);
    }
}

void split_wide_values(Legalizer *l) {
    SsaFunction *function = l->b->function;
    Splitter *s = &(Splitter){l, NEW_ARRAY(l->scratch, Parts, function->value_count)};
    ssa_rewrite_values(l->b, split, s);
    function->signature = split_signature(l, &function->signature);
    EACH (phi, s->phis)
        for (int i = 0; i < (*phi)->operand_count; i++) {
            Parts arriving = parts_of(s, ssa_current((*phi)->operands[i]), SSA_ANY_BITS);
            for (int j = 0; j < arriving.count; j++)
                s->parts[(*phi)->id].words[j]->operands[i] = arriving.words[j];
        }
}
