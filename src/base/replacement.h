/* A file that is written beside its target and then takes the target's place in one step. It
 * leaves nothing behind if the program ends first, even by a signal. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    char *target, *temporary_path;
    pid_t sweeper; /* A process that removes the temporary file if this one dies. */
    int lifeline;  /* The pipe whose end tells it so. */
} Replacement;

/* Returns the descriptor to write, or -1 with errno set. A symbolic link is written through. */
int replacement_begin(Replacement *replacement, const char *path);
/* False, with errno set, on failure. It does nothing to one that is zeroed. */
bool replacement_finish(Replacement *replacement);
/* Also discards an unfinished file. */
void replacement_free(Replacement *replacement);
