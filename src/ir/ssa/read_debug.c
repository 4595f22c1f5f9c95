// Reads the debug data of the text form.
#include "ir/ssa/reader.h"

static const char *take_name(Reader *r) {
    Text word = take_word(r);
    if (!word.length)
        reject_text(r, "expected a name, or `~` for none");
    return unescape_name(r, word);
}

// Until it is defined, it is unknown.
static DebugType *take_type_number(Reader *r) {
    size_t number = take_index(r);
    while (r->types.count <= number)
        PUSH(r->scratch, r->types, NULL);
    if (!r->types.items[number])
        r->types.items[number] = CLONE(r->module->arena, DebugType, DEBUG_UNKNOWN, "");
    return r->types.items[number];
}

static DebugType *accept_type(Reader *r) {
    return accept(r, '#') ? take_type_number(r) : NULL;
}

static DebugMember take_member(Reader *r) {
    DebugMember member = {take_name(r)};
    member.type = accept_type(r);
    uint64_t sign = accept(r, '-') ? UINT64_MAX : 1;
    member.value = (int64_t)(sign * take_number(r, 0, UINT64_MAX));
    member.bits = accept(r, ':') ? (int)take_number(r, 1, SSA_MAX_BITS) : 0;
    return member;
}

static void take_type(Reader *r) {
    expect(r, '#');
    DebugType *type = take_type_number(r);
    int kind = accept_one_of(r, ssa_type_words);
    if (kind < 0)
        reject_text(r, "expected a kind of type, such as `struct`");
    type->kind = (DebugTypeKind)MAX(kind, 0);
    type->name = take_name(r);
    type->size = take_number(r, 0, UINT64_MAX);
    type->inner = accept_type(r);
    type->is_incomplete = accept_word(r, "incomplete");
    if (accept(r, '{'))
        for (end_line(r); !r->has_failed && !accept(r, '}'); end_line(r))
            PUSH(r->module->arena, type->members, take_member(r));
}

static DebugVariable *take_variable(Reader *r) {
    bool is_parameter = accept_word(r, "parameter");
    if (!is_parameter && !accept_word(r, "variable"))
        reject_text(r, "expected `variable`, `parameter`, `function`, `scope` or `}`");
    DebugVariable *variable =
        CLONE(r->module->arena, DebugVariable, take_name(r), .is_parameter = is_parameter);
    variable->type = accept_type(r);
    variable->is_public = accept_word(r, "public");
    variable->is_indirect = accept_word(r, "indirect");
    variable->span = accept_place(r);
    PUSH(r->scratch, r->variables, variable);
    return variable;
}

static void take_scope(Reader *r, DebugScope *scope, int depth) {
    Arena *arena = r->module->arena;
    if (depth > MAX_DEBUG_SCOPE_DEPTH)
        reject_text(r, "scopes are nested too deeply");
    expect(r, '{');
    for (end_line(r); !r->has_failed && !accept(r, '}'); end_line(r)) {
        if (!accept_word(r, "scope")) {
            PUSH(arena, scope->variables, take_variable(r));
            continue;
        }
        Span first = accept_place(r), last = accept_place(r);
        PUSH(arena, scope->scopes,
             CLONE(arena, DebugScope, span_join(first, (Span){last.offset, 1})));
        take_scope(r, LAST(scope->scopes), depth + 1);
    }
}

static DebugFunction *take_declaration(Reader *r, const DebugUnit *unit) {
    DebugFunction *function = CLONE(r->module->arena, DebugFunction, take_name(r), .unit = unit);
    function->result = accept_type(r);
    function->is_public = accept_word(r, "public");
    function->span = accept_place(r);
    PUSH(r->scratch, r->declarations, function);
    take_scope(r, &function->scope, 0);
    return function;
}

static void take_unit(Reader *r) {
    Arena *arena = r->module->arena;
    int language = accept_one_of(r, ssa_language_words);
    if (language < 0)
        reject_text(r, "expected `c` or `rust`");
    DebugUnit *unit = CLONE(arena, DebugUnit, take_name(r), (DebugLanguage)MAX(language, 0));
    PUSH(arena, r->module->debug_units, unit);
    expect(r, '{');
    for (end_line(r); !r->has_failed && !accept(r, '}'); end_line(r))
        if (accept_word(r, "function"))
            PUSH(arena, unit->functions, take_declaration(r, unit));
        else
            PUSH(arena, unit->variables, take_variable(r));
}

bool accept_debug_data(Reader *r) {
    if (accept_word(r, "unit"))
        take_unit(r);
    else if (accept_word(r, "type"))
        take_type(r);
    else
        return false;
    return true;
}

static bool accept_reference(Reader *r, size_t count, size_t *number) {
    if (!accept(r, '^'))
        return false;
    if ((*number = take_index(r)) >= count)
        reject_text(r, "no unit has declared this number");
    return !r->has_failed;
}

DebugVariable *accept_variable(Reader *r) {
    size_t number;
    return accept_reference(r, r->variables.count, &number) ? r->variables.items[number] : NULL;
}

DebugFunction *accept_declaration(Reader *r) {
    size_t number;
    return accept_reference(r, r->declarations.count, &number) ? r->declarations.items[number]
                                                               : NULL;
}
