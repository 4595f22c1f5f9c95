#include "jv/run/script.h"

#include <math.h>
#include <stdlib.h>

// A public scalar.
typedef struct {
    const char *name;
    const Type *type;
    uint32_t word;
} Scalar;

typedef VEC(Scalar) Scalars;

typedef struct {
    Arena *arena;
    Diags *diags;
    const JvProgram *program;
    const JvParams *params;
    const JvSamples *input;
    JvScript *script;
    Writer out;
    Scalars scalars; // by word
    Map by_name;
    size_t sent, changed; // samples, and `at` lines
} Scripter;

// As a constant may be: signed or not.
static bool read_bits(Diags *diags, JvWord word, const Type *type, Wide *number) {
    return jv_word_number(diags, word,
                          type->kind == TYPE_BOOLEAN ? 0 : -((Wide)1 << (type->bits - 1)),
                          bit_mask(type->bits), number);
}

bool jv_read_samples(Arena *arena, Diags *diags, const Source *source, const Type *element,
                     JvSamples *samples) {
    static const char blanks[] = " \t\r\n";
    for (const char *at = source->text.start; *(at += strspn(at, blanks));) {
        const char *end = at + strcspn(at, blanks);
        Wide number;
        if (!read_bits(diags, (JvWord){text_between(at, end), source_span(source, at, end)},
                       element, &number)) {
            if (element->kind == TYPE_FIXED)
                diag_note(diags, (Span){0}, "a `%s` is given as its raw", element->name);
            return false;
        }
        PUSH(arena, *samples, (int64_t)number);
        at = end;
    }
    return true;
}

// ---- Variables

static void list_elements(Scripter *s, const JvVariable *v, const char *before, const char *path,
                          uint32_t index) {
    const char *open = strchr(path, '<');
    if (!open) {
        PUSH(s->arena, s->scalars,
             (Scalar){text_join(s->arena, before, path), v->type, v->word + index * v->stride});
        return;
    }
    char *rest;
    uint32_t size = (uint32_t)strtoul(open + 1, &rest, 10);
    for (uint32_t i = 0; i < size; i++)
        list_elements(s, v, arena_printf(s->arena, "%s%.*s%u", before, (int)(open - path), path, i),
                      rest, index * size + i);
}

static int by_word(const void *a, const void *b) {
    return (int)((const Scalar *)a)->word - (int)((const Scalar *)b)->word;
}

static void list_scalars(Scripter *s) {
    EACH (setting, s->program->settings)
        if (setting->path)
            list_elements(s, setting->variable, "", setting->path, 0);
    if (s->scalars.count)
        qsort(s->scalars.items, s->scalars.count, sizeof(Scalar), by_word);
    EACH (scalar, s->scalars)
        map_put(s->arena, &s->by_name, text_of(scalar->name), scalar);
}

// The scalar with that path, or all in the array or struct that has it. None after an error.
static Scalars scalars_of(Scripter *s, const JvParam *param, bool needs_values) {
    Text path = param->path.text;
    const Scalar *exact = map_get(&s->by_name, path);
    Scalars found = {0};
    if (exact)
        PUSH(s->arena, found, *exact);
    for (size_t i = 0; !exact && i < s->scalars.count; i++) {
        const char *name = s->scalars.items[i].name;
        if (strncmp(name, path.start, path.length) == 0 && strchr("[.", name[path.length]))
            PUSH(s->arena, found, s->scalars.items[i]);
    }
    if (found.count && param->values.count <= found.count && (param->values.count || !needs_values))
        return found;
    Suggestion suggestion = {path};
    map_suggest(&s->by_name, &suggestion);
    if (found.count)
        diag_error(s->diags, param->path.span, "this holds %zu value%s, and the line gives %zu",
                   found.count, plural(found.count), param->values.count);
    else
        diag_error(s->diags, param->path.span, "`%s` has no public variable `%.*s`%s",
                   s->program->name, TEXT_ARGS(path), suggestion_hint(s->arena, &suggestion));
    return (Scalars){0};
}

static bool read_real(Diags *diags, JvWord word, const Type *type, double *real) {
    char *end;
    *real = strtod(word.text.start, &end);
    double raw = round(ldexp(*real, type->fraction)), limit = ldexp(1, type->bits - 1);
    if (!word.text.length || end != word.text.start + word.text.length || !isfinite(*real))
        diag_error(diags, word.span, "expected a number");
    else if (type->kind == TYPE_FIXED && (raw < -limit || raw >= limit))
        diag_error(diags, word.span, "a `%s` cannot hold this", type->name);
    else
        return true;
    return false;
}

static void write_setting(Scripter *s, const JvParam *param) {
    Scalars scalars = scalars_of(s, param, true);
    for (size_t i = 0; scalars.count && i < param->values.count; i++) {
        const Scalar *scalar = &scalars.items[i];
        bool is_real = scalar->type->kind >= TYPE_FIXED;
        Wide number;
        double real;
        if (is_real && read_real(s->diags, param->values.items[i], scalar->type, &real))
            write_format(&s->out, "r %s %.17g\n", scalar->name, real);
        if (!is_real && read_bits(s->diags, param->values.items[i], scalar->type, &number))
            write_format(&s->out, "s %s %lld\n", scalar->name, (long long)number);
    }
}

static void write_reading(Scripter *s, const JvParam *param) {
    Scalars scalars = scalars_of(s, param, false);
    for (size_t i = 0; i < scalars.count && (i < param->values.count || !param->values.count);
         i++) {
        const Scalar *scalar = &scalars.items[i];
        write_format(&s->out, "%c %s\n", scalar->type->kind == TYPE_IEEE ? 'G' : 'g', scalar->name);
        PUSH(s->arena, s->script->readings,
             (JvReading){scalar->name, scalar->type,
                         param->values.count ? &param->values.items[i] : NULL});
    }
}

// ---- Calls

static const JvParam *next_change(const Scripter *s) {
    return s->changed < s->params->changes.count ? &s->params->changes.items[s->changed] : NULL;
}

static void write_due_changes(Scripter *s) {
    for (; next_change(s) && next_change(s)->position <= s->sent; s->changed++)
        write_setting(s, next_change(s));
}

static void write_call(Scripter *s, size_t count) {
    write_format(&s->out, "p %zu", count);
    for (; count; count--) {
        write_char(&s->out, ' ');
        write_signed(&s->out, s->input->items[s->sent++]);
    }
    write_char(&s->out, '\n');
    s->script->calls++;
    write_due_changes(s);
}

static void write_blocks(Scripter *s) {
    EACH (word, s->params->blocks.values) {
        Wide length;
        if (!jv_word_number(s->diags, *word, 0, INT32_MAX, &length))
            return;
        if (length > (Wide)(s->input->count - s->sent))
            break;
        write_call(s, (size_t)length);
    }
    if (s->script->calls < s->params->blocks.values.count || s->sent < s->input->count)
        diag_error(s->diags, s->params->blocks.path.span,
                   "these lengths do not add up to the input's %zu", s->input->count);
}

// A Buffer's input is cut into full blocks.
static void write_bursts(Scripter *s, uint64_t longest) {
    const Instance *top = s->program->top;
    uint64_t seed = longest;
    do {
        uint64_t count = s->input->count - s->sent;
        if (next_change(s))
            count = MIN(count, next_change(s)->position - s->sent);
        if (top->flow == FLOW_BUFFER)
            count = MIN(count, (uint64_t)top->input_size);
        uint64_t cut =
            top->flow == FLOW_STREAM && longest ? random_next(&seed) % (longest + 1) : count;
        write_call(s, MIN(count, cut));
    } while (s->sent < s->input->count);
}

bool jv_write_script(Arena *arena, Diags *diags, const JvProgram *program, const JvParams *params,
                     const JvSamples *input, uint64_t longest_burst, JvScript *script) {
    size_t errors = diags->errors;
    Scripter s = {arena, diags, program, params, input, script, writer_in_memory(arena)};
    if (params->settings.count || params->changes.count || params->readings.count)
        list_scalars(&s);
    EACH (setting, params->settings)
        write_setting(&s, setting);
    write_string(&s.out, "o\n");
    write_due_changes(&s);
    if (params->blocks.values.count)
        write_blocks(&s);
    else
        write_bursts(&s, longest_burst);
    EACH (reading, params->readings)
        write_reading(&s, reading);
    write_string(&s.out, "c\n");
    script->text = text_of(writer_string(&s.out));
    return diags->errors == errors;
}

// ---- Answers

JvAnswer jv_read_answer(Arena *arena, const JvScript *script, const char *text) {
    JvAnswer answer = {0};
    char *at = (char *)text;
    for (size_t call = 0; call < script->calls; call++) {
        PUSH(arena, answer.lengths, strtoll(at, &at, 10));
        for (int64_t i = 0; i < LAST(answer.lengths); i++)
            PUSH(arena, answer.samples, strtoll(at, &at, 10));
    }
    for (size_t i = 0; i < script->readings.count; i++)
        PUSH(arena, answer.readings, strtoll(at, &at, 10));
    return answer;
}

static double real_in(int64_t bits) {
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

const char *jv_value_text(Arena *arena, const Type *type, int64_t value) {
    return type->kind == TYPE_IEEE
               ? arena_printf(arena, "%.17g", real_in(value))
               : wide_decimal(arena, type->is_signed ? (Wide)value : (Wide)(uint64_t)value);
}

// Also if that could not be read, which has then been reported.
static bool is_expected(Diags *diags, const JvReading *reading, int64_t value) {
    const Type *type = reading->type;
    Wide number;
    double real;
    if (type->kind == TYPE_IEEE)
        return !read_real(diags, *reading->expected, type, &real) ||
               (type->bits == 32 ? (float)real : real) == real_in(value);
    return !read_bits(diags, *reading->expected, type, &number) ||
           !((uint64_t)(number ^ value) & bit_mask(type->bits));
}

void jv_check_answer(Diags *diags, const JvParams *params, const JvScript *script,
                     const JvAnswer *answer, const char *platform) {
    for (size_t i = 0; i < script->readings.count; i++) {
        const JvReading *reading = &script->readings.items[i];
        int64_t value = answer->readings.items[i];
        if (reading->expected && !is_expected(diags, reading, value))
            diag_error(diags, reading->expected->span, "on %s, `%s` is %s", platform, reading->name,
                       jv_value_text(diags->sources->arena, reading->type, value));
    }
    const JvWords *lengths = &params->output_blocks.values;
    if (lengths->count && lengths->count != script->calls)
        diag_error(diags, params->output_blocks.path.span, "the run has %zu block%s", script->calls,
                   plural(script->calls));
    for (size_t i = 0; i < MIN(lengths->count, script->calls); i++) {
        Wide length;
        if (jv_word_number(diags, lengths->items[i], 0, INT32_MAX, &length) &&
            length != answer->lengths.items[i])
            diag_error(diags, lengths->items[i].span, "on %s, this block has the length %lld",
                       platform, (long long)answer->lengths.items[i]);
    }
}
