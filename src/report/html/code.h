/* The instructions in the page: those near a sample, in the hottest functions. */
#pragma once

#include "base/json_output.h"
#include "report/rows.h"
#include "report/source/instructions.h"

typedef struct {
    Instructions *items; /* By position in the page. Empty where the binary is not at hand. */
    size_t count, capacity;
    uint32_t *places; /* By function, its position among those, or NO_INDEX. */
} PageCode;

/* `rows` are by function; the page numbers its functions in their order. */
PageCode page_code_read(const Report *report, const Rows *rows);
/* The position in its function of the instruction that takes a location's samples, or NO_INDEX. */
uint32_t page_code_find(const PageCode *code, const Location *location);
/* Writes the "code" array. */
void data_code(Json *data, const PageCode *code, const Graph *graph, const StringSet *files);
void page_code_free(PageCode *code);
