#include "vm/stepper.h"

bool stepper_open(Arena *arena, Diags *diags, const Abi *abi, const Program *program, Engine engine,
                  Stepper *stepper) {
    *stepper =
        (Stepper){abi, sim_new(arena, diags, abi->host, program, CLONE(arena, SimOptions, engine)),
                  machine_find_register(abi->host, text_of("X")),
                  machine_find_register(abi->host, text_of("Y")),
                  machine_find_register(abi->host, text_of("S"))};
    return stepper->sim != NULL;
}

static const uint8_t *host_bytes(const Stepper *stepper) {
    return sim_cells(stepper->sim, stepper->abi->host->code)->data;
}

static uint32_t word_in_zero_page(const uint8_t *bytes, uint64_t address) {
    return bytes[address % PAGE] + PAGE * bytes[(address + 1) % PAGE];
}

// Of the host instruction at `address`, which is about to run. Fetching bytecode does not count.
static void note_data(const Stepper *stepper, const uint8_t *bytes, uint64_t address) {
    enum { MODE_BITS = 0x1F, JMP = 0x4C, JMP_INDIRECT = 0x6C, LDX_INDEXED = 0xBE };
    uint8_t opcode = bytes[address], low = bytes[(address + 1) % MEMORY_BYTES];
    uint64_t data = low + PAGE * bytes[(address + 2) % MEMORY_BYTES];
    switch (opcode & MODE_BITS) {
    case 0x01: // (zp,x)
        data = word_in_zero_page(bytes, low + sim_register(stepper->sim, stepper->x));
        break;
    case 0x11: // (zp),y
        if (low == stepper->abi->iptr)
            return;
        data = word_in_zero_page(bytes, low) + sim_register(stepper->sim, stepper->y);
        break;
    case 0x0C: // absolute
    case 0x0D:
    case 0x0E:
        if (opcode == JMP || opcode == JMP_INDIRECT)
            return;
        break;
    case 0x19: // absolute,y
        data += sim_register(stepper->sim, stepper->y);
        break;
    case 0x1C: // absolute,x
    case 0x1D:
    case 0x1E:
        data += sim_register(stepper->sim, opcode == LDX_INDEXED ? stepper->y : stepper->x);
        break;
    default: return;
    }
    stepper->touched[data % MEMORY_BYTES] = true;
}

// A runtime has many copies of its dispatch. Each starts with `lda (iptr),y`, `iny` and `bmi`.
bool stepper_run_to_dispatch(const Stepper *stepper, uint64_t *steps) {
    const uint8_t dispatch[] = {0xB1, (uint8_t)stepper->abi->iptr, 0xC8, 0x30};
    const uint8_t *bytes = host_bytes(stepper);
    while (*steps) {
        --*steps;
        Stop stop = sim_run(stepper->sim, 1);
        if (stop.reason != STOP_STEP_LIMIT)
            return false;
        if (stepper->touched)
            note_data(stepper, bytes, stop.address);
        if (area_holds(stepper->abi->runtime, stop.address) &&
            stop.address + sizeof dispatch <= MEMORY_BYTES &&
            memcmp(bytes + stop.address, dispatch, sizeof dispatch) == 0)
            return true;
    }
    return false;
}

uint32_t stepper_bytecode_address(const Stepper *stepper) {
    const uint8_t *pointer = host_bytes(stepper) + stepper->abi->iptr;
    return (uint32_t)(pointer[0] + PAGE * pointer[1] + sim_register(stepper->sim, stepper->y)) %
           MEMORY_BYTES;
}
