#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MAX_STREAM_BYTES = 256 << 20 }; // a device may never end

const char *file_identity(Arena *arena, const struct stat *status) {
    return arena_printf(arena, "%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

FileContents file_read_open(Arena *arena, int descriptor, const struct stat *status) {
    if (status->st_size > MAX_SOURCE_BYTES)
        return (FileContents){.problem = "it is larger than 1 GiB"};
    VEC(char) bytes = {0};
    RESERVE(arena, bytes, (size_t)status->st_size + 2); // room to see the end, and for a zero
    arena_will_fill(bytes.items, (size_t)status->st_size);
    for (ssize_t got = 1; got;) {
        if (bytes.count > MAX((size_t)status->st_size, MAX_STREAM_BYTES))
            return (FileContents){.problem = "it has not ended after 256 MiB"};
        RESERVE(arena, bytes, 2);
        got = read(descriptor, bytes.items + bytes.count,
                   MIN(bytes.capacity - bytes.count - 1, 1 << 24));
        if (got < 0)
            return (FileContents){.problem = strerror(errno)};
        bytes.count += (size_t)got;
    }
    bytes.items[bytes.count] = '\0';
    return (FileContents){bytes.items, bytes.count, NULL, file_identity(arena, status)};
}

FileContents file_read(Arena *arena, const char *path) {
    struct stat status = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return (FileContents){.problem = strerror(errno)};
    fstat(descriptor, &status);
    FileContents file = file_read_open(arena, descriptor, &status);
    close(descriptor);
    return file;
}
