#include "analysis/attribute/call_site.h"

#include "arch/calls.h"
#include "base/numbers.h"

typedef enum { NO_CALL, SOME_CALL, CALL_TO_CALLEE } Likelihood;

static Likelihood judge(const Image *image, uint64_t return_address, Extent callee)
{
    CallInstruction call = call_before(image, return_address);
    if (call.kind == CALL_DIRECT && call.target >= callee.low && call.target < callee.high)
        return CALL_TO_CALLEE;
    /* Any other call may have reached the callee by a tail call. */
    bool is_call = call.kind != CALL_UNKNOWN && call.kind != CALL_NONE;
    return is_call && !call_reaches_mcount(image, call, true) ? SOME_CALL : NO_CALL;
}

/* The caller when the code cannot tell: the first function that the rounded range touches. */
static CallSite first_function(const Image *image, CallSiteQuery query)
{
    Extent region = image_region_at(image, query.recorded);
    if (!image_region_is_padding(image, region))
        return (CallSite){query.recorded, region, false};
    if (region.high - query.recorded < query.rounding)
        return (CallSite){region.high, image_region_at(image, region.high), false};
    if (region.low == query.recorded && image_symbol_at(image, region.low - 1))
        return (CallSite){region.low - 1, image_region_at(image, region.low - 1), false};
    return (CallSite){query.recorded, region, false};
}

static bool reaches_next_function(const Image *image, Extent region, uint64_t last)
{
    size_t next = image_extent_from(image, region.high);
    return next < image->extents.count && image->extents.items[next].low < last;
}

/* Whether no other function has a byte from just before the rounded range to its end. */
static bool is_only_candidate(const Image *image, Extent region, CallSiteQuery query)
{
    uint64_t last = query.recorded + query.rounding - 1;
    if (region.low >= query.recorded || last <= region.high)
        return region.low < query.recorded;
    return !reaches_next_function(image, region, last);
}

CallSite find_call_site(const Image *image, CallSiteQuery query)
{
    CallSite site = first_function(image, query);
    if (!query.needs_exact && is_only_candidate(image, site.region, query))
        return site;
    Extent callee =
        query.callee == CALLEE_ELSEWHERE ? (Extent){0} : image_region_at(image, query.callee);
    uint64_t last = query.recorded + query.rounding - 1;
    if (last > site.region.high && call_before(image, last).kind == CALL_UNKNOWN)
        site.is_ambiguous = reaches_next_function(image, site.region, last);
    bool has_no_rival = site.region.low < query.recorded && last <= site.region.high;
    Likelihood best = NO_CALL;
    for (unsigned i = 0; i < query.rounding && !(has_no_rival && best == CALL_TO_CALLEE); i++) {
        uint64_t inside = query.recorded + i - 1;
        Likelihood likelihood = judge(image, inside + 1, callee);
        if (likelihood == NO_CALL || likelihood < best)
            continue;
        Extent region = image_region_at(image, inside);
        /* A function's last instruction is a call only if that never returns, which is too rare
         * to assume without the callee's own address as proof. */
        if (likelihood == SOME_CALL && (inside + 1 == region.high || region.symbol == NO_INDEX))
            continue;
        if (likelihood > best)
            site = (CallSite){inside, region, false};
        else if (region.low != site.region.low)
            site.is_ambiguous = true;
        best = likelihood;
    }
    return site;
}

/* glibc counts its buckets from the histogram's start. An address off them was not rounded. */
unsigned site_rounding_of(const Recording *recording, uint64_t from)
{
    unsigned rounding = LARGER(recording->site_rounding, 1);
    uint64_t origin = recording->histograms.count ? recording->histograms.items[0].low : 0;
    return (from - origin) % rounding == 0 || from % rounding == 0 ? rounding : 1;
}
