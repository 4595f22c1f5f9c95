// What `corewright jv` and `corewright jv run` share.
#pragma once

#include "cli/options.h"
#include "jv/outputs.h"

// The front end's options, from the command line's.
JvOptions jv_options_of(const Options *options);
