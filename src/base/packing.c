#include "base/packing.h"

#include <zlib.h>

bool put_gzip(Output *out, const Output *plain, Error *error)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = (Bytef *)plain->buffer, .avail_in = (uInt)plain->length};
    int status = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    if (status == Z_OK) {
        stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
        stream.next_out = (Bytef *)output_room(out, stream.avail_out);
        status = deflate(&stream, Z_FINISH);
        out->length += stream.total_out;
        deflateEnd(&stream);
    }
    return status == Z_STREAM_END || FAIL(error, "cannot compress the output: %s", zError(status));
}
