// `corewright vm build` and `corewright vm check`
#include <inttypes.h>

#include "cli/commands/commands.h"
#include "cli/host/input.h"
#include "cli/host/output.h"
#include "cli/plan.h"
#include "link/link.h"
#include "manual/manual.h"
#include "vm/check.h"
#include "vm/products.h"

typedef struct {
    Cli *cli;
    const Options *options;
    const Abi *abi;
    const Runtime *runtime;
    const char *folder, *name;
} Kit;

static bool write_text_file(const Kit *kit, const char *stem, const char *ending,
                            const char *text) {
    Writer out = writer_in_memory(kit->cli->arena);
    for (; *text; text++) {
        if (*text == '\n' && kit->options->ends_lines_with_crlf)
            write_char(&out, '\r');
        if (*text != '\r')
            write_char(&out, *text);
    }
    return output_save_in(kit->cli, kit->folder, text_join(kit->cli->arena, stem, ending),
                          writer_string(&out));
}

static bool write_product(const Kit *kit, const char *stem, const char *ending,
                          ProductWriter *write) {
    Writer text = writer_in_memory(kit->cli->arena);
    write(kit->cli->arena, kit->abi, kit->runtime, &text);
    return write_text_file(kit, stem, ending, writer_string(&text));
}

static bool write_runtime_image(const Kit *kit, const ImageFormat *format) {
    Cli *cli = kit->cli;
    const Machine *host = kit->abi->host;
    Build build = {host, NEW(cli->arena, AsmOptions), .object = *kit->runtime->object};
    const Program *program = link_program(cli->arena, &cli->diags, host, &build.object);
    if (!program)
        return false;
    Space space = build_space(&build, host->code);
    const char *path =
        path_in(cli->arena, kit->folder, text_join(cli->arena, kit->name, format->endings[0]));
    return write_image_file(cli, path, kit->name, &(Layout){format}, &space, program->images.items);
}

static bool write_products(const Kit *kit, const ImageFormat *format) {
    Cli *cli = kit->cli;
    Writer manual = writer_in_memory(cli->arena);
    write_manual(cli->arena, &cli->sources, kit->abi->machine, &manual);
    return output_folder(cli, kit->folder) && write_runtime_image(kit, format) &&
           write_product(kit, kit->name, ".inc", write_ca65_include) &&
           write_product(kit, "opdesc", "", write_opdesc) &&
           write_product(kit, "labels", "", write_vice_labels) &&
           write_product(kit, "opcodes", ".isa", write_pins) &&
           write_text_file(kit, "instruction-set", ".html", writer_string(&manual)) &&
           write_text_file(kit, "runtime", ".s", kit->runtime->source.start) && outputs_commit(cli);
}

static const ImageFormat *chosen_format(Cli *cli, const Options *options) {
    const char *name = options->outputs.count ? options->outputs.items->format : NULL;
    name = name ? name : options->shared.format ? options->shared.format : "prg";
    FileType type;
    if (!find_file_type(cli, strcmp(name, "raw") == 0 ? "bin" : name, &type))
        return NULL;
    if (type.kind != FILE_IMAGE)
        usage_error(cli, "a runtime is an image, such as `prg` or `raw`, and `%s` is none", name);
    return type.kind == FILE_IMAGE ? type.layout.format : NULL;
}

static const Abi *choose_virtual_machine(Cli *cli, const Options *options) {
    const Machine *machine = choose_described_machine(cli, options);
    return machine ? abi_of(cli->arena, &cli->diags, machine) : NULL;
}

bool command_vm_build(Cli *cli, const Options *options) {
    const ImageFormat *format = chosen_format(cli, options);
    Kit kit = {cli, options, format ? choose_virtual_machine(cli, options) : NULL,
               .name = RUNTIME_NAME};
    if (!kit.abi)
        return false;
    kit.folder = output_or(options, "bin");
    kit.runtime = runtime_build(cli->arena, &cli->diags, kit.abi,
                                (RuntimePlan){options->optimization == SSA_FOR_SIZE});
    if (!kit.runtime || !write_products(&kit, format))
        return false;
    tell(cli, "the runtime takes %u bytes from 0x%04X; it is in `%s`", kit.runtime->size,
         kit.abi->runtime.start, kit.folder);
    if (kit.runtime->shares_dispatch)
        tell(cli,
             "to fit, its handlers use one shared dispatch; with a larger `%s_SIZE` it would be "
             "faster",
             kit.abi->runtime.name);
    return true;
}

bool command_vm_check(Cli *cli, const Options *options) {
    const Abi *abi = choose_virtual_machine(cli, options);
    CheckTally tally = {0};
    for (int is_small = 0; abi && is_small <= 1 && !cli->diags.errors; is_small++) {
        tally = check_handlers(cli->arena, &cli->diags, abi, is_small);
        if (!cli->diags.errors)
            write_format(&cli->out,
                         "built for %s: %d handlers agree with their semantics in %" PRIu64
                         " states; %d were compiled from them\n",
                         is_small ? "size" : "speed", tally.handlers, tally.states, tally.compiled);
    }
    if (tally.unchecked.count && !cli->diags.errors)
        write_format(&cli->out, "not checked, since the semantics stop there or are missing: %s\n",
                     join_names(cli->arena, &tally.unchecked));
    return true;
}
