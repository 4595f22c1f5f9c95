// The first values of data.
#include "ir/cells/packer.h"

// A relocation can neither scale an address nor share it out among cells.
static bool fits_an_image(const Packer *p, const SsaDatum *datum) {
    return !datum->symbol ||
           (is_code(datum->symbol) && datum->bits == p->packing.cell_bits &&
            datum->bits == 8 * p->bytes && datum->offset % (uint64_t)p->bytes == 0);
}

static void store_pointer(Packer *p, SsaBuilder *b, SsaSymbol *holder, const SsaDatum *datum) {
    if (!b->function) {
        p->module->initializer = ssa_symbol(p->module, "store_pointers", SSA_PRIVATE);
        b->function = ssa_define_function(p->module, p->module->initializer);
        b->block = ssa_new_block(b->function);
    }
    b->span = holder->span;
    ssa_store(b, ssa_address(b->function, datum->bits, datum->symbol, (int64_t)datum->value),
              ssa_address(b->function, p->pointer_bits, holder, (int64_t)datum->offset),
              (SsaAccess){datum->bits, .alignment = 1});
    holder->data->is_constant = false;
}

void store_pointers_at_start(Packer *p) {
    SsaBuilder b = {0};
    for (size_t i = 0; i < p->module->symbols.count; i++) {
        SsaSymbol *symbol = p->module->symbols.items[i];
        if (!symbol->data)
            continue;
        size_t kept = 0;
        EACH (datum, symbol->data->initial)
            if (fits_an_image(p, datum))
                symbol->data->initial.items[kept++] = *datum;
            else
                store_pointer(p, &b, symbol, datum);
        symbol->data->initial.count = kept;
    }
    if (b.function)
        ssa_return(&b, NULL);
}

static void add_byte(const Packer *p, SsaData *packed, uint64_t offset, uint64_t byte) {
    uint64_t cell = offset >> p->packing.shift;
    if (!byte)
        return;
    if (!packed->initial.count || LAST(packed->initial).offset != cell)
        PUSH(p->module->arena, packed->initial, (SsaDatum){cell, .bits = p->packing.cell_bits});
    LAST(packed->initial).value |= byte << 8 * (offset % (uint64_t)p->bytes);
}

void pack_data(Packer *p, SsaData *data) {
    SsaData packed = {cells_holding(p, data->size), alignment_in_cells(p, data->alignment),
                      data->is_constant};
    EACH (datum, data->initial) {
        if (datum->symbol)
            PUSH(p->module->arena, packed.initial,
                 (SsaDatum){datum->offset >> p->packing.shift, datum->value, datum->symbol,
                            datum->bits});
        for (int low = 0; low < datum->bits && !datum->symbol; low += 8)
            add_byte(p, &packed, datum->offset + (uint64_t)low / 8, datum->value >> low & 0xff);
    }
    *data = packed;
}
