#include "formats/profile/perf/naming.h"

#include "base/hash.h"
#include "base/text.h"

/* Without terms, as in "cycles/freq=99/", and without modifiers, as in "cycles:u". A tracepoint's
 * name also has a colon, and "cpu/cycles/" names a unit first. */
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

const char *perf_event_on_any_core(const char *name, Arena *arena)
{
    if (!text_starts_with(name, "cpu_core/") && !text_starts_with(name, "cpu_atom/") &&
        !text_starts_with(name, "cpu_lowpower/"))
        return name;
    const char *event = strchr(name, '/') + 1, *modifiers = strrchr(name, '/') + 1;
    size_t length = strcspn(event, ",=/");
    if (modifiers == event || event[length] == '=') /* A raw code differs between the kinds. */
        return name;
    return arena_format(arena, "%.*s%s%s", (int)length, event, *modifiers ? ":" : "", modifiers);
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

static Clock *distinct_clocks(const PerfEventName *events, size_t count, Arena *arena)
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

Clock *perf_clocks(const PerfEventName *events, size_t count, Arena *arena)
{
    CLEANUP(string_set_free) StringSet sums = {0};
    AUTO_FREE uint32_t *place_of_sum = allocate_indexes(count);
    AUTO_FREE uint32_t *places = allocate(count, sizeof *places);
    AUTO_FREE PerfEventName *distinct = allocate(count, sizeof *distinct);
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = perf_event_on_any_core(events[i].name, arena);
        uint32_t own = NO_INDEX;
        uint32_t *place =
            name == events[i].name ? &own : &place_of_sum[string_set_add(&sums, name)];
        if (*place == NO_INDEX)
            distinct[ *place = kept++] = (PerfEventName){name, events[i].has_periods};
        places[i] = *place;
    }
    AUTO_FREE Clock *shared = distinct_clocks(distinct, kept, arena);
    Clock *clocks = allocate(count, sizeof *clocks);
    for (size_t i = 0; i < count; i++)
        clocks[i] = shared[places[i]];
    return clocks;
}

void perf_warn_of_bare_event(Diagnostics *diagnostics, const char *path, const char *event)
{
    diagnose(diagnostics, DIAG_PARTIAL_STACKS,
             "%s: no callers are shown, since %s was recorded without them; record it apart, or "
             "every event with a call graph",
             path, event);
}

bool perf_path_is_program(const char *path)
{
    const char *base = path_base(path);
    return strchr("/.", *path) && !strstr(base, ".so.") && !text_ends_with(base, ".so") &&
           !strstr(base, ".ko") && !text_ends_with(base, ".map") &&
           !text_starts_with(base, "vmlinux") && !text_starts_with(path, "//");
}
