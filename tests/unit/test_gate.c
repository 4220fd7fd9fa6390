/* The gate's error rates, on seeded simulations of a program with ten hot functions. Samples follow
 * Poisson's law around a time that the machine stretches, for the run and for each function. */
#include <math.h>

#include "analysis/compare/trials.h"
#include "base/text.h"
#include "model/builder.h"
#include "unit.h"

enum { FUNCTIONS = 10, COLD_FUNCTIONS = 100, COMPARISONS = 400, RATE = 100 };

static const char *const NAMES[FUNCTIONS] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"};
static const double SAMPLES[FUNCTIONS] = {100, 30, 60, 40, 20, 15, 12, 10, 8, 5};

typedef struct {
    size_t trials;
    double run_noise, function_noise;
    size_t function; /* The one that grows. */
    double growth;
    double slowdown; /* Of the new side's machine. */
    bool normalizes;
    size_t more_base_trials;
    bool has_cold_functions; /* Many, with a sample in every other run. */
} Scenario;

typedef struct {
    double failed, caught, inconclusive;
    double covered; /* The function's interval held its true change. */
    double detectable, trials_needed;
} Rates;

static double stretch(unsigned short *seed, double deviation)
{
    double radius = sqrt(-2 * log(1 - erand48(seed)));
    return exp(deviation * radius * cos(2 * M_PI * erand48(seed)));
}

static uint64_t poisson(unsigned short *seed, double mean)
{
    uint64_t count = 0;
    while ((mean += log(1 - erand48(seed))) > 0)
        count++;
    return count;
}

static void add_trial(Trials *trials, const Scenario *scenario, Side side, unsigned short *seed)
{
    CLEANUP(profile_free) Profile profile = {0};
    Error error;
    uint32_t clock = profile_clock(&profile, NO_INDEX, cpu_clock(RATE, 1));
    uint32_t module = profile_module(&profile, (Module){.path = "program", .is_program = true});
    double speed = stretch(seed, scenario->run_noise) * (1 + side * scenario->slowdown);
    size_t count = FUNCTIONS + (scenario->has_cold_functions ? COLD_FUNCTIONS : 0);
    for (size_t i = 0; i < count; i++) {
        const char *name = i < FUNCTIONS ? NAMES[i] : arena_format(&profile.arena, "cold%zu", i);
        double mean =
            (i < FUNCTIONS ? SAMPLES[i] : 0.5) * speed * stretch(seed, scenario->function_noise);
        if (side == SIDE_NEW && i == scenario->function)
            mean *= 1 + scenario->growth;
        Function function = {.symbol = name, .name = name, .address = i, .module = module};
        Location location = {i, profile_function(&profile, function), NO_INDEX, i};
        profile_add_sample(&profile, (Sample){profile_location(&profile, location), NO_INDEX,
                                              NO_INDEX, clock, NO_TIME, 0, poisson(seed, mean)});
    }
    assert_true(profile_finish(&profile, false, &error));
    assert_true(profile_choose_metric(&profile, NULL, &error));
    TrialSource source = {.name = "run", .side = side, .had_samples = true};
    assert_true(trials_add(trials, &profile, &source, &error));
}

static void count_outcome(Rates *rates, const Scenario *scenario, const Comparison *comparison)
{
    rates->failed += comparison->verdict == VERDICT_REGRESSION;
    rates->inconclusive += comparison->verdict == VERDICT_INCONCLUSIVE;
    rates->detectable += comparison->detectable;
    rates->trials_needed += (double)comparison->trials_needed;
    double truth = SAMPLES[scenario->function] * scenario->growth / RATE;
    FOR_EACH (row, &comparison->functions) {
        if (!text_equal(row->name, NAMES[scenario->function]))
            continue;
        rates->caught += row->time.is_regression;
        rates->covered += fabs(row->time.difference - truth) <= row->time.uncertainty;
    }
}

static Rates simulate(Scenario scenario)
{
    unsigned short seed[3] = {1, 2, 3};
    CompareOptions options = {0.1, NAN, 0.15, scenario.normalizes};
    Rates sums = {0};
    for (int i = 0; i < COMPARISONS; i++) {
        CLEANUP(trials_free) Trials trials = {0};
        for (size_t trial = 0; trial < scenario.trials; trial++)
            for (Side side = 0; side < SIDE_COUNT; side++)
                add_trial(&trials, &scenario, side, seed);
        for (size_t trial = 0; trial < scenario.more_base_trials; trial++)
            add_trial(&trials, &scenario, SIDE_BASE, seed);
        CLEANUP(comparison_free) Comparison comparison = {0};
        CLEANUP(diagnostics_free) Diagnostics diagnostics = {0};
        Error error;
        assert_true(compare_trials(&comparison, &trials, &options, &diagnostics, &error));
        count_outcome(&sums, &scenario, &comparison);
    }
    Rates rates = {
        sums.failed / COMPARISONS,       sums.caught / COMPARISONS,
        sums.inconclusive / COMPARISONS, sums.covered / COMPARISONS,
        sums.detectable / COMPARISONS,   sums.trials_needed / fmax(sums.inconclusive, 1)};
    print_message("%2zu trials, noise %2.0f%%/%2.0f%%, %+4.0f%% in %3.0f samples a run%s: failed "
                  "%5.1f%%, caught %5.1f%%, inconclusive %5.1f%%\n",
                  scenario.trials, 100 * scenario.run_noise, 100 * scenario.function_noise,
                  100 * scenario.growth, SAMPLES[scenario.function],
                  scenario.normalizes ? ", as shares" : "", 100 * rates.failed, 100 * rates.caught,
                  100 * rates.inconclusive);
    return rates;
}

TEST(equal_builds_seldom_fail)
{
    static const size_t trials[] = {1, 2, 3, 10};
    static const double noises[][2] = {{0, 0}, {0.05, 0.03}, {0.12, 0.08}};
    for (size_t i = 0; i < LENGTH_OF(trials); i++) {
        for (size_t j = 0; j < LENGTH_OF(noises); j++) {
            Rates rates = simulate((Scenario){trials[i], noises[j][0], noises[j][1], .growth = 0});
            assert_true(rates.failed <= 0.05);
            assert_true(rates.covered >= 0.93);
        }
    }
}

TEST(three_trials_measure_more_noise_than_is_assumed)
{
    assert_true(simulate((Scenario){3, 0.3, 0.1, .growth = 0}).failed <= 0.05);
    assert_true(simulate((Scenario){3, 0, 0.3, .growth = 0}).failed <= 0.05);
}

TEST(stray_samples_do_not_fail_one_run_against_a_long_baseline)
{
    Scenario scenario = {1, 0.05, 0.03, .more_base_trials = 9, .has_cold_functions = true};
    assert_true(simulate(scenario).failed <= 0.05);
}

TEST(ten_trials_catch_a_growth_of_30_percent)
{
    assert_true(simulate((Scenario){10, 0.05, 0.03, .function = 1, .growth = 0.3}).caught >= 0.45);
    assert_true(simulate((Scenario){10, 0.05, 0.03, .function = 0, .growth = 0.3}).caught >= 0.9);
}

TEST(a_doubling_is_caught_from_few_trials)
{
    for (size_t trials = 1; trials <= 3; trials++)
        assert_true(simulate((Scenario){trials, 0.05, 0.03, .growth = 1}).caught >= 0.6);
}

TEST(shares_ignore_a_slower_machine)
{
    Scenario scenario = {10, 0.3, 0.03, .slowdown = 0.5, .normalizes = true};
    assert_true(simulate(scenario).failed <= 0.05);
    scenario.growth = 0.4;
    assert_true(simulate(scenario).caught >= 0.9);
    scenario = (Scenario){1, 0.3, 0.12, .slowdown = 0.5, .normalizes = true};
    assert_true(simulate(scenario).failed <= 0.05);
}

TEST(the_smallest_change_is_caught_half_the_time)
{
    Scenario scenario = {10, 0.12, 0, .growth = 0};
    scenario.slowdown = simulate(scenario).detectable;
    double failed = simulate(scenario).failed;
    assert_true(failed > 0.45 &&
                failed < 0.8); /* The functions add their chances to the total's. */
}

TEST(the_trials_needed_are_about_enough)
{
    Scenario scenario = {5, 0.12, 0, .growth = 0};
    Rates few = simulate(scenario);
    assert_true(few.inconclusive > 0.9);
    scenario.trials = (size_t)(few.trials_needed * 1.3);
    assert_true(simulate(scenario).inconclusive < 0.25);
    scenario.trials = (size_t)(few.trials_needed * 0.6);
    assert_true(simulate(scenario).inconclusive > 0.75);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_builds_seldom_fail),
        cmocka_unit_test(three_trials_measure_more_noise_than_is_assumed),
        cmocka_unit_test(stray_samples_do_not_fail_one_run_against_a_long_baseline),
        cmocka_unit_test(ten_trials_catch_a_growth_of_30_percent),
        cmocka_unit_test(a_doubling_is_caught_from_few_trials),
        cmocka_unit_test(shares_ignore_a_slower_machine),
        cmocka_unit_test(the_smallest_change_is_caught_half_the_time),
        cmocka_unit_test(the_trials_needed_are_about_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
