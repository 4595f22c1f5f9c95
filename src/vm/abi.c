#include "vm/abi.h"

typedef struct {
    Diags *diags;
    const Machine *machine;
} Finder;

static uint32_t find_constant(const Finder *f, const char *name) {
    EACH (constant, f->machine->hosting->constants) {
        if (strcmp(constant->name, name) != 0)
            continue;
        if (constant->value < 0 || constant->value > MEMORY_BYTES)
            diag_error(f->diags, f->machine->span, "`%s` must be 0..0x10000", name);
        return (uint32_t)constant->value;
    }
    diag_error(f->diags, f->machine->span, "a virtual machine needs the constant `%s`", name);
    return 0;
}

static uint32_t find_variable(const Finder *f, const char *name, int bits) {
    EACH (variable, f->machine->variables)
        if (strcmp(variable->name, name) == 0 && variable->bits == bits)
            return (uint32_t)variable->address;
    diag_error(f->diags, f->machine->span, "a virtual machine needs `variable %s: %d`", name, bits);
    return 0;
}

static Area find_area(Arena *arena, const Finder *f, const char *name) {
    return (Area){name, find_constant(f, name), find_constant(f, text_join(arena, name, "_SIZE"))};
}

static void check_areas(Diags *diags, const Abi *abi) {
    Span at = abi->machine->span;
    Area stack = abi->zero_page;
    if (stack.start + stack.size > PAGE || abi->temporaries + TEMPORARY_BYTES > PAGE)
        diag_error(diags, at, "`ZPSTACK` and `ZPTEMP` must lie in the zero page");
    else if (abi->rstack_top < stack.start)
        diag_error(diags, at, "the variables take %u bytes, but `ZPSTACK_SIZE` is %u",
                   stack.start + stack.size - abi->rstack_top, stack.size);
    else if (area_holds(stack, abi->temporaries) ||
             area_holds(stack, abi->temporaries + TEMPORARY_BYTES - 1))
        diag_error(diags, at, "the %d bytes at `ZPTEMP` overlap `ZPSTACK`", TEMPORARY_BYTES);
    if (abi->runtime.start % PAGE || abi->runtime.start < STACK_PAGE + PAGE)
        diag_error(diags, at, "`ACHERON` must start a page above the stack's, but is 0x%X",
                   abi->runtime.start);
}

static void add_form(Diags *diags, Abi *abi, const Form *form) {
    for (int byte = 0; byte < BYTE_VALUES; byte++) {
        if (!form_has_opcode(form, &(uint64_t){(uint64_t)byte}, 1))
            continue;
        if (abi->forms[byte] || byte >= abi->opcode_room) {
            diag_error(diags, form->span,
                       "the runtime tells instructions apart by a first byte below %d, and this "
                       "one has none of its own",
                       abi->opcode_room);
            return;
        }
        abi->forms[byte] = form;
        abi->opcode_count = MAX(abi->opcode_count, byte + 1);
    }
    if (!form->semantics && !form->handler.fast.offset)
        diag_error(diags, form->span, "this has neither semantics nor a handler");
}

static bool suits_host(const Machine *machine) {
    const IrArray *cells = &machine->code->cells;
    return machine->hosting->machine->memories.count + 2 <= MAX_MEMORIES && // see guard.h
           machine->pc && machine->pc_bits == 16 && cells->bits == 8 &&
           cells->count == MEMORY_BYTES && cells->order == ORDER_LITTLE &&
           machine_find_register(machine, text_of("S")) &&
           machine_find_register(machine->hosting->machine, text_of("X")) &&
           machine_find_register(machine->hosting->machine, text_of("Y")) &&
           machine_find_register(machine->hosting->machine, text_of("S"));
}

const Abi *abi_of(Arena *arena, Diags *diags, const Machine *machine) {
    if (!machine->hosting) {
        diag_error(diags, (Span){0}, "`%s` is no virtual machine: its description has no `host`",
                   machine->name);
        return NULL;
    }
    if (!suits_host(machine)) {
        diag_error(diags, machine->hosting->span,
                   "a runtime needs a 6502 for its host, and a machine with the same memory, a "
                   "program counter of 16 bits and the register `S`");
        return NULL;
    }
    size_t earlier_errors = diags->errors;
    const Finder *f = &(Finder){diags, machine};
    Abi *abi = CLONE(arena, Abi, machine, machine->hosting->machine,
                     machine_find_register(machine, text_of("S")),
                     .opcode_room = machine->prefix ? BYTE_VALUES / 2 : BYTE_VALUES);
    abi->rptr = find_variable(f, "rptr", 8);
    abi->pptr = find_variable(f, "pptr", 8);
    abi->cstack = find_variable(f, "cstack", 8);
    abi->iptr = find_variable(f, "iptr", 16);
    abi->iptr_offset = find_variable(f, "iptr_offset", 8);
    abi->temporaries = find_constant(f, "ZPTEMP");
    abi->rstack_top = find_constant(f, "rstackTop");
    abi->zero_page = find_area(arena, f, "ZPSTACK");
    abi->runtime = find_area(arena, f, "ACHERON");
    abi->translated = find_area(arena, f, "TRANSLATED");
    if (diags->errors == earlier_errors)
        check_areas(diags, abi);
    EACH (form, machine->forms)
        if (!(*form)->plain)
            add_form(diags, abi, *form);
    return diags->errors == earlier_errors ? abi : NULL;
}
