#include <inttypes.h>

#include "debug/core.h"

enum { MAX_TYPE_DEPTH = 64 }; // a damaged file's types may form a ring

Value evaluation_fail(Evaluation *e, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (!e->problem)
        e->problem = arena_vprintf(e->arena, format, values);
    va_end(values);
    return value_of_integer(e, 0, int_bits(e), true);
}

// ---- Types

const DebugType *type_bare(const DebugType *type) {
    for (int i = 0; i < MAX_TYPE_DEPTH; i++, type = type->inner)
        if (!type || type->kind < DEBUG_TYPEDEF || type->kind > DEBUG_VOLATILE)
            return type;
    return NULL;
}

DebugTypeKind value_kind(Value value) {
    return type_bare(value.type) ? type_bare(value.type)->kind : DEBUG_UNKNOWN;
}

uint64_t type_size(const DebugType *type) {
    uint64_t count = 1;
    for (int i = 0; i < MAX_TYPE_DEPTH && (type = type_bare(type)); i++, type = type->inner) {
        if (type->kind != DEBUG_ARRAY)
            return count * (type->kind == DEBUG_FUNCTION ? 1 : type->size);
        count *= type->size;
    }
    return count;
}

const DebugType *type_pointer_to(Evaluation *e, Space space, const DebugType *inner) {
    int bits = MAX(space.memory->address_bits + space.shift, e->d->atlas.debug.address_bits);
    return CLONE(e->arena, DebugType, DEBUG_POINTER, "", units_for(space, bits), .inner = inner);
}

// ---- Scalars

static const DebugUnit *unit_of(const Frame *frame) {
    return frame->routine && frame->routine->function ? frame->routine->function->unit : NULL;
}

int int_bits(const Evaluation *e) {
    return unit_of(e->frame) && e->d->atlas.debug.address_bits ? e->d->atlas.debug.address_bits
                                                               : 32;
}

Value value_of_integer(Evaluation *e, uint64_t number, int bits, bool is_signed) {
    Space space = space_for(e->d, unit_of(e->frame));
    const char *name = bits == int_bits(e)
                           ? (is_signed ? "int" : "unsigned int")
                           : arena_printf(e->arena, "%sint%d_t", is_signed ? "" : "u", bits);
    return (Value){CLONE(e->arena, DebugType, is_signed ? DEBUG_SIGNED : DEBUG_UNSIGNED, name,
                         units_for(space, bits)),
                   space, .number = number & bit_mask(bits), .bits = bits};
}

static uint64_t bits_of_real(double real, int bits) {
    union {
        float narrow;
        double wide;
        uint32_t narrow_bits;
        uint64_t wide_bits;
    } both = {.wide = real};
    if (bits == 64)
        return both.wide_bits;
    both.narrow = (float)real;
    return both.narrow_bits;
}

Value value_of_real(Evaluation *e, double real) {
    Value value = value_of_integer(e, bits_of_real(real, 64), 64, true);
    value.type = CLONE(e->arena, DebugType, DEBUG_FLOAT, "double", value.type->size);
    return value;
}

Value value_at(Space space, const DebugType *type, uint64_t address) {
    return (Value){type, space, HOME_MEMORY, address};
}

int value_bits(Value value) {
    uint64_t size = MIN(type_size(value.type), 64);
    return value.bits ? value.bits : (int)MAX(MIN(size * (uint64_t)value.space.unit_bits, 64), 1);
}

bool value_is_signed(Value value) {
    DebugTypeKind kind = value_kind(value);
    if (kind == DEBUG_ENUM) {
        const DebugType *holder = type_bare(type_bare(value.type)->inner);
        kind = holder ? holder->kind : DEBUG_SIGNED;
    }
    return kind == DEBUG_SIGNED || kind == DEBUG_SIGNED_CHAR;
}

static void note_cell(Evaluation *e, CellRun cell) {
    Footprint *footprint = e->footprint;
    CellRun none = {0}, *last = footprint->runs.count ? &LAST(footprint->runs) : &none;
    if (last->memory == cell.memory && cell.first - last->first <= last->count)
        last->count = MAX(last->count, cell.first + 1 - last->first);
    else
        PUSH(e->arena, footprint->runs, cell);
}

static uint64_t read_units(Evaluation *e, Value value, uint64_t offset, uint64_t count) {
    uint64_t number = 0, address = value.address + offset;
    if (e->is_dry || !count)
        return 0;
    if (value.home == HOME_LOST) {
        evaluation_fail(e, "the value has been optimised out");
    } else if (value.home != HOME_MEMORY) {
        for (uint64_t i = MIN(count, 8); i--;)
            number = number << 8 | (address + i < value.number ? value.bytes[address + i] : 0);
    } else if (!space_read(e->d, value.space, address, count, &number)) {
        evaluation_fail(e, "address 0x%" PRIX64 " is outside `%s`", address,
                        value.space.memory->cells.name);
    } else if (e->footprint) {
        for (uint64_t i = 0; i < count; i++)
            note_cell(e, space_cell(e->d, value.space, address + i));
    }
    return number;
}

static uint64_t units_of(Value value) {
    return units_for(value.space, value.first_bit + value_bits(value));
}

uint64_t value_load(Evaluation *e, Value value) {
    DebugTypeKind kind = value_kind(value);
    if (is_aggregate(kind) || kind == DEBUG_UNKNOWN || kind == DEBUG_FUNCTION ||
        type_size(value.type) * (uint64_t)value.space.unit_bits >= 128)
        return evaluation_fail(e, "a number or a pointer is needed here").number;
    if (value.home != HOME_MEMORY && value.home != HOME_LOST && !value.bytes)
        return value.number;
    return read_units(e, value, 0, units_of(value)) >> value.first_bit &
           bit_mask(value_bits(value));
}

uint64_t value_integer(Evaluation *e, Value value) {
    value = value_decayed(e, value);
    if (value_kind(value) == DEBUG_FLOAT) {
        double real = value_real(e, value);
        return real > -0x1p63 && real < 0x1p63 ? (uint64_t)(int64_t)real : 0;
    }
    uint64_t number = value_load(e, value);
    return value_is_signed(value) ? (uint64_t)sign_extend(number, value_bits(value)) : number;
}

double value_real(Evaluation *e, Value value) {
    if (value_kind(value) != DEBUG_FLOAT) {
        uint64_t number = value_integer(e, value);
        return value_is_signed(value) ? (double)(int64_t)number : (double)number;
    }
    uint64_t bits = value_load(e, value);
    float narrow;
    double wide;
    memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return value_bits(value) == 64 ? wide : narrow;
}

bool value_is_true(Evaluation *e, Value value) {
    return value_kind(value) == DEBUG_FLOAT ? value_real(e, value) != 0
                                            : value_integer(e, value) != 0;
}

uint64_t value_fingerprint(Evaluation *e, Value value, uint64_t most) {
    uint64_t size = type_size(value.type), fingerprint = 0;
    if (!is_aggregate(value_kind(value)))
        return value_load(e, value);
    if (size > most)
        return evaluation_fail(e, "it takes more than %" PRIu64 " cells", most).number;
    for (uint64_t i = 0; i < size && !e->problem; i++) {
        fingerprint ^= read_units(e, value, i, 1);
        fingerprint = random_next(&fingerprint);
    }
    return fingerprint;
}

Value value_fixed(Evaluation *e, Value value) {
    DebugTypeKind kind = value_kind(value);
    if (is_aggregate(kind) || kind == DEBUG_FUNCTION || kind == DEBUG_UNKNOWN ||
        value.home == HOME_LOST)
        return value;
    return (Value){value.type, value.space, .number = value_load(e, value),
                   .bits = value_bits(value)};
}

Value value_pinned(const Evaluation *e, Value value) {
    int shift = value.space.shift;
    uint64_t end = value.address + MAX(type_size(value.type), 1) - 1;
    CellRun first = space_cell(e->d, value.space, value.address),
            last = space_cell(e->d, value.space, end);
    if (first.memory != last.memory ||
        last.first - first.first != (end >> shift) - (value.address >> shift))
        return value;
    value.address = first.first << shift | (value.address & bit_mask(shift));
    value.space.memory = first.memory;
    value.space.is_physical = true;
    value.space.has_bank = false;
    return value;
}

Value value_convert(Evaluation *e, Value value, Value like) {
    DebugTypeKind kind = value_kind(like);
    int bits = value_bits(like);
    if (is_aggregate(kind) || kind == DEBUG_UNKNOWN || kind == DEBUG_FUNCTION)
        return evaluation_fail(e, "only numbers and pointers can be converted or set");
    uint64_t number = kind == DEBUG_FLOAT     ? bits_of_real(value_real(e, value), bits)
                      : kind == DEBUG_BOOLEAN ? value_is_true(e, value)
                                              : value_integer(e, value);
    return (Value){like.type, like.space, .number = number & bit_mask(bits), .bits = bits};
}

static void set_register(Evaluation *e, const char *name, uint64_t number) {
    Diags diags = {&(Sources){e->arena}};
    if (!sim_set_named(e->d->sim, &diags, text_of(name), number))
        evaluation_fail(e, "%s", diags.kept.items->message.text);
}

Value value_assign(Evaluation *e, Value target, Value source) {
    Value result = value_convert(e, source, target);
    if (e->is_read_only)
        return evaluation_fail(e, "nothing can be set here; did you mean `==`?");
    if (e->is_dry)
        return result;
    if (target.home != HOME_MEMORY && target.home != HOME_REGISTER)
        return evaluation_fail(e, "the left side cannot be set");
    uint64_t old = target.home == HOME_MEMORY ? read_units(e, target, 0, units_of(target)) : 0;
    uint64_t mask = bit_mask(result.bits) << target.first_bit;
    if (e->problem)
        return result;
    if (target.home == HOME_REGISTER)
        set_register(e, target.register_name, result.number);
    else
        space_write(e->d, target.space, target.address, units_of(target),
                    (old & ~mask) | result.number << target.first_bit);
    if (!e->problem)
        debugger_note_edit(e->d);
    return result;
}

// ---- Pointers and parts

Value value_address(Evaluation *e, Value value) {
    if (value.is_label)
        return value;
    if (value.home != HOME_MEMORY && !e->is_dry)
        return evaluation_fail(e, "that does not lie in memory, so it has no address");
    return (Value){type_pointer_to(e, value.space, value.type), value.space,
                   .number = value.address};
}

Value value_decayed(Evaluation *e, Value value) {
    DebugTypeKind kind = value_kind(value);
    if (kind == DEBUG_ARRAY)
        value.type = type_bare(value.type)->inner;
    return kind == DEBUG_ARRAY || kind == DEBUG_FUNCTION ? value_address(e, value) : value;
}

Value value_target(Evaluation *e, Value pointer) {
    pointer = value_decayed(e, pointer);
    uint64_t address = value_load(e, pointer);
    const DebugType *type =
        value_kind(pointer) == DEBUG_POINTER
            ? type_bare(pointer.type)->inner
            : value_of_integer(e, 0, unit_of(e->frame) ? int_bits(e) : pointer.space.unit_bits,
                               false)
                  .type;
    if (!type_bare(type))
        return evaluation_fail(e, "a pointer to `void` needs a cast");
    bool is_code = type_bare(type)->kind == DEBUG_FUNCTION;
    return value_at(is_code ? space_of_cells(e->d->machine->code) : pointer.space, type, address);
}

static Value part_of(Value whole, const DebugType *type, uint64_t offset) {
    whole.type = type;
    whole.address += offset;
    whole.home = whole.home == HOME_REGISTER ? HOME_NONE : whole.home;
    whole.bits = whole.first_bit = 0;
    return whole;
}

Value value_element(Evaluation *e, Value array, int64_t index) {
    DebugTypeKind kind = value_kind(array);
    if (kind != DEBUG_ARRAY && kind != DEBUG_POINTER)
        return evaluation_fail(e, "only an array or a pointer has elements");
    Value first = kind == DEBUG_ARRAY ? part_of(array, type_bare(array.type)->inner, 0)
                                      : value_target(e, array);
    return part_of(first, first.type, (uint64_t)index * type_size(first.type));
}

Value value_member(Value whole, const DebugMember *member) {
    Value part = part_of(whole, member->type, (uint64_t)member->value / 8);
    part.bits = MIN(MAX(member->bits, 0), 64);
    part.first_bit = (int)((uint64_t)member->value % 8);
    return part;
}

Value labelled_cells(Evaluation *e, Value label) {
    Value cells = value_target(e, label);
    if (label.address > 1)
        cells.type =
            CLONE(e->arena, DebugType, DEBUG_ARRAY, "", label.address, .inner = cells.type);
    return cells;
}
