#include "report/summary/part_rows.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "report/labels.h"

enum { MOST_UNFOLDED_THREADS = 8 };

static const Track *track_of_part(const PartRows *rows, size_t part)
{
    return &rows->split.profile->tracks.items[rows->split.parts.items[part].track];
}

static const char **thread_labels(PartRows *rows)
{
    const Profile *profile = rows->split.profile;
    AUTO_FREE const char **processes = process_labels(&rows->arena, profile);
    const char **labels = allocate(rows->split.parts.count, sizeof *labels);
    for (size_t i = 0; i < rows->split.parts.count; i++) {
        const Track *track = track_of_part(rows, i);
        labels[i] = track->name ? track->name : "thread";
        if (track->id)
            labels[i] = arena_format(&rows->arena, "%s (%" PRIu64 ")", labels[i], track->id);
        if (profile->processes.count > 1)
            labels[i] =
                arena_format(&rows->arena, "%s in %s", labels[i], processes[track->process]);
    }
    return labels;
}

static void add_part(const PartRows *rows, PartRow *row, uint32_t part)
{
    row->count++;
    row->amount += part_amount(&rows->split, part);
    row->variance += rows->split.parts.items[part].variance;
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        row->activities[activity] += part_activity(&rows->split, part, activity);
}

static PartRow single_row(const PartRows *rows, uint32_t part)
{
    PartRow row = {.part = part, .label = rows->labels[part]};
    add_part(rows, &row, part);
    return row;
}

static PartRow folded_row(PartRows *rows, IndexList parts)
{
    PartRow row = {0};
    AUTO_FREE double *amounts = allocate(parts.count, sizeof *amounts);
    for (size_t i = 0; i < parts.count; i++) {
        add_part(rows, &row, parts.items[i]);
        amounts[i] = part_activity(&rows->split, parts.items[i], ACTIVITY_OWN);
    }
    row.spread = spread_of_times(amounts, parts.count);
    row.part = parts.items[row.spread.holder == NO_INDEX ? 0 : row.spread.holder];
    const char *name = track_of_part(rows, row.part)->name;
    row.label =
        arena_format(&rows->arena, "%s (%zu %sthreads)", name ? name : "unnamed", parts.count,
                     rows->split.parts.items[row.part].is_bystander ? "helper " : "");
    return row;
}

static void add_threads_by_name(PartRows *rows)
{
    size_t count = rows->split.parts.count;
    CLEANUP(pair_map_free) PairMap firsts = {0};
    AUTO_FREE uint32_t *keys = allocate(count, sizeof *keys);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *first = pair_map_slot(&firsts, (uintptr_t)track_of_part(rows, i)->name,
                                        rows->split.parts.items[i].is_bystander);
        keys[i] = *first = SMALLER(*first, i);
    }
    CLEANUP(index_lists_free) IndexLists namesakes = index_lists_make(keys, count, count);
    for (uint32_t i = 0; i < count; i++) {
        IndexList parts = index_list(&namesakes, keys[i]);
        if (parts.count <= (rows->split.parts.items[i].is_bystander ? 1 : MOST_UNFOLDED_THREADS))
            ARRAY_PUSH(&rows->rows, single_row(rows, i));
        else if (keys[i] == i)
            ARRAY_PUSH(&rows->rows, folded_row(rows, parts));
    }
}

static int compare_amounts(const void *left, const void *right, UNUSED const void *context)
{
    const PartRow *a = left, *b = right;
    ORDER_BY(COMPARE(b->activities[ACTIVITY_OWN], a->activities[ACTIVITY_OWN]));
    return COMPARE(b->amount, a->amount);
}

PartRows part_rows_make(const Report *report)
{
    SplitOptions options = rows_split_options(report);
    options.finds_activities = options.prefers_own_work = true;
    PartRows rows = {.split = split_make(report->profile, options)};
    rows.own_work = spread_of_own_work(&rows.split);
    bool by_thread = report->options->rows == BY_THREAD;
    rows.labels = by_thread ? thread_labels(&rows) : process_labels(&rows.arena, report->profile);
    if (by_thread && !report->options->lists_every_thread)
        add_threads_by_name(&rows);
    else
        for (uint32_t i = 0; i < rows.split.parts.count; i++)
            ARRAY_PUSH(&rows.rows, single_row(&rows, i));
    ARRAY_SORT(&rows.rows, compare_amounts, NULL);
    return rows;
}

void part_rows_free(PartRows *rows)
{
    split_free(&rows->split);
    free((void *)rows->labels);
    ARRAY_FREE(&rows->rows);
    arena_free(&rows->arena);
}
