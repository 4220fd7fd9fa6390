/* Gives the ticks of histograms and stacks to locations. */
#include "analysis/attribute/job.h"

#include <math.h>

#include "analysis/attribute/workers.h"
#include "arch/calls.h"
#include "base/numbers.h"
#include "base/text.h"

/* Bins that are wide and overlap would cost their number times that of the functions. */
enum { MOST_SHARES = 1 << 23 };

static void add_share(Job *job, uint32_t location, uint64_t weight, bool is_lower_bound)
{
    Profile *profile = job->profile;
    if (!weight)
        return;
    profile_add_sample(profile, (Sample){location, NO_INDEX, track_of(job, 0), job->clocks[0],
                                         NO_TIME, 0, weight});
    if (is_lower_bound)
        profile->functions.items[function_at(profile, location)].has_lost_time = true;
    job->findings.ticks += (double)weight;
}

/* These run once at start-up, for nanoseconds, but often end in the bin that a hot function or
 * stub starts in. */
static bool is_idle_neighbour(const Image *image, Extent region)
{
    static const char *const names[] = {"frame_dummy", "<plt>", NULL};
    const char *name = region.symbol == NO_INDEX ? NULL : image->symbols.items[region.symbol].name;
    return name && text_is_one_of(name, names);
}

/* Lists the functions in a bin and returns their size. Padding gets no part, unless the bin holds
 * nothing else: its ticks then prove that it is code. */
static uint64_t cut_bin(Job *job, const Binding *binding, uint64_t low, uint64_t high)
{
    uint64_t size = 0;
    job->pieces.count = 0;
    for (uint64_t at = low; at < high;) {
        Extent region = binding_region(binding, at);
        Piece piece = {region, at, SMALLER(region.high, high)};
        at = piece.high;
        if (binding->image && image_region_is_padding(binding->image, region))
            continue;
        if (binding->image && at < high && is_idle_neighbour(binding->image, region) &&
            image_symbol_at(binding->image, high - 1))
            continue;
        size += piece.high - piece.low;
        ARRAY_PUSH(&job->pieces, piece);
    }
    if (size)
        return size;
    ARRAY_PUSH(&job->pieces, (Piece){binding_region(binding, low), low, low + 1});
    return 1;
}

/* Shares are those of one tick, times the count. That keeps sums exact in any grouping, and a
 * function's share the same whether or not it is cut further into lines. */
static void add_bin(Job *job, uint64_t start, uint64_t width, const Bin *bin, uint64_t tick)
{
    uint64_t count = bin->count;
    Place place = address_space_find(&job->space, start, ANY_MAPPING);
    uint64_t size =
        cut_bin(job, place.binding, place.address, saturating_add(place.address, width));
    uint32_t *step = &job->profile->modules.items[place.binding->module].address_step;
    if (*step && *step < width)
        *step = (uint32_t)SMALLER(width, UINT32_MAX);
    uint64_t covered = 0, given = 0;
    FOR_EACH (piece, &job->pieces) {
        for (uint64_t at = piece->low, end; at != piece->high; at = end) {
            uint32_t location = binding_location(place.binding, piece->region, at, &end);
            end = end > at ? SMALLER(end, piece->high) : piece->high;
            covered += end - at;
            uint64_t share = multiply_divide(tick, covered, size) - given;
            uint64_t ticks = saturating_multiply(share, count);
            given += share;
            job->shares += covered < size;
            add_share(job, location, ticks, bin->is_lower_bound);
            if (notice_unknown_code(job, place.binding, piece->region))
                job->findings.unknown_ticks += (double)ticks;
        }
    }
    if (job->pieces.count > 1)
        job->findings.shared_ticks += (double)tick * (double)count;
}

bool attribute_histogram(Job *job, const Histogram *histogram, Error *error)
{
    /* Should one file mix rates, its slower ticks count as several of the fastest. */
    double ratio = histogram->rate > 0 ? job->rate / histogram->rate : 1;
    uint64_t tick = (uint64_t)round(TICK * ratio);
    FOR_EACH (bin, &histogram->bins) {
        uint64_t start = histogram_bin_start(histogram, bin->index);
        uint64_t end = histogram_bin_start(histogram, (uint64_t)bin->index + 1);
        add_bin(job, start, end - start, bin, tick);
        job->findings.has_full_bin |= bin->is_lower_bound;
        if (job->shares > MOST_SHARES)
            return FAIL(error,
                        "its bins are so wide that they fall into over %d parts, which is the "
                        "limit; it must be damaged",
                        MOST_SHARES);
    }
    if (histogram->bin_count)
        job->findings.bin_width =
            fmax(job->findings.bin_width,
                 (double)(histogram->high - histogram->low) / histogram->bin_count);
    return true;
}

uint32_t locate_address(Job *job, uint64_t address, uint32_t mapping)
{
    Place place = address_space_find(&job->space, address, mapping);
    return binding_location(place.binding, binding_region(place.binding, place.address),
                            place.address, NULL);
}

/* Each frame is located once, however many traces pass through it. */
static uint32_t find_stack(Job *job, uint32_t frame)
{
    const Frame *frames = job->recording->frames.items;
    for (; frame != NO_INDEX && job->stacks[frame] == NO_INDEX; frame = frames[frame].caller)
        ARRAY_PUSH(&job->new_frames, frame);
    uint32_t stack = frame == NO_INDEX ? NO_INDEX : job->stacks[frame];
    while (job->new_frames.count) {
        frame = job->new_frames.items[--job->new_frames.count];
        uint32_t site = locate_address(job, frames[frame].address - 1, frames[frame].mapping);
        stack = job->stacks[frame] = profile_stack(job->profile, (Stack){site, stack});
    }
    return stack;
}

static bool calls_function_at(Job *job, const Frame *caller, Place callee)
{
    Place site = address_space_find(&job->space, caller->address, caller->mapping);
    if (site.binding != callee.binding || !site.binding->image)
        return false;
    CallInstruction call = call_before(site.binding->image, site.address);
    return call.kind == CALL_DIRECT &&
           call.target == binding_region(callee.binding, callee.address).low;
}

static uint32_t true_caller(Job *job, const Frame *frame, Place place)
{
    const Frame *caller =
        frame->caller == NO_INDEX ? NULL : &job->recording->frames.items[frame->caller];
    return caller && caller->is_doubtful && !calls_function_at(job, caller, place) ? caller->caller
                                                                                   : frame->caller;
}

static Sample locate_trace(Job *job, const Trace *trace)
{
    const Frame *frame = &job->recording->frames.items[trace->leaf];
    Place place = address_space_find(&job->space, frame->address, frame->mapping);
    Extent region = binding_region(place.binding, place.address);
    uint32_t clock = job->clocks[trace->clock],
             stack = find_stack(job, true_caller(job, frame, place));
    double samples = trace->count ? trace->count : (double)trace->ticks;
    if (trace->clock == (job->rate > 0 ? 0 : 1)) { /* Findings are of the first metric. */
        job->findings.ticks += samples;
        job->findings.unmapped_ticks += place.is_in_no_file ? samples : 0;
    }
    job->findings.unknown_ticks += notice_unknown_code(job, place.binding, region) ? samples : 0;
    return (Sample){binding_location(place.binding, region, place.address, NULL),
                    stack,
                    track_of(job, trace->thread),
                    clock,
                    job->recording->time_step ? trace->time : NO_TIME,
                    trace->count,
                    saturating_multiply(trace->ticks, job->profile->clocks.items[clock].tick)};
}

/* Cuts a stretch of time at the edges of the slices. */
static void add_span(SampleArray *samples, Sample span, const Clock *clock, uint32_t step)
{
    enum { MOST_PIECES = 2048 };
    double length = clock_amount(clock, span.weight) * 1000, start = span.time;
    Sample given = {0};
    for (uint64_t slice = span.time / step, pieces = 1; given.weight < span.weight;
         slice++, pieces++) {
        double share = pieces == MOST_PIECES || (slice + 1) * step >= NO_TIME
                           ? 1
                           : ((double)((slice + 1) * step) - start) / length;
        Sample piece = span;
        piece.time = (uint32_t)(slice * step);
        piece.weight =
            (share >= 1 ? span.weight : (uint64_t)(share * (double)span.weight)) - given.weight;
        piece.count = (share >= 1 ? span.count : (uint32_t)(share * span.count)) - given.count;
        given.weight += piece.weight;
        given.count += piece.count;
        ARRAY_PUSH(samples, piece);
    }
}

static void add_samples(Profile *profile, SampleArray *samples)
{
    FOR_EACH (sample, samples)
        if (sample->weight)
            profile_add_sample(profile, *sample);
    samples->count = 0;
}

/* Joining workers takes all of a process's samples at once, and their times. */
void attribute_traces(Job *job)
{
    Profile *profile = job->profile;
    uint32_t step = job->recording->time_step;
    bool joins = job->recording->threads.count > 1 && uses_openmp(job->recording);
    AUTO_ARRAY SampleArray samples = {0};
    FOR_EACH (trace, &job->recording->traces) {
        Sample sample = locate_trace(job, trace);
        if (trace->is_span && step && (joins || !profile->pools.times)) {
            add_span(&samples, sample, &profile->clocks.items[sample.clock], step);
        } else {
            if (step && !job->recording->is_sliced)
                sample.time = sample.time / step * step;
            ARRAY_PUSH(&samples, sample);
        }
        if (!joins)
            add_samples(profile, &samples);
    }
    if (joins)
        join_workers(profile, &samples);
    add_samples(profile, &samples);
}
