#include "sim/picture.h"

#include <inttypes.h>
#include <png.h>

#include "sim/interpret.h"

static bool paint(Sim *sim, Arena *scratch, Diags *diags, const Picture *picture, uint8_t *rgb) {
    RoutineBuilder builder = {scratch, &sim->state, sim->pc, .is_dry = true};
    routine_add(&builder, picture->colour, (const IrExpr *[2]){0}, false);
    Routine *routine = routine_finish(&builder, scratch);
    uint64_t *slots = sim->state.slots;
    for (uint32_t y = 0; y < picture->height; y++)
        for (uint32_t x = 0; x < picture->width; x++) {
            slots[sim->state.first_temporary] = x;
            slots[sim->state.first_temporary + 1] = y;
            const Op *last = interpret_routine(sim, routine->ops, NULL, NULL);
            if (last->code != OP_END) {
                diag_error(diags, picture->colour->span,
                           "the picture has no colour at x = %" PRIu32 ", y = %" PRIu32 ": %s", x,
                           y,
                           last->code == OP_FAULT && last->fault ? last->fault->message
                                                                 : "it halts or reads input");
                return false;
            }
            for (int shift = 16; shift >= 0; shift -= 8)
                *rgb++ = (uint8_t)(slots[last->a] >> shift);
        }
    return true;
}

static bool write_png(Arena *scratch, Diags *diags, png_image *image, const uint8_t *rgb,
                      Writer *out) {
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(*image);
    char *file = arena_alloc(scratch, size);
    if (!png_image_write_to_memory(image, file, &size, false, rgb, 0, NULL)) {
        diag_error(diags, (Span){0}, "the picture cannot be encoded: %s", image->message);
        return false;
    }
    write_text(out, (Text){file, size});
    return true;
}

bool sim_write_picture(Sim *sim, Diags *diags, const Picture *picture, Writer *out) {
    Arena *scratch = arena_child(sim->arena);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = picture->width,
                       .height = picture->height,
                       .format = PNG_FORMAT_RGB};
    uint8_t *rgb = arena_alloc(scratch, (size_t)3 * picture->width * picture->height);
    size_t slots_size = (size_t)sim->state.slot_count * sizeof *sim->state.slots;
    const uint64_t *saved = arena_copy(scratch, sim->state.slots, slots_size);
    bool is_written =
        paint(sim, scratch, diags, picture, rgb) && write_png(scratch, diags, &image, rgb, out);
    memcpy(sim->state.slots, saved, slots_size);
    arena_free(scratch);
    return is_written;
}
