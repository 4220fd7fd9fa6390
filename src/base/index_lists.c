#include "base/index_lists.h"

IndexLists index_lists_make(const uint32_t *keys, size_t count, size_t key_count)
{
    IndexLists lists = {allocate(key_count + 2, sizeof(uint32_t)),
                        allocate(count, sizeof(uint32_t))};
    for (size_t i = 0; i < count; i++)
        if (keys[i] != NO_INDEX)
            lists.starts[keys[i] + 2]++;
    for (size_t i = 2; i < key_count + 2; i++)
        lists.starts[i] += lists.starts[i - 1];
    for (uint32_t i = 0; i < count; i++)
        if (keys[i] != NO_INDEX)
            lists.items[lists.starts[keys[i] + 1]++] = i;
    return lists;
}

void index_lists_free(IndexLists *lists)
{
    free(lists->starts);
    free(lists->items);
    *lists = (IndexLists){0};
}
