/* profile_finish: the canonical order, which makes merged results independent of merge order. */
#include "model/builder.h"

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "model/ordering.h"

static int compare_modules(uint32_t left, uint32_t right, const void *modules)
{
    const Module *a = (const Module *)modules + left, *b = (const Module *)modules + right;
    ORDER_BY(COMPARE(b->is_program, a->is_program));
    ORDER_BY(text_compare(a->path, b->path));
    ORDER_BY(text_compare(a->build_id, b->build_id));
    ORDER_BY(text_compare(a->arch, b->arch));
    return COMPARE(a->symbol_count, b->symbol_count);
}

static void order_modules(Profile *profile)
{
    AUTO_FREE uint32_t *moved =
        SORT_AND_MAP(&profile->modules, compare_modules, profile->modules.items);
    FOR_EACH (function, &profile->functions)
        function->module = moved[function->module];
}

static int compare_functions(uint32_t left, uint32_t right, const void *functions)
{
    const Function *a = (const Function *)functions + left;
    const Function *b = (const Function *)functions + right;
    ORDER_BY(COMPARE(a->module, b->module));
    ORDER_BY(COMPARE(a->address, b->address));
    ORDER_BY(text_compare(a->symbol, b->symbol));
    ORDER_BY(text_compare(a->file, b->file));
    return COMPARE(a->namesake, b->namesake);
}

static void order_functions(Profile *profile)
{
    AUTO_FREE uint32_t *moved =
        SORT_AND_MAP(&profile->functions, compare_functions, profile->functions.items);
    FOR_EACH (location, &profile->locations)
        location->function = moved[location->function];
    FOR_EACH (call, &profile->calls)
        call->callee = moved[call->callee];
    FOR_EACH (process, &profile->processes)
        FOR_EACH (figure, &process->figures)
            figure->function = moved[figure->function];
}

/* Orders a forest level by level. `parents` names an earlier item or NO_INDEX for each, and
 * siblings keep the order that they have in `ranking`. The caller frees the result. */
static uint32_t *forest_order(const uint32_t *parents, const uint32_t *ranking, size_t count)
{
    /* Each list of children is linked through `next`. The roots' comes first. */
    AUTO_FREE uint32_t *first = allocate_indexes(count + 1);
    AUTO_FREE uint32_t *next = allocate_indexes(count);
    for (size_t i = count; i-- > 0;) {
        uint32_t item = ranking[i], *head = &first[(uint32_t)(parents[item] + 1)];
        next[item] = *head;
        *head = item;
    }
    uint32_t *order = allocate(count, sizeof *order);
    for (size_t visited = 0, placed = 0; placed < count; visited++)
        for (uint32_t item = first[visited ? order[visited - 1] + 1 : 0]; item != NO_INDEX;
             item = next[item])
            order[placed++] = item;
    return order;
}

static int compare_sources(uint32_t left, uint32_t right, const void *sources)
{
    const SourceLine *a = (const SourceLine *)sources + left;
    const SourceLine *b = (const SourceLine *)sources + right;
    ORDER_BY(text_compare(a->file, b->file));
    ORDER_BY(COMPARE(a->line, b->line));
    return text_compare(a->inlined, b->inlined);
}

static void order_sources(Profile *profile)
{
    size_t count = profile->sources.count;
    AUTO_FREE uint32_t *callers = allocate(count, sizeof *callers);
    for (size_t i = 0; i < count; i++)
        callers[i] = profile->sources.items[i].caller;
    AUTO_FREE uint32_t *ranking = sorted_order(count, compare_sources, profile->sources.items);
    AUTO_FREE uint32_t *moved = apply_order(profile->sources.items, count, sizeof(SourceLine),
                                            forest_order(callers, ranking, count));
    FOR_EACH (source, &profile->sources)
        source->caller = moved_to(moved, source->caller);
    FOR_EACH (location, &profile->locations)
        location->source = moved_to(moved, location->source);
}

static int compare_locations(uint32_t left, uint32_t right, const void *locations)
{
    const Location *a = (const Location *)locations + left;
    const Location *b = (const Location *)locations + right;
    ORDER_BY(COMPARE(a->function, b->function));
    ORDER_BY(COMPARE(a->address, b->address));
    return COMPARE(a->source, b->source);
}

static void order_locations(Profile *profile)
{
    AUTO_FREE uint32_t *moved =
        SORT_AND_MAP(&profile->locations, compare_locations, profile->locations.items);
    FOR_EACH (stack, &profile->stacks)
        stack->location = moved[stack->location];
    FOR_EACH (sample, &profile->samples)
        sample->location = moved[sample->location];
    FOR_EACH (sample, &profile->other_samples)
        sample->location = moved[sample->location];
    FOR_EACH (call, &profile->calls)
        call->site = moved[call->site];
    FOR_EACH (block, &profile->blocks)
        block->location = moved[block->location];
}

static uint32_t *stack_order(const Profile *profile)
{
    size_t count = profile->stacks.count;
    AUTO_FREE uint32_t *callers = allocate(count, sizeof *callers);
    AUTO_FREE uint64_t *keys = allocate(count, sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        callers[i] = profile->stacks.items[i].caller;
        keys[i] = profile->stacks.items[i].location;
    }
    AUTO_FREE uint32_t *ranking = identity_order(count);
    sort_by_keys(ranking, count, keys);
    return forest_order(callers, ranking, count);
}

static void order_stacks(Profile *profile)
{
    AUTO_FREE uint32_t *moved = apply_order(profile->stacks.items, profile->stacks.count,
                                            sizeof(Stack), stack_order(profile));
    FOR_EACH (stack, &profile->stacks)
        stack->caller = moved_to(moved, stack->caller);
    FOR_EACH (sample, &profile->samples)
        sample->stack = moved_to(moved, sample->stack);
    FOR_EACH (sample, &profile->other_samples)
        sample->stack = moved_to(moved, sample->stack);
}

static void mark_used_functions(Profile *profile)
{
    Function *functions = profile->functions.items;
    FOR_EACH (function, &profile->functions)
        function->is_used = false;
    FOR_EACH (location, &profile->locations)
        functions[location->function].is_used = true;
    FOR_EACH (call, &profile->calls)
        functions[call->callee].is_used = true;
    FOR_EACH (process, &profile->processes)
        FOR_EACH (figure, &process->figures)
            functions[figure->function].is_used = true;
}

/* If the grand totals fit in 64 bits then so does every sum that a report makes. */
static bool check_totals(const Profile *profile, Error *error)
{
    uint64_t calls = 0, blocks = 0;
    FOR_EACH (call, &profile->calls)
        calls = saturating_add(calls, call->count);
    FOR_EACH (block, &profile->blocks)
        blocks = saturating_add(blocks, block->count);
    return (calls != UINT64_MAX && blocks != UINT64_MAX) ||
           FAIL(error,
                "the counts add up to more than any real run has; a profile must be damaged");
}

bool profile_finish(Profile *profile, bool sorts_calls, Error *error)
{
    profile_drop_index(profile);
    order_modules(profile);
    order_functions(profile);
    order_sources(profile);
    order_locations(profile);
    order_stacks(profile);
    order_tracks(profile);
    order_figures(profile, sorts_calls);
    mark_used_functions(profile);
    return check_totals(profile, error);
}
