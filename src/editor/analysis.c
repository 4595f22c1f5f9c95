#include "editor/analysis.h"

#include "driver/bundled.h"
#include "driver/check.h"
#include "driver/expectations.h"
#include "driver/foreign.h"
#include "driver/target.h"
#include "isa/outline.h"
#include "jv/device.h"
#include "jv/front.h"
#include "lang/ssl.h"
#include "vm/join.h"

// Each file is read once, so that a cursor can point into it.
static FileContents read_once(void *context, Arena *arena, const char *path) {
    (void)arena;
    Analysis *a = context;
    path = path_tidy(a->arena, path);
    FileContents *file = map_get(&a->files, text_of(path));
    if (!file) {
        file = NEW(a->arena, FileContents);
        *file = jv_names_device(path) ? jv_read_device(a->arena, &a->diags, path)
                                      : workspace_read(a->workspace, a->arena, path);
        map_put(a->arena, &a->files, text_of(path), file);
    }
    return *file;
}

static TextKind kind_of(const char *path) {
    return ends_with_any_case(path, ".isa")   ? TEXT_DESCRIPTION
           : ends_with_any_case(path, ".ssl") ? TEXT_SSL
           : ends_with_any_case(path, ".jv")  ? TEXT_JAVAVERILOG
           : foreign_language(path)           ? TEXT_OTHER
                                              : TEXT_ASSEMBLY;
}

Analysis *analysis_new(Arena *parent, const Workspace *workspace, const char *root) {
    Arena *arena = arena_child(parent);
    Analysis *a =
        CLONE(arena, Analysis, arena, workspace, text_copy(arena, text_of(root)), kind_of(root));
    a->sources = (Sources){arena, read_once, a};
    a->diags.sources = &a->sources;
    a->outline.names = (Outline){arena, &a->sources};
    return a;
}

const Source *analysis_source(Analysis *a, const char *path) {
    return sources_find_or_read(&a->sources, path);
}

// What a `test target:` comment says, or else the settings. NULL if neither does.
static const char *named_target(Analysis *a, const Source *root) {
    Diags unheard = {&a->sources};
    Text named = strstr(root->text.start, "target:")
                     ? expectations_read(a->arena, &unheard, root).target
                     : (Text){0};
    if (!named.length)
        return a->workspace->settings.target;
    const char *target = text_copy(a->arena, named);
    return target_is_path(target) ? path_beside(a->arena, a->root, target) : target;
}

static const Machine *choose_machine(Analysis *a, const Source *root) {
    const char *named = named_target(a, root);
    if (named && (target_is_path(named) || bundled_target_text(named)))
        return target_load(a->arena, &a->diags, named);
    if (named)
        return target_load(a->arena, &a->diags,
                           path_beside(a->arena, a->root, text_join(a->arena, named, ".isa")));
    Strings all = workspace_list_beside(a->workspace, a->arena, a->root, ".isa"), whole = {0};
    EACH (path, all) {
        const char *text = read_once(a, a->arena, *path).bytes;
        if (all.count == 1 || (text && description_is_whole(text)))
            PUSH(a->arena, whole, *path);
    }
    return target_load_for(a->arena, &a->diags, &whole, a->root);
}

void analysis_load_machine(Analysis *a) {
    if (a->kind == TEXT_DESCRIPTION) {
        a->machine = target_load(a->arena, &a->diags, a->root);
        return;
    }
    const Source *root = diags_load_source(&a->diags, a->root, (Span){0}, NULL);
    a->machine = root ? choose_machine(a, root) : NULL;
    if (root && !a->machine)
        diag_warning(&a->diags, (Span){root->base, 0}, "%s",
                     a->diags.errors
                         ? "this is not checked until its machine's description loads"
                         : "which machine is this for? Put one .isa file beside it, add a comment "
                           "`test target: NAME`, or give the setting `target`");
}

static BuildRequest request_for(Analysis *a) {
    const Settings *settings = &a->workspace->settings;
    BuildRequest request = {.options.include_folders = settings->include_folders,
                            .macros = settings->definitions,
                            .takes_part = true};
    EACH (definition, settings->definitions) {
        const char *sign = strchrnul(*definition, '=');
        NamedValue given = {text_copy(a->arena, text_between(*definition, sign)), 1};
        if (!*sign || read_number(text_of(sign + 1), &given.value))
            PUSH(a->arena, request.options.definitions, given);
    }
    PUSH(a->arena, request.inputs, (BuildInput){a->root});
    return request;
}

static const Build *build(Analysis *a, Diags *diags, const BuildRequest *request) {
    return build_hosted(a->arena, diags, a->machine, request, &(HostRequest){0});
}

static SharedNames shared_names(Analysis *a, const BuildRequest *request, const char *path) {
    SharedNames names = {0};
    const Source *source = analysis_source(a, path);
    if (source)
        list_shared_names(a->arena, &a->sources, a->machine, source, &request->options, &names);
    return names;
}

static bool has_any(const Map *set, const Strings *names) {
    EACH (name, *names)
        if (map_get(set, text_of(*name)))
            return true;
    return false;
}

static void add_all(Arena *arena, Map *set, const Strings *names) {
    EACH (name, *names)
        map_put(arena, set, text_of(*name), *name);
}

// The next run of letters and digits from `*at` on; empty at the end.
static Text next_word(const char **at) {
    while (**at && !is_name_char(**at))
        ++*at;
    const char *start = *at;
    while (is_name_char(**at))
        ++*at;
    return text_between(start, *at);
}

// A text that lacks a name's first word cannot define it, and need not be assembled to see that.
static Map first_words(Arena *arena, const Strings *names) {
    Map words = {0};
    EACH (name, *names) {
        const char *at = *name;
        map_put(arena, &words, next_word(&at), *name);
    }
    return words;
}

static bool mentions_any(const char *text, const Map *words) {
    while (text && *text)
        if (map_get(words, next_word(&text)))
            return true;
    return false;
}

// A program may be several files. Adds those beside the root that define a name which it lacks,
// and none that it has. True if there are some.
static bool add_companions(Analysis *a, BuildRequest *request) {
    const char *ending = strrchr(path_file_name(a->root), '.');
    Strings beside = workspace_list_beside(a->workspace, a->arena, a->root, ending ? ending : ".s");
    if (beside.count < 2)
        return false;
    SharedNames all = shared_names(a, request, a->root);
    Map wanted = {0}, defined = {0}, words = first_words(a->arena, &all.wanted);
    add_all(a->arena, &wanted, &all.wanted);
    add_all(a->arena, &defined, &all.defined);
    EACH (path, beside) {
        if (!all.wanted.count || strcmp(*path, a->root) == 0 ||
            !mentions_any(read_once(a, a->arena, *path).bytes, &words))
            continue;
        SharedNames names = shared_names(a, request, *path);
        if (!has_any(&wanted, &names.defined) || has_any(&defined, &names.defined))
            continue;
        add_all(a->arena, &defined, &names.defined);
        PUSH(a->arena, request->inputs, (BuildInput){*path});
    }
    return request->inputs.count > 1;
}

static void build_root(Analysis *a, bool has_cursor) {
    BuildRequest request = request_for(a);
    AsmOutline blank = a->outline;
    request.options.outline = has_cursor ? &a->outline : NULL;
    if (build(a, &a->diags, &request) || a->kind != TEXT_ASSEMBLY || !add_companions(a, &request))
        return;
    a->diags = (Diags){&a->sources};
    a->outline = blank;
    build(a, &a->diags, &request);
}

void analysis_check(Analysis *a) {
    const Settings *settings = &a->workspace->settings;
    if (a->kind == TEXT_JAVAVERILOG)
        jv_translate(
            a->arena, &a->diags, a->root,
            &(JvOptions){.include_folders = settings->include_folders, .may_be_part = true});
    else if (a->kind != TEXT_OTHER)
        analysis_load_machine(a);
    if (a->machine && a->kind == TEXT_DESCRIPTION)
        check_machine(a->arena, &a->diags, a->machine, &(CodegenOptions){0});
    else if (a->machine)
        build_root(a, false);
}

const Build *analysis_build(Analysis *a) {
    analysis_load_machine(a);
    BuildRequest *request = NEW(a->arena, BuildRequest);
    *request = request_for(a);
    request->takes_part = false;
    request->options.keeps_symbols = request->options.keeps_lines = true;
    request->debug_folder = "/";
    request->optimization = SSA_AS_WRITTEN;
    return a->machine ? build(a, &a->diags, request) : NULL;
}

void analysis_inquire(Analysis *a, const char *path, size_t offset) {
    if (a->kind == TEXT_OTHER || a->kind == TEXT_JAVAVERILOG)
        return;
    analysis_load_machine(a);
    const Source *root = analysis_source(a, a->root), *viewed = analysis_source(a, path);
    if (!root || !viewed)
        return;
    Outline *outline = &a->outline.names;
    const char *cursor = read_once(a, a->arena, path).bytes + offset;
    outline->cursor =
        MIN(MAX(cursor, viewed->text.start), viewed->text.start + viewed->text.length);
    const Settings *settings = &a->workspace->settings;
    if (a->kind == TEXT_DESCRIPTION)
        outline_description(outline, &a->diags, root, viewed, bundled_target_text);
    else if (a->machine && a->kind == TEXT_ASSEMBLY)
        build_root(a, true);
    else if (a->machine && a->machine->convention)
        ssl_outline(outline, &a->diags, root,
                    &(SslOptions){a->machine, settings->definitions, settings->include_folders});
}
