#include "driver/trial.h"

#include <inttypes.h>

#include "sim/report.h"

enum { MAX_OUTPUT_BYTES = 16 << 20 };

typedef struct {
    Arena *arena;
    Diags *diags;
    const Trial *trial;
    const Machine *machine; // that runs it
    const Program *program;
    Sim *sim;
    size_t input_read;
    Writer printed;
} Judge;

static Span span_of(const Judge *judge, Text text) {
    return source_span(judge->trial->source, text.start, text.start + text.length);
}

static bool is_reported(const Judge *judge, const ExpectedError *expected,
                        const Diagnostic *error) {
    const char *text = error->message.text;
    if (error->severity != SEVERITY_ERROR ||
        !memmem(text, strlen(text), expected->message.start, expected->message.length))
        return false;
    // An error in a macro counts for the line that uses it, which a note names.
    bool is_on_line = !expected->line;
    for (size_t i = 0; i <= error->notes.count; i++) {
        Location where = sources_locate(judge->diags->sources,
                                        i ? error->notes.items[i - 1].span : error->message.span);
        is_on_line |= where.line == expected->line && where.source &&
                      strcmp(where.source->path, judge->trial->source->path) == 0;
    }
    return is_on_line;
}

static void pass_on(Diags *diags, const Diagnostic *error) {
    diag_error(diags, error->message.span, "%s", error->message.text);
    EACH (note, error->notes)
        diag_note(diags, note->span, "%s", note->text);
}

// Each expected error must be reported, and no other.
static void judge_errors(const Judge *judge, const Diags *found) {
    const Expectations *expected = judge->trial->expected;
    bool *was_found = NEW_ARRAY(judge->arena, bool, expected->errors.count);
    EACH (error, found->kept) {
        bool is_expected = false;
        for (size_t i = 0; i < expected->errors.count; i++)
            if (is_reported(judge, &expected->errors.items[i], error))
                is_expected = was_found[i] = true;
        if (!is_expected && error->severity == SEVERITY_ERROR)
            pass_on(judge->diags, error);
    }
    for (size_t i = 0; i < expected->errors.count; i++)
        if (!was_found[i])
            diag_error(judge->diags, expected->errors.items[i].span, "this error was not reported");
    if (expected->errors.count &&
        (expected->output_span.offset || expected->stop.length || expected->comparisons.count))
        diag_error(judge->diags, expected->errors.items[0].span,
                   "a program with errors does not run, so the test cannot expect more");
}

static const char *quote_line(Arena *arena, Text all, size_t start) {
    enum { LONGEST = 200 };
    if (start >= all.length)
        return "nothing more";
    Writer out = writer_in_memory(arena);
    write_char(&out, '"');
    for (size_t i = start;
         i < MIN(all.length, start + LONGEST) && (i == start || all.start[i - 1] != '\n'); i++) {
        unsigned char c = (unsigned char)all.start[i];
        if (c == '\n')
            write_string(&out, "\\n");
        else
            write_format(&out, c < ' ' || c == 0x7F ? "\\x%02X" : "%c", c);
    }
    write_char(&out, '"');
    return writer_string(&out);
}

static void judge_output(Judge *judge) {
    Expectations *expected = judge->trial->expected;
    Text wanted = {writer_string(&expected->output), expected->output.buffer.count};
    Text printed = {writer_string(&judge->printed), judge->printed.buffer.count};
    bool may_stay_open = expected->output_ends_as_line && printed.length &&
                         printed.start[printed.length - 1] != '\n';
    if (text_equal(wanted, printed) ||
        (may_stay_open && text_equal((Text){wanted.start, wanted.length - 1}, printed)))
        return;
    size_t start = 0, line = 1;
    for (size_t i = 0;
         i < MIN(wanted.length, printed.length) && wanted.start[i] == printed.start[i]; i++)
        if (wanted.start[i] == '\n') {
            start = i + 1;
            line++;
        }
    diag_error(judge->diags, expected->output_span,
               "line %zu of the output: expected %s, but got %s", line,
               quote_line(judge->arena, wanted, start), quote_line(judge->arena, printed, start));
}

static bool read_term(const Judge *judge, Text text, Wide *value) {
    if (read_number(text, value))
        return true;
    const ProgramSymbol *symbol = program_find_symbol(judge->program, text);
    if (symbol)
        *value = symbol->memory == NO_MEMORY ? (Wide)(int64_t)symbol->value : (Wide)symbol->value;
    return symbol != NULL;
}

// A number or a symbol, or one plus or minus another.
static bool read_value(const Judge *judge, Text text, Wide *value) {
    const char *end = text.start + text.length, *sign = text.start + 1;
    while (sign < end && *sign != '+' && *sign != '-')
        sign++;
    Wide offset = 0;
    if (text.length && read_term(judge, text_trim(text_between(text.start, sign)), value) &&
        (sign == end || read_term(judge, text_trim(text_between(sign + 1, end)), &offset))) {
        *value += sign < end && *sign == '-' ? -offset : offset;
        return true;
    }
    diag_error(judge->diags, span_of(judge, text),
               "`%.*s` is neither a number nor a symbol of the program", TEXT_ARGS(text));
    return false;
}

// A negative number is compared with the bits taken as signed.
static void compare(const Judge *judge, const Comparison *comparison, Text written,
                    const char *what, uint64_t bits, int width) {
    Wide wanted, holds;
    if (!read_value(judge, written, &wanted))
        return;
    Wide actual = wanted < 0 ? (Wide)sign_extend(bits, width) : (Wide)bits;
    wide_apply(comparison->relation, actual, wanted, &holds);
    if (!holds)
        diag_error(
            judge->diags, span_of(judge, written), "%s is %s (0x%" PRIX64 "); expected %s%s%s",
            what, wide_decimal(judge->arena, actual), bits,
            comparison->relation == BINARY_EQ ? "" : binary_info[comparison->relation].mark,
            comparison->relation == BINARY_EQ ? "" : " ", wide_decimal(judge->arena, wanted));
}

static void judge_cells(const Judge *judge, const Comparison *comparison, const Memory *memory) {
    Wide address;
    if (!read_value(judge, comparison->subscript, &address))
        return;
    for (Text rest = comparison->values; rest.length; address++) {
        Text written = {rest.start, MIN(strcspn(rest.start, " \t"), rest.length)};
        if (address < 0 || address >= memory->cells.count) {
            diag_error(judge->diags, span_of(judge, written), "`%s` has no cell %s",
                       memory->cells.name, wide_decimal(judge->arena, address));
            return;
        }
        compare(
            judge, comparison, written,
            arena_printf(judge->arena, "%s[0x%" PRIX64 "]", memory->cells.name, (uint64_t)address),
            sim_cell(judge->sim, memory, (uint64_t)address), memory->cells.bits);
        rest = text_trim((Text){rest.start + written.length, rest.length - written.length});
    }
}

static const IrExpr *named_value(const Judge *judge, Text name) {
    const Machine *machine = judge->trial->machine;
    if (text_is(name, "instructions"))
        return ir_const(judge->arena, 64, sim_instructions(judge->sim));
    if (text_is(name, "cycles"))
        return ir_const(judge->arena, 64, sim_cycles(judge->sim));
    if (text_is(name, "exit"))
        return ir_const(judge->arena, 64, sim_stop(judge->sim).exit_status);
    const Register *reg = machine_find_register(judge->machine, name);
    if (reg)
        return ir_const(judge->arena, reg->var.bits, sim_register(judge->sim, reg));
    EACH (alias, machine->aliases)
        if (text_is_any_case(name, alias->name))
            return ir_const(judge->arena, alias->value->bits,
                            sim_evaluate(judge->sim, alias->value));
    return NULL;
}

static void judge_comparison(const Judge *judge, const Comparison *comparison) {
    const Memory *memory = machine_find_memory(judge->machine, comparison->name);
    if (memory && comparison->subscript.start) {
        judge_cells(judge, comparison, memory);
        return;
    }
    // `R[3]` is the register R3.
    const char *name =
        arena_printf(judge->arena, "%.*s%.*s", TEXT_ARGS(comparison->name),
                     TEXT_ARGS(comparison->subscript.start ? comparison->subscript : text_of("")));
    const IrExpr *value = named_value(judge, text_of(name));
    if (value && value->op == IR_CONST)
        compare(judge, comparison, comparison->values, name, value->value, value->bits);
    else
        diag_error(judge->diags, span_of(judge, comparison->name),
                   "expected a register, a memory's cell, `instructions`, `cycles` or `exit`");
}

// After the wrong kind of stop, all else would only follow from it.
static bool judge_stop(const Judge *judge, Stop stop) {
    const Expectations *expected = judge->trial->expected;
    if (text_is(expected->stop.length ? expected->stop : text_of("halt"), stop_name(stop)))
        return true;
    if (expected->stop.length)
        diag_error(judge->diags, span_of(judge, expected->stop), "the machine stopped with `%s`",
                   stop_name(stop));
    if (stop.reason == STOP_OUTPUT_LOST)
        diag_error(judge->diags, (Span){0}, "the program printed more than 16 MiB");
    else
        sim_report_stop(judge->sim, judge->diags);
    if (stop.reason == STOP_STEP_LIMIT)
        diag_note(judge->diags, (Span){0}, "a comment `test steps: N` sets the limit");
    return false;
}

static void judge_run(Judge *judge) {
    const Expectations *expected = judge->trial->expected;
    EACH (setting, expected->settings)
        if (!sim_set_named(judge->sim, judge->diags, text_of(setting->name), setting->value))
            return;
    Stop stop =
        sim_run(judge->sim, expected->step_limit ? expected->step_limit : judge->trial->step_limit);
    if (!judge_stop(judge, stop))
        return;
    if (expected->output_span.offset)
        judge_output(judge);
    bool names_exit = false;
    EACH (comparison, expected->comparisons) {
        judge_comparison(judge, comparison);
        names_exit |= text_is(comparison->name, "exit");
    }
    if (stop.reason == STOP_HALT && stop.exit_status && !names_exit)
        diag_error(judge->diags, (Span){0}, "the program halted with status %" PRIu64,
                   stop.exit_status);
}

static int read_input(void *context) {
    Judge *judge = context;
    const Writer *input = &judge->trial->expected->input;
    return judge->input_read < input->buffer.count
               ? (unsigned char)input->buffer.items[judge->input_read++]
               : CONSOLE_END;
}

static bool keep_output(void *context, const char *bytes, size_t size) {
    Writer *printed = context;
    write_text(printed, (Text){bytes, size});
    return printed->buffer.count <= MAX_OUTPUT_BYTES;
}

bool trial_run(Arena *arena, Diags *diags, const Trial *trial) {
    size_t errors_before = diags->errors;
    Judge judge = {arena, diags, trial, .printed = writer_in_memory(arena)};
    BuildRequest request = trial->request;
    request.options.keeps_symbols = request.options.keeps_lines = true;
    PUSH(arena, request.inputs, (BuildInput){trial->source->path});
    Diags found = {diags->sources};
    const Build *build = trial->build(arena, &found, trial, &request);
    judge_errors(&judge, &found);
    if (!build || trial->expected->errors.count)
        return diags->errors == errors_before;

    Writer output = writer_streaming(arena, keep_output, &judge.printed);
    SimOptions options = {trial->engine, {&output, read_input, &judge}};
    judge.machine = build->machine;
    judge.program = build->program;
    judge.sim = sim_new(arena, diags, build->machine, build->program, &options);
    if (judge.sim) {
        judge_run(&judge);
        sim_free(judge.sim);
    }
    return diags->errors == errors_before;
}
