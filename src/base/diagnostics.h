/* What was dropped, guessed or did not fit. A note explains a right figure, and appears in the
 * reports that have room for it; a warning also goes to standard error. Each diagnostic is of a row
 * of diagnostic_table.h, and logic reads that row, never the code or the message. */
#pragma once

#include "base/hash.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING } Severity;

/* For the formats that have no room for diagnostics. */
#define MISMATCH_MARK "executable-mismatch: these figures may belong to other functions"

/* Which figures a diagnostic shows to be incomplete, as bits. */
typedef enum {
    GAP_NONE = 0,
    GAP_TIME = 1 << 0,     /* Self time is too low. */
    GAP_CALLS = 1 << 1,    /* Call counts are too low. */
    GAP_STACKS = 1 << 2,   /* Inclusive time is too low, or no longer measured. */
    GAP_MISMATCH = 1 << 3, /* Figures may belong to other functions. */
    GAP_MIXTURE = 1 << 4,  /* One function may be listed once for each of several builds. */
    GAP_UNLIKE = 1 << 5,   /* Two sides differ in more than what the program did. */
} Gap;

typedef enum {
#define HEADING(text)
#define ROW(name, ...) DIAG_##name,
#include "base/diagnostic_table.h"
#undef ROW
#undef HEADING
    DIAG_FOREIGN, /* From a later release's snapshot. */
} DiagnosticKind;

typedef struct {
    DiagnosticKind kind;
    const char *code;
    Severity severity;
    unsigned gaps;
    const char *message; /* One line. */
    /* It is about the data as it was read, and so holds for a snapshot of it. The others are about
     * one run's options or the sum of its inputs, and each run decides them afresh. */
    bool is_lasting;
} Diagnostic;

/* Ready for use when zeroed. A repeated message is kept once. */
typedef struct {
    Diagnostic *items;
    size_t count, capacity;
    StringSet messages, codes;
} Diagnostics;

void diagnose(Diagnostics *diagnostics, DiagnosticKind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Adds a copy. */
void diagnostics_add(Diagnostics *diagnostics, Diagnostic diagnostic);
/* The diagnostic that a stored code and severity stand for today. */
Diagnostic diagnostic_from_code(const char *code, Severity severity, const char *message);

/* Copies `from`, with `prefix` and ": " before each message unless it is NULL. */
void diagnostics_append(Diagnostics *diagnostics, const Diagnostics *from, const char *prefix);
/* Sorts those from `first` on, so that their order does not depend on that of the inputs. */
void diagnostics_sort(Diagnostics *diagnostics, size_t first);
/* Marks those from `first` on as lasting. */
void diagnostics_make_lasting(Diagnostics *diagnostics, size_t first);
/* These return the first diagnostic of this kind, or with any of these gaps; or NULL. */
const Diagnostic *diagnostics_find(const Diagnostics *diagnostics, DiagnosticKind kind);
const Diagnostic *diagnostics_find_gap(const Diagnostics *diagnostics, unsigned gaps);
const char *severity_name(Severity severity);
void diagnostics_free(Diagnostics *diagnostics);
