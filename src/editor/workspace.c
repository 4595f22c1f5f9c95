#include "editor/workspace.h"

Document *workspace_find(const Workspace *workspace, const char *path) {
    EACH (document, workspace->documents)
        if (strcmp((*document)->path, path) == 0)
            return *document;
    return NULL;
}

Document *workspace_open(Workspace *workspace, const char *path) {
    Document *document = workspace_find(workspace, path);
    if (document)
        return document;
    Arena *arena = arena_child(workspace->arena);
    document = CLONE(arena, Document, arena, text_copy(arena, text_of(path)));
    document_replace(document, 0, 0, text_of(""));
    PUSH(workspace->arena, workspace->documents, document);
    return document;
}

void workspace_close(Workspace *workspace, Document *document) {
    EACH (item, workspace->documents)
        if (*item == document)
            *item = LAST(workspace->documents);
    workspace->documents.count--;
    arena_free(document->arena);
}

void document_replace(Document *document, size_t start, size_t end, Text text) {
    size_t rest = document->text.count - end;
    document->text.count = start + rest;
    RESERVE(document->arena, document->text, text.length + 1);
    char *bytes = document->text.items;
    memmove(bytes + start + text.length, bytes + end, rest);
    memcpy(bytes + start, text.start, text.length);
    document->text.count += text.length;
    bytes[document->text.count] = '\0';
}

FileContents workspace_read(const Workspace *workspace, Arena *arena, const char *path) {
    const Document *open = workspace_find(workspace, path);
    FileContents file =
        open ? (FileContents){text_copy(arena, document_text(open)), open->text.count}
             : workspace->disk.read(arena, path);
    file.problem = file.bytes ? NULL : "there is no such file, or it may not be read";
    file.identity = path;
    return file;
}

static bool has_string(const Strings *strings, const char *wanted) {
    EACH (string, *strings)
        if (strcmp(*string, wanted) == 0)
            return true;
    return false;
}

Strings workspace_list_beside(const Workspace *workspace, Arena *arena, const char *path,
                              const char *ending) {
    const char *folder = path_beside(arena, path, "");
    Strings paths = workspace->disk.list(arena, folder, ending);
    EACH (document, workspace->documents) {
        const char *open = (*document)->path;
        if (text_is(text_between(open, path_file_name(open)), folder) &&
            ends_with_any_case(open, ending) && !has_string(&paths, open))
            PUSH(arena, paths, open);
    }
    return paths;
}

// The paths that stand in quotes after `include`.
static Strings includes_of(Arena *arena, const char *path, const char *text) {
    Strings paths = {0};
    for (const char *at = text; (at = strcasestr(at, "include")); at++) {
        const char *quote = at + strlen("include");
        quote += strspn(quote, " \t");
        if (*quote != '"')
            continue;
        const char *name = text_copy(arena, (Text){quote + 1, strcspn(quote + 1, "\"\r\n")});
        PUSH(arena, paths, path_tidy(arena, path_beside(arena, path, name)));
    }
    return paths;
}

Strings document_includes(Arena *arena, const Document *document) {
    return includes_of(arena, document->path, document->text.items);
}

bool workspace_is_saved(const Workspace *workspace, Arena *arena, const Document *document) {
    FileContents saved = workspace->disk.read(arena, document->path);
    return saved.bytes && text_equal((Text){saved.bytes, saved.size}, document_text(document));
}

static const char *find_includer(const Workspace *workspace, Arena *arena, const char *path,
                                 const Strings *passed) {
    static const char *const usual[] = {".s", ".asm", ".ssl"};
    const char *dot = strrchr(path_file_name(path), '.');
    Strings candidates = {0};
    EACH (document, workspace->documents)
        PUSH(arena, candidates, (*document)->path);
    Strings beside = workspace->disk.list(arena, path_beside(arena, path, ""), "");
    EACH (other, beside) {
        bool is_source = dot && ends_with_any_case(*other, dot);
        for (size_t i = 0; i < COUNT(usual); i++)
            is_source |= ends_with_any_case(*other, usual[i]);
        if (is_source && !workspace_find(workspace, *other))
            PUSH(arena, candidates, *other);
    }
    EACH (candidate, candidates) {
        Arena *scratch = arena_child(arena);
        const char *text = workspace_read(workspace, scratch, *candidate).bytes;
        Strings included = includes_of(scratch, *candidate, text ? text : "");
        bool is_found = !has_string(passed, *candidate) && has_string(&included, path);
        arena_free(scratch);
        if (is_found)
            return *candidate;
    }
    return NULL;
}

const char *workspace_find_root(const Workspace *workspace, Arena *arena, const char *path) {
    Strings passed = {0};
    for (;;) {
        PUSH(arena, passed, path);
        const char *includer = find_includer(workspace, arena, path, &passed);
        if (!includer)
            return text_copy(arena, text_of(path));
        path = includer;
    }
}

const char *path_tidy(Arena *arena, const char *path) {
    char *tidy = arena_alloc(arena, strlen(path) + 2), *end = tidy;
    for (const char *at = path; *(at += strspn(at, "/"));) {
        Text part = {at, strcspn(at, "/")};
        at += part.length;
        if (text_is(part, "..")) {
            while (end > tidy && *--end != '/')
                continue;
        } else if (!text_is(part, ".")) {
            *end++ = '/';
            end = (char *)memcpy(end, part.start, part.length) + part.length;
        }
    }
    *end = '\0';
    return tidy;
}
