#include "model/profile.h"

/* The program that holds the location, or else that of its callers, or NO_INDEX. */
static uint32_t program_at(const Profile *profile, const uint32_t *of_stack, Stack frame)
{
    uint32_t function = profile->locations.items[frame.location].function;
    uint32_t module = profile->functions.items[function].module;
    if (profile->modules.items[module].is_program)
        return module;
    return frame.caller == NO_INDEX ? NO_INDEX : of_stack[frame.caller];
}

const Module *profile_main_module(const Profile *profile)
{
    const Module *first = profile->modules.count ? profile->modules.items : NULL;
    if (!first || !profile->has_stacks)
        return first;
    AUTO_FREE uint32_t *of_stack = allocate_indexes(profile->stacks.count);
    for (size_t i = 0; i < profile->stacks.count; i++)
        of_stack[i] = program_at(profile, of_stack, profile->stacks.items[i]);
    AUTO_FREE double *times = allocate(profile->modules.count, sizeof *times);
    FOR_EACH (sample, &profile->samples) {
        uint32_t program = program_at(profile, of_stack, (Stack){sample->location, sample->stack});
        if (program != NO_INDEX)
            times[program] += clock_amount(&profile->clocks.items[sample->clock], sample->weight);
    }
    size_t best = 0;
    for (size_t i = 1; i < profile->modules.count; i++)
        best = times[i] > times[best] ? i : best;
    return first[best].is_program ? &first[best] : NULL;
}
