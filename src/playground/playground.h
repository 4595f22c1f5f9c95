// What the playground's worker calls, once this is built as WebAssembly. There is one description,
// one program and one run. An answer is JSON, and lasts until the next call. Offsets that come in
// count bytes, and those that go out count UTF-16 units.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// ---- editing.c

// `name` has the ending that tells the program's language.
void playground_set_texts(const char *description, const char *name, const char *program);
const char *playground_check(void);
const char *playground_hover(bool is_description, size_t offset);
const char *playground_complete(bool is_description, size_t offset);

// The bytes are a string of hex digits. A memory that is out of range means that of the code.
const char *playground_image(const char *format, size_t memory);

// ---- running.c. These answer with the machine's state.

const char *playground_load(const char *input);

// Pauses a move that takes long, so that the page can be heard. `move` is a Move.
const char *playground_move(int move, bool is_backwards);

// Chooses the cells that a state shows.
const char *playground_view(size_t memory, double address);

// For the loaded program.
void playground_clear_breakpoints(void);
void playground_add_breakpoint(int line);
