/* Folded stacks: frames from the root on, joined by semicolons, and then a count. */
#include "formats/named/imports.h"

#include "base/numbers.h"
#include "base/text.h"
#include "formats/named/by_name.h"
#include "formats/profile/perf/naming.h"

/* Hardly any sampled stack is seen so often, and hardly any period is so short. */
enum { HEAVY_COUNT = 10000 };

typedef struct {
    Reading *reading;
    StringSet names;
    IndexArray known; /* The location of each name. */
    NamedFrames frames;
    size_t lines, heavy_lines, lines_with_two_counts;
} Folded;

static void folded_free(Folded *folded)
{
    string_set_free(&folded->names);
    ARRAY_FREE(&folded->known);
    named_frames_free(&folded->frames);
}

/* Cuts the count off the line. */
static bool take_count(char *line, uint64_t *count)
{
    char *space = strrchr(line, ' ');
    space = space ? space : strrchr(line, '\t');
    if (!space || space == line || !parse_unsigned(space + 1, 10, count))
        return false;
    while (space > line && space[-1] == ' ')
        space--;
    *space = '\0';
    return true;
}

/* The first frame may be a thread's name, such as "#1 worker". */
static bool is_blank_or_comment(const char *line)
{
    return !*line || (*line == '#' && (line[1] == ' ' || !strchr(line, ';')));
}

static bool ends_in_number(const char *text)
{
    const char *space = strrchr(text, ' ');
    return space && parse_unsigned(space + 1, 10, &(uint64_t){0});
}

static bool cut_suffix(char *name, const char *suffix)
{
    bool has_it = strlen(name) > strlen(suffix) && text_ends_with(name, suffix);
    if (has_it)
        name[strlen(name) - strlen(suffix)] = '\0';
    return has_it;
}

/* Our own export writes these two so. */
static void unescape(char *name)
{
    for (char *at = name; (at = strchr(at, '\\')); at++) {
        if (text_starts_with(at, "\\x3b") || text_starts_with(at, "\\x20")) {
            *at = at[2] == '3' ? ';' : ' ';
            memmove(at + 1, at + 4, strlen(at + 4) + 1);
        }
    }
}

static uint32_t location_of(Folded *folded, char *name)
{
    Profile *profile = folded->reading->profile;
    uint32_t index = string_set_add(&folded->names, name);
    if (index == folded->known.count) {
        cut_suffix(name, " [split]");
        unescape(name);
        uint32_t module = named_module(profile, cut_suffix(name, "_[k]") ? PERF_KERNEL : NULL);
        ARRAY_PUSH(&folded->known,
                   named_location(profile,
                                  named_function(profile, module, *name ? name : NULL, NULL, 0),
                                  NULL, 0));
    }
    return folded->known.items[index];
}

/* An estimate must not come back as a measurement, so only its leaf is kept. */
static bool add_line(Folded *folded, char *line, Sample sample, Error *error)
{
    Profile *profile = folded->reading->profile;
    if (text_starts_with(line, "<" MISMATCH_MARK ">;")) {
        notice_mismatch_mark(folded->reading, line);
        line = strchr(line, ';') + 1;
    }
    bool is_estimate = text_starts_with(line, ESTIMATE_FRAME ";");
    *(is_estimate ? &profile->lacks_stacks : &profile->has_stacks) = true;
    folded->frames.locations.count = 0;
    for (char *end = line + strlen(line);
         end && !(is_estimate && folded->frames.locations.count);) {
        char *start = end;
        while (start > line && start[-1] != ';')
            start--;
        *end = '\0';
        ARRAY_PUSH(&folded->frames.locations, location_of(folded, start));
        end = start > line ? start - 1 : NULL;
    }
    return add_named_sample(profile, &folded->frames, sample, error);
}

/* The collapsers of perf's output add up periods, and then the number of samples is unknown. */
static void rename_to_counts(Profile *profile, Clock *clock)
{
    clock->metric = clock->unit = profile_text(profile, "counts");
    clock->letter = 'c';
    clock->sampling = SAMPLED_SOMEHOW;
}

static bool read_folded(Reading *reading, Error *error)
{
    CLEANUP(folded_free) Folded folded = {.reading = reading};
    Profile *profile = reading->profile;
    uint32_t process = profile_add_process(profile, (Process){0});
    Sample sample = {.track = profile_track(profile, (Track){.process = process}),
                     .clock =
                         profile_clock(profile, process, event_clock("samples", SAMPLED_AT_RATE)),
                     .time = NO_TIME};
    reading->stream->allows_cut = true;
    for (TextLine line; stream_line(reading->stream, &line);) {
        char *text = text_line_trimmed(&line);
        if (is_blank_or_comment(text))
            continue;
        if (take_count(text, &sample.weight)) {
            folded.lines++;
            folded.heavy_lines += sample.weight >= HEAVY_COUNT;
            folded.lines_with_two_counts += ends_in_number(text);
            if (!add_line(&folded, text, sample, error))
                return false;
        } else if (line.is_unended) {
            warn_of_cut(reading);
        } else {
            return FAIL(error, "line %zu does not end in a whole number",
                        reading->stream->line_number);
        }
    }
    if (stream_is_cut(reading->stream))
        warn_of_cut(reading);
    if (folded.lines > 1 && folded.lines_with_two_counts == folded.lines)
        return FAIL(error, "each line has two counts, as the difference of two profiles does; give "
                           "both to 'anyprof diff'");
    if (folded.heavy_lines > folded.lines / 2)
        rename_to_counts(profile, &profile->clocks.items[sample.clock]);
    return true;
}

/* A log's lines may end in numbers too, but they do not join words with semicolons. */
static bool recognise(Bytes head)
{
    enum { LINES_TRIED = 64 };
    CLEANUP(stream_close) Stream stream;
    stream_over_text(&stream, head);
    size_t lines = 0, plain = 0, joined = 0;
    for (TextLine line; lines < LINES_TRIED && stream_line(&stream, &line);) {
        char *text = text_line_trimmed(&line);
        uint64_t count;
        if (is_blank_or_comment(text))
            continue;
        if (!take_count(text, &count))
            return joined && (line.is_unended || lines > 4);
        lines++;
        plain += !strpbrk(text, " \t,") && strpbrk(text, "abcdefghijklmnopqrstuvwxyz");
        joined += strchr(text, ';') && !strstr(text, "; ");
    }
    return joined || (lines > 1 && plain == lines);
}

const StreamFormat folded_format = {.description = "folded stacks",
                                    .standing = STANDING_OTHER,
                                    .recognise = recognise,
                                    .read = read_folded};
