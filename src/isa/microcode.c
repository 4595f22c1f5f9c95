#include "isa/microcode.h"

#include "isa/instruction.h"

uint64_t gathered_bits(uint64_t value, uint64_t mask) {
    uint64_t result = 0;
    for (int count = 0; mask; mask &= mask - 1, count++)
        result |= (uint64_t)((value & mask & -mask) != 0) << count;
    return result;
}

uint64_t microcode_word(const Microcode *microcode, uint64_t address) {
    uint64_t values[PART_UNUSED + 1] = {0};
    EACH (part, microcode->parts)
        values[part->kind] |= (address >> part->place & bit_mask(part->bits)) << part->low;
    const MicroRoutine *routine =
        microcode->by_opcode[gathered_bits(values[PART_OPCODE], microcode->opcode_mask)];
    const MicroVariant *variant = routine->variants.items;
    while ((address & variant->mask) != variant->value)
        variant++;
    return values[PART_STEP] < variant->steps.count
               ? micro_step_word(microcode, &variant->steps.items[values[PART_STEP]])
               : microcode->idle;
}

static void write_variant(Writer *out, const Microcode *microcode, const MicroVariant *variant,
                          bool is_first) {
    if (variant->mask || !is_first) {
        write_string(out, variant->mask ? "  when" : "  otherwise");
        EACH (part, microcode->parts)
            if (variant->mask >> part->place & 1)
                write_format(out, " %s%s", variant->value >> part->place & 1 ? "" : "!",
                             part->name);
        write_char(out, '\n');
    }
    EACH (step, variant->steps) {
        write_format(out, "    %2d  ", (int)(step - variant->steps.items));
        write_hex(out, micro_step_word(microcode, step), hex_digits(microcode->word_bits));
        EACH (signal, step->signals)
            write_format(out, "%s %s", signal == step->signals.items ? " " : "", (*signal)->name);
        write_char(out, '\n');
    }
}

static void write_routine(Writer *out, const Microcode *microcode, const MicroRoutine *routine) {
    EACH (variant, routine->variants)
        write_variant(out, microcode, variant, variant == routine->variants.items);
}

void microcode_write_table(Writer *out, const Machine *machine) {
    const Microcode *microcode = machine->microcode;
    const MicroRoutine *const *routines = microcode->by_opcode, *other = NULL;
    int digits = hex_digits(__builtin_popcountll(microcode->opcode_mask));
    for (uint64_t first = 0, last = 0; first < microcode->opcode_count; first = ++last) {
        while (last + 1 < microcode->opcode_count && routines[last + 1] == routines[first])
            last++;
        if (!routines[first]->form) {
            other = routines[first];
            continue;
        }
        write_hex(out, first, digits);
        if (last > first) {
            write_string(out, "..");
            write_hex(out, last, digits);
        }
        write_string(out, "  ");
        form_write_syntax(out, machine->dialects.items[0], routines[first]->form, 0);
        write_char(out, '\n');
        write_routine(out, microcode, routines[first]);
    }
    if (other) {
        write_string(out, "other opcodes\n");
        write_routine(out, microcode, other);
    }
}
