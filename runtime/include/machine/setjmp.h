// The back end makes `setjmp` and `longjmp`, and keeps a machine's registers here. With 32-bit
// pointers those may have 64 bits. `jmp_buf_bytes` in src/ir/cells/cells.h must agree.
#pragma once

#if __SIZEOF_POINTER__ == 4
typedef unsigned long long jmp_buf[40];
#else
typedef void *jmp_buf[40];
#endif
