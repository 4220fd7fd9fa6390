#include "runtime/store.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/identity.h"
#include "runtime/text.h"

/* The file grows by an eighth at a time, within these bounds. */
enum { SMALLEST_EXTENT = 8 << 10, LARGEST_EXTENT = 1 << 20 };

static char folder[PATH_MAX], run[32], path[PATH_MAX + NAME_MAX];
static RecorderHeader draft, *header = &draft;
static ino_t inode;
static long failure; /* An errno. */
static bool has_explained;
static bool is_first_process;
static uint64_t children_at_launch, start_time;

/* The part of the file that is being filled. */
static struct {
    char *memory;
    uint64_t start, end;
    uint64_t reserved; /* The end of the last record, whole or not. */
} extent;

static void read_clocks_at_launch(void)
{
    const char *text = environment_value(environ, RECORDER_CLOCK_VARIABLE);
    if (!text || text_take_number(&text, 10) != draft.process_id || !text_take(&text, ":"))
        return;
    draft.first_clock = text_take_number(&text, 10);
    is_first_process = text_take(&text, ":");
    children_at_launch = text_take_number(&text, 10);
}

static bool copy_setting(Text to, const char *name)
{
    const char *value = environment_value(environ, name);
    return value && text_add(&to, value);
}

bool store_configure(void)
{
    const char *frequency = environment_value(environ, RECORDER_FREQUENCY_VARIABLE);
    if (!frequency || !copy_setting(TEXT_IN(folder), RECORDER_FOLDER_VARIABLE) ||
        !copy_setting(TEXT_IN(run), RECORDER_RUN_VARIABLE))
        return false;
    draft.frequency = (uint32_t)text_take_number(&frequency, 10);
    describe_program(&draft);
    if (environment_value(environ, RECORDER_USUAL_RATE_VARIABLE))
        draft.flags |= RECORDER_USUAL_RATE;
    if (!environment_value(environ, RECORDER_CPU_ONLY_VARIABLE))
        draft.flags |= RECORDER_WATCHED;
    store_reset();
    read_clocks_at_launch();
    return draft.frequency >= 1 && draft.frequency <= RECORDER_MAX_FREQUENCY;
}

/* The parent's extents stay mapped: fork may have been called from a handler that interrupted
 * mcount. */
void store_reset(void)
{
    draft.flags = header->flags & (RECORDER_INSTRUMENTED | RECORDER_USUAL_RATE | RECORDER_WATCHED);
    draft.size = sizeof draft;
    draft.first_clock = draft.last_clock = draft.paused_time = 0;
    draft.elapsed = draft.watcher_time = draft.longest_slice = 0;
    describe_process(&draft);
    start_time = read_clock(CLOCK_MONOTONIC);
    is_first_process = false;
    header = &draft;
    extent.start = extent.end = 0;
}

RecorderHeader *store_header(void)
{
    return LOAD(header);
}

bool store_has_file(void)
{
    return store_header() != &draft;
}

void store_set_flag(uint32_t flag)
{
    __atomic_fetch_or(&store_header()->flags, flag, __ATOMIC_RELAXED);
}

void store_clear_flag(uint32_t flag)
{
    __atomic_fetch_and(&store_header()->flags, ~flag, __ATOMIC_RELAXED);
}

bool store_is_first_process(void)
{
    return is_first_process && store_is_ours();
}

void store_backdate(uint64_t age)
{
    start_time -= age;
    store_header()->start_date -= age;
}

uint64_t store_now(void)
{
    return read_clock(CLOCK_MONOTONIC) - start_time;
}

void store_note_clocks(void)
{
    STORE(store_header()->elapsed, store_now());
    STORE(store_header()->last_clock, read_clock(CLOCK_PROCESS_CPUTIME_ID));
    struct rusage used = {0};
    if (is_first_process)
        SYSTEM_CALL(getrusage, RUSAGE_CHILDREN, &used);
    if (cpu_time_in(&used) > children_at_launch)
        STORE(store_header()->children_time, cpu_time_in(&used) - children_at_launch);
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
    return LOAD(failure);
}

void store_explain_failure(void)
{
    if (store_has_failed() && !EXCHANGE(has_explained, true))
        STORE(has_explained,
              COMPLAIN("cannot write ", path, ": ", describe_error(failure),
                       "; the program goes on, but ",
                       store_has_file() ? "its recording is incomplete" : "is not recorded"));
}

void store_fail(long error_number)
{
    if (EXCHANGE(failure, error_number))
        return;
    store_set_flag(RECORDER_INCOMPLETE);
    store_explain_failure();
}

/* Writing past the limit would raise SIGXFSZ. */
static bool may_write_up_to(uint64_t end)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    SYSTEM_CALL(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    return end <= limit.rlim_cur;
}

/* This file follows the one at `path`. The CPU clock runs on through exec, so it begins where that
 * one ended. */
static void follow_earlier_file(void)
{
    RecorderHeader earlier = {0};
    long file = SYSTEM_CALL(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    SYSTEM_CALL(read, file, &earlier, sizeof earlier);
    if (is_first_process && earlier.flags & RECORDER_REPLACED && may_write_up_to(SMALLEST_EXTENT)) {
        earlier.flags &= ~(uint32_t)RECORDER_REPLACED;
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

static void name_file(unsigned image)
{
    Text name = TEXT_IN(path);
    text_add(&name, folder);
    text_add(&name, "/");
    char *host = name.next;
    for (text_add(&name, draft.host); *host; host++)
        *host = (char)(*host == '/' ? '_' : *host);
    text_add(&name, "-");
    text_add_number(&name, draft.process_id);
    text_add(&name, "-");
    text_add_number(&name, image);
    if (draft.rank != RECORDER_NO_RANK) {
        text_add(&name, RECORDER_RANK_PREFIX);
        text_add_number(&name, draft.rank);
    }
    text_add(&name, ".");
    text_add(&name, run);
    text_add(&name, RECORDER_SUFFIX);
}

static long create_file(void)
{
    for (unsigned image = 0;; image++) {
        name_file(image);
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
    if (!may_write_up_to(end))
        return -EFBIG;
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

/* Closes the file, and returns 0 or a negated errno. */
static long map_extent(long file)
{
    uint64_t start = round_up(extent.end, page_size), size = start / 8;
    size = size < SMALLEST_EXTENT ? SMALLEST_EXTENT : size > LARGEST_EXTENT ? LARGEST_EXTENT : size;
    size = round_up(size, page_size);
    long result = fill(file, extent.end, start + size);
    if (!result)
        result = SYSTEM_CALL(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, start);
    long closed = SYSTEM_CALL(close, file); /* NFS reports a full disk only now. */
    if (result < 0 || closed < 0)
        return result < 0 ? result : closed;
    /* What is still in use comes back from the file. */
    if (extent.end)
        release_memory(extent.memory, extent.end - extent.start);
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

void *store_reserve(size_t size, size_t alignment)
{
    if (failure || (round_up(header->size, alignment) + size > extent.end && !grow()))
        return NULL;
    uint64_t at = round_up(header->size > extent.start ? header->size : extent.start, alignment);
    extent.reserved = at + size;
    return extent.memory + (at - extent.start);
}

void store_commit(void)
{
    STORE(header->size, extent.reserved);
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
