// corewright-llvm: reads LLVM IR, as text or bitcode, and writes the SSA form's text.
#include <errno.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/IRReader.h>
#include <llvm/Config/llvm-config.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ir/ssa/text.h"
#include "llvm/translator.h"

static const char usage[] =
    "usage: corewright-llvm --address-bits=16|32 [--compiled] FILE\n"
    "Translates FILE, a .ll or .bc file, to Corewright's SSA form on standard output.\n"
    "With --compiled, FILE is a source, and standard input is its compiler's output.\n";

// For a module that names none. They are those of clang's msp430 and riscv32.
static const char layout_16[] = "e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16",
                  layout_32[] = "e-p:32:32-i64:64-n32-S128";

static bool drain(void *stream, const char *bytes, size_t size) {
    return fwrite(bytes, 1, size, stream) == size && fflush(stream) == 0;
}

static FileContents read_file(void *context, Arena *arena, const char *path) {
    (void)context;
    struct stat status;
    if (stat(path, &status) != 0)
        return (FileContents){.problem = strerror(errno)};
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_BYTES)
        return (FileContents){.problem = "it is too large, or is no plain file"};
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return (FileContents){.problem = strerror(errno)};
    FileContents file = {arena_alloc(arena, (size_t)status.st_size + 1)};
    file.size = fread(file.bytes, 1, (size_t)status.st_size, stream);
    (void)fclose(stream);
    return file;
}

static const char *damage_report;

static void report_damage(int signal_number) {
    (void)signal_number;
    (void)!write(STDERR_FILENO, damage_report, strlen(damage_report));
    _exit(EXIT_FAILURE);
}

static void report_fatal_error(const char *reason) {
    (void)reason;
    report_damage(0);
}

// LLVM trusts its input, and may crash on a damaged file: as it reads it, or later, since its
// verifier passes some damaged debug data.
static void guard_reader(void (*handler)(int)) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP};
    static char own_stack[1 << 16];
    sigaltstack(&(stack_t){own_stack, .ss_size = sizeof own_stack}, NULL);
    for (size_t i = 0; i < COUNT(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK},
                  NULL);
}

static LLVMMemoryBufferRef open_input(Translator *t, bool is_compiled) {
    LLVMMemoryBufferRef buffer = NULL;
    char *problem = NULL;
    if (is_compiled ? LLVMCreateMemoryBufferWithSTDIN(&buffer, &problem)
                    : LLVMCreateMemoryBufferWithContentsOfFile(t->path, &buffer, &problem)) {
        diag_error(t->diags, (Span){0}, "cannot read `%s`: %s", t->path, problem);
        return NULL;
    }
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *start = LLVMGetBufferStart(buffer);
    size_t skipped = strlen(byte_order_mark);
    return strncmp(start, byte_order_mark, skipped) != 0
               ? buffer
               : LLVMCreateMemoryBufferWithMemoryRange(
                     start + skipped, LLVMGetBufferSize(buffer) - skipped, t->path, true);
}

// LLVM writes `PATH:LINE:COLUMN: error: CAUSE` for text, and `PATH: error: CAUSE` for bitcode.
static void report_unreadable(Translator *t, char *message) {
    static const char mark[] = "error: ";
    char *cause = strstr(message, mark), *place = strchr(message + strlen(t->path), ':');
    cause = cause ? cause + strlen(mark) : message;
    cause[strcspn(cause, "\n")] = '\0';
    long line = place && place < cause ? strtol(place + 1, &place, 10) : 0;
    const Source *source = line ? sources_find_or_read(t->diags->sources, t->path) : NULL;
    if (source)
        diag_error(
            t->diags,
            sources_span_at(t->diags->sources, source, (int)line, (int)strtol(place + 1, NULL, 10)),
            "%s", cause);
    else
        diag_error(t->diags, (Span){0}, "`%s` is damaged, or is not IR that LLVM %d can read: %s",
                   t->path, LLVM_VERSION_MAJOR, cause);
}

static void ignore_remark(LLVMDiagnosticInfoRef remark, void *context) {
    (void)remark, (void)context;
}

static bool read_input(Translator *t, bool is_compiled) {
    LLVMMemoryBufferRef buffer = open_input(t, is_compiled);
    LLVMContextRef context = LLVMContextCreate();
    char *message = NULL;
    if (!buffer)
        return false;
    damage_report =
        arena_printf(t->arena, "error: `%s` is damaged: LLVM cannot read it\n", t->path);
    LLVMInstallFatalErrorHandler(report_fatal_error);
    LLVMContextSetDiagnosticHandler(context, ignore_remark, NULL);
    guard_reader(report_damage);
    if (LLVMParseIRInContext2(context, buffer, &t->input, &message))
        report_unreadable(t, message);
    else if (!is_compiled && LLVMVerifyModule(t->input, LLVMReturnStatusAction, &message))
        diag_error(t->diags, (Span){0}, "`%s` is not valid LLVM IR: %.*s", t->path,
                   TEXT_ARGS(text_trim(text_of(message))));
    if (is_compiled)
        guard_reader(SIG_DFL);
    t->calculator = LLVMCreateBuilderInContext(context);
    return !t->diags->errors;
}

static bool check_layout(Translator *t) {
    if (!*LLVMGetDataLayoutStr(t->input))
        LLVMSetDataLayout(t->input, t->address_bits == 16 ? layout_16 : layout_32);
    t->layout = LLVMGetModuleDataLayout(t->input);
    int bits = 8 * (int)LLVMPointerSize(t->layout);
    bool is_big = LLVMByteOrder(t->layout) == LLVMBigEndian;
    if (bits != t->address_bits || is_big)
        diag_error(t->diags, (Span){0},
                   "`%s` is for %s%d-bit addresses, but this machine needs %s%d-bit ones; "
                   "compile it for the target `%s`",
                   t->path, is_big ? "big-endian " : "", bits, is_big ? "little-endian " : "",
                   t->address_bits, t->address_bits == 16 ? "msp430" : "riscv32");
    return !t->diags->errors;
}

static bool write_output(const Translator *t) {
    Writer out = writer_streaming(t->arena, drain, stdout);
    ssa_write_module(&out, t->module, t->diags->sources);
    if (!writer_flush(&out))
        diag_error(t->diags, (Span){0}, "cannot write the output: %s", strerror(errno));
    return !t->diags->errors;
}

int main(int count, char **arguments) {
    int bits = count < 3                                        ? 0
               : strcmp(arguments[1], "--address-bits=16") == 0 ? 16
               : strcmp(arguments[1], "--address-bits=32") == 0 ? 32
                                                                : 0;
    bool is_compiled = count == 4 && strcmp(arguments[2], "--compiled") == 0;
    if (!bits || count != 3 + is_compiled) {
        (void)fputs(usage, stderr);
        return 2;
    }
    Arena *arena = arena_new(NULL);
    Diags diags = {&(Sources){arena, read_file}};
    Translator t = {arena,
                    &diags,
                    arguments[count - 1],
                    getcwd(NULL, 0),
                    .module = ssa_new_module(arena, 8, bits),
                    .address_bits = bits};
    bool is_done =
        read_input(&t, is_compiled) && check_layout(&t) && translate_module(&t) && write_output(&t);
    Writer messages = writer_streaming(arena, drain, stderr);
    diags_write(&diags, &messages, false);
    writer_flush(&messages);
    _exit(is_done ? EXIT_SUCCESS : EXIT_FAILURE); // taking LLVM's module apart would take time
}
