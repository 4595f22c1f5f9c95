// Puts each value that is narrower than a word into one. Its upper bits are extended only for
// the uses that need it. A value of one bit stays a test where it can.
#include "ir/legal/legalizer.h"

enum { IS_ZERO = 1 << SSA_ZERO_BITS, IS_SIGN = 1 << SSA_SIGN_BITS };

typedef struct {
    SsaValue *value;     // a word or a test
    unsigned extensions; // those that it has
} Word;

typedef struct {
    Legalizer *l;
    SsaBuilder *b;
    Word *words;          // by value; empty where it stands for itself
    SsaExtension *wishes; // by value: what some use needs
    int known_count;      // of both
    SsaValues phis;
} Widener;

static unsigned extension_set(SsaExtension extension) {
    return extension ? 1U << extension : 0;
}

static Word widen_placeless(Widener *w, const SsaValue *value, SsaExtension wanted) {
    SsaValue *word = ssa_new_value(w->b->function, value->kind, w->l->word, 0);
    if (value->kind == SSA_UNDEFINED)
        return (Word){word, wanted ? 0 : IS_ZERO | IS_SIGN};
    if (value->kind != SSA_CONSTANT) {
        word->symbol = value->symbol; // or the slot
        word->offset = value->offset;
        return (Word){word, IS_ZERO};
    }
    // Given the choice, -1 is a small number.
    bool is_signed = wanted == SSA_SIGN_BITS || (!wanted && value->bits > 1);
    uint64_t extended = (uint64_t)sign_extend(value->constant, value->bits) & bit_mask(word->bits);
    word->constant = is_signed ? extended : value->constant;
    return (Word){word, extended == value->constant ? IS_ZERO | IS_SIGN
                        : is_signed                 ? IS_SIGN
                                                    : IS_ZERO};
}

static Word stand_in(const Widener *w, SsaValue *value) {
    return value->id < w->known_count && w->words[value->id].value ? w->words[value->id]
                                                                   : (Word){value};
}

static Word word_of(Widener *w, SsaValue *value, SsaExtension wanted) {
    if (value->bits == w->l->word)
        return (Word){value, IS_ZERO | IS_SIGN};
    Word word = ssa_is_placeless(value) ? widen_placeless(w, value, wanted) : stand_in(w, value);
    if (word.value->bits == 1) {
        word = (Word){ssa_resize(w->b, word.value, w->l->word, false), IS_ZERO};
        if (wanted == SSA_SIGN_BITS)
            return (Word){ssa_unary(w->b, IR_NEG, word.value), IS_SIGN};
    }
    if (!wanted || word.extensions & extension_set(wanted))
        return word;
    return (Word){extend_low_bits(w->b, word.value, value->bits, wanted == SSA_SIGN_BITS),
                  extension_set(wanted)};
}

static SsaValue *as_word(Widener *w, SsaValue *value, SsaExtension wanted) {
    return word_of(w, value, wanted).value;
}

static SsaValue *as_test(Widener *w, SsaValue *value) {
    SsaValue *test = stand_in(w, value).value;
    return test->bits == 1 ? test
                           : ssa_with_constant(w->b, IR_NE, as_word(w, value, SSA_ZERO_BITS), 0);
}

static SsaExtension needed_by(IrOp op, int operand) {
    switch (op) {
    case IR_SHL: return operand ? SSA_ZERO_BITS : SSA_ANY_BITS;
    case IR_ASHR: return operand ? SSA_ZERO_BITS : SSA_SIGN_BITS;
    case IR_SEXT:
    case IR_SDIV:
    case IR_SREM:
    case IR_SLT:
    case IR_SLE: return SSA_SIGN_BITS;
    case IR_ZEXT:
    case IR_UDIV:
    case IR_UREM:
    case IR_LSHR: return SSA_ZERO_BITS;
    default: return ir_ops[op].is_test ? SSA_ZERO_BITS : SSA_ANY_BITS;
    }
}

static bool is_sign_extended(const Widener *w, SsaValue *value) {
    return value->kind == SSA_CONSTANT || stand_in(w, value).extensions & IS_SIGN;
}

// Extending by the sign keeps the unsigned order too.
static SsaValue *widen_test(Widener *w, const SsaValue *value) {
    SsaValue *x = value->operands[0], *y = value->operands[1];
    SsaExtension needed =
        is_sign_extended(w, x) && is_sign_extended(w, y) ? SSA_SIGN_BITS : needed_by(value->op, 0);
    x = as_word(w, x, needed);
    return ssa_binary(w->b, value->op, x, as_word(w, y, needed));
}

static SsaValue *widen_logic(Widener *w, const SsaValue *value) {
    SsaValue *tests[3] = {0};
    for (int i = 0; i < value->operand_count; i++)
        tests[i] = as_test(w, value->operands[i]);
    if (value->op != IR_SELECT)
        return ssa_operation(w->b, value->op, 1, tests);
    SsaValue *yes = ssa_binary(w->b, IR_AND, tests[0], tests[1]);
    if (ssa_is_constant(tests[1], 1))
        return ssa_binary(w->b, IR_OR, yes, tests[2]);
    SsaValue *no = ssa_binary(w->b, IR_AND, ssa_unary(w->b, IR_NOT, tests[0]), tests[2]);
    return ssa_binary(w->b, IR_OR, yes, no);
}

// A constant follows the other operand's lead, if that has one.
static Word word_beside(Widener *w, SsaValue *value, Word other, IrOp op) {
    bool wants_zeros = op == IR_AND || other.extensions == IS_ZERO;
    return word_of(w, value,
                   value->kind == SSA_CONSTANT && wants_zeros ? SSA_ZERO_BITS : SSA_ANY_BITS);
}

static Word widen_arithmetic(Widener *w, const SsaValue *value) {
    IrOp op = value->op;
    SsaValue *const *operands = value->operands;
    Word x = word_of(w, operands[op == IR_SELECT], needed_by(op, 0));
    switch (op) {
    case IR_TRUNC: return (Word){x.value};
    case IR_ZEXT: return (Word){x.value, IS_ZERO | IS_SIGN};
    case IR_SEXT: return (Word){x.value, IS_SIGN};
    case IR_NOT: return (Word){ssa_unary(w->b, op, x.value), x.extensions & IS_SIGN};
    case IR_NEG: return (Word){ssa_unary(w->b, op, x.value)};
    default: break;
    }
    bool is_bitwise = op == IR_SELECT || ir_is_bitwise(op);
    Word y = is_bitwise ? word_beside(w, operands[value->operand_count - 1], x, op)
                        : word_of(w, operands[1], needed_by(op, 1));
    SsaValue *result = op == IR_SELECT ? ssa_select(w->b, as_test(w, operands[0]), x.value, y.value)
                                       : ssa_binary(w->b, op, x.value, y.value);
    if (op == IR_AND &&
        (x.extensions == (IS_ZERO | IS_SIGN) || y.extensions == (IS_ZERO | IS_SIGN)))
        return (Word){result, IS_ZERO | IS_SIGN};
    if (is_bitwise)
        return (Word){result, (x.extensions & y.extensions) |
                                  (op == IR_AND ? (x.extensions | y.extensions) & IS_ZERO : 0)};
    return (Word){result, extension_set(needed_by(op, 0))};
}

static void widen_operation(Widener *w, SsaValue *value) {
    IrOp op = value->op;
    int word = w->l->word;
    bool is_logic = op == IR_NOT || op == IR_SELECT || ir_is_bitwise(op);
    if (value->operands[0]->bits == word && op != IR_TRUNC) {
        ssa_append(w->b, value);
        return;
    }
    Word result = ir_ops[op].is_test             ? (Word){widen_test(w, value)}
                  : value->bits == 1 && is_logic ? (Word){widen_logic(w, value)}
                                                 : widen_arithmetic(w, value);
    if (value->bits == word)
        value->replacement = result.value;
    else
        w->words[value->id] = result;
}

// A test is always passed as 0 or 1.
static SsaExtension extension_of(SsaPort port) {
    return port.bits == 1 && !port.extension ? SSA_ZERO_BITS : port.extension;
}

static SsaPorts widen_ports(Widener *w, const SsaPorts *ports) {
    SsaPorts wide = {0};
    EACH (port, *ports)
        PUSH(w->b->function->arena, wide,
             port->bits == w->l->word
                 ? *port
                 : (SsaPort){w->l->word, port->bits, extension_of(*port), port->continues});
    return wide;
}

static SsaSignature widen_signature(Widener *w, SsaSignature signature) {
    signature.parameters = widen_ports(w, &signature.parameters);
    signature.results = widen_ports(w, &signature.results);
    return signature;
}

static SsaExtension needed_by_effect(const Widener *w, const SsaValue *value, int operand) {
    switch (value->kind) {
    case SSA_STORE: return operand ? SSA_ZERO_BITS : SSA_ANY_BITS;
    case SSA_RETURN: return extension_of(w->b->function->signature.results.items[operand]);
    case SSA_CALL:
        return operand ? extension_of(value->signature->parameters.items[operand - 1])
                       : SSA_ZERO_BITS;
    case SSA_HOST:
        return value->service == IR_PUT_BYTE       ? SSA_ANY_BITS
               : value->service == IR_PRINT_SIGNED ? SSA_SIGN_BITS
                                                   : SSA_ZERO_BITS;
    default: return SSA_ZERO_BITS;
    }
}

// What is known of the upper bits of a value that does not come from an operation.
static unsigned arrives_with(const Widener *w, const SsaValue *value, SsaValue *word) {
    const SsaPorts *parameters = &w->b->function->signature.parameters;
    switch (value->kind) {
    case SSA_PARAMETER: return extension_set(extension_of(parameters->items[value->index]));
    case SSA_RESULT:
        return extension_set(value->operands[0]->signature->results.items[value->index].extension);
    case SSA_LOAD:
        if (value->access.bits == value->bits)
            word->access.is_signed = w->wishes[value->id] == SSA_SIGN_BITS;
        return word->access.is_signed             ? IS_SIGN
               : value->access.bits < value->bits ? IS_ZERO | IS_SIGN
                                                  : IS_ZERO;
    case SSA_HOST: return 0;
    default: return IS_ZERO;
    }
}

static void widen_other(Widener *w, SsaValue *value) {
    for (int i = 0; i < value->operand_count && value->kind != SSA_RESULT; i++)
        value->operands[i] = value->kind == SSA_BRANCH
                                 ? as_test(w, value->operands[i])
                                 : as_word(w, value->operands[i], needed_by_effect(w, value, i));
    if (value->kind == SSA_CALL) {
        SsaSignature signature = widen_signature(w, *value->signature);
        value->signature = arena_copy(w->b->function->arena, &signature, sizeof signature);
    }
    if (value->bits && value->bits < w->l->word) {
        SsaValue *word = arena_copy(w->b->function->arena, value, sizeof *value);
        word->id = w->b->function->value_count++;
        word->bits = w->l->word;
        w->words[value->id] = (Word){word, arrives_with(w, value, word)};
        value = word;
    }
    ssa_append(w->b, value);
}

// A phi is kept extended as its uses wish. What arrives has often been extended for a test anyway.
static void widen_phi(Widener *w, SsaValue *phi) {
    if (phi->bits == 1 || phi->bits == w->l->word)
        ssa_append(w->b, phi);
    else
        w->words[phi->id] = (Word){ssa_phi(w->b, w->l->word), extension_set(w->wishes[phi->id])};
    if (phi->bits < w->l->word)
        PUSH(w->l->scratch, w->phis, phi);
}

static void widen(void *pass, SsaValue *value) {
    (value->kind == SSA_OPERATION ? widen_operation
     : value->kind == SSA_PHI     ? widen_phi
                                  : widen_other)(pass, value);
}

static void note_wishes(Widener *w, const SsaValue *user) {
    for (int i = 0; i < user->operand_count && user->kind > SSA_PHI && user->kind != SSA_RESULT;
         i++) {
        SsaExtension needed =
            user->kind == SSA_OPERATION ? needed_by(user->op, i) : needed_by_effect(w, user, i);
        SsaExtension *wish = &w->wishes[ssa_current(user->operands[i])->id];
        *wish = MAX(*wish, needed);
    }
}

void widen_narrow_values(Legalizer *l) {
    SsaFunction *function = l->b->function;
    int count = function->value_count;
    Widener w = {l, l->b, NEW_ARRAY(l->scratch, Word, count),
                 NEW_ARRAY(l->scratch, SsaExtension, count), count};
    EACH_VALUE (value, function)
        note_wishes(&w, *value);
    ssa_rewrite_values(l->b, widen, &w);
    function->signature = widen_signature(&w, function->signature);
    EACH (item, w.phis) {
        SsaValue *phi = *item, *target = stand_in(&w, phi).value;
        for (int i = 0; i < phi->operand_count; i++) {
            SsaValue *exit = ssa_reopen_block(l->b, target->block->predecessors.items[i]);
            SsaValue *arriving = ssa_current(phi->operands[i]);
            target->operands[i] =
                phi->bits == 1 ? as_test(&w, arriving) : as_word(&w, arriving, w.wishes[phi->id]);
            ssa_append(l->b, exit);
        }
    }
}
