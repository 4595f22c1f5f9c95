// What a program reaches of the user's code: the console, and devices.
#include <inttypes.h>

#include "api/model.h"

// The questions of targets/devices/outside.isa.
enum { DEVICE_SHIFT = 48, WIDTH_SHIFT = 40, MOST_DEVICES = 1 << 16 };

static bool put_output(void *context, const char *bytes, size_t size) {
    const CwConsole *console = &((CwModel *)context)->console;
    if (console->put)
        console->put(console->context, bytes, size);
    return true;
}

static int get_input(void *context) {
    const CwConsole *console = &((CwModel *)context)->console;
    int byte = console->get ? console->get(console->context) : CONSOLE_END;
    return byte < 0 ? CONSOLE_END : byte & UINT8_MAX;
}

// A description's own `ask` may name no device.
static CwDevice device_asked(const CwModel *model, uint64_t question) {
    uint64_t number = question >> DEVICE_SHIFT;
    return number < model->devices.count ? model->devices.items[number] : (CwDevice){0};
}

static unsigned bits_written(uint64_t question) {
    return question >> WIDTH_SHIFT & UINT8_MAX;
}

// A read is one question. A write is two, of which the second is the value.
static uint64_t answer(void *context, uint64_t question) {
    CwModel *model = context;
    uint64_t write = model->pending_write, offset_mask = bit_mask(WIDTH_SHIFT);
    if (write) {
        CwDevice device = device_asked(model, write);
        model->pending_write = 0;
        if (device.write)
            device.write(device.context, write & offset_mask, question, bits_written(write));
        return 0;
    }
    if (bits_written(question)) {
        model->pending_write = question;
        return 0;
    }
    CwDevice device = device_asked(model, question);
    return device.read ? device.read(device.context, question & offset_mask) : 0;
}

Console model_console(CwModel *model) {
    if (!model->output.drain)
        model->output = writer_streaming(model->arena, put_output, model);
    return (Console){&model->output, get_input, model, .ask = answer};
}

void cw_set_console(CwModel *model, CwConsole console) {
    model->console = console;
}

static bool is_name(const char *text) {
    while (is_name_char(*text))
        text++;
    return !*text;
}

const char *model_attachment(CwModel *model, Arena *arena, const char *memory, uint64_t address,
                             uint64_t count) {
    size_t number = model->devices.count;
    if (!is_name(memory))
        model_refuse(model, "a memory's name has only letters, digits and `_`");
    else if (!count || count >> WIDTH_SHIFT || number == MOST_DEVICES)
        model_refuse(model, "a device has 1 to 2^%d addresses, and a machine at most %d such",
                     WIDTH_SHIFT, MOST_DEVICES);
    else
        return arena_printf(arena,
                            "attach outside_%zu: outside(number = %zu, count = %" PRIu64
                            ") at %s[%" PRIu64 "]\n",
                            number, number, count, memory, address);
    return NULL;
}
