// What the commands that take programs share: the machine, and the request to build for it.
#pragma once

#include "cli/options.h"
#include "driver/build.h"
#include "driver/file_type.h"

// The functions here report their errors, and then give NULL or false.

// The machine that `target` names, or if that is NULL, the one that `source` is meant for.
// With no source either, it is the one described in the current folder.
const Machine *choose_machine(Cli *cli, const char *target, const char *source);

// For a command whose one operand, or `-t`, names the machine.
const Machine *choose_described_machine(Cli *cli, const Options *options);

const Memory *memory_named(Cli *cli, const Machine *machine, const char *name);
bool find_file_type(Cli *cli, const char *name, FileType *type);

// What the options say of building, whatever the inputs are.
BuildRequest request_from(Cli *cli, const Options *options);

typedef struct {
    const Options *options;
    const Machine *machine;
    BuildRequest request;
    const Build *build;   // with `--on-host`, it and then `machine` are the host's
    NamedValues settings; // those that are left for a simulator
} Job;

// Loads the machine and sets out the request, which the caller may then add to.
bool job_prepare(Cli *cli, const Options *options, Job *job);
bool job_build(Cli *cli, Job *job);

// The first input's file name, without its ending.
const char *job_name(Cli *cli, const Job *job);
