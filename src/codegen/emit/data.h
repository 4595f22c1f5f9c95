// Where a module's data goes, and how it gets its first values.
#pragma once

#include "codegen/compiler.h"

typedef struct {
    CodeSection section;
    bool is_reserved;   // the section holds no cells
    bool is_in_image;   // else start-up code stores the values
    bool is_in_globals; // the convention's range, and no section of the description
} DataHome;

typedef struct {
    SsaSymbol *symbol;
    DataHome home;
    uint64_t address; // if it is among the globals, and the plan knows those
} DataPlace;

struct DataPlan {
    DataHome constants, variables, zeros;
    bool has_globals, knows_addresses;
    bool is_low;               // the globals are not the convention's, which are out of reach
    uint64_t first, last, end; // of the room for globals, and of what is taken
    VEC(DataPlace *) places;
    Map by_symbol;
};

static inline bool has_values(const SsaData *data) {
    EACH (datum, data->initial)
        if (datum->value || datum->symbol)
            return true;
    return false;
}

// Whether the description has that section for `role`, such as "bss", in any spelling.
static inline bool section_is_for(const SectionRule *rule, const char *role) {
    return rule->span.offset && text_is_any_case(text_of(rule->name + (*rule->name == '.')), role);
}
