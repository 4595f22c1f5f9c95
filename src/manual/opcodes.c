#include "manual/opcodes.h"

#include "isa/instruction.h"

static FormUnit shared_word(const Machine *machine) {
    FormUnit word = {0, MIN(machine->shortest_form, IR_MAX_BITS / machine->code->cells.bits)};
    EACH (form, machine->forms) {
        FormUnit first = {0};
        form_next_unit(*form, &first);
        word.count = MIN(word.count, first.count);
    }
    return word;
}

// A bit belongs to the opcode if most instructions fix it; all the more if they differ in it,
// and above all if none has an operand there.
static size_t worth_of_bit(const Machine *machine, BitPlace place) {
    size_t counts[2] = {0}, all = machine->forms.count;
    EACH (form, machine->forms) {
        FormBit bit = form_bit(*form, place);
        counts[bit.value] += bit.role == BIT_IS_FIXED;
    }
    size_t fixed = counts[0] + counts[1];
    if (2 * fixed < all)
        return 0;
    return !counts[0] || !counts[1] ? fixed
           : fixed == all           ? all * 2 * MAX_OPCODE_BITS
                                    : all + fixed;
}

static uint64_t best_bits(const size_t *worth, int word_bits) {
    uint64_t chosen = 0;
    for (int round = 0; round < MAX_OPCODE_BITS; round++) {
        size_t most = 1;
        uint64_t best = 0;
        for (int i = 0; i < word_bits; i++)
            if (!(chosen >> i & 1) && worth[i] >= most) {
                most = worth[i];
                best = (uint64_t)1 << i;
            }
        chosen |= best;
    }
    return chosen;
}

static uint64_t best_run(const size_t *worth, int word_bits) {
    size_t most = 0;
    int best = 0;
    for (int low = 0; low + MAX_OPCODE_BITS <= word_bits; low++) {
        size_t sum = 0;
        for (int i = low; i < low + MAX_OPCODE_BITS; i++)
            sum += worth[i];
        best = sum >= most ? low : best;
        most = MAX(most, sum);
    }
    return bit_mask(MAX_OPCODE_BITS) << best;
}

// Nobody can read a map of bits from all over the word, so an opcode has at most two parts.
static void choose_bits(const Machine *machine, OpcodeMap *map) {
    int word_bits = map->word.count * machine->code->cells.bits;
    size_t worth[IR_MAX_BITS] = {0};
    for (int i = 0; i < word_bits; i++)
        worth[i] = word_bits <= MAX_OPCODE_BITS
                       ? 1
                       : worth_of_bit(machine, unit_bit_place(machine, map->word, i));
    uint64_t chosen = best_bits(worth, word_bits);
    if (__builtin_popcountll(chosen & ~(chosen << 1)) > 2)
        chosen = best_run(worth, word_bits);
    for (; chosen; chosen &= chosen - 1)
        map->positions[map->bits++] = __builtin_ctzll(chosen);
}

// The cells of a slot, and which of their bits the opcode settles.
typedef struct {
    uint64_t cells[MAX_FORM_CELLS], known[MAX_FORM_CELLS];
} Slot;

static Slot slot_of(const Machine *machine, const OpcodeMap *map, int opcode) {
    Slot slot = {0};
    for (int i = 0; i < map->bits; i++) {
        BitPlace place = unit_bit_place(machine, map->word, map->positions[i]);
        slot.known[place.cell] |= (uint64_t)1 << place.shift;
        slot.cells[place.cell] |= (uint64_t)(opcode >> i & 1) << place.shift;
    }
    return slot;
}

// False only if the opcode holds the whole operand, and it stands for nothing.
static bool field_may_fit(const Form *form, int field, const Slot *slot) {
    uint64_t stored = 0;
    EACH (piece, form->pieces) {
        uint64_t mask = bit_mask(piece->bits);
        if (piece->field != field)
            continue;
        if (~slot->known[piece->cell] >> piece->cell_shift & mask)
            return true;
        stored |= (slot->cells[piece->cell] >> piece->cell_shift & mask) << piece->field_shift;
    }
    const Field *operand = &form->fields.items[field];
    Wide value;
    return operand->type->anchor || field_recover(operand, stored, (Position){0}, &value);
}

// Whether the opcode alone shows that the cells are an instance of the form, or that they are not.
static bool is_settled(const Form *form, const Slot *slot) {
    for (int i = 0; i < form->length; i++)
        if (form->mask[i] & ~slot->known[i])
            return false;
    EACH (piece, form->pieces)
        if (form->condition &&
            ~slot->known[piece->cell] >> piece->cell_shift & bit_mask(piece->bits))
            return false;
    return true;
}

static bool matches(const Form *form, const Slot *slot) {
    return form_has_opcode(form, slot->cells, form->length) &&
           (!form->condition || form_matches(form, slot->cells, (Position){0}, &(Instruction){0}));
}

static bool has_slot(const Form *form, const Slot *slot) {
    for (int i = 0; i < form->length; i++)
        if ((form->fixed[i] ^ slot->cells[i]) & form->mask[i] & slot->known[i])
            return false;
    for (size_t i = 0; i < form->fields.count; i++)
        if (!field_may_fit(form, (int)i, slot))
            return false;
    EACH (other, form->carved)
        if (is_settled(*other, slot) && matches(*other, slot))
            return false;
    return !is_settled(form, slot) || matches(form, slot);
}

const OpcodeMap *opcode_map(Arena *arena, const Machine *machine) {
    OpcodeMap *map = NEW(arena, OpcodeMap);
    map->word = shared_word(machine);
    choose_bits(machine, map);
    for (int opcode = 0; opcode < 1 << map->bits; opcode++) {
        Slot slot = slot_of(machine, map, opcode);
        EACH (form, machine->forms)
            if (has_slot(*form, &slot))
                PUSH(arena, map->slots[opcode], *form);
        map->free_count += !map->slots[opcode].count;
    }
    return map;
}

void opcode_write_positions(Writer *out, const OpcodeMap *map, int low, int count) {
    for (int high = low + count - 1, end; high >= low; high = end - 1) {
        for (end = high; end > low && map->positions[end - 1] == map->positions[end] - 1;)
            end--;
        write_format(out, "%s%d", high < low + count - 1 ? ", " : "", map->positions[high]);
        if (end < high)
            write_format(out, ":%d", map->positions[end]);
    }
}

void opcode_write_free(Writer *out, const OpcodeMap *map) {
    const char *separator = "";
    for (int first = 0, end; first < 1 << map->bits; first = end + 1) {
        for (end = first; end < 1 << map->bits && !map->slots[end].count;)
            end++;
        if (end == first)
            continue;
        write_format(out, "%s0x%0*X", separator, hex_digits(map->bits), first);
        if (end - first > 1)
            write_format(out, "..0x%0*X", hex_digits(map->bits), end - 1);
        separator = ", ";
    }
}
