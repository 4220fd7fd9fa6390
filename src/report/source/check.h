/* Whether a source file is the one that was compiled. Dates prove nothing after a checkout. */
#pragma once

#include "model/source_facts.h"
#include "report/source/outline.h"

typedef enum { SOURCE_FOUND, SOURCE_MISSING, SOURCE_CHANGED, SOURCE_UNPROVEN } SourceState;

typedef struct {
    SourceState state;
    const char *reason; /* A clause, for a file that is changed or unproven. */
} SourceVerdict;

/* An MD5 decides. Without one the landmarks must all hold, and some must be telling. */
SourceVerdict check_source(Arena *arena, const FileFacts *facts, Bytes text, const Code *code,
                           const Outline *outline);
