/* What libanyprof-gmon adds to GNU's gmon.out, as gmon(5) describes it. */
#pragma once

/* In the header's 12 spare bytes: this mark, and the start of the executable's build id or UUID,
 * which is all zeros if it has none. */
#define GMON_MARK "anyp"

/* If set, no time is taken, and the calls go to a file of this name with ".PID" after it. */
#define GMON_CALLS_VARIABLE "ANYPROF_CALLS_PREFIX"
/* Such a file has this mark instead, and then room for an identity, which "anyprof record" fills
 * in. Before its arcs come the bounds of the executable's code in 8 bytes each, the size of its
 * build id in one, that id, and its path with a NUL. */
#define GMON_CALLS_MARK "anyc"

enum { GMON_MARK_SIZE = 4, GMON_BUILD_ID_SIZE = 8, GMON_IDENTITY_OFFSET = 12 };
