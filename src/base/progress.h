/* A line on the terminal that says what is going on, once the work has lasted a second. */
#pragma once

#include <stddef.h>

typedef struct Progress Progress;

/* Returns NULL if standard error is no terminal. The other functions accept NULL. */
Progress *progress_start(void);
/* `activity` must be a constant. A total of 0 shows no count. */
void progress_show(Progress *progress, const char *activity, size_t done, size_t total);
/* Clears the line until the next progress_show, so that a message can be printed. */
void progress_hide(Progress *progress);
/* Clears the line and sets the pointer to NULL. */
void progress_stop(Progress **progress);
