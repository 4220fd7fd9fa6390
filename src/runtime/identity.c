#include "runtime/identity.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "runtime/machine.h"
#include "runtime/table.h"
#include "runtime/text.h"

static bool read_count(const char *name, uint32_t *count)
{
    const char *text = environment_value(environ, name), *end = text;
    uint64_t value = text ? text_take_number(&end, 10) : 0;
    if (end == text || end - text >= 10 || *end)
        return false;
    *count = (uint32_t)value;
    return true;
}

static void find_rank(RecorderHeader *header)
{
    static const char *const ranks[] = {RECORDER_RANK_VARIABLES};
    static const char *const counts[COUNT_OF(ranks)] = {RECORDER_RANK_COUNT_VARIABLES};
    header->rank = RECORDER_NO_RANK;
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        if (read_count(ranks[i], &header->rank)) {
            if (read_count(counts[i], &header->rank_count) && header->rank_count <= header->rank)
                header->rank_count = 0;
            return;
        }
    }
}

static uint32_t kernel_tick_frequency(void)
{
    struct timespec tick = {0};
    SYSTEM_CALL(clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_nsec ? (uint32_t)((NANOSECONDS + tick.tv_nsec / 2) / tick.tv_nsec) : 100;
}

/* The name that exec was given, which for a script is the script's and not its interpreter's. */
static const char *command_name(void)
{
    const char *path = (const char *)getauxval(AT_EXECFN), *name = path;
    if (!path || text_take(&path, "/proc/") || text_take(&path, "/dev/fd/"))
        return "";
    for (; *path; path++)
        name = *path == '/' ? path + 1 : name;
    return name;
}

void describe_program(RecorderHeader *header)
{
    memcpy(header->magic, RECORDER_MAGIC, sizeof header->magic);
    header->version = RECORDER_VERSION;
    header->header_size = sizeof *header;
    header->machine = ELF_MACHINE;
    header->tick_frequency = kernel_tick_frequency();
    find_rank(header);
    struct utsname system = {0};
    SYSTEM_CALL(uname, &system);
    text_add(&TEXT_IN(header->host), system.nodename);
    text_add(&TEXT_IN(header->command), command_name());
}

void describe_process(RecorderHeader *header)
{
    header->process_id = (uint32_t)SYSTEM_CALL(getpid);
    header->start_date = read_clock(CLOCK_REALTIME);
    /* The kernel's random bytes change with each exec, and the rest with each fork. */
    uint64_t random[2] = {0};
    if (getauxval(AT_RANDOM))
        memcpy(random, (const void *)getauxval(AT_RANDOM), sizeof random);
    /* Half of the bits are dropped first, since those bytes also guard the program's stack. */
    uint64_t seed = hash_step(hash_step(0, random[0]), random[1]) >> 32;
    header->identity = hash_step(hash_step(seed << 32, header->process_id), header->start_date) | 1;
}
