// The descriptions under targets/, which the build puts into the executable.
#pragma once

typedef struct {
    const char *name, *text;
} BundledFile;

// In order of name; the last has none.
extern const BundledFile bundled_targets[];

// A BundledLookup.
const char *bundled_target_text(const char *name);
