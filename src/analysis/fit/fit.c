#include "analysis/fit/fit.h"

#include <inttypes.h>

#include "analysis/fit/evidence.h"
#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "model/extents.h"

enum { THOROUGH_PROBES = 4096, QUICK_PROBES = 128 };

static bool suits_target(const Recording *recording, const Image *image)
{
    const Target *written = &recording->target;
    return (!written->word_size || written->word_size == image->target.word_size) &&
           written->big_endian == image->target.big_endian;
}

/* How unlike a column of callees one end of the arcs is: a function has one callee address, near
 * its start, but any number of call sites. */
static uint64_t distance_from_entries(const Recording *recording, const Image *image, bool of_from)
{
    CLEANUP(pair_map_free) PairMap seen = {0};
    uint64_t distance = 0;
    FOR_EACH (arc, &recording->arcs) {
        uint64_t address = of_from ? arc->from : arc->to;
        const Symbol *symbol = image_symbol_at(image, address);
        if (symbol && (*pair_map_slot(&seen, address, 0))++ == NO_INDEX)
            distance += address - symbol->address;
    }
    return distance;
}

/* Apple's x86-64 mcount stores the ends exchanged, but that is confirmed from the data. */
static bool arcs_are_exchanged(const Recording *recording, Fit fit, size_t probe_limit)
{
    if (!recording->arcs_may_be_exchanged || fit.image->target.machine != MACHINE_X86)
        return false;
    Fit exchanged = fit;
    exchanged.arcs_are_exchanged = true;
    weigh_fit(recording, &fit, probe_limit);
    weigh_fit(recording, &exchanged, probe_limit);
    if (fit.image->calls_mcount && fit.evidence.is_mismatch != exchanged.evidence.is_mismatch)
        return fit.evidence.is_mismatch;
    return distance_from_entries(recording, fit.image, true) <=
           distance_from_entries(recording, fit.image, false);
}

static Fit fit_slice(const Recording *recording, Image *image, const FitOptions *options)
{
    Fit fit = {.image = image};
    const Mapping *mapping = options->has_offset ? NULL : mapping_of_image(recording, image);
    if (mapping) {
        fit.mapped_path = mapping->path;
        fit.evidence = weigh_mapped_image(recording, mapping->path, image);
        return fit;
    }
    size_t probe_limit = options->is_quick ? QUICK_PROBES : THOROUGH_PROBES;
    if (options->has_offset) {
        fit.offset = options->offset;
        fit.offset_source = OFFSET_GIVEN;
    }
    fit.arcs_are_exchanged = arcs_are_exchanged(recording, fit, probe_limit);
    weigh_fit(recording, &fit, probe_limit);
    if (fit.evidence.is_mismatch && fit.evidence.build_id != SIGNAL_DISAGREES &&
        !options->has_offset)
        search_load_offset(recording, &fit, probe_limit);
    fit.has_lost_clones =
        fit.evidence.before_clone && !fit.evidence.is_mismatch && !recording->arcs_at_entries;
    return fit;
}

/* Positive if `a` fits better. */
static int compare_fits(const FitSigns *a, const FitSigns *b)
{
    ORDER_BY(COMPARE(b->is_mismatch, a->is_mismatch));
    ORDER_BY(COMPARE(a->build_id, b->build_id));
    ORDER_BY(COMPARE(a->bounds, b->bounds));
    ORDER_BY(COMPARE(a->after_call + a->at_entry, b->after_call + b->at_entry));
    return COMPARE(a->in_code, b->in_code);
}

static void put_target(const Target *target, Output *out)
{
    if (target->word_size)
        put_format(out, "%u-bit ", 8 * target->word_size);
    put_text(out, target->big_endian ? "big-endian" : "little-endian");
}

static bool fail_for_target(const Recording *recording, const Image *slices, size_t count,
                            Error *error)
{
    CLEANUP(output_free) Output text = {0};
    put_text(&text, "written by a ");
    put_target(&recording->target, &text);
    put_format(&text, " program, but %s is ", slices->path);
    for (size_t i = 0; i < count; i++) {
        put_format(&text, "%s%s (", i ? " and " : "", slices[i].arch);
        put_target(&slices[i].target, &text);
        put_char(&text, ')');
    }
    return FAIL(error, "%s; name the executable that ran", output_text(&text));
}

bool fit_recording(const Recording *recording, Image *slices, size_t slice_count,
                   const FitOptions *options, Fit *fit, Error *error)
{
    CLEANUP(output_free) Output tied = {0};
    size_t tie_count = 0;
    if (recording->bounds == BOUNDS_TEXT_PAGES && slices->kind == IMAGE_EXECUTABLE)
        return FAIL(error,
                    "an LD_PROFILE profile is of one shared library; name that in place of %s",
                    slices->path);
    for (size_t i = 0; i < slice_count; i++) {
        if (!suits_target(recording, &slices[i]))
            continue;
        Fit candidate = fit_slice(recording, &slices[i], options);
        int order = tie_count ? compare_fits(&candidate.evidence, &fit->evidence) : 1;
        if (order > 0) {
            *fit = candidate;
            tied.length = tie_count = 0;
        }
        if (order >= 0)
            put_format(&tied, "%s%s", tie_count++ ? ", " : "", slices[i].arch);
    }
    if (!tie_count)
        return fail_for_target(recording, slices, slice_count, error);
    if (tie_count > 1)
        return FAIL(error, "fits these slices of %s equally %s: %s; choose one with --arch",
                    slices->path, fit->evidence.is_mismatch ? "badly" : "well", output_text(&tied));
    return true;
}

void fit_normalise(const Fit *fit, Recording *recording)
{
    recording->target = fit->image->target;
    if (fit->evidence.at_entry && !fit->evidence.after_call && !fit->evidence.misplaced &&
        !recording->arcs_at_entries)
        recording->site_rounding = 1; /* GNU gprof's sum, which moves both ends of an arc. */
    if (!fit->arcs_are_exchanged)
        return;
    recording->site_rounding = 1;
    FOR_EACH (arc, &recording->arcs)
        *arc =
            (Arc){arc->to, arc->from, arc->count, arc->to_mapping, arc->from_mapping, arc->thread};
}

void put_evidence(const FitSigns *evidence, Output *out)
{
    const char *joint = "";
    if (evidence->build_id == SIGNAL_DISAGREES)
        put_text(out, "the build ids differ");
    if (evidence->bounds == SIGNAL_DISAGREES) {
        put_format(out, "the profiled code ended at 0x%" PRIx64 " but this ends at 0x%" PRIx64,
                   evidence->recorded_end, evidence->expected_end);
        joint = ", and ";
    }
    if (evidence->misplaced) {
        put_format(out, "%s%" PRIu32 " of %" PRIu32 " calls checked do not match its instructions",
                   joint, evidence->misplaced,
                   evidence->misplaced + evidence->after_call + evidence->at_entry);
        joint = ", and ";
    }
    if (evidence->misdirected) {
        put_format(out, "%s%" PRIu32 " of the calls checked lead%s to another function in its code",
                   joint, evidence->misdirected, evidence->misdirected == 1 ? "s" : "");
        joint = ", and ";
    }
    if (evidence->outside_code)
        put_format(out, "%s%" PRIu32 " of %" PRIu32 " addresses checked lie outside its code",
                   joint, evidence->outside_code, evidence->outside_code + evidence->in_code);
}

static void diagnose_mismatch(const Fit *fit, const char *name, Diagnostics *diagnostics)
{
    const Image *image = fit->image;
    CLEANUP(output_free) Output why = {0};
    put_evidence(&fit->evidence, &why);
    if (!image->links_profiler && !image->is_stripped && !image->has_symbol_list &&
        !fit->mapped_path && fit->evidence.build_id == SIGNAL_SILENT &&
        image->kind == IMAGE_EXECUTABLE)
        put_text(&why, "; nor was it linked with -pg");
    if (fit->offset_source == OFFSET_GIVEN)
        put_text(&why, "; or else --load-offset is wrong");
    bool blames_list = image->lists_text_end && fit->evidence.bounds == SIGNAL_DISAGREES;
    diagnose(
        diagnostics, DIAG_EXECUTABLE_MISMATCH,
        "%s is not %s executable that wrote %s: %s. The figures may belong to other functions; "
        "name the build that ran, or run this one again",
        blames_list ? "the symbol list" : image->path, blames_list ? "from the" : "the", name,
        output_text(&why));
}

void fit_diagnose_left_out(const Fit *fit, const char *name, Diagnostics *diagnostics)
{
    CLEANUP(output_free) Output why = {0};
    put_evidence(&fit->evidence, &why);
    diagnose(diagnostics, DIAG_OTHER_PROGRAM, "left out %s, which %s did not write: %s", name,
             fit->image->path, output_text(&why));
}

bool fit_is_verified(const Fit *fit)
{
    const FitSigns *evidence = &fit->evidence;
    return evidence->build_id == SIGNAL_AGREES || evidence->bounds == SIGNAL_AGREES ||
           evidence->after_call || evidence->at_entry;
}

void fit_diagnose(const Fit *fit, const char *name, Diagnostics *diagnostics)
{
    const FitSigns *evidence = &fit->evidence;
    if (fit->has_lost_clones)
        diagnose(diagnostics, DIAG_LOST_CLONES,
                 "%s was summed by GNU gprof, which gives the calls of a compiler's clone, such as "
                 "f.isra.0, to the function before it; name the original profiles instead",
                 name);
    if (evidence->is_mismatch)
        diagnose_mismatch(fit, name, diagnostics);
    else if (fit->offset_source == OFFSET_GUESSED)
        diagnose(diagnostics, DIAG_GUESSED_OFFSET,
                 "%s fits %s only if the code ran 0x%" PRIx64
                 " above its link addresses, which is a "
                 "guess; --load-offset confirms or corrects it",
                 name, fit->image->path, fit->offset);
    else if (fit->offset_source == OFFSET_VERIFIED)
        diagnose(diagnostics, DIAG_LOAD_OFFSET,
                 "%s: the program ran 0x%" PRIx64
                 " above its link addresses, which was allowed for",
                 name, fit->offset);
    else if (!fit_is_verified(fit) && evidence->in_code)
        diagnose(diagnostics, DIAG_UNVERIFIED,
                 "nothing in the profile proves that %s is the very build that ran",
                 fit->image->path);
}
