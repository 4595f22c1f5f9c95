// Writes the files of a plan.
#include "asm/disasm.h"
#include "cli/host/input.h"
#include "cli/host/output.h"
#include "cli/plan.h"
#include "driver/objects.h"
#include "driver/target.h"
#include "isa/dialect.h"
#include "link/report.h"

// `rom.bin` with the part `hi` is `rom.hi.bin`.
static const char *with_part(Arena *arena, const char *path, const char *part) {
    Text stem = path_without_ending(path);
    return arena_printf(arena, "%.*s.%s%s", TEXT_ARGS(stem), part, path + stem.length);
}

bool write_image_file(Cli *cli, const char *path, const char *stream_name, const Layout *layout,
                      const Space *space, const Image *image) {
    if (layout->part_depth && is_stream(path))
        return usage_error(cli, "`--split` makes several files, so it cannot write to `%s`", path);
    Arena *scratch = arena_child(cli->arena);
    Roms roms = layout_arrange(scratch, &cli->diags, path, layout, space, image);
    bool is_written = roms.count > 0;
    for (size_t i = 0; i < roms.count && is_written; i++) {
        const char *part = layout->part_depth
                               ? with_part(cli->arena, path, arena_printf(scratch, "%zu", i))
                               : path;
        Writer *out = output_open(cli, part);
        is_written = out != NULL;
        if (out) {
            roms.items[i].name =
                is_stream(part) ? stream_name
                                : text_copy(scratch, path_without_ending(path_file_name(part)));
            layout->format->write(out, &roms.items[i]);
            output_close(cli, out);
        }
    }
    arena_free(scratch);
    return is_written;
}

static bool write_image(Cli *cli, const Job *job, const char *path, const Layout *layout,
                        const Memory *memory) {
    Space space = build_space(job->build, memory);
    return write_image_file(cli, path, job_name(cli, job), layout, &space,
                            &job->build->program->images.items[memory->cells.index]);
}

static bool names_a_memory(const Plan *plan) {
    EACH (file, plan->files)
        if (file->type.memory)
            return true;
    return false;
}

// Unless the user chose among the memories, none that holds something is dropped.
static bool write_other_memories(Cli *cli, const Job *job, const PlannedFile *file) {
    Layout layout = {file->type.layout.format, .has_order = file->type.layout.has_order,
                     .order = file->type.layout.order};
    if (file->type.layout.fill_kind == FILL_ONES) // the one fill that suits every width
        layout.fill_kind = FILL_ONES;
    EACH (item, job->machine->memories) {
        const Memory *memory = *item;
        const char *name = memory->cells.name;
        if (memory == job->machine->code ||
            !job->build->program->images.items[memory->cells.index].segments.count)
            continue;
        if (is_stream(file->path)) {
            diag_warning(&cli->diags, (Span){0},
                         "the program also fills `%s`; `--memory %s` writes that", name, name);
            continue;
        }
        const char *path = with_part(cli->arena, file->path, name);
        if (!write_image(cli, job, path, &layout, memory))
            return false;
        if (!file->is_by_product)
            tell(cli, "the contents of `%s` go to `%s`", name, path);
    }
    return true;
}

static void write_disassembly(Arena *scratch, const Build *build, const Dialect *dialect,
                              Writer *out) {
    if (build->program)
        disassemble(scratch, build->machine, dialect, build->program, out);
    EACH (unit, build->units) {
        if (build->units.count > 1)
            write_format(out, "%s %.*s\n", dialect->comment_marks.items[0],
                         (int)strcspn((*unit)->path, "\n"), (*unit)->path);
        disassemble_unit(scratch, build->machine, dialect, *unit, out);
    }
}

static bool write_elf(Cli *cli, Arena *scratch, const Build *build, const PlannedFile *file,
                      Writer *out) {
    ElfMachine machine = elf_machine_of(scratch, build->machine);
    const char *problem =
        file->type.kind == FILE_OBJECT
            ? elf_write_unit(scratch, &machine, build->units.items[file->unit], out)
            : elf_write_executable(scratch, &machine, &build->object, out);
    if (problem)
        diag_error(&cli->diags, (Span){0}, "`%s` cannot be an ELF file: %s", file->path, problem);
    if (file->type.kind == FILE_EXECUTABLE)
        output_make_executable(cli, out);
    return !problem;
}

static bool write_report(Cli *cli, const Job *job, const PlannedFile *file, Plan *plan) {
    const Build *build = job->build;
    const Dialect *dialect = machine_dialect_for(job->machine, file->path);
    Writer *out = output_open(cli, file->path);
    if (!out)
        return false;
    if (file->type.kind == FILE_LOG) {
        plan->log = out;
        return true;
    }
    Arena *scratch = arena_child(cli->arena);
    bool is_written = true;
    switch (file->type.kind) {
    case FILE_ASSEMBLY:
        write_code(scratch, &cli->diags, job->machine, dialect, build->code, out);
        break;
    case FILE_DISASSEMBLY: write_disassembly(scratch, build, dialect, out); break;
    case FILE_OBJECT:
    case FILE_EXECUTABLE: is_written = write_elf(cli, scratch, build, file, out); break;
    case FILE_SYMBOLS: write_symbols(scratch, job->machine, build->program, out); break;
    case FILE_MAP: write_map(scratch, job->machine, &build->object, out); break;
    default: is_written = spool_copy(cli, build->options->listing, out); break;
    }
    arena_free(scratch);
    output_close(cli, out);
    return is_written;
}

// What the inputs lack for such a file, or NULL.
static const char *missing_for(const Build *build, FileKind kind) {
    if (kind == FILE_ASSEMBLY && !build->code)
        return "nothing was compiled";
    if (build->has_source || (kind == FILE_SYMBOLS && build->has_symbols))
        return NULL;
    if (kind == FILE_OBJECT || (kind == FILE_LISTING && build->has_symbols))
        return "no input is a source";
    return kind == FILE_LISTING || kind == FILE_SYMBOLS ? "an image has no source" : NULL;
}

// A description may give its listing an ending that people also use for their sources.
static bool holds_a_source(Cli *cli, const Job *job, const PlannedFile *file) {
    if (file->type.kind != FILE_LISTING || !machine_can_take(job->machine, file->path))
        return false;
    const char *text = peek_at_file(cli->arena, file->path);
    return *text && !is_listing(text);
}

// Moves a by-product out of the way of an input or a source. False if it has nowhere to go.
static bool give_way(Cli *cli, const Job *job, PlannedFile *file) {
    const char *what = input_at(cli, file->path)        ? "an input"
                       : holds_a_source(cli, job, file) ? "no listing"
                                                        : NULL;
    if (!what)
        return true;
    const char *taken = file->path, *name = file_type_name(&file->type);
    file->path = arena_printf(cli->arena, "%.*s%s", TEXT_ARGS(path_without_ending(taken)),
                              file_type_ending(cli->arena, job->machine, &file->type));
    if (file->type.kind == FILE_IMAGE || input_at(cli, file->path)) {
        tell(cli, "`%s` is %s, so it is left as it is", taken, what);
        return false;
    }
    tell(cli, "`%s` is %s, so the %s goes to `%s`", taken, what, name, file->path);
    return true;
}

// `build -o main.c util.c` is an easy slip, and would put an array in the place of `main.c`.
static bool spares_c_source(Cli *cli, const PlannedFile *file) {
    if (!is_compiled(file->path))
        return true;
    const char *text = peek_at_file(cli->arena, file->path);
    return !*text || is_c_array(text) ||
           fail(cli, "will not write `%s`: it holds a program's source", file->path);
}

static bool write_file(Cli *cli, const Job *job, PlannedFile *file, Plan *plan) {
    const FileType *type = &file->type;
    const char *missing = missing_for(job->build, type->kind);
    if (file->is_by_product && (missing || !give_way(cli, job, file)))
        return true;
    if (missing && !input_at(cli, file->path))
        return usage_error(cli, "there is no %s to write to `%s`: %s", file_type_name(type),
                           file->path, missing);
    if (!spares_c_source(cli, file))
        return false;
    if (type->kind != FILE_IMAGE)
        return write_report(cli, job, file, plan);
    const Memory *memory = type->memory ? type->memory : job->machine->code;
    return write_image(cli, job, file->path, &type->layout, memory) &&
           (names_a_memory(plan) || write_other_memories(cli, job, file));
}

bool plan_write(Cli *cli, const Job *job, Plan *plan) {
    if (plan->folder && !output_folder(cli, plan->folder))
        return false;
    EACH (file, plan->files)
        if (!write_file(cli, job, file, plan))
            return false;
    return true;
}
