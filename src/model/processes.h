/* What tells processes apart, and what profile_finish does for them. */
#pragma once

#include "model/profile.h"

/* The identity for a file that holds the calls of a process whose samples another file holds. */
uint64_t identity_of_calls(uint64_t sampled);

/* Makes one process of each such pair. */
void join_processes(Profile *profile);
/* Gives each the shortest name that says which it is. */
void name_processes(Profile *profile);
