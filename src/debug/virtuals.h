// Compiled code on a machine with virtual registers. It has no ABI and no call-frame information.
// Only a recursive function has a frame, which lies on a stack in software.
#pragma once

#include "debug/atlas.h"
#include "sim/probe.h"

// What each open call is to keep: that stack's pointer, or else the convention's. May be NULL.
const IrExpr *stack_pointer_at_calls(const Atlas *atlas);

static inline bool has_virtual_frame(const DebugFunction *function) {
    return function && function->virtuals.stack_pointer.count;
}

static inline uint64_t virtual_frame_address(const DebugFunction *function, OpenCall call) {
    const DebugVirtuals *virtuals = &function->virtuals;
    return (call.stack_pointer - virtuals->frame_size) & -virtuals->frame_alignment;
}

// What the function has just returned. False if that is not known.
bool read_virtual_result(const Debugger *d, const DebugFunction *function, uint64_t *number);
