#include "cli/option_table.h"

#include <getopt.h>
#include <limits.h>

#include "base/numbers.h"
#include "base/text.h"

enum { OPERAND = 1, FIRST_LONG_CODE = 256, HELP_COLUMN = 34 };

bool option_set_flag(void *target, const Option *option, UNUSED const char *value,
                     UNUSED Error *error)
{
    *(bool *)option_field(target, option) = true;
    return true;
}

bool option_set_text(void *target, const Option *option, const char *value, UNUSED Error *error)
{
    *(const char **)option_field(target, option) = value;
    return true;
}

bool option_set_once(void *target, const Option *option, const char *value, Error *error)
{
    if (*(const char **)option_field(target, option))
        return FAIL(error, "given twice; choose one");
    return option_set_text(target, option, value, error);
}

bool option_add_text(void *target, const Option *option, const char *value, UNUSED Error *error)
{
    ARRAY_PUSH((StringArray *)option_field(target, option), value);
    return true;
}

bool option_set_count(void *target, const Option *option, const char *value, Error *error)
{
    return parse_unsigned(value, 10, option_field(target, option)) ||
           FAIL(error, "'%s' is not a whole number", value);
}

bool option_set_unsigned(void *target, const Option *option, const char *value, Error *error)
{
    uint64_t number;
    if (!parse_unsigned(value, 10, &number) || number > INT_MAX)
        return FAIL(error, "'%s' is not a whole number from 0 to %d", value, INT_MAX);
    *(unsigned *)option_field(target, option) = (unsigned)number;
    return true;
}

typedef struct {
    const Option *option;
    const OptionGroup *group;
} Row;

/* The tables in the form that getopt_long takes. A long option's code is its row's number plus
 * FIRST_LONG_CODE. */
typedef struct {
    ARRAY(Row) rows;
    ARRAY(struct option) long_options;
    Output letters;
    Arena arena;
} Parser;

static void parser_free(Parser *parser)
{
    ARRAY_FREE(&parser->rows);
    ARRAY_FREE(&parser->long_options);
    output_free(&parser->letters);
    arena_free(&parser->arena);
}

static void add_long_option(Parser *parser, const char *name, const Row *row)
{
    static const int rules[] = {no_argument, required_argument, optional_argument};
    int code = FIRST_LONG_CODE + (int)(row - parser->rows.items);
    ARRAY_PUSH(&parser->long_options, (struct option){name, rules[row->option->rule], NULL, code});
}

static const Row *only_gnu_row_starting(const Parser *parser, const char *prefix, size_t length)
{
    const Row *found = NULL;
    FOR_EACH (row, &parser->rows) {
        if (!row->group->is_gnu || !row->option->name || *row->option->name != *prefix ||
            strncmp(row->option->name, prefix, length) != 0)
            continue;
        if (found)
            return NULL;
        found = row;
    }
    return found;
}

/* Our own options would make some of GNU's abbreviations ambiguous, such as --li for --line, so
 * those are added as options in their own right. */
static void protect_abbreviations(Parser *parser, const char *name)
{
    for (size_t length = 1; length < strlen(name); length++) {
        const Row *row = only_gnu_row_starting(parser, name, length);
        if (row)
            add_long_option(parser, arena_copy(&parser->arena, name, length), row);
    }
}

static void parser_prepare(Parser *parser, const OptionGroup *groups)
{
    for (const OptionGroup *group = groups; group->options; group++)
        for (const Option *option = group->options; option->apply; option++)
            ARRAY_PUSH(&parser->rows, (Row){option, group});
    put_text(&parser->letters, "-:"); /* Operands in order, and no messages from getopt. */
    FOR_EACH (row, &parser->rows) {
        if (row->option->name)
            add_long_option(parser, row->option->name, row);
        if (row->option->letter) {
            put_char(&parser->letters, row->option->letter);
            put_repeated(&parser->letters, ':', row->option->rule);
        }
    }
    FOR_EACH (row, &parser->rows)
        if (row->option->name && !row->group->is_gnu)
            protect_abbreviations(parser, row->option->name);
    ARRAY_PUSH(&parser->long_options, (struct option){0});
}

static const Row *row_for(const Parser *parser, int code)
{
    FOR_EACH (row, &parser->rows)
        if (code &&
            (code == row->option->letter || code == FIRST_LONG_CODE + (row - parser->rows.items)))
            return row;
    return NULL;
}

static const char *option_label(Parser *parser, int code)
{
    const Row *row = row_for(parser, code);
    return code >= FIRST_LONG_CODE && row ? arena_format(&parser->arena, "--%s", row->option->name)
                                          : arena_format(&parser->arena, "-%c", code);
}

static bool fail_for_word(Parser *parser, int problem, const char *word, Error *error)
{
    if (problem == ':')
        return FAIL(error, "%s needs a value; see --help", option_label(parser, optopt));
    if (optopt >= FIRST_LONG_CODE)
        return FAIL(error, "%s takes no value; see --help", option_label(parser, optopt));
    if (optopt)
        return FAIL(error, "unknown option -%c; see --help", optopt);
    CLEANUP(output_free) Output meanings = {0};
    FOR_EACH (row, &parser->rows)
        if (row->option->name && strncmp(row->option->name, word + 2, strcspn(word + 2, "=")) == 0)
            put_format(&meanings, " --%s", row->option->name);
    if (meanings.length)
        return FAIL(error, "%s is ambiguous; it could be%s", word, output_text(&meanings));
    return FAIL(error, "unknown option %s; see --help", word);
}

static bool parse(const OptionGroup *groups, int argc, char **argv, bool stops_at_operand,
                  StringArray *operands, Error *error)
{
    CLEANUP(parser_free) Parser parser = {0};
    parser_prepare(&parser, groups);
    const char *letters = output_text(&parser.letters);
    for (int code;
         (code = getopt_long(argc, argv, letters, parser.long_options.items, NULL)) != -1;) {
        const Row *row = row_for(&parser, code);
        if (code == OPERAND)
            ARRAY_PUSH(operands, optarg);
        else if (!row)
            return fail_for_word(&parser, code, argv[optind - 1], error);
        else if (!row->option->apply(row->group->target, row->option, optarg, error))
            return FAIL_WITHIN(error, "%s", option_label(&parser, code));
        if (code == OPERAND && stops_at_operand)
            break;
    }
    for (int i = optind; i < argc; i++)
        ARRAY_PUSH(operands, argv[i]);
    return true;
}

bool parse_options(const OptionGroup *groups, int argc, char **argv, StringArray *operands,
                   Error *error)
{
    return parse(groups, argc, argv, false, operands, error);
}

bool parse_leading_options(const OptionGroup *groups, int argc, char **argv, StringArray *operands,
                           Error *error)
{
    return parse(groups, argc, argv, true, operands, error);
}

static void put_option_help(const Option *option, Output *out)
{
    CLEANUP(output_free) Output usage = {0};
    put_format(&usage, option->letter ? "  -%c" : "    ", option->letter);
    if (option->name)
        put_format(&usage, "%c --%s", option->letter ? ',' : ' ', option->name);
    if (option->rule == TAKES_VALUE)
        put_format(&usage, "%c%s", option->name ? '=' : ' ', option->value_name);
    else if (option->rule == MAY_TAKE_VALUE)
        put_format(&usage, "[%s%s]", option->name ? "=" : "", option->value_name);
    if (usage.length > HELP_COLUMN - 2)
        put_format(out, "%s\n%*s%s\n", output_text(&usage), HELP_COLUMN, "", option->help);
    else
        put_format(out, "%-*s%s\n", HELP_COLUMN, output_text(&usage), option->help);
}

void put_options_help(const OptionGroup *groups, Output *out)
{
    for (const OptionGroup *group = groups; group->options; group++) {
        if (group->title)
            put_format(out, "\n%s:\n", group->title);
        for (const Option *option = group->options; option->apply; option++)
            if (option->help)
                put_option_help(option, out);
    }
}
