/* --process and --thread. */
#include "analysis/select/steps.h"

#include "analysis/select/pattern.h"
#include "base/text.h"

static bool matches_process(const Profile *profile, const Pattern *pattern, size_t index)
{
    const Process *process = &profile->processes.items[index];
    if ((process->has_rank && pattern_is_number(pattern, process->rank)) ||
        (process->id && pattern_is_number(pattern, process->id)))
        return true;
    if (!pattern->is_number)
        return pattern_finds(pattern, process->name) || pattern_finds(pattern, process->command);
    /* GMON_OUT_PREFIX ends a file's name with the process id. */
    const char *dot = process->command ? NULL : strrchr(process->name, '.');
    return dot && !process->id && pattern_names_file(pattern, dot + 1);
}

static bool matches_thread(const Profile *profile, const Pattern *pattern, size_t index)
{
    const Track *track = &profile->tracks.items[index];
    return track->is_thread && ((track->id && pattern_is_number(pattern, track->id)) ||
                                (pattern->is_number ? text_compare(pattern->text, track->name) == 0
                                                    : pattern_finds(pattern, track->name)));
}

typedef struct {
    const char *noun;
    size_t count;
    bool (*matches)(const Profile *profile, const Pattern *pattern, size_t index);
} Candidates;

static bool mark_matches(const Profile *profile, const StringArray *texts, Candidates candidates,
                         bool *stays, Error *error)
{
    for (size_t i = 0; i < candidates.count; i++)
        stays[i] = !texts->count;
    AUTO_FREE char *option = format_string("--%s", candidates.noun);
    FOR_EACH (text, texts) {
        CLEANUP(pattern_free) Pattern pattern;
        pattern_compile(&pattern, *text);
        bool has_match = false;
        for (size_t i = 0; i < candidates.count; i++)
            if (candidates.matches(profile, &pattern, i))
                stays[i] = has_match = true;
        if (!has_match)
            return pattern_check(&pattern, option, error) &&
                   FAIL(error, "%s=%s matches no %s; --by=%s lists them", option, *text,
                        candidates.noun, candidates.noun);
    }
    return true;
}

static void keep_processes(Profile *profile, const bool *stays)
{
    AUTO_FREE uint32_t *places = allocate_indexes(profile->processes.count);
    uint32_t kept = 0;
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (stays[i])
            profile->processes.items[places[i] = kept++] = profile->processes.items[i];
        else
            process_free(&profile->processes.items[i]);
    }
    profile->processes.count = kept;
    FOR_EACH (track, &profile->tracks)
        track->process = places[track->process];
}

/* A call that only other tracks made goes, and one that was never counted stays. */
static void recount_calls(Profile *profile)
{
    AUTO_FREE uint32_t *places = allocate(profile->calls.count, sizeof *places);
    for (size_t i = 0; i < profile->calls.count; i++) {
        places[i] = profile->calls.items[i].count || profile->has_call_costs ? NO_INDEX : 0;
        profile->calls.items[i].count = 0;
    }
    FOR_EACH (counted, &profile->track_calls) {
        profile->calls.items[counted->call].count += counted->count;
        places[counted->call] = 0;
    }
    FOR_EACH (cost, &profile->call_costs)
        places[cost->call] = 0;
    uint32_t kept = 0;
    for (size_t i = 0; i < profile->calls.count; i++)
        if (places[i] != NO_INDEX)
            profile->calls.items[places[i] = kept++] = profile->calls.items[i];
    profile->calls.count = kept;
    FOR_EACH (counted, &profile->track_calls)
        counted->call = places[counted->call];
    FOR_EACH (cost, &profile->call_costs)
        cost->call = places[cost->call];
}

static void keep_tracks(Profile *profile, const bool *stays)
{
    AUTO_FREE uint32_t *places = allocate_indexes(profile->tracks.count);
    uint32_t kept = 0;
    for (size_t i = 0; i < profile->tracks.count; i++)
        if (stays[i])
            profile->tracks.items[places[i] = kept++] = profile->tracks.items[i];
    if (kept == profile->tracks.count)
        return;
    profile->tracks.count = kept;
    KEEP_WHERE(&profile->samples, (item->track = places[item->track]) != NO_INDEX);
    KEEP_WHERE(&profile->track_calls, (item->track = places[item->track]) != NO_INDEX);
    KEEP_WHERE(&profile->call_costs, (item->track = places[item->track]) != NO_INDEX);
    recount_calls(profile);
    ARRAY_FREE(&profile->blocks); /* They are not counted by track. */
}

static bool check_threads(const Profile *profile, const bool *process_stays, Error *error)
{
    FOR_EACH (sample, &profile->samples) {
        const Track *track = &profile->tracks.items[sample->track];
        if (!track->is_thread && process_stays[track->process])
            return FAIL(error,
                        "--thread: %s does not tell its threads apart; 'anyprof record' does",
                        profile->processes.items[track->process].file);
    }
    return true;
}

static bool counts_by_thread(const Profile *profile, const bool *process_stays)
{
    FOR_EACH (counted, &profile->track_calls) {
        const Track *track = &profile->tracks.items[counted->track];
        if (!track->is_thread && process_stays[track->process])
            return false;
    }
    return true;
}

bool select_tracks(Profile *profile, const SampleSelection *selection, Error *error)
{
    if (!selection_has_tracks(selection))
        return true;
    if (profile_pooled_process(profile))
        return FAIL(error,
                    "--%s: a snapshot of version 1 adds its processes up, so none can be taken "
                    "out; name the profiles that it was made from",
                    selection->processes.count ? "process" : "thread");
    AUTO_FREE bool *processes = allocate(profile->processes.count, sizeof *processes);
    AUTO_FREE bool *tracks = allocate(profile->tracks.count, sizeof *tracks);
    if (!mark_matches(profile, &selection->processes,
                      (Candidates){"process", profile->processes.count, matches_process}, processes,
                      error) ||
        (selection->threads.count && !check_threads(profile, processes, error)) ||
        !mark_matches(profile, &selection->threads,
                      (Candidates){"thread", profile->tracks.count, matches_thread}, tracks, error))
        return false;
    if (selection->threads.count && !counts_by_thread(profile, processes))
        forget_call_counts(profile);
    AUTO_FREE bool *has_track = allocate(profile->processes.count, sizeof *has_track);
    for (size_t i = 0; i < profile->tracks.count; i++) {
        uint32_t process = profile->tracks.items[i].process;
        tracks[i] &= processes[process];
        has_track[process] |= tracks[i];
    }
    keep_tracks(profile, tracks);
    keep_processes(profile, selection->threads.count ? has_track : processes);
    return profile->processes.count ||
           FAIL(error, "no thread that --thread matches is in a process that --process does");
}
