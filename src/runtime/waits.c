#include "runtime/waits.h"

#include "runtime/calls.h"
#include "runtime/modules.h"
#include "runtime/proc_files.h"
#include "runtime/store.h"

enum {
    LEAST_WORTH_A_LOOK = 500 * MICROSECOND,
    LEAST_WORTH_A_RECORD = 5 * MILLISECOND,
    LONGEST_TAIL = 10 * MILLISECOND
};

void waits_start(Waits *waits, ThreadEntry *thread, const uint32_t *running_at)
{
    HOLDING(waits->lock);
    uint64_t cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
    waits->thread = thread;
    waits->running_at = running_at;
    waits->settled = (int64_t)(store_now() - cpu_time);
    /* That of a new thread is how long it took to start, which is too short to be worth reading. */
    waits->run_delay = cpu_time > LEAST_WORTH_A_LOOK ? thread_run_delay(thread->id) : 0;
    waits->cpu_time = cpu_time;
    waits->frame = 0;
    waits->latest = NULL;
    waits->is_blocked = waits->is_in_span = false;
    waits->cache = (SampleCache){0};
    waits->is_active = true;
}

static uint32_t or_unsampled(uint32_t frame)
{
    return frame ? frame : frames_add_mark(FRAME_IS_UNSAMPLED);
}

static int64_t time_owed(const Waits *waits, uint64_t now)
{
    return (int64_t)(now - waits->cpu_time) - waits->settled;
}

static void give(Waits *waits, Portion portion)
{
    waits->settled += (int64_t)portion.time;
    portion.when -= portion.time / 2 < portion.when ? portion.time / 2 : portion.when;
    SampleRecord *record =
        calls_are_paused() ? NULL : samples_add(waits->thread, &waits->cache, portion);
    if (portion.spent == SPENT_WAITING) {
        waits->latest = record;
        waits->is_in_span = false;
    }
}

/* A thread that has been woken looks blocked until it gets a CPU, so that time is taken back. */
static void give_run_delay(Waits *waits, uint64_t now)
{
    uint64_t delay = thread_run_delay(waits->thread->id);
    if (delay >= waits->run_delay + LEAST_WORTH_A_LOOK) {
        uint32_t frame = LOAD(*waits->running_at);
        give(waits, (Portion){SPENT_RUNNABLE, or_unsampled(frame ? frame : waits->frame),
                              delay - waits->run_delay, 1, now});
        waits->run_delay = delay;
    }
    int64_t owed = time_owed(waits, now);
    if (owed < 0 && waits->latest) {
        uint64_t excess =
            (uint64_t)-owed < waits->latest->time ? (uint64_t)-owed : waits->latest->time;
        ADD(waits->latest->time, -excess);
        waits->settled -= (int64_t)excess;
    }
}

/* A wait that lasts takes one record, however long it is. */
static void go_on_waiting(Waits *waits, uint64_t time, uint64_t now)
{
    waits->settled += (int64_t)time;
    if (calls_are_paused()) {
        waits->is_in_span = false;
    } else if (waits->is_in_span && waits->latest) {
        ADD(waits->latest->time, time);
        ADD(waits->latest->count, 1);
    } else {
        waits->latest = samples_add_span(waits->thread, (Portion){SPENT_WAITING, waits->frame, time,
                                                                  1, time < now ? now - time : 0});
        waits->is_in_span = true;
    }
}

/* A thread that moves on meanwhile may leave a mix of two stacks, but hardly a whole one. */
static uint32_t find_frame(const Waits *waits, WaitsWorkroom *room, uintptr_t stack_pointer,
                           uintptr_t address)
{
    HOLDING(unload_lock);
    if (modules_are_unloading())
        return 0;
    walk_blocked_stack(stack_pointer, address, room->page, &room->stack);
    bool is_sound = room->stack.is_whole || thread_cpu_time(waits->thread->id) == waits->cpu_time;
    return is_sound ? frames_add_stack(&room->stack, &room->trail) : 0;
}

static void look_closely(Waits *waits, WaitsWorkroom *room, uint64_t now, bool was_blocked)
{
    uintptr_t stack_pointer = 0, address = 0;
    ThreadState state = thread_state(waits->thread->id, &stack_pointer, &address);
    uint32_t frame = state == THREAD_BLOCKED ? find_frame(waits, room, stack_pointer, address) : 0;
    give_run_delay(waits, now);
    int64_t owed = time_owed(waits, now);
    waits->is_blocked = frame;
    if (frame)
        waits->frame = frame;
    else if (was_blocked) /* The end of that wait. More is of a later one, or of the run queue. */
        owed = owed < LONGEST_TAIL ? owed : LONGEST_TAIL;
    if (owed > 0 && (frame || was_blocked))
        give(waits, (Portion){SPENT_WAITING, waits->frame, (uint64_t)owed, frame != 0, now});
    else if (owed > LEAST_WORTH_A_RECORD && state == THREAD_UNKNOWN)
        give(waits, (Portion){SPENT_WAITING, or_unsampled(0), (uint64_t)owed, 1, now});
}

void waits_look(Waits *waits, WaitsWorkroom *room, bool refreshes_name)
{
    HOLDING(waits->lock);
    uint64_t cpu_time = waits->is_active ? thread_cpu_time(waits->thread->id) : 0,
             now = store_now();
    if (!cpu_time)
        return;
    bool was_blocked = waits->is_blocked, has_run = cpu_time != waits->cpu_time;
    waits->cpu_time = cpu_time;
    waits->is_blocked &= !has_run;
    int64_t owed = time_owed(waits, now);
    if (waits->is_blocked && owed > 0)
        go_on_waiting(waits, (uint64_t)owed, now);
    else if (owed > LEAST_WORTH_A_LOOK)
        look_closely(waits, room, now, was_blocked);
    if (refreshes_name && has_run)
        samples_refresh_name(waits->thread);
}

void waits_stop(Waits *waits)
{
    HOLDING(waits->lock);
    uint64_t cpu_time = waits->is_active ? thread_cpu_time(waits->thread->id) : 0,
             now = store_now();
    waits->is_active = false;
    if (!cpu_time)
        return;
    waits->cpu_time = cpu_time;
    int64_t least = waits->thread->number ? LEAST_WORTH_A_LOOK : LEAST_WORTH_A_RECORD;
    if (store_header()->flags & RECORDER_WATCHED &&
        (waits->latest || time_owed(waits, now) > least)) {
        give_run_delay(waits, now);
        if (time_owed(waits, now) > least)
            give(waits, (Portion){SPENT_WAITING, or_unsampled(waits->frame),
                                  (uint64_t)time_owed(waits, now), !waits->frame, now});
    }
    samples_refresh_name(waits->thread);
}
