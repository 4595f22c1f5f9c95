// Directives that steer the assembly: conditionals, assertions and messages.
#include "asm/input.h"

enum { MAX_CONDITIONAL_DEPTH = 4096 };

typedef enum {
    IF_TRUE,
    IF_ZERO,
    IF_DEFINED,
    IF_UNDEFINED,
    IF_BLANK,
    IF_NOT_BLANK,
    IF_SAME,
    IF_DIFFERENT
} Test;

// Whether the tokens before the comma are those after it.
static bool take_comparison(Assembler *as) {
    for (; as->at->kind != ASM_END && !is_mark(as->at, ','); as->at++)
        token_write(&as->name, as->at);
    size_t length = as->name.buffer.count;
    for (asm_expect_mark(as, ','); as->at->kind != ASM_END; as->at++)
        token_write(&as->name, as->at);
    const char *both = writer_string(&as->name);
    as->name.buffer.count = 0;
    return text_is((Text){both, length}, both + length);
}

static bool take_test(Assembler *as, Test test) {
    if (test == IF_TRUE || test == IF_ZERO)
        return !take_known(as, "a condition", INT64_MIN, UINT64_MAX) == (test == IF_ZERO) &&
               !as->has_failed;
    if (test == IF_SAME || test == IF_DIFFERENT)
        return take_comparison(as) == (test == IF_SAME) && !as->has_failed;
    if (test == IF_BLANK || test == IF_NOT_BLANK) {
        bool is_blank = as->at->kind == ASM_END;
        as->at = &LAST(as->line);
        return is_blank == (test == IF_BLANK);
    }
    const AsmToken *name = take_name(as);
    return name && (find_defined(as, name->word) != NULL) == (test == IF_DEFINED);
}

// After an error no branch is taken, since any might cause more.
static void open_branch(Assembler *as, Conditional *conditional, Test test) {
    conditional->is_active = !conditional->was_taken && take_test(as, test);
    if (conditional->was_taken)
        as->at = &LAST(as->line);
    conditional->was_taken |= conditional->is_active || as->has_failed;
}

static void run_if(Assembler *as, int test) {
    Conditional conditional = {as->at[-1].span, .was_taken = !is_active(as)};
    if (as->conditionals.count == MAX_CONDITIONAL_DEPTH) {
        asm_error(as, conditional.span, "conditionals are nested more than %d deep",
                  MAX_CONDITIONAL_DEPTH);
        as->has_given_up = true;
    }
    open_branch(as, &conditional, (Test)test);
    PUSH(as->arena, as->conditionals, conditional);
}

static Conditional *open_conditional(Assembler *as) {
    if (as->conditionals.count > as->input->conditionals)
        return &LAST(as->conditionals);
    asm_error(as, as->at[-1].span, "there is no `.if` above this");
    return NULL;
}

static void run_else(Assembler *as, int has_test) {
    Conditional *conditional = open_conditional(as);
    if (!conditional)
        return;
    if (conditional->has_else)
        asm_error(as, as->at[-1].span, "this `.if` has had its `.else`");
    if (has_test) {
        open_branch(as, conditional, IF_TRUE);
        return;
    }
    conditional->is_active = !conditional->was_taken;
    conditional->was_taken = conditional->has_else = true;
}

static void run_endif(Assembler *as, int variant) {
    (void)variant;
    as->conditionals.count -= open_conditional(as) != NULL;
}

static void run_assert(Assembler *as, int variant) {
    (void)variant;
    LateValue assertion = {.context = as->context, "the assertion fails"};
    if (!take_expression(as, &assertion.terms))
        return;
    // Some assemblers name an action before the message.
    if (is_mark(as->at, ',') && as->at[1].kind == ASM_WORD &&
        text_is_any_case(word_text(as->at[1].word), "error"))
        as->at += 2;
    if (take_mark(as, ','))
        assertion.message = take_string(as, "a message");
    PUSH(as->arena, as->assertions, assertion);
}

static void run_message(Assembler *as, int severity) {
    Span span = as->at[-1].span;
    const char *message = take_string(as, "a message");
    if (severity == SEVERITY_ERROR || as->has_failed) {
        asm_error(as, span, "%s", message);
        return;
    }
    diag_warning(as->diags, span, "%s", message);
    asm_note_context(as);
}

static void run_force(Assembler *as, int variant) {
    (void)variant;
    if (as->at->kind != ASM_NUMBER || !as->at->number || as->at->number > MAX_EXPANSION_CELLS)
        asm_expected(as, as->at, "the instruction's length in cells");
    else
        try_instruction(as, (int)as->at++->number, true);
}

static void run_ignore(Assembler *as, int variant) {
    (void)variant;
    as->at = &LAST(as->line);
}

static void run_end(Assembler *as, int variant) {
    run_ignore(as, variant);
    as->input->cursor.at = as->input->cursor.end;
}

const Directive control_directives[] = {
    {".if", run_if, IF_TRUE, ROLE_CONDITIONAL},
    {".ifeq", run_if, IF_ZERO, ROLE_CONDITIONAL},
    {".ifc", run_if, IF_SAME, ROLE_CONDITIONAL},
    {".ifnc", run_if, IF_DIFFERENT, ROLE_CONDITIONAL},
    {".ifdef", run_if, IF_DEFINED, ROLE_CONDITIONAL},
    {".ifndef", run_if, IF_UNDEFINED, ROLE_CONDITIONAL},
    {".ifb", run_if, IF_BLANK, ROLE_CONDITIONAL},
    {".ifnb", run_if, IF_NOT_BLANK, ROLE_CONDITIONAL},
    {".elseif", run_else, true, ROLE_CONDITIONAL},
    {".else", run_else, false, ROLE_CONDITIONAL},
    {".endif", run_endif, 0, ROLE_CONDITIONAL},
    {".assert", run_assert},
    {".error", run_message, SEVERITY_ERROR},
    {".warning", run_message, SEVERITY_WARNING},
    {".include", run_include, 0, ROLE_ANYWHERE},
    {".force", run_force},
    {".ignore", run_ignore},
    {".end", run_end, 0, ROLE_ANYWHERE},
    {0},
};
