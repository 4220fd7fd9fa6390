#include "load/stream_formats.h"

#include "formats/named/gprof/text.h"
#include "formats/snapshot/snapshot.h"

static const StreamFormat *const formats[] = {&snapshot_format, &gprof_text_format};

const StreamFormat *stream_format_of(Bytes bytes, bool is_whole)
{
    for (size_t i = 0; i < LENGTH_OF(formats); i++)
        if ((!is_whole || formats[i]->may_start_late) && formats[i]->recognise(bytes))
            return formats[i];
    return NULL;
}

size_t stream_format_rank(const StreamFormat *format)
{
    size_t rank = 0;
    while (formats[rank] != format)
        rank++;
    return rank;
}
