/* The one way into a profile. It owns interning, sums and overflow: a reader or the attribution
 * says what it found, in any order and as often as it likes, and memory follows the number of
 * distinct items.
 *
 * A reader adds a process, its clocks and its tracks, and then for each sample its locations from
 * the root inwards: all but the last through profile_stack. */
#pragma once

#include "model/profile.h"

/* The profile's one copy of the text, byte for byte: its writers escape it. NULL stays NULL. */
const char *profile_text(Profile *profile, const char *text);

/* These return the index of the equal item, which they add if there is none. They keep a
 * function's symbol and aliases as the pointers given, such as profile_text's, and copy the rest.
 */

/* Modules are equal by build id or, lacking one, by architecture, symbol count and path;
 * for a program, the last part of the path. */
uint32_t profile_module(Profile *profile, Module module);
/* Functions are equal by module, address and symbol; without an address, by file and namesake. */
uint32_t profile_function(Profile *profile, Function function);
uint32_t profile_source(Profile *profile, SourceLine source);
/* Locations are equal by function, address and source. */
uint32_t profile_location(Profile *profile, Location location);
uint32_t profile_stack(Profile *profile, Stack stack);
/* Also notes that the clock measured this process, unless that is NO_INDEX. */
uint32_t profile_clock(Profile *profile, uint32_t process, Clock clock);
/* Tracks are equal by process, id and number, and without an id by name. The latest name stays. */
uint32_t profile_track(Profile *profile, Track track);

/* Always adds one. Its numbers may be set later, as they become known. */
uint32_t profile_add_process(Profile *profile, Process process);
/* Says that no more samples will come for the processes so far, which keeps the tables small. */
void profile_seal_processes(Profile *profile);
/* Sets `is_repeat` if the profile holds this process already, and counts that. It is an error if
 * it holds another part of it, since the two may overlap. */
bool profile_check_repeat(Profile *profile, const Process *process, bool *is_repeat, Error *error);

/* These add the figure to that of the equal item. */
void profile_add_sample(Profile *profile, Sample sample);
void profile_add_block(Profile *profile, Block block);
void profile_add_call_cost(Profile *profile, CallCost cost);
/* Returns the call's index. Its count is of no track; profile_count_call adds one track's to it. */
uint32_t profile_add_call(Profile *profile, Call call);
void profile_count_call(Profile *profile, TrackCall counted);

/* Adds everything in `other` but the processes that are here already. After an error the profile
 * is as it was. */
bool profile_merge(Profile *profile, const Profile *other, Error *error);
/* Adds up what `pools` says need not stay apart. */
void profile_pool(Profile *profile, Pooling pools);

/* Removes the stacks, locations and sources with no sample, call or count. Indexes held are
 * void. */
void profile_drop_idle_code(Profile *profile);

/* Puts everything in an order that does not depend on the order of the inputs, names the processes
 * and marks the functions in use. Calls keep their order unless `sorts_calls`. Indexes held from
 * before are void. It fails if a sum has passed 64 bits. */
bool profile_finish(Profile *profile, bool sorts_calls, Error *error);

/* Frees the tables that find items. They come back when they are needed. */
void profile_drop_index(Profile *profile);
