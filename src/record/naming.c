#include "record/naming.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "base/text.h"
#include "formats/kept/names.h"
#include "formats/object/perf_map.h"
#include "formats/profile/profile_format.h"
#include "load/jit_maps.h"
#include "model/extents.h"
#include "record/system.h"

/* Its first byte is the lock of the folder, and the others those of the modules. It holds the name
 * of the job that last wrote. */
#define LOCK_FILE ".lock"

enum { MODULE_LOCKS = 1 << 16, MOST_ATTEMPTS = 3 };

/* A module, and the link addresses in it that need names. */
typedef struct {
    const char *path;
    Bytes build_id;
    Target target;
    bool is_program;
    PairMap addresses;
} Need;

/* The lines of a process's perf-PID.map that name recorded addresses. */
typedef struct {
    const char *path, *text;
} KeptMap;

typedef struct {
    StringSet file_names;
    ARRAY(Need) items; /* One for each of those. */
    ARRAY(KeptMap) maps;
} Needs;

static void needs_free(Needs *needs)
{
    FOR_EACH (need, &needs->items)
        pair_map_free(&need->addresses);
    ARRAY_FREE(&needs->items);
    ARRAY_FREE(&needs->maps);
    string_set_free(&needs->file_names);
}

static uint32_t need_for(Needs *needs, const Mapping *mapping, Target target)
{
    CLEANUP(arena_free) Arena scratch = {0};
    Arena *arena = &needs->file_names.arena;
    Bytes id = mapping->build_id;
    uint32_t index =
        string_set_add(&needs->file_names, names_file_name(&scratch, mapping->path, id));
    if (index == needs->items.count) {
        id.data = id.size ? (uint8_t *)arena_copy(arena, (const char *)id.data, id.size) : NULL;
        ARRAY_PUSH(
            &needs->items,
            (Need){.path = arena_string(arena, mapping->path), .build_id = id, .target = target});
    }
    needs->items.items[index].is_program |= mapping->is_program;
    return index;
}

/* A return address is named by the byte before it, which can be in another function. */
static void add_address(Needs *needs, const Recording *recording, const uint32_t *need_of,
                        uint64_t address, uint32_t mapping)
{
    if (mapping == ANY_MAPPING || need_of[mapping - 1] == NO_INDEX)
        return;
    PairMap *addresses = &needs->items.items[need_of[mapping - 1]].addresses;
    address -= recording->mappings.items[mapping - 1].anchor;
    if (!address || address == UINT64_MAX)
        return;
    pair_map_slot(addresses, address, 0);
    pair_map_slot(addresses, address - 1, 0);
}

static void add_recording(Needs *needs, const Recording *recording)
{
    AUTO_FREE uint32_t *need_of = allocate_indexes(recording->mappings.count);
    for (size_t i = 0; i < recording->mappings.count; i++)
        if (*recording->mappings.items[i].path == '/')
            need_of[i] = need_for(needs, &recording->mappings.items[i], recording->target);
    FOR_EACH (frame, &recording->frames)
        add_address(needs, recording, need_of, frame->address, frame->mapping);
    FOR_EACH (arc, &recording->arcs) {
        add_address(needs, recording, need_of, arc->from, arc->from_mapping);
        add_address(needs, recording, need_of, arc->to, arc->to_mapping);
    }
}

static bool has_anonymous_code(const Recording *recording)
{
    FOR_EACH (mapping, &recording->mappings)
        if (mapping_is_anonymous(mapping))
            return true;
    return false;
}

static void add_map(const Naming *naming, Needs *needs, const Recording *recording)
{
    CLEANUP(generated_code_free) GeneratedCode code = {0};
    if (!has_anonymous_code(recording) ||
        !jit_map_read_original(recording->process_id,
                               naming->is_attached ? 0 : recording->start_date, &code))
        return;
    AUTO_FREE bool *is_kept = allocate(code.functions.count, sizeof *is_kept);
    CLEANUP(output_free) Output text = {0};
    FOR_EACH (frame, &recording->frames) {
        for (uint64_t back = 0; back <= 1; back++) {
            uint32_t index = generated_code_at(&code, frame->address - back);
            if (index == NO_INDEX || is_kept[index])
                continue;
            is_kept[index] = true;
            perf_map_put(&code.functions.items[index], &text);
        }
    }
    Arena *arena = &needs->file_names.arena;
    ARRAY_PUSH(&needs->maps, (KeptMap){jit_map_kept_path(arena, naming->folder->path, recording),
                                       arena_string(arena, output_text(&text))});
}

static bool write_map(const KeptMap *map, Error *error)
{
    CLEANUP(output_free) Output out = {0};
    if (!output_to_file(&out, map->path, error))
        return false;
    put_text(&out, map->text);
    return output_finish(&out, error);
}

/* Not mapped, since its process may shorten it at any moment. */
static void read_whole(const char *path, Output *contents)
{
    enum { BLOCK = 1 << 16 };
    int file = open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0)
        return;
    for (ssize_t size; (size = read(file, output_room(contents, BLOCK), BLOCK)) > 0;)
        contents->length += (size_t)size;
    close(file);
}

/* A file that cannot be read now, as its process is writing it, is read at the next update. */
static void add_file(Naming *naming, Needs *needs, const char *path)
{
    CLEANUP(output_free) Output contents = {0};
    CLEANUP(recording_free) Recording recording = {0};
    Error error;
    read_whole(path, &contents);
    Bytes bytes = {(const uint8_t *)contents.buffer, contents.length};
    const ProfileFormat *format = profile_format_of(bytes);
    if (!format || !recording_read(format, bytes, &(Target){0}, &recording, &error))
        return;
    if (diagnostics_find(&recording.diagnostics, DIAG_INCOMPLETE_RECORDING))
        naming->met_incomplete_recording = true;
    add_recording(needs, &recording);
    add_map(naming, needs, &recording);
}

/* False on a file system without locks, such as Lustre as some sites mount it. */
static bool set_lock(const Naming *naming, off_t byte, short type)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(naming->lock, F_SETLKW, &lock) == 0;
}

static void remove_names(const char *names_folder)
{
    CLEANUP(arena_free) Arena scratch = {0};
    AUTO_ARRAY StringArray paths = {0};
    Error unlisted;
    folder_list(names_folder, &scratch, &paths, &unlisted);
    FOR_EACH (path, &paths)
        if (text_ends_with(*path, NAMES_SUFFIX) || text_ends_with(*path, PERF_MAP_SUFFIX))
            unlink(*path);
}

/* The first rank of a job that replaces another also removes that one's names. */
static bool begin(Naming *naming, const char *names_folder, Error *error)
{
    CLEANUP(arena_free) Arena scratch = {0};
    if (mkdir(names_folder, 0777) != 0 && errno != EEXIST)
        return FAIL(error, "cannot make %s: %s", names_folder, strerror(errno));
    const char *path = path_join(&scratch, names_folder, LOCK_FILE), *job = naming->folder->job;
    naming->lock = descriptor_set_aside(open(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0666));
    if (naming->lock < 0)
        return FAIL(error, "cannot write %s: %s", path, strerror(errno));
    naming->has_begun = true;
    set_lock(naming, 0, F_WRLCK);
    char last_job[16] = "";
    bool is_first = pread(naming->lock, last_job, sizeof last_job - 1, 0) >= 0 &&
                    !text_equal(last_job, job) && pwrite(naming->lock, job, strlen(job), 0) > 0;
    if (is_first && naming->folder->overwrites)
        remove_names(names_folder);
    set_lock(naming, 0, F_UNLCK);
    return true;
}

Workspace *naming_workspace(Naming *naming)
{
    naming->workspace.paths = &naming->paths;
    naming->workspace.diagnostics = &naming->unheard;
    return &naming->workspace;
}

static bool is_met(const Need *need, const NamesFacts *facts)
{
    FOR_EACH (address, &need->addresses.entries)
        if (!names_cover(facts, address->first))
            return false;
    return facts->has_all_symbols || !need->is_program;
}

static void add_region(CodeRanges *ranges, const Image *module, uint64_t address)
{
    Extent region = image_region_at(module, address);
    if (region.low < region.high)
        ARRAY_PUSH(ranges, (CodeRange){region.low, region.high});
}

static CodeRanges regions_of(const Image *module, const Need *need, const CodeRanges *earlier)
{
    CodeRanges ranges = {0};
    FOR_EACH (range, earlier)
        add_region(&ranges, module, range->low);
    FOR_EACH (address, &need->addresses.entries)
        add_region(&ranges, module, address->first);
    ARRAY_SORT_BY(&ranges, low);
    size_t kept = 0;
    FOR_EACH (range, &ranges)
        if (!kept || range->low >= ranges.items[kept - 1].high)
            ranges.items[kept++] = *range;
    ranges.count = kept;
    return ranges;
}

typedef enum { WAS_THERE, WRITTEN, UNWRITABLE } Outcome;

static Outcome write_names(Naming *naming, const Need *need, const char *path)
{
    CLEANUP(names_free) Names old;
    Error unread;
    bool has_old = names_read(&old, path, need->path, &unread);
    if (!has_old)
        names_free(&old);
    if (has_old && need->build_id.size && is_met(need, &old.facts))
        return WAS_THERE;
    const Image *module =
        workspace_open_build(naming_workspace(naming), need->path, need->build_id, &need->target);
    if (!module)
        return WAS_THERE;
    NamesFacts facts = {.has_all_symbols = need->is_program || old.facts.has_all_symbols};
    names_describe(module, &facts);
    bool is_same_build = has_old && facts.checksum == old.facts.checksum;
    if (is_same_build && is_met(need, &old.facts))
        return WAS_THERE;
    facts.is_contested =
        has_old && !naming->folder->overwrites && (old.facts.is_contested || !is_same_build);
    facts.ranges = regions_of(module, need, is_same_build ? &old.facts.ranges : &(CodeRanges){0});
    bool is_written = names_write(module, &facts, path, &naming->failure);
    ARRAY_FREE(&facts.ranges);
    return is_written ? WRITTEN : UNWRITABLE;
}

/* With no lock, another rank may replace the file at the same moment, so it is looked at again. */
static bool meet(Naming *naming, const Need *need, const char *path)
{
    const char *name = path_base(path);
    off_t byte = 1 + hash_bytes(name, strlen(name)) % MODULE_LOCKS;
    bool is_locked = set_lock(naming, byte, F_WRLCK);
    Outcome outcome = write_names(naming, need, path);
    for (int attempt = 1; !is_locked && outcome == WRITTEN && attempt < MOST_ATTEMPTS; attempt++) {
        usleep(100000);
        outcome = write_names(naming, need, path);
    }
    set_lock(naming, byte, F_UNLCK);
    return outcome != UNWRITABLE;
}

void naming_update(Naming *naming)
{
    CLEANUP(arena_free) Arena scratch = {0};
    CLEANUP(needs_free) Needs needs = {0};
    AUTO_ARRAY StringArray paths = {0};
    folder_list_own(naming->folder, &scratch, &paths);
    FOR_EACH (path, &paths)
        add_file(naming, &needs, *path);
    const char *names_folder = path_join(&scratch, naming->folder->path, NAMES_FOLDER);
    naming->has_failed =
        needs.items.count && !naming->has_begun && !begin(naming, names_folder, &naming->failure);
    for (size_t i = 0; naming->has_begun && i < needs.items.count; i++) {
        const Need *need = &needs.items.items[i];
        const char *path = path_join(&scratch, names_folder, needs.file_names.strings.items[i]);
        if ((need->is_program || need->addresses.entries.count) && !meet(naming, need, path))
            naming->has_failed = true;
    }
    FOR_EACH (map, &needs.maps)
        if (naming->has_begun && !write_map(map, &naming->failure))
            naming->has_failed = true;
}

/* Most functions show early in a run. Later updates take a hundredth of one CPU at most. */
double naming_interval(double age, double cost_of_update)
{
    const double shortest = 0.1, longest = 60, share_of_cpu = 0.01;
    return fmin(fmax(age, shortest), fmax(longest, cost_of_update / share_of_cpu));
}

void naming_diagnose(const Naming *naming, Diagnostics *diagnostics)
{
    /* The recorder has then said that the disk is full. */
    if (naming->has_failed && !naming->met_incomplete_recording)
        diagnose(diagnostics, DIAG_NAMES_NOT_KEPT,
                 "%s; the recording is whole, but reports will need the program and its libraries",
                 naming->failure.message);
}

void naming_free(Naming *naming)
{
    if (naming->has_begun)
        close(naming->lock);
    workspace_free(&naming->workspace);
    diagnostics_free(&naming->unheard);
}
