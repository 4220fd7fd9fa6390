#include "analysis/fit/evidence.h"

#include "arch/calls.h"
#include "base/numbers.h"
#include "base/text.h"
#include "model/extents.h"
#include "names/clones.h"

/* How far before the end of .text MinGW's etext may lie; the constructor lists follow it. */
enum { PE_TEXT_TAIL = 4096, START_UP_CODE = 256, ENTRY_CODE = 128 };

static const Section *main_text(const Image *image)
{
    const Section *text = image_section_named(image, "__text");
    return text ? text : image_section_named(image, ".text");
}

/* With etext stripped away, any place where a linker might have put it will do. */
static bool could_be_etext(const Image *image, uint64_t high)
{
    bool is_windows = image->target.system == SYSTEM_WINDOWS;
    FOR_EACH (section, &image->sections) {
        uint64_t shortfall = round_up(section->address + section->size, 4) - high;
        if (section->is_code && shortfall <= (is_windows ? PE_TEXT_TAIL : 0))
            return true;
    }
    FOR_EACH (segment, &image->segments)
        if (!segment->is_writable && round_up(segment->address + segment->size, 4) == high)
            return true;
    return false;
}

static bool bounds_agree(const Image *image, Bounds kind, uint64_t low, uint64_t high,
                         uint64_t *expected)
{
    uint64_t code_low, code_high;
    image_code_bounds(image, &code_low, &code_high);
    const Section *text = main_text(image);
    if (image->target.system == SYSTEM_DARWIN && text) {
        *expected = round_up(text->address + text->size, 4);
        return low == round_down(text->address, 4) && high == *expected;
    }
    if (kind == BOUNDS_TEXT_PAGES) {
        *expected = round_up(code_high, SMALLEST_PAGE);
        FOR_EACH (segment, &image->segments)
            for (uint64_t page = SMALLEST_PAGE; page <= 16 * SMALLEST_PAGE; page *= 4)
                if (code_high - 1 - segment->address < segment->size &&
                    high == round_up(segment->address + segment->size, page))
                    return true;
        return false;
    }
    *expected = round_up(image->text_end ? image->text_end : code_high, 4);
    return high == *expected || (!image->text_end && could_be_etext(image, high));
}

/* A program may give monstartup a range of its own. The C library's starts at or before _start. */
static bool is_chosen_range(const Recording *recording, const Image *image, uint64_t low)
{
    if (image->links_profiler && image_lacks_profiling_start(image))
        return true;
    if (!recording->may_choose_range || !image_code_section_at(image, low))
        return false;
    const Symbol *first = image_symbol_at(image, low + 3);
    if (first && first->name && text_equal(first->name, "_start"))
        return false;
    return !image->links_profiler || (first && first->address >= low);
}

static void weigh_bounds(const Recording *recording, Fit *fit)
{
    if (!recording->histograms.count || recording->bounds == BOUNDS_FREE)
        return;
    const Image *image = fit->image;
    FitSigns *evidence = &fit->evidence;
    uint64_t low = link_address(image, recording->histograms.items[0].low, fit->offset);
    evidence->recorded_end = link_address(image, recording->histograms.items[0].high, fit->offset);
    /* Bare-metal writers choose their own range. */
    bool is_binding = !image_is_firmware(image) &&
                      (!image->has_symbol_list || image->lists_text_end) &&
                      !is_chosen_range(recording, image, low);
    if (bounds_agree(image, recording->bounds, low, evidence->recorded_end,
                     &evidence->expected_end))
        evidence->bounds = SIGNAL_AGREES;
    else if (is_binding)
        evidence->bounds = SIGNAL_DISAGREES;
}

static bool is_code(const Image *image, uint64_t address)
{
    return image_code_section_at(image, address) ||
           (image->has_symbol_list && image_symbol_at(image, address));
}

static bool precedes_clone(const Image *image, uint64_t address)
{
    size_t next = image_extent_from(image, address) + 1;
    if (next >= image->extents.count)
        return false;
    const Symbol *symbol = &image->symbols.items[image->extents.items[next].symbol];
    return symbol->name && symbol->is_local &&
           name_has_clone_suffix(symbol->name, CLONE_HIDDEN_BY_GNU | CLONE_IS_CALLED);
}

static void weigh_callee(const Image *image, uint64_t callee, FitSigns *evidence)
{
    const Symbol *symbol = image_symbol_at(image, callee);
    /* Apple's x86-64 run-time rounds the callee down to a multiple of 4. */
    bool may_be_rounded = image->target.system == SYSTEM_DARWIN && callee % 4 == 0 &&
                          image->target.machine == MACHINE_X86 && image->target.word_size == 8;
    for (unsigned ahead = 0; ahead < (may_be_rounded ? 4 : 1); ahead++) {
        CallInstruction call = call_before(image, callee + ahead);
        if (call.kind == CALL_UNKNOWN)
            return;
        if (call_reaches_mcount(image, call, false)) {
            evidence->after_call++;
            return;
        }
    }
    bool is_thumb_entry = symbol && symbol->is_thumb && symbol->address + 1 == callee;
    if (symbol && (symbol->address == callee || is_thumb_entry)) {
        evidence->at_entry++;
        evidence->before_clone += precedes_clone(image, callee);
    } else if (symbol || !image->is_stripped) {
        evidence->misplaced++;
        evidence->after_other_call += call_before(image, callee).kind != CALL_NONE;
    }
}

/* Whether a library accounts for the address, so that it says nothing about the executable. */
static bool may_be_in_library(const Recording *recording, uint64_t address)
{
    if (!recording->mappings.count)
        return false;
    const Histogram *own = recording->histograms.items;
    return !recording->histograms.count || address < own->low || address >= own->high;
}

static void weigh_arcs(const Recording *recording, Fit *fit, size_t probe_limit)
{
    const Image *image = fit->image;
    size_t stride = probe_stride(recording->arcs.count, probe_limit);
    for (size_t i = 0; i < recording->arcs.count; i += stride) {
        const Arc *arc = &recording->arcs.items[i];
        uint64_t from = fit->arcs_are_exchanged ? arc->to : arc->from;
        uint64_t site = link_address(image, from, fit->offset);
        uint64_t callee =
            link_address(image, fit->arcs_are_exchanged ? arc->from : arc->to, fit->offset);
        if (is_code(image, callee))
            weigh_callee(image, callee, &fit->evidence);
        if (is_code(image, site) || is_code(image, site + recording->site_rounding - 1))
            fit->evidence.in_code++;
        else if (from != OUTSIDE_CALLER && !may_be_in_library(recording, from))
            fit->evidence.outside_code++;
    }
}

static void weigh_samples(const Recording *recording, Fit *fit, size_t probe_limit)
{
    if (!recording->histograms.count)
        return;
    const Histogram *histogram = recording->histograms.items;
    size_t stride = probe_stride(histogram->bins.count, probe_limit);
    for (size_t i = 0; i < histogram->bins.count; i += stride) {
        uint64_t index = histogram->bins.items[i].index;
        uint64_t low = link_address(fit->image, histogram_bin_start(histogram, index), fit->offset);
        uint64_t high =
            link_address(fit->image, histogram_bin_start(histogram, index + 1), fit->offset);
        bool lands = is_code(fit->image, low) || is_code(fit->image, high - 1);
        *(lands ? &fit->evidence.in_code : &fit->evidence.outside_code) += 1;
    }
}

/* A range that a program chose is narrow, and either ends where a function does or leaves out the
 * C library's entry code. */
static bool could_be_whole_program(const Histogram *range, const Section *text, const Fit *fit)
{
    uint64_t high = link_address(fit->image, range->high, fit->offset);
    Extent last = image_region_at(fit->image, high);
    bool cuts_function = high >= last.low + 4 && high + 4 <= last.high;
    uint64_t low = link_address(fit->image, range->low, fit->offset);
    return (low <= text->address + START_UP_CODE && range->high - range->low > text->size / 2) ||
           (low <= text->address + ENTRY_CODE && cuts_function);
}

/* Only a compiled-in hook can write an arc, and its callee follows a call or is an entry. */
static bool has_arcs_without_hook(const Recording *recording, const Fit *fit)
{
    const Image *image = fit->image;
    const FitSigns *evidence = &fit->evidence;
    /* With a range of the program's choosing, the hook may be its own too. */
    const Section *text = main_text(image);
    bool covers_program = text && recording->histograms.count &&
                          could_be_whole_program(recording->histograms.items, text, fit);
    uint32_t after_no_call = evidence->misplaced - evidence->after_other_call;
    return covers_program && !image->calls_mcount && !image->is_stripped &&
           !image->has_symbol_list && !image_is_firmware(image) &&
           evidence->bounds != SIGNAL_AGREES &&
           after_no_call > evidence->after_other_call + evidence->after_call + evidence->at_entry;
}

static Signal weigh_build_id(Bytes start, Bytes id)
{
    if (!start.size || !id.size)
        return SIGNAL_SILENT;
    return bytes_start_with(id, (const char *)start.data, start.size) ? SIGNAL_AGREES
                                                                      : SIGNAL_DISAGREES;
}

void weigh_fit(const Recording *recording, Fit *fit, size_t probe_limit)
{
    const Image *image = fit->image;
    FitSigns *evidence = &fit->evidence;
    *evidence = (FitSigns){.build_id = weigh_build_id(recording->build_id_start, image->build_id)};
    if (evidence->build_id == SIGNAL_DISAGREES) {
        evidence->is_mismatch = true;
        return;
    }
    weigh_bounds(recording, fit);
    weigh_arcs(recording, fit, probe_limit);
    weigh_samples(recording, fit, probe_limit);
    /* Where the callees should lie is known only if the image calls mcount, or shows that it does
     * by fitting for the most part. A symbol list need not describe this image's code at all. */
    bool knows_callees = (image->calls_mcount && !image->has_symbol_list) ||
                         (recording->arcs_at_entries && !image->is_stripped) ||
                         evidence->bounds == SIGNAL_DISAGREES ||
                         has_arcs_without_hook(recording, fit) ||
                         evidence->after_call > 2 * evidence->misplaced;
    /* Older Clang may end a function with a jump to mcount, which then sees that function's own
     * return address. */
    bool has_tail_calls = evidence->bounds == SIGNAL_AGREES &&
                          evidence->misplaced == evidence->after_other_call &&
                          evidence->after_call > 4 * evidence->misplaced;
    if (!knows_callees || has_tail_calls)
        evidence->misplaced = 0;
    if (evidence->after_call && !evidence->misplaced && !fit->arcs_are_exchanged &&
        !image->has_symbol_list)
        evidence->misdirected = count_misdirected_arcs(recording, fit, probe_limit);
    evidence->is_mismatch =
        evidence->bounds == SIGNAL_DISAGREES || evidence->misplaced || evidence->misdirected ||
        (evidence->bounds == SIGNAL_SILENT && evidence->outside_code > evidence->in_code);
}
