/* What /proc says of this process's threads. */
#pragma once

#include "runtime/system.h"

/* Returns the length of the text, which ends in a NUL; 0 if it cannot be read. */
size_t read_thread_file(uint32_t thread, const char *name, char *text, size_t size);

/* How long the thread has been ready to run but off the CPU, up to when it last got one. */
uint64_t thread_run_delay(uint32_t thread);
uint64_t thread_cpu_time(uint32_t thread);

typedef enum { THREAD_UNKNOWN, THREAD_RUNNING, THREAD_BLOCKED } ThreadState;

/* For a blocked thread it sets the two registers that the kernel tells. */
ThreadState thread_state(uint32_t thread, uintptr_t *stack_pointer, uintptr_t *address);

/* Whether all threads but the caller have ended. If so, `status` is the first's, as from wait(). */
bool is_last_thread(int *status);

/* Gives the calling thread a table of descriptors of its own, which is empty. */
bool leave_descriptors(void);
