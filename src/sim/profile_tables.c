// Writes a profile for people.
#include <inttypes.h>
#include <stdlib.h>

#include "sim/profiler.h"

enum { MAX_ROWS = 40, MAX_SOURCE_SHOWN = 60, PAGE_WIDTH = 100 };

// A function or a line.
typedef struct {
    const CodeSite *first;
    Cost cost;
    uint64_t calls;
    size_t number;
} Row;

typedef struct {
    const Profile *profile;
    Arena *arena;
    Writer *out;
    Map by_key;
    VEC(Row *) rows;
} Table;

static Row *row_for(Table *t, const CodeSite *site, const void *owner, uint64_t part) {
    const uint64_t words[] = {(uintptr_t)owner, part};
    Text key = {(const char *)words, sizeof words};
    Row *row = map_get(&t->by_key, key);
    if (!row) {
        row = CLONE(t->arena, Row, site, .number = t->rows.count);
        key.start = arena_copy(t->arena, words, sizeof words);
        map_put(t->arena, &t->by_key, key, row);
        PUSH(t->arena, t->rows, row);
    }
    return row;
}

static int compare_costs(const void *left, const void *right) {
    const Row *a = *(Row *const *)left, *b = *(Row *const *)right;
    if (a->cost.cycles != b->cost.cycles)
        return a->cost.cycles > b->cost.cycles ? -1 : 1;
    if (a->cost.instructions != b->cost.instructions)
        return a->cost.instructions > b->cost.instructions ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

static void write_share(Writer *out, uint64_t part, uint64_t whole) {
    write_format(out, "%12" PRIu64 " %5.1f%%  ", part,
                 whole ? 100.0 * (double)part / (double)whole : 0.0);
}

static void write_cost(const Table *t, Cost cost) {
    write_share(t->out, cost.instructions, t->profile->total.instructions);
    write_share(t->out, cost.cycles, t->profile->total.cycles);
}

static void write_rows(Table *t, const char *heading, void write_name(const Table *, const Row *)) {
    if (!t->rows.count)
        return;
    qsort(t->rows.items, t->rows.count, sizeof(Row *), compare_costs);
    write_format(t->out, "\n%12s %20s %8s%s\n", "instructions", "cycles", "", heading);
    Cost rest = {0};
    for (size_t i = 0; i < t->rows.count; i++) {
        const Row *row = t->rows.items[i];
        if (i >= MAX_ROWS) {
            add_cost(&rest, row->cost);
            continue;
        }
        write_cost(t, row->cost);
        write_name(t, row);
        write_char(t->out, '\n');
    }
    if (t->rows.count > MAX_ROWS) {
        write_cost(t, rest);
        write_format(t->out, "(%zu more)\n", t->rows.count - MAX_ROWS);
    }
}

static void write_function_name(const Table *t, const Row *row) {
    const FunctionRange *function = row->first->function;
    write_format(t->out, "%10" PRIu64 "  ", row->calls);
    write_printable(t->out, text_of(function ? function->label->name : "(no label)"));
}

static void write_functions(Table t) {
    EACH (site, t.profile->sites) {
        add_cost(&row_for(&t, *site, (*site)->function, 0)->cost, (*site)->cost);
        for (const Call *call = (*site)->calls; call; call = call->next)
            row_for(&t, call->callee, call->callee->function, 0)->calls += call->count;
    }
    write_rows(&t, "     calls  function", write_function_name);
}

static Text shortened(Text text) {
    size_t length = 0;
    for (int shown = 0; shown < MAX_SOURCE_SHOWN && length < text.length; shown++)
        length += character_length(text.start + length);
    return (Text){text.start, MIN(length, text.length)};
}

static void write_line_name(const Table *t, const Row *row) {
    const CodeSite *site = row->first;
    Text text = site->source.text;
    if (site->source.path) {
        write_printable(t->out, text_of(path_file_name(site->source.path)));
        write_format(t->out, ":%d", site->source.number);
    } else {
        write_string(t->out, "0x");
        write_hex(t->out, site->address, hex_digits(t->profile->sim->machine->pc_bits));
        text = text_of(site->form ? site->form->mnemonic : "?");
    }
    if (!text.length && site->function)
        text = text_of(arena_printf(t->arena, "in %s", site->function->label->name));
    if (text.length) {
        write_string(t->out, "  ");
        write_printable(t->out, shortened(text));
    }
}

// An instruction with no known line is a row of its own.
static void write_lines(Table t) {
    EACH (item, t.profile->sites) {
        const CodeSite *site = *item;
        Row *row = site->source.path
                       ? row_for(&t, site, site->source.path, (uint64_t)site->source.number)
                       : row_for(&t, site, site, 0);
        add_cost(&row->cost, site->cost);
    }
    write_rows(&t, "line", write_line_name);
}

// A mnemonic stands for all of its forms if none of them ran.
static Strings name_unused_forms(Arena *arena, const Machine *machine, const bool *has_run) {
    Map in_use = {0}, named = {0};
    Strings names = {0};
    EACH (form, machine->forms)
        if (has_run[(*form)->index])
            map_put(arena, &in_use, text_of((*form)->mnemonic), *form);
    EACH (form, machine->forms) {
        if (has_run[(*form)->index])
            continue;
        const char *name = (*form)->mnemonic;
        if (map_get(&in_use, text_of(name))) {
            Writer syntax = writer_in_memory(arena);
            form_write_syntax(&syntax, machine->dialects.items[0], *form, 0);
            name = writer_string(&syntax);
        }
        if (!map_get(&named, text_of(name)))
            PUSH(arena, names, name);
        map_put(arena, &named, text_of(name), name);
    }
    return names;
}

static void write_unused_forms(const Profile *p, Arena *arena, Writer *out) {
    const Machine *machine = p->sim->machine;
    bool *has_run = NEW_ARRAY(arena, bool, machine->forms.count);
    size_t unused = machine->forms.count;
    EACH (site, p->sites)
        if ((*site)->form && (*site)->cost.instructions) {
            unused -= !has_run[(*site)->form->index];
            has_run[(*site)->form->index] = true;
        }
    write_format(out, "\n%zu of %zu instruction forms never ran%s", unused, machine->forms.count,
                 unused ? ":" : "");
    Strings names = name_unused_forms(arena, machine, has_run);
    size_t column = PAGE_WIDTH;
    EACH (name, names) {
        size_t width = strlen(" | ") + strlen(*name);
        bool wraps = column + width > PAGE_WIDTH;
        write_format(out, "%s%s", wraps ? "\n  " : " | ", *name);
        column = (wraps ? 0 : column) + width;
    }
    write_char(out, '\n');
}

void profile_write_tables(const Profile *p, Writer *out) {
    Arena *scratch = arena_child(p->sim->arena);
    write_format(out, "profile: %" PRIu64 " instruction%s, %" PRIu64 " cycle%s\n",
                 p->total.instructions, plural(p->total.instructions), p->total.cycles,
                 plural(p->total.cycles));
    write_functions((Table){p, scratch, out});
    write_lines((Table){p, scratch, out});
    write_unused_forms(p, scratch, out);
    arena_free(scratch);
}
