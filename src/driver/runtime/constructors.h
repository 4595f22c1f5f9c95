// Constructors and destructors, which front ends list in `.init_array` and `.fini_array`.
#pragma once

#include "driver/runtime.h"

// Replaces those lists by the two functions that the runtime calls, if there is anything to call.
void gather_constructors(SsaModule *module, const Outside *outside);
