// Lowers SSL's declarations and statements, and so a whole program.
#include "lang/ssl.h"

#include "lang/ssl/lower.h"

static void lower_statements(SslLowering *l, const SslStmt *first);

void ssl_emit(SslLowering *l, IrStmt statement) {
    statement.span = l->scope.span;
    ir_append(l->arena, l->scope.body, statement);
}

int ssl_open(SslLowering *l, SslRegion *region, IrStmtKind kind) {
    *region = (SslRegion){{kind, .label = l->scope.function->label_count++}, l->scope.body};
    l->scope.body = &region->statement.body;
    return region->statement.label;
}

void ssl_close(SslLowering *l, SslRegion *region) {
    l->scope.body = region->outer;
    ssl_emit(l, region->statement);
}

static const char *name_of(SslLowering *l, const SslStmt *declaration) {
    return declaration->name ? text_copy(l->arena, ssl_written(l->diags, declaration->name)) : "";
}

// The first declaration of a name stands.
static void declare(SslLowering *l, Map *names, SslSymbol symbol) {
    const SslToken *name = symbol.declaration->name;
    if (!name)
        return;
    const SslSymbol *earlier = map_get(names, name->text);
    if (!earlier || !earlier->declaration) {
        map_put(l->scratch, names, name->text, arena_copy(l->scratch, &symbol, sizeof symbol));
        return;
    }
    const SslToken *first = earlier->declaration->name;
    Text written = ssl_written(l->diags, name);
    const char *why = !text_equal(written, ssl_written(l->diags, first)) ? "; names ignore case"
                      : names == &l->scope.locals ? "; a local lasts to the end of its function"
                                                  : "";
    diag_error(l->diags, name->span, "`%.*s` is declared twice%s", TEXT_ARGS(written), why);
    diag_note(l->diags, first->span, "the first is here");
}

static void declare_global(SslLowering *l, const SslStmt *declaration) {
    IrVars *globals = &l->module->globals;
    PUSH(l->arena, *globals,
         CLONE(l->arena, IrVar, name_of(l, declaration), SSL_WORD_BITS, IR_GLOBAL,
               (int)globals->count, .span = declaration->span));
    declare(l, &l->globals, (SslSymbol){declaration, .var = LAST(*globals)});
}

static void declare_array(SslLowering *l, Map *names, const SslStmt *declaration) {
    const SslToken *size = declaration->value ? declaration->value->token : NULL;
    if (size && strspn(size->text.start, "0") == size->text.length)
        diag_error(l->diags, size->span, "an array needs at least one element");
    IrModule *module = l->module;
    PUSH(l->arena, module->arrays,
         CLONE(l->arena, IrArray, name_of(l, declaration), IR_MEMORY, SSL_WORD_BITS,
               size ? size->value : 1, .index = (int)module->arrays.count,
               .span = declaration->span));
    declare(l, names, (SslSymbol){declaration, .array = LAST(module->arrays)});
}

static SslSymbol declare_function(SslLowering *l, const SslStmt *definition) {
    IrFunction *function =
        CLONE(l->arena, IrFunction, name_of(l, definition), .span = definition->span,
              .result_bits = definition->returns_value ? SSL_WORD_BITS : 0);
    for (const SslStmt *parameter = definition->parameters; parameter; parameter = parameter->next)
        ir_add_parameter(l->arena, function, name_of(l, parameter), SSL_WORD_BITS);
    PUSH(l->arena, l->module->functions, function);
    SslSymbol symbol = {definition, .function = function};
    declare(l, &l->functions, symbol);
    return symbol;
}

static void initialise(SslLowering *l, const SslStmt *declaration) {
    if (declaration->name && declaration->value)
        ssl_lower_assignment(l, &(SslExpr){SSL_VARIABLE, .token = declaration->name},
                             declaration->value);
}

static void lower_local(SslLowering *l, const SslStmt *declaration) {
    const IrVar *var =
        ir_add_local(l->arena, l->scope.function, name_of(l, declaration), SSL_WORD_BITS);
    declare(l, &l->scope.locals, (SslSymbol){declaration, .var = var});
    initialise(l, declaration);
}

// Each arm is a block of its own, which a false condition leaves.
static void lower_if(SslLowering *l, const SslStmt *arm) {
    SslRegion whole, one;
    int done = ssl_open(l, &whole, IR_BLOCK);
    for (; arm && arm->kind == SSL_DO_IF; arm = arm->otherwise) {
        l->scope.span = arm->span;
        int next = ssl_open(l, &one, IR_BLOCK);
        if (arm->value)
            ssl_break_if(l, arm->value, false, next);
        lower_statements(l, arm->body);
        if (arm->otherwise)
            ssl_emit(l, (IrStmt){IR_BREAK, .label = done});
        ssl_close(l, &one);
    }
    lower_statements(l, arm);
    ssl_close(l, &whole);
}

static void lower_loop(SslLowering *l, const SslStmt *loop) {
    lower_statements(l, loop->start);
    l->scope.span = loop->span;
    SslRegion region;
    int done = ssl_open(l, &region, IR_LOOP);
    if (loop->value)
        ssl_break_if(l, loop->value, false, done);
    lower_statements(l, loop->body);
    lower_statements(l, loop->step);
    l->scope.span = loop->span;
    ssl_close(l, &region);
}

static void lower_return(SslLowering *l, const SslExpr *value) {
    const IrExpr *result = ssl_lower_value(l, value);
    ssl_emit(l, (IrStmt){IR_RETURN, .value = l->scope.function->result_bits ? result : NULL});
}

static void lower_statement(SslLowering *l, const SslStmt *statement) {
    l->scope.span = statement->span;
    switch (statement->kind) {
    case SSL_DO_DECLARE: lower_local(l, statement); break;
    case SSL_DO_DECLARE_ARRAY:
        diag_error(l->diags, statement->span, "arrays are global; declare this outside functions");
        declare_array(l, &l->scope.locals, statement);
        break;
    case SSL_DO_DEFINE: break;
    case SSL_DO_ASSIGN: ssl_lower_assignment(l, statement->target, statement->value); break;
    case SSL_DO_EVALUATE: ssl_lower_value(l, statement->value); break;
    case SSL_DO_PRINT:
        ssl_emit(l, (IrStmt){IR_HOST, .value = ssl_lower_value(l, statement->value),
                             .service = IR_PRINT_UNSIGNED});
        break;
    case SSL_DO_RETURN: lower_return(l, statement->value); break;
    case SSL_DO_BLOCK: lower_statements(l, statement->body); break;
    case SSL_DO_IF: lower_if(l, statement); break;
    case SSL_DO_LOOP: lower_loop(l, statement); break;
    }
}

static void lower_statements(SslLowering *l, const SslStmt *first) {
    for (const SslStmt *statement = first; statement; statement = statement->next)
        lower_statement(l, statement);
}

static void lower_function(SslLowering *l, IrFunction *function, const SslStmt *definition) {
    l->scope = (SslScope){function, definition, &function->body};
    const IrVar **var = function->parameters.items;
    for (const SslStmt *parameter = definition->parameters; parameter; parameter = parameter->next)
        declare(l, &l->scope.locals, (SslSymbol){parameter, .var = *var++});
    lower_statements(l, definition->body);
    l->scope.span = definition->span;
    lower_return(l, NULL);
}

static void lower_top_level(SslLowering *l, const SslStmt *statement) {
    l->scope.span = statement->span;
    if (statement->kind == SSL_DO_DECLARE)
        initialise(l, statement);
    else if (statement->kind != SSL_DO_DECLARE_ARRAY)
        lower_statement(l, statement);
}

static void call_main(SslLowering *l) {
    const SslSymbol *main = map_get(&l->functions, text_of("main"));
    if (!main || !main->function)
        return;
    l->scope.span = main->declaration->span;
    if (main->declaration->parameters && !main->declaration->is_broken)
        diag_error(l->diags, main->declaration->parameters->span, "`main` takes no parameters");
    ssl_emit(l, (IrStmt){IR_CALL, .callee = main->function});
}

static void lower_program(SslLowering *l, const SslStmt *first, Span start) {
    VEC(SslSymbol) functions = {0};
    for (const SslStmt *statement = first; statement; statement = statement->next) {
        if (statement->kind == SSL_DO_DECLARE)
            declare_global(l, statement);
        else if (statement->kind == SSL_DO_DECLARE_ARRAY)
            declare_array(l, &l->globals, statement);
        else if (statement->kind == SSL_DO_DEFINE)
            PUSH(l->scratch, functions, declare_function(l, statement));
    }

    IrFunction *entry = CLONE(l->arena, IrFunction, "start", .span = start);
    l->scope = (SslScope){entry, NULL, &entry->body, start};
    for (const SslStmt *statement = first; statement; statement = statement->next)
        lower_top_level(l, statement);
    call_main(l);
    ssl_emit(l, (IrStmt){IR_HALT, .value = ir_const(l->arena, 8, 0)});
    PUSH(l->arena, l->module->functions, entry);
    l->module->entry = entry;

    EACH (symbol, functions)
        lower_function(l, symbol->function, symbol->declaration);
}

const IrModule *ssl_translate(Arena *arena, Diags *diags, const Source *source) {
    size_t earlier_errors = diags->errors;
    SslLowering l = {arena, arena_child(arena), diags, NEW(arena, IrModule)};
    const SslStmt *program = ssl_parse(l.scratch, diags, ssl_lex(l.scratch, diags, source));
    lower_program(&l, program, (Span){source->base, 0});
    arena_free(l.scratch);
    return diags->errors == earlier_errors ? l.module : NULL;
}
