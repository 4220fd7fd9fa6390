/* Content tells a process wherever its file is copied to, but two short runs can leave the same
 * content. Those are told by the very file. */
#include "load/identity.h"

#include <sys/stat.h>

#include "base/text.h"
#include "model/builder.h"

enum { ENOUGH_PLACES = 8 };

static uint64_t add_file(uint64_t identity, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
#ifdef __APPLE__
    struct timespec changed = status.st_mtimespec;
#else
    struct timespec changed = status.st_mtim;
#endif
    identity = identity_add(identity_add(identity, status.st_ino), (uint64_t)status.st_size);
    return identity_add(identity_add(identity, (uint64_t)changed.tv_sec),
                        (uint64_t)changed.tv_nsec);
}

uint64_t identify_file(const char *path)
{
    return add_file(0, path);
}

void identify_recording(Recording *recording, const char *path)
{
    if (recording->identity)
        return;
    uint64_t identity = identity_add_text(recording->process_id, recording->host);
    size_t places = recording->traces.count;
    FOR_EACH (histogram, &recording->histograms) {
        places += histogram->bins.count;
        FOR_EACH (bin, &histogram->bins)
            identity = identity_add(identity, bin->count << 32 ^ bin->index);
    }
    FOR_EACH (trace, &recording->traces)
        identity = identity_add(identity,
                                trace->ticks << 48 ^ recording->frames.items[trace->leaf].address);
    identity = identity_add(identity, recording->arcs.count);
    if (!recording->process_id)
        identity = places >= ENOUGH_PLACES ? identity_add_text(identity, path_base(path))
                                           : add_file(identity, path);
    recording->identity = identity;
}

uint64_t identify_content(Bytes head)
{
    uint64_t content = 0;
    for (size_t i = 0; i < head.size; i++)
        content = identity_add(content, head.data[i]);
    return content;
}

uint64_t identify_process(uint64_t content, uint32_t id)
{
    return identity_add(content, id);
}

void identify_processes(Profile *profile, const char *path, uint64_t content)
{
    uint64_t file = add_file(content, path), position = 0;
    CLEANUP(pair_map_free) PairMap seen = {0};
    FOR_EACH (process, &profile->processes) {
        process->file = process->file ? process->file : profile_text(profile, path);
        uint64_t own = process->id ? identify_process(content, process->id) : file;
        bool is_first = process->id && (*pair_map_slot(&seen, process->id, 0))++ == NO_INDEX;
        if (!process->identity)
            process->identity = is_first ? own : identity_add(own, position);
        position++;
    }
}
