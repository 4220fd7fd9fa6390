#include "analysis/attribute/static_calls.h"

#include "arch/calls.h"

static void add_call(Binding *binding, Extent caller, uint64_t return_address, uint64_t target)
{
    const Image *image = binding->image;
    const Symbol *symbol = image_symbol_at(image, target);
    /* Within a module, ppc64le calls skip the two instructions that set up the TOC. */
    bool may_skip = image->target.machine == MACHINE_POWERPC && image->target.word_size == 8;
    if (!symbol || (symbol->address != target && !(may_skip && symbol->address + 8 == target)) ||
        symbol->is_stub || (symbol->name && name_is_mcount(symbol->name)))
        return;
    uint32_t callee = binding_function(binding, image_region_at(image, target));
    uint32_t site = binding_location(binding, caller, return_address - 1, NULL);
    profile_add_call(binding->profile, (Call){site, callee, 0});
}

void add_static_calls(Binding *binding, Diagnostics *diagnostics)
{
    const Image *image = binding->image;
    if (!machine_is_decoded(image->target.machine) || image->kind == IMAGE_DEBUG) {
        diagnose(diagnostics, DIAG_NO_STATIC_CALLS, "-c finds no calls in %s: %s", image->path,
                 image->kind == IMAGE_DEBUG ? "a debug file holds no code; name the executable"
                                            : "its architecture is not decoded");
        return;
    }
    unsigned step = image->target.machine == MACHINE_X86 ? 1 : 2;
    FOR_EACH (extent, &image->extents) {
        if (image->symbols.items[extent->symbol].is_stub)
            continue;
        uint64_t size = image_code_at(image, extent->low).size;
        for (uint64_t at = step; at <= extent->high - extent->low && at <= size; at += step) {
            CallInstruction call = call_before(image, extent->low + at);
            if (call.kind == CALL_DIRECT)
                add_call(binding, *extent, extent->low + at, call.target);
        }
    }
}
