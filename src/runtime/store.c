#include "runtime/store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "runtime/machine.h"

/* The file grows by an eighth at a time, within these bounds. */
enum { SMALLEST_EXTENT = 8 << 10, LARGEST_EXTENT = 1 << 20 };

static char folder[PATH_MAX], run[32], path[PATH_MAX + NAME_MAX];
static RecorderHeader draft, *header = &draft;
static ino_t inode;
static bool has_failed;
static bool is_first_process;
static uint64_t children_at_launch;

/* The part of the file that is being filled. */
static struct {
    char *memory;
    uint64_t start, end;
} extent;

static uint32_t rank_from_environment(void)
{
    static const char *const names[] = {RECORDER_RANK_VARIABLES};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *text = getenv(names[i]);
        size_t digits = text ? strspn(text, "0123456789") : 0;
        if (digits && digits < 10 && !text[digits])
            return (uint32_t)strtoul(text, NULL, 10);
    }
    return RECORDER_NO_RANK;
}

static uint32_t kernel_tick_frequency(void)
{
    struct timespec tick = {0};
    SYSTEM_CALL(clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_nsec ? (uint32_t)((NANOSECONDS + tick.tv_nsec / 2) / tick.tv_nsec) : 100;
}

static void read_clocks_at_launch(void)
{
    char *text = getenv(RECORDER_CLOCK_VARIABLE);
    if (!text || strtol(text, &text, 10) != SYSTEM_CALL(getpid) || *text != ':')
        return;
    draft.first_clock = strtoull(text + 1, &text, 10);
    is_first_process = *text == ':';
    children_at_launch = is_first_process ? strtoull(text + 1, NULL, 10) : 0;
}

static bool copy_setting(char *to, size_t size, const char *name)
{
    const char *value = getenv(name);
    return value && (size_t)snprintf(to, size, "%s", value) < size;
}

bool store_configure(void)
{
    char frequency[8];
    if (!copy_setting(folder, sizeof folder, RECORDER_FOLDER_VARIABLE) ||
        !copy_setting(run, sizeof run, RECORDER_RUN_VARIABLE) ||
        !copy_setting(frequency, sizeof frequency, RECORDER_FREQUENCY_VARIABLE))
        return false;
    draft = (RecorderHeader){
        .magic = RECORDER_MAGIC,
        .version = RECORDER_VERSION,
        .header_size = sizeof draft,
        .machine = ELF_MACHINE,
        .rank = rank_from_environment(),
        .frequency = (uint32_t)strtoul(frequency, NULL, 10),
        .tick_frequency = kernel_tick_frequency(),
    };
    struct utsname system = {0};
    uname(&system);
    snprintf(draft.host, sizeof draft.host, "%s", system.nodename);
    store_reset();
    read_clocks_at_launch();
    return draft.frequency >= 1 && draft.frequency <= RECORDER_MAX_FREQUENCY;
}

/* The parent's extents stay mapped: fork may have been called from a handler that interrupted
 * mcount. */
void store_reset(void)
{
    draft.flags = header->flags & RECORDER_INSTRUMENTED;
    draft.size = sizeof draft;
    draft.process_id = (uint32_t)SYSTEM_CALL(getpid);
    draft.first_clock = draft.last_clock = draft.paused_time = 0;
    is_first_process = false;
    header = &draft;
    extent.start = extent.end = 0;
}

RecorderHeader *store_header(void)
{
    return LOAD(header);
}

void store_set_flag(uint32_t flag)
{
    __atomic_fetch_or(&store_header()->flags, flag, __ATOMIC_RELAXED);
}

static void clear_flag(RecorderHeader *of, uint32_t flag)
{
    __atomic_fetch_and(&of->flags, ~flag, __ATOMIC_RELAXED);
}

/* The time of any other process that goes unrecorded shows in the first one's children_time. */
void store_mark_replaced(bool is_replaced)
{
    if (!is_first_process || !store_is_ours())
        return;
    if (is_replaced)
        store_set_flag(RECORDER_REPLACED);
    else
        clear_flag(store_header(), RECORDER_REPLACED);
}

void store_note_clocks(void)
{
    STORE(store_header()->last_clock, read_clock(CLOCK_PROCESS_CPUTIME_ID));
    uint64_t children = is_first_process ? children_clock() : 0;
    if (children > children_at_launch)
        STORE(store_header()->children_time, children - children_at_launch);
}

bool store_is_ours(void)
{
    return draft.process_id == SYSTEM_CALL(getpid);
}

bool store_is_usable(void)
{
    return !store_has_failed() && store_is_ours();
}

bool store_has_failed(void)
{
    return LOAD(has_failed);
}

void store_fail(long error_number)
{
    if (__atomic_exchange_n(&has_failed, true, __ATOMIC_SEQ_CST))
        return;
    store_set_flag(RECORDER_INCOMPLETE);
    complain("cannot write %s: %s; the program goes on, but %s", path, describe_error(error_number),
             store_header() == &draft ? "is not recorded" : "its recording is incomplete");
}

/* This file follows the one at `path`. The CPU clock runs on through exec, so it begins where that
 * one ended. */
static void follow_earlier_file(void)
{
    RecorderHeader earlier = {0};
    long file = SYSTEM_CALL(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    SYSTEM_CALL(read, file, &earlier, sizeof earlier);
    if (is_first_process && earlier.flags & RECORDER_REPLACED) {
        clear_flag(&earlier, RECORDER_REPLACED);
        SYSTEM_CALL(pwrite64, file, &earlier.flags, sizeof earlier.flags,
                    offsetof(RecorderHeader, flags));
    }
    SYSTEM_CALL(close, file);
    uint64_t end = earlier.first_clock + earlier.sampled_time + earlier.paused_time;
    end = end > earlier.last_clock ? end : earlier.last_clock;
    uint64_t now = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    if (end > draft.first_clock)
        draft.first_clock = end < now ? end : now;
}

static long create_file(void)
{
    char host[sizeof draft.host], rank[24] = "";
    memcpy(host, draft.host, sizeof host);
    for (char *slash; (slash = strchr(host, '/'));)
        *slash = '_';
    if (draft.rank != RECORDER_NO_RANK)
        snprintf(rank, sizeof rank, RECORDER_RANK_PREFIX "%u", draft.rank);
    for (unsigned image = 0;; image++) {
        snprintf(path, sizeof path, "%s/%s-%u-%u%s.%s" RECORDER_SUFFIX, folder, host,
                 draft.process_id, image, rank, run);
        long file =
            SYSTEM_CALL(openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file != -EEXIST)
            return file;
        follow_earlier_file();
    }
}

static ino_t inode_of(long file)
{
    struct stat status = {0};
    SYSTEM_CALL(fstat, file, &status);
    return status.st_ino;
}

static long reopen_file(void)
{
    long file = SYSTEM_CALL(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    if (file < 0 || inode_of(file) == inode)
        return file;
    SYSTEM_CALL(close, file);
    return -ENOENT;
}

/* Real bytes, because a store into a hole on a full disk would raise SIGBUS. */
static long fill(long file, uint64_t start, uint64_t end)
{
    static char zeros[SMALLEST_EXTENT];
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    SYSTEM_CALL(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    if (end > limit.rlim_cur)
        return -EFBIG; /* Trying would raise SIGXFSZ. */
    while (start < end) {
        size_t size = end - start < sizeof zeros ? end - start : sizeof zeros;
        long written = start ? SYSTEM_CALL(pwrite64, file, zeros, size, start)
                             : SYSTEM_CALL(pwrite64, file, &draft, sizeof draft, 0);
        if (written <= 0)
            return written ? written : -ENOSPC;
        start += (uint64_t)written;
    }
    return 0;
}

static uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/* Closes the file, and returns 0 or a negated errno. */
static long map_extent(long file)
{
    uint64_t page = getauxval(AT_PAGESZ), start = round_up(extent.end, page), size = start / 8;
    size = size < SMALLEST_EXTENT ? SMALLEST_EXTENT : size > LARGEST_EXTENT ? LARGEST_EXTENT : size;
    size = round_up(size, page);
    long result = fill(file, extent.end, start + size);
    if (!result)
        result = SYSTEM_CALL(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, start);
    long closed = SYSTEM_CALL(close, file); /* NFS reports a full disk only now. */
    if (result < 0 || closed < 0)
        return result < 0 ? result : closed;
    extent.memory = (char *)result;
    extent.start = start;
    extent.end = start + size;
    return 0;
}

static long start_file(void)
{
    long file = create_file();
    if (file < 0)
        return file;
    inode = inode_of(file);
    long result = map_extent(file);
    if (result < 0)
        SYSTEM_CALL(unlinkat, AT_FDCWD, path);
    else
        STORE(header, (RecorderHeader *)extent.memory);
    return result;
}

static bool grow(void)
{
    bool is_new = header == &draft;
    long result = is_new ? start_file() : reopen_file();
    if (!is_new && result >= 0)
        result = map_extent(result);
    if (result < 0)
        store_fail(-result);
    return result >= 0;
}

void *store_append(size_t size, size_t alignment)
{
    if (has_failed || (round_up(header->size, alignment) + size > extent.end && !grow()))
        return NULL;
    uint64_t at = round_up(header->size > extent.start ? header->size : extent.start, alignment);
    STORE(header->size, at + size);
    return extent.memory + (at - extent.start);
}

void store_trim(void)
{
    long file = header == &draft ? -1 : reopen_file();
    if (file < 0)
        return;
    if (SYSTEM_CALL(ftruncate, file, header->size) == 0)
        extent.end = header->size;
    SYSTEM_CALL(close, file);
}
