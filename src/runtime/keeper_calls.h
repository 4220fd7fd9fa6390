/* What a run's first process says to the keeper; see keeper_protocol.h. Inside the recorder. */
#pragma once

#include "runtime/sampler.h"

/* Gives out the CPU time from exec until now: to the stacks that the keeper sampled, if it could,
 * and the rest to the start-up as a whole. `stack` is room to work in. */
void keeper_account_for_start_up(Sampler *sampler, Stack *stack, uint64_t time);
void keeper_take_leave(void);
