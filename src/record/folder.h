/* The folder that a run records into. The ranks of one job share it without talking to each other:
 * each derives the same name for the job, and that name is in the name of every file. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "record/request.h"

/* How the files end that Apple's tools write for us. */
#define SAMPLE_SUFFIX ".anyprof.txt"
#define XCTRACE_SUFFIX ".anyprof.xml"

typedef struct {
    const char *path; /* Absolute. */
    const char *job;  /* The same for all ranks of a job, and otherwise unlike any other. */
    const char *run;  /* The job, the rank that we were started as, and what no other start has. */
    uint32_t rank;    /* Or RECORDER_NO_RANK. */
    bool overwrites;
    StringArray earlier; /* What is to go once there is something in its place. */
    Arena arena;
} Folder;

/* Makes the folder and its parents. On failure errno tells why. */
bool folder_make(const char *path);
/* Fails if it holds an earlier recording that may be neither replaced nor added to. It removes
 * nothing, since the command may yet fail to start. */
bool folder_claim(Folder *folder, const Request *request, Error *error);
/* For when this run has a file of its own. */
bool folder_remove_earlier(Folder *folder, Error *error);
void folder_free(Folder *folder);

/* The path of this run's file for a process, named as the preloaded recorder names its own. */
const char *folder_file_for(Folder *folder, pid_t process, unsigned image, const char *suffix);
/* Appends the paths of the recordings that this run has so far. */
void folder_list_own(const Folder *folder, Arena *arena, StringArray *paths);
/* The process that writes such a file, or 0 if it is on another machine. */
pid_t folder_writer_of(const char *path);
/* Tells the libraries inside the command where to write. */
void folder_announce(const Folder *folder);
