/* --format=top and --format=markdown: one summary, laid out for a terminal or as Markdown. */
#pragma once

#include "report/report.h"

bool top_write(const Report *report, Output *out, Error *error);
bool tree_write(const Report *report, Output *out, Error *error);
bool markdown_write(const Report *report, Output *out, Error *error);
