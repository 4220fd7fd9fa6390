/* Adds a call tree that has been read whole to the profile. */
#include <math.h>

#include "base/numbers.h"
#include "base/search.h"
#include "base/sort.h"
#include "base/text.h"
#include "formats/named/apple/call_tree.h"

typedef struct {
    CallTree *tree;
    Profile *profile;
    ARRAY(Binary) unlisted; /* Known only by the name in a frame. The first is for all the rest. */
    PairMap unlisted_named;
    uint32_t clocks[STATE_COUNT];
    uint32_t *tracks; /* By thread. */
    Sample *samples;  /* By node. One without weight has only its stack. */
    uint64_t steps_per_slice;
    double slice_length; /* In milliseconds. */
} Adding;

static void adding_free(Adding *adding)
{
    ARRAY_FREE(&adding->unlisted);
    pair_map_free(&adding->unlisted_named);
    free(adding->tracks);
    free(adding->samples);
}

static bool is_named_as_program(const CallTree *tree, const char *path)
{
    const char *program = tree->program_path ? tree->program_path : tree->process.command;
    return program && text_equal(path_base(path), path_base(program));
}

/* Paths are censored in more than one way, so only their ends can be compared. */
static Binary *mark_program(CallTree *tree)
{
    FOR_EACH (image, &tree->images) {
        image->is_program = tree->load_address ? image->start == tree->load_address
                                               : is_named_as_program(tree, image->path);
        if (image->is_program)
            return image;
    }
    return NULL;
}

static Binary *image_at(const CallTree *tree, const TreeFrame *printed)
{
    uint64_t address = printed->frame.address;
    size_t begun = COUNT_LEADING(i, tree->images.count, tree->images.items[i].start <= address);
    Binary *image = begun && address ? &tree->images.items[begun - 1] : NULL;
    if (!image || address < image->end)
        return image;
    bool is_namesake = printed->module && text_equal(printed->module, path_base(image->path));
    return is_namesake ? image : NULL;
}

static Binary *unlisted_binary(Adding *adding, const char *name)
{
    const CallTree *tree = adding->tree;
    if (!name)
        return adding->unlisted.items;
    uint32_t *known = pair_map_slot(&adding->unlisted_named, (uintptr_t)name, 0);
    if (*known == NO_INDEX) {
        Binary binary = {.path = name, .arch = tree->arch};
        binary.is_program = is_named_as_program(tree, name);
        if (binary.is_program) {
            binary.path = tree->program_path ? tree->program_path : name;
            binary.start = tree->load_address;
        }
        *known = (uint32_t)adding->unlisted.count;
        ARRAY_PUSH(&adding->unlisted, binary);
    }
    return &adding->unlisted.items[*known];
}

static Binary *binary_of(Adding *adding, const TreeFrame *printed)
{
    Binary *image = image_at(adding->tree, printed);
    return image ? image : unlisted_binary(adding, printed->module);
}

/* An inlined function is printed as a callee at its caller's address. Recursion has one name. */
static bool is_inlined(const CallTree *tree, const TreeNode *node)
{
    if (node->parent == NO_INDEX)
        return false;
    const NamedFrame *own = &node->printed.frame;
    const NamedFrame *outer = &tree->nodes.items[node->parent].printed.frame;
    return own->address && own->address == outer->address && own->name != outer->name;
}

static uint32_t locate(Adding *adding, const TreeNode *node, bool is_return_address)
{
    const TreeFrame *printed = &node->printed;
    Reading *reading = adding->tree->reading;
    Binary *binary = binary_of(adding, printed);
    NamedFrame frame = printed->frame;
    if (printed->is_invented)
        return invented_location(reading, binary, frame.name);
    binary_bind(binary, reading);
    /* Without the file the address only names a row, and should be the one in the report. */
    if (is_return_address && binary->opened != NO_INDEX && frame.address != frame.entry)
        frame.address--;
    if (is_inlined(adding->tree, node))
        frame.entry = 0;
    uint32_t location = frame_location(reading, binary, frame);
    return printed->is_many_lines ? location_without_line(adding->profile, location) : location;
}

/* Where the binary's own file describes what is inlined, such a node is no frame of its own. */
static bool shares_callers_frame(Adding *adding, const TreeNode *node)
{
    if (!is_inlined(adding->tree, node))
        return false;
    uint32_t function = function_at(adding->profile, locate(adding, node, false));
    return adding->profile->functions.items[function].address != NO_ADDRESS;
}

/* The stack above the node's own frame. Its parent's must have been found already. */
static uint32_t callers_of(Adding *adding, const TreeNode *node)
{
    if (node->parent == NO_INDEX)
        return NO_INDEX;
    const TreeNode *parent = &adding->tree->nodes.items[node->parent];
    uint32_t outer = adding->samples[node->parent].stack;
    if (parent->parent == NO_INDEX || shares_callers_frame(adding, node))
        return outer;
    /* The kernel takes over at the very instruction that is printed. */
    bool is_called = parent->printed.is_kernel == node->printed.is_kernel;
    return profile_stack(adding->profile, (Stack){locate(adding, parent, is_called), outer});
}

static void describe_samples(Adding *adding)
{
    const CallTree *tree = adding->tree;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const TreeNode *node = &tree->nodes.items[i];
        adding->samples[i] = (Sample){.stack = callers_of(adding, node),
                                      .track = adding->tracks[node->thread],
                                      .clock = adding->clocks[node->printed.state],
                                      .time = NO_TIME,
                                      .weight = node->self};
        if (node->self)
            adding->samples[i].location = locate(adding, node, false);
    }
}

/* Steps count from 1, and `end` is not included. */
static void add_steps(Adding *adding, Sample sample, uint64_t step, uint64_t end)
{
    for (; step < end; step += sample.weight) {
        uint64_t slice = (step - 1) / adding->steps_per_slice;
        sample.weight = SMALLER(end, (slice + 1) * adding->steps_per_slice + 1) - step;
        sample.time = (uint32_t)fmin((double)slice * adding->slice_length, NO_TIME - 1);
        profile_add_sample(adding->profile, sample);
    }
}

/* A frame's own steps are those before, between and after its callees'. */
static void add_timeline(Adding *adding)
{
    const CallTree *tree = adding->tree;
    FOR_EACH (node, &tree->nodes) {
        node->next_step = node->printed.first_step;
        TreeNode *parent = node->parent == NO_INDEX ? NULL : &tree->nodes.items[node->parent];
        if (!parent || parent->parent == NO_INDEX)
            continue;
        add_steps(adding, adding->samples[node->parent], parent->next_step, node->next_step);
        parent->next_step = node->next_step + node->printed.count;
    }
    FOR_EACH (node, &tree->nodes)
        if (node->parent != NO_INDEX)
            add_steps(adding, adding->samples[node - tree->nodes.items], node->next_step,
                      node->printed.first_step + node->printed.count);
}

static void add_totals(Adding *adding)
{
    for (size_t i = 0; i < adding->tree->nodes.count; i++)
        if (adding->samples[i].weight)
            profile_add_sample(adding->profile, adding->samples[i]);
}

/* Returns 0 unless every sample has a step. One line can stand for any number of them, so a long
 * timeline has several in each slice of time. */
static uint64_t steps_per_slice(const CallTree *tree)
{
    enum { MOST_SLICES = 1024 };
    uint64_t last = 0;
    FOR_EACH (node, &tree->nodes) {
        if (tree->lacks_steps || (node->parent == NO_INDEX && node->self))
            return 0;
        if (node->parent != NO_INDEX)
            last = LARGER(last, node->printed.first_step + node->printed.count - 1);
    }
    return round_up(last, MOST_SLICES) / MOST_SLICES;
}

static void add_process(Adding *adding, TreeWeighing weighing)
{
    static const char *const metrics[] = {METRIC_CPU, METRIC_WAIT, METRIC_RUNNABLE};
    const CallTree *tree = adding->tree;
    uint32_t process = profile_add_process(adding->profile, tree->process);
    for (size_t i = 0; i < (weighing.tells_runnable ? STATE_COUNT : STATE_RUNNABLE); i++)
        adding->clocks[i] = profile_clock(
            adding->profile, process,
            (Clock){metrics[i], UNIT_SECONDS, SAMPLED_AT_RATE, weighing.rate, .tick = 1});
    for (size_t i = 0; i < tree->threads.count; i++) {
        const TreeThread *thread = &tree->threads.items[i];
        adding->tracks[i] = profile_track(
            adding->profile, (Track){.process = process,
                                     .is_thread = true,
                                     .id = thread->id,
                                     .name = thread->name ? thread->name : thread->queue});
    }
}

void call_tree_finish(CallTree *tree, TreeWeighing weighing)
{
    Reading *reading = tree->reading;
    CLEANUP(adding_free)
    Adding adding = {.tree = tree,
                     .profile = reading->profile,
                     .tracks = allocate_indexes(tree->threads.count),
                     .samples = allocate(tree->nodes.count, sizeof(Sample)),
                     .steps_per_slice = steps_per_slice(tree)};
    ARRAY_PUSH(&adding.unlisted, unknown_binary());
    ARRAY_SORT_BY(&tree->images, start);
    Binary *program = mark_program(tree);
    if (program)
        binary_bind(program, reading);
    adding.slice_length = (double)adding.steps_per_slice * 1000 / weighing.rate;
    tree->process.time_step = (uint32_t)fmin(ceil(adding.slice_length), NO_TIME - 1);
    add_process(&adding, weighing);
    describe_samples(&adding);
    (adding.steps_per_slice ? add_timeline : add_totals)(&adding);
    reading->profile->has_stacks = true;
    if (program && weighing.advice)
        advise_on_unnamed_frames(reading, program, weighing.advice);
    call_tree_free(tree);
}
