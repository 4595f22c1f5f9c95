// Tells the debug data where a function's result lies, and its frame if that is on the stack.
#include "codegen/accumulator/lowerer.h"

// None unless all of them are virtual registers.
static DebugWords words_of_homes(const Lowerer *l, int first, int count) {
    const Estate *estate = &l->backend->estate;
    DebugWords words = {0};
    for (int i = 0; i < count && first + count <= estate->fast_end; i++)
        PUSH(l->module->arena, words, (uint64_t)address_of_home(estate, first + i).value);
    return words;
}

void describe_virtuals(const Lowerer *l) {
    const SsaFunction *function = l->function;
    if (!function->declaration)
        return;
    DebugVirtuals *virtuals = &function->declaration->virtuals;
    if (function->signature.results.count == 1)
        virtuals->result = words_of_homes(l, HOME_ARGUMENTS,
                                          words_for(l, function->signature.results.items->bits));
    // A debugger learns the stack pointer from the machine's own calls.
    if (!l->frame_size || group_of_function(&l->backend->graph, function)->takes_return_address)
        return;
    virtuals->stack_pointer = words_of_homes(l, HOME_STACK, l->s->r->pointer_words);
    virtuals->frame_size = l->frame_size;
    virtuals->frame_alignment = MAX(l->frame_alignment, FRAME_ALIGNMENT(l->module));
    EACH (slot, function->slots) {
        DebugVariable *variable = (*slot)->variable;
        if (variable && !variable->residence) {
            variable->residence = DEBUG_IN_FRAME;
            variable->frame_offset = (int64_t)l->slot_offsets[(*slot)->index];
        }
    }
}
