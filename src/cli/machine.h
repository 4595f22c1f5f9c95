// Which machine a command is for. docs/commands.md has the rules. The functions report their
// errors, and then give NULL.
#pragma once

#include "cli/options.h"

// The machine that `target` names, or if that is NULL, the one that `source` is meant for.
// With no source either, it is the one described in the current folder.
const Machine *choose_machine(Cli *cli, const char *target, const char *source);

// The two halves of that, for a caller with many sources in one folder.
Strings descriptions_in(Cli *cli, const char *folder);
const Machine *choose_among(Cli *cli, const Strings *local, const char *source);

// For a command whose one operand, or `-t`, names the machine.
const Machine *choose_described_machine(Cli *cli, const Options *options);

// For programs with no `-t`. The first that says whose it is decides, or else the first's place.
const Machine *choose_for_programs(Cli *cli, const Files *programs);
