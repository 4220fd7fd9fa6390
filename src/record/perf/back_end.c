/* Records from outside with perf events: a process that already runs, or a static program. */
#include "record/back_ends.h"

#include "config.h"

#ifdef HAVE_RECORDER

#include <math.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "formats/profile/recorder_write.h"
#include "record/naming.h"
#include "record/perf/watch.h"
#include "record/subject.h"
#include "record/system.h"
#include "runtime/layout.h"

typedef struct {
    Run *run;
    Subject subject;
    Naming naming;
    Watch watch;
    double start, elapsed, date;
    double first_clock, last_clock; /* The subject's CPU time. */
    bool was_outlived;
} Session;

static double seconds_on(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double cpu_seconds_of(pid_t process)
{
    clockid_t clock;
    return clock_getcpuclockid(process, &clock) == 0 ? seconds_on(clock) : 0;
}

static bool prepare(Run *run, Error *error)
{
    CLEANUP(events_close) Events trial = {0};
    pid_t process = run->request->process;
    return events_open(&trial, process ? process : getpid(), FOLLOW_FIRST_THREAD,
                       1000000000 / run->request->frequency, error);
}

/* Children often end just after their parent, as when a pipe closes. */
static bool is_outlived(Session *session)
{
    const double grace = 0.1;
    Events *events = &session->watch.events;
    for (double end = seconds_now() + grace; !events_have_ended(events);) {
        if (seconds_now() > end)
            return true;
        events_wait(events, 1);
        watch_collect(&session->watch);
    }
    return false;
}

static void follow(Session *session)
{
    Subject *subject = &session->subject;
    double duration = session->run->request->duration;
    while (!subject->has_ended && !subject->is_interrupted &&
           (duration <= 0 || seconds_now() < session->start + duration)) {
        events_wait(&session->watch.events, SUBJECT_PAUSE_MILLISECONDS);
        session->last_clock = fmax(session->last_clock, cpu_seconds_of(subject->id));
        watch_collect(&session->watch);
        subject_attend(subject);
    }
    session->was_outlived = subject->has_ended && is_outlived(session);
    events_stop(&session->watch.events);
    session->elapsed = seconds_now() - session->start;
    watch_collect(&session->watch);
    if (session->watch.events.was_full && !session->watch.lost)
        session->watch.lost = 1;
}

static void place_by_slide(PerfProcesses *all, Mapping *mapping)
{
    const Image *image = perf_processes_image(all, mapping);
    mapping->anchor = image ? mapping_offset(mapping, image) : mapping->start - mapping->anchor;
    mapping->build_id = image ? image->build_id : mapping->build_id;
    mapping->placement = PLACED_BY_SLIDE;
}

/* Only the subject's own clock is known, and only across all the programs that it became. */
static double time_used_by(const Session *session, size_t index)
{
    const PerfProcesses *all = &session->watch.processes;
    double used = session->last_clock - session->first_clock;
    if (pair_map_get(&all->by_id, (uint32_t)session->subject.id, 0) != index)
        return 0;
    for (size_t i = 0; i < index; i++)
        if (all->list.items[i]->id == (uint32_t)session->subject.id)
            FOR_EACH (trace, &all->list.items[i]->recording.traces)
                used -= (double)trace->ticks / 1e9;
    return fmax(used, 0);
}

static bool save(Session *session, size_t index, Recording *recording, Error *error)
{
    Run *run = session->run;
    PerfProcesses *all = &session->watch.processes;
    struct utsname system = {0};
    uname(&system);
    FOR_EACH (mapping, &recording->mappings)
        place_by_slide(all, mapping);
    double lead = all->has_time ? fmax((double)all->first_time / 1e9 - session->start, 0) : 0;
    FOR_EACH (trace, &recording->traces)
        trace->time += (uint32_t)(lead * 1000);
    recording->host = arena_string(&recording->arena, system.nodename);
    recording->has_rank = run->folder.rank != RECORDER_NO_RANK;
    recording->rank = run->folder.rank;
    recording->rate = (double)run->request->frequency;
    recording->start_date = (uint64_t)(session->date * 1e9);
    recording->elapsed = (uint64_t)(session->elapsed * 1e9);
    recording->identity =
        identity_add(identity_add(recording->start_date, recording->process_id), index);
    recording->cpu.used = time_used_by(session, index);
    CLEANUP(output_free) Output out = {0};
    if (!output_to_file(&out,
                        folder_file_for(&run->folder, (pid_t)recording->process_id, (unsigned)index,
                                        RECORDER_SUFFIX),
                        error))
        return false;
    Shortfall shortfall = {watch_partial_time(&session->watch, index), session->watch.lost,
                           session->was_outlived};
    recorder_write(recording, shortfall, &out);
    /* One file tells of what the run as a whole lacks. */
    session->watch.lost = 0;
    session->was_outlived = false;
    return output_finish(&out, error);
}

static bool save_all(Session *session, Error *error)
{
    PerfProcesses *all = &session->watch.processes;
    size_t saved = 0;
    if (session->was_outlived)
        diagnose(session->run->diagnostics, DIAG_NOT_RECORDED,
                 "a child runs on, but is no longer recorded; have its parent wait for it, or "
                 "record it with --pid");
    for (size_t i = 0; i < all->list.count; i++) {
        Recording *recording = perf_process_recording(all, all->list.items[i]);
        if (recording && !save(session, i, recording, error))
            return false;
        saved += recording != NULL;
    }
    if (!saved)
        return FAIL(
            error,
            "it used less CPU time than one sample in %.2f seconds; it was short, or waiting",
            session->elapsed);
    subject_was_recorded(&session->subject);
    naming_update(&session->naming);
    naming_diagnose(&session->naming, session->run->diagnostics);
    return true;
}

static void session_free(Session *session)
{
    watch_close(&session->watch);
    naming_free(&session->naming);
}

static bool record(Run *run, Error *error)
{
    CLEANUP(session_free)
    Session session = {.run = run,
                       .naming = {.folder = &run->folder, .is_attached = run->request->process}};
    Subject *subject = &session.subject;
    if (!subject_open(subject, run, error))
        return false;
    bool has_begun = watch_open(
        &session.watch, subject->id, run->request->process ? FOLLOW_RUNNING : FOLLOW_COMMAND,
        run->request->frequency, workspace_finder(naming_workspace(&session.naming)), error);
    session.first_clock = cpu_seconds_of(subject->id);
    session.start = seconds_now();
    session.date = seconds_on(CLOCK_REALTIME);
    has_begun = has_begun && subject_release(subject, error);
    if (has_begun)
        follow(&session);
    bool is_saved = has_begun && save_all(&session, error);
    subject_close(subject);
    return is_saved || (has_begun && subject_went_unrecorded(subject, error));
}

const BackEnd perf_back_end = {"perf", prepare, record};

#else

static bool prepare(UNUSED Run *run, Error *error)
{
    return FAIL(error, "recording with perf events is not available " RECORDER_ABSENCE);
}

const BackEnd perf_back_end = {"perf", prepare, NULL};

#endif
