/* A forked child's gmon.out starts as a copy of its parent's counts, and its timer does not run.
 * This takes the copy out, which leaves a lower bound for the child's own work. */
#pragma once

#include "model/image.h"
#include "model/recording.h"

/* The counts of the last profile that was no child. Ready for use when zeroed. */
typedef struct {
    const char *name;
    PairMap indexes; /* From an arc's ends, or from (bin, OUTSIDE_CALLER), into `counts`. */
    ARRAY(uint64_t) counts;
} Parent;

/* Call it for profiles in the order of their process ids. `name` must outlive `parent`. */
void remove_inherited_counts(Parent *parent, Recording *recording, const Image *program,
                             const char *name, Diagnostics *diagnostics);
void parent_free(Parent *parent);
