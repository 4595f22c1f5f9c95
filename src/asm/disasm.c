// The disassembler. It hands each line that it would write to the assembler, and
// writes only what comes back as the same cells.
#include "asm/disasm.h"

#include <stdlib.h>

#include "asm/relocatable.h"

enum { TEXT_COLUMN = 8, COMMENT_COLUMN = 40, DATA_DIGITS = 16 };
enum { STARTS_LINE = 1, IS_TARGET = 2 };

// A symbol's name, which goes above the line at its address, or a fixup, which goes below.
typedef struct {
    uint64_t address;
    bool is_below;
    size_t order;
    const char *text;
} Annotation;

typedef struct {
    Assembler as;
    const Machine *machine;
    const Dialect *dialect;
    Writer *out, line, label_text;
    AsmTokens tokens;
    const Memory *memory;
    const Image *image;
    uint8_t **marks; // for each cell of each segment of the code
    const char *label_prefix;
    VEC(Annotation) annotations;
    size_t annotations_written;
    bool is_code, has_labels, is_in_delay_slot;
} Disassembler;

// How to write an instruction so that it assembles to its own cells.
typedef struct {
    size_t spelling;
    bool is_forced, is_shortest;
} Wording;

static void write_address(Writer *out, const Disassembler *d, uint64_t address) {
    write_hex(out, address, hex_digits(d->memory->address_bits));
}

static uint8_t *mark_at(const Disassembler *d, Wide address) {
    const Segment *segment =
        address >= 0 && d->has_labels ? image_find(d->image, (uint64_t)address) : NULL;
    return segment
               ? &d->marks[segment - d->image->segments.items][(uint64_t)address - segment->address]
               : NULL;
}

static bool has_label(const Disassembler *d, Wide address) {
    const uint8_t *mark = mark_at(d, address);
    return mark && *mark == (STARTS_LINE | IS_TARGET);
}

// The address at which the cell that lies at `place` runs.
static uint64_t running_address(const Memory *memory, uint64_t place) {
    bool is_in_bank = memory->bank_cells && place >= memory->bank_address;
    return is_in_bank ? memory->bank_address + place % memory->bank_cells : place;
}

static bool decode_at(const Disassembler *d, const Segment *segment, size_t index, uint64_t *cells,
                      Instruction *instruction) {
    const Memory *memory = d->memory;
    uint64_t place = segment->address + index;
    size_t count = MIN(segment->cells.count - index, (size_t)d->machine->longest_form);
    if (memory->bank_cells)
        count = MIN(count, memory->bank_cells - place % memory->bank_cells);
    for (size_t i = 0; i < count; i++)
        cells[i] = cells_get(&segment->cells, index + i);
    return d->is_code && instruction_decode(d->machine, cells, (int)count,
                                            running_address(memory, place), instruction) == DECODED;
}

static void find_targets(Disassembler *d) {
    Arena *arena = d->as.arena;
    d->has_labels = d->is_code && !d->memory->bank_cells;
    d->marks = NEW_ARRAY(arena, uint8_t *, d->image->segments.count);
    for (size_t i = 0; d->has_labels && i < d->image->segments.count; i++)
        d->marks[i] = arena_alloc(arena, d->image->segments.items[i].cells.count);
    for (size_t i = 0; d->has_labels && i < d->image->segments.count; i++) {
        const Segment *segment = &d->image->segments.items[i];
        for (size_t index = 0; index < segment->cells.count;) {
            uint64_t cells[MAX_FORM_CELLS];
            Instruction instruction;
            bool is_decoded = decode_at(d, segment, index, cells, &instruction);
            d->marks[i][index] |= STARTS_LINE;
            index += (size_t)(is_decoded ? instruction.form->length : d->machine->shortest_form);
            for (size_t j = 0; is_decoded && j < instruction.form->fields.count; j++) {
                uint8_t *mark = instruction.form->fields.items[j].is_target
                                    ? mark_at(d, instruction.operands[j])
                                    : NULL;
                if (mark)
                    *mark |= IS_TARGET;
            }
        }
    }
}

// Leaves the instruction's text in `line`.
static bool reassembles(Disassembler *d, const Instruction *instruction, uint64_t address,
                        const uint64_t *cells, Wording *wording) {
    Assembler *as = &d->as;
    int length = instruction->form->length;
    d->line.buffer.count = d->tokens.count = 0;
    instruction_write(&d->line, d->dialect, instruction, wording->spelling, NULL);
    TextCursor cursor = cursor_over((Text){writer_string(&d->line), d->line.buffer.count}, 1);
    lex_statement(&as->syntax->lexer, &cursor, &d->tokens);
    uint64_t again[MAX_EXPANSION_CELLS];
    const Choice *choice;
    const Option *option =
        encode_alone(as, d->tokens.items, wording->is_forced ? length : 0, address, again, &choice);
    if (!option || option->recipe->length != length ||
        memcmp(cells, again, (size_t)length * sizeof *cells) != 0)
        return false;
    wording->is_shortest = choice->options.items[0].recipe->length == length;
    return true;
}

static bool find_wording(Disassembler *d, const Instruction *instruction, uint64_t address,
                         const uint64_t *cells, bool needs_shortest, Wording *wording) {
    for (size_t i = 0; i <= instruction->form->spellings.count; i++) {
        bool is_forced = i == instruction->form->spellings.count;
        *wording = (Wording){is_forced ? 0 : i, is_forced};
        if (reassembles(d, instruction, address, cells, wording) &&
            (wording->is_shortest || !needs_shortest))
            return true;
    }
    return false;
}

static uint64_t open_line(const Disassembler *d) {
    uint64_t start = writer_position(d->out);
    write_padding(d->out, start + TEXT_COLUMN);
    return start;
}

static void open_comment(const Disassembler *d, uint64_t line_start, uint64_t place) {
    write_padding(d->out, line_start + COMMENT_COLUMN - 1);
    write_char(d->out, ' ');
    write_string(d->out, d->dialect->comment_marks.items[0]);
    write_char(d->out, ' ');
    write_address(d->out, d, place);
}

static void write_cell(const Disassembler *d, uint64_t cell) {
    dialect_write_hex(d->out, d->dialect, cell, hex_digits(d->memory->cells.bits));
}

// As `.+8`, the short way round where addresses wrap.
static void write_from_here(Writer *out, const OperandType *type, Wide target, uint64_t here) {
    int64_t distance = sign_extend((uint64_t)target - here, type->value_bits);
    if ((Wide)here + distance < type->value_min || (Wide)here + distance > type->value_max)
        distance = (int64_t)(target - here);
    write_string(out, distance < 0 ? "." : ".+");
    write_signed(out, distance);
}

// Sets `labels` for the operands that get one, or that need `.` for want of one. False if there
// are none.
static bool name_targets(Disassembler *d, const Instruction *instruction, uint64_t address,
                         const char **labels) {
    size_t starts[MAX_FIELDS], count = instruction->form->fields.count;
    Writer *text = &d->label_text;
    text->buffer.count = 0;
    for (size_t i = 0; i < count; i++) {
        starts[i] = SIZE_MAX;
        const Field *field = &instruction->form->fields.items[i];
        Wide target = instruction->operands[i];
        bool is_labelled = field->is_target && has_label(d, target);
        if (!is_labelled && field->type->takes != TAKES_LABEL)
            continue;
        starts[i] = text->buffer.count;
        if (is_labelled) {
            write_string(text, d->label_prefix);
            write_address(text, d, (uint64_t)target);
        } else {
            write_from_here(text, field->type, target, address);
        }
        write_char(text, '\0');
    }
    for (size_t i = 0; i < count; i++)
        labels[i] = starts[i] == SIZE_MAX ? NULL : text->buffer.items + starts[i];
    return text->buffer.count > 0;
}

// False if it has to be written as data. A longer form with a label is forced, since the
// assembler might otherwise settle on another layout.
static bool write_instruction(Disassembler *d, const Instruction *instruction, uint64_t place,
                              const uint64_t *cells) {
    const Form *form = instruction->form;
    const char *labels[MAX_FIELDS];
    uint64_t address = running_address(d->memory, place);
    bool has_labels = name_targets(d, instruction, address, labels);
    Wording wording;
    if ((d->is_in_delay_slot && form->jumps) ||
        !find_wording(d, instruction, address, cells, has_labels, &wording))
        return false;
    uint64_t start = open_line(d);
    if (wording.is_forced)
        write_format(d->out, ".force %d ", form->length);
    if (has_labels)
        instruction_write(d->out, d->dialect, instruction, wording.spelling, labels);
    else
        write_text(d->out, (Text){d->line.buffer.items, d->line.buffer.count});
    open_comment(d, start, place);
    write_char(d->out, ' ');
    for (int i = 0; i < form->length; i++) {
        write_char(d->out, ' ');
        write_hex(d->out, cells[i], hex_digits(d->memory->cells.bits));
    }
    write_char(d->out, '\n');
    d->is_in_delay_slot = form->has_delay_slot;
    return true;
}

static void write_data(Disassembler *d, const Segment *segment, size_t index, size_t count,
                       const Instruction *meaning) {
    uint64_t start = open_line(d);
    d->is_in_delay_slot = false;
    write_string(d->out, ".cell ");
    for (size_t i = 0; i < count; i++) {
        write_string(d->out, i ? ", " : "");
        write_cell(d, cells_get(&segment->cells, index + i));
    }
    open_comment(d, start, segment->address + index);
    if (meaning) {
        write_string(d->out, "  ");
        instruction_write(d->out, d->dialect, meaning, 0, NULL);
    }
    write_char(d->out, '\n');
}

// Gives the number of cells that it wrote.
static size_t write_next(Disassembler *d, const Segment *segment, size_t index) {
    uint64_t cells[MAX_FORM_CELLS], place = segment->address + index;
    Instruction instruction;
    if (decode_at(d, segment, index, cells, &instruction)) {
        if (!write_instruction(d, &instruction, place, cells))
            write_data(d, segment, index, (size_t)instruction.form->length, &instruction);
        return (size_t)instruction.form->length;
    }
    const Memory *memory = d->memory;
    size_t count = (size_t)(d->is_code ? d->machine->shortest_form
                                       : MAX(DATA_DIGITS / hex_digits(memory->cells.bits), 1));
    count = MIN(count, segment->cells.count - index);
    if (memory->bank_cells)
        count = MIN(count, memory->bank_cells - place % memory->bank_cells);
    write_data(d, segment, index, count, NULL);
    return count;
}

static void write_origin(const Disassembler *d, uint64_t place) {
    const Memory *memory = d->memory;
    if (memory->bank_cells && place >= memory->bank_address) {
        open_line(d);
        write_format(d->out, ".bank %s\n", wide_decimal(d->as.arena, place / memory->bank_cells));
    }
    bool is_own = true; // a dialect may have given `.org` another meaning
    EACH (alias, d->dialect->directives)
        is_own &= strcmp(alias->name, ".org") != 0;
    open_line(d);
    write_string(d->out, is_own || place == image_start(d->image) ? ".org " : ".origin ");
    dialect_write_hex(d->out, d->dialect, running_address(memory, place),
                      hex_digits(memory->address_bits));
    write_char(d->out, '\n');
}

static void annotate(Disassembler *d, uint64_t address, bool is_below, const char *text) {
    PUSH(d->as.arena, d->annotations, (Annotation){address, is_below, d->annotations.count, text});
}

static int by_address(const void *left, const void *right) {
    const Annotation *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return a->is_below != b->is_below ? a->is_below - b->is_below : a->order < b->order ? -1 : 1;
}

// Writes those of the lines before `place`, and the names of `place` itself.
static void write_annotations(Disassembler *d, uint64_t place) {
    for (; d->annotations_written < d->annotations.count; d->annotations_written++) {
        const Annotation *note = &d->annotations.items[d->annotations_written];
        if (note->address > place || (note->address == place && note->is_below))
            return;
        write_format(d->out, "%*s%s ", note->is_below ? COMMENT_COLUMN : 0, "",
                     d->dialect->comment_marks.items[0]);
        write_printable(d->out, text_of(note->text)); // a file's name must not leave its comment
        write_string(d->out, note->is_below ? "\n" : ":\n");
    }
}

static void write_segment(Disassembler *d, const Segment *segment, bool needs_origin) {
    const Memory *memory = d->memory;
    for (size_t index = 0; index < segment->cells.count; index += write_next(d, segment, index)) {
        uint64_t place = segment->address + index;
        bool starts_bank =
            memory->bank_cells && place >= memory->bank_address && place % memory->bank_cells == 0;
        if ((!index && needs_origin) || starts_bank)
            write_origin(d, place);
        write_annotations(d, place);
        if (has_label(d, place)) {
            write_string(d->out, d->label_prefix);
            write_address(d->out, d, place);
            write_string(d->out, ":\n");
        }
    }
    write_annotations(d, segment_end(segment));
}

static void write_image(Disassembler *d, const Image *image, bool needs_origin) {
    if (d->annotations.count)
        qsort(d->annotations.items, d->annotations.count, sizeof *d->annotations.items, by_address);
    d->image = image;
    find_targets(d);
    EACH (segment, image->segments)
        write_segment(d, segment, needs_origin || segment->address);
    d->annotations.count = d->annotations_written = 0;
}

static Disassembler *open_disassembler(Arena *scratch, const Machine *machine,
                                       const Dialect *dialect, Writer *out) {
    Disassembler *d =
        CLONE(scratch, Disassembler, .machine = machine, dialect, out, writer_in_memory(scratch),
              writer_in_memory(scratch), .label_prefix = "L_");
    Diags *ignored = CLONE(scratch, Diags, CLONE(scratch, Sources, scratch));
    assembler_open(&d->as, scratch, ignored, machine, NEW(scratch, AsmOptions));
    open_sections(&d->as);
    d->as.dialect = dialect;
    d->as.syntax = syntax_build(d->as.arena, machine, dialect, &d->as.words);
    words_refresh(&d->as.words);
    return d;
}

void disassemble(Arena *scratch, const Machine *machine, const Dialect *dialect,
                 const Program *program, Writer *out) {
    Disassembler *d = open_disassembler(scratch, machine, dialect, out);
    const OpenSection *first = d->as.section;
    for (size_t i = 0; i < program->images.count; i++) {
        const Image *image = &program->images.items[i];
        d->memory = machine->memories.items[i];
        d->is_code = d->memory == machine->code;
        if (image->segments.count && (i || d->memory != first->memory)) {
            open_line(d);
            write_format(out, ".memory %s\n", d->memory->cells.name);
        }
        EACH (symbol, program->symbols)
            if (symbol->memory == (int)i && !d->memory->bank_cells &&
                image_find(image, symbol->value))
                annotate(d, symbol->value, false, symbol->name);
        write_image(d, image, d->memory != first->memory || first->address);
    }
    arena_free(d->as.arena);
}

static void write_section_name(const Disassembler *d, const UnitSection *section) {
    open_line(d);
    write_string(d->out, ".section \"");
    for (const char *c = section->name; *c; c++)
        write_char(d->out, (char)((unsigned char)*c < ' ' || *c == '"' || *c == '\\' ? '?' : *c));
    write_string(d->out, "\"\n");
}

typedef VEC(const UnitSymbol *) Labels;

static const Labels *labels_by_section(Arena *arena, const Unit *unit) {
    Labels *labels = NEW_ARRAY(arena, Labels, unit->sections.count);
    EACH (symbol, unit->symbols)
        if (symbol->section >= 0 && *symbol->name)
            PUSH(arena, labels[symbol->section], symbol);
    return labels;
}

void disassemble_unit(Arena *scratch, const Machine *machine, const Dialect *dialect,
                      const Unit *unit, Writer *out) {
    Disassembler *d = open_disassembler(scratch, machine, dialect, out);
    const Labels *labels = labels_by_section(d->as.arena, unit);
    const Relocation *const *relocations = unit_relocations(scratch, machine, unit);
    for (int number = 0; number < (int)unit->sections.count; number++) {
        const UnitSection *section = &unit->sections.items[number];
        if (section->memory == NO_MEMORY || !section->size)
            continue;
        d->memory = machine->memories.items[section->memory];
        d->is_code = section->is_code && d->memory == machine->code;
        d->label_prefix = arena_printf(scratch, "L%d_", number);
        write_section_name(d, section);
        EACH (label, labels[number])
            annotate(d, section->is_reserved ? 0 : (*label)->value, false, (*label)->name);
        EACH (fixup, section->fixups)
            annotate(d, fixup->offset, true,
                     describe_fixup(scratch, unit, fixup, relocations[fixup->type]));
        write_image(d, &(Image){section->cells.bits, {&(Segment){0, section->cells}, 1}}, false);
        if (section->is_reserved) {
            open_line(d);
            write_format(out, ".res %s\n", wide_decimal(scratch, section->size));
        }
    }
    arena_free(d->as.arena);
}
