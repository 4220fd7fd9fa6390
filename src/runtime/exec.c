/* A command may become a program that cannot be recorded, as with "env -i" or a script's "exec" of
 * a static one. So its file is marked before each exec, and the next file takes the mark off. */
#include <alloca.h>
#include <stdarg.h>
#include <unistd.h>

#include "runtime/store.h"

DECLARE_NEXT(execv);
DECLARE_NEXT(execve);
DECLARE_NEXT(execvp);
DECLARE_NEXT(execvpe);
DECLARE_NEXT(fexecve);

/* Looked up now, since exec may first be called from a handler or after vfork. */
__attribute__((constructor)) static void find_definitions(void)
{
    (void)NEXT(execv), (void)NEXT(execve), (void)NEXT(execvp), (void)NEXT(execvpe);
    (void)NEXT(fexecve);
}

static int unmark(int failure)
{
    store_mark_replaced(false);
    return failure;
}

#define MARKED(function, ...) (store_mark_replaced(true), unmark(NEXT(function)(__VA_ARGS__)))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORT int execv(const char *path, char *const words[])
{
    return MARKED(execv, path, words);
}

EXPORT int execve(const char *path, char *const words[], char *const environment[])
{
    return MARKED(execve, path, words, environment);
}

EXPORT int execvp(const char *name, char *const words[])
{
    return MARKED(execvp, name, words);
}

EXPORT int execvpe(const char *name, char *const words[], char *const environment[])
{
    return MARKED(execvpe, name, words, environment);
}

EXPORT int fexecve(int file, char *const words[], char *const environment[])
{
    return MARKED(fexecve, file, words, environment);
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
        return MARKED(execve, name, words, va_arg(rest, char **));
    return kind == BY_PATH ? MARKED(execv, name, words) : MARKED(execvp, name, words);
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
