// The back end makes `setjmp` and `longjmp`, and keeps a machine's registers here.
#pragma once

typedef void *jmp_buf[40];
