#include "base/diagnostics.h"

#include <string.h>

#include "base/sort.h"
#include "base/text.h"

static const Diagnostic rows[] = {
#define HEADING(text)
#define ROW(name, code, severity, gaps, text) \
    {DIAG_##name, code, SEVERITY_##severity, gaps, NULL, false},
#include "base/diagnostic_table.h"
};

void diagnostics_add(Diagnostics *diagnostics, Diagnostic diagnostic)
{
    CLEANUP(arena_free) Arena scratch = {0};
    const char *message = text_printable(&scratch, diagnostic.message);
    if (string_set_find(&diagnostics->messages, message) != NO_INDEX)
        return;
    diagnostic.message = string_set_intern(&diagnostics->messages, message);
    diagnostic.code =
        string_set_intern(&diagnostics->codes, text_printable(&scratch, diagnostic.code));
    diagnostic.is_lasting = false;
    ARRAY_PUSH(diagnostics, diagnostic);
}

void diagnose(Diagnostics *diagnostics, DiagnosticKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = format_string_v(format, arguments);
    va_end(arguments);
    Diagnostic diagnostic = rows[kind];
    diagnostic.message = message;
    diagnostics_add(diagnostics, diagnostic);
}

Diagnostic diagnostic_from_code(const char *code, Severity severity, const char *message)
{
    Diagnostic found = {.kind = DIAG_FOREIGN, .code = code, .severity = severity};
    for (const Diagnostic *row = rows; row < rows + LENGTH_OF(rows); row++)
        if (text_equal(row->code, code) &&
            (found.kind == DIAG_FOREIGN ||
             (found.severity != severity && row->severity == severity)))
            found = *row;
    found.message = message;
    return found;
}

void diagnostics_append(Diagnostics *diagnostics, const Diagnostics *from, const char *prefix)
{
    FOR_EACH (item, from) {
        AUTO_FREE char *message = prefix ? format_string("%s: %s", prefix, item->message) : NULL;
        Diagnostic copy = *item;
        copy.message = prefix ? message : item->message;
        diagnostics_add(diagnostics, copy);
    }
}

static int compare_diagnostics(const void *left, const void *right, UNUSED const void *context)
{
    const Diagnostic *a = left, *b = right;
    ORDER_BY(strcmp(a->code, b->code));
    return text_compare_naturally(a->message, b->message);
}

void diagnostics_sort(Diagnostics *diagnostics, size_t first)
{
    if (first < diagnostics->count)
        sort_items(diagnostics->items + first, diagnostics->count - first, sizeof(Diagnostic),
                   compare_diagnostics, NULL);
}

void diagnostics_make_lasting(Diagnostics *diagnostics, size_t first)
{
    for (size_t i = first; i < diagnostics->count; i++)
        diagnostics->items[i].is_lasting = true;
}

const Diagnostic *diagnostics_find(const Diagnostics *diagnostics, DiagnosticKind kind)
{
    FOR_EACH (item, diagnostics)
        if (item->kind == kind)
            return item;
    return NULL;
}

const Diagnostic *diagnostics_find_gap(const Diagnostics *diagnostics, unsigned gaps)
{
    FOR_EACH (item, diagnostics)
        if (item->gaps & gaps)
            return item;
    return NULL;
}

const char *severity_name(Severity severity)
{
    return severity == SEVERITY_WARNING ? "warning" : "note";
}

void diagnostics_free(Diagnostics *diagnostics)
{
    ARRAY_FREE(diagnostics);
    string_set_free(&diagnostics->messages);
    string_set_free(&diagnostics->codes);
}
