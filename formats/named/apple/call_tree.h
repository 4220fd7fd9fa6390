/* One process as sample and spindump print it: for each thread an indented tree of inclusive
 * counts, and then the binary images. It is kept whole, since the images come last. */
#pragma once

#include "formats/named/apple/frames.h"

typedef enum { STATE_RUNNING, STATE_WAITING, STATE_RUNNABLE, STATE_COUNT } ThreadState;

typedef struct {
    NamedFrame frame;   /* With the address as it is printed. */
    const char *module; /* NULL if the line names none. */
    uint64_t count;
    uint32_t first_step; /* In a timeline, where its unbroken samples begin, from 1; or 0. */
    ThreadState state;   /* Of the samples that end here. */
    bool is_kernel;
    bool is_invented;   /* A remark in place of a frame, such as "<truncated backtrace>". */
    bool is_many_lines; /* It adds up several addresses, and does not give a line for them. */
} TreeFrame;

typedef struct {
    TreeFrame printed;
    uint64_t self;
    uint32_t parent, thread;
    uint64_t next_step; /* The one after its latest callee's. */
} TreeNode;

typedef struct {
    uint64_t id;              /* 0 for a queue that several threads served. */
    const char *name, *queue; /* Each NULL if it has none. */
    uint64_t count;
} TreeThread;

/* Fill in the first; the rest starts zeroed. Texts that are passed in are copied. */
typedef struct {
    Reading *reading;

    Process process;
    const char *program_path, *arch; /* Each NULL if not given. */
    uint64_t load_address;           /* The program's; 0 if not given. */

    ARRAY(TreeThread) threads;
    PairMap thread_with_id;
    ARRAY(TreeNode) nodes;
    IndexArray open_nodes; /* From the latest heading, which has no frame, to the latest frame. */
    size_t heading_column;
    bool lacks_steps; /* Some frame has none, or has them out of order. */
    ARRAY(Binary) images;
} CallTree;

/* Starts a tree whose roots' counts begin in `root_column`. A thread may have several. */
void call_tree_begin(CallTree *tree, TreeThread thread, size_t root_column);
/* `column` is where the line's count begins. */
bool call_tree_add(CallTree *tree, size_t column, TreeFrame frame, Error *error);
/* Returns whether the line is a whole entry in a list of binary images. */
bool call_tree_add_image(CallTree *tree, char *line);
/* Takes a header line such as "Path: ...", and ignores one that is of no use. */
void call_tree_read_field(CallTree *tree, char *line);
/* Reads "NAME [PID]". */
void call_tree_name_process(CallTree *tree, char *text);

uint64_t call_tree_longest_thread(const CallTree *tree);

typedef struct {
    double rate; /* Samples a second. */
    bool tells_runnable;
    Diagnostics *advice; /* For what is said of frames that have no name; NULL to say nothing. */
} TreeWeighing;

/* Adds the process to the profile, and empties the tree. */
void call_tree_finish(CallTree *tree, TreeWeighing weighing);
void call_tree_free(CallTree *tree);
