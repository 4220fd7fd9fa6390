/* execs FUNCTION PROGRAM [clear]: becomes PROGRAM, with the arguments "a" and "b c". With "clear",
 * it empties the environment first. If that fails it kills itself, and so marks no end. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static char *nothing[] = {NULL};
    char *function = argv[1], *program = argv[2], *words[] = {program, "a", "b c", NULL};
    char **environment = argc > 3 ? nothing : environ;
    if (strcmp(function, "execve") == 0)
        execve(program, words, environment);
    if (strcmp(function, "execvpe") == 0)
        execvpe(program, words, environment);
    if (strcmp(function, "fexecve") == 0)
        fexecve(open(program, O_RDONLY), words, environment);
    if (strcmp(function, "execle") == 0)
        execle(program, program, "a", "b c", NULL, environment);
    environ = environment;
    if (strcmp(function, "execv") == 0)
        execv(program, words);
    if (strcmp(function, "execvp") == 0)
        execvp(program, words);
    if (strcmp(function, "execl") == 0)
        execl(program, program, "a", "b c", NULL);
    if (strcmp(function, "execlp") == 0)
        execlp(program, program, "a", "b c", NULL);
    return errno == ENOENT ? raise(SIGKILL) : 1;
}
