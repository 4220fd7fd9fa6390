#include "report/gprof/trace.h"

#include <inttypes.h>

#include "model/extents.h"

static void put_address(const Fit *fit, uint64_t address, Output *out)
{
    put_format(out, "0x%" PRIx64, address);
    if (!fit->image || fit->mapped_path)
        return;
    address = link_address(fit->image, address, fit->offset);
    const Symbol *symbol = image_symbol_at(fit->image, address);
    if (symbol && symbol->name) {
        put_text(out, " (");
        put_printable(out, symbol->name);
        put_format(out, "+%" PRIu64 ")", address - symbol->address);
    }
}

static void put_fit(const Fit *fit, Output *out)
{
    static const char *const signals[] = {"disagree", "say nothing", "agree"};
    const FitSigns *evidence = &fit->evidence;
    put_text(out, "[image] ");
    put_printable(out, fit->image->path);
    put_format(out, ": %s %s, %zu symbols, etext 0x%" PRIx64 "\n", fit->image->format,
               fit->image->arch, fit->image->symbols.count, fit->image->text_end);
    put_format(out,
               "[fit] %s at offset 0x%" PRIx64 "%s: bounds %s; %" PRIu32
               " callees follow a call, %" PRIu32 " are entries and %" PRIu32
               " are misplaced; %" PRIu32 " addresses are in code and %" PRIu32 " are not\n",
               evidence->is_mismatch ? "mismatch" : "match", fit->offset,
               fit->arcs_are_exchanged ? ", with arc ends exchanged" : "",
               signals[evidence->bounds - SIGNAL_DISAGREES], evidence->after_call,
               evidence->at_entry, evidence->misplaced, evidence->in_code, evidence->outside_code);
}

static void put_histogram(const Histogram *histogram, const Fit *fit, Output *out)
{
    put_format(out, "[histogram] 0x%" PRIx64 " to 0x%" PRIx64 ", %" PRIu32 " bins, rate %g\n",
               histogram->low, histogram->high, histogram->bin_count, histogram->rate);
    FOR_EACH (bin, &histogram->bins) {
        put_text(out, "[bin] ");
        put_address(fit, histogram_bin_start(histogram, bin->index), out);
        put_format(out, ": %" PRIu64 "\n", bin->count);
    }
}

void put_trace(const char *path, const Recording *recording, const Fit *fit, Output *out)
{
    put_text(out, "[profile] ");
    put_printable(out, path);
    put_format(out, ": %s, %u-bit, %s-endian, %zu stacks\n", recording->format,
               8 * recording->target.word_size, recording->target.big_endian ? "big" : "little",
               recording->traces.count);
    if (fit->image)
        put_fit(fit, out);
    FOR_EACH (mapping, &recording->mappings) {
        put_format(out, "[mapping] 0x%" PRIx64 " to 0x%" PRIx64 " ", mapping->start, mapping->end);
        put_printable(out, mapping->path);
        put_char(out, '\n');
    }
    FOR_EACH (histogram, &recording->histograms)
        put_histogram(histogram, fit, out);
    FOR_EACH (arc, &recording->arcs) {
        put_text(out, "[arc] ");
        put_address(fit, arc->from, out);
        put_text(out, " to ");
        put_address(fit, arc->to, out);
        put_format(out, ": %" PRIu64 "\n", arc->count);
    }
    FOR_EACH (block, &recording->blocks) {
        put_text(out, "[block] ");
        put_address(fit, block->address, out);
        put_format(out, ": %" PRIu64 "\n", block->count);
    }
}
