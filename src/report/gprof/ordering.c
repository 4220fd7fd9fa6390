/* Suggested link orders, of functions and of object files. */
#include "report/gprof/text.h"

#include "analysis/graph/link_order.h"
#include "base/text.h"

static bool is_linked_function(const Profile *profile, const Function *function)
{
    return !function->is_invented && function->module == 0 &&
           !profile_is_overhead(profile, function);
}

void write_function_order(const GprofText *text, Output *out)
{
    const Profile *profile = text->graph->profile;
    size_t count = profile->functions.count;
    AUTO_FREE uint32_t *item_of = allocate_indexes(count);
    for (uint32_t i = 0; i < count; i++)
        if (is_linked_function(profile, &profile->functions.items[i]))
            item_of[i] = i;
    AUTO_FREE uint32_t *order = link_order(text->graph, item_of, count);
    for (size_t i = 0; i < count; i++) {
        if (item_of[order[i]] == NO_INDEX)
            continue;
        put_printable(out, profile->functions.items[order[i]].symbol);
        put_char(out, '\n');
    }
}

/* A global's object is in the map. A static is in the same object as a global of its source file.
 */
static uint32_t *objects_of_functions(const Profile *profile, const ObjectMap *map)
{
    uint32_t *object_of = allocate_indexes(profile->functions.count);
    CLEANUP(pair_map_free) PairMap by_file = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        const Function *function = &profile->functions.items[i];
        if (function->is_local || !is_linked_function(profile, function))
            continue;
        object_of[i] = object_map_find(map, function->symbol);
        if (object_of[i] != NO_INDEX && function->file)
            *pair_map_slot(&by_file, (uintptr_t)function->file, 0) = object_of[i];
    }
    for (size_t i = 0; i < profile->functions.count; i++)
        if (profile->functions.items[i].is_local)
            object_of[i] = pair_map_get(&by_file, (uintptr_t)profile->functions.items[i].file, 0);
    return object_of;
}

bool write_file_order(const GprofText *text, Output *out, Error *error)
{
    const Profile *profile = text->graph->profile;
    const ObjectMap *map = text->report->object_map;
    AUTO_FREE uint32_t *object_of = objects_of_functions(profile, map);
    bool any_is_known = false;
    for (size_t i = 0; i < profile->functions.count; i++)
        any_is_known |= object_of[i] != NO_INDEX;
    if (!any_is_known)
        return FAIL(error,
                    "%s lists none of the program's functions; make it from its object files",
                    text->options->ordering_map);
    AUTO_FREE uint32_t *order = link_order(text->graph, object_of, map->objects.strings.count);
    for (size_t i = 0; i < map->objects.strings.count; i++) {
        put_printable(out, map->objects.strings.items[order[i]]);
        put_char(out, '\n');
    }
    return true;
}
