// Follows references from the program's roots, and reads a member for each undefined symbol that
// it meets. A member's other functions are not followed, so they bring in nothing.
#include "driver/runtime.h"
#include "driver/runtime/constructors.h"
#include "driver/runtime/formats.h"
#include "driver/runtime/index.h"
#include "ir/ssa/builder.h"
#include "ir/ssa/text.h"

static const char console_path[] = "runtime/stdio/console.c", stdio_folder[] = "libc/stdio/",
                  small_folder[] = "runtime/small/";

typedef struct {
    Arena *arena;
    SsaModule *module;
    Diags *diags;
    const Library *library;
    MemberIndex index;
    Map defined_outside, read; // `read` has the names that a member was read for
    Map fetched;               // by the index's member, its copy with the SSA text
    bool needs_streams;        // newlib's, and not those of console.c
    Formats formats;
    VEC(bool) is_met; // by a symbol's index
    VEC(SsaSymbol *) met, undefined;
    size_t followed; // that many of `met`
} Completer;

static SsaSymbol *find(const Completer *c, const char *name) {
    return map_get(&c->module->shared, text_of(name));
}

static bool is_outside(const Completer *c, const char *name) {
    return map_get(&c->defined_outside, text_of(name));
}

static bool program_defines(const Completer *c, const char *name) {
    const SsaSymbol *symbol = find(c, name);
    return (symbol && ssa_is_defined(symbol)) || is_outside(c, name);
}

// newlib's fast string functions need a 32-bit `int`.
static bool saves_space(const Completer *c) {
    return c->module->goal == SSA_FOR_SIZE || c->module->address_bits < 32;
}

static bool suits(const Completer *c, const LibraryMember *own) {
    if (strncmp(own->path, small_folder, strlen(small_folder)) == 0)
        return saves_space(c);
    return !c->needs_streams || strcmp(own->path, console_path) != 0;
}

static const LibraryMember *member_for(const Completer *c, const char *name) {
    const LibraryMember *own = map_get(&c->index.own, text_of(name));
    return own && suits(c, own) ? own : map_get(&c->index.newlib, text_of(name));
}

// A program that has its own `_write` or `_read` expects the streams to use them.
static bool needs_streams(const Completer *c) {
    EACH (symbol, c->module->symbols) {
        const char *name = (*symbol)->name;
        const LibraryMember *member = ssa_is_defined(*symbol) ? NULL : member_for(c, name);
        if (member && !is_outside(c, name) &&
            strncmp(member->path, stdio_folder, strlen(stdio_folder)) == 0)
            return true;
    }
    return program_defines(c, "_write") || program_defines(c, "_read");
}

static void meet(Completer *c, SsaSymbol *symbol) {
    while (c->is_met.count <= (size_t)symbol->index)
        PUSH(c->arena, c->is_met, false);
    if (!c->is_met.items[symbol->index])
        PUSH(c->arena, c->met, symbol);
    c->is_met.items[symbol->index] = true;
}

static void follow_value(Completer *c, const SsaValue *value) {
    if (value->kind == SSA_CALL)
        formats_note_call(&c->formats, value->signature);
    for (int i = 0; i < value->operand_count; i++) {
        if (value->operands[i]->kind != SSA_ADDRESS)
            continue;
        SsaSymbol *symbol = value->operands[i]->symbol;
        formats_note_use(&c->formats, symbol, value->kind == SSA_CALL && !i ? value : NULL);
        meet(c, symbol);
    }
}

static void follow(Completer *c, SsaSymbol *symbol) {
    if (symbol->function) {
        EACH (block, symbol->function->blocks)
            EACH (value, (*block)->values)
                follow_value(c, *value);
    } else if (symbol->data) {
        EACH (datum, symbol->data->initial)
            if (datum->symbol) {
                formats_note_use(&c->formats, datum->symbol, NULL);
                meet(c, datum->symbol);
            }
    } else if (symbol->alias) {
        meet(c, symbol->alias);
    } else if (!is_outside(c, symbol->name)) {
        PUSH(c->arena, c->undefined, symbol);
    }
}

// A copy, with the options that every use of it has.
static LibraryMember order_for(const Completer *c, const char *name) {
    LibraryMember member = *member_for(c, name);
    // Input and output are never worth space.
    bool is_for_size = saves_space(c) || strstr(member.path, "/stdio/");
    UNSHARE(c->arena, member.options);
    PUSH(c->arena, member.options, is_for_size ? "-Os" : "-O2");
    return member;
}

static bool fetch(const Completer *c, LibraryMember *members, size_t count) {
    return c->library->fetch(c->library->context, c->diags, c->module->address_bits, members,
                             count);
}

static bool read_member(Completer *c, const LibraryMember *member) {
    return ssa_read_member(c->module, c->diags, member->path, member->ssa, &c->defined_outside);
}

// Two members wait until all their formats are known. What the scanner needs may print.
typedef enum { AT_ONCE, SCANNER, FORMATTER } Turn;

static Turn turn_of(const SsaSymbol *symbol) {
    if (strcmp(symbol->name, "__corewright_scan") == 0)
        return SCANNER;
    return strcmp(symbol->name, "__corewright_format") == 0 ? FORMATTER : AT_ONCE;
}

static bool is_wanted(const Completer *c, const SsaSymbol *symbol) {
    return symbol->linkage != SSA_WEAK && member_for(c, symbol->name) &&
           !map_get(&c->read, text_of(symbol->name));
}

// The next symbol to read a member for.
static SsaSymbol *next_wanted(const Completer *c) {
    SsaSymbol *waiting = NULL;
    EACH (symbol, c->undefined) {
        if (!is_wanted(c, *symbol))
            continue;
        if (turn_of(*symbol) == AT_ONCE)
            return *symbol;
        if (!waiting || turn_of(*symbol) < turn_of(waiting))
            waiting = *symbol;
    }
    return waiting;
}

// Follows all that is new, also the symbols that the last member has defined.
static void catch_up(Completer *c) {
    size_t left = 0;
    EACH (symbol, c->undefined)
        if (ssa_is_defined(*symbol))
            PUSH(c->arena, c->met, *symbol);
        else
            c->undefined.items[left++] = *symbol;
    c->undefined.count = left;
    while (c->followed < c->met.count)
        follow(c, c->met.items[c->followed++]);
}

static const LibraryMember *fetched_for(const Completer *c, const SsaSymbol *symbol) {
    return map_get_pointer(&c->fetched, member_for(c, symbol->name));
}

// All that is known to be wanted is fetched together, so that an empty cache fills on every core.
static bool fetch_wanted(Completer *c) {
    LibraryMember *members = NEW_ARRAY(c->arena, LibraryMember, c->undefined.count);
    size_t count = 0;
    EACH (item, c->undefined) {
        const SsaSymbol *symbol = *item;
        if (!is_wanted(c, symbol) || turn_of(symbol) != AT_ONCE || fetched_for(c, symbol))
            continue;
        members[count] = order_for(c, symbol->name);
        map_put_pointer(c->arena, &c->fetched, member_for(c, symbol->name), &members[count++]);
    }
    return fetch(c, members, count);
}

static bool read_member_for(Completer *c, const SsaSymbol *symbol) {
    if (turn_of(symbol) == AT_ONCE)
        return (fetched_for(c, symbol) || fetch_wanted(c)) &&
               read_member(c, fetched_for(c, symbol));
    LibraryMember member = order_for(c, symbol->name);
    formats_choose(c->arena, &c->formats, turn_of(symbol) == SCANNER, &member.options);
    return fetch(c, &member, 1) && read_member(c, &member);
}

static bool read_members(Completer *c) {
    catch_up(c);
    for (const SsaSymbol *symbol; (symbol = next_wanted(c)); catch_up(c)) {
        if (!read_member_for(c, symbol))
            return false;
        map_put(c->arena, &c->read, text_of(symbol->name), symbol);
    }
    return true;
}

static bool read_start(Completer *c) {
    const SsaSymbol *main = find(c, "main");
    const SsaSignature *signature = main && main->function ? &main->function->signature : NULL;
    if (signature) // people look for it in profiles and debuggers
        main->function->inlining = SSA_NEVER_INLINE;
    LibraryMember member = order_for(c, "_start");
    PUSH(c->arena, member.options,
         arena_printf(c->arena, "-DMAIN_PARAMETERS=%zu",
                      signature ? signature->parameters.count : 2));
    PUSH(c->arena, member.options,
         arena_printf(c->arena, "-DMAIN_RETURNS=%d", !signature || signature->results.count));
    return fetch(c, &member, 1) && read_member(c, &member);
}

static bool choose_entry(Completer *c, const Outside *outside) {
    if (c->module->entry || is_outside(c, "_start"))
        return true;
    EACH (name, outside->wanted)
        if (strcmp(*name, "main") == 0 && !is_outside(c, "main"))
            return true;
    if (!program_defines(c, "_start") && program_defines(c, "main") && !read_start(c))
        return false;
    if (program_defines(c, "_start"))
        c->module->entry = find(c, "_start");
    return true;
}

static void keep_wanted(Completer *c, const Outside *outside) {
    EACH (name, outside->wanted) {
        if (is_outside(c, *name) || !(program_defines(c, *name) || member_for(c, *name)))
            continue;
        SsaSymbol *symbol = ssa_symbol(c->module, *name, SSA_PUBLIC);
        symbol->linkage = ssa_is_defined(symbol) ? symbol->linkage : SSA_PUBLIC;
        symbol->is_kept = true;
        formats_note_use(&c->formats, symbol, NULL);
    }
    c->formats.passes_wide_value = c->formats.has_unknown;
}

static bool is_absent(const Completer *c, const SsaSymbol *symbol) {
    return symbol->linkage == SSA_WEAK && !ssa_is_defined(symbol) && !is_outside(c, symbol->name);
}

static void drop_absent_from(const Completer *c, SsaSymbol *symbol) {
    if (symbol->data)
        EACH (datum, symbol->data->initial)
            if (datum->symbol && is_absent(c, datum->symbol))
                datum->symbol = NULL;
    if (!symbol->function)
        return;
    EACH (block, symbol->function->blocks)
        EACH (value, (*block)->values)
            for (int i = 0; i < (*value)->operand_count; i++) {
                SsaValue **operand = &(*value)->operands[i];
                if ((*operand)->kind == SSA_ADDRESS && is_absent(c, (*operand)->symbol))
                    *operand = ssa_constant(symbol->function, (*operand)->bits,
                                            (uint64_t)(*operand)->offset);
            }
}

static bool complete(Completer *c, const Outside *outside) {
    EACH (name, outside->defined)
        map_put(c->arena, &c->defined_outside, text_of(*name), *name);
    keep_wanted(c, outside);
    c->needs_streams = needs_streams(c);
    gather_constructors(c->module, outside);
    if (!choose_entry(c, outside))
        return false;
    EACH (symbol, c->module->symbols)
        if ((*symbol)->is_kept || *symbol == c->module->entry)
            meet(c, *symbol);
    if (!read_members(c))
        return false;
    EACH (symbol, c->met)
        drop_absent_from(c, *symbol);
    return true;
}

bool runtime_complete(SsaModule *module, Diags *diags, const Library *library,
                      const Outside *outside) {
    Arena *scratch = arena_child(module->arena);
    Completer c = {scratch, module, diags, library, member_index(scratch)};
    bool is_done = complete(&c, outside);
    arena_free(scratch);
    return is_done;
}
