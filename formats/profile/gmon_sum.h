/* gmon.sum: recordings added up by address, in a layout that GNU gprof also reads. A count too
 * large for its field is spread over repeated records; what no layout can hold is an error. */
#pragma once

#include "base/output.h"
#include "model/recording.h"
#include "runtime/gmon/layout.h"

typedef struct {
    Histogram shape;  /* Without its bins. */
    uint64_t *counts; /* One for every bin. */
    uint64_t largest;
} SummedHistogram;

/* Counts by a pair of addresses, in order of first appearance. */
typedef struct {
    PairMap keys;
    ARRAY(uint64_t) counts;
    size_t next; /* Tried before the map, since runs of one program list their arcs alike. */
} Tally;

/* Empty when zeroed. */
typedef struct {
    Target target;
    char *unit; /* NULL stands for "seconds". */
    char unit_letter;
    ARRAY(SummedHistogram) histograms;
    PairMap ranges;
    Tally arcs, blocks;
    /* Kept only while all inputs agree on them. */
    bool has_inputs, has_exact_counts;
    uint8_t build_id_start[GMON_BUILD_ID_SIZE];
    uint64_t fields_read; /* Bins, arcs and blocks, over all inputs. */
} GmonSum;

/* The recording needs its word size, and link addresses. The error does not name its file, and
 * after one the sum can only be freed. */
bool gmon_sum_add(GmonSum *sum, const Recording *recording, Error *error);
/* `format_name` is "gnu", which NULL also means, "bsd44" or "bsd-old". After an error, nothing
 * has been written. */
bool gmon_sum_write(const GmonSum *sum, const char *format_name, Output *out, Error *error);
void gmon_sum_free(GmonSum *sum);
