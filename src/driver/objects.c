#include "driver/objects.h"

#include "isa/relocation.h"
#include "object/dwarf.h"

static bool is_big_endian(const Machine *machine) {
    return machine->code->cells.order == ORDER_BIG;
}

ElfMachine elf_machine_of(Arena *arena, const Machine *machine) {
    ElfMachine facts = {machine->name,
                        machine->elf->machine,
                        machine->elf->flags,
                        machine->elf->ignored_flags,
                        is_big_endian(machine),
                        machine->pc ? machine->pc->var.initial : 0,
                        .code_memory = machine->code->cells.index};
    EACH (memory, machine->memories)
        PUSH(arena, facts.memories, (ElfMemory){(*memory)->cells.name, (*memory)->cells.bits});
    EACH (rule, machine->sections)
        PUSH(arena, facts.homes, (ElfHome){rule->name, rule->memory->cells.index});
    return facts;
}

bool machine_owns(const Machine *machine, ElfOwner owner) {
    return owner.name ? strcmp(owner.name, machine->name) == 0
                      : owner.number == machine->elf->machine;
}

static DwarfOptions dwarf_options(const Diags *diags, const Machine *machine,
                                  const BuildRequest *request, AsmInput input, const char *path) {
    return (DwarfOptions){diags->sources,         path,
                          request->debug_folder,  input.source != NULL,
                          is_big_endian(machine), machine->code->cells.index};
}

static bool is_taken(const Machine *machine, const Unit *unit, uint32_t number) {
    EACH (own, unit->relocations)
        if (own->type == number)
            return true;
    return machine->elf->relocations[number];
}

// The relocation for an address in debug data; 0 if no number is left for it.
static uint32_t address_relocation(Arena *arena, const Machine *machine, Unit *unit) {
    Patch patch = data_patch(arena, 8, is_big_endian(machine) ? ORDER_BIG : ORDER_LITTLE, 32);
    const Relocation *published = machine_find_relocation(machine, RELOCATION_PLAIN, &patch, 1);
    if (published)
        return published->number;
    uint32_t number = MAX_RELOCATION_NUMBER;
    while (number && is_taken(machine, unit, number))
        number--;
    PUSH(arena, unit->relocations, (OwnRelocation){number, patch_to_text(arena, &patch)});
    return number;
}

const Unit *make_unit(Arena *arena, Diags *diags, const Machine *machine,
                      const BuildRequest *request, AsmInput input, const char *path) {
    AsmOptions options = request->options;
    options.keeps_lines = request->debug_folder || request->goal != GOAL_UNITS; // for messages
    Unit *unit = assemble_unit(arena, diags, machine, input, &options);
    if (!unit)
        return NULL;
    unit->path = path;
    if (unit->symbols.count + unit->sections.count + DWARF_SECTIONS > MAX_UNIT_SYMBOLS) {
        diag_error(diags, (Span){0}, "`%s` has too many symbols; an object holds %d", path,
                   MAX_UNIT_SYMBOLS);
        return NULL;
    }
    if (!request->debug_folder)
        return unit;
    DwarfOptions dwarf = dwarf_options(diags, machine, request, input, path);
    dwarf.address_relocation = address_relocation(arena, machine, unit);
    if (!dwarf.address_relocation) {
        diag_error(diags, (Span){0}, "`%s` has no kind of relocation left for debug data", path);
        return NULL;
    }
    dwarf_add_to_unit(arena, &dwarf, unit);
    return unit;
}

void add_debug_data(Arena *arena, const Diags *diags, const Machine *machine,
                    const BuildRequest *request, AsmInput input, const char *path, Object *object) {
    DwarfOptions dwarf = dwarf_options(diags, machine, request, input, path);
    dwarf_add_to_object(arena, &dwarf, object);
}

LinkRequest link_request_for(Arena *arena, const Machine *machine, const BuildRequest *request) {
    const AsmOptions *options = &request->options;
    LinkRequest link = {.removes_unused = request->removes_unused,
                        .keeps_symbols = options->keeps_symbols,
                        .keeps_lines = options->keeps_lines,
                        .keeps_debug_data = request->keeps_debug_data};
    if (options->has_origin)
        PUSH(arena, link.addresses,
             (SectionAddress){machine->sections.items->name, options->origin});
    EACH (given, options->section_addresses)
        PUSH(arena, link.addresses, (SectionAddress){given->name, (uint64_t)given->value});
    return link;
}
