#include "formats/named/line_memo.h"

enum { MOST_BYTES = 32 << 20 };

static bool is_line(const LineMemo *memo, uint32_t index, const TextLine *line)
{
    const MemoLine *known = &memo->lines.items[index];
    return known->length == line->length &&
           !memcmp(memo->text.items + known->start, line->text, line->length);
}

static uint32_t find_or_add(LineMemo *memo, const TextLine *line)
{
    uint32_t hash = hash_bytes(line->text, line->length), count = (uint32_t)memo->lines.count;
    HashProbe probe = hash_probe(&memo->index, hash);
    for (uint32_t at; hash_next(&probe, &at);)
        if (is_line(memo, at, line))
            return at;
    hash_insert(&memo->index, hash, count);
    ARRAY_PUSH(&memo->lines,
               (MemoLine){(uint32_t)memo->text.count, (uint32_t)line->length, NO_INDEX, count});
    ARRAY_RESERVE(&memo->text, line->length + 1);
    memcpy(memo->text.items + memo->text.count, line->text, line->length);
    memo->text.count += line->length;
    return count;
}

uint32_t *line_memo_slot(LineMemo *memo, const TextLine *line)
{
    if (memo->text.count + memo->lines.count * sizeof(MemoLine) > MOST_BYTES)
        line_memo_free(memo);
    uint32_t index = memo->lines.count ? memo->lines.items[memo->latest].next : NO_INDEX;
    if (index == NO_INDEX || !is_line(memo, index, line)) {
        index = find_or_add(memo, line);
        memo->lines.items[memo->latest].next = index;
    }
    memo->latest = index;
    return &memo->lines.items[index].value;
}

void line_memo_free(LineMemo *memo)
{
    ARRAY_FREE(&memo->text);
    ARRAY_FREE(&memo->lines);
    hash_free(&memo->index);
    memo->latest = 0;
}
