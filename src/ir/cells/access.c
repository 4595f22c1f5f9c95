// Loads and stores of bytes, as those of the cells that hold them.
#include "ir/cells/packer.h"

// Some bytes of one cell.
typedef struct {
    SsaValue *cell;
    SsaValue *pointer; // its low bits say where they start; NULL if `lane` does
    int lane, count;
    bool is_volatile;
    bool is_alone; // the cell's other bytes do not matter
} Piece;

static SsaAccess access_to_cell(const Packer *p, bool is_volatile) {
    return (SsaAccess){p->packing.cell_bits, .is_volatile = is_volatile, .alignment = 1};
}

static SsaValue *load_cell(Packer *p, const Piece *piece) {
    return ssa_load(p->b, p->packing.cell_bits, piece->cell, access_to_cell(p, piece->is_volatile));
}

// Down from the piece's lane, or up to it.
static SsaValue *shift_by_lane(Packer *p, const Piece *piece, IrOp op, SsaValue *value) {
    SsaBuilder *b = p->b;
    if (!piece->pointer)
        return ssa_with_constant(b, op, value, 8 * (uint64_t)piece->lane);
    if (p->traits->costs[op]) {
        SsaValue *lane = ssa_resize(b, piece->pointer, value->bits, false);
        lane = ssa_with_constant(b, IR_AND, lane, (uint64_t)(p->bytes - piece->count));
        return ssa_binary(b, op, value, ssa_with_constant(b, IR_SHL, lane, 3));
    }
    for (uint64_t step = (uint64_t)piece->count; step < (uint64_t)p->bytes; step *= 2) {
        SsaValue *bit = ssa_with_constant(b, IR_AND, piece->pointer, step);
        value = ssa_select(b, ssa_with_constant(b, IR_NE, bit, 0),
                           ssa_with_constant(b, op, value, 8 * step), value);
    }
    return value;
}

static SsaValue *load_piece(Packer *p, const Piece *piece) {
    SsaValue *low = shift_by_lane(p, piece, IR_LSHR, load_cell(p, piece));
    return ssa_resize(p->b, low, 8 * piece->count, false);
}

static SsaValue *merged(Packer *p, const Piece *piece, SsaValue *bytes) {
    SsaBuilder *b = p->b;
    SsaValue *old = load_cell(p, piece);
    if (!piece->pointer) {
        uint64_t mask = bit_mask(bytes->bits) << 8 * piece->lane;
        bytes = shift_by_lane(p, piece, IR_SHL, ssa_resize(b, bytes, old->bits, false));
        return ssa_binary(b, IR_OR, ssa_with_constant(b, IR_AND, old, ~mask), bytes);
    }
    SsaValue *present = ssa_resize(b, shift_by_lane(p, piece, IR_LSHR, old), bytes->bits, false);
    SsaValue *change = ssa_resize(b, ssa_binary(b, IR_XOR, present, bytes), old->bits, false);
    return ssa_binary(b, IR_XOR, old, shift_by_lane(p, piece, IR_SHL, change));
}

static void store_piece(Packer *p, const Piece *piece, SsaValue *bytes) {
    SsaValue *whole = piece->is_alone ? ssa_resize(p->b, bytes, p->packing.cell_bits, false)
                                      : merged(p, piece, bytes);
    ssa_store(p->b, whole, piece->cell, access_to_cell(p, piece->is_volatile));
}

// With no `bytes`, it loads and gives them.
static SsaValue *move_piece(Packer *p, const Piece *piece, SsaValue *bytes) {
    if (!bytes)
        return load_piece(p, piece);
    store_piece(p, piece, bytes);
    return NULL;
}

// A function that loads or stores `count` bytes at a pointer that is aligned for them.
static SsaSymbol *make_mover(const Packer *outer, int count, bool stores) {
    Packer p = *outer;
    const char *name = arena_printf(p.module->arena, "%s_%d", stores ? "store" : "load", 8 * count);
    SsaFunction *function = ssa_define_function(p.module, ssa_symbol(p.module, name, SSA_PRIVATE));
    p.b = &(SsaBuilder){function, ssa_new_block(function)};
    SsaValue *pointer = ssa_parameter(p.b, (SsaPort){p.pointer_bits});
    SsaValue *bytes = stores ? ssa_parameter(p.b, (SsaPort){8 * count}) : NULL;
    if (!stores)
        PUSH(function->arena, function->signature.results,
             (SsaPort){8 * count, .extension = SSA_ZERO_BITS});
    Piece piece = {cell_of_pointer(&p, pointer), pointer, .count = count, .is_volatile = true};
    bytes = move_piece(&p, &piece, bytes);
    ssa_return(p.b, &bytes);
    ssa_tidy(function);
    return function->symbol;
}

static SsaValue *call_mover(Packer *p, SsaValue *pointer, int count, SsaValue *bytes) {
    SsaSymbol **mover = &p->movers[bytes != NULL][count];
    *mover = *mover ? *mover : make_mover(p, count, bytes);
    SsaValue *loaded = NULL;
    ssa_call(p->b, ssa_address(p->b->function, p->packing.address_bits, *mover, 0),
             &(*mover)->function->signature, (SsaValue *[]){pointer, bytes}, &loaded);
    return loaded;
}

static SsaValue *indexed_cell(Packer *p, const Place *place) {
    SsaBuilder *b = p->b;
    int bits = p->packing.address_bits;
    SsaValue *sum = ssa_constant(b->function, bits, 0);
    for (int i = 0; i < place->addend_count; i++) {
        SsaValue *addend = place->addends[i];
        int64_t factor = factor_of(addend), cells = factor / p->bytes;
        SsaValue *index = ssa_current(factor == 1 ? addend : addend->operands[0]);
        index = ssa_resize(b, index, bits, true);
        index =
            cells > 0 && is_power_of_two((uint64_t)cells)
                ? ssa_with_constant(b, IR_SHL, index, (uint64_t)__builtin_ctzll((uint64_t)cells))
                : ssa_with_constant(b, IR_MUL, index, (uint64_t)cells);
        sum = ssa_binary(b, IR_ADD, sum, index);
    }
    SsaValue *start = ssa_with_constant(b, IR_ADD, cell_of_object(p, place->object),
                                        (uint64_t)(place->offset >> p->packing.shift));
    return ssa_binary(b, IR_ADD, sum, start);
}

// The first piece of an access.
static Piece piece_at(Packer *p, const Place *place) {
    SsaBuilder *b = p->b;
    if (place->is_indexed)
        return (Piece){indexed_cell(p, place), .lane = place->lane};
    SsaValue *sum = with_pointers(p, place->addends[0]);
    for (int i = 1; i < place->addend_count; i++)
        sum = ssa_binary(b, IR_ADD, sum, with_pointers(p, place->addends[i]));
    SsaValue *start = ssa_constant(b->function, p->packing.address_bits,
                                   (uint64_t)(place->offset >> p->packing.shift));
    if (place->object) {
        sum = ssa_with_constant(b, IR_ADD, sum, (uint64_t)place->offset);
        start = cell_of_object(p, place->object);
    }
    return (Piece){ssa_binary(b, IR_ADD, cell_of_pointer(p, sum), start),
                   place->lane < 0 ? sum : NULL, place->lane};
}

// An access on its way through its pieces, the lowest first.
typedef struct {
    SsaBuilder *b;
    SsaValue *stored, *loaded; // one of them, as wide as the access
    int done, total;           // bytes
} Transfer;

static SsaValue *next_bytes(const Transfer *t, int count) {
    if (!t->stored)
        return NULL;
    SsaValue *rest = ssa_with_constant(t->b, IR_LSHR, t->stored, 8 * (uint64_t)t->done);
    return ssa_resize(t->b, rest, 8 * count, false);
}

static void advance(Transfer *t, int count, SsaValue *loaded) {
    if (loaded) {
        loaded = ssa_resize(t->b, loaded, 8 * t->total, false);
        loaded = ssa_with_constant(t->b, IR_SHL, loaded, 8 * (uint64_t)t->done);
        t->loaded = t->loaded ? ssa_binary(t->b, IR_OR, t->loaded, loaded) : loaded;
    }
    t->done += count;
}

static void move_by_calls(Packer *p, Transfer *t, SsaValue *pointer, int count) {
    while (t->done < t->total) {
        while (count > t->total - t->done)
            count /= 2;
        SsaValue *at = ssa_with_constant(p->b, IR_ADD, pointer, (uint64_t)t->done);
        advance(t, count, call_mover(p, at, count, next_bytes(t, count)));
    }
}

// Cells that are full of bytes, and in C's order, go together.
static void move_full_cells(Packer *p, Transfer *t, Piece *piece, uint64_t alignment) {
    int cells = t->total / p->bytes, count = cells * p->bytes;
    if (cells < 2 || piece->lane || p->packing.cell_bits != 8 * p->bytes ||
        p->traits->is_big_endian)
        return;
    SsaAccess access = {8 * count, .is_volatile = piece->is_volatile,
                        .alignment = (uint16_t)alignment_in_cells(p, alignment)};
    if (t->stored)
        ssa_store(p->b, next_bytes(t, count), piece->cell, access);
    advance(t, count, t->stored ? NULL : ssa_load(p->b, access.bits, piece->cell, access));
    piece->cell = ssa_with_constant(p->b, IR_ADD, piece->cell, (uint64_t)cells);
}

static void move_in_line(Packer *p, Transfer *t, const Place *place, SsaAccess access) {
    Piece piece = piece_at(p, place);
    piece.is_volatile = access.is_volatile;
    move_full_cells(p, t, &piece, access.alignment);
    while (t->done < t->total) {
        piece.count = MIN(t->total - t->done, p->bytes - MAX(piece.lane, 0));
        piece.is_alone = !piece.lane && (piece.count == p->bytes || place->owns_a_cell);
        advance(t, piece.count, move_piece(p, &piece, next_bytes(t, piece.count)));
        piece.cell = ssa_with_constant(p->b, IR_ADD, piece.cell, 1);
        piece.lane = 0;
    }
}

// Finding a lane as the program runs takes some ten instructions.
static bool is_worth_a_call(const Packer *p, const Place *place, SsaAccess access) {
    return place->lane < 0 && (access.bits > 8 * access.alignment ||
                               p->module->goal != SSA_FOR_SPEED || p->b->block->is_rare);
}

void pack_access(Packer *p, SsaValue *value) {
    const Place *place = p->places[value->id];
    SsaAccess access = value->access;
    SsaValue *pointer = ssa_address_of(value);
    if (access.is_volatile && pointer->kind == SSA_CONSTANT &&
        place->lane % MIN(access.alignment, access.bits / 8))
        p->misfit = p->misfit ? p->misfit : value;
    Transfer t = {p->b, .total = access.bits / 8};
    if (value->kind == SSA_STORE)
        t.stored = ssa_resize(p->b, with_pointers(p, value->operands[0]), access.bits, false);
    if (is_worth_a_call(p, place, access))
        move_by_calls(p, &t, with_pointers(p, pointer), access.alignment);
    else
        move_in_line(p, &t, place, access);
    if (t.loaded)
        value->replacement = ssa_resize(p->b, t.loaded, value->bits, access.is_signed);
}
