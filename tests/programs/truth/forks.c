/* The child's gmon.out repeats the one call that was made before the fork. */
#include <sys/wait.h>
#include <unistd.h>

void before(void)
{
}

void in_child(void)
{
}

int main(void)
{
    before();
    if (fork() == 0)
        in_child();
    else
        wait(NULL);
    return 0;
}
