// The steps of packing, and all that has to do with addresses but is no access.
#include "ir/cells/packer.h"

static void pack_call(Packer *p, SsaValue *call) {
    const SsaSymbol *callee = ssa_callee(call);
    SsaValue **address = &call->operands[0];
    *address = callee
                   ? cell_of_object(p, *address)
                   : ssa_resize(p->b, with_pointers(p, *address), p->packing.address_bits, false);
    for (int i = 1; i < call->operand_count; i++)
        call->operands[i] = with_pointers(p, call->operands[i]);
    ssa_append(p->b, call);
}

// The front end takes the room to be aligned for a pointer.
static SsaValue *reserve(Packer *p, SsaValue *size) {
    SsaBuilder *b = p->b;
    uint64_t unit = (uint64_t)p->pointer_bits / 8;
    SsaValue *cells = cell_of_pointer(p, ssa_with_constant(b, IR_ADD, size, unit - 1));
    SsaValue *room = pointer_to_cell(p, ssa_add(b, SSA_RESERVE, cells->bits, cells, NULL));
    if (unit == (uint64_t)p->bytes)
        return room;
    return ssa_with_constant(b, IR_AND, ssa_with_constant(b, IR_ADD, room, unit - 1), -unit);
}

static void pack_value(void *pass, SsaValue *value) {
    Packer *p = pass;
    switch (value->kind) {
    case SSA_LOAD:
    case SSA_STORE: pack_access(p, value); return;
    case SSA_CALL: pack_call(p, value); return;
    case SSA_RESERVE: value->replacement = reserve(p, with_pointers(p, value->operands[0])); return;
    case SSA_GET_STACK:
        value->replacement =
            pointer_to_cell(p, ssa_add(p->b, SSA_GET_STACK, p->packing.address_bits, NULL, NULL));
        return;
    case SSA_SET_STACK: value->operands[0] = cell_of_pointer(p, value->operands[0]); break;
    case SSA_PHI: break;
    default:
        for (int i = 0; i < value->operand_count; i++)
            value->operands[i] = with_pointers(p, value->operands[i]);
    }
    ssa_append(p->b, value);
}

static void pack_phis(Packer *p, SsaBlock *block) {
    for (size_t i = 0; i < block->predecessors.count; i++)
        for (size_t j = 0; block->values.items[j]->kind == SSA_PHI; j++) {
            SsaValue *phi = block->values.items[j];
            SsaValue *exit = ssa_reopen_block(p->b, block->predecessors.items[i]);
            phi->operands[i] = with_pointers(p, phi->operands[i]);
            ssa_append(p->b, exit);
        }
}

// Only through a pointer can a program tell how a slot is aligned.
static void pack_slots(Packer *p) {
    uint64_t word = (uint64_t)MAX(p->traits->word_bits / p->packing.cell_bits, 1);
    EACH (item, p->b->function->slots) {
        SsaSlot *slot = *item;
        slot->size = cells_holding(p, slot->size);
        slot->alignment = alignment_in_cells(p, slot->alignment);
        if (!p->is_pointed_at[slot->index])
            slot->alignment = MIN(slot->alignment, word & -word);
    }
}

static void pack_function(Packer *p, SsaFunction *function) {
    Arena *scratch = arena_child(function->arena);
    p->b = &(SsaBuilder){function};
    p->is_pointed_at = NEW_ARRAY(scratch, bool, function->slots.count);
    find_cell_places(p, scratch);
    ssa_rewrite_values(p->b, pack_value, p);
    EACH (block, function->blocks)
        pack_phis(p, *block);
    pack_slots(p);
    ssa_tidy(function);
    arena_free(scratch);
    p->b = NULL;
}

const SsaValue *ssa_pack_bytes(SsaModule *module, const Traits *traits, Packing packing) {
    Packer p = {module, traits, packing, module->address_bits, 1 << packing.shift};
    adapt_jumps(&p);
    store_pointers_at_start(&p);
    pass_unnamed_by_address(module);
    size_t count = module->symbols.count; // the functions that this adds count cells from the start
    for (size_t i = 0; i < count; i++)
        if (module->symbols.items[i]->function)
            pack_function(&p, module->symbols.items[i]->function);
    EACH (symbol, module->symbols)
        if ((*symbol)->data)
            pack_data(&p, (*symbol)->data);
    module->cell_bits = packing.cell_bits;
    module->address_bits = packing.address_bits;
    return p.misfit;
}
