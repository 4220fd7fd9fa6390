#include "report/html/data.h"

#include <errno.h>
#include <zlib.h>

#define DATA_MARK "@DATA@"

/* Higher levels take several times as long to save a fifth. */
enum { COMPRESSION_LEVEL = 3 };

void data_diagnostics(Json *data, const Diagnostics *diagnostics)
{
    json_open(data, "diagnostics", '[');
    FOR_EACH (diagnostic, diagnostics) {
        json_open(data, NULL, '{');
        json_text(data, "severity", severity_name(diagnostic->severity));
        json_text(data, "code", diagnostic->code);
        json_text(data, "message", diagnostic->message);
        json_close(data, '}');
    }
    json_close(data, ']');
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
