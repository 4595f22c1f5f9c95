#include "cli/values.h"

bool read_bounded(Text text, uint64_t least, uint64_t most, uint64_t *value) {
    Wide number;
    if (!read_number(text, &number) || number < least || number > most)
        return false;
    *value = (uint64_t)number;
    return true;
}

static bool read_unsigned(const char *text, uint64_t *value) {
    return read_bounded(text_of(text), 0, UINT64_MAX, value);
}

// `NAME=NUMBER`; a bare name has the value 1 if `may_be_bare`.
static bool read_named_value(Arena *arena, const char *text, bool may_be_bare,
                             NamedValues *values) {
    const char *equals = strchrnul(text, '=');
    NamedValue named = {text_copy(arena, text_trim(text_between(text, equals))), 1};
    if (!*named.name ||
        (*equals ? !read_number(text_trim(text_of(equals + 1)), &named.value) : !may_be_bare))
        return false;
    PUSH(arena, *values, named);
    return true;
}

static bool read_either(const char *text, const char *no, const char *yes, bool *choice) {
    *choice = text_is_any_case(text_of(text), yes);
    return *choice || text_is_any_case(text_of(text), no);
}

// ---- What is written

bool read_output(Arena *arena, const char *text, Options *options) {
    FileOptions file = describes_outputs(options->command) ? options->shared : (FileOptions){0};
    file.path = text;
    PUSH(arena, options->outputs, file);
    return true;
}

bool read_radix(Arena *arena, const char *text, Options *options) {
    (void)arena;
    uint64_t base = 0;
    read_bounded(text_of(text), 2, 16, &base);
    options->assembly.listing_base = (int)base;
    return base == 2 || base == 8 || base == 16;
}

bool read_line_ends(Arena *arena, const char *text, Options *options) {
    (void)arena;
    return read_either(text, "lf", "crlf", &options->ends_lines_with_crlf);
}

// ---- Building

// Other compilers' levels count as the nearest of ours.
bool read_optimization(Arena *arena, const char *text, Options *options) {
    (void)arena;
    options->has_optimization = true;
    options->optimization = strchr("0g", *text)   ? SSA_AS_WRITTEN
                            : strchr("sz", *text) ? SSA_FOR_SIZE
                                                  : SSA_FOR_SPEED;
    return strlen(text) == 1 && strchr("0123gsz", *text);
}

bool read_definition(Arena *arena, const char *text, Options *options) {
    PUSH(arena, options->macros, text);
    if (!read_named_value(arena, text, true, &options->assembly.definitions))
        options->textual_macro = text;
    return *text != '=' && !is_digit(*text);
}

// With a comma, it would be an option for one of clang's other tools.
bool read_warning(Arena *arena, const char *text, Options *options) {
    PUSH(arena, options->c_options, text_join(arena, "-W", text));
    return !strpbrk(text, ",./");
}

bool read_standard(Arena *arena, const char *text, Options *options) {
    PUSH(arena, options->c_options, text_join(arena, "-std=", text));
    return true;
}

bool read_origin(Arena *arena, const char *text, Options *options) {
    (void)arena;
    options->assembly.has_origin = true;
    return read_unsigned(text, &options->assembly.origin);
}

bool read_section(Arena *arena, const char *text, Options *options) {
    NamedValues *addresses = &options->assembly.section_addresses;
    return read_named_value(arena, text, false, addresses) && LAST(*addresses).value >= 0;
}

bool read_host_mode(Arena *arena, const char *text, Options *options) {
    static const char *const names[] = {
        [HOST_INTERPRET] = "interpret", [HOST_SPECIALIZE] = "specialize", [HOST_NATIVE] = "native"};
    const char *at = strchrnul(text, ':');
    HostRequest *request = &options->on_host;
    *request = (HostRequest){0};
    for (HostMode mode = HOST_INTERPRET; mode < COUNT(names); mode++)
        if (text_is(text_between(text, at), names[mode]))
            request->mode = mode;
    while (*at && request->mode == HOST_NATIVE) {
        Text name = {at + 1, strcspn(at + 1, ",")};
        if (!name.length)
            return false;
        PUSH(arena, request->functions, text_copy(arena, name));
        at = name.start + name.length;
    }
    return request->mode && !*at;
}

// ---- Running

bool read_setting(Arena *arena, const char *text, Options *options) {
    return read_named_value(arena, text, false, &options->settings);
}

bool read_step_limit(Arena *arena, const char *text, Options *options) {
    (void)arena;
    options->has_step_limit = true;
    return read_unsigned(text, &options->step_limit);
}

bool read_engine(Arena *arena, const char *text, Options *options) {
    (void)arena;
    options->engine = strcmp(text, "jit") == 0 ? ENGINE_JIT : ENGINE_INTERP;
    return options->engine == ENGINE_JIT || strcmp(text, "interp") == 0;
}

// The interpreter runs beside a core.
bool read_any_engine(Arena *arena, const char *text, Options *options) {
    options->core_engine = strcmp(text, "rtl") == 0      ? CORE_IN_VERILATOR
                           : strcmp(text, "icarus") == 0 ? CORE_IN_ICARUS
                                                         : CORE_NONE;
    return read_engine(arena, text, options) || options->core_engine;
}

bool read_dump(Arena *arena, const char *text, Options *options) {
    const char *first = strchr(text, ':'), *last = strrchr(text, ':');
    Dump dump = {0};
    if (!first || !read_unsigned(last + 1, &dump.count))
        return false;
    dump.memory = first < last ? text_copy(arena, text_between(text, first)) : NULL;
    dump.address = text_copy(arena, text_between(first < last ? first + 1 : text, last));
    PUSH(arena, options->dumps, dump);
    return true;
}

// ---- Hardware

bool read_multiplier(Arena *arena, const char *text, Options *options) {
    (void)arena;
    return read_either(text, "serial", "parallel", &options->multiplies_in_parallel);
}

bool read_core_arguments(Arena *arena, const char *text, Options *options) {
    char *rest = text_copy(arena, text_of(text));
    for (const char *word; (word = strsep(&rest, ","));) {
        Wide number;
        if (!read_number(text_trim(text_of(word)), &number) || number < INT64_MIN ||
            number > INT64_MAX)
            return false;
        PUSH(arena, options->jv.core.arguments, (int64_t)number);
    }
    return true;
}

bool read_stall_seed(Arena *arena, const char *text, Options *options) {
    (void)arena;
    options->jv.has_stalls = true;
    return read_bounded(text_of(text), 0, INT32_MAX, &options->jv.stall_seed);
}

// ---- One file

bool read_format(const char *text, FileOptions *file) {
    file->format = text;
    return true;
}

bool read_memory(const char *text, FileOptions *file) {
    file->memory = text;
    return true;
}

bool read_range(const char *text, FileOptions *file) {
    const char *dots = strstr(text, "..");
    Layout *layout = &file->layout;
    layout->has_range = true;
    layout->last = UINT64_MAX;
    return dots && read_bounded(text_between(text, dots), 0, UINT64_MAX, &layout->first) &&
           (!dots[2] || read_bounded(text_of(dots + 2), layout->first, UINT64_MAX, &layout->last));
}

bool read_width(const char *text, FileOptions *file) {
    uint64_t bits = 0;
    read_bounded(text_of(text), 1, 64, &bits);
    file->layout.word_bits = (int)bits;
    return bits;
}

bool read_order(const char *text, FileOptions *file) {
    bool is_big;
    file->layout.has_order = read_either(text, "little", "big", &is_big);
    file->layout.order = is_big ? ORDER_BIG : ORDER_LITTLE;
    return file->layout.has_order;
}

bool read_relative(const char *text, FileOptions *file) {
    (void)text;
    file->layout.is_relative = true;
    return true;
}

// `HIGH:LOW` or `BIT` for bits; `PHASE/EVERY` for cells
bool read_lane(const char *text, FileOptions *file) {
    const char *mark = text + strcspn(text, ":/");
    Layout *layout = &file->layout;
    uint64_t left, right;
    if (!read_bounded(text_between(text, mark), 0, 63, &left) ||
        !read_bounded(text_of(*mark ? mark + 1 : text), 0, 64, &right))
        return false;
    if (*mark == '/') {
        layout->phase = left;
        layout->every = right;
        return left < right;
    }
    layout->lane_low = (int)right;
    layout->lane_bits = (int)left - (int)right + 1;
    return left >= right;
}

bool read_fill(const char *text, FileOptions *file) {
    Layout *layout = &file->layout;
    layout->fill = 0;
    layout->fill_kind = strcmp(text, "ones") == 0   ? FILL_ONES
                        : strcmp(text, "none") == 0 ? FILL_NONE
                                                    : FILL_VALUE;
    return layout->fill_kind != FILL_VALUE || read_unsigned(text, &layout->fill);
}

// Perhaps with `K` or `M`, for 1024 or 1024 x 1024.
static bool read_word_count(const char *text, uint64_t *count) {
    int shift = ends_with_any_case(text, "k") ? 10 : ends_with_any_case(text, "m") ? 20 : 0;
    Text digits = {text, strlen(text) - (shift != 0)};
    if (!read_bounded(digits, 1, (uint64_t)1 << (32 - shift), count))
        return false;
    *count <<= shift;
    return true;
}

bool read_depth(const char *text, FileOptions *file) {
    return read_word_count(text, &file->layout.depth);
}

bool read_part_depth(const char *text, FileOptions *file) {
    return read_word_count(text, &file->layout.part_depth);
}
