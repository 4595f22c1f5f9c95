// Translates a whole SSL program: its functions, and the top-level code that starts it.
#include "isa/convention.h"
#include "lang/ssl/lower.h"
#include "lang/ssl/preprocess.h"

typedef VEC(const SslSymbol *) Symbols;

static SsaFunction *new_function(SslLowering *l, const char *name, Span span) {
    SsaSymbol *symbol = ssa_symbol(l->module, name, SSA_PRIVATE);
    symbol->span = span;
    return ssa_define_function(l->module, symbol);
}

static void open_function(SslLowering *l, SsaFunction *function, const SslStmt *definition) {
    if (!function->blocks.count)
        ssa_new_block(function);
    l->scope = (SslScope){definition, .prologue = function->blocks.items[0],
                          .first = ssa_new_block(function)};
    l->b = (SsaBuilder){function, l->scope.first, function->symbol->span};
    ssl_describe_function(l, function, definition);
}

static void close_function(SslLowering *l) {
    l->b.block = l->scope.prologue;
    ssa_jump(&l->b, l->scope.first);
    if (!l->diags->errors)
        ssa_tidy(l->b.function);
}

static void check_function(SslLowering *l, const SslStmt *definition) {
    if (definition->is_broken)
        return;
    bool is_main = text_is(definition->name->text, "main");
    if (definition->parameters && (is_main || definition->is_interrupt))
        diag_error(l->diags, definition->parameters->span, "%s takes no parameters; write `()`",
                   is_main ? "`main`" : "an interrupt function");
    if (definition->is_interrupt && is_main)
        diag_error(l->diags, definition->span, "`main` cannot be an interrupt function");
    else if (definition->is_interrupt && !l->machine->convention->interrupt_return)
        diag_error(l->diags, definition->span,
                   "for this, the convention of `%s` needs a line such as "
                   "`interrupts end with \"RETI\"`",
                   l->machine->name);
}

static const SslSymbol *declare_function(SslLowering *l, const SslStmt *definition) {
    const SslToken *name = definition->name;
    SsaFunction *function =
        new_function(l, name ? text_copy(l->module->arena, name->written) : "", definition->span);
    function->is_interrupt = definition->is_interrupt;
    if (definition->returns_value)
        PUSH(function->arena, function->signature.results, (SsaPort){SSL_WORD_BITS});
    SsaBuilder b = {function, ssa_new_block(function), definition->span};
    for (const SslStmt *parameter = definition->parameters; parameter; parameter = parameter->next)
        ssa_parameter(&b, (SsaPort){SSL_WORD_BITS});
    const SslSymbol *symbol = CLONE(l->arena, SslSymbol, definition, function->symbol);
    ssl_declare(l, &l->functions, symbol);
    check_function(l, definition);
    return symbol;
}

static void lower_function(SslLowering *l, const SslSymbol *function) {
    const SslStmt *definition = function->declaration;
    open_function(l, function->symbol->function, definition);
    size_t index = 0;
    for (const SslStmt *parameter = definition->parameters; parameter; parameter = parameter->next)
        ssl_store(l, ssl_place_of(l, ssl_declare_local(l, parameter)),
                  l->scope.prologue->values.items[index++]);
    if (definition->body)
        ssl_lower_statement(l, definition->body);
    l->b.span = definition->span;
    ssl_lower_return(l, NULL);
    close_function(l);
}

static void lower_top_level(SslLowering *l, const SslStmt *first, const Symbols *globals) {
    size_t index = 0;
    for (const SslStmt *statement = first; statement; statement = statement->next) {
        if (statement->kind != SSL_DO_DEFINE)
            l->b.span = statement->span;
        if (statement->kind == SSL_DO_DECLARE)
            ssl_initialise(l, globals->items[index++]);
        else if (statement->kind != SSL_DO_DEFINE)
            ssl_lower_statement(l, statement);
    }
    const SslSymbol *main = map_get(&l->functions, text_of("main"));
    if (main && main->declaration && !main->declaration->parameters) {
        l->b.span = main->declaration->span;
        ssl_call(l, main->symbol, NULL);
    }
    ssa_add(&l->b, SSA_HALT, 0, ssa_constant(l->b.function, 8, 0), NULL);
    close_function(l);
}

// Globals lie in the order of their declarations, where someone who dumps memory looks for them.
static void lower_program(SslLowering *l, const SslStmt *first, Span start) {
    SsaFunction *entry = new_function(l, "start", start);
    l->module->entry = entry->symbol;
    open_function(l, entry, NULL);
    Symbols globals = {0}, functions = {0};
    for (const SslStmt *statement = first; statement; statement = statement->next)
        if (statement->kind == SSL_DO_DECLARE)
            PUSH(l->arena, globals, ssl_declare_global(l, statement));
        else if (statement->kind == SSL_DO_DEFINE)
            PUSH(l->arena, functions, declare_function(l, statement));
    lower_top_level(l, first, &globals);
    EACH (function, functions)
        lower_function(l, *function);
}

bool ssl_translate(SsaModule *module, Diags *diags, const Source *source,
                   const SslOptions *options) {
    size_t earlier_errors = diags->errors;
    SslLowering l = {arena_child(module->arena), diags, module, options->machine};
    module->address_limit = (uint64_t)1 << SSL_WORD_BITS;
    if (options->describes_variables) {
        l.debug_unit = CLONE(module->arena, DebugUnit, source->path, DEBUG_C);
        PUSH(module->arena, module->debug_units, l.debug_unit);
    }
    SslTokens tokens = ssl_preprocess(l.arena, diags, source, options);
    if (tokens.count) {
        ssl_settle_revision(diags, &tokens);
        EACH (token, tokens)
            l.has_order_of_b |= token->kind == SSL_INT || token->kind == SSL_CHAR;
        lower_program(&l, ssl_parse(l.arena, diags, tokens.items + 1), (Span){source->base, 0});
    }
    arena_free(l.arena);
    return diags->errors == earlier_errors;
}
