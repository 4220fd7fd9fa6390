/* Asks the demanglers of the toolchains on PATH about the symbols that ours does not know:
 * llvm-cxxfilt for the C++ of a current Clang, and swift-demangle for Swift. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

/* Quick for a symbol of any other language. */
bool toolchain_may_know(const char *symbol);

/* Replaces each of the symbols that a tool knows by its printable name, in the arena. A tool that
 * is missing, fails, or passes a limit leaves them as they are. */
void toolchain_demangle(Arena *arena, StringArray *symbols);
