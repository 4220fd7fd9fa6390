/* Keeps a folder's names up to date with the recordings of one run. Every rank of a job does this
 * for its own, into the same files; one that finds its addresses there already opens no module. */
#pragma once

#include "load/workspace.h"
#include "record/folder.h"

/* Set the first two, zero the rest, and do not move it. */
typedef struct {
    const Folder *folder;
    bool is_attached; /* The process is older than its recording. */
    bool has_failed;  /* Since a file could not be written, for this reason: */
    Error failure;

    /* Private. */
    Workspace workspace; /* Modules stay open, so a rebuild during the run takes no names away. */
    SearchPaths paths;
    Diagnostics unheard; /* Reports say what is wrong with a module. */
    int lock;
    bool has_begun, met_incomplete_recording;
} Naming;

/* Names whatever the run has recorded so far. */
void naming_update(Naming *naming);
/* How long to leave it before the next update, for a run of this age, in seconds. */
double naming_interval(double age, double cost_of_update);
/* Adds a warning if names could not be kept. */
void naming_diagnose(const Naming *naming, Diagnostics *diagnostics);
/* For others that need the run's modules. */
Workspace *naming_workspace(Naming *naming);
void naming_free(Naming *naming);
