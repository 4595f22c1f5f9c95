// Declares SSL's functions and variables to a debugger, if that is asked for.
#include "lang/ssl/lower.h"

static const DebugType *describe_type(SslLowering *l, SslType type) {
    SslType base = {type.is_char};
    DebugType *result =
        CLONE(l->module->arena, DebugType, type.is_char ? DEBUG_UNSIGNED_CHAR : DEBUG_UNSIGNED,
              type.is_char ? "char" : "word", ssl_cells(l, base));
    for (int i = 0; i < type.stars; i++)
        result = CLONE(l->module->arena, DebugType, DEBUG_POINTER, "", ssl_cells(l, SSL_WORD),
                       .inner = result);
    return result;
}

DebugVariable *ssl_describe_variable(SslLowering *l, const SslSymbol *symbol) {
    Arena *arena = l->module->arena;
    const SslStmt *declaration = symbol->declaration;
    if (!l->debug_unit || !declaration->name)
        return NULL;
    DebugVariable *variable =
        CLONE(arena, DebugVariable, text_copy(arena, declaration->name->written),
              describe_type(l, declaration->type), declaration->span);
    if (declaration->is_array)
        variable->type =
            CLONE(arena, DebugType, DEBUG_ARRAY, "", symbol->count, .inner = variable->type);
    if (symbol->symbol) {
        PUSH(arena, l->debug_unit->variables, variable);
        return variable;
    }
    const SsaFunction *function = l->b.function;
    DebugScope *scope = &function->declaration->scope;
    variable->is_parameter = scope->variables.count < function->signature.parameters.count;
    PUSH(arena, scope->variables, variable);
    return variable;
}

void ssl_describe_function(SslLowering *l, SsaFunction *function, const SslStmt *definition) {
    if (!l->debug_unit)
        return;
    function->declaration =
        CLONE(l->module->arena, DebugFunction, function->symbol->name,
              definition && definition->returns_value ? describe_type(l, definition->type) : NULL,
              function->symbol->span, .unit = l->debug_unit);
    PUSH(l->module->arena, l->debug_unit->functions, function->declaration);
}
