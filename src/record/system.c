#include "record/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int descriptor_set_aside(int descriptor)
{
    if (descriptor < 0)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

static bool is_among(int descriptor, const int *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (list[i] == descriptor)
            return true;
    return false;
}

void descriptors_close_all_but(const int *kept, size_t count)
{
    CLEANUP(arena_free) Arena scratch = {0};
    AUTO_ARRAY StringArray paths = {0};
    Error unlisted;
    folder_list("/dev/fd", &scratch, &paths, &unlisted);
    FOR_EACH (path, &paths) {
        int descriptor = (int)strtol(path_base(*path), NULL, 10);
        if (!is_among(descriptor, kept, count))
            close(descriptor);
    }
    int null;
    do
        null = open("/dev/null", O_RDWR);
    while (null >= 0 && null <= STDERR_FILENO);
    if (null >= 0)
        close(null);
}

bool process_is_running(pid_t process)
{
    if (kill(process, 0) != 0 && errno == ESRCH)
        return false;
    char text[1024];
    snprintf(text, sizeof text, "/proc/%jd/status", (intmax_t)process);
    FILE *status = fopen(text, "r");
    if (!status)
        return true;
    /* The first thread is a zombie too while the others go on without it. */
    bool is_zombie = false, is_alone = false;
    while (fgets(text, sizeof text, status)) {
        is_zombie |= text_starts_with(text, "State:\tZ");
        is_alone |= text_equal(text, "Threads:\t1\n");
    }
    fclose(status);
    return !(is_zombie && is_alone);
}
