/* The page's heat map: the hottest functions' self time in each process. */
#pragma once

#include "base/json_output.h"
#include "report/rows.h"

/* Writes "processes" and "bystanders"; then "heat", or else what the page needs to work that out
 * from its samples. `functions` are the page's, and begin with those of `rows`. */
void data_processes(Json *data, const Graph *graph, const Rows *rows, const IndexArray *functions);
