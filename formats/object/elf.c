/* The ELF header, segments and notes: what kind of file it is, and for which machine. */
#include "formats/object/elf.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/object/elf_file.h"

static bool is_core_file(Bytes bytes)
{
    enum { BYTE_ORDER_AT = 5, MOST_SIGNIFICANT_FIRST = 2, TYPE_AT = 16, TYPE_CORE = 4 };
    if (bytes.size <= TYPE_AT)
        return false;
    Cursor cursor = cursor_over(bytes, bytes.data[BYTE_ORDER_AT] == MOST_SIGNIFICANT_FIRST, 4);
    cursor_seek(&cursor, TYPE_AT);
    return cursor_u16(&cursor) == TYPE_CORE;
}

const char *elf_describe(Bytes bytes)
{
    if (!bytes_start_with(bytes, "\177ELF", 4))
        return NULL;
    return is_core_file(bytes) ? "an ELF core file" : "an ELF file";
}

/* Missing from older <elf.h>. */
enum { MACHINE_CODE_LOONGARCH = 258 };

typedef struct {
    unsigned code;
    Machine machine;
    const char *names[2][2]; /* By 64-bit class, then by big-endian order. */
} ElfMachine;

static const ElfMachine machines[] = {
    {EM_X86_64, MACHINE_X86, {{"x32"}, {"x86_64"}}},
    {EM_386, MACHINE_X86, {{"i386"}}},
    {EM_AARCH64, MACHINE_AARCH64, {{"aarch64_ilp32"}, {"aarch64", "aarch64_be"}}},
    {EM_ARM, MACHINE_ARM, {{"arm", "armeb"}}},
    {EM_PPC, MACHINE_POWERPC, {{"ppcle", "ppc"}}},
    {EM_PPC64, MACHINE_POWERPC, {{NULL}, {"ppc64le", "ppc64"}}},
    {EM_MIPS, MACHINE_MIPS, {{"mipsel", "mips"}, {"mips64el", "mips64"}}},
    {EM_RISCV, MACHINE_RISCV, {{"riscv32"}, {"riscv64"}}},
    {EM_S390, MACHINE_S390, {{NULL, "s390"}, {NULL, "s390x"}}},
    {EM_SPARC, MACHINE_OTHER, {{NULL, "sparc"}}},
    {EM_SPARC32PLUS, MACHINE_OTHER, {{NULL, "sparc"}}},
    {EM_SPARCV9, MACHINE_OTHER, {{NULL}, {NULL, "sparc64"}}},
    {EM_68K, MACHINE_OTHER, {{NULL, "m68k"}}},
    {EM_SH, MACHINE_OTHER, {{"sh", "sheb"}}},
    {EM_IA_64, MACHINE_OTHER, {{NULL}, {"ia64"}}},
    {EM_ALPHA, MACHINE_OTHER, {{NULL}, {"alpha"}}},
    {EM_PARISC, MACHINE_OTHER, {{NULL, "hppa"}, {NULL, "hppa64"}}},
    {EM_AVR, MACHINE_OTHER, {{"avr"}}},
    {EM_XTENSA, MACHINE_OTHER, {{"xtensa", "xtensaeb"}}},
    {EM_MICROBLAZE, MACHINE_OTHER, {{"microblazeel", "microblaze"}}},
    {EM_ALTERA_NIOS2, MACHINE_OTHER, {{"nios2"}}},
    {MACHINE_CODE_LOONGARCH, MACHINE_OTHER, {{"loongarch32"}, {"loongarch64"}}},
};

static void identify_machine(const ElfFile *file)
{
    Image *image = file->image;
    bool is_wide = file->header.e_ident[EI_CLASS] == ELFCLASS64;
    image->target.word_size = is_wide ? 8 : 4;
    image->target.big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
    for (size_t i = 0; i < LENGTH_OF(machines); i++) {
        if (machines[i].code == file->header.e_machine) {
            image->target.machine = machines[i].machine;
            image->arch = machines[i].names[is_wide][image->target.big_endian];
        }
    }
    if (!image->arch)
        image->arch = arena_format(&image->arena, "machine-%u", file->header.e_machine);
}

static bool read_header(ElfFile *file, Error *error)
{
    enum { HEADER_SIZE = 52, WIDE_HEADER_SIZE = 64 };
    Bytes bytes = file->image->bytes, part;
    bool is_wide = bytes.size > EI_CLASS && bytes.data[EI_CLASS] == ELFCLASS64;
    if (!reader_slice(file->image, 0, is_wide ? WIDE_HEADER_SIZE : HEADER_SIZE, "the header", &part,
                      error))
        return false;
    if (is_core_file(bytes))
        return FAIL(error, CORE_FILE_ADVICE);
    elf_version(EV_CURRENT);
    file->elf = elf_memory((char *)bytes.data, bytes.size);
    if (!file->elf || !gelf_getehdr(file->elf, &file->header))
        return FAIL(error, "the header at offset 0 is damaged");
    identify_machine(file);
    return true;
}

static bool read_segments(ElfFile *file, Error *error)
{
    size_t count = file->header.e_phnum;
    Bytes table;
    if (!reader_check_count(count, MAX_SECTIONS, "segments", error) ||
        (count && !reader_slice(file->image, file->header.e_phoff,
                                gelf_fsize(file->elf, ELF_T_PHDR, count, EV_CURRENT),
                                "the program headers", &table, error)))
        return false;
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(file->elf, (int)i, &header))
            return FAIL(error, "the program headers at offset %" PRIu64 " are damaged",
                        file->header.e_phoff);
        ARRAY_PUSH(&file->segments, header);
        if (header.p_type == PT_LOAD)
            ARRAY_PUSH(&file->image->segments,
                       (Segment){header.p_vaddr, header.p_memsz, header.p_offset, header.p_filesz,
                                 header.p_flags & PF_W});
    }
    return true;
}

static void read_note(Image *image, Bytes owner, unsigned type, Bytes value)
{
    static const struct {
        const char *owner;
        System system;
    } owners[] = {{"FreeBSD", SYSTEM_FREEBSD},
                  {"NetBSD", SYSTEM_NETBSD},
                  {"OpenBSD", SYSTEM_OPENBSD},
                  {"Android", SYSTEM_LINUX}};
    for (size_t i = 0; i < LENGTH_OF(owners); i++)
        if (bytes_start_with(owner, owners[i].owner, strlen(owners[i].owner)))
            image->target.system = owners[i].system;
    if (!bytes_start_with(owner, "GNU", sizeof "GNU"))
        return;
    if (type == NT_GNU_BUILD_ID)
        image->build_id = value;
    /* The tag's first word is 0 for Linux. */
    if (type == NT_GNU_ABI_TAG && bytes_start_with(value, "\0\0\0", 4))
        image->target.system = SYSTEM_LINUX;
}

static void read_notes(ElfFile *file)
{
    FOR_EACH (section, &file->sections) {
        if (section->header.sh_type != SHT_NOTE)
            continue;
        Elf_Data *data = elf_table(file, section->bytes, ELF_T_NHDR).data;
        GElf_Nhdr note;
        size_t at = 0, owner_at, value_at;
        while (data && (at = gelf_getnote(data, at, &note, &owner_at, &value_at))) {
            Bytes owner, value;
            if (bytes_slice(section->bytes, owner_at, note.n_namesz, &owner) &&
                bytes_slice(section->bytes, value_at, note.n_descsz, &value))
                read_note(file->image, owner, note.n_type, value);
        }
    }
}

static const char *interpreter_of(const ElfFile *file)
{
    FOR_EACH (segment, &file->segments) {
        Bytes path = {0};
        if (segment->p_type != PT_INTERP)
            continue;
        bytes_slice(file->image->bytes, segment->p_offset, segment->p_filesz, &path);
        const char *text = bytes_string_at(path, 0);
        return text ? text : "";
    }
    return NULL;
}

static System system_of_interpreter(const char *path)
{
    if (strstr(path, "ld-elf"))
        return SYSTEM_FREEBSD;
    if (strstr(path, "ld.elf_so"))
        return SYSTEM_NETBSD;
    if (text_equal(path, "/usr/libexec/ld.so"))
        return SYSTEM_OPENBSD;
    if (text_starts_with(path, "/usr/lib/") && text_ends_with(path, "/ld.so.1"))
        return SYSTEM_SOLARIS;
    if (strstr(path, "ld-linux") || strstr(path, "ld-musl") || strstr(path, "ld-uClibc"))
        return SYSTEM_LINUX;
    return SYSTEM_UNKNOWN;
}

/* For a file whose notes do not say. */
static System guess_system(const ElfFile *file)
{
    const char *interpreter = interpreter_of(file);
    switch (file->header.e_ident[EI_OSABI]) {
    case ELFOSABI_LINUX:
        return SYSTEM_LINUX;
    case ELFOSABI_FREEBSD:
        return SYSTEM_FREEBSD;
    case ELFOSABI_NETBSD:
        return SYSTEM_NETBSD;
    case ELFOSABI_OPENBSD:
        return SYSTEM_OPENBSD;
    case ELFOSABI_SOLARIS:
        return SYSTEM_SOLARIS;
    default:
        return interpreter ? system_of_interpreter(interpreter) : SYSTEM_UNKNOWN;
    }
}

static ImageKind kind_of(const ElfFile *file)
{
    if (file->header.e_type == ET_REL)
        return IMAGE_OBJECT;
    if (reader_lacks_code_bytes(file->image))
        return IMAGE_DEBUG;
    if (file->header.e_type != ET_DYN || (elf_dynamic_value(file, DT_FLAGS_1) & DF_1_PIE))
        return IMAGE_EXECUTABLE;
    /* Older linkers set no flag. Some libraries have an interpreter too, but also a name. */
    return interpreter_of(file) && !elf_dynamic_value(file, DT_SONAME) ? IMAGE_EXECUTABLE
                                                                       : IMAGE_LIBRARY;
}

static void close_file(ElfFile *file)
{
    ARRAY_FREE(&file->segments);
    ARRAY_FREE(&file->sections);
    ARRAY_FREE(&file->addends);
    pair_map_free(&file->resolvers);
    pair_map_free(&file->relocated);
    elf_end(file->elf);
}

bool elf_read(Image *image, Error *error)
{
    CLEANUP(close_file) ElfFile file = {.image = image, .names = name_budget_for(image)};
    if (!read_header(&file, error) || !read_segments(&file, error) ||
        !elf_read_sections(&file, error))
        return false;
    read_notes(&file);
    if (image->target.system == SYSTEM_UNKNOWN)
        image->target.system = guess_system(&file);
    image->format = "elf";
    image->kind = kind_of(&file);
    image->is_relocatable = file.header.e_type == ET_DYN;
    if (!elf_read_symbols(&file, error) || !elf_read_imports(&file, error))
        return false;
    if (image->kind != IMAGE_OBJECT) {
        elf_add_stubs(&file);
        elf_add_function_starts(&file);
    }
    return true;
}
