/* Says what would name the code of a stripped library. */
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

/* Adds a note for each library whose code without symbols has a twentieth of the time. */
void advise_on_unnamed_code(const Profile *profile, Diagnostics *diagnostics);
