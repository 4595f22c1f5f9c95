// The files as an editor has them: unsaved text in front of the disk. Paths are absolute, and
// have no `.` or `..` in them.
#pragma once

#include "base/source.h"

// What the workspace may ask of the disk.
typedef struct {
    FileContents (*read)(Arena *arena, const char *path); // without bytes if it cannot be read
    Strings (*list)(Arena *arena, const char *folder, const char *ending); // "": any ending
} Disk;

typedef struct {
    Arena *arena;
    const char *path;
    VEC(char) text; // with a zero after it
} Document;

// What a user would give on the command line.
typedef struct {
    const char *target; // NULL: it is found as `corewright build` finds it
    Strings include_folders, definitions;
} Settings;

typedef struct {
    Arena *arena;
    Disk disk;
    Settings settings;
    VEC(Document *) documents;
} Workspace;

// NULL if it is not open.
Document *workspace_find(const Workspace *workspace, const char *path);

// The open document of that path, or else a new and empty one.
Document *workspace_open(Workspace *workspace, const char *path);
void workspace_close(Workspace *workspace, Document *document);

// Puts `text` in place of the bytes from `start` to `end`.
void document_replace(Document *document, size_t start, size_t end, Text text);

static inline Text document_text(const Document *document) {
    return (Text){document->text.items, document->text.count};
}

// The files that its text seems to include.
Strings document_includes(Arena *arena, const Document *document);

// Whether the disk has the same text.
bool workspace_is_saved(const Workspace *workspace, Arena *arena, const Document *document);

// A copy, without bytes if there is no such file.
FileContents workspace_read(const Workspace *workspace, Arena *arena, const char *path);

// The files in the folder of `path` that have that ending, open or on the disk.
Strings workspace_list_beside(const Workspace *workspace, Arena *arena, const char *path,
                              const char *ending);

// The file to check in order to check `path`: one beside it or open that includes it, however
// indirectly, or else itself. It only searches their text.
const char *workspace_find_root(const Workspace *workspace, Arena *arena, const char *path);

// Takes `.`, `..` and doubled slashes out of an absolute path.
const char *path_tidy(Arena *arena, const char *path);
