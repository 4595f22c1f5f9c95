// Call-frame information.
#include "object/dwarf/output.h"

enum { CIE_VERSION = 3, LONGEST_SHORT_ADVANCE = 63 };

static void put_instruction(DwarfOutput *d, int opcode, int64_t operand) {
    dwarf_number(d, FRAME, (uint64_t)opcode, 1);
    dwarf_leb(d, FRAME, operand);
}

static void close_entry(DwarfOutput *d, size_t start) {
    while (part_size(d, FRAME) % ADDRESS_BYTES)
        dwarf_number(d, FRAME, DW_CFA_nop, 1);
    dwarf_close_length(d, FRAME, start);
}

static void put_common_entry(DwarfOutput *d, const DebugRegisters *registers) {
    size_t start = dwarf_open_length(d, FRAME);
    dwarf_number(d, FRAME, UINT32_MAX, 4);
    dwarf_number(d, FRAME, CIE_VERSION, 1);
    dwarf_string(d, FRAME, ""); // no augmentation
    dwarf_leb(d, FRAME, 1);     // the units of code
    dwarf_leb(d, FRAME, 1);     // and of data
    dwarf_leb(d, FRAME, registers->traced.items[0]);
    EACH (number, registers->traced)
        put_instruction(d, DW_CFA_same_value, *number);
    close_entry(d, start);
}

static void put_advance(DwarfOutput *d, uint64_t cells) {
    if (cells > LONGEST_SHORT_ADVANCE) {
        dwarf_number(d, FRAME, DW_CFA_advance_loc4, 1);
        dwarf_number(d, FRAME, cells, 4);
    } else if (cells) {
        dwarf_number(d, FRAME, DW_CFA_advance_loc | cells, 1);
    }
}

static void put_save(DwarfOutput *d, int number, DebugSave save) {
    static const int opcodes[] = {[DEBUG_LOST] = DW_CFA_undefined,
                                  [DEBUG_UNCHANGED] = DW_CFA_same_value,
                                  [DEBUG_SAVED] = DW_CFA_offset_extended_sf};
    put_instruction(d, opcodes[save.fate], number);
    if (save.fate == DEBUG_SAVED)
        dwarf_leb(d, FRAME, save.frame_offset);
}

static void put_changes(DwarfOutput *d, const DebugRegisters *registers, const DebugFrame *before,
                        const DebugFrame *frame) {
    put_advance(d, frame->start - before->start);
    if (frame->base >= 0 && (frame->base != before->base || frame->offset != before->offset)) {
        put_instruction(d, DW_CFA_def_cfa_sf, frame->base);
        dwarf_leb(d, FRAME, frame->offset);
    }
    for (size_t i = 0; i < registers->traced.count; i++) {
        DebugSave old = before->saves ? before->saves[i] : (DebugSave){DEBUG_UNCHANGED};
        if (frame->saves[i].fate != old.fate || frame->saves[i].frame_offset != old.frame_offset)
            put_save(d, registers->traced.items[i], frame->saves[i]);
    }
}

void dwarf_put_frames(DwarfOutput *d, const DebugData *data) {
    const DebugRegisters *registers = NULL;
    DebugAddress common = {0};
    EACH (routine, data->routines) {
        if (!routine->registers)
            continue;
        if (routine->registers != registers) {
            common = dwarf_here(d, FRAME);
            put_common_entry(d, registers = routine->registers);
        }
        size_t start = dwarf_open_length(d, FRAME);
        dwarf_address(d, FRAME, common);
        dwarf_address(d, FRAME, routine->start);
        dwarf_number(d, FRAME, routine->size, ADDRESS_BYTES);
        EACH (frame, routine->frames)
            put_changes(d, registers,
                        frame > routine->frames.items ? frame - 1 : &(DebugFrame){.base = -1},
                        frame);
        close_entry(d, start);
    }
}
