// Which member of the C library defines a symbol, by runtime/members.txt.
#pragma once

#include "driver/runtime.h"

typedef struct {
    Map own, newlib; // a LibraryMember for each symbol
} MemberIndex;

MemberIndex member_index(Arena *arena);
