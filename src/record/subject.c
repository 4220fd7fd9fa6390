#include "record/subject.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/command.h"
#include "record/system.h"

enum { SIGNAL_STATUS_BASE = 128, FAREWELL = 0 };

/* All that one process sends to another, as opposed to those that say what we did ourselves. */
static sigset_t signals_to_relay(void)
{
    static const int own[] = {SIGKILL, SIGSTOP, SIGCHLD, SIGTTIN, SIGTTOU, SIGXFSZ, SIGPIPE};
    sigset_t set;
    sigfillset(&set);
    for (size_t i = 0; i < LENGTH_OF(own); i++)
        sigdelset(&set, own[i]);
    return set;
}

static sigset_t signals_to_stop_at(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGHUP);
    return set;
}

/* Takes a blocked signal, if it is pending. */
static bool take_signal(int number)
{
    sigset_t set;
    if (sigpending(&set) != 0 || sigismember(&set, number) != 1)
        return false;
    sigemptyset(&set);
    sigaddset(&set, number);
    return sigwait(&set, &number) == 0;
}

static bool open_pair(int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return false;
    ends[0] = descriptor_set_aside(ends[0]);
    ends[1] = descriptor_set_aside(ends[1]);
    return ends[0] >= 0 && ends[1] >= 0;
}

/* A signal to the whole process group, such as Ctrl-C's, has reached the command by itself, and
 * must not come twice. Nothing in a signal tells that, but this idle member of the group got it
 * too. It also passes on the one signal that we cannot: it kills the command if we are killed. */
static _Noreturn void be_witness(int socket, pid_t command)
{
    descriptors_close_all_but(&socket, 1);
    for (uint8_t number; read(socket, &number, 1) == 1;) {
        if (number == FAREWELL)
            _exit(EXIT_SUCCESS);
        bool was_seen = take_signal(number);
        if (write(socket, &was_seen, 1) != 1)
            break;
    }
    kill(command, SIGKILL);
    _exit(EXIT_SUCCESS);
}

static bool start_witness(Subject *subject)
{
    int ends[2];
    if (!open_pair(ends))
        return false;
    subject->witness = fork();
    if (subject->witness == 0)
        be_witness(ends[1], subject->id);
    close(ends[1]);
    subject->witness_socket = ends[0];
    return subject->witness > 0;
}

static bool witness_saw(const Subject *subject, int number)
{
    uint8_t byte = (uint8_t)number;
    return write(subject->witness_socket, &byte, 1) == 1 &&
           read(subject->witness_socket, &byte, 1) == 1 && byte;
}

static void dismiss_witness(Subject *subject)
{
    if (subject->witness <= 0)
        return;
    witness_saw(subject, FAREWELL);
    close(subject->witness_socket);
    waitpid(subject->witness, NULL, 0);
    subject->witness = 0;
}

/* The gate closes by itself if exec succeeds, and otherwise carries the errno. */
static _Noreturn void be_command(const Run *run, int gate, const sigset_t *mask)
{
    char go;
    if (read(gate, &go, 1) != 1)
        _exit(EXIT_FAILURE);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(run->program, run->words);
    int reason = errno;
    _exit(write(gate, &reason, sizeof reason) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

static bool fork_command(Subject *subject, const sigset_t *mask)
{
    int ends[2];
    if (!open_pair(ends))
        return false;
    subject->id = fork();
    if (subject->id == 0) {
        close(ends[0]);
        be_command(subject->run, ends[1], mask);
    }
    close(ends[1]);
    subject->gate = ends[0];
    return subject->id > 0;
}

bool subject_open(Subject *subject, Run *run, Error *error)
{
    *subject = (Subject){.run = run,
                         .id = run->request->process,
                         .start = seconds_now(),
                         .gate = -1,
                         .relayed = run->program ? signals_to_relay() : signals_to_stop_at()};
    sigset_t mask;
    sigprocmask(SIG_BLOCK, &subject->relayed, &mask);
    bool is_forked = !run->program || fork_command(subject, &mask);
    /* Only now, since the command is to inherit what we were given. */
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (!run->program || (is_forked && start_witness(subject)))
        return true;
    subject->has_ended = !is_forked;
    return FAIL(error, "cannot start a process: %s", strerror(errno));
}

bool subject_release(Subject *subject, Error *error)
{
    subject->start = seconds_now();
    if (subject->gate < 0)
        return true;
    int reason = 0;
    bool has_failed = write(subject->gate, "", 1) == 1 &&
                      read(subject->gate, &reason, sizeof reason) == sizeof reason;
    close(subject->gate);
    subject->gate = -1;
    if (!has_failed)
        return true;
    waitpid(subject->id, NULL, 0);
    subject->has_ended = true;
    return command_cannot_run(subject->run, reason, error);
}

static void relay(Subject *subject, int number)
{
    if (!subject->run->program || subject->has_ended)
        subject->is_interrupted |= number == SIGINT || number == SIGTERM || number == SIGHUP;
    else if (!witness_saw(subject, number))
        kill(subject->id, number);
    if (number == SIGTSTP) /* The shell is waiting for us to stop. */
        raise(SIGSTOP);
}

static void collect(Subject *subject)
{
    int status;
    if (waitpid(subject->id, &status, WNOHANG) != subject->id)
        return;
    Run *run = subject->run;
    subject->has_ended = true;
    dismiss_witness(subject);
    run->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    run->status = run->signal ? SIGNAL_STATUS_BASE + run->signal : WEXITSTATUS(status);
}

void subject_attend(Subject *subject)
{
    sigset_t pending;
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&pending, number) == 1 && sigismember(&subject->relayed, number) == 1 &&
            take_signal(number))
            relay(subject, number);
    if (subject->has_ended)
        return;
    if (subject->run->program)
        collect(subject);
    else
        subject->has_ended = !process_is_running(subject->id);
    subject->end = seconds_now();
}

void subject_pause(Subject *subject)
{
    poll(NULL, 0, SUBJECT_PAUSE_MILLISECONDS);
    subject_attend(subject);
}

void subject_close(Subject *subject)
{
    if (!subject->run)
        return;
    if (subject->gate >= 0) {
        close(subject->gate);
        subject->gate = -1;
    }
    while (subject->run->program && !subject->has_ended)
        subject_pause(subject);
    dismiss_witness(subject);
}

void subject_was_recorded(const Subject *subject)
{
    Run *run = subject->run;
    Error leftover;
    if (!folder_remove_earlier(&run->folder, &leftover))
        diagnose(run->diagnostics, DIAG_EARLIER_RECORDING, "%s", leftover.message);
    if (!run->program)
        run->status = EXIT_SUCCESS;
}

bool subject_went_unrecorded(const Subject *subject, const Error *reason)
{
    const Run *run = subject->run;
    if (run->program)
        diagnose(run->diagnostics, DIAG_NOT_RECORDED, "%s ran, but was not recorded: %s%s",
                 run->program, reason->message,
                 run->folder.earlier.count ? "; the earlier recording is kept" : "");
    return run->program != NULL;
}
