#include "object/locator.h"

#include <stdlib.h>

#include "base/search.h"
#include "object/elf.h"

// Both kinds of range begin with their start.
static int compare_starts(const void *left, const void *right) {
    const CodePlace *a = left, *b = right;
    if (a->memory != b->memory)
        return a->memory - b->memory;
    return (a->address > b->address) - (a->address < b->address);
}

// Of several labels for one cell, the best name for a function comes first.
static int compare_labels(const void *left, const void *right) {
    const ProgramSymbol *a = ((const FunctionRange *)left)->label;
    const ProgramSymbol *b = ((const FunctionRange *)right)->label;
    int order = compare_starts(left, right);
    order = order ? order : !a->size - !b->size;
    order = order ? order : (int)strspn(a->name, "_") - (int)strspn(b->name, "_");
    order = order ? order : b->is_global - a->is_global;
    return order ? order : strcmp(a->name, b->name);
}

static bool is_within(CodePlace start, uint64_t count, CodePlace place) {
    return start.memory == place.memory && place.address >= start.address &&
           place.address - start.address < count;
}

// Scopes and object files show what a label belongs to only by its name: `sort::swap`.
static bool is_part_of(const FunctionRange *outer, const FunctionRange *inner) {
    if (!is_within(outer->start, outer->count, inner->start))
        return false;
    size_t length = strlen(outer->label->name);
    const char *name = inner->label->name;
    return outer->label->size || outer->start.address == inner->start.address ||
           (!inner->label->size && strncmp(name, outer->label->name, length) == 0 && name[length] &&
            !is_name_char(name[length]));
}

static CodePlace place_of(Locator *locator, int memory, uint64_t address, uint32_t bank_shift) {
    locator->knows_banks |= bank_shift != 0;
    return (CodePlace){memory, bank_shift ? (uint32_t)(address + bank_shift) : address};
}

static void add_functions(Arena *arena, const Program *program, Locator *locator) {
    EACH (label, program->symbols)
        if (label->memory != NO_MEMORY && !label->is_inner)
            PUSH(arena, locator->functions,
                 (FunctionRange){place_of(locator, label->memory, label->value, label->bank_shift),
                                 label->size ? label->size : UINT64_MAX, label});
    if (!locator->functions.count)
        return;
    FunctionRange *kept = locator->functions.items;
    qsort(kept, locator->functions.count, sizeof *kept, compare_labels);
    EACH (function, locator->functions)
        if (function != kept && !is_part_of(kept, function))
            *++kept = *function;
    locator->functions.count = (size_t)(kept + 1 - locator->functions.items);
}

Locator locator_new(Arena *arena, const Program *program) {
    Locator locator = {0};
    add_functions(arena, program, &locator);
    EACH (line, program->lines)
        PUSH(arena, locator.lines,
             (LineRange){place_of(&locator, line->memory, line->address, line->bank_shift),
                         line->count, line->span});
    EACH (executable, program->executables)
        elf_read_lines(arena, executable, &locator.lines);
    if (locator.lines.count)
        qsort(locator.lines.items, locator.lines.count, sizeof(LineRange), compare_starts);
    return locator;
}

// NULL if all start after `place`.
static const void *last_range_from(const void *ranges, size_t count, size_t size, CodePlace place) {
    const char *items = ranges;
    size_t started = COUNT_WHILE(i, count, compare_starts(items + i * size, &place) <= 0);
    return started ? items + (started - 1) * size : NULL;
}

const FunctionRange *locate_function(const Locator *locator, CodePlace place) {
    const FunctionRange *function = last_range_from(
        locator->functions.items, locator->functions.count, sizeof *function, place);
    return function && is_within(function->start, function->count, place) ? function : NULL;
}

CodeSource locate_line(const Locator *locator, const Sources *sources, CodePlace place) {
    const LineRange *line =
        last_range_from(locator->lines.items, locator->lines.count, sizeof *line, place);
    if (!line || !is_within(line->start, line->count, place))
        return (CodeSource){0};
    Location location = sources_locate(sources, line->span);
    return location.source
               ? (CodeSource){location.source->path, location.line, text_trim(location.line_text)}
               : (CodeSource){line->path, line->number};
}
