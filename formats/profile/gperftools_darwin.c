#include "formats/profile/gperftools_darwin.h"

#include "base/numbers.h"
#include "base/search.h"
#include "base/sort.h"
#include "base/text.h"

static int compare_starts(const void *a, const void *b, UNUSED const void *context)
{
    return COMPARE(((const Mapping *)a)->start, ((const Mapping *)b)->start);
}

/* Every process has libSystem. */
bool gperftools_is_from_darwin(const Recording *recording)
{
    FOR_EACH (mapping, &recording->mappings)
        if (text_ends_with(mapping->path, ".dylib"))
            return true;
    return false;
}

/* Whether an image's segments, in order of address, begin with the __PAGEZERO of a program. That
 * has offset 0 like __TEXT after it, but so has a __DATA of zeros after a library's __TEXT. What
 * tells them apart is that __TEXT's size is the next offset in the file. */
static bool starts_with_page_zero(const Mapping *segments, size_t count)
{
    if (count < 2 || segments[0].anchor || segments[1].anchor ||
        segments[0].end != segments[1].start || text_ends_with(segments->path, ".dylib"))
        return false;
    for (size_t i = 2; i < count; i++)
        if (segments[i].anchor)
            return segments[i].anchor == segments[1].end - segments[1].start ||
                   segments[i].anchor != segments[0].end - segments[0].start;
    return true;
}

/* It is placed by address, because a system library's offset is one in the shared cache. */
static Mapping text_segment(Mapping *segments, size_t count)
{
    sort_items(segments, count, sizeof *segments, compare_starts, NULL);
    bool is_program = starts_with_page_zero(segments, count);
    Mapping text = segments[is_program];
    text.placement = PLACED_BY_BASE;
    text.anchor = text.start;
    text.is_program = is_program;
    text.may_lack_file =
        text_starts_with(text.path, "/usr/lib/") || text_starts_with(text.path, "/System/");
    return text;
}

/* An image's segments are listed together, last first, and all as code. */
static void keep_text_segments(Recording *recording)
{
    Mapping *mappings = recording->mappings.items;
    size_t kept = 0, count = recording->mappings.count;
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first; end < count && text_equal(mappings[end].path, mappings[first].path);)
            end++;
        Mapping text = text_segment(mappings + first, end - first);
        mappings[kept++] = text;
    }
    recording->mappings.count = kept;
    ARRAY_SORT(&recording->mappings, compare_starts, NULL);
}

static const Mapping *mapping_at(const Recording *recording, uint64_t address)
{
    const Mapping *mappings = recording->mappings.items;
    size_t begun = COUNT_LEADING(i, recording->mappings.count, mappings[i].start <= address);
    return begun && address < mappings[begun - 1].end ? &mappings[begun - 1] : NULL;
}

/* The library of _sigtramp, whose other functions are leaves such as memmove. */
static bool is_in_trampoline(const Recording *recording, uint64_t address)
{
    const Mapping *mapping = mapping_at(recording, address);
    return mapping && text_equal(path_base(mapping->path), "libsystem_platform.dylib");
}

/* backtrace() starts in the signal handler. Where that joins the program's stack it finds the
 * trampoline, or whatever was in the link register or on the stack. At the other end is `start`
 * in dyld, which is never listed, and sometimes junk. */
static void mend_stack(Recording *recording, uint32_t leaf)
{
    Frame *frames = recording->frames.items;
    uint32_t second = frames[leaf].caller;
    if (second != NO_INDEX && is_in_trampoline(recording, frames[second].address))
        frames[leaf].caller = frames[second].caller;
    second = frames[leaf].caller;
    if (second != NO_INDEX) {
        /* After the trampoline may come the true caller. */
        bool follows_trampoline = second != leaf + 1;
        frames[second].is_doubtful = !follows_trampoline;
        if (!mapping_at(recording, frames[second].address) ||
            frames[second].address == frames[leaf].address)
            frames[leaf].caller = frames[second].caller;
    }
    uint32_t root = leaf;
    for (uint32_t at = frames[leaf].caller; at != NO_INDEX; at = frames[at].caller)
        if (mapping_at(recording, frames[at].address))
            root = at;
    frames[root].caller = NO_INDEX;
}

void gperftools_mend_darwin(Recording *recording)
{
    recording->target.system = SYSTEM_DARWIN;
    recording->unmapped_cause =
        "they are in dyld, which is never listed, or in a library that was closed";
    keep_text_segments(recording);
    FOR_EACH (trace, &recording->traces)
        mend_stack(recording, trace->leaf);
}
