#include "driver/bundled.h"

#include <strings.h>

const char *bundled_target_text(const char *name) {
    const BundledFile *file = bundled_targets;
    while (file->name && strcasecmp(file->name, name) != 0)
        file++;
    return file->text;
}
