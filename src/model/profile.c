#include "model/profile.h"

#include <math.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "model/builder.h"
#include "model/hook_names.h"

bool profile_is_overhead(const Profile *profile, const Function *function)
{
    return profile->modules.items[function->module].is_profiler ||
           name_is_overhead(function->symbol);
}

bool function_is_unknown_caller(const Function *function)
{
    return function->is_invented && text_equal(function->symbol, UNKNOWN_CALLER);
}

bool profile_names_callers(const Profile *profile)
{
    const Function *functions = profile->functions.items;
    FOR_EACH (call, &profile->calls)
        if (!function_is_unknown_caller(&functions[profile->locations.items[call->site].function]))
            return true;
    return false;
}

static int compare_starts(uint32_t a, uint32_t b, const void *processes)
{
    return COMPARE(((const Process *)processes)[a].start_date,
                   ((const Process *)processes)[b].start_date);
}

double profile_elapsed(const Profile *profile)
{
    AUTO_FREE uint32_t *order =
        sorted_order(profile->processes.count, compare_starts, profile->processes.items);
    uint64_t elapsed = 0, covered = 0;
    for (size_t i = 0; i < profile->processes.count; i++) {
        const Process *process = &profile->processes.items[order[i]];
        if (!process->elapsed || (!process->start_date && profile->processes.count > 1))
            return 0;
        uint64_t end = saturating_add(process->start_date, process->elapsed);
        elapsed += end - SMALLER(end, LARGER(covered, process->start_date));
        covered = LARGER(covered, end);
    }
    return (double)elapsed / 1e9;
}

const Process *profile_pooled_process(const Profile *profile)
{
    FOR_EACH (process, &profile->processes)
        if (process->is_pooled)
            return process;
    return NULL;
}

void process_free(Process *process)
{
    ARRAY_FREE(&process->clocks);
    ARRAY_FREE(&process->figures);
}

void profile_free(Profile *profile)
{
    profile_cancel_naming(profile);
    FOR_EACH (process, &profile->processes)
        process_free(process);
    ARRAY_FREE(&profile->modules);
    ARRAY_FREE(&profile->functions);
    ARRAY_FREE(&profile->sources);
    ARRAY_FREE(&profile->locations);
    ARRAY_FREE(&profile->stacks);
    ARRAY_FREE(&profile->clocks);
    ARRAY_FREE(&profile->processes);
    ARRAY_FREE(&profile->tracks);
    ARRAY_FREE(&profile->samples);
    ARRAY_FREE(&profile->other_samples);
    ARRAY_FREE(&profile->calls);
    ARRAY_FREE(&profile->track_calls);
    ARRAY_FREE(&profile->call_costs);
    ARRAY_FREE(&profile->blocks);
    profile_drop_index(profile);
    string_set_free(&profile->strings);
    arena_free(&profile->arena);
    *profile = (Profile){0};
}

double process_milliseconds(const Profile *profile, const Process *process)
{
    return process->start_date ? (double)(date_milliseconds(process->start_date) -
                                          date_milliseconds(profile->start_date))
                               : 0;
}

double sample_milliseconds(const Profile *profile, const Sample *sample)
{
    const Track *track = &profile->tracks.items[sample->track];
    return process_milliseconds(profile, &profile->processes.items[track->process]) + sample->time;
}
