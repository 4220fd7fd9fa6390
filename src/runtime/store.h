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
bool store_has_file(void);
void store_set_flag(uint32_t flag);
void store_clear_flag(uint32_t flag);
/* Whether "anyprof record" itself became this process. */
bool store_is_first_process(void);
/* Moves the start of the process back, to take in what came before the recorder. */
void store_backdate(uint64_t age);
/* The nanoseconds since the process began. */
uint64_t store_now(void);
/* Notes the time that has passed and been used, so that a reader can tell how much no sample saw.
 */
void store_note_clocks(void);
/* False in a child that was made without fork(), which still has the mappings of its parent. */
bool store_is_ours(void);
/* Whether it is ours and has not failed. */
bool store_is_usable(void);
bool store_has_failed(void);
/* Stops adding records, and says why once. */
void store_fail(long error_number);
/* Says it now, if it was the watcher that failed, which has no standard error. */
void store_explain_failure(void);

/* These need the lock. */

/* Returns zeroed room at the end of the file, or NULL after saying why there is none. */
void *store_reserve(size_t size, size_t alignment);
/* Makes that room a part of the recording, once it is filled in. */
void store_commit(void);
/* Gives back the room that was not used. */
void store_trim(void);
