// The part of a frame that is known before instructions are selected, and the room that a function
// takes as it runs.
#include <stdlib.h>

#include "codegen/call/call.h"
#include "codegen/call/stack.h"
#include "ir/ssa/builder.h"

enum { NEAR_SPILLS = 32 };

static bool only_returns(const SsaBlock *block) {
    size_t phis = 0;
    EACH_PHI (phi, block)
        phis++;
    return block->values.items[phis]->kind == SSA_RETURN && block->predecessors.count > 1;
}

// All of its predecessors only jump.
static void share_out_return(SsaFunction *function, SsaBlock *block) {
    const SsaValue *exit = ssa_exit(block);
    for (size_t i = 0; i < block->predecessors.count; i++) {
        SsaBlock *from = block->predecessors.items[i];
        SsaValue *own = ssa_new_value(function, SSA_RETURN, 0, exit->operand_count);
        own->span = exit->span;
        for (int j = 0; j < exit->operand_count; j++) {
            SsaValue *result = exit->operands[j];
            own->operands[j] =
                result->kind == SSA_PHI && result->block == block ? result->operands[i] : result;
        }
        LAST(from->values) = own;
        from->successors.count = 0;
    }
    block->predecessors.count = 0;
}

static void share_out_returns(SsaFunction *function) {
    bool has_changed = false;
    for (size_t i = function->blocks.count; i--;)
        if (only_returns(function->blocks.items[i])) {
            share_out_return(function, function->blocks.items[i]);
            has_changed = true;
        }
    if (has_changed)
        ssa_tidy(function);
}

// Whether the function moves the stack pointer.
static bool survey(Compiler *c, Routine *routine) {
    bool moves_stack = false;
    EACH (block, routine->function->blocks)
        EACH (item, (*block)->values) {
            const SsaValue *value = *item;
            moves_stack |= value->kind == SSA_RESERVE || value->kind == SSA_SET_STACK;
            if (value->kind != SSA_CALL)
                continue;
            Placement placement =
                placement_of(c, routine->arena, value->signature, ssa_callee(value));
            routine->frame.outgoing = MAX(routine->frame.outgoing, placement.stack_cells);
        }
    return moves_stack;
}

static void use_frame_pointer(Compiler *c, Routine *routine) {
    const Abi *abi = c->abi;
    if (abi->frame_pointer == REG_NONE) {
        report_lack(c, routine->function->symbol->span,
                    "leaves one more register free, to be the frame pointer of a function "
                    "whose frame changes size");
        return;
    }
    Frame *frame = &routine->frame;
    frame->base = abi->frame_pointer;
    frame->outgoing += abi->preserved & reg_set(frame->base) ? 0 : abi->word;
    frame->outgoing = round_up(frame->outgoing, abi->alignment);
    routine->alignment = abi->alignment;
}

static int by_size(const void *first, const void *second) {
    const SsaSlot *a = *(SsaSlot *const *)first, *b = *(SsaSlot *const *)second;
    return a->size != b->size ? (a->size < b->size ? -1 : 1) : a->index - b->index;
}

// The small ones come first, where short offsets reach them.
static void place_slots(Compiler *c, Routine *routine) {
    size_t count = routine->function->slots.count;
    Frame *frame = &routine->frame;
    frame->fixed = frame->outgoing;
    if (!count)
        return;
    SsaSlot **slots =
        arena_copy(routine->arena, routine->function->slots.items, count * sizeof(SsaSlot *));
    qsort(slots, count, sizeof(SsaSlot *), by_size);
    uint64_t total = 0, reach = (uint64_t)c->traits.greatest_offset;
    for (size_t i = 0; i < count; i++)
        total += slots[i]->size;
    frame->near_spills = total > reach && reach > 4 * NEAR_SPILLS * c->abi->word ? NEAR_SPILLS : 0;
    frame->fixed += (uint64_t)frame->near_spills * c->abi->word;
    frame->slot_offsets = NEW_ARRAY(c->arena, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        bool is_loose = is_overaligned(c, routine, slots[i]);
        uint64_t alignment = is_loose ? 1 : MAX(slots[i]->alignment, 1);
        uint64_t size = round_up(slots[i]->size, alignment) + (is_loose ? slots[i]->alignment : 0);
        frame->fixed = round_up(frame->fixed, alignment);
        frame->slot_offsets[slots[i]->index] = offset_at(c->target, (int64_t)frame->fixed, size);
        frame->fixed += size;
        routine->alignment = MAX(routine->alignment, alignment);
    }
    frame->fixed = round_up(frame->fixed, c->abi->word);
}

void prepare_routine(Compiler *c, Routine *routine) {
    ssa_split_critical_edges(routine->function);
    if (c->module->goal != SSA_AS_WRITTEN)
        share_out_returns(routine->function);
    routine->frame.base = REG_SP;
    bool is_variadic = routine->function->signature.is_variadic;
    routine->alignment = is_variadic ? c->abi->alignment : c->abi->least_alignment;
    if (survey(c, routine))
        use_frame_pointer(c, routine);
    place_slots(c, routine);
}

const IrExpr *tree_slot(Selector *s, const SsaSlot *slot, int64_t offset) {
    const Frame *frame = &s->routine->frame;
    const IrExpr *base = tree_register(s, frame->base);
    int64_t start = frame->slot_offsets[slot->index];
    if (!is_overaligned(s->compiler, s->routine, slot))
        return tree_plus(s, base, start + offset);
    const IrExpr *within = tree_plus(s, base, start + (int64_t)slot->alignment - 1);
    return tree_plus(s, ir_binary(s->arena, IR_AND, within, tree_constant(s, -slot->alignment)),
                     offset);
}

// The room for arguments moves along with the stack's outer end.
static void select_reserve(Selector *s, const IrExpr *cells, Reg to) {
    uint64_t alignment = s->compiler->abi->alignment;
    const IrExpr *pointer = tree_register(s, REG_SP);
    const IrExpr *start =
        tree_plus(s, pointer, offset_at(s->target, (int64_t)s->routine->frame.outgoing, 0));
    cells = ir_binary(s->arena, IR_AND, tree_plus(s, cells, (int64_t)alignment - 1),
                      tree_constant(s, -alignment));
    cells = select_once(s, cells);
    bool is_downward = grows_down(s->target);
    if (!is_downward)
        select_into(s, start, to);
    select_into(s, ir_binary(s->arena, is_downward ? IR_SUB : IR_ADD, pointer, cells), REG_SP);
    if (is_downward)
        select_into(s, start, to);
}

void select_stack_value(Selector *s, const SsaValue *value, const IrExpr *operand, Reg to) {
    switch (value->kind) {
    case SSA_UNNAMED: select_into(s, tree_register(s, s->routine->unnamed), to); break;
    case SSA_RESERVE: select_reserve(s, operand, to); break;
    case SSA_GET_STACK: select_into(s, tree_register(s, REG_SP), to); break;
    default: select_into(s, operand, REG_SP); break;
    }
}
