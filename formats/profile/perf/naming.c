#include "formats/profile/perf/naming.h"

#include "base/hash.h"
#include "base/text.h"

/* Without terms, as in "cycles/freq=99/", and without modifiers, as in "cycles:u". A tracepoint's
 * name also has a colon, and "cpu_core/cycles/" names a unit first. */
static const char *plain_name(const char *name, Arena *arena)
{
    const char *first_slash = strchr(name, '/'), *last_slash = strrchr(name, '/');
    const char *colon = strrchr(name, ':');
    size_t length = strlen(name);
    if (first_slash != last_slash) {
        bool has_only_terms = first_slash[strcspn(first_slash, ",=")] == '=' &&
                              !text_starts_with(first_slash, "/event=") &&
                              !text_starts_with(first_slash, "/config=");
        length = (size_t)((has_only_terms ? first_slash : last_slash + 1) - name);
    } else if (colon && !colon[1 + strspn(colon + 1, "ukhIGHpPSDWebRX")]) {
        length = (size_t)(colon - name);
    }
    return length ? arena_copy(arena, name, length) : name;
}

static bool counts_time(const char *plain)
{
    return text_equal(plain, "cpu-clock") || text_equal(plain, "task-clock");
}

static Clock clock_of(const PerfEventName *event, const char *plain)
{
    if (!event->has_periods)
        return (Clock){.unit = "samples", .sampling = SAMPLED_AT_RATE, .rate = 1, .tick = 1};
    return (Clock){.unit = counts_time(plain) ? UNIT_SECONDS : plain,
                   .sampling = SAMPLED_UNEVENLY,
                   .rate = counts_time(plain) ? 1e9 : 1,
                   .tick = 1};
}

Clock *perf_clocks(const PerfEventName *events, size_t count, Arena *arena)
{
    Clock *clocks = allocate(count, sizeof *clocks);
    AUTO_FREE uint32_t *kinds = allocate(count, sizeof *kinds);
    AUTO_FREE uint32_t *uses = allocate(count, sizeof *uses);
    CLEANUP(string_set_free) StringSet plain_names = {0};
    CLEANUP(string_set_free) StringSet metrics = {0};
    for (size_t i = 0; i < count; i++) {
        kinds[i] = string_set_add(&plain_names, plain_name(events[i].name, arena));
        uses[kinds[i]]++;
    }
    for (size_t i = 0; i < count; i++) {
        const char *plain = plain_names.strings.items[kinds[i]];
        const char *metric = uses[kinds[i]] == 1 ? plain : events[i].name;
        if (metric == plain && counts_time(plain) && events[i].has_periods &&
            string_set_find(&metrics, METRIC_CPU) == NO_INDEX)
            metric = METRIC_CPU;
        if (string_set_find(&metrics, metric) != NO_INDEX)
            metric = arena_format(arena, "%s#%zu", metric, i + 1);
        string_set_add(&metrics, metric);
        clocks[i] = clock_of(&events[i], text_printable(arena, arena_string(arena, plain)));
        clocks[i].metric = text_printable(arena, arena_string(arena, metric));
    }
    return clocks;
}

bool perf_path_is_program(const char *path)
{
    const char *base = path_base(path);
    return strchr("/.", *path) && !strstr(base, ".so.") && !text_ends_with(base, ".so") &&
           !strstr(base, ".ko") && !text_ends_with(base, ".map") &&
           !text_starts_with(base, "vmlinux") && !text_starts_with(path, "//");
}
