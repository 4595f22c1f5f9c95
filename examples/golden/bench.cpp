// Runs tiny.sv beside its description, and stops at the first difference.
#include <corewright/corewright.h>

#include <cstdio>

#include "Vtiny.h"

static const char PROGRAM[] = "      lda #0\n"
                              "loop: add #16\n"
                              "      sta 0xF0\n"
                              "      jnz loop\n"
                              "      hlt\n";

static void note_store(void *stored, uint64_t, uint64_t value, unsigned) {
    *static_cast<int *>(stored) = static_cast<int>(value);
}

static uint64_t cell(CwModel *model, uint64_t address) {
    uint64_t value = 0;
    cw_read(model, nullptr, address, &value);
    return value;
}

static uint64_t reg(CwModel *model, const char *name) {
    uint64_t value = 0;
    cw_get(model, name, &value);
    return value;
}

static bool runs_alike(CwModel *model, int *stored) {
    Vtiny core;
    for (*stored = -1; cw_step(model, 1) == CW_RUNNING; *stored = -1) {
        int address = core.pc;
        core.opcode = cell(model, address);
        core.operand = cell(model, address + 1);
        core.clk = 0;
        core.eval();
        int written = core.stores ? core.a : -1;
        core.clk = 1;
        core.eval();
        if (core.a != reg(model, "A") || core.pc != reg(model, "PC") || written != *stored) {
            std::printf("instruction %d differs: `%s` at 0x%02X\n", int(cw_instructions(model)),
                        cw_disassemble(model, address), address);
            return false;
        }
    }
    std::printf("%d instructions agree\n", int(cw_instructions(model)));
    return true;
}

int main() {
    CwModel *model = cw_new();
    int stored;
    bool is_ready = cw_describe(model, "tiny.isa") &&
                    cw_attach(model, "ram", 0xF0, 1, {nullptr, note_store, &stored}) &&
                    cw_assemble(model, PROGRAM);
    bool agrees = is_ready && runs_alike(model, &stored);
    std::fputs(cw_error(model), stderr);
    cw_free(model);
    return !agrees;
}
