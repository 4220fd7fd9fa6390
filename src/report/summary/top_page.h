/* The page that a summary is written on. Only the top files include this. */
#pragma once

#include "report/rows.h"
#include "report/table.h"

typedef struct {
    const Report *report;
    Terminal terminal; /* Its output collects the page, whatever the layout. */
    bool is_markdown;
    double total; /* In the profile's unit. */
    int decimals; /* Enough to show one sample. */
    Arena arena;
} Page;

void page_say(Page *page, Style style, const char *label, const char *format, ...)
    PRINTF_LIKE(4, 5);
void page_add_table(Page *page, const Table *table);
/* How many rows fit on the screen, if `reserved` more lines follow them. */
size_t page_room(const Page *page, size_t reserved);

/* With commas between thousands. */
const char *page_count(Page *page, uint64_t count);
const char *page_rounded(Page *page, double amount);
void page_add_time(const Page *page, Table *table, double time);

typedef struct {
    double amount, variance;
    bool is_lower_bound;
} Share;

/* What goes before a figure that is a lower bound. */
const char *page_at_least(const Page *page);

/* Names joined by arrows. Each run of NULL becomes a count, as in "(3 more)". */
const char *page_path(Page *page, const char *const *names, size_t count);

/* The columns that every table starts with: share, bar, time and sampling error. The bar is full
 * at `longest`. */
void page_add_share_columns(const Page *page, Table *table, const char *time_title);
void page_add_share_cells(Page *page, Table *table, Share share, double longest);
/* Says how much time is in the rows after the first `shown`. */
void page_say_rest(Page *page, const Rows *rows, size_t shown, const char *noun);

void top_add_rows(Page *page);
void top_add_parts(Page *page);
void top_add_tree(Page *page);
/* The main phases and the hottest path, where stacks measure them. */
void top_add_outline(Page *page);
