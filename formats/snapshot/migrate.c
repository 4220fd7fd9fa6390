/* Version 1 has one metric, a rate beside each sample, and no tracks: its samples and calls are
 * the sums over all its processes, which keep only self weights and calls by function. */
#include "formats/snapshot/reader.h"

#include <inttypes.h>

#include "base/output.h"
#include "base/text.h"
#include "formats/snapshot/version.h"

void read_sample_of_version_1(Snapshot *snapshot, Fields *row)
{
    Sample sample = {.location = field_index(row, "location"),
                     .stack = field_index_or(row, "stack", NO_INDEX),
                     .track = NO_INDEX,
                     .time = NO_TIME,
                     .weight = field_count(row, "weight")};
    ARRAY_PUSH(&snapshot->sample_rates, field_real(row, "rate", LOWEST_RATE, HIGHEST_RATE));
    ARRAY_PUSH(&snapshot->profile->samples, sample);
}

static uint32_t clock_at_rate(Snapshot *snapshot, uint32_t process, double rate)
{
    Clock clock = snapshot->clock;
    clock.rate = rate;
    clock.metric = text_equal(clock.unit, UNIT_SECONDS) ? METRIC_CPU : clock.unit;
    return profile_clock(snapshot->profile, process, clock);
}

/* Two runs can have the same figures, so these tell a process only beside a process id in its
 * name, or where enough functions have time. */
static uint64_t identity_of(const Profile *profile, const Process *process)
{
    enum { ENOUGH_FUNCTIONS = 4 };
    uint64_t identity =
                 identity_add_text(identity_add_text(process->rank, process->file), process->host),
             sum = 0;
    size_t timed = 0;
    FOR_EACH (figure, &process->figures) {
        timed += figure->weight > 0;
        if (figure->function < profile->functions.count)
            sum += identity_add_text(identity_add(figure->weight, figure->calls),
                                     profile->functions.items[figure->function].symbol);
    }
    return timed >= ENOUGH_FUNCTIONS || strpbrk(process->file, "0123456789")
               ? identity_add(identity, sum)
               : 0;
}

/* Only the note about it says what was selected. */
static void find_selection(Snapshot *snapshot)
{
    CLEANUP(output_free) Output options = {0};
    FOR_EACH (note, &snapshot->diagnostics) {
        const char *end = note->kind == DIAG_NARROWED ? strstr(note->message, " left out ") : NULL;
        const char *joint = end ? strstr(note->message, " and --ignore=") : NULL;
        if (joint && joint < end)
            put_format(&options, " %.*s%.*s", (int)(joint - note->message), note->message,
                       (int)(end - joint - 4), joint + 4);
        else if (end)
            put_format(&options, " %.*s", (int)(end - note->message), note->message);
    }
    Profile *profile = snapshot->profile;
    profile->selection = options.length ? profile_text(profile, output_text(&options) + 1) : NULL;
}

static void give_all_to_only_process(Profile *profile)
{
    uint32_t track = profile_track(profile, (Track){0});
    FOR_EACH (sample, &profile->samples)
        sample->track = track;
    for (uint32_t i = 0; i < profile->calls.count; i++)
        if (profile->calls.items[i].count)
            ARRAY_PUSH(&profile->track_calls, (TrackCall){i, track, profile->calls.items[i].count});
}

bool migrate_from_version_1(Snapshot *snapshot, Error *error)
{
    Profile *profile = snapshot->profile;
    if (snapshot->clock.tick != TICK)
        return FAIL(error, "recording.weight_per_tick is not that of this version");
    if (profile->clocks.count || profile->tracks.count ||
        snapshot->sample_rates.count != profile->samples.count)
        return FAIL(error, "it has keys of a later version than it says");
    find_selection(snapshot);
    bool is_pooled = profile->processes.count != 1;
    if (snapshot->has_time)
        clock_at_rate(snapshot, NO_INDEX, snapshot->clock.rate);
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        Process *process = &profile->processes.items[i];
        double rate = snapshot->stated_processes.items[i].rate;
        if (rate > snapshot->clock.rate && snapshot->stated_processes.items[i].weight)
            return FAIL(error, "processes[%" PRIu32 "] does not fit the rate in \"recording\"", i);
        if (snapshot->has_time && rate > 0 && rate <= snapshot->clock.rate)
            clock_at_rate(snapshot, i, rate);
        process->identity = identity_of(profile, process);
        process->selection = profile->selection;
        process->is_pooled = is_pooled;
        /* What version 1 kept of these after a selection by stacks was a guess. */
        process->lacks_figures = is_pooled && profile->selection && profile_has_stacks(profile);
    }
    for (size_t i = 0; i < profile->samples.count; i++) {
        if (!snapshot->has_time || snapshot->sample_rates.items[i] > snapshot->clock.rate)
            return FAIL(error, "samples[%zu] does not fit the rate or the flags in \"recording\"",
                        i);
        profile->samples.items[i].clock =
            clock_at_rate(snapshot, is_pooled ? NO_INDEX : 0, snapshot->sample_rates.items[i]);
    }
    if (!is_pooled)
        give_all_to_only_process(profile);
    return true;
}
