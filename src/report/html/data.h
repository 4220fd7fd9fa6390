/* How a page gets its JSON. */
#pragma once

#include "base/diagnostics.h"
#include "base/json_output.h"

void data_diagnostics(Json *data, const Diagnostics *diagnostics);

/* Writes `page` with the data in it, compressed and in base64: a tenth of the size, and nothing in
 * a name can then end the element that holds it. */
void put_page_with_data(Output *out, const char *page, const Output *data);
