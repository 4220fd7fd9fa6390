#include "record/record.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/output.h"
#include "base/text.h"
#include "record/back_ends.h"
#include "record/command.h"
#include "runtime/layout.h"

static const BackEnd *const back_ends[] = {
    &preload_back_end,
    &perf_back_end,
    &sample_back_end,
    &xctrace_back_end,
};

static const BackEnd *back_end_named(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(back_ends); i++)
        if (text_equal(back_ends[i]->name, name))
            return back_ends[i];
    return NULL;
}

bool record_knows_recorder(const char *name, Error *error)
{
    CLEANUP(output_free) Output names = {0};
    for (size_t i = 0; i < LENGTH_OF(back_ends); i++)
        put_format(&names, "%s%s", i ? ", " : "", back_ends[i]->name);
    return back_end_named(name) || FAIL(error, "'%s' is not one of %s", name, output_text(&names));
}

static const BackEnd *usual_back_end(const Request *request)
{
#ifdef __APPLE__
    (void)request;
    return &sample_back_end;
#else
    return request->process || request->duration > 0 ? &perf_back_end : &preload_back_end;
#endif
}

static bool run_unrecorded(Run *run, const char *reason)
{
    diagnose(run->diagnostics, DIAG_NOT_RECORDED, "%s runs, but is not recorded: %s%s",
             run->program, reason,
             run->folder.earlier.count ? "; the earlier recording is kept" : "");
    unsetenv(RECORDER_FOLDER_VARIABLE);
    run->becomes_program = true;
    return true;
}

/* What the loader keeps our library out of, perf events may still see. */
static bool record_despite(Run *run, const char *obstacle, Error *error)
{
    Error refusal;
    if (run->request->recorder)
        error_set(&refusal, "leave out --with");
    else if (perf_back_end.prepare(run, &refusal))
        return perf_back_end.record(run, error);
    return run_unrecorded(run, arena_format(&run->arena, "it %s; %s", obstacle, refusal.message));
}

static bool find_subject(Run *run, Error *error)
{
    pid_t process = run->request->process;
    if (!process)
        return command_find(run, error);
    return kill(process, 0) == 0 || errno != ESRCH ||
           FAIL(error, "there is no process %jd", (intmax_t)process);
}

bool record_run(Run *run, Error *error)
{
    const Request *request = run->request;
    const BackEnd *back_end =
        request->recorder ? back_end_named(request->recorder) : usual_back_end(request);
    run->status = EXIT_FAILURE;
    if (!find_subject(run, error) || !back_end->prepare(run, error))
        return false;
    if (!folder_make(request->folder)) {
        bool is_full = errno == ENOSPC || errno == EDQUOT;
        error_set(error, "cannot record into %s: %s; name another folder with -o", request->folder,
                  strerror(errno));
        return is_full && run->program && run_unrecorded(run, error->message);
    }
    if (!folder_claim(&run->folder, request, error))
        return false;
    if (run->program && command_gains_privileges(run->program))
        return run_unrecorded(run, "it is set-id or has capabilities; record a plain copy of it");
    const char *obstacle = back_end == &preload_back_end ? preload_obstacle(run->program) : NULL;
    return obstacle ? record_despite(run, obstacle, error) : back_end->record(run, error);
}

/* The program has left its own core file, if it was to. */
static void die_of(int number)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

bool record_end(Run *run, Error *error)
{
    if (run->signal)
        die_of(run->signal);
    if (!run->becomes_program)
        return true;
    execvp(run->program, run->words);
    return command_cannot_run(run, errno, error);
}

void run_free(Run *run)
{
    folder_free(&run->folder);
    arena_free(&run->arena);
}
