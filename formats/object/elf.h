/* ELF executables, libraries and separate debug files. libelf decodes their records, or else
 * elf_builtin.c. */
#pragma once

#include "model/image.h"

const char *elf_describe(Bytes bytes);
bool elf_read(Image *image, Error *error);
