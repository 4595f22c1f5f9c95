#include <limits.h>

#include "editor/dap/adapter.h"

static void delete_group(Adapter *a, const char *group) {
    size_t kept = 0;
    EACH (entry, a->entries) {
        if (strcmp(entry->group, group) != 0)
            a->entries.items[kept++] = *entry;
        else if (!entry->breakpoint->is_deleted)
            debugger_delete(a->d, entry->breakpoint);
    }
    a->entries.count = kept;
}

static Spots find_spots(Adapter *a, const json_t *wanted, int variant, const char *path) {
    Spots spots = {0};
    uint64_t address;
    json_int_t line = MAX(MIN(number_in(wanted, "line"), INT_MAX - 1), 0) + 1 - a->first_line;
    if (variant == AT_LINES)
        return debugger_find_line(a->d, a->scratch, (Line){path, (int)line});
    if (variant == AT_FUNCTIONS)
        return debugger_find_function(a->d, a->scratch, text_of(string_in(wanted, "name")));
    if (read_address(a, string_in(wanted, "instructionReference"), &address))
        PUSH(a->scratch, spots,
             debugger_spot_at(a->d, address + (uint64_t)number_in(wanted, "offset")));
    return spots;
}

// The identifier of data is the number of a frame, a colon, and an expression.
static Breakpoint *make_watch(Adapter *a, const json_t *wanted, const char **problem) {
    const char *identifier = string_in(wanted, "dataId"), *access = string_in(wanted, "accessType");
    BreakKind kind = strcmp(access, "read") == 0        ? BREAK_ON_READ
                     : strcmp(access, "readWrite") == 0 ? BREAK_ON_ACCESS
                                                        : BREAK_ON_PLACE;
    const char *colon = strchr(identifier, ':');
    uint64_t number = 0;
    const Frame *frame = colon && read_digits(text_between(identifier, colon), 10, &number)
                             ? debugger_frame(a->d, number)
                             : NULL;
    return frame ? debugger_watch(a->d, kind, colon + 1, frame, problem) : NULL;
}

static const char *set_conditions(Adapter *a, Breakpoint *b, const json_t *wanted) {
    Text hit = text_trim(text_of(string_in(wanted, "hitCondition")));
    uint64_t first = 1;
    if (hit.length && (!read_digits(hit, 10, &first) || !first))
        return "expected the number of the first hit to stop at";
    b->hits_to_ignore = first - 1;
    return debugger_set_condition(a->d, b, string_in(wanted, "condition"));
}

static json_t *set_one(Adapter *a, const json_t *wanted, int variant, const char *group) {
    const char *problem = "there is no code there";
    Spots spots = variant == AT_DATA ? (Spots){0} : find_spots(a, wanted, variant, group);
    if (spots.count && debugger_is_bytecode(a->d, *spots.items)) {
        problem = "that is bytecode; debug it without `--on-host`";
        spots.count = 0;
    }
    Breakpoint *b = spots.count          ? debugger_break(a->d, spots)
                    : variant == AT_DATA ? make_watch(a, wanted, &problem)
                                         : NULL;
    if (b && (problem = set_conditions(a, b, wanted)))
        debugger_delete(a->d, b);
    if (!b || problem)
        return json_pack("{sb so}", "verified", false, "message", string_of(problem));
    PUSH(a->arena, a->entries, (Entry){text_copy(a->arena, text_of(group)), b});
    Line line = spots.count ? debugger_line_of(a->d, *spots.items) : (Line){0};
    return json_pack("{si sb so* so*}", "id", b->number, "verified", true, "line",
                     line.path ? json_integer(line.number - 1 + a->first_line) : NULL,
                     "instructionReference",
                     spots.count ? address_string(a, spots.items->address) : NULL);
}

json_t *on_set_breakpoints(Adapter *a, const json_t *arguments, int variant) {
    static const char *const groups[] = {
        [AT_FUNCTIONS] = "\nfunctions", [AT_INSTRUCTIONS] = "\ninstructions", [AT_DATA] = "\ndata"};
    const char *group = variant == AT_LINES
                            ? string_in(json_object_get(arguments, "source"), "path")
                            : groups[variant];
    const json_t *wanted = json_object_get(arguments, "breakpoints");
    if (!*group)
        return refuse(a, "expected a `source` with a `path`");
    delete_group(a, group);
    json_t *results = json_array();
    for (size_t i = 0; i < json_array_size(wanted); i++)
        json_array_append_new(results, set_one(a, json_array_get(wanted, i), variant, group));
    return json_pack("{so}", "breakpoints", results);
}

json_t *on_data_breakpoint_info(Adapter *a, const json_t *arguments, int variant) {
    (void)variant;
    size_t frame;
    const char *expression = expression_named(a, arguments, &frame);
    if (!expression)
        return NULL;
    return json_pack("{so so s[sss]}", "dataId",
                     string_of(arena_printf(a->scratch, "%zu:%s", frame, expression)),
                     "description", string_of(expression), "accessTypes", "write", "read",
                     "readWrite");
}
