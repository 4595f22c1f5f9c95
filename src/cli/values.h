// The values of options. Each reader returns false if the text is not of its form.
#pragma once

#include "cli/options.h"

// An unsigned number in `least`..`most`.
bool read_bounded(Text text, uint64_t least, uint64_t most, uint64_t *value);

// `NAME=NUMBER`; a bare name has the value 1 if `may_be_bare`.
bool read_named_value(Arena *arena, const char *text, bool may_be_bare, NamedValues *values);

// `[MEMORY:]ADDRESS:COUNT`
bool read_dump(Arena *arena, const char *text, Dump *dump);

// `FIRST..LAST` or `FIRST..`
bool read_range(const char *text, Layout *layout);

// `HIGH:LOW` or `BIT` for bits; `PHASE/EVERY` for cells
bool read_lane(const char *text, Layout *layout);

// A number, `ones` or `none`.
bool read_fill(const char *text, Layout *layout);

// `little` or `big`
bool read_order(const char *text, Layout *layout);

// A number of words, perhaps with `K` or `M` for 1024 or 1024 x 1024.
bool read_depth(const char *text, uint64_t *depth);

// What follows `-O`. Other compilers' levels count as the nearest of ours.
bool read_optimization(const char *text, SsaGoal *goal);

// `interpret`, `specialize`, `native`, or `native:` and names with commas between them.
bool read_host_mode(Arena *arena, const char *text, HostRequest *request);
