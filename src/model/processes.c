/* Processes: each is in a profile once, under a name that tells it from the others. */
#include "model/processes.h"

#include <inttypes.h>

#include "base/text.h"
#include "model/builder.h"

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

static const Process *find_process(Profile *profile, uint64_t identity)
{
    ProfileIndex *index = &profile->index;
    for (; index->identified < profile->processes.count; index->identified++)
        *pair_map_slot(&index->identities, profile->processes.items[index->identified].identity,
                       0) = (uint32_t)index->identified;
    uint32_t at = identity ? pair_map_get(&index->identities, identity, 0) : NO_INDEX;
    return at == NO_INDEX ? NULL : &profile->processes.items[at];
}

static const char *part_of(const Process *process)
{
    return process->selection ? process->selection : "the whole";
}

bool profile_check_repeat(Profile *profile, const Process *process, bool *is_repeat, Error *error)
{
    const Process *known = find_process(profile, process->identity);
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
