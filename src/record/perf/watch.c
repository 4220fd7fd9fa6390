#include "record/perf/watch.h"

#include "config.h"

#ifdef HAVE_RECORDER

#include <inttypes.h>
#include <stdio.h>

#include "base/stream.h"
#include "base/text.h"

static void add_code(Watch *watch, pid_t process, uint64_t start, uint64_t end, uint64_t offset,
                     const char *path, Bytes build_id)
{
    Mapping mapping = {.path = path,
                       .build_id = build_id,
                       .start = start,
                       .end = end,
                       .placement = PLACED_BY_FILE_OFFSET,
                       .anchor = offset};
    perf_processes_map(&watch->processes, (uint32_t)process, mapping, &(Error){0});
}

/* The kernel tells only of what is mapped from now on. */
static void read_mappings(Watch *watch, pid_t process)
{
    CLEANUP(stream_close) Stream maps = {0};
    AUTO_FREE char *path = format_string("/proc/%jd/maps", (intmax_t)process);
    if (!stream_open(&maps, path, &(Error){0}))
        return;
    for (TextLine line; stream_line(&maps, &line);) {
        char *rest = line.text;
        uint64_t start = strtoull(rest, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (strlen(rest) < 6 || rest[3] != 'x')
            continue;
        uint64_t offset = strtoull(rest + 5, &rest, 16);
        for (int word = 0; word < 2; word++)
            rest += strspn(rest, " "), rest += strcspn(rest, " ");
        rest += strspn(rest, " ");
        add_code(watch, process, start, end, offset, *rest ? rest : "//anon", (Bytes){0});
    }
}

static void read_thread_names(Watch *watch, pid_t process)
{
    CLEANUP(arena_free) Arena arena = {0};
    AUTO_ARRAY StringArray threads = {0};
    folder_list(arena_format(&arena, "/proc/%jd/task", (intmax_t)process), &arena, &threads,
                &(Error){0});
    FOR_EACH (thread, &threads) {
        CLEANUP(stream_close) Stream name = {0};
        TextLine line;
        PerfTask task = {(uint32_t)process, (uint32_t)strtoul(path_base(*thread), NULL, 10)};
        if (stream_open(&name, path_join(&arena, *thread, "comm"), &(Error){0}) &&
            stream_line(&name, &line))
            perf_processes_name(&watch->processes, task, line.text, false);
    }
}

bool watch_open(Watch *watch, pid_t process, Following following, uint64_t frequency,
                ModuleFinder finder, Error *error)
{
#ifdef __x86_64__
    const Machine machine = MACHINE_X86;
#else
    const Machine machine = MACHINE_AARCH64;
#endif
    *watch = (Watch){
        .period = 1000000000 / frequency,
        .processes = {.finder = finder,
                      .target = {.word_size = 8, .machine = machine, .system = SYSTEM_LINUX},
                      .keeps_times = true}};
    if (!events_open(&watch->events, process, following, watch->period, error))
        return false;
    if (following == FOLLOW_RUNNING) {
        read_mappings(watch, process);
        read_thread_names(watch, process);
    }
    return true;
}

/* Time in the kernel goes to the code that entered it, as with the preloaded recorder. */
static void take_sample(Watch *watch, PerfTask task, const Event *event)
{
    PerfProcesses *all = &watch->processes;
    UserState user = {all->target, event->register_mask, event->registers, event->stack};
    uint64_t partly_unwound = all->partly_unwound;
    perf_processes_hit(
        all, &(PerfHit){.task = task, .time = event->time, .weight = watch->period, .user = &user},
        &(Error){0});
    if (all->partly_unwound == partly_unwound)
        return;
    while (watch->partial_times.count < all->list.count)
        ARRAY_PUSH(&watch->partial_times, 0);
    watch->partial_times.items[pair_map_get(&all->by_id, task.process, 0)] += watch->period;
}

static void take_event(Watch *watch, const Event *event)
{
    PerfProcesses *all = &watch->processes;
    PerfTask task = {(uint32_t)event->process, (uint32_t)event->thread};
    if (event->kind == EVENT_SAMPLE && event->register_mask)
        take_sample(watch, task, event);
    else if (event->kind == EVENT_MAPPING)
        add_code(watch, event->process, event->start, event->start + event->size,
                 event->file_offset, event->name, event->build_id);
    else if (event->kind == EVENT_FORK)
        perf_processes_fork(
            all, (PerfTask){(uint32_t)event->parent_process, (uint32_t)event->parent_thread}, task);
    else if (event->kind == EVENT_EXEC || event->kind == EVENT_RENAME)
        perf_processes_name(all, task, event->name, event->kind == EVENT_EXEC);
    else if (event->kind == EVENT_LOSS)
        watch->lost += event->count;
}

void watch_collect(Watch *watch)
{
    events_gather(&watch->events);
    for (Event event; events_next(&watch->events, &event);)
        take_event(watch, &event);
}

uint64_t watch_partial_time(const Watch *watch, size_t index)
{
    return index < watch->partial_times.count ? watch->partial_times.items[index] : 0;
}

void watch_close(Watch *watch)
{
    ARRAY_FREE(&watch->partial_times);
    events_close(&watch->events);
    perf_processes_free(&watch->processes);
    *watch = (Watch){0};
}

#endif
