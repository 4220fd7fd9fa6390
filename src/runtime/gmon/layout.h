/* What libanyprof-gmon adds to GNU's gmon.out, in the header's 12 spare bytes: a mark, and the
 * start of the executable's build id or UUID, which is all zeros if it has none. */
#pragma once

#define GMON_MARK "anyp"

/* If set, no time is taken, and the calls go to a file of this name with ".PID" after it. */
#define GMON_CALLS_VARIABLE "ANYPROF_CALLS_PREFIX"

enum { GMON_MARK_SIZE = 4, GMON_BUILD_ID_SIZE = 8 };
