// The files under targets/, targets/devices/, starter/ and runtime/, which the build puts into the
// executable.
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

const char *bundled_runtime_text(const char *path);
