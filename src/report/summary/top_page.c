#include "report/summary/top_page.h"

#include <inttypes.h>
#include <math.h>

#include "base/numbers.h"
#include "base/text.h"

enum { USUAL_ROWS = 20, FEWEST_ROWS = 5, MOST_ROWS = 40, PROMPT_LINES = 2 };

void page_say(Page *page, Style style, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *raw = format_string_v(format, arguments);
    va_end(arguments);
    const char *text = text_printable(&page->arena, raw);
    Output *out = page->terminal.out;
    if (!page->is_markdown) {
        terminal_put_paragraph(&page->terminal, style, label, text);
        return;
    }
    put_text(out, out->length ? "\n" : "");
    put_text(out, label);
    put_markdown_text(out, text);
    put_char(out, '\n');
}

void page_add_table(Page *page, const Table *table)
{
    put_char(page->terminal.out, '\n');
    if (page->is_markdown)
        table_write_markdown(table, page->terminal.out);
    else
        table_write_terminal(table, &page->terminal);
}

size_t page_room(const Page *page, size_t reserved)
{
    if (page->is_markdown || page->terminal.height == SIZE_MAX)
        return USUAL_ROWS;
    size_t used = reserved + PROMPT_LINES + 2; /* A blank line and the titles. */
    for (size_t i = 0; i < page->terminal.out->length; i++)
        used += page->terminal.out->buffer[i] == '\n';
    if (page->terminal.height < used + FEWEST_ROWS)
        return FEWEST_ROWS;
    return SMALLER(page->terminal.height - used, MOST_ROWS);
}

static const char *grouped(Arena *arena, uint64_t count)
{
    const char *groups = "";
    for (; count >= 1000; count /= 1000)
        groups = arena_format(arena, ",%03u%s", (unsigned)(count % 1000), groups);
    return arena_format(arena, "%" PRIu64 "%s", count, groups);
}

const char *page_count(Page *page, uint64_t count)
{
    return grouped(&page->arena, count);
}

/* A sum that fits in 64 bits can round to a double that does not. */
static const char *rounded(Arena *arena, double amount)
{
    return amount < 0x1p64 ? grouped(arena, (uint64_t)round(amount))
                           : arena_format(arena, "%.0f", amount);
}

const char *page_rounded(Page *page, double amount)
{
    return rounded(&page->arena, amount);
}

void page_add_time(const Page *page, Table *table, double time)
{
    CLEANUP(arena_free) Arena scratch = {0};
    const char *text = page->decimals ? arena_format(&scratch, "%.*f", page->decimals, time)
                                      : rounded(&scratch, time);
    table_add_format(table, "%s", text)->style = time > 0 ? STYLE_PLAIN : STYLE_DIM;
}

const char *page_at_least(const Page *page)
{
    return page->is_markdown || page->terminal.has_unicode ? "\u2265" : ">=";
}

const char *page_path(Page *page, const char *const *names, size_t count)
{
    bool has_unicode = page->is_markdown || page->terminal.has_unicode;
    const char *arrow = page->report->options->is_inverted ? (has_unicode ? "\u2190" : "<-")
                                                           : (has_unicode ? "\u2192" : "->");
    CLEANUP(output_free) Output text = {0};
    for (size_t i = 0, skipped = 0; i < count; i++) {
        skipped = names[i] ? 0 : skipped + 1;
        if (skipped && i + 1 < count && !names[i + 1])
            continue;
        if (text.length)
            put_format(&text, " %s ", arrow);
        if (skipped)
            put_format(&text, "(%zu more)", skipped);
        else
            put_text(&text, names[i]);
    }
    return arena_string(&page->arena, output_text(&text));
}

static bool shows_errors(const Page *page)
{
    const Metric *metric = &page->report->profile->metric;
    return !metric->is_exact && !metric->lacks_counts;
}

void page_add_share_columns(const Page *page, Table *table, const char *time_title)
{
    table_add_column(table, "Share", COLUMN_NUMBER, 0);
    table_add_column(table, "", COLUMN_BAR, 3);
    table_add_column(table, time_title, COLUMN_NUMBER, 0);
    if (shows_errors(page))
        table_add_column(table, "Error", COLUMN_NUMBER, 2);
}

void page_add_share_cells(Page *page, Table *table, Share share, double longest)
{
    double time = share.amount;
    table_add_format(table, "%.1f%%", page->total > 0 ? 100 * (time / page->total) : 0)->style =
        time > 0 ? STYLE_BOLD : STYLE_DIM;
    table_add_bar(table, longest > 0 ? time / longest : 0)->style = STYLE_CYAN;
    if (share.is_lower_bound)
        table_add_format(table, "%s%.*f", page_at_least(page), page->decimals, time);
    else
        page_add_time(page, table, time);
    if (!shows_errors(page))
        return;
    const char *sign = page->is_markdown || page->terminal.has_unicode ? "\u00b1" : "+-";
    if (time > 0 && !share.is_lower_bound)
        table_add_format(table, "%s%.*f", sign, page->decimals, sqrt(share.variance))->style =
            STYLE_DIM;
    else
        table_add_text(table, NULL);
}

void page_say_rest(Page *page, const Rows *rows, size_t shown, const char *noun)
{
    double rest = 0;
    for (size_t i = shown; i < rows->count; i++)
        rest += rows->items[i].self;
    if (shown < rows->count)
        page_say(page, STYLE_DIM, "", "%.1f%% is in %s more %s%s; --limit=0 shows all.",
                 page->total > 0 ? 100 * rest / page->total : 0,
                 page_count(page, rows->count - shown), noun, plural(rows->count - shown));
}
