/* Takes the pieces of a line that Apple's text reports share. Each `take` moves `at` past what it
 * recognises, and otherwise leaves it. */
#pragma once

#include "base/cursor.h"

bool take_text(char **at, const char *text);
bool take_integer(char **at, uint64_t *value);
/* Hexadecimal, after 0x. */
bool take_address(char **at, uint64_t *value);
/* A number and a unit of time, such as "1 millisecond" or "4.90s". */
bool take_duration(char **at, double *seconds);

char *after_blanks(char *text);
/* Cuts off the blanks at both ends. */
char *trimmed(char *text);
/* The last occurrence of `part`, or NULL. */
char *last_occurrence(char *text, const char *part);
/* The value if the line is "KEY: value", or else NULL. */
char *field_value(char *line, const char *key);

/* Whether a line of `head` starts with `text`, after any blanks. */
bool head_has_line(Bytes head, const char *text);
