/* Remembers what lines of text stood for, in bounded memory. Ready for use when zeroed. */
#pragma once

#include "base/hash.h"
#include "base/stream.h"

typedef struct {
    uint32_t start, length; /* In `text`. */
    uint32_t value;
    uint32_t next; /* The line that followed it last time, which is tried first. */
} MemoLine;

typedef struct {
    ARRAY(char) text;
    ARRAY(MemoLine) lines;
    HashIndex index;
    uint32_t latest;
} LineMemo;

/* Where the line's value is kept until the next call. It is NO_INDEX if new or forgotten. */
uint32_t *line_memo_slot(LineMemo *memo, const TextLine *line);
void line_memo_free(LineMemo *memo);
