// Declares and finds SSL's names, and says what is wrong with them.
#include "isa/provision.h"
#include "lang/ssl/lower.h"

void ssl_declare(SslLowering *l, Map *names, const SslSymbol *symbol) {
    const SslToken *name = symbol->declaration->name;
    if (!name)
        return;
    const SslSymbol *earlier = map_get(names, name->text);
    if (!earlier || !earlier->declaration) {
        map_put(l->arena, names, name->text, symbol);
        return;
    }
    const SslToken *first = earlier->declaration->name;
    const char *why = !text_equal(name->written, first->written) ? "; names ignore case"
                      : names == &l->scope.locals ? "; a local lasts to the end of its function"
                                                  : "";
    diag_error(l->diags, name->span, "`%.*s` is declared twice%s", TEXT_ARGS(name->written), why);
    diag_note(l->diags, first->span, "the first is here");
}

void ssl_report_misuse(SslLowering *l, const SslToken *name, const SslSymbol *symbol,
                       const char *problem) {
    diag_error(l->diags, name->span, "`%.*s` %s", TEXT_ARGS(name->written), problem);
    diag_note(l->diags, symbol->declaration->name->span, "it is declared here");
}

const SslSymbol *ssl_find_variable(SslLowering *l, const SslToken *name) {
    const SslSymbol *symbol = map_get(&l->scope.locals, name->text);
    if (symbol)
        return symbol;
    symbol = map_get(&l->globals, name->text);
    if (symbol && !l->scope.definition && symbol->declaration->name > name)
        ssl_report_misuse(
            l, name, symbol,
            "is not declared yet; outside functions, only earlier variables can be used");
    return symbol;
}

SsaValue *ssl_find_constant(SslLowering *l, const SslToken *name) {
    const SslSymbol *function = map_get(&l->functions, name->text);
    if (function && function->declaration && function->declaration->is_interrupt)
        return ssl_pointer_to(l, ssl_place_of(l, function)).word;
    EACH (provision, l->machine->provisions)
        if (provision_is_number(*provision) && text_is_any_case(name->text, (*provision)->name))
            return ssl_number(l, (uint64_t)(*provision)->offset);
    return NULL;
}

static void suggest_variables(SslLowering *l, Suggestion *suggestion) {
    map_suggest(&l->globals, suggestion);
    map_suggest(&l->scope.locals, suggestion);
    EACH (provision, l->machine->provisions)
        if (provision_is_number(*provision))
            suggestion_offer(suggestion, text_of((*provision)->name));
}

static const char *hint_for_unknown(SslLowering *l, const SslToken *name, bool is_function) {
    if (map_get(is_function ? &l->globals : &l->functions, name->text))
        return is_function ? "; the variable of that name cannot be called"
                           : "; to call the function of that name, add `()`";
    if (diags_are_full(l->diags))
        return "";
    Suggestion suggestion = {.wrong = name->text};
    if (is_function) {
        map_suggest(&l->functions, &suggestion);
        for (size_t i = 0; ssl_built_in_name(i); i++)
            suggestion_offer(&suggestion, text_of(ssl_built_in_name(i)));
    } else {
        suggest_variables(l, &suggestion);
    }
    const char *hint = suggestion_hint(l->arena, &suggestion);
    if (*hint || is_function)
        return hint;
    return l->has_order_of_b ? "; declare it first, with `int` or `char`"
                             : "; declare it first, with `var`";
}

void ssl_report_unknown(SslLowering *l, const SslToken *name, bool is_function) {
    const SslStmt *definition = l->scope.definition;
    bool may_be_lost_parameter = !is_function && definition && definition->is_broken;
    if (!may_be_lost_parameter && !name->is_misspelt)
        diag_error(l->diags, name->span, "unknown %s `%.*s`%s",
                   is_function ? "function" : "variable", TEXT_ARGS(name->written),
                   hint_for_unknown(l, name, is_function));
    map_put(l->arena, is_function ? &l->functions : &l->scope.locals, name->text,
            NEW(l->arena, SslSymbol));
}
