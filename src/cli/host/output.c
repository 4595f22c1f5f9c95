#include "cli/host/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/host/input.h"

typedef struct {
    int descriptor, error;
} Stream;

struct Output {
    Writer writer;
    Stream stream;
    const char *path;        // as the user gave it
    const char *destination; // with no links in it; NULL if it is written straight through
    const char *temporary;   // NULL while the file has no name
    bool is_complete;
};

static bool drain_to_stream(void *context, const char *bytes, size_t size) {
    Stream *stream = context;
    while (size && !stream->error) {
        ssize_t written = write(stream->descriptor, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno != EINTR) {
            stream->error = errno;
        }
    }
    return !stream->error;
}

Writer stream_writer(Arena *arena, int descriptor) {
    return writer_streaming(arena, drain_to_stream, CLONE(arena, Stream, descriptor));
}

const char *stream_problem(const Writer *out) {
    return strerror(((const Stream *)out->context)->error);
}

static bool is_open_as(const char *path, int descriptor) {
    struct stat named, opened;
    return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
           is_same_file(&named, &opened);
}

static bool is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || is_open_as(path, STDOUT_FILENO);
}

static bool is_special(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

bool is_stream(const char *path) {
    return is_standard_output(path) || is_open_as(path, STDERR_FILENO) || is_special(path);
}

static bool cannot_write(Cli *cli, const char *path, const char *problem) {
    return fail(cli, "cannot write `%s`: %s", path, problem);
}

// The file that writing to `path` would reach, even if it does not exist yet. NULL sets errno.
static const char *resolve(Arena *arena, const char *path) {
    enum { MOST_LINKS = 40 };
    char text[PATH_MAX];
    for (int links = 0; links < MOST_LINKS; links++) {
        ssize_t length = readlink(path, text, sizeof text);
        if (length < 0)
            return realpath(path_beside(arena, path, "."), text)
                       ? path_in(arena, text, path_file_name(path))
                       : NULL;
        path = path_beside(arena, path, text_copy(arena, (Text){text, (size_t)length}));
    }
    errno = ELOOP;
    return NULL;
}

static const char *temporary_name(Cli *cli, const Output *output) {
    const char *name =
        arena_printf(cli->arena, ".corewright-%d-%p", (int)getpid(), (const void *)output);
    return path_beside(cli->arena, output->destination, name);
}

// A file without a name vanishes however the process ends. Not every file system has them.
static int create_file(Cli *cli, Output *output) {
    struct stat old;
    bool exists = stat(output->destination, &old) == 0;
    if (exists && access(output->destination, W_OK) != 0)
        return -1;
    int descriptor = -1;
    if (is_folder("/proc/self/fd"))
        descriptor =
            open(path_beside(cli->arena, output->destination, "."), O_TMPFILE | O_WRONLY, 0666);
    if (descriptor < 0) {
        output->temporary = temporary_name(cli, output);
        descriptor = open(output->temporary, O_CREAT | O_EXCL | O_WRONLY, 0666);
    }
    if (descriptor >= 0 && exists)
        fchmod(descriptor, old.st_mode & 0777);
    return descriptor;
}

static Output *add_output(Cli *cli, Output *output, int descriptor) {
    output->stream.descriptor = descriptor;
    output->writer = writer_streaming(cli->arena, drain_to_stream, &output->stream);
    PUSH(cli->arena, cli->outputs, output);
    return output;
}

static bool is_free_to_write(Cli *cli, const Output *output) {
    const char *input = input_at(cli, output->path);
    if (input && strcmp(input, output->path) == 0)
        return fail(cli, "will not write `%s`: it is an input", output->path);
    if (input)
        return fail(cli, "will not write `%s`: it is the same file as the input `%s`", output->path,
                    input);
    EACH (other, cli->outputs)
        if (output->destination && (*other)->destination &&
            strcmp(output->destination, (*other)->destination) == 0)
            return usage_error(cli, "two outputs would be written to `%s`", output->path);
    return true;
}

Writer *output_open(Cli *cli, const char *path) {
    Output *output = CLONE(cli->arena, Output, .path = path);
    bool is_file = !is_stream(path);
    if (is_file && !(output->destination = resolve(cli->arena, path))) {
        cannot_write(cli, path, strerror(errno));
        return NULL;
    }
    if (!is_free_to_write(cli, output))
        return NULL;
    if (is_standard_output(path))
        return &cli->out;
    if (is_open_as(path, STDERR_FILENO))
        return &cli->err;
    int descriptor = is_file ? create_file(cli, output) : open(path, O_WRONLY);
    if (descriptor < 0) {
        cannot_write(cli, path, strerror(errno));
        return NULL;
    }
    return &add_output(cli, output, descriptor)->writer;
}

void output_make_executable(Cli *cli, const Writer *out) {
    struct stat status;
    EACH (output, cli->outputs)
        if (&(*output)->writer == out && (*output)->destination &&
            fstat((*output)->stream.descriptor, &status) == 0)
            fchmod((*output)->stream.descriptor,
                   (status.st_mode & 0777) | (status.st_mode & 0444) >> 2);
}

// Without a dot in it, Icarus would add an ending.
const char *output_path_for_child(Cli *cli, const Writer *out) {
    return arena_printf(cli->arena, "/dev/fd/./%d", ((const Stream *)out->context)->descriptor);
}

void output_close(Cli *cli, Writer *out) {
    writer_flush(out);
    EACH (output, cli->outputs)
        (*output)->is_complete |= &(*output)->writer == out;
}

// All that can fail, short of the renaming itself.
static bool finish_file(Cli *cli, Output *output) {
    if (output->stream.error)
        return cannot_write(cli, output->path, stream_problem(&output->writer));
    if (output->destination && !output->temporary) {
        const char *name = temporary_name(cli, output);
        const char *self = arena_printf(cli->arena, "/proc/self/fd/%d", output->stream.descriptor);
        if (linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
            return cannot_write(cli, output->path, strerror(errno));
        output->temporary = name;
    }
    int descriptor = output->stream.descriptor;
    output->stream.descriptor = -1;
    return close(descriptor) == 0 || cannot_write(cli, output->path, strerror(errno));
}

bool outputs_commit(Cli *cli) {
    EACH (output, cli->outputs)
        if ((*output)->is_complete && !finish_file(cli, *output))
            return false;
    EACH (item, cli->outputs) {
        Output *output = *item;
        if (!output->is_complete)
            continue;
        if (output->temporary && rename(output->temporary, output->destination) != 0)
            return cannot_write(cli, output->path, strerror(errno));
        output->temporary = NULL;
        output->is_complete = false;
    }
    return true;
}

void outputs_discard(Cli *cli) {
    EACH (output, cli->outputs) {
        if ((*output)->stream.descriptor >= 0)
            close((*output)->stream.descriptor);
        if ((*output)->temporary)
            unlink((*output)->temporary);
    }
    cli->outputs.count = 0;
}

bool make_folder(Cli *cli, const char *path) {
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        const char *part = text_copy(cli->arena, text_between(path, end));
        if (!is_folder(part) && mkdir(part, 0777) != 0 && !is_folder(part))
            return fail(cli, "cannot make the folder `%s`: %s", part, strerror(errno));
    }
    return true;
}

Writer *spool_open(Cli *cli) {
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : P_tmpdir;
    char *path = arena_printf(cli->arena, "%s/corewright-XXXXXX", folder);
    int descriptor = mkstemp(path);
    if (descriptor < 0) {
        fail(cli, "cannot make a temporary file in `%s`: %s", folder, strerror(errno));
        return NULL;
    }
    unlink(path);
    return &add_output(cli, NEW(cli->arena, Output), descriptor)->writer;
}

bool spool_copy(Cli *cli, Writer *spool, Writer *out) {
    enum { CHUNK = 1 << 15 };
    if (!writer_flush(spool))
        return fail(cli, "cannot write a temporary file: %s", stream_problem(spool));
    const Stream *stream = spool->context;
    for (uint64_t at = 0; at < spool->drained; at += CHUNK) {
        size_t size = MIN(spool->drained - at, CHUNK);
        if (pread(stream->descriptor, writer_claim(out, size), size, (off_t)at) != (ssize_t)size)
            return fail(cli, "cannot read a temporary file: %s", strerror(errno));
    }
    return true;
}
