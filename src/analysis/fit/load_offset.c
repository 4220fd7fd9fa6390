/* Recovers a load offset that the profile does not record. */
#include "analysis/fit/evidence.h"

#include "arch/calls.h"
#include "base/numbers.h"
#include "base/sort.h"
#include "model/extents.h"

enum {
    LONGEST_PROLOGUE = 256, /* Before the call to mcount. */
    SEED_CALLEES = 8,
    QUICK_PROBES = 16,
};

static int compare_addresses(const void *a, const void *b, UNUSED const void *context)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void sort_distinct(Addresses *addresses)
{
    ARRAY_SORT(addresses, compare_addresses, NULL);
    size_t kept = 0;
    FOR_EACH (address, addresses)
        if (!kept || addresses->items[kept - 1] != *address)
            addresses->items[kept++] = *address;
    addresses->count = kept;
}

/* Where each function's call to mcount returns to, as keys. */
static void find_mcount_sites(const Image *image, PairMap *sites)
{
    FOR_EACH (extent, &image->extents) {
        uint64_t length = SMALLER(extent->high - extent->low, LONGEST_PROLOGUE);
        bool must_be_named = image->target.machine == MACHINE_X86 && image->target.word_size == 8;
        for (uint64_t at = 2; at <= length; at += image->target.machine == MACHINE_X86 ? 1 : 2) {
            if (call_reaches_mcount(image, call_before(image, extent->low + at), must_be_named)) {
                *pair_map_slot(sites, extent->low + at, 0) = 0;
                break;
            }
        }
    }
}

/* How many callees from `first` on land on sites, giving up at the first in the code that
 * does not. Those beyond the code may be in other libraries. */
static size_t count_landings(const Image *image, const PairMap *sites, const Addresses *callees,
                             size_t first, uint64_t offset)
{
    size_t landed = 0;
    if (first &&
        image_code_section_at(image, link_address(image, callees->items[first - 1], offset)))
        return 0;
    for (size_t i = first; i < callees->count; i++, landed++) {
        uint64_t address = link_address(image, callees->items[i], offset);
        if (pair_map_get(sites, address, 0) == NO_INDEX)
            return image_code_section_at(image, address) ? 0 : landed;
    }
    return landed;
}

static int compare_solutions(const void *a, const void *b, UNUSED const void *context)
{
    return COMPARE(((const Solution *)b)->landed, ((const Solution *)a)->landed);
}

/* Chains the sites that have the same low bits: only those can be a given callee's. */
static uint32_t *chain_sites(const PairMap *sites, uint64_t alignment, PairMap *heads)
{
    uint32_t *next = allocate_indexes(sites->entries.count);
    for (uint32_t i = (uint32_t)sites->entries.count; i-- > 0;) {
        uint32_t *head = pair_map_slot(heads, sites->entries.items[i].first % alignment, 0);
        next[i] = *head;
        *head = i;
    }
    return next;
}

void solve_from_mcount_sites(const Image *image, Addresses *callees, uint64_t alignment,
                             Solutions *solutions)
{
    CLEANUP(pair_map_free) PairMap sites = {0};
    find_mcount_sites(image, &sites);
    CLEANUP(pair_map_free) PairMap heads = {0};
    AUTO_FREE uint32_t *next = chain_sites(&sites, alignment, &heads);
    if (!sites.entries.items)
        return;
    sort_distinct(callees);
    /* Any callee may be a library's lowest. Firmware has no libraries, and many more offsets to
     * try for each. */
    size_t seeds = SMALLER(callees->count, alignment < SMALLEST_PAGE ? SEED_CALLEES : SIZE_MAX);
    for (size_t first = 0; first < seeds; first++) {
        uint64_t callee = callees->items[first];
        for (uint32_t at = pair_map_get(&heads, callee % alignment, 0); at != NO_INDEX;
             at = next[at]) {
            uint64_t offset = link_address(image, callee, sites.entries.items[at].first);
            size_t landed = count_landings(image, &sites, callees, first, offset);
            if (landed)
                ARRAY_PUSH(solutions, (Solution){offset, landed});
        }
    }
    ARRAY_SORT(solutions, compare_solutions, NULL);
}

static bool fits_at(const Recording *recording, Fit *fit, uint64_t offset, size_t probe_limit)
{
    fit->offset = offset;
    weigh_fit(recording, fit, probe_limit);
    return !fit->evidence.is_mismatch;
}

/* Where the C library starts its histogram. */
static uint64_t usual_start(const Image *image)
{
    return round_down(image->text_start ? image->text_start : image_base(image), 4);
}

static bool try_histogram_end(const Recording *recording, Fit *fit, size_t probe_limit)
{
    const Histogram *histogram = recording->histograms.items;
    uint64_t offset = link_address(fit->image, histogram->high, fit->evidence.expected_end);
    if (!fit->image->text_end)
        offset = round_down(offset + SMALLEST_PAGE - 1, SMALLEST_PAGE);
    return offset % SMALLEST_PAGE == 0 &&
           link_address(fit->image, histogram->low, offset) - image_base(fit->image) <
               fit->evidence.expected_end &&
           fits_at(recording, fit, offset, probe_limit) && fit->evidence.bounds == SIGNAL_AGREES &&
           fit->evidence.outside_code <= fit->evidence.in_code;
}

static bool try_mcount_sites(const Recording *recording, Fit *fit, uint64_t alignment,
                             size_t probe_limit)
{
    AUTO_ARRAY Addresses callees = {0};
    AUTO_ARRAY Solutions solutions = {0};
    FOR_EACH (arc, &recording->arcs)
        ARRAY_PUSH(&callees, fit->arcs_are_exchanged ? arc->from : arc->to);
    solve_from_mcount_sites(fit->image, &callees, alignment, &solutions);
    const Solution *best = solutions.items;
    bool is_clear =
        solutions.count == 1 || (solutions.count > 1 && best[0].landed > best[1].landed);
    return is_clear && 2 * best->landed > callees.count &&
           fits_at(recording, fit, best->offset, probe_limit);
}

/* For a range that the program chose: the one page at which it starts with a function. */
static bool try_function_starts(const Recording *recording, Fit *fit, size_t probe_limit)
{
    uint64_t low = recording->histograms.items[0].low, found = 0;
    size_t fitting = 0;
    FOR_EACH (extent, &fit->image->extents) {
        uint64_t offset = link_address(fit->image, low, round_down(extent->low, 4));
        if (offset % SMALLEST_PAGE == 0 && offset != found &&
            fits_at(recording, fit, offset, QUICK_PROBES) && !fit->evidence.outside_code) {
            found = offset;
            fitting++;
        }
    }
    return fitting == 1 && fits_at(recording, fit, found, probe_limit);
}

static OffsetSource find_offset(const Recording *recording, Fit *fit, size_t probe_limit)
{
    const Image *image = fit->image;
    const Histogram *histogram = recording->histograms.count ? recording->histograms.items : NULL;
    bool is_firmware = image_is_firmware(image);
    if (histogram && try_histogram_end(recording, fit, probe_limit))
        return OFFSET_VERIFIED;
    if (image->calls_mcount &&
        try_mcount_sites(recording, fit, is_firmware ? 2 : SMALLEST_PAGE, probe_limit))
        return fit->evidence.after_call > 2 && !is_firmware ? OFFSET_VERIFIED : OFFSET_GUESSED;
    if (!histogram)
        return OFFSET_NONE;
    if (try_function_starts(recording, fit, probe_limit))
        return OFFSET_GUESSED;
    /* Relocated and from another build too: the start still shows where the code was. */
    uint64_t offset = link_address(image, histogram->low, usual_start(image));
    if (offset % SMALLEST_PAGE || is_firmware)
        return OFFSET_NONE;
    fits_at(recording, fit, offset, probe_limit);
    return OFFSET_GUESSED;
}

void search_load_offset(const Recording *recording, Fit *fit, size_t probe_limit)
{
    const Image *image = fit->image;
    bool may_move = image->is_relocatable || image_is_firmware(image);
    bool starts_in_place =
        recording->histograms.count && recording->histograms.items[0].low == usual_start(image);
    if (!may_move || starts_in_place)
        return;
    Fit moved = *fit;
    moved.offset_source = find_offset(recording, &moved, probe_limit);
    if (moved.offset_source != OFFSET_NONE)
        *fit = moved;
}
