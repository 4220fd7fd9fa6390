/* One run of "anyprof record", as its back ends see it. */
#pragma once

#include "base/diagnostics.h"
#include "record/folder.h"

typedef struct {
    const Request *request;
    Diagnostics *diagnostics;
    /* Prints and frees warnings at once, for a process of ours that outlives the command line. */
    void (*say)(Diagnostics *diagnostics);

    const char *program; /* The file to execute; NULL with --pid. */
    char **words;        /* Its arguments, from its name on. */
    const char *tool;    /* What the back end found to record with. */
    Folder folder;
    Arena arena;

    /* How we are to end: by becoming the program, or else by this signal, or with this status. */
    bool becomes_program;
    int signal, status;
} Run;

typedef struct {
    const char *name;
    /* Whether it can do what is asked, on this machine. Nothing has been touched yet. */
    bool (*prepare)(Run *run, Error *error);
    /* False only if no command ran. Once one has, what goes wrong is a warning. */
    bool (*record)(Run *run, Error *error);
} BackEnd;
