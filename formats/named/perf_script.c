/* What "perf script" prints: for each sample a heading, and then its frames from the leaf on. */
#include "formats/named/imports.h"

#include <ctype.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/named/by_name.h"
#include "formats/named/line_memo.h"
#include "formats/profile/perf/naming.h"

#define DIGITS "0123456789"

enum { MOST_EVENTS = 256 };

/* COMMAND [PID/]TID [[CPU]] [TIME:] [PERIOD] EVENT: REST */
typedef struct {
    const char *command, *event;
    char *rest;
    uint64_t process, thread, period; /* The first is 0 if it is not printed. */
    double time;                      /* Negative if it is not. */
} Heading;

typedef struct {
    Reading *reading;
    StringSet events, commands, frame_texts;
    ARRAY(PerfEventName) names;
    ARRAY(Clock) clocks;
    IndexArray known;     /* The location of each frame's text. */
    LineMemo frame_lines; /* The location of each whole line, which saves taking it apart. */
    PairMap processes;
    bool has_times, lacks_times;
    double first_time;
    Slices slices;
    bool is_open; /* There is a sample in hand. */
    Sample sample;
    NamedFrames frames;
    Arena arena;
} Script;

static void script_free(Script *script)
{
    string_set_free(&script->events);
    string_set_free(&script->commands);
    string_set_free(&script->frame_texts);
    ARRAY_FREE(&script->names);
    ARRAY_FREE(&script->clocks);
    ARRAY_FREE(&script->known);
    pair_map_free(&script->processes);
    named_frames_free(&script->frames);
    line_memo_free(&script->frame_lines);
    slices_free(&script->slices);
    arena_free(&script->arena);
}

static char *after_word(char *text)
{
    text += strcspn(text, " \t");
    return text + strspn(text, " \t");
}

static bool is_word_of(const char *word, const char *letters)
{
    return *word && strspn(word, letters) == strcspn(word, " \t");
}

/* Reads from the word that would be the thread's id on. */
static bool parse_fields(char *at, Heading *heading)
{
    *heading = (Heading){.time = -1};
    if (!is_word_of(at, DIGITS "/-") ||
        !(isdigit((unsigned char)*at) || text_starts_with(at, "-1")))
        return false;
    char *end;
    heading->thread = (uint32_t)strtol(at, &end, 10);
    if (*end == '/')
        heading->process = heading->thread, heading->thread = (uint32_t)strtol(end + 1, NULL, 10);
    at = after_word(at);
    at = *at == '[' && is_word_of(at, "[]-" DIGITS) ? after_word(at) : at;
    if (is_word_of(at, DIGITS ".:") && at[strspn(at, DIGITS)] == '.')
        heading->time = strtod(at, NULL), at = after_word(at);
    if (heading->time >= 0 && is_word_of(at, DIGITS))
        heading->period = strtoull(at, NULL, 10), at = after_word(at);
    size_t length = strcspn(at, " \t");
    if (length < 2 || at[length - 1] != ':' || isdigit((unsigned char)*at))
        return false;
    heading->event = at;
    heading->rest = after_word(at);
    at[length - 1] = '\0';
    return true;
}

/* A command may hold spaces and numbers, so each word is tried as the end of it. */
static bool parse_heading(char *line, Heading *heading)
{
    enum { LONGEST_COMMAND = 64 };
    for (char *at = after_word(line); *at && at - line < LONGEST_COMMAND; at = after_word(at)) {
        if (!parse_fields(at, heading))
            continue;
        while (isblank((unsigned char)at[-1]))
            at--;
        *at = '\0';
        heading->command = line;
        return true;
    }
    return false;
}

/* ADDRESS SYMBOL[+0xOFFSET] (MODULE). Returns the symbol and ends it, or returns NULL. */
static char *split_frame(char *text, char **module)
{
    size_t length = strlen(text), depth = 0;
    if (!is_word_of(text, DIGITS "abcdef") || text[length - 1] != ')')
        return NULL;
    char *symbol = after_word(text), *open = text + length - 1;
    while (open > symbol && (depth += (*open == ')') - (*open == '(')))
        open--;
    if (*open != '(')
        return NULL;
    text[length - 1] = '\0';
    *module = open + 1;
    open[open > symbol ? -1 : 0] = '\0';
    char *offset = strrchr(symbol, '+');
    if (offset && text_starts_with(offset, "+0x"))
        *offset = '\0';
    return symbol;
}

static bool add_frame(Script *script, char *text)
{
    Profile *profile = script->reading->profile;
    char *module, *symbol = *text ? split_frame(text, &module) : NULL;
    if (!symbol)
        return false;
    memmove(symbol + strlen(symbol) + 1, module, strlen(module) + 1);
    module = symbol + strlen(symbol) + 1;
    module[-1] = '\n'; /* The two as one key. */
    uint32_t index = string_set_add(&script->frame_texts, symbol);
    module[-1] = '\0';
    if (index == script->known.count) {
        const char *name = *symbol && !text_equal(symbol, "[unknown]") ? symbol : NULL;
        ARRAY_PUSH(
            &script->known,
            named_location(profile,
                           named_function(profile, named_module(profile, module), name, NULL, 0),
                           NULL, 0));
    }
    ARRAY_PUSH(&script->frames.locations, script->known.items[index]);
    return true;
}

static const Clock *clock_for(Script *script, const Heading *heading)
{
    uint32_t index = string_set_add(&script->events, heading->event);
    if (index == script->clocks.count && index < MOST_EVENTS) {
        ARRAY_PUSH(&script->names,
                   (PerfEventName){script->events.strings.items[index], heading->period > 0});
        AUTO_FREE Clock *clocks =
            perf_clocks(script->names.items, script->names.count, &script->arena);
        ARRAY_PUSH(&script->clocks, clocks[index]);
    }
    return index < MOST_EVENTS ? &script->clocks.items[index] : NULL;
}

/* Without process ids, the threads of one name pass for a process. */
static uint32_t track_for(Script *script, const Heading *heading)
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

static uint32_t time_for(Script *script, const Heading *heading)
{
    script->lacks_times |= heading->time < 0;
    if (heading->time < 0)
        return NO_TIME;
    script->first_time = script->has_times ? script->first_time : heading->time;
    script->has_times = true;
    double since = (heading->time - script->first_time) * 1000;
    return since <= 0 ? 0 : since < UINT32_MAX / 2 ? (uint32_t)since : UINT32_MAX / 2;
}

static bool close_sample(Script *script, Error *error)
{
    Profile *profile = script->reading->profile;
    Sample *sample = &script->sample;
    if (!script->is_open)
        return true;
    script->is_open = false;
    if (profile->pools.times || sample->time == NO_TIME || !sample->weight)
        return add_named_sample(profile, &script->frames, *sample, error);
    if (!place_named_sample(profile, &script->frames, sample, error))
        return false;
    slices_add(&script->slices, *sample);
    return true;
}

static bool open_sample(Script *script, const Heading *heading, Error *error)
{
    Profile *profile = script->reading->profile;
    const Clock *clock = clock_for(script, heading);
    if (!clock)
        return FAIL(error, "it has more events than the limit of %d", MOST_EVENTS);
    script->sample = (Sample){.track = track_for(script, heading),
                              .clock = profile_clock(profile, NO_INDEX, *clock),
                              .time = time_for(script, heading),
                              .count = 1,
                              .weight = clock->sampling == SAMPLED_UNEVENLY ? heading->period : 1};
    script->is_open = true;
    script->frames.locations.count = 0;
    add_frame(script, heading->rest);
    return true;
}

static bool read_line(Script *script, TextLine *line, Error *error)
{
    bool is_indented = isblank((unsigned char)*line->text);
    uint32_t *known =
        script->is_open && *line->text == '\t' ? line_memo_slot(&script->frame_lines, line) : NULL;
    if (known && *known != NO_INDEX) {
        ARRAY_PUSH(&script->frames.locations, *known);
        return true;
    }
    char *text = text_line_trimmed(line);
    Heading heading;
    if (!*text || *text == '#')
        return close_sample(script, error);
    bool may_be_frame = script->is_open && is_indented;
    if (!(may_be_frame && !strchr(text, ':')) && parse_heading(text, &heading))
        return close_sample(script, error) && open_sample(script, &heading, error);
    if (may_be_frame && add_frame(script, text)) {
        script->reading->profile->has_stacks = true;
        if (known)
            *known = *ARRAY_LAST(&script->frames.locations);
        return true;
    }
    if (line->is_unended) {
        script->is_open &= !may_be_frame;
        warn_of_cut(script->reading);
    }
    /* Source lines and perf's own warnings come between the frames, and before the samples. */
    return may_be_frame || line->is_unended || !script->events.strings.count ||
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
    return script->is_open && script->reading->profile->has_stacks &&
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
    bool is_cut = last_stack_is_cut(script);
    if (is_cut || stream_is_cut(stream))
        warn_of_cut(script->reading);
    if (!is_cut && !close_sample(script, error))
        return false;
    add_slices(script);
    return true;
}

static bool read_script(Reading *reading, Error *error)
{
    CLEANUP(script_free) Script script = {.reading = reading, .slices.wanted = reading->wanted};
    Profile *profile = reading->profile;
    if (!read_samples(&script, error))
        return false;
    if (script.has_times && script.lacks_times)
        return FAIL(error, "only some of its samples have times, as if two outputs were joined");
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        profile->processes.items[i].time_step = script.has_times ? slices_step(&script.slices) : 0;
        FOR_EACH (clock, &script.clocks)
            profile_clock(profile, i, *clock);
    }
    profile->lacks_stacks = !profile->has_stacks;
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
        char *text = text_line_trimmed(&line), *module;
        Heading heading;
        if (!*text || *text == '#')
            continue;
        tried++;
        bool is_heading = parse_heading(text, &heading);
        text = is_heading ? heading.rest : text;
        has_heading |= is_heading;
        if (has_heading && *text && split_frame(text, &module))
            return true;
    }
    return false;
}

const StreamFormat perf_script_format = {.description = "the output of perf script",
                                         .standing = STANDING_OTHER,
                                         .recognise = recognise,
                                         .read = read_script};
