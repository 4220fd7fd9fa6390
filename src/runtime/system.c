#include "runtime/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { FREE, TAKEN, WAITED_FOR };

size_t page_size;
unsigned cpu_count;
THREAD_LOCAL bool inside_recorder;
Lock main_lock;
static struct stat standard_error;

static unsigned count_cpus(void)
{
    uint8_t mask[512] = {0};
    long size = SYSTEM_CALL(sched_getaffinity, 0, sizeof mask, mask);
    unsigned count = 0;
    for (long bit = 0; bit < 8 * size; bit++)
        count += mask[bit / 8] >> bit % 8 & 1;
    return count;
}

void system_start(void)
{
    cpu_count = count_cpus();
    page_size = getauxval(AT_PAGESZ);
    SYSTEM_CALL(fstat, STDERR_FILENO, &standard_error);
}

void *map_memory(size_t size)
{
    long address =
        SYSTEM_CALL(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (address < 0)
        return NULL;
    /* Most of it is never touched, unless the kernel backs it with huge pages. */
    SYSTEM_CALL(madvise, address, size, MADV_NOHUGEPAGE);
    return (void *)address;
}

void release_memory(void *start, size_t size)
{
    uintptr_t first = round_up((uintptr_t)start, page_size);
    uintptr_t end = ((uintptr_t)start + size) / page_size * page_size;
    if (first < end)
        SYSTEM_CALL(madvise, first, end - first, MADV_DONTNEED);
}

uint64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    SYSTEM_CALL(clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS + (uint64_t)now.tv_nsec;
}

uint64_t times_blocked(void)
{
    struct rusage used = {0};
    SYSTEM_CALL(getrusage, RUSAGE_THREAD, &used);
    return (uint64_t)used.ru_nvcsw;
}

/* Not the private kind, with which the kernel would not announce the end of a thread. */
void sleep_on(uint32_t *word, uint32_t value, uint64_t timeout)
{
    struct timespec limit = {(time_t)(timeout / NANOSECONDS), (long)(timeout % NANOSECONDS)};
    SYSTEM_CALL(futex, word, FUTEX_WAIT, value, timeout ? &limit : NULL);
}

void wake_sleeper(uint32_t *word)
{
    SYSTEM_CALL(futex, word, FUTEX_WAKE, 1);
}

Section section_enter(void)
{
    Section section = {.was_inside = inside_recorder};
    uint64_t all = UINT64_MAX;
    SYSTEM_CALL(rt_sigprocmask, SIG_SETMASK, &all, &section.mask, KERNEL_SIGSET_SIZE);
    inside_recorder = true;
    return section;
}

void section_leave(const Section *section)
{
    inside_recorder = section->was_inside;
    SYSTEM_CALL(rt_sigprocmask, SIG_SETMASK, &section->mask, NULL, KERNEL_SIGSET_SIZE);
}

/* Not the C library's mutex: sanitizers stand in for it, and it does without atomic instructions
 * while it knows of only one thread. */
Lock *lock_take(Lock *lock)
{
    enum { SPINS = 2000 };
    for (int spin = 0; spin < SPINS; spin++) {
        uint32_t expected = FREE;
        if (LOAD(lock->state) == FREE &&
            __atomic_compare_exchange_n(&lock->state, &expected, TAKEN, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED))
            return lock;
    }
    while (EXCHANGE(lock->state, WAITED_FOR) != FREE)
        sleep_on(&lock->state, WAITED_FOR, 0);
    return lock;
}

void lock_release(Lock *const *lock)
{
    if (EXCHANGE((*lock)->state, FREE) == WAITED_FOR)
        wake_sleeper(&(*lock)->state);
}

void *find_next(void **cache, const char *name)
{
    static char absent;
    void *found = LOAD(*cache);
    if (!found && !(found = dlsym(RTLD_NEXT, name))) {
        dlerror(); /* Or the program would take the failure for its own. */
        found = &absent;
    }
    STORE(*cache, found);
    return found == &absent ? NULL : found;
}

#pragma weak dlvsym /* musl has no versions. */

void *find_next_version(void **cache, const char *name, const char *version)
{
    if (!LOAD(*cache) && dlvsym) {
        void *found = dlvsym(RTLD_NEXT, name, version);
        if (!found)
            dlerror();
        STORE(*cache, found);
    }
    return find_next(cache, name);
}

static struct iovec piece(const char *text)
{
    return (struct iovec){(void *)text, strlen(text)};
}

/* A write to a closed pipe, or past the limit on a file's size, raises a signal that would end the
 * program. It is blocked here, and so can be taken back, unless it might be the program's own. */
static bool write_without_signal(const struct iovec *pieces, size_t count)
{
    uint64_t fatal = UINT64_C(1) << (SIGPIPE - 1) | UINT64_C(1) << (SIGXFSZ - 1), pending = 0;
    SYSTEM_CALL(rt_sigpending, &pending, KERNEL_SIGSET_SIZE);
    if (pending & fatal)
        return false;
    long written = SYSTEM_CALL(writev, STDERR_FILENO, pieces, count);
    if (written == -EPIPE || written == -EFBIG)
        SYSTEM_CALL(rt_sigtimedwait, &fatal, NULL, &(struct timespec){0}, KERNEL_SIGSET_SIZE);
    return written > 0;
}

bool complain(const char *const pieces[])
{
    struct stat now = {0};
    if (SYSTEM_CALL(fstat, STDERR_FILENO, &now) < 0 || now.st_dev != standard_error.st_dev ||
        now.st_ino != standard_error.st_ino)
        return false;
    struct iovec line[10] = {piece("anyprof: warning: ")};
    size_t count = 1;
    while (*pieces && count + 1 < COUNT_OF(line))
        line[count++] = piece(*pieces++);
    line[count++] = piece("\n");
    return write_without_signal(line, count);
}

const char *describe_error(long error_number)
{
    switch (error_number) {
    case ENOSPC:
        return "no space left on the device";
    case EDQUOT:
        return "the disk quota is used up";
    case EFBIG:
        return "the file size limit is reached";
    case EACCES:
    case EPERM:
    case EROFS:
        return "writing is not permitted";
    case ENOENT:
        return "it or its folder is gone";
    case EMFILE:
    case ENFILE:
        return "too many open files";
    case ENOMEM:
        return "out of memory";
    case ENODEV:
        return "its file system cannot map files";
    default:
        return "the system refused";
    }
}
