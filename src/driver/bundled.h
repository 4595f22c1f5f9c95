// The files that the build puts into the executable, such as those under targets/ and runtime/.
#pragma once

typedef struct {
    const char *name, *text;
} BundledFile;

// In order of name, which is without the ending; the last has none.
extern const BundledFile bundled_targets[], bundled_devices[], bundled_parts[], starter_files[];

// A BundledLookup. A device of the library is `devices/NAME`.
const char *bundled_target_text(const char *name);

// These are named by their paths in runtime/.
extern const BundledFile bundled_runtime[];

// And these by their names in src/jv/text/.
extern const BundledFile bundled_jv[];

// And these in src/hdl/cpu/text/.
extern const BundledFile bundled_hardware[];

// NULL if the table has no such file.
const char *bundled_text(const BundledFile *files, const char *name);
