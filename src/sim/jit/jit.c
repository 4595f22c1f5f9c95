#include "sim/jit/jit.h"

// No host has a translator yet.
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
