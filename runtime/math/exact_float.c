#include <stdint.h>

typedef float Real;
typedef uint32_t Bits;
#define FRACTION_BITS 23
#define NAMED(name) name##f
#include "exact.h"
