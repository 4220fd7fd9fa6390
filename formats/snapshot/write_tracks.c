/* Who ran, what measured them, and what each did. Long lists are written as columns. */
#include "formats/snapshot/writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "analysis/graph/split.h"
#include "base/sort.h"
#include "formats/snapshot/version.h"

/* A reader holds one row at a time. */
enum { LONGEST_COLUMN = 4096 };

/* Writes `value` for each `i` from `first` up to `end`, as an array. */
#define COLUMN(json, key, write, first, end, value) \
    do {                                            \
        json_open(json, key, '[');                  \
        for (size_t i = (first); i < (end); i++)    \
            write(json, NULL, value);               \
        json_close(json, ']');                      \
    } while (0)

static const Sample *any_sample(const Profile *profile, size_t index)
{
    return index < profile->samples.count
               ? &profile->samples.items[index]
               : &profile->other_samples.items[index - profile->samples.count];
}

static void write_clocks(Json *json, const Profile *profile)
{
    static const char *const samplings[] = SAMPLING_NAMES;
    open_section(json, "clocks", '[');
    FOR_EACH (clock, &profile->clocks) {
        open_row(json);
        json_text(json, "metric", clock->metric);
        json_text(json, "unit", clock->unit);
        json_text(json, "unit_letter", (char[]){clock->letter, '\0'});
        json_text(json, "sampling", samplings[clock->sampling]);
        json_number(json, "rate", clock->rate);
        json_count(json, "weight_per_tick", clock->tick);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void write_metrics(const Writer *writer)
{
    Json *json = writer->json;
    const Profile *profile = writer->profile;
    const Clock *clocks = profile->clocks.items;
    AUTO_FREE uint64_t *weights = allocate(profile->clocks.count, sizeof *weights);
    for (size_t i = 0; i < profile->samples.count + profile->other_samples.count; i++)
        weights[any_sample(profile, i)->clock] += any_sample(profile, i)->weight;
    open_section(json, "metrics", '[');
    for (size_t first = 0, end = 0; first < profile->clocks.count; first = end) {
        double total = 0;
        for (; end < profile->clocks.count && clocks[end].metric == clocks[first].metric &&
               clocks[end].unit == clocks[first].unit;
             end++)
            total += clock_amount(&clocks[end], weights[end]);
        open_row(json);
        json_text(json, "name", clocks[first].metric);
        json_text(json, "unit", clocks[first].unit);
        json_number(json, "total", total);
        json_close(json, '}');
    }
    json_close(json, ']');
    write_clocks(json, profile);
}

/* A pooled process keeps the weights of its own clock, as they are all that there is of it. */
static void write_figures(const Writer *writer, const Process *process, const Part *part)
{
    Json *json = writer->json;
    const Profile *profile = writer->profile;
    const PartFigure *figures = part->figures.items;
    bool has_own_clock = process->is_pooled && process->clocks.count;
    uint64_t weight = 0;
    FOR_EACH (figure, &process->figures)
        weight += figure->weight;
    json_number(json, "rate",
                !process->clocks.count ? 0
                : has_own_clock        ? profile->clocks.items[process->clocks.items[0]].rate
                                       : profile->metric.clock.rate);
    json_count(json, "weight", process->is_pooled ? weight : part->weight);
    COLUMN(json, "functions", json_index, 0, part->figures.count,
           writer->position[figures[i].function]);
    COLUMN(json, "weights", json_count, 0, part->figures.count,
           process->is_pooled ? process->figures.items[i].weight : figures[i].weight);
    COLUMN(json, "calls", json_count, 0, part->figures.count, figures[i].calls);
}

static void write_activities(Json *json, const Profile *profile, const uint64_t *weights)
{
    json_open(json, "activities", '{');
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        json_number(json, activity_key(activity), profile_amount(profile, weights[activity]));
    json_close(json, '}');
}

static void write_process(const Writer *writer, const Part *part, bool is_parallel)
{
    Json *json = writer->json;
    const Process *process = &writer->profile->processes.items[part->process];
    char identity[24];
    snprintf(identity, sizeof identity, "0x%016" PRIx64, process->identity);
    open_row(json);
    json_text(json, "name", process->name);
    json_number(json, "total",
                process->lacks_figures ? NAN : profile_amount(writer->profile, part->weight));
    if (is_parallel)
        write_activities(json, writer->profile, part->activities);
    json_number(json, "elapsed", process->elapsed ? (double)process->elapsed / 1e9 : NAN);
    json_text(json, "host", process->host);
    json_known(json, "rank", process->rank, process->has_rank);
    json_known(json, "rank_count", process->rank_count, process->rank_count);
    json_known(json, "pid", process->id, process->id && process->id != NO_INDEX);
    json_text(json, "command", process->command);
    json_text(json, "file", process->file);
    json_text(json, "identity", process->identity ? identity : NULL);
    json_text(json, "selection", process->selection);
    json_count(json, "start_date", process->start_date);
    json_count(json, "time_step", process->time_step);
    COLUMN(json, "clocks", json_index, 0, process->clocks.count, process->clocks.items[i]);
    if (process->piece)
        json_count(json, "piece", process->piece);
    json_mark(json, "is_pooled", process->is_pooled);
    json_mark(json, "lacks_figures", process->lacks_figures);
    write_figures(writer, process, part);
    json_close(json, '}');
}

static void open_track(Json *json, const Track *track)
{
    open_row(json);
    json_index(json, "process", track->process);
    if (track->id)
        json_count(json, "id", track->id);
    else
        json_null(json, "id");
    json_text(json, "name", track->name);
}

static void write_threads(Json *json, const Profile *profile, bool is_parallel)
{
    AUTO_FREE uint64_t *weights = allocate(profile->tracks.count, sizeof *weights);
    AUTO_FREE uint8_t *activities = is_parallel ? sample_activities(profile) : NULL;
    AUTO_FREE uint64_t *spent = allocate(profile->tracks.count, ACTIVITY_COUNT * sizeof *spent);
    for (size_t i = 0; i < profile->samples.count; i++) {
        const Sample *sample = &profile->samples.items[i];
        if (sample->track == NO_INDEX)
            continue;
        weights[sample->track] += sample_weight(profile, sample);
        if (activities)
            spent[(size_t)sample->track * ACTIVITY_COUNT + activities[i]] +=
                sample_weight(profile, sample);
    }
    open_section(json, "threads", '[');
    for (size_t i = 0; i < profile->tracks.count; i++) {
        if (!profile->tracks.items[i].is_thread)
            continue;
        open_track(json, &profile->tracks.items[i]);
        json_number(json, "total", profile_amount(profile, weights[i]));
        if (activities)
            write_activities(json, profile, &spent[i * ACTIVITY_COUNT]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void write_tracks(const Writer *writer)
{
    Json *json = writer->json;
    CLEANUP(split_free)
    Split split =
        split_make(writer->profile, (SplitOptions){.has_calls = true, .finds_activities = true});
    open_section(json, "processes", '[');
    FOR_EACH (part, &split.parts)
        write_process(writer, part, split.is_parallel);
    json_close(json, ']');
    write_threads(json, writer->profile, split.is_parallel);
    open_section(json, "tracks", '[');
    FOR_EACH (track, &writer->profile->tracks) {
        open_track(json, track);
        json_flag(json, "is_thread", track->is_thread);
        json_index(json, "number", track->number);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_samples_of_track(Json *json, const Profile *profile, const uint32_t *order,
                                   size_t count)
{
    const Sample *first = any_sample(profile, order[0]);
    open_row(json);
    json_index(json, "track", first->track);
    json_index(json, "clock", first->clock);
    COLUMN(json, "locations", json_index, 0, count, any_sample(profile, order[i])->location);
    if (profile->stacks.count)
        COLUMN(json, "stacks", json_index, 0, count, any_sample(profile, order[i])->stack);
    if (first->time != NO_TIME)
        COLUMN(json, "times", json_index, 0, count, any_sample(profile, order[i])->time);
    if (profile->clocks.items[first->clock].sampling == SAMPLED_UNEVENLY)
        COLUMN(json, "counts", json_count, 0, count, any_sample(profile, order[i])->count);
    COLUMN(json, "weights", json_count, 0, count, any_sample(profile, order[i])->weight);
    json_close(json, '}');
}

static void write_samples(Json *json, const Profile *profile)
{
    size_t count = profile->samples.count + profile->other_samples.count;
    AUTO_FREE uint32_t *order = identity_order(count);
    AUTO_FREE uint64_t *keys = reallocate(NULL, count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)any_sample(profile, i)->track << 32 | any_sample(profile, i)->clock;
    sort_by_keys(order, count, keys);
    open_section(json, "series", '[');
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && end - first < LONGEST_COLUMN &&
               keys[order[end]] == keys[order[first]])
            end++;
        write_samples_of_track(json, profile, order + first, end - first);
    }
    json_close(json, ']');
}

static void write_track_calls(Json *json, const Profile *profile)
{
    const TrackCall *items = profile->track_calls.items;
    size_t count = profile->track_calls.count;
    open_section(json, "track_calls", '[');
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && end - first < LONGEST_COLUMN &&
               items[end].track == items[first].track)
            end++;
        open_row(json);
        json_index(json, "track", items[first].track);
        COLUMN(json, "call_sites", json_index, first, end, items[i].call);
        COLUMN(json, "counts", json_count, first, end, items[i].count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_call_costs(Json *json, const Profile *profile)
{
    const CallCost *items = profile->call_costs.items;
    size_t count = profile->call_costs.count;
    open_section(json, "call_costs", '[');
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && end - first < LONGEST_COLUMN &&
               items[end].track == items[first].track && items[end].clock == items[first].clock)
            end++;
        open_row(json);
        json_index(json, "track", items[first].track);
        json_index(json, "clock", items[first].clock);
        COLUMN(json, "call_sites", json_index, first, end, items[i].call);
        COLUMN(json, "weights", json_count, first, end, items[i].weight);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void write_series(const Writer *writer)
{
    write_samples(writer->json, writer->profile);
    write_track_calls(writer->json, writer->profile);
    write_call_costs(writer->json, writer->profile);
}
