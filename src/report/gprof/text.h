/* gprof's text output, in GNU's layouts: what its parts share. */
#pragma once

#include "report/report.h"

typedef struct {
    const Report *report;
    const Graph *graph;
    const ReportOptions *options;
    uint32_t *order;   /* The nodes in the order of the call graph's entries. */
    uint32_t *numbers; /* Each node's entry number. */
    /* Each node's printed_name, if it has time or calls, makes calls, or -z is given. NULL for a
     * flat profile alone, which prints each only once. */
    Bytes *names;
    Arena arena;
} GprofText;

LineDetail gprof_lines(const ReportOptions *options);
bool gprof_write(const Report *report, Output *out, Error *error);

/* A path, or its base name unless --print-path is given. */
const char *gprof_file_name(const ReportOptions *options, const char *path);

/* With its file and line, where the options ask for them. */
const char *printed_name(const GprofText *text, const Node *node, Arena *arena);

/* Sets `order` and `numbers`. */
void number_entries(GprofText *text);

enum { LONGEST_TAG = 16 };

/* Writes "[n]", or "(n)" for an entry that is not shown, and returns its length. */
size_t format_tag(const GprofText *text, uint32_t node, char *tag);
/* The name, then its cycle if it is in one, then its tag. */
void put_full_name(const GprofText *text, uint32_t node, Output *out);
/* `outcome` completes "no time ...", for a total of 0. */
void put_granularity(const GprofText *text, double total, const char *outcome, Output *out);

/* Writes `count` rows in order, with several threads if there are many. Rows go to memory first. */
typedef void PutRow(const void *context, size_t row, Output *out);
void put_rows(size_t count, PutRow *put_row, const void *context, Output *out);

void write_flat_profile(const GprofText *text, Output *out);
void write_call_graph(const GprofText *text, Output *out);
void write_index(const GprofText *text, Output *out);

/* A function's or line's calls, or the count of a basic block in it. */
typedef struct {
    uint32_t node;
    bool is_block;
    uint64_t address, count;
    Subject subject;
} ExecutionCount;

typedef ARRAY(ExecutionCount) ExecutionCounts;

/* In order of file, line and address. */
ExecutionCounts collect_counts(const GprofText *text, const SymspecLists *symspecs);
void write_execution_counts(const GprofText *text, Output *out);
bool write_annotated_source(const GprofText *text, Output *out, Error *error);
void write_hot_source(const GprofText *text, Output *out);
void write_function_order(const GprofText *text, Output *out);
bool write_file_order(const GprofText *text, Output *out, Error *error);

void explain_flat_profile(const GprofText *text, Output *out);
void explain_call_graph(const GprofText *text, Output *out);
