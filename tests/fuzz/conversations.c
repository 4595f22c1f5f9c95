// The subjects whose input is about a fixed program, or comes a line or a message at a time.
#include <stdlib.h>

#include "debug/shell/shell.h"
#include "editor/dap/dap.h"
#include "editor/lsp/lsp.h"
#include "sim/check.h"
#include "trial.h"

// seeds.py reads it from here.
static const char PROGRAM[] = "var table[4];\n"
                              "func factorial(n) {\n"
                              "    if (n < 2) { return 1; }\n"
                              "    return n * factorial(n - 1);\n"
                              "}\n"
                              "func main() {\n"
                              "    for (var i = 0; i < 4; i = i + 1) {\n"
                              "        table[i] = factorial(i);\n"
                              "        print table[i];\n"
                              "    }\n"
                              "}\n";

static bool take_line(Text *rest, Text *line) {
    if (!rest->length)
        return false;
    const char *end = memchr(rest->start, '\n', rest->length);
    *line = (Text){rest->start, end ? (size_t)(end - rest->start) : rest->length};
    size_t taken = line->length + (end != NULL);
    *rest = (Text){rest->start + taken, rest->length - taken};
    return true;
}

static const Program *build_fixed_program(Trial *t) {
    Text file = t->file;
    t->file = text_of(PROGRAM);
    BuildRequest *request =
        CLONE(t->arena, BuildRequest, {CLONE(t->arena, BuildInput, "T.ssl"), 1},
              {.keeps_symbols = true, .keeps_lines = true}, SSA_AS_WRITTEN, .debug_folder = "/");
    const Build *build = build_program(t->arena, &t->diags, t->machine, request);
    t->file = file;
    if (!build)
        abort();
    return build->program;
}

// ---- Traces

static bool read_trace_line(void *rest, Text *line) {
    return take_line(rest, line);
}

void try_trace(Trial *t) {
    const SimOptions options = {.engine = ENGINE_INTERP};
    Sim *sim = sim_new(t->arena, &t->diags, t->machine, build_fixed_program(t), &options);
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
    return debugger_new(t->arena, &t->diags, t->machine, build_fixed_program(t), &options);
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

static FileContents read_nothing(Arena *arena, const char *path) {
    (void)arena, (void)path;
    return (FileContents){.problem = "there is no such file"};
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
    const LspHost host = {{read_nothing, list_nothing}, expose_nothing, {t->machine->name}};
    lsp_serve(t->arena, &rpc, &host);
}
