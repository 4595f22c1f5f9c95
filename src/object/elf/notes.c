#include "object/elf/notes.h"

#include <inttypes.h>

enum { NOTES_VERSION = 1 };

static Text first_line(const char *text) {
    return (Text){text, strcspn(text, "\n")};
}

static Text take_word(char **line) {
    Text word = {*line, strcspn(*line, " ")};
    *line += word.length + (word.start[word.length] == ' ');
    return word;
}

static bool read_numbered_line(Arena *arena, Text keyword, uint64_t number, const char *rest,
                               Notes *notes) {
    if (text_is(keyword, "memory") && number >= 1 && number <= 64)
        PUSH(arena, notes->memories, (ElfMemory){rest, (int)number});
    else if (text_is(keyword, "section") && number < notes->memories.count)
        map_put(arena, &notes->section_memories, text_of(rest), CLONE(arena, int, (int)number));
    else if (text_is(keyword, "constant"))
        map_put(arena, &notes->constants, text_of(rest), CLONE(arena, uint64_t, number));
    else if (text_is(keyword, "relocation") && number <= UINT8_MAX)
        PUSH(arena, notes->relocations, (OwnRelocation){(uint32_t)number, rest});
    else
        return false;
    return true;
}

static bool read_line(Arena *arena, char *line, Notes *notes) {
    Text keyword = take_word(&line);
    uint64_t number;
    if (text_is(keyword, "machine"))
        notes->machine = line;
    else if (text_is(keyword, "entry"))
        notes->entry = line;
    else if (text_is(keyword, "reset"))
        notes->starts_at_reset = true;
    else
        return read_digits(take_word(&line), 10, &number) &&
               read_numbered_line(arena, keyword, number, line, notes);
    return true;
}

const char *notes_read(Arena *arena, Text text, Notes *notes) {
    static const char damaged[] = "is damaged: its section `" NOTES_SECTION "` makes no sense";
    char *rest = text_copy(arena, text), *line = strsep(&rest, "\n");
    uint64_t version;
    if (!text_is(take_word(&line), "corewright") || !read_digits(text_of(line), 10, &version))
        return damaged;
    if (version > NOTES_VERSION)
        return arena_printf(arena,
                            "has format %" PRIu64
                            ", which needs a later Corewright; this one reads up to %d",
                            version, NOTES_VERSION);
    while (rest && *rest)
        if (!read_line(arena, strsep(&rest, "\n"), notes))
            return damaged;
    return notes->machine ? NULL : damaged;
}

int notes_memory_of(const Notes *notes, const char *section) {
    const int *memory = map_get(&notes->section_memories, first_line(section));
    return memory ? *memory : NO_MEMORY;
}

void notes_write_start(Writer *out, const ElfMachine *machine) {
    write_format(out, "corewright %d\nmachine %s\n", NOTES_VERSION, machine->name);
    EACH (memory, machine->memories)
        write_format(out, "memory %d %s\n", memory->cell_bits, memory->name);
}

void notes_write_section(Writer *out, const char *name, int memory) {
    write_format(out, "section %d %.*s\n", memory, TEXT_ARGS(first_line(name)));
}

void notes_write_constant(Writer *out, const char *name, uint64_t value) {
    write_format(out, "constant %" PRIu64 " %.*s\n", value, TEXT_ARGS(first_line(name)));
}

void notes_write_relocation(Writer *out, const OwnRelocation *relocation) {
    write_format(out, "relocation %" PRIu32 " %s\n", relocation->type, relocation->text);
}

void notes_write_entry(Writer *out, const char *symbol) {
    write_format(out, "entry %s\n", symbol);
}

void notes_write_reset(Writer *out) {
    write_string(out, "reset\n");
}
