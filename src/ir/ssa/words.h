// What the reader, the writer and the check of the text form share.
#pragma once

#include "ir/ssa.h"

// Each list ends with NULL.
extern const char *const ssa_kind_words[], *const ssa_service_words[], *const ssa_inlining_words[];
extern const char *const ssa_type_words[], *const ssa_language_words[];

static inline const char *ssa_word_for(const SsaValue *value) {
    return value->kind == SSA_OPERATION ? ir_ops[value->op].name : ssa_kind_words[value->kind];
}

// What a front end's function must keep to besides, though a legalised one need not. Its shape is
// sound.
const char *ssa_check_source(Arena *arena, const SsaModule *module, const SsaFunction *function);

// The two halves of `ssa_check`. A function that passes the first can be tidied for the second.
const char *ssa_check_shape(Arena *arena, const SsaModule *module, const SsaFunction *function);
const char *ssa_check_order(Arena *arena, const SsaFunction *function);
