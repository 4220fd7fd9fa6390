/* The JSON that a page is given, and how it gets into the page.
 *
 * The writers take a memory output and put in the commas themselves. `key` is NULL for an item
 * of an array. */
#pragma once

#include "base/diagnostics.h"
#include "base/output.h"

/* `bracket` is '{' or '['; put_char closes it. */
void data_open(Output *data, const char *key, char bracket);
void data_text(Output *data, const char *key, const char *text);
/* Whole numbers are exact, and others have 9 digits. What is not finite becomes null. */
void data_number(Output *data, const char *key, double value);
void data_index(Output *data, const char *key, uint32_t index);
/* A false flag is left out. */
void data_flag(Output *data, const char *key, bool flag);
void data_diagnostics(Output *data, const Diagnostics *diagnostics);

/* Writes `page` with the data in it, compressed and in base64: a tenth of the size, and nothing in
 * a name can then end the element that holds it. */
void put_page_with_data(Output *out, const char *page, const Output *data);
