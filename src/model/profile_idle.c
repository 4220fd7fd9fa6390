/* profile_drop_idle_code: forgets the stacks, locations and source lines that nothing refers to. */
#include "model/builder.h"

/* Removes the items whose place is NO_INDEX, and sets each other place to the item's new index. */
#define KEEP_MARKED(array, places)                    \
    do {                                              \
        uint32_t kept = 0;                            \
        for (size_t i = 0; i < (array)->count; i++) { \
            if ((places)[i] == NO_INDEX)              \
                continue;                             \
            (array)->items[kept] = (array)->items[i]; \
            (places)[i] = kept++;                     \
        }                                             \
        (array)->count = kept;                        \
    } while (0)

static void mark(uint32_t *index, uint32_t *places)
{
    if (*index != NO_INDEX)
        places[*index] = 0;
}

static void renumber(uint32_t *index, uint32_t *places)
{
    if (*index != NO_INDEX)
        *index = places[*index];
}

static void visit_locations(Profile *profile, void (*visit)(uint32_t *, uint32_t *),
                            uint32_t *places)
{
    FOR_EACH (sample, &profile->samples)
        visit(&sample->location, places);
    FOR_EACH (sample, &profile->other_samples)
        visit(&sample->location, places);
    FOR_EACH (stack, &profile->stacks)
        visit(&stack->location, places);
    FOR_EACH (call, &profile->calls)
        visit(&call->site, places);
    FOR_EACH (block, &profile->blocks)
        visit(&block->location, places);
}

static void drop_idle_sources(Profile *profile)
{
    AUTO_FREE uint32_t *places = allocate_indexes(profile->sources.count);
    FOR_EACH (location, &profile->locations)
        mark(&location->source, places);
    for (size_t i = profile->sources.count; i-- > 0;)
        if (places[i] != NO_INDEX)
            mark(&profile->sources.items[i].caller, places);
    KEEP_MARKED(&profile->sources, places);
    FOR_EACH (location, &profile->locations)
        renumber(&location->source, places);
    FOR_EACH (source, &profile->sources)
        renumber(&source->caller, places);
}

static void visit_stacks(Profile *profile, void (*visit)(uint32_t *, uint32_t *), uint32_t *places)
{
    FOR_EACH (sample, &profile->samples)
        visit(&sample->stack, places);
    FOR_EACH (sample, &profile->other_samples)
        visit(&sample->stack, places);
}

static void drop_idle_stacks(Profile *profile)
{
    AUTO_FREE uint32_t *places = allocate_indexes(profile->stacks.count);
    visit_stacks(profile, mark, places);
    for (size_t i = profile->stacks.count; i-- > 0;)
        if (places[i] != NO_INDEX)
            mark(&profile->stacks.items[i].caller, places);
    KEEP_MARKED(&profile->stacks, places);
    visit_stacks(profile, renumber, places);
    FOR_EACH (stack, &profile->stacks)
        renumber(&stack->caller, places);
}

void profile_drop_idle_code(Profile *profile)
{
    profile_drop_index(profile);
    drop_idle_stacks(profile);
    AUTO_FREE uint32_t *places = allocate_indexes(profile->locations.count);
    visit_locations(profile, mark, places);
    KEEP_MARKED(&profile->locations, places);
    visit_locations(profile, renumber, places);
    drop_idle_sources(profile);
}
