// Hands out opcode numbers. A narrower opcode takes a block of the wider ones: all that start with
// its bits.
#include <inttypes.h>

#include "isa/load/pattern.h"

struct Pin {
    const Token *name;
    uint64_t number;
    int bits;
    bool is_taken;
};

static OpcodeBlock block_of(uint64_t number, int bits, Span span) {
    int spare = MAX_OPCODE_BITS - bits;
    return (OpcodeBlock){number << spare, (number + 1) << spare, span};
}

// Keeps the blocks in order. Gives the one that is in the way, if any.
static const OpcodeBlock *take_block(Loader *loader, OpcodeBlock block) {
    EACH (other, loader->opcode_blocks)
        if (other->first < block.end && block.first < other->end)
            return other;
    PUSH(loader->scratch, loader->opcode_blocks, block);
    OpcodeBlock *at = &LAST(loader->opcode_blocks);
    for (; at > loader->opcode_blocks.items && at[-1].first > block.first; at--)
        *at = at[-1];
    *at = block;
    return NULL;
}

void build_pin(Parser *p, Declaration *declaration) {
    take_token(p);
    expect_words(p, "=");
    const Token *first = peek(p);
    Fragment bits = parse_fragment(p, &(Pattern){0}, text_of(""));
    if (p->has_failed)
        return;
    const EncodingItem *item = bits.units.items->items.items;
    if (bits.units.count + bits.units.items->items.count > 2 || item->is_opcode ||
        item->bits > MAX_OPCODE_BITS) {
        fail_at(p, span_since(p, first), "expected one number of at most %d bits, such as `0x2A`",
                MAX_OPCODE_BITS);
        return;
    }
    const OpcodeBlock *other = take_block(p->loader, block_of(item->value, item->bits, item->span));
    if (other) {
        fail_at(p, item->span, "this opcode is pinned twice");
        diag_note(p->diags, other->span, "the other one is here");
    }
    declaration->pin = CLONE(p->loader->scratch, Pin, declaration->name, item->value, item->bits);
}

static uint64_t first_free(const Loader *loader, int bits) {
    uint64_t size = (uint64_t)1 << (MAX_OPCODE_BITS - bits), at = 0;
    EACH (block, loader->opcode_blocks)
        if (block->first < at + size && at < block->end)
            at = (block->end + size - 1) / size * size;
    return at / size;
}

static EncodingItem *find_opcode(const Pattern *pattern) {
    EACH (unit, pattern->fragments.items->units)
        EACH (item, unit->items)
            if (item->is_opcode)
                return item;
    return NULL;
}

static Pin *find_pin(const Loader *loader, const Declaration *instruction) {
    IndexItems candidates = declarations_like(loader, instruction->name->text);
    EACH (item, candidates) {
        const Declaration *other = *item;
        if (other->pin && !other->pin->is_taken && answers_to(instruction, other->name))
            return other->pin;
    }
    return NULL;
}

Opcode number_opcode(Parser *p, const Declaration *declaration, const Pattern *pattern) {
    Loader *loader = p->loader;
    EncodingItem *item = p->has_failed ? NULL : find_opcode(pattern);
    if (!item)
        return (Opcode){0};
    Pin *pin = find_pin(loader, declaration);
    if (item->bits > MAX_OPCODE_BITS) {
        fail_at(p, item->span, "an opcode has at most %d bits", MAX_OPCODE_BITS);
        return (Opcode){0};
    }
    if (pin && pin->bits != item->bits)
        fail_at(p, pin->name->span, "this pin has %d bits, but the opcode has %d", pin->bits,
                item->bits);
    item->value = pin ? pin->number : first_free(loader, item->bits);
    const EncodingItem *prefixed = loader->prefix ? find_opcode(loader->prefix) : NULL;
    uint64_t count = (uint64_t)1 << (prefixed ? MIN(prefixed->bits, item->bits) : item->bits);
    if (item->value >= count)
        fail_at(p, item->span,
                "there are too many opcodes: this one would be number %" PRIu64
                ", but there are only %" PRIu64 ", from 0",
                item->value, count);
    if (pin)
        pin->is_taken = true;
    else
        take_block(loader, block_of(item->value, item->bits, item->span));
    return (Opcode){item->value, item->bits};
}
