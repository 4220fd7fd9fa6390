/* The recorder's life in a process: start, fork, dlclose and exit. It also stands in for the C
 * library's profiling start-up, so that no gmon.out is written. */
#pragma once

#include <stdbool.h>

/* Starts to record, unless that has been tried. Returns whether the recorder is running. */
bool process_start(void);
bool process_is_recorded(void);
