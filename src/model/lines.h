/* Source positions by address. The model declares the interface, and `load` supplies it from
 * whatever debug information it finds, reading nothing until it is asked. Not thread-safe. */
#pragma once

#include "model/source_facts.h"

enum { DEEPEST_INLINING = 64 };

/* The strings last as long as the LineSource. */
typedef struct {
    const char *inlined; /* The inlined function's symbol, or else its name; NULL if outermost. */
    const char *file;    /* The whole recorded path; NULL if unknown. */
    uint32_t line;       /* 0 if unknown. */
} LineFrame;

typedef struct {
    uint64_t end; /* The answer holds from the address asked up to here, which is beyond it. */
    size_t depth; /* 0 where nothing is known. */
    LineFrame frames[DEEPEST_INLINING]; /* Innermost first; the last is the function itself. */
} LineSpan;

/* How much to find out, from the cheapest up. The first two give one frame, the innermost, and
 * FIND_FILE may give no more than the base name of its file. */
typedef enum { FIND_FILE, FIND_LINE, FIND_INLINING } LineQuery;

typedef struct LineSource LineSource;

struct LineSource {
    void (*find)(LineSource *source, uint64_t address, LineQuery query, LineSpan *span);
    void (*close)(LineSource *source);
    /* Adds what it knows of the listed files, from the units that `find` has read. May be NULL. */
    void (*survey)(LineSource *source, SourceFacts *facts);
};

/* The source may be NULL. */
static inline void line_source_survey(LineSource *source, SourceFacts *facts)
{
    if (source && source->survey)
        source->survey(source, facts);
}

/* How much a report needs to know about source; each level includes those before it. */
typedef enum {
    LINES_NONE,
    LINES_OF_STATICS,   /* The base name of each local function's file. */
    LINES_OF_FUNCTIONS, /* The file and line of all functions. */
    LINES_OF_LOCATIONS, /* The inlined chain of every sample, call site and stack frame. */
    LINES_OF_ALL_CODE,  /* A location for every line of the program, even with no samples. */
} LineDetail;
