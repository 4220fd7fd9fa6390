#include "runtime/waits.h"

#include "runtime/calls.h"
#include "runtime/modules.h"
#include "runtime/proc_files.h"
#include "runtime/store.h"

enum {
    LEAST_ABOVE_NOISE = 5 * MICROSECOND,
    PROMPT_START = 100 * MICROSECOND,
    LEAST_WORTH_A_LOOK = 500 * MICROSECOND,
    LEAST_WORTH_A_RECORD = 5 * MILLISECOND,
    LONGEST_TAIL = 10 * MILLISECOND
};

/* A new thread has stood in the run queue already, perhaps for longer than it will live. Asking
 * /proc costs as much as the thread itself, so a prompt start is taken to be all of that kind. */
static uint64_t first_run_delay(uint32_t thread, uint64_t created)
{
    if (!(store_header()->flags & RECORDER_WATCHED))
        return 0;
    int64_t delay = (int64_t)(store_now() - created - read_clock(CLOCK_THREAD_CPUTIME_ID));
    if (!created || delay > PROMPT_START)
        return thread_run_delay(thread);
    return delay > 0 ? (uint64_t)delay : 0;
}

void waits_start(Waits *waits, ThreadEntry *thread, Routine *routine, const uint32_t *running_at,
                 uint64_t created)
{
    HOLDING(waits->lock);
    waits->run_delay = first_run_delay(thread->id, created);
    uint64_t cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
    waits->thread = thread;
    waits->routine = routine;
    waits->running_at = running_at;
    waits->settled = (int64_t)(store_now() - cpu_time);
    waits->cpu_time = cpu_time;
    waits->frame = 0;
    waits->latest = NULL;
    waits->is_blocked = waits->is_in_span = false;
    waits->cache = (SampleCache){0};
    waits->is_active = true;
}

static uint32_t or_unsampled(const Waits *waits, uint32_t frame)
{
    return frame ? frame : routine_unsampled_frame(waits->routine);
}

static int64_t time_owed(const Waits *waits, uint64_t now)
{
    return (int64_t)(now - waits->cpu_time) - waits->settled;
}

static void give(Waits *waits, Portion portion)
{
    waits->settled += (int64_t)portion.time;
    portion.when -= portion.time / 2 < portion.when ? portion.time / 2 : portion.when;
    SampleRecord *record = NULL;
    if (!calls_are_paused())
        record = waits->is_active
                     ? samples_add(waits->thread, &waits->cache, portion)
                     : samples_add_last(waits->thread, &waits->routine->shared, portion);
    if (portion.spent == SPENT_WAITING) {
        waits->latest = record;
        waits->is_in_span = false;
    }
}

static void give_runnable(Waits *waits, uint64_t time, uint64_t now)
{
    uint32_t frame = LOAD(*waits->running_at);
    frame = or_unsampled(waits, frame ? frame : waits->frame);
    give(waits, (Portion){SPENT_RUNNABLE, frame, time, 1, now});
    waits->run_delay += time;
}

/* A thread that has been woken looks blocked until it gets a CPU, so that time is taken back. */
static void give_run_delay(Waits *waits, uint64_t now, uint64_t least)
{
    uint64_t delay = thread_run_delay(waits->thread->id);
    if (delay >= waits->run_delay + least)
        give_runnable(waits, delay - waits->run_delay, now);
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
    ThreadState state = room->sees_stacks
                            ? thread_state(waits->thread->id, &stack_pointer, &address)
                            : THREAD_UNKNOWN;
    uint32_t frame = state == THREAD_BLOCKED ? find_frame(waits, room, stack_pointer, address) : 0;
    give_run_delay(waits, now, LEAST_WORTH_A_LOOK);
    int64_t owed = time_owed(waits, now);
    waits->is_blocked = frame;
    if (frame)
        waits->frame = frame;
    else if (was_blocked) /* The end of that wait. More is of a later one, or of the run queue. */
        owed = owed < LONGEST_TAIL ? owed : LONGEST_TAIL;
    if (owed > 0 && (frame || was_blocked))
        give(waits, (Portion){SPENT_WAITING, waits->frame, (uint64_t)owed, frame != 0, now});
    else if (owed > LEAST_WORTH_A_RECORD && state == THREAD_UNKNOWN)
        give(waits, (Portion){SPENT_WAITING, or_unsampled(waits, 0), (uint64_t)owed, 1, now});
    if (state == THREAD_UNKNOWN)
        waits->frame = 0;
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

bool waits_are_pending(Waits *waits)
{
    HOLDING(waits->lock);
    if (!waits->is_active || !(store_header()->flags & RECORDER_WATCHED))
        return false;
    int64_t owed = (int64_t)(store_now() - read_clock(CLOCK_THREAD_CPUTIME_ID)) - waits->settled;
    return owed > LEAST_WORTH_A_LOOK &&
           owed - (int64_t)(thread_run_delay(waits->thread->id) - waits->run_delay) >
               LEAST_WORTH_A_LOOK;
}

/* However little it is, since there may be a million such threads. */
static void give_rest(Waits *waits)
{
    uint64_t cpu_time = thread_cpu_time(waits->thread->id), now = store_now();
    if (!cpu_time || !(store_header()->flags & RECORDER_WATCHED))
        return;
    waits->is_blocked &= cpu_time == waits->cpu_time;
    waits->cpu_time = cpu_time;
    int64_t owed = time_owed(waits, now);
    if (owed <= LEAST_ABOVE_NOISE && !waits->latest)
        return;
    if (!waits->latest && waits->thread->id == SYSTEM_CALL(gettid) && !times_blocked())
        give_runnable(waits, (uint64_t)owed, now);
    else
        give_run_delay(waits, now, LEAST_ABOVE_NOISE);
    if (time_owed(waits, now) > LEAST_ABOVE_NOISE)
        give(waits, (Portion){SPENT_WAITING, or_unsampled(waits, waits->frame),
                              (uint64_t)time_owed(waits, now), !waits->frame, now});
}

void waits_settle(Waits *waits)
{
    HOLDING(waits->lock);
    if (waits->is_active)
        give_rest(waits);
}

void waits_lose_sight(Waits *waits)
{
    HOLDING(waits->lock);
    if (waits->is_active)
        give_rest(waits);
    waits->frame = 0;
    waits->is_blocked = false;
}

void waits_note_absence(Waits *waits)
{
    HOLDING(waits->lock);
    if (!waits->is_active)
        return;
    waits->frame = waits->is_blocked ? waits->frame : 0;
    give_rest(waits);
}

void waits_stop(Waits *waits)
{
    HOLDING(waits->lock);
    if (!waits->is_active)
        return;
    waits->is_active = false;
    give_rest(waits);
    samples_refresh_name(waits->thread);
}
