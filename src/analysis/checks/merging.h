/* What must be said of a profile that came from saved results. */
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

/* Warns where the inputs of a finished profile could not be added function by function. The
 * messages do not depend on how the inputs were grouped. */
void check_merged_profile(const Profile *profile, Diagnostics *diagnostics);

/* Warns if a snapshot left out the unused functions that the user asks for. */
void check_unused_functions(const Profile *profile, Diagnostics *diagnostics);
/* Says which processes were counted once. It fails if some may have been counted twice. */
bool check_repeated_processes(const Profile *profile, Diagnostics *diagnostics, Error *error);
/* `is_whole_run` if the inputs were a folder. */
void check_ranks(const Profile *profile, bool is_whole_run, Diagnostics *diagnostics);
