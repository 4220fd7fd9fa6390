/* Reads the snapshot that --format=json writes. anyprof-snapshot(5) describes it. */
#pragma once

#include "formats/named/named_format.h"

extern const SavedFormat snapshot_format;

/* What a function's keys for scripts say; NAN where they say nothing. */
typedef struct {
    double self, calls;
} StatedFigures;

/* Whether a profile that came straight from a snapshot's rows holds together: every index in
 * range, every chain finite, and no sign that rows were removed, reordered or edited. */
bool snapshot_check(const Profile *profile, const StatedFigures *stated, Error *error);
