#include "runtime/sampler.h"

#include <string.h>

#include "runtime/calls.h"
#include "runtime/proc_files.h"
#include "runtime/store.h"

enum {
    /* CPU time that must pass per frame walked, before a very deep stack is walked again. */
    TIME_PER_STEP = 2000,
    FREE_STEPS = 50,
    /* Time that no kernel tick has claimed is given out anyway after this many ticks. */
    MOST_TICKS_OWED = 8,
    /* Reading the process's clock visits every thread, so it is done at this interval. */
    PROCESS_CLOCK_INTERVAL = NANOSECONDS / 20,
    /* With more threads than CPUs, one can run between the ticks for a long time. So this many
     * further ones do not wait for a tick to get their event. */
    EAGER_THREADS = 256,
    /* The kernel stops and starts an event's timer whenever its thread blocks, which takes up to
     * 10 microseconds in a virtual machine. Between shorter runs than this, the tick must do. */
    SHORTEST_RUN_WITH_EVENT = 500 * MICROSECOND,
    FEWEST_BLOCKS_TO_JUDGE = 16,
    PACING_INTERVAL = 10 * MILLISECOND,
    /* Each of its signals takes up to 50, and a thread that has run this long has samples enough.
     */
    USUAL_TIME_WITH_EVENT = NANOSECONDS,
    LONGEST_USUAL_PERIOD = 4 * MILLISECOND,
};

static uint64_t started_threads;
static uint64_t slowed_time; /* Of threads that gave up their event. */

static uint64_t period(void)
{
    return NANOSECONDS / store_header()->frequency;
}

static uint64_t thinned_period(void)
{
    return period() << LOAD(store_header()->thinning);
}

static uint64_t tick(void)
{
    return NANOSECONDS / store_header()->tick_frequency;
}

/* Usually at the first tick, so that short threads and processes do not pay for an event. */
static void speed_up(Sampler *sampler)
{
    sampler->has_sped_up = true;
    if (period() >= tick())
        return;
    if (!timers_start_event(&sampler->timers, period()))
        store_set_flag(RECORDER_TICK_LIMITED);
    sampler->kernel_time = kernel_time_by_ticks();
}

/* Even an event that has ended slows each switch of its thread, for up to a second. */
static bool blocks_often(const Sampler *sampler, uint64_t now)
{
    uint64_t blocks = times_blocked() - sampler->blocks;
    return blocks >= FEWEST_BLOCKS_TO_JUDGE &&
           (now - sampler->paced_at) / blocks < SHORTEST_RUN_WITH_EVENT;
}

static void note_slowed(uint64_t time)
{
    uint64_t all = ADD(slowed_time, time);
    if (all > NANOSECONDS / 20 && all > LOAD(store_header()->sampled_time) / 10)
        store_set_flag(RECORDER_UNEVEN);
}

/* Decides whether the thread's event is worth its cost. */
static void pace(Sampler *sampler, uint64_t now)
{
    uint64_t time = now - sampler->paced_at, blocks = times_blocked(),
             run = time / (blocks - sampler->blocks + 1);
    sampler->paced_at = now;
    sampler->blocks = blocks;
    if (sampler->is_slowed)
        note_slowed(time);
    bool has_enough = now > USUAL_TIME_WITH_EVENT && tick() <= LONGEST_USUAL_PERIOD &&
                      store_header()->flags & RECORDER_USUAL_RATE;
    if (sampler->timers.event && (has_enough || run < SHORTEST_RUN_WITH_EVENT)) {
        timers_end_event(&sampler->timers);
        sampler->event_time = 0;
        sampler->is_slowed = true;
    } else if (sampler->is_slowed && !has_enough && run > 2 * (uint64_t)SHORTEST_RUN_WITH_EVENT) {
        sampler->is_slowed = sampler->has_sped_up = false;
    }
}

void sampler_start(Sampler *sampler, ThreadEntry *thread, Routine *routine, uint64_t clock,
                   bool is_held)
{
    /* Not the trail's frames, whose pages would then all be in use. */
    memset(sampler, 0, offsetof(Sampler, trail.frames));
    sampler->thread = thread;
    sampler->routine = routine;
    sampler->is_held = is_held;
    sampler->blocks = clock ? times_blocked() : 0;
    sampler->charged = sampler->held_since = sampler->paced_at = clock;
    timers_make_tick(&sampler->timers);
    if (is_held)
        return;
    timers_start_tick(&sampler->timers, period());
    if (thread->id == store_header()->process_id)
        return;
    uint64_t number = ADD(started_threads, 1);
    if (number >= cpu_count && number < cpu_count + EAGER_THREADS)
        speed_up(sampler);
    sampler->began_with_event = sampler->timers.event;
    /* First samples are thinned out too, or brief threads would grow the file at an even pace. */
    if (number % (thinned_period() / period()))
        sampler->next_walk = clock + thinned_period() - period();
}

void sampler_hold(Sampler *sampler)
{
    timers_silence(&sampler->timers);
    sampler->is_held = true;
    sampler->has_sped_up = false;
    sampler->event_time = 0;
    sampler->held_since = read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void sampler_resume(Sampler *sampler)
{
    sampler->is_held = false;
    ADD(sampler->charged, read_clock(CLOCK_THREAD_CPUTIME_ID) - sampler->held_since);
    timers_start_tick(&sampler->timers, period());
}

static int64_t time_owed(const Sampler *sampler, uint64_t now)
{
    return (int64_t)(now - LOAD(sampler->charged));
}

/* Time is given out at its end, and belongs to the slice of its middle. */
static Portion portion_of(uint32_t frame, uint64_t time, uint32_t count)
{
    uint64_t now = store_now();
    return (Portion){SPENT_ON_CPU, frame, time, count, time / 2 < now ? now - time / 2 : 0};
}

void sampler_give(Sampler *sampler, uint32_t frame, uint64_t time, uint32_t count)
{
    samples_add(sampler->thread, &sampler->cache, portion_of(frame, time, count));
}

/* A tick meets a brief thread by chance, so one that it met stands for its like that it missed. */
static bool is_brief(const Sampler *sampler)
{
    return !sampler->began_with_event && sampler->routine != routine_unknown() &&
           LOAD(sampler->charged) <= tick() + thinned_period();
}

static Portion last_portion(const Sampler *sampler, uint64_t time)
{
    uint32_t frame = LOAD(sampler->last_frame);
    if (!frame && is_brief(sampler))
        frame = LOAD(sampler->routine->brief_sample);
    return portion_of(frame ? frame : routine_unsampled_frame(sampler->routine), time, !frame);
}

void sampler_settle(Sampler *sampler)
{
    int64_t owed = time_owed(sampler, sampler->is_held ? sampler->held_since
                                                       : thread_cpu_time(sampler->thread->id));
    if (owed <= 0)
        return;
    ADD(sampler->charged, (uint64_t)owed);
    /* More than this means that signals did not arrive, and then nothing tells where it went. */
    if ((uint64_t)owed > 2 * thinned_period() + MOST_TICKS_OWED * tick())
        return;
    if (calls_are_paused())
        ADD(store_header()->paused_time, (uint64_t)owed);
    else
        samples_add_last(sampler->thread, &sampler->routine->shared,
                         last_portion(sampler, (uint64_t)owed));
}

void sampler_stop(Sampler *sampler)
{
    timers_stop(&sampler->timers);
    sampler_settle(sampler);
    if (sampler->last_frame && is_brief(sampler))
        STORE(sampler->routine->brief_sample, sampler->last_frame);
}

/* With an event, each of its signals stands for one period of user code, and what the clock shows
 * beyond those was spent in the kernel. That goes to the ticks that find the thread there. */
static int64_t share_of(Sampler *sampler, SignalSource source, int64_t owed)
{
    if (!sampler->timers.event)
        return owed;
    if (source == SOURCE_EVENT) {
        /* The event also runs while a hypervisor has the processor, which the clock does not. */
        if (owed - (int64_t)sampler->event_time > -(int64_t)period())
            sampler->event_time += period();
        return (int64_t)sampler->event_time;
    }
    uint64_t before = sampler->kernel_time;
    sampler->kernel_time = kernel_time_by_ticks();
    owed -= (int64_t)sampler->event_time;
    return sampler->kernel_time != before || owed > (int64_t)(MOST_TICKS_OWED * tick()) ? owed : 0;
}

/* Very deep stacks are walked less often, but their time must not go to the shallow ones. */
static void take_sample(Sampler *sampler, const Interruption *interruption, Stack *stack,
                        uint64_t time)
{
    size_t affordable = FREE_STEPS + thinned_period() / TIME_PER_STEP;
    size_t most_steps = sampler->charged < sampler->next_deep_walk ? affordable : SIZE_MAX;
    walk_stack(interruption->context, most_steps, stack);
    sampler->next_walk = sampler->charged + thinned_period() - period();
    if (stack->steps == most_steps && !stack->is_whole) {
        STORE(sampler->last_frame, sampler->deep_frame);
        sampler_give(sampler, sampler->last_frame, time, 0);
        return;
    }
    STORE(sampler->last_frame, frames_add_stack(stack, &sampler->trail));
    sampler_give(sampler, sampler->last_frame, time, 1);
    if (sampler->last_frame && !stack->is_whole)
        ADD(store_header()->partial_time, time);
    if (stack->steps > affordable) {
        sampler->deep_frame = sampler->last_frame;
        sampler->next_deep_walk = sampler->charged + (stack->steps - FREE_STEPS) * TIME_PER_STEP;
    }
}

void sampler_interrupt(Sampler *sampler, const Interruption *interruption, Stack *stack)
{
    if (store_has_failed()) {
        store_explain_failure();
        timers_stop(&sampler->timers);
    }
    if (!sampler->timers.has_timer)
        return;
    uint64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID), before = sampler->charged;
    int64_t share = share_of(sampler, interruption->source, time_owed(sampler, now));
    if (share <= 0 || now < sampler->next_walk)
        return;
    uint64_t time = (uint64_t)share;
    ADD(sampler->charged, time);
    if (interruption->source == SOURCE_EVENT)
        sampler->event_time = 0;
    if (calls_are_paused()) {
        ADD(store_header()->paused_time, time);
        STORE(sampler->last_frame, 0);
    } else {
        take_sample(sampler, interruption, stack, time);
    }
    if (before / PROCESS_CLOCK_INTERVAL != sampler->charged / PROCESS_CLOCK_INTERVAL)
        store_note_clocks();
    if (!sampler->has_sped_up && !sampler->is_slowed && period() < tick() &&
        blocks_often(sampler, now))
        sampler->is_slowed = true;
    if (now - sampler->paced_at >= PACING_INTERVAL)
        pace(sampler, now);
    if (!sampler->has_sped_up && !sampler->is_slowed)
        speed_up(sampler);
}

void sampler_reset(void)
{
    started_threads = slowed_time = 0;
}
