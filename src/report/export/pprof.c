/* --format=pprof: the samples with their real stacks, or else with those of the estimated tree. */
#include "report/export/exports.h"

#include "report/export/parts.h"
#include "report/export/pprof_encoder.h"

/* Up to this many pairs, each of a function's frames gets its share of each of its samples. */
enum { MOST_PAIRS = 4096 };

typedef struct {
    const Graph *graph;
    PprofEncoder encoder;
    Rounder rounder;
    IndexArray stack;
    Flame flame;
    uint32_t *caller_ids; /* By frame: the location that its parent calls it from. */
} Writer;

static void add_sample(Writer *writer, double ticks, const PprofLabel *labels, size_t label_count)
{
    double scale = counts_seconds(writer->graph->profile) ? 1e9 : 1;
    uint64_t value = round_carrying(&writer->rounder, graph_time(writer->graph, ticks * scale));
    if (value)
        pprof_add_sample(&writer->encoder, &writer->stack, value, labels, label_count);
}

static void start_stack(Writer *writer, const Sample *sample)
{
    writer->stack.count = 0;
    ARRAY_PUSH(&writer->stack, pprof_location(&writer->encoder, sample->location));
}

static void add_measured_samples(Writer *writer)
{
    const Profile *profile = writer->graph->profile;
    const Stack *stacks = profile->stacks.items;
    FOR_EACH (sample, &profile->samples) {
        start_stack(writer, sample);
        for (uint32_t at = sample->stack; at != NO_INDEX; at = stacks[at].caller)
            ARRAY_PUSH(&writer->stack, pprof_location(&writer->encoder, stacks[at].location));
        add_sample(writer, graph_sample_ticks(writer->graph, sample), NULL, 0);
    }
}

/* A caller's frame is at the call if there is only one, and otherwise at its first line. */
static uint32_t *locate_callers(Writer *writer)
{
    const uint32_t several = NO_INDEX - 1;
    const Profile *profile = writer->graph->profile;
    CLEANUP(pair_map_free) PairMap sites = {0};
    FOR_EACH (call, &profile->calls) {
        uint32_t *site =
            pair_map_slot(&sites, profile->locations.items[call->site].function, call->callee);
        *site = *site == NO_INDEX ? call->site : several;
    }
    uint32_t *ids = allocate(writer->flame.frames.count, sizeof *ids);
    for (size_t i = 1; i < writer->flame.frames.count; i++) {
        const FlameFrame *frame = &writer->flame.frames.items[i];
        const FlameFrame *parent = &writer->flame.frames.items[frame->parent];
        uint32_t site = pair_map_get(&sites, parent->node, frame->node);
        if (parent->kind != FRAME_FUNCTION)
            ids[i] = pprof_invented_location(&writer->encoder,
                                             frame->parent ? frame_name(writer->graph, parent)
                                                           : ESTIMATE_FRAME);
        else if (site < several)
            ids[i] = pprof_location(&writer->encoder, site);
        else
            ids[i] = pprof_function_location(&writer->encoder, parent->node);
    }
    return ids;
}

static void add_estimated_sample(Writer *writer, const Sample *sample, uint32_t frame, double ticks)
{
    static const PprofLabel labels[] = {{"stacks", "estimated"}, {"split", "by call count"}};
    bool is_split = false;
    start_stack(writer, sample);
    for (; frame; frame = writer->flame.frames.items[frame].parent) {
        ARRAY_PUSH(&writer->stack, writer->caller_ids[frame]);
        is_split |= writer->flame.frames.items[frame].is_split;
    }
    add_sample(writer, ticks, labels, is_split ? 2 : 1);
}

/* Pairs one function's samples with its frames, so that both keep their sums. */
static void pair_up(Writer *writer, const Sample *samples, size_t sample_count, IndexList frames)
{
    const FlameFrame *tree = writer->flame.frames.items;
    double self = writer->graph->nodes.items[tree[frames.items[0]].node].self;
    size_t next = 0;
    double room = tree[frames.items[0]].self;
    for (const Sample *sample = samples; sample < samples + sample_count; sample++) {
        double ticks = graph_sample_ticks(writer->graph, sample);
        if (sample_count <= MOST_PAIRS / frames.count) {
            for (size_t i = 0; i < frames.count; i++)
                add_estimated_sample(writer, sample, frames.items[i],
                                     ticks * tree[frames.items[i]].self / self);
            continue;
        }
        while (ticks > room && next + 1 < frames.count) {
            add_estimated_sample(writer, sample, frames.items[next], room);
            ticks -= room;
            room = tree[frames.items[++next]].self;
        }
        add_estimated_sample(writer, sample, frames.items[next], ticks);
        room -= ticks;
    }
}

/* Samples and frames are both in order of function. */
static void add_estimated_samples(Writer *writer)
{
    const Profile *profile = writer->graph->profile;
    flame_build(&writer->flame, writer->graph, USUAL_FLAME_LIMITS);
    writer->caller_ids = locate_callers(writer);
    AUTO_ARRAY IndexArray frames = frames_with_self_time(&writer->flame);
    const Sample *samples = profile->samples.items;
    const Location *locations = profile->locations.items;
    for (size_t start = 0, end = 0, frame = 0; start < profile->samples.count; start = end) {
        uint32_t function = locations[samples[start].location].function;
        while (end < profile->samples.count &&
               locations[samples[end].location].function == function)
            end++;
        size_t first = frame;
        while (frame < frames.count &&
               writer->flame.frames.items[frames.items[frame]].node == function)
            frame++;
        if (frame > first)
            pair_up(writer, samples + start, end - start,
                    (IndexList){frames.items + first, frame - first});
    }
}

static void writer_free(Writer *writer)
{
    pprof_encoder_free(&writer->encoder);
    ARRAY_FREE(&writer->stack);
    flame_free(&writer->flame);
    free(writer->caller_ids);
}

bool pprof_write(const Report *report, Output *out, Error *error)
{
    CLEANUP(writer_free) Writer writer = {.graph = report->graph};
    pprof_start(&writer.encoder, report);
    if (report->graph->has_stacks) {
        add_measured_samples(&writer);
    } else {
        pprof_add_comment(&writer.encoder, "Stacks are estimated from call counts. Flat time is "
                                           "measured; its division among callers is not.");
        add_estimated_samples(&writer);
    }
    FOR_EACH (diagnostic, report->diagnostics)
        pprof_add_comment(&writer.encoder, diagnostic->message);
    return pprof_finish(&writer.encoder, out, error);
}
