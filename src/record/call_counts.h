/* The calls that a program counts with libanyprof-gmon while another tool takes its samples. */
#pragma once

#include "record/subject.h"

/* Tells the library, if the command has it, to start no clock and to leave its file with us. */
void call_counts_expect(Run *run);
/* For when the command has ended. If `keeps`, its counts become a file of the recording. */
void call_counts_collect(const Subject *subject, bool keeps);
