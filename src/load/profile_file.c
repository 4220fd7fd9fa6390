#include "load/profile_file.h"

#include "base/text.h"
#include "base/text_file.h"
#include "load/identity.h"
#include "load/pipe.h"
#include "load/stream_formats.h"

/* The largest file in a folder that is searched to its end for a snapshot's keys. */
enum { LARGEST_SEARCHED = 64 << 20 };

static const StreamFormat *find_stream_format(const Operand *operand, Bytes bytes)
{
    const StreamFormat *format = stream_format_at_start(bytes);
    if (format || bytes.size <= STREAM_HEAD_SIZE ||
        (operand->is_found &&
         (!text_ends_with(operand->path, ".json") || bytes.size > LARGEST_SEARCHED)))
        return format;
    CLEANUP(text_file_close) TextFile text = {0};
    text_file_open(&text, bytes, &(Error){0});
    return stream_format_of(text.bytes, true);
}

/* A file is read anew, since all that passed through its mapping would stay in memory. */
static ProfileKind open_stream(ProfileFile *profile, const Operand *operand)
{
    if (operand->file.bytes.data)
        stream_over(&profile->stream, operand->file.bytes);
    else if (!stream_open(&profile->stream, operand->path, &profile->error))
        return PROFILE_UNREADABLE;
    return PROFILE_STREAM;
}

/* Files of addresses are read whole. `file` stays empty unless the gzip data holds one. */
static bool unpack_recording(Bytes bytes, File *file, Error *error)
{
    CLEANUP(stream_close) Stream stream;
    stream_over(&stream, bytes);
    return !stream.is_gzip || !profile_format_of(stream_peek(&stream, STREAM_HEAD_SIZE)) ||
           stream_load(&stream, file, error);
}

static ProfileKind parse(ProfileFile *profile, const Operand *operand, Bytes bytes,
                         const ProfileFormat *format, const Target *hint)
{
    const ProfileFormat *found = profile_format_of(bytes);
    profile->format = found ? NULL : find_stream_format(operand, bytes);
    if (profile->format)
        return open_stream(profile, operand);
    CLEANUP(file_close) File unpacked = {0};
    if (!found && !unpack_recording(bytes, &unpacked, &profile->error))
        return PROFILE_UNREADABLE;
    if (unpacked.bytes.size) {
        bytes = unpacked.bytes;
        found = profile_format_of(bytes);
    }
    if (!found && !format) {
        fail_as_foreign(bytes, &profile->error);
        return PROFILE_FOREIGN;
    }
    /* To GNU gprof's -O, "bsd" means either of BSD's layouts. */
    bool is_any_bsd =
        format == profile_format_named("bsd-old") && found == profile_format_named("bsd44");
    if (found && format && format != found && !is_any_bsd) {
        error_set(&profile->error, "it is %s, but -O asks for %s; leave -O out", found->description,
                  format->description);
        return PROFILE_UNREADABLE;
    }
    found = found ? found : format;
    profile->description = found->description;
    return recording_read(found, bytes, hint, &profile->recording, &profile->error)
               ? PROFILE_RAW
               : PROFILE_UNREADABLE;
}

void profile_file_read(ProfileFile *profile, const Operand *operand, const ProfileFormat *format,
                       const Target *hint)
{
    CLEANUP(file_close) File file = {0};
    if (operand->pipe) {
        profile->kind = PROFILE_STREAM;
        profile->format = operand->pipe->format;
        profile->stream = operand->pipe->stream;
        operand->pipe->stream = (Stream){0};
        return;
    }
    profile->kind = PROFILE_UNREADABLE;
    if (!operand->file.bytes.data && !file_open(&file, operand->path, &profile->error))
        return;
    Bytes bytes = operand->file.bytes.data ? operand->file.bytes : file.bytes;
    profile->is_empty = !bytes.size;
    profile->kind = parse(profile, operand, bytes, format, hint);
    if (profile->kind == PROFILE_UNREADABLE || profile->kind == PROFILE_FOREIGN)
        error_prefix(&profile->error, "%s", operand->path);
    if (profile->kind == PROFILE_RAW)
        identify_recording(&profile->recording, operand->path);
}

void profile_file_free(ProfileFile *profile)
{
    recording_free(&profile->recording);
    stream_close(&profile->stream);
}
