#include "isa/dialect.h"

const Dialect *machine_dialect_for(const Machine *machine, const char *path) {
    EACH (dialect, machine->dialects)
        EACH (ending, (*dialect)->endings)
            if (ends_with_any_case(path, *ending))
                return *dialect;
    return machine->dialects.items[0];
}

void dialect_write_literal(Writer *out, const Dialect *dialect, const char *text, bool is_first) {
    if (is_first && dialect->renames.count) {
        Text mnemonic = {text, strcspn(text, " ")};
        EACH (rename, dialect->renames)
            if (text_is_any_case(mnemonic, rename->from)) {
                write_string(out, rename->to);
                text += mnemonic.length;
                break;
            }
    }
    if (!*dialect->omitted) {
        write_string(out, text);
        return;
    }
    for (; *text; text++)
        if (!strchr(dialect->omitted, *text))
            write_char(out, *text);
}

void dialect_write_hex(Writer *out, const Dialect *dialect, uint64_t value, int digits) {
    const NumberStyle *style = &dialect->number_styles.items[0];
    digits = MAX(digits, hex_digits(bits_needed(value)));
    write_string(out, style->prefix);
    if (!*style->prefix && value >> (digits - 1) * 4 > 9) // it would read as a name
        write_char(out, '0');
    write_hex(out, value, digits);
    write_string(out, style->suffix);
}
