// A small machine's stack may hold only some hundred bytes, so its large buffers lie elsewhere.
#pragma once

#if __SIZEOF_POINTER__ == 2
#define LARGE_LOCAL static
#else
#define LARGE_LOCAL
#endif
