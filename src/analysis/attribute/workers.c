#include "analysis/attribute/workers.h"

#include <math.h>

#include "base/numbers.h"
#include "base/search.h"
#include "base/sort.h"
#include "model/activity.h"

/* Keys beside the bodies: that of all samples of the opening threads, in a region or not, and that
 * of a thread in a region whose body it never ran. */
#define ANY_BODY (NO_INDEX - 1)
#define UNSEEN_BODY (NO_INDEX - 2)

enum { MOST_LEVELS = 4 };

bool uses_openmp(const Recording *recording)
{
    FOR_EACH (mapping, &recording->mappings)
        if (library_is_openmp(mapping->path))
            return true;
    return false;
}

typedef enum { CODE_OWN, CODE_OPENMP, CODE_SYSTEM } Code;

/* Where a stack stands, from its root to one of its frames, in the innermost of its regions. */
typedef struct {
    bool is_known, has_own_code;
    bool is_worker, is_nested;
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
    PairMap with_body;   /* From the location that opens a region to one of `bodies`. */
    ARRAY(Standing) bodies;
    PairMap nesting_workers; /* The tracks of those that open regions of their own. */
    ARRAY(Opening) openings;
    IndexArray path;
    double phase;
} Joining;

static Code code_at(const Joining *joining, uint32_t location)
{
    const Profile *profile = joining->profile;
    return joining->codes[profile->functions.items[function_at(profile, location)].module];
}

static Standing advance(const Joining *joining, Standing standing, Stack frame, uint32_t index)
{
    Code code = code_at(joining, frame.location);
    if (code == CODE_OPENMP && (standing.entry == NO_INDEX || standing.body != NO_INDEX)) {
        standing.is_nested = standing.entry != NO_INDEX;
        standing.is_worker |= !standing.has_own_code;
        standing.site = frame.caller;
        standing.entry = index;
        standing.body = standing.opener = NO_INDEX;
    } else if (standing.entry != NO_INDEX && standing.body == NO_INDEX && code == CODE_OWN) {
        standing.body = function_at(joining->profile, frame.location);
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
    const Standing at_root = {.is_known = true,
                              .site = NO_INDEX,
                              .entry = NO_INDEX,
                              .body = NO_INDEX,
                              .opener = NO_INDEX};
    Standing standing = at == NO_INDEX ? at_root : joining->standings[at];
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

static Standing outermost(const Joining *joining, Standing standing)
{
    while (standing.is_nested)
        standing = joining->standings[standing.site];
    return standing;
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

static uint32_t site_location(const Joining *joining, Standing region)
{
    return joining->profile->stacks.items[region.site].location;
}

static void learn_body(Joining *joining, Standing region)
{
    if (region.body == NO_INDEX)
        return;
    uint32_t *known = pair_map_slot(&joining->with_body, site_location(joining, region), 0);
    if (*known == NO_INDEX) {
        *known = (uint32_t)joining->bodies.count;
        ARRAY_PUSH(&joining->bodies, region);
    }
}

/* A thread that has done its part waits in the run-time, while the workers go on with the body. */
static Opening opening_of(Joining *joining, Standing region)
{
    if (region.body != NO_INDEX)
        return (Opening){.body = region.body, .opener = region.opener};
    uint32_t at = pair_map_get(&joining->with_body, site_location(joining, region), 0);
    bool may_be_open =
        !region.is_nested && code_at(joining, site_location(joining, region)) == CODE_OWN;
    if (at == NO_INDEX)
        return (Opening){.body = may_be_open ? UNSEEN_BODY : NO_INDEX, .opener = region.entry};
    const Standing *known = &joining->bodies.items[at];
    return (Opening){.body = known->body,
                     .opener = graft(joining, known->opener, known->site, region.site)};
}

/* One for each body on the stack. Of a body that recurs, as tasks do, the outermost counts. */
static void add_openings(Joining *joining, const Sample *sample, Standing region)
{
    double amount = clock_amount(&joining->profile->clocks.items[sample->clock], sample->weight);
    size_t first = joining->openings.count;
    for (; region.entry != NO_INDEX; region = joining->standings[region.site]) {
        Opening opening = opening_of(joining, region);
        size_t at = first;
        while (at < joining->openings.count && joining->openings.items[at].body != opening.body)
            at++;
        if (at < joining->openings.count)
            joining->openings.items[at].opener = opening.opener;
        else if (opening.body != NO_INDEX)
            ARRAY_PUSH(&joining->openings,
                       (Opening){opening.body, sample->time, opening.opener, amount});
        if (!region.is_nested)
            break;
    }
    ARRAY_PUSH(&joining->openings, (Opening){ANY_BODY, sample->time, region.entry, amount});
}

/* Once workers have been joined, only the regions that they opened themselves are evidence. */
static void list_openings(Joining *joining, const SampleArray *samples, bool has_joined)
{
    free(joining->standings);
    joining->standings = allocate(joining->profile->stacks.count, sizeof *joining->standings);
    joining->openings.count = 0;
    pair_map_free(&joining->nesting_workers);
    CLEANUP(pair_map_free) PairMap openers = {0};
    FOR_EACH (sample, samples) {
        Standing standing = standing_of(joining, sample);
        if (standing.is_worker && standing.is_nested && standing.body != NO_INDEX)
            *pair_map_slot(&joining->nesting_workers, sample->track, 0) = 0;
        if (standing.is_worker || standing.entry == NO_INDEX)
            continue;
        *pair_map_slot(&openers, sample->track, 0) = 0;
        if (!has_joined || standing.is_nested)
            learn_body(joining, standing);
    }
    FOR_EACH (sample, samples) {
        Standing standing = standing_of(joining, sample);
        if (!standing.is_worker && pair_map_get(&openers, sample->track, 0) != NO_INDEX)
            add_openings(joining, sample, standing);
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

/* One of those with this one's body and slice. */
static const Opening *draw_beside(Joining *joining, const Opening *opening)
{
    Opening next = opening->time == NO_TIME
                       ? (Opening){.body = opening->body + 1}
                       : (Opening){.body = opening->body, .time = opening->time + 1};
    return draw(joining, position_of(joining, *opening), position_of(joining, next) - 1);
}

/* From this slice. A thread that has no sample in it is where it was last seen, since it must run
 * to open another region. If that was elsewhere, a guess takes the nearest slice with the body. */
static const Opening *choose_opening(Joining *joining, uint32_t body, uint32_t time, bool guesses)
{
    const Opening *openings = joining->openings.items;
    size_t at = position_of(joining, (Opening){.body = body, .time = time});
    const Opening *earlier = at && openings[at - 1].body == body ? &openings[at - 1] : NULL;
    const Opening *later =
        at < joining->openings.count && openings[at].body == body ? &openings[at] : NULL;
    if (later && later->time == time)
        return draw_beside(joining, later);
    if (earlier && !was_seen_between(joining, earlier->time, time))
        return draw_beside(joining, earlier);
    if (!guesses || (!earlier && !later))
        return NULL;
    bool is_nearer = earlier && (!later || time - earlier->time <= later->time - time);
    return draw_beside(joining, is_nearer ? earlier : later);
}

/* A worker at a barrier is in no body. It belongs to a region only while one is open. */
static const Opening *find_opening(Joining *joining, uint32_t body, uint32_t time, bool guesses)
{
    const Opening *opening = body == NO_INDEX ? NULL : choose_opening(joining, body, time, false);
    if (!opening && body != NO_INDEX && time != NO_TIME)
        opening = choose_opening(joining, UNSEEN_BODY, time, false);
    if (!opening && body != NO_INDEX && guesses)
        opening = choose_opening(joining, body, time, true);
    if (!opening && guesses && time != NO_TIME)
        opening = choose_opening(joining, ANY_BODY, time, true);
    return opening;
}

/* Until the last round it joins only nesting workers, and does not guess. Returns whether it joined
 * any. */
static bool join(Joining *joining, SampleArray *samples, bool is_last)
{
    bool has_joined = false;
    FOR_EACH (sample, samples) {
        if (!is_last && pair_map_get(&joining->nesting_workers, sample->track, 0) == NO_INDEX)
            continue;
        Standing region = outermost(joining, standing_of(joining, sample));
        const Opening *opening =
            region.is_worker ? find_opening(joining, region.body, sample->time, is_last) : NULL;
        if (!opening || opening->opener == NO_INDEX)
            continue;
        uint32_t cut = region.body == NO_INDEX ? region.entry : region.opener;
        sample->stack = graft(joining, sample->stack, cut, opening->opener);
        has_joined = true;
    }
    return has_joined;
}

/* A worker that opens a region of its own must be joined before that region's workers can be. */
void join_workers(Profile *profile, SampleArray *samples)
{
    AUTO_FREE uint8_t *codes = allocate(profile->modules.count, sizeof *codes);
    for (size_t i = 0; i < profile->modules.count; i++) {
        const Module *module = &profile->modules.items[i];
        codes[i] = library_is_openmp(module->path) ? CODE_OPENMP
                   : module_is_system(module)      ? CODE_SYSTEM
                                                   : CODE_OWN;
    }
    Joining joining = {.profile = profile, .codes = codes};
    list_openings(&joining, samples, false);
    for (int level = 1; level < MOST_LEVELS && join(&joining, samples, false); level++)
        list_openings(&joining, samples, true);
    join(&joining, samples, true);
    free(joining.standings);
    pair_map_free(&joining.with_body);
    pair_map_free(&joining.nesting_workers);
    ARRAY_FREE(&joining.bodies);
    ARRAY_FREE(&joining.openings);
    ARRAY_FREE(&joining.path);
}
