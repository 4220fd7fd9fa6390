#include "report/html/code.h"

#include <float.h>
#include <inttypes.h>

#include "base/numbers.h"

/* docs/html.md quotes it. */
enum { MOST_FUNCTIONS = 30 };

static const Instruction *add_ticks(const PageCode *code, const Location *location, double ticks)
{
    uint32_t place = code->places[location->function];
    return place == NO_INDEX ? NULL
                             : instructions_add(&code->items[place], location->address, ticks);
}

PageCode page_code_read(const Report *report, const Rows *rows)
{
    const Profile *profile = report->profile;
    PageCode code = {.places = allocate_indexes(profile->functions.count)};
    size_t count = report->options->omits_source ? 0 : SMALLER(rows->count, MOST_FUNCTIONS);
    for (uint32_t i = 0; i < count; i++) {
        const Row *row = &rows->items[i];
        ARRAY_PUSH(&code, (Instructions){0});
        if (row->self > 0 &&
            instructions_read(ARRAY_LAST(&code), report, &profile->functions.items[row->function],
                              INLINED_OWN, &(Error){0}))
            code.places[row->function] = i;
    }
    FOR_EACH (sample, &profile->samples)
        add_ticks(&code, &profile->locations.items[sample->location],
                  graph_sample_ticks(report->graph, sample));
    /* Too little to show, but it keeps the instructions that another metric needs. */
    FOR_EACH (sample, &profile->other_samples)
        add_ticks(&code, &profile->locations.items[sample->location], DBL_MIN);
    return code;
}

uint32_t page_code_find(const PageCode *code, const Location *location)
{
    const Instruction *taker = add_ticks(code, location, 0);
    return taker ? (uint32_t)(taker - code->items[code->places[location->function]].items)
                 : NO_INDEX;
}

void data_code(Json *data, const PageCode *code, const Graph *graph, const StringSet *files)
{
    CLEANUP(arena_free) Arena arena = {0};
    json_open(data, "code", '[');
    FOR_EACH (function, code) {
        json_open(data, NULL, '[');
        FOR_EACH (item, function) {
            if (!instructions_are_hot_near(function, item))
                continue;
            json_open(data, NULL, '{');
            json_count(data, "index", (uint64_t)(item - function->items));
            json_text(data, "address", arena_format(&arena, "%" PRIx64, item->address));
            json_text(data, "text", item->text);
            json_index(data, "file", item->file ? string_set_find(files, item->file) : NO_INDEX);
            json_count(data, "line", item->line);
            json_rounded(data, "self", graph_time(graph, item->ticks));
            json_mark(data, "sharesBin", item->shares_bin);
            json_close(data, '}');
        }
        json_close(data, ']');
    }
    json_close(data, ']');
}

void page_code_free(PageCode *code)
{
    FOR_EACH (function, code)
        instructions_free(function);
    ARRAY_FREE(code);
    free(code->places);
}
