// The files that a command is to write for a program: choosing them, and writing them.
#pragma once

#include "cli/job.h"

typedef struct {
    const char *path;
    FileType type;
    bool is_by_product; // of `--all`: it gives way to an input, and may be left out
    size_t unit;        // of an object: which input it is of
} PlannedFile;

typedef struct {
    VEC(PlannedFile) files;
    const char *folder; // to make first; may be NULL
    Writer *log;        // left open by plan_write, for a run to fill
} Plan;

// Adds what one `-o` asks for. Without a path, the file goes beside the source.
bool plan_add_output(Cli *cli, const Job *job, const FileOptions *output, Plan *plan);

// Adds what `--all` asks for.
bool plan_add_by_products(Cli *cli, const Job *job, bool has_log, Plan *plan);

// Builds the job, keeping no more than the planned files need.
bool plan_build(Cli *cli, Job *job, const Plan *plan);

// Writes one image, in as many parts as the layout says. A stream's is called `stream_name`.
bool write_image_file(Cli *cli, const char *path, const char *stream_name, const Layout *layout,
                      const Space *space, const Image *image);

// Writes the files, but does not commit them.
bool plan_write(Cli *cli, const Job *job, Plan *plan);
