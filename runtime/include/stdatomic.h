// newlib's header uses these types without including them.
#include <stddef.h>
#include <stdint.h>

#include_next <stdatomic.h>
