/* Cuts a profile down to the part that the user asks about, and chooses its metric. It runs once,
 * and every report and comparison sees only its result. */
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

/* Seconds from the start of the run; `from` is in it and `to` is not. */
typedef struct {
    const char *text; /* As typed; NULL for the whole run. */
    double from, to;
    bool is_by_process; /* Each process is a run of its own. */
} Window;

/* Each array holds patterns, of which any may match. */
typedef struct {
    const char *metric;
    StringArray processes, threads, focus, ignore;
    Window window;
} SampleSelection;

static inline bool selection_narrows(const SampleSelection *selection)
{
    return selection->focus.count || selection->ignore.count;
}

static inline bool selection_has_tracks(const SampleSelection *selection)
{
    return selection->processes.count || selection->threads.count;
}

static inline bool selection_cuts(const SampleSelection *selection)
{
    return selection_has_tracks(selection) || selection->window.text ||
           selection_narrows(selection);
}

/* The profile must be finished, and is so afterwards. To be narrowed it must be named too. */
bool profile_select(Profile *profile, const SampleSelection *selection, bool keeps_other_metrics,
                    Diagnostics *diagnostics, Error *error);
void sample_selection_free(SampleSelection *selection);
