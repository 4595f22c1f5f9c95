// Some small machines can only print numbers, so each byte of the checksum is printed as one.
#include <corewright.h>

#include "../csmith.h"

int putchar(int byte) {
    __corewright_print(byte);
    return byte;
}
