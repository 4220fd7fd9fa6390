/* The library's part in a process's start, forks and exit. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/gmon/gmon.h"

static GmonProgram program;
static GmonRecorder *recorder;
static bool has_started, is_forked, wants_times;
static pid_t writer; /* 0 if no file is to be written. */
static char prefix[PATH_MAX];

/* The child gets no clock: that would outlive an exec, and its signal kill the new program. */
static void start_child(void)
{
    anyprof_gmon_forget_counts();
    writer = getpid();
    is_forked = true;
    wants_times = false;
}

static void finish(void)
{
    if (writer != getpid())
        return;
    const unsigned long *bins = wants_times ? anyprof_gmon_stop_clock() : NULL;
    char path[sizeof prefix + 32] = "gmon.out";
    if (*prefix || is_forked)
        snprintf(path, sizeof path, "%s.%ld", *prefix ? prefix : "gmon.out", (long)writer);
    size_t count;
    GmonArc *arcs = anyprof_gmon_copy_arcs(&count);
    if (arcs)
        count = anyprof_gmon_settle_arcs(&program, arcs, count, is_forked);
    else
        errno = ENOMEM;
    if (!arcs || !anyprof_gmon_write(path, &program, bins, arcs, count))
        fprintf(stderr, "anyprof-gmon: cannot write %s: %s\n", path, strerror(errno));
    else if (wants_times && !bins)
        fprintf(stderr, "anyprof-gmon: %s has no times, as SIGPROF was put to another use\n", path);
    free(arcs);
}

/* Both ways are meant to come after the program's own destructors. */
#ifndef __APPLE__
__attribute__((destructor(101))) static void finish_last(void)
{
    finish();
}
#endif

static bool take_prefix_from(const char *variable)
{
    bool is_privileged = getuid() != geteuid() || getgid() != getegid();
    const char *value = is_privileged ? NULL : getenv(variable);
    return value && snprintf(prefix, sizeof prefix, "%s", value) > 0;
}

__attribute__((noinline)) static void start(void)
{
    anyprof_gmon_start_counts();
    GmonRecorder *found = (GmonRecorder *)dlsym(RTLD_DEFAULT, "anyprof_count_call");
    __atomic_store_n(&recorder, found, __ATOMIC_RELEASE);
    if (found)
        return;
    dlerror(); /* The program must not find our failure there. */
    program = anyprof_gmon_find_program();
    /* A shared library may hold a copy of this one, which leaves the file to the executable's. */
    if (!gmon_is_in_program(&program, (uintptr_t)__builtin_return_address(0)))
        return;
    writer = getpid();
    wants_times = !take_prefix_from(GMON_CALLS_VARIABLE);
    if (wants_times) {
        take_prefix_from("GMON_OUT_PREFIX");
        anyprof_gmon_start_clock(&program);
    } else {
        program.path = anyprof_gmon_find_path();
    }
    pthread_atfork(NULL, NULL, start_child);
#ifdef __APPLE__
    atexit(finish);
#endif
}

GmonRecorder *anyprof_gmon_start(void)
{
    if (!__atomic_load_n(&has_started, __ATOMIC_RELAXED) &&
        !__atomic_exchange_n(&has_started, true, __ATOMIC_ACQ_REL)) {
        int saved = errno;
        start();
        errno = saved;
    }
    return __atomic_load_n(&recorder, __ATOMIC_ACQUIRE);
}

__attribute__((constructor)) static void start_at_the_latest(void)
{
    anyprof_gmon_start();
}
