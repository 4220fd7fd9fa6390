/* How an input weighs what it measures. A weight is an integer, so that sums are exact and do not
 * depend on their order; divided by `tick` and then by `rate` it is in the metric's unit. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define METRIC_CPU "cpu"
#define METRIC_WAIT "wait"
#define METRIC_RUNNABLE "runnable" /* Ready to run, but waiting for a CPU. */
#define METRIC_WALL "wall"         /* The three together, unless a clock has it. */
#define UNIT_SECONDS "seconds"

/* One tick of a histogram. Every number up to 16 divides it, so a bin of up to 16 bytes is shared
 * out exactly. */
enum { TICK = 720720 };
/* Up to this rate, a CPU-century in such shares fits 64 bits. */
enum { HIGHEST_SHARED_RATE = 5000 };

/* What says how sure a figure is. */
typedef enum {
    SAMPLED_AT_RATE,  /* Each tick is one sample, so no count is stored. */
    SAMPLED_UNEVENLY, /* Samples differ in weight, and their count is stored beside it. */
    SAMPLED_SOMEHOW,  /* The input does not say how many samples there were. */
    COUNTED_EXACTLY,  /* Every event was counted, so there is no sampling noise. */
} Sampling;

typedef struct {
    const char *metric; /* METRIC_CPU, METRIC_WAIT, or an event such as "cycles". */
    const char *unit;   /* Time is always in UNIT_SECONDS. */
    Sampling sampling;
    double rate;   /* Ticks per unit: 100 for a usual timer, 1e9 for nanoseconds, 1 for events. */
    uint32_t tick; /* The weight of one tick: TICK where ticks are shared out, and otherwise 1. */
    char letter;   /* For the unit, as in "ms/call"; 0 for its first. */
    /* Turns its weights into those of the chosen metric; 0 if it is no part of that. */
    double scale;
} Clock;

static inline Clock cpu_clock(double rate, uint32_t tick)
{
    return (Clock){.metric = METRIC_CPU, .unit = UNIT_SECONDS, .rate = rate, .tick = tick};
}

static inline double clock_amount(const Clock *clock, uint64_t weight)
{
    return weight ? (double)weight / clock->tick / clock->rate : 0;
}
