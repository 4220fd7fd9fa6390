/* Each function's time by source line, for the page's source view. Code that was inlined counts
 * at its own line and at each line that it was inlined through. Times are in ticks. */
#pragma once

#include "report/report.h"

typedef struct {
    uint32_t function, file, line;
    double own;     /* In the line's own code. */
    double inlined; /* In code that was inlined at it. */
    double callees; /* In what it called; 0 with stacks, from which the page works it out. */
    double calls;
} LineTime;

typedef ARRAY(LineTime) LineTimes;

typedef struct {
    LineTimes times;
    /* The lines of location i, innermost first, are chains[starts[i]] up to starts[i + 1]. */
    IndexArray starts, chains;
} Lines;

/* Covers the functions that `is_wanted` marks. Each one's first line is there even with no time.
 * `files` numbers the paths. */
Lines measure_lines(const Graph *graph, const bool *is_wanted, StringSet *files);
IndexList lines_of_location(const Lines *lines, uint32_t location);
void lines_free(Lines *lines);
