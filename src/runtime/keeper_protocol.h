/* How the first process of a run talks to the keeper, the process that "anyprof record" leaves
 * beside it. It connects to an abstract socket, sends one byte, and reads until that is closed. */
#pragma once

/* The run's name follows. */
#define KEEPER_SOCKET_PREFIX "anyprof-record-"

enum {
    /* "My file exists." The answer is the dynamic linker's samples, in 64-bit words: for each its
     * nanoseconds, its depth, and that many addresses from the innermost on. */
    KEEPER_GREETING = 'G',
    /* "I am about to end." There is no answer. */
    KEEPER_FAREWELL = 'F',
};

enum { KEEPER_DEEPEST_STACK = 64 };
