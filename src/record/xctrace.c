/* Records with Instruments' Time Profiler, through xctrace(1).
 *
 * A program that xctrace launches gets neither our environment nor our standard error. So we start
 * it, hold it still until xctrace has attached, and then let it go. */
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/stream.h"
#include "base/text.h"
#include "record/back_ends.h"
#include "record/system.h"
#include "record/tool.h"

#define ATTACHED "Ctrl-C to stop"
#define TIME_PROFILE "/trace-toc/run[@number=\"1\"]/data/table[@schema=\"time-profile\"]"

enum { LONGEST_HOLD_SECONDS = 10, OPEN_FOLDERS = 16 };

/* The words that run one of its commands. */
static StringArray xctrace(const Run *run, const char *const *arguments)
{
    StringArray words = {0};
    ARRAY_PUSH(&words, run->tool);
    if (text_equal(path_base(run->tool), "xcrun"))
        ARRAY_PUSH(&words, "xctrace");
    for (; *arguments; arguments++)
        ARRAY_PUSH(&words, *arguments);
    ARRAY_PUSH(&words, NULL);
    return words;
}

/* Without Xcode, /usr/bin still has both xcrun and xctrace, which only say that it is missing. */
static bool prepare(Run *run, Error *error)
{
    if (run->request->frequency != DEFAULT_FREQUENCY)
        return FAIL(error, "xctrace's Time Profiler has a fixed rate; leave out --frequency");
    const char *xcrun = tool_find(&run->arena, "xcrun");
    run->tool = xcrun ? xcrun : tool_find(&run->arena, "xctrace");
    if (!run->tool)
        return FAIL(error, "cannot find xctrace, which comes with Xcode on a Mac; --with=sample "
                           "needs no Xcode");
    Tool tool;
    AUTO_ARRAY StringArray words = xctrace(run, (const char *[]){"version", NULL});
    if (!tool_run(&tool, words.items, NULL, error))
        return false;
    if (tool.status == 0)
        return true;
    const char *advice = tool_said(&tool, "license")
                             ? "accept Xcode's licence with 'sudo xcodebuild -license'"
                             : "install the whole of Xcode and choose it with 'sudo xcode-select "
                               "-s /Applications/Xcode.app'";
    return FAIL(error, "xctrace does not run (%s); %s, or use --with=sample, which needs no Xcode",
                tool_last_words(&tool, &run->arena), advice);
}

static bool start_recording(Tool *tool, const Subject *subject, const char *trace, Error *error)
{
    Run *run = subject->run;
    double milliseconds = ceil(run->request->duration * 1000);
    AUTO_ARRAY StringArray words =
        xctrace(run, (const char *[]){"record", "--template", "Time Profiler", "--no-prompt",
                                      "--output", trace, "--attach",
                                      arena_format(&run->arena, "%jd", (intmax_t)subject->id),
                                      milliseconds > 0 ? "--time-limit" : NULL,
                                      arena_format(&run->arena, "%.0fms", milliseconds), NULL});
    return tool_start(tool, words.items, error);
}

static bool attach(Tool *tool, Subject *subject, const char *trace, Error *error)
{
    if (!subject->run->program)
        return start_recording(tool, subject, trace, error);
    kill(subject->id, SIGSTOP);
    bool has_started = start_recording(tool, subject, trace, error);
    while (has_started && !tool->has_ended && !subject->has_ended && !tool_said(tool, ATTACHED) &&
           seconds_now() - subject->start < LONGEST_HOLD_SECONDS) {
        subject_pause(subject);
        tool_attend(tool);
    }
    subject->start = seconds_now();
    if (!subject->has_ended)
        kill(subject->id, SIGCONT);
    return has_started;
}

/* An export can be one line of gigabytes. */
static bool has_rows(const char *report)
{
    static const char row[] = "<row>";
    CLEANUP(stream_close) Stream stream = {0};
    Error absent;
    if (!stream_open(&stream, report, &absent))
        return false;
    return bytes_contain(stream_peek(&stream, 1 << 20), row);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *place)
{
    remove(path);
    return 0;
}

static bool export_trace(Subject *subject, const char *trace, const char *report, Tool *tool,
                         Error *error)
{
    AUTO_ARRAY StringArray words =
        xctrace(subject->run, (const char *[]){"export", "--input", trace, "--output", report,
                                               "--xpath", TIME_PROFILE, NULL});
    return tool_run(tool, words.items, subject, error);
}

/* Its exit status does not tell: it is also not 0 when the program's is not. */
static bool trace_subject(Subject *subject, const char *report, Error *error)
{
    Arena *arena = &subject->run->arena;
    const char *trace = arena_format(arena, "%s.trace", report);
    Tool recorder, exporter;
    SamplingSpan sampling = {.opening = ATTACHED, .closing = "Recording completed"};
    if (!attach(&recorder, subject, trace, error))
        return false;
    tool_follow(&recorder, subject, &sampling);
    if (!path_is_folder(trace))
        return tool_explain_failure(&recorder, "xctrace", subject, error);
    if (!export_trace(subject, trace, report, &exporter, error))
        return false;
    if (exporter.status != 0 && tool_said(&recorder, sampling.closing))
        return FAIL(error,
                    "xctrace cannot export its trace (%s); Instruments may still open %s, or "
                    "record with --with=sample",
                    tool_last_words(&exporter, arena), trace);
    nftw(trace, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return (exporter.status == 0 && has_rows(report)) ||
           tool_explain_failure(&recorder, "xctrace", subject, error);
}

static bool record(Run *run, Error *error)
{
    return tool_record(run, trace_subject, XCTRACE_SUFFIX, error);
}

const BackEnd xctrace_back_end = {"xctrace", prepare, record};
