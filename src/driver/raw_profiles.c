#include "driver/raw_profiles.h"

#include <inttypes.h>

#include "analysis/attribute/call_site.h"
#include "base/numbers.h"
#include "base/text.h"
#include "report/gprof/trace.h"

static void put_file_info(const char *path, const Recording *recording, Output *out)
{
    put_text(out, "File `");
    put_printable(out, path);
    put_format(out, "' (version %" PRIu32 ") contains:\n", recording->version);
    put_format(out, "\t%zu histogram record%s\n", recording->histogram_records,
               plural(recording->histogram_records));
    put_format(out, "\t%zu call-graph record%s\n", recording->arc_records,
               plural(recording->arc_records));
    put_format(out, "\t%zu basic-block count record%s\n", recording->block_records,
               plural(recording->block_records));
}

static Subject subject_at(const void *subjects, size_t index)
{
    return ((const Subject *)subjects)[index];
}

static void select_arcs(RawProfiles *raw, const Image *image)
{
    CLEANUP(arena_free) Arena names = {0};
    AUTO_FREE Subject *subjects = allocate(image->symbols.count, sizeof *subjects);
    LineSpan span = {0};
    for (size_t i = 0; i < image->symbols.count; i++) {
        const Symbol *symbol = &image->symbols.items[i];
        const char *name = symbol->name ? symbol->name : "";
        if (image->lines)
            image->lines->find(image->lines, symbol->address, FIND_LINE, &span);
        subjects[i] =
            (Subject){.symbol = name,
                      .name = demangle(&names, name, raw->style),
                      .file = span.depth ? span.frames->file : NULL,
                      .line = span.depth ? span.frames->line : 0,
                      .aliases = symbol->name && symbol == image_symbol_at(image, symbol->address)
                                     ? image_aliases(image, symbol, &names)
                                     : NULL,
                      .module = image->path,
                      .address = symbol->address};
    }
    arc_selection_free(&raw->arcs);
    raw->arcs = arc_selection_make(&raw->report->symspecs.arcs,
                                   (Subjects){image->symbols.count, subject_at, subjects},
                                   &raw->console->diagnostics);
    raw->arcs_image = image;
}

static void drop_unselected_arcs(RawProfiles *raw, Recording *recording, const Image *image)
{
    const SymspecLists *lists = &raw->report->symspecs.arcs;
    if (!lists->include.count && !lists->exclude.count)
        return;
    if (raw->arcs_image != image)
        select_arcs(raw, image);
    size_t kept = 0;
    FOR_EACH (arc, &recording->arcs) {
        Extent callee = image_region_at(image, arc->to);
        CallSiteQuery query = {arc->from, site_rounding_of(recording, arc->from), arc->to, false};
        uint32_t caller = find_call_site(image, query).region.symbol;
        if (caller == NO_INDEX || callee.symbol == NO_INDEX ||
            arc_selection_has(&raw->arcs, caller, callee.symbol))
            recording->arcs.items[kept++] = *arc;
    }
    recording->arcs.count = kept;
}

/* Runs at different load addresses can only be added up by link address. */
static void remove_load_offset(Recording *recording, Fit *fit)
{
    FOR_EACH (histogram, &recording->histograms) {
        uint64_t size = histogram->high - histogram->low;
        histogram->low = link_address(fit->image, histogram->low, fit->offset);
        histogram->high = saturating_add(histogram->low, size);
    }
    FOR_EACH (arc, &recording->arcs) {
        if (arc->from != OUTSIDE_CALLER)
            arc->from = link_address(fit->image, arc->from, fit->offset);
        arc->to = link_address(fit->image, arc->to, fit->offset);
    }
    FOR_EACH (block, &recording->blocks)
        block->address = link_address(fit->image, block->address, fit->offset);
    fit->offset = 0;
}

static bool see(void *context, const char *path, Recording *recording, Fit *fit, Error *error)
{
    RawProfiles *raw = context;
    unsigned parts = raw->report->parts;
    if (parts & PART_FILE_INFO)
        put_file_info(path, recording, &raw->file_info);
    if (raw->is_tracing) {
        CLEANUP(output_free) Output err;
        progress_stop(&raw->console->progress);
        output_to_stderr(&err);
        put_trace(path, recording, fit, &err);
        output_flush(&err);
    }
    if (!(parts & PART_SUM))
        return true;
    if (fit->image && fit->offset)
        remove_load_offset(recording, fit);
    if (fit->image)
        drop_unselected_arcs(raw, recording, fit->image);
    return gmon_sum_add(&raw->sum, recording, error);
}

RecordingObserver raw_profiles_observer(RawProfiles *raw)
{
    return (RecordingObserver){see, raw};
}

void raw_profiles_free(RawProfiles *raw)
{
    output_free(&raw->file_info);
    gmon_sum_free(&raw->sum);
    arc_selection_free(&raw->arcs);
}
