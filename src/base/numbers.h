/* Small arithmetic helpers, and strict parsing of numbers that users type. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* -1, 0 or 1, as a comparison function returns them. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

/* Sums stick at UINT64_MAX instead of wrapping, which lets one check at the end find them. */
static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static inline uint64_t round_down(uint64_t value, uint64_t multiple)
{
    return value / multiple * multiple;
}

/* Widens the two's complement number in the low `bits` bits, for adding to an address. */
static inline uint64_t sign_extended(uint64_t value, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* Returns a * b / divisor rounded down, without overflow in between. */
uint64_t multiply_divide(uint64_t a, uint64_t b, uint64_t divisor);

/* Both accept only text that is a number from end to end. Base 0 allows a 0x prefix. */
bool parse_unsigned(const char *text, int base, uint64_t *value);
bool parse_real(const char *text, double *value);
