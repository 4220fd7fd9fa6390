/* A source file as numbered lines, whatever line endings or byte-order mark it was saved with. */
#pragma once

#include "base/file.h"
#include "report/report.h"

typedef struct {
    File file;
    Arena arena;
    ARRAY(Bytes) lines;   /* Without their endings; line n is at n - 1. */
    bool ends_unfinished; /* The last line has no newline. */
} SourceText;

/* Warns if the file cannot be found, or has fewer lines than `last_line_used`. */
bool source_text_open(SourceText *text, const Report *report, const char *path,
                      uint32_t last_line_used);
void source_text_close(SourceText *text);

/* Keeps tabs, and writes \xNN for any other byte that is not printable. */
void put_source_line(Output *out, Bytes line);
