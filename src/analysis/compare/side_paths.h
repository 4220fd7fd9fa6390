/* The call paths of both sides of a comparison in one tree, for a differential flame graph. */
#pragma once

#include "analysis/compare/compare.h"
#include "analysis/graph/paths.h"
#include "model/profile.h"

/* A cell's kind is its side, and its weight a sum over that side's trials. */
typedef struct {
    bool normalizes; /* Set beforehand: each trial then adds 1 in all. */
    Paths paths;
    bool is_estimate;                 /* Some trial had no stacks. */
    bool lacks_callers;               /* Some trial did not say who called whom. */
    const char *programs[SIDE_COUNT]; /* Their base names; NULL if unknown. */
    Arena arena;
} SidePaths;

/* The labels after PATH_GAP: any cycle, and then the trials' identities. */
enum { PATH_CYCLE = PATH_GAP + 1, PATH_FIRST_IDENTITY };

/* What a function is to the comparison. */
typedef struct {
    uint32_t identity; /* NO_INDEX if it has no part in it. */
    bool is_piece;     /* The compiler split it off, so a call from its origin is none. */
} PathRole;

/* `roles` is by function, and the profile makes `trials` trials. */
void side_paths_add(SidePaths *sides, const Profile *profile, const PathRole *roles, Side side,
                    size_t trials);
void side_paths_free(SidePaths *sides);
