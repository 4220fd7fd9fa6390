/* What every report of a comparison is given, the table of their formats, and the wording that
 * they share. */
#pragma once

#include "analysis/compare/compare.h"
#include "base/output.h"

typedef struct {
    const Comparison *comparison;
    const Diagnostics *diagnostics;
    bool has_limit; /* Otherwise each format has its own default. */
    unsigned limit; /* 0 for all rows. */
} DiffReport;

typedef struct {
    const char *name, *summary;
    void (*write)(const DiffReport *report, Output *out);
    bool shows_paths; /* It needs Trials.paths, and may rearrange them. */
} DiffFormat;

/* NULL past the last; the first is the default. */
const DiffFormat *diff_format_at(size_t index);
const DiffFormat *diff_format_named(const char *name);

/* How many functions to show: up to the limit, or `usual` (0 for all), but every regression. */
size_t diff_row_count(const DiffReport *report, unsigned usual);

/* Returns short, distinct labels for the first `count` functions; the caller frees the array. */
const char **diff_labels(Arena *arena, const Comparison *comparison, size_t count);

/* One sentence that gives the verdict and its reason, or NULL if there is no gate. */
const char *diff_verdict_sentence(Arena *arena, const Comparison *comparison);
/* Appends sentences on what was compared and what it could have shown. */
void diff_explanations(Arena *arena, const Comparison *comparison, StringArray *sentences);

void write_diff_top(const DiffReport *report, Output *out);
void write_diff_markdown(const DiffReport *report, Output *out);
void write_diff_html(const DiffReport *report, Output *out);
void write_diff_csv(const DiffReport *report, Output *out);
void write_diff_json(const DiffReport *report, Output *out);
