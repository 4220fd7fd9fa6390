/* Explains a report that has no times or no calls. */
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

/* What is known of the writers, to explain an empty report. */
typedef struct {
    bool is_firmware; /* So there are no libraries, and a debugger may have taken the samples. */
    const char *lost_calls; /* As in Recording. */
} WriterHints;

/* The profile must be finished. */
void check_profile(const Profile *profile, const WriterHints *hints, const Diagnostics *known,
                   Diagnostics *diagnostics);
