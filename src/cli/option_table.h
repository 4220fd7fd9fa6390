/* Options as rows of a table, from which both the parser and the help are made. */
#pragma once

#include "base/array.h"
#include "base/output.h"

typedef enum { TAKES_NOTHING, TAKES_VALUE, MAY_TAKE_VALUE } ValueRule;

typedef struct Option Option;

/* `target` is the group's. `value` is NULL if none was given. The error need not name the option.
 */
typedef bool ApplyOption(void *target, const Option *option, const char *value, Error *error);

struct Option {
    char letter;      /* '\0' if it has no short form. */
    const char *name; /* NULL if it has no long form. */
    ValueRule rule;
    const char *value_name;
    const char *help; /* NULL hides it. */
    ApplyOption *apply;
    size_t field; /* An offset in the target for the appliers below; free for others to use. */
};

ApplyOption option_set_flag;     /* bool */
ApplyOption option_set_text;     /* const char * */
ApplyOption option_set_once;     /* const char *, which a second one must not replace */
ApplyOption option_add_text;     /* StringArray */
ApplyOption option_set_unsigned; /* unsigned */
ApplyOption option_set_count;    /* uint64_t */

static inline void *option_field(void *target, const Option *option)
{
    return (char *)target + option->field;
}

typedef struct {
    const char *title;
    const Option *options; /* Ends with a row that has no `apply`. */
    void *target;
    bool is_gnu; /* An abbreviation that is unique among such groups keeps its meaning. */
} OptionGroup;

/* Applies the options from left to right, and appends the other words to `operands` as it meets
 * them. The groups end with one that has no options. */
bool parse_options(const OptionGroup *groups, int argc, char **argv, StringArray *operands,
                   Error *error);
/* The same, but every word from the first operand on is an operand. */
bool parse_leading_options(const OptionGroup *groups, int argc, char **argv, StringArray *operands,
                           Error *error);
void put_options_help(const OptionGroup *groups, Output *out);
