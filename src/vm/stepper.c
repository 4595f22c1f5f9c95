#include "vm/stepper.h"

enum { MOST_STEPS = 100000 }; // of one handler

bool stepper_open(Arena *arena, Diags *diags, const Abi *abi, const Program *program,
                  Stepper *stepper) {
    *stepper = (Stepper){
        abi, sim_new(arena, diags, abi->host, program, CLONE(arena, SimOptions, ENGINE_INTERP)),
        machine_find_register(abi->host, text_of("X")),
        machine_find_register(abi->host, text_of("Y")),
        machine_find_register(abi->host, text_of("S"))};
    return stepper->sim != NULL;
}

static const uint8_t *host_bytes(const Stepper *stepper) {
    return sim_cells(stepper->sim, stepper->abi->host->code)->data;
}

// A runtime has many copies of its dispatch. Each starts with `lda (iptr),y`, `iny` and `bmi`.
bool stepper_run_to_dispatch(const Stepper *stepper) {
    const uint8_t dispatch[] = {0xB1, (uint8_t)stepper->abi->iptr, 0xC8, 0x30};
    const uint8_t *bytes = host_bytes(stepper);
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        Stop stop = sim_run(stepper->sim, 1);
        if (stop.reason != STOP_STEP_LIMIT)
            return false;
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
