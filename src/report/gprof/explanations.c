/* The text that --brief leaves out. No line may look like a table row to gprof2dot, which reads
 * the call graph up to the next form feed and takes a row of dashes for the end of an entry. */
#include "report/gprof/text.h"

static void put_notes(const GprofText *text, Output *out)
{
    FOR_EACH (diagnostic, text->report->diagnostics)
        if (diagnostic->severity == SEVERITY_NOTE)
            put_format(out, " Note: %s.\n", diagnostic->message);
}

void explain_flat_profile(const GprofText *text, Output *out)
{
    put_text(out, "\n"
                  " Each row is a function, and the rows with the most time come first.\n"
                  "\n"
                  "   % time        its own time, as a share of all the time in the table\n"
                  "   cumulative    its own time added to that of the rows above\n"
                  "   self          time in its own code, and in whatever was inlined into it\n"
                  "   calls         how often other functions called it; blank if not counted\n"
                  "   self/call     its own time for one call, on average\n"
                  "   total/call    the same, with the time of the functions that it calls\n"
                  "\n"
                  " Calls are counted, but time is sampled: a time of n samples is uncertain by\n"
                  " about the square root of n samples.\n");
    if (text->options->by_line)
        put_text(out,
                 " By line, a function's calls stand beside its first line. Inlined code can be\n"
                 " shown at the line that uses it, with --inlined-line=own.\n");
    if (text->graph->overhead > 0)
        put_format(out, " The profiler's own %.2f %s are left out.\n",
                   graph_time(text->graph, text->graph->overhead),
                   text->graph->profile->metric.unit);
    put_notes(text, out);
}

void explain_call_graph(const GprofText *text, Output *out)
{
    put_text(out, "\n"
                  " Each entry is about the function on the line that starts with a number. Its\n"
                  " callers stand above that line, and the functions that it calls stand below.\n"
                  "\n"
                  " On the function's own line:\n"
                  "   index       the number that follows its name wherever it appears; it is in\n"
                  "               round brackets if the options hide the entry\n"
                  "   % time      the share of all time that went to it and to what it calls\n"
                  "   self        time in its own code\n"
                  "   children    time in the functions that it calls, on its behalf\n"
                  "   called      calls from other functions, then + and its calls to itself\n"
                  "\n"
                  " Every other line is one caller and one callee:\n"
                  "   self        the part of the callee's own time that is due to this caller\n"
                  "   children    the same for the time of the callee's children\n"
                  "   called      the calls from this caller, then / and those from all callers\n"
                  "\n"
                  " A function is marked as spontaneous when no call to it was recorded.\n"
                  "\n");
    if (text->graph->is_measured)
        put_text(out,
                 " These times are measured from the stack of each sample. A function that is on\n"
                 " a stack more than once is charged for the sample once. Where calls were\n"
                 " not counted, a line gives its sample hits, then / and all of the callee's.\n"
                 " Functions that call one another in a ring are marked as a cycle, whose time\n"
                 " as a whole comes last.\n");
    else
        put_text(
            out,
            " Times passed to callers are estimates. The profile has no stacks, so every call\n"
            " to a function is taken to cost the same, whoever makes it. Functions that call\n"
            " one another in a ring form a cycle. It is charged as a whole and has an entry\n"
            " of its own, and the calls between its members carry no time.\n");
    if (text->options->by_line)
        put_text(out, " By line, an entry has the time of the function's first line only.\n");
}
