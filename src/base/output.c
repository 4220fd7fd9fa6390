#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/text.h"

enum { STREAM_BUFFER = 256 * 1024, USUAL_FIELD = 16 };

static void start_stream(Output *out, int descriptor)
{
    *out = (Output){.is_stream = true, .descriptor = descriptor, .is_terminal = isatty(descriptor)};
}

void output_to_stdout(Output *out)
{
    start_stream(out, STDOUT_FILENO);
}

void output_to_stderr(Output *out)
{
    start_stream(out, STDERR_FILENO);
}

bool output_to_file(Output *out, const char *path, Error *error)
{
    struct stat status;
    Replacement replacement = {0};
    /* Never rename over a device or a pipe. */
    bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    int descriptor =
        is_special ? open(path, O_WRONLY | O_CLOEXEC) : replacement_begin(&replacement, path);
    if (descriptor < 0) {
        error_set(error, "cannot write %s: %s", path, strerror(errno));
        replacement_free(&replacement);
        return false;
    }
    start_stream(out, descriptor);
    out->path = copy_string(path);
    out->replacement = replacement;
    return true;
}

static void write_and_empty(Output *out, Output *source)
{
    for (size_t i = 0; out->is_terminal && i < source->length; i++)
        out->terminal_lines += source->buffer[i] == '\n';
    for (size_t done = 0; done < source->length && !out->failure;) {
        ssize_t written = write(out->descriptor, source->buffer + done, source->length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            out->failure = errno;
    }
    source->length = 0;
}

void output_flush(Output *out)
{
    if (out->is_stream)
        write_and_empty(out, out);
}

void output_drain(Output *out, Output *memory)
{
    if (out->is_stream && memory->length >= STREAM_BUFFER / 8) {
        output_flush(out);
        write_and_empty(out, memory);
    }
    put_bytes(out, memory->buffer, memory->length);
    memory->length = 0;
}

bool output_finish(Output *out, Error *error)
{
    output_flush(out);
    if (out->path) {
        if (close(out->descriptor) != 0 && !out->failure)
            out->failure = errno;
        out->is_stream = false;
    }
    if (!out->failure && !replacement_finish(&out->replacement))
        out->failure = errno;
    if (out->failure && !(out->is_paged && out->failure == EPIPE)) /* The reader had enough. */
        return FAIL(error, "cannot write %s: %s", out->path ? out->path : "the output",
                    strerror(out->failure));
    return true;
}

void output_free(Output *out)
{
    if (out->path && out->is_stream)
        close(out->descriptor);
    replacement_free(&out->replacement);
    free(out->buffer);
    free(out->path);
    *out = (Output){0};
}

bool output_is_regular_file(const Output *out)
{
    struct stat status;
    return out->is_stream && fstat(out->descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

bool output_wants_colour(const Output *out)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return out->is_terminal && !(no_colour && *no_colour) &&
           !(terminal && text_equal(terminal, "dumb"));
}

char *output_grow(Output *out, size_t size)
{
    output_flush(out);
    if (out->capacity - out->length <= size) {
        size_t least = out->is_stream ? STREAM_BUFFER : 2 * out->capacity + 256;
        out->capacity = LARGER(out->length + size + 1, least);
        out->buffer = reallocate(out->buffer, out->capacity, 1);
    }
    return out->buffer + out->length;
}

void put_printable(Output *out, const char *text)
{
    CLEANUP(arena_free) Arena scratch = {0};
    put_text(out, text_printable(&scratch, text));
}

void put_format(Output *out, const char *format, ...)
{
    for (size_t room = 256;;) {
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(output_room(out, room), room + 1, format, arguments);
        va_end(arguments);
        if (length < 0)
            return;
        if ((size_t)length <= room) {
            out->length += (size_t)length;
            return;
        }
        room = (size_t)length;
    }
}

static const uint32_t powers_of_ten[] = {1, 10, 100, 1000};

/* Writes `value` with a point before its last `decimals` digits. Reports spend much of their time
 * here, so it writes in place, and fills a usual field by a constant size, which needs no call. */
static inline void put_digits(Output *out, uint64_t value, int width, int decimals)
{
    size_t digits = (size_t)decimals + 1;
    for (uint64_t rest = value / 10; rest >= powers_of_ten[decimals]; rest /= 10)
        digits++;
    size_t length = digits + (decimals > 0), total = LARGER(length, (size_t)abs(width));
    char *field = output_room(out, total + USUAL_FIELD);
    if (total <= USUAL_FIELD)
        memset(field, ' ', USUAL_FIELD);
    else
        memset(field, ' ', total);
    char *at = field + (width < 0 ? length : total);
    for (size_t place = 0; place < digits; place++, value /= 10) {
        if (decimals && place == (size_t)decimals)
            *--at = '.';
        *--at = (char)('0' + value % 10);
    }
    out->length += total;
}

void put_unsigned(Output *out, uint64_t value, int width)
{
    put_digits(out, value, width, 0);
}

void put_fixed(Output *out, double value, int width, int decimals)
{
    double scaled = decimals < (int)LENGTH_OF(powers_of_ten) ? value * powers_of_ten[decimals] : -1;
    if (!signbit(scaled) && scaled < 1e9) {
        uint32_t whole = (uint32_t)scaled;
        double fraction = scaled - whole;
        /* Near a tie the product's own rounding could decide, so printf must. */
        if (fabs(fraction - 0.5) > 1e-6) {
            put_digits(out, whole + (fraction > 0.5), width, decimals);
            return;
        }
    }
    put_format(out, "%*.*f", width, decimals, value);
}

const char *output_text(Output *out)
{
    *output_room(out, 1) = '\0';
    return out->buffer;
}
