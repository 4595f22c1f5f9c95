// `corewright microcode`
#include "isa/microcode.h"

#include "cli/commands/commands.h"
#include "cli/host/output.h"
#include "cli/plan.h"

static Image control_rom(Arena *arena, const Microcode *microcode) {
    Image image = {.cell_bits = microcode->word_bits};
    Cells *cells = image_tail(arena, &image, 0);
    cells_extend(arena, cells, 1ULL << microcode->address_bits);
    for (size_t address = 0; address < cells->count; address++)
        cells_set(cells, address, microcode_word(microcode, address));
    return image;
}

static bool write_output(Cli *cli, const Machine *machine, const FileOptions *output,
                         const Image *rom) {
    if (output->format
            ? strcmp(output->format, "table") == 0
            : strcmp(output->path, "-") == 0 || ends_with_any_case(output->path, ".txt")) {
        Writer *out = output_open(cli, output->path);
        if (out) {
            microcode_write_table(out, machine);
            output_close(cli, out);
        }
        return out;
    }
    FileType type = file_type_of_output(machine, output->path);
    if (output->format && !find_file_type(cli, output->format, &type))
        return false;
    if (type.kind != FILE_IMAGE)
        return usage_error(
            cli,
            "`%s` is neither an image nor a table; give `-f` with a format such as bin, or `table`",
            output->path);
    Layout layout = output->layout;
    layout.format = type.layout.format;
    Space space = {"microcode", rom->cell_bits, image_end(rom)};
    return write_image_file(cli, output->path, "microcode", &layout, &space, rom);
}

bool command_microcode(Cli *cli, const Options *options) {
    const Machine *machine = choose_described_machine(cli, options);
    if (!machine)
        return false;
    if (!machine->microcode) {
        diag_error(&cli->diags, machine->span, "`%s` has no `microcode` block", machine->name);
        return false;
    }
    EACH (misfit, machine->microcode->misfits)
        diag_error(&cli->diags, misfit->span, "%s", misfit->text);
    if (cli->diags.errors)
        return false;
    Image rom = control_rom(cli->arena, machine->microcode);
    FileOptions table = options->shared;
    table.path = "-";
    bool is_written = options->outputs.count || write_output(cli, machine, &table, &rom);
    EACH (output, options->outputs)
        is_written = is_written && write_output(cli, machine, output, &rom);
    return is_written && outputs_commit(cli);
}
