#include <stdint.h>

typedef double Real;
typedef uint64_t Bits;
#define FRACTION_BITS 52
#define NAMED(name) name
#include "exact.h"
