// A browser runs no host code, so the simulator is told that there is no translator.
#include "sim/jit/jit.h"

Jit *jit_new(Sim *sim, const SimOptions *options) {
    (void)sim, (void)options;
    return NULL;
}

void jit_free(Jit *jit) {
    (void)jit;
}

void jit_run(Jit *jit, uint64_t until, uint64_t limit) {
    (void)jit, (void)until, (void)limit;
}

void jit_forget(Jit *jit) {
    (void)jit;
}
