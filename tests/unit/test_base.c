#include "tests/unit/unit.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/cursor.h"
#include "base/hash.h"
#include "base/json_output.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "base/text.h"

static uint64_t next_random(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *seed >> 20;
}

TEST(a_cursor_reads_both_byte_orders)
{
    static const uint8_t bytes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Cursor little = cursor_over((Bytes){bytes, sizeof bytes}, false, 8);
    Cursor big = cursor_over((Bytes){bytes, sizeof bytes}, true, 8);
    assert_int_equal(cursor_u8(&little), cursor_u8(&big));
    assert_int_equal(cursor_u16(&little), 0x0302);
    assert_int_equal(cursor_u16(&big), 0x0203);
    assert_int_equal(cursor_u32(&little), 0x07060504);
    assert_int_equal(cursor_u32(&big), 0x04050607);
    assert_int_equal(cursor_word(&little), 0x0f0e0d0c0b0a0908);
    assert_int_equal(cursor_word(&big), 0x08090a0b0c0d0e0f);
}

TEST(a_failed_read_sticks_and_keeps_its_offset)
{
    static const uint8_t bytes[8] = {[7] = 1};
    Cursor whole = cursor_over((Bytes){bytes, sizeof bytes}, false, 4);
    cursor_skip(&whole, 2);
    Cursor part = cursor_take(&whole, 6);
    cursor_u32(&part);
    assert_int_equal(cursor_u32(&part), 0);
    assert_int_equal(cursor_u16(&part), 0);
    Error error;
    assert_false(cursor_check(&part, "a test", &error));
    assert_string_equal(error.message, "cut short at offset 6, in a test");
    assert_false(cursor_expect(&whole, UINT64_MAX / 2 + 1, 2));
}

TEST(numbers_are_written_as_printf_writes_them)
{
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        /* Thousandths give many ties; the shift gives every magnitude. */
        uint64_t whole = next_random(&seed) << 20 >> next_random(&seed) % 64;
        double value = (double)whole / 1000;
        int width = (int)(next_random(&seed) % 61) - 30, decimals = i % 5;
        char expected[128];
        snprintf(expected, sizeof expected, "%*.*f%*" PRIu64, width, decimals, value, width, whole);
        Output out = {0};
        put_fixed(&out, value, width, decimals);
        put_unsigned(&out, whole, width);
        assert_string_equal(output_text(&out), expected);
        output_free(&out);
    }
}

TEST(a_product_may_exceed_64_bits_before_it_is_divided)
{
    assert_int_equal(multiply_divide(UINT64_MAX, UINT64_MAX - 1, UINT64_MAX), UINT64_MAX - 1);
    assert_int_equal(multiply_divide(UINT64_C(1) << 63, 6, 9), UINT64_C(6148914691236517205));
    assert_int_equal(multiply_divide(UINT64_MAX, 3, 2), UINT64_MAX);
}

TEST(only_printable_utf8_passes)
{
    static const char *const cases[][2] = {
        {"a plain name of some length", "a plain name of some length"},
        {"caf\xc3\xa9 \xf0\x9f\x98\x80", "caf\xc3\xa9 \xf0\x9f\x98\x80"},
        {"12345678\x1b[2J\x7f", "12345678\\x1b[2J\\x7f"},
        {"latin \xe9.", "latin \\xe9."},
        {"\xc2\x9b \xc0\xaf \xed\xa0\x80 \xe2\x80",
         "\\xc2\\x9b \\xc0\\xaf \\xed\\xa0\\x80 \\xe2\\x80"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < LENGTH_OF(cases); i++)
        assert_string_equal(text_printable(&arena, cases[i][0]), cases[i][1]);
    assert_string_equal(text_shell_quoted(&arena, "it's here"), "'it'\\''s here'");
    arena_free(&arena);
}

TEST(a_json_string_cannot_end_a_script)
{
    Output out = {0};
    json_text(&(Json){.out = &out}, NULL, "</script><!--\"a/b\\");
    assert_string_equal(output_text(&out), "\"<\\u002fscript><\\u0021--\\\"a/b\\\\\"");
    output_free(&out);
}

/* The masks put the bits that vary in either half of the key, across both, and far apart. */
TEST(keys_sort_upwards_and_ties_keep_their_order)
{
    static const uint64_t masks[] = {0,
                                     1,
                                     0xff0,
                                     0x7ffff000000,
                                     UINT64_C(0xf) << 60,
                                     UINT64_C(1) << 63 | 1,
                                     UINT64_C(3) << 31,
                                     UINT64_MAX};
    static const size_t counts[] = {0, 1, 127, 128, 2047, 2048, 9000};
    uint64_t seed = 3, keys[9000];
    for (size_t trial = 0; trial < LENGTH_OF(masks) * LENGTH_OF(counts); trial++) {
        size_t count = counts[trial % LENGTH_OF(counts)];
        for (size_t i = 0; i < count; i++) {
            uint64_t high = next_random(&seed) << 32;
            keys[i] = ~((high ^ next_random(&seed)) & masks[trial / LENGTH_OF(counts)]);
        }
        uint32_t *order = identity_order(count);
        sort_by_keys(order, count, keys);
        for (size_t i = 1; i < count; i++)
            assert_true(keys[order[i - 1]] < keys[order[i]] ||
                        (keys[order[i - 1]] == keys[order[i]] && order[i - 1] < order[i]));
        free(order);
    }
}

TEST(items_sort_by_a_field_of_either_width_and_ties_keep_their_order)
{
    typedef struct {
        uint32_t narrow, place;
        uint64_t wide;
    } Item;
    ARRAY(Item) items = {0};
    ARRAY_SORT_BY(&items, wide);
    uint64_t seed = 5;
    for (uint32_t i = 0; i < 1000; i++)
        ARRAY_PUSH(&items, (Item){(uint32_t)next_random(&seed) << 30, i, next_random(&seed) << 61});
    ARRAY_SORT_BY(&items, narrow);
    ARRAY_SORT_BY(&items, wide);
    for (const Item *a = items.items, *b = a + 1; b < items.items + items.count; a++, b++)
        assert_true(a->wide != b->wide       ? a->wide < b->wide
                    : a->narrow != b->narrow ? a->narrow < b->narrow
                                             : a->place < b->place);
    ARRAY_FREE(&items);
}

TEST(texts_sort_as_strcmp_does_and_ties_keep_their_order)
{
    enum { COUNT = 3000 };
    Arena arena = {0};
    const char *texts[COUNT];
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT; i++)
        texts[i] = arena_format(&arena, "%.*s%d", (int)(next_random(&seed) % 20),
                                "_ZN5bench\xc3\xa9module_part", (int)(next_random(&seed) % 50));
    uint32_t *order = sorted_text_order(texts, COUNT);
    for (size_t i = 1; i < COUNT; i++) {
        int comparison = strcmp(texts[order[i - 1]], texts[order[i]]);
        assert_true(comparison < 0 || (comparison == 0 && order[i - 1] < order[i]));
    }
    free(order);
    arena_free(&arena);
}

TEST(a_pair_map_keeps_its_values_as_it_grows)
{
    PairMap map = {0};
    for (uint32_t i = 0; i < 100000; i++)
        *pair_map_slot(&map, i / 7, i % 7) = i;
    for (uint32_t i = 0; i < 100000; i++)
        assert_int_equal(pair_map_get(&map, i / 7, i % 7), i);
    assert_int_equal(pair_map_get(&map, 0, 7), NO_INDEX);
    pair_map_free(&map);
}

static void square(UNUSED void *context, size_t index, void *slot)
{
    *(size_t *)slot = index * index;
}

static bool take_until_500(void *next, size_t index, void *slot)
{
    assert_int_equal(index, (*(size_t *)next)++);
    assert_int_equal(*(size_t *)slot, index * index);
    return index < 500;
}

TEST(a_pipeline_consumes_in_order_and_can_stop)
{
    setenv("ANYPROF_THREADS", "5", true);
    size_t next = 0;
    assert_false(pipeline_run(&(Pipeline){1000, &next, square, take_until_500, NULL, sizeof next}));
    assert_int_equal(next, 501);
}

static void spell_numbers(void *texts, size_t start, size_t end, Arena *arena)
{
    for (size_t i = start; i < end; i++) {
        const char **text = (const char **)texts + i;
        *text = arena_format(arena, "%s%zu", *text ? "twice " : "", i);
    }
}

TEST(a_crew_does_each_chore_once_and_its_memory_outlives_it)
{
    enum { COUNT = 5003 };
    static const char *const thread_counts[] = {"1", "2", "50"};
    for (size_t trial = 0; trial < LENGTH_OF(thread_counts); trial++) {
        setenv("ANYPROF_THREADS", thread_counts[trial], true);
        Arena arena = {0};
        const char *texts[COUNT + 1] = {0};
        crew_finish(crew_start(&(Chores){COUNT, 10, texts, spell_numbers, &arena}));
        for (size_t i = 0; i < COUNT; i++)
            assert_string_equal(texts[i], arena_format(&arena, "%zu", i));
        assert_null(texts[COUNT]);
        arena_free(&arena);
    }
}

TEST(a_cancelled_crew_begins_nothing_more)
{
    setenv("ANYPROF_THREADS", "1", true);
    Arena arena = {0};
    const char *texts[20] = {0};
    crew_cancel(crew_start(&(Chores){LENGTH_OF(texts), 10, texts, spell_numbers, &arena}));
    assert_null(texts[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cursor_reads_both_byte_orders),
        cmocka_unit_test(a_failed_read_sticks_and_keeps_its_offset),
        cmocka_unit_test(numbers_are_written_as_printf_writes_them),
        cmocka_unit_test(a_product_may_exceed_64_bits_before_it_is_divided),
        cmocka_unit_test(only_printable_utf8_passes),
        cmocka_unit_test(a_json_string_cannot_end_a_script),
        cmocka_unit_test(keys_sort_upwards_and_ties_keep_their_order),
        cmocka_unit_test(items_sort_by_a_field_of_either_width_and_ties_keep_their_order),
        cmocka_unit_test(texts_sort_as_strcmp_does_and_ties_keep_their_order),
        cmocka_unit_test(a_pair_map_keeps_its_values_as_it_grows),
        cmocka_unit_test(a_pipeline_consumes_in_order_and_can_stop),
        cmocka_unit_test(a_crew_does_each_chore_once_and_its_memory_outlives_it),
        cmocka_unit_test(a_cancelled_crew_begins_nothing_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
