/* libcorewright: a described machine inside your own program, for instance as the golden model of
 * a test bench. Build with `pkg-config --cflags --libs corewright`.
 *
 * A function that gives a bool gives false on failure, and `cw_error` then says why. Nothing is
 * printed. Models share no state, and one thread at a time may use each. */
#ifndef COREWRIGHT_H
#define COREWRIGHT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct CwModel CwModel;

typedef enum {
    CW_RUNNING, /* it has done the steps, and can go on */
    CW_HALTED,
    CW_FAULTED /* or has no program; `cw_error` says which */
} CwStatus;

/* Either function may be NULL. `offset` counts from the device's first address. */
typedef struct {
    uint64_t (*read)(void *context, uint64_t offset);
    void (*write)(void *context, uint64_t offset, uint64_t value);
    void *context;
} CwDevice;

/* The program's standard streams. Either function may be NULL; `get` gives -1 at the end. */
typedef struct {
    int (*get)(void *context);
    void (*put)(void *context, const char *bytes, size_t size);
    void *context;
} CwConsole;

const char *cw_version(void);

CwModel *cw_new(void);
void cw_free(CwModel *model);

/* The messages of the last call that failed, as the command would show them. They last until the
 * next call fails. */
const char *cw_error(const CwModel *model);

/* ---- Setting up. The first two drop the program, so they come before it. */

/* `target` is a bundled machine's name, or the path of an .isa file. Drops the devices too. */
bool cw_describe(CwModel *model, const char *target);

/* Serves `count` addresses of a memory or a view, from `address` on. */
bool cw_attach(CwModel *model, const char *memory, uint64_t address, uint64_t count, CwDevice device);

void cw_set_console(CwModel *model, CwConsole console);

/* These put a program in a machine that is fresh from reset. A file is assembly, SSL, ELF or an
 * image, as its name and contents say. */
bool cw_assemble(CwModel *model, const char *source);
bool cw_load(CwModel *model, const char *path);

/* ---- Running */

CwStatus cw_step(CwModel *model, uint64_t instructions);
uint64_t cw_instructions(const CwModel *model);
uint64_t cw_cycles(const CwModel *model);
uint64_t cw_exit_status(const CwModel *model); /* after a halt */

/* ---- State. Names are the description's. A NULL memory is the one that holds the code. */

bool cw_get(CwModel *model, const char *name, uint64_t *value); /* a register, flag or alias */
bool cw_set(CwModel *model, const char *name, uint64_t value);
bool cw_symbol(CwModel *model, const char *name, uint64_t *value);

/* These bypass devices. */
bool cw_read(CwModel *model, const char *memory, uint64_t address, uint64_t *cell);
bool cw_write(CwModel *model, const char *memory, uint64_t address, uint64_t cell);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
