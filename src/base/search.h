// Binary search. Unlike bsearch, it also says where an absent item would be.
#pragma once

#include <stddef.h>

// How many of `count` items meet `condition`, in which `i` is an item's index. Those that meet it
// must all come first.
#define COUNT_WHILE(i, count, condition)                                                           \
    __extension__({                                                                                \
        size_t search_low = 0, search_high = (count);                                              \
        while (search_low < search_high) {                                                         \
            size_t i = (search_low + search_high) / 2;                                             \
            if (condition)                                                                         \
                search_low = i + 1;                                                                \
            else                                                                                   \
                search_high = i;                                                                   \
        }                                                                                          \
        search_low;                                                                                \
    })
