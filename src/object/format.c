#include "object/format.h"

const ImageFormat *const image_formats[] = {
    &bin_format,      &packed_format,     &prg_format,  &sim65_format,
    &ihex_format,     &ihex_words_format, &srec_format, &readmemh_format,
    &readmemb_format, &coe_format,        &mif_format,  &logisim_format,
    &logisim3_format, &c_format,          &vhdl_format, NULL,
};

const ImageFormat *image_format_named(const char *name) {
    const ImageFormat *const *format = image_formats;
    while (*format && !text_is_any_case(text_of(name), (*format)->name))
        format++;
    return *format;
}

const ImageFormat *image_format_for_path(const char *path) {
    for (const ImageFormat *const *format = image_formats; *format; format++)
        for (const char *const *ending = (*format)->endings; *ending; ending++)
            if (ends_with_any_case(path, *ending))
                return *format;
    return NULL;
}

const ImageFormat *image_format_by_header(const char *bytes) {
    const ImageFormat *const *format = image_formats;
    while (*format && !((*format)->has_header && (*format)->has_header(bytes)))
        format++;
    return *format;
}

const ImageFormat *image_format_of_text(const char *text, const ImageFormat *expected) {
    const ImageFormat *declared = image_format_by_header(text);
    if (declared)
        return declared;
    while (*text == '\n' || blank_length(text))
        text += character_length(text);
    if (strncmp(text, "v2.0 raw", 8) == 0 || strncmp(text, "v3.0 hex", 8) == 0)
        return &logisim_format;
    if (!expected || !expected->read || expected->is_binary)
        return expected;
    if (text[0] == ':')
        return expected == &ihex_words_format ? expected : &ihex_format;
    if (to_lower(text[0]) == 's' && is_digit(text[1]))
        return &srec_format;
    bool is_readmem = digit_value(text[0]) < 16 || text[0] == '@' || text[0] == '/';
    return expected == &ihex_format && is_readmem ? &readmemh_format : expected;
}
