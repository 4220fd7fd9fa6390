#include "record/keeper.h"

#include "config.h"

#ifdef HAVE_RECORDER

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/naming.h"
#include "record/start_up.h"
#include "record/system.h"
#include "runtime/keeper_protocol.h"

/* Its number is the same on every machine, and older headers lack it. */
enum { PIDFD_OPEN = 434 };
enum { LONGEST_SLEEP_MILLISECONDS = 200, BLIND_SLEEP_MILLISECONDS = 20 };

typedef struct {
    Run *run;
    pid_t command;
    int listener, signals, command_descriptor;
    atomic_bool holds_command;
    pthread_mutex_t lock; /* Over the run and what follows here. */
    double start, next_update;
    StartUp *start_up;
    Naming naming;
} Keeper;

static int listen_for_command(const char *run)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length =
        snprintf(address.sun_path + 1, sizeof address.sun_path - 1, KEEPER_SOCKET_PREFIX "%s", run);
    socklen_t size = (socklen_t)offsetof(struct sockaddr_un, sun_path) + 1 + (socklen_t)length;
    int listener = descriptor_set_aside(socket(AF_UNIX, SOCK_STREAM, 0));
    if (listener < 0 ||
        (bind(listener, (struct sockaddr *)&address, size) == 0 && !listen(listener, 4)))
        return listener;
    close(listener);
    return -1;
}

static void replace_earlier(Keeper *keeper)
{
    Run *run = keeper->run;
    CLEANUP(arena_free) Arena scratch = {0};
    AUTO_ARRAY StringArray own = {0};
    if (run->folder.earlier.count)
        folder_list_own(&run->folder, &scratch, &own);
    Error leftover;
    if (!own.count || folder_remove_earlier(&run->folder, &leftover))
        return;
    diagnose(run->diagnostics, DIAG_EARLIER_RECORDING, "%s", leftover.message);
    run->say(run->diagnostics);
}

static void update(Keeper *keeper)
{
    double before = seconds_now();
    pthread_mutex_lock(&keeper->lock);
    replace_earlier(keeper);
    naming_update(&keeper->naming);
    pthread_mutex_unlock(&keeper->lock);
    double now = seconds_now();
    keeper->next_update = now + naming_interval(now - keeper->start, now - before);
}

/* The folder should be whole by the time the command is seen to end. It cannot wait for us, as its
 * other threads would run on among destroyed objects. But a parent learns of a traced process's end
 * only after the tracer has, so we trace it through its last instructions. */
static void hold_command(Keeper *keeper)
{
    if (ptrace(PTRACE_SEIZE, keeper->command, NULL, NULL) == 0)
        keeper->holds_command = true;
}

/* Lets a command that we hold run to its end, with any signals that come meanwhile. */
static void see_command_out(Keeper *keeper)
{
    siginfo_t stop;
    while (keeper->holds_command &&
           waitid(P_PID, (id_t)keeper->command, &stop, WEXITED | WSTOPPED | WNOWAIT | __WALL) ==
               0 &&
           stop.si_code == CLD_TRAPPED) {
        bool is_job_control = stop.si_status >> 8;
        intptr_t number = is_job_control ? 0 : stop.si_status;
        ptrace(is_job_control ? PTRACE_DETACH : PTRACE_CONT, keeper->command, NULL, (void *)number);
        keeper->holds_command = !is_job_control;
    }
}

static void answer(Keeper *keeper, int caller)
{
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    char word = 0;
    getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    if (peer.pid == keeper->command && read(caller, &word, 1) == 1 && word == KEEPER_GREETING) {
        pthread_mutex_lock(&keeper->lock);
        replace_earlier(keeper);
        start_up_send(keeper->start_up, caller);
        pthread_mutex_unlock(&keeper->lock);
    } else if (word == KEEPER_FAREWELL) {
        hold_command(keeper);
    }
    close(caller);
    see_command_out(keeper);
}

/* On a thread of its own, so that a farewell does not wait for names to be written. The thread
 * never ends, as that would let go of the command. */
static void *answer_all(void *state)
{
    Keeper *keeper = state;
    for (int caller; (caller = accept(keeper->listener, NULL, NULL)) >= 0 || errno == EINTR;)
        if (caller >= 0)
            answer(keeper, caller);
    close(keeper->listener);
    for (;;)
        pause();
    return NULL;
}

/* A batch system warns every process of a job with a signal before it kills them all. */
static void take_warning(Keeper *keeper)
{
    struct signalfd_siginfo taken;
    if (read(keeper->signals, &taken, sizeof taken) > 0)
        keeper->next_update = 0;
}

static void wait_for_news(Keeper *keeper)
{
    pthread_mutex_lock(&keeper->lock);
    struct pollfd news[] = {{keeper->signals, POLLIN, 0},
                            {start_up_descriptor(keeper->start_up), POLLIN, 0},
                            {keeper->command_descriptor, POLLIN, 0}};
    pthread_mutex_unlock(&keeper->lock);
    double most = keeper->command_descriptor < 0 ? BLIND_SLEEP_MILLISECONDS : INFINITY;
    poll(news, LENGTH_OF(news),
         (int)fmin(most, ceil(fmax(keeper->next_update - seconds_now(), 0) * 1000)));
    if (news[1].revents) {
        pthread_mutex_lock(&keeper->lock);
        start_up_collect(keeper->start_up);
        pthread_mutex_unlock(&keeper->lock);
    }
    if (news[0].revents)
        take_warning(keeper);
    if (seconds_now() >= keeper->next_update)
        update(keeper);
}

static pid_t find_survivor(const Keeper *keeper)
{
    CLEANUP(arena_free) Arena scratch = {0};
    AUTO_ARRAY StringArray paths = {0};
    folder_list_own(&keeper->run->folder, &scratch, &paths);
    FOR_EACH (path, &paths) {
        pid_t writer = folder_writer_of(*path);
        if (writer > 0 && process_is_running(writer))
            return writer;
    }
    return 0;
}

/* Whatever the command left running is still being recorded. */
static void outlast_survivors(Keeper *keeper)
{
    poll(NULL, 0, LONGEST_SLEEP_MILLISECONDS);
    for (pid_t survivor; (survivor = find_survivor(keeper)); update(keeper)) {
        while (process_is_running(survivor) && seconds_now() < keeper->next_update) {
            struct pollfd warning = {keeper->signals, POLLIN, 0};
            if (poll(&warning, 1, LONGEST_SLEEP_MILLISECONDS) <= 0)
                continue;
            update(keeper);
            return;
        }
    }
}

static void settle_in(Keeper *keeper, int ready)
{
    setsid();
    prctl(PR_SET_NAME, "anyprof-keeper");
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    /* Whoever reads the command's messages to their end, as launchers do, so waits for us too. */
    descriptors_close_all_but((int[]){STDERR_FILENO, ready}, 2);
    keeper->signals = signalfd(-1, &all, SFD_NONBLOCK);
    keeper->command_descriptor = (int)syscall(PIDFD_OPEN, keeper->command, 0);
    keeper->listener = listen_for_command(keeper->run->folder.run);
    keeper->naming.folder = &keeper->run->folder;
    keeper->start_up = start_up_open(keeper->command, keeper->run->request->frequency,
                                     naming_workspace(&keeper->naming));
    keeper->start = seconds_now();
    keeper->next_update = keeper->start + naming_interval(0, 0);
    pthread_t answerer;
    if (keeper->listener >= 0 && pthread_create(&answerer, NULL, answer_all, keeper) != 0)
        close(keeper->listener);
    pid_t self = getpid();
    if (write(ready, &self, sizeof self) < 0 || chdir("/") != 0)
        _exit(EXIT_FAILURE);
    close(ready);
}

static _Noreturn void keep(Keeper *keeper, int ready)
{
    settle_in(keeper, ready);
    while (process_is_running(keeper->command))
        wait_for_news(keeper);
    update(keeper);
    naming_diagnose(&keeper->naming, keeper->run->diagnostics);
    keeper->run->say(keeper->run->diagnostics);
    if (keeper->holds_command)
        waitpid(keeper->command, NULL, __WALL);
    dup2(STDIN_FILENO, STDERR_FILENO);
    outlast_survivors(keeper);
    _exit(EXIT_SUCCESS);
}

/* Returns 0 in a new process that the command's wait() will never meet. */
static pid_t fork_unseen(void)
{
    int adopts_orphans = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &adopts_orphans);
    /* An orphan would come back to us. wait() passes over a child that has no exit signal. */
    if (adopts_orphans || getpid() == 1)
        return (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
    pid_t middle = fork();
    if (middle == 0 && fork() != 0)
        _exit(EXIT_SUCCESS);
    if (middle > 0)
        waitpid(middle, NULL, 0);
    return middle;
}

bool keeper_start(Run *run, Error *error)
{
    Keeper keeper = {.run = run, .command = getpid(), .lock = PTHREAD_MUTEX_INITIALIZER};
    int ends[2];
    if (pipe(ends) != 0)
        return FAIL(error, "cannot start a process: %s", strerror(errno));
    int news = descriptor_set_aside(ends[0]), ready = descriptor_set_aside(ends[1]);
    if (fork_unseen() == 0)
        keep(&keeper, ready);
    close(ready);
    pid_t id = 0;
    bool has_started = read(news, &id, sizeof id) == sizeof id;
    close(news);
    if (has_started) /* Yama lets only ancestors trace, unless told otherwise. */
        prctl(PR_SET_PTRACER, id);
    return has_started || FAIL(error, "cannot start a process; see 'ulimit -u' and 'ulimit -n'");
}

#endif
