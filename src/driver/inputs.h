/* From operands to a finished profile: the way through fit and attribute. */
#pragma once

#include "analysis/attribute/attribute.h"
#include "driver/console.h"
#include "driver/input_options.h"

/* Sees each raw profile after it is fitted. The error need not name the file. */
typedef struct {
    bool (*see)(void *context, const char *path, Recording *recording, Fit *fit, Error *error);
    void *context;
} RecordingObserver;

/* Fill in the first two, and the next four if wanted; the rest starts zeroed. It must outlive the
 * profiles that are loaded from it. */
typedef struct Inputs {
    const InputOptions *options;
    Console *console;
    RecordingObserver observer;
    bool only_observes;              /* Skip attribution. */
    bool leaves_unnamed;             /* The caller will call profile_name_functions. */
    const struct Inputs *other_side; /* In a comparison: it lends its executable where that fits. */

    Operands operands;
    Workspace workspace;
    ImageFile *executable;       /* NULL if none was named or needed. */
    StringArray paths_read;      /* Which no output may replace. */
    size_t saved_count;          /* How many of the profiles loaded were files of names. */
    bool had_samples, had_calls; /* The latest profile, before its selection. */
} Inputs;

/* Sorts the operands into inputs->operands and opens the executable, if there is one. */
bool inputs_open(Inputs *inputs, const char *const *paths, size_t count, Error *error);
/* Fills in gprof's defaults, a.out and gmon.out, or explains their absence. */
bool inputs_use_defaults(Inputs *inputs, Error *error);

/* Adds some of inputs->operands.profiles up into an empty profile, then finishes, names and selects
 * it. */
bool inputs_load(Inputs *inputs, const Operand *operands, size_t count, Profile *profile,
                 Error *error);
void inputs_free(Inputs *inputs);

/* For loading: finds the executable of a raw profile when none was named. That is a.out, if it
 * fits; otherwise the error shows the command to type. */
bool inputs_find_executable(Inputs *inputs, const char *operand, const char *path,
                            const char *description, const Recording *recording, Error *error);
