/* Conway's Life on a torus: neighbouring loads, and tests that are hard to foresee. */
#include "bench.h"

#define N 32u
static uint8_t grids[2][N][N];

static unsigned step(uint8_t (*from)[N], uint8_t (*to)[N]) {
    unsigned row, column, west, east, count, alive = 0;
    const uint8_t *north, *middle, *south;

    for (row = 0; row < N; row++) {
        north = from[(row + N - 1) % N];
        middle = from[row];
        south = from[(row + 1) % N];
        for (column = 0; column < N; column++) {
            west = (column + N - 1) % N;
            east = (column + 1) % N;
            count = north[west] + north[column] + north[east] + middle[west] + middle[east] +
                    south[west] + south[column] + south[east];
            to[row][column] = count == 3 || (count == 2 && middle[column]);
            alive += to[row][column];
        }
    }
    return alive;
}

int main(void) {
    uint32_t round, x = 13, sum = 0;
    unsigned i, alive;

    for (round = 0; round < ROUNDS; round++) {
        for (i = 0; i < 40; i++) {
            NEXT(x);
            grids[0][(unsigned)x % N][(unsigned)(x >> 8) % N] = 1;
        }
        alive = step(grids[0], grids[1]);
        alive += step(grids[1], grids[0]);
        MIX(sum, alive);
    }
    put(sum);
    return 0;
}
