/* Gives arcs to their call sites and callees. */
#include "analysis/attribute/job.h"

#include "analysis/attribute/call_site.h"
#include "base/numbers.h"
#include "base/sort.h"

enum { AHEAD = 16 };

typedef struct {
    uint32_t function; /* NO_INDEX if it lies outside the executable, in no known library. */
    bool is_unknown;   /* The executable has no symbol there. */
} Callee;

static Callee locate_callee(Job *job, uint64_t address, uint32_t mapping)
{
    Place callee = address_space_find(&job->space, address, mapping);
    Extent region = binding_region(callee.binding, callee.address);
    if (callee.binding == job->space.program && region.symbol == NO_INDEX &&
        !image_code_section_at(callee.binding->image, callee.address))
        return (Callee){NO_INDEX, false};
    if (callee.binding == job->space.program && job->sampled_high &&
        (address < job->sampled_low || address >= job->sampled_high))
        job->findings.has_unsampled_code = true;
    job->profile->modules.items[callee.binding->module].counts_calls = true;
    return (Callee){binding_function(callee.binding, region),
                    notice_unknown_code(job, callee.binding, region)};
}

static void note_called(IndexArray *called, uint32_t function)
{
    if (function != NO_INDEX && (!called->count || *ARRAY_LAST(called) != function))
        ARRAY_PUSH(called, function);
}

/* Sets `functions` for the chosen arcs, and starts to name them. Arcs come by caller, which would
 * take the search for callees all over the tables, so it goes by address instead. */
static void locate_callees(Job *job, const IndexArray *chosen, uint32_t *functions)
{
    const Arc *arcs = job->recording->arcs.items;
    AUTO_FREE uint64_t *addresses = reallocate(NULL, chosen->count, sizeof *addresses);
    for (size_t i = 0; i < chosen->count; i++)
        addresses[i] = arcs[chosen->items[i]].to;
    AUTO_FREE uint32_t *order = identity_order(chosen->count);
    sort_by_keys(order, chosen->count, addresses);
    bool has_mappings = job->recording->mappings.count;
    AUTO_ARRAY IndexArray called = {0};
    Callee callee = {0};
    for (size_t i = 0; i < chosen->count; i++) {
        if (i + AHEAD < chosen->count) {
            prefetch(&addresses[order[i + AHEAD]]);
            prefetch(&functions[order[i + AHEAD]]);
        }
        const uint32_t *arc = &chosen->items[order[i]];
        uint64_t address = addresses[order[i]];
        if (has_mappings || !i || address != addresses[order[i - 1]])
            callee =
                locate_callee(job, address, has_mappings ? arcs[*arc].to_mapping : ANY_MAPPING);
        if (callee.is_unknown)
            job->findings.unknown_calls += arcs[*arc].count;
        note_called(&called, callee.function);
        functions[order[i]] = callee.function;
    }
    profile_name_early(job->profile, &called, job->attribution->options.style);
}

static uint32_t locate_caller(Job *job, const Arc *arc)
{
    Place caller = address_space_find(&job->space, arc->from, arc->from_mapping);
    if (!caller.binding->image)
        return binding_location(caller.binding, binding_region(caller.binding, 0), 0, NULL);
    Place callee = address_space_find(&job->space, arc->to, arc->to_mapping);
    CallSiteQuery query = {
        .recorded = caller.address,
        .rounding = site_rounding_of(job->recording, arc->from),
        .callee = caller.binding == callee.binding ? callee.address : CALLEE_ELSEWHERE,
        .needs_exact = job->attribution->options.lines >= LINES_OF_LOCATIONS,
    };
    CallSite site = find_call_site(caller.binding->image, query);
    job->findings.ambiguous_calls += site.is_ambiguous ? arc->count : 0;
    return binding_location(caller.binding, site.region, site.address, NULL);
}

static uint32_t add_call(Job *job, const Arc *arc, uint32_t callee)
{
    Call call = {locate_caller(job, arc), callee, 0};
    /* Only a snapshot needs each call once, and later recordings, or memory would grow. */
    if (job->profile->processes.count > 1 || job->recording->threads.count ||
        job->attribution->options.lines >= LINES_OF_LOCATIONS)
        return profile_add_call(job->profile, call);
    ARRAY_PUSH(&job->profile->calls, call);
    return (uint32_t)job->profile->calls.count - 1;
}

/* Sets the Call of each chosen arc that leads to a known module. */
static void add_calls(Job *job, const IndexArray *chosen, uint32_t *calls)
{
    AUTO_FREE uint32_t *callees = reallocate(NULL, chosen->count, sizeof *callees);
    locate_callees(job, chosen, callees);
    ARRAY_RESERVE(&job->profile->calls, chosen->count);
    for (size_t i = 0; i < chosen->count; i++) {
        uint32_t arc = chosen->items[i];
        if (callees[i] != NO_INDEX)
            calls[arc] = add_call(job, &job->recording->arcs.items[arc], callees[i]);
    }
}

static void count_call(Job *job, uint32_t index, const Arc *arc)
{
    uint64_t count = arc->count;
    if (index == NO_INDEX) {
        job->findings.library_calls = saturating_add(job->findings.library_calls, count);
        return;
    }
    profile_count_call(job->profile, (TrackCall){index, track_of(job, arc->thread), count});
}

/* The arcs that earlier processes of the same program had, or NULL if this is the first. */
static PairMap *known_arcs(Job *job)
{
    Attribution *attribution = job->attribution;
    const Image *image = job->space.fit->image;
    bool is_repeat = job->space.program && !job->recording->mappings.count &&
                     attribution->known_arcs_image == image;
    if (!attribution->known_arcs_image)
        attribution->known_arcs_image = image;
    return is_repeat ? &attribution->known_arcs : NULL;
}

void attribute_arcs(Job *job)
{
    const Arc *arcs = job->recording->arcs.items;
    size_t count = job->recording->arcs.count;
    uint64_t offset = job->space.fit->offset;
    PairMap *known = known_arcs(job);
    AUTO_FREE uint32_t *calls = reallocate(NULL, count, sizeof *calls);
    AUTO_ARRAY IndexArray fresh = {0};
    for (uint32_t i = 0; i < count; i++) {
        calls[i] =
            known ? pair_map_get(known, arcs[i].from - offset, arcs[i].to - offset) : NO_INDEX;
        if (calls[i] == NO_INDEX)
            ARRAY_PUSH(&fresh, i);
    }
    add_calls(job, &fresh, calls);
    FOR_EACH (i, &fresh)
        if (known && calls[*i] != NO_INDEX)
            *pair_map_slot(known, arcs[*i].from - offset, arcs[*i].to - offset) = calls[*i];
    for (size_t i = 0; i < count; i++)
        count_call(job, calls[i], &arcs[i]);
}
