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

/* A forest whose items name an earlier item as their parent. */
typedef struct {
    const Profile *profile;
    size_t count;
    uint32_t (*parent_of)(const Profile *profile, uint32_t index);
    int (*compare_siblings)(const Profile *profile, uint32_t a, uint32_t b);
    uint32_t *depths, *positions;
} Forest;

static int compare_depths(uint32_t a, uint32_t b, const void *depths)
{
    return COMPARE(((const uint32_t *)depths)[a], ((const uint32_t *)depths)[b]);
}

static int compare_within_level(uint32_t a, uint32_t b, const void *context)
{
    const Forest *forest = context;
    uint32_t a_parent = moved_to(forest->positions, forest->parent_of(forest->profile, a));
    uint32_t b_parent = moved_to(forest->positions, forest->parent_of(forest->profile, b));
    ORDER_BY(COMPARE(a_parent, b_parent));
    return forest->compare_siblings(forest->profile, a, b);
}

/* Level by level, so that the parents' places are settled before they are compared. */
static uint32_t *forest_order(Forest forest)
{
    AUTO_FREE uint32_t *depths = forest.depths = allocate(forest.count, sizeof *depths);
    AUTO_FREE uint32_t *positions = forest.positions = allocate(forest.count, sizeof *positions);
    for (uint32_t i = 0; i < forest.count; i++) {
        uint32_t parent = forest.parent_of(forest.profile, i);
        depths[i] = parent == NO_INDEX ? 0 : depths[parent] + 1;
    }
    uint32_t *order = sorted_order(forest.count, compare_depths, depths);
    for (uint32_t start = 0, end = 0; start < forest.count; start = end) {
        while (end < forest.count && depths[order[end]] == depths[order[start]])
            end++;
        sort_indexes(order + start, end - start, compare_within_level, &forest);
        for (uint32_t i = start; i < end; i++)
            positions[order[i]] = i;
    }
    return order;
}

static uint32_t caller_of_source(const Profile *profile, uint32_t index)
{
    return profile->sources.items[index].caller;
}

static int compare_sources(const Profile *profile, uint32_t left, uint32_t right)
{
    const SourceLine *a = &profile->sources.items[left], *b = &profile->sources.items[right];
    ORDER_BY(text_compare(a->file, b->file));
    ORDER_BY(COMPARE(a->line, b->line));
    return text_compare(a->inlined, b->inlined);
}

static void order_sources(Profile *profile)
{
    Forest forest = {.profile = profile,
                     .count = profile->sources.count,
                     .parent_of = caller_of_source,
                     .compare_siblings = compare_sources};
    AUTO_FREE uint32_t *moved =
        apply_order(profile->sources.items, forest.count, sizeof(SourceLine), forest_order(forest));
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

static uint32_t caller_of_stack(const Profile *profile, uint32_t index)
{
    return profile->stacks.items[index].caller;
}

static int compare_stacks(const Profile *profile, uint32_t a, uint32_t b)
{
    return COMPARE(profile->stacks.items[a].location, profile->stacks.items[b].location);
}

static void order_stacks(Profile *profile)
{
    Forest forest = {.profile = profile,
                     .count = profile->stacks.count,
                     .parent_of = caller_of_stack,
                     .compare_siblings = compare_stacks};
    AUTO_FREE uint32_t *moved =
        apply_order(profile->stacks.items, forest.count, sizeof(Stack), forest_order(forest));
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
