// newlib keeps the state of `rand` on the heap, and multiplies in 64 bits even for 15.
#include <stdint.h>
#include <stdlib.h>

// Linear congruences: the C standard's example, and Knuth's, which is also newlib's.
#if RAND_MAX < 0x10000
typedef uint32_t State;
static const State multiplier = 1103515245, increment = 12345;
#else
typedef uint64_t State;
static const State multiplier = 6364136223846793005, increment = 1;
#endif

static State state = 1;

void srand(unsigned seed) {
    state = seed;
}

int rand(void) {
    state = state * multiplier + increment;
    return (int)(state >> sizeof state * 4 & RAND_MAX);
}
