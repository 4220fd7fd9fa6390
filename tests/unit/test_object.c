/* What the readers put into an image that no report shows. Run from the top of the tree. */
#include "base/text.h"
#include "formats/object/object.h"
#include "tests/unit/unit.h"

static void open_fixture(const char *name, File *file)
{
    AUTO_FREE char *path = format_string("fixtures/%s", name);
    Error error;
    assert_true(file_open(file, path, &error));
}

static const Image *read_fixture(const char *name, ImageFile *file)
{
    Error error;
    open_fixture(name, &file->file);
    if (!object_read(file->file.bytes, name, file, &error))
        fail_msg("%s: %s", name, error.message);
    return file->slices.items;
}

static Symbol symbol_named(const Image *image, const char *name)
{
    FOR_EACH (symbol, &image->symbols)
        if (symbol->name && text_equal(symbol->name, name))
            return *symbol;
    fail_msg("%s has no %s", image->path, name);
    return (Symbol){0};
}

static bool imports_mcount(const Image *image)
{
    FOR_EACH (import, &image->imports)
        if (name_is_mcount(import->name))
            return true;
    return false;
}

static const struct {
    const char *path, *arch;
    Target target;
    bool is_relocatable;
    const char *stub;
} programs[] = {
    {"elf/x86_64/program", "x86_64", {8, false, MACHINE_X86, SYSTEM_LINUX}, true, "__monstartup"},
    {"elf/i686/program", "i386", {4, false, MACHINE_X86, SYSTEM_LINUX}, true, "__monstartup"},
    {"elf/aarch64/program", "aarch64", {8, false, MACHINE_AARCH64, SYSTEM_LINUX}, true, "_mcount"},
    {"elf/arm-a32/program", "arm", {4, false, MACHINE_ARM, SYSTEM_LINUX}, false, "__monstartup"},
    {"elf/ppc/program", "ppc", {4, true, MACHINE_POWERPC, SYSTEM_LINUX}, true, "__monstartup"},
    {"elf/ppc64/program", "ppc64", {8, true, MACHINE_POWERPC, SYSTEM_LINUX}, true, "_mcount"},
    {"elf/ppc64le/program", "ppc64le", {8, false, MACHINE_POWERPC, SYSTEM_LINUX}, true, "_mcount"},
    {"elf/s390x/program", "s390x", {8, true, MACHINE_S390, SYSTEM_LINUX}, true, "__monstartup"},
    {"elf/mips/program", "mips", {4, true, MACHINE_MIPS, SYSTEM_LINUX}, true, "_mcount"},
    {"elf/riscv64/program", "riscv64", {8, false, MACHINE_RISCV, SYSTEM_LINUX}, true, "_mcount"},
    {"macho/x86_64", "x86_64", {8, false, MACHINE_X86, SYSTEM_DARWIN}, false, "mcount"},
    {"macho/x86_64h", "x86_64h", {8, false, MACHINE_X86, SYSTEM_DARWIN}, false, "mcount"},
    {"macho/i386", "i386", {4, false, MACHINE_X86, SYSTEM_DARWIN}, false, "mcount"},
    {"macho/arm64", "arm64", {8, false, MACHINE_AARCH64, SYSTEM_DARWIN}, true, "mcount"},
    {"macho/ppc", "ppc", {4, true, MACHINE_POWERPC, SYSTEM_DARWIN}, false, NULL},
    {"macho/ppc64", "ppc64", {8, true, MACHINE_POWERPC, SYSTEM_DARWIN}, false, NULL},
    {"pe/i686/program.exe", "i386", {4, false, MACHINE_X86, SYSTEM_WINDOWS}, true, "malloc"},
    {"pe/x86_64/program.exe", "x86_64", {8, false, MACHINE_X86, SYSTEM_WINDOWS}, true, "malloc"},
};

TEST(each_program_has_its_target_functions_and_stubs)
{
    for (size_t i = 0; i < LENGTH_OF(programs); i++) {
        CLEANUP(image_file_free) ImageFile file = {0};
        const Image *image = read_fixture(programs[i].path, &file);
        assert_string_equal(image->arch, programs[i].arch);
        assert_int_equal(image->target.word_size, programs[i].target.word_size);
        assert_int_equal(image->target.big_endian, programs[i].target.big_endian);
        assert_int_equal(image->target.machine, programs[i].target.machine);
        assert_int_equal(image->target.system, programs[i].target.system);
        assert_int_equal(image->is_relocatable, programs[i].is_relocatable);
        assert_int_equal(image->kind, IMAGE_EXECUTABLE);
        assert_true(image->calls_mcount && !image->is_stripped);
        assert_true(symbol_named(image, "helper").is_local);
        assert_false(symbol_named(image, "leaf").is_local);
        assert_true(image_code_at(image, symbol_named(image, "helper").address).size);
        FOR_EACH (symbol, &image->symbols)
            assert_true(!symbol->name || !strchr(".$", *symbol->name));
        if (programs[i].stub) {
            AUTO_FREE char *stub = format_string("%s@plt", programs[i].stub);
            assert_true(symbol_named(image, stub).is_stub);
        }
    }
}

/* Every format ends with a table that the reader needs. Each copy is exact, for the sanitizer. */
TEST(a_file_cut_short_says_where)
{
    for (size_t i = 0; i < LENGTH_OF(programs); i++) {
        CLEANUP(file_close) File whole = {0};
        open_fixture(programs[i].path, &whole);
        for (size_t size = 4; size < whole.bytes.size * 3 / 4; size += size / 3) {
            AUTO_FREE uint8_t *copy = memcpy(allocate(size, 1), whole.bytes.data, size);
            CLEANUP(image_file_free) ImageFile file = {0};
            Error error;
            assert_false(object_read((Bytes){copy, size}, "", &file, &error));
            assert_non_null(strstr(error.message, "cut short at offset"));
        }
    }
}

TEST(thumb_functions_have_even_addresses)
{
    CLEANUP(image_file_free) ImageFile thumb = {0}, arm = {0};
    Symbol leaf = symbol_named(read_fixture("elf/arm/program", &thumb), "leaf");
    assert_true(leaf.is_thumb && leaf.address % 2 == 0);
    assert_false(symbol_named(read_fixture("elf/arm-a32/program", &arm), "leaf").is_thumb);
}

TEST(mcount_called_through_the_got_is_an_import)
{
    CLEANUP(image_file_free) ImageFile x86 = {0}, mips = {0};
    assert_true(imports_mcount(read_fixture("elf/x86_64/program", &x86)));
    assert_true(imports_mcount(read_fixture("elf/mips/program", &mips)));
}

/* Some linkers leave it to the dynamic linker to fill in a PIE's descriptors. */
TEST(empty_descriptors_are_found_through_relocations)
{
    CLEANUP(image_file_free) ImageFile file = {0}, emptied = {0};
    const Image *image = read_fixture("elf/ppc64/program", &file);
    Bytes whole = image->bytes, descriptors = image_section_named(image, ".opd")->bytes;
    AUTO_FREE uint8_t *copy = memcpy(allocate(whole.size, 1), whole.data, whole.size);
    memset(copy + (descriptors.data - whole.data), 0, descriptors.size);
    Error error;
    assert_true(object_read((Bytes){copy, whole.size}, "", &emptied, &error));
    assert_int_equal(symbol_named(emptied.slices.items, "helper").address,
                     symbol_named(image, "helper").address);
}

TEST(a_dsym_has_dwarf_under_elf_names_and_no_code)
{
    CLEANUP(image_file_free) ImageFile program = {0}, debug = {0};
    const Image *image = read_fixture("macho/dwarf5-O2", &program);
    const Image *dsym =
        read_fixture("macho/dwarf5-O2.dSYM/Contents/Resources/DWARF/dwarf5-O2", &debug);
    assert_int_equal(dsym->kind, IMAGE_DEBUG);
    assert_int_equal(image->build_id.size, 16);
    assert_true(bytes_equal(image->build_id, dsym->build_id));
    assert_true(image_section_named(dsym, ".debug_str_offsets")->bytes.size);
    assert_false(image_section_named(dsym, ".text")->bytes.size);
    assert_true(image->stabs.count && imports_mcount(image));
    assert_int_equal(image_base(image), UINT64_C(0x100000000));
}

TEST(pe_dwarf_has_its_long_name_and_no_padding)
{
    CLEANUP(image_file_free) ImageFile file = {0};
    const Image *image = read_fixture("pe/x86_64/program.exe", &file);
    Cursor units = cursor_over(image_section_named(image, ".debug_info")->bytes, false, 8);
    while (cursor_left(&units)) {
        uint32_t size = cursor_u32(&units);
        assert_true(size);
        cursor_skip(&units, size);
    }
    assert_false(units.failed);
    assert_int_equal(image_base(image), UINT64_C(0x140000000));
}

TEST(a_bad_slice_does_not_lose_the_others)
{
    CLEANUP(image_file_free) ImageFile file = {0}, damaged = {0};
    Bytes first = read_fixture("macho/fat64", &file)->bytes, whole = file.file.bytes;
    assert_int_equal(file.slices.count, 2);
    assert_null(file.lost_slice);
    AUTO_FREE uint8_t *copy = memcpy(allocate(whole.size, 1), whole.data, whole.size);
    memset(copy + (first.data - whole.data), 0, 4);
    Error error;
    assert_true(object_read((Bytes){copy, whole.size}, "", &damaged, &error));
    assert_int_equal(damaged.slices.count, 1);
    assert_string_equal(damaged.slices.items[0].arch, "x86_64");
    assert_non_null(strstr(damaged.lost_slice, "i386"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_program_has_its_target_functions_and_stubs),
        cmocka_unit_test(a_file_cut_short_says_where),
        cmocka_unit_test(thumb_functions_have_even_addresses),
        cmocka_unit_test(mcount_called_through_the_got_is_an_import),
        cmocka_unit_test(empty_descriptors_are_found_through_relocations),
        cmocka_unit_test(a_dsym_has_dwarf_under_elf_names_and_no_code),
        cmocka_unit_test(pe_dwarf_has_its_long_name_and_no_padding),
        cmocka_unit_test(a_bad_slice_does_not_lose_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
