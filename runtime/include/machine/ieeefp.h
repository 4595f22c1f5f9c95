// What newlib must know of C's data, which is little-endian on every machine.
#pragma once

#define __IEEE_LITTLE_ENDIAN

#if __SIZEOF_INT__ == 2
#define __SMALL_BITFIELDS
#define __BUFSIZ__ 64
#endif
#define _POINTER_INT __INTPTR_TYPE__

#include_next <machine/ieeefp.h>
