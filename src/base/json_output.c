#include "base/json_output.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"

static void put_json_string(Output *out, const char *text)
{
    if (!text) {
        put_text(out, "null");
        return;
    }
    CLEANUP(arena_free) Arena scratch = {0};
    put_char(out, '"');
    for (const char *start = text_printable(&scratch, text), *at = start; *at;) {
        size_t plain = strcspn(at, "\"\\/!");
        put_bytes(out, at, plain);
        at += plain;
        if (!*at)
            break;
        if (*at == '"' || *at == '\\')
            put_format(out, "\\%c", *at);
        else if (at > start && at[-1] == '<')
            put_format(out, "\\u%04x", (unsigned)*at);
        else
            put_char(out, *at);
        at++;
    }
    put_char(out, '"');
}

static void put_json_number(Output *out, double value)
{
    if (!isfinite(value)) {
        put_text(out, "null");
    } else if (value >= 0 && value < 1e15 && value == floor(value)) {
        put_unsigned(out, (uint64_t)value, 0);
    } else {
        char digits[32];
        int precision = 15;
        do
            snprintf(digits, sizeof digits, "%.*g", precision, value);
        while (++precision <= 17 && strtod(digits, NULL) != value);
        put_text(out, digits);
    }
}

static Output *start_value(Json *json, const char *key)
{
    Output *out = json->out;
    if (json->needs_comma)
        put_char(out, ',');
    if (json->breaks_line)
        put_char(out, '\n');
    *json = (Json){out, true, false};
    if (key) {
        put_char(out, '"');
        put_text(out, key);
        put_text(out, "\":");
    }
    return out;
}

void json_open(Json *json, const char *key, char bracket)
{
    put_char(start_value(json, key), bracket);
    json->needs_comma = false;
}

void json_close(Json *json, char bracket)
{
    put_char(json->out, bracket);
    json->needs_comma = true;
}

Json *json_line(Json *json)
{
    json->breaks_line = true;
    return json;
}

void json_null(Json *json, const char *key)
{
    put_text(start_value(json, key), "null");
}

void json_text(Json *json, const char *key, const char *text)
{
    put_json_string(start_value(json, key), text);
}

void json_number(Json *json, const char *key, double value)
{
    put_json_number(start_value(json, key), value);
}

void json_rounded(Json *json, const char *key, double value)
{
    if (isfinite(value) && value != floor(value))
        put_format(start_value(json, key), "%.9g", value);
    else
        json_number(json, key, value);
}

void json_count(Json *json, const char *key, uint64_t count)
{
    if (count <= LARGEST_JSON_INTEGER)
        put_unsigned(start_value(json, key), count, 0);
    else
        put_format(start_value(json, key), "\"%" PRIu64 "\"", count);
}

void json_known(Json *json, const char *key, uint64_t count, bool is_known)
{
    if (is_known)
        put_unsigned(start_value(json, key), count, 0);
    else
        json_null(json, key);
}

void json_index(Json *json, const char *key, uint32_t index)
{
    json_known(json, key, index, index != NO_INDEX);
}

void json_flag(Json *json, const char *key, bool flag)
{
    put_text(start_value(json, key), flag ? "true" : "false");
}

void json_mark(Json *json, const char *key, bool flag)
{
    if (flag)
        json_flag(json, key, true);
}

void json_insert(Json *json, const char *key, Output *value)
{
    output_drain(start_value(json, key), value);
}
