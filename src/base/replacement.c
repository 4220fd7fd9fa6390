#include "base/replacement.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"

enum { MOST_LINKS = 40 };

/* Unlike realpath, this follows a link to a file that does not exist yet. NULL for a loop. */
static const char *follow_links(Arena *arena, const char *path)
{
    for (int links = 0; links < MOST_LINKS; links++) {
        char text[PATH_MAX];
        ssize_t length = readlink(path, text, sizeof text);
        if (length <= 0)
            return path;
        const char *next = arena_copy(arena, text, (size_t)length);
        path = *next == '/' ? next : path_join(arena, path_folder(arena, path), next);
    }
    return NULL;
}

static mode_t permissions_for(const char *target)
{
    struct stat status;
    mode_t mask = umask(0);
    umask(mask);
    return stat(target, &status) == 0 ? status.st_mode & 0777 : 0666 & ~mask;
}

/* A process rather than a signal handler, which needs global state and cannot catch SIGKILL. */
static void start_sweeper(Replacement *replacement)
{
    int ends[2];
    if (pipe(ends) != 0)
        return;
    replacement->sweeper = fork();
    if (replacement->sweeper == 0) {
        close(ends[1]);
        if (read(ends[0], &(char){0}, 1) == 0)
            unlink(replacement->temporary_path);
        _exit(0);
    }
    close(ends[0]);
    replacement->lifeline = ends[1];
    if (replacement->sweeper < 0)
        close(ends[1]);
}

int replacement_begin(Replacement *replacement, const char *path)
{
    CLEANUP(arena_free) Arena scratch = {0};
    const char *target = follow_links(&scratch, path);
    if (!target) {
        errno = ELOOP;
        return -1;
    }
    replacement->target = copy_string(target);
    char *temporary = arena_format(&scratch, "%s/.anyprof-XXXXXX", path_folder(&scratch, target));
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before); /* They stay blocked in the sweeper. */
    int descriptor = mkstemp(temporary), failure = errno;
    if (descriptor >= 0) {
        replacement->temporary_path = copy_string(temporary);
        start_sweeper(replacement);
        fchmod(descriptor, permissions_for(target));
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return descriptor;
}

bool replacement_finish(Replacement *replacement)
{
    if (replacement->temporary_path &&
        rename(replacement->temporary_path, replacement->target) != 0)
        return false;
    free(replacement->temporary_path);
    replacement->temporary_path = NULL;
    return true;
}

void replacement_free(Replacement *replacement)
{
    if (replacement->temporary_path)
        unlink(replacement->temporary_path);
    if (replacement->sweeper > 0) {
        kill(replacement->sweeper, SIGKILL);
        waitpid(replacement->sweeper, NULL, 0);
        close(replacement->lifeline);
    }
    free(replacement->target);
    free(replacement->temporary_path);
    *replacement = (Replacement){0};
}
