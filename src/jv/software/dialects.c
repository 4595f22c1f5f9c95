// The three writers: each fills the holes that only its own skeleton has.
#include "jv/software/printer.h"

JvCFiles jv_write_c(Arena *arena, const JvProgram *program, const JvProgram *hardware) {
    Printer *p = jv_printer(arena, program, DIALECT_C);
    Writer windows = writer_in_memory(arena), rewinds = writer_in_memory(arena),
           releases = writer_in_memory(arena);
    EACH (item, program->channels) {
        const Channel *channel = *item;
        const char *name = jv_channel_name(p, channel);
        write_format(&windows, "    jv_channel %s;\n", name);
        if (channel->window)
            write_format(&windows, "    %s %s_window[JV_BATCH + %d];\n",
                         jv_storage(p, channel->element), name, channel->window);
        if (channel->depth) {
            write_format(&rewinds, "    jv_rewind(&self->%s, 0);\n", name);
            write_format(&releases, "    if (self)\n        free(self->%s.data);\n", name);
        }
    }
    jv_fill_hole(p, "channel_members", writer_string(&windows));
    jv_fill_hole(p, "rewinds", writer_string(&rewinds));
    jv_fill_hole(p, "releases", writer_string(&releases));
    jv_fill_hole(p, "perform", program->has_checks ? "jv_attempt" : "jv_perform");
    jv_fill_hole(p, "input_element", jv_storage(p, program->top->input->element));
    jv_fill_hole(p, "output_element", jv_storage(p, program->top->output->element));
    jv_hole(&p->holes, "type", "%s", jv_c_type_name(arena, program->name));
    jv_hole(&p->holes, "signature", "0x%08Xu", hardware->signature);
    jv_print_core(p, "core.c.in", "channel.c.in", "helpers.c.in");
    jv_fill_hole(p, "reals", p->has_reals ? jv_fill(&p->holes, "reals.c.in") : "");
    const char *header = jv_fill(&p->holes, "core.h.in");
    jv_fill_hole(p, "header", header);
    return (JvCFiles){jv_fill(&p->holes, "core.c.in"), header};
}

const char *jv_write_java(Arena *arena, const JvProgram *program) {
    Printer *p = jv_printer(arena, program, DIALECT_JAVA);
    Writer channels = writer_in_memory(arena), rewinds = writer_in_memory(arena);
    EACH (channel, program->channels) {
        const char *name = jv_channel_name(p, *channel);
        write_format(&channels, "    private final JvChannel %s = new JvChannel(%d);\n", name,
                     (*channel)->window);
        if ((*channel)->depth)
            write_format(&rewinds, "        %s.rewind(%s.data, 0);\n", name, name);
    }
    jv_fill_hole(p, "channel_members", writer_string(&channels));
    jv_fill_hole(p, "rewinds", writer_string(&rewinds));
    jv_fill_hole(p, "package",
                 program->package ? arena_printf(arena, "package %s;\n\n", program->package) : "");
    jv_print_core(p, "Core.java.in", "Channel.java.in", "Helpers.java.in");
    return jv_fill(&p->holes, "Core.java.in");
}

uint32_t jv_words_before(const JvProgram *hardware, size_t channel) {
    uint32_t words = hardware->word_end;
    for (size_t i = 0; i < channel; i++) {
        const Channel *earlier = hardware->channels.items[i];
        words += (uint32_t)earlier->window * (earlier->element->bits > 32 ? 2 : 1);
    }
    return channel < hardware->channels.count ? words : (uint32_t)round_up(words, 2);
}

const char *jv_write_opencl(Arena *arena, const JvProgram *hardware) {
    Printer *p = jv_printer(arena, hardware, DIALECT_OPENCL);
    Writer channels = writer_in_memory(arena), places = writer_in_memory(arena),
           overflows = writer_in_memory(arena);
    int links = 0;
    EACH (channel, hardware->channels) {
        const char *name = jv_channel_name(p, *channel);
        write_format(&channels, "    jv_channel %s;\n", name);
        write_format(&places, "    self->%s.window = vars + %u;\n", name,
                     jv_words_before(hardware, (size_t)(channel - hardware->channels.items)));
        if (!(*channel)->depth)
            continue;
        write_format(&places, "    jv_link(&self->%s, vars, %d, n + size);\n", name, links++);
        write_format(&overflows,
                     "    if (self->%s.length > n + size)\n        *length = UINT_MAX;\n", name);
    }
    jv_fill_hole(p, "channel_members", writer_string(&channels));
    jv_fill_hole(p, "places", writer_string(&places));
    jv_fill_hole(p, "overflows", writer_string(&overflows));
    jv_fill_hole(p, "input_element", jv_storage(p, hardware->top->input->element));
    jv_fill_hole(p, "output_element", jv_storage(p, hardware->top->output->element));
    jv_hole(&p->holes, "words", "%u", jv_words_before(hardware, hardware->channels.count));
    jv_hole(&p->holes, "links", "%d", links);
    jv_print_core(p, "core.cl.in", "channel.cl.in", "helpers.c.in");
    return jv_fill(&p->holes, "core.cl.in");
}
