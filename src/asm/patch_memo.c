// Patches are compared by trying them on many addresses, so that is done once for each shape.
#include "asm/relocatable.h"

static void write_word(Writer *key, uint64_t word) {
    memcpy(writer_claim(key, sizeof word), &word, sizeof word);
}

static void write_shape(Writer *key, const IrExpr *e) {
    write_char(key, (char)e->op);
    write_char(key, (char)e->bits);
    if (e->op == IR_CONST)
        write_word(key, e->value);
    else if (e->op == IR_VAR)
        write_char(key, (char)e->var->index);
    else if (e->op == IR_LOAD)
        write_word(key, (uintptr_t)e->array);
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        write_shape(key, e->operands[i]);
}

PatchMemo *patch_memo(Assembler *as, const Patch *patches, size_t count) {
    Writer *key = &as->name;
    for (const Patch *patch = patches; patch < patches + count; patch++) {
        write_word(key, (uintptr_t)&patch->form->fields.items[patch->field]);
        write_word(key, (uint64_t)patch->form->index << 32 | (uint32_t)patch->offset);
        write_shape(key, patch->value);
    }
    Text text = {key->buffer.items, key->buffer.count};
    key->buffer.count = 0;
    PatchMemo *memo = map_get(&as->patch_memos, text);
    if (!memo) {
        memo = CLONE(as->arena, PatchMemo, .reach = -1);
        map_put(as->arena, &as->patch_memos, (Text){text_copy(as->arena, text), text.length}, memo);
    }
    return memo;
}
