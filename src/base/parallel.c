#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"

enum {
    MOST_THREADS = 8,
    SLOTS_PER_THREAD = 4,
    /* macOS gives a thread 512 KB, too little for the demangler. */
    STACK_SIZE = 8 * 1024 * 1024,
};

typedef struct {
    const Pipeline *pipeline;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    char *slots;
    bool *is_ready;
    size_t window, claimed, consumed;
    bool is_stopped;
} Run;

static size_t thread_count(size_t items)
{
    if (items <= 1)
        return 1;
    const char *setting = getenv("ANYPROF_THREADS");
    uint64_t wanted;
    if (!setting || !parse_unsigned(setting, 10, &wanted)) {
        long processors = sysconf(_SC_NPROCESSORS_ONLN);
        wanted = processors > 0 ? (uint64_t)processors : 1;
    }
    return (size_t)LARGER(SMALLER(wanted, SMALLER(items, MOST_THREADS)), 1);
}

static void *slot_of(const Run *run, size_t index)
{
    return run->slots + index % run->window * run->pipeline->slot_size;
}

/* Produces the next item or, if none can be claimed, waits. The lock is held around the call. */
static void produce_or_wait(Run *run)
{
    if (run->claimed == SMALLER(run->pipeline->count, run->consumed + run->window)) {
        pthread_cond_wait(&run->changed, &run->lock);
        return;
    }
    size_t index = run->claimed++;
    pthread_mutex_unlock(&run->lock);
    run->pipeline->produce(run->pipeline->context, index, slot_of(run, index));
    pthread_mutex_lock(&run->lock);
    run->is_ready[index % run->window] = true;
    pthread_cond_broadcast(&run->changed);
}

static void *work(void *argument)
{
    Run *run = argument;
    pthread_mutex_lock(&run->lock);
    while (!run->is_stopped && run->claimed < run->pipeline->count)
        produce_or_wait(run);
    pthread_mutex_unlock(&run->lock);
    return NULL;
}

static void consume_all(Run *run)
{
    pthread_mutex_lock(&run->lock);
    while (!run->is_stopped && run->consumed < run->pipeline->count) {
        size_t index = run->consumed;
        if (!run->is_ready[index % run->window]) {
            produce_or_wait(run);
            continue;
        }
        pthread_mutex_unlock(&run->lock);
        bool goes_on = run->pipeline->consume(run->pipeline->context, index, slot_of(run, index));
        pthread_mutex_lock(&run->lock);
        run->is_ready[index % run->window] = false;
        run->consumed++;
        run->is_stopped = !goes_on;
        pthread_cond_broadcast(&run->changed);
    }
    pthread_mutex_unlock(&run->lock);
}

typedef struct {
    pthread_t items[MOST_THREADS];
    size_t count;
} Threads;

/* Fewer may start than are wanted. The calling thread does whatever the others do not. */
static Threads start_threads(size_t wanted, void *(*function)(void *), void *argument)
{
    Threads threads = {0};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    while (threads.count < wanted &&
           pthread_create(&threads.items[threads.count], &attributes, function, argument) == 0)
        threads.count++;
    pthread_attr_destroy(&attributes);
    return threads;
}

static void join_threads(const Threads *threads)
{
    for (size_t i = 0; i < threads->count; i++)
        pthread_join(threads->items[i], NULL);
}

bool pipeline_run(const Pipeline *pipeline)
{
    size_t threads = thread_count(pipeline->count);
    size_t window = threads > 1 ? threads * SLOTS_PER_THREAD : 1;
    AUTO_FREE char *slots = allocate(window, pipeline->slot_size);
    AUTO_FREE bool *is_ready = allocate(window, sizeof *is_ready);
    Run run = {.pipeline = pipeline,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .changed = PTHREAD_COND_INITIALIZER,
               .slots = slots,
               .is_ready = is_ready,
               .window = window};
    Threads workers = start_threads(threads - 1, work, &run);
    consume_all(&run);
    join_threads(&workers);
    for (size_t i = 0; pipeline->release && i < window; i++)
        pipeline->release(slot_of(&run, i));
    return !run.is_stopped;
}

struct Crew {
    Chores chores;
    Threads helpers;
    atomic_size_t next_item, next_arena;
    Arena arenas[MOST_THREADS];
};

static void *do_chores(void *argument)
{
    Crew *crew = argument;
    const Chores *chores = &crew->chores;
    Arena arena = {0}; /* Not in the crew, where the threads would share a cache line. */
    for (size_t at; (at = atomic_fetch_add(&crew->next_item, chores->batch_size)) < chores->count;)
        chores->work(chores->context, at, SMALLER(at + chores->batch_size, chores->count), &arena);
    crew->arenas[crew->next_arena++] = arena;
    return NULL;
}

Crew *crew_start(const Chores *chores)
{
    Crew *crew = allocate(1, sizeof *crew);
    crew->chores = *chores;
    size_t batches = (chores->count + chores->batch_size - 1) / chores->batch_size;
    crew->helpers = start_threads(thread_count(batches) - 1, do_chores, crew);
    return crew;
}

void crew_finish(Crew *crew)
{
    do_chores(crew);
    join_threads(&crew->helpers);
    for (size_t i = 0; i < crew->next_arena; i++)
        arena_adopt(crew->chores.arena, &crew->arenas[i]);
    free(crew);
}

void crew_cancel(Crew *crew)
{
    crew->next_item = crew->chores.count;
    crew_finish(crew);
}
