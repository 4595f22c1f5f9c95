// The prefix: a line that changes the next instruction. Each instruction gets a second form, which
// is both in one.
#include "isa/load/pattern.h"

void build_prefix(Parser *p, Declaration *declaration) {
    Pattern *pattern = parse_instruction(p);
    EACH (slot, pattern->slots)
        if (slot->operand_class)
            fail_at(p, slot->span, "a prefix's operands need types, not classes");
    if (pattern->condition || pattern->cycles || pattern->spellings.count > 1)
        fail_at(p, pattern->span, "a prefix has one spelling, and no `when` or `cycles`");
    if (p->has_failed)
        return;
    p->loader->prefix = pattern;
    p->loader->machine->prefix = add_empty_pseudo(p, declaration, pattern);
}

static Spelling joined_spelling(Arena *arena, const Pattern *prefix, const Spelling *own) {
    Spelling spelling = {0};
    const char *before = "";
    EACH (part, *prefix->spellings.items) {
        if (part->field >= 0)
            PUSH(arena, spelling, *part);
        else
            before = text_join(arena, part->text, " ");
    }
    EACH (part, *own) {
        int field = part->field < 0 ? -1 : part->field + (int)prefix->slots.count;
        PUSH(arena, spelling, (SpellingPart){text_join(arena, before, part->text), field});
        before = "";
    }
    return spelling;
}

// The prefix's units stand in for the instruction's first.
static Fragment joined_bits(Arena *arena, const Pattern *prefix, const Fragment *own,
                            Opcode opcode) {
    Fragment bits = {own->name};
    EACH (unit, prefix->fragments.items->units) {
        EncodingUnit copy = {.has_order = unit->has_order, unit->order, unit->span};
        EACH (item, unit->items) {
            PUSH(arena, copy.items, *item);
            LAST(copy.items).value = item->is_opcode ? opcode.number : item->value;
        }
        PUSH(arena, bits.units, copy);
    }
    for (size_t i = 1; i < own->units.count; i++)
        PUSH(arena, bits.units, own->units.items[i]);
    return bits;
}

static const Node *joined_body(Arena *arena, const Node *first, const Node *second) {
    if (!first || !second)
        return second;
    Node *block = CLONE(arena, Node, NODE_BLOCK, .span = second->span, .token = second->token);
    PUSH(arena, block->list, first);
    PUSH(arena, block->list, second);
    return block;
}

const Pattern *with_prefix(Parser *p, const Pattern *own, Opcode opcode) {
    const Pattern *prefix = p->loader->prefix;
    if (!prefix || p->has_failed || (own->fragments.count && !opcode.bits))
        return NULL;
    Arena *arena = p->arena;
    Pattern *both = CLONE(arena, Pattern, .condition = own->condition, own->cycles,
                          joined_body(arena, prefix->body, own->body), own->span);
    EACH (slot, prefix->slots)
        PUSH(arena, both->slots, *slot);
    EACH (slot, own->slots) {
        if (find_slot(prefix, slot->name) >= 0)
            fail_at(p, slot->span, "the prefix has an operand of this name");
        PUSH(arena, both->slots, *slot);
    }
    EACH (spelling, own->spellings)
        PUSH(arena, both->spellings, joined_spelling(arena, prefix, spelling));
    if (own->fragments.count)
        PUSH(arena, both->fragments, joined_bits(arena, prefix, own->fragments.items, opcode));
    return both;
}
