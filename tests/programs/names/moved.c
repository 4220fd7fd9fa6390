/* Runs code somewhere other than in its file's own mapping. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../record/work.h"

enum { PAGE = 1 << 16 };

#define OWN_PAGE KEEP __attribute__((section("hot_text"), aligned(PAGE), no_reorder))

typedef void Work(long turns);

extern char __executable_start[] __attribute__((weak));

/* It has a page of any size to itself, and refers to nothing, so it runs at any address. */
OWN_PAGE void hot(long turns)
{
    spin(turns);
}

OWN_PAGE void after_hot(void)
{
}

KEEP static void drive(Work *work)
{
    for (double end = thread_seconds() + 0.2; thread_seconds() < end;)
        work(1000000);
}

static void *anonymous_copy(void *place)
{
    static char code[PAGE];
    memcpy(code, (void *)hot, PAGE);
    void *copy = mmap(place, PAGE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | (place ? MAP_FIXED : 0), -1, 0);
    CHECK(copy != MAP_FAILED);
    memcpy(copy, code, PAGE);
    __builtin___clear_cache(copy, (char *)copy + PAGE);
    CHECK(mprotect(copy, PAGE, PROT_READ | PROT_EXEC) == 0);
    return copy;
}

/* As Node's --use-largepages does. A child must find out afresh what is mapped. */
static void huge_pages(void)
{
    anonymous_copy((void *)hot);
    if (fork() == 0)
        drive(hot);
    wait(NULL);
}

/* As V8 does with its builtins. The rest of the file is not there. */
static void second_mapping(void)
{
    char *place = (char *)(((uintptr_t)sbrk(0) + (64 << 20)) & -(uintptr_t)PAGE);
    off_t offset = (char *)hot - __executable_start;
    CHECK(mmap(place, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, open("program", O_RDONLY),
               offset) == place);
    drive((Work *)place);
}

/* Prints its process id, and writes MAP, a format for the address, as its map. */
static void generated(void)
{
    void *copy = anonymous_copy(NULL);
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    CHECK(map && fprintf(map, getenv("MAP"), (long)copy, (long)copy) >= 0 && fclose(map) == 0);
    printf("%d\n", getpid());
    drive((Work *)copy);
}

int main(int count, char **words)
{
    static const Scene scenes[] = {{"huge_pages", huge_pages},
                                   {"second_mapping", second_mapping},
                                   {"generated", generated},
                                   {0}};
    return count == 2 ? play(scenes, words[1]) : 98;
}
