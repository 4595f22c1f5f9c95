// The names of a description, for an editor.
#pragma once

#include "base/outline.h"
#include "isa/machine.h"

// Fills the outline from the declarations of `source` and all that it builds on. The cursor lies
// in `viewed`, which is one of those files.
void outline_description(Outline *outline, Diags *diags, const Source *source, const Source *viewed,
                         BundledLookup *find_bundled);
