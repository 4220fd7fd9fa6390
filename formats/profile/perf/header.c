#include "formats/profile/perf/header.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/profile/perf/naming.h"

enum { MAGIC_SIZE = 8, PIPE_HEADER_SIZE = 16, SECTION_SIZE = 16, LARGEST_SECTION = 64 << 20 };
enum {
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST,
    FEATURE_ARCH = 6,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_FOLDER = 24,
};

typedef struct {
    uint64_t offset, size;
} FileSection;

bool perf_header_recognise(Bytes head)
{
    return bytes_start_with(head, "PERFILE2", MAGIC_SIZE) ||
           bytes_start_with(head, "2ELIFREP", MAGIC_SIZE);
}

static Cursor cursor_for(const PerfHeader *header, Bytes bytes)
{
    return cursor_over(bytes, header->target.big_endian, 8);
}

static FileSection read_section(Cursor *cursor)
{
    uint64_t offset = cursor_u64(cursor);
    return (FileSection){offset, cursor_u64(cursor)};
}

static Cursor take_section(Cursor file, FileSection section)
{
    cursor_seek(&file, section.offset);
    return cursor_take(&file, section.size);
}

static bool has_feature(const PerfHeader *header, unsigned feature)
{
    return header->features[feature / 64] >> feature % 64 & 1;
}

/* The bits are in the writer's words, whose size only shows in that every file names its host. */
static void read_feature_bits(PerfHeader *header, Cursor *cursor)
{
    for (size_t i = 0; i < LENGTH_OF(header->features); i++)
        header->features[i] = cursor_u64(cursor);
    if (cursor->big_endian && !has_feature(header, FEATURE_HOST))
        for (size_t i = 0; i < LENGTH_OF(header->features); i++)
            header->features[i] = header->features[i] << 32 | header->features[i] >> 32;
}

static bool read_events(PerfHeader *header, Cursor front, FileSection table, uint64_t entry_size,
                        Error *error)
{
    Cursor entries = take_section(front, table);
    uint64_t id_room = front.bytes.size;
    do {
        Cursor attributes = cursor_take(&entries, entry_size - SECTION_SIZE);
        FileSection ids = read_section(&entries);
        attributes.failed |= entries.failed || ids.size > id_room;
        id_room -= ids.size;
        if (!perf_events_add(&header->events, attributes, take_section(front, ids), error))
            return false;
    } while (cursor_left(&entries));
    return true;
}

bool perf_header_read(PerfHeader *header, Stream *stream, Error *error)
{
    enum { FILE_HEADER_SIZE = 104 };
    Bytes head = stream_peek(stream, FILE_HEADER_SIZE);
    header->target = (Target){.big_endian = bytes_start_with(head, "2", 1), .system = SYSTEM_LINUX};
    header->data_end = UINT64_MAX;
    Cursor cursor = cursor_for(header, head);
    cursor_skip(&cursor, MAGIC_SIZE);
    header->is_piped = cursor_u64(&cursor) == PIPE_HEADER_SIZE;
    if (header->is_piped)
        return stream_skip(stream, PIPE_HEADER_SIZE);
    uint64_t entry_size = cursor_u64(&cursor);
    FileSection events = read_section(&cursor), data = read_section(&cursor);
    cursor_skip(&cursor, SECTION_SIZE);
    read_feature_bits(header, &cursor);
    if (!cursor_check(&cursor, "the header", error))
        return false;
    if (data.offset > LARGEST_SECTION)
        return FAIL(error, "its header has over %d MiB, which is the limit; it must be damaged",
                    LARGEST_SECTION >> 20);
    if (data.size) /* perf fills it in as it ends. */
        header->data_end = saturating_add(data.offset, data.size);
    cursor = cursor_for(header, stream_take(stream, (size_t)data.offset));
    if (cursor.bytes.size < data.offset)
        return FAIL(error, "cut short at offset %zu, in the list of events", cursor.bytes.size);
    return read_events(header, cursor, events, entry_size, error);
}

static const char *read_text(Cursor *cursor, Arena *arena)
{
    Cursor text = cursor_take(cursor, cursor_u32(cursor));
    return arena_string(arena, cursor_string(&text));
}

/* Before Linux 5.10 an id that is shorter than 20 bytes was filled up with zeros. */
static void read_build_id(PerfHeader *header, const PerfRecord *record)
{
    enum { ID_ROOM = 24, LONGEST_ID = 20, GIVES_SIZE = 1 << 15 };
    Cursor body = record->body;
    cursor_skip(&body, 4);
    Bytes id = cursor_bytes(&body, ID_ROOM);
    const char *path = cursor_string(&body);
    unsigned mode = record->flags & PERF_MODE_MASK;
    if (body.failed || !id.data || mode >= PERF_MODE_OTHER)
        return;
    id.size = record->flags & GIVES_SIZE ? SMALLER(id.data[LONGEST_ID], LONGEST_ID) : LONGEST_ID;
    while (!(record->flags & GIVES_SIZE) && id.size && !memcmp(id.data + id.size - 4, "\0\0\0", 4))
        id.size -= 4;
    id.data = (const uint8_t *)arena_copy(&header->arena, (const char *)id.data, id.size);
    if (mode == PERF_MODE_KERNEL && text_starts_with(path_base(path), "vmlinu"))
        path = PERF_KERNEL;
    if (string_set_add(&header->paths, path) == header->build_ids.count)
        ARRAY_PUSH(&header->build_ids, id);
}

static void read_build_ids(PerfHeader *header, Cursor *cursor)
{
    while (cursor_left(cursor)) {
        Bytes rest = {cursor->bytes.data + cursor->offset, cursor_left(cursor)};
        PerfRecord record = perf_record_at(rest, cursor->big_endian, 0);
        if (record.body.failed)
            return;
        read_build_id(header, &record);
        cursor_skip(cursor, record.size);
    }
}

static void read_event_names(PerfHeader *header, Cursor *cursor)
{
    PerfEvents *events = &header->events;
    uint32_t count = cursor_u32(cursor), attributes_size = cursor_u32(cursor);
    for (uint32_t i = 0; i < count && count == events->list.count; i++) {
        cursor_skip(cursor, attributes_size);
        uint32_t id_count = cursor_u32(cursor);
        const char *name = read_text(cursor, &header->arena);
        cursor_skip(cursor, 8 * (uint64_t)id_count);
        if (*name)
            events->list.items[i].name = name;
    }
}

static Machine machine_named(const char *name)
{
    if (text_equal(name, "x86_64") || (*name == 'i' && text_ends_with(name, "86")))
        return MACHINE_X86;
    return text_starts_with(name, "aarch64") ? MACHINE_AARCH64 : MACHINE_OTHER;
}

static void read_feature(PerfHeader *header, uint64_t feature, Cursor cursor)
{
    if (feature == FEATURE_BUILD_IDS)
        read_build_ids(header, &cursor);
    else if (feature == FEATURE_HOST)
        header->host = read_text(&cursor, &header->arena);
    else if (feature == FEATURE_ARCH)
        header->target.machine = machine_named(read_text(&cursor, &header->arena));
    else if (feature == FEATURE_EVENT_NAMES)
        read_event_names(header, &cursor);
}

bool perf_header_read_features(PerfHeader *header, Stream *stream)
{
    FileSection sections[64 * LENGTH_OF(header->features)] = {0};
    for (unsigned feature = 0; feature < LENGTH_OF(sections); feature++) {
        if (!has_feature(header, feature))
            continue;
        Cursor entry = cursor_for(header, stream_take(stream, SECTION_SIZE));
        sections[feature] = read_section(&entry);
        if (entry.failed)
            return false;
    }
    for (unsigned feature = 0; feature < LENGTH_OF(sections); feature++) {
        FileSection section = sections[feature];
        if (section.offset < stream->offset || section.size > LARGEST_SECTION)
            continue;
        if (!stream_skip(stream, section.offset - stream->offset))
            return false;
        Bytes bytes = stream_take(stream, (size_t)section.size);
        read_feature(header, feature, cursor_for(header, bytes));
        if (bytes.size < section.size)
            return false;
    }
    return true;
}

static void update_event(PerfHeader *header, Cursor body)
{
    enum { UPDATE_NAME = 2 };
    bool is_name = cursor_u64(&body) == UPDATE_NAME;
    uint32_t event = perf_event_with_id(&header->events, cursor_u64(&body));
    const char *name = cursor_string(&body);
    if (is_name && event < header->events.list.count && *name)
        header->events.list.items[event].name = arena_string(&header->arena, name);
}

bool perf_header_take(PerfHeader *header, const PerfRecord *record, Error *error)
{
    Cursor body = record->body;
    if (record->type == PERF_ATTRIBUTES) {
        Cursor start = body;
        cursor_skip(&start, 4);
        Cursor attributes = cursor_take(&body, cursor_u32(&start));
        return perf_events_add(&header->events, attributes, body, error);
    }
    if (record->type == PERF_FEATURE) {
        uint64_t feature = cursor_u64(&body);
        read_feature(header, feature, body);
    } else if (record->type == PERF_BUILD_ID) {
        read_build_id(header, record);
    } else if (record->type == PERF_EVENT_UPDATE) {
        update_event(header, body);
    }
    return true;
}

bool perf_header_is_of_folder(const PerfHeader *header)
{
    return has_feature(header, FEATURE_FOLDER);
}

Bytes perf_header_build_id(const PerfHeader *header, const char *path)
{
    uint32_t index = string_set_find(&header->paths, path);
    return index == NO_INDEX ? (Bytes){0} : header->build_ids.items[index];
}

void perf_header_free(PerfHeader *header)
{
    perf_events_free(&header->events);
    string_set_free(&header->paths);
    ARRAY_FREE(&header->build_ids);
    arena_free(&header->arena);
}
