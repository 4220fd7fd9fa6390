/* libFuzzer's entry points. FUZZ_TARGET names the target; cases.py lists them and makes their
 * seeds. Most run the whole command, so that a number which a parser accepts also reaches the
 * analysis and the reports. Those in the table below call one module directly. */
#include <ctype.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/diff.h"
#include "cli/report_command.h"
#include "cli/response_files.h"
#include "formats/debug/debug_info.h"
#include "formats/object/perf_map.h"
#include "names/demangle.h"
#include "names/match_names.h"
#include "names/name_parts.h"
#include "names/short_names.h"
#include "names/subject.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef ARRAY(char *) Words;

static void require(bool holds)
{
    if (!holds)
        abort();
}

static Words split(char *text, const char *separator)
{
    Words words = {0};
    for (char *rest, *word = strtok_r(text, separator, &rest); word;
         word = strtok_r(NULL, separator, &rest))
        ARRAY_PUSH(&words, word);
    return words;
}

static char *text_of(Arena *arena, Bytes bytes)
{
    return arena_copy(arena, (const char *)bytes.data, bytes.size);
}

/* A new file, since some file systems flush one that is truncated and written again. */
static int create(const char *path)
{
    unlink(path);
    int descriptor = open(path, O_WRONLY | O_CREAT, 0644);
    require(descriptor >= 0);
    return descriptor;
}

static void write_file(const char *path, Bytes bytes)
{
    int descriptor = create(path);
    require(write(descriptor, bytes.data, bytes.size) == (ssize_t)bytes.size);
    close(descriptor);
}

static void redirect(int stream, const char *path)
{
    int descriptor = create(path);
    dup2(descriptor, stream);
    close(descriptor);
}

static char *read_file(Arena *arena, const char *path)
{
    CLEANUP(file_close) File file = {0};
    Error error;
    require(file_open(&file, path, &error));
    return text_of(arena, file.bytes);
}

static void require_no_controls(const char *text)
{
    for (const uint8_t *at = (const uint8_t *)text; *at; at++)
        require((*at >= ' ' || strchr("\t\n\f", *at) || (*at == '\r' && at[1] == '\n')) &&
                *at != 0x7f && !(*at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0));
}

/* What printf makes of a number that is none, unless the input could have supplied the word. */
static void require_no_word(const char *text, const char *word, Bytes input)
{
    if (memmem(input.data, input.size, word, strlen(word)))
        return;
    for (const char *at = text; (at = strstr(at, word)); at++)
        require(isalpha((uint8_t)at[strlen(word)]) || (at > text && isalpha((uint8_t)at[-1])));
}

static bool run_command(const char *command, Bytes input, Arena *arena)
{
    AUTO_ARRAY Words words = split(arena_string(arena, command), " ");
    int count = (int)words.count;
    ARRAY_PUSH(&words, NULL);
    redirect(STDOUT_FILENO, "../stdout");
    redirect(STDERR_FILENO, "../stderr");
    optind = 0; /* Makes getopt start afresh. */
    int status = text_equal(words.items[1], "diff") ? diff_main(count - 1, words.items + 1)
                                                    : report_main(count, words.items);
    const char *report = strstr(command, "pprof") ? "" : read_file(arena, "../stdout");
    require_no_controls(read_file(arena, "../stderr"));
    require_no_controls(report);
    if (!strstr(command, "html")) { /* Its base64 can spell anything. */
        require_no_word(report, "nan", input);
        require_no_word(report, "inf", input);
    }
    return status == EXIT_SUCCESS;
}

/* The first byte chooses a case's folder, and the second a line of its list of commands, whose
 * first line names the file that the rest of the input replaces. */
static void fuzz_command(Bytes input, Arena *arena)
{
    if (input.size < 2 || chdir(arena_format(arena, "cases/%d", input.data[0])) != 0)
        return;
    AUTO_ARRAY Words lines = split(read_file(arena, "commands"), "\n");
    const char *command = lines.items[1 + input.data[1] % (lines.count - 1)];
    write_file(lines.items[0], (Bytes){input.data + 2, input.size - 2});
    /* Any snapshot that is written can be read again. */
    if (run_command(command, input, arena) && text_starts_with(command, "anyprof --format=json"))
        require(rename("../stdout", "../snapshot") == 0 &&
                run_command("anyprof --format=top ../snapshot", input, arena));
    require(chdir("../..") == 0);
}

/* Each section is a marker, a name with its NUL, and contents up to the next marker. Unlike in an
 * object file, one can grow without spoiling the others. */
static void add_sections(Image *image, Bytes input)
{
    static const char marker[] = "\nSECTION ";
    const uint8_t *end = input.data + input.size, *next;
    for (const uint8_t *at = input.data; at < end; at = next + strlen(marker)) {
        next = memmem(at, (size_t)(end - at), marker, strlen(marker));
        next = next ? next : end;
        const uint8_t *name_end = memchr(at, '\0', (size_t)(next - at));
        if (!name_end)
            continue;
        size_t size = (size_t)(next - name_end - 1);
        Bytes copy = {memcpy(allocate(size, 1), name_end + 1, size), size};
        ARRAY_PUSH(&image->sections,
                   (Section){.name = (const char *)at, .size = size, .bytes = copy});
    }
}

static void walk_lines(LineSource *lines, LineQuery query)
{
    LineSpan span;
    for (uint64_t address = 0; address != UINT64_MAX; address = span.end) {
        lines->find(lines, address, query, &span);
        require(span.end > address && span.depth <= DEEPEST_INLINING);
        for (const LineFrame *frame = span.frames; frame < span.frames + span.depth; frame++)
            require(text_compare(frame->file, frame->file) == 0 &&
                    text_compare(frame->inlined, frame->inlined) == 0);
    }
}

/* The first byte gives the word size and the byte order. */
static void fuzz_lines(Bytes input, UNUSED Arena *arena)
{
    if (!input.size)
        return;
    CLEANUP(image_free)
    Image image = {
        .path = "program",
        .format = "elf",
        .target = {.word_size = input.data[0] & 8 ? 8 : 4, .big_endian = input.data[0] & 1}};
    add_sections(&image, input);
    ARRAY_PUSH(&image.sections,
               (Section){.name = ".text", .address = 1, .size = 1ULL << 40, .is_code = true});
    for (uint64_t address = 0x1000; address < 0x1400; address += 0x80)
        ARRAY_PUSH(&image.symbols, (Symbol){.address = address, .size = 0x70, .is_function = true});
    CLEANUP(diagnostics_free) Diagnostics diagnostics = {0};
    DebugContext context = {.diagnostics = &diagnostics};
    LineSource *lines = debug_info_open(&image, &context);
    if (lines) {
        walk_lines(lines, FIND_FILE);
        walk_lines(lines, FIND_LINE);
        walk_lines(lines, FIND_INLINING);
        lines->close(lines);
    }
    FOR_EACH (section, &image.sections)
        free((void *)section->bytes.data);
}

/* The first byte gives the style, and each line is a symbol. */
static void fuzz_names(Bytes input, Arena *arena)
{
    AUTO_ARRAY Words symbols = split(text_of(arena, input), "\n");
    AUTO_ARRAY StringArray names = {0};
    CLEANUP(output_free) Output bare = {0};
    FOR_EACH (symbol, &symbols) {
        const char *name = demangle(arena, *symbol, input.data[0] % (DEMANGLE_RUST + 1));
        require_no_controls(name);
        put_bare_name(&bare, name);
        name_without_serials(arena, name_origin(arena, name).name);
        library_stem(arena, name);
        ARRAY_PUSH(&names, name);
    }
    AUTO_FREE const char **short_names = shorten_names(arena, names.items, names.count);
    AUTO_FREE const char **short_paths = shorten_paths(names.items, names.count);
    for (size_t i = 0; i < names.count; i++)
        subject_is_labelled(&(Subject){.symbol = symbols.items[i], .name = names.items[i]},
                            short_names[(i + 1) % names.count]);
    for (size_t i = 1; i < names.count; i++) {
        bool are_equal = text_equal(names.items[i - 1], names.items[i]);
        require(text_equal(short_names[i - 1], short_names[i]) == are_equal &&
                text_equal(short_paths[i - 1], short_paths[i]) == are_equal);
    }
}

static void fuzz_perf_map(Bytes input, UNUSED Arena *arena)
{
    CLEANUP(generated_code_free) GeneratedCode code = {0};
    perf_map_read(input, &code);
    FOR_EACH (function, &code.functions)
        require(*function->name &&
                generated_code_at(&code, function->high - 1) == function - code.functions.items);
}

/* The words are not obeyed, and with no slash they name no file beyond the working folder. */
static void fuzz_response_file(Bytes input, UNUSED Arena *arena)
{
    if (memchr(input.data, '/', input.size))
        return;
    write_file("more", input);
    CLEANUP(command_line_free) CommandLine line = {0};
    Error error;
    expand_response_files(&line, 2, (char *[]){"anyprof", "@more"}, &error);
}

static const struct {
    const char *name;
    void (*run)(Bytes input, Arena *arena);
} direct_targets[] = {
    {"dwarf", fuzz_lines},
    {"stabs", fuzz_lines},
    {"names", fuzz_names},
    {"perf_map", fuzz_perf_map},
    {"response_file", fuzz_response_file},
};

/* libFuzzer counts wall time only, but stops in good order on SIGUSR1. */
static void stop_at_cpu_limit(UNUSED int number)
{
    raise(SIGUSR1);
}

int LLVMFuzzerInitialize(UNUSED int *argc, UNUSED char ***argv)
{
    signal(SIGXCPU, stop_at_cpu_limit);
    setenv("PATH", "", 1); /* Or each damaged symbol would start a toolchain's demangler. */
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    void (*run)(Bytes input, Arena * arena) = fuzz_command;
    for (size_t i = 0; i < LENGTH_OF(direct_targets); i++)
        if (text_compare(direct_targets[i].name, getenv("FUZZ_TARGET")) == 0)
            run = direct_targets[i].run;
    CLEANUP(arena_free) Arena arena = {0};
    run((Bytes){data, size}, &arena);
    return 0;
}
