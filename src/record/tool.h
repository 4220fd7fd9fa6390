/* Apple's profilers as child processes. One runs in a session of its own, so that Ctrl-C reaches
 * only the program, and what it prints goes to a log and not among the program's output. */
#pragma once

#include "record/subject.h"

typedef struct {
    pid_t id;
    bool has_ended;
    int status;        /* As from waitpid. */
    char log[1 << 14]; /* The start of what it has printed. */
    size_t log_size;
    int pipe;
} Tool;

/* In /usr/bin, where no namesake can hide it, or else on the PATH. NULL if it is in neither. */
const char *tool_find(Arena *arena, const char *name);

/* The words end with NULL, and the first is a path. */
bool tool_start(Tool *tool, const char *const *words, Error *error);
/* Reads what it has printed and notices its end, without waiting. */
void tool_attend(Tool *tool);
/* Starts it and waits. The subject, unless NULL, is attended to meanwhile. */
bool tool_run(Tool *tool, const char *const *words, Subject *subject, Error *error);

/* When a tool was sampling, by seconds_now(); 0 if it did not say. */
typedef struct {
    const char *opening, *closing; /* What it prints then. */
    double start, end;
} SamplingSpan;

/* Waits until a tool that samples the subject has ended. It is asked to if we are interrupted, or
 * if it does not notice the subject's end. */
void tool_follow(Tool *tool, Subject *subject, SamplingSpan *sampling);

bool tool_said(const Tool *tool, const char *words);
/* Its last lines as one, or else how it ended. */
const char *tool_last_words(const Tool *tool, Arena *arena);

/* Says why it could not sample the subject, and what to do. Always false. */
bool tool_explain_failure(const Tool *tool, const char *name, const Subject *subject, Error *error);

/* Has a tool sample the subject and write `report`, a hidden path in the folder. */
typedef bool MakeReport(Subject *subject, const char *report, Error *error);
/* A back end's whole run. Only a finished report gets its name, which ends with `suffix`. */
bool tool_record(Run *run, MakeReport *make_report, const char *suffix, Error *error);
