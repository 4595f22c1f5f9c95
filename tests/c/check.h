// Each program here prints the checks that fail, and ends with their number. The host's compiler
// runs them too, so none of them depends on the width of `int`.
#include <stdint.h>
#include <stdio.h>

static int failures;

#define CHECK(test) ((test) || (failures++, puts(#test)))

// Keeps clang from working a check out by itself.
#define APART __attribute__((noinline))
#define HIDDEN(value) (*(volatile __typeof__(value) *)&(__typeof__(value)){value})
