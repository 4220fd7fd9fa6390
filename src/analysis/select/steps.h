/* The steps of profile_select. */
#pragma once

#include "analysis/select/select.h"
#include "model/builder.h"

bool select_tracks(Profile *profile, const SampleSelection *selection, Error *error);
bool select_window(Profile *profile, const Window *window, Error *error);

/* Takes out all counts of calls, which are then unknown. */
void forget_call_counts(Profile *profile);

/* --focus and --ignore. With stacks they work as pprof's do: a sample stays if its stack holds a
 * function that matches `focus`, and none that matches `ignore`.
 *
 * Without stacks no function's time is ever divided, since that would be a guess. `focus` keeps the
 * matching functions and all that they call; `ignore` drops the matching functions and those that
 * only they call. Calls into what stays from what does not come from one invented function,
 * so that call counts stay whole and no caller inherits more than its share. */
bool select_functions(Profile *profile, const SampleSelection *selection, Diagnostics *diagnostics,
                      Error *error);

/* `stays` is by sample. */
void note_work_meanwhile(const Profile *profile, const bool *stays, Diagnostics *diagnostics);

/* Keeps the items of an array for which `condition` holds of `item`. */
#define KEEP_WHERE(array, condition)                  \
    do {                                              \
        size_t kept_count = 0;                        \
        FOR_EACH (item, array)                        \
            if (condition)                            \
                (array)->items[kept_count++] = *item; \
        (array)->count = kept_count;                  \
    } while (0)
