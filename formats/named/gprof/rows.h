/* Single lines of a gprof report. They are read by words and never by columns, which wide figures
 * shift and editors re-space. */
#pragma once

#include "base/cursor.h"

/* A printed figure: the true value is within `rounding` of it. Both are 0 if it was not printed. */
typedef struct {
    double value, rounding;
} Decimal;

/* Part of a line, with no NUL at its end. */
typedef struct {
    const char *start;
    size_t length;
} Span;

/* A function as a row names it. */
typedef struct {
    Span name;
    uint32_t number; /* Of its entry in the call graph; NO_INDEX if the row gives none. */
    bool is_shown;   /* The number is in square brackets, so that the entry was printed. */
    bool is_whole_cycle, is_in_cycle;
} Label;

typedef struct {
    Decimal percent, cumulative, self, self_per_call;
    uint64_t calls;
    Label label;
} FlatRow;

/* An entry's own line, or that of a parent or child. */
typedef struct {
    bool is_primary, has_count;
    Decimal self;
    uint64_t count, self_count;
    Label label;
} GraphRow;

/* `prefix_words` counts what a log put before each line, such as a timestamp. */
typedef struct {
    size_t prefix_words;
    Span unit; /* These three for the flat profile alone. */
    char unit_letter;
    double per_call_scale;
    bool is_traditional; /* For the call graph alone. */
    bool is_in_cycles;   /* Xtensa's layout, where a line of scales such as "(K)" may follow. */
} Heading;

/* Each takes a line with no trailing space, and is false unless all of it fits. */
bool parse_flat_heading(const char *line, Heading *heading);
bool parse_graph_heading(const char *line, Heading *heading);
/* What the first three columns of figures are multiples of; 0 for one that the line leaves out. */
bool parse_scales(const char *line, double scales[3]);
bool parse_flat_row(const char *line, FlatRow *row);
bool parse_graph_row(const char *line, GraphRow *row);

/* These skip spaces, and move `*at` only if they succeed. */
bool take_decimal(const char **at, Decimal *decimal);
bool take_count(const char **at, uint64_t *count);
/* A word such as [12] or (12). */
bool take_entry_number(const char **at, Label *label);

const char *skip_spaces(const char *text);
const char *skip_words(const char *text, size_t count);

/* Where --line or --inline-file-names says a function is. */
typedef struct {
    Span name, file;
    uint32_t line;
    uint64_t address; /* NO_ADDRESS without --line. */
} Position;

/* Splits "name (file:line @ address)". A name with no such ending gets an empty file. */
Position parse_position(const char *name);
