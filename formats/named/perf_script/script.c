/* What "perf script" prints: for each sample a heading, and then its frames from the leaf on. */
#include "formats/named/imports.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/numbers.h"
#include "base/output.h"
#include "base/text.h"
#include "formats/named/by_name.h"
#include "formats/named/line_memo.h"
#include "formats/named/perf_script/lines.h"
#include "formats/profile/perf/naming.h"

enum { MOST_EVENTS = 256, USUAL_DEEPEST_CHAIN = 127 };

/* perf ends a stack with this where it could not unwind the next frame. */
#define NO_CALLER UINT64_MAX

typedef struct {
    uint32_t clock;
    bool has_stacks, has_bare_frames;
} Event;

/* What is known of the sample in hand, beside its frames. */
typedef struct {
    bool is_open, ends_early;
    Sample sample;
    uint32_t event;
    uint32_t own_location; /* That on its heading's line, or NO_INDEX. */
    size_t inlined_count;
} OpenSample;

typedef struct {
    Reading *reading;
    StringSet event_texts, commands, frame_texts, inlined_names;
    ARRAY(PerfEventName) names;
    ARRAY(Event) events;
    IndexArray known;     /* The location of each frame's text. */
    LineMemo frame_lines; /* The location of each whole line, which saves taking it apart. */
    PairMap processes;
    bool has_times, lacks_times;
    double first_time;
    Slices slices;
    OpenSample open;
    NamedFrames frames;
    IndexArray inlined; /* Names that wait for the frame at their address to give their module. */
    uint64_t inlined_address;
    uint64_t sample_count, partial_count;
    Output key;
    Arena arena;
} Script;

static void script_free(Script *script)
{
    string_set_free(&script->event_texts);
    string_set_free(&script->commands);
    string_set_free(&script->frame_texts);
    string_set_free(&script->inlined_names);
    ARRAY_FREE(&script->names);
    ARRAY_FREE(&script->events);
    ARRAY_FREE(&script->known);
    ARRAY_FREE(&script->inlined);
    pair_map_free(&script->processes);
    named_frames_free(&script->frames);
    line_memo_free(&script->frame_lines);
    slices_free(&script->slices);
    output_free(&script->key);
    arena_free(&script->arena);
}

/* `module` is NULL if unknown. */
static uint32_t location_of(Script *script, const char *symbol, const char *module)
{
    Profile *profile = script->reading->profile;
    module = module ? module : "[unknown]";
    script->key.length = 0;
    put_text(&script->key, symbol);
    put_text(&script->key, "\n");
    put_text(&script->key, module);
    uint32_t index = string_set_add(&script->frame_texts, output_text(&script->key));
    if (index == script->known.count) {
        const char *name = *symbol && !text_equal(symbol, "[unknown]") ? symbol : NULL;
        uint32_t function = named_function(profile, named_module(profile, module), name, NULL, 0);
        ARRAY_PUSH(&script->known, named_location(profile, function, NULL, 0));
    }
    return script->known.items[index];
}

static void add_inlined_frames(Script *script, const char *module)
{
    FOR_EACH (name, &script->inlined)
        ARRAY_PUSH(&script->frames.locations,
                   location_of(script, script->inlined_names.strings.items[*name], module));
    /* With no frame of its own, the outermost of them is the function that was called. */
    script->open.inlined_count += script->inlined.count - (script->inlined.count && !module);
    script->inlined.count = 0;
}

/* Returns its location if the same line always stands for just that, and otherwise NO_INDEX. */
static uint32_t add_frame(Script *script, const ScriptFrame *frame)
{
    IndexArray *locations = &script->frames.locations;
    if (frame->address != script->inlined_address)
        add_inlined_frames(script, NULL);
    if (!frame->module) {
        ARRAY_PUSH(&script->inlined, string_set_add(&script->inlined_names, frame->symbol));
        script->inlined_address = frame->address;
        return NO_INDEX;
    }
    add_inlined_frames(script, frame->module);
    if (frame->address == NO_CALLER && locations->count) {
        script->open.ends_early = true;
        return NO_INDEX;
    }
    ARRAY_PUSH(locations, location_of(script, frame->symbol, frame->module));
    return *ARRAY_LAST(locations);
}

/* A metric's name depends on the other events, so it has the event's own until all are known. */
static uint32_t event_of(Script *script, const ScriptHeading *heading)
{
    uint32_t index = string_set_add(&script->event_texts, heading->event);
    if (index == script->events.count && index < MOST_EVENTS) {
        PerfEventName name = {script->event_texts.strings.items[index], heading->period > 0};
        AUTO_FREE Clock *clock = perf_clocks(&name, 1, &script->arena);
        clock->metric = perf_event_on_any_core(name.name, &script->arena);
        ARRAY_PUSH(&script->names, name);
        ARRAY_PUSH(&script->events,
                   (Event){.clock = profile_clock(script->reading->profile, NO_INDEX, *clock)});
    }
    return index;
}

/* Without process ids, the threads of one name pass for a process. */
static uint32_t track_for(Script *script, const ScriptHeading *heading)
{
    Profile *profile = script->reading->profile;
    uint32_t *process =
        pair_map_slot(&script->processes, heading->process,
                      heading->process ? 0 : string_set_add(&script->commands, heading->command));
    if (*process == NO_INDEX)
        *process = profile_add_process(
            profile, (Process){.command = heading->command, .id = (uint32_t)heading->process});
    else if (heading->thread == heading->process)
        profile->processes.items[*process].command = profile_text(profile, heading->command);
    return profile_track(profile, (Track){.process = *process,
                                          .is_thread = true,
                                          .id = heading->thread,
                                          .name = heading->command});
}

static uint32_t time_for(Script *script, const ScriptHeading *heading)
{
    script->lacks_times |= heading->time < 0;
    if (heading->time < 0)
        return NO_TIME;
    script->first_time = script->has_times ? script->first_time : heading->time;
    script->has_times = true;
    double since = (heading->time - script->first_time) * 1000;
    return since <= 0 ? 0 : since < UINT32_MAX / 2 ? (uint32_t)since : UINT32_MAX / 2;
}

static bool is_at_a_root(const Script *script)
{
    const Profile *profile = script->reading->profile;
    uint32_t outermost = function_at(profile, *ARRAY_LAST(&script->frames.locations));
    const char *symbol = profile->functions.items[outermost].symbol;
    return text_equal(symbol, "_start") || text_ends_with(symbol, "clone") ||
           text_ends_with(symbol, "clone3");
}

/* Beside a stack, what is on the heading's line is the address of the data. */
static void complete_frames(Script *script)
{
    const OpenSample *open = &script->open;
    IndexArray *locations = &script->frames.locations;
    Event *event = &script->events.items[open->event];
    add_inlined_frames(script, NULL);
    script->sample_count++;
    script->partial_count += locations->count - open->inlined_count == USUAL_DEEPEST_CHAIN ||
                             (open->ends_early && !is_at_a_root(script));
    if (locations->count) {
        event->has_stacks = true;
    } else if (open->own_location != NO_INDEX) {
        event->has_bare_frames = true;
        ARRAY_PUSH(locations, open->own_location);
    }
}

static bool close_sample(Script *script, Error *error)
{
    Profile *profile = script->reading->profile;
    Sample *sample = &script->open.sample;
    if (!script->open.is_open)
        return true;
    script->open.is_open = false;
    complete_frames(script);
    if (profile->pools.times || sample->time == NO_TIME || !sample->weight)
        return add_named_sample(profile, &script->frames, *sample, error);
    if (!place_named_sample(profile, &script->frames, sample, error))
        return false;
    slices_add(&script->slices, *sample);
    return true;
}

static bool open_sample(Script *script, const ScriptHeading *heading, Error *error)
{
    uint32_t event = event_of(script, heading);
    if (event >= MOST_EVENTS)
        return FAIL(error, "it has more events than the limit of %d", MOST_EVENTS);
    ScriptFrame own;
    bool has_own = script_parse_own_frame(heading, &own);
    script->open = (OpenSample){
        .is_open = true,
        .sample = {.track = track_for(script, heading),
                   .clock = script->events.items[event].clock,
                   .time = time_for(script, heading),
                   .count = 1,
                   .weight = script->names.items[event].has_periods ? heading->period : 1},
        .event = event,
        .own_location = has_own ? location_of(script, own.symbol, own.module) : NO_INDEX};
    script->frames.locations.count = script->inlined.count = 0;
    return true;
}

static bool read_line(Script *script, TextLine *line, Error *error)
{
    bool may_be_frame = script->open.is_open && isblank((unsigned char)*line->text);
    uint32_t *known = may_be_frame && *line->text == '\t' && !script->inlined.count
                          ? line_memo_slot(&script->frame_lines, line)
                          : NULL;
    if (known && *known != NO_INDEX) {
        ARRAY_PUSH(&script->frames.locations, *known);
        return true;
    }
    char *text = text_line_trimmed(line);
    ScriptHeading heading;
    ScriptFrame frame;
    if (!*text || *text == '#')
        return close_sample(script, error);
    if (!(may_be_frame && !strchr(text, ':')) && script_parse_heading(text, &heading))
        return close_sample(script, error) && open_sample(script, &heading, error);
    if (may_be_frame && script_parse_frame(text, &frame)) {
        script->reading->profile->has_stacks = true;
        uint32_t location = add_frame(script, &frame);
        if (known)
            *known = location;
        return true;
    }
    if (line->is_unended) {
        script->open.is_open &= !may_be_frame;
        warn_of_cut(script->reading);
    }
    /* Source lines and perf's own warnings come between the frames, and before the samples. */
    return may_be_frame || line->is_unended || !script->events.count ||
           FAIL(error, "line %zu is neither a sample's heading nor a frame",
                script->reading->stream->line_number);
}

/* Whether earlier stacks have gone on outwards from there, and none has ended there. */
static bool always_has_caller(const Script *script, uint32_t location)
{
    const Profile *profile = script->reading->profile;
    bool has_caller = false, is_root = false;
    FOR_EACH (stack, &profile->stacks)
        if (stack->location == location)
            *(stack->caller == NO_INDEX ? &is_root : &has_caller) = true;
    FOR_EACH (sample, &profile->samples)
        if (sample->location == location)
            *(sample->stack == NO_INDEX ? &is_root : &has_caller) = true;
    return has_caller && !is_root;
}

/* perf ends each stack with a blank line, but editors and shells drop the last one. */
static bool last_stack_is_cut(const Script *script)
{
    const IndexArray *frames = &script->frames.locations;
    return script->open.is_open && script->reading->profile->has_stacks &&
           (stream_is_cut(script->reading->stream) || !frames->count ||
            always_has_caller(script, *ARRAY_LAST(frames)));
}

static void add_slices(Script *script)
{
    AUTO_ARRAY SampleArray sums = slices_take(&script->slices);
    FOR_EACH (sum, &sums)
        profile_add_sample(script->reading->profile, *sum);
}

static bool read_samples(Script *script, Error *error)
{
    Stream *stream = script->reading->stream;
    stream->allows_cut = true;
    for (TextLine line; stream_line(stream, &line);)
        if (!read_line(script, &line, error))
            return false;
    add_slices(script);
    add_inlined_frames(script, NULL);
    bool is_cut = last_stack_is_cut(script);
    if (is_cut || stream_is_cut(stream))
        warn_of_cut(script->reading);
    if (!is_cut && !close_sample(script, error))
        return false;
    add_slices(script);
    return true;
}

static void complete_clocks(Script *script)
{
    Profile *profile = script->reading->profile;
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        profile->processes.items[i].time_step =
            script->has_times ? slices_step(&script->slices) : 0;
        FOR_EACH (event, &script->events)
            profile_clock(profile, i, profile->clocks.items[event->clock]);
    }
    AUTO_FREE Clock *named = perf_clocks(script->names.items, script->names.count, &script->arena);
    for (size_t i = 0; i < script->events.count; i++)
        profile->clocks.items[script->events.items[i].clock].metric =
            profile_text(profile, named[i].metric);
    profile_drop_index(profile);
}

static void check_stacks(const Script *script)
{
    Reading *reading = script->reading;
    reading->profile->lacks_stacks = !reading->profile->has_stacks;
    for (size_t i = 0; i < script->events.count && !reading->profile->lacks_stacks; i++) {
        if (script->events.items[i].has_bare_frames && !script->events.items[i].has_stacks) {
            reading->profile->lacks_stacks = true;
            perf_warn_of_bare_event(reading->diagnostics, reading->path,
                                    script->names.items[i].name);
        }
    }
    if (script->partial_count > script->sample_count / 20)
        diagnose(reading->diagnostics, DIAG_PARTIAL_STACKS,
                 "%s: %" PRIu64 " of %" PRIu64
                 " stacks end early or at perf's limit of depth, so outer callers show too little; "
                 "raise kernel.perf_event_max_stack, or record with --call-graph dwarf,65528",
                 reading->path, script->partial_count, script->sample_count);
}

static bool read_script(Reading *reading, Error *error)
{
    CLEANUP(script_free) Script script = {.reading = reading, .slices.wanted = reading->wanted};
    if (!read_samples(&script, error))
        return false;
    if (script.has_times && script.lacks_times)
        return FAIL(error, "only some of its samples have times, as if two outputs were joined");
    complete_clocks(&script);
    check_stacks(&script);
    return true;
}

static bool recognise(Bytes head)
{
    enum { LINES_TRIED = 12 };
    CLEANUP(stream_close) Stream stream;
    stream_over_text(&stream, head);
    bool has_heading = false;
    size_t tried = 0;
    for (TextLine line; tried < LINES_TRIED && stream_line(&stream, &line);) {
        char *text = text_line_trimmed(&line);
        ScriptHeading heading;
        if (!*text || *text == '#')
            continue;
        tried++;
        bool is_heading = script_parse_heading(text, &heading);
        has_heading |= is_heading;
        if (has_heading && script_parse_frame(is_heading ? heading.rest : text, &(ScriptFrame){0}))
            return true;
    }
    return false;
}

const StreamFormat perf_script_format = {.description = "the output of perf script",
                                         .standing = STANDING_OTHER,
                                         .recognise = recognise,
                                         .read = read_script};
