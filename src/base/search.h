/* Binary search. */
#pragma once

#include <stddef.h>

/* How many of the positions from 0 up to `count` pass a test that is written in terms of `at`.
 * Those that pass must all come first, so this is also the first position that fails. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define COUNT_LEADING(at, count, passes)                             \
    __extension__({                                                  \
        size_t search_low = 0, search_high = (count);                \
        while (search_low < search_high) {                           \
            size_t at = search_low + (search_high - search_low) / 2; \
            if (passes)                                              \
                search_low = at + 1;                                 \
            else                                                     \
                search_high = at;                                    \
        }                                                            \
        search_low;                                                  \
    })
/* NOLINTEND(bugprone-macro-parentheses) */
