// Assembly in the source, which is for the wrong machine unless it is empty.
#include <stdlib.h>

#include "llvm/translator.h"

// It takes the addresses that the assembly is given, since what lies there may be used.
static void add_barrier(Translator *t, LLVMValueRef call) {
    call_library(t, SSA_BARRIER_NAME, 0, NULL);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (LLVMGetTypeKind(operand_type(call, i)) == LLVMPointerTypeKind)
            call_library(t, SSA_BARRIER_NAME, 0, operand(t, call, i), NULL);
}

// Empty assembly only hides values from the optimiser. An output is the input that is tied to it.
SsaValues translate_assembly(Translator *t, LLVMValueRef call, LLVMValueRef assembly) {
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    if (strspn(text, " \t\n") < length)
        refuse(t, "inline assembly is not supported; write a function in an assembly source, and "
                  "call that");
    const char *constraints = LLVMGetInlineAsmConstraintString(assembly, &length);
    if (strstr(constraints, "~{memory}") || strchr(constraints, '*'))
        add_barrier(t, call);
    SsaValues outputs = leaves_of(t, LLVMGetUndef(LLVMTypeOf(call)));
    VEC(size_t) first_leaves = {0}; // by constraint
    size_t leaf_count = 0;
    unsigned argument = 0, output = 0;
    LLVMTypeRef type = LLVMTypeOf(call);
    for (const char *at = constraints; *at && *at != '~';) {
        PUSH(t->scratch, first_leaves, leaf_count);
        if (*at == '=' && at[1] != '*') {
            bool has_several = LLVMGetTypeKind(type) == LLVMStructTypeKind;
            leaf_count += shape_of(t, has_several ? LLVMStructGetTypeAtIndex(type, output++) : type)
                              ->leaves.count;
        } else if (is_digit(*at)) {
            size_t place = first_leaves.items[MIN(strtoul(at, NULL, 10), first_leaves.count - 1)];
            SsaValues given = operand_leaves(t, call, argument++);
            for (size_t i = 0; i < given.count && place < outputs.count; i++, place++)
                outputs.items[place] = resized(t, given.items[i], outputs.items[place]->bits);
        } else {
            argument++;
        }
        at += strcspn(at, ",");
        at += *at == ',';
    }
    return outputs;
}

// LLVM keeps no line for it, so its first words are looked for in the input.
void report_outer_assembly(Translator *t, Text assembly) {
    static const char cause[] = "assembly outside a function is not supported; "
                                "put it in an assembly source, and build that too";
    const char *start = assembly.start + strspn(assembly.start, " \t\n");
    Text words = {start, strcspn(start, "\t\n\"\\")};
    const Source *source = sources_find_or_read(t->diags->sources, t->path);
    for (const char *at = source ? source->text.start : NULL; at && (at = strchr(at, '"'));) {
        at += 1 + strspn(at + 1, " \t");
        if (strncmp(at, words.start, words.length) == 0) {
            diag_error(t->diags, source_span(source, at, at + words.length), cause);
            return;
        }
    }
    diag_error(t->diags, (Span){0}, "%s: `%.*s`: %s", t->path, TEXT_ARGS(words), cause);
}
