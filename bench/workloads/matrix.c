/* Products of matrices, reduced by a prime: multiplication, division and strided loads. */
#include "bench.h"

#define N 16
static uint16_t left[N][N], right[N][N], product[N][N];

int main(void) {
    uint32_t round, total, x = 3, sum = 0;
    unsigned i, j, k;

    for (i = 0; i < N; i++)
        for (j = 0; j < N; j++) {
            left[i][j] = (uint16_t)(NEXT(x) & 4095);
            right[i][j] = (uint16_t)(NEXT(x) & 4095);
        }
    for (round = 0; round < ROUNDS; round++) {
        for (i = 0; i < N; i++)
            for (j = 0; j < N; j++) {
                total = round;
                for (k = 0; k < N; k++)
                    total += (uint32_t)left[i][k] * right[k][j];
                product[i][j] = (uint16_t)(total % 4093);
            }
        for (i = 0; i < N; i++)
            for (j = 0; j < N; j++) {
                left[j][i] = product[i][j];
                MIX(sum, product[i][j]);
            }
    }
    put(sum);
    return 0;
}
