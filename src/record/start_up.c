#include "record/start_up.h"

#include "config.h"

#ifdef HAVE_RECORDER

#include <sys/socket.h>

#include "record/perf/watch.h"
#include "runtime/keeper_protocol.h"

/* A program that has not greeted us after so many samples never will. */
enum { MOST_SAMPLES = 100000 };

struct StartUp {
    Watch watch;
    bool is_open;
};

StartUp *start_up_open(pid_t process, uint64_t frequency, Workspace *workspace)
{
    StartUp *start_up = allocate(1, sizeof *start_up);
    start_up->is_open = watch_open(&start_up->watch, process, FOLLOW_FIRST_THREAD, frequency,
                                   workspace_finder(workspace), &(Error){0});
    if (start_up->is_open)
        return start_up;
    watch_close(&start_up->watch);
    free(start_up);
    return NULL;
}

int start_up_descriptor(const StartUp *start_up)
{
    return start_up && start_up->is_open ? start_up->watch.events.descriptors.items->fd : -1;
}

static void finish(StartUp *start_up)
{
    watch_close(&start_up->watch);
    start_up->is_open = false;
}

void start_up_collect(StartUp *start_up)
{
    if (!start_up || !start_up->is_open)
        return;
    watch_collect(&start_up->watch);
    if (start_up->watch.processes.unwound > MOST_SAMPLES)
        finish(start_up);
}

static void send_trace(const Recording *recording, const Trace *trace, int socket)
{
    uint64_t words[2 + KEEPER_DEEPEST_STACK] = {trace->ticks}, *depth = &words[1];
    for (uint32_t at = trace->leaf; at != NO_INDEX && *depth < KEEPER_DEEPEST_STACK;
         at = recording->frames.items[at].caller)
        words[2 + (*depth)++] = recording->frames.items[at].address;
    send(socket, words, (2 + *depth) * sizeof *words, MSG_NOSIGNAL);
}

/* Until exec returns, the registers are those of the program before, whose code is gone. */
static bool is_in_new_program(const Recording *recording, const Trace *trace)
{
    uint32_t mapping = recording->frames.items[trace->leaf].mapping;
    return !recording->mappings.items[mapping - 1].has_no_file;
}

void start_up_send(StartUp *start_up, int socket)
{
    if (!start_up || !start_up->is_open)
        return;
    events_stop(&start_up->watch.events);
    watch_collect(&start_up->watch);
    const PerfProcesses *all = &start_up->watch.processes;
    const Recording *recording =
        all->list.count ? &(*ARRAY_LAST(&all->list))->recording : &(Recording){0};
    FOR_EACH (trace, &recording->traces)
        if (is_in_new_program(recording, trace))
            send_trace(recording, trace, socket);
    shutdown(socket, SHUT_WR); /* Closing an event takes the kernel a while. */
    finish(start_up);
}

#endif
