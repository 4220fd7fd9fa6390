/* Explains a report that has no times or no calls. */
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

/* The profile must be finished. */
void check_profile(const Profile *profile, Diagnostics *diagnostics);
