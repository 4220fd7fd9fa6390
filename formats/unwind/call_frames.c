/* Lists the entries. frame_rule.c runs their instructions. */
#include "formats/unwind/call_frames.h"

#include "base/numbers.h"
#include "base/sort.h"
#include "formats/debug/inflate.h"
#include "formats/object/eh_frame.h"

static bool read_augmentation(Cursor data, const char *letters, CommonEntry *common)
{
    for (; *letters; letters++) {
        if (*letters == 'R')
            common->address_encoding = cursor_u8(&data);
        else if (*letters == 'P')
            eh_frame_number(&data, cursor_u8(&data));
        else if (*letters == 'L')
            cursor_u8(&data);
        else if (*letters == 'S')
            common->is_signal_frame = true;
    }
    return !data.failed;
}

static bool read_common(Cursor entry, CommonEntry *common)
{
    enum { FIRST_WITH_SIZES = 4 };
    uint8_t version = cursor_u8(&entry);
    const char *letters = cursor_string(&entry);
    if (version >= FIRST_WITH_SIZES)
        cursor_skip(&entry, 2);
    *common = (CommonEntry){.has_augmentation = *letters == 'z'};
    common->code_unit = cursor_uleb128(&entry);
    common->data_unit = (uint64_t)cursor_sleb128(&entry);
    common->return_register = version == 1 ? cursor_u8(&entry) : cursor_uleb128(&entry);
    if (common->has_augmentation
            ? !read_augmentation(cursor_take(&entry, cursor_uleb128(&entry)), letters, common)
            : *letters)
        return false;
    common->instructions = cursor_take(&entry, cursor_left(&entry));
    return !entry.failed && common->return_register < FRAME_REGISTERS;
}

static void add_function(CallFrames *frames, Cursor entry, uint32_t index)
{
    const CommonEntry *common = &frames->commons.items[index];
    FunctionEntry function = {.common = index};
    function.start = eh_frame_pointer(&entry, common->address_encoding);
    function.size = eh_frame_number(&entry, common->address_encoding);
    if (common->has_augmentation)
        cursor_skip(&entry, cursor_uleb128(&entry));
    function.instructions = cursor_bytes(&entry, cursor_left(&entry));
    /* Linkers move the entries of discarded code to 0. */
    if (!entry.failed && function.size && function.start)
        ARRAY_PUSH(&frames->functions, function);
}

/* The two sections differ in how an entry marks itself as common, or refers to one that is. */
static void read_section(CallFrames *frames, const Image *image, const char *name, bool is_loaded)
{
    const Section *section = image_section_named(image, name);
    Bytes bytes;
    Error ignored;
    if (!section || !section_contents(section, &frames->arena, &bytes, &ignored))
        return;
    CLEANUP(pair_map_free) PairMap common_at = {0};
    Cursor cursor = cursor_over(bytes, image->target.big_endian, image->target.word_size);
    cursor.origin = is_loaded ? section->address : 0;
    for (uint32_t size; (size = cursor_u32(&cursor));) {
        Cursor entry = cursor_take(&cursor, size);
        uint32_t link = cursor_u32(&entry);
        uint64_t start = entry.origin - sizeof size;
        CommonEntry common;
        if (link != (is_loaded ? 0 : UINT32_MAX)) {
            uint32_t index = pair_map_get(&common_at, is_loaded ? entry.origin - link : link, 0);
            if (index != NO_INDEX)
                add_function(frames, entry, index);
        } else if (read_common(entry, &common)) {
            *pair_map_slot(&common_at, start, 0) = (uint32_t)frames->commons.count;
            ARRAY_PUSH(&frames->commons, common);
        }
    }
}

CallFrames call_frames_read(const Image *image)
{
    CallFrames frames = {0};
    read_section(&frames, image, ".debug_frame", false);
    read_section(&frames, image, ".eh_frame", true);
    ARRAY_SORT_BY(&frames.functions, start);
    return frames;
}

void call_frames_free(CallFrames *frames)
{
    ARRAY_FREE(&frames->commons);
    ARRAY_FREE(&frames->functions);
    arena_free(&frames->arena);
}
