// The public library, on top of the driver and the simulator.
#include <inttypes.h>

#include "base/file.h"
#include "corewright/corewright.h"
#include "driver/build.h"
#include "driver/bundled.h"
#include "driver/foreign.h"
#include "driver/target.h"
#include "sim/report.h"

static const char TEXT_PATH[] = "<source>.s";

// The questions of targets/devices/outside.isa.
enum { DEVICE_SHIFT = 48, WRITE_SHIFT = 47, MOST_DEVICES = 1 << 16 };

// A description or a program, with all that it has taken.
typedef struct {
    Arena *arena;
    Sources sources;
    Diags diags;
} Stage;

struct CwModel {
    Arena *arena;
    Writer error, output;
    CwConsole console;

    const char *target;
    Writer attachments; // lines of a description
    VEC(CwDevice) devices;
    uint64_t pending_write; // its question, until its value comes

    Stage stage;
    const Machine *machine;
    bool is_fresh;    // nothing has been built for it
    const char *text; // that `cw_assemble` was given
    const Program *program;
    Sim *sim;
};

const char *cw_version(void) {
    return COREWRIGHT_VERSION;
}

static bool drain(void *context, const char *bytes, size_t size) {
    const CwConsole *console = &((CwModel *)context)->console;
    if (console->put)
        console->put(console->context, bytes, size);
    return true;
}

static int read_console(void *context) {
    const CwConsole *console = &((CwModel *)context)->console;
    int byte = console->get ? console->get(console->context) : CONSOLE_END;
    return byte < 0 ? CONSOLE_END : byte & UINT8_MAX;
}

static uint64_t answer(void *context, uint64_t question) {
    CwModel *m = context;
    uint64_t value = question;
    bool writes = m->pending_write;
    question = writes ? m->pending_write : question;
    m->pending_write = !writes && question >> WRITE_SHIFT & 1 ? question : 0;
    if (m->pending_write || question >> DEVICE_SHIFT >= m->devices.count)
        return 0;
    const CwDevice *device = &m->devices.items[question >> DEVICE_SHIFT];
    uint64_t offset = question & bit_mask(WRITE_SHIFT);
    if (writes && device->write)
        device->write(device->context, offset, value);
    return !writes && device->read ? device->read(device->context, offset) : 0;
}

static FileContents read_input(void *context, Arena *arena, const char *path) {
    const char *text = strcmp(path, TEXT_PATH) == 0 ? ((CwModel *)context)->text : NULL;
    return text ? (FileContents){text_copy(arena, text_of(text)), strlen(text), NULL, path}
                : file_read(arena, path);
}

static void start_stage(CwModel *m) {
    if (m->sim)
        sim_free(m->sim);
    if (m->stage.arena)
        arena_free(m->stage.arena);
    Stage *stage = &m->stage;
    stage->arena = arena_child(m->arena);
    stage->sources = (Sources){stage->arena, read_input, m};
    stage->diags = (Diags){&stage->sources};
    m->is_fresh = false;
    m->sim = NULL;
}

CwModel *cw_new(void) {
    Arena *arena = arena_new(NULL);
    CwModel *m = CLONE(arena, CwModel, arena, writer_in_memory(arena),
                       .attachments = writer_in_memory(arena));
    m->output = writer_streaming(arena, drain, m);
    writer_string(&m->error);
    start_stage(m);
    return m;
}

void cw_free(CwModel *model) {
    if (model && model->sim)
        sim_free(model->sim);
    if (model)
        arena_free(model->arena);
}

const char *cw_error(const CwModel *model) {
    return model->error.buffer.items;
}

static bool take_messages(CwModel *m) {
    m->error.buffer.count = 0;
    diags_write(&m->stage.diags, &m->error, false);
    writer_string(&m->error);
    return false;
}

static bool PRINTF_LIKE(2, 3) refuse(CwModel *m, const char *format, ...) {
    va_list values;
    va_start(values, format);
    diag_report(&m->stage.diags, SEVERITY_ERROR, (Span){0}, format, values);
    va_end(values);
    return take_messages(m);
}

// Drops the program.
static bool load_machine(CwModel *m) {
    start_stage(m);
    Stage *stage = &m->stage;
    if (!m->target)
        return refuse(m, "there is no machine yet; call `cw_describe` first");
    m->machine =
        target_load_with(stage->arena, &stage->diags, m->target, writer_string(&m->attachments));
    m->is_fresh = m->machine;
    return m->machine || take_messages(m);
}

bool cw_describe(CwModel *model, const char *target) {
    if (!target_is_path(target) && !bundled_target_text(target))
        return refuse(model,
                      "no bundled machine is named `%s`, and a description's path ends in `.isa`",
                      target);
    model->target = text_copy(model->arena, text_of(target));
    model->attachments.buffer.count = model->devices.count = 0;
    return load_machine(model);
}

bool cw_attach(CwModel *model, const char *memory, uint64_t address, uint64_t count,
               CwDevice device) {
    size_t before = model->attachments.buffer.count, number = model->devices.count;
    for (const char *c = memory; *c; c++)
        if (!is_name_char(*c))
            return refuse(model, "a memory's name has only letters, digits and `_`");
    if (!count || count >> WRITE_SHIFT || number == MOST_DEVICES)
        return refuse(model, "a device has 1 to 2^%d addresses, and a machine at most %d such",
                      WRITE_SHIFT, MOST_DEVICES);
    write_format(&model->attachments,
                 "attach outside_%zu: outside(number = %zu, count = %" PRIu64 ") at %s[%" PRIu64
                 "]\n",
                 number, number, count, memory, address);
    bool is_attached = load_machine(model);
    if (is_attached)
        PUSH(model->arena, model->devices, device);
    else
        model->attachments.buffer.count = before;
    return is_attached;
}

void cw_set_console(CwModel *model, CwConsole console) {
    model->console = console;
}

bool cw_load(CwModel *model, const char *path) {
    Stage *stage = &model->stage;
    if (!model->is_fresh && !load_machine(model))
        return false;
    model->is_fresh = false;
    BuildRequest *request =
        CLONE(stage->arena, BuildRequest, .options = {.keeps_symbols = true, .keeps_lines = true});
    PUSH(stage->arena, request->inputs, (BuildInput){text_copy(stage->arena, text_of(path))});
    if (foreign_language(path))
        return refuse(model,
                      "the library starts no compiler; load what `corewright build -o NAME.elf` "
                      "makes of `%s`",
                      path);
    const Build *build = build_program(stage->arena, &stage->diags, model->machine, request);
    model->program = build ? build->program : NULL;
    model->pending_write = 0;
    if (build)
        model->sim =
            sim_new(stage->arena, &stage->diags, model->machine, build->program,
                    CLONE(stage->arena, SimOptions,
                          .console = {&model->output, read_console, model, .ask = answer}));
    return model->sim || take_messages(model);
}

bool cw_assemble(CwModel *model, const char *source) {
    model->text = source;
    bool is_loaded = cw_load(model, TEXT_PATH);
    model->text = NULL;
    return is_loaded;
}

static bool has_program(CwModel *m) {
    return m->sim || refuse(m, "there is no program yet; call `cw_assemble` or `cw_load` first");
}

CwStatus cw_step(CwModel *model, uint64_t instructions) {
    if (!has_program(model))
        return CW_FAULTED;
    StopReason reason = sim_run(model->sim, instructions).reason;
    if (reason != STOP_FAULT)
        return reason == STOP_HALT ? CW_HALTED : CW_RUNNING;
    sim_report_stop(model->sim, &model->stage.diags);
    take_messages(model);
    return CW_FAULTED;
}

uint64_t cw_instructions(const CwModel *model) {
    return model->sim ? sim_instructions(model->sim) : 0;
}

uint64_t cw_cycles(const CwModel *model) {
    return model->sim ? sim_cycles(model->sim) : 0;
}

uint64_t cw_exit_status(const CwModel *model) {
    return model->sim ? sim_stop(model->sim).exit_status : 0;
}

bool cw_get(CwModel *model, const char *name, uint64_t *value) {
    return has_program(model) &&
           (sim_get_named(model->sim, &model->stage.diags, text_of(name), value) ||
            take_messages(model));
}

bool cw_set(CwModel *model, const char *name, uint64_t value) {
    return has_program(model) &&
           (sim_set_named(model->sim, &model->stage.diags, text_of(name), value) ||
            take_messages(model));
}

bool cw_symbol(CwModel *model, const char *name, uint64_t *value) {
    if (!has_program(model))
        return false;
    const ProgramSymbol *symbol = program_find_symbol(model->program, text_of(name));
    if (symbol)
        *value = symbol->value;
    return symbol || refuse(model, "the program has no symbol `%s`", name);
}

static const Memory *memory_with(CwModel *m, const char *name, uint64_t address) {
    if (!has_program(m))
        return NULL;
    const Memory *memory = name ? machine_find_memory(m->machine, text_of(name)) : m->machine->code;
    if (!memory)
        refuse(m, "`%s` has no memory `%s`", m->machine->name, name);
    else if (address >= memory->cells.count)
        refuse(m, "0x%" PRIX64 " lies outside `%s`", address, memory->cells.name);
    else
        return memory;
    return NULL;
}

bool cw_read(CwModel *model, const char *memory, uint64_t address, uint64_t *cell) {
    const Memory *found = memory_with(model, memory, address);
    if (found)
        *cell = sim_cell(model->sim, found, address);
    return found;
}

bool cw_write(CwModel *model, const char *memory, uint64_t address, uint64_t cell) {
    const Memory *found = memory_with(model, memory, address);
    if (found && cell > bit_mask(found->cells.bits))
        return refuse(model, "0x%" PRIX64 " does not fit a cell of %d bits", cell,
                      found->cells.bits);
    if (found)
        sim_set_cell(model->sim, found, address, cell);
    return found;
}
