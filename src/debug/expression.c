// An expression is worked out while it is read. A part that C would skip is read dry.
#include "debug/expression.h"

#include <stdlib.h>

#include "debug/core.h"
#include "debug/operators.h"
#include "debug/rust.h"

enum { MAX_NESTING = 200 };

typedef struct {
    Evaluation *e;
    const char *at;
    int nesting;
} Parser;

static Value parse_assignment(Parser *p);
static Value parse_unary(Parser *p);

// ---- Tokens

static const char *next(Parser *p) {
    for (size_t length; (length = blank_length(p->at));)
        p->at += length;
    return p->e->problem ? "" : p->at;
}

static bool accept(Parser *p, const char *token) {
    bool is_there = strncmp(next(p), token, strlen(token)) == 0;
    p->at += is_there ? strlen(token) : 0;
    return is_there;
}

static Value unexpected(Parser *p, const char *wanted) {
    return *next(p) ? evaluation_fail(p->e, "expected %s at `%.40s`", wanted, p->at)
                    : evaluation_fail(p->e, "expected %s at the end", wanted);
}

static void expect(Parser *p, const char *token) {
    if (!accept(p, token))
        unexpected(p, arena_printf(p->e->arena, "`%s`", token));
}

static Text take_word(Parser *p) {
    const char *start = p->at;
    while (is_name_char(*p->at) || (p->at[0] == ':' && p->at[1] == ':'))
        p->at += *p->at == ':' ? 2 : 1;
    return text_between(start, p->at);
}

static Text take_name(Parser *p) {
    return is_name_start(*next(p)) ? take_word(p) : (Text){"", 0};
}

// ---- Types

typedef struct {
    const char *word;
    int bits; // 0: it does not say
    DebugTypeKind kind;
} TypeWord;

static const TypeWord type_words[] = {
    {"const"},
    {"volatile"},
    {"int"},
    {"signed"},
    {"void"},
    {"unsigned", 0, DEBUG_UNSIGNED},
    {"char", 8},
    {"short", 16},
    {"long", 32},
    {"float", 32, DEBUG_FLOAT},
    {"double", 64, DEBUG_FLOAT},
    {"int8_t", 8},
    {"int16_t", 16},
    {"int32_t", 32},
    {"int64_t", 64},
    {"uint8_t", 8, DEBUG_UNSIGNED},
    {"uint16_t", 16, DEBUG_UNSIGNED},
    {"uint32_t", 32, DEBUG_UNSIGNED},
    {"uint64_t", 64, DEBUG_UNSIGNED},
};

static const TypeWord *take_type_word(Parser *p) {
    const char *start = p->at;
    Text name = take_name(p);
    for (size_t i = 0; i < COUNT(type_words); i++)
        if (text_is(name, type_words[i].word))
            return &type_words[i];
    p->at = start;
    return NULL;
}

static const DebugType *take_declared_type(Parser *p) {
    const char *start = p->at;
    Text name = take_name(p);
    bool is_tagged = text_is(name, "struct") || text_is(name, "union") || text_is(name, "enum");
    if (is_tagged) {
        Text tag = take_name(p);
        name = text_of(arena_printf(p->e->arena, "%.*s %.*s", TEXT_ARGS(name), TEXT_ARGS(tag)));
    }
    const DebugType *type = map_get(&p->e->d->atlas.types, name);
    if (!type && is_tagged)
        evaluation_fail(p->e, "no variable has the type `%s`", name.start);
    DebugVariables locals = type ? frame_variables(p->e->arena, p->e->frame) : (DebugVariables){0};
    EACH (local, locals)
        type = text_is(name, (*local)->name) ? NULL : type;
    p->at = type ? p->at : start;
    return type;
}

static Value built_in_type(Parser *p, Space space, const char *start) {
    TypeWord whole = {"", 0, DEBUG_SIGNED};
    bool is_void = false, is_char = false;
    for (const TypeWord *word; (word = take_type_word(p));) {
        whole.bits = word->bits == 32 && whole.bits == 32 ? 64
                     : word->bits                         ? word->bits
                                                          : whole.bits;
        whole.kind = word->kind ? word->kind : whole.kind;
        is_void |= strcmp(word->word, "void") == 0;
        is_char |= strcmp(word->word, "char") == 0;
    }
    whole.bits = whole.bits ? whole.bits : int_bits(p->e);
    if (is_char)
        whole.kind = whole.kind == DEBUG_SIGNED ? DEBUG_SIGNED_CHAR : DEBUG_UNSIGNED_CHAR;
    const char *name = text_copy(p->e->arena, text_trim(text_between(start, p->at)));
    return (Value){
        is_void ? NULL
                : CLONE(p->e->arena, DebugType, whole.kind, name, units_for(space, whole.bits)),
        space, .bits = whole.bits};
}

// Gives a value of that type in `*like`. If there is none, nothing is taken.
static bool parse_type(Parser *p, Space space, Value *like) {
    const char *start = next(p);
    if (accept(p, "const ") || accept(p, "volatile "))
        start = next(p);
    const char *first = p->at;
    if (take_type_word(p)) {
        p->at = first;
        *like = built_in_type(p, space, start);
    } else if (!(*like = (Value){take_declared_type(p), space}).type) {
        return false;
    }
    for (int stars = 0; stars < MAX_NESTING && accept(p, "*"); stars++)
        *like = (Value){type_pointer_to(p->e, space, like->type), space};
    return true;
}

static Space own_space(Parser *p) {
    return value_of_integer(p->e, 0, 1, false).space;
}

// A pointer stays in its memory, and goes on counting what it counted.
static Value parse_cast(Parser *p, const char *type_start, Value like) {
    expect(p, ")");
    Value value = value_decayed(p->e, parse_unary(p));
    if (value_kind(value) == DEBUG_POINTER && value_kind(like) == DEBUG_POINTER)
        parse_type(&(Parser){p->e, type_start}, value.space, &like);
    return value_convert(p->e, value, like);
}

// ---- Operands

static Value parse_number(Parser *p) {
    const char *start = p->at;
    Text word = take_word(p);
    bool is_hex = word.length > 1 && to_lower(start[1]) == 'x', is_unsigned = false;
    if (!is_hex && (*p->at == '.' || memchr(start, 'e', word.length))) {
        char *end;
        double real = strtod(start, &end);
        p->at = end + (to_lower(*end) == 'f');
        return value_of_real(p->e, real);
    }
    int bits = int_bits(p->e), longs = 0;
    for (char last; (last = to_lower(start[word.length - 1])) == 'u' || last == 'l';
         word.length--) {
        is_unsigned |= last == 'u';
        longs += last == 'l';
    }
    Wide number = 0;
    uint64_t octal = 0;
    bool is_octal = *start == '0' && word.length > 1 && is_digit(start[1]);
    if (is_octal ? !read_digits(word, 8, &octal) : !read_number(word, &number))
        return evaluation_fail(p->e, "`%.*s` is not a number",
                               TEXT_ARGS(text_between(start, p->at)));
    uint64_t value = is_octal ? octal : (uint64_t)number;
    bits = MAX(bits, MIN(longs, 2) * 32);
    while (bits < 64 && bits_needed(value) + (!is_unsigned && *start != '0') > bits)
        bits = bits < 32 ? 32 : 64;
    return value_of_integer(p->e, value, bits, !is_unsigned && bits_needed(value) < bits);
}

static Value parse_character(Parser *p) {
    int code = *p->at == '\\' ? read_escape(&p->at) : *p->at ? (unsigned char)*p->at++ : -1;
    if (code < 0 || *p->at != '\'')
        return unexpected(p, "one character and `'`");
    p->at++;
    Value value = value_of_integer(p->e, (uint64_t)code, 8, false);
    value.type = CLONE(p->e->arena, DebugType, DEBUG_UNSIGNED_CHAR, "char", 1);
    return value;
}

static Value parse_sequence(Parser *p) {
    Value value = parse_assignment(p);
    while (accept(p, ","))
        value = parse_assignment(p);
    return value;
}

static Value parse_primary(Parser *p) {
    if (is_digit(*next(p)))
        return parse_number(p);
    if (accept(p, "'"))
        return parse_character(p);
    if (accept(p, "$"))
        return value_of_register(p->e, take_word(p));
    if (accept(p, "(")) {
        Value value = parse_sequence(p);
        expect(p, ")");
        return value;
    }
    Text name = take_name(p);
    return name.length ? value_named(p->e, name) : unexpected(p, "a value");
}

static bool find_member(Value whole, Text name, int depth, Value *found) {
    DebugTypeKind kind = value_kind(whole);
    if ((kind != DEBUG_STRUCT && kind != DEBUG_UNION) || !depth)
        return false;
    EACH (member, type_bare(whole.type)->members) {
        *found = value_member(whole, member);
        if (text_is(name, member->name) ||
            (!*member->name && find_member(*found, name, depth - 1, found)))
            return true;
    }
    return false;
}

// As in gdb, `.` also takes a pointer.
static Value parse_member(Parser *p, Value whole) {
    enum { MAX_UNNAMED_DEPTH = 6 };
    Text name = take_name(p);
    if (!name.length && is_digit(*next(p))) // of a Rust tuple
        name = text_of(text_join(p->e->arena, "__", text_copy(p->e->arena, take_word(p))));
    Value member;
    if (!name.length)
        return unexpected(p, "a member's name");
    if (value_kind(whole) == DEBUG_POINTER || value_kind(whole) == DEBUG_ARRAY)
        whole = value_target(p->e, whole);
    return find_member(whole, name, MAX_UNNAMED_DEPTH, &member) ||
                   find_member(rust_view(p->e, whole), name, 1, &member)
               ? member
               : evaluation_fail(p->e, "there is no member `%.*s`", TEXT_ARGS(name));
}

static Value parse_postfix(Parser *p) {
    for (Value value = parse_primary(p);;) {
        if (accept(p, "[")) {
            value = value_element(p->e, rust_view(p->e, value),
                                  (int64_t)value_integer(p->e, parse_sequence(p)));
            expect(p, "]");
        } else if (accept(p, ".") || accept(p, "->")) {
            value = parse_member(p, value);
        } else {
            return *next(p) == '(' ? evaluation_fail(p->e, "the debugger cannot call functions")
                                   : value;
        }
    }
}

static Value parse_skipped(Parser *p, bool is_skipped, Value parse(Parser *)) {
    bool was_dry = p->e->is_dry;
    p->e->is_dry |= is_skipped;
    Value value = parse(p);
    p->e->is_dry = was_dry;
    return value;
}

static Value parse_size(Parser *p) {
    const char *start = p->at;
    Value value;
    if (accept(p, "(") && parse_type(p, own_space(p), &value)) {
        expect(p, ")");
    } else {
        p->at = start;
        value = parse_skipped(p, true, parse_unary);
    }
    return value_of_integer(p->e, type_size(value.type), MAX(int_bits(p->e), 32), false);
}

static Value parse_prefixed(Parser *p) {
    char sign = *next(p);
    const char *start = p->at;
    Value like;
    if (sign && strchr("-+!~*&", sign)) {
        p->at++;
        return apply_unary(p->e, sign, parse_unary(p));
    }
    if (accept(p, "(") && parse_type(p, own_space(p), &like))
        return parse_cast(p, start + 1, like);
    p->at = start;
    if (text_is(take_name(p), "sizeof"))
        return parse_size(p);
    p->at = start;
    return parse_postfix(p);
}

static Value parse_nested(Parser *p, Value parse(Parser *)) {
    Value value = ++p->nesting > MAX_NESTING
                      ? evaluation_fail(p->e, "the expression is nested too deeply")
                      : parse(p);
    p->nesting--;
    return value;
}

static Value parse_unary(Parser *p) {
    return parse_nested(p, parse_prefixed);
}

// ---- Operators

static Value parse_binary(Parser *p, int least_rank) {
    Evaluation *e = p->e;
    Value left = parse_unary(p);
    for (const Operator *op; (op = operator_at(next(p))) && op->rank >= least_rank;) {
        const char *after = p->at + strlen(op->token);
        if (*after == '=') // as in `+=`
            break;
        p->at = after;
        bool was_dry = e->is_dry, is_logical = op->rank <= RANK_AND;
        bool is_settled = is_logical && value_is_true(e, left) == (op->rank == RANK_OR);
        e->is_dry |= is_settled;
        Value right = parse_binary(p, op->rank + 1);
        bool is_true = is_logical && value_is_true(e, right);
        e->is_dry = was_dry;
        left = is_logical ? value_of_integer(e, is_settled ? op->rank == RANK_OR : is_true,
                                             int_bits(e), true)
                          : apply_binary(e, op, left, right);
    }
    return left;
}

static Value parse_choice_or_setting(Parser *p) {
    Value left = parse_binary(p, RANK_OR);
    if (accept(p, "?")) {
        bool is_true = value_is_true(p->e, left);
        Value yes = parse_skipped(p, !is_true, parse_assignment);
        expect(p, ":");
        Value no = parse_skipped(p, is_true, parse_assignment);
        return is_true ? yes : no;
    }
    const Operator *op = operator_at(next(p));
    if (op && (op->rank <= RANK_AND || ir_ops[op->op].is_test))
        return unexpected(p, "an operator");
    p->at += op ? strlen(op->token) : 0;
    if (!accept(p, "="))
        return left;
    Value right = parse_assignment(p);
    return value_assign(p->e, left, op ? apply_binary(p->e, op, left, right) : right);
}

static Value parse_assignment(Parser *p) {
    return parse_nested(p, parse_choice_or_setting);
}

// A setting ends the moment that the frame belongs to.
static const Frame *lasting_frame(const Evaluation *e) {
    size_t count = e->d->machine->registers.count;
    Frame *copy = arena_copy(e->arena, e->frame, sizeof *copy);
    if (copy->registers)
        copy->registers = arena_copy(e->arena, copy->registers, count * sizeof(uint64_t));
    if (copy->is_lost)
        copy->is_lost = arena_copy(e->arena, copy->is_lost, count);
    return copy;
}

Value value_of_text(Evaluation *e, const char *text) {
    Parser p = {e, text};
    if (!e->is_read_only)
        e->frame = lasting_frame(e);
    Value value = parse_sequence(&p);
    return *next(&p) ? unexpected(&p, "an operator") : value;
}

Value value_of_type_or_text(Evaluation *e, const char *text) {
    Parser p = {e, text};
    Value like;
    e->is_dry = true;
    return parse_type(&p, own_space(&p), &like) && !*next(&p) ? like : value_of_text(e, text);
}
