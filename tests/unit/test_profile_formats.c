/* The readers of raw profiles, in each width and byte order. */
#include "load/foreign_file.h"
#include "tests/unit/spelled_profile.h"

#define GNU "'gmon' 4:1 z:12 "
#define SECONDS "'seconds' z:8 's' "
#define GNU_HISTOGRAM "1:0 w:0x1000 w:0x1010 4:4 4:100 " SECONDS "2:0 2:65535 2:0 2:3 "
#define GNU_ARC "1:1 w:0x1000 w:0x1008 4:4294967295 "
#define BINS " 1000-1010/4@100 [1]=65535 [3]=3"
#define ARC " 1000>1008=4294967295"

static Output gnu_file(const Target *layout)
{
    return spell(layout, GNU GNU_ARC "1:2 4:2 w:0x1004 w:5 w:0x1008 w:6 " GNU_HISTOGRAM GNU_ARC);
}

TEST(gnu_layout_comes_from_the_file_whatever_the_hint)
{
    for (const Target *layout = layouts; layout->word_size; layout++) {
        const char *expected = "gnu" BINS ARC ARC " b1004=5 b1008=6";
        assert_layout(expect(gnu_file(layout), &no_hint, expected), layout);
        for (const Target *hint = layouts; hint->word_size; hint++)
            assert_layout(expect(gnu_file(layout), hint, expected), layout);
    }
}

TEST(gnu_version_0_leaves_the_byte_order_to_the_records)
{
    for (const Target *layout = layouts; layout->word_size; layout++)
        assert_layout(expect(spell(layout, "'gmon' z:16 " GNU_HISTOGRAM), &no_hint, "gnu" BINS),
                      layout);
}

TEST(gnu_header_alone_is_empty)
{
    assert_int_equal(expect(spell(&little_64, GNU), &no_hint, "gnu").word_size, 0);
}

TEST(bins_are_found_on_both_sides_of_skipped_zeros)
{
    expect(spell(&little_64, GNU "1:0 w:0 w:400 4:100 4:100 " SECONDS "2:1 z:28 2:2 2:3 z:164 2:4"),
           &no_hint, "gnu 0-190/100@100 [0]=1 [15]=2 [16]=3 [99]=4");
}

TEST(gnu_cut_short_keeps_whole_records)
{
    for (const Target *layout = layouts; layout->word_size; layout++) {
        assert_layout(expect(cut(spell(layout, GNU GNU_HISTOGRAM GNU_ARC GNU_ARC), 1), &no_hint,
                             "gnu" BINS ARC " !truncated"),
                      layout);
        expect(spell(layout, GNU GNU_HISTOGRAM "z:4096"), layout, "gnu" BINS " !truncated");
        expect_error(cut(spell(layout, GNU GNU_HISTOGRAM), 1), layout,
                     "cut short in a histogram at offset 20");
    }
}

TEST(gnu_damage_is_an_error_with_its_offset)
{
    const Target *t = &little_64;
    expect_error(spell(t, GNU GNU_ARC "1:9"), t, "offset 41, where no record has the tag 9");
    expect_error(spell(t, GNU GNU_ARC "1:0 w:8 w:4 4:1 4:100 " SECONDS "2:1"), t,
                 "offset 41, where a histogram has an impossible range");
    expect_error(spell(t, GNU GNU_ARC GNU GNU_ARC), t, "another profile begins at offset 41");
    expect_error(spell(t, GNU "1:2 4:4294967295"), t, "cut short in a basic-block record");
    expect_error(spell(t, "'gmon' 4:2 z:12"), t, "version, at offset 4, is 2");
    expect_error(spell(t, GNU GNU_HISTOGRAM "1:0 w:0 w:4 4:1 4:1 'cycles' z:9 'c' 2:1"), t,
                 "counts cycles and an earlier one seconds");
}

TEST(a_copy_in_text_mode_is_named)
{
    const Target *t = &little_64;
    expect_error(spell(t, GNU GNU_ARC "1:1 w:1 w:2 '\r' 4:10 " GNU_ARC), t, "copied as text");
    expect(spell(t, GNU "1:1 w:1 w:0x0a0d 4:1"), t, "gnu 1>a0d=1");
}

#define COUNTERS "2:0 2:65535 2:0 2:3 "
#define BSD_ARC "w:0x1000 w:0x1008 w:4294967295 "

static Output bsd44_with(const Target *layout, const char *spare, unsigned size, const char *rest)
{
    return spell(layout, "w:0x1000 w:0x1010 4:%u 4:0x51879 4:100 %s %s",
                 2 * layout->word_size + 24 + size, spare, rest);
}

static Output bsd44_file(const Target *layout)
{
    return bsd44_with(layout, "z:12", 8, COUNTERS BSD_ARC BSD_ARC);
}

TEST(bsd44_shows_its_layout)
{
    for (const Target *layout = layouts; layout->word_size; layout++) {
        assert_layout(expect(bsd44_file(layout), &little_64, "bsd44" BINS ARC ARC), layout);
        expect(cut(bsd44_file(layout), 1), layout, "bsd44" BINS ARC " !truncated");
        expect_error(bsd44_with(layout, "z:12", 8, "2:1"), layout, "cut short in a histogram");
        expect_error(bsd44_with(layout, "z:12", 4000, "z:4000"), layout, "impossible");
    }
}

TEST(freebsd_counters_may_be_wide_and_signed)
{
    Target freebsd = {.word_size = 8, .system = SYSTEM_FREEBSD};
    expect(bsd44_with(&freebsd, "4:32 z:8", 16, "4:0 4:70000 4:0 4:3"), &freebsd,
           "bsd44 1000-1010/4@100 [1]=70000 [3]=3");
    expect(bsd44_with(&freebsd, "4:-64 z:8", 16, "8:-5 8:5000000000"), &freebsd,
           "bsd44 1000-1010/2@100 [1]=5000000000 !negative-samples");
}

TEST(netbsd_junk_is_no_counter_type)
{
    Target netbsd = {.word_size = 8, .system = SYSTEM_NETBSD};
    expect(bsd44_with(&netbsd, "4:32 z:8", 8, COUNTERS), &netbsd, "bsd44" BINS);
}

TEST(openbsd_says_when_whole_arcs_are_missing)
{
    Target openbsd = {.word_size = 8, .system = SYSTEM_OPENBSD};
    expect(bsd44_with(&openbsd, "4:24 z:8", 8, COUNTERS BSD_ARC), &openbsd, "bsd44" BINS ARC);
    expect(bsd44_with(&openbsd, "4:48 z:8", 8, COUNTERS BSD_ARC), &openbsd,
           "bsd44" BINS ARC " !truncated");
}

TEST(only_windows_has_junk_beside_its_counts)
{
    Target windows = {.word_size = 8, .system = SYSTEM_WINDOWS};
    const char *rest = COUNTERS "w:0x1000 w:0x1008 4:30 4:2 w:0x1004 w:0x1008 4:1 4:2";
    const char *small = "bsd44" BINS " 1000>1008=30 1004>1008=1";
    expect(bsd44_with(&windows, "z:12", 8, rest), &windows, small);
    expect(bsd44_with(&windows, "z:12", 8, rest), &no_hint, small);
    expect(bsd44_with(&windows, "z:12", 8, rest), &little_64,
           "bsd44" BINS " 1000>1008=8589934622 1004>1008=8589934593");
}

static Output old_file_with(const Target *layout, unsigned size_bytes)
{
    return spell(layout, "w:0x1000 w:0x1010 %u:%u " COUNTERS BSD_ARC, size_bytes,
                 2 * layout->word_size + size_bytes + 8);
}

static Output old_file(const Target *layout)
{
    return old_file_with(layout, layout->word_size);
}

TEST(old_header_is_read_as_solaris_and_as_gnu_gprof_write_it)
{
    for (const Target *layout = layouts; layout->word_size; layout++) {
        const char *expected = "bsd-old" BINS ARC " !assumed-rate";
        assert_layout(expect(old_file(layout), &no_hint, expected), layout);
        assert_layout(expect(old_file_with(layout, 4), &no_hint, expected), layout);
    }
}

TEST(other_files_are_no_profiles)
{
    static const char *const files[] = {
        "'gmon.out\ngmon.sum\n'",
        "'PROFILE of a run\n'",
        "z:4096",
        "'Flat profile:\n\nEach sample counts as 0.01 seconds.\n'",
        "'\177ELF' 1:2 1:1 1:1 z:9 2:3 2:62 4:1 z:4096",
        "4:0xfeedface 4:7 4:3 4:2 z:4096",
        "'MZ' 2:0x90 4:3 4:4 4:0xffff z:4096",
        "4:2 4:400 4:212 z:200 4:1000 4:1001 4:1002",
    };
    for (size_t i = 0; i < LENGTH_OF(files); i++)
        expect(spell(&little_64, "%s", files[i]), &no_hint, "no profile");
}

/* The executable's range twice, then one library's, and a library with no range. */
static Output darwin_with(const Target *layout, unsigned list_type, const char *second_image)
{
    unsigned word = layout->word_size, size = 2 * word + 24 + 8;
    unsigned list_size = 4 + word + 3 + (*second_image ? word + 3 : 0);
    return spell(layout,
                 "4:%#x 4:%u 4:%u 4:%d w:0x8000 '/a' 1:0 %s"
                 "4:1 4:%u w:0x1000 w:0x1010 4:%u 4:0x51879 4:100 z:12 " COUNTERS
                 "4:3 4:%u w:0x1000 w:0x1008 4:4294967295 4:1 "
                 "4:1 4:%u w:0x1000 w:0x1010 4:%u 4:0x51879 4:100 z:20 4:3 4:0 "
                 "4:1 4:%u w:0x8100 w:0x8110 4:%u 4:0x51879 4:100 z:12 2:9 z:6 "
                 "4:2 4:%u w:0x8100 w:0x1008 4:2 z:%u",
                 word == 8 ? 0xbeefbabf : 0xbeefbabe, list_type, list_size, *second_image ? 2 : 1,
                 second_image, size, size, 2 * word + 8, size, size, size, size, 3 * word,
                 word - 4);
}

static Output darwin_file(const Target *layout)
{
    return darwin_with(layout, 4, "");
}

#define DARWIN "darwin" BINS " 1000-1010/4@100 8100-8110/4@100 [0]=9" ARC

TEST(darwin_images_take_the_extents_of_their_histograms)
{
    const char *second = "w:0x4000 '/b' 1:0 ";
    for (const Target *layout = layouts; layout->word_size; layout++) {
        assert_layout(
            expect(darwin_file(layout), &no_hint, DARWIN " 8100>1008=2 (/a 8100-8110 slide 8000)"),
            layout);
        expect(darwin_with(layout, 5, second), layout,
               DARWIN " 8100>1008=2 (/a 8100-8110 base 8000) (/b 0-0 base 4000)");
        /* With slides, nothing tells which of the two images the range is. */
        expect(darwin_with(layout, 4, second), layout,
               DARWIN " 8100>1008=2 (/a 0-0 slide 8000) (/b 0-0 slide 4000)");
        expect(cut(darwin_file(layout), 1), layout, DARWIN " (/a 8100-8110 slide 8000) !truncated");
    }
}

TEST(darwin_damage_is_an_error_with_its_offset)
{
    const Target *t = layouts;
    expect_error(spell(t, "4:0xbeefbabe"), t, "cut short in a record at offset 4");
    expect_error(spell(t, "4:0xbeefbabe 4:9 4:0"), t, "offset 4, where no record has the type 9");
    expect_error(spell(t, "4:0xbeefbabe 4:4 4:6 4:4000000000 2:1"), t, "image list overruns");
    expect_error(spell(t, "4:0xbeefbabe 4:3 4:17 z:17"), t, "offset 28, where a record ends");
    expect_error(spell(t, "4:0xbeefbabe 4:1 4:44 w:0 w:64 4:44 z:32"), t, "NeXTSTEP");
}

static Output ld_profile_with(const Target *layout, unsigned used, unsigned spare)
{
    return spell(layout,
                 "'gmon' 4:0x1ffff z:12 4:0 w:0x1000 w:0x1010 4:4 4:100 " SECONDS COUNTERS
                 "4:1 4:%u w:0 w:8 4:5 w:6 w:8 4:7 z:%u",
                 used, spare);
}

static Output ld_profile_file(const Target *layout)
{
    return ld_profile_with(layout, 2, 60);
}

#define LD_PROFILE "ld-profile" BINS " ffffffffffffffff>1008=5 1006>1008=7"

TEST(ld_profile_arcs_count_from_the_histogram)
{
    for (const Target *layout = layouts; layout->word_size; layout++) {
        assert_layout(expect(ld_profile_file(layout), &no_hint, LD_PROFILE), layout);
        expect(ld_profile_with(layout, 900, 60), layout, LD_PROFILE " !arcs-lost");
        expect(ld_profile_with(layout, 3, 0), layout, LD_PROFILE " !truncated");
    }
}

#define SOLARIS "4:0x50524f46 2:1 2:0 8:16 "
#define SOLARIS_MODULE "4:3 4:1 8:64 8:24 8:0 8:56 8:%#x 8:0x9000 '/%c.so' z:3 "
#define SOLARIS_SAMPLES "4:1 4:1 8:64 8:32 8:4 8:0x1004 8:0x8804 8:0 8:0x1004 "

static Output solaris_file(const Target *layout)
{
    return spell(layout,
                 SOLARIS SOLARIS_MODULE SOLARIS_SAMPLES
                 "4:-1 4:0 8:20 z:4 " SOLARIS_MODULE SOLARIS_SAMPLES
                 "4:2 4:1 8:168 8:24 8:120 8:72 8:0x1001 8:0x1008 8:5000000000 8:0 "
                 "8:0 8:0 8:0x1002 8:0 8:2 8:0 8:0 8:0 8:0x1003 8:0x8808 8:3 8:0",
                 0x8000, 'a', 0x8800, 'b');
}

TEST(solaris_samples_belong_to_the_module_loaded_at_the_time)
{
    for (const Target *layout = layouts; layout->word_size; layout++)
        expect(solaris_file(layout), &no_hint,
               "solaris 4@100:1004 1@100:8804#1 1@100:8804#2 1001>1008=5000000000 1002>1008=2 "
               "1003>8808=3 "
               "(/a.so 8000-9000 base 8000) (/b.so 8800-9000 base 8800) !assumed-rate");
}

TEST(solaris_links_cannot_loop_or_leave_their_object)
{
    const Target *t = &little_64;
    expect_error(spell(t, SOLARIS "4:2 4:1 8:72 8:24 8:24 8:0 z:32"), t, "links are broken");
    expect_error(spell(t, SOLARIS "4:2 4:1 8:72 8:24 8:0 8:24 z:32"), t, "links are broken");
    expect_error(spell(t, SOLARIS "4:3 4:1 8:64 8:24 8:24 8:56 8:1 8:2 'a' z:7"), t,
                 "modules is broken");
    expect_error(spell(t, SOLARIS "4:1 4:1 8:32 8:32 8:-1"), t, "overrun");
    expect_error(spell(t, SOLARIS "4:1 4:1 8:0"), t, "smaller than its header");
}

TEST(solaris_linker_profile_is_named_and_declined)
{
    for (const Target *layout = layouts; layout->word_size; layout++)
        expect_error(spell(layout, "4:-1 4:2 z:100"), layout, "a Solaris LD_PROFILE profile");
}

#define STACKS "w:0 w:3 w:0 w:4000 w:0 w:7 w:2 w:0x1004 w:0x1100 "
#define TRAILER "w:0 w:1 w:0 "
#define GPERFTOOLS "gperftools 7@250:1004:1100"

static Output gperftools_file(const Target *layout)
{
    return spell(layout,
                 STACKS TRAILER "'  build=/my app\n"
                                "0000-1000 r--p 00000000 08:01 12 $build\n"
                                "1000-2000 r-xp 00001000 08:01 12     $build (deleted)\r\n"
                                "not a mapping\n"
                                "3000-4000 r-xp 00002000 08:01 13 /$builder/libprofiler.so.0\n"
                                "5000-6000 rwxp 00000000 00:00 0\n'");
}

TEST(gperftools_keeps_the_executable_mappings)
{
    for (const Target *layout = layouts; layout->word_size; layout++)
        assert_layout(expect(gperftools_file(layout), &no_hint,
                             GPERFTOOLS
                             " (/my app 1000-2000 offset 1000 program) "
                             "(/$builder/libprofiler.so.0 3000-4000 offset 2000 profiler) "
                             "([anonymous] 5000-6000 offset 0)"),
                      layout);
}

TEST(gperftools_on_macos_keeps_only_text_segments)
{
    expect(spell(&little_64,
                 STACKS TRAILER "'7ff800-7ff900 r-xp 0003c000 00:00 0 /libSystem.dylib\n"
                                "7ffa00-7ffb00 r-xp 0ff3c000 00:00 0 /libSystem.dylib\n"
                                "00004000-100004000 r-xp 00000000 00:00 0 /app\n"
                                "100004000-100008000 r-xp 00000000 00:00 0 /app\n"
                                "100008000-10000c000 r-xp 00004000 00:00 0 /app\n'"),
           &no_hint,
           "gperftools 7@250:1004 (/libSystem.dylib 7ff800-7ff900 base 7ff800) "
           "(/app 100004000-100008000 base 100004000 program)");
}

TEST(gperftools_cut_short_keeps_whole_stacks)
{
    const Target *t = &little_64;
    expect(spell(t, STACKS), t, GPERFTOOLS " !truncated");
    expect(spell(t, STACKS "w:1 w:9 w:1"), t, GPERFTOOLS " !truncated");
    expect(spell(t, STACKS TRAILER "'1000-2000 r-xp 0 0:0 0 /ha'"), t, GPERFTOOLS " !truncated");
    expect_error(cut(spell(t, STACKS), 1), t, "cut short in a stack at offset 40");
    expect_error(spell(t, STACKS "w:1 w:-1"), t, "damaged at offset 72");
}

static void expect_printable_outcome(Bytes bytes, const Target *hint)
{
    Target found;
    CLEANUP(output_free) Output text = outcome(bytes, hint, &found);
    if (text_starts_with(output_text(&text), "error: "))
        assert_int_equal(text_printable_length(text.buffer, text.length), text.length);
}

TEST(every_cut_and_changed_byte_gives_a_recording_or_one_line)
{
    static Output (*const files[])(const Target *) = {gnu_file,       bsd44_file,      old_file,
                                                      darwin_file,    ld_profile_file, solaris_file,
                                                      gperftools_file};
    static const uint8_t flips[] = {1, 0x10, 0x80, 0xff};
    for (size_t i = 0; i < LENGTH_OF(files); i++) {
        for (const Target *layout = layouts; layout->word_size; layout++) {
            CLEANUP(output_free) Output file = files[i](layout);
            uint8_t *data = (uint8_t *)file.buffer;
            for (size_t at = 0; at < file.length; at++) {
                expect_printable_outcome((Bytes){data, at}, layout);
                for (size_t flip = 0; flip < LENGTH_OF(flips); flip++) {
                    data[at] ^= flips[flip];
                    expect_printable_outcome(bytes_of(&file), layout);
                    data[at] ^= flips[flip];
                }
            }
        }
    }
}

TEST(binary_data_of_no_known_kind_has_no_description)
{
    CLEANUP(output_free) Output file = spell(&little_64, "z:100 1:1 z:300");
    assert_null(foreign_file_describe(bytes_of(&file)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gnu_layout_comes_from_the_file_whatever_the_hint),
        cmocka_unit_test(gnu_version_0_leaves_the_byte_order_to_the_records),
        cmocka_unit_test(gnu_header_alone_is_empty),
        cmocka_unit_test(bins_are_found_on_both_sides_of_skipped_zeros),
        cmocka_unit_test(gnu_cut_short_keeps_whole_records),
        cmocka_unit_test(gnu_damage_is_an_error_with_its_offset),
        cmocka_unit_test(a_copy_in_text_mode_is_named),
        cmocka_unit_test(bsd44_shows_its_layout),
        cmocka_unit_test(freebsd_counters_may_be_wide_and_signed),
        cmocka_unit_test(netbsd_junk_is_no_counter_type),
        cmocka_unit_test(openbsd_says_when_whole_arcs_are_missing),
        cmocka_unit_test(only_windows_has_junk_beside_its_counts),
        cmocka_unit_test(old_header_is_read_as_solaris_and_as_gnu_gprof_write_it),
        cmocka_unit_test(other_files_are_no_profiles),
        cmocka_unit_test(darwin_images_take_the_extents_of_their_histograms),
        cmocka_unit_test(darwin_damage_is_an_error_with_its_offset),
        cmocka_unit_test(ld_profile_arcs_count_from_the_histogram),
        cmocka_unit_test(solaris_samples_belong_to_the_module_loaded_at_the_time),
        cmocka_unit_test(solaris_links_cannot_loop_or_leave_their_object),
        cmocka_unit_test(solaris_linker_profile_is_named_and_declined),
        cmocka_unit_test(gperftools_keeps_the_executable_mappings),
        cmocka_unit_test(gperftools_on_macos_keeps_only_text_segments),
        cmocka_unit_test(gperftools_cut_short_keeps_whole_stacks),
        cmocka_unit_test(every_cut_and_changed_byte_gives_a_recording_or_one_line),
        cmocka_unit_test(binary_data_of_no_known_kind_has_no_description),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
