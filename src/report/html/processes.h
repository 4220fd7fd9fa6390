/* The page's heat map: the hottest functions' self time in each process. */
#pragma once

#include "base/json_output.h"
#include "report/rows.h"

/* Writes "processes", and "heat" unless the page can work that out from its samples. `rows` are by
 * function; the page numbers its functions in their order. */
void data_processes(Json *data, const Graph *graph, const Rows *rows);
