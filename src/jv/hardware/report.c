// Name.rpt: how fast each loop goes and why, and where each array is kept.
#include "jv/hardware/graph.h"

static void write_timing(Writer *out, const LoopNote *note) {
    const Region *region = note->region;
    const char *clock = region_is_fast(region) ? "2x clock" : "clock";
    if (note->lanes > 1)
        write_format(out, "%d lanes, ", note->lanes);
    if (!note->is_innermost) {
        write_string(out, "not pipelined, since it holds a loop, which sets its clocks per pass");
        return;
    }
    write_format(out, "%s, %d %s%s per pass, depth %d",
                 region->is_pipelined ? "pipelined" : "not pipelined", region->interval, clock,
                 plural((uint64_t)region->interval), region->depth);
    if (region->limit)
        write_format(out, "; set by %s", region->limit);
}

static void write_loop(Writer *out, const Graph *g, const LoopNote *note) {
    // The framework's loops stand at the head of `process`.
    Text word = sources_text(g->program->sources, note->loop->span);
    bool is_own = text_is(word, "for") || text_is(word, "while") || text_is(word, "do");
    write_format(out, "  %s%s: ", jv_source_line(g->arena, g->program, note->loop->span),
                 is_own ? "" : " (moving blocks)");
    if (note->region)
        write_timing(out, note);
    else
        write_format(out, "unrolled into %d lane%s", note->lanes, plural((uint64_t)note->lanes));
    write_char(out, '\n');
}

// A method's loop is built for each call, and mostly comes out alike.
static void write_loops(Writer *out, const Graph *g) {
    Map seen = {0};
    EACH (note, g->loops) {
        Writer line = writer_in_memory(g->arena);
        write_loop(&line, g, note);
        Text text = text_of(writer_string(&line));
        if (map_get(&seen, text) != note->loop)
            write_text(out, text);
        map_put(g->arena, &seen, text, note->loop);
    }
}

static void write_array(Writer *out, const Graph *g, const JvVariable *v) {
    const Memory *memory = ((const Storage *)map_get_pointer(&g->storage, v))->memory;
    write_format(out, "  %s%s: %llu x %d bits, %s", jv_object_path(g->arena, v->owner), v->name,
                 (unsigned long long)v->array.count, v->array.bits,
                 is_read_only(v) ? (memory ? "ROM" : "ROM, as logic")
                 : memory        ? "RAM"
                                 : "registers");
    if (memory && memory->banks > 1)
        write_format(out, " in %d banks", memory->banks);
    write_string(out, memory && memory->is_fast ? ", on the 2x clock\n" : "\n");
}

void graph_write_report(Writer *out, const Graph *g) {
    write_format(out, "%s\n\nLoops\n", g->program->name);
    write_loops(out, g);
    write_string(out, g->loops.count ? "\nArrays\n" : "  none\n\nArrays\n");
    EACH (array, g->arrays)
        write_array(out, g, *array);
    if (!g->arrays.count)
        write_string(out, "  none\n");
}
