/* Inclusive figures from stacks, in one place. Whatever is being totalled, be it a function, a
 * line or a call, gets a sample once however often it is on the sample's stack.
 *
 * The stacks form a tree whose leaves are the samples. An item of it is a stack's index, or the
 * number of stacks plus a sample's index. */
#pragma once

#include "base/index_lists.h"
#include "model/profile.h"

typedef struct {
    const Profile *profile;
    size_t count;
    uint32_t *order; /* The items, each before all that it calls and with those right after it. */
} StackTree;

/* What each item adds to. */
typedef struct {
    size_t count; /* Keys are below this. */
    IndexList (*of_item)(const void *context, uint32_t item);
    const void *context;
} Keys;

/* Told of each key of each item, callers first. `outermost` is the first item on the way there
 * that has this key, which may be the item itself. */
typedef void VisitKey(void *context, uint32_t item, uint32_t key, uint32_t outermost);

StackTree stack_tree_make(const Profile *profile);
void stack_tree_free(StackTree *tree);

static inline Stack tree_item(const StackTree *tree, uint32_t item)
{
    const Profile *profile = tree->profile;
    if (item < profile->stacks.count)
        return profile->stacks.items[item];
    const Sample *sample = &profile->samples.items[item - profile->stacks.count];
    return (Stack){sample->location, sample->stack};
}

/* Keys from an array by item, in which NO_INDEX is none. */
Keys single_keys(const uint32_t *key_of_item, size_t count);
/* Returns each item's key, given each location's; the caller frees it. */
uint32_t *keys_by_location(const StackTree *tree, const uint32_t *key_of_location);

void stack_tree_walk(const StackTree *tree, Keys keys, VisitKey *visit, void *context);
/* Given the samples' amounts in an array by item, adds to each stack those below it. */
void stack_tree_add_up(const StackTree *tree, double *amounts);
/* Returns each key's inclusive amount, from those of stack_tree_add_up; the caller frees it. */
double *inclusive_amounts(const StackTree *tree, Keys keys, const double *amounts);
