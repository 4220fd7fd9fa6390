/* A command may become a program that cannot be recorded, as with "env -i" or a script's "exec" of
 * a static one. So its file is marked before each exec, and the next file takes the mark off. */
#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

#include "runtime/modules.h"
#include "runtime/process.h"
#include "runtime/store.h"
#include "runtime/text.h"
#include "runtime/threads.h"
#include "runtime/watcher.h"

DECLARE_NEXT(execv);
DECLARE_NEXT(execve);
DECLARE_NEXT(execvp);
DECLARE_NEXT(execvpe);
DECLARE_NEXT(fexecve);
DECLARE_NEXT(posix_spawn);
DECLARE_NEXT(posix_spawnp);

/* If the first process is killed, nothing else tells of a child's time. */
static void check_environment(char *const environment[])
{
    if (!process_is_recorded() ||
        (environment && environment_value(environment, RECORDER_FOLDER_VARIABLE) &&
         environment_value(environment, "LD_PRELOAD")))
        return;
    SECTION;
    if (store_is_ours())
        modules_name_program(); /* A child of fork may have no file yet. */
    store_set_flag(RECORDER_LOST_CHILD);
}

/* The time of any other process that goes unrecorded shows in the first one's children_time. */
static void mark(char *const environment[])
{
    check_environment(environment);
    if (!process_is_recorded() || !store_is_ours())
        return;
    if (!inside_recorder) {
        SECTION;
        threads_settle();
    }
    store_note_clocks();
    watcher_note_time();
    if (store_is_first_process())
        store_set_flag(RECORDER_REPLACED);
}

static int unmark(int failure)
{
    if (store_is_first_process())
        store_clear_flag(RECORDER_REPLACED);
    return failure;
}

#define MARKED(environment, function, ...) (mark(environment), unmark(NEXT(function)(__VA_ARGS__)))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORT int execv(const char *path, char *const words[])
{
    return MARKED(environ, execv, path, words);
}

EXPORT int execve(const char *path, char *const words[], char *const environment[])
{
    return MARKED(environment, execve, path, words, environment);
}

EXPORT int execvp(const char *name, char *const words[])
{
    return MARKED(environ, execvp, name, words);
}

EXPORT int execvpe(const char *name, char *const words[], char *const environment[])
{
    return MARKED(environment, execvpe, name, words, environment);
}

EXPORT int fexecve(int file, char *const words[], char *const environment[])
{
    return MARKED(environment, fexecve, file, words, environment);
}

EXPORT int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const words[],
                       char *const environment[])
{
    check_environment(environment);
    return NEXT(posix_spawn)(child, path, actions, attributes, words, environment);
}

EXPORT int posix_spawnp(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const words[],
                        char *const environment[])
{
    check_environment(environment);
    return NEXT(posix_spawnp)(child, path, actions, attributes, words, environment);
}

typedef enum { BY_PATH, BY_SEARCH, WITH_ENVIRONMENT } ListKind;

/* The C library's own execl does not go through the functions above. */
static int exec_list(ListKind kind, const char *name, const char *first, va_list rest)
{
    size_t count = 1;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **words = alloca(count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = i ? va_arg(rest, char *) : (char *)first;
    if (kind == WITH_ENVIRONMENT)
        return execve(name, words, va_arg(rest, char **));
    return kind == BY_PATH ? MARKED(environ, execv, name, words)
                           : MARKED(environ, execvp, name, words);
}

#define DEFINE_EXEC_LIST(function, kind)                          \
    EXPORT int function(const char *name, const char *first, ...) \
    {                                                             \
        va_list rest;                                             \
        va_start(rest, first);                                    \
        int failure = exec_list(kind, name, first, rest);         \
        va_end(rest);                                             \
        return failure;                                           \
    }

DEFINE_EXEC_LIST(execl, BY_PATH)
DEFINE_EXEC_LIST(execlp, BY_SEARCH)
DEFINE_EXEC_LIST(execle, WITH_ENVIRONMENT)

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
