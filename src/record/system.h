/* Small things about processes and descriptors that several recorders need. */
#pragma once

#include <sys/types.h>

#include "base/memory.h"

/* On a clock that never jumps. */
double seconds_now(void);

/* Moves a descriptor out of the way of any standard stream that is closed, and keeps it from the
 * programs that we execute. -1 stays -1. */
int descriptor_set_aside(int descriptor);
/* Leaves the standard streams at /dev/null, and open only those in `kept`. */
void descriptors_close_all_but(const int *kept, size_t count);

/* False for a process that is gone, or only waits to be collected by its parent. */
bool process_is_running(pid_t process);
