/* The signals by which a recording without mappings is matched to an image. */
#pragma once

#include "analysis/fit/fit.h"

enum { SMALLEST_PAGE = 4096 };

/* Visits at most `limit` of `count` items, evenly spread: for (i = 0; i < count; i += stride). */
static inline size_t probe_stride(size_t count, size_t limit)
{
    return count / limit + 1;
}

/* Sets fit->evidence for the fit's image, offset and order of arc ends. */
void weigh_fit(const Recording *recording, Fit *fit, size_t probe_limit);

uint32_t count_misdirected_arcs(const Recording *recording, const Fit *fit, size_t probe_limit);

/* Looks for an offset at which a recording fits better than it does at none. */
void search_load_offset(const Recording *recording, Fit *fit, size_t probe_limit);

typedef struct {
    uint64_t offset;
    size_t landed; /* Distinct callees. */
} Solution;

typedef ARRAY(uint64_t) Addresses;
typedef ARRAY(Solution) Solutions;

/* Finds the offsets, all multiples of `alignment`, at which every callee that falls in the image's
 * code lies just after a call to mcount; the best first. It sorts `callees` and drops repeats. */
void solve_from_mcount_sites(const Image *image, Addresses *callees, uint64_t alignment,
                             Solutions *solutions);
