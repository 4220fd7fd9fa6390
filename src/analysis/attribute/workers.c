#include "analysis/attribute/workers.h"

#include <math.h>

#include "base/numbers.h"
#include "base/search.h"
#include "base/sort.h"
#include "model/activity.h"

/* The key under which all samples of the opening threads are listed, in a region or not. */
#define ANY_BODY (NO_INDEX - 1)

bool uses_openmp(const Recording *recording)
{
    FOR_EACH (mapping, &recording->mappings)
        if (library_is_openmp(mapping->path))
            return true;
    return false;
}

typedef enum { CODE_OWN, CODE_OPENMP, CODE_SYSTEM } Code;

/* Where a stack stands, from its root to one of its frames. */
typedef struct {
    bool is_known, has_own_code;
    bool is_worker;
    uint32_t site;   /* The stack that called the run-time. */
    uint32_t entry;  /* The stack of the first frame in the run-time, or NO_INDEX. */
    uint32_t body;   /* The function that the run-time then called, or NO_INDEX. */
    uint32_t opener; /* The stack that called the body. */
} Standing;

/* A sample of a thread that opened a region. */
typedef struct {
    uint32_t body, time, opener;
    double amount; /* With those before it in order. */
} Opening;

typedef struct {
    Profile *profile;
    uint8_t *codes;      /* By module. */
    Standing *standings; /* By stack. */
    ARRAY(Opening) openings;
    IndexArray path;
    double phase;
} Joining;

static Standing advance(const Joining *joining, Standing standing, Stack frame, uint32_t index)
{
    const Profile *profile = joining->profile;
    uint32_t function = function_at(profile, frame.location);
    Code code = joining->codes[profile->functions.items[function].module];
    if (standing.entry == NO_INDEX && code == CODE_OPENMP) {
        standing.site = frame.caller;
        standing.entry = index;
        standing.is_worker = !standing.has_own_code;
    } else if (standing.entry != NO_INDEX && standing.body == NO_INDEX && code == CODE_OWN) {
        standing.body = function;
        standing.opener = frame.caller;
    }
    standing.has_own_code |= code == CODE_OWN;
    return standing;
}

static Standing standing_of(Joining *joining, const Sample *sample)
{
    const Stack *stacks = joining->profile->stacks.items;
    uint32_t at = sample->stack;
    for (; at != NO_INDEX && !joining->standings[at].is_known; at = stacks[at].caller)
        ARRAY_PUSH(&joining->path, at);
    Standing standing = at == NO_INDEX
                            ? (Standing){true, false, false, NO_INDEX, NO_INDEX, NO_INDEX, NO_INDEX}
                            : joining->standings[at];
    while (joining->path.count) {
        at = joining->path.items[--joining->path.count];
        standing = joining->standings[at] = advance(joining, standing, stacks[at], at);
    }
    return advance(joining, standing, (Stack){sample->location, sample->stack}, sample->stack);
}

static int compare_openings(const void *left, const void *right, UNUSED const void *context)
{
    const Opening *a = left, *b = right;
    ORDER_BY(COMPARE(a->body, b->body));
    return COMPARE(a->time, b->time);
}

/* A thread that has done its part waits in the run-time, while the workers go on with the body. */
static Standing with_body(Joining *joining, const SampleArray *samples, const PairMap *by_site,
                          Standing standing)
{
    uint32_t in_body = standing.entry != NO_INDEX && standing.body == NO_INDEX
                           ? pair_map_get(by_site, standing.site, 0)
                           : NO_INDEX;
    return in_body == NO_INDEX ? standing : standing_of(joining, &samples->items[in_body]);
}

static void list_openings(Joining *joining, const SampleArray *samples)
{
    CLEANUP(pair_map_free) PairMap openers = {0}, by_site = {0};
    FOR_EACH (sample, samples) {
        Standing standing = standing_of(joining, sample);
        if (!standing.is_worker && standing.entry != NO_INDEX)
            *pair_map_slot(&openers, sample->track, 0) = 0;
        if (!standing.is_worker && standing.body != NO_INDEX)
            *pair_map_slot(&by_site, standing.site, 0) = (uint32_t)(sample - samples->items);
    }
    FOR_EACH (sample, samples) {
        Standing standing = standing_of(joining, sample);
        double amount =
            clock_amount(&joining->profile->clocks.items[sample->clock], sample->weight);
        if (standing.is_worker || pair_map_get(&openers, sample->track, 0) == NO_INDEX)
            continue;
        Standing region = with_body(joining, samples, &by_site, standing);
        if (region.body != NO_INDEX)
            ARRAY_PUSH(&joining->openings,
                       (Opening){region.body, sample->time, region.opener, amount});
        ARRAY_PUSH(&joining->openings, (Opening){ANY_BODY, sample->time, standing.entry, amount});
    }
    ARRAY_SORT(&joining->openings, compare_openings, NULL);
    for (size_t i = 1; i < joining->openings.count; i++)
        joining->openings.items[i].amount += joining->openings.items[i - 1].amount;
}

/* The first opening that is not before this one. */
static size_t position_of(const Joining *joining, Opening key)
{
    const Opening *openings = joining->openings.items;
    return COUNT_LEADING(i, joining->openings.count,
                         compare_openings(&openings[i], &key, NULL) < 0);
}

/* One of the openings from `at` to `last`, each as often as its amount. */
static const Opening *draw(Joining *joining, size_t at, size_t last)
{
    const double golden_ratio = 0.6180339887498949;
    const Opening *openings = joining->openings.items;
    double before = at ? openings[at - 1].amount : 0;
    joining->phase = fmod(joining->phase + golden_ratio, 1);
    double chosen = before + joining->phase * (openings[last].amount - before);
    return &openings[at + COUNT_LEADING(i, last - at, openings[at + i].amount <= chosen)];
}

/* Whether an opening thread was sampled in a slice after `from`, up to `to`. */
static bool was_seen_between(const Joining *joining, uint32_t from, uint32_t to)
{
    size_t at = position_of(joining, (Opening){.body = ANY_BODY, .time = from + 1});
    return at < joining->openings.count && joining->openings.items[at].time <= to;
}

/* From this slice. A thread that has no sample in it is where it was last seen, since it must run
 * to open another region. If that was elsewhere, the nearest slice with the body decides. */
static const Opening *choose_opening(Joining *joining, uint32_t body, uint32_t time)
{
    const Opening *openings = joining->openings.items;
    size_t at = position_of(joining, (Opening){.body = body, .time = time});
    bool has_later = at < joining->openings.count && openings[at].body == body;
    if (at && openings[at - 1].body == body &&
        (!has_later || !was_seen_between(joining, openings[at - 1].time, time) ||
         time - openings[at - 1].time <= openings[at].time - time))
        at = position_of(joining, openings[at - 1]);
    else if (!has_later)
        return NULL;
    Opening next = openings[at].time == NO_TIME
                       ? (Opening){.body = body + 1}
                       : (Opening){.body = body, .time = openings[at].time + 1};
    return draw(joining, at, position_of(joining, next) - 1);
}

/* Puts the frames that follow `cut` under `opener` instead. */
static uint32_t graft(Joining *joining, uint32_t stack, uint32_t cut, uint32_t opener)
{
    Profile *profile = joining->profile;
    for (; stack != cut; stack = profile->stacks.items[stack].caller)
        ARRAY_PUSH(&joining->path, profile->stacks.items[stack].location);
    while (joining->path.count)
        opener =
            profile_stack(profile, (Stack){joining->path.items[--joining->path.count], opener});
    return opener;
}

/* A worker at a barrier is in no body. It belongs to a region only while one is open. */
static void join(Joining *joining, Sample *sample)
{
    Standing standing = standing_of(joining, sample);
    if (!standing.is_worker)
        return;
    const Opening *opening =
        standing.body == NO_INDEX ? NULL : choose_opening(joining, standing.body, sample->time);
    uint32_t cut = standing.body == NO_INDEX ? standing.entry : standing.opener;
    if (!opening && sample->time != NO_TIME)
        opening = choose_opening(joining, ANY_BODY, sample->time);
    if (opening && opening->opener != NO_INDEX)
        sample->stack = graft(joining, sample->stack, cut, opening->opener);
}

void join_workers(Profile *profile, SampleArray *samples)
{
    AUTO_FREE uint8_t *codes = allocate(profile->modules.count, sizeof *codes);
    AUTO_FREE Standing *standings = allocate(profile->stacks.count, sizeof *standings);
    for (size_t i = 0; i < profile->modules.count; i++) {
        const Module *module = &profile->modules.items[i];
        codes[i] = library_is_openmp(module->path) ? CODE_OPENMP
                   : module_is_system(module)      ? CODE_SYSTEM
                                                   : CODE_OWN;
    }
    Joining joining = {.profile = profile, .codes = codes, .standings = standings};
    list_openings(&joining, samples);
    FOR_EACH (sample, samples)
        join(&joining, sample);
    ARRAY_FREE(&joining.openings);
    ARRAY_FREE(&joining.path);
}
