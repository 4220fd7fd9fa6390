#include "analysis/checks/forks.h"

#include "base/numbers.h"
#include "base/text.h"

/* The length of the name without the process id that GMON_OUT_PREFIX adds, or 0 if it has none. */
static size_t prefix_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    uint64_t id;
    return dot && parse_unsigned(dot + 1, 10, &id) ? (size_t)(dot + 1 - name) : 0;
}

static uint64_t count_in(const Parent *parent, uint64_t from, uint64_t to)
{
    uint32_t index = pair_map_get(&parent->indexes, from, to);
    return index == NO_INDEX ? 0 : parent->counts.items[index];
}

static void keep_count(Parent *parent, uint64_t from, uint64_t to, uint64_t count)
{
    *pair_map_slot(&parent->indexes, from, to) = (uint32_t)parent->counts.count;
    ARRAY_PUSH(&parent->counts, count);
}

/* A child has no sample that its parent lacks, and unlike a second run it went another way. */
static bool is_child(const Parent *parent, const Recording *recording, const char *name)
{
    if (!parent->name || strncmp(parent->name, name, prefix_length(name)) != 0)
        return false;
    FOR_EACH (bin, &recording->histograms.items->bins)
        if (bin->count > count_in(parent, bin->index, OUTSIDE_CALLER))
            return false;
    FOR_EACH (arc, &recording->arcs)
        if (arc->count != count_in(parent, arc->from, arc->to))
            return true;
    return recording->arcs.count + recording->histograms.items->bins.count != parent->counts.count;
}

static void become_parent(Parent *parent, const Recording *recording, const char *name)
{
    parent_free(parent);
    parent->name = name;
    FOR_EACH (bin, &recording->histograms.items->bins)
        keep_count(parent, bin->index, OUTSIDE_CALLER, bin->count);
    FOR_EACH (arc, &recording->arcs)
        keep_count(parent, arc->from, arc->to, arc->count);
}

void remove_inherited_counts(Parent *parent, Recording *recording, const Image *program,
                             const char *name, Diagnostics *diagnostics)
{
    if (recording->has_exact_counts || recording->histograms.count != 1 || !prefix_length(name) ||
        !(image_imports(program, "fork") || image_imports(program, "daemon")))
        return;
    if (!is_child(parent, recording, name)) {
        become_parent(parent, recording, name);
        return;
    }
    recording->histograms.items->bins.count = 0;
    size_t kept = 0;
    FOR_EACH (arc, &recording->arcs) {
        arc->count -= SMALLER(arc->count, count_in(parent, arc->from, arc->to));
        if (arc->count)
            recording->arcs.items[kept++] = *arc;
    }
    recording->arcs.count = kept;
    diagnose(diagnostics, DIAG_FORKED_CHILD,
             "the process that wrote %s seems to have forked. A child's profile repeats its "
             "parent's work, which is counted once, and has no time of its own, so times and "
             "counts are lower bounds; 'anyprof record' follows children",
             parent->name);
}

void parent_free(Parent *parent)
{
    pair_map_free(&parent->indexes);
    ARRAY_FREE(&parent->counts);
}
