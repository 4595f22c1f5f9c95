#include "cli/host/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/host/input.h"
#include "cli/host/system.h"

typedef struct {
    int descriptor, error;
} Stream;

struct Output {
    Writer writer; // first, so that it leads to the whole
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

static bool claim_place(Cli *cli, const Output *output) {
    const char *input = input_at(cli, output->path);
    if (input && strcmp(input, output->path) == 0)
        return fail(cli, "will not write `%s`: it is an input", output->path);
    if (input)
        return fail(cli, "will not write `%s`: it is the same file as the input `%s`", output->path,
                    input);
    if (!output->destination)
        return true;
    if (map_get(&cli->destinations, text_of(output->destination)))
        return usage_error(cli, "two outputs would be written to `%s`", output->path);
    map_put(cli->arena, &cli->destinations, text_of(output->destination), output);
    return true;
}

Writer *output_open(Cli *cli, const char *path) {
    Output *output = CLONE(cli->arena, Output, .path = path);
    bool is_file = !is_stream(path);
    if (is_file && !(output->destination = resolve(cli->arena, path))) {
        cannot_write(cli, path, strerror(errno));
        return NULL;
    }
    if (!claim_place(cli, output))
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

// NULL for a standard stream.
static Output *output_of(Cli *cli, Writer *out) {
    return out == &cli->out || out == &cli->err ? NULL : (Output *)out;
}

void output_make_executable(Cli *cli, Writer *out) {
    const Output *output = output_of(cli, out);
    struct stat status;
    if (output && output->destination && fstat(output->stream.descriptor, &status) == 0)
        fchmod(output->stream.descriptor, (status.st_mode & 0777) | (status.st_mode & 0444) >> 2);
}

// Without a dot in it, Icarus would add an ending.
const char *output_path_for_child(Cli *cli, const Writer *out) {
    return arena_printf(cli->arena, "/dev/fd/./%d", ((const Stream *)out->context)->descriptor);
}

// Gives the file a hidden name, and closes it: all that can fail, short of the renaming.
static void finish_file(Cli *cli, Output *output) {
    Stream *stream = &output->stream;
    if (stream->descriptor < 0 || stream->error)
        return;
    if (output->destination && !output->temporary) {
        const char *name = temporary_name(cli, output);
        const char *self = arena_printf(cli->arena, "/proc/self/fd/%d", stream->descriptor);
        if (linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0)
            output->temporary = name;
        else
            stream->error = errno;
    }
    if (close(stream->descriptor) != 0)
        stream->error = errno;
    stream->descriptor = -1;
}

void output_close(Cli *cli, Writer *out) {
    enum { MOST_KEPT_OPEN = 200 }; // a process may have as few as 256 files open
    writer_flush(out);
    Output *output = output_of(cli, out);
    if (!output)
        return;
    output->is_complete = true;
    if (cli->outputs.count > MOST_KEPT_OPEN)
        finish_file(cli, output);
}

bool output_save(Cli *cli, const char *path, Text contents) {
    Writer *out = output_open(cli, path);
    if (!out)
        return false;
    write_text(out, contents);
    output_close(cli, out);
    return true;
}

static bool is_marked(const char *text) {
    static const char mark[] = "Corewright wrote this";
    return memmem(text, strcspn(text, "\n"), mark, strlen(mark));
}

bool output_save_in(Cli *cli, const char *folder, const char *name, const char *text) {
    const char *path = path_in(cli->arena, folder, name);
    const char *old = is_marked(text) ? peek_at_file(cli->arena, path) : "";
    if (*old && !is_marked(old))
        return fail(
            cli, "will not replace `%s`, which Corewright did not write; give `-o` another folder",
            path);
    return output_save(cli, path, text_of(text));
}

static bool put_in_place(Cli *cli) {
    EACH (item, cli->outputs) {
        Output *output = *item;
        if (output->is_complete)
            finish_file(cli, output);
        if (output->is_complete && output->stream.error)
            return cannot_write(cli, output->path, stream_problem(&output->writer));
    }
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

// Signals wait, so that Ctrl-C cannot leave some files old and some new.
bool outputs_commit(Cli *cli) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool is_done = put_in_place(cli);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return is_done;
}

void outputs_discard(Cli *cli) {
    EACH (output, cli->outputs) {
        if ((*output)->stream.descriptor >= 0)
            close((*output)->stream.descriptor);
        if ((*output)->temporary)
            unlink((*output)->temporary);
    }
    cli->outputs.count = 0;
    while (cli->new_folders.count)
        rmdir(cli->new_folders.items[--cli->new_folders.count]); // which spares one with files
}

bool make_folders(Arena *arena, const char *path, Strings *made) {
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        const char *part = text_copy(arena, text_between(path, end));
        if (mkdir(part, 0777) == 0)
            PUSH(arena, *made, part);
        else if (errno != EEXIST && !is_folder(part))
            return false;
    }
    errno = ENOTDIR;
    return !*path || is_folder(path);
}

bool output_folder(Cli *cli, const char *path) {
    if (strcmp(path, "-") == 0)
        return usage_error(cli, "this writes several files, so `-o` names a folder, and not `-`");
    return make_folders(cli->arena, path, &cli->new_folders) ||
           fail(cli, "cannot make the folder `%s`: %s", path, strerror(errno));
}

bool outputs_save_all(Cli *cli, const char *folder, const GeneratedFiles *files) {
    if (!output_folder(cli, folder))
        return false;
    EACH (file, *files)
        if (!output_save_in(cli, folder, file->name, file->text))
            return false;
    return outputs_commit(cli);
}

Writer *spool_open(Cli *cli) {
    char *path = temporary_pattern(cli->arena);
    int descriptor = mkstemp(path);
    if (descriptor < 0) {
        fail(cli, "cannot make a temporary file in `%s`: %s", path_beside(cli->arena, path, ""),
             strerror(errno));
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
