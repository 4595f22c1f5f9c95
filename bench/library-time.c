// Times the library's calls as a test bench makes them, and prints `WHAT: NANOSECONDS` for each.
#include <corewright/corewright.h>
#include <stdio.h>
#include <time.h>

enum { CALLS = 3000000, PORT = 0xD000, LOOP_STEPS = 3 };

static void count_store(void *stores, uint64_t offset, uint64_t value, unsigned bits) {
    (void)offset, (void)value, (void)bits;
    ++*(long *)stores;
}

static void report(const char *what) {
    static clock_t last;
    clock_t now = clock();
    if (what)
        printf("%s: %f\n", what, (double)(now - last) / CLOCKS_PER_SEC * 1e9 / CALLS);
    last = now;
}

int main(void) {
    CwModel *model = cw_new();
    long stores = 0;
    uint64_t x = 0, cell = 0;
    bool is_right = cw_describe(model, "6502") &&
                    cw_attach(model, "ram", PORT, 1, (CwDevice){NULL, count_store, &stores}) &&
                    cw_assemble(model, "again: inx\n stx $D000\n jmp again\n");
    report(NULL);
    for (int i = 0; i < CALLS; i++)
        is_right &= cw_step(model, 1) == CW_RUNNING;
    report("`cw_step` by one instruction");
    for (int i = 0; i < CALLS; i++)
        is_right &= cw_get(model, "X", &x);
    report("`cw_get`");
    for (int i = 0; i < CALLS; i++)
        is_right &= cw_write(model, NULL, 0x80, i & 0xFF) && cw_read(model, NULL, 0x80, &cell);
    report("`cw_write` and `cw_read`");
    is_right &= cw_step(model, (uint64_t)LOOP_STEPS * CALLS) == CW_RUNNING;
    report("A loop that stores to an attached device");
    is_right &= x == CALLS / LOOP_STEPS % 256 && cell == (CALLS - 1) % 256 &&
                stores == CALLS + CALLS / LOOP_STEPS;
    cw_free(model);
    return !is_right;
}
