#include "debug/format.h"

#include <inttypes.h>

#include "debug/core.h"
#include "debug/rust.h"

enum { MAX_DEPTH = 20, LEAST_REPEATS = 10, MAX_COMPARED = 1 << 20 };

// ---- Types

static const char *declare(Arena *arena, const DebugType *type, const char *declarator, int depth);

static const char *parameter_list(Arena *arena, const DebugType *function, int depth) {
    Writer out = writer_in_memory(arena);
    EACH (parameter, function->members)
        write_format(&out, "%s%s", parameter == function->members.items ? "" : ", ",
                     parameter->type ? declare(arena, parameter->type, "", depth / 4) : "...");
    return writer_string(&out);
}

// C declares from the name outwards.
static const char *declare(Arena *arena, const DebugType *type, const char *declarator, int depth) {
    const char *gap = *declarator ? " " : "";
    if (!type || !depth)
        return arena_printf(arena, "%s%s%s", type ? "..." : "void", gap, declarator);
    bool is_suffix = type->kind == DEBUG_ARRAY || type->kind == DEBUG_FUNCTION;
    if (is_suffix && *declarator == '*')
        declarator = arena_printf(arena, "(%s)", declarator);
    const char *qualifier = type->kind == DEBUG_CONST ? "const" : "volatile";
    switch (type->kind) {
    case DEBUG_POINTER: declarator = text_join(arena, "*", declarator); break;
    case DEBUG_ARRAY:
        declarator = arena_printf(arena, "%s[%s]", declarator,
                                  type->is_incomplete ? "" : wide_decimal(arena, type->size));
        break;
    case DEBUG_FUNCTION:
        declarator = arena_printf(arena, "%s(%s)", declarator, parameter_list(arena, type, depth));
        break;
    case DEBUG_CONST:
    case DEBUG_VOLATILE:
        if (!type->inner || type->inner->kind != DEBUG_POINTER)
            return arena_printf(arena, "%s %s", qualifier,
                                declare(arena, type->inner, declarator, depth - 1));
        declarator = arena_printf(arena, " %s%s%s", qualifier, gap, declarator);
        break;
    default:
        return arena_printf(arena, "%s%s%s%s", type_keyword(type->kind),
                            *type->name ? type->name : "{...}", gap, declarator);
    }
    return declare(arena, type->inner, declarator, depth - 1);
}

const char *type_text(Arena *arena, const DebugType *type) {
    return declare(arena, type, "", MAX_DEPTH);
}

const char *type_text_in_full(Arena *arena, const DebugType *type) {
    const char *stars = "";
    const DebugType *whole = type_bare(type);
    for (; whole && whole->kind == DEBUG_POINTER && strlen(stars) < MAX_DEPTH;
         whole = type_bare(whole->inner))
        stars = text_join(arena, *stars ? stars : " ", "*");
    if (!whole || whole->kind < DEBUG_ENUM)
        return type_text(arena, type_bare(type));
    Writer out = writer_in_memory(arena);
    write_format(&out, "%s%s%s{\n", type_keyword(whole->kind), whole->name,
                 *whole->name ? " " : "");
    EACH (member, whole->members) {
        if (whole->kind == DEBUG_ENUM)
            write_format(&out, "    %s = %" PRId64 ",\n", member->name, member->value);
        else
            write_format(
                &out, "    %s%s%s;\n", declare(arena, member->type, member->name, MAX_DEPTH),
                member->bits ? " : " : "", member->bits ? wide_decimal(arena, member->bits) : "");
    }
    write_format(&out, "}%s", stars);
    return writer_string(&out);
}

// ---- Scalars

static void write_escaped(Writer *out, uint64_t code, char quote) {
    static const char codes[] = "\a\b\t\n\v\f\r\\", letters[] = "abtnvfr\\";
    const char *known = code && code < 0x80 ? strchr(codes, (int)code) : NULL;
    if (known || code == (uint64_t)quote)
        write_format(out, "\\%c", known ? letters[known - codes] : quote);
    else if (code >= ' ' && code <= '~')
        write_char(out, (char)code);
    else
        write_format(out, code > 0xFF ? "\\u{%" PRIX64 "}" : "\\%03" PRIo64, code);
}

uint64_t write_string_at(Evaluation *e, Writer *out, Value first, uint64_t most) {
    uint64_t count = 0;
    write_char(out, '"');
    for (; count < MIN(most, MAX_ELEMENTS); count++, first.address += type_size(first.type)) {
        uint64_t code = value_load(e, first);
        if (!code) {
            write_char(out, '"');
            return count + 1;
        }
        write_escaped(out, code, '"');
    }
    write_string(out, count < most ? "\"..." : "\"");
    return count;
}

static Label variable_at(const Debugger *d, Space space, uint64_t address) {
    const Global *global = atlas_static_before(&d->atlas, address >> space.shift);
    if (!global)
        return (Label){0};
    Space own = space_for(d, global->unit);
    uint64_t offset =
        (address << own.shift >> space.shift) - (global->variable->address.offset << own.shift);
    return own.memory == space.memory && offset < type_size(global->variable->type)
               ? (Label){global->variable->name, offset << space.shift >> own.shift}
               : (Label){0};
}

void write_address(Writer *out, const Debugger *d, Space space, uint64_t address) {
    Label label = variable_at(d, space, address);
    if (!label.name && (address || !d->atlas.debug.units.count)) {
        label = debugger_label_of(d, space.memory, spot_in(d, space, address >> space.shift));
        label.offset = label.offset << space.shift | (address & bit_mask(space.shift));
    }
    label.name = label.name && *label.name == '.' ? NULL : label.name; // a compiler's own
    write_string(out, "0x");
    write_hex(out, address, MIN(hex_digits(space.memory->address_bits + space.shift), 8));
    if (label.name && label.offset)
        write_format(out, " <%s+%" PRIu64 ">", label.name, label.offset);
    else if (label.name)
        write_format(out, " <%s>", label.name);
}

static bool is_character(const DebugType *type) {
    type = type_bare(type);
    return type && (type->kind == DEBUG_SIGNED_CHAR || type->kind == DEBUG_UNSIGNED_CHAR);
}

static void write_pointer(Evaluation *e, Writer *out, Value value, uint64_t address) {
    const DebugType *inner = type_bare(type_bare(value.type)->inner);
    bool is_code = inner && inner->kind == DEBUG_FUNCTION;
    if (!address && !value.is_label && !value.register_name) {
        write_string(out, "0x0");
        return;
    }
    write_address(out, e->d, is_code ? space_of_cells(e->d->machine->code) : value.space, address);
    if (!is_character(inner))
        return;
    write_char(out, ' ');
    Evaluation own = *e;
    write_string_at(&own, out, value_at(value.space, inner, address), UINT64_MAX);
    if (own.problem)
        write_format(out, " <%s>", own.problem);
}

static void write_number(Writer *out, Value value, uint64_t number, char format) {
    int bits = value_bits(value);
    bool is_signed = format == 'd' || (format != 'u' && value_is_signed(value));
    switch (format) {
    case 'x': write_format(out, "0x%" PRIX64, number); return;
    case 'z': write_format(out, "0x%0*" PRIX64, hex_digits(bits), number); return;
    case 'o': write_format(out, "%#" PRIo64, number); return;
    case 't': write_binary(out, number, 1); return;
    default:
        write_string(
            out, wide_decimal(out->arena, is_signed ? sign_extend(number, bits) : (Wide)number));
    }
    if (format == 'c') {
        write_string(out, " '");
        write_escaped(out, number, '\'');
        write_char(out, '\'');
    }
}

static const char *name_of_number(Value value, uint64_t number) {
    if (value_kind(value) == DEBUG_BOOLEAN && number <= 1)
        return number ? "true" : "false";
    if (value_kind(value) == DEBUG_ENUM)
        EACH (member, type_bare(value.type)->members)
            if (((uint64_t)member->value & bit_mask(value_bits(value))) == number)
                return member->name;
    return NULL;
}

static void write_scalar(Evaluation *e, Writer *out, Value value, char format) {
    uint64_t number = value_load(e, value);
    DebugTypeKind kind = value_kind(value);
    if (e->problem)
        write_format(out, "<%s>", e->problem);
    else if (kind == DEBUG_FLOAT && (!format || format == 'f'))
        write_format(out, "%.*g", value_bits(value) == 64 ? 17 : 9, value_real(e, value));
    else if (kind == DEBUG_POINTER && (!format || format == 'a'))
        write_pointer(e, out, value, number);
    else if (format == 'a')
        write_address(out, e->d, value.space, number);
    else if (!format && name_of_number(value, number))
        write_string(out, name_of_number(value, number));
    else
        write_number(
            out, value, number,
            (char)(!format && (is_character(value.type) || kind == DEBUG_UNICODE) ? 'c' : format));
}

// ---- Aggregates

typedef struct {
    Evaluation *e;
    Writer out;
    char format;
    int budget;        // of elements
    uint64_t compared; // units, in search of repeats
} Formatter;

static void write_value(Formatter *f, Value value, int depth);

static uint64_t count_repeats(Formatter *f, Value array, uint64_t first, uint64_t count) {
    Evaluation e = *f->e;
    uint64_t size = MAX(type_size(type_bare(array.type)->inner), 1), repeats = 1;
    uint64_t model = value_fingerprint(&e, value_element(&e, array, (int64_t)first), MAX_COMPARED);
    while (first + repeats < count && repeats < MAX_COMPARED / size &&
           value_fingerprint(&e, value_element(&e, array, (int64_t)(first + repeats)),
                             MAX_COMPARED) == model &&
           !e.problem)
        repeats++;
    // A whole memory, or a slice that is not yet set, may go on like this for long.
    if ((f->compared += repeats * size) >= MAX_COMPARED)
        f->budget = 0;
    return repeats < LEAST_REPEATS ? 1 : repeats;
}

// Arrays of `uint8_t` and `unsigned char` tend to hold numbers.
static bool is_text(const DebugType *element) {
    return is_character(element) && element->kind != DEBUG_TYPEDEF &&
           strcmp(type_bare(element)->name, "char") == 0;
}

static void write_array(Formatter *f, Value array, int depth) {
    const DebugType *type = type_bare(array.type);
    if (!f->format && is_text(type->inner)) {
        write_string_at(f->e, &f->out, value_element(f->e, array, 0),
                        type->is_incomplete ? UINT64_MAX : type->size);
        return;
    }
    write_char(&f->out, '{');
    uint64_t i = 0;
    for (uint64_t repeats; i < type->size && f->budget-- > 0 && !f->e->problem; i += repeats) {
        repeats = count_repeats(f, array, i, type->size);
        write_string(&f->out, i ? ", " : "");
        write_value(f, value_element(f->e, array, (int64_t)i), depth);
        if (repeats > 1)
            write_format(&f->out, " <repeats %" PRIu64 " times>", repeats);
    }
    write_string(&f->out, i < type->size ? "...}" : "}");
}

static void write_members(Formatter *f, Value whole, int depth) {
    const DebugType *type = type_bare(whole.type);
    bool is_tuple = is_rust_tuple(type);
    write_string(&f->out, is_tuple ? "(" : type->is_incomplete ? "{..." : "{");
    EACH (member, type->members) {
        if (writer_position(&f->out) > MAX_VALUE_TEXT)
            break;
        write_string(&f->out, member == type->members.items ? "" : ", ");
        if (*member->name && !is_tuple)
            write_format(&f->out, "%s = ", member->name);
        write_value(f, value_member(whole, member), depth);
    }
    write_char(&f->out, is_tuple ? ')' : '}');
}

static void write_structure(Formatter *f, Value whole, int depth) {
    Value view = rust_view(f->e, whole);
    const DebugType *type = type_bare(view.type);
    if (view.type == whole.type) {
        write_members(f, whole, depth);
    } else if (value_kind(view) == DEBUG_ARRAY) {
        write_array(f, view, depth);
    } else if (type) {
        write_format(&f->out, "%s%s", type->name,
                     type->members.count && !is_rust_tuple(type) ? " " : "");
        if (type->members.count)
            write_members(f, view, depth);
    }
}

static void write_complex(Formatter *f, Value value) {
    DebugType half = {DEBUG_FLOAT, "", type_size(value.type) / 2};
    for (int64_t i = 0; i < 2; i++) {
        write_scalar(f->e, &f->out,
                     value_member(value, &(DebugMember){"", &half, i * 8 * (int64_t)half.size}),
                     f->format);
        write_string(&f->out, i ? "i" : " + ");
    }
}

static void write_value(Formatter *f, Value value, int depth) {
    DebugTypeKind kind = value_kind(value);
    if (value.home == HOME_LOST) {
        write_string(&f->out, value.register_name ? "<not saved>" : "<optimised out>");
    } else if (kind == DEBUG_UNKNOWN || !depth ||
               (!is_aggregate(kind) &&
                type_size(value.type) * (uint64_t)value.space.unit_bits >= 128)) {
        write_format(&f->out, "<%s>", type_text(f->out.arena, value.type));
    } else if (kind == DEBUG_FUNCTION) {
        write_format(&f->out, "{%s} ", type_text(f->out.arena, value.type));
        write_address(&f->out, f->e->d, value.space, value.address);
    } else if (kind == DEBUG_ARRAY) {
        write_array(f, value, depth - 1);
    } else if (kind == DEBUG_COMPLEX) {
        write_complex(f, value);
    } else if (is_aggregate(kind)) {
        write_structure(f, value, depth - 1);
    } else {
        write_scalar(f->e, &f->out, value, f->format);
    }
}

const char *value_text(Evaluation *e, Value value, char format) {
    Formatter f = {e, writer_in_memory(e->arena), format, MAX_ELEMENTS};
    write_value(&f, value, MAX_DEPTH);
    if (f.out.buffer.count > MAX_VALUE_TEXT) {
        f.out.buffer.count = MAX_VALUE_TEXT - strlen("...");
        write_string(&f.out, "...");
    }
    return writer_string(&f.out);
}
