#include "driver/pager.h"

#include <signal.h>

#include "base/text.h"

/* Less is told to pass colours, and to end at once if all fits on the screen. The shell's status
 * for a missing command is 127; the report must not be lost with it. */
static const char script[] = "export LESS=\"${LESS-FRX}\"; pager=${ANYPROF_PAGER-${PAGER-}};"
                             "[ -n \"$pager\" ] || pager=$(command -v less || echo cat);"
                             "eval \"$pager\"; [ $? != 127 ] || cat";

static bool is_wanted(void)
{
    const char *own = getenv("ANYPROF_PAGER"), *pager = own ? own : getenv("PAGER"),
               *terminal = getenv("TERM");
    return !(pager && (!*pager || text_equal(pager, "cat"))) &&
           !(terminal && text_equal(terminal, "dumb"));
}

FILE *pager_open(Output *out)
{
    FILE *pager = out->is_terminal && !out->path && is_wanted() ? popen(script, "w") : NULL;
    if (!pager)
        return NULL;
    signal(SIGPIPE, SIG_IGN); /* Warnings are still due when the user leaves early. */
    out->descriptor = fileno(pager);
    out->is_paged = true;
    return pager;
}

void pager_close(FILE *pager)
{
    if (!pager)
        return;
    signal(SIGINT, SIG_IGN); /* Ctrl-C is the pager's, which would outlive us on the terminal. */
    pclose(pager);
}
