// CoreTypes.lst and CoreFunctions.lst: the bundled ones, and then the user's.
#include "jv/front/class.h"
#include "jv/template.h"

enum { MOST_COLUMNS = 5, MOST_CLOCKS = 4096 };

typedef struct {
    Text columns[MOST_COLUMNS];
    int count;
    Span span;
    bool is_bundled;
} Row;

const Source *jv_find_file(Front *f, const char *name, size_t folder) {
    const char *path = folder ? arena_printf(f->arena, "%s/%s",
                                             f->options->include_folders.items[folder - 1], name)
                              : path_beside(f->arena, f->path, name);
    return sources_find_or_read(f->diags->sources, path);
}

static int number_in(Text text, int most) {
    uint64_t value;
    return read_digits(text, 10, &value) && value <= (uint64_t)most ? (int)value : -1;
}

// What is wrong with it, or NULL.
static const char *add_type(Front *f, const Row *row) {
    Text name = row->columns[0], kind = row->columns[1];
    int bits = number_in(row->columns[2], JV_MAX_BITS), fraction = number_in(row->columns[3], 32);
    if (row->is_bundled && bits < 0)
        return NULL; // a family, which is known by its name
    if (row->count != 4 || bits < 1 || fraction < 0)
        return "expected a name, a kind, 1 to 4096 bits, and 0 to 32 of fraction";
    for (size_t i = 0; i < name.length; i++)
        if (!(i ? is_name_char : is_name_start)(name.start[i]))
            return "a type's name has only letters, digits and `_`";
    if (jv_names_scalar(f, name))
        return "a type cannot be defined again";
    Type *type =
        CLONE(f->arena, Type, TYPE_FIXED, text_copy(f->arena, name), bits, true, fraction, 1);
    if (text_is(kind, "int") || text_is(kind, "uint")) {
        if (fraction)
            return "an integer has no fraction bits; use the kind `fixed`";
        type = (Type *)jv_integer(f, bits, text_is(kind, "int"));
    } else if (row->is_bundled && !text_is(kind, "fixed")) {
        type->kind = text_is(kind, "real") ? TYPE_IEEE : TYPE_BOOLEAN;
        type->is_signed = false;
    } else if (!text_is(kind, "fixed") || bits - fraction < 1 || bits - fraction > 32) {
        return "the kind is `int`, `uint`, or `fixed` with 1 to 32 bits before the point";
    }
    map_put(f->arena, &f->types, name, type);
    return NULL;
}

static const char *add_task(Front *f, const Row *row) {
    bool is_task = text_is(row->columns[1], "task");
    int clocks = text_is(row->columns[2], "auto") ? TASK_AUTO
                                                  : MAX(number_in(row->columns[2], MOST_CLOCKS), 0);
    if (row->count != 3 || !clocks ||
        (!is_task && (!text_is(row->columns[1], "function") || clocks != 1)))
        return "expected a name, and then `function 1`, `task auto`, or `task` and 1 to 4096 "
               "clocks";
    map_put(f->arena, &f->tasks, row->columns[0],
            CLONE(f->arena, int, is_task ? clocks : TASK_NONE));
    return NULL;
}

static Row read_row(const Source *source, const char **at) {
    const char *start = *at, *end = start + strcspn(start, "#\r\n");
    Row row = {.span = source_span(source, start, end)};
    for (const char *c = start; c < end;) {
        const char *word = c;
        while (c < end && !blank_length(c))
            c++;
        if (c > word && row.count < MOST_COLUMNS)
            row.columns[row.count++] = text_between(word, c);
        c += c < end ? blank_length(c) : 0;
    }
    *at = end + strcspn(end, "\n");
    *at += **at != 0;
    return row;
}

// The folder of the source comes last, so that its lines count.
static void read_list(Front *f, const char *name, const char *(*add)(Front *, const Row *)) {
    size_t folders = f->options->include_folders.count;
    const Source *last = NULL;
    for (size_t i = 0; i <= folders + 1; i++) {
        const Source *source =
            i ? jv_find_file(f, name, folders + 1 - i)
              : sources_add(f->diags->sources, text_join(f->arena, "<bundled>/", name),
                            jv_bundled_text(name));
        for (const char *at = source && !(last && text_equal(last->text, source->text))
                                  ? source->text.start
                                  : "";
             *at;) {
            Row row = read_row(source, &at);
            row.is_bundled = !i;
            const char *problem = row.count ? add(f, &row) : NULL;
            if (problem)
                jv_report(f->diags, "E20", row.span, "%s", problem);
        }
        last = source ? source : last;
    }
}

bool jv_read_lists(Front *f) {
    size_t errors = f->diags->errors;
    read_list(f, "CoreTypes.lst", add_type);
    read_list(f, "CoreFunctions.lst", add_task);
    f->error = CLONE(f->arena, Type, TYPE_ERROR, "?");
    f->nothing = CLONE(f->arena, Type, TYPE_VOID, "void");
    f->boolean = map_get(&f->types, text_of("boolean"));
    f->fptx = map_get(&f->types, text_of("fptx"));
    f->dptx = map_get(&f->types, text_of("dptx"));
    f->ieee[0] = map_get(&f->types, text_of("float"));
    f->ieee[1] = map_get(&f->types, text_of("double"));
    return f->diags->errors == errors;
}

int jv_task_clocks(const Front *f, const char *name) {
    const int *clocks = map_get(&f->tasks, text_of(name));
    return clocks ? *clocks : TASK_NONE;
}
