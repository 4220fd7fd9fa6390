#include "model/source_facts.h"

FileFacts *source_facts_list(SourceFacts *facts, const char *path)
{
    uint32_t index = string_set_add(&facts->paths, path);
    if (index == facts->files.count)
        ARRAY_PUSH(&facts->files, (FileFacts){0});
    return &facts->files.items[index];
}

FileFacts *source_facts_find(const SourceFacts *facts, const char *path)
{
    uint32_t index = string_set_find(&facts->paths, path);
    return index == NO_INDEX ? NULL : &facts->files.items[index];
}

void source_facts_mark(SourceFacts *facts, FileFacts *file, Landmark landmark)
{
    if (!landmark.line)
        return;
    landmark.name = string_set_intern(&facts->names, landmark.name);
    uint64_t line = (uint64_t)(file - facts->files.items) << 32 | landmark.line;
    uint32_t *place = pair_map_slot(&facts->places, line, (uintptr_t)landmark.name);
    if (*place == NO_INDEX) {
        *place = (uint32_t)file->landmarks.count;
        ARRAY_PUSH(&file->landmarks, landmark);
    }
    Landmark *known = &file->landmarks.items[*place];
    if (landmark.column && (!known->column || landmark.column < known->column))
        known->column = landmark.column;
    if (landmark.kind > known->kind)
        known->kind = landmark.kind;
    file->has_names |= landmark.kind == LANDMARK_NAME;
}

void file_facts_add_digest(FileFacts *file, Md5 digest)
{
    if (memcmp(&digest, &(Md5){0}, sizeof digest) == 0)
        return;
    file->has_versions |= file->has_digest && memcmp(&digest, &file->digest, sizeof digest) != 0;
    file->digest = digest;
    file->has_digest = true;
}

void source_facts_free(SourceFacts *facts)
{
    FOR_EACH (file, &facts->files)
        ARRAY_FREE(&file->landmarks);
    ARRAY_FREE(&facts->files);
    string_set_free(&facts->paths);
    string_set_free(&facts->names);
    pair_map_free(&facts->places);
}
