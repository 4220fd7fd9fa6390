#include "runtime/keeper_calls.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "runtime/keeper_protocol.h"
#include "runtime/modules.h"
#include "runtime/store.h"
#include "runtime/text.h"

enum { PATIENCE_SECONDS = 2 };

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static socklen_t address_size;

/* Returns a socket, or a negative number. */
static long say(char word)
{
    if (!address_size || !store_is_first_process())
        return -1;
    long line = SYSTEM_CALL(socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC);
    struct timeval patience = {PATIENCE_SECONDS, 0};
    SYSTEM_CALL(setsockopt, line, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    SYSTEM_CALL(setsockopt, line, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (SYSTEM_CALL(connect, line, &address, address_size) == 0 &&
        SYSTEM_CALL(sendto, line, &word, 1, MSG_NOSIGNAL) == 1)
        return line;
    SYSTEM_CALL(close, line);
    return -1;
}

static bool hear(long line, void *words, size_t count)
{
    return SYSTEM_CALL(recvfrom, line, words, count * sizeof(uint64_t), MSG_WAITALL) ==
           (long)(count * sizeof(uint64_t));
}

/* Returns the sample's time, or 0 after the last. */
static uint64_t hear_sample(long line, Stack *stack)
{
    uint64_t head[2] = {0}, addresses[KEEPER_DEEPEST_STACK] = {0};
    if (!hear(line, head, 2) || !head[1] || head[1] > KEEPER_DEEPEST_STACK ||
        !hear(line, addresses, head[1]))
        return 0;
    stack->depth = head[1];
    for (size_t i = 0; i < stack->depth; i++)
        stack->frames[i] =
            (StackFrame){addresses[i], module_number(module_at(addresses[i] - (i > 0)))};
    return head[0];
}

void keeper_account_for_start_up(Sampler *sampler, Stack *stack, uint64_t time)
{
    Text name = {address.sun_path + 1, address.sun_path + sizeof address.sun_path};
    text_add(&name, KEEPER_SOCKET_PREFIX);
    text_add(&name, environment_value(environ, RECORDER_RUN_VARIABLE));
    address_size = (socklen_t)(name.next - (char *)&address);
    long line = say(KEEPER_GREETING);
    for (uint64_t part; line >= 0 && (part = hear_sample(line, stack)) && part <= time;
         time -= part)
        sampler_give(sampler, frames_add_stack(stack, &sampler->trail), part, 1);
    SYSTEM_CALL(close, line);
    if (time)
        sampler_give(sampler, frames_add_mark(FRAME_IS_START_UP, 0), time, 1);
}

void keeper_take_leave(void)
{
    char end;
    long line = say(KEEPER_FAREWELL);
    SYSTEM_CALL(read, line, &end, 1);
    SYSTEM_CALL(close, line);
}
