#include "base/md5.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 64, STEPS = 64, LENGTH_FIELD = 8 };

typedef struct {
    uint32_t words[4], sines[STEPS];
} Hasher;

static void add_block(Hasher *hasher, const uint8_t *block)
{
    static const uint8_t shifts[4][4] = {
        {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    static const uint8_t strides[4] = {1, 5, 3, 7}, starts[4] = {0, 1, 5, 0};
    uint32_t input[16];
    Cursor cursor = cursor_over((Bytes){block, BLOCK}, false, 4);
    for (size_t i = 0; i < 16; i++)
        input[i] = cursor_u32(&cursor);
    uint32_t a = hasher->words[0], b = hasher->words[1], c = hasher->words[2], d = hasher->words[3];
    for (unsigned step = 0; step < STEPS; step++) {
        unsigned round = step / 16, shift = shifts[round][step % 4];
        uint32_t mixes[4] = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
        uint32_t sum = a + mixes[round] + hasher->sines[step] +
                       input[(starts[round] + strides[round] * step) % 16];
        a = d;
        d = c;
        c = b;
        b += sum << shift | sum >> (32 - shift);
    }
    hasher->words[0] += a;
    hasher->words[1] += b;
    hasher->words[2] += c;
    hasher->words[3] += d;
}

Md5 md5_of(Bytes bytes)
{
    Hasher hasher = {.words = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}};
    for (unsigned step = 0; step < STEPS; step++)
        hasher.sines[step] = (uint32_t)ldexp(fabs(sin(step + 1)), 32);
    size_t left = bytes.size % BLOCK, whole = bytes.size - left;
    for (size_t at = 0; at < whole; at += BLOCK)
        add_block(&hasher, bytes.data + at);

    uint8_t tail[2 * BLOCK] = {0};
    size_t end = left < BLOCK - LENGTH_FIELD ? BLOCK : 2 * BLOCK;
    if (left)
        memcpy(tail, bytes.data + whole, left);
    tail[left] = 0x80;
    for (size_t i = 0; i < LENGTH_FIELD; i++)
        tail[end - LENGTH_FIELD + i] = (uint8_t)((uint64_t)bytes.size * 8 >> 8 * i);
    for (size_t at = 0; at < end; at += BLOCK)
        add_block(&hasher, tail + at);

    Md5 digest;
    for (size_t i = 0; i < sizeof digest.bytes; i++)
        digest.bytes[i] = (uint8_t)(hasher.words[i / 4] >> 8 * (i % 4));
    return digest;
}
