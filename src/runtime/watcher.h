/* The thread that looks at all others a hundred times a second, to see where they wait. It sends
 * them nothing, so no call of theirs is interrupted.
 *
 * The C library does not know of it: a program still counts as having one thread, and ends with its
 * last. It has no thread-local data, and descriptors of its own. */
#pragma once

/* Inside the recorder. Also for a child of fork, where the parent's watcher is gone. */
void watcher_start(void);
/* Notes how much of the process's CPU time is the watcher's. */
void watcher_note_time(void);
