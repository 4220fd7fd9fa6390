/* Each function's time by source line, for the page's source view. Code that was inlined counts
 * at its own line and at each line that it was inlined through. Times are in ticks. */
#pragma once

#include "report/report.h"

typedef struct {
    uint32_t function, file, line;
    double own;     /* In the line's own code. */
    double inlined; /* In code that was inlined at it. */
    double callees; /* In what it called; an estimate unless the graph is measured. */
    double calls;
} LineTime;

typedef ARRAY(LineTime) LineTimes;

/* Covers the functions that `is_wanted` marks, in order of function, file and line. Each one's
 * first line is there even with no time. `files` numbers the paths. */
LineTimes measure_lines(const Graph *graph, const bool *is_wanted, StringSet *files);
