/* Samples the dynamic linker with perf events, from exec until the preloaded recorder takes over.
 * Each function allows NULL, which is what there is where the kernel refuses. */
#pragma once

#include <sys/types.h>

#include "load/workspace.h"

typedef struct StartUp StartUp;

StartUp *start_up_open(pid_t process, uint64_t frequency, Workspace *workspace);
/* Becomes readable when there is something to collect; or -1. */
int start_up_descriptor(const StartUp *start_up);
void start_up_collect(StartUp *start_up);
/* Sends the samples as keeper_protocol.h says, and takes no more. */
void start_up_send(StartUp *start_up, int socket);
