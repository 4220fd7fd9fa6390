/* The kernel keeps one SIGURG for a thread, and drops another that is sent while it is pending. If
 * the first is a sample's, the program would lose its own. So one that it sends to a thread also
 * leaves a letter there, which is delivered in its place if it does not come. */
#pragma once

#include "runtime/timers.h"

/* Under the lock. */
typedef struct {
    bool is_waiting;
    siginfo_t signal;
} Letter;

/* Sends the signal to the calling thread. */
void letters_send_to_self(const siginfo_t *signal);
/* Given a SIGURG that the calling thread has taken, returns whether the program is to get one. That
 * is then in `signal`. */
bool letters_claim(siginfo_t *signal);
/* For a thread that had the signal blocked, and may have read it from a signalfd. Inside the
 * recorder. */
void letters_discard_if_read(void);
