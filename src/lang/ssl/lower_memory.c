// How SSL's words, characters and pointers lie in a machine's cells.
#include "lang/ssl/lower.h"

static int bits_of(SslType type) {
    return type.is_char && !type.stars ? SSL_CHAR_BITS : SSL_WORD_BITS;
}

uint64_t ssl_cells(const SslLowering *l, SslType type) {
    return (uint64_t)((bits_of(type) + l->module->cell_bits - 1) / l->module->cell_bits);
}

SsaAccess ssl_access(const SslLowering *l, SslType type) {
    int cells = (int)ssl_cells(l, type);
    return (SsaAccess){cells * l->module->cell_bits, .alignment = (uint16_t)(cells & -cells)};
}

SsaSlot *ssl_new_slot(SslLowering *l, SslType type, uint64_t count) {
    return ssa_new_slot(l->b.function, count * ssl_cells(l, type), ssl_access(l, type).alignment);
}

SsaData *ssl_new_data(SslLowering *l, SslType type, uint64_t count) {
    return CLONE(l->module->arena, SsaData, count * ssl_cells(l, type),
                 ssl_access(l, type).alignment);
}

void ssl_preset(SslLowering *l, SsaData *data, SslType type, uint64_t index, uint64_t value) {
    SsaDatum datum = {index * ssl_cells(l, type), value & bit_mask(bits_of(type)),
                      .bits = ssl_access(l, type).bits};
    if (datum.value)
        PUSH(l->module->arena, data->initial, datum);
}

static SsaValue *address_of(SslLowering *l, const SslSymbol *symbol) {
    int bits = l->module->address_bits;
    return symbol->slot ? ssa_slot_address(l->b.function, bits, symbol->slot, 0)
                        : ssa_address(l->b.function, bits, symbol->symbol, 0);
}

SslPlace ssl_place_of(SslLowering *l, const SslSymbol *symbol) {
    if (!symbol->declaration)
        return (SslPlace){0};
    return (SslPlace){address_of(l, symbol), symbol->declaration->type};
}

SslPlace ssl_element(SslLowering *l, SslPlace first, SsaValue *index) {
    if (!first.address)
        return first;
    SsaValue *wide = ssa_resize(&l->b, index, l->module->address_bits, false);
    SsaValue *offset = ssa_with_constant(&l->b, IR_MUL, wide, ssl_cells(l, first.type));
    return (SslPlace){ssa_binary(&l->b, IR_ADD, offset, first.address), first.type};
}

SslPlace ssl_pointee(SslLowering *l, SslValue pointer) {
    SslType type = pointer.type;
    return (SslPlace){ssa_resize(&l->b, pointer.word, l->module->address_bits, false),
                      type.stars ? (SslType){type.is_char, type.stars - 1} : SSL_WORD};
}

SslValue ssl_pointer_to(SslLowering *l, SslPlace place) {
    if (!place.address)
        return (SslValue){ssl_number(l, 0)};
    return (SslValue){ssa_resize(&l->b, place.address, SSL_WORD_BITS, false),
                      {place.type.is_char, place.type.stars + 1}};
}

SslValue ssl_string(SslLowering *l, const SslToken *string) {
    const SslType character = {.is_char = true};
    Text bytes = string->text;
    SsaSymbol *symbol = map_get(&l->strings, bytes);
    if (!symbol) {
        symbol = ssa_symbol(l->module, "string", SSA_PRIVATE);
        symbol->span = string->span;
        symbol->data = ssl_new_data(l, character, bytes.length + 1);
        for (size_t i = 0; i < bytes.length; i++)
            ssl_preset(l, symbol->data, character, i, (unsigned char)bytes.start[i]);
        map_put(l->arena, &l->strings, bytes, symbol);
    }
    return ssl_pointer_to(l, (SslPlace){address_of(l, &(SslSymbol){.symbol = symbol}), character});
}

SslValue ssl_load(SslLowering *l, SslPlace place) {
    if (!place.address)
        return (SslValue){ssl_number(l, 0)};
    SsaAccess access = ssl_access(l, place.type);
    SsaValue *loaded = ssa_load(&l->b, MAX(access.bits, SSL_WORD_BITS), place.address, access);
    return (SslValue){ssa_resize(&l->b, loaded, SSL_WORD_BITS, false), place.type};
}

void ssl_store(SslLowering *l, SslPlace place, SsaValue *word) {
    if (!place.address)
        return;
    SsaAccess access = ssl_access(l, place.type);
    if (access.bits > bits_of(place.type))
        word = ssa_with_constant(&l->b, IR_AND, word, bit_mask(bits_of(place.type)));
    ssa_store(&l->b, ssa_resize(&l->b, word, MAX(access.bits, SSL_WORD_BITS), false), place.address,
              access);
}
