#include "load/foreign_file.h"

#include "base/numbers.h"
#include "formats/profile/reader.h"

/* How much of a file is searched for words that tell what it is. */
enum { HEAD_SIZE = 4096 };

typedef struct {
    size_t offset;
    const char *magic;
    size_t size;
    const char *description;
} Signature;

#define MAGIC(text) text, sizeof(text) - 1

#define TEXT_ADVICE "a profile is the binary file, usually gmon.out, that a -pg program writes"

static const Signature signatures[] = {
    {0, MAGIC("version https://git-lfs"),
     "a Git LFS pointer, not the file itself; fetch that with \"git lfs pull\""},
    {0, MAGIC("/annex/objects/"),
     "a git-annex pointer, not the file itself; fetch that with \"git annex get\""},
    {0, MAGIC("\x1f\x8b"),
     "compressed with gzip, and holds no profile that is read so; unpack it first, with gunzip"},
    {0, MAGIC("\3757zXZ\0"), "compressed with xz; unpack it first, with unxz"},
    {0, MAGIC("\x28\xb5\x2f\xfd"), "compressed with zstd; unpack it first, with unzstd"},
    {0, MAGIC("\x04\x22\x4d\x18"), "compressed with lz4; unpack it first, with unlz4"},
    {4, MAGIC("1AY&SY"), "compressed with bzip2; unpack it first, with bunzip2"},
    {0, MAGIC("PK\3\4"), "a zip archive; unpack it first, with unzip"},
    {0, MAGIC("7z\xbc\xaf\x27\x1c"), "a 7-Zip archive; unpack it first, with \"7z x\""},
    {257, MAGIC("ustar"), "a tar archive; unpack it first, with \"tar xf\""},
    {0, MAGIC("!<arch>\n"), "an ar archive; name the program that a static library is linked into"},
    {0, MAGIC("!<thin>\n"), "an ar archive; name the program that a static library is linked into"},
    {0, MAGIC("adcg"), "coverage data from --coverage, not from -pg; read it with gcov"},
    {0, MAGIC("gcda"), "coverage data from --coverage, not from -pg; read it with gcov"},
    {1, MAGIC("rforpl\xff"), "an LLVM raw profile, not from -pg; read it with llvm-profdata"},
    {0, MAGIC("heap profile:"), "a heap profile, not a CPU profile; read it with pprof"},
    {0, MAGIC("\0\5\26\7"),
     "an AppleDouble file, which holds only metadata; name the file without \"._\""},
    {0, MAGIC("\xff\xfe"),
     "UTF-16 text, which is also what \">\" in PowerShell makes of a profile; "
     "copy the original as a binary file"},
};

static bool is_text(Bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = bytes.data[i];
        if (byte < ' ' && (byte < '\t' || byte > '\r') && byte != '\033')
            return false;
    }
    return true;
}

static const char *describe_text(Bytes head)
{
    if (bytes_start_with(head, MAGIC("#!")))
        return bytes_contain(head, "libtool")
                   ? "a libtool wrapper script; name the real program, which is in the .libs "
                     "folder beside it"
                   : "a script; name the compiled program that it runs";
    if (bytes_contain(head, "<!DOCTYPE html") || bytes_contain(head, "<!doctype html"))
        return "a web page; if it was meant to be a download, fetch the raw file instead";
    return "plain text, but in no format that anyprof(1) lists; " TEXT_ADVICE;
}

const char *foreign_file_describe(Bytes bytes)
{
    if (!bytes.size)
        return "empty; the program may have been killed as it wrote, or the disk may be full";
    for (size_t i = 0; i < LENGTH_OF(signatures); i++) {
        const Signature *signature = &signatures[i];
        Bytes part;
        if (bytes_slice(bytes, signature->offset, signature->size, &part) &&
            bytes_start_with(part, signature->magic, signature->size))
            return signature->description;
    }
    if (bytes_are_zero(bytes))
        return "all zeros, as a crash or an unfinished copy can leave a file; "
               "copy it again, or run the program again";
    Bytes head = {bytes.data, SMALLER(bytes.size, (size_t)HEAD_SIZE)};
    return is_text(head) ? describe_text(head) : NULL;
}
