#include "base/progress.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

enum { TICKS_PER_SECOND = 5, NANOSECONDS = 1000000000 };

struct Progress {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    const char *activity; /* NULL once the work is over. */
    size_t done, total;
    bool is_drawn, is_hidden;
};

static void wait_a_tick(Progress *progress, struct timespec *until)
{
    until->tv_nsec += NANOSECONDS / TICKS_PER_SECOND;
    until->tv_sec += until->tv_nsec / NANOSECONDS;
    until->tv_nsec %= NANOSECONDS;
    while (progress->activity &&
           pthread_cond_timedwait(&progress->stopped, &progress->lock, until) == 0)
        continue;
}

static void erase(Progress *progress)
{
    if (progress->is_drawn)
        fputs("\r\033[K", stderr);
    progress->is_drawn = false;
}

/* A thread of its own, so that the line moves even while one long step runs. */
static void *draw(void *argument)
{
    Progress *progress = argument;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    pthread_mutex_lock(&progress->lock);
    unsigned ticks = 0;
    for (wait_a_tick(progress, &until); progress->activity; wait_a_tick(progress, &until)) {
        if (++ticks < TICKS_PER_SECOND || progress->is_hidden)
            continue;
        progress->is_drawn = true;
        fprintf(stderr, "\r%s", progress->activity);
        if (progress->total)
            fprintf(stderr, ": %zu of %zu", progress->done, progress->total);
        fprintf(stderr, " (%u s)\033[K", ticks / TICKS_PER_SECOND);
    }
    erase(progress);
    pthread_mutex_unlock(&progress->lock);
    return NULL;
}

Progress *progress_start(void)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && text_equal(terminal, "dumb")))
        return NULL;
    Progress *progress = allocate(1, sizeof *progress);
    progress->activity = "Reading";
    pthread_mutex_init(&progress->lock, NULL);
    pthread_cond_init(&progress->stopped, NULL);
    if (pthread_create(&progress->thread, NULL, draw, progress) == 0)
        return progress;
    free(progress);
    return NULL;
}

void progress_show(Progress *progress, const char *activity, size_t done, size_t total)
{
    if (!progress)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->activity = activity;
    progress->done = done;
    progress->total = total;
    progress->is_hidden = false;
    pthread_mutex_unlock(&progress->lock);
}

void progress_hide(Progress *progress)
{
    if (!progress)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->is_hidden = true;
    erase(progress);
    pthread_mutex_unlock(&progress->lock);
}

void progress_stop(Progress **progress)
{
    if (!*progress)
        return;
    progress_show(*progress, NULL, 0, 0);
    pthread_cond_signal(&(*progress)->stopped);
    pthread_join((*progress)->thread, NULL);
    pthread_cond_destroy(&(*progress)->stopped);
    pthread_mutex_destroy(&(*progress)->lock);
    free(*progress);
    *progress = NULL;
}
