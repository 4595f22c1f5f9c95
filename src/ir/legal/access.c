// Makes loads and stores of the widths and alignments that the machine allows.
#include "ir/legal/legalizer.h"

// The widest access that the machine allows at the start of what is left; 0 if there is none.
static int widest_piece(const Legalizer *l, int bits_left, int alignment) {
    int cell = l->module->cell_bits;
    int bits = l->traits->needs_alignment ? MIN(bits_left, alignment * cell) : bits_left;
    while (bits && !has_access(l, bits))
        bits -= cell;
    return bits;
}

// A machine that has no narrow accesses reaches a cell through the word that holds it.
typedef struct {
    SsaValue *address, *shift;
    SsaAccess access;
} Container;

static SsaValue *times(Legalizer *l, SsaValue *value, int factor) {
    return ssa_with_constant(l->b, IR_MUL, value, (uint64_t)factor);
}

static Container container_of(Legalizer *l, SsaValue *address, bool is_volatile) {
    uint64_t cells = (uint64_t)(l->word / l->module->cell_bits);
    SsaValue *place = ssa_with_constant(l->b, IR_AND, address, cells - 1);
    if (l->traits->is_big_endian)
        place = ssa_with_constant(l->b, IR_XOR, place, cells - 1);
    return (Container){ssa_with_constant(l->b, IR_AND, address, -cells),
                       times(l, place, l->module->cell_bits),
                       {l->word, .is_volatile = is_volatile, .alignment = (uint16_t)cells}};
}

static SsaValue *load_piece(Legalizer *l, SsaValue *address, SsaAccess piece) {
    if (has_access(l, piece.bits))
        return ssa_load(l->b, l->word, address, piece);
    Container c = container_of(l, address, piece.is_volatile);
    SsaValue *word = ssa_load(l->b, l->word, c.address, c.access);
    return extend_low_bits(l->b, ssa_binary(l->b, IR_LSHR, word, c.shift), piece.bits,
                           piece.is_signed);
}

static void store_piece(Legalizer *l, SsaValue *value, SsaValue *address, SsaAccess piece) {
    SsaBuilder *b = l->b;
    if (has_access(l, piece.bits)) {
        ssa_store(b, value, address, piece);
        return;
    }
    Container c = container_of(l, address, piece.is_volatile);
    SsaValue *word = ssa_load(b, l->word, c.address, c.access);
    SsaValue *change = ssa_binary(b, IR_XOR, ssa_binary(b, IR_LSHR, word, c.shift), value);
    change = ssa_binary(b, IR_SHL, extend_low_bits(b, change, piece.bits, false), c.shift);
    ssa_store(b, ssa_binary(b, IR_XOR, word, change), c.address, c.access);
}

static void cut_access(Legalizer *l, SsaValue *value) {
    SsaBuilder *b = l->b;
    SsaAccess whole = value->access;
    bool is_load = value->kind == SSA_LOAD;
    SsaValue *loaded = ssa_constant(b->function, l->word, 0);
    for (int done = 0, bits; done < whole.bits; done += bits) {
        int place = done / l->module->cell_bits | whole.alignment;
        bits = MAX(widest_piece(l, whole.bits - done, place & -place), l->module->cell_bits);
        int low = l->traits->is_big_endian ? whole.bits - done - bits : done;
        SsaValue *address = ssa_address_of(value);
        SsaAccess piece = access_part(l, whole, low, bits, &address);
        if (is_load)
            loaded = ssa_binary(b, IR_OR, loaded,
                                ssa_with_constant(b, IR_SHL, load_piece(l, address, piece), low));
        else
            store_piece(l, ssa_with_constant(b, IR_LSHR, value->operands[0], low), address, piece);
    }
    value->replacement = is_load ? loaded : NULL;
}

static void legalize_access(void *pass, SsaValue *value) {
    Legalizer *l = pass;
    // Without even a word's access there is nothing to build on, which the back end reports.
    if (ssa_is_access(value) && has_access(l, l->word) &&
        widest_piece(l, value->access.bits, value->access.alignment) != value->access.bits)
        cut_access(l, value);
    else
        ssa_append(l->b, value);
}

void legalize_accesses(Legalizer *l) {
    ssa_rewrite_values(l->b, legalize_access, l);
}
