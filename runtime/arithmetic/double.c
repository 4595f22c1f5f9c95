// Arithmetic on `double`, which is also `long double`.
#include <stdint.h>

typedef uint64_t Bits;
typedef uint32_t Half;
#define FRACTION_BITS 52
#define NAMED(before, after) __##before##df##after
#include "soft_float.h"
