/* Coarse times keep the sum of every grain, however the processes' starts lie. */
#include "unit.h"

#include "model/builder.h"
#include "model/coarse_times.h"

enum { PROCESSES = 40, MILLISECONDS = 1000, LOCATIONS = 3, MOST_GRAINS = 4096 };

/* In no order, and between milliseconds. */
static uint64_t start_of(uint32_t process)
{
    return UINT64_C(1700000000123456789) + (uint64_t)(process * 17 % PROCESSES + 1) * 13370001;
}

static uint64_t weight_of(uint32_t process, uint32_t time)
{
    return 1 + hash_pair(process, time) % 100;
}

static Profile load(size_t most)
{
    Profile profile = {.start_date = start_of(0)};
    Coarsening coarsening = {.most = most};
    for (uint32_t i = 0; i < PROCESSES; i++) {
        profile_add_process(&profile, (Process){.start_date = start_of(i), .time_step = 1});
        uint32_t clock = profile_clock(&profile, i, cpu_clock(1000, 1));
        uint32_t track = profile_track(&profile, (Track){.process = i});
        for (uint32_t time = 0; time < MILLISECONDS; time++)
            profile_add_sample(&profile, (Sample){time % LOCATIONS, NO_INDEX, track, clock, time, 0,
                                                  weight_of(i, time)});
        profile_seal_processes(&profile);
        coarsen_times(&coarsening, &profile);
    }
    return profile;
}

TEST(few_samples_keep_their_times)
{
    CLEANUP(profile_free) Profile profile = load((size_t)PROCESSES * MILLISECONDS);
    assert_int_equal(profile.time_grain, 0);
    assert_int_equal(profile.samples.count, PROCESSES * MILLISECONDS);
}

TEST(every_grain_keeps_its_sum)
{
    CLEANUP(profile_free) Profile profile = load(5000);
    uint64_t lead, expected[MOST_GRAINS] = {0}, found[MOST_GRAINS] = {0};
    assert_in_range(profile.samples.count, 1250, 5000);
    assert_true(find_grain_lead(&profile, &lead));
    for (uint32_t i = 0; i < PROCESSES; i++) {
        uint64_t start = (uint64_t)process_milliseconds(&profile, &profile.processes.items[i]);
        for (uint32_t time = 0; time < MILLISECONDS; time++)
            expected[(lead + start + time) / profile.time_grain] += weight_of(i, time);
    }
    FOR_EACH (sample, &profile.samples)
        found[(lead + (uint64_t)sample_milliseconds(&profile, sample)) / profile.time_grain] +=
            sample->weight;
    assert_memory_equal(found, expected, sizeof found);
}

TEST(times_go_when_no_grain_is_enough)
{
    CLEANUP(profile_free) Profile profile = load(50);
    uint64_t expected = 0, found = 0;
    for (uint32_t i = 0; i < PROCESSES * MILLISECONDS; i++)
        expected += weight_of(i / MILLISECONDS, i % MILLISECONDS);
    FOR_EACH (sample, &profile.samples) {
        assert_int_equal(sample->time, NO_TIME);
        found += sample->weight;
    }
    assert_int_equal(profile.samples.count, PROCESSES * LOCATIONS);
    assert_int_equal(found, expected);
}

TEST(a_process_without_a_date_has_no_common_grains)
{
    CLEANUP(profile_free) Profile profile = load(5000);
    profile_add_process(&profile, (Process){0});
    assert_false(find_grain_lead(&profile, &(uint64_t){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_samples_keep_their_times),
        cmocka_unit_test(every_grain_keeps_its_sum),
        cmocka_unit_test(times_go_when_no_grain_is_enough),
        cmocka_unit_test(a_process_without_a_date_has_no_common_grains),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
