// The part of a `convention` block that serves machines with few registers.
#pragma once

#include "isa/convention.h"
#include "isa/load/loader.h"

// `line` is the one that gives their addresses.
void settle_virtual_registers(Parser *p, Convention *convention, Span line);
