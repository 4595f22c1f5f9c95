// Writes instructions as assembly.
#include "isa/dialect.h"
#include "isa/instruction.h"

static const char *name_of(const OperandType *type, uint64_t code) {
    // Codes ascend, and the first name of each is the one to print.
    size_t low = 0, high = type->names.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (type->names.items[middle].code < code)
            low = middle + 1;
        else
            high = middle;
    }
    return type->names.items[low].text;
}

static void write_set(Writer *out, const OperandType *type, uint64_t members) {
    for (; members; members &= members - 1) {
        write_string(out, name_of(type, (uint64_t)__builtin_ctzll(members)));
        if (members & (members - 1))
            write_string(out, type->separator);
    }
}

void operand_write(Writer *out, const Dialect *dialect, const OperandType *type, Wide value) {
    if (type->kind == OPERAND_NAME) {
        write_string(out, name_of(type, (uint64_t)value));
    } else if (type->kind == OPERAND_SET) {
        write_set(out, type, (uint64_t)value);
    } else {
        if (type->mark)
            write_string(out, type->mark);
        if (value < 0 || type->shows_sign)
            write_char(out, value < 0 ? '-' : '+');
        uint64_t magnitude = (uint64_t)(value < 0 ? -value : value);
        if (type->is_decimal)
            write_unsigned(out, magnitude);
        else
            dialect_write_hex(out, dialect, magnitude, hex_digits(MIN(type->value_bits, 16)));
    }
}

void instruction_write(Writer *out, const Dialect *dialect, const Instruction *instruction,
                       size_t spelling, const char *const *labels) {
    const Form *form = instruction->form;
    const Spelling *parts = &form->spellings.items[spelling];
    EACH (part, *parts) {
        dialect_write_literal(out, dialect, part->text, part == parts->items);
        int field = part->field;
        if (field >= 0 && labels && labels[field])
            write_string(out, labels[field]);
        else if (field >= 0)
            operand_write(out, dialect, form->fields.items[field].type,
                          instruction->operands[field]);
    }
}

void form_write_syntax(Writer *out, const Dialect *dialect, const Form *form, size_t spelling) {
    const Spelling *parts = &form->spellings.items[spelling];
    EACH (part, *parts) {
        dialect_write_literal(out, dialect, part->text, part == parts->items);
        if (part->field < 0)
            break;
        size_t length = strlen(part->text);
        bool touches = length ? is_name_char(part->text[length - 1]) : part != parts->items;
        write_format(out, touches ? "{%s}" : "%s", form->fields.items[part->field].type->name);
    }
}
