#include "report/diff/report.h"

#include <math.h>

#include "base/numbers.h"
#include "base/text.h"
#include "names/short_names.h"
#include "report/labels.h"

static const DiffFormat FORMATS[] = {
    {"top", "the largest changes, for a terminal", write_diff_top, false},
    {"markdown", "the same, for a pull request", write_diff_markdown, false},
    {"html", "what grew and shrank, for a browser", write_diff_html, true},
    {"csv", "every function, for a spreadsheet", write_diff_csv, false},
    {"json", "every function and the verdict, for scripts", write_diff_json, false},
};

const DiffFormat *diff_format_at(size_t index)
{
    return index < LENGTH_OF(FORMATS) ? &FORMATS[index] : NULL;
}

const DiffFormat *diff_format_named(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(FORMATS); i++)
        if (text_equal(name, FORMATS[i].name))
            return &FORMATS[i];
    return NULL;
}

size_t diff_row_count(const DiffReport *report, unsigned usual)
{
    const Comparison *comparison = report->comparison;
    size_t limit = report->has_limit ? report->limit : usual, all = comparison->functions.count;
    size_t count = limit ? SMALLER(limit, all) : all;
    while (count < all && function_regressed(&comparison->functions.items[count]))
        count++;
    return count;
}

const char **diff_labels(Arena *arena, const Comparison *comparison, size_t count)
{
    const ComparedFunction *rows = comparison->functions.items;
    AUTO_FREE const char **names = allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = rows[i].name;
    const char **labels = shorten_names(arena, names, count);
    for (size_t i = 0; i < count; i++) {
        if (rows[i].qualifier)
            labels[i] = arena_format(arena, "%s (%s)", labels[i], rows[i].qualifier);
        if (rows[i].is_in_library && !rows[i].says_module)
            labels[i] = arena_format(arena, "%s [%s]", labels[i], rows[i].module);
    }
    return labels;
}

static const char *joined(Arena *arena, const char *first, const char *word, const char *second)
{
    if (!first || !second)
        return first ? first : second;
    return arena_format(arena, "%s%s%s", first, word, second);
}

static const char *measure_name(const Comparison *comparison)
{
    return comparison->options.normalizes ? "share of the time" : metric_title(comparison->metric);
}

/* An event's name, such as Ir, is no noun. */
static const char *what_grows(Arena *arena, const Comparison *comparison)
{
    const char *name = measure_name(comparison);
    return name == comparison->metric ? arena_format(arena, "cost in %s", name) : name;
}

/* NULL if nothing of this kind regressed. */
static const char *describe_growth(Arena *arena, const Comparison *comparison, bool of_calls)
{
    size_t count = 0;
    FOR_EACH (function, &comparison->functions)
        count += (of_calls ? function->calls : function->time).is_regression;
    bool in_total = (of_calls ? comparison->total.calls : comparison->total.time).is_regression;
    if (!count && !in_total)
        return NULL;
    const CompareOptions *options = &comparison->options;
    const char *functions =
        count ? arena_format(arena, "%zu function%s", count, plural(count)) : NULL;
    return arena_format(arena, "%s grew by more than %g%% in %s",
                        of_calls ? "calls" : what_grows(arena, comparison),
                        100 * (of_calls ? options->calls_threshold : options->time_threshold),
                        joined(arena, functions, " and in ", in_total ? "the total" : NULL));
}

static const char *describe_blindness(Arena *arena, const Comparison *comparison)
{
    double threshold = comparison->options.time_threshold;
    if (!(comparison->detectable > threshold))
        return NULL;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (comparison->sides[side].samples == 0)
            return arena_format(arena, "the %s side has no samples; profile a longer run",
                                side == SIDE_BASE ? "base" : "new");
    const char *remedy =
        comparison->trials_needed
            ? arena_format(arena, "about %zu trials a side are needed", comparison->trials_needed)
            : "no practical number of trials would, so raise the threshold";
    return arena_format(arena, "these trials could not have shown a growth of %g%%; %s",
                        100 * threshold, remedy);
}

static const char *describe_doubtful_counts(Arena *arena, const Comparison *comparison)
{
    if (!comparison->doubtful_counts)
        return NULL;
    return arena_format(arena,
                        "calls seem to have grown by more than %g%%, but vary too much between "
                        "trials to tell; add trials",
                        100 * comparison->options.calls_threshold);
}

static const char *describe_doubtful_share(Arena *arena, const Comparison *comparison)
{
    const double *shares = comparison->doubtful_shares;
    if (shares[SIDE_BASE] == 0)
        return NULL;
    double growth = growth_against_rest(shares);
    return arena_format(arena,
                        "a function's share rose from %.1f%% to %.1f%%: either it grew%s or the "
                        "rest got faster; compare on one machine, without --normalize",
                        100 * shares[SIDE_BASE], 100 * shares[SIDE_NEW],
                        isfinite(growth) ? arena_format(arena, " by %.0f%%", 100 * growth) : "");
}

static const char *describe_doubts(Arena *arena, const Comparison *comparison)
{
    static const char also[] = ". Also, ";
    const char *of_time = joined(arena, describe_doubtful_share(arena, comparison), also,
                                 describe_blindness(arena, comparison));
    if (comparison->doubts_elapsed)
        of_time =
            joined(arena, of_time, also,
                   "the elapsed time seems to have grown, but varies too much to tell; add trials");
    return joined(arena, of_time, also, describe_doubtful_counts(arena, comparison));
}

static const char *describe_limit(Arena *arena, double threshold, const char *measure)
{
    return isnan(threshold) ? NULL : arena_format(arena, "%g%% in %s", 100 * threshold, measure);
}

static const char *describe_regression(Arena *arena, const Comparison *comparison)
{
    static const char also[] = ", and the ";
    const char *elapsed = !function_regressed(&comparison->elapsed)
                              ? NULL
                              : arena_format(arena, "elapsed time grew by more than %g%%",
                                             100 * comparison->options.time_threshold);
    return joined(arena, joined(arena, describe_growth(arena, comparison, false), also, elapsed),
                  also, describe_growth(arena, comparison, true));
}

const char *diff_verdict_sentence(Arena *arena, const Comparison *comparison)
{
    if (comparison->verdict == VERDICT_REGRESSION)
        return arena_format(arena, "Verdict: regression. The %s.",
                            describe_regression(arena, comparison));
    if (comparison->verdict == VERDICT_INCONCLUSIVE)
        return arena_format(arena, "Verdict: inconclusive, as %s.",
                            describe_doubts(arena, comparison));
    const CompareOptions *options = &comparison->options;
    const char *limits =
        joined(arena, describe_limit(arena, options->time_threshold, measure_name(comparison)),
               " or ", describe_limit(arena, options->calls_threshold, "calls"));
    return limits
               ? arena_format(arena, "Verdict: pass. Nothing clearly grew by more than %s.", limits)
               : NULL;
}

static const char *describe_side(Arena *arena, const char *label, const SideSummary *side,
                                 bool is_exact)
{
    const char *more =
        side->trials > 1 ? arena_format(arena, " and %zu more", side->trials - 1) : "";
    const char *samples = is_exact         ? "counted exactly"
                          : side->has_time ? arena_format(arena, "%.0f sample%s", side->samples,
                                                          plural((uint64_t)llround(side->samples)))
                                           : "no time";
    return arena_format(arena, "%s: %s%s (%zu trial%s, %s%s).", label,
                        text_printable(arena, side->name), more, side->trials, plural(side->trials),
                        samples, side->has_calls ? "" : ", no call counts");
}

static const char *describe_sensitivity(Arena *arena, const Comparison *comparison)
{
    if (isinf(comparison->detectable))
        return "These trials have too few samples to show a change in time.";
    return arena_format(arena,
                        "The smallest change that these trials could have shown is %.1f%% in %s.",
                        100 * comparison->detectable,
                        comparison->options.normalizes ? "the best measured share" : "the total");
}

void diff_explanations(Arena *arena, const Comparison *comparison, StringArray *sentences)
{
    const SideSummary *sides = comparison->sides;
    ARRAY_PUSH(sentences, describe_side(arena, "Base", &sides[SIDE_BASE], comparison->is_exact));
    ARRAY_PUSH(sentences, describe_side(arena, "New", &sides[SIDE_NEW], comparison->is_exact));
    if (!sides[SIDE_BASE].has_time || !sides[SIDE_NEW].has_time)
        return;
    const char *unit = comparison->options.normalizes ? "percent" : comparison->unit,
               *title = metric_title(comparison->metric);
    ARRAY_PUSH(sentences,
               arena_format(
                   arena, "Figures are means per trial, with self %s%s%s; +/- is a 95%% interval.",
                   title, text_equal(title, unit) ? "" : " in ",
                   text_equal(title, unit) ? "" : unit));
    const ComparedFunction *elapsed = &comparison->elapsed;
    if (elapsed->sides->is_present)
        ARRAY_PUSH(
            sentences,
            arena_format(arena, "Elapsed time went from %.3f to %.3f seconds (%+.1f%% +/- %.1f%%).",
                         elapsed->sides[SIDE_BASE].self, elapsed->sides[SIDE_NEW].self,
                         100 * elapsed->time.growth, 100 * elapsed->time.growth_uncertainty));
    if (comparison->is_exact)
        return;
    if (sides[SIDE_BASE].assumes_noise || sides[SIDE_NEW].assumes_noise)
        ARRAY_PUSH(sentences, arena_format(arena,
                                           "With under three trials, runs are assumed to vary by "
                                           "%g%% (--noise).",
                                           100 * comparison->options.noise));
    ARRAY_PUSH(sentences, describe_sensitivity(arena, comparison));
}
