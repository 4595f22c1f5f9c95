#include "isa/convention.h"

const TextMeaning text_meanings[TEXT_COUNT] = {
    [TEXT_HEADER] = {"header"},
    [TEXT_START] = {"start"},
    [TEXT_PUT] = {"put", "put_byte"},
    [TEXT_GET] = {"get", "get_byte"},
    [TEXT_HALT] = {"halt", "halt_machine"},
    [TEXT_MULTIPLY] = {"multiply", "word_product", IR_MUL},
    [TEXT_DIVIDE] = {"divide", "word_quotient", IR_UDIV},
    [TEXT_REMAINDER] = {"remainder", "word_remainder", IR_UREM},
    [TEXT_SIGNED_DIVIDE] = {"signed divide", "signed_word_quotient", IR_SDIV},
    [TEXT_SIGNED_REMAINDER] = {"signed remainder", "signed_word_remainder", IR_SREM},
};
