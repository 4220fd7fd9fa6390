#include "analysis/attribute/attribute.h"

#include <math.h>

#include "analysis/attribute/job.h"
#include "analysis/attribute/static_calls.h"
#include "analysis/checks/checkup.h"
#include "base/numbers.h"
#include "base/text.h"

static void job_free(Job *job)
{
    address_space_close(&job->space);
    ARRAY_FREE(&job->pieces);
    free(job->stacks);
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
    Process process = {.name = profile_text(job->profile, name),
                       .host = profile_text(job->profile, recording->host),
                       .rank = recording->has_rank ? recording->rank : NO_INDEX,
                       .rate = job->rate,
                       .ticks = job->findings.ticks};
    size_t count = 0;
    FOR_EACH (figure, &job->attribution->figures)
        count += figure->ticks || figure->calls;
    ARRAY_RESERVE(&process.figures, count);
    FOR_EACH (figure, &job->attribution->figures) {
        if (figure->ticks || figure->calls)
            ARRAY_PUSH(&process.figures, *figure);
        figure->ticks = figure->calls = 0;
    }
    ARRAY_PUSH(&job->profile->processes, process);
}

/* With no rate the ticks are plain counts, as some writers intend. */
static bool set_clock(Job *job, const char *name, Error *error)
{
    const Recording *recording = job->recording;
    bool lacks_rate = recording->traces.count && recording->rate == 0;
    job->rate = recording->rate;
    FOR_EACH (histogram, &recording->histograms) {
        job->rate = fmax(job->rate, histogram->rate);
        lacks_rate |= histogram->rate == 0;
    }
    if (job->rate > 0 && !lacks_rate)
        return profile_add_clock(job->profile, recording->unit ? recording->unit : "seconds",
                                 (char)(recording->unit ? recording->unit_letter : 's'), job->rate,
                                 error);
    if (job->rate > 0)
        return FAIL(error, "only some of its histograms have a sampling rate; it must be damaged");
    job->rate = 1;
    if (!lacks_rate)
        return true;
    diagnose(
        job->attribution->diagnostics, DIAG_ZERO_RATE,
        "%s gives a sampling rate of 0, so the figures are numbers of samples, not seconds; divide "
        "them by the rate that its writer used",
        name);
    return profile_add_clock(job->profile, "samples", 'n', 1, error);
}

bool attribute_recording(Attribution *attribution, const Recording *recording, const Fit *fit,
                         const char *name, Error *error)
{
    Profile *profile = attribution->profile;
    CLEANUP(job_free)
    Job job = {.attribution = attribution, .profile = profile, .recording = recording};
    if (!set_clock(&job, name, error))
        return false;
    find_sampled_range(&job);
    address_space_open(&job.space, attribution, recording, fit);
    job.stacks = allocate_indexes(recording->frames.count);
    FOR_EACH (trace, &recording->traces)
        attribute_trace(&job, trace);
    attribute_arcs(&job); /* Before the histograms, since it starts the naming. */
    FOR_EACH (histogram, &recording->histograms)
        if (!attribute_histogram(&job, histogram, error))
            return false;
    FOR_EACH (block, &recording->blocks)
        profile_add_block(
            profile,
            (Block){locate_address(&job, block->address, ANY_MAPPING, NULL, 0), block->count});
    add_process(&job, name);
    profile->bin_width = fmax(profile->bin_width, job.findings.bin_width);
    profile->counts_calls |= recording->counts_calls;
    attribution->counts_all_modules |= recording->counts_all_modules;
    profile->has_stacks |= recording->has_stacks;
    profile->lacks_stacks |= !recording->has_stacks && job.findings.ticks;
    /* What is found against the wrong executable would be put down to the wrong causes. */
    Findings *found = &job.findings;
    if (fit->evidence.is_mismatch)
        found->library_calls = found->ambiguous_calls = 0;
    found->has_unsampled_code =
        !fit->evidence.is_mismatch && (found->has_unsampled_code || starts_after_main(&job));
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
    ARRAY_FREE(&attribution->figures);
    pair_map_free(&attribution->known_arcs);
}
