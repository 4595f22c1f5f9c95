// Giving a model its machine and its program. Each is made beside the old one, which it replaces
// only if all went well.
#include "api/model.h"
#include "base/file.h"
#include "driver/bundled.h"
#include "driver/foreign.h"
#include "driver/target.h"
#include "jv/device.h"
#include "vm/join.h"

static const char TEXT_PATH[] = "<source>.s";

static FileContents read_input(void *context, Arena *arena, const char *path) {
    Stage *stage = context;
    const char *text = stage->model->text;
    if (text && strcmp(path, TEXT_PATH) == 0)
        return (FileContents){text_copy(arena, text_of(text)), strlen(text), NULL, path};
    return jv_names_device(path) ? jv_read_device(arena, &stage->diags, path)
                                 : file_read(arena, path);
}

static Stage *stage_new(CwModel *model, Arena *parent) {
    Arena *arena = arena_child(parent);
    Stage *stage = CLONE(arena, Stage, arena, model);
    stage->sources = (Sources){arena, read_input, stage};
    stage->diags.sources = &stage->sources;
    return stage;
}

static bool give_up(Stage *stage) {
    model_take_messages(stage->model, &stage->diags);
    arena_free(stage->arena);
    return false;
}

static void drop_run(CwModel *model) {
    if (!model->sim)
        return;
    sim_free(model->sim);
    arena_free(model->run_arena);
    model->sim = NULL;
}

// ---- The machine

static bool has_machine(CwModel *model) {
    return model->described ||
           model_refuse(model, "there is no machine yet; call `cw_describe` first");
}

// `target` and `attachments` live in the stage.
static bool load_machine(Stage *stage, const char *target, const char *attachments) {
    CwModel *model = stage->model;
    const Machine *machine = target_load_with(stage->arena, &stage->diags, target, attachments);
    if (!machine)
        return give_up(stage);
    drop_run(model);
    if (model->described)
        arena_free(model->described->arena);
    model->described = stage;
    model->built = NULL;
    model->target = target;
    model->attachments = attachments;
    model->machine = machine;
    model->registers = (Map){0};
    model->register_names = (Strings){0};
    EACH (reg, machine->registers)
        if (!(*reg)->is_hidden)
            PUSH(stage->arena, model->register_names, (*reg)->var.name);
    return true;
}

bool cw_describe(CwModel *model, const char *target) {
    if (!target_is_path(target) && !bundled_target_text(target))
        return model_refuse(
            model, "no bundled machine is named `%s`, and a description's path ends in `.isa`",
            target);
    Stage *stage = stage_new(model, model->arena);
    if (!load_machine(stage, text_copy(stage->arena, text_of(target)), ""))
        return false;
    model->devices.count = 0;
    return true;
}

bool cw_attach(CwModel *model, const char *memory, uint64_t address, uint64_t count,
               CwDevice device) {
    if (!has_machine(model))
        return false;
    const char *line =
        model_attachment(model, model->described->arena,
                         memory ? memory : model->machine->code->cells.name, address, count);
    if (!line)
        return false;
    Stage *stage = stage_new(model, model->arena);
    if (!load_machine(stage, text_copy(stage->arena, text_of(model->target)),
                      text_join(stage->arena, model->attachments, line)))
        return false;
    PUSH(model->arena, model->devices, device);
    return true;
}

// ---- The program

static bool start_run(Stage *stage, const Program *program) {
    CwModel *model = stage->model;
    Arena *arena = arena_child(stage->arena);
    model->pending_write = 0;
    Sim *sim = sim_new(arena, &stage->diags, model->machine, program,
                       CLONE(arena, SimOptions, .console = model_console(model)));
    if (!sim)
        return false;
    drop_run(model);
    model->run_arena = arena;
    model->sim = sim;
    return true;
}

// Its messages may point into the description. The files are copied, as each gains an index of its
// lines from the arena of whoever first needs that.
static Stage *stage_for_program(CwModel *model) {
    Stage *stage = stage_new(model, model->described->arena);
    EACH (source, model->described->sources.files)
        PUSH(stage->arena, stage->sources.files,
             arena_copy(stage->arena, *source, sizeof **source));
    return stage;
}

bool cw_load(CwModel *model, const char *path) {
    if (!has_machine(model))
        return false;
    if (foreign_language(path))
        return model_refuse(model,
                            "the library starts no compiler; load what `corewright build -o "
                            "NAME.elf` makes of `%s`",
                            path);
    Stage *stage = stage_for_program(model);
    BuildRequest *request =
        CLONE(stage->arena, BuildRequest, .options = {.keeps_symbols = true, .keeps_lines = true});
    PUSH(stage->arena, request->inputs, (BuildInput){text_copy(stage->arena, text_of(path))});
    const Build *build = build_hosted(stage->arena, &stage->diags, model->machine, request,
                                      &(HostRequest){.is_run = true});
    if (!build || !start_run(stage, build->program))
        return give_up(stage);
    if (model->built)
        arena_free(model->built->arena);
    model->built = stage;
    model->program = build->program;
    stage->diags = (Diags){&stage->sources}; // or its warnings would join the next error
    return true;
}

bool cw_assemble(CwModel *model, const char *source) {
    model->text = source;
    bool is_loaded = cw_load(model, TEXT_PATH);
    model->text = NULL;
    return is_loaded;
}

bool cw_reset(CwModel *model) {
    return model_has_program(model) && (start_run(model->built, model->program) ||
                                        model_take_messages(model, &model->built->diags));
}
