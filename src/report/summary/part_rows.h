/* The rows of --by=process and --by=thread, with the most own work first. */
#pragma once

#include "analysis/graph/spread.h"
#include "report/rows.h"

/* A process, a thread, or many threads of one name. */
typedef struct {
    uint32_t part; /* In the split; of several, the one with the most own work. */
    size_t count;
    const char *label;
    double amount, variance;
    double activities[ACTIVITY_COUNT];
    Spread spread; /* Of its threads' own work, if it has several. */
} PartRow;

typedef struct {
    Split split;
    const char **labels; /* By part. */
    ARRAY(PartRow) rows;
    Spread own_work;
    Arena arena;
} PartRows;

PartRows part_rows_make(const Report *report);
void part_rows_free(PartRows *rows);
