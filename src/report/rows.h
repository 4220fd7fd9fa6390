/* The rows that top, CSV and Markdown share: a profile's time grouped by function, line, file or
 * module, with the most time first. Times are in the profile's unit. */
#pragma once

#include "analysis/graph/split.h"
#include "report/report.h"

typedef struct {
    /* For a line, the function with most of its time; NO_INDEX for a file or a module. */
    uint32_t function;
    uint32_t function_count; /* How many functions have a part in it. */
    const char *name;    /* With a qualifier, where nothing else tells two rows apart; or NULL. */
    const char *inlined; /* The name of the inlined function that a line belongs to, or NULL. */
    uint32_t module;     /* NO_INDEX for a file. */
    const char *file;    /* NULL if unknown. */
    uint32_t line;       /* 0 if unknown. */
    double self, total;
    double variance;    /* Of `self`, from sampling; NAN if unknown. */
    bool has_lost_time; /* `self` is a lower bound. */
} Row;

typedef struct {
    Row *items;
    size_t count, capacity;
    bool has_totals; /* Without stacks only functions have them, and only if callers are known. */
    Arena arena;
} Rows;

/* BY_PROCESS and BY_THREAD give the functions that have self time. */
Rows rows_make(const Report *report, RowKind kind);
void rows_free(Rows *rows);

/* Returns the functions of the first `count` rows; the caller frees it. */
uint32_t *rows_functions(const Rows *rows, size_t count);
/* The whole name of the row's function, file or module. */
const char *row_name(const Profile *profile, const Row *row);
/* How many of `count` rows --limit lets through; `usual` if it was not given. */
size_t rows_shown(const ReportOptions *options, size_t count, size_t usual);
LineDetail rows_lines(const ReportOptions *options);

/* Fails if the input cannot give the rows that the options ask for. */
bool rows_check(const Report *report, Error *error);
SplitOptions rows_split_options(const Report *report);
