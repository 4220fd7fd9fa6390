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
    double rate;
    uint64_t sampled_low, sampled_high; /* Around all histograms; the latter is 0 with none. */
    Findings findings;
    ARRAY(Piece) pieces;
    uint64_t shares;  /* How many parts the bins had, beyond one each. */
    uint32_t *stacks; /* Of each of the recording's frames, once it is located. */
    IndexArray new_frames;
} Job;

static inline Figure *figure_of(Job *job, uint32_t function)
{
    Attribution *attribution = job->attribution;
    while (attribution->figures.count <= function) {
        Figure empty = {.function = (uint32_t)attribution->figures.count};
        ARRAY_PUSH(&attribution->figures, empty);
    }
    return &attribution->figures.items[function];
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
void attribute_trace(Job *job, const Trace *trace);
/* Adds `count` to `unknown`, unless that is NULL, if the program has no symbol there. */
uint32_t locate_address(Job *job, uint64_t address, uint32_t mapping, uint64_t *unknown,
                        uint64_t count);

/* calls.c */

void attribute_arcs(Job *job);
