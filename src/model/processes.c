/* Processes: each is in a profile once, under a name that tells it from the others. */
#include "model/processes.h"

#include <inttypes.h>

#include "base/text.h"
#include "model/builder.h"

/* A process's samples, its calls and the two together have identities at these distances from the
 * first. No two differences are alike, so whichever of them an input holds, the others are found.
 */
#define PART_STEP UINT64_C(0x9e3779b97f4a7c15)
#define TO_CALLS PART_STEP
#define TO_WHOLE (3 * PART_STEP)

uint64_t identity_of_calls(uint64_t sampled)
{
    return sampled + TO_CALLS;
}

uint32_t profile_add_process(Profile *profile, Process process)
{
    process.command = profile_text(profile, process.command);
    process.host = profile_text(profile, process.host);
    process.file = profile_text(profile, process.file);
    process.selection = profile_text(profile, process.selection);
    process.name = NULL;
    ARRAY_PUSH(&profile->processes, process);
    return (uint32_t)profile->processes.count - 1;
}

static uint32_t index_of_process(Profile *profile, uint64_t identity)
{
    ProfileIndex *index = &profile->index;
    for (; index->identified < profile->processes.count; index->identified++)
        *pair_map_slot(&index->identities, profile->processes.items[index->identified].identity,
                       0) = (uint32_t)index->identified;
    return identity ? pair_map_get(&index->identities, identity, 0) : NO_INDEX;
}

static const Process *find_process(Profile *profile, uint64_t identity)
{
    uint32_t at = index_of_process(profile, identity);
    return at == NO_INDEX ? NULL : &profile->processes.items[at];
}

static const char *part_of(const Process *process)
{
    return process->selection ? process->selection : "the whole";
}

/* Sets `known` to what holds all of the process with this identity, if anything does. */
static bool find_holder(Profile *profile, uint64_t identity, const Process **known, Error *error)
{
    const uint64_t holders[] = {identity, identity + TO_WHOLE, identity - TO_CALLS + TO_WHOLE};
    for (size_t i = 0; i < LENGTH_OF(holders); i++)
        if ((*known = find_process(profile, holders[i])))
            return true;
    const Process *samples = find_process(profile, identity - TO_WHOLE);
    const Process *calls = find_process(profile, identity - TO_WHOLE + TO_CALLS);
    *known = samples;
    return !samples == !calls ||
           FAIL(error, "it holds a process of which %s holds only the %s; name only one",
                samples ? samples->file : calls->file, samples ? "samples" : "calls");
}

bool profile_check_repeat(Profile *profile, const Process *process, bool *is_repeat, Error *error)
{
    const Process *known = NULL;
    if (process->identity && !find_holder(profile, process->identity, &known, error))
        return false;
    *is_repeat = known != NULL;
    if (!known)
        return true;
    if (text_compare(known->selection, process->selection) != 0)
        return FAIL(
            error,
            "it holds a part of the process from %s (%s), and an earlier input another (%s); "
            "the two may overlap, so name only one",
            known->file, part_of(process), part_of(known));
    profile->has_repeats = true;
    return true;
}

/* For each process that holds only calls, the one that holds its samples; otherwise NO_INDEX. */
static uint32_t *find_sampled_parts(Profile *profile)
{
    uint32_t *sampled = allocate_indexes(profile->processes.count);
    for (size_t i = 0; i < profile->processes.count; i++) {
        const Process *calls = &profile->processes.items[i];
        if (calls->identity && !calls->clocks.count)
            sampled[i] = index_of_process(profile, calls->identity - TO_CALLS);
        if (sampled[i] != NO_INDEX && !profile->processes.items[sampled[i]].clocks.count)
            sampled[i] = NO_INDEX;
    }
    profile_drop_index(profile);
    return sampled;
}

void join_processes(Profile *profile)
{
    Process *processes = profile->processes.items;
    AUTO_FREE uint32_t *sampled = find_sampled_parts(profile);
    AUTO_FREE uint32_t *moved = allocate_indexes(profile->processes.count);
    for (size_t i = 0; i < profile->processes.count; i++)
        if (sampled[i] != NO_INDEX)
            processes[sampled[i]].identity = processes[i].identity - TO_CALLS + TO_WHOLE;
    uint32_t kept = 0;
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (sampled[i] != NO_INDEX) {
            process_free(&processes[i]);
        } else {
            moved[i] = kept;
            processes[kept++] = processes[i];
        }
    }
    profile->processes.count = kept;
    FOR_EACH (track, &profile->tracks)
        track->process =
            moved[sampled[track->process] == NO_INDEX ? track->process : sampled[track->process]];
}

static void name_process(Profile *profile, Process *process, bool tells_id)
{
    CLEANUP(arena_free) Arena scratch = {0};
    const char *name = process->command ? process->command : process->file;
    name = name ? name : "process";
    tells_id &= process->id != 0;
    if (process->command && process->has_rank && tells_id)
        name = arena_format(&scratch, "%s (rank %" PRIu32 ", pid %" PRIu32 ")", name, process->rank,
                            process->id);
    else if (process->command && process->has_rank)
        name = arena_format(&scratch, "%s (rank %" PRIu32 ")", name, process->rank);
    else if (tells_id)
        name = arena_format(&scratch, "%s (pid %" PRIu32 ")", name, process->id);
    process->name = profile_text(profile, name);
}

void name_processes(Profile *profile)
{
    CLEANUP(pair_map_free) PairMap namesakes = {0}; /* Counted up from NO_INDEX. */
    FOR_EACH (process, &profile->processes) {
        name_process(profile, process, false);
        ++*pair_map_slot(&namesakes, (uintptr_t)process->name, 0);
    }
    FOR_EACH (process, &profile->processes)
        if (pair_map_get(&namesakes, (uintptr_t)process->name, 0) > 0)
            name_process(profile, process, true);
}
