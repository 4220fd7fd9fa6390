#include "record/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/text.h"
#include "record/call_counts.h"
#include "record/command.h"
#include "record/naming.h"
#include "record/system.h"

/* In seconds: how long a tool may take to notice that its subject is gone, and to attach. */
enum { PATIENCE = 5, SLOWEST_ATTACHMENT = 2 };
enum { LONGEST_QUOTE = 400 };

const char *tool_find(Arena *arena, const char *name)
{
    const char *path = command_path(arena, path_join(arena, "/usr/bin", name));
    return path ? path : command_path(arena, name);
}

static _Noreturn void be_tool(const char *const *words, int log)
{
    setsid();
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    descriptors_close_all_but((int[]){STDOUT_FILENO, STDERR_FILENO}, 2);
    signal(SIGINT, SIG_DFL); /* A shell's background jobs inherit it as ignored. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execv(words[0], (char *const *)words);
    perror(words[0]);
    _exit(EXIT_FAILURE);
}

bool tool_start(Tool *tool, const char *const *words, Error *error)
{
    *tool = (Tool){0};
    int ends[2];
    if (pipe(ends) != 0)
        return FAIL(error, "cannot start %s: %s", words[0], strerror(errno));
    tool->pipe = descriptor_set_aside(ends[0]);
    int log = descriptor_set_aside(ends[1]);
    fcntl(tool->pipe, F_SETFL, O_NONBLOCK);
    signal(SIGCHLD, SIG_DFL);
    tool->id = fork();
    if (tool->id == 0)
        be_tool(words, log);
    int reason = errno;
    close(log);
    if (tool->id > 0)
        return true;
    close(tool->pipe);
    return FAIL(error, "cannot start %s: %s", words[0], strerror(reason));
}

void tool_attend(Tool *tool)
{
    if (tool->has_ended)
        return;
    tool->has_ended = waitpid(tool->id, &tool->status, WNOHANG) != 0;
    char text[4096];
    for (ssize_t size; (size = read(tool->pipe, text, sizeof text)) > 0;) {
        size_t kept = SMALLER((size_t)size, sizeof tool->log - 1 - tool->log_size);
        memcpy(tool->log + tool->log_size, text, kept);
        tool->log_size += kept;
    }
    if (tool->has_ended)
        close(tool->pipe);
}

bool tool_run(Tool *tool, const char *const *words, Subject *subject, Error *error)
{
    if (!tool_start(tool, words, error))
        return false;
    for (; !tool->has_ended; tool_attend(tool)) {
        if (subject)
            subject_pause(subject);
        else
            poll(NULL, 0, SUBJECT_PAUSE_MILLISECONDS);
    }
    return true;
}

bool tool_said(const Tool *tool, const char *words)
{
    return strstr(tool->log, words) != NULL;
}

void tool_follow(Tool *tool, Subject *subject, SamplingSpan *sampling)
{
    for (bool was_asked = false; !tool->has_ended;) {
        subject_pause(subject);
        tool_attend(tool);
        double now = seconds_now();
        bool is_closing = tool_said(tool, sampling->closing);
        if (sampling->start == 0 && tool_said(tool, sampling->opening))
            sampling->start = now;
        if (sampling->end == 0 && (is_closing || subject->has_ended || subject->is_interrupted))
            sampling->end = now;
        bool is_overdue = subject->has_ended && now - sampling->end > PATIENCE;
        if (was_asked || is_closing || tool->has_ended || !(is_overdue || subject->is_interrupted))
            continue;
        kill(tool->id, SIGINT);
        was_asked = true;
    }
}

const char *tool_last_words(const Tool *tool, Arena *arena)
{
    const char *tail = tool->log + strlen(tool->log) - SMALLER(strlen(tool->log), LONGEST_QUOTE);
    if (tail > tool->log && strchr(tail, '\n') && strchr(tail, '\n')[1])
        tail = strchr(tail, '\n');
    char *words = arena_string(arena, tail + strspn(tail, " \r\n"));
    for (char *at = words; (at = strpbrk(at, "\r\n\t"));)
        *at = ' ';
    for (size_t length = strlen(words); length && words[length - 1] == ' ';)
        words[--length] = '\0';
    if (WIFSIGNALED(tool->status))
        return arena_format(arena, "it died of signal %d", WTERMSIG(tool->status));
    return *words ? arena_format(arena, "it said \"%s\"", text_printable(arena, words))
                  : arena_format(arena, "it ended with status %d", WEXITSTATUS(tool->status));
}

static bool was_refused(const Tool *tool)
{
    static const char *const signs[] = {"sudo",      "privileges",   "ermission", "not permitted",
                                        "get-task-", "task_for_pid", "ardened",   "restricted"};
    for (size_t i = 0; i < LENGTH_OF(signs); i++)
        if (tool_said(tool, signs[i]))
            return true;
    return false;
}

static bool came_too_late(const Tool *tool, const Subject *subject)
{
    if (tool_said(tool, "no longer appears to be running") ||
        tool_said(tool, "Cannot find process"))
        return true;
    return subject->has_ended && subject->end - subject->start < SLOWEST_ATTACHMENT &&
           !was_refused(tool) && !tool_said(tool, "Failed to attach") && !WIFSIGNALED(tool->status);
}

bool tool_explain_failure(const Tool *tool, const char *name, const Subject *subject, Error *error)
{
    const char *words = tool_last_words(tool, &subject->run->arena);
    if (came_too_late(tool, subject))
        return FAIL(error,
                    "the run was too short for %s, which takes a moment to attach (%s); give the "
                    "program a few seconds of work",
                    name, words);
    if (was_refused(tool) || tool_said(tool, "cannot examine") || tool_said(tool, "to attach"))
        return FAIL(error,
                    "%s may not examine it (%s); a hardened program must be signed with the "
                    "com.apple.security.get-task-allow entitlement (see anyprof-record(1)), and "
                    "another user's process needs sudo",
                    name, words);
    return FAIL(error, "%s saved no profile (%s)", name, words);
}

static bool deliver(const Subject *subject, const char *report, const char *path, Error *error)
{
    if (rename(report, path) != 0)
        return FAIL(error, "cannot write %s: %s", path, strerror(errno));
    subject_was_recorded(subject);
    return true;
}

/* The tool's report has its own names, but the calls are by address. */
static void keep_names(Run *run)
{
    CLEANUP(naming_free) Naming naming = {.folder = &run->folder};
    naming_update(&naming);
    naming_diagnose(&naming, run->diagnostics);
}

bool tool_record(Run *run, MakeReport *make_report, const char *suffix, Error *error)
{
    const char *report =
        arena_format(&run->arena, "%s/.%s%s", run->folder.path, run->folder.run, suffix);
    call_counts_expect(run);
    CLEANUP(subject_close) Subject subject = {0};
    bool has_started = subject_open(&subject, run, error) && subject_release(&subject, error);
    const char *delivered = folder_file_for(&run->folder, subject.id, 0, suffix);
    bool is_recorded = has_started && make_report(&subject, report, error) &&
                       deliver(&subject, report, delivered, error);
    unlink(report);
    subject_close(&subject);
    if (call_counts_collect(&subject, is_recorded ? delivered : NULL))
        keep_names(run);
    return is_recorded || (has_started && subject_went_unrecorded(&subject, error));
}
