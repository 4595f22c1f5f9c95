// Stands between the program and its console: a repeated run gets the same input, and stays silent.
#include "debug/history.h"

#include "base/search.h"

static bool show_new_output(void *context, const char *bytes, size_t size) {
    History *h = context;
    size_t known = MIN(size, h->bytes_shown - h->bytes_written);
    h->bytes_written += size;
    h->bytes_shown = MAX(h->bytes_shown, h->bytes_written);
    if (known == size || !h->outside.output)
        return true;
    h->has_open_line = bytes[size - 1] != '\n';
    write_text(h->outside.output, (Text){bytes + known, size - known});
    return writer_flush(h->outside.output);
}

static bool has_input_ahead(const History *h) {
    return h->bytes_read < h->input.count;
}

static bool show_new_prompt(void *context, const char *bytes, size_t size) {
    History *h = context;
    if (!has_input_ahead(h)) {
        write_text(h->outside.prompts, (Text){bytes, size});
        writer_flush(h->outside.prompts);
    }
    return true;
}

static int read_again(void *context) {
    History *h = context;
    if (!has_input_ahead(h)) {
        bool has_ended = !h->outside.read || (h->input.count && LAST(h->input) == CONSOLE_END);
        int byte = has_ended ? CONSOLE_END : h->outside.read(h->outside.context);
        if (has_ended || byte == CONSOLE_INTERRUPTED)
            return byte;
        PUSH(h->arena, h->input, (int16_t)byte);
    }
    return h->input.items[h->bytes_read++];
}

// The first whose end lies beyond the present.
static size_t current_poll_run(const History *h) {
    return COUNT_WHILE(i, h->poll_runs.count, h->poll_runs.items[i].end <= h->polls);
}

static bool poll_again(void *context, bool waits) {
    History *h = context;
    size_t run = current_poll_run(h);
    if (run == h->poll_runs.count) {
        bool is_ready = has_input_ahead(h) || h->outside.is_ready(h->outside.context, waits);
        if (waits && !is_ready) // it was interrupted, and will ask again
            return false;
        if (!run || LAST(h->poll_runs).is_ready != is_ready)
            PUSH(h->arena, h->poll_runs, (PollRun){.is_ready = is_ready});
        LAST(h->poll_runs).end = h->polls + 1;
        run = h->poll_runs.count - 1;
    }
    h->polls++;
    return h->poll_runs.items[run].is_ready;
}

Console history_console(History *h, Console outside) {
    h->outside = outside;
    h->output = writer_streaming(h->arena, show_new_output, h);
    h->prompts = writer_streaming(h->arena, show_new_prompt, h);
    return (Console){&h->output, read_again, h, outside.prompts ? &h->prompts : NULL,
                     outside.is_ready ? poll_again : NULL};
}

void history_cut_console(History *h) {
    size_t run = current_poll_run(h);
    h->bytes_shown = h->bytes_written;
    if (run == h->poll_runs.count)
        return;
    h->poll_runs.count = run + 1;
    LAST(h->poll_runs).end = h->polls;
}
