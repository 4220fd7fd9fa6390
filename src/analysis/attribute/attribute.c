#include "analysis/attribute/attribute.h"

#include <math.h>

#include "analysis/attribute/job.h"
#include "analysis/attribute/static_calls.h"
#include "analysis/checks/checkup.h"
#include "arch/calls.h"
#include "base/numbers.h"
#include "base/text.h"
#include "model/hook_names.h"

static void job_free(Job *job)
{
    address_space_close(&job->space);
    ARRAY_FREE(&job->pieces);
    free(job->stacks);
    free(job->tracks);
    free(job->clocks);
    ARRAY_FREE(&job->new_frames);
}

static void find_sampled_range(Job *job)
{
    FOR_EACH (histogram, &job->recording->histograms) {
        job->sampled_low =
            job->sampled_high ? SMALLER(job->sampled_low, histogram->low) : histogram->low;
        job->sampled_high = LARGER(job->sampled_high, histogram->high);
    }
}

/* Older glibc starts the histogram at _start, and optimisation puts main before that. No arc shows
 * that main ran. */
static bool starts_after_main(const Job *job)
{
    if (!job->space.program || !job->sampled_high)
        return false;
    const Image *image = job->space.program->image;
    uint64_t low = link_address(image, job->sampled_low, job->space.fit->offset);
    for (size_t i = 0; i < image->extents.count && image->extents.items[i].high <= low; i++)
        if (text_compare(image->symbols.items[image->extents.items[i].symbol].name, "main") == 0)
            return true;
    return false;
}

static void add_process(Job *job, const char *name)
{
    const Recording *recording = job->recording;
    job->process = profile_add_process(job->profile,
                                       (Process){.command = recording->command,
                                                 .host = recording->host,
                                                 .file = name,
                                                 .has_rank = recording->has_rank,
                                                 .rank = recording->has_rank ? recording->rank : 0,
                                                 .rank_count = recording->rank_count,
                                                 .id = recording->process_id,
                                                 .start_date = recording->start_date,
                                                 .elapsed = recording->elapsed,
                                                 .time_step = recording->time_step,
                                                 .identity = recording->identity});
    job->tracks = allocate_indexes(recording->threads.count + 1);
    job->clocks = allocate_indexes(recording->other_clocks.count + 1);
}

uint32_t add_track(Job *job, uint32_t thread)
{
    const RecordedThread *recorded =
        thread ? &job->recording->threads.items[thread - 1] : &(RecordedThread){0};
    return job->tracks[thread] =
               profile_track(job->profile, (Track){job->process, thread != 0, recorded->id,
                                                   recorded->name, thread});
}

static void add_clocks(Job *job, const char *unit, char letter)
{
    const Recording *recording = job->recording;
    Clock clock = cpu_clock(
        job->rate, recording->histograms.count || job->rate <= HIGHEST_SHARED_RATE ? TICK : 1);
    clock.letter = letter;
    if (unit && !text_equal(unit, UNIT_SECONDS))
        clock.metric = clock.unit = unit;
    if (job->rate > 0)
        job->clocks[0] = profile_clock(job->profile, job->process, clock);
    for (size_t i = 0; i < recording->other_clocks.count; i++)
        job->clocks[i + 1] =
            profile_clock(job->profile, job->process, recording->other_clocks.items[i]);
    if (job->rate == 0 && recording->other_clocks.count && !job->profile->default_metric)
        job->profile->default_metric =
            profile_text(job->profile, recording->other_clocks.items->metric);
}

/* With no rate the ticks are plain counts, as some writers intend. */
static bool set_clock(Job *job, const char *name, Error *error)
{
    const Recording *recording = job->recording;
    bool lacks_rate =
        recording->traces.count && recording->rate == 0 && !recording->other_clocks.count;
    job->rate = recording->rate;
    FOR_EACH (histogram, &recording->histograms) {
        job->rate = fmax(job->rate, histogram->rate);
        lacks_rate |= histogram->rate == 0;
    }
    if (!lacks_rate) {
        add_clocks(job, recording->unit, (char)(recording->unit ? recording->unit_letter : 's'));
        return true;
    }
    if (job->rate > 0)
        return FAIL(error, "only some of its histograms have a sampling rate; it must be damaged");
    job->rate = 1;
    diagnose(
        job->attribution->diagnostics, DIAG_ZERO_RATE,
        "%s gives a sampling rate of 0, so the figures are numbers of samples, not seconds; divide "
        "them by the rate that its writer used",
        name);
    add_clocks(job, "samples", 'n');
    return true;
}

bool attribute_recording(Attribution *attribution, const Recording *recording, const Fit *fit,
                         const char *name, Error *error)
{
    Profile *profile = attribution->profile;
    CLEANUP(job_free)
    Job job = {.attribution = attribution, .profile = profile, .recording = recording};
    add_process(&job, name);
    if (!set_clock(&job, name, error))
        return false;
    find_sampled_range(&job);
    address_space_open(&job.space, attribution, recording, fit);
    job.stacks = allocate_indexes(recording->frames.count);
    attribute_traces(&job);
    attribute_arcs(&job); /* Before the histograms, since it starts the naming. */
    FOR_EACH (histogram, &recording->histograms)
        if (!attribute_histogram(&job, histogram, error))
            return false;
    FOR_EACH (block, &recording->blocks)
        profile_add_block(profile,
                          (Block){locate_address(&job, block->address, ANY_MAPPING), block->count});
    profile_seal_processes(profile);
    profile->bin_width = fmax(profile->bin_width, job.findings.bin_width);
    profile->counts_calls |= recording->counts_calls;
    attribution->counts_all_modules |= recording->counts_all_modules;
    profile->has_stacks |= recording->has_stacks;
    profile->lacks_stacks |= !recording->has_stacks && job.findings.ticks > 0;
    profile->lacks_call_costs |= job.findings.ticks > 0;
    /* What is found against the wrong executable would be put down to the wrong causes. */
    Findings *found = &job.findings;
    if (fit->evidence.is_mismatch)
        found->library_calls = found->ambiguous_calls = 0;
    found->has_unsampled_code =
        !fit->evidence.is_mismatch && (found->has_unsampled_code || starts_after_main(&job));
    if (recording->is_one_of_many) {
        attribution->of_many.ticks += found->ticks;
        attribution->of_many.unmapped_ticks += found->unmapped_ticks;
    }
    check_recording(recording, fit->image, found, name, attribution->diagnostics);
    return true;
}

void attribution_add_unused(Attribution *attribution)
{
    FOR_EACH (binding, &attribution->bindings)
        if ((*binding)->image && attribution->profile->modules.items[(*binding)->module].is_program)
            binding_add_all_functions(*binding);
}

static bool has_program(const Profile *profile)
{
    FOR_EACH (module, &profile->modules)
        if (module->is_program)
            return true;
    return false;
}

/* The C library defines mcount, and does not import it. */
static bool imports_mcount(const Image *image)
{
    FOR_EACH (import, &image->imports)
        if (!import->is_own && name_is_mcount(import->name))
            return true;
    return false;
}

/* Warns of a library whose -pg functions were sampled, though no call into it was counted. */
static void check_library_counts(const Binding *binding, Diagnostics *diagnostics)
{
    const Image *image = binding->image;
    if (!image || binding->profile->modules.items[binding->module].counts_calls ||
        !imports_mcount(image))
        return;
    FOR_EACH (extent, &image->extents) {
        if (!binding->symbols[extent->symbol].is_touched ||
            !code_starts_with_mcount(image, *extent))
            continue;
        diagnose(
            diagnostics, DIAG_UNCOUNTED_CALLS,
            "code in %s that was compiled with -pg ran, but none of its calls were counted; load "
            "it without RTLD_DEEPBIND or dlmopen, which bind it to the C library's mcount",
            image->path);
        return;
    }
}

void attribution_finish(Attribution *attribution)
{
    if (attribution->idle_program.path && !has_program(attribution->profile))
        profile_module(attribution->profile, attribution->idle_program);
    FOR_EACH (binding, &attribution->bindings)
        if (attribution->counts_all_modules)
            check_library_counts(*binding, attribution->diagnostics);
    FOR_EACH (binding, &attribution->bindings)
        if (attribution->options.finds_static_calls && (*binding)->image &&
            attribution->profile->modules.items[(*binding)->module].is_program)
            add_static_calls(*binding, attribution->diagnostics);
    profile_drop_index(attribution->profile);
    FOR_EACH (binding, &attribution->bindings)
        binding_finish(*binding);
}

void attribution_free(Attribution *attribution)
{
    FOR_EACH (binding, &attribution->bindings)
        binding_destroy(*binding);
    ARRAY_FREE(&attribution->bindings);
    pair_map_free(&attribution->known_arcs);
}
