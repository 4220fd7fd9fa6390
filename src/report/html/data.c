#include "report/html/data.h"

#include <errno.h>
#include <math.h>
#include <zlib.h>

#include "base/json_output.h"

#define DATA_MARK "@DATA@"

/* Higher levels take several times as long to save a fifth. */
enum { COMPRESSION_LEVEL = 3 };

static void start_value(Output *data, const char *key)
{
    if (data->length && !strchr("{[", data->buffer[data->length - 1]))
        put_char(data, ',');
    if (!key)
        return;
    put_char(data, '"');
    put_text(data, key);
    put_text(data, "\":");
}

void data_open(Output *data, const char *key, char bracket)
{
    start_value(data, key);
    put_char(data, bracket);
}

void data_text(Output *data, const char *key, const char *text)
{
    start_value(data, key);
    put_json_string(data, text);
}

void data_number(Output *data, const char *key, double value)
{
    start_value(data, key);
    if (isfinite(value) && value != floor(value))
        put_format(data, "%.9g", value);
    else
        put_json_number(data, value);
}

void data_index(Output *data, const char *key, uint32_t index)
{
    start_value(data, key);
    put_json_index(data, index);
}

void data_flag(Output *data, const char *key, bool flag)
{
    if (!flag)
        return;
    start_value(data, key);
    put_text(data, "true");
}

void data_diagnostics(Output *data, const Diagnostics *diagnostics)
{
    data_open(data, "diagnostics", '[');
    FOR_EACH (diagnostic, diagnostics) {
        data_open(data, NULL, '{');
        data_text(data, "severity", severity_name(diagnostic->severity));
        data_text(data, "code", diagnostic->code);
        data_text(data, "message", diagnostic->message);
        put_char(data, '}');
    }
    put_char(data, ']');
}

static void put_base64(Output *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        char text[4] = {'=', '=', '=', '='};
        for (size_t i = 0; i < 4 && at + i <= size; i++)
            text[i] = digits[group >> (18 - 6 * i) & 63];
        put_bytes(out, text, sizeof text);
    }
}

void put_page_with_data(Output *out, const char *page, const Output *data)
{
    uLongf size = compressBound(data->length);
    AUTO_FREE uint8_t *packed = allocate(size, 1);
    /* With that much room, it can fail only for want of memory. */
    if (compress2(packed, &size, (const Bytef *)data->buffer, data->length, COMPRESSION_LEVEL))
        out->failure = ENOMEM;
    const char *mark = strstr(page, DATA_MARK);
    put_bytes(out, page, (size_t)(mark - page));
    put_base64(out, packed, size);
    put_text(out, mark + strlen(DATA_MARK));
}
