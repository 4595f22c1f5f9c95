// Reading instructions out of a machine's state, without any effect on it.
#pragma once

#include "sim/routine.h"
#include "sim/sim.h"

// A dry version of the machine's `fetch`, if it has one.
typedef struct {
    Routine routine;
    Slot address;     // its parameter
    bool has_effects; // the real one changes something, so it is part of running an instruction
    uint64_t *saved_registers;
} Fetcher;

typedef struct {
    uint64_t address; // as the program counter has it
    uint64_t value;
    Storage *storage; // where it lies; NULL if that depends on the machine's state
    uint64_t index;
} CodeCell;

typedef enum { CELL_READ, CELL_NOT_LOADED, CELL_UNREADABLE } CellStatus;

// What is at an address.
typedef struct {
    DecodeStatus status;
    Instruction instruction;
    CellStatus obstacle; // DECODE_TRUNCATED: what is wrong with the cell at `next`
    uint64_t next;
    int length;
    int extent; // of the cells that the outcome depends on; at least `length`
    CodeCell cells[MAX_FORM_CELLS + 1];
} Reading;

// A mask of the memories that instructions can come from.
uint32_t code_memories(const Machine *machine);

void fetcher_open(Sim *sim);

// Fills in the cell at `cell->address`.
CellStatus peek_cell(Sim *sim, CodeCell *cell);

// `scratch` may be NULL if the caller has no use for the places of the cells.
void read_instruction(Sim *sim, Arena *scratch, uint64_t address, Reading *reading);

// The cells in hex, separated by blanks.
void reading_write_cells(const Sim *sim, Writer *out, const Reading *reading);

// The disassembly, or `?` if the cells are no instruction.
void reading_write_text(const Sim *sim, Writer *out, const Reading *reading);
