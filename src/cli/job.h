// What the commands that take programs share: the machine, and the request to build for it.
#pragma once

#include "cli/machine.h"
#include "driver/build.h"
#include "driver/file_type.h"

// The functions here report their errors, and then give NULL or false.

const Memory *memory_named(Cli *cli, const Machine *machine, const char *name);
bool find_file_type(Cli *cli, const char *name, FileType *type);

// What the options say of building, whatever the inputs are.
BuildRequest request_from(Cli *cli, const Options *options);

typedef struct {
    const Options *options;
    const Machine *machine;
    bool is_machine_guessed; // from nothing but an ending that many use
    BuildRequest request;
    const Build *build;   // with `--on-host`, it and then `machine` are the host's
    NamedValues settings; // those that are left for a simulator
} Job;

// Loads the machine and sets out the request, which the caller may then add to.
bool job_prepare(Cli *cli, const Options *options, Job *job);
bool job_build(Cli *cli, Job *job);

// Sets the registers that `--set` names.
bool job_apply_settings(Cli *cli, const Job *job, Sim *sim);

// The first input's file name, without its ending.
const char *job_name(Cli *cli, const Job *job);
