#include "model/generated_code.h"

#include "base/search.h"
#include "base/text.h"

bool mapping_is_anonymous(const Mapping *mapping)
{
    return text_equal(mapping->path, "[anonymous]");
}

uint32_t generated_code_at(const GeneratedCode *code, uint64_t address)
{
    const GeneratedFunction *functions = code->functions.items;
    size_t at = COUNT_LEADING(i, code->functions.count, functions[i].high <= address);
    return at < code->functions.count && functions[at].low <= address ? (uint32_t)at : NO_INDEX;
}

void generated_code_free(GeneratedCode *code)
{
    ARRAY_FREE(&code->functions);
    string_set_free(&code->names);
}
