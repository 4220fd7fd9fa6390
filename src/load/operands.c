#include "load/operands.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "formats/object/object.h"
#include "load/bundle.h"
#include "load/foreign_file.h"
#include "load/pipe.h"
#include "load/trace_folder.h"

enum { HEAD_SIZE = 4096, BYTES_SHOWN = 8 };

static bool file_is_object(const char *path)
{
    uint8_t head[HEAD_SIZE];
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return false;
    size_t size = fread(head, 1, sizeof head, stream);
    fclose(stream);
    return object_describe((Bytes){head, size}) != NULL;
}

bool path_is_object(const char *path)
{
    return path_is_file(path) ? file_is_object(path) : path_is_bundle(path);
}

bool path_looks_like_profile(const char *path)
{
    const char *name = path_base(path);
    return text_starts_with(name, "gmon.") || text_ends_with(name, ".gmon") ||
           text_ends_with(name, ".anyprof");
}

static bool classify(Operands *operands, Operand *operand, bool *is_object, Error *error)
{
    bool is_stream = text_equal(operand->path, "-");
    if (!is_stream && path_is_file(operand->path)) {
        *is_object = file_is_object(operand->path);
        return true;
    }
    *is_object = false;
    if (!is_stream && path_is_trace_folder(operand->path))
        return trace_folder_export(operand->path, &operand->file, operands->diagnostics, error);
    if (!is_stream && path_is_folder(operand->path)) {
        *is_object = path_is_bundle(operand->path);
        operand->is_folder = !*is_object;
        return !*is_object ||
               bundle_find_executable(operand->path, &operands->arena, &operand->path, error);
    }
    if (!pipe_open(operand->path, &operand->file, &operand->pipe, error))
        return false;
    *is_object = !operand->pipe && object_describe(operand->file.bytes);
    return true;
}

bool operands_classify(Operands *operands, const char *const *paths, size_t count, Error *error)
{
    for (size_t i = 0; i < count; i++) {
        Operand operand = {.path = paths[i]};
        bool is_object;
        if (!text_equal(paths[i], "-") && access(paths[i], F_OK) != 0) {
            operands->missing = operands->missing ? operands->missing : paths[i];
            continue;
        }
        if (!classify(operands, &operand, &is_object, error))
            return false;
        if (!is_object) {
            ARRAY_PUSH(&operands->profiles, operand);
        } else if (!operands->executable.path) {
            operands->executable = operand;
        } else {
            file_close(&operand.file);
            return FAIL(error,
                        "%s and %s are both executables; name one and its profiles, and any "
                        "library with --library",
                        operands->executable.path, operand.path);
        }
    }
    return true;
}

void operands_free(Operands *operands)
{
    file_close(&operands->executable.file);
    FOR_EACH (operand, &operands->profiles) {
        file_close(&operand->file);
        pipe_close(operand->pipe);
    }
    ARRAY_FREE(&operands->profiles);
    arena_free(&operands->arena);
}

bool fail_as_foreign(Bytes bytes, Error *error)
{
    static const char opening[] = "no executable or profile at offset 0";
    const char *description = foreign_file_describe(bytes);
    if (description)
        return FAIL(error, "%s: the file is %s", opening, description);
    CLEANUP(arena_free) Arena scratch = {0};
    return FAIL(
        error, "%s: it seems to be other data, starting with the bytes %s", opening,
        text_hex(&scratch, bytes.data, bytes.size < BYTES_SHOWN ? bytes.size : BYTES_SHOWN));
}
