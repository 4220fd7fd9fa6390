/* The comparison as CSV: one row a function, with whole names. What is unknown is left empty. */
#include <math.h>

#include "report/diff/report.h"
#include "report/table.h"

static void add_columns(Table *table)
{
    static const char *const texts[] = {"name", "module", "file", "status"};
    static const char *const numbers[] = {
        "base_self",      "new_self",     "base_share",        "new_share",    "change",
        "uncertainty",    "growth",       "base_calls",        "new_calls",    "base_self_calls",
        "new_self_calls", "calls_change", "calls_uncertainty", "calls_growth", "regression"};
    for (size_t i = 0; i < LENGTH_OF(texts); i++)
        table_add_column(table, texts[i], COLUMN_TEXT, 0);
    for (size_t i = 0; i < LENGTH_OF(numbers); i++)
        table_add_column(table, numbers[i], COLUMN_NUMBER, 0);
}

static void add_number(Table *table, double value)
{
    if (isfinite(value))
        table_add_format(table, value == floor(value) ? "%.0f" : "%.10g", value);
    else
        table_add_text(table, NULL);
}

static void add_pair(Table *table, const ComparedFunction *row, double base, double mean)
{
    add_number(table, row->sides[SIDE_BASE].is_present ? base : NAN);
    add_number(table, row->sides[SIDE_NEW].is_present ? mean : NAN);
}

static void add_change(Table *table, const Change *change)
{
    add_number(table, change->difference);
    add_number(table, change->uncertainty);
    add_number(table, change->growth);
}

static void add_row(Table *table, const ComparedFunction *row)
{
    const Means *a = &row->sides[SIDE_BASE], *b = &row->sides[SIDE_NEW];
    table_add_text(table, row->name);
    table_add_text(table, row->module);
    table_add_text(table, row->file);
    table_add_text(table, function_presence(row));
    add_pair(table, row, a->self, b->self);
    add_pair(table, row, a->share, b->share);
    add_change(table, &row->time);
    add_pair(table, row, a->calls, b->calls);
    add_pair(table, row, a->self_calls, b->self_calls);
    add_change(table, &row->calls);
    table_add_text(table, function_regressed(row) ? "true" : "false");
}

void write_diff_csv(const DiffReport *report, Output *out)
{
    CLEANUP(table_free) Table table = {0};
    add_columns(&table);
    for (size_t i = 0, count = diff_row_count(report, 0); i < count; i++)
        add_row(&table, &report->comparison->functions.items[i]);
    table_write_csv(&table, out);
}
