// The platforms that a core runs on: the files and the commands that each takes.
#pragma once

#include "jv/outputs.h"

typedef enum {
    JV_ON_C,
    JV_ON_JAVA,
    JV_ON_VERILATOR,
    JV_ON_ICARUS,
    JV_ON_OPENCL,
    JV_PLATFORM_COUNT
} JvPlatformId;

enum { JV_STEPS = 3 }; // two that build, in any order; then the run, which reads the script

typedef struct {
    const char *folder; // from the root
    Strings c_flags;
    bool has_stalls, counts_clocks, records_waves; // the last in `waves.vcd` of the folder
    uint64_t stall_seed;
} JvRunSetup;

typedef struct {
    Strings command;      // may be empty
    const char *packages; // Debian's, for what it needs
} JvStep;

typedef struct {
    const char *name;
    int outputs; // the JvOutputKinds that it needs
    void (*plan)(Arena *arena, const JvProgram *program, const JvRunSetup *setup, JvStep *steps);
    const char *files[4];
} JvPlatform;

extern const JvPlatform jv_platforms[JV_PLATFORM_COUNT];

// Adds the platform's own files, but for those that the build has already.
void jv_add_runner(Arena *arena, const JvPlatform *platform, JvBuild *build);
