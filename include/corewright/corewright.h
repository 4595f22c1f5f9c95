/* libcorewright: a described machine inside your own program, for instance as the golden model of
 * a test bench. Build with `pkg-config --cflags --libs corewright`.
 *
 * A function that gives a bool gives false on failure. It has then changed nothing, and `cw_error`
 * says why. Nothing is printed. Strings that you pass are copied.
 *
 * Models share no state, and one thread at a time may use each. A callback must not use its own
 * model: it runs in the middle of an instruction.
 *
 * Later versions may add functions, but keep these and their types as they are. */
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
    CW_RUNNING = 0, /* it has done the steps, and can go on */
    CW_HALTED = 1,
    CW_FAULTED = 2 /* or has no program; `cw_error` says which */
} CwStatus;

/* An access of several cells is one call, unless the description maps them one by one. `offset` is
 * that of its first cell from the device's first address. What `read` gives is cut to the access's
 * width; `bits` is that of a store. Without `read` the cells are 0, and without `write` stores are
 * dropped. */
typedef struct {
    uint64_t (*read)(void *context, uint64_t offset);
    void (*write)(void *context, uint64_t offset, uint64_t value, unsigned bits);
    void *context;
} CwDevice;

/* The program's standard streams. Either function may be NULL; `get` gives -1 at the end. All
 * output has been put by the time that `get` is called, or `cw_step` returns. */
typedef struct {
    int (*get)(void *context);
    void (*put)(void *context, const char *bytes, size_t size);
    void *context;
} CwConsole;

/* Such as "0.1.0". */
const char *cw_version(void);

/* Never NULL: if the host runs out of memory, the library aborts. */
CwModel *cw_new(void);
void cw_free(CwModel *model); /* which may be NULL */

/* The messages of the last call that failed, as the command would show them; "" if none has. They
 * last until the next call fails. */
const char *cw_error(const CwModel *model);

/* ---- Setting up. The first two drop the program, so they come before it. */

/* `target` is a bundled machine's name, or the path of an .isa file. Drops the devices too. */
bool cw_describe(CwModel *model, const char *target);

/* Serves `count` addresses of a memory or a view, from `address` on. A NULL memory is the one that
 * holds the code. */
bool cw_attach(CwModel *model, const char *memory, uint64_t address, uint64_t count,
               CwDevice device);

void cw_set_console(CwModel *model, CwConsole console);

/* These put a program in a machine that is fresh from reset. A file is assembly, SSL, ELF or an
 * image, as its name and contents say. An empty source leaves the memories to `cw_write`. */
bool cw_assemble(CwModel *model, const char *source);
bool cw_load(CwModel *model, const char *path);

/* Puts registers, memories and counts back as they were when the program had just been loaded. */
bool cw_reset(CwModel *model);

/* ---- Running */

/* A step is an instruction, or the entry to an interrupt. After a halt or a fault nothing more is
 * done, and the status stays, until a reset or a new program. */
CwStatus cw_step(CwModel *model, uint64_t steps);

uint64_t cw_instructions(const CwModel *model);
uint64_t cw_cycles(const CwModel *model);
uint64_t cw_exit_status(const CwModel *model); /* after a halt */

/* ---- State, once there is a program. Names are the description's. */

bool cw_get(CwModel *model, const char *name, uint64_t *value); /* a register, flag or alias */
bool cw_set(CwModel *model, const char *name, uint64_t value);

/* The names of the registers and flags that are not hidden, for `index` from 0; NULL after the
 * last. They last as long as the machine. */
const char *cw_register_name(const CwModel *model, size_t index);

/* A label or a constant of the program. */
bool cw_symbol(CwModel *model, const char *name, uint64_t *value);

/* These bypass devices. A NULL memory is the one that holds the code. */
bool cw_read(CwModel *model, const char *memory, uint64_t address, uint64_t *cell);
bool cw_write(CwModel *model, const char *memory, uint64_t address, uint64_t cell);

/* The instruction that a program counter of `address` would reach, as assembly; "?" if there is
 * none. It lasts until the next such call. */
const char *cw_disassemble(CwModel *model, uint64_t address);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
