#include "support.h"

#include <stdlib.h>

#include "asm/asm.h"
#include "driver/bundled.h"
#include "link/link.h"

int workspace_open(void **state) {
    Arena *arena = arena_new(NULL);
    Workspace *w = CLONE(arena, Workspace, arena, {arena});
    w->diags.sources = &w->sources;
    *state = w;
    return 0;
}

int workspace_close(void **state) {
    arena_free(((Workspace *)*state)->arena);
    return 0;
}

const char *take_messages(Workspace *w) {
    Writer out = writer_in_memory(w->arena);
    EACH (diagnostic, w->diags.kept) {
        Location at = sources_locate(&w->sources, diagnostic->message.span);
        write_format(&out, "%d:%d: %s\n", at.line, at.column, diagnostic->message.text);
    }
    w->diags = (Diags){&w->sources};
    return writer_string(&out);
}

const Machine *must_load(Workspace *w, const char *description) {
    const char *bundled = bundled_target_text(description);
    const Source *source = sources_add(&w->sources, "test.isa", bundled ? bundled : description);
    const Machine *machine = machine_load(w->arena, &w->diags, source, bundled_target_text);
    if (!machine)
        fail_msg("%s\n%s", description, take_messages(w));
    return machine;
}

const Program *try_assemble(Workspace *w, const Machine *machine, const char *source) {
    AsmInput input = {sources_add(&w->sources, "test.s", source)};
    AsmOptions options = {.keeps_symbols = true, .keeps_lines = true};
    const Object *object = assemble(w->arena, &w->diags, machine, &input, 1, &options);
    return object ? link_program(w->arena, &w->diags, machine, object) : NULL;
}

const Program *must_assemble(Workspace *w, const Machine *machine, const char *source) {
    const Program *program = try_assemble(w, machine, source);
    if (!program)
        fail_msg("%s\n%s", take_messages(w), source);
    return program;
}

void expect_within(const char *input, const char *actual, const char *expected) {
    if (!strstr(actual, expected))
        fail_msg("input:\n%.400s\ngave:\n%s\nwhich lacks:\n%s", input, actual, expected);
}

void expect_equal(const char *input, const char *actual, const char *expected) {
    if (strcmp(actual, expected) != 0)
        fail_msg("input:\n%.400s\ngave:\n%s\nnot:\n%s", input, actual, expected);
}

uint64_t random_below(uint64_t *seed, uint64_t limit) {
    return random_next(seed) % limit;
}

uint64_t random_value(uint64_t *seed, int bits) {
    uint64_t nearby = random_below(seed, 5) - 2;
    switch (random_below(seed, 4)) {
    case 0: return nearby & bit_mask(bits);
    case 1: return (((uint64_t)1 << (bits - 1)) + nearby) & bit_mask(bits);
    default: return random_next(seed) & bit_mask(bits);
    }
}

int test_rounds(int quick) {
    return getenv("COREWRIGHT_LONG") ? quick * 50 : quick;
}
