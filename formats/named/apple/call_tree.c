#include "formats/named/apple/call_tree.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/named/apple/scan.h"

enum { COLUMNS_PER_LEVEL = 2 };

static const char MAIN_QUEUE[] = "com.apple.main-thread";

/* A thread is listed once for each queue that it served. No one of those names it then, unless it
 * is the main queue. */
static void merge_thread(TreeThread *known, TreeThread thread)
{
    known->count = saturating_add(known->count, thread.count);
    known->name = known->name ? known->name : thread.name;
    if (text_compare(thread.queue, MAIN_QUEUE) == 0)
        known->queue = thread.queue;
    else if (known->queue != thread.queue && text_compare(known->queue, MAIN_QUEUE) != 0)
        known->queue = NULL;
}

static uint32_t add_thread(CallTree *tree, TreeThread thread)
{
    thread.name = profile_text(tree->reading->profile, thread.name);
    thread.queue = profile_text(tree->reading->profile, thread.queue);
    uint32_t *known = pair_map_slot(&tree->thread_with_id, thread.id, 0);
    if (thread.id && *known != NO_INDEX) {
        merge_thread(&tree->threads.items[*known], thread);
        return *known;
    }
    ARRAY_PUSH(&tree->threads, thread);
    return *known = (uint32_t)tree->threads.count - 1;
}

static void open_node(CallTree *tree, TreeFrame frame, uint32_t parent, uint32_t thread)
{
    ARRAY_PUSH(&tree->open_nodes, (uint32_t)tree->nodes.count);
    ARRAY_PUSH(&tree->nodes, (TreeNode){frame, frame.count, parent, thread, frame.first_step});
}

void call_tree_begin(CallTree *tree, TreeThread thread, size_t root_column)
{
    tree->open_nodes.count = 0;
    tree->heading_column = root_column;
    TreeFrame heading = {.frame.name = "<no stack>",
                         .count = thread.count,
                         .state = STATE_WAITING,
                         .is_invented = true};
    open_node(tree, heading, NO_INDEX, add_thread(tree, thread));
}

static void follow_steps(CallTree *tree, TreeNode *caller, const TreeFrame *frame)
{
    const TreeFrame *outer = &caller->printed;
    uint64_t end = saturating_add(frame->first_step, frame->count);
    tree->lacks_steps |= !frame->first_step || frame->first_step < caller->next_step ||
                         (caller->parent != NO_INDEX && end > outer->first_step + outer->count);
    caller->next_step = end;
}

bool call_tree_add(CallTree *tree, size_t column, TreeFrame frame, Error *error)
{
    if (!tree->open_nodes.count)
        return FAIL(error, "a frame comes before any thread");
    size_t indent = column - tree->heading_column, depth = indent / COLUMNS_PER_LEVEL;
    if (column < tree->heading_column || indent % COLUMNS_PER_LEVEL ||
        depth >= tree->open_nodes.count)
        return FAIL(error, "the indentation fits no caller above it; if the report was pasted or "
                           "edited, use the file as it was saved");
    if (depth >= DEEPEST_STACK)
        return FAIL(error, "a stack is deeper than the limit of %d frames", DEEPEST_STACK);
    uint32_t parent = tree->open_nodes.items[depth];
    TreeNode *caller = &tree->nodes.items[parent];
    if (frame.count > caller->self)
        return FAIL(error,
                    "the count of %" PRIu64 " is more than the %" PRIu64
                    " that its caller has left, so the file is damaged",
                    frame.count, caller->self);
    caller->self -= frame.count;
    follow_steps(tree, caller, &frame);
    Profile *profile = tree->reading->profile;
    frame.frame.name = profile_text(profile, frame.frame.name);
    frame.frame.file = profile_text(profile, frame.frame.file);
    frame.module = profile_text(profile, frame.module);
    tree->open_nodes.count = depth + 1;
    open_node(tree, frame, parent, caller->thread);
    return true;
}

/* "0x1000 - 0x1fff +NAME (VERSION) <UUID> PATH". A private report has ??? for the end and the
 * name, and no path. */
bool call_tree_add_image(CallTree *tree, char *line)
{
    char *at = after_blanks(line);
    /* A star marks the kernel's, which are the same under a process of any architecture. */
    Binary image = {.arch = take_text(&at, "*") ? NULL : tree->arch};
    if (!take_address(&at, &image.start))
        return false;
    at += strspn(at, " \t-");
    image.end = take_address(&at, &image.end) ? saturating_add(image.end, 1) : 0;
    char *uuid = strchr(at, '<'), *uuid_end = uuid ? strchr(uuid, '>') : NULL;
    char *path = uuid_end ? trimmed(uuid_end + 1) : strchr(at, '/');
    if (!path)
        return false;
    if (uuid_end)
        binary_set_uuid(&image, uuid + 1);
    image.path = profile_text(tree->reading->profile, *path ? trimmed(path) : uuid);
    ARRAY_PUSH(&tree->images, image);
    return true;
}

static const char *arch_named(Profile *profile, char *name)
{
    name[strcspn(name, " ")] = '\0';
    for (char *at = name; *at; at++)
        *at = (char)(*at == '-' ? '_' : tolower((uint8_t)*at));
    return profile_text(profile, text_equal(name, "x86") ? "i386" : name);
}

void call_tree_read_field(CallTree *tree, char *line)
{
    Profile *profile = tree->reading->profile;
    char *path = field_value(line, "Path"), *address = field_value(line, "Load Address");
    char *arch = field_value(line, "Code Type");
    arch = arch ? arch : field_value(line, "Architecture");
    if (path && *path)
        tree->program_path = profile_text(profile, path);
    if (address)
        take_address(&address, &tree->load_address);
    if (arch && *arch)
        tree->arch = arch_named(profile, arch);
}

void call_tree_name_process(CallTree *tree, char *text)
{
    uint64_t id;
    for (char *open = text; (open = strstr(open, " [")); open++) {
        char *at = open + 2;
        if (take_integer(&at, &id) && *at == ']' && id <= UINT32_MAX) {
            tree->process.id = (uint32_t)id;
            *open = '\0';
            break;
        }
    }
    tree->process.command = profile_text(tree->reading->profile, trimmed(text));
}

uint64_t call_tree_longest_thread(const CallTree *tree)
{
    uint64_t longest = 0;
    FOR_EACH (thread, &tree->threads)
        if (thread->id)
            longest = LARGER(longest, thread->count);
    return longest;
}

void call_tree_free(CallTree *tree)
{
    ARRAY_FREE(&tree->threads);
    pair_map_free(&tree->thread_with_id);
    ARRAY_FREE(&tree->nodes);
    ARRAY_FREE(&tree->open_nodes);
    ARRAY_FREE(&tree->images);
    *tree = (CallTree){.reading = tree->reading};
}
