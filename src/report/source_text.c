#include "report/source_text.h"

#include "base/stream.h"
#include "base/text.h"

/* Compilers count LF, CR LF and a lone CR as one line each, and pass over a NUL. */
static void split_lines(SourceText *text)
{
    CLEANUP(stream_close) Stream stream;
    stream_over_text(&stream, text->file.bytes);
    stream.allows_nul = true;
    for (TextLine line; stream_line(&stream, &line);) {
        const char *copy = arena_copy(&text->arena, line.text, line.length);
        ARRAY_PUSH(&text->lines, (Bytes){(const uint8_t *)copy, line.length});
        text->ends_unfinished = line.is_unended;
    }
}

bool source_text_open(SourceText *text, const Report *report, const char *path,
                      uint32_t last_line_used)
{
    *text = (SourceText){0};
    if (!report->sources.open(report->sources.context, path, &text->file)) {
        diagnose(report->diagnostics, DIAG_MISSING_SOURCE,
                 "could not locate %s; -I or --source-map can say where it is now", path);
        return false;
    }
    split_lines(text);
    if (last_line_used > text->lines.count)
        diagnose(
            report->diagnostics, DIAG_CHANGED_SOURCE,
            "%s has %zu lines but the program was built from at least %u, so figures may stand "
            "beside the wrong lines; use the source that was compiled",
            path, text->lines.count, (unsigned)last_line_used);
    return true;
}

void source_text_close(SourceText *text)
{
    arena_free(&text->arena);
    file_close(&text->file);
    ARRAY_FREE(&text->lines);
}

void put_source_line(Output *out, Bytes line)
{
    for (size_t at = 0; at < line.size;) {
        size_t run = text_printable_length((const char *)line.data + at, line.size - at);
        put_bytes(out, line.data + at, run);
        at += run;
        if (at < line.size)
            put_format(out, line.data[at] == '\t' ? "%c" : "\\x%02x", line.data[at]);
        at++;
    }
}
