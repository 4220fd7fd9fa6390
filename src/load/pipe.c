#include "load/pipe.h"

#include "base/stream_gzip.h"
#include "formats/profile/profile_format.h"
#include "load/stream_formats.h"

/* Enough for a whole head in any packing or encoding. */
enum { START_SIZE = 4 * STREAM_HEAD_SIZE };

bool pipe_open(const char *path, File *whole, Pipe **pipe, Error *error)
{
    CLEANUP(stream_close) Stream stream;
    if (!stream_open_packed(&stream, path, error))
        return false;
    Bytes start = stream_peek(&stream, START_SIZE);
    const StreamFormat *format = start.size == START_SIZE && !profile_format_of(start)
                                     ? stream_format_at_start(start)
                                     : NULL;
    if (!format)
        return stream_load(&stream, whole, error) || FAIL_WITHIN(error, "%s", path);
    stream_unpack_gzip(&stream);
    *pipe = allocate(1, sizeof **pipe);
    **pipe = (Pipe){format, stream};
    stream = (Stream){0};
    return true;
}

void pipe_close(Pipe *pipe)
{
    if (pipe)
        stream_close(&pipe->stream);
    free(pipe);
}
