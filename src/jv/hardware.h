// From a lowered core to Name.sv and Name.rpt. docs/javaverilog-hardware.md describes the result.
#pragma once

#include "base/diag.h"
#include "jv/program.h"

// The program has neither `keeps_ieee` nor `checks`. False if it reported an error.
bool jv_write_hardware(Arena *arena, Diags *diags, const JvProgram *program, Writer *sv,
                       Writer *report);
