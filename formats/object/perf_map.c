#include "formats/object/perf_map.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/sort.h"

/* Where an entry starts or ends. */
typedef struct {
    uint64_t address;
    uint32_t name;
    bool is_start;
} Boundary;

typedef ARRAY(Boundary) Boundaries;

static bool take_number(char **rest, uint64_t *number)
{
    char *word = *rest, *end = strchr(word, ' ');
    if (!end)
        return false;
    *end = '\0';
    *rest = end + 1 + strspn(end + 1, " ");
    return parse_unsigned(word, 16, number);
}

static void add_line(char *line, StringSet *names, Boundaries *boundaries)
{
    uint64_t start, size;
    if (!take_number(&line, &start) || !take_number(&line, &size) || !*line ||
        start + size <= start)
        return;
    uint32_t name = string_set_add(names, line);
    ARRAY_PUSH(boundaries, (Boundary){start, name, true});
    ARRAY_PUSH(boundaries, (Boundary){start + size, name, false});
}

/* Keeps the stretches in which just one name is open. */
static void keep_unambiguous(Boundaries *boundaries, GeneratedCode *code)
{
    ARRAY_SORT_BY(boundaries, address);
    AUTO_FREE uint32_t *depths = allocate(code->names.strings.count, sizeof *depths);
    uint32_t open_count = 0, open_names = 0; /* The latter is their exclusive or. */
    uint64_t previous = 0;
    FOR_EACH (boundary, boundaries) {
        if (open_count == 1 && previous < boundary->address)
            ARRAY_PUSH(&code->functions,
                       (GeneratedFunction){previous, boundary->address,
                                           code->names.strings.items[open_names]});
        previous = boundary->address;
        if (boundary->is_start ? depths[boundary->name]++ : --depths[boundary->name])
            continue;
        open_count = boundary->is_start ? open_count + 1 : open_count - 1;
        open_names ^= boundary->name;
    }
}

void perf_map_read(Bytes text, GeneratedCode *code)
{
    AUTO_ARRAY Boundaries boundaries = {0};
    CLEANUP(output_free) Output line = {0};
    for (size_t at = 0; at < text.size; at += line.length + 1) {
        const uint8_t *start = text.data + at, *end = memchr(start, '\n', text.size - at);
        if (!end)
            break;
        line.length = 0;
        put_bytes(&line, start, (size_t)(end - start));
        output_text(&line);
        line.buffer[strcspn(line.buffer, "\r")] = '\0';
        add_line(line.buffer, &code->names, &boundaries);
    }
    keep_unambiguous(&boundaries, code);
}

void perf_map_put(const GeneratedFunction *function, Output *out)
{
    put_format(out, "%" PRIx64 " %" PRIx64 " %s\n", function->low, function->high - function->low,
               function->name);
}
