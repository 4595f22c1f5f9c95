// Finds rustc, and keeps the libraries that it builds for us in the cache.
#pragma once

#include "driver/tools.h"

// For `Tools.add_rustc`. The tools' context is the Cli.
bool add_rustc(const Tools *tools, Diags *diags, const char *target, Strings *arguments);
