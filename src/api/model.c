// A model's life, and its errors.
#include "api/model.h"

const char *cw_version(void) {
    return COREWRIGHT_VERSION;
}

CwModel *cw_new(void) {
    Arena *arena = arena_new(NULL);
    CwModel *model = CLONE(arena, CwModel, arena, .error = writer_in_memory(arena),
                           .disassembly = writer_in_memory(arena));
    writer_string(&model->error);
    return model;
}

void cw_free(CwModel *model) {
    if (!model)
        return;
    if (model->sim)
        sim_free(model->sim);
    arena_free(model->arena);
}

const char *cw_error(const CwModel *model) {
    return model->error.buffer.items;
}

bool model_take_messages(CwModel *model, Diags *diags) {
    model->error.buffer.count = 0;
    diags_write(diags, &model->error, false);
    writer_string(&model->error);
    return false;
}

bool model_refuse(CwModel *model, const char *format, ...) {
    Sources none = {arena_child(model->arena)};
    Diags diags = {&none};
    va_list values;
    va_start(values, format);
    diag_report(&diags, SEVERITY_ERROR, (Span){0}, format, values);
    va_end(values);
    model_take_messages(model, &diags);
    arena_free(none.arena);
    return false;
}

bool model_has_program(CwModel *model) {
    return model->sim ||
           model_refuse(model, "there is no program yet; call `cw_assemble` or `cw_load` first");
}
