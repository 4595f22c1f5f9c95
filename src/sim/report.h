// What there is to say after a run: the state, cells of memory, and why it stopped.
#pragma once

#include "sim/sim.h"

// `name=value` lines: stop, instructions, cycles, then each register that is not
// hidden, as `0x` and upper-case hex at its full width.
void sim_write_state(const Sim *sim, Writer *out);

// A line of cells in upper-case hex, separated by blanks. They must lie within the memory.
// If `out` is the console's writer and the program left a line open, that line is ended first.
void sim_write_dump(Sim *sim, Writer *out, const Memory *memory, uint64_t address, uint64_t count);

// As in "0x0012 (loop+3)".
void sim_write_address(Sim *sim, Writer *out, uint64_t address);

// The disassembly of what a program counter of `address` would reach, or `?`.
void sim_write_instruction(Sim *sim, Writer *out, uint64_t address);

// Reports as an error why the latest run stopped, unless it halted: the cause, the
// address and its cells, and the last instructions that ran. It names the nearest
// label and points at the source line if the program keeps its symbols and lines.
void sim_report_stop(Sim *sim, Diags *diags);
