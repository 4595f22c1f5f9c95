#include "ir/ssa/words.h"

const char *const ssa_kind_words[SSA_KIND_COUNT + 1] = {
    [SSA_CONSTANT] = "",
    [SSA_UNDEFINED] = "",
    [SSA_ADDRESS] = "",
    [SSA_SLOT] = "",
    [SSA_PARAMETER] = "parameter",
    [SSA_PHI] = "phi",
    [SSA_OPERATION] = "",
    [SSA_RESULT] = "result",
    [SSA_UNNAMED] = "unnamed",
    [SSA_LOAD] = "load",
    [SSA_STORE] = "store",
    [SSA_CALL] = "call",
    [SSA_HOST] = "host",
    [SSA_RESERVE] = "reserve",
    [SSA_GET_STACK] = "get_stack",
    [SSA_SET_STACK] = "set_stack",
    [SSA_JUMP] = "jump",
    [SSA_BRANCH] = "branch",
    [SSA_SWITCH] = "switch",
    [SSA_RETURN] = "return",
    [SSA_HALT] = "halt",
    [SSA_UNREACHABLE] = "unreachable",
};

const char *const ssa_service_words[] = {"print", "print_signed", "put", "get", "input", NULL};
const char *const ssa_inlining_words[] = {"", "never_inline", "always_inline", NULL};

const char *const ssa_type_words[DEBUG_TYPE_KIND_COUNT + 1] = {
    "unknown",  "signed", "unsigned", "signed_char", "unsigned_char", "unicode",
    "boolean",  "float",  "complex",  "pointer",     "typedef",       "const",
    "volatile", "array",  "function", "enum",        "struct",        "union"};
const char *const ssa_language_words[] = {"c", "rust", NULL};
