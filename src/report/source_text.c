#include "report/source_text.h"

#include "base/text.h"

static void split_lines(SourceText *text)
{
    Bytes rest = text->decoded.bytes;
    /* Compilers count LF, CR LF and a lone CR as one line each. */
    for (size_t start = 0, end; start < rest.size; start = end + 1) {
        for (end = start; end < rest.size && rest.data[end] != '\n' && rest.data[end] != '\r';)
            end++;
        ARRAY_PUSH(&text->lines, (Bytes){rest.data + start, end - start});
        text->ends_unfinished = end == rest.size;
        end += end + 1 < rest.size && rest.data[end] == '\r' && rest.data[end + 1] == '\n';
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
    Error ignored; /* Whatever cannot be decoded has no lines, and the check below says so. */
    text_file_open(&text->decoded, text->file.bytes, &ignored);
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
    text_file_close(&text->decoded);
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
