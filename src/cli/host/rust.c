#include "cli/host/rust.h"

#include <inttypes.h>
#include <unistd.h>

#include "cli/host/cache.h"
#include "cli/host/input.h"
#include "cli/host/system.h"
#include "driver/bundled.h"

typedef struct {
    const Tools *tools;
    Cli *cli;
    Diags *diags;
    const char *target;
    const char *compiler, *sources; // the latter is the folder that holds `core`
} Rust;

// In the order of their needs. Those with a name in runtime/ are ours.
static const struct {
    const char *name, *own_file;
} crates[] = {{"core"},
              {"compiler_builtins", "rust/compiler_builtins.rs"},
              {"alloc"},
              {"corewright", "rust/corewright.rs"}};

static const char *own_text(const char *name) {
    return name ? bundled_text(bundled_runtime, name) : "";
}

// False if it is missing. Leaves `compiler` NULL if it has no sources.
static bool try_compiler(Rust *rust, const char *name) {
    Arena *arena = rust->cli->arena;
    ToolRun run = {0};
    add_arguments(arena, &run.arguments, name, "--print=sysroot", NULL);
    rust->tools->run(arena, &run, 1);
    if (!tool_has_succeeded(&run))
        return false;
    const char *root = text_copy(arena, (Text){run.output.start, strcspn(run.output.start, "\n")});
    rust->sources = path_in(arena, root, "lib/rustlib/src/rust/library");
    if (access(path_in(arena, rust->sources, "core/src/lib.rs"), R_OK) == 0)
        rust->compiler = path_in(arena, root, "bin/rustc");
    return true;
}

static bool find_compiler(Rust *rust) {
    const char *named = setting_or("COREWRIGHT_RUSTC", NULL), *name = named ? named : "rustc";
    bool is_there = try_compiler(rust, name);
    if (!rust->compiler && !named) // rustup's hides the system's
        is_there |= try_compiler(rust, "/usr/bin/rustc");
    if (!is_there)
        diag_error(rust->diags, (Span){0},
                   "`%s` is needed, but was not found; install the packages `rustc-web` and "
                   "`rust-web-src`",
                   name);
    else if (!rust->compiler)
        diag_error(rust->diags, (Span){0},
                   "the sources of Rust's `core` are not in `%s`; install the package "
                   "`rust-web-src`, or run `rustup component add rust-src`",
                   rust->sources);
    return rust->compiler;
}

static void add_compiler(const Rust *rust, const char *root, Strings *arguments) {
    add_arguments(rust->cli->arena, arguments, rust->compiler, "--target", rust->target,
                  "--sysroot", root, "--edition=2024", "-Cpanic=abort", "-Clinker-plugin-lto",
                  "-Ccodegen-units=1", NULL);
}

static ToolRun crate_run(const Rust *rust, const char *root, size_t index) {
    Arena *arena = rust->cli->arena;
    const char *name = crates[index].name, *own_file = crates[index].own_file;
    // The libraries use features that a released compiler allows only while it is being built.
    ToolRun run = {.variable = "RUSTC_BOOTSTRAP=1", .input = text_of(own_text(own_file))};
    add_compiler(rust, root, &run.arguments);
    add_arguments(arena, &run.arguments, "--crate-type=rlib", "--crate-name", name, "-Copt-level=2",
                  "--cap-lints=allow", "--remap-path-prefix", text_join(arena, rust->sources, "/="),
                  "--out-dir", arena_printf(arena, "%s/lib/rustlib/%s/lib", root, rust->target),
                  own_file ? "-" : arena_printf(arena, "%s/%s/src/lib.rs", rust->sources, name),
                  NULL);
    return run;
}

static bool build_crates(void *context, const char *draft) {
    const Rust *rust = context;
    Arena *arena = rust->cli->arena;
    for (size_t i = 0; i < COUNT(crates); i++) {
        ToolRun run = crate_run(rust, draft, i);
        cache_show_progress(rust->cli,
                            arena_printf(arena, "building Rust's libraries: %s (%zu of %zu)",
                                         crates[i].name, i + 1, COUNT(crates)));
        rust->tools->run(arena, &run, 1);
        cache_show_progress(rust->cli, NULL);
        if (tool_has_succeeded(&run))
            continue;
        rust->tools->show(rust->cli, run.messages);
        diag_error(rust->diags, (Span){0}, "`%s` could not build `%s`%s%s", rust->compiler,
                   crates[i].name, run.problem ? ": " : "", run.problem ? run.problem : "");
        return false;
    }
    return true;
}

bool add_rustc(const Tools *tools, Diags *diags, const char *target, Strings *arguments) {
    Rust rust = {tools, tools->context, diags, target};
    if (!find_compiler(&rust))
        return false;
    uint64_t key = key_with_file(key_with_text(0, COREWRIGHT_VERSION), rust.compiler);
    for (size_t i = 0; i < COUNT(crates); i++)
        key = key_with_text(key, own_text(crates[i].own_file));
    const char *name = arena_printf(rust.cli->arena, "rust/%s-%016" PRIx64, target, key);
    const char *root = cache_entry(rust.cli, diags, name, build_crates, &rust);
    if (root)
        add_compiler(&rust, root, arguments);
    return root;
}
