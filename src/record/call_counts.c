#include "record/call_counts.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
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

/* Calls must cover what the samples do, or each would seem cheaper than it is. So those of
 * children go, and those of a run that was sampled only for a time. */
void call_counts_collect(const Subject *subject, bool keeps)
{
    Run *run = subject->run;
    if (keeps && run->request->duration == 0)
        rename(arena_format(&run->arena, "%s.%jd", prefix(run), (intmax_t)subject->id),
               folder_file_for(&run->folder, subject->id, 0, RECORDER_SUFFIX));
    AUTO_ARRAY StringArray others = {0};
    Error absent;
    folder_list(hiding_place(run), &run->arena, &others, &absent);
    FOR_EACH (path, &others)
        unlink(*path);
    rmdir(hiding_place(run));
}
