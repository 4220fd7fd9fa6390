/* A source file as numbered lines, whatever line endings or byte-order mark it was saved with.
 * Only a file that is the one compiled gives any text. */
#pragma once

#include "base/file.h"
#include "report/report.h"
#include "report/source/check.h"

typedef struct {
    const Report *report;
    SourceFacts facts; /* Gathered when the first file is found. */
    bool has_facts;
} Sources;

void sources_open(Sources *sources, const Report *report);
/* Names, before any is read, a file that the debug information has and the profile may lack. */
void sources_expect(Sources *sources, const char *path);
void sources_close(Sources *sources);

typedef struct {
    Arena arena;
    SourceLines lines;    /* Without their endings; line n is at n - 1. */
    bool ends_unfinished; /* The last line has no newline. */
    Outline outline;
    Language language;
} SourceText;

/* Warns of a changed file. Unless the file is found, the text is empty. */
SourceState source_text_find(SourceText *text, Sources *sources, const char *path);
/* The same, but warns of any file that gives no text. */
bool source_text_open(SourceText *text, Sources *sources, const char *path);
/* The function around a line of code; only the line itself in a language that has no outline. */
bool source_text_function(const SourceText *text, uint32_t line, Definition *function);
void source_text_close(SourceText *text);

/* Keeps tabs, and writes \xNN for any other byte that is not printable. */
void put_source_line(Output *out, Bytes line);
