#include "load/stream_formats.h"

#include "formats/named/apple/apple.h"
#include "formats/named/gprof/text.h"
#include "formats/named/imports.h"
#include "formats/profile/perf/perf_data.h"
#include "formats/snapshot/snapshot.h"

/* The first to recognise a file reads it, so those with the least to go by come last. */
static const StreamFormat *const formats[] = {
    &perf_data_format,  &snapshot_format,    &xctrace_format,   &sample_report_format,
    &spindump_format,   &deep_copy_format,   &callgrind_format, &pprof_format,
    &gprof_text_format, &perf_script_format, &folded_format};

const StreamFormat *stream_format_of(Bytes bytes, bool is_whole)
{
    for (size_t i = 0; i < LENGTH_OF(formats); i++)
        if ((!is_whole || formats[i]->may_start_late) && formats[i]->recognise(bytes))
            return formats[i];
    return NULL;
}

const StreamFormat *stream_format_at_start(Bytes bytes)
{
    CLEANUP(stream_close) Stream stream;
    stream_over(&stream, bytes);
    stream_begin_text(&stream);
    return stream_format_of(stream_peek(&stream, STREAM_HEAD_SIZE), false);
}

size_t stream_format_rank(const StreamFormat *format)
{
    size_t rank = 0;
    while (formats[rank] != format)
        rank++;
    return rank;
}
