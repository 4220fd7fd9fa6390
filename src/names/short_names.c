/* Names that look alike form a group. Each round shows, in every group, the one hidden part that
 * best tells its members apart. */
#include "names/short_names.h"

#include "base/hash.h"
#include "base/numbers.h"
#include "base/output.h"
#include "base/sort.h"
#include "base/text.h"
#include "names/name_parts.h"

/* Stands for a run of template arguments. */
#define OMITTED ".."

/* Names that still look alike after this many rounds are shown whole. */
enum { MOST_ROUNDS = 40 };

typedef struct {
    const char *whole;
    NameParts parts; /* Kept only once it has looked like another. */
    uint32_t text;   /* In Shortener.texts. */
} Name;

/* A hidden part, known across a group by where it would appear in the text that they share. */
typedef struct {
    uint64_t place;
    uint32_t name, part;
    uint32_t hash, size;
    bool is_return_type;
} Hole;

typedef struct {
    Name *names;
    size_t count;
    StringSet texts;
    Output scratch;
    ARRAY(Hole) holes;
} Shortener;

static bool ends_with(const Output *out, const char *end)
{
    size_t size = strlen(end);
    return out->length >= size && memcmp(out->buffer + out->length - size, end, size) == 0;
}

/* Leaves out the space between closing angle brackets, and that after omitted arguments. */
static void put_stretch(Output *out, const char *name, size_t start, size_t end)
{
    for (size_t at = start; at < end; at++)
        if (name[at] != ' ' ||
            !(ends_with(out, OMITTED ",") || (name[at + 1] == '>' && at && name[at - 1] == '>')))
            put_char(out, name[at]);
}

/* Writes the name's present text to `scratch`, and adds its holes if asked to. */
static void render(Shortener *shortener, uint32_t index, const NameParts *parts, bool adds_holes)
{
    const char *whole = shortener->names[index].whole;
    Output *out = &shortener->scratch;
    out->length = 0;
    uint32_t at = 0, run = 0;
    FOR_EACH (part, parts) {
        if (part->is_shown || part->start < at)
            continue;
        bool is_argument = part->kind == NAME_ARGUMENT;
        run = is_argument && part->start == at + 2 && ends_with(out, OMITTED) ? run + 1 : 0;
        if (!run)
            put_stretch(out, whole, at, part->start);
        if (!run && is_argument) {
            out->length -= ends_with(out, ", ");
            put_text(out, OMITTED);
        }
        at = part->end;
        uint32_t size = part->end - part->start;
        if (adds_holes)
            ARRAY_PUSH(&shortener->holes,
                       (Hole){(uint64_t)out->length << 32 | run << 3 | part->kind, index,
                              (uint32_t)(part - parts->items),
                              hash_bytes(whole + part->start, size), size,
                              part->kind == NAME_RETURN_TYPE});
    }
    put_stretch(out, whole, at, strlen(whole));
}

static void update_text(Shortener *shortener, uint32_t index, const NameParts *parts)
{
    render(shortener, index, parts, false);
    shortener->names[index].text =
        string_set_add(&shortener->texts, output_text(&shortener->scratch));
}

static int compare_holes(const void *left, const void *right, UNUSED const void *context)
{
    const Hole *a = left, *b = right;
    ORDER_BY(COMPARE(a->place, b->place));
    return COMPARE(a->hash, b->hash);
}

/* The place with the most kinds of content and then the least text; UINT64_MAX if none differs. */
static uint64_t choose_place(Shortener *shortener, size_t members)
{
    ARRAY_SORT(&shortener->holes, compare_holes, NULL);
    const Hole *holes = shortener->holes.items;
    uint64_t best = UINT64_MAX;
    size_t best_score = 0, best_size = 0;
    for (size_t start = 0, end = 0; start < shortener->holes.count; start = end) {
        size_t kinds = 0, size = 0;
        for (; end < shortener->holes.count && holes[end].place == holes[start].place; end++) {
            kinds += end == start || holes[end].hash != holes[end - 1].hash;
            size += holes[end].size;
        }
        kinds += end - start < members;
        size_t score = holes[start].is_return_type ? 1 : kinds;
        if (kinds > 1 && (score > best_score || (score == best_score && size < best_size))) {
            best = holes[start].place;
            best_score = score;
            best_size = size;
        }
    }
    return best;
}

static void separate(Shortener *shortener, const IndexArray *group, bool shows_whole)
{
    shortener->holes.count = 0;
    FOR_EACH (index, group) {
        Name *name = &shortener->names[*index];
        if (!name->parts.items)
            name_find_parts(name->whole, &name->parts);
        render(shortener, *index, &name->parts, true);
    }
    uint64_t place = shows_whole ? UINT64_MAX : choose_place(shortener, group->count);
    FOR_EACH (hole, &shortener->holes)
        if (hole->place == place)
            shortener->names[hole->name].parts.items[hole->part].is_shown = true;
    FOR_EACH (index, group) {
        Name *name = &shortener->names[*index];
        if (place == UINT64_MAX)
            name->text = string_set_add(&shortener->texts, name->whole);
        else
            update_text(shortener, *index, &name->parts);
    }
}

/* Returns whether any names looked alike. */
static bool run_round(Shortener *shortener, bool shows_whole)
{
    size_t text_count = shortener->texts.strings.count;
    AUTO_FREE uint32_t *firsts = allocate_indexes(text_count);
    AUTO_FREE uint32_t *nexts = allocate_indexes(shortener->count);
    for (uint32_t i = 0; i < shortener->count; i++) {
        nexts[i] = firsts[shortener->names[i].text];
        firsts[shortener->names[i].text] = i;
    }
    AUTO_ARRAY IndexArray group = {0};
    for (size_t text = 0; text < text_count; text++) {
        if (firsts[text] == NO_INDEX || nexts[firsts[text]] == NO_INDEX)
            continue;
        group.count = 0;
        for (uint32_t i = firsts[text]; i != NO_INDEX; i = nexts[i])
            ARRAY_PUSH(&group, i);
        separate(shortener, &group, shows_whole);
    }
    return group.count;
}

const char **shorten_names(Arena *arena, const char *const *names, size_t count)
{
    CLEANUP(string_set_free) StringSet wholes = {0};
    AUTO_FREE uint32_t *numbers = allocate(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = string_set_add(&wholes, names[i]);

    Shortener shortener = {.count = wholes.strings.count};
    shortener.names = allocate(shortener.count, sizeof(Name));
    AUTO_ARRAY NameParts parts = {0};
    for (uint32_t i = 0; i < shortener.count; i++) {
        shortener.names[i].whole = wholes.strings.items[i];
        name_find_parts(wholes.strings.items[i], &parts);
        update_text(&shortener, i, &parts);
    }
    for (unsigned round = 0; run_round(&shortener, round >= MOST_ROUNDS);)
        round++;

    const char **short_names = allocate(count, sizeof *short_names);
    const char **texts = shortener.texts.strings.items;
    for (size_t i = 0; texts && i < count; i++)
        short_names[i] = texts[shortener.names[numbers[i]].text];
    arena_adopt(arena, &shortener.texts.arena);
    for (size_t i = 0; i < shortener.count; i++)
        ARRAY_FREE(&shortener.names[i].parts);
    free(shortener.names);
    ARRAY_FREE(&shortener.holes);
    string_set_free(&shortener.texts);
    output_free(&shortener.scratch);
    return short_names;
}

/* A search for the parts to leave out. Each pair of places, in the name and in the text, that they
 * lead to is visited once, so the work is at most the product of the two lengths. */
typedef struct {
    const char *name, *text;
    NameParts parts;
    uint32_t *first_part; /* By place in the name. */
    PairMap reached;
} Search;

static void leave_out_parts(Search *search, size_t at, size_t matched)
{
    const char *rest = search->text + matched;
    for (size_t i = search->first_part[at];
         i < search->parts.count && search->parts.items[i].start == at; i++) {
        const NamePart *part = &search->parts.items[i];
        if (part->kind != NAME_ARGUMENT) {
            pair_map_slot(&search->reached, part->end, matched);
        } else if (text_starts_with(rest, OMITTED)) {
            pair_map_slot(&search->reached, part->end, matched + strlen(OMITTED));
            if (text_starts_with(search->name + part->end, ", ")) /* The run may go on. */
                pair_map_slot(&search->reached, part->end + 2, matched);
        }
    }
}

/* Adds the places that are one step further. Returns whether both have ended. */
static bool follow(Search *search, size_t at, size_t matched)
{
    const char *name = search->name, *text = search->text;
    matched += strspn(text + matched, " ");
    leave_out_parts(search, at, matched);
    /* Omitted arguments take the comma before them with them. */
    if (text_starts_with(name + at, ", ") && text_starts_with(text + matched, OMITTED))
        leave_out_parts(search, at + 2, matched);
    if (!name[at])
        return !text[matched];
    if (name[at] == ' ' || name[at] == text[matched])
        pair_map_slot(&search->reached, at + 1, matched + (name[at] != ' '));
    return false;
}

/* Most names fail this, which is quick. */
static bool has_letters_in_order(const char *name, const char *text)
{
    for (; *text && name; text++)
        if (!strchr(" .", *text) && (name = strchr(name, *text)))
            name++;
    return name;
}

bool name_shortens_to(const char *name, const char *text)
{
    if (!*text || !has_letters_in_order(name, text))
        return false;
    Search search = {.name = name, .text = text};
    name_find_parts(name, &search.parts);
    AUTO_FREE uint32_t *first_part = search.first_part = allocate_indexes(strlen(name) + 1);
    for (size_t i = search.parts.count; i-- > 0;)
        first_part[search.parts.items[i].start] = (uint32_t)i;
    pair_map_slot(&search.reached, 0, 0);
    bool is_found = false;
    for (size_t i = 0; !is_found && i < search.reached.entries.count; i++) {
        PairEntry place = search.reached.entries.items[i];
        is_found = follow(&search, (size_t)place.first, (size_t)place.second);
    }
    ARRAY_FREE(&search.parts);
    pair_map_free(&search.reached);
    return is_found;
}

static size_t common_suffix(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b), size = 0;
    while (size < a_length && size < b_length && a[a_length - size - 1] == b[b_length - size - 1])
        size++;
    return size;
}

static int compare_backwards(uint32_t left, uint32_t right, const void *paths)
{
    const char *a = ((const char *const *)paths)[left], *b = ((const char *const *)paths)[right];
    ORDER_BY(strcmp(path_base(a), path_base(b)));
    size_t size = common_suffix(a, b), a_rest = strlen(a) - size, b_rest = strlen(b) - size;
    return a_rest && b_rest ? COMPARE(a[a_rest - 1], b[b_rest - 1]) : COMPARE(a_rest, b_rest);
}

/* Where the last whole components that are more than `shared` bytes long begin. */
static size_t start_beyond(const char *path, size_t shared)
{
    size_t length = strlen(path), base = (size_t)(path_base(path) - path);
    if (length - base > shared)
        return base;
    size_t start = length > shared ? length - shared - 1 : 0;
    while (start && path[start - 1] != '/' && path[start - 1] != '\\')
        start--;
    return start;
}

const char **shorten_paths(const char *const *paths, size_t count)
{
    CLEANUP(string_set_free) StringSet set = {0};
    AUTO_FREE uint32_t *numbers = allocate(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = paths[i] ? string_set_add(&set, paths[i]) : NO_INDEX;

    /* Sorted by base name and then backwards, the path most like each is next to it. */
    const char **distinct = set.strings.items;
    AUTO_FREE uint32_t *order = sorted_order(set.strings.count, compare_backwards, distinct);
    AUTO_FREE size_t *starts = allocate(set.strings.count, sizeof *starts);
    for (size_t i = 0; i < set.strings.count; i++)
        starts[i] = start_beyond(distinct[i], 0);
    for (size_t i = 1; i < set.strings.count; i++) {
        const char *a = distinct[order[i - 1]], *b = distinct[order[i]];
        if (!text_equal(path_base(a), path_base(b)))
            continue;
        size_t shared = common_suffix(a, b);
        starts[order[i - 1]] = SMALLER(starts[order[i - 1]], start_beyond(a, shared));
        starts[order[i]] = start_beyond(b, shared);
    }

    const char **short_paths = allocate(count, sizeof *short_paths);
    for (size_t i = 0; i < count; i++)
        short_paths[i] = paths[i] ? paths[i] + starts[numbers[i]] : NULL;
    return short_paths;
}
