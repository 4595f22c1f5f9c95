#include "cli/values.h"

bool read_bounded(Text text, uint64_t least, uint64_t most, uint64_t *value) {
    Wide number;
    if (!read_number(text, &number) || number < least || number > most)
        return false;
    *value = (uint64_t)number;
    return true;
}

bool read_named_value(Arena *arena, const char *text, bool may_be_bare, NamedValues *values) {
    const char *equals = strchrnul(text, '=');
    NamedValue named = {text_copy(arena, text_trim(text_between(text, equals))), 1};
    if (!*named.name ||
        (*equals ? !read_number(text_trim(text_of(equals + 1)), &named.value) : !may_be_bare))
        return false;
    PUSH(arena, *values, named);
    return true;
}

bool read_dump(Arena *arena, const char *text, Dump *dump) {
    const char *first = strchr(text, ':'), *last = strrchr(text, ':');
    if (!first)
        return false;
    dump->memory = first < last ? text_copy(arena, text_between(text, first)) : NULL;
    dump->address = text_copy(arena, text_between(first < last ? first + 1 : text, last));
    return read_bounded(text_of(last + 1), 0, UINT64_MAX, &dump->count);
}

bool read_range(const char *text, Layout *layout) {
    const char *dots = strstr(text, "..");
    layout->has_range = true;
    layout->last = UINT64_MAX;
    return dots && read_bounded(text_between(text, dots), 0, UINT64_MAX, &layout->first) &&
           (!dots[2] || read_bounded(text_of(dots + 2), layout->first, UINT64_MAX, &layout->last));
}

bool read_lane(const char *text, Layout *layout) {
    const char *mark = text + strcspn(text, ":/");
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

bool read_fill(const char *text, Layout *layout) {
    layout->fill = 0;
    layout->fill_kind = strcmp(text, "ones") == 0   ? FILL_ONES
                        : strcmp(text, "none") == 0 ? FILL_NONE
                                                    : FILL_VALUE;
    return layout->fill_kind != FILL_VALUE ||
           read_bounded(text_of(text), 0, UINT64_MAX, &layout->fill);
}

bool read_order(const char *text, Layout *layout) {
    layout->has_order = true;
    layout->order = strcmp(text, "big") == 0 ? ORDER_BIG : ORDER_LITTLE;
    return layout->order == ORDER_BIG || strcmp(text, "little") == 0;
}

bool read_depth(const char *text, uint64_t *depth) {
    int shift = ends_with_any_case(text, "k") ? 10 : ends_with_any_case(text, "m") ? 20 : 0;
    Text digits = {text, strlen(text) - (shift != 0)};
    if (!read_bounded(digits, 1, (uint64_t)1 << (32 - shift), depth))
        return false;
    *depth <<= shift;
    return true;
}

bool read_optimization(const char *text, SsaGoal *goal) {
    *goal = *text == '0' ? SSA_AS_WRITTEN : is_digit(*text) ? SSA_FOR_SPEED : SSA_FOR_SIZE;
    return strlen(text) == 1 && strchr("0123sz", *text);
}

bool read_host_mode(Arena *arena, const char *text, HostRequest *request) {
    static const char *const names[] = {
        [HOST_INTERPRET] = "interpret", [HOST_SPECIALIZE] = "specialize", [HOST_NATIVE] = "native"};
    const char *at = strchrnul(text, ':');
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
