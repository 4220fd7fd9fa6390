/* Call counts. Each thread has its own table of arcs and its own counters in the file, so mcount
 * takes no lock. Once those tables have used up their memory, new arcs go to one that all share. A
 * slot is valid while its tag equals the epoch, which every dlclose advances. */
#pragma once

#define ARC_COUNT 24 /* For the assembler: where an ArcRecord's count is. */

#ifndef __ASSEMBLER__

#include "runtime/layout.h"
#include "runtime/table.h"

typedef struct {
    Table *table;
    ArcRecord *next, *end; /* This thread's unused room in the file. */
} Calls;

/* Positive while calls are counted: 0 before the start, and negative under moncontrol(0). */
extern int64_t calls_epoch;
/* This thread's Calls.table, where mcount can reach it quickly. */
extern THREAD_LOCAL Table *calls_table;

/* Also starts the counting. */
void calls_advance_epoch(void);
void calls_set_paused(bool paused);
bool calls_are_paused(void);

/* In a child of fork. */
void calls_reset(void);

/* Counts a call for which mcount found no valid slot. */
void count_call_slowly(uintptr_t from, uintptr_t to);

#endif
