// Output and halting for programs that avr-gcc compiles, under simavr.
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>

int putchar(int byte) {
    UCSR0B = 1 << TXEN0;
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = byte;
    return byte;
}

void exit(int status) {
    (void)status;
    cli();
    sleep_enable();
    sleep_cpu();
}
