// The text files that go with a runtime.
#pragma once

#include "vm/runtime.h"

// The image and the include file have this name, which existing ca65 projects expect.
static const char RUNTIME_NAME[] = "acheron";

typedef void ProductWriter(Arena *scratch, const Abi *abi, const Runtime *runtime, Writer *out);

// Constants and macros with which ca65 assembles bytecode.
ProductWriter write_ca65_include;

// The instruction set as one Lisp list.
ProductWriter write_opdesc;

// Commands that give VICE's monitor the labels.
ProductWriter write_vice_labels;

// `pin` declarations, with which later versions of the description keep these opcodes.
ProductWriter write_pins;
