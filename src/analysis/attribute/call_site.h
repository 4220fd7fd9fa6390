/* Run-times round a return address down, sometimes into the function before the one that made the
 * call. The code says which it was. */
#pragma once

#include "model/extents.h"
#include "model/recording.h"

typedef struct {
    uint64_t address; /* Within the call instruction if that was found; else as recorded. */
    Extent region;
    bool is_ambiguous; /* Two functions call the callee from the same rounded address. */
} CallSite;

#define CALLEE_ELSEWHERE UINT64_MAX

typedef struct {
    uint64_t recorded;
    unsigned rounding;
    uint64_t callee;  /* An address in it, or CALLEE_ELSEWHERE if it is in another image. */
    bool needs_exact; /* Find the instruction even when only one function could have made it. */
} CallSiteQuery;

CallSite find_call_site(const Image *image, CallSiteQuery query);

/* How far the recording rounded this return address down, at most, plus 1. */
unsigned site_rounding_of(const Recording *recording, uint64_t from);
