/* Tells a rebuild of the same size by its calls: the instruction at an arc's call site must lead
 * to the arc's callee. It may lead to a function that ends in a jump there, but if that function
 * counts its calls, the same site has an arc to it as well. */
#include "analysis/fit/evidence.h"

#include "arch/calls.h"
#include "base/numbers.h"
#include "model/extents.h"

enum { NEIGHBOURS = 16, MOST_SEARCHES = 32, COUNT_THAT_CANNOT_BE_LOST = 100 };

typedef struct {
    const Recording *recording;
    const Fit *fit;
    unsigned searches; /* Through all arcs. */
} Check;

static bool arcs_lead_into(const Check *check, uint64_t from, Extent function, size_t first,
                           size_t end)
{
    for (size_t i = first; i < end; i++) {
        const Arc *arc = &check->recording->arcs.items[i];
        uint64_t to = link_address(check->fit->image, arc->to, check->fit->offset);
        if (arc->from == from && arc->count && to >= function.low && to < function.high)
            return true;
    }
    return false;
}

/* Writers keep the arcs of one site together, so the whole search is rare. */
static bool site_has_arc_into(Check *check, size_t index, Extent function)
{
    size_t count = check->recording->arcs.count;
    uint64_t from = check->recording->arcs.items[index].from;
    return arcs_lead_into(check, from, function, index - SMALLER(index, NEIGHBOURS),
                          SMALLER(index + NEIGHBOURS, count)) ||
           check->searches++ >= MOST_SEARCHES || arcs_lead_into(check, from, function, 0, count);
}

static bool is_misdirected(Check *check, size_t index)
{
    Image *image = check->fit->image;
    const Arc *arc = &check->recording->arcs.items[index];
    uint64_t site = link_address(image, arc->from, check->fit->offset);
    uint64_t callee = link_address(image, arc->to, check->fit->offset);
    if (pair_map_get(&image->possible_calls, site, callee) != NO_INDEX)
        return false;
    bool leads_elsewhere = false;
    for (unsigned i = 0; i < LARGER(check->recording->site_rounding, 1); i++) {
        CallInstruction call = call_before(image, site + i);
        if (call.kind == CALL_NONE || call_reaches_mcount(image, call, true))
            continue;
        bool is_direct = call.kind == CALL_DIRECT;
        if (is_direct && !image_code_section_at(image, call.target))
            continue;
        Extent target = is_direct ? image_region_at(image, call.target) : (Extent){0};
        if (!is_direct || (callee >= target.low && callee <= target.high)) {
            *pair_map_slot(&image->possible_calls, site, callee) = 0;
            return false;
        }
        if (!code_starts_with_mcount(image, (Extent){call.target, target.high, target.symbol}) ||
            site_has_arc_into(check, index, target))
            return false;
        leads_elsewhere = true;
    }
    return leads_elsewhere && call_reaches_mcount(image, call_before(image, callee), true);
}

static bool may_lose_arcs(const Image *image)
{
    return image_starts_threads(image) || image_is_firmware(image) ||
           image_imports(image, "moncontrol");
}

uint32_t count_misdirected_arcs(const Recording *recording, const Fit *fit, size_t probe_limit)
{
    Check check = {recording, fit, 0};
    uint32_t count = 0;
    size_t stride = probe_stride(recording->arcs.count, probe_limit);
    for (size_t i = 0; i < recording->arcs.count; i += stride)
        count += recording->arcs.items[i].count && is_misdirected(&check, i) &&
                 (recording->arcs.items[i].count >= COUNT_THAT_CANNOT_BE_LOST ||
                  !may_lose_arcs(fit->image));
    return count;
}
