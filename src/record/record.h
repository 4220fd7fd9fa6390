/* Records a command or a running process, with whichever back end suits. */
#pragma once

#include "record/run.h"

/* Whether --with takes this name. */
bool record_knows_recorder(const char *name, Error *error);

/* Does all but end. Give the run its request and diagnostics; it says how to end, also on failure.
 */
bool record_run(Run *run, Error *error);
/* Becomes the program or dies of its signal, if the run says so. False if the program won't run. */
bool record_end(Run *run, Error *error);
void run_free(Run *run);
