#include "cli/host/library.h"

#include <inttypes.h>
#include <unistd.h>

#include "cli/host/cache.h"
#include "cli/host/input.h"
#include "cli/host/system.h"
#include "driver/bundled.h"
#include "driver/foreign.h"

static const char usual_archive[] = "/usr/src/newlib/newlib-3.3.0.tar.xz";
static const char *const source_patterns[] = {"*/newlib/libc/include", "*/newlib/lib[cm]/*/*.[cht]",
                                              "*/newlib/libc/ctype/*.cat"};

typedef struct {
    Library library;
    Cli *cli;
    const Tools *tools;
    Diags *diags; // of the present request
    const char *archive;
    const char *own, *newlib; // the folders of the sources, once they are there
    uint64_t key;             // of those and of the tools
} Store;

static bool write_own_sources(void *context, const char *draft) {
    const Store *store = context;
    for (const BundledFile *file = bundled_runtime; file->name; file++)
        if (!cache_write(store->cli, store->diags,
                         arena_printf(store->cli->arena, "%s/runtime/%s", draft, file->name),
                         text_of(file->text)))
            return false;
    return true;
}

static bool unpack_newlib(void *context, const char *draft) {
    const Store *store = context;
    Arena *arena = store->cli->arena;
    if (!cache_make_folder(store->cli, store->diags, draft))
        return false;
    ToolRun run = {0};
    add_arguments(arena, &run.arguments, "tar", "--force-local", "--no-same-owner", "-xf",
                  store->archive, "-C", draft, "--strip-components=2", "--wildcards",
                  "--no-wildcards-match-slash", NULL);
    for (size_t i = 0; i < COUNT(source_patterns); i++)
        PUSH(arena, run.arguments, source_patterns[i]);
    cache_show_progress(store->cli, "building the C library: unpacking newlib");
    store->tools->run(arena, &run, 1);
    cache_show_progress(store->cli, NULL);
    if (!tool_has_succeeded(&run))
        diag_error(store->diags, (Span){0},
                   "cannot unpack `%s`, which takes the packages `tar` and `xz-utils`: %.*s",
                   store->archive,
                   TEXT_ARGS(run.problem ? text_of(run.problem) : text_trim(run.messages)));
    return tool_has_succeeded(&run);
}

static const char *keyed(Arena *arena, const char *name, uint64_t key) {
    return arena_printf(arena, "%s-%016" PRIx64, name, key);
}

static bool find_sources(Store *store, Diags *diags) {
    Arena *arena = store->cli->arena;
    store->diags = diags;
    if (store->own)
        return true;
    if (access(store->archive, R_OK) != 0) {
        diag_error(diags, (Span){0},
                   "the C library's sources, `%s`, were not found; C needs the packages "
                   "`newlib-source`, `xz-utils` and `clang-22`",
                   store->archive);
        return false;
    }
    uint64_t key = key_with_file(0, store->archive);
    for (size_t i = 0; i < COUNT(source_patterns); i++)
        key = key_with_text(key, source_patterns[i]);
    store->newlib =
        cache_entry(store->cli, diags, keyed(arena, "newlib", key), unpack_newlib, store);
    if (!store->newlib)
        return false;
    for (const BundledFile *file = bundled_runtime; file->name; file++)
        key = key_with_text(key_with_text(key, file->name), file->text);
    store->own =
        cache_entry(store->cli, diags, keyed(arena, "runtime", key), write_own_sources, store);
    key = key_with_program(arena, key, store->tools->clang);
    store->key = key_with_program(arena, key, store->tools->translator);
    return store->own;
}

static bool add_headers(void *context, Diags *diags, Arena *arena, Strings *options) {
    Store *store = context;
    if (!find_sources(store, diags))
        return false;
    add_arguments(arena, options, "-isystem", path_in(arena, store->own, "runtime/include"),
                  "-isystem", path_in(arena, store->newlib, "libc/include"), NULL);
    return true;
}

typedef struct {
    Cli *cli;
    Diags *diags;
    const char *name, *text;
} Header;

static bool write_header(void *context, const char *draft) {
    const Header *header = context;
    return cache_write(header->cli, header->diags, path_in(header->cli->arena, draft, header->name),
                       text_of(header->text));
}

static bool add_header(void *context, Diags *diags, const char *name, const char *text,
                       Strings *options) {
    Cli *cli = ((Store *)context)->cli;
    const char *entry = keyed(cli->arena, "header", key_with_text(key_with_text(0, name), text));
    const char *folder = cache_entry(cli, diags, entry, write_header,
                                     &(Header){cli, diags, path_file_name(name), text});
    if (folder)
        add_arguments(cli->arena, options, "-isystem", folder, NULL);
    return folder;
}

static ForeignSource source_of(Store *store, const LibraryMember *member) {
    Arena *arena = store->cli->arena;
    const char *folder = member_is_own(member) ? store->own : store->newlib;
    ForeignSource source = {path_in(arena, folder, member->path)};
    add_headers(store, store->diags, arena, &source.options);
    // With built-ins, clang would make `memset` call itself.
    add_arguments(arena, &source.options, "-std=gnu11", "-fno-builtin", "-w", "-g0",
                  "-D_COMPILING_NEWLIB", arena_printf(arena, "-ffile-prefix-map=%s/=", folder),
                  "-iquote", path_in(arena, store->newlib, "libm/common"), "-I",
                  path_beside(arena, source.path, ""), NULL);
    add_all_arguments(arena, &source.options, &member->options);
    return source;
}

// Members that are fetched together. All their entries lie in one folder of the cache.
typedef struct {
    Store *store;
    Foreign foreign;
    ForeignSources sources;
    Strings entries;
    size_t asked; // the one whose entry is being filled
} Order;

static bool compile_missing(void *context, const char *draft) {
    const Order *order = context;
    Cli *cli = order->store->cli;
    ForeignSources sources = {0};
    Strings others = {0};
    PUSH(cli->arena, sources, order->sources.items[order->asked]);
    for (size_t i = order->asked + 1; i < order->entries.count; i++)
        if (!cache_has(cli, order->entries.items[i])) {
            PUSH(cli->arena, sources, order->sources.items[i]);
            PUSH(cli->arena, others, order->entries.items[i]);
        }
    const char *first = path_file_name(order->sources.items[order->asked].path);
    cache_show_progress(cli, text_join(cli->arena, "building the C library: ", first));
    bool is_done = foreign_translate(&order->foreign, sources.items, sources.count);
    cache_show_progress(cli, NULL);
    for (size_t i = 0; is_done && i < others.count; i++)
        is_done = cache_add(cli, order->foreign.diags, others.items[i], sources.items[i + 1].ssa);
    return is_done && cache_write(cli, order->foreign.diags, draft, sources.items->ssa);
}

static uint64_t key_with_all(uint64_t key, const Strings *texts) {
    EACH (text, *texts)
        key = key_with_text(key, *text);
    return key;
}

static void add_to_order(Order *order, const char *folder, const LibraryMember *member) {
    Arena *arena = order->foreign.arena;
    ForeignSource source = source_of(order->store, member);
    uint64_t key = key_with_all(key_with_text(0, source.path), &source.options);
    PUSH(arena, order->sources, source);
    PUSH(arena, order->entries,
         arena_printf(arena, "%s/%s.ssa", folder, keyed(arena, path_file_name(member->path), key)));
}

static bool fetch(void *context, Diags *diags, int address_bits, LibraryMember *members,
                  size_t count) {
    Store *store = context;
    Arena *arena = store->cli->arena;
    if (!find_sources(store, diags))
        return false;
    Order order = {store, {arena, diags, store->tools, address_bits}};
    Strings usual = foreign_clang_options(&order.foreign);
    const char *folder = keyed(arena, "members", key_with_all(store->key, &usual));
    for (size_t i = 0; i < count; i++)
        add_to_order(&order, folder, &members[i]);
    for (; order.asked < count; order.asked++) {
        const char *path = cache_entry(store->cli, diags, order.entries.items[order.asked],
                                       compile_missing, &order);
        FileContents file = path ? peek_at_bytes(arena, path) : (FileContents){0};
        if (path && !file.bytes)
            diag_error(diags, (Span){0}, "cannot read `%s`", path);
        if (!file.bytes)
            return false;
        members[order.asked].ssa = (Text){file.bytes, file.size};
    }
    return true;
}

const Library *library_new(Cli *cli, const Tools *tools) {
    Store *store = CLONE(cli->arena, Store, {fetch, add_headers, add_header}, cli, tools,
                         .archive = setting_or("COREWRIGHT_NEWLIB", usual_archive));
    store->library.context = store;
    return &store->library;
}
