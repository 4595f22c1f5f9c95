// Errors, with the macros and files that led to them.
#include "asm/assembler.h"

enum { MAX_CONTEXT_NOTES = 6 };

void asm_note_context(Assembler *as) {
    int shown = 0;
    Span latest = {0};
    for (uint32_t number = as->context; number;) {
        const Context *context = &as->contexts.items[number - 1];
        number = context->outer;
        // Of a recursion, one turn and its start tell all.
        if (context->use.offset != latest.offset && (shown++ < MAX_CONTEXT_NOTES || !number))
            diag_note(as->diags, context->use, "in this %s", context->what);
        latest = context->use;
    }
}

void asm_error(Assembler *as, Span at, const char *format, ...) {
    if (as->has_failed)
        return;
    as->has_failed = true;
    va_list values;
    va_start(values, format);
    diag_report(as->diags, SEVERITY_ERROR, at, format, values);
    va_end(values);
    asm_note_context(as);
}

void asm_expected(Assembler *as, const AsmToken *found, const char *what) {
    if (found->kind == ASM_END) {
        asm_error(as, found->span, "expected %s", what);
    } else if (found->kind == ASM_UNCLOSED) {
        asm_error(as, (Span){found->span.offset, 1}, "this %s is never closed",
                  *found->start == '"' ? "string" : "comment");
    } else if (found->kind == ASM_MARK) {
        asm_error(as, found->span, "expected %s, not %s", what,
                  describe_character(as->arena, found->start));
    } else {
        Text text = found->kind == ASM_WORD ? word_text(found->word)
                                            : sources_text(as->diags->sources, found->span);
        asm_error(as, found->span, "expected %s, not `%.*s`", what, (int)MIN(text.length, 60),
                  text.start);
    }
}

bool asm_expect_mark(Assembler *as, char mark) {
    if (take_mark(as, mark))
        return true;
    asm_expected(as, as->at, arena_printf(as->arena, "`%c`", mark));
    return false;
}

const AsmToken *take_name(Assembler *as) {
    if (as->at->kind == ASM_WORD)
        return as->at++;
    asm_expected(as, as->at, "a name");
    return NULL;
}
