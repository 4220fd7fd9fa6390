/* What the cells of xctrace's profile tables mean, whatever XML they were written as. */
#pragma once

#include "formats/named/apple/frames.h"

typedef enum { WEIGHT_NONE, WEIGHT_TIME, WEIGHT_CYCLES, WEIGHT_EVENTS } WeightKind;

typedef struct {
    uint32_t location;
    uint64_t address;
    const char *name; /* As xctrace gave it. */
    bool is_in_file;  /* The binary's own file located it, and so what is inlined there too. */
} TraceFrame;

typedef struct {
    uint64_t id;
    const char *name;
} TraceThread;

typedef struct {
    const char *name;
    uint32_t id, run;
    uint32_t index; /* In the profile, once it has a sample; until then NO_INDEX. */
} TraceProcess;

/* Each index is NO_INDEX where the cell is empty. */
typedef struct {
    uint32_t process, thread; /* Into the trace's arrays. */
    uint32_t location, stack; /* Into the profile's. */
    const char *time_metric;  /* What the thread's state makes of time. */
    WeightKind kind;
    uint64_t weight, time;
} TraceRow;

/* Fill in the first; the rest starts zeroed. Texts that are passed in are copied. */
typedef struct {
    Reading *reading;
    uint32_t run, table; /* Of the rows in hand. */

    ARRAY(TraceProcess) processes;
    ARRAY(TraceThread) threads;
    ARRAY(Binary) binaries;
    ARRAY(TraceFrame) frames;
    PairMap process_numbered; /* From (run and pid, name). */
    PairMap first_table;      /* From (process, kind of weight). */
    Binary unknown;
    bool has_unnamed_callers;
} TraceTables;

TraceRow empty_row(void);
const char *metric_of_state(const char *state);

/* These return an index. `label` is what Instruments shows, such as "solver (812)". */
uint32_t trace_process(TraceTables *trace, char *label, uint32_t id);
uint32_t trace_thread(TraceTables *trace, char *label, uint64_t id);
uint32_t trace_binary(TraceTables *trace, Binary binary, uint32_t process);
uint32_t trace_frame(TraceTables *trace, uint32_t binary, NamedFrame frame);

/* Sets the row's location and stack from frames that are listed from the leaf outwards. */
void trace_stack(TraceTables *trace, const IndexArray *frames, TraceRow *row);
void trace_add_row(TraceTables *trace, TraceRow row);
void trace_finish(TraceTables *trace);
void trace_free(TraceTables *trace);
