/* pprof's profile.proto. Its tables may follow its samples, so it is read twice. */
#include "formats/named/imports.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/named/pprof/tables.h"

enum { TYPE_NAME = 1, TYPE_UNIT, TYPE_FIELDS };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER, LABEL_FIELDS };
enum { MOST_TYPES = 256, MOST_FRAMES_PER_BYTE = 64 };

typedef struct {
    PprofTables tables;
    ARRAY(Bytes) types;
    NumberArray comments, locations, values;
    uint64_t default_type, duration;
    IndexArray clocks;
    NamedFrames frames;
    uint32_t count_type; /* The type that counts the samples of CPU time, or NO_INDEX. */
    uint64_t frames_left;
    bool is_cut;
} Pprof;

static void pprof_free(Pprof *pprof)
{
    pprof_tables_free(&pprof->tables);
    ARRAY_FREE(&pprof->types);
    ARRAY_FREE(&pprof->comments);
    ARRAY_FREE(&pprof->locations);
    ARRAY_FREE(&pprof->values);
    ARRAY_FREE(&pprof->clocks);
    named_frames_free(&pprof->frames);
}

static bool has_names_of_types(const Pprof *pprof)
{
    FOR_EACH (type, &pprof->types) {
        uint64_t values[TYPE_FIELDS];
        take_scalars(*type, values, TYPE_FIELDS);
        if (LARGER(values[TYPE_NAME], values[TYPE_UNIT]) >= pprof->tables.strings.count)
            return false;
    }
    return pprof->tables.strings.count;
}

static bool read_tables(Pprof *pprof, Bytes bytes, Error *error)
{
    Cursor cursor = open_message(bytes);
    for (Field field; next_field(&cursor, &field);) {
        pprof_tables_add(&pprof->tables, field);
        if (field.number == PPROF_SAMPLE_TYPE)
            ARRAY_PUSH(&pprof->types, field.bytes);
        else if (field.number == PPROF_COMMENT)
            take_numbers(field, &pprof->comments);
        else if (field.number == PPROF_DEFAULT_TYPE || field.number == PPROF_DURATION)
            *(field.number == PPROF_DURATION ? &pprof->duration : &pprof->default_type) =
                field.value;
    }
    pprof->is_cut = cursor.failed || stream_is_cut(pprof->tables.reading->stream);
    if (!has_names_of_types(pprof))
        return FAIL(error, "it is cut short or damaged before its table of names, without which "
                           "not even its unit is known; copy it again");
    FOR_EACH (comment, &pprof->comments) {
        pprof->tables.keeps_inlining |=
            text_starts_with(pprof_string(&pprof->tables, *comment), "creator: anyprof");
        notice_mismatch_mark(pprof->tables.reading, pprof_string(&pprof->tables, *comment));
    }
    return (pprof->types.count && pprof->types.count <= MOST_TYPES) ||
           FAIL(error, "it has no sample types, or more than the limit of %d", MOST_TYPES);
}

static Clock clock_of(const Pprof *pprof, Bytes type)
{
    static const char *const units[] = {"seconds", "milliseconds", "microseconds", "nanoseconds"};
    uint64_t values[TYPE_FIELDS];
    take_scalars(type, values, TYPE_FIELDS);
    const char *name = pprof_string(&pprof->tables, values[TYPE_NAME]),
               *unit = pprof_string(&pprof->tables, values[TYPE_UNIT]);
    name = *name ? name : "value";
    Clock clock =
        event_clock(name, text_equal(name, "samples") ? SAMPLED_AT_RATE : SAMPLED_SOMEHOW);
    clock.unit = *unit && !text_equal(unit, "count") ? unit : name;
    for (size_t i = 0, rate = 1; i < LENGTH_OF(units); i++, rate *= 1000)
        if (text_equal(unit, units[i]))
            clock = (Clock){name, UNIT_SECONDS, SAMPLED_SOMEHOW, (double)rate, 1, 0, 0};
    return clock;
}

static void add_clocks(Pprof *pprof, uint32_t process)
{
    Profile *profile = pprof->tables.reading->profile;
    pprof->count_type = NO_INDEX;
    for (uint32_t i = 0; i < pprof->types.count; i++)
        if (clock_of(pprof, pprof->types.items[i]).sampling == SAMPLED_AT_RATE)
            pprof->count_type = i;
    FOR_EACH (type, &pprof->types) {
        Clock clock = clock_of(pprof, *type);
        if (pprof->count_type != NO_INDEX && text_equal(clock.unit, UNIT_SECONDS))
            clock.sampling = SAMPLED_UNEVENLY;
        FOR_EACH (known, &profile->clocks)
            if (text_equal(known->metric, clock.metric))
                clock.metric = arena_format(&pprof->tables.arena, "%s#%zu", clock.metric,
                                            pprof->clocks.count + 1);
        ARRAY_PUSH(&pprof->clocks, profile_clock(profile, process, clock));
    }
    const char *chosen = pprof_string(&pprof->tables, pprof->default_type);
    profile->default_metric = *chosen ? profile_text(profile, chosen)
                                      : profile->clocks.items[*ARRAY_LAST(&pprof->clocks)].metric;
}

static void take_label(const Pprof *pprof, Bytes label, Track *track)
{
    static const char *const names[] = {"thread", "thread name", "thread_name", "thread_comm",
                                        NULL};
    static const char *const ids[] = {"tid", "thread id", "thread_id", NULL};
    uint64_t values[LABEL_FIELDS];
    take_scalars(label, values, LABEL_FIELDS);
    const char *key = pprof_string(&pprof->tables, values[LABEL_KEY]),
               *text = pprof_string(&pprof->tables, values[LABEL_TEXT]);
    if (text_is_one_of(key, names) && *text)
        track->name = text;
    else if (text_is_one_of(key, names) || text_is_one_of(key, ids))
        track->id = *text ? strtoull(text, NULL, 10) : values[LABEL_NUMBER];
    track->is_thread = track->name || track->id;
}

static const char *symbol_of(const Pprof *pprof, size_t frame)
{
    const Profile *profile = pprof->tables.reading->profile;
    return profile->functions.items[function_at(profile, pprof->frames.locations.items[frame])]
        .symbol;
}

/* Some writers put a file and line before the name. */
static bool begins_with_path(const char *symbol, const char *path)
{
    enum { LONGEST_BEGINNING = 256 };
    return memmem(symbol, strnlen(symbol, LONGEST_BEGINNING), path, strlen(path));
}

static bool is_of_handler(const char *symbol)
{
    static const char *const parts[] = {"<pprof::", "perf_signal_handler", "sigtramp",
                                        "__restore_rt"};
    for (size_t i = 0; i < LENGTH_OF(parts); i++)
        if (begins_with_path(symbol, parts[i]))
            return true;
    return false;
}

/* pprof-rs leaves its own signal handler on every stack, and our export marks an estimate. */
static void trim_frames(Pprof *pprof)
{
    enum { HANDLER_DEPTH = 8 };
    Profile *profile = pprof->tables.reading->profile;
    IndexArray *frames = &pprof->frames.locations;
    size_t own = 0;
    bool is_unwinding =
        frames->count && begins_with_path(symbol_of(pprof, 0), "backtrace::backtrace::");
    for (size_t i = 0; is_unwinding && i < frames->count && i < HANDLER_DEPTH; i++)
        if (is_of_handler(symbol_of(pprof, i)))
            own = i + 1;
    if (own)
        memmove(frames->items, frames->items + own, (frames->count -= own) * sizeof *frames->items);
    bool is_estimate =
        frames->count && text_equal(symbol_of(pprof, frames->count - 1), ESTIMATE_FRAME);
    *(is_estimate ? &profile->lacks_stacks : &profile->has_stacks) = true;
    frames->count = is_estimate ? 1 : frames->count;
}

static bool read_fields(Pprof *pprof, Bytes message, Track *track)
{
    Cursor cursor = open_message(message);
    pprof->locations.count = pprof->values.count = pprof->frames.locations.count = 0;
    for (Field field; next_field(&cursor, &field);) {
        if (field.number == SAMPLE_LABEL)
            take_label(pprof, field.bytes, track);
        else if (field.number < SAMPLE_LABEL)
            cursor.failed |= !take_numbers(
                field, field.number == SAMPLE_VALUES ? &pprof->values : &pprof->locations);
    }
    return !cursor.failed && pprof->values.count == pprof->types.count;
}

static bool read_sample(Pprof *pprof, Bytes message, Error *error)
{
    Profile *profile = pprof->tables.reading->profile;
    Track track = {0};
    if (!read_fields(pprof, message, &track))
        return FAIL(error, "a sample is damaged");
    if (!pprof_frames(&pprof->tables, &pprof->locations, &pprof->frames.locations))
        return pprof->is_cut || FAIL(error, "a sample refers to a location that is not there");
    if (pprof->frames.locations.count > pprof->frames_left)
        return FAIL(error, "its stacks have more frames than the limit of %d for each of its bytes",
                    MOST_FRAMES_PER_BYTE);
    pprof->frames_left -= pprof->frames.locations.count;
    trim_frames(pprof);
    const uint64_t *values = pprof->values.items;
    Sample sample = {.track = profile_track(profile, track),
                     .time = NO_TIME,
                     .count = pprof->count_type == NO_INDEX
                                  ? 0
                                  : (uint32_t)SMALLER(values[pprof->count_type], UINT32_MAX)};
    for (size_t i = 0; i < pprof->values.count; i++) {
        if (values[i] > INT64_MAX)
            return FAIL(error, "it has negative values, as the difference of two profiles does; "
                               "give both to 'anyprof diff'");
        sample.clock = pprof->clocks.items[i];
        sample.weight = values[i];
        if (sample.weight && !add_named_sample(profile, &pprof->frames, sample, error))
            return false;
    }
    return true;
}

/* Go labels only what the program asks it to, and never its own collector. */
static void name_unlabelled_samples(Profile *profile)
{
    bool has_threads = false;
    FOR_EACH (track, &profile->tracks)
        has_threads |= track->is_thread;
    FOR_EACH (track, &profile->tracks)
        if (has_threads && !track->is_thread)
            *track = (Track){.process = track->process,
                             .is_thread = true,
                             .name = profile_text(profile, "<no label>")};
}

static bool read_pprof(Reading *reading, Error *error)
{
    CLEANUP(file_close) File file = {0};
    CLEANUP(pprof_free) Pprof pprof = {.tables.reading = reading};
    reading->stream->allows_cut = true;
    if (!stream_load(reading->stream, &file, error) || !read_tables(&pprof, file.bytes, error))
        return false;
    pprof.frames_left = MOST_FRAMES_PER_BYTE * (uint64_t)file.bytes.size;
    add_clocks(&pprof, profile_add_process(
                           reading->profile,
                           (Process){.elapsed = pprof.duration <= INT64_MAX ? pprof.duration : 0}));
    Cursor cursor = open_message(file.bytes);
    for (Field field; next_field(&cursor, &field);)
        if (field.number == PPROF_SAMPLE && !read_sample(&pprof, field.bytes, error))
            return false;
    name_unlabelled_samples(reading->profile);
    if (pprof.is_cut || pprof.tables.lacks_parts)
        diagnose(reading->diagnostics, DIAG_TRUNCATED,
                 "%s: cut short or damaged at offset %zu; what came before was read, and code "
                 "whose name came after is one row for each module",
                 reading->path, cursor.offset);
    return true;
}

/* It has no magic number, so each field must be of the kind that its number has. */
static bool recognise(Bytes head)
{
    enum { FEWEST_FIELDS = 3, LAST_FIELD = 15 };
    Cursor cursor = open_message(head);
    size_t count = 0, messages = 0;
    for (Field field; next_field(&cursor, &field); count++) {
        bool is_message = field.number < PPROF_STRING || field.number == PPROF_PERIOD - 1;
        if (field.number > LAST_FIELD ||
            (field.number != PPROF_COMMENT &&
             field.has_bytes != (is_message || field.number == PPROF_STRING)) ||
            (is_message && !take_scalars(field.bytes, &(uint64_t){0}, 1)))
            return false;
        messages += is_message && field.bytes.size && field.bytes.data[0] <= 0x12;
    }
    return count >= FEWEST_FIELDS && messages;
}

const StreamFormat pprof_format = {.description = "a pprof profile",
                                   .standing = STANDING_OTHER,
                                   .recognise = recognise,
                                   .read = read_pprof};
