/* What the recorder needs of the system, in forms that are safe at any instruction of the program:
 * they take none of its locks, leave errno alone and are no cancellation points. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>

#define EXPORT __attribute__((visibility("default")))
/* The other TLS models may allocate memory on access. The watcher has no such variables. */
#define THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
#define ADD(variable, amount) __atomic_add_fetch(&(variable), amount, __ATOMIC_SEQ_CST)
#define EXCHANGE(variable, value) __atomic_exchange_n(&(variable), value, __ATOMIC_SEQ_CST)

enum {
    MICROSECOND = 1000,
    MILLISECOND = 1000000,
    NANOSECONDS = 1000000000,
    KERNEL_SIGSET_SIZE = 8,
    SMALLEST_PAGE = 4096,
};

/* SYSTEM_CALL(name, up to six arguments) returns the result, or a negated errno. */
#define SYSTEM_CALL(...) SYSTEM_CALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_CALL_PADDED(name, a, b, c, d, e, f, ...) \
    system_call(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
long system_call(long number, long a, long b, long c, long d, long e, long f);

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

void system_start(void);
extern size_t page_size;
extern unsigned cpu_count; /* That the process could use at its start. */

/* Zeroed private memory, or NULL. */
void *map_memory(size_t size);
/* Gives up the whole pages of a range. Private ones read as zeros afterwards. */
void release_memory(void *start, size_t size);
/* 0 if the clock cannot be read. */
uint64_t read_clock(clockid_t clock);
/* How often the calling thread has given up the CPU of its own accord. */
uint64_t times_blocked(void);
/* Returns early if the word is not `value`, or is woken. A timeout of 0 is none. */
void sleep_on(uint32_t *word, uint32_t value, uint64_t timeout);
void wake_sleeper(uint32_t *word);

/* True while this thread runs the recorder's own code, with every signal blocked. */
extern THREAD_LOCAL bool inside_recorder;

typedef struct {
    uint64_t mask;
    bool was_inside;
} Section;

Section section_enter(void);
void section_leave(const Section *section);
/* Makes the rest of the scope the recorder's own code. */
#define SECTION __attribute__((cleanup(section_leave), unused)) Section section = section_enter()

/* Only taken inside the recorder, whose code waits for nothing of the program's, so a signal
 * handler may wait for one. Zero is free. */
typedef struct {
    uint32_t state;
} Lock;

Lock *lock_take(Lock *lock);
void lock_release(Lock *const *lock);
#define HELD_AT(line) held_##line
#define HELD(line) HELD_AT(line)
/* NOLINTBEGIN(bugprone-macro-parentheses): it is a declaration. */
#define HOLDING(lock) \
    __attribute__((cleanup(lock_release), unused)) Lock *HELD(__LINE__) = lock_take(&(lock))
/* NOLINTEND(bugprone-macro-parentheses) */

/* "The lock", over the file and most else that threads share. No other is taken under it. */
extern Lock main_lock;
#define LOCKED HOLDING(main_lock)

/* The definition that one of ours stands in front of, or NULL. */
void *find_next(void **cache, const char *name);
/* The same, but of this version where the C library has it. */
void *find_next_version(void **cache, const char *name, const char *version);
/* It is looked up before main. The first call may come from a handler, after vfork, or while
 * another thread holds the loader's lock and waits for it. */
#define DECLARE_NEXT(function)                                        \
    static void *next_##function;                                     \
    __attribute__((constructor)) static void look_up_##function(void) \
    {                                                                 \
        find_next(&next_##function, #function);                       \
    }                                                                 \
    _Static_assert(true, "a semicolon follows")
#define NEXT(function) ((__typeof__(&(function)))find_next(&next_##function, #function))

/* Inside the recorder. Writes the pieces as a warning, if standard error is the file that it was at
 * the start. */
#define COMPLAIN(...) complain((const char *const[]){__VA_ARGS__, NULL})
bool complain(const char *const pieces[]);
/* strerror may take locks. */
const char *describe_error(long error_number);
