// A watched value: the cells and registers that it depends on, and what it was when last seen.
#pragma once

#include "debug/core.h"

struct Watch {
    BreakKind kind;
    const char *expression;
    Frame frame;   // in which its names are looked up, without registers
    bool is_local; // it ends with that frame,
    uint64_t exit; // when the program comes to this address
    Value place;   // if it has a type, it is watched in place of the expression
    bool was_read; // by the latest step

    Arena *arena; // of what follows
    Footprint footprint;
    uint64_t fingerprint;
    const char *text;
};

// Gives NULL, and sets `*problem`, if the expression has no value, or none that can be watched so.
Watch *watch_new(Debugger *d, BreakKind kind, const char *expression, const Frame *frame,
                 const char **problem);

// The frame to work it out in. It lasts until the program moves.
const Frame *watch_frame(Debugger *d, const Watch *watch);

// Takes the value as it now is. Gives the watch as it was, whose arena is the caller's to free.
Watch watch_renew(Debugger *d, Watch *watch);

static inline bool watch_has_registers(const Watch *watch) {
    return watch->footprint.registers.count || watch->footprint.is_restless;
}

static inline bool watch_wants_reads(const Watch *watch) {
    return watch->kind == BREAK_ON_READ || watch->kind == BREAK_ON_ACCESS;
}

// Whether it may have changed though nothing was stored.
bool watch_is_stirred(const Debugger *d, const Watch *watch);

bool watch_covers(const Watch *watch, CellRun cells);
bool watch_has_moved(const Watch *watch, const Watch *old);
