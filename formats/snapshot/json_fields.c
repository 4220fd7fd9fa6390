#include "formats/snapshot/json_fields.h"

#include <inttypes.h>
#include <math.h>

#include "base/json_output.h"
#include "base/numbers.h"
#include "base/text.h"
#include "model/profile.h"

void fields_fail(Fields *fields, const char *key, const char *fault)
{
    if (fields->failed)
        return;
    fields->failed = true;
    AUTO_FREE char *position =
        fields->position == NO_INDEX ? NULL : format_string("[%" PRIu32 "]", fields->position);
    error_set(&fields->error, "%s%s%s%s %s", fields->section, position ? position : "",
              key ? "." : "", key ? key : "", fault);
}

bool field_exists(const Fields *fields, const char *key)
{
    return json_member(fields->object, key);
}

static const JsonValue *member(Fields *fields, const char *key)
{
    static const JsonValue null = {.type = JSON_NULL};
    const JsonValue *value = json_member(fields->object, key);
    if (!value)
        fields_fail(fields, key, "is missing");
    return value ? value : &null;
}

bool field_flag(Fields *fields, const char *key)
{
    JsonType type = member(fields, key)->type;
    if (type != JSON_TRUE && type != JSON_FALSE)
        fields_fail(fields, key, "is neither true nor false");
    return type == JSON_TRUE;
}

const char *value_text(Fields *fields, const char *key, const JsonValue *value)
{
    if (value->type == JSON_TEXT && strlen(value->text) == value->length)
        return value->text;
    fields_fail(fields, key, "is not text");
    return "";
}

const char *field_text(Fields *fields, const char *key)
{
    return value_text(fields, key, member(fields, key));
}

const char *field_text_or_null(Fields *fields, const char *key)
{
    const JsonValue *value = member(fields, key);
    return value->type != JSON_NULL ? value_text(fields, key, value) : NULL;
}

/* Not a number, if the value is not. Tools may rewrite 100 as 100.0 or 1e2. */
static double number_of(const JsonValue *value)
{
    return value && value->type == JSON_NUMBER ? value->number : NAN;
}

double field_real(Fields *fields, const char *key, double least, double most)
{
    double number = number_of(member(fields, key));
    if (number >= least && number <= most)
        return number;
    fields_fail(fields, key, isnan(number) ? "is not a number" : "is out of range");
    return least;
}

double field_real_or_nan(const Fields *fields, const char *key)
{
    return number_of(json_member(fields->object, key));
}

static uint64_t whole_number(Fields *fields, const char *key, const JsonValue *value, uint64_t most,
                             const char *if_larger)
{
    double number = number_of(value);
    if (number >= 0 && number <= (double)most && number == (double)(int64_t)number)
        return (uint64_t)number;
    fields_fail(fields, key, number > (double)most ? if_larger : "is not a whole number");
    return 0;
}

uint32_t value_index(Fields *fields, const char *key, const JsonValue *value)
{
    return (uint32_t)whole_number(fields, key, value, NO_INDEX - 1, "is out of range");
}

uint32_t field_index(Fields *fields, const char *key)
{
    return value_index(fields, key, member(fields, key));
}

uint32_t field_index_or(Fields *fields, const char *key, uint32_t if_null)
{
    const JsonValue *value = member(fields, key);
    return value->type != JSON_NULL ? value_index(fields, key, value) : if_null;
}

uint64_t value_count(Fields *fields, const char *key, const JsonValue *value)
{
    if (value->type != JSON_TEXT)
        return whole_number(fields, key, value, LARGEST_JSON_INTEGER,
                            "may have been rounded: from 2^53 it must be a string of digits");
    uint64_t count;
    if (!parse_unsigned(value_text(fields, key, value), 10, &count))
        fields_fail(fields, key, "is not a whole number of 64 bits");
    return count;
}

uint64_t field_count(Fields *fields, const char *key)
{
    return value_count(fields, key, member(fields, key));
}

uint64_t field_address(Fields *fields, const char *key)
{
    const char *text = field_text_or_null(fields, key);
    uint64_t address = NO_ADDRESS;
    if (text && !(text_starts_with(text, "0x") && parse_unsigned(text, 16, &address)))
        fields_fail(fields, key, "is not an address such as \"0x11c9\"");
    return address;
}

const JsonValue *field_array(Fields *fields, const char *key, size_t *length)
{
    const JsonValue *value = member(fields, key);
    bool is_array = value->type == JSON_ARRAY && value->span == value->length + 1;
    if (!is_array)
        fields_fail(fields, key, "is not an array of plain values");
    *length = is_array ? value->length : 0;
    return is_array ? value + 1 : NULL;
}
