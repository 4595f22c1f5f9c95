// What the unit tests share: a workspace, and short ways to get a machine and a program.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "isa/machine.h"
#include "object/program.h"

typedef struct {
    Arena *arena;
    Sources sources;
    Diags diags;
} Workspace;

int workspace_open(void **state);
int workspace_close(void **state);

// A test whose `*state` is a fresh Workspace.
#define WORKSPACE_TEST(test) cmocka_unit_test_setup_teardown(test, workspace_open, workspace_close)

// The pending diagnostics, one to a line as "LINE:COLUMN: message", without notes.
const char *take_messages(Workspace *w);

// These fail the test on any error. A description is a bundled name or its text.
const Machine *must_load(Workspace *w, const char *description);
const Program *must_assemble(Workspace *w, const Machine *machine, const char *source);

// NULL if the program has errors.
const Program *try_assemble(Workspace *w, const Machine *machine, const char *source);

// Fails, showing all three, unless `actual` contains `expected`.
void expect_within(const char *input, const char *actual, const char *expected);
void expect_equal(const char *input, const char *actual, const char *expected);

uint64_t random_below(uint64_t *seed, uint64_t limit);

// A value of that width, often near 0, the sign bit or the top.
uint64_t random_value(uint64_t *seed, int bits);

// `quick`, or many times more under `./dev test --long`.
int test_rounds(int quick);
