#include "runtime/letters.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "runtime/signals.h"
#include "runtime/store.h"
#include "runtime/threads.h"

DECLARE_NEXT(raise);
DECLARE_NEXT(pthread_sigqueue);
static void *next_pthread_kill, *next_old_pthread_kill;

/* Under the lock, so that no thread finds a letter whose signal is still to be sent. */
static bool post(Thread *thread, const siginfo_t *signal)
{
    if (!thread)
        return false;
    long process = SYSTEM_CALL(getpid), id = thread->entry.id;
    thread->letter.signal = *signal;
    STORE(thread->letter.is_waiting, true);
    long failure = signal->si_code == SI_TKILL
                       ? SYSTEM_CALL(tgkill, process, id, SAMPLE_SIGNAL)
                       : SYSTEM_CALL(rt_tgsigqueueinfo, process, id, SAMPLE_SIGNAL, signal);
    STORE(thread->letter.is_waiting, !failure);
    return !failure;
}

void letters_send_to_self(const siginfo_t *signal)
{
    SECTION;
    LOCKED;
    if (!store_is_ours() || !post(thread_if_recorded(), signal))
        SYSTEM_CALL(tgkill, SYSTEM_CALL(getpid), SYSTEM_CALL(gettid), SAMPLE_SIGNAL);
}

/* Inside the recorder, where it is blocked. */
static bool is_pending(void)
{
    uint64_t set = 0;
    SYSTEM_CALL(rt_sigpending, &set, KERNEL_SIGSET_SIZE);
    return set & SIGNAL_BIT;
}

/* NULL if the calling thread has none. */
static Letter *own_letter(void)
{
    Thread *thread = thread_if_recorded();
    return thread && LOAD(thread->letter.is_waiting) && store_is_ours() ? &thread->letter : NULL;
}

bool letters_claim(siginfo_t *signal)
{
    Letter *letter = own_letter();
    bool is_programs = signal_source(signal) == SOURCE_PROGRAM;
    if (!letter)
        return is_programs;
    SECTION;
    LOCKED;
    /* One that is pending behind a sample's may be the letter's own. */
    if (is_programs ? signal->si_code != letter->signal.si_code : is_pending())
        return is_programs;
    letter->is_waiting = false;
    if (!is_programs)
        *signal = letter->signal;
    return true;
}

void letters_discard_if_read(void)
{
    Letter *letter = own_letter();
    LOCKED;
    if (letter && !is_pending())
        letter->is_waiting = false;
}

static Thread *find_thread(pthread_t handle, pid_t id)
{
    Thread *thread = threads_all();
    while (thread &&
           !(thread->handle && (id ? thread->entry.id == (uint32_t)id : thread->handle == handle)))
        thread = thread->next;
    return thread;
}

/* False if it is for the C library to send. The thread is named by its id, or else its handle. */
static bool send_with_letter(int number, pthread_t handle, pid_t id, const union sigval *value)
{
    if (number != SAMPLE_SIGNAL || inside_recorder || !store_is_ours())
        return false;
    siginfo_t signal = {.si_signo = number, .si_code = value ? SI_QUEUE : SI_TKILL};
    signal.si_pid = (pid_t)SYSTEM_CALL(getpid);
    signal.si_uid = (uid_t)SYSTEM_CALL(getuid);
    if (value)
        signal.si_value = *value;
    SECTION;
    LOCKED;
    return post(find_thread(handle, id), &signal);
}

/* glibc 2.34 changed what pthread_kill returns for a thread that has ended, and programs rely on
 * the answer that they were linked for. */
#define NEW_VERSION "GLIBC_2.34"
#ifdef __x86_64__
#define OLD_VERSION "GLIBC_2.2.5"
#else
#define OLD_VERSION "GLIBC_2.17"
#endif

typedef int Kill(pthread_t handle, int number);

static Kill *next_kill(bool is_old)
{
    return (Kill *)(is_old ? find_next_version(&next_old_pthread_kill, "pthread_kill", OLD_VERSION)
                           : find_next_version(&next_pthread_kill, "pthread_kill", NEW_VERSION));
}

/* As DECLARE_NEXT does. */
__attribute__((constructor)) static void find_definitions(void)
{
    (void)next_kill(true), (void)next_kill(false);
}

EXPORT Kill stand_in_new_kill, stand_in_old_kill;
__asm__(".symver stand_in_new_kill, pthread_kill@@" NEW_VERSION);
__asm__(".symver stand_in_old_kill, pthread_kill@" OLD_VERSION);

int stand_in_new_kill(pthread_t handle, int number)
{
    return send_with_letter(number, handle, 0, NULL) ? 0 : next_kill(false)(handle, number);
}

int stand_in_old_kill(pthread_t handle, int number)
{
    return send_with_letter(number, handle, 0, NULL) ? 0 : next_kill(true)(handle, number);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names. */

EXPORT int pthread_sigqueue(pthread_t handle, int number, const union sigval value)
{
    return send_with_letter(number, handle, 0, &value) ? 0
           : NEXT(pthread_sigqueue) ? NEXT(pthread_sigqueue)(handle, number, value)
                                    : ENOSYS;
}

EXPORT int raise(int number)
{
    return send_with_letter(number, 0, (pid_t)SYSTEM_CALL(gettid), NULL) ? 0 : NEXT(raise)(number);
}

/* NOLINTNEXTLINE(readability-redundant-declaration): older headers lack it. */
EXPORT int tgkill(pid_t process, pid_t id, int number);
int tgkill(pid_t process, pid_t id, int number)
{
    if (id && process == SYSTEM_CALL(getpid) && send_with_letter(number, 0, id, NULL))
        return 0;
    long result = SYSTEM_CALL(tgkill, process, id, number);
    errno = result < 0 ? (int)-result : errno;
    return result < 0 ? -1 : 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
