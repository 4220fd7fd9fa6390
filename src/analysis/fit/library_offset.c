/* A plain gmon.out holds the calls from the executable into -pg libraries, but not where those
 * were loaded. That follows from where a library calls mcount. */
#include "analysis/fit/evidence.h"

#include "arch/calls.h"
#include "base/numbers.h"
#include "model/extents.h"

enum { MOST_CANDIDATES = 256, FEWEST_UNNAMED_CALLEES = 3 };

/* How many of the calls into the library are made through a stub or slot of the callee's name. */
static size_t count_named_calls(const Recording *recording, const Fit *fit, const Image *library,
                                uint64_t offset)
{
    size_t count = 0;
    FOR_EACH (arc, &recording->arcs) {
        const Symbol *callee = image_symbol_at(library, link_address(library, arc->to, offset));
        uint64_t site = link_address(fit->image, arc->from, fit->offset);
        for (unsigned at = 0; callee && callee->name && at < recording->site_rounding; at++) {
            const char *name = call_target_name(fit->image, call_before(fit->image, site + at));
            size_t length = strlen(callee->name);
            count += name && strncmp(name, callee->name, length) == 0 &&
                     (!name[length] || name[length] == '@');
        }
    }
    return count;
}

bool place_library(Recording *recording, const Fit *fit, const Image *library)
{
    AUTO_ARRAY Addresses callees = {0};
    AUTO_ARRAY Solutions solutions = {0};
    FOR_EACH (arc, &recording->arcs)
        if (!image_code_section_at(fit->image, link_address(fit->image, arc->to, fit->offset)))
            ARRAY_PUSH(&callees, arc->to);
    solve_from_mcount_sites(library, &callees, SMALLEST_PAGE, &solutions);
    size_t best_score = 0, ties = 0;
    Mapping mapping = {.path = library->path, .build_id = library->build_id};
    for (size_t i = 0; i < SMALLER(solutions.count, MOST_CANDIDATES); i++) {
        Solution solution = solutions.items[i];
        size_t named = count_named_calls(recording, fit, library, solution.offset);
        /* One address in a page fits many a library by chance, unless no other is in play. */
        bool is_supported =
            named || solution.landed >= SMALLER(FEWEST_UNNAMED_CALLEES, callees.count);
        size_t score = is_supported ? named * callees.count + solution.landed : 0;
        ties = score > best_score ? 0 : ties + (score == best_score);
        if (score > best_score) {
            best_score = score;
            mapping.anchor = solution.offset;
        }
    }
    if (!best_score || ties)
        return false;
    ARRAY_PUSH(&recording->mappings, mapping);
    return true;
}
