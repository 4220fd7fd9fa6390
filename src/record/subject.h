/* The process under study, for a back end that watches from outside and so must outlast it.
 *
 * A command runs as our child, with our descriptors, environment and signal settings. What is sent
 * to us is passed on, and we end as it did. A process that was there before us is only watched, and
 * a signal to us ends the recording. */
#pragma once

#include <signal.h>

#include "record/run.h"

typedef struct {
    Run *run;
    pid_t id;
    double start, end; /* By seconds_now(). */
    bool has_ended;
    bool is_interrupted; /* We were told to stop watching. */

    /* Private. */
    pid_t witness;
    int gate, witness_socket;
    sigset_t relayed;
} Subject;

/* A command is forked, but waits for subject_release. */
bool subject_open(Subject *subject, Run *run, Error *error);
/* Returns once the command has been executed. */
bool subject_release(Subject *subject, Error *error);
/* Passes on signals and notices the end. Call it every few milliseconds; this takes no time. */
void subject_attend(Subject *subject);
/* Sleeps for a few milliseconds, and attends. */
void subject_pause(Subject *subject);
/* Waits for a command to end, and gives the run its status. One that was not released never runs.
 */
void subject_close(Subject *subject);

/* For when the run has a file of its own, which replaces any earlier recording. */
void subject_was_recorded(const Subject *subject);
/* The outcome of a recording that failed for this reason: a warning if a command ran. */
bool subject_went_unrecorded(const Subject *subject, const Error *reason);

enum { SUBJECT_PAUSE_MILLISECONDS = 10 };
