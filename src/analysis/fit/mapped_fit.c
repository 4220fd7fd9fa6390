/* Matches images to the mappings that a recording lists. */
#include "analysis/fit/evidence.h"

#include "arch/calls.h"
#include "base/numbers.h"
#include "base/text.h"
#include "model/extents.h"

/* The signs are a sample: these keep its cost from growing as mappings times frames. */
enum { MOST_FRAMES_PROBED = 4096, MOST_FRAMES_PASSED = 1 << 26, MOST_MAPPINGS_WEIGHED = 4 };

const Mapping *mapping_of_image(const Recording *recording, const Image *image)
{
    const Mapping *named = NULL, *program = NULL;
    FOR_EACH (mapping, &recording->mappings) {
        if (mapping->build_id.size && bytes_equal(mapping->build_id, image->build_id))
            return mapping;
        if (!named && text_equal(path_base(mapping->path), path_base(image->path)))
            named = mapping;
        if (!program && mapping->is_program && !mapping->build_id.size)
            program = mapping;
    }
    return named ? named : program;
}

/* Whatever the format, a mapping of code lies within the image's segments, give or take a page. */
static void weigh_extent(const Mapping *mapping, const Image *image, FitSigns *evidence)
{
    uint64_t end = 0;
    FOR_EACH (segment, &image->segments)
        if (segment->address + segment->size > end)
            end = segment->address + segment->size;
    evidence->recorded_end = link_address(image, mapping->end, mapping_offset(mapping, image));
    evidence->expected_end = end;
    if (mapping->end && evidence->recorded_end > round_up(end, 16 * SMALLEST_PAGE))
        evidence->bounds = SIGNAL_DISAGREES;
}

static bool covers(const Mapping *mapping, uint64_t address)
{
    return address >= mapping->start && address < mapping->end;
}

/* A signal handler returns to the start of a trampoline, and that to any instruction. `inner` is
 * the frame that returns to `address`, or NULL if it is in another module. */
static bool may_be_signal_frame(const Image *image, uint64_t address, const uint64_t *inner,
                                bool inner_is_leaf)
{
    const Symbol *symbol = image_symbol_at(image, address);
    return !inner || !symbol || !symbol->name || address - symbol->address < 2 ||
           (!inner_is_leaf && call_before(image, *inner).kind == CALL_NONE);
}

static void weigh_frame(const Image *image, uint64_t address, bool is_return, FitSigns *evidence)
{
    bool lands = image_code_section_at(image, address - is_return);
    *(lands ? &evidence->in_code : &evidence->outside_code) += 1;
    CallKind kind = is_return && lands ? call_before(image, address).kind : CALL_UNKNOWN;
    if (kind != CALL_UNKNOWN)
        *(kind == CALL_NONE ? &evidence->misplaced : &evidence->after_call) += 1;
}

static void weigh_return_addresses(const Recording *recording, const Mapping *mapping,
                                   const Image *image, FitSigns *evidence)
{
    uint64_t offset = mapping_offset(mapping, image);
    CLEANUP(pair_map_free) PairMap seen = {0};
    const Frame *frames = recording->frames.items;
    size_t left = MOST_FRAMES_PASSED / recording->mappings.count;
    FOR_EACH (trace, &recording->traces) {
        for (uint32_t at = trace->leaf, inner = at; at != NO_INDEX;
             inner = at, at = frames[at].caller) {
            if (!left-- || seen.entries.count == MOST_FRAMES_PROBED)
                return;
            if (frames[at].is_doubtful || !covers(mapping, frames[at].address) ||
                (*pair_map_slot(&seen, frames[at].address, 0))++ != NO_INDEX)
                continue;
            uint64_t address = link_address(image, frames[at].address, offset);
            uint64_t before = link_address(image, frames[inner].address, offset);
            uint32_t misplaced = evidence->misplaced;
            weigh_frame(image, address, at != trace->leaf && !frames[at].is_interrupted, evidence);
            evidence->unexplained +=
                evidence->misplaced > misplaced &&
                !may_be_signal_frame(image, address,
                                     covers(mapping, frames[inner].address) ? &before : NULL,
                                     inner == trace->leaf);
        }
    }
}

FitSigns weigh_mapped_image(const Recording *recording, const char *path, const Image *image)
{
    FitSigns evidence = {0};
    size_t weighed = 0;
    FOR_EACH (mapping, &recording->mappings) {
        if (!text_equal(mapping->path, path))
            continue;
        if (mapping->build_id.size) {
            bool is_same = bytes_equal(mapping->build_id, image->build_id);
            return (FitSigns){.build_id = is_same ? SIGNAL_AGREES : SIGNAL_DISAGREES,
                              .is_mismatch = !is_same};
        }
        weigh_extent(mapping, image, &evidence);
        weigh_return_addresses(recording, mapping, image, &evidence);
        if (++weighed == MOST_MAPPINGS_WEIGHED)
            break;
    }
    /* Signal frames and an unwinder's slips put a few stray addresses on any real stack. */
    bool has_many_strays =
        evidence.misplaced > evidence.after_call || 10 * evidence.unexplained > evidence.after_call;
    /* A Mac's stacks are walked from a link register that may be stale, so one proves nothing. */
    bool is_one_slip = image->target.system == SYSTEM_DARWIN && evidence.misplaced == 1;
    evidence.is_mismatch = evidence.bounds == SIGNAL_DISAGREES ||
                           (has_many_strays && !is_one_slip) ||
                           evidence.outside_code > evidence.in_code;
    return evidence;
}

bool mapped_fit_is_proof(const Recording *recording, const FitSigns *evidence, const Image *image)
{
    if (evidence->build_id == SIGNAL_AGREES)
        return true;
    FOR_EACH (mapping, &recording->mappings)
        if (text_equal(path_base(mapping->path), path_base(image->path)))
            return false;
    return evidence->in_code && !evidence->outside_code && !evidence->misplaced;
}
