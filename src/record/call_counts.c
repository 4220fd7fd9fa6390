#include "record/call_counts.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/stream.h"
#include "base/text.h"
#include "formats/stream_format.h"
#include "load/identity.h"
#include "model/processes.h"
#include "runtime/gmon/layout.h"
#include "runtime/layout.h"

/* A folder, since the command's children write there too. */
static const char *hiding_place(Run *run)
{
    return arena_format(&run->arena, "%s/.%s.calls", run->folder.path, run->folder.run);
}

static const char *prefix(Run *run)
{
    return path_join(&run->arena, hiding_place(run), "calls");
}

void call_counts_expect(Run *run)
{
    if (run->program && mkdir(hiding_place(run), 0777) == 0)
        setenv(GMON_CALLS_VARIABLE, prefix(run), 1);
}

static bool tie_to_report(const char *calls, const char *report, pid_t process)
{
    CLEANUP(stream_close) Stream stream = {0};
    Error unread;
    if (!stream_open(&stream, report, &unread))
        return false;
    uint64_t content = identify_content(stream_peek(&stream, STREAM_HEAD_SIZE));
    uint64_t identity = identity_of_calls(identify_process(content, (uint32_t)process));
    int file = open(calls, O_WRONLY | O_NOFOLLOW);
    if (file < 0)
        return false;
    bool is_tied =
        pwrite(file, &identity, sizeof identity, GMON_IDENTITY_OFFSET) == sizeof identity;
    return close(file) == 0 && is_tied;
}

static bool keep_calls(const Subject *subject, const char *report)
{
    Run *run = subject->run;
    const char *calls = arena_format(&run->arena, "%s.%jd", prefix(run), (intmax_t)subject->id);
    return tie_to_report(calls, report, subject->id) &&
           rename(calls, folder_file_for(&run->folder, subject->id, 0, RECORDER_SUFFIX)) == 0;
}

/* Calls must cover what the samples do, or each would seem cheaper than it is. So those of
 * children go, and those of a run that was sampled only for a time. */
bool call_counts_collect(const Subject *subject, const char *report)
{
    Run *run = subject->run;
    bool is_kept = report && run->request->duration == 0 && keep_calls(subject, report);
    AUTO_ARRAY StringArray others = {0};
    Error absent;
    folder_list(hiding_place(run), &run->arena, &others, &absent);
    FOR_EACH (path, &others)
        unlink(*path);
    rmdir(hiding_place(run));
    return is_kept;
}
