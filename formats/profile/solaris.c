/* The versioned gmon.out of Solaris and illumos: a series of objects that hold raw samples, a call
 * graph or a list of modules. Every number has 64 bits, whatever the program's width. */
#include <inttypes.h>

#include "base/search.h"
#include "formats/profile/reader.h"

#define MAGIC UINT32_C(0x50524f46)
#define FILLER UINT32_MAX

enum { VERSION = 1, HEADER_SIZE = 16, NODE_SIZE = 48, MODULE_SIZE = 32, PATH_LIMIT = 4096 };
enum { SAMPLES = 1, CALL_GRAPH, MODULES };

typedef struct {
    Recording *recording;
    IndexArray loaded; /* The mappings that no later one has replaced, by address. */
    PairMap traces;    /* By address and mapping. */
} Reader;

static void reader_free(Reader *reader)
{
    ARRAY_FREE(&reader->loaded);
    pair_map_free(&reader->traces);
}

static const Mapping *loaded_mapping(const Reader *reader, size_t position)
{
    return &reader->recording->mappings.items[reader->loaded.items[position]];
}

/* The position of the first loaded mapping that ends after `address`. */
static size_t first_ending_after(const Reader *reader, uint64_t address)
{
    return COUNT_LEADING(i, reader->loaded.count, loaded_mapping(reader, i)->end <= address);
}

static uint32_t mapping_at(const Reader *reader, uint64_t address)
{
    size_t at = first_ending_after(reader, address);
    if (at >= reader->loaded.count || loaded_mapping(reader, at)->start > address)
        return ANY_MAPPING;
    return reader->loaded.items[at] + 1;
}

/* Puts the module in the place of those that it overlaps. */
static bool load_module(Reader *reader, Mapping module, Error *error)
{
    size_t first = first_ending_after(reader, module.start), last = first;
    while (last < reader->loaded.count && loaded_mapping(reader, last)->start < module.end)
        last++;
    if (last > first) {
        const Mapping *old = loaded_mapping(reader, first);
        if (old->start == module.start && old->end == module.end && !strcmp(old->path, module.path))
            return true;
    }
    if (!add_mapping(reader->recording, module, error))
        return false;
    ARRAY_RESERVE(&reader->loaded, 1);
    uint32_t *items = reader->loaded.items;
    memmove(items + first + 1, items + last, (reader->loaded.count - last) * sizeof *items);
    items[first] = (uint32_t)reader->recording->mappings.count - 1;
    reader->loaded.count = reader->loaded.count + 1 - (last - first);
    return true;
}

static bool read_modules(Reader *reader, Cursor *object, Error *error)
{
    size_t room = object->bytes.size / MODULE_SIZE;
    for (uint64_t next = cursor_u64(object); next; room--) {
        cursor_seek(object, next);
        next = cursor_u64(object);
        Mapping module = {.path = bytes_string_at(object->bytes, cursor_u64(object)),
                          .placement = PLACED_BY_BASE};
        module.start = module.anchor = cursor_u64(object);
        module.end = cursor_u64(object);
        if (!room || !module.path || strnlen(module.path, PATH_LIMIT) == PATH_LIMIT ||
            module.end <= module.start)
            return FAIL_DAMAGED(error, object->origin, "the list of modules is broken");
        if (!load_module(reader, module, error))
            return false;
    }
    return true;
}

static void read_samples(Reader *reader, Cursor *object)
{
    Recording *recording = reader->recording;
    uint64_t offset = cursor_u64(object), count = cursor_u64(object);
    cursor_seek(object, offset);
    if (!cursor_expect(object, count, 8))
        return;
    recording->histogram_records++;
    for (; count; count--) {
        Frame frame = {.address = cursor_u64(object), .caller = NO_INDEX};
        if (!frame.address) /* An unused part of the buffer. */
            continue;
        frame.mapping = mapping_at(reader, frame.address);
        uint32_t *trace = pair_map_slot(&reader->traces, frame.address, frame.mapping);
        if (*trace == NO_INDEX) {
            *trace = (uint32_t)recording->traces.count;
            ARRAY_PUSH(&recording->traces, (Trace){.leaf = *trace});
            ARRAY_PUSH(&recording->frames, frame);
        }
        recording->traces.items[*trace].ticks++;
    }
}

/* A list of callees, each of which is the first of a list of its callers. */
static bool read_call_graph(Reader *reader, Cursor *object, Error *error)
{
    size_t room = object->bytes.size / NODE_SIZE;
    for (uint64_t callee = cursor_u64(object); callee;) {
        uint64_t node = callee;
        cursor_seek(object, node);
        callee = cursor_u64(object);
        cursor_skip(object, 16);
        Arc arc = {.to = cursor_u64(object)};
        arc.to_mapping = mapping_at(reader, arc.to);
        for (; node; room--) {
            cursor_seek(object, node);
            cursor_skip(object, 8);
            node = cursor_u64(object);
            arc.from = cursor_u64(object);
            arc.from_mapping = mapping_at(reader, arc.from);
            cursor_skip(object, 8);
            arc.count = cursor_u64(object);
            if (!room || object->failed)
                return FAIL_DAMAGED(error, object->origin, "the call graph's links are broken");
            ARRAY_PUSH(&reader->recording->arcs, arc);
            reader->recording->arc_records++;
        }
    }
    return true;
}

static bool read_object(Reader *reader, Cursor *object, Error *error)
{
    uint32_t type = cursor_u32(object), version = cursor_u32(object);
    cursor_skip(object, 8);
    if (type == FILLER)
        return true;
    if (type < SAMPLES || type > MODULES || version > VERSION)
        return FAIL_DAMAGED(error, object->origin,
                            "no object has the type %" PRIu32 " and version %" PRIu32, type,
                            version);
    if (type == SAMPLES)
        read_samples(reader, object);
    else if (!(type == MODULES ? read_modules : read_call_graph)(reader, object, error))
        return false;
    return !object->failed ||
           FAIL_DAMAGED(error, object->origin, "an object's contents overrun it");
}

static bool read_objects(Cursor *cursor, Recording *recording, Error *error)
{
    CLEANUP(reader_free) Reader reader = {.recording = recording};
    while (cursor_left(cursor)) {
        Cursor header = *cursor;
        cursor_skip(&header, 8);
        uint64_t size = cursor_u64(&header);
        if (header.failed || size > cursor_left(cursor))
            return accept_truncation(recording, cursor->offset, "an object", error);
        if (size < HEADER_SIZE)
            return FAIL_DAMAGED(error, cursor->offset, "an object is smaller than its header");
        Cursor object = cursor_take(cursor, size);
        if (!read_object(&reader, &object, error))
            return false;
    }
    return true;
}

static bool solaris_read(Bytes bytes, const Target *hint, Recording *recording, Error *error)
{
    (void)hint;
    Cursor cursor = cursor_over(bytes, false, 8);
    match_magic(&cursor, MAGIC);
    recording->version = cursor_u16(&cursor);
    cursor_skip(&cursor, 2);
    uint64_t first = cursor_u64(&cursor);
    cursor_seek(&cursor, first);
    if (!cursor_check(&cursor, "its header", error))
        return false;
    if (recording->version != VERSION)
        return FAIL(error, "its version, at offset 4, is %" PRIu32 "; only 1 is known",
                    recording->version);
    if (first < HEADER_SIZE)
        return FAIL_DAMAGED(error, 8, "the header's size is too small");
    recording->target = (Target){.big_endian = cursor.big_endian, .system = SYSTEM_SOLARIS};
    recording->counts_calls = true;
    recording->rate = assume_usual_rate(recording);
    if (!read_objects(&cursor, recording, error))
        return false;
    mark_program_by_name(recording);
    return true;
}

static bool solaris_recognise(Bytes bytes)
{
    /* The magic number spells PROF, as text may; no version is printable. */
    Cursor cursor = cursor_over(bytes, false, 8);
    return match_magic(&cursor, MAGIC) && cursor_u16(&cursor) <= UINT8_MAX && !cursor.failed;
}

const ProfileFormat solaris_format = {"solaris", "a Solaris gmon.out profile", solaris_recognise,
                                      solaris_read};

static bool linker_profile_recognise(Bytes bytes)
{
    Cursor cursor = cursor_over(bytes, false, 0);
    return match_magic(&cursor, UINT32_MAX) && (match_magic(&cursor, 1) || match_magic(&cursor, 2));
}

/* Its header holds a mutex, whose size is not documented. */
static bool linker_profile_decline(Bytes bytes, const Target *hint, Recording *recording,
                                   Error *error)
{
    (void)bytes, (void)hint, (void)recording;
    return FAIL(error, "this format cannot be read; use the gprof of Solaris, or build the program "
                       "with -pg and read its gmon.out");
}

const ProfileFormat solaris_ld_profile_format = {"solaris-ld-profile",
                                                 "a Solaris LD_PROFILE profile",
                                                 linker_profile_recognise, linker_profile_decline};
