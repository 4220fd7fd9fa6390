/* The keeper does what is left to do once we have become the command: it removes the recording
 * that this one replaces, and keeps the folder's names. It is in a session of its own and no child
 * of the command's, so that it is there to finish when the command is killed. */
#pragma once

#include "record/run.h"

bool keeper_start(Run *run, Error *error);
