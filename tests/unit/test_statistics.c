#include <math.h>

#include "analysis/compare/statistics.h"
#include "base/memory.h"
#include "unit.h"

/* Critical values as any table of Student's distribution prints them, to three decimals. */
static const struct {
    double freedom, points[4];
} TABLE[] = {
    {1, {1.000, 6.314, 12.706, 318.309}},     {2, {0.816, 2.920, 4.303, 22.327}},
    {4, {0.741, 2.132, 2.776, 7.173}},        {9, {0.703, 1.833, 2.262, 4.297}},
    {18, {0.688, 1.734, 2.101, 3.610}},       {60, {0.679, 1.671, 2.000, 3.232}},
    {120, {0.677, 1.658, 1.980, 3.160}},      {9e6, {0.674, 1.645, 1.960, 3.090}},
    {INFINITY, {0.674, 1.645, 1.960, 3.090}},
};
static const double TAILS[] = {0.25, 0.05, 0.025, 0.001};

TEST(tails_match_the_table)
{
    for (size_t i = 0; i < LENGTH_OF(TABLE); i++) {
        for (size_t j = 0; j < LENGTH_OF(TAILS); j++) {
            double t = TABLE[i].points[j], freedom = TABLE[i].freedom;
            assert_true(student_tail(t - 0.0005, freedom) > TAILS[j]);
            assert_true(student_tail(t + 0.0005, freedom) < TAILS[j]);
            assert_float_equal(student_tail(-t, freedom), (1 - TAILS[j]), 2e-4);
        }
        assert_float_equal(student_tail(0, TABLE[i].freedom), 0.5, 1e-7);
    }
}

TEST(margins_match_the_table)
{
    for (size_t i = 0; i < LENGTH_OF(TABLE); i++)
        assert_float_equal(variance_margin((Variance){1, TABLE[i].freedom}), TABLE[i].points[2],
                           5e-4);
}

TEST(binomial_tails_match_counting)
{
    assert_float_equal(binomial_tail(8, 2, 0.5), ((45 + 10 + 1) / 1024.0), 1e-7);
    assert_float_equal(binomial_tail(1, 3, 1.0 / 6), (1 - 625 / 1296.0), 1e-7);
    assert_float_equal(binomial_tail(3, 0, 0.1), 0.001, 1e-9);
    assert_float_equal(binomial_tail(0, 5, 0.5), 1, 1e-7);
    /* One and two deviations above the mean, as tables of the normal distribution have them. */
    assert_float_equal(binomial_tail(80200.5, 79799.5, 0.5), 0.158655, 1e-5);
    assert_float_equal(binomial_tail(501000.5, 498999.5, 0.5), 0.022750, 1e-5);
}

TEST(moments_take_runs_of_one_value)
{
    Moments moments = {0}; /* 2, 4, 4, 4, 5, 5, 7, 9 */
    moments_add(&moments, 4, 3);
    moments_add(&moments, 2, 1);
    moments_add(&moments, 100, 0);
    moments_add(&moments, 9, 1);
    moments_add(&moments, 5, 2);
    moments_add(&moments, 7, 1);
    assert_float_equal(moments_mean(&moments), 5, 1e-6);
    assert_float_equal(moments_variance(&moments), (32.0 / 7), 1e-6);
}

TEST(large_equal_counts_have_no_variance)
{
    Moments moments = {0};
    for (int i = 0; i < 1000; i++)
        moments_add(&moments, 123456789013.0, 1);
    assert_true(moments_variance(&moments) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tails_match_the_table),
        cmocka_unit_test(margins_match_the_table),
        cmocka_unit_test(binomial_tails_match_counting),
        cmocka_unit_test(moments_take_runs_of_one_value),
        cmocka_unit_test(large_equal_counts_have_no_variance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
