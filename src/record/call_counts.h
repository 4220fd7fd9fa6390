/* The calls that a program counts with libanyprof-gmon while another tool takes its samples. */
#pragma once

#include "record/subject.h"

/* Tells the library, if the command has it, to start no clock and to leave its file with us. */
void call_counts_expect(Run *run);
/* For when the command has ended. Its counts become a file beside `report`, and part of the same
 * process. With no report, which is NULL, they go. Returns whether there is such a file. */
bool call_counts_collect(const Subject *subject, const char *report);
