// A compile unit's entries: its functions, scopes, variables, labels and types.
#include <stdlib.h>

#include "ir/debug_tags.h"
#include "object/dwarf/output.h"

enum { LAST_SHORT_NUMBER = 127 }; // of an abbreviation

typedef struct {
    size_t at;
    const DebugType *type;
} TypeUse;

typedef struct {
    DwarfOutput *d;
    DwarfUnit *unit;
    size_t start;        // of the unit
    size_t entry;        // the one that is being written
    Writer abbreviation; // of that
    VEC(TypeUse) type_uses;
} Entries;

// ---- Attributes

// Which abbreviation fits is known only at the end. Room is left for one of the latest numbers.
static void open_entry(Entries *e, int tag, bool has_children) {
    e->entry = part_size(e->d, INFO);
    dwarf_number(e->d, INFO, 0, e->d->abbreviation_count < LAST_SHORT_NUMBER ? 1 : 2);
    e->abbreviation.buffer.count = 0;
    write_leb(&e->abbreviation, tag);
    write_char(&e->abbreviation, has_children);
}

static void close_entry(Entries *e) {
    DwarfOutput *d = e->d;
    Text shape = {e->abbreviation.buffer.items, e->abbreviation.buffer.count};
    const size_t *number = map_get(&d->abbreviations, shape);
    if (!number) {
        number = CLONE(d->arena, size_t, ++d->abbreviation_count);
        shape.start = text_copy(d->arena, shape);
        map_put(d->arena, &d->abbreviations, shape, number);
        dwarf_leb(d, ABBREV, (int64_t)*number);
        write_text(&d->parts[ABBREV], shape);
        dwarf_number(d, ABBREV, 0, 2);
    }
    dwarf_store(d, INFO, e->entry, *number | (*number > LAST_SHORT_NUMBER ? 0x80 : 0), 1);
    if (*number > LAST_SHORT_NUMBER)
        dwarf_store(d, INFO, e->entry + 1, *number >> 7, 1);
    else if (*number == LAST_SHORT_NUMBER) // from now on, only long ones fit the room
        d->abbreviations = (Map){0};
}

static void close_children(Entries *e) {
    dwarf_number(e->d, INFO, 0, 1);
}

static void put_attribute(Entries *e, int attribute, int form) {
    write_leb(&e->abbreviation, attribute);
    write_leb(&e->abbreviation, form);
}

static void put_number(Entries *e, int attribute, int64_t number) {
    put_attribute(e, attribute, number < 0 ? DW_FORM_sdata : DW_FORM_udata);
    dwarf_leb(e->d, INFO, number);
}

static void put_string(Entries *e, int attribute, const char *string) {
    if (!*string)
        return;
    put_attribute(e, attribute, DW_FORM_string);
    dwarf_string(e->d, INFO, string);
}

static void put_flag(Entries *e, int attribute, bool is_set) {
    if (is_set)
        put_attribute(e, attribute, DW_FORM_flag_present);
}

static void put_address(Entries *e, int attribute, DebugAddress address) {
    put_attribute(e, attribute, DW_FORM_addr);
    dwarf_address(e->d, INFO, address);
}

// Points to what comes next in another part.
static void put_next_of(Entries *e, int attribute, DwarfPart part) {
    put_attribute(e, attribute, DW_FORM_sec_offset);
    dwarf_address(e->d, INFO, dwarf_here(e->d, part));
}

static void put_type_use(Entries *e, const DebugType *type) {
    if (!type)
        return;
    put_attribute(e, DW_AT_type, DW_FORM_ref4);
    PUSH(e->d->arena, e->type_uses, (TypeUse){part_size(e->d, INFO), type});
    dwarf_number(e->d, INFO, 0, 4);
}

static void put_source(Entries *e, Span span) {
    Location at = sources_locate(e->d->options->sources, span);
    if (!at.source)
        return;
    put_number(e, DW_AT_decl_file, dwarf_file_number(e->d, e->unit, at.source->path));
    put_number(e, DW_AT_decl_line, at.line);
}

// The expression is shorter than 128 octets.
static size_t open_expression(Entries *e, int attribute, int operation) {
    put_attribute(e, attribute, DW_FORM_exprloc);
    dwarf_number(e->d, INFO, 0, 1);
    dwarf_number(e->d, INFO, (uint64_t)operation, 1);
    return part_size(e->d, INFO) - 1;
}

static void close_expression(Entries *e, size_t start) {
    dwarf_store(e->d, INFO, start - 1, part_size(e->d, INFO) - start, 1);
}

// ---- Types

static void put_member(Entries *e, int tag, const DebugMember *member) {
    bool is_ellipsis = tag == DW_TAG_formal_parameter && !member->type;
    open_entry(e, is_ellipsis ? DW_TAG_unspecified_parameters : tag, false);
    put_string(e, DW_AT_name, member->name);
    put_type_use(e, member->type);
    if (tag == DW_TAG_enumerator) {
        put_number(e, DW_AT_const_value, member->value);
    } else if (member->bits) {
        put_number(e, DW_AT_bit_size, member->bits);
        put_number(e, DW_AT_data_bit_offset, member->value);
    } else if (tag == DW_TAG_member) {
        put_number(e, DW_AT_data_member_location, member->value / 8);
    }
    close_entry(e);
}

static void put_type(Entries *e, const DebugType *type) {
    int encoding = dwarf_kinds[type->kind].encoding,
        member_tag = dwarf_kinds[type->kind].member_tag;
    bool is_array = type->kind == DEBUG_ARRAY, has_members = member_tag && type->members.count;
    bool has_size = encoding || type->kind == DEBUG_POINTER || type->kind >= DEBUG_ENUM;
    open_entry(e, dwarf_kinds[type->kind].tag, is_array || has_members);
    put_string(e, DW_AT_name, type->name);
    put_type_use(e, type->inner);
    if (has_size && !type->is_incomplete)
        put_number(e, DW_AT_byte_size, (int64_t)type->size);
    if (encoding)
        put_number(e, DW_AT_encoding, encoding);
    put_flag(e, DW_AT_declaration, has_size && type->is_incomplete);
    put_flag(e, DW_AT_prototyped, type->kind == DEBUG_FUNCTION);
    close_entry(e);
    if (is_array) {
        open_entry(e, DW_TAG_subrange_type, false);
        if (!type->is_incomplete)
            put_number(e, DW_AT_count, (int64_t)type->size);
        close_entry(e);
    } else if (has_members) {
        EACH (member, type->members)
            put_member(e, member_tag, member);
    }
    if (is_array || has_members)
        close_children(e);
}

static void put_used_types(Entries *e) {
    Arena *scratch = arena_child(e->d->arena);
    Map offsets = {0};
    for (size_t i = 0; i < e->type_uses.count; i++) {
        TypeUse use = e->type_uses.items[i];
        const size_t *offset = map_get_pointer(&offsets, use.type);
        if (!offset) {
            offset = CLONE(scratch, size_t, part_size(e->d, INFO) - e->start);
            map_put_pointer(scratch, &offsets, use.type, offset);
            put_type(e, use.type);
        }
        dwarf_store(e->d, INFO, use.at, *offset, 4);
    }
    arena_free(scratch);
}

// ---- Variables and functions

static void put_location(Entries *e, const DebugVariable *variable) {
    bool is_in_frame = variable->residence == DEBUG_IN_FRAME;
    int attribute = e->d->unit->debug.is_swapped ? DWARF_SWAPPED_LOCATION : DW_AT_location;
    size_t start = open_expression(e, attribute, is_in_frame ? DW_OP_fbreg : DW_OP_addr);
    if (is_in_frame)
        dwarf_leb(e->d, INFO, variable->frame_offset);
    else
        dwarf_address(e->d, INFO, variable->address);
    if (variable->is_indirect) {
        dwarf_number(e->d, INFO, DW_OP_deref_size, 1);
        dwarf_number(e->d, INFO, (uint64_t)(e->d->unit->debug.address_bits + 7) / 8, 1);
    }
    close_expression(e, start);
}

static void put_variable(Entries *e, const DebugVariable *variable) {
    open_entry(e, variable->is_parameter ? DW_TAG_formal_parameter : DW_TAG_variable, false);
    put_string(e, DW_AT_name, variable->name);
    put_type_use(e, variable->type);
    put_source(e, variable->span);
    bool has_place = variable->residence && !e->d->unit->debug.is_swapped;
    // gdb takes a public one that has no place for one that is defined elsewhere.
    put_flag(e, DW_AT_external, variable->is_public && has_place);
    if (variable->residence)
        put_location(e, variable);
    close_entry(e);
}

static void put_range(DwarfOutput *d, DebugAddress base, DebugRange range) {
    dwarf_address(d, RANGES, address_plus(base, range.start));
    dwarf_address(d, RANGES, address_plus(base, range.end));
}

static void close_ranges(DwarfOutput *d) {
    dwarf_number(d, RANGES, 0, 2 * ADDRESS_BYTES);
}

static void put_scope(Entries *e, const DebugRoutine *routine, const DebugScope *scope) {
    EACH (variable, scope->variables)
        put_variable(e, *variable);
    EACH (inner, scope->scopes) {
        if (!(*inner)->ranges.count)
            continue;
        open_entry(e, DW_TAG_lexical_block, true);
        put_next_of(e, DW_AT_ranges, RANGES);
        close_entry(e);
        EACH (range, (*inner)->ranges)
            put_range(e->d, routine->start, *range);
        close_ranges(e->d);
        put_scope(e, routine, *inner);
        close_children(e);
    }
}

static bool has_contents(const DebugScope *scope) {
    EACH (inner, scope->scopes)
        if ((*inner)->ranges.count)
            return true;
    return scope->variables.count;
}

static void put_function(Entries *e, const DebugRoutine *routine) {
    const DebugFunction *function = routine->function;
    bool has_children = has_contents(&function->scope);
    open_entry(e, DW_TAG_subprogram, has_children);
    put_string(e, DW_AT_name, function->name);
    put_type_use(e, function->result);
    put_source(e, function->span);
    put_flag(e, DW_AT_external, function->is_public);
    put_flag(e, DW_AT_prototyped, true);
    if (routine->has_own_calls)
        put_number(e, DW_AT_calling_convention, DW_CC_nocall);
    put_address(e, DW_AT_low_pc, routine->start);
    put_number(e, DW_AT_high_pc, (int64_t)routine->size);
    if (routine->registers)
        close_expression(e, open_expression(e, DW_AT_frame_base, DW_OP_call_frame_cfa));
    close_entry(e);
    put_scope(e, routine, &function->scope);
    if (has_children)
        close_children(e);
}

// ---- The unit

static int by_place(const void *left, const void *right) {
    const UnitLine *a = left, *b = right;
    if (a->section != b->section)
        return a->section - b->section;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// Banks run at the same addresses, but ranges must not overlap.
static void put_unit_ranges(DwarfOutput *d, const DwarfUnit *unit) {
    VEC(UnitLine) all = {0};
    EACH (row, unit->rows)
        PUSH(d->arena, all, row->line);
    EACH (routine, unit->routines)
        PUSH(d->arena, all,
             (UnitLine){MAX((*routine)->start.base, 0), (uint32_t)(*routine)->start.offset,
                        (uint32_t)(*routine)->size});
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_place);
    for (const UnitLine *at = all.items; at && at <= &LAST(all);) {
        int section = at->section;
        DebugRange range = {at->offset, at->offset};
        for (; at <= &LAST(all) && at->section == section && at->offset <= range.end; at++)
            range.end = MAX(range.end, (uint64_t)at->offset + at->count);
        put_range(d, (DebugAddress){section}, range);
    }
    close_ranges(d);
}

static void put_unit_entry(Entries *e, bool has_children) {
    const DwarfOptions *options = e->d->options;
    const DebugUnit *declared = e->unit->declared;
    const char *path = declared ? declared->path : options->path;
    dwarf_file_number(e->d, e->unit, path);
    open_entry(e, DW_TAG_compile_unit, has_children);
    put_string(e, DW_AT_producer, "Corewright " COREWRIGHT_VERSION);
    put_number(e, DW_AT_language,
               declared && declared->language == DEBUG_RUST ? DW_LANG_Rust
               : !declared && options->is_assembly          ? DW_LANG_Mips_Assembler
                                                            : DW_LANG_C99);
    put_string(e, DW_AT_name, path);
    put_string(e, DW_AT_comp_dir, options->folder);
    put_address(e, DW_AT_low_pc, (DebugAddress){DEBUG_ABSOLUTE}); // what the ranges count from
    put_next_of(e, DW_AT_ranges, RANGES);
    put_next_of(e, DW_AT_stmt_list, LINE);
    close_entry(e);
    put_unit_ranges(e->d, e->unit);
}

void dwarf_put_entries(DwarfOutput *d, DwarfUnit *unit) {
    Entries e = {d, unit, part_size(d, INFO), .abbreviation = writer_in_memory(d->arena)};
    size_t start = dwarf_open_length(d, INFO);
    dwarf_number(d, INFO, DWARF_VERSION, 2);
    dwarf_address(d, INFO, (DebugAddress){d->first_part + ABBREV});
    dwarf_number(d, INFO, ADDRESS_BYTES, 1);
    bool has_children = unit->routines.count || unit->labels.count ||
                        (unit->declared && unit->declared->variables.count);
    put_unit_entry(&e, has_children);
    if (unit->declared)
        EACH (variable, unit->declared->variables)
            put_variable(&e, *variable);
    EACH (routine, unit->routines)
        put_function(&e, *routine);
    EACH (label, unit->labels) {
        open_entry(&e, DW_TAG_label, false);
        put_string(&e, DW_AT_name, label->name);
        put_address(&e, DW_AT_low_pc, (DebugAddress){label->section, label->value});
        close_entry(&e);
    }
    put_used_types(&e);
    if (has_children)
        close_children(&e);
    dwarf_close_length(d, INFO, start);
}
