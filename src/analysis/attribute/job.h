/* The attribution of one recording, as its parts share it. */
#pragma once

#include "analysis/attribute/address_space.h"

/* A function's part of a bin. */
typedef struct {
    Extent region;
    uint64_t low, high;
} Piece;

typedef struct {
    Attribution *attribution;
    Profile *profile;
    const Recording *recording;
    AddressSpace space;
    uint32_t process;
    uint32_t *tracks;                   /* By Trace.thread, once there is one. */
    uint32_t *clocks;                   /* By Trace.clock. */
    double rate;                        /* Of the first. */
    uint64_t sampled_low, sampled_high; /* Around all histograms; the latter is 0 with none. */
    Findings findings;
    ARRAY(Piece) pieces;
    uint64_t shares;  /* How many parts the bins had, beyond one each. */
    uint32_t *stacks; /* Of each of the recording's frames, once it is located. */
    IndexArray new_frames;
} Job;

uint32_t add_track(Job *job, uint32_t thread);

/* `thread` is as in Trace. */
static inline uint32_t track_of(Job *job, uint32_t thread)
{
    return job->tracks[thread] != NO_INDEX ? job->tracks[thread] : add_track(job, thread);
}

/* Whether this is the program's code with no symbol. The findings then remember the program. */
static inline bool notice_unknown_code(Job *job, const Binding *binding, Extent region)
{
    bool is_unknown =
        binding->image && job->profile->modules.items[binding->module].is_program &&
        (region.symbol == NO_INDEX || !binding->image->symbols.items[region.symbol].name);
    if (is_unknown)
        job->findings.program = binding->image;
    return is_unknown;
}

/* samples.c */

bool attribute_histogram(Job *job, const Histogram *histogram, Error *error);
void attribute_traces(Job *job);
uint32_t locate_address(Job *job, uint64_t address, uint32_t mapping);

/* calls.c */

void attribute_arcs(Job *job);
