// Readers of the options' values, for the table. Each gives false if the text is not of its form.
#pragma once

#include "cli/options.h"

// An unsigned number in `least`..`most`.
bool read_bounded(Text text, uint64_t least, uint64_t most, uint64_t *value);

typedef bool ValueReader(Arena *arena, const char *text, Options *options);

ValueReader read_output, read_radix, read_line_ends;
ValueReader read_optimization, read_definition, read_warning, read_standard;
ValueReader read_origin, read_section, read_host_mode;
ValueReader read_setting, read_step_limit, read_engine, read_any_engine, read_dump;
ValueReader read_multiplier, read_core_arguments, read_stall_seed;

typedef bool FileValueReader(const char *text, FileOptions *file);

FileValueReader read_format, read_memory, read_range, read_width, read_order, read_relative;
FileValueReader read_lane, read_fill, read_depth, read_part_depth;
