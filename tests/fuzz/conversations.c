// The subjects whose input is about a fixed program, or comes a line or a message at a time.
#include "debug/shell/shell.h"
#include "editor/dap/dap.h"
#include "editor/lsp/lsp.h"
#include "sim/check.h"
#include "trial.h"

static bool take_line(Text *rest, Text *line) {
    if (!rest->length)
        return false;
    const char *end = memchr(rest->start, '\n', rest->length);
    *line = (Text){rest->start, end ? (size_t)(end - rest->start) : rest->length};
    size_t taken = line->length + (end != NULL);
    *rest = (Text){rest->start + taken, rest->length - taken};
    return true;
}

// ---- Traces

static bool read_trace_line(void *rest, Text *line) {
    return take_line(rest, line);
}

void try_trace(Trial *t) {
    const SimOptions options = {.engine = ENGINE_INTERP};
    Sim *sim = sim_new(t->arena, &t->diags, t->machine, t->program, &options);
    Text rest = t->file;
    const Witness witness = {"the trace", "T.trace", &rest, read_trace_line};
    Check *check = sim_start_check(sim, &t->diags, &witness);
    if (check) {
        sim_run(sim, MOST_STEPS);
        check_finish(check);
    }
    sim_free(sim);
}

// ---- The debugger's commands

static bool always(void *context) {
    (void)context;
    return true;
}

static Debugger *debug_fixed_program(Trial *t, DebuggerOptions options) {
    options.engine = ENGINE_INTERP;
    return debugger_new(t->arena, &t->diags, t->machine, t->program, &options);
}

void try_debugger(Trial *t) {
    Debugger *d = debug_fixed_program(t, (DebuggerOptions){.wants_pause = always});
    Shell *shell = shell_new(t->arena, d, &t->out);
    for (Text rest = t->file, line; take_line(&rest, &line) && !shell_has_quit(shell);) {
        const char *command = text_copy(t->arena, line);
        shell_complete(shell, t->arena, command, &(size_t){0});
        shell_execute(shell, command);
    }
    debugger_free(d);
}

// ---- Protocols

static size_t read_rest(void *context, char *bytes, size_t room) {
    Text *rest = context;
    size_t count = rest->length < room ? rest->length : room;
    memcpy(bytes, rest->start, count);
    *rest = (Text){rest->start + count, rest->length - count};
    return count;
}

// Each line becomes a message, since a mutation would seldom keep its length right. One variant in
// four leaves the headers to the fuzzer.
static Rpc rpc_of_trial(Trial *t) {
    Text *input = CLONE(t->arena, Text, t->file.start, t->file.length);
    if (t->variant % 4 != 3) {
        Writer framed = writer_in_memory(t->arena);
        for (Text line; take_line(input, &line);) {
            write_format(&framed, "Content-Length: %zu\r\n\r\n", line.length);
            write_text(&framed, line);
        }
        input->length = writer_position(&framed);
        input->start = writer_string(&framed);
    }
    return (Rpc){t->arena, read_rest, always, input, &t->out};
}

static Debugger *launch_fixed_program(void *context, Launch *launch, Writer *messages) {
    (void)messages;
    launch->folder = "/";
    return debug_fixed_program(context, launch->options);
}

void try_debug_adapter(Trial *t) {
    Rpc rpc = rpc_of_trial(t);
    dap_serve(t->arena, &rpc, launch_fixed_program, t);
}

// The server loads the machine for each question, so a small one gives the most trials.
static FileContents read_small_machine(Arena *arena, const char *path) {
    static const char DESCRIPTION[] = "machine small\n"
                                      "memory ram: 256 cells of 8 bits\n"
                                      "register PC: 8, program counter\n"
                                      "instruction \"jmp {to:ram}\" = 0x01, to { PC = to }\n";
    if (strcmp(path, "/small.isa") != 0)
        return (FileContents){.problem = "there is no such file"};
    Text text = text_of(DESCRIPTION);
    return (FileContents){text_copy(arena, text), text.length, NULL, path};
}

static Strings list_nothing(Arena *arena, const char *folder, const char *ending) {
    (void)arena, (void)folder, (void)ending;
    return (Strings){0};
}

static const char *expose_nothing(Arena *arena, const Source *bundled) {
    (void)arena, (void)bundled;
    return NULL;
}

void try_language_server(Trial *t) {
    Rpc rpc = rpc_of_trial(t);
    const char *target = t->variant % 8 == 1 ? t->machine->name : "/small.isa";
    const LspHost host = {{read_small_machine, list_nothing}, expose_nothing, {target}};
    lsp_serve(t->arena, &rpc, &host);
}
