// What newlib must know of C's data, which is little-endian on every machine.
#pragma once

#define __IEEE_LITTLE_ENDIAN

// The newer functions have large tables, work `float` in `double`, and need a 32-bit `int`.
#define __OBSOLETE_MATH 1

#if __SIZEOF_INT__ == 2
#define __SMALL_BITFIELDS
#define __BUFSIZ__ 64
#endif
#define _POINTER_INT __INTPTR_TYPE__
