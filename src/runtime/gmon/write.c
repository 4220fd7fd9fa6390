/* gmon.out in GNU's layout, with link addresses. A count that is too large for its field is spread
 * over repeated records, which readers add up. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/gmon/gmon.h"

enum { VERSION = 1, TAG_HISTOGRAM = 0, TAG_ARC = 1, BINS_AT_ONCE = 1024 };

#define PUT(file, type, value) fwrite(&(type){value}, sizeof(type), 1, file)

static void put_header(FILE *file, const GmonProgram *program)
{
    fputs("gmon", file);
    PUT(file, uint32_t, VERSION);
    if (!program->path) {
        fputs(GMON_MARK, file);
        fwrite(program->build_id, GMON_BUILD_ID_SIZE, 1, file);
        return;
    }
    fputs(GMON_CALLS_MARK, file);
    PUT(file, uint64_t, 0);
    PUT(file, uint64_t, program->low - program->slide);
    PUT(file, uint64_t, program->high - program->slide);
    putc(program->build_id_size, file);
    fwrite(program->build_id, program->build_id_size, 1, file);
    fputs(program->path, file);
    putc(0, file);
}

/* Writes what each bin has beyond `written` ticks, and returns whether any has more still. */
static bool put_histogram(FILE *file, const GmonProgram *program, const unsigned long *bins,
                          unsigned long written)
{
    static const char unit[15] = "seconds";
    size_t count = (program->high - program->low) / GMON_BIN_WIDTH;
    putc(TAG_HISTOGRAM, file);
    PUT(file, uintptr_t, program->low - program->slide);
    PUT(file, uintptr_t, program->high - program->slide);
    PUT(file, uint32_t, (uint32_t)count);
    PUT(file, uint32_t, GMON_RATE);
    fwrite(unit, sizeof unit, 1, file);
    putc('s', file);
    bool has_more = false;
    uint16_t part[BINS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        unsigned long left = bins[i] > written ? bins[i] - written : 0;
        has_more |= left > UINT16_MAX;
        part[i % BINS_AT_ONCE] = left > UINT16_MAX ? UINT16_MAX : (uint16_t)left;
        if ((i + 1) % BINS_AT_ONCE == 0 || i + 1 == count)
            fwrite(part, sizeof *part, i % BINS_AT_ONCE + 1, file);
    }
    return has_more;
}

static void put_arc(FILE *file, const GmonProgram *program, const GmonArc *arc)
{
    for (uint64_t left = arc->count; left;) {
        uint32_t part = left > UINT32_MAX ? UINT32_MAX : (uint32_t)left;
        putc(TAG_ARC, file);
        PUT(file, uintptr_t, arc->site ? arc->site - program->slide : UINTPTR_MAX);
        PUT(file, uintptr_t, arc->function - program->slide);
        PUT(file, uint32_t, part);
        left -= part;
    }
}

bool anyprof_gmon_write(const char *path, const GmonProgram *program, const unsigned long *bins,
                        const GmonArc *arcs, size_t arc_count)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file)
        return false;
    put_header(file, program);
    for (unsigned long written = 0; bins && put_histogram(file, program, bins, written);)
        written += UINT16_MAX;
    for (size_t i = 0; i < arc_count; i++)
        put_arc(file, program, &arcs[i]);
    bool has_failed = ferror(file);
    if (fclose(file) == 0 && !has_failed)
        return true;
    /* A file that is cut between two records would look whole. */
    int cause = errno;
    unlink(path);
    errno = cause;
    return false;
}
