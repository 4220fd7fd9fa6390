#include "record/perf/events.h"

#include "config.h"

#ifdef HAVE_RECORDER

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/numbers.h"
#include "base/text.h"
#include "record/system.h"

/* In the order of asm/perf_regs.h: all general registers, the stack pointer and the pc. */
#ifdef __x86_64__
#define REGISTER_MASK UINT64_C(0xff01ff)
#else
#define REGISTER_MASK UINT64_C(0x1ffffffff)
#endif

enum {
    /* Anyone may lock the smallest for each CPU. More depends on "ulimit -l". */
    SMALLEST_RING = 512 << 10,
    LARGEST_RING = 8 << 20,
    MOST_FOR_ALL_RINGS = 256 << 20,
    STACK_SIZE = 32 << 10,
    SAMPLE_SIZE = STACK_SIZE + 512,
    LARGEST_RECORD = 1 << 16,
};

static struct perf_event_attr attributes(const Events *events, Following following, uint64_t period)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period,
        .sample_type =
            PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = REGISTER_MASK,
        .sample_stack_user = STACK_SIZE,
        .disabled = 1,
        .enable_on_exec = following != FOLLOW_RUNNING,
        .inherit = following != FOLLOW_FIRST_THREAD,
        .exclude_kernel = !events->sees_kernel,
        .exclude_hv = 1,
        .mmap = 1,
        .mmap2 = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .watermark = 1,
        .wakeup_watermark = SMALLEST_RING / 4,
    };
}

/* With Linux 5.12 or later. Older headers have no name for this bit of the word of flags. */
static void ask_for_build_ids(struct perf_event_attr *wanted)
{
    enum { FLAGS_OFFSET = 40, BUILD_ID_BIT = 34 };
    ((uint8_t *)wanted)[FLAGS_OFFSET + BUILD_ID_BIT / 8] |= 1 << BUILD_ID_BIT % 8;
}

static long paranoia(void)
{
    char text[16] = "";
    FILE *file = fopen("/proc/sys/kernel/perf_event_paranoid", "r");
    bool is_read = file && fgets(text, sizeof text, file);
    if (file)
        fclose(file);
    return is_read ? strtol(text, NULL, 10) : 0;
}

static bool explain(int reason, pid_t process, Error *error)
{
    char maps[64];
    snprintf(maps, sizeof maps, "/proc/%jd/maps", (intmax_t)process);
    FILE *readable = fopen(maps, "r");
    if (readable)
        fclose(readable);
    if (reason == ESRCH)
        return FAIL(error, "process %jd has ended", (intmax_t)process);
    if (reason == EMFILE)
        return FAIL(error,
                    "perf events need a descriptor for each thread and CPU; raise 'ulimit -Hn'");
    if (reason != EACCES && reason != EPERM && reason != ENOSYS)
        return FAIL(error, "the kernel refuses perf events (%s); they need Linux 4.1 or later",
                    strerror(reason));
    if (!readable)
        return FAIL(error, "process %jd is another user's, or is protected; record it with sudo",
                    (intmax_t)process);
    if (reason != ENOSYS && paranoia() > 2)
        return FAIL(error,
                    "the kernel refuses perf events, as kernel.perf_event_paranoid is %ld; allow "
                    "them with 'sudo sysctl kernel.perf_event_paranoid=2'",
                    paranoia());
    return FAIL(error,
                "the kernel refuses perf events (%s); they need kernel.perf_event_paranoid at 2 or "
                "less, and in a container a seccomp policy that allows perf_event_open, as with "
                "'docker run --cap-add=PERFMON'",
                strerror(reason));
}

static int open_event(Events *events, pid_t thread, int cpu, Following following, uint64_t period)
{
    struct perf_event_attr wanted = attributes(events, following, period);
    if (events->gets_build_ids)
        ask_for_build_ids(&wanted);
    int descriptor =
        (int)syscall(SYS_perf_event_open, &wanted, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0 && events->sees_kernel && !events->descriptors.count &&
        (errno == EACCES || errno == EPERM)) {
        events->sees_kernel = false;
        return open_event(events, thread, cpu, following, period);
    }
    if (descriptor < 0 && events->gets_build_ids && !events->descriptors.count && errno == EINVAL) {
        events->gets_build_ids = false;
        return open_event(events, thread, cpu, following, period);
    }
    if (descriptor >= 0)
        ARRAY_PUSH(&events->descriptors, (struct pollfd){.fd = descriptor, .events = POLLIN});
    return descriptor;
}

static void list_threads(pid_t process, Following following, IndexArray *threads)
{
    CLEANUP(arena_free) Arena scratch = {0};
    AUTO_ARRAY StringArray paths = {0};
    Error gone;
    if (following == FOLLOW_RUNNING)
        folder_list(arena_format(&scratch, "/proc/%jd/task", (intmax_t)process), &scratch, &paths,
                    &gone);
    FOR_EACH (path, &paths)
        ARRAY_PUSH(threads, (uint32_t)strtoul(path_base(*path), NULL, 10));
    if (!threads->count)
        ARRAY_PUSH(threads, (uint32_t)process);
}

static size_t mapped_size(const Events *events)
{
    return (size_t)sysconf(_SC_PAGESIZE) + events->ring_size;
}

static void unmap_rings(Events *events)
{
    FOR_EACH (ring, &events->rings) {
        if (ring->memory)
            munmap(ring->memory, mapped_size(events));
        ring->memory = NULL;
    }
}

static bool map_all_rings(Events *events)
{
    FOR_EACH (ring, &events->rings) {
        void *memory = mmap(NULL, mapped_size(events), PROT_READ | PROT_WRITE, MAP_SHARED,
                            ring->descriptor, 0);
        if (memory == MAP_FAILED)
            return false;
        ring->memory = memory;
    }
    return true;
}

static bool map_rings(Events *events, size_t largest, Error *error)
{
    for (events->ring_size = largest; events->ring_size >= SMALLEST_RING; events->ring_size /= 2) {
        if (events->ring_size > SMALLEST_RING &&
            events->ring_size * events->rings.count > MOST_FOR_ALL_RINGS)
            continue;
        if (map_all_rings(events))
            return true;
        unmap_rings(events);
    }
    return FAIL(error, "cannot lock memory for perf events; raise 'ulimit -l' or "
                       "kernel.perf_event_mlock_kb");
}

/* An event that threads inherit must be bound to one CPU. The first for each has its ring, and
 * `outputs` says whose ring each of the others is to share. */
static int open_all(Events *events, pid_t process, Following following, uint64_t period,
                    IndexArray *outputs)
{
    AUTO_ARRAY IndexArray threads = {0};
    list_threads(process, following, &threads);
    int cpus = following == FOLLOW_FIRST_THREAD ? 0 : (int)sysconf(_SC_NPROCESSORS_CONF);
    for (int cpu = cpus ? 0 : -1; cpu < cpus; cpu++) {
        size_t earlier_rings = events->rings.count;
        FOR_EACH (thread, &threads) {
            int descriptor = open_event(events, (pid_t)*thread, cpu, following, period);
            if (descriptor < 0 && (errno == ESRCH || errno == ENODEV)) /* Ended, or offline. */
                continue;
            if (descriptor < 0)
                return errno;
            if (events->rings.count == earlier_rings)
                ARRAY_PUSH(&events->rings, (Ring){.descriptor = descriptor});
            ARRAY_PUSH(outputs, (uint32_t)ARRAY_LAST(&events->rings)->descriptor);
        }
    }
    return events->rings.count ? 0 : ESRCH;
}

static void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

bool events_open(Events *events, pid_t process, Following following, uint64_t period, Error *error)
{
    *events = (Events){.sees_kernel = true,
                       .gets_build_ids = following != FOLLOW_FIRST_THREAD,
                       .whole = allocate(LARGEST_RECORD, 1)};
    AUTO_ARRAY IndexArray outputs = {0};
    /* One event needs none, and may be opened before the command inherits our limits. */
    if (following != FOLLOW_FIRST_THREAD)
        allow_many_descriptors();
    int reason = open_all(events, process, following, period, &outputs);
    if (reason)
        return explain(reason, process, error);
    if (!map_rings(events, following == FOLLOW_FIRST_THREAD ? SMALLEST_RING : LARGEST_RING, error))
        return false;
    for (size_t i = 0; i < outputs.count; i++) {
        int descriptor = events->descriptors.items[i].fd, output = (int)outputs.items[i];
        if (descriptor != output && ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, output) != 0)
            return explain(errno, process, error);
    }
    FOR_EACH (event, &events->descriptors)
        if (following == FOLLOW_RUNNING)
            ioctl(event->fd, PERF_EVENT_IOC_ENABLE, 0);
    return true;
}

static int descriptor_of(const struct pollfd *event)
{
    return event->fd < 0 ? ~event->fd : event->fd;
}

void events_wait(Events *events, int milliseconds)
{
    poll(events->descriptors.items, events->descriptors.count, milliseconds);
    /* That of a thread that has ended would wake us at once for ever. poll passes over negatives.
     */
    FOR_EACH (event, &events->descriptors)
        if (event->revents & (POLLHUP | POLLERR))
            event->fd = ~event->fd;
}

/* The kernel hangs up on an event once its thread and all that inherited it have ended. */
bool events_have_ended(Events *events)
{
    events_wait(events, 0);
    FOR_EACH (event, &events->descriptors)
        if (event->fd >= 0)
            return false;
    return true;
}

void events_gather(Events *events)
{
    events->horizon = (uint64_t)(seconds_now() * 1e9);
    FOR_EACH (ring, &events->rings) {
        struct perf_event_mmap_page *page = ring->memory;
        ring->head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    }
}

static const uint8_t *ring_data(const Events *events, const Ring *ring)
{
    return (const uint8_t *)ring->memory + (mapped_size(events) - events->ring_size);
}

/* Records are aligned to words, so none of those is split. */
static const void *word_at(const Events *events, const Ring *ring, size_t offset)
{
    return ring_data(events, ring) + ((ring->tail + offset) & (events->ring_size - 1));
}

static uint64_t time_of_first(const Events *events, const Ring *ring)
{
    const struct perf_event_header *header = word_at(events, ring, 0);
    size_t offset = header->type == PERF_RECORD_SAMPLE ? 16 : header->size - sizeof(uint64_t);
    return *(const uint64_t *)word_at(events, ring, offset);
}

static void free_what_was_read(Events *events, Ring *ring)
{
    struct perf_event_mmap_page *page = ring->memory;
    uint64_t used = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE) - page->data_tail;
    events->was_full |= events->ring_size - used < SAMPLE_SIZE;
    __atomic_store_n(&page->data_tail, ring->tail, __ATOMIC_RELEASE);
}

static Ring *earliest_ring(Events *events, uint64_t *time)
{
    Ring *earliest = NULL;
    *time = events->horizon;
    FOR_EACH (ring, &events->rings) {
        free_what_was_read(events, ring);
        if (ring->tail != ring->head && time_of_first(events, ring) <= *time) {
            *time = time_of_first(events, ring);
            earliest = ring;
        }
    }
    return earliest;
}

static Bytes take_record(Events *events, Ring *ring)
{
    const struct perf_event_header *header = word_at(events, ring, 0);
    Bytes record = {(const uint8_t *)header, header->size};
    size_t to_end = events->ring_size - (ring->tail & (events->ring_size - 1));
    ring->tail += record.size;
    if (record.size <= to_end)
        return record;
    memcpy(events->whole, record.data, to_end);
    memcpy(events->whole + to_end, ring_data(events, ring), record.size - to_end);
    return (Bytes){events->whole, record.size};
}

static void read_sample(Cursor *cursor, Event *event)
{
    cursor_u64(cursor); /* The time. */
    if (cursor_u64(cursor) != PERF_SAMPLE_REGS_ABI_64)
        return;
    event->register_mask = REGISTER_MASK;
    event->registers =
        cursor_bytes(cursor, sizeof(uint64_t) * (uint64_t)__builtin_popcountll(REGISTER_MASK));
    event->stack = cursor_bytes(cursor, cursor_u64(cursor));
    uint64_t filled = event->stack.size ? cursor_u64(cursor) : 0;
    event->stack.size = SMALLER(event->stack.size, filled);
}

static void read_mapping(Cursor *cursor, bool has_build_id, Event *event)
{
    enum { LONGEST_ID = 20 };
    event->start = cursor_u64(cursor);
    event->size = cursor_u64(cursor);
    event->file_offset = cursor_u64(cursor);
    /* Without a build id, these tell the device and the inode. */
    size_t id_size = cursor_u8(cursor);
    cursor_skip(cursor, 3);
    event->build_id = cursor_bytes(cursor, LONGEST_ID);
    event->build_id.size = has_build_id ? SMALLER(id_size, event->build_id.size) : 0;
    cursor_skip(cursor, 8); /* The protection and the flags. */
    event->name = cursor_string(cursor);
}

static bool read_event(const Events *events, Bytes record, Event *event)
{
    enum { MISC_BUILD_ID = 1 << 14 };
    Cursor cursor = cursor_over(record, false, 8);
    uint32_t type = cursor_u32(&cursor);
    unsigned misc = cursor_u16(&cursor);
    cursor_u16(&cursor);
    event->process = (pid_t)cursor_u32(&cursor);
    event->thread = (pid_t)cursor_u32(&cursor);
    switch (type) {
    case PERF_RECORD_SAMPLE:
        event->kind = EVENT_SAMPLE;
        read_sample(&cursor, event);
        break;
    case PERF_RECORD_MMAP2:
        event->kind = EVENT_MAPPING;
        read_mapping(&cursor, events->gets_build_ids && misc & MISC_BUILD_ID, event);
        break;
    case PERF_RECORD_COMM:
        event->kind = misc & PERF_RECORD_MISC_COMM_EXEC ? EVENT_EXEC : EVENT_RENAME;
        event->name = cursor_string(&cursor);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        event->kind = type == PERF_RECORD_FORK ? EVENT_FORK : EVENT_EXIT;
        event->parent_process = event->thread;
        event->thread = (pid_t)cursor_u32(&cursor);
        event->parent_thread = (pid_t)cursor_u32(&cursor);
        break;
    case PERF_RECORD_LOST:
        *event = (Event){.kind = EVENT_LOSS, .time = event->time, .count = cursor_u64(&cursor)};
        break;
    default:
        return false;
    }
    return !cursor.failed;
}

bool events_next(Events *events, Event *event)
{
    uint64_t time;
    for (Ring *ring; (ring = earliest_ring(events, &time));) {
        *event = (Event){.time = time};
        if (read_event(events, take_record(events, ring), event))
            return true;
    }
    return false;
}

void events_stop(Events *events)
{
    FOR_EACH (event, &events->descriptors)
        ioctl(descriptor_of(event), PERF_EVENT_IOC_DISABLE, 0);
}

void events_close(Events *events)
{
    unmap_rings(events);
    FOR_EACH (event, &events->descriptors)
        close(descriptor_of(event));
    ARRAY_FREE(&events->rings);
    ARRAY_FREE(&events->descriptors);
    free(events->whole);
    *events = (Events){0};
}

#endif
