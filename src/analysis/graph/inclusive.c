#include "analysis/graph/inclusive.h"

/* A caller has a lower index than its callees, so two passes place every subtree. */
StackTree stack_tree_make(const Profile *profile)
{
    StackTree tree = {profile, profile->stacks.count + profile->samples.count, NULL};
    tree.order = allocate(tree.count, sizeof *tree.order);
    AUTO_FREE uint32_t *sizes = allocate(tree.count, sizeof *sizes);
    for (uint32_t item = (uint32_t)tree.count; item-- > 0;) {
        uint32_t caller = tree_item(&tree, item).caller;
        sizes[item]++;
        if (caller != NO_INDEX)
            sizes[caller] += sizes[item];
    }
    AUTO_FREE uint32_t *next_places = allocate(profile->stacks.count, sizeof *next_places);
    for (uint32_t item = 0, next_root = 0; item < tree.count; item++) {
        uint32_t caller = tree_item(&tree, item).caller;
        uint32_t *place = caller == NO_INDEX ? &next_root : &next_places[caller];
        tree.order[*place] = item;
        if (item < profile->stacks.count)
            next_places[item] = *place + 1;
        *place += sizes[item];
    }
    return tree;
}

void stack_tree_free(StackTree *tree)
{
    free(tree->order);
}

static IndexList single_key(const void *key_of_item, uint32_t item)
{
    const uint32_t *key = (const uint32_t *)key_of_item + item;
    return (IndexList){key, *key != NO_INDEX};
}

Keys single_keys(const uint32_t *key_of_item, size_t count)
{
    return (Keys){count, single_key, key_of_item};
}

uint32_t *keys_by_location(const StackTree *tree, const uint32_t *key_of_location)
{
    uint32_t *keys = allocate(tree->count, sizeof *keys);
    for (uint32_t item = 0; item < tree->count; item++)
        keys[item] = key_of_location[tree_item(tree, item).location];
    return keys;
}

static void leave_item(Keys keys, uint32_t item, uint32_t *outermost)
{
    IndexList own = keys.of_item(keys.context, item);
    for (size_t i = 0; i < own.count; i++)
        if (outermost[own.items[i]] == item)
            outermost[own.items[i]] = NO_INDEX;
}

void stack_tree_walk(const StackTree *tree, Keys keys, VisitKey *visit, void *context)
{
    AUTO_FREE uint32_t *outermost = allocate_indexes(keys.count);
    uint32_t latest = NO_INDEX;
    for (size_t at = 0; at < tree->count; at++) {
        uint32_t item = tree->order[at], caller = tree_item(tree, item).caller;
        for (; latest != caller; latest = tree_item(tree, latest).caller)
            leave_item(keys, latest, outermost);
        IndexList own = keys.of_item(keys.context, item);
        for (size_t i = 0; i < own.count; i++) {
            uint32_t *first = &outermost[own.items[i]];
            *first = *first == NO_INDEX ? item : *first;
            visit(context, item, own.items[i], *first);
        }
        latest = item;
    }
}

void stack_tree_add_up(const StackTree *tree, double *amounts)
{
    for (uint32_t item = (uint32_t)tree->count; item-- > 0;) {
        uint32_t caller = tree_item(tree, item).caller;
        if (caller != NO_INDEX)
            amounts[caller] += amounts[item];
    }
}

typedef struct {
    const double *amounts;
    double *sums;
} Summing;

static void add_if_outermost(void *context, uint32_t item, uint32_t key, uint32_t outermost)
{
    Summing *summing = context;
    if (item == outermost)
        summing->sums[key] += summing->amounts[item];
}

double *inclusive_amounts(const StackTree *tree, Keys keys, const double *amounts)
{
    Summing summing = {amounts, allocate(keys.count, sizeof(double))};
    stack_tree_walk(tree, keys, add_if_outermost, &summing);
    return summing.sums;
}
