/* The two kinds of line that "perf script" prints. Each is taken apart in place. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* COMMAND [[PID/]TID] [[CPU]] [TIME:] [PERIOD] EVENT: REST */
typedef struct {
    const char *command, *event;
    char *rest;
    uint64_t process, thread, period; /* Each is 0 if it is not printed. */
    double time;                      /* Negative if it is not. */
} ScriptHeading;

/* ADDRESS SYMBOL[+0xOFFSET] (MODULE) */
typedef struct {
    uint64_t address;
    const char *symbol;
    const char *module; /* NULL for inlined code, whose module perf does not print. */
} ScriptFrame;

bool script_parse_heading(char *line, ScriptHeading *heading);
bool script_parse_frame(char *text, ScriptFrame *frame);
/* The frame of a sample without a stack, which is on its heading's line. */
bool script_parse_own_frame(const ScriptHeading *heading, ScriptFrame *frame);
