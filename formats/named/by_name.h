/* What readers share that know code by its name alone. */
#pragma once

#include "formats/stream_format.h"

/* The outermost frame of every stack that our exports estimate. */
#define ESTIMATE_FRAME "<estimated from call counts>"

/* `path` is NULL for the program of an input that names no modules. */
uint32_t named_module(Profile *profile, const char *path);
/* With no name, it is the one function that stands for all the module's unnamed code. */
uint32_t named_function(Profile *profile, uint32_t module, const char *name, const char *file,
                        uint32_t line);
/* `file` is NULL if unknown. */
uint32_t named_location(Profile *profile, uint32_t function, const char *file, uint32_t line);

/* The frames of one sample after another. Ready for use when zeroed. */
typedef struct {
    IndexArray locations; /* For the reader to fill, from the innermost on. */
    IndexArray path;      /* The stacks of the sample before, from the root on. */
} NamedFrames;

/* Fails beyond DEEPEST_STACK. */
bool add_named_sample(Profile *profile, NamedFrames *frames, Sample sample, Error *error);
/* The same, but only sets the sample's location and stack. */
bool place_named_sample(Profile *profile, NamedFrames *frames, Sample *sample, Error *error);
void named_frames_free(NamedFrames *frames);

/* Counts events, which have no unit but themselves. */
static inline Clock event_clock(const char *name, Sampling sampling)
{
    return (Clock){.metric = name, .unit = name, .sampling = sampling, .rate = 1, .tick = 1};
}

/* Gives the mark of an export that was made with --allow-mismatch its warning again. */
void notice_mismatch_mark(Reading *reading, const char *text);
void warn_of_cut(Reading *reading);
