/* The recording's file. It is mapped shared and counters are updated in place, so there is nothing
 * to save at exit. No descriptor stays open: the program may close any that it does not know. */
#pragma once

#include "runtime/layout.h"
#include "runtime/system.h"

/* Reads the run's settings from the environment. False if there are none. */
bool store_configure(void);
/* Starts afresh in a new process. The file is made when the first record is added. */
void store_reset(void);
/* Never NULL: while there is no file, it is a draft. */
RecorderHeader *store_header(void);
void store_set_flag(uint32_t flag);
/* In a run's first process, sets or clears RECORDER_REPLACED. */
void store_mark_replaced(bool is_replaced);
/* Notes the CPU time that has been used, so that a reader can tell how much no sample saw. */
void store_note_clocks(void);
/* False in a child that was made without fork(), which still has the mappings of its parent. */
bool store_is_ours(void);
/* Whether it is ours and has not failed. */
bool store_is_usable(void);
bool store_has_failed(void);
/* Stops adding records, and says why once. */
void store_fail(long error_number);

/* These need the lock. */

/* Returns zeroed room at the end of the file, or NULL after saying why there is none. */
void *store_append(size_t size, size_t alignment);
/* Gives back the room that was not used. */
void store_trim(void);

/* Begins a record, in one store and before any that follows. */
static inline void store_head(RecordHead *to, RecordHead head)
{
    __atomic_store(to, &head, __ATOMIC_RELAXED);
    __atomic_thread_fence(__ATOMIC_RELEASE);
}
