// The inside of a debugger, which its parts share.
#pragma once

#include <signal.h>

#include "debug/atlas.h"
#include "debug/history.h"
#include "debug/value.h"

// What holds until the program moves or is changed.
typedef struct {
    Arena *arena; // NULL until it is needed
    VEC(Frame *) frames;
    bool has_all_frames;
} Moment;

struct Debugger {
    Arena *arena;
    const Machine *machine;
    DebuggerOptions options;
    Sim *sim;
    Atlas atlas;
    History history;
    uint64_t first_step; // a handler of the reset has taken one
    Breakpoints breakpoints;
    int last_number;
    Moment moment;
    Arena *rest_arena;  // for the texts of the latest Rest
    VEC(Value) results; // `$1` and so on
    volatile sig_atomic_t is_pause_requested;
    uint64_t work; // since the front end was last asked about a pause
};

uint64_t current_address(const Debugger *d);
uint64_t code_place(const Debugger *d, uint64_t address);
const Row *row_at(const Debugger *d, uint64_t address);

// code.c. A call does not keep its bank, so that is the one which has such a call there, and of
// several the one that is mapped.
Spot spot_of_call(const Debugger *d, OpenCall call);

// frames.c
void forget_moment(Debugger *d);

// A frame without registers, for seeing which names there are at a spot.
Frame frame_at(const Debugger *d, Spot spot);

// The register that debug data has that number for, or NULL.
const Register *numbered_register(const Machine *machine, int64_t number);

// breakpoints.c. Sets the simulator's traps, or leaves only those of the enabled breakpoints.
void trap_code(Debugger *d, uint64_t address);
void untrap_code(Debugger *d, uint64_t address);

// Lifts all traps, or sets them again and takes the watched values as they now are.
void arm_breakpoints(Debugger *d, bool is_on);

// Whether something is watched that no trap reports, such as a register.
bool needs_single_steps(const Debugger *d);

// These give a Rest of REST_ARRIVED if nothing is hit. The first looks at what the latest step did,
// and the second at the instruction to come.
Rest check_watches(Debugger *d, Direction direction);
Rest check_code(Debugger *d);

// Counts a hit. False if it is to be ignored.
bool count_hit(Debugger *d, const Rest *rest);

// forwards.c. Accounts for so many steps, and says whether the move is to end.
bool is_to_pause(Debugger *d, uint64_t steps);

Rest move_forwards(Debugger *d, Move move, const Frame *frame);
Rest move_backwards(Debugger *d, Move move, const Frame *frame);

static inline bool is_same_line(Line a, Line b) {
    return a.path == b.path && a.number == b.number;
}
