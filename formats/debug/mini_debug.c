#include "formats/debug/mini_debug.h"

#include "base/output.h"
#include "config.h"
#include "formats/object/object.h"

#ifdef HAVE_LZMA

#include <lzma.h>

enum { STEP = 1 << 20, LARGEST_UNPACKED = 256 << 20, DECODER_MEMORY = 256 << 20 };

static bool unpack(Bytes packed, Output *out, Error *error)
{
    CLEANUP(lzma_end) lzma_stream stream = {.next_in = packed.data, .avail_in = packed.size};
    lzma_ret status = lzma_stream_decoder(&stream, DECODER_MEMORY, 0);
    while (status == LZMA_OK && out->length <= LARGEST_UNPACKED) {
        stream.next_out = (uint8_t *)output_room(out, STEP);
        stream.avail_out = STEP;
        status = lzma_code(&stream, LZMA_FINISH);
        out->length += STEP - stream.avail_out;
    }
    if (status == LZMA_OK)
        return FAIL(error, "it unpacks to more than the limit of %d MiB", LARGEST_UNPACKED >> 20);
    return status == LZMA_STREAM_END || FAIL(error, "its xz data is damaged");
}

bool mini_debug_open(const Image *image, ImageFile *file, Error *error)
{
    *file = (ImageFile){0};
    const Section *section = image_section_named(image, ".gnu_debugdata");
    if (!section)
        return true;
    Output unpacked = {0};
    bool is_unpacked = unpack(section->bytes, &unpacked, error);
    file->file.bytes = (Bytes){(const uint8_t *)unpacked.buffer, unpacked.length};
    if (is_unpacked && object_read(file->file.bytes, image->path, file, error))
        return true;
    image_file_free(file);
    return false;
}

#else

bool mini_debug_open(UNUSED const Image *image, ImageFile *file, UNUSED Error *error)
{
    *file = (ImageFile){0};
    return true;
}

#endif
