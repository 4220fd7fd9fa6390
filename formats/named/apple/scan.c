#include "formats/named/apple/scan.h"

#include <ctype.h>

#include "base/text.h"

bool take_text(char **at, const char *text)
{
    if (!text_starts_with(*at, text))
        return false;
    *at += strlen(text);
    return true;
}

static bool take_digits(char **at, char *digits, unsigned base, uint64_t *value)
{
    uint64_t sum = 0;
    char *end = digits;
    for (; base == 16 ? isxdigit((uint8_t)*end) : isdigit((uint8_t)*end); end++) {
        unsigned digit = (unsigned)(*end <= '9' ? *end - '0' : (*end | ' ') - 'a' + 10);
        if (__builtin_mul_overflow(sum, base, &sum) || __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    if (end == digits)
        return false;
    *at = end;
    *value = sum;
    return true;
}

bool take_integer(char **at, uint64_t *value)
{
    return take_digits(at, *at, 10, value);
}

bool take_address(char **at, uint64_t *value)
{
    return text_starts_with(*at, "0x") && take_digits(at, *at + 2, 16, value);
}

bool take_duration(char **at, double *seconds)
{
    static const struct {
        const char *name;
        double per_second;
    } units[] = {{"ms", 1e3}, {"millisecond", 1e3}, {"us", 1e6}, {"microsecond", 1e6}, {"s", 1}};
    const double shortest = 1e-9, longest = 1e9;
    if (!isdigit((uint8_t) * *at))
        return false;
    char *end;
    double number = strtod(*at, &end);
    end = after_blanks(end);
    for (size_t i = 0; i < LENGTH_OF(units); i++) {
        double value = number / units[i].per_second;
        if (value >= shortest && value <= longest && take_text(&end, units[i].name)) {
            *seconds = value;
            *at = end;
            return true;
        }
    }
    return false;
}

char *after_blanks(char *text)
{
    return text + strspn(text, " \t");
}

char *trimmed(char *text)
{
    text = after_blanks(text);
    size_t length = strlen(text);
    while (length && isblank((uint8_t)text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

char *last_occurrence(char *text, const char *part)
{
    size_t length = strlen(part);
    for (size_t end = strlen(text); end >= length; end--)
        if (text[end - length] == *part && memcmp(text + end - length, part, length) == 0)
            return text + end - length;
    return NULL;
}

char *field_value(char *line, const char *key)
{
    return take_text(&line, key) && take_text(&line, ":") ? trimmed(line) : NULL;
}

bool head_has_line(Bytes head, const char *text)
{
    bool is_line_start = true;
    for (size_t i = 0; i < head.size && head.data[i]; i++) {
        uint8_t byte = head.data[i];
        if (is_line_start &&
            bytes_start_with((Bytes){head.data + i, head.size - i}, text, strlen(text)))
            return true;
        is_line_start = byte == '\n' || byte == '\r' || (is_line_start && isblank(byte));
    }
    return false;
}
