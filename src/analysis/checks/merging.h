/* What must be said of a profile that came from saved results. */
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

/* Warns where the inputs of a finished profile could not be added function by function. The
 * messages do not depend on how the inputs were grouped. */
void check_merged_profile(const Profile *profile, Diagnostics *diagnostics);

/* Warns if a snapshot left out the unused functions that the user asks for. */
void check_unused_functions(const Profile *profile, Diagnostics *diagnostics);
/* Notes processes with one name and the same figures. The profile must be finished. */
void check_repeated_processes(const Profile *profile, Diagnostics *diagnostics);
