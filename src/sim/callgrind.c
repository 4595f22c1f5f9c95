// Writes a profile in the format of Valgrind's Callgrind.
#include <inttypes.h>

#include "sim/profiler.h"

typedef struct {
    const Profile *profile;
    const char *folder;
    Writer *out;
} Callgrind;

static void write_name(Writer *out, const char *key, const char *name) {
    write_format(out, "%s=", key);
    write_printable(out, text_of(name ? name : "???"));
    write_char(out, '\n');
}

// Given whole paths, callgrind_annotate counts a function twice if run in its folder.
static void write_path(const Callgrind *c, const char *key, const char *path) {
    size_t length = strlen(c->folder);
    bool is_inside = path && strncmp(path, c->folder, length) == 0 && path[length] == '/';
    write_name(c->out, key, is_inside ? path + length + 1 : path);
}

// Readers know a function by its name and its file, so all mentions must agree on that.
static void write_function(const Callgrind *c, const char *file_key, const char *name_key,
                           const FunctionRange *function) {
    const Profile *p = c->profile;
    write_path(c, file_key,
               function ? locate_line(&p->locator, p->sources, function->start).path : NULL);
    write_name(c->out, name_key, function ? function->label->name : NULL);
}

static void write_cost(Writer *out, const CodeSite *site, Cost cost) {
    write_format(out, "0x%" PRIx64 " %d %" PRIu64 " %" PRIu64 "\n", site->address,
                 site->source.number, cost.instructions, cost.cycles);
}

static void write_calls(const Callgrind *c, const CodeSite *site) {
    for (const Call *call = site->calls; call; call = call->next) {
        write_function(c, "cfi", "cfn", call->callee->function);
        write_format(c->out, "calls=%" PRIu64 " 0x%" PRIx64 " %d\n", call->count,
                     call->callee->address, call->callee->source.number);
        write_cost(c->out, site, call->cost);
    }
}

void profile_write_callgrind(const Profile *p, const char *folder, Writer *out) {
    const Callgrind c = {p, folder, out};
    write_format(out,
                 "# callgrind format\nversion: 1\ncreator: corewright " COREWRIGHT_VERSION "\n"
                 "positions: instr line\nevents: Instructions Cycles\n"
                 "summary: %" PRIu64 " %" PRIu64 "\n",
                 p->total.instructions, p->total.cycles);
    const CodeSite *before = NULL;
    EACH (item, p->sites) {
        const CodeSite *site = *item;
        bool starts_function = !before || site->function != before->function;
        if (starts_function) {
            write_char(out, '\n');
            write_function(&c, "fl", "fn", site->function);
        }
        if (starts_function || site->source.path != before->source.path)
            write_path(&c, "fi", site->source.path);
        write_cost(out, site, site->cost);
        write_calls(&c, site);
        before = site;
    }
}
