// The system calls under newlib. There is a console, and no files, clock or other processes.
#include <errno.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include "host.h"

static int refuse(int reason) {
    errno = reason;
    return -1;
}

int _isatty(int file) {
    return file >= STDIN_FILENO && file <= STDERR_FILENO;
}

int _write(int file, const void *bytes, size_t count) {
    if (file != STDOUT_FILENO && file != STDERR_FILENO)
        return refuse(EBADF);
    for (size_t i = 0; i < count; i++)
        __corewright_put(((const unsigned char *)bytes)[i]);
    return (int)count;
}

// Stops after a line, as a terminal does, so that a program can answer it.
int _read(int file, void *buffer, size_t size) {
    if (file != STDIN_FILENO)
        return refuse(EBADF);
    size_t count = 0;
    for (int byte = 0; count < size && byte != '\n' && (byte = __corewright_get()) >= 0;)
        ((char *)buffer)[count++] = (char)byte;
    return (int)count;
}

int _fstat(int file, struct stat *status) {
    *status = (struct stat){.st_mode = S_IFCHR};
    return _isatty(file) ? 0 : refuse(EBADF);
}

int _close(int file) {
    return _isatty(file) ? 0 : refuse(EBADF);
}

int _getpid(void) {
    return 1;
}

#define REFUSED(reason, Result, name, ...)                                                         \
    Result name(__VA_ARGS__) {                                                                     \
        return (Result)refuse(reason);                                                             \
    }

REFUSED(ESPIPE, off_t, _lseek, int file, off_t offset, int whence)
REFUSED(ENOENT, int, _open, const char *path, int flags, int mode)
REFUSED(ENOENT, int, _stat, const char *path, struct stat *status)
REFUSED(ENOENT, int, _link, const char *path, const char *new_path)
REFUSED(ENOENT, int, _unlink, const char *path)
REFUSED(ENOSYS, int, _mkdir, const char *path, mode_t mode)
REFUSED(ENOSYS, int, _fcntl, int file, int command, int argument)
REFUSED(ENOSYS, int, _gettimeofday, struct timeval *time, void *zone)
REFUSED(ENOSYS, clock_t, _times, struct tms *times)
