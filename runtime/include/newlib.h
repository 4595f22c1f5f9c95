// How newlib is configured. Its own `configure` would write this file.
#pragma once

#include <_newlib_version.h>

#define _WANT_REENT_SMALL 1
#define _REENT_GLOBAL_ATEXIT 1
#define _WANT_IO_C99_FORMATS 1
#define _WANT_IO_LONG_LONG 1
#define _HAVE_LONG_DOUBLE 1
#define _LDBL_EQ_DBL 1
#define _MB_LEN_MAX 1
