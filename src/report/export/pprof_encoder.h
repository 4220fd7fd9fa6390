/* Encodes pprof's profile.proto. Functions and locations are written when first asked for, and
 * their ids are never 0. */
#pragma once

#include "report/report.h"

typedef struct {
    const Report *report;
    Output message, item, inner;
    StringSet strings;
    Arena arena;
    const char **function_names, **inlined_names; /* By function and by source line. */
    PairMap functions, locations;
} PprofEncoder;

typedef struct {
    const char *key, *value;
} PprofLabel;

void pprof_start(PprofEncoder *encoder, const Report *report);
void pprof_add_comment(PprofEncoder *encoder, const char *text);

/* The ids of a location of the profile, of a function as a whole, and of a frame that is neither.
 * `name` is told from others by its address. */
uint32_t pprof_location(PprofEncoder *encoder, uint32_t location);
uint32_t pprof_function_location(PprofEncoder *encoder, uint32_t function);
uint32_t pprof_invented_location(PprofEncoder *encoder, const char *name);

/* `stack` holds ids, innermost first. The value is in nanoseconds if the profile counts seconds. */
void pprof_add_sample(PprofEncoder *encoder, const IndexArray *stack, uint64_t value,
                      const PprofLabel *labels, size_t label_count);

/* Writes the whole profile, compressed with gzip. */
bool pprof_finish(PprofEncoder *encoder, Output *out, Error *error);
void pprof_encoder_free(PprofEncoder *encoder);
