#include "model/pieces.h"

#include "base/text.h"
#include "model/builder.h"
#include "model/ordering.h"

/* Returns, by process, the first of its pieces. Containers reuse ids, so a piece that is there
 * already starts another process. */
static uint32_t *find_first_pieces(Profile *profile)
{
    CLEANUP(pair_map_free) PairMap latest = {0}, held = {0};
    uint32_t *firsts = allocate(profile->processes.count, sizeof *firsts);
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const Process *process = &profile->processes.items[i];
        firsts[i] = i;
        if (!process->piece || !process->id)
            continue;
        uint64_t folder =
            hash_bytes(process->file, (size_t)(path_base(process->file) - process->file));
        uint32_t *first =
            pair_map_slot(&latest, (uintptr_t)process->command, folder << 32 | process->id);
        if (*first == NO_INDEX || pair_map_get(&held, *first, process->piece) != NO_INDEX)
            *first = i;
        firsts[i] = *first;
        *pair_map_slot(&held, *first, process->piece) = i;
    }
    return firsts;
}

static void join_tracks(Profile *profile, const uint32_t *processes)
{
    AUTO_FREE Track *tracks = profile->tracks.items;
    size_t count = profile->tracks.count;
    AUTO_FREE uint32_t *moved = allocate_indexes(count);
    memset(&profile->tracks, 0, sizeof profile->tracks);
    profile_drop_index(profile);
    for (size_t i = 0; i < count; i++) {
        tracks[i].process = processes[tracks[i].process];
        moved[i] = profile_track(profile, tracks[i]);
    }
    FOR_EACH (sample, &profile->samples)
        sample->track = moved_to(moved, sample->track);
    FOR_EACH (cost, &profile->call_costs)
        cost->track = moved_to(moved, cost->track);
    FOR_EACH (counted, &profile->track_calls)
        counted->track = moved[counted->track];
}

void profile_join_pieces(Profile *profile)
{
    AUTO_FREE uint32_t *places = find_first_pieces(profile);
    Process *processes = profile->processes.items;
    uint32_t count = (uint32_t)profile->processes.count, kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (places[i] == i) {
            processes[places[i] = kept++] = processes[i];
        } else {
            places[i] = places[places[i]];
            process_free(&processes[i]);
        }
    }
    profile->processes.count = kept;
    if (kept < count)
        join_tracks(profile, places);
}
