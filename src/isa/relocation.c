#include "isa/relocation.h"

const IrExpr *patch_parameter(Arena *arena, int index) {
    static const IrVar parameters[PATCH_PARAMETERS] = {
        {"target", IR_MAX_BITS, IR_PARAMETER, PATCH_TARGET},
        {"here", IR_MAX_BITS, IR_PARAMETER, PATCH_HERE},
        {"old", IR_MAX_BITS, IR_PARAMETER, PATCH_OLD},
    };
    return ir_var(arena, &parameters[index]);
}

Patch data_patch(Arena *arena, int cell_bits, CellOrder order, int bits) {
    OperandType *type = CLONE(arena, OperandType, arena_printf(arena, "i%d", bits), OPERAND_NUMBER,
                              bits, bits, .max = bit_mask(bits), .scale = 1, .wraps = true,
                              .value_min = -((Wide)1 << (bits - 1)), .value_max = bit_mask(bits));
    Form *form =
        CLONE(arena, Form, .mnemonic = "data", .length = (bits + cell_bits - 1) / cell_bits);
    PUSH(arena, form->fields, (Field){"value", type, bits});
    for (int cell = 0; cell < form->length; cell++) {
        int low = part_at(order, cell, form->length) * cell_bits;
        PUSH(arena, form->pieces,
             (Piece){0, (uint8_t)low, (uint8_t)cell, 0, (uint8_t)MIN(cell_bits, bits - low)});
    }
    return (Patch){0, form, 0, patch_parameter(arena, PATCH_TARGET)};
}

static bool uses_old(const IrExpr *e) {
    if (e->op == IR_VAR)
        return e->var->index == PATCH_OLD;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        if (uses_old(e->operands[i]))
            return true;
    return false;
}

Patch patch_trimmed(Arena *arena, Patch patch) {
    Form *form = arena_copy(arena, patch.form, sizeof *form);
    memset(&form->pieces, 0, sizeof form->pieces);
    EACH (piece, patch.form->pieces)
        if (piece->field == patch.field)
            PUSH(arena, form->pieces, *piece);
    return (Patch){patch.offset, form, patch.field, patch.value, !uses_old(patch.value)};
}

static uint64_t stored_bits(const Patch *patch, const uint64_t *cells) {
    uint64_t stored = 0;
    EACH (piece, patch->form->pieces)
        if (piece->field == patch->field)
            stored |=
                (cells[patch->offset + piece->cell] >> piece->cell_shift & bit_mask(piece->bits))
                << piece->field_shift;
    return stored;
}

Fit patch_apply(const Machine *machine, const Patch *patch, uint64_t target, uint64_t here,
                uint64_t *cells, Wide *value) {
    uint64_t stored = 0, old = patch->ignores_old ? 0 : stored_bits(patch, cells);
    uint64_t arguments[PATCH_PARAMETERS] = {target, here, old};
    const Field *field = &patch->form->fields.items[patch->field];
    uint64_t bits = ir_evaluate(patch->value, arguments);
    *value = field->type->value_max > INT64_MAX ? (Wide)bits : (Wide)(int64_t)bits;
    Position at = position_at(machine, here + (uint64_t)patch->offset, patch->form->length);
    Fit fit = field_store(field, *value, at, &stored);
    if (fit == FIT_OK)
        form_place_field(patch->form, patch->field, stored, cells + patch->offset);
    return fit;
}

const char *patch_explain(Arena *arena, const Machine *machine, const Patch *patch, Fit fit,
                          Wide value, uint64_t here) {
    Instruction instruction = {patch->form};
    instruction.operands[patch->field] = value;
    return verdict_explain(
        arena, (Verdict){fit, patch->field}, &instruction,
        position_at(machine, here + (uint64_t)patch->offset, patch->form->length));
}

const char *relocation_apply(Arena *arena, const Machine *machine, const Relocation *relocation,
                             uint64_t target, uint64_t here, uint64_t *cells) {
    EACH (patch, relocation->patches) {
        Wide value;
        Fit fit = patch_apply(machine, patch, target, here, cells, &value);
        if (fit != FIT_OK)
            return patch_explain(arena, machine, patch, fit, value, here);
    }
    return NULL;
}

int64_t relocation_stored_addend(const Relocation *relocation, const uint64_t *cells) {
    if (!relocation->is_data)
        return 0;
    const Patch *patch = relocation->patches.items;
    return sign_extend(stored_bits(patch, cells), patch->form->fields.items[patch->field].bits);
}

// Targets of every magnitude, both as such and as distances from the place.
static void sample_link(const Machine *machine, int number, uint64_t *target, uint64_t *here) {
    uint64_t seed = (uint64_t)number, mask = bit_mask(machine->pc_bits);
    uint64_t some = random_next(&seed) & bit_mask(1 + number / 4 % machine->pc_bits),
             step = number % 2 ? 1 : 16;
    *here = random_next(&seed) & mask & -step;
    some &= -step;
    *target = (number % 4 < 2 ? some : random_next(&seed) % 2 ? *here + some : *here - some) & mask;
}

int patch_reach(const Machine *machine, const Patch *patch) {
    int count = 0;
    for (int i = 0; i < 8 * machine->pc_bits; i++) {
        uint64_t cells[MAX_RELOCATION_CELLS + MAX_FORM_CELLS], target, here;
        memset(cells + patch->offset, 0, (size_t)patch->form->length * sizeof *cells);
        sample_link(machine, i, &target, &here);
        count += patch_apply(machine, patch, target, here, cells, &(Wide){0}) == FIT_OK;
    }
    return count;
}

// Expressions that mean the same can be written in many ways, so this compares their results.
bool patches_agree(const Machine *machine, const Patch *a, const Patch *b) {
    if (a->offset != b->offset || a->form->length != b->form->length)
        return false;
    size_t size = (size_t)(a->offset + a->form->length) * sizeof(uint64_t);
    int agreements = 0;
    for (int i = 0; i < 8 * machine->pc_bits; i++) {
        uint64_t cells[2][MAX_RELOCATION_CELLS + MAX_FORM_CELLS], target, here;
        memset(cells[0], 0, size);
        memset(cells[1], 0, size);
        sample_link(machine, i, &target, &here);
        bool fits = patch_apply(machine, a, target, here, cells[0], &(Wide){0}) == FIT_OK;
        if (fits != (patch_apply(machine, b, target, here, cells[1], &(Wide){0}) == FIT_OK) ||
            memcmp(cells[0], cells[1], size) != 0)
            return false;
        agreements += fits;
    }
    return agreements > 0;
}

const Relocation *machine_find_relocation(const Machine *machine, RelocationKind kind,
                                          const Patch *patches, size_t count) {
    for (size_t number = 0; number < COUNT(machine->elf->relocations); number++) {
        const Relocation *relocation = machine->elf->relocations[number];
        size_t agreeing = 0;
        if (!relocation || relocation->kind != kind || relocation->patches.count != count)
            continue;
        while (agreeing < count &&
               (count == 1 ||
                relocation->patches.items[agreeing].form->index == patches[agreeing].form->index) &&
               patches_agree(machine, &relocation->patches.items[agreeing], &patches[agreeing]))
            agreeing++;
        if (agreeing == count)
            return relocation;
    }
    return NULL;
}

const char *relocation_describe(Arena *arena, const Relocation *relocation) {
    if (relocation->name)
        return relocation->name;
    const Patch *patch = relocation->patches.items;
    const Field *field = &patch->form->fields.items[patch->field];
    Writer out = writer_in_memory(arena);
    write_format(&out, "%s%d-bit field", field->type->anchor ? "relative " : "",
                 field->bits - field->zero_bits);
    if (patch->value->op != IR_VAR) {
        write_string(&out, " = ");
        ir_write_expr(&out, patch->value);
    }
    return writer_string(&out);
}
