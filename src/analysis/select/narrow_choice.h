/* Decides what narrowing keeps. Only the narrow files include this. */
#pragma once

#include "model/profile.h"

/* What is known about a function, as bits. */
typedef enum {
    MARK_FOCUSED = 1 << 0,
    MARK_IGNORED = 1 << 1,
    MARK_KEPT = 1 << 2,
    MARK_CALLER = 1 << 3, /* Calls lead from it to a focused function. */
    MARK_BELOW_IGNORED = 1 << 4,
    MARK_ALIVE = 1 << 5, /* It can be reached without passing an ignored function. */
} Mark;

/* The first two, shifted by this, say that only the function's library matched. */
enum { BY_LIBRARY = 6 };

/* Given the first two marks, adds the others, and returns whether each sample stays. */
bool *narrow_choose(const Profile *profile, uint8_t *marks, bool has_focus);

/* How much of a call's count falls within what the stacks selected. */
typedef enum { CALLS_ALL, CALLS_NONE, CALLS_UNKNOWN } CallsKept;

/* By call, for a profile with stacks. Only the first two marks are given. */
CallsKept *narrow_choose_calls(const Profile *profile, const uint8_t *given, bool has_focus);
