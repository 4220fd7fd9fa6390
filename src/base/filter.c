#include "base/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum { CPU_SECONDS = 5, SILENCE_MILLISECONDS = 20000, MOST_OUTPUT = 256 << 20, BLOCK = 1 << 16 };

char *filter_find(const char *name)
{
    for (const char *at = getenv("PATH"); at && *at; at += *at != '\0') {
        int length = (int)strcspn(at, ":");
        char *path = format_string("%.*s/%s", length, at, name);
        if (*at == '/' && path_is_file(path) && access(path, X_OK) == 0)
            return path;
        free(path);
        at += length;
    }
    return NULL;
}

static void become(const char *path, const char *const *words, int input, int output)
{
    const rlim_t memory = (rlim_t)2 << 30;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
    setrlimit(RLIMIT_DATA, &(struct rlimit){memory, memory});
    int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0 && dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(nowhere, STDERR_FILENO) >= 0)
        execv(path, (char *const *)words);
    _exit(EXIT_FAILURE);
}

/* Returns whether it reached the end. */
static bool collect(int from, Output *output)
{
    while (output->length <= MOST_OUTPUT) {
        int ready = poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, SILENCE_MILLISECONDS);
        ssize_t size = ready > 0 ? read(from, output_room(output, BLOCK), BLOCK) : -1;
        if (size > 0)
            output->length += (size_t)size;
        else if (!ready || !size || errno != EINTR)
            return !size;
    }
    return false;
}

static bool run_on_file(const char *path, const char *const *words, int input, Output *output)
{
    int ends[2], status = 0;
    if (pipe(ends) != 0)
        return false;
    pid_t child = fork();
    if (!child)
        become(path, words, input, ends[1]);
    close(ends[1]);
    bool is_whole = child > 0 && collect(ends[0], output);
    close(ends[0]);
    if (child > 0 && !is_whole)
        kill(child, SIGKILL);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return is_whole && !status;
}

/* The input is a file and no pipe, so that neither side can wait for the other. */
bool filter_run(const char *path, const char *const *words, const char *input, Output *output)
{
    FILE *file = tmpfile();
    if (!file)
        return false;
    bool is_done = fputs(input, file) >= 0 && fflush(file) == 0 &&
                   lseek(fileno(file), 0, SEEK_SET) == 0 &&
                   run_on_file(path, words, fileno(file), output);
    fclose(file);
    return is_done;
}
