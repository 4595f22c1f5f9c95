// Makes room for SSL's variables, and gives them their first values.
#include <inttypes.h>

#include "isa/convention.h"
#include "lang/ssl/lower.h"

enum { MOST_CLEARED_IN_A_ROW = 4 };

static bool is_string(const SslExpr *e) {
    return e->kind == SSL_LITERAL && e->token->kind == SSL_STRING;
}

// Of an array's initialiser, without a string's zero.
static uint64_t count_values(const SslExpr *initialiser) {
    uint64_t count = 0;
    for (const SslExpr *value = initialiser->first; value; value = value->next)
        count++;
    return is_string(initialiser) ? initialiser->token->text.length : count;
}

static uint64_t count_elements(SslLowering *l, const SslStmt *array) {
    const SslExpr *values = array->value;
    uint64_t count = values ? count_values(values) + is_string(values) : 0;
    if (array->size && !ssl_lower_constant(l, array->size, "the number of elements", &count))
        return bit_mask(SSL_WORD_BITS);
    if (!count && !array->is_broken && (array->size || !values || values->kind == SSL_LIST))
        diag_error(l->diags, array->size ? array->size->token->span : array->span,
                   "an array needs at least one element");
    return count;
}

static SslSymbol *new_variable(SslLowering *l, const SslStmt *declaration) {
    return CLONE(l->arena, SslSymbol, declaration,
                 .count = declaration->is_array ? count_elements(l, declaration) : 1);
}

const SslSymbol *ssl_declare_global(SslLowering *l, const SslStmt *declaration) {
    SslSymbol *variable = new_variable(l, declaration);
    const SslToken *name = declaration->name;
    variable->symbol =
        ssa_symbol(l->module, name ? text_copy(l->module->arena, name->written) : "", SSA_PRIVATE);
    variable->symbol->span = declaration->span;
    variable->symbol->data = ssl_new_data(l, declaration->type, variable->count);
    variable->symbol->variable = ssl_describe_variable(l, variable);
    ssl_declare(l, &l->globals, variable);
    return variable;
}

static void check_local_array(SslLowering *l, const SslSymbol *array) {
    uint64_t room = l->machine->convention->stack_size, size = array->slot->size;
    room = room ? MIN(room, INT16_MAX) : INT16_MAX;
    if (size > room)
        diag_error(l->diags, array->declaration->span,
                   "this array takes %" PRIu64 " cells, and the stack has no more than %" PRIu64
                   "; declare it outside functions",
                   size, room);
}

const SslSymbol *ssl_declare_local(SslLowering *l, const SslStmt *declaration) {
    size_t earlier_errors = l->diags->errors;
    SslSymbol *variable = new_variable(l, declaration);
    variable->slot = ssl_new_slot(l, declaration->type, variable->count);
    variable->slot->variable = ssl_describe_variable(l, variable);
    if (declaration->is_array && l->diags->errors == earlier_errors)
        check_local_array(l, variable);
    ssl_declare(l, &l->scope.locals, variable);
    return variable;
}

static void clear_elements(SslLowering *l, SslPlace array, uint64_t first, uint64_t end) {
    if (end - first <= MOST_CLEARED_IN_A_ROW) {
        for (uint64_t i = first; i < end; i++)
            ssl_store(l, ssl_element(l, array, ssl_number(l, i)), ssl_number(l, 0));
        return;
    }
    SsaBlock *body = ssl_new_block(l), *done = ssl_new_block(l);
    ssl_enter(l, body);
    SsaValue *index = ssa_phi(&l->b, SSL_WORD_BITS);
    ssl_store(l, ssl_element(l, array, index), ssl_number(l, 0));
    SsaValue *next = ssa_with_constant(&l->b, IR_ADD, index, 1);
    ssa_branch(&l->b, ssa_with_constant(&l->b, IR_NE, next, end), body, done);
    index->operands[0] = ssl_number(l, first);
    index->operands[1] = next;
    l->b.block = done;
}

// Before the first call, nothing can have seen a global, so it may as well start with its value.
static void set_element(SslLowering *l, const SslSymbol *array, uint64_t index, SsaValue *word) {
    if (array->symbol && word->kind == SSA_CONSTANT && !l->scope.has_called)
        ssl_preset(l, array->symbol->data, array->declaration->type, index, word->constant);
    else
        ssl_store(l, ssl_element(l, ssl_place_of(l, array), ssl_number(l, index)), word);
}

static void initialise_array(SslLowering *l, const SslSymbol *array, const SslExpr *values) {
    SslType type = array->declaration->type;
    uint64_t count = count_values(values), index = 0;
    if (is_string(values) ? !type.is_char || type.stars : values->kind != SSL_LIST) {
        diag_error(l->diags, values->token->span,
                   "an array takes a list such as `{1, 2, 3}`, and one of `char` also a string");
        return;
    }
    if (count > array->count) {
        if (array->count)
            diag_error(l->diags, values->token->span,
                       "these are %" PRIu64 " values, and the array has room for %" PRIu64, count,
                       array->count);
        return;
    }
    for (const SslExpr *value = values->first; value; value = value->next)
        set_element(l, array, index++, ssl_lower_value(l, value).word);
    for (; index < count; index++)
        set_element(l, array, index,
                    ssl_number(l, (unsigned char)values->token->text.start[index]));
    if (array->slot || l->scope.has_called)
        clear_elements(l, ssl_place_of(l, array), count, array->count);
}

void ssl_initialise(SslLowering *l, const SslSymbol *variable) {
    const SslExpr *value = variable->declaration->value;
    if (value && variable->declaration->is_array)
        initialise_array(l, variable, value);
    else if (value)
        ssl_store(l, ssl_place_of(l, variable), ssl_lower_value(l, value).word);
}
