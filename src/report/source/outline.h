/* Where a source file's functions are, judged from its text alone. */
#pragma once

#include "report/source/code.h"

/* Line numbers. The head runs from `first` to `opening`. */
typedef struct {
    uint32_t first, opening, last;
} Definition;

/* In order. In a language with braces, a function within another is part of that one. */
typedef ARRAY(Definition) Outline;

Outline outline_of(const Code *code);
/* The last definition that holds the line, or NULL. */
const Definition *outline_find(const Outline *outline, uint32_t line);
