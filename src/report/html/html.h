/* --format=html: one self-contained page. The page itself is in page/; the C side gives it
 * its data, which page/profile_data.js describes. */
#pragma once

#include "report/report.h"

bool html_write(const Report *report, Output *out, Error *error);
