#include "sim/check.h"

#include <inttypes.h>

#include "sim/recorder.h"
#include "sim/report.h"

enum { MOST_SHOWN = 40 }; // characters of a word

typedef struct {
    const Memory *memory;
    uint64_t address, value;
} CellWrite;

struct Check {
    Sim *sim;
    Diags *diags;
    Witness witness;
    Map registers;   // by their names as written
    Strings columns; // of a table; none if each value has its name
    bool is_complete, has_failed, has_ended, has_seen_values;
    uint64_t line, steps, clocks;

    // Of the current step.
    uint64_t *claimed;
    bool *is_claimed;
    VEC(CellWrite) writes; // the simulator's
    size_t writes_seen, next_output, next_answer;
    bool has_address, has_stop;
};

Check *sim_start_check(Sim *sim, Diags *diags, const Witness *witness) {
    size_t count = sim->machine->registers.count;
    sim->check = CLONE(sim->arena, Check, sim, diags, *witness,
                       .claimed = NEW_ARRAY(sim->arena, uint64_t, count),
                       .is_claimed = NEW_ARRAY(sim->arena, bool, count));
    return sim->check;
}

static const char *place_of(const Check *c) {
    return c->witness.path ? arena_printf(c->sim->arena, "%s:%" PRIu64, c->witness.path, c->line)
                           : c->witness.name;
}

static void PRINTF_LIKE(2, 3) refuse(Check *c, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (!c->has_failed)
        diag_error(c->diags, (Span){0}, "%s: %s", place_of(c),
                   arena_vprintf(c->sim->arena, format, values));
    va_end(values);
    c->has_failed = true;
}

static void report_step(Check *c) {
    Sim *sim = c->sim;
    const Reading *reading = &sim->step->reading;
    uint64_t address = reading->cells[0].address;
    Writer out = writer_in_memory(sim->arena);
    write_char(&out, '`');
    reading_write_text(sim, &out, reading);
    write_string(&out, "` at ");
    sim_write_address(sim, &out, address);
    diag_error(c->diags,
               program_source_at(sim->program, sim->machine->code->cells.index, address, 0),
               "%s goes wrong at step %" PRIu64 ": %s", c->witness.name, c->steps + 1,
               writer_string(&out));
    if (c->witness.path)
        diag_note(c->diags, (Span){0}, "that step is at %s", place_of(c));
}

static void PRINTF_LIKE(2, 3) differ(Check *c, const char *format, ...) {
    if (!c->has_failed)
        report_step(c);
    c->has_failed = true;
    va_list values;
    va_start(values, format);
    diag_note(c->diags, (Span){0}, "%s", arena_vprintf(c->sim->arena, format, values));
    va_end(values);
}

static void expect(Check *c, const char *what, uint64_t got, uint64_t right) {
    if (got != right)
        differ(c, "%s is 0x%" PRIX64 ", and should be 0x%" PRIX64, what, got, right);
}

static bool read_hex(Check *c, Text text, uint64_t *value) {
    Text digits = text;
    if (text.length > 2 && text.start[0] == '0' && to_lower(text.start[1]) == 'x')
        digits = (Text){text.start + 2, text.length - 2};
    if (read_digits(digits, 16, value))
        return true;
    refuse(c, "`%.*s` is no hexadecimal number", (int)MIN(text.length, MOST_SHOWN), text.start);
    return false;
}

// The simulator's next use of the console, for output or for an answer; or NULL.
static const Effect *next_host_effect(Check *c, size_t *next, bool is_output) {
    const Step *step = c->sim->step;
    while (*next < step->effects.count) {
        const Effect *effect = &step->effects.items[(*next)++];
        if ((effect->kind == EFFECT_HOST || effect->kind == EFFECT_POLL) &&
            (effect->service <= IR_PUT_BYTE) == is_output)
            return effect;
    }
    return NULL;
}

static void claim_output(Check *c, uint64_t value) {
    const Effect *effect = next_host_effect(c, &c->next_output, true);
    if (effect)
        expect(c, "the output", value & bit_mask(effect->bits), effect->value);
    else
        differ(c, "it writes 0x%" PRIX64 " to the console, and should not", value);
}

static void answer(Check *c, uint64_t service) {
    const Effect *effect = next_host_effect(c, &c->next_answer, false);
    if (effect && effect->service == service)
        c->witness.answer(c->witness.context, effect->value);
    else
        differ(c, "it asks for input that the instruction does not");
}

static bool is_written(const Check *c, CellWrite claim) {
    for (size_t i = 0; i < c->writes.count; i++) {
        const CellWrite *write = &c->writes.items[(c->writes_seen + i) % c->writes.count];
        if (write->memory == claim.memory && write->address == claim.address &&
            write->value == claim.value)
            return true;
    }
    EACH (effect, c->sim->step->effects)
        if (effect->kind == EFFECT_WRITE && effect->memory == claim.memory &&
            effect->address == claim.address && effect->value == claim.value)
            return true;
    return false;
}

static void claim_write(Check *c, Text place, const char *bracket, uint64_t value) {
    Text name = text_between(place.start, bracket);
    CellWrite claim = {machine_find_memory(c->sim->machine, name), 0, value};
    if (!claim.memory)
        refuse(c, "the machine has no memory `%.*s`", TEXT_ARGS(name));
    else if (read_hex(c, text_between(bracket + 1, place.start + place.length - 1),
                      &claim.address) &&
             !is_written(c, claim))
        differ(c, "it stores 0x%" PRIX64 " in `%.*s`, which the instruction does not", value,
               TEXT_ARGS(place));
    c->writes_seen++;
}

static void claim_alias(Check *c, Text name, uint64_t value) {
    Suggestion suggestion = {.wrong = name};
    EACH (alias, c->sim->machine->aliases) {
        if (text_is_any_case(name, alias->name)) {
            expect(c, alias->name, value, sim_evaluate(c->sim, alias->value));
            return;
        }
        suggestion_offer(&suggestion, text_of(alias->name));
    }
    EACH (reg, c->sim->machine->registers)
        suggestion_offer(&suggestion, text_of((*reg)->var.name));
    refuse(c, "the machine has no register `%.*s`%s", TEXT_ARGS(name),
           suggestion_hint(c->sim->arena, &suggestion));
}

static const Register *register_named(Check *c, Text name) {
    const Register *reg = map_get(&c->registers, name);
    if (reg)
        return reg;
    EACH (each, c->sim->machine->registers)
        reg = text_is(name, (*each)->var.name) ? *each : reg;
    reg = reg ? reg : machine_find_register(c->sim->machine, name);
    if (reg)
        map_put(c->sim->arena, &c->registers, text_of(text_copy(c->sim->arena, name)), reg);
    return reg;
}

static void claim_stop(Check *c, Text name) {
    const Sim *sim = c->sim;
    c->has_stop = true;
    if (sim->is_running || !text_is(name, stop_name(sim->stop)))
        differ(c, "it stops with `%.*s`, and should %s", TEXT_ARGS(name),
               sim->is_running ? "go on"
                               : arena_printf(sim->arena, "stop with `%s`", stop_name(sim->stop)));
}

static void claim_number(Check *c, Text name, uint64_t value) {
    const char *bracket = memchr(name.start, '[', name.length);
    const Register *reg = bracket || text_is(name, "clocks") ? NULL : register_named(c, name);
    c->has_seen_values |= reg || !text_is_any_case(name, "address");
    if (reg) {
        c->claimed[reg->var.index] = value;
        c->is_claimed[reg->var.index] = true;
    } else if (bracket && name.start[name.length - 1] == ']') {
        claim_write(c, name, bracket, value);
    } else if (text_is(name, "clocks")) {
        c->clocks = value;
    } else if (text_is_any_case(name, "address")) {
        c->has_address = true;
        expect(c, "its address", value, c->sim->step->reading.cells[0].address);
    } else if (text_is(name, "out")) {
        claim_output(c, value);
    } else if (text_is(name, "ask") && c->witness.answer) {
        answer(c, value);
    } else if (text_is(name, "status")) {
        expect(c, "the exit status", value, c->sim->stop.exit_status & 0xFF);
    } else if (!text_is(name, "in")) {
        claim_alias(c, name, value);
    }
}

static void claim(Check *c, Text name, Text text) {
    uint64_t value = 0;
    if (text_is(name, "stop"))
        claim_stop(c, text);
    else if (text_is(name, "caught") || text_is(name, "_") || text_is(text, "-"))
        return;
    else if (!c->witness.path && !read_digits(text, 16, &value))
        differ(c, "%.*s is `%.*s`, which has unknown bits", TEXT_ARGS(name), TEXT_ARGS(text));
    else if (read_hex(c, text, &value))
        claim_number(c, name, value);
}

static bool is_separator(char c) {
    return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '"' || c == '\r' || c == '\n';
}

// Empty at the end of the line.
static Text take_word(Text *line) {
    const char *at = line->start, *end = at + line->length;
    while (at < end && is_separator(*at))
        at++;
    const char *start = at;
    while (at < end && !is_separator(*at))
        at++;
    *line = text_between(at, end);
    return text_between(start, at);
}

// Gives the line's first word if it says something of a step, after dealing with any other line.
static Text next_line(Check *c, Text *line) {
    while (c->witness.read_line(c->witness.context, line)) {
        if (!c->line++ && line->length >= 3 && memcmp(line->start, "\xEF\xBB\xBF", 3) == 0)
            *line = (Text){line->start + 3, line->length - 3};
        Text word = take_word(line);
        if (text_is(word, "complete")) {
            c->is_complete = true;
        } else if (text_is_any_case(word, "address") || text_is(word, "_")) {
            for (c->columns.count = 0; word.length; word = take_word(line))
                PUSH(c->sim->arena, c->columns, text_copy(c->sim->arena, word));
        } else if (word.length && *word.start != '#') {
            return word;
        }
    }
    c->has_ended = true;
    return (Text){0};
}

// An empty cell of a table leaves no word, so the values after it would be in the wrong columns.
static void expect_full_row(Check *c, size_t count) {
    for (size_t i = count; count && i < c->columns.count; i++)
        if (strcmp(c->columns.items[i], "_") != 0)
            refuse(c,
                   "the heading has %zu columns, but this line has %zu; write `-` for a value that "
                   "is not known",
                   c->columns.count, count);
}

static void read_line_of_step(Check *c) {
    Text line;
    size_t column = 0;
    for (Text word = next_line(c, &line); word.length; word = take_word(&line)) {
        const char *equals = memchr(word.start, '=', word.length);
        if (c->columns.count && *word.start == '#')
            break;
        if (equals && equals > word.start) {
            claim(c, text_between(word.start, equals),
                  text_between(equals + 1, word.start + word.length));
            column += !c->columns.count;
        } else if (column < c->columns.count) {
            claim(c, text_of(c->columns.items[column++]), word);
        } else if (c->columns.count) {
            refuse(c, "`%.*s` is in no column of the heading; name one more, or call it `_`",
                   (int)MIN(word.length, MOST_SHOWN), word.start);
        } else if (!column++) {
            claim(c, text_of("address"), word);
        }
    }
    expect_full_row(c, column);
}

static void begin_step(Check *c) {
    Sim *sim = c->sim;
    c->writes.count = c->writes_seen = c->next_output = c->next_answer = 0;
    c->has_address = c->has_stop = false;
    memset(c->is_claimed, 0, sim->machine->registers.count);
    EACH (effect, sim->step->effects) {
        const IrArray *array = effect->kind == EFFECT_WRITE ? &effect->memory->cells : NULL;
        for (int i = 0; array && i < effect->bits / array->bits; i++) {
            int part = part_at(array->order, i, effect->bits / array->bits);
            PUSH(sim->arena, c->writes,
                 (CellWrite){effect->memory, (effect->address + (uint64_t)i) % array->count,
                             effect->value >> part * array->bits & bit_mask(array->bits)});
        }
    }
}

static void end_step(Check *c) {
    Sim *sim = c->sim;
    bool is_at_fault = !sim->is_running && sim->stop.reason == STOP_FAULT;
    EACH (item, sim->machine->registers) {
        const IrVar *var = &(*item)->var;
        bool is_known = c->is_claimed[var->index] || (c->is_complete && !(*item)->is_hidden);
        if (is_known && !(is_at_fault && var->index == sim->pc))
            expect(c, var->name,
                   (c->is_claimed[var->index] ? c->claimed : sim->step->registers)[var->index],
                   sim->state.slots[var->index]);
    }
    if (!c->is_complete || c->has_failed)
        return;
    if (c->writes_seen != c->writes.count)
        differ(c, "it stores %zu cell%s, and should store %zu", c->writes_seen,
               plural(c->writes_seen), c->writes.count);
    if (next_host_effect(c, &c->next_output, true))
        differ(c, "it should write to the console");
    if (!sim->is_running && !c->has_stop)
        differ(c, "it goes on, and should stop with `%s`", stop_name(sim->stop));
}

void check_step(Check *c) {
    Sim *sim = c->sim;
    if (!sim->is_running && sim->stop.fault && sim->stop.fault == sim->terminal.fault)
        return; // the input has failed, which the hardware cannot know
    begin_step(c);
    while (!c->has_address && !c->has_ended && !c->has_failed)
        read_line_of_step(c);
    if (c->has_address && !c->has_failed)
        end_step(c);
    else if (c->has_ended && c->witness.answer)
        differ(c, "its simulation has ended");
    c->steps += c->has_address && !c->has_failed;
    if (sim->is_running && (c->has_failed || c->has_ended)) {
        sim->is_running = false;
        sim->stop = (Stop){STOP_STEP_LIMIT, sim->state.slots[sim->pc]};
    }
}

bool check_finish(Check *c) {
    Text line;
    StopReason reason = c->sim->stop.reason;
    if (c->witness.path && !c->has_failed && !c->has_ended &&
        (reason == STOP_HALT || reason == STOP_FAULT) && next_line(c, &line).length)
        refuse(c, "the trace goes on, but the program has stopped after %" PRIu64 " steps",
               c->steps);
    if (c->has_ended && !c->steps)
        refuse(c, "the trace has no steps; each needs a line that starts with its address");
    return !c->has_failed;
}

uint64_t check_steps(const Check *c) {
    return c->steps;
}

uint64_t check_clocks(const Check *c) {
    return c->clocks;
}

bool check_has_seen_values(const Check *c) {
    return c->has_seen_values || c->is_complete;
}

bool check_has_ended_run(const Check *c) {
    return c->has_failed || c->has_ended;
}
