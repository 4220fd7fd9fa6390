#include "report/html/samples.h"

#include "base/numbers.h"
#include "model/coarse_times.h"
#include "report/html/bounds.h"
#include "report/html/choices.h"

/* The second bounds tracks times slices, which is what the timeline draws. */
enum { MOST_SLICES = 500, MOST_TRACK_SLICES = 2000000 };

/* A site is what a frame shows: a function at some lines or an instruction, a cycle or a gap. */
typedef struct {
    Json *data;
    const PageIndex *index;
    PairMap sites;
    Paths paths;
    TimeSteps slices;
} Writer;

static void writer_free(Writer *writer)
{
    pair_map_free(&writer->sites);
    paths_free(&writer->paths);
}

/* If the site is new, this opens its object for the caller to fill and close. */
static bool open_site(Writer *writer, uint64_t first, uint64_t second, uint32_t *site)
{
    uint32_t *known = pair_map_slot(&writer->sites, first, second);
    bool is_new = *known == NO_INDEX;
    if (is_new) {
        *known = (uint32_t)writer->sites.entries.count - 1;
        json_open(writer->data, NULL, '{');
    }
    *site = *known;
    return is_new;
}

static void open_sites(Writer *writer)
{
    uint32_t gap;
    json_open(writer->data, "sites", '[');
    open_site(writer, NO_INDEX, 0, &gap);
    json_close(writer->data, '}');
}

static uint32_t location_site(Writer *writer, uint32_t at, bool is_leaf)
{
    const Location *location = &writer->index->graph->profile->locations.items[at];
    IndexList chain = lines_of_location(writer->index->lines, at);
    uint32_t site;
    uint32_t instruction = is_leaf ? page_code_find(writer->index->code, location) : NO_INDEX;
    if (!open_site(writer, (uint64_t)instruction << 32 | location->function,
                   chain.count ? location->source : NO_INDEX, &site))
        return site;
    json_index(writer->data, "fn", writer->index->places[location->function]);
    if (instruction != NO_INDEX)
        json_index(writer->data, "instruction", instruction);
    json_open(writer->data, "lines", '[');
    for (size_t i = 0; i < chain.count; i++)
        json_index(writer->data, NULL, chain.items[i]);
    json_close(writer->data, ']');
    json_close(writer->data, '}');
    return site;
}

static uint32_t stack_frame(Writer *writer, const uint32_t *frame_of_stack, Stack stack,
                            bool is_leaf)
{
    return paths_child(&writer->paths, stack.caller == NO_INDEX ? 0 : frame_of_stack[stack.caller],
                       location_site(writer, stack.location, is_leaf));
}

/* Those of every metric. */
static size_t count_samples(const Profile *profile)
{
    return profile->samples.count + profile->other_samples.count;
}

static const Sample *sample_at(const Profile *profile, size_t index)
{
    return index < profile->samples.count
               ? &profile->samples.items[index]
               : &profile->other_samples.items[index - profile->samples.count];
}

/* The least of 1, 2, 5, 10, 20 and so on that is larger. */
static uint64_t round_above(uint64_t number)
{
    uint64_t power = 1;
    while (number >= 5 * power)
        power *= 10;
    return number < power ? power : number < 2 * power ? 2 * power : 5 * power;
}

/* Their edges are whole milliseconds, and no closer than --during accepts, so that any run of
 * them holds just the samples that the option would keep. `end` is where the last one stops. */
static TimeSteps choose_slices(const Profile *profile, uint64_t *end)
{
    uint64_t step = 1, first = UINT64_MAX, last = 0;
    FOR_EACH (process, &profile->processes) {
        if (!process->time_step)
            return (TimeSteps){0};
        step = LARGER(step, process->time_step);
    }
    if (profile->time_grain)
        step = round_up(step, profile->time_grain);
    for (size_t i = 0; i < count_samples(profile); i++) {
        const Sample *sample = sample_at(profile, i);
        if (sample->track == NO_INDEX || sample->time == NO_TIME)
            return (TimeSteps){0};
        uint64_t time = (uint64_t)sample_milliseconds(profile, sample);
        first = SMALLER(first, time);
        last = LARGER(last, time);
    }
    if (first > last)
        return (TimeSteps){0};
    /* Of a run that was cut already, the page must not offer what lies outside. */
    bool is_cut = profile->selection && strstr(profile->selection, "--during=");
    first = is_cut ? first : 0;
    uint64_t most = SMALLER(MOST_SLICES, MOST_TRACK_SLICES / profile->tracks.count + 1);
    *end = is_cut ? last + 1 : UINT64_MAX;
    step *= round_above((last - first) / step / most);
    uint64_t lead = 0;
    if (profile->time_grain && (is_cut || !find_grain_lead(profile, &lead)))
        return (TimeSteps){0};
    return (TimeSteps){(int64_t)first - (int64_t)lead, step,
                       (uint32_t)((last - first + lead) / step + 1)};
}

/* Returns, by clock, the largest weight of which all its samples' are multiples. */
static uint64_t *common_weights(const Profile *profile)
{
    uint64_t *divisors = allocate(profile->clocks.count, sizeof *divisors);
    for (size_t i = 0; i < count_samples(profile); i++) {
        uint64_t *divisor = &divisors[sample_at(profile, i)->clock];
        for (uint64_t other = sample_at(profile, i)->weight; other;) {
            uint64_t rest = *divisor % other;
            *divisor = other;
            other = rest;
        }
    }
    return divisors;
}

static void gather_samples(Writer *writer, const uint64_t *divisors)
{
    const Graph *graph = writer->index->graph;
    const Profile *profile = graph->profile;
    const TimeSteps *slices = &writer->slices;
    AUTO_FREE uint32_t *frame_of_stack = allocate(profile->stacks.count, sizeof *frame_of_stack);
    for (size_t i = 0; i < profile->stacks.count; i++)
        frame_of_stack[i] = stack_frame(writer, frame_of_stack, profile->stacks.items[i], false);
    for (size_t i = 0; i < count_samples(profile); i++) {
        const Sample *sample = sample_at(profile, i);
        if (!sample->weight ||
            !graph->nodes.items[function_at(profile, sample->location)].is_in_flat)
            continue;
        uint64_t weight = sample->weight / divisors[sample->clock];
        PathCell cell = {.frame = stack_frame(writer, frame_of_stack,
                                              (Stack){sample->location, sample->stack}, true),
                         .kind = sample->clock,
                         .track = sample->track == NO_INDEX ? 0 : sample->track,
                         .weight = (double)weight,
                         .count = sample->count};
        if (slices->count)
            cell.slice = (uint32_t)((uint64_t)((int64_t)sample_milliseconds(profile, sample) -
                                               slices->start) /
                                    slices->step);
        paths_add(&writer->paths, cell);
    }
}

static void add_slices(Json *data, const TimeSteps *slices, uint64_t end)
{
    json_open(data, "slices", '{');
    json_number(data, "start", (double)slices->start);
    json_count(data, "step", slices->step);
    json_count(data, "count", slices->count);
    json_count(data, "end", SMALLER(end, (uint64_t)slices->start + slices->count * slices->step));
    json_close(data, '}');
}

void data_samples(Json *data, const PageIndex *index)
{
    const Profile *profile = index->graph->profile;
    uint64_t end = 0;
    CLEANUP(writer_free) Writer writer = {data, index, .slices = choose_slices(profile, &end)};
    AUTO_FREE uint64_t *divisors = common_weights(profile);
    open_sites(&writer);
    gather_samples(&writer, divisors);
    json_close(data, ']');
    bool had_times = writer.slices.count > 1 || profile->time_grain;
    data_paths(data, &writer.paths, &writer.slices);
    json_mark(data, "lostTimes", had_times && writer.slices.count <= 1);
    if (writer.slices.count > 1)
        add_slices(data, &writer.slices, end);
    data_choices(data, profile, divisors);
}

static uint32_t estimated_site(Writer *writer, const FlameFrame *frame)
{
    uint32_t site = PATH_GAP;
    if (frame->kind == FRAME_GAP || !open_site(writer, frame->node, frame->is_split, &site))
        return site;
    if (frame->kind == FRAME_CYCLE)
        json_index(writer->data, "cycle", page_cycle(writer->index->graph, frame->node));
    else
        json_index(writer->data, "fn", writer->index->places[frame->node]);
    json_mark(writer->data, "isSplit", frame->is_split);
    json_close(writer->data, '}');
    return site;
}

void data_estimate(Json *data, const PageIndex *index, const Flame *flame)
{
    CLEANUP(writer_free) Writer writer = {.data = data, .index = index};
    AUTO_FREE uint32_t *copies = allocate(flame->frames.count, sizeof *copies);
    open_sites(&writer);
    for (size_t i = 1; i < flame->frames.count; i++) {
        const FlameFrame *frame = &flame->frames.items[i];
        copies[i] =
            paths_child(&writer.paths, copies[frame->parent], estimated_site(&writer, frame));
        if (frame->self > 0)
            paths_add(&writer.paths,
                      (PathCell){copies[i], .weight = graph_time(index->graph, frame->self)});
    }
    json_close(data, ']');
    data_paths(data, &writer.paths, &writer.slices);
    data_no_choices(data, index->graph->profile);
}
