// The log: a run's output and steps, in the words of the description.
#include <inttypes.h>

#include "isa/products.h"
#include "sim/record.h"
#include "sim/recorder.h"

enum { MAX_LOG_LINE = 4096 }; // of output; a longer one is broken

struct Log {
    LogOptions options;
    Writer line; // of output, until its end is seen
    uint64_t line_count, step_count;
};

static void write_part(const Sim *sim, Writer *out, const LogPart *part, const Reading *reading) {
    const Machine *machine = sim->machine;
    size_t code = (size_t)machine->code->cells.index;
    switch (part->value) {
    case LOG_END_OF_TEXT: break;
    case LOG_REGISTER:
        write_hex(out, sim_register(sim, part->reg), hex_digits(part->reg->var.bits));
        break;
    case LOG_NAME: write_string(out, sim->log->options.name); break;
    case LOG_SIZE:
        write_unsigned(out, code < sim->program->images.count
                                ? image_size(&sim->program->images.items[code])
                                : 0);
        break;
    case LOG_INSTRUCTIONS: write_unsigned(out, sim_instructions(sim)); break;
    case LOG_LINE: write_string(out, writer_string(&sim->log->line)); break;
    case LOG_OPCODE:
        if (reading && reading->length)
            write_hex(out, reading->cells[0].value, hex_digits(machine->code->cells.bits));
        else
            write_char(out, '?');
        break;
    case LOG_MNEMONIC: {
        bool is_known = reading && reading->status == DECODED;
        write_string(out, is_known ? reading->instruction.form->mnemonic : "?");
        break;
    }
    }
}

// `reading` is that of the instruction about to run, or NULL.
static void write_section(const Sim *sim, LogSection section, const Reading *reading) {
    const LogOptions *options = &sim->log->options;
    Writer *out = section < LOG_START ? options->output : options->steps;
    EACH (part, sim->machine->products->log[section]) {
        write_string(out, part->text);
        write_part(sim, out, part, reading);
    }
}

static void end_output_line(Sim *sim) {
    Log *log = sim->log;
    if (log->line_count < log->options.max_steps)
        write_section(sim, LOG_OUTPUT, NULL);
    else
        write_format(log->options.output,
                     "(The log leaves out all output after %" PRIu64 " lines.)\n", log->line_count);
    if (log->line_count++ == log->options.max_steps)
        sim->terminal.listener = NULL;
    log->line.buffer.count = 0;
}

static void take_output(void *context, Text text) {
    Sim *sim = context;
    Writer *line = &sim->log->line;
    for (size_t i = 0; i < text.length && sim->terminal.listener; i++) {
        if (text.start[i] != '\n' && text.start[i] != '\0')
            write_char(line, text.start[i]);
        if (text.start[i] == '\n' || line->buffer.count == MAX_LOG_LINE)
            end_output_line(sim);
    }
}

void sim_start_log(Sim *sim, const LogOptions *options) {
    sim->log = CLONE(sim->arena, Log, *options, writer_in_memory(sim->arena));
    if (!options->max_steps)
        sim->log->options.max_steps = DEFAULT_LOG_STEPS;
    sim->terminal.listener = take_output;
    sim->terminal.listener_context = sim;
    write_section(sim, LOG_OUTPUT_HEADING, NULL);
    write_section(sim, LOG_START, NULL);
}

bool log_wants_steps(const Log *log) {
    return log->step_count < log->options.max_steps;
}

void log_write_state(Sim *sim, const Step *step) {
    write_section(sim, LOG_STEP, &step->reading);
}

static void write_number(Writer *out, uint64_t value, int bits) {
    if (bits > 1)
        write_string(out, "0x");
    write_hex(out, value, hex_digits(bits));
}

static void write_effect(Writer *out, const Effect *effect) {
    static const char *const services[] = {[IR_PRINT_UNSIGNED] = "prints ",
                                           [IR_PRINT_SIGNED] = "prints ",
                                           [IR_PUT_BYTE] = "puts the byte ",
                                           [IR_GET_BYTE] = "gets the byte ",
                                           [IR_INPUT_NUMBER] = "inputs "};
    if (effect->kind == EFFECT_SET) {
        write_format(out, "%s = ", effect->reg->var.name);
        write_number(out, effect->value, effect->bits);
    } else if (effect->kind == EFFECT_READ) {
        write_string(out, "reads ");
        effect_write_place(out, effect, "0x");
    } else if (effect->kind == EFFECT_WRITE) {
        effect_write_place(out, effect, "0x");
        write_string(out, " = ");
        write_number(out, effect->value, effect->bits);
    } else {
        write_string(out, services[effect->service]);
        if (effect->service == IR_PRINT_SIGNED || effect->service == IR_GET_BYTE)
            write_signed(out, sign_extend(effect->value, effect->bits));
        else
            write_unsigned(out, effect->value);
    }
}

static void write_outcome(const Sim *sim, Writer *out) {
    const Stop *stop = &sim->stop;
    if (sim->is_running) {
        write_string(out, "jumps to ");
        write_number(out, sim->state.slots[sim->pc], sim->machine->pc_bits);
    } else if (stop->reason == STOP_HALT) {
        write_string(out, "halts");
    } else {
        write_format(out, "fault %s", stop->fault->name);
        if (stop->fault->message)
            write_format(out, " (%s)", stop->fault->message);
    }
}

void log_write_effects(Sim *sim, const Step *step) {
    Log *log = sim->log;
    Writer *out = log->options.steps;
    write_string(out, "  ");
    reading_write_text(sim, out, &step->reading);
    const char *separator = ": ";
    EACH (effect, step->effects) {
        if (effect->kind == EFFECT_POLL)
            continue;
        write_string(out, separator);
        write_effect(out, effect);
        separator = ", ";
    }
    if (!sim->is_running || step_has_jumped(sim, step)) {
        write_string(out, separator);
        write_outcome(sim, out);
    } else if (!step->effects.count) {
        write_string(out, ": goes on");
    }
    write_char(out, '\n');
    log->step_count++;
}

void sim_finish_log(Sim *sim) {
    Log *log = sim->log;
    if (log->line.buffer.count)
        end_output_line(sim);
    if (!log->line_count)
        write_section(sim, LOG_NO_OUTPUT, NULL);
    if (!log_wants_steps(log) && sim_instructions(sim) > log->step_count)
        write_format(log->options.steps,
                     "(The log leaves out all steps after the first %" PRIu64 ".)\n",
                     log->step_count);
    write_section(sim, sim->stop.reason == STOP_HALT ? LOG_HALTED : LOG_STOPPED, NULL);
    write_section(sim, LOG_END, NULL);
}

bool log_is_lost(const Log *log) {
    return log->options.steps->has_failed;
}
