/* A text report as it was printed: the steps from its lines to one list of entries and arcs. */
#pragma once

#include "base/hash.h"
#include "formats/named/gprof/rows.h"

/* A function or, under --line, a line. */
typedef struct {
    uint32_t name;    /* In GprofTables.names, with any position still attached. */
    const char *file; /* From the index, which gives it for statics. */
    Decimal self;
    uint64_t calls;
    uint64_t calls_in_arcs; /* From other entries. */
    uint32_t row;           /* In the flat profile, or NO_INDEX. */
    bool is_printed;        /* It has its own entry in the call graph. */
    bool is_promised;       /* A caller's entry says that it has. */
    bool is_in_cycle;
} Entry;

typedef struct {
    uint32_t caller, callee;
    uint64_t count;
} EntryArc;

/* The label's text is gone by the time that it is used, and `name` stands for it. */
typedef struct {
    FlatRow figures;
    uint32_t name;
    size_t line_number;
} ListedRow;

/* What the "granularity" line says. */
typedef struct {
    double bin_width;
    Decimal percent_per_sample, total;
} Granularity;

typedef struct {
    ARRAY(ListedRow) rows;
    ARRAY(Entry) entries;
    ARRAY(EntryArc) arcs;
    StringSet names;
    PairMap entry_of_number, arc_of_ends;

    size_t flat_line, graph_line; /* Of each table's heading; 0 if it is absent. */
    const char *unit;
    char unit_letter;
    double period, per_call_scale; /* 0 if unknown. */
    Granularity granularity;
    bool is_traditional;
    bool lacks_counts; /* An arc has no count, as when it came from stacks. */
    size_t cut_line;   /* Where a table breaks off, or 0. */
} GprofTables;

/* Whether the text has the heading of either table. */
bool gprof_tables_present(Bytes text);
/* Fills zeroed tables with the rows, and with the entries and arcs of the call graph. */
bool gprof_tables_scan(GprofTables *tables, Bytes text, Error *error);
/* Gives each row of the flat profile its entry, which is added if the call graph has none. */
bool gprof_tables_join(GprofTables *tables, Error *error);
void gprof_tables_free(GprofTables *tables);

/* Samples per unit of time. */
double gprof_tables_rate(const GprofTables *tables);
/* Returns each entry's own time in samples, as exact as the figures allow. The caller frees it. */
double *gprof_tables_samples(const GprofTables *tables, double rate);
