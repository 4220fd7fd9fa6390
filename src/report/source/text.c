#include "report/source/text.h"

#include "base/stream.h"
#include "base/text.h"
#include "report/source/landmarks.h"

void sources_open(Sources *sources, const Report *report)
{
    *sources = (Sources){.report = report};
}

void sources_expect(Sources *sources, const char *path)
{
    if (path)
        source_facts_list(&sources->facts, path);
}

static const FileFacts *facts_about(Sources *sources, const char *path)
{
    const Report *report = sources->report;
    if (!sources->has_facts) {
        source_facts_of_profile(&sources->facts, report->profile);
        if (report->sources.survey)
            report->sources.survey(report->sources.context, &sources->facts);
        sources->has_facts = true;
    }
    return source_facts_find(&sources->facts, path);
}

void sources_close(Sources *sources)
{
    source_facts_free(&sources->facts);
}

/* Compilers count LF, CR LF and a lone CR as one line each, and pass over a NUL. */
static void split_lines(SourceText *text, Bytes bytes)
{
    CLEANUP(stream_close) Stream stream;
    stream_over_text(&stream, bytes);
    stream.allows_nul = true;
    for (TextLine line; stream_line(&stream, &line);) {
        const char *copy = arena_copy(&text->arena, line.text, line.length);
        ARRAY_PUSH(&text->lines, (Bytes){(const uint8_t *)copy, line.length});
        text->ends_unfinished = line.is_unended;
    }
}

static SourceVerdict read_checked(SourceText *text, Sources *sources, const char *path)
{
    enum { LARGEST_SOURCE = 256 << 20 };
    const SourceFinder *finder = &sources->report->sources;
    CLEANUP(file_close) File file = {0};
    *text = (SourceText){0};
    const FileFacts *facts =
        finder->open(finder->context, path, &file) ? facts_about(sources, path) : NULL;
    if (!facts)
        return (SourceVerdict){.state = SOURCE_MISSING};
    if (file.bytes.size > LARGEST_SOURCE)
        return (SourceVerdict){SOURCE_UNPROVEN, "it is larger than the limit of 256 MiB"};
    split_lines(text, file.bytes);
    CLEANUP(code_free) Code code;
    code_read(&code, path, &text->lines);
    text->language = code.language;
    text->outline = outline_of(&code);
    SourceVerdict verdict = check_source(&text->arena, facts, file.bytes, &code, &text->outline);
    if (verdict.state != SOURCE_FOUND)
        text->lines.count = text->outline.count = 0;
    return verdict;
}

static void warn(Sources *sources, const char *path, SourceVerdict verdict)
{
    Diagnostics *diagnostics = sources->report->diagnostics;
    if (verdict.state == SOURCE_MISSING)
        diagnose(diagnostics, DIAG_MISSING_SOURCE,
                 "could not locate %s; -I or --source-map can say where it is now", path);
    else if (verdict.state != SOURCE_FOUND)
        diagnose(diagnostics, DIAG_CHANGED_SOURCE,
                 "%s is not shown, since %s; check out the version that was compiled, or say "
                 "where it is with --source-map",
                 path, verdict.reason);
}

SourceState source_text_find(SourceText *text, Sources *sources, const char *path)
{
    SourceVerdict verdict = read_checked(text, sources, path);
    if (verdict.state == SOURCE_CHANGED)
        warn(sources, path, verdict);
    return verdict.state;
}

bool source_text_open(SourceText *text, Sources *sources, const char *path)
{
    SourceVerdict verdict = read_checked(text, sources, path);
    warn(sources, path, verdict);
    return verdict.state == SOURCE_FOUND;
}

bool source_text_function(const SourceText *text, uint32_t line, Definition *function)
{
    const Definition *found = outline_find(&text->outline, line);
    *function = found ? *found : (Definition){line, line, line};
    return found || (text->language == LANGUAGE_OTHER && line && line <= text->lines.count);
}

void source_text_close(SourceText *text)
{
    arena_free(&text->arena);
    ARRAY_FREE(&text->lines);
    ARRAY_FREE(&text->outline);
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
