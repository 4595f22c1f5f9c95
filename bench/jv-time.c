// Times a generated core as `baseline time` times its own loops, and prints nanoseconds a sample.
// With -DFIR it is Fir16. Else it is CrcCheck, on full packets whose sums are right.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SAMPLES = 65536, ROUNDS = 500 };

#ifdef FIR
#include "Fir16.h"

enum { TAPS = 16 };
static Fir16 *core;
static int16_t taps[TAPS], in[SAMPLES], out[SAMPLES];

static void prepare(void) {
    char name[16];
    Fir16_new(&core, NULL);
    for (int i = 0; i < TAPS; i++) {
        snprintf(name, sizeof name, "taps[%d]", i);
        Fir16_set(core, name, taps[i] = (int16_t)(rand() % 4096 - 2048));
    }
    for (int i = 0; i < SAMPLES; i++)
        in[i] = (int16_t)(rand() % 65536 - 32768);
    Fir16_open(core);
}

static void pass(void) {
    Fir16_process(core, &(jv_stream){in, SAMPLES, SAMPLES}, &(jv_stream){out, SAMPLES, 0});
}

static int is_right(void) {
    for (int i = 0; i < SAMPLES; i++) {
        int64_t sum = 1 << 14;
        for (int k = 0; k < TAPS; k++)
            sum += (int64_t)taps[k] * in[(i - k + SAMPLES) % SAMPLES];
        if (out[i] != sum >> 15)
            return 0;
    }
    return 1;
}
#else
#include "CrcCheck.h"

enum { PACKET = 256, PAYLOAD = PACKET - 4, PACKETS = SAMPLES / PACKET };
static CrcCheck *core;
static uint8_t in[PACKETS][PACKET], out[PACKETS][PACKET];

static void prepare(void) {
    for (int packet = 0; packet < PACKETS; packet++) {
        uint32_t crc = UINT32_MAX;
        for (int i = 0; i < PAYLOAD; i++) {
            crc ^= in[packet][i] = (uint8_t)rand();
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
        }
        for (int i = 0; i < 4; i++)
            in[packet][PAYLOAD + i] = (uint8_t)(~crc >> 8 * i);
    }
    CrcCheck_new(&core, NULL);
    CrcCheck_open(core);
}

static void pass(void) {
    for (int i = 0; i < PACKETS; i++)
        CrcCheck_process(core, &(jv_stream){in[i], PACKET, PACKET}, &(jv_stream){out[i], PACKET, 0});
}

static int is_right(void) {
    int64_t good = 0;
    CrcCheck_get(core, "good", &good);
    return good == (int64_t)PACKETS * ROUNDS && out[9][99] == in[9][99];
}
#endif

int main(void) {
    prepare();
    clock_t start = clock();
    for (int i = 0; i < ROUNDS; i++)
        pass();
    printf("%.3f ns\n", (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / ROUNDS / SAMPLES);
    return !is_right();
}
