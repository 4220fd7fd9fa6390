/* What a sample of a parallel run was for: the program's own work, or a run-time's communicating
 * and spinning. What a run-time calls back is own work, and the system works for its caller. */
#pragma once

#include "model/profile.h"

typedef enum {
    ACTIVITY_OWN,
    ACTIVITY_MPI,
    ACTIVITY_OPENMP,
    ACTIVITY_TBB,
    ACTIVITY_UNPLACED, /* In the C library or the kernel, with no stack that says for whom. */
    ACTIVITY_COUNT,
} Activity;

/* Returns each sample's Activity, which the caller frees; or NULL if none is a run-time's. */
uint8_t *sample_activities(const Profile *profile);

/* The same rule as a table, for a page, which walks stacks of its own. A stack starts in the state
 * ACTIVITY_UNPLACED and each frame leads to the next. A state modulo ACTIVITY_COUNT is an Activity.
 */
enum { ACTIVITY_STATES = 2 * ACTIVITY_COUNT };
typedef struct {
    uint8_t next[ACTIVITY_STATES];
} ActivityStep;

/* Returns each function's, which the caller frees; or NULL if none is a run-time's. */
ActivityStep *activity_steps(const Profile *profile);

/* Such as "openmp" for a script, and "OpenMP" for a reader. */
const char *activity_key(Activity activity);
const char *activity_title(Activity activity);

bool library_is_openmp(const char *path);
/* The C library, the dynamic linker, the kernel or the profiler. */
bool module_is_system(const Module *module);
