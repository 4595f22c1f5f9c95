#include "manual/manual.h"

#include <inttypes.h>

#include "isa/hosting.h"
#include "manual/page.h"

static const char *const OPERAND_KEYWORDS[] = {"operand", NULL};
static const char *const SHARED_KEYWORDS[] = {"func", "const",   "table", "view",     "memory",
                                              "on",   "advance", "alias", "hardwire", NULL};
static const char *const DEVICE_KEYWORDS[] = {"attach",    "device", "alarm", "picture",
                                              "interrupt", "catch",  NULL};
static const char *const ASSEMBLY_KEYWORDS[] = {"syntax", "section", "entry", "convention", NULL};

// A memory's own line is already in the table of memories; only its devices are news.
static bool is_among(const Page *page, const Definition *definition, const char *const *keywords) {
    while (*keywords && strcmp(*keywords, definition->keyword) != 0)
        keywords++;
    Text source = sources_text(page->sources, definition->span);
    return *keywords &&
           (strcmp(*keywords, "memory") != 0 || memchr(source.start, '{', source.length));
}

static bool has_definitions(const Page *page, const char *const *keywords) {
    EACH (definition, page->machine->definitions)
        if (is_among(page, definition, keywords))
            return true;
    return false;
}

static void write_definitions(const Page *page, const char *const *keywords) {
    page_markup(page, "<article class=\"definitions\">\n");
    EACH (definition, page->machine->definitions) {
        if (!is_among(page, definition, keywords))
            continue;
        write_format(page->out, "<div id=\"d%td\">", definition - page->machine->definitions.items);
        page_prose(page, definition->doc);
        page_source(page, sources_text(page->sources, definition->span));
        page_markup(page, "</div>\n");
    }
    page_markup(page, "</article>\n");
}

static void write_memories(const Page *page) {
    static const char *const orders[] = {
        [ORDER_LITTLE] = "little", [ORDER_BIG] = "big", [ORDER_MIXED] = "mixed"};
    page_markup(page, "<table "
                      "class=\"facts\"><tr><th>Memory</th><th>Cells</th><th>Bits</th><th>Order</"
                      "th><th></th></tr>\n");
    EACH (item, page->machine->memories) {
        const Memory *memory = *item;
        page_markup(page, "<tr><td><code>");
        page_name(page, text_of(memory->cells.name));
        write_format(page->out, "</code></td><td>%" PRIu64 "</td><td>%d</td><td>%s endian</td><td>",
                     memory->cells.count, memory->cells.bits, orders[memory->cells.order]);
        page_markup(page, memory == page->machine->code ? "<p>Holds the instructions.</p>" : "");
        if (memory->bank_cells)
            write_format(page->out, "<p>Banks of 0x%" PRIX64 " cells run at 0x%" PRIX64 ".</p>",
                         memory->bank_cells, memory->bank_address);
        page_prose(page, memory->doc);
        page_markup(page, "</td></tr>\n");
    }
    page_markup(page, "</table>\n");
}

static void write_other_names(const Page *page, const Register *first, const Register *last) {
    bool is_first = true;
    EACH (alias, page->machine->aliases) {
        const IrVar *var = alias->value->op == IR_VAR ? alias->value->var : NULL;
        if (!var || var->index < first->var.index || var->index > last->var.index)
            continue;
        page_markup(page, is_first ? "<p>Also <code>" : ", <code>");
        page_string(page, alias->name);
        page_markup(page, "</code>");
        if (first != last) {
            page_markup(page, "&nbsp;(");
            page_string(page, var->name);
            page_markup(page, ")");
        }
        is_first = false;
    }
    page_markup(page, is_first ? "" : ".</p>");
}

static void write_register_row(const Page *page, const Register *first, const Register *last) {
    page_markup(page, "<tr><td><code>");
    page_string(page, first->var.name);
    page_markup(page, first == last ? "" : "</code> to <code>");
    page_string(page, first == last ? "" : last->var.name);
    write_format(page->out, "</code></td><td>%d</td><td><code>0x%0*" PRIX64 "</code></td><td>",
                 first->var.bits, hex_digits(first->var.bits), last->var.initial);
    page_markup(page, first == page->machine->pc      ? "<p>The program counter.</p>"
                      : first->is_flag && !first->doc ? "<p>A flag.</p>"
                                                      : "");
    page_prose(page, first->doc);
    write_other_names(page, first, last);
    page_markup(page, "</td></tr>\n");
}

static void write_variables(const Page *page) {
    if (!page->machine->variables.count)
        return;
    page_markup(
        page, "<table "
              "class=\"facts\"><tr><th>Variable</th><th>Bits</th><th>Address</th><th></th></tr>\n");
    EACH (variable, page->machine->variables) {
        page_markup(page, "<tr><td><code>");
        page_string(page, variable->name);
        write_format(page->out, "</code></td><td>%d</td><td><code>0x%02" PRIX64 "</code></td><td>",
                     variable->bits, variable->address);
        page_prose(page, variable->doc);
        page_markup(page, "</td></tr>\n");
    }
    page_markup(page, "</table>\n");
}

static void write_entry_points(const Page *page) {
    const Category *latest = NULL;
    page_markup(page, "<table class=\"facts\">\n");
    EACH (routine, page->machine->hosting->routines) {
        if (!is_entry_point(routine))
            continue;
        if (routine->category != latest && (latest = routine->category) && latest->doc) {
            page_markup(page, "<tr><td colspan=\"2\">");
            page_prose(page, latest->doc);
            page_markup(page, "</td></tr>\n");
        }
        write_format(page->out, "<tr><td><code>%s ", routine->use == ROUTINE_JSR ? "jsr" : "jmp");
        page_string(page, routine->name);
        page_markup(page, "</code></td><td>");
        page_prose(page, routine->doc);
        page_markup(page, "</td></tr>\n");
    }
    page_markup(page, "</table>\n");
}

// The registers of a file share the place of their declaration; those that the loader adds have
// none.
static void write_state(const Page *page) {
    write_memories(page);
    write_variables(page);
    const Register *const *registers = page->machine->registers.items;
    size_t count = page->machine->registers.count;
    if (!count || !registers[0]->var.span.offset)
        return;
    page_markup(page, "<table class=\"facts\"><tr><th>Register</th><th>Bits</th><th>At "
                      "reset</th><th></th></tr>\n");
    for (size_t first = 0, end; first < count; first = end) {
        uint32_t place = registers[first]->var.span.offset;
        for (end = first + 1; end < count && registers[end]->var.span.offset == place;)
            end++;
        if (place)
            write_register_row(page, registers[first], registers[end - 1]);
    }
    page_markup(page, "</table>\n");
}

typedef enum {
    STATE,
    OPCODES,
    INSTRUCTIONS,
    PSEUDOS,
    ENTRY_POINTS,
    OPERANDS,
    DEVICES,
    SHARED,
    ASSEMBLY,
    CHAPTER_COUNT
} Chapter;

static const struct {
    const char *id, *title;
    const char *const *keywords; // of the definitions that it shows, if that is what it does
} chapters[CHAPTER_COUNT] = {
    [STATE] = {"state", "Memories and registers"},
    [OPCODES] = {"opcodes", "Opcode map"},
    [INSTRUCTIONS] = {"instructions", "Instructions"},
    [PSEUDOS] = {"pseudos", "Pseudo-instructions"},
    [ENTRY_POINTS] = {"host", "Routines for the host"},
    [OPERANDS] = {"operands", "Operands", OPERAND_KEYWORDS},
    [DEVICES] = {"devices", "Devices, interrupts and exceptions", DEVICE_KEYWORDS},
    [SHARED] = {"definitions", "Definitions", SHARED_KEYWORDS},
    [ASSEMBLY] = {"programs", "Programs", ASSEMBLY_KEYWORDS},
};

static bool has_chapter(const Page *page, const OpcodeMap *map, Chapter chapter) {
    switch (chapter) {
    case STATE: return true;
    case OPCODES: return map->bits > 0;
    case INSTRUCTIONS: return page->machine->forms.count > 0;
    case ENTRY_POINTS: return page->machine->hosting != NULL;
    case PSEUDOS: return page->machine->pseudos.count > 0;
    default: return has_definitions(page, chapters[chapter].keywords);
    }
}

static void write_chapter(const Page *page, const OpcodeMap *map, Chapter chapter) {
    write_format(page->out, "<h2 id=\"%s\">%s</h2>\n", chapters[chapter].id,
                 chapters[chapter].title);
    switch (chapter) {
    case STATE: write_state(page); break;
    case OPCODES: page_opcode_map(page, map); break;
    case INSTRUCTIONS:
        page_markup(page, "<p class=\"faint\">Groups of bits lie in memory from left to right. "
                          "Within a group, the cells lie in the order of the memory.</p>\n");
        page_instructions(page, &page->machine->forms);
        break;
    case ENTRY_POINTS: write_entry_points(page); break;
    case PSEUDOS: page_instructions(page, &page->machine->pseudos); break;
    default: write_definitions(page, chapters[chapter].keywords); break;
    }
}

static void write_opening(const Page *page, const OpcodeMap *map) {
    page_markup(
        page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>");
    page_string(page, page->machine->name);
    write_format(
        page->out,
        " manual</title>\n<style>\n%s</style>\n</head>\n<body>\n<nav><a class=\"home\" href=\"#\">",
        manual_style);
    page_string(page, page->machine->name);
    page_markup(page, "</a>\n");
    for (Chapter chapter = 0; chapter < CHAPTER_COUNT; chapter++)
        if (has_chapter(page, map, chapter))
            write_format(page->out, "<a href=\"#%s\">%s</a>\n", chapters[chapter].id,
                         chapters[chapter].title);
    page_markup(page, "<div class=\"index\">\n");
    page_index(page);
    page_markup(page, "</div></nav>\n<main>\n<h1>");
    page_string(page, page->machine->name);
    page_markup(page, "</h1>\n<div class=\"lead\">");
    page_prose(page, page->machine->doc);
    page_markup(page, "</div>\n");
}

void write_manual(Arena *scratch, const Sources *sources, const Machine *machine, Writer *out) {
    Page page = {scratch, sources, machine, out};
    EACH (definition, machine->definitions) {
        bool is_symbol = definition->name.length && strcmp(definition->keyword, "on") != 0 &&
                         strcmp(definition->keyword, "hardwire") != 0;
        if (is_symbol && (is_among(&page, definition, OPERAND_KEYWORDS) ||
                          is_among(&page, definition, SHARED_KEYWORDS)))
            map_put(scratch, &page.definitions, sources_text(sources, definition->name),
                    definition);
    }
    const OpcodeMap *map = opcode_map(scratch, machine);
    write_opening(&page, map);
    for (Chapter chapter = 0; chapter < CHAPTER_COUNT; chapter++)
        if (has_chapter(&page, map, chapter))
            write_chapter(&page, map, chapter);
    page_markup(&page, "<footer>Made by Corewright from the machine's "
                       "description.</footer>\n</main>\n</body>\n</html>\n");
}
