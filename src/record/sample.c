/* Records with sample(1), which comes with macOS and can only attach to a running process. */
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/stream.h"
#include "base/text.h"
#include "record/back_ends.h"
#include "record/tool.h"

/* sample must be given a duration. In milliseconds this one still fits 31 bits. */
enum { LONGEST_SECONDS = 20 * 24 * 60 * 60, HIGHEST_FREQUENCY = 1000 };

static bool prepare(Run *run, Error *error)
{
    if (run->request->frequency > HIGHEST_FREQUENCY)
        return FAIL(error, "sample takes at most %d samples a second", HIGHEST_FREQUENCY);
    run->tool = tool_find(&run->arena, "sample");
    return run->tool ||
           FAIL(error, "cannot find sample, which comes with macOS as /usr/bin/sample");
}

static bool start_sample(Tool *tool, const Subject *subject, const char *report, Error *error)
{
    const Request *request = subject->run->request;
    Arena *arena = &subject->run->arena;
    double seconds = request->duration > 0 ? ceil(request->duration) : LONGEST_SECONDS;
    const char *words[] = {subject->run->tool,
                           arena_format(arena, "%jd", (intmax_t)subject->id),
                           arena_format(arena, "%.0f", seconds),
                           arena_format(arena, "%.0f", 1000 / (double)request->frequency),
                           "-mayDie",
                           "-fullPaths",
                           "-file",
                           report,
                           NULL};
    return tool_start(tool, words, error);
}

/* Its exit status does not tell: a process that ends as it attaches gives an empty call graph. */
static bool has_samples(const char *report)
{
    CLEANUP(stream_close) Stream stream = {0};
    Error absent;
    if (!stream_open(&stream, report, &absent))
        return false;
    bool is_in_graph = false;
    for (TextLine line; stream_line(&stream, &line);) {
        const char *text = text_line_trimmed(&line);
        if (is_in_graph && *text)
            return *text >= '1' && *text <= '9';
        is_in_graph |= text_equal(text, "Call graph:");
    }
    return false;
}

/* The interval is the pause between samples, so it times their count is less than the run. */
static void note_duration(const char *report, const SamplingSpan *sampling)
{
    FILE *file = sampling->start > 0 && sampling->end > sampling->start ? fopen(report, "a") : NULL;
    if (!file)
        return;
    fprintf(file, "\nSampled for: %.6f seconds (measured by anyprof)\n",
            sampling->end - sampling->start);
    fclose(file);
}

static bool sample_subject(Subject *subject, const char *report, Error *error)
{
    Tool tool;
    SamplingSpan sampling = {.opening = "Sampling process", .closing = "Sampling completed"};
    if (!start_sample(&tool, subject, report, error))
        return false;
    tool_follow(&tool, subject, &sampling);
    if (!has_samples(report) || WIFSIGNALED(tool.status))
        return tool_explain_failure(&tool, "sample", subject, error);
    note_duration(report, &sampling);
    return true;
}

static bool record(Run *run, Error *error)
{
    return tool_record(run, sample_subject, SAMPLE_SUFFIX, error);
}

const BackEnd sample_back_end = {"sample", prepare, record};
