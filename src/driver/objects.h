// What ELF files, DWARF and the linker are told of a machine and a request.
#pragma once

#include "driver/build.h"
#include "link/units.h"
#include "object/elf.h"

ElfMachine elf_machine_of(Arena *arena, const Machine *machine);

// Whether an ELF file with that owner is meant for the machine.
bool machine_owns(const Machine *machine, ElfOwner owner);

// Assembles the source at `path`, with DWARF if the request asks for it. NULL after an error.
const Unit *make_unit(Arena *arena, Diags *diags, const Machine *machine,
                      const BuildRequest *request, AsmInput input, const char *path);

// Gives DWARF to an object that was assembled in one piece, starting with that input.
void add_debug_data(Arena *arena, const Diags *diags, const Machine *machine,
                    const BuildRequest *request, AsmInput input, const char *path, Object *object);

// A request without inputs.
LinkRequest link_request_for(Arena *arena, const Machine *machine, const BuildRequest *request);
