/* While a program has our signal blocked in earnest, one of ours may be pending. It then ends at
 * once a call that lets it through or waits for it, so such a call is made again. */
#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "runtime/letters.h"
#include "runtime/signals.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments come with their own. */
#define REPEATED(function, parameters, arguments)                  \
    DECLARE_NEXT(function);                                        \
    EXPORT int function parameters;                                \
    int function parameters                                        \
    {                                                              \
        int result = -1, before = errno;                           \
        do {                                                       \
            has_broken_wait = false;                               \
            errno = NEXT(function) ? before : ENOSYS;              \
            if (NEXT(function))                                    \
                result = NEXT(function) arguments;                 \
        } while (result < 0 && errno == EINTR && has_broken_wait); \
        return result;                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

typedef const struct timespec *Limit;
typedef const sigset_t *Set;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses,bugprone-reserved-identifier,readability-redundant-declaration)
 */
REPEATED(ppoll, (struct pollfd * files, nfds_t count, Limit limit, Set mask),
         (files, count, limit, mask))
REPEATED(__ppoll_chk, (struct pollfd * files, nfds_t count, Limit limit, Set mask, size_t size),
         (files, count, limit, mask, size))
REPEATED(pselect, (int count, fd_set *in, fd_set *out, fd_set *other, Limit limit, Set mask),
         (count, in, out, other, limit, mask))
REPEATED(epoll_pwait, (int file, struct epoll_event *events, int count, int limit, Set mask),
         (file, events, count, limit, mask))
REPEATED(epoll_pwait2, (int file, struct epoll_event *events, int count, Limit limit, Set mask),
         (file, events, count, limit, mask))
REPEATED(sigsuspend, (Set mask), (mask))

DECLARE_NEXT(sigtimedwait);
DECLARE_NEXT(sigwait);

EXPORT int sigtimedwait(Set set, siginfo_t *signal, Limit limit)
{
    siginfo_t own;
    signal = signal ? signal : &own;
    int number;
    do
        number = NEXT(sigtimedwait)(set, signal, limit);
    while (number == SAMPLE_SIGNAL && !letters_claim(signal));
    return number;
}

EXPORT int sigwaitinfo(Set set, siginfo_t *signal)
{
    return sigtimedwait(set, signal, NULL);
}

EXPORT int sigwait(Set set, int *number)
{
    if (!(mask_of(set) & SIGNAL_BIT))
        return NEXT(sigwait)(set, number);
    int before = errno, taken;
    do
        taken = sigtimedwait(set, NULL, NULL);
    while (taken < 0 && errno == EINTR);
    int result = taken < 0 ? errno : 0;
    errno = before;
    if (taken > 0)
        *number = taken;
    return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses,bugprone-reserved-identifier,readability-redundant-declaration)
 */
