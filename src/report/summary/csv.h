/* --format=csv: the rows with whole names and unrounded figures. Unknown values are empty. */
#pragma once

#include "report/report.h"

bool csv_write(const Report *report, Output *out, Error *error);
