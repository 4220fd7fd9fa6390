/* The folder that a run records into. The ranks of one job share it without talking to each other:
 * each derives the same name for the run, and that name is in the name of every file. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* The same for all ranks of a job, and otherwise unlike any other. */
const char *record_run_name(Arena *arena);

/* Makes the folder and its parents. On failure errno tells why. */
bool record_make_folder(const char *folder);
/* Fails if the folder holds recordings of an earlier run, unless they may be removed. */
bool record_claim_folder(const char *folder, const char *run, bool may_remove, Error *error);
