/* The histogram: where the program was at each hundredth of a second of its CPU time. */
#include <errno.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/ucontext.h>
#include <time.h>

#include "runtime/gmon/gmon.h"

#if defined __APPLE__ && defined __aarch64__
#define PROGRAM_COUNTER(machine) __darwin_arm_thread_state64_get_pc((machine)->__ss)
#elif defined __APPLE__
#define PROGRAM_COUNTER(machine) (machine)->__ss.__rip
#elif defined __x86_64__
#define PROGRAM_COUNTER(machine) (machine).gregs[REG_RIP]
#elif defined __i386__
#define PROGRAM_COUNTER(machine) (machine).gregs[REG_EIP]
#elif defined __aarch64__
#define PROGRAM_COUNTER(machine) (machine).pc
#elif defined __arm__
#define PROGRAM_COUNTER(machine) (machine).arm_pc
#elif defined __powerpc64__
#define PROGRAM_COUNTER(machine) (machine).gp_regs[32]
#elif defined __riscv
#define PROGRAM_COUNTER(machine) (machine).__gregs[0]
#elif defined __s390__
#define PROGRAM_COUNTER(machine) (machine).psw.addr
#endif

enum { NANOSECONDS_PER_TICK = 1000000000 / GMON_RATE };

static const GmonProgram *sampled;
static unsigned long *bins;
static unsigned long ticks_given;
static long long started_at;

static long long cpu_nanoseconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* When many threads run, signals merge. So each stands for all the ticks since the one before. */
static unsigned long take_ticks(void)
{
    long long elapsed = cpu_nanoseconds() - started_at + NANOSECONDS_PER_TICK / 2;
    unsigned long due = (unsigned long)(elapsed / NANOSECONDS_PER_TICK), given;
    do
        given = __atomic_load_n(&ticks_given, __ATOMIC_RELAXED);
    while (due > given && !__sync_bool_compare_and_swap(&ticks_given, given, due));
    return due > given ? due - given : 0;
}

static void anyprof_gmon_tick(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details;
    int saved = errno;
    uintptr_t address = (uintptr_t)PROGRAM_COUNTER(((ucontext_t *)context)->uc_mcontext);
    unsigned long ticks = take_ticks();
    if (gmon_is_in_program(sampled, address))
        __sync_fetch_and_add(&bins[(address - sampled->low) / GMON_BIN_WIDTH], ticks);
    errno = saved;
}

void anyprof_gmon_start_clock(const GmonProgram *program)
{
    struct sigaction action;
    if (sigaction(SIGPROF, NULL, &action) != 0 ||
        (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN))
        return;
    sampled = program;
    bins = gmon_allocate((program->high - program->low) / GMON_BIN_WIDTH * sizeof *bins);
    if (!bins)
        return;
    started_at = cpu_nanoseconds();
    action.sa_sigaction = anyprof_gmon_tick;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    sigfillset(&action.sa_mask);
    struct timeval period = {.tv_usec = NANOSECONDS_PER_TICK / 1000};
    if (sigaction(SIGPROF, &action, NULL) != 0 ||
        setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL) != 0)
        bins = NULL;
}

const unsigned long *anyprof_gmon_stop_clock(void)
{
    struct sigaction action;
    struct itimerval timer;
    if (!bins || sigaction(SIGPROF, NULL, &action) != 0 || action.sa_sigaction != anyprof_gmon_tick)
        return NULL;
    /* The handler stays, as a signal may be on its way. */
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, &timer);
    return timer.it_interval.tv_usec ? bins : NULL;
}
