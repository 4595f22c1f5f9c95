// The pictures that `run --screen` saves.
#pragma once

#include "cli/cli.h"
#include "sim/sim.h"

typedef struct {
    const Picture *picture;
    const char *path;
    Writer *out;
} Screen;

typedef VEC(Screen) Screens;

// Each returns false if it reported an error. A request is `FILE` or `DEVICE=FILE`.
bool screens_choose(Cli *cli, const Machine *machine, const Strings *requests, Screens *screens);
bool screens_open(Cli *cli, Screens *screens);
bool screens_write(Cli *cli, Sim *sim, const Screens *screens);
