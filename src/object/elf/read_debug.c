// Reads the functions, variables and types of an executable's DWARF.
#include "base/search.h"
#include "ir/debug_tags.h"
#include "object/elf/debug_reader.h"

enum { MAX_TYPE_DEPTH = 1000 };

// ---- Attributes

static const char *name_of(DebugReader *r, Dwarf_Die *die) {
    const char *name = dwarf_diename(die);
    return name ? text_copy(r->arena, text_of(name)) : "";
}

static bool has_number(Dwarf_Die *die, unsigned name, Dwarf_Word *number) {
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), number) == 0;
}

static uint64_t number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Word number;
    return has_number(die, name, &number) ? number : 0;
}

#define EACH_CHILD(child, parent)                                                                  \
    for (Dwarf_Die child, *at_##child = dwarf_child(parent, &(child)) ? NULL : &(child);           \
         at_##child; at_##child = dwarf_siblingof(at_##child, at_##child) ? NULL : at_##child)

// ---- Types

static const DebugType *type_of(DebugReader *r, Dwarf_Die *owner);

static DebugTypeKind kind_of(Dwarf_Die *die) {
    bool is_base = dwarf_tag(die) == DW_TAG_base_type;
    DebugTypeKind kind =
        debug_kind_of_tag(dwarf_tag(die), is_base ? (int)number_of(die, DW_AT_encoding) : 0);
    return is_base && kind == DEBUG_UNKNOWN ? DEBUG_UNSIGNED : kind; // its bits can still be shown
}

// Before DWARF 4, a bit field was counted from the high end of its word.
static int64_t bit_offset_of(Dwarf_Die *member) {
    uint64_t offset = 8 * number_of(member, DW_AT_data_member_location) +
                      number_of(member, DW_AT_data_bit_offset);
    if (dwarf_hasattr(member, DW_AT_bit_offset))
        offset += 8 * number_of(member, DW_AT_byte_size) - number_of(member, DW_AT_bit_offset) -
                  number_of(member, DW_AT_bit_size);
    return (int64_t)offset;
}

static void add_members(DebugReader *r, Dwarf_Die *die, DebugType *type) {
    EACH_CHILD(child, die) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_member && tag != DW_TAG_enumerator && tag != DW_TAG_formal_parameter &&
            tag != DW_TAG_unspecified_parameters)
            continue;
        int64_t value = tag == DW_TAG_enumerator ? (int64_t)number_of(&child, DW_AT_const_value)
                                                 : bit_offset_of(&child);
        PUSH(r->arena, type->members,
             (DebugMember){name_of(r, &child), type_of(r, &child), value,
                           (int)number_of(&child, DW_AT_bit_size)});
    }
}

// Each further dimension makes the elements arrays.
static void add_dimensions(DebugReader *r, Dwarf_Die *die, DebugType *array) {
    DebugType *last = NULL;
    EACH_CHILD(child, die) {
        if (last)
            last->inner = array = CLONE(r->arena, DebugType, DEBUG_ARRAY, "", .inner = last->inner);
        bool has_count = has_number(&child, DW_AT_count, &array->size);
        bool has_bound = !has_count && has_number(&child, DW_AT_upper_bound, &array->size);
        array->size += has_bound;
        array->is_incomplete = !has_count && !has_bound;
        last = array;
    }
}

static const DebugType *read_type(DebugReader *r, Dwarf_Die *die) {
    if (debug_tag_is_transparent(dwarf_tag(die)))
        return type_of(r, die);
    DebugType *type = CLONE(r->arena, DebugType, kind_of(die), name_of(r, die),
                            number_of(die, DW_AT_byte_size), dwarf_hasattr(die, DW_AT_declaration));
    map_put_pointer(r->scratch, &r->types, die->addr, type);
    if (type->kind == DEBUG_POINTER && !type->size)
        type->size = sizeof(Elf32_Addr);
    type->inner = type_of(r, die);
    if (type->kind == DEBUG_ARRAY)
        add_dimensions(r, die, type);
    else
        add_members(r, die, type);
    return type;
}

static const DebugType *type_of(DebugReader *r, Dwarf_Die *owner) {
    Dwarf_Attribute attribute;
    Dwarf_Die die;
    if (!dwarf_formref_die(dwarf_attr_integrate(owner, DW_AT_type, &attribute), &die) ||
        r->type_depth == MAX_TYPE_DEPTH)
        return NULL;
    const DebugType *type = map_get_pointer(&r->types, die.addr);
    r->type_depth++;
    type = type ? type : read_type(r, &die);
    r->type_depth--;
    return type;
}

// ---- Variables and functions

static DebugVariable *read_variable(DebugReader *r, Dwarf_Die *die) {
    DebugVariable *variable = CLONE(r->arena, DebugVariable, name_of(r, die), type_of(r, die),
                                    .is_parameter = dwarf_tag(die) == DW_TAG_formal_parameter,
                                    .is_public = dwarf_hasattr_integrate(die, DW_AT_external));
    read_residence(r, die, variable);
    return variable;
}

static bool is_variable(Dwarf_Die *die) {
    return (dwarf_tag(die) == DW_TAG_variable || dwarf_tag(die) == DW_TAG_formal_parameter) &&
           !dwarf_hasattr(die, DW_AT_declaration);
}

// An inlined function becomes a scope, whose parameters are plain variables.
static void read_scope(DebugReader *r, Dwarf_Die *die, uint64_t start, DebugScope *scope,
                       int depth) {
    Dwarf_Addr base, low, high;
    for (ptrdiff_t at = 0; depth && (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;)
        PUSH(r->arena, scope->ranges, (DebugRange){low - start, high - start});
    EACH_CHILD(child, die) {
        int tag = dwarf_tag(&child);
        if (is_variable(&child)) {
            PUSH(r->arena, scope->variables, read_variable(r, &child));
            LAST(scope->variables)->is_parameter &= !depth;
        } else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
                   depth < MAX_DEBUG_SCOPE_DEPTH) {
            PUSH(r->arena, scope->scopes, NEW(r->arena, DebugScope));
            read_scope(r, &child, start, LAST(scope->scopes), depth + 1);
        }
    }
}

static uint64_t row_address(Dwarf_Lines *rows, size_t index) {
    Dwarf_Addr address;
    return dwarf_lineaddr(dwarf_onesrcline(rows, index), &address) ? UINT64_MAX : address;
}

// The body starts where the line table says so, or else with the second statement.
static uint64_t find_body(Dwarf_Die *unit, uint64_t start, uint64_t size) {
    Dwarf_Lines *rows;
    size_t count, statements = 0;
    uint64_t second = 0;
    if (dwarf_getsrclines(unit, &rows, &count))
        return 0;
    for (size_t i = COUNT_WHILE(n, count, row_address(rows, n) < start); i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        uint64_t address = row_address(rows, i);
        bool ends_prologue = false, ends_sequence = false, is_statement = false;
        if (address - start >= size)
            break;
        dwarf_lineprologueend(row, &ends_prologue);
        dwarf_lineendsequence(row, &ends_sequence);
        dwarf_linebeginstatement(row, &is_statement);
        if (ends_prologue && !ends_sequence)
            return address - start;
        if (is_statement && !ends_sequence && ++statements == 2)
            second = address - start;
    }
    return second;
}

static void read_function(DebugReader *r, Dwarf_Die *unit_die, Dwarf_Die *die, DebugUnit *unit) {
    Dwarf_Addr base, start, end;
    if (dwarf_ranges(die, 0, &base, &start, &end) <= 0 || start >= end || end > UINT32_MAX + 1ULL ||
        !image_find(r->code, start))
        return; // it is only declared, or the linker has dropped it
    DebugFunction *function =
        CLONE(r->arena, DebugFunction, name_of(r, die), type_of(r, die),
              .is_public = dwarf_hasattr_integrate(die, DW_AT_external), .unit = unit);
    read_frame_base(r, die);
    read_scope(r, die, start, &function->scope, 0);
    PUSH(r->arena, unit->functions, function);
    add_routine(r, (DebugRoutine){{DEBUG_ABSOLUTE, start},
                                  end - start,
                                  find_body(unit_die, start, end - start),
                                  function});
}

static void read_declarations(DebugReader *r, Dwarf_Die *unit_die, Dwarf_Die *parent,
                              DebugUnit *unit, int depth) {
    EACH_CHILD(child, parent) {
        r->frame_base = NULL;
        if (is_variable(&child))
            PUSH(r->arena, unit->variables, read_variable(r, &child));
        else if (dwarf_tag(&child) == DW_TAG_subprogram)
            read_function(r, unit_die, &child, unit);
        else if (dwarf_tag(&child) == DW_TAG_namespace && depth < MAX_DEBUG_SCOPE_DEPTH)
            read_declarations(r, unit_die, &child, unit, depth + 1);
    }
}

static void read_units(DebugReader *r, Dwarf *dwarf) {
    Dwarf_Die die;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &die, NULL) == 0;) {
        if (!die.addr || dwarf_tag(&die) != DW_TAG_compile_unit ||
            dwarf_srclang(&die) == DW_LANG_Mips_Assembler)
            continue;
        DebugUnit *unit = CLONE(r->arena, DebugUnit, name_of(r, &die),
                                dwarf_srclang(&die) == DW_LANG_Rust ? DEBUG_RUST : DEBUG_C);
        PUSH(r->arena, r->data->units, unit);
        read_declarations(r, &die, &die, unit, 0);
    }
}

// libdw reads call frames only for machines that it knows, so it gets a copy that names one.
static Elf *open_as_known(Arena *arena, FileContents file) {
    char *bytes = arena_copy(arena, file.bytes, file.size),
         *machine = bytes + offsetof(Elf32_Ehdr, e_machine);
    bool is_big_endian = bytes[EI_DATA] == ELFDATA2MSB;
    machine[is_big_endian] = (char)EM_RISCV;
    machine[!is_big_endian] = 0;
    return elf_memory(bytes, file.size);
}

void elf_read_debug_data(Arena *arena, const Executable *executable, const Program *program,
                         DebugData *data) {
    Arena *scratch = arena_child(arena);
    Elf *elf = open_as_known(scratch, executable->file);
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    DebugReader r = {arena,
                     scratch,
                     data,
                     &program->images.items[executable->code_memory],
                     {dwarf ? dwarf_getcfi(dwarf) : NULL, elf ? dwarf_getcfi_elf(elf) : NULL}};
    if (dwarf)
        read_units(&r, dwarf);
    EACH (symbol, program->symbols)
        if (symbol->memory == executable->code_memory && symbol->size && !symbol->is_inner)
            add_routine(&r, (DebugRoutine){{DEBUG_ABSOLUTE, symbol->value}, symbol->size});
    dwarf_cfi_end(r.frame_tables[1]);
    dwarf_end(dwarf);
    elf_end(elf);
    arena_free(scratch);
}
