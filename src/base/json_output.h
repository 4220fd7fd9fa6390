/* The one JSON writer. It streams, as a tree would take gigabytes for a large profile.
 * It puts in the commas itself. `key` is NULL for an item of an array. */
#pragma once

#include "base/output.h"

/* Many JSON tools keep numbers as doubles, so a larger exact count is written as a string. */
#define LARGEST_JSON_INTEGER ((UINT64_C(1) << 53) - 1)

/* Zeroed but for `out`. */
typedef struct {
    Output *out;
    bool needs_comma, breaks_line;
} Json;

/* `bracket` is the one to write. */
void json_open(Json *json, const char *key, char bracket);
void json_close(Json *json, char bracket);
/* Has the next value start a line, for grep and diff. Returns its argument. */
Json *json_line(Json *json);

void json_null(Json *json, const char *key);
/* NULL becomes null, and bytes that are not printable become the text \xNN. The result holds no
 * "</" or "<!", so it is safe inside an HTML script element. */
void json_text(Json *json, const char *key, const char *text);
/* The shortest form that reads back as the same double; null if it is not finite. */
void json_number(Json *json, const char *key, double value);
/* The same, but with only 9 digits unless it is whole. */
void json_rounded(Json *json, const char *key, double value);
/* A string where a double could not hold it. */
void json_count(Json *json, const char *key, uint64_t count);
/* Always a number, however large, as scripts expect; or null, unless `is_known`. */
void json_known(Json *json, const char *key, uint64_t count, bool is_known);
/* NO_INDEX becomes null. */
void json_index(Json *json, const char *key, uint32_t index);
void json_flag(Json *json, const char *key, bool flag);
/* A false flag is left out. */
void json_mark(Json *json, const char *key, bool flag);
/* Moves a value over that was written to memory. */
void json_insert(Json *json, const char *key, Output *value);
