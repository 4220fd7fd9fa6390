/* The command to record: which file it means, and why that will not run. */
#pragma once

#include "record/run.h"

/* Sets the run's program and words, as a shell would find them. A bundle means its executable. */
bool command_find(Run *run, Error *error);
/* Sets the error and the status that a shell has for this errno. Always false. */
bool command_cannot_run(Run *run, int reason, Error *error);

/* Whether it is set-id or has capabilities. No recorder may follow such a program. */
bool command_gains_privileges(const char *program);

/* The file that a shell runs for this word, or NULL with errno set. */
const char *command_path(Arena *arena, const char *word);
