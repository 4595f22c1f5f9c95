#include "driver/foreign.h"

#include <inttypes.h>

#include "codegen/codegen.h"
#include "ir/ssa/text.h"
#include "isa/convention.h"
#include "isa/provision.h"

Language foreign_language(const char *path) {
    static const struct {
        const char *ending;
        Language language;
    } endings[] = {{".c", LANGUAGE_C},
                   {".rs", LANGUAGE_RUST},
                   {".ll", LANGUAGE_LLVM},
                   {".bc", LANGUAGE_LLVM},
                   {".ssa", LANGUAGE_SSA}};
    for (size_t i = 0; i < COUNT(endings); i++)
        if (ends_with_any_case(path, endings[i].ending))
            return endings[i].language;
    return LANGUAGE_NONE;
}

// An option that makes a built-in call its intrinsic with an argument of the right width.
#define AS_INTRINSIC(builtin, intrinsic)                                                           \
    "-D__builtin_" builtin "(level)=__extension__({extern void *__corewright_" builtin "(long)"    \
    "__asm__(\"llvm." intrinsic "\"); __corewright_" builtin "(level);})"

// clang needs a target. Its stand-in has the machine's address width, and programs are not told.
static void add_stand_in(const Foreign *foreign, Strings *options) {
    Arena *arena = foreign->arena;
    if (foreign->address_bits == 16) // for which clang makes invalid IR of three built-ins
        add_arguments(arena, options, "--target=msp430-none-elf", "-U__MSP430__", "-UMSP430",
                      "-fno-unroll-loops", "-D__builtin_prefetch(address,...)=((void)(address))",
                      AS_INTRINSIC("frame_address", "frameaddress.p0"),
                      AS_INTRINSIC("return_address", "returnaddress"), NULL);
    else
        add_arguments(arena, options, "--target=riscv32-none-elf", "-march=rv32im", "-mabi=ilp32",
                      "-Xclang", "-mlong-double-64", "-U__riscv", NULL);
    add_arguments(arena, options, "-D__COREWRIGHT__", "-funsigned-char", "-nostdlibinc",
                  arena_printf(arena, "-D__interrupt=__attribute__((interrupt%s))",
                               foreign->address_bits == 16 ? "(0)" : ""),
                  NULL);
}

Strings foreign_clang_options(const Foreign *foreign) {
    static const char *const levels[] = {"-O2", "-Os", "-O0"};
    Arena *arena = foreign->arena;
    Strings options = {0};
    add_stand_in(foreign, &options);
    add_arguments(arena, &options, levels[foreign->goal], "-fno-vectorize", "-fno-slp-vectorize",
                  "-ffp-contract=off", "-Wno-atomic-alignment", NULL);
    // Address 0 is memory like any other on most of our machines.
    PUSH(arena, options, "-fno-delete-null-pointer-checks");
    // Messages and profiles need lines, too.
    add_arguments(arena, &options, foreign->describes_variables ? "-g" : "-gline-tables-only",
                  "-fdebug-compilation-dir=.", NULL);
    if (foreign->describes_variables) // so that what stays in memory keeps its declaration
        add_arguments(arena, &options, "-Xclang", "-fexperimental-assignment-tracking=disabled",
                      NULL);
    // Much C for small machines is older than these errors.
    add_arguments(
        arena, &options, "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
        "-Wno-error=int-conversion", "-Wno-error=incompatible-pointer-types",
        "-Wno-error=incompatible-function-pointer-types", "-Wno-error=return-mismatch", NULL);
    return options;
}

// Shows a tool's messages, and reports its failure over `subject`. `remedy` is for a missing tool.
static bool accept_run(const Foreign *foreign, const ToolRun *run, const char *subject,
                       const char *remedy) {
    const char *tool = path_file_name(run->arguments.items[0]);
    if (run->messages.length)
        foreign->tools->show(foreign->tools->context, run->messages);
    if (run->is_missing)
        diag_error(foreign->diags, (Span){0}, "`%s` is needed, but was not found; %s", tool,
                   remedy);
    else if (run->problem)
        diag_error(foreign->diags, (Span){0}, "`%s` failed on `%s`: %s", tool, subject,
                   run->problem);
    else if (run->status)
        diag_error(foreign->diags, (Span){0}, "`%s` was not compiled", subject);
    if (run->has_crashed)
        diag_note(foreign->diags, (Span){0},
                  "the usual cause is code that is nested or chained thousands deep");
    return tool_has_succeeded(run);
}

// A tool must not take a file's name for an option, or for a file of options.
static const char *as_operand(Arena *arena, const char *path) {
    return strchr("-@", *path) ? text_join(arena, "./", path) : path;
}

// DOS editors end a file with Ctrl-Z, which clang refuses.
static bool has_end_mark(Text text) {
    return text.length && text.start[text.length - 1] == '\x1A';
}

static ToolRun clang_run(const Foreign *foreign, const ForeignSource *source) {
    Arena *arena = foreign->arena;
    ToolRun run = {0};
    Strings usual = foreign_clang_options(foreign);
    PUSH(arena, run.arguments, foreign->tools->clang);
    add_all_arguments(arena, &run.arguments, &usual);
    add_all_arguments(arena, &run.arguments, &source->options);
    if (has_end_mark(source->text)) {
        run.input = (Text){source->text.start, source->text.length - 1};
        add_arguments(arena, &run.arguments, "-Xclang", "-remap-file", "-Xclang",
                      text_join(arena, as_operand(arena, source->path), ";/dev/stdin"), NULL);
    }
    add_arguments(arena, &run.arguments, "-fno-crash-diagnostics", "-Xclang", "-H", "-emit-llvm",
                  "-c", "-o", "-", "-x", "c", as_operand(arena, source->path), NULL);
    return run;
}

// rustc joins the program with `core` only on the way to a library, which is then thrown away.
// `linker-plugin-lto` spares it the making of machine code for that.
static ToolRun rustc_run(const Foreign *foreign, const ForeignSource *source) {
    static const char *const levels[] = {"-Copt-level=2", "-Copt-level=s", "-Copt-level=0"};
    ToolRun run = {.folder_option = "--out-dir"};
    add_all_arguments(foreign->arena, &run.arguments, &source->options);
    add_arguments(foreign->arena, &run.arguments, levels[foreign->goal],
                  foreign->describes_variables ? "-Cdebuginfo=2" : "-Cdebuginfo=line-tables-only",
                  "--crate-name=program", "--crate-type=staticlib", "--extern=corewright",
                  "-Clto=fat", "--emit=llvm-bc=-,link", as_operand(foreign->arena, source->path),
                  NULL);
    return run;
}

static ToolRun compiler_run(const Foreign *foreign, const ForeignSource *source) {
    switch (foreign_language(source->path)) {
    case LANGUAGE_C: return clang_run(foreign, source);
    case LANGUAGE_RUST: return rustc_run(foreign, source);
    default: return (ToolRun){0};
    }
}

// With `-H`, clang lists the user's headers among its messages, each after dots and a blank. They
// are read here too, since no output may replace a file that was read.
static void take_headers(const Foreign *foreign, ToolRun *run) {
    Writer rest = writer_in_memory(foreign->arena);
    for (const char *line = run->messages.start, *end; *line; line = end + (*end == '\n')) {
        const char *name = line + strspn(line, ".");
        end = line + strcspn(line, "\n");
        if (name > line && *name == ' ')
            sources_find_or_read(foreign->diags->sources, text_copy(foreign->diags->sources->arena,
                                                                    text_between(name + 1, end)));
        else
            write_text(&rest, text_between(line, end + (*end == '\n')));
    }
    run->messages = text_of(writer_string(&rest));
}

static bool accept_compiled(const Foreign *foreign, ToolRun *run, const char *path) {
    if (foreign_language(path) == LANGUAGE_C)
        take_headers(foreign, run);
    if (accept_run(foreign, run, path, "install the package `clang-22`"))
        return true;
    if (strstr(run->messages.start, "<U+001A>"))
        diag_note(foreign->diags, (Span){0},
                  "U+001A is Ctrl-Z, the end mark of DOS editors; remove it from that file");
    if (foreign_language(path) == LANGUAGE_RUST && strstr(run->messages.start, "crate for `std`"))
        diag_note(foreign->diags, (Span){0},
                  "there is no `std` here; start the file with `#![no_std]` and `#![no_main]`");
    return false;
}

static ToolRun translator_run(const Foreign *foreign, const char *path, const ToolRun *compiler) {
    Arena *arena = foreign->arena;
    ToolRun run = {.input = compiler->output};
    add_arguments(arena, &run.arguments, foreign->tools->translator,
                  arena_printf(arena, "--address-bits=%d", foreign->address_bits), NULL);
    if (compiler->arguments.count)
        PUSH(arena, run.arguments, "--compiled");
    PUSH(arena, run.arguments, as_operand(arena, path));
    return run;
}

bool foreign_translate(const Foreign *foreign, ForeignSource *sources, size_t count) {
    ToolRun *compilers = NEW_ARRAY(foreign->arena, ToolRun, count);
    ToolRun *translators = NEW_ARRAY(foreign->arena, ToolRun, count);
    size_t errors_before = foreign->diags->errors;
    for (size_t i = 0; i < count; i++)
        compilers[i] = compiler_run(foreign, &sources[i]);
    foreign->tools->run(foreign->arena, compilers, count);
    for (size_t i = 0; i < count; i++)
        if (compilers[i].arguments.count ? accept_compiled(foreign, &compilers[i], sources[i].path)
                                         : !sources[i].ssa.start)
            translators[i] = translator_run(foreign, sources[i].path, &compilers[i]);
    foreign->tools->run(foreign->arena, translators, count);
    for (size_t i = 0; i < count; i++)
        if (translators[i].arguments.count &&
            accept_run(foreign, &translators[i], sources[i].path,
                       "install the package `llvm-22-dev` and build Corewright again"))
            sources[i].ssa = translators[i].output;
    return foreign->diags->errors == errors_before;
}

static const char *machine_header(Arena *arena, const Machine *machine) {
    Writer text = writer_in_memory(arena);
    EACH (item, machine->provisions)
        if (provision_is_number(*item))
            write_format(&text, "#ifndef %s\n#define %s 0x%" PRIX64 "\n#endif\n", (*item)->name,
                         (*item)->name, (uint64_t)(*item)->offset);
    return writer_string(&text);
}

static bool add_c_options(const Foreign *foreign, const Machine *machine,
                          const BuildRequest *request, Strings *options) {
    Arena *arena = foreign->arena;
    add_all_arguments(arena, options, &request->c_options);
    EACH (macro, request->macros)
        add_arguments(arena, options, "-D", *macro, NULL);
    EACH (folder, request->options.include_folders)
        add_arguments(arena, options, "-I", as_operand(arena, *folder), NULL);
    const Library *library = request->library;
    const char *header = machine->convention->header;
    if (!library)
        return true;
    return library->add_headers(library->context, foreign->diags, arena, options) &&
           (!header || library->add_header(library->context, foreign->diags, header,
                                           machine_header(arena, machine), options));
}

// The 32-bit stand-in has atomics, so that all of `core` is there.
static bool add_rust_options(const Foreign *foreign, Strings *options) {
    const char *target =
        foreign->address_bits == 16 ? "msp430-none-elf" : "riscv32ima-unknown-none-elf";
    return foreign->tools->add_rustc(foreign->tools, foreign->diags, target, options);
}

static bool can_host(const Foreign *foreign, const Machine *machine, const ForeignSource *source) {
    const char *obstacle = codegen_obstacle_to_c(foreign->arena, machine);
    if (obstacle)
        diag_error(foreign->diags, (Span){0}, "to compile `%s`, `%s` needs %s", source->path,
                   machine->name, obstacle);
    return !obstacle;
}

bool foreign_compile(Arena *arena, Diags *diags, const Machine *machine,
                     const BuildRequest *request, ForeignSources *sources) {
    if (!sources->count)
        return true;
    EACH (source, *sources)
        if (foreign_language(source->path) == LANGUAGE_SSA)
            source->ssa = source->text;
        else
            codegen_count_bytes(source->module, machine);
    Foreign foreign = {arena,
                       diags,
                       request->tools,
                       sources->items->module->address_bits,
                       request->optimization,
                       request->debug_folder != NULL};
    EACH (source, *sources) {
        Language language = foreign_language(source->path);
        if ((language != LANGUAGE_SSA && !can_host(&foreign, machine, source)) ||
            (language == LANGUAGE_C &&
             !add_c_options(&foreign, machine, request, &source->options)) ||
            (language == LANGUAGE_RUST && !add_rust_options(&foreign, &source->options)))
            return false;
    }
    bool is_done = foreign_translate(&foreign, sources->items, sources->count);
    EACH (source, *sources)
        is_done = is_done && ssa_read(source->module, diags, source->path, source->ssa);
    return is_done;
}
