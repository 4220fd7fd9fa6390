#include "tests/unit/unit.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "base/output.h"
#include "base/stream.h"

#define BYTES(text) ((Bytes){(const uint8_t *)(text), sizeof(text) - 1})

static Bytes bytes_of(const Output *out)
{
    return (Bytes){(const uint8_t *)out->buffer, out->length};
}

static void put_gzip(Output *out, Bytes plain)
{
    z_stream zlib = {.next_in = (Bytef *)plain.data, .avail_in = (uInt)plain.size};
    assert_int_equal(deflateInit2(&zlib, 9, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY), Z_OK);
    zlib.avail_out = (uInt)deflateBound(&zlib, plain.size);
    zlib.next_out = (Bytef *)output_room(out, zlib.avail_out);
    assert_int_equal(deflate(&zlib, Z_FINISH), Z_STREAM_END);
    out->length += zlib.total_out;
    deflateEnd(&zlib);
}

/* Each line is followed by | or, if it is unended, by $. A failure comes last. */
static void expect_lines(Bytes bytes, const char *expected)
{
    CLEANUP(output_free) Output out = {0};
    CLEANUP(stream_close) Stream stream;
    stream_over(&stream, bytes);
    for (TextLine line; stream_line(&stream, &line);)
        put_format(&out, "%s%c", line.text, line.is_unended ? '$' : '|');
    Error error;
    if (!stream_check(&stream, &error))
        put_text(&out, error.message);
    assert_string_equal(output_text(&out), expected);
}

static void expect_failure(Bytes bytes, const char *words)
{
    CLEANUP(stream_close) Stream stream;
    stream_over(&stream, bytes);
    assert_false(stream_skip(&stream, UINT64_MAX));
    Error error;
    assert_false(stream_check(&stream, &error));
    assert_non_null(strstr(error.message, words));
}

TEST(lines_end_with_lf_crlf_or_cr)
{
    expect_lines(BYTES(""), "");
    expect_lines(BYTES("a\nb\r\nc\rd"), "a|b|c|d$");
    expect_lines(BYTES("\n\r\r\n\n\r"), "|||||");
    expect_lines(BYTES("a\nb\0c\nd\n"), "a|it is binary, not text: line 2 has a NUL byte");
}

TEST(only_a_byte_order_mark_names_an_encoding)
{
    expect_lines(BYTES("\xef\xbb\xbfx\n"), "x|");
    expect_lines(BYTES("\xe9\n"), "\xe9|");
    expect_lines(BYTES("\xff\xfe\xe9\0\r\0\n\0"), "é|");
    expect_lines(BYTES("\xfe\xff\x4e\x3b"), "主$");
    expect_lines(BYTES("\xff\xfex\0\n\0y\0z"),
                 "x|its UTF-16 is cut short at offset 8; copy the file again");
    expect_lines(BYTES("\xff\xfe\0\xdcx\0"),
                 "its UTF-16 cannot be converted at offset 2; save it as UTF-8");
}

/* Lines of every length up to 1,500 put each kind of ending at many places in the buffer. */
TEST(lines_are_whole_wherever_a_read_ends)
{
    static const char *const endings[] = {"\n", "\r\n", "\r"};
    for (size_t form = 0; form < 4 * LENGTH_OF(endings); form++) {
        CLEANUP(output_free) Output plain = {0}, wide = {0}, packed = {0};
        for (size_t length = 0; length < 1500; length++) {
            put_repeated(&plain, 'x', length);
            put_text(&plain, endings[form / 4]);
        }
        for (size_t i = 0; i < 100000; i++) /* An odd length splits some CR LF. */
            put_format(&plain, "x%s", endings[form / 4]);
        put_text(&wide, "\xff\xfe");
        for (size_t i = 0; i < plain.length; i++)
            put_bytes(&wide, (char[]){plain.buffer[i], 0}, 2);
        Bytes bytes = bytes_of(form & 1 ? &wide : &plain);
        if (form & 2)
            put_gzip(&packed, bytes);
        CLEANUP(stream_close) Stream stream;
        stream_over(&stream, form & 2 ? bytes_of(&packed) : bytes);
        for (TextLine line; stream_line(&stream, &line);) {
            assert_int_equal(line.length, stream.line_number > 1500 ? 1 : stream.line_number - 1);
            assert_int_equal(strspn(line.text, "x"), line.length);
        }
        assert_int_equal(stream.line_number, 101500);
        assert_true(stream_check(&stream, &(Error){0}));
        assert_true(stream.capacity <= 256 * 1024);
    }
}

TEST(a_line_has_a_limit)
{
    CLEANUP(output_free) Output text = {0};
    put_repeated(&text, 'x', STREAM_LONGEST_LINE);
    put_text(&text, "\n");
    CLEANUP(stream_close) Stream stream;
    stream_over(&stream, bytes_of(&text));
    TextLine line;
    assert_true(stream_line(&stream, &line));
    assert_int_equal(line.length, STREAM_LONGEST_LINE);
    text.buffer[STREAM_LONGEST_LINE] = 'x';
    expect_lines(bytes_of(&text), "line 1 is longer than the limit of 64 MiB");
}

TEST(a_peek_takes_nothing)
{
    CLEANUP(stream_close) Stream stream;
    stream_over(&stream, BYTES("abcdef"));
    assert_true(bytes_equal(stream_peek(&stream, 100), BYTES("abcdef")));
    assert_true(bytes_equal(stream_take(&stream, 2), BYTES("ab")));
    assert_true(stream_skip(&stream, 1));
    assert_true(bytes_equal(stream_block(&stream), BYTES("def")));
    assert_int_equal(stream_block(&stream).size, 0);
    assert_int_equal(stream.offset, 6);
}

TEST(gzip_members_are_joined_and_padding_is_dropped)
{
    CLEANUP(output_free) Output packed = {0};
    put_gzip(&packed, BYTES("a\nb"));
    put_gzip(&packed, BYTES(""));
    put_gzip(&packed, BYTES("c\n"));
    expect_lines(bytes_of(&packed), "a|bc|");
    put_repeated(&packed, '\0', 512);
    expect_lines(bytes_of(&packed), "a|bc|");
    put_text(&packed, "more");
    expect_failure(bytes_of(&packed), "damaged");
}

TEST(a_cut_gzip_is_told_from_a_damaged_one)
{
    CLEANUP(output_free) Output packed = {0};
    put_gzip(&packed, BYTES("one line\nand another line\n"));
    for (size_t size = 2; size < packed.length; size++)
        expect_failure((Bytes){bytes_of(&packed).data, size}, "cut short");
    packed.buffer[packed.length - 5] ^= 1;
    expect_failure(bytes_of(&packed), "damaged");
}

TEST(a_gzip_bomb_is_refused_at_the_allowance)
{
    CLEANUP(output_free) Output zeros = {0}, member = {0}, bomb = {0};
    put_repeated(&zeros, '\0', 1 << 20);
    put_gzip(&member, bytes_of(&zeros));
    for (size_t i = 0; i < 4096; i++)
        put_bytes(&bomb, member.buffer, member.length);
    CLEANUP(stream_close) Stream stream;
    stream_over(&stream, bytes_of(&bomb));
    assert_true(stream_skip(&stream, STREAM_GZIP_ALLOWANCE));
    assert_false(stream_skip(&stream, 1 << 20));
    Error error;
    assert_false(stream_check(&stream, &error));
    assert_non_null(strstr(error.message, "500 times its size"));
}

static void expect_loaded(int descriptor, Bytes expected, bool is_mapped)
{
    AUTO_FREE char *path = format_string("/dev/fd/%d", descriptor);
    CLEANUP(stream_close) Stream stream;
    CLEANUP(file_close) File file = {0};
    Error error;
    assert_true(stream_open(&stream, path, &error));
    assert_int_equal(stream_peek(&stream, 100000).size, 100000);
    assert_true(stream_load(&stream, &file, &error));
    assert_true(bytes_equal(file.bytes, expected));
    assert_int_equal(file.is_mapped, is_mapped);
}

TEST(a_file_or_a_pipe_loads_whole_after_a_peek)
{
    CLEANUP(output_free) Output text = {0};
    for (unsigned i = 0; i < 300000; i++)
        put_format(&text, "%u\n", i);
    FILE *file = tmpfile();
    assert_int_equal(pwrite(fileno(file), text.buffer, text.length, 0), text.length);
    expect_loaded(fileno(file), bytes_of(&text), true);
    fclose(file);

    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t writer = fork();
    if (!writer)
        _exit(write(ends[1], text.buffer, text.length) < 0);
    close(ends[1]);
    expect_loaded(ends[0], bytes_of(&text), false);
    close(ends[0]);
    assert_int_equal(waitpid(writer, NULL, 0), writer);
}

TEST(what_cannot_be_read_is_named)
{
    CLEANUP(stream_close) Stream stream;
    Error error;
    assert_false(stream_open(&stream, "/", &error));
    assert_string_equal(error.message, "/: Is a directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_end_with_lf_crlf_or_cr),
        cmocka_unit_test(only_a_byte_order_mark_names_an_encoding),
        cmocka_unit_test(lines_are_whole_wherever_a_read_ends),
        cmocka_unit_test(a_line_has_a_limit),
        cmocka_unit_test(a_peek_takes_nothing),
        cmocka_unit_test(gzip_members_are_joined_and_padding_is_dropped),
        cmocka_unit_test(a_cut_gzip_is_told_from_a_damaged_one),
        cmocka_unit_test(a_gzip_bomb_is_refused_at_the_allowance),
        cmocka_unit_test(a_file_or_a_pipe_loads_whole_after_a_peek),
        cmocka_unit_test(what_cannot_be_read_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
