#include "model/module_finder.h"

/* Neighbouring segments can share a page of the file, so the one with code is preferred. */
static const Segment *mapped_segment(const Mapping *mapping, const Image *image)
{
    const Segment *found = NULL;
    FOR_EACH (segment, &image->segments) {
        if (segment->file_offset + segment->file_size <= mapping->anchor ||
            segment->file_offset >= mapping->anchor + (mapping->end - mapping->start))
            continue;
        FOR_EACH (section, &image->sections)
            if (section->is_code && section->address - segment->address < segment->size)
                return segment;
        found = found ? found : segment;
    }
    return found;
}

uint64_t mapping_offset(const Mapping *mapping, const Image *image)
{
    if (mapping->placement == PLACED_BY_SLIDE)
        return mapping->anchor;
    if (mapping->placement == PLACED_BY_BASE)
        return mapping->anchor - image_base(image);
    const Segment *segment = mapped_segment(mapping, image);
    uint64_t file_start = mapping->start - mapping->anchor;
    return segment ? file_start + segment->file_offset - segment->address : file_start;
}
