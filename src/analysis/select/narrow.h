/* --focus and --ignore: cuts a profile down to the part that the user asks about.
 *
 * With stacks they work as pprof's do: a sample stays if its stack holds a function that matches
 * `focus`, and none that matches `ignore`.
 *
 * Without stacks no function's time is ever divided, since that would be a guess. `focus` keeps the
 * matching functions and all that they call; `ignore` drops the matching functions and those that
 * only they call. Calls into what stays from what does not come from one invented function,
 * so that call counts stay whole and no caller inherits more than its share. */
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

/* Each pattern is NULL or a POSIX extended regular expression, which is tried on a function's
 * symbol, its name, and its name without template arguments and parameters. The profile must be
 * finished and named, and is so afterwards. */
bool profile_narrow(Profile *profile, const char *focus, const char *ignore,
                    Diagnostics *diagnostics, Error *error);
