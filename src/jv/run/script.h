// The host's calls for one run of a core, as the runners read them; and what they answer.
#pragma once

#include "jv/program.h"
#include "jv/run/params.h"

// Each is sign- or zero-extended.
typedef VEC(int64_t) JvSamples;

typedef struct {
    const char *name;
    const Type *type;
    const JvWord *expected; // may be NULL
} JvReading;

typedef struct {
    Text text;
    size_t calls; // of `process`
    VEC(JvReading) readings;
} JvScript;

typedef struct {
    JvSamples samples, lengths, readings; // a length for each call; an IEEE reading is a double
} JvAnswer;

// These give false if they reported an error.
bool jv_read_samples(Arena *arena, Diags *diags, const Source *source, const Type *element,
                     JvSamples *samples);

// A Stream's input is cut into bursts of at most `longest_burst`, at random, unless that is 0.
bool jv_write_script(Arena *arena, Diags *diags, const JvProgram *program, const JvParams *params,
                     const JvSamples *input, uint64_t longest_burst, JvScript *script);

JvAnswer jv_read_answer(Arena *arena, const JvScript *script, const char *text);

// Reports where it is not as `get` and `outblocks` say.
void jv_check_answer(Diags *diags, const JvParams *params, const JvScript *script,
                     const JvAnswer *answer, const char *platform);

// A sample or a reading, as people see it.
const char *jv_value_text(Arena *arena, const Type *type, int64_t value);
