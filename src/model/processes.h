/* What profile_finish does for processes. */
#pragma once

#include "model/profile.h"

/* Gives each the shortest name that says which it is. */
void name_processes(Profile *profile);
