/* --static-call-graph: the calls that the code could make, whether or not it did. */
#pragma once

#include "analysis/attribute/binding.h"
#include "base/diagnostics.h"

/* Adds a call with a count of 0 for each direct call to the first byte of a function. */
void add_static_calls(Binding *binding, Diagnostics *diagnostics);
