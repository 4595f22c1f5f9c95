// Defines macros and repetitions, and starts their expansion.
#include "asm/input.h"

static int find_parameter(const Macro *macro, const Word *name) {
    EACH (parameter, macro->parameters)
        if (parameter->name == name)
            return (int)(parameter - macro->parameters.items);
    return -1;
}

static void add_private(Assembler *as, Macro *macro, const Word *label) {
    enum { MAX_PRIVATE_LABELS = 4096 };
    if (macro->private_labels.count == MAX_PRIVATE_LABELS)
        asm_error(as, macro->span, "a macro has at most %d private labels", MAX_PRIVATE_LABELS);
    else
        PUSH(as->arena, macro->private_labels, label);
}

static void run_local(Assembler *as, int variant);

// Finds the labels that the statement makes private. True if that is all that it does.
static bool find_private(Assembler *as, Macro *macro, const AsmToken *rest,
                         const Directive *directive) {
    for (const AsmToken *label = as->line.items; label < rest; label++)
        if (label->kind == ASM_WORD && *label->word->start == as->dialect->local_mark)
            add_private(as, macro, label->word);
    if (!directive || directive->run != run_local)
        return false;
    for (const AsmToken *name = rest + 1; name->kind != ASM_END; name++)
        if (name->kind == ASM_WORD)
            add_private(as, macro, name->word);
    return true;
}

// Reads up to the directive that closes the body. False if there is none.
static bool read_body(Assembler *as, Macro *macro, AsmTokens *body) {
    for (int depth = 0; read_own_statement(as);) {
        const AsmToken *rest = after_labels(as->line.items);
        const Directive *directive = directive_of(rest);
        DirectiveRole role = directive ? directive->role : ROLE_PLAIN;
        bool is_last = role == ROLE_CLOSES_BODY && depth == 0;
        bool is_dropped = depth == 0 && find_private(as, macro, rest, directive);
        depth += (role == ROLE_OPENS_BODY) - (role == ROLE_CLOSES_BODY);
        const AsmToken *end = is_last || is_dropped ? rest : &LAST(as->line);
        for (const AsmToken *token = as->line.items; token < end; token++)
            PUSH(as->arena, *body, *token);
        if (end > as->line.items)
            PUSH(as->arena, *body, LAST(as->line));
        as->at = &LAST(as->line);
        if (is_last)
            return true;
    }
    PUSH(as->arena, as->line, (AsmToken){ASM_END});
    as->at = as->line.items;
    return false;
}

// What follows a backslash at `token`: sets the piece, and gives the number of tokens used.
static size_t read_escaped(Assembler *as, const Macro *macro, const AsmToken *token,
                           BodyPiece *piece, AsmTokens *rest) {
    if (!is_mark(token, '\\') || token[1].follows_blank)
        return 0;
    *piece = (BodyPiece){*token, PIECE_COUNTER, true};
    piece->token.span = span_join(token->span, token[1].span);
    if (is_mark(token + 1, '@'))
        return 2;
    piece->kind = PIECE_NOTHING;
    if (is_mark(token + 1, '(') && is_mark(token + 2, ')'))
        return 3;
    if (token[1].kind != ASM_WORD)
        return 0;
    Text word = word_text(token[1].word), name = {word.start, strcspn(word.start, ".$")};
    int parameter = find_parameter(macro, words_find(&as->words, name));
    if (parameter < 0)
        return 0;
    lex_syntax(&as->syntax->lexer, text_of(word.start + name.length), token[1].span, rest);
    piece->kind = PIECE_PARAMETER;
    piece->index = (size_t)parameter;
    return 2;
}

static BodyPiece plain_piece(const Macro *macro, const AsmToken *token, bool has_bare_parameters) {
    if (token->kind != ASM_WORD)
        return (BodyPiece){*token};
    int parameter = has_bare_parameters ? find_parameter(macro, token->word) : -1;
    if (parameter >= 0)
        return (BodyPiece){*token, PIECE_PARAMETER, .index = (size_t)parameter};
    EACH (label, macro->private_labels)
        if (*label == token->word)
            return (BodyPiece){*token, PIECE_PRIVATE,
                               .index = (size_t)(label - macro->private_labels.items)};
    return (BodyPiece){*token};
}

// A body writes its parameters either all as `\name` or all as `name`.
static void compile_body(Assembler *as, Macro *macro, const AsmTokens *body) {
    bool has_bare_parameters = true;
    BodyPiece piece;
    EACH (token, *body)
        if (read_escaped(as, macro, token, &piece, &(AsmTokens){0}) &&
            piece.kind == PIECE_PARAMETER)
            has_bare_parameters = false;
    RESERVE(as->arena, macro->body, body->count);
    for (size_t i = 0; i < body->count;) {
        AsmTokens rest = {0};
        size_t used = read_escaped(as, macro, &body->items[i], &piece, &rest);
        PUSH(as->arena, macro->body,
             used ? piece : plain_piece(macro, &body->items[i], has_bare_parameters));
        EACH (token, rest)
            PUSH(as->arena, macro->body, (BodyPiece){*token});
        i += MAX(used, 1);
    }
}

// A body inside an expansion is stored anew each time, which source text does not bound.
static void count_copied_body(Assembler *as, const Macro *macro, size_t tokens) {
    enum { MAX_COPIED_TOKENS = 5000000 };
    as->copied_tokens += tokens;
    if (as->copied_tokens <= MAX_COPIED_TOKENS)
        return;
    asm_error(as, macro->span,
              "the macros and repetitions that others define come to more than %d tokens",
              MAX_COPIED_TOKENS);
    as->has_given_up = true;
}

// The body is read even after an error in its first line, so that it causes no more.
static bool take_body(Assembler *as, Macro *macro, const char *closer) {
    if (as->at->kind != ASM_END)
        asm_expected(as, as->at, "the end of the line");
    as->body.count = 0;
    if (!read_body(as, macro, &as->body)) {
        asm_error(as, macro->span, "this has no `%s`", closer);
        as->has_given_up = true;
    }
    if (as->input->macro)
        count_copied_body(as, macro, as->body.count);
    compile_body(as, macro, &as->body);
    return !as->has_failed;
}

// An argument ends at a comma outside brackets.
static const AsmToken *argument_end(const AsmToken *at) {
    for (int depth = 0; at->kind != ASM_END && (depth > 0 || !is_mark(at, ',')); at++)
        if (at->mark)
            depth += !!strchr("([{", at->mark) - !!strchr(")]}", at->mark);
    return at;
}

static void take_parameter(Assembler *as, Macro *macro) {
    enum { MAX_PARAMETERS_OF_MACRO = 256 };
    if (as->at->kind != ASM_WORD || find_parameter(macro, as->at->word) >= 0 ||
        macro->parameters.count == MAX_PARAMETERS_OF_MACRO) {
        asm_expected(as, as->at, "the name of a new parameter");
        return;
    }
    MacroParameter parameter = {as->at++->word};
    if (take_mark(as, ':')) {
        Text qualifier = as->at->kind == ASM_WORD ? word_text(as->at->word) : text_of("");
        parameter.is_required = text_is_any_case(qualifier, "req");
        parameter.takes_rest = text_is_any_case(qualifier, "vararg");
        if (parameter.is_required || parameter.takes_rest)
            as->at++;
        else
            asm_expected(as, as->at, "`req` or `vararg`");
    }
    if (take_mark(as, '='))
        for (const AsmToken *end = argument_end(as->at); as->at < end; as->at++)
            PUSH(as->arena, parameter.fallback, *as->at);
    PUSH(as->arena, macro->parameters, parameter);
}

static void run_macro(Assembler *as, int variant) {
    (void)variant;
    Macro *macro = CLONE(as->arena, Macro, .span = as->at->span);
    Word *name = as->at->kind == ASM_WORD ? as->at++->word : NULL;
    if (!name)
        asm_expected(as, as->at, "the macro's name");
    if (name && name->is_macro) {
        asm_error(as, macro->span, "the macro `%s` is defined twice", name->start);
        diag_note(as->diags, macro_of(as, name)->span, "the first is here");
    }
    while (!as->has_failed && as->at->kind != ASM_END) {
        take_mark(as, ',');
        take_parameter(as, macro);
    }
    take_body(as, macro, ".endm");
    if (!name)
        return;
    note_binding(as, name)->is_macro = true;
    map_put_pointer(as->arena, &as->macros, name, macro);
}

static void add_argument(Assembler *as, Input *input, const AsmToken *first, const AsmToken *end) {
    bool is_braced = end - first >= 2 && is_mark(first, '{') && is_mark(end - 1, '}') &&
                     !as->syntax->lexer.marks['{'];
    first += is_braced;
    end -= is_braced;
    PUSH(as->arena, input->arguments,
         (TokenRun){input->argument_tokens.count, (size_t)(end - first)});
    for (; first < end; first++)
        PUSH(as->arena, input->argument_tokens, *first);
}

static void start_expansion(Assembler *as, Input *input, const Macro *macro, uint64_t turns) {
    input->macro = macro;
    input->expansion_depth++;
    input->turns = as->has_failed ? 0 : turns;
    start_turn(as, input);
    if (!input->turns)
        input->next_piece = macro->body.count;
}

void expand_macro(Assembler *as, const Macro *macro) {
    const AsmToken *name = as->at++;
    Input *input = push_input(as, name->span, "use of the macro");
    if (!input)
        return;
    EACH (parameter, macro->parameters) {
        if (parameter > macro->parameters.items)
            take_mark(as, ',');
        const AsmToken *end = parameter->takes_rest ? &LAST(as->line) : argument_end(as->at);
        const AsmTokens *fallback = &parameter->fallback;
        if (end == as->at && fallback->count)
            add_argument(as, input, fallback->items, fallback->items + fallback->count);
        else
            add_argument(as, input, as->at, end);
        if (end == as->at && parameter->is_required)
            asm_error(as, end->span, "`%s` needs a value for `%s`", name->word->start,
                      parameter->name->start);
        as->at = end;
    }
    if (as->at->kind != ASM_END)
        asm_error(as, as->at->span, "`%s` takes %zu argument%s", name->word->start,
                  macro->parameters.count, plural(macro->parameters.count));
    start_expansion(as, input, macro, 1);
}

static void run_repeat(Assembler *as, int variant) {
    enum { MAX_TURNS = 1 << 24 };
    (void)variant;
    Macro *body = CLONE(as->arena, Macro, .span = as->at[-1].span);
    uint64_t turns = (uint64_t)take_known(as, "the number of repetitions", 0, MAX_TURNS);
    if (take_mark(as, ','))
        take_parameter(as, body);
    if (!take_body(as, body, ".endr") ||
        !can_spend_tokens(as, turns * (body->body.count + 1), body->span))
        return;
    Input *input = push_input(as, body->span, "repetition");
    if (!input)
        return;
    input->manner = EXPANDS_COUNTED;
    start_expansion(as, input, body, body->body.count ? turns : 0);
}

static void run_each(Assembler *as, int variant) {
    (void)variant;
    Macro *body = CLONE(as->arena, Macro, .span = as->at[-1].span);
    Input listed = {0};
    take_parameter(as, body);
    while (take_mark(as, ',')) {
        const AsmToken *first = as->at;
        add_argument(as, &listed, first, as->at = argument_end(first));
    }
    Input *input = take_body(as, body, ".endr") ? push_input(as, body->span, "repetition") : NULL;
    if (!input)
        return;
    input->manner = EXPANDS_LISTED;
    input->arguments = listed.arguments;
    input->argument_tokens = listed.argument_tokens;
    start_expansion(as, input, body, listed.arguments.count);
}

static void run_local(Assembler *as, int variant) {
    (void)variant;
    asm_error(as, as->at[-1].span, "this belongs in a macro or a repetition");
}

static void run_stray_end(Assembler *as, int variant) {
    (void)variant;
    asm_error(as, as->at[-1].span, "there is no macro or repetition here to end");
}

static void run_exit(Assembler *as, int variant) {
    Input *input = as->input;
    if (!input->macro) {
        run_stray_end(as, variant);
        return;
    }
    input->turns = 0;
    input->next_piece = input->macro->body.count;
    as->conditionals.count = input->conditionals;
}

const Directive macro_directives[] = {
    {".macro", run_macro, 0, ROLE_OPENS_BODY},
    {".rept", run_repeat, 0, ROLE_OPENS_BODY},
    {".irp", run_each, 0, ROLE_OPENS_BODY},
    {".endm", run_stray_end, 0, ROLE_CLOSES_BODY},
    {".endr", run_stray_end, 0, ROLE_CLOSES_BODY},
    {".exitm", run_exit, 0, ROLE_ANYWHERE},
    {".local", run_local},
    {0},
};
