#include "vm/translate/listing.h"

#include <stdlib.h>

#include "vm/translate/translate.h"

enum { BRANCH_BYTES = 2, JUMP_BYTES = 3, MOST_HOPS = 8 };

static const char scratch_prefix[] = "scratch+";

const char *label_name(const Listing *listing, int label) {
    return arena_printf(listing->arena, "%s_%d", listing->labels.items[label], label);
}

int scratch_needed(const char *first, const char *second) {
    int bytes = second ? scratch_needed(second, NULL) : 0;
    for (const char *at = first; (at = strstr(at, scratch_prefix)); at++)
        bytes = MAX(bytes, (int)strtol(at + strlen(scratch_prefix), NULL, 10) + 1);
    return bytes;
}

void place_temporaries(Listing *listing, const Abi *abi, size_t first, bool uses_pointer) {
    Line *start = listing->lines.items + first, *end = listing->lines.items + listing->lines.count;
    int count = 0, placed = 0, in_zero_page = uses_pointer ? 1 : TEMPORARY_BYTES;
    for (const Line *line = start; line < end; line++)
        count = MAX(count, line->temporary + 1 - FIRST_TEMPORARY);
    int *places = NEW_ARRAY(listing->arena, int, count + 1); // from 1
    for (const Line *line = start; line < end; line++)
        if (line->temporary && strncmp(line->operation, "st", 2) != 0 &&
            !places[line->temporary - FIRST_TEMPORARY])
            places[line->temporary - FIRST_TEMPORARY] = ++placed;
    for (Line *line = start; line < end; line++) {
        if (!line->temporary)
            continue;
        int place = places[line->temporary - FIRST_TEMPORARY];
        line->temporary = 0;
        line->kind = place ? line->kind : LINE_GONE;
        line->size = place <= in_zero_page ? 2 : 3;
        line->operand =
            place <= in_zero_page
                ? arena_printf(listing->arena, "$%02X",
                               abi->temporaries + TEMPORARY_BYTES - (uint32_t)place)
                : arena_printf(listing->arena, "%s%d", scratch_prefix, place - in_zero_page - 1);
    }
}

static const char *opposite(const char *branch) {
    static const char *const pairs[] = {"bcc", "bcs", "bne", "beq", "bpl", "bmi"};
    size_t i = 0;
    while (strcmp(pairs[i], branch) != 0)
        i++;
    return pairs[i ^ 1];
}

static bool has_target(const Line *line) {
    return line->kind == LINE_BRANCH || line->kind == LINE_JUMP;
}

// The first line from `at` on that takes room, or the end.
static size_t next_code(const Listing *listing, size_t at) {
    while (at < listing->lines.count && (listing->lines.items[at].kind == LINE_GONE ||
                                         listing->lines.items[at].kind == LINE_LABEL))
        at++;
    return at;
}

// `homes` has the line of each label.
static void shorten_jumps(Listing *listing, const size_t *homes) {
    Line *lines = listing->lines.items;
    size_t count = listing->lines.count;
    for (size_t i = count; i--;) {
        if (!has_target(&lines[i]))
            continue;
        size_t next = next_code(listing, i + 1), to = next_code(listing, homes[lines[i].label]);
        if (to == next) {
            lines[i].kind = LINE_GONE;
            continue;
        }
        size_t after = i + 1;
        while (after < count && lines[after].kind == LINE_GONE)
            after++;
        if (lines[i].kind == LINE_BRANCH && after < count && lines[after].kind == LINE_JUMP &&
            to == next_code(listing, after + 1)) {
            lines[i].operation = opposite(lines[i].operation);
            lines[i].label = lines[after].label;
            lines[after].kind = LINE_GONE;
        }
        for (int hop = 0; hop < MOST_HOPS; hop++) {
            to = next_code(listing, homes[lines[i].label]);
            if (to < count && lines[to].kind == LINE_JUMP)
                lines[i].label = lines[to].label;
        }
    }
}

// Gives the size of the whole.
static uint32_t lengthen_branches(Listing *listing, const size_t *homes) {
    int *offsets = NEW_ARRAY(listing->arena, int, listing->lines.count + 1);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < listing->lines.count; i++) {
            const Line *line = &listing->lines.items[i];
            offsets[i + 1] = offsets[i] + (line->kind == LINE_GONE ? 0 : line->size);
        }
        EACH (line, listing->lines) {
            if (line->kind != LINE_BRANCH || line->size > BRANCH_BYTES)
                continue;
            int distance = offsets[homes[line->label]] - offsets[line + 1 - listing->lines.items];
            if (distance < INT8_MIN || distance > INT8_MAX) {
                line->size += JUMP_BYTES;
                has_grown = true;
            }
        }
    }
    return (uint32_t)offsets[listing->lines.count];
}

static void write_line(Writer *out, const Listing *listing, const Line *line) {
    const char *label = line->kind > LINE_PLAIN ? label_name(listing, line->label) : NULL;
    if (line->kind == LINE_LABEL)
        write_format(out, "%s:\n", label);
    else if (line->kind == LINE_BRANCH && line->size > BRANCH_BYTES)
        write_format(out, "\t\t%s *+5\n\t\tjmp %s\n", opposite(line->operation), label);
    else if (line->kind != LINE_GONE)
        write_format(out, "\t\t%s %s\n", line->operation,
                     label           ? label
                     : line->operand ? line->operand
                                     : "");
}

const char *listing_text(Listing *listing, uint32_t *size) {
    size_t *homes = NEW_ARRAY(listing->arena, size_t, listing->labels.count + 1);
    EACH (line, listing->lines)
        if (line->kind == LINE_LABEL)
            homes[line->label] = (size_t)(line - listing->lines.items);
    shorten_jumps(listing, homes);
    *size = lengthen_branches(listing, homes);
    Writer out = writer_in_memory(listing->arena);
    EACH (line, listing->lines)
        write_line(&out, listing, line);
    return writer_string(&out);
}
