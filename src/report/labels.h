/* Texts that tell functions and processes apart, even where their names are equal. Each function
 * here returns an array, which the caller frees, of texts in the arena or the profile. */
#pragma once

#include "analysis/graph/split.h"

/* By function: NULL, or what sets a used function apart from others of its name: its module, its
 * file or its address. */
const char **function_qualifiers(Arena *arena, const Profile *profile);

/* The name, followed by the qualifier in brackets unless that is NULL. */
const char *qualified_name(Arena *arena, const char *name, const char *qualifier);

/* One label for each of `functions`, with names shortened as far as they stay distinct there. */
const char **short_labels(Arena *arena, const Profile *profile, const uint32_t *functions,
                          size_t count);

/* The same for a list that shows no callers. Code without a symbol also gets the named function
 * that leads to most of its time, as in "libz.so.1+0x4990, under deflate". */
const char **row_labels(Arena *arena, const Profile *profile, const uint32_t *functions,
                        size_t count);

/* A module in the place of a source file: in brackets, unless it has its own, as [vdso] does. */
const char *module_place(Arena *arena, const char *path);

/* By process: its name, or the end of its file's; with its host where there are several. */
const char **process_labels(Arena *arena, const Profile *profile);

/* What is measured, such as "CPU time" or "cycles". */
const char *metric_title(const char *metric);
/* Enough to show one sample. */
int metric_decimals(const Metric *metric);
/* Such as "measured from stacks". */
const char *inclusive_method(const Graph *graph);
