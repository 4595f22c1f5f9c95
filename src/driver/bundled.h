// The files under targets/ and starter/, which the build puts into the executable.
#pragma once

typedef struct {
    const char *name, *text;
} BundledFile;

// In order of name, which is without the ending; the last has none.
extern const BundledFile bundled_targets[], starter_files[];

// A BundledLookup.
const char *bundled_target_text(const char *name);
