#include "arch/disassemble.h"

#include "config.h"

#ifdef HAVE_CAPSTONE

#include <capstone/capstone.h>

#include "base/numbers.h"

#ifdef LOADS_CAPSTONE
#include <dlfcn.h>
#define QUOTED(text) #text
#define LIBRARY_OF_VERSION(major) "libcapstone.so." QUOTED(major)
#define CAPSTONE(library, name) ((__typeof__(name) *)dlsym(library, #name))
#else
#define CAPSTONE(library, name) name
#endif

struct Disassembler {
    void *library;
    csh handle;
    cs_insn *instruction;
    bool is_x86;
};

static bool start(Disassembler *self, Target target, Error *error)
{
#ifdef LOADS_CAPSTONE
    self->library = dlopen(LIBRARY_OF_VERSION(CS_API_MAJOR), RTLD_LAZY | RTLD_NODELETE);
    if (!self->library)
        return FAIL(error, LIBRARY_OF_VERSION(CS_API_MAJOR) " is not installed");
#endif
    /* AArch64's instructions are little-endian whatever its data is. */
    cs_mode mode = !self->is_x86 ? CS_MODE_ARM : target.word_size == 4 ? CS_MODE_32 : CS_MODE_64;
    cs_err reason = CAPSTONE(self->library, cs_open)(self->is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64,
                                                     mode, &self->handle);
    if (reason != CS_ERR_OK)
        return FAIL(error, "Capstone says: %s", CAPSTONE(self->library, cs_strerror)(reason));
    if (self->is_x86) /* As objdump, perf and Instruments print it. */
        CAPSTONE(self->library, cs_option)(self->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
    CAPSTONE(self->library, cs_option)(self->handle, CS_OPT_DETAIL, CS_OPT_ON);
    self->instruction = CAPSTONE(self->library, cs_malloc)(self->handle);
    return self->instruction || FAIL(error, "out of memory");
}

Disassembler *disassembler_open(Target target, Error *error)
{
    Disassembler *self = allocate(1, sizeof *self);
    self->is_x86 = target.machine == MACHINE_X86;
    bool is_known = self->is_x86 || target.machine == MACHINE_AARCH64 ||
                    FAIL(error, "only x86 and AArch64 code can be shown");
    if (!is_known || !start(self, target, error))
        disassembler_close(&self);
    return self;
}

/* The target is the last operand. */
static uint64_t branch_target(const cs_insn *instruction)
{
    const cs_detail *detail = instruction->detail;
    const char *space = strrchr(instruction->op_str, ' ');
    const char *last = space ? space + 1 : instruction->op_str;
    char *end;
    uint64_t target = strtoull(last + (*last == '#'), &end, 0);
    return memchr(detail->groups, CS_GRP_BRANCH_RELATIVE, detail->groups_count) && !*end ? target
                                                                                         : 0;
}

Decoded disassemble(Disassembler *self, Bytes code, uint64_t address, Arena *arena)
{
    cs_insn *found = self->instruction;
    if (!CAPSTONE(self->library, cs_disasm_iter)(self->handle, &code.data, &code.size, &address,
                                                 found))
        /* On x86 there is no telling where the next one starts. */
        return (Decoded){.size = self->is_x86 ? code.size : SMALLER(code.size, 4)};
    const char *text = *found->op_str
                           ? arena_format(arena, "%-7s %s", found->mnemonic, found->op_str)
                           : arena_string(arena, found->mnemonic);
    return (Decoded){found->size, text, branch_target(found)};
}

void disassembler_close(Disassembler **disassembler)
{
    Disassembler *self = *disassembler;
    if (self && self->instruction)
        CAPSTONE(self->library, cs_free)(self->instruction, 1);
    if (self && self->handle)
        CAPSTONE(self->library, cs_close)(&self->handle);
    free(self);
    *disassembler = NULL;
}

#else

Disassembler *disassembler_open(UNUSED Target target, Error *error)
{
    (void)FAIL(error, "this anyprof was built without Capstone");
    return NULL;
}

Decoded disassemble(UNUSED Disassembler *self, Bytes code, UNUSED uint64_t address,
                    UNUSED Arena *arena)
{
    return (Decoded){.size = code.size};
}

void disassembler_close(UNUSED Disassembler **disassembler)
{
}

#endif
