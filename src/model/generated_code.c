#include "model/generated_code.h"

#include "base/text.h"

bool mapping_is_anonymous(const Mapping *mapping)
{
    return text_equal(mapping->path, "[anonymous]");
}

uint32_t generated_code_at(const GeneratedCode *code, uint64_t address)
{
    size_t low = 0, high = code->functions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (code->functions.items[middle].high <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < code->functions.count && code->functions.items[low].low <= address ? (uint32_t)low
                                                                                    : NO_INDEX;
}

void generated_code_free(GeneratedCode *code)
{
    ARRAY_FREE(&code->functions);
    string_set_free(&code->names);
}
