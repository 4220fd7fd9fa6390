#include "report/source/instructions.h"

#include "arch/disassemble.h"
#include "base/numbers.h"
#include "base/search.h"
#include "model/extents.h"

enum { NEAR = 12 };

typedef struct {
    Instructions *code;
    const Image *image;
    Disassembler *disassembler;
    InlinedLine inlined_line;
} Listing;

static const char *text_of(Listing *listing, Decoded decoded)
{
    Arena *arena = &listing->code->arena;
    if (!decoded.text)
        return arena_format(arena, "(%zu bytes that Capstone cannot decode)", decoded.size);
    const Symbol *callee = decoded.target ? image_symbol_at(listing->image, decoded.target) : NULL;
    if (!callee || !callee->name || callee->address != decoded.target)
        return decoded.text;
    return arena_format(arena, "%s <%s>", decoded.text,
                        demangle(arena, callee->name, DEMANGLE_AUTO));
}

/* A line starts with an instruction, so decoding finds its feet again there. */
static uint64_t read_line(Listing *listing, uint64_t at, Bytes rest)
{
    LineSource *lines = listing->image->lines;
    LineSpan span = {.end = UINT64_MAX};
    if (lines)
        lines->find(lines, at, FIND_INLINING, &span);
    LineFrame frame = choose_inlined_frame(&span, listing->inlined_line);
    rest.size = (size_t)SMALLER(rest.size, span.end - at);
    for (size_t used = 0; used < rest.size;) {
        Decoded decoded =
            disassemble(listing->disassembler, (Bytes){rest.data + used, rest.size - used},
                        at + used, &listing->code->arena);
        ARRAY_PUSH(listing->code, (Instruction){.address = at + used,
                                                .size = decoded.size,
                                                .text = text_of(listing, decoded),
                                                .file = frame.line ? frame.file : NULL,
                                                .line = frame.file ? frame.line : 0,
                                                .is_unknown = !decoded.text});
        used += decoded.size;
    }
    return rest.size;
}

bool instructions_read(Instructions *code, const Report *report, const Function *function,
                       InlinedLine inlined_line, Error *error)
{
    const Module *module = &report->profile->modules.items[function->module];
    const Image *image = report->sources.image_of(report->sources.context, module);
    *code = (Instructions){.address_step = module->address_step};
    Bytes bytes = image ? image_code_at(image, function->address) : (Bytes){0};
    if (!module->address_step || !bytes.size)
        return FAIL(error,
                    "that needs the binary, and the samples' addresses as they were recorded");
    Extent region = image_region_at(image, function->address);
    if (region.symbol == NO_INDEX)
        return FAIL(error, "no symbol tells where the first one is");
    CLEANUP(disassembler_close)
    Disassembler *disassembler = disassembler_open(image->target, error);
    if (!disassembler)
        return false;
    Listing listing = {code, image, disassembler, inlined_line};
    bytes.size = (size_t)SMALLER(bytes.size, region.high - function->address);
    for (size_t used = 0; used < bytes.size;)
        used += (size_t)read_line(&listing, function->address + used,
                                  (Bytes){bytes.data + used, bytes.size - used});
    return true;
}

static Instruction *instruction_at(const Instructions *code, uint64_t address)
{
    size_t begun = COUNT_LEADING(i, code->count, code->items[i].address <= address);
    Instruction *last = begun ? &code->items[begun - 1] : NULL;
    return last && address - last->address < last->size ? last : NULL;
}

const Instruction *instructions_add(Instructions *code, uint64_t address, double ticks)
{
    Instruction *taker = instruction_at(code, address);
    if (!taker)
        return NULL;
    /* A bin may begin in the middle of an instruction, where the program never is. */
    Instruction *end = code->items + code->count, *next = taker + 1;
    uint64_t bin_end = address + code->address_step;
    if (taker->address < address && !taker->is_unknown && next < end && next->address < bin_end)
        taker = next++;
    taker->ticks += ticks;
    for (; ticks > 0 && next < end && next->address < bin_end; next++)
        next->shares_bin = true;
    return taker;
}

bool instructions_are_hot_near(const Instructions *code, const Instruction *instruction)
{
    size_t index = (size_t)(instruction - code->items);
    for (size_t i = index > NEAR ? index - NEAR : 0; i <= index + NEAR && i < code->count; i++)
        if (code->items[i].ticks > 0)
            return true;
    return false;
}

void instructions_free(Instructions *code)
{
    free(code->items);
    arena_free(&code->arena);
    *code = (Instructions){0};
}
