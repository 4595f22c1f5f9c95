// Lowers calls: of the program's functions, and of those that SSL has built in.
#include "isa/convention.h"
#include "lang/ssl/lower.h"

typedef enum {
    PRINT_CHAR,
    PRINT_STRING,
    PRINT_NEWLINE,
    PUT_CHAR,
    PUT_STRING,
    GET_CHAR,
    INPUT,
    MMIO_READ,
    MMIO_WRITE,
    ENABLE_INTERRUPTS,
    DISABLE_INTERRUPTS,
    BUILT_IN_COUNT
} BuiltIn;

static const struct {
    const char *name;
    size_t parameter_count;
} built_ins[BUILT_IN_COUNT] = {
    [PRINT_CHAR] = {"print_char", 1},
    [PRINT_STRING] = {"print_string", 1},
    [PRINT_NEWLINE] = {"print_newline", 0},
    [PUT_CHAR] = {"put_char", 1},
    [PUT_STRING] = {"put_string", 1},
    [GET_CHAR] = {"get_char", 0},
    [INPUT] = {"input", 0},
    [MMIO_READ] = {"mmio_read", 1},
    [MMIO_WRITE] = {"mmio_write", 2},
    [ENABLE_INTERRUPTS] = {"enable_interrupts", 0},
    [DISABLE_INTERRUPTS] = {"disable_interrupts", 0},
};

const char *ssl_built_in_name(size_t index) {
    return index < BUILT_IN_COUNT ? built_ins[index].name : NULL;
}

SsaValue *ssl_call(SslLowering *l, SsaSymbol *callee, SsaValue *const arguments[]) {
    static const SsaSignature nothing;
    SsaValue *result = NULL;
    ssa_call(&l->b, ssa_address(l->b.function, l->module->address_bits, callee, 0),
             callee->function ? &callee->function->signature : &nothing, arguments, &result);
    return result;
}

static void output(SslLowering *l, IrService service, SsaValue *word) {
    if (service == IR_PUT_BYTE)
        word = ssa_resize(&l->b, word, SSL_CHAR_BITS, false);
    ssa_add(&l->b, SSA_HOST, 0, word, NULL)->service = service;
}

static SsaValue *input(SslLowering *l, IrService service) {
    SsaValue *request = ssa_add(&l->b, SSA_HOST, SSL_WORD_BITS, NULL, NULL);
    request->service = service;
    return request;
}

static SsaSymbol *define_string_writer(SslLowering *l, IrService service) {
    const char *name = built_ins[service == IR_PUT_BYTE ? PUT_STRING : PRINT_STRING].name;
    SsaSymbol *symbol = ssa_symbol(l->module, name, SSA_PRIVATE);
    SsaBuilder outer = l->b, *b = &l->b;
    symbol->span = b->span;
    b->function = ssa_define_function(l->module, symbol);
    b->block = ssl_new_block(l);
    SsaValue *start = ssa_parameter(b, (SsaPort){SSL_WORD_BITS});
    SsaBlock *test = ssl_new_block(l), *body = ssl_new_block(l), *done = ssl_new_block(l);
    ssl_enter(l, test);
    SsaValue *at = ssa_phi(b, SSL_WORD_BITS);
    SslPlace place = ssl_pointee(l, (SslValue){at, SSL_STRING_TYPE});
    SsaValue *character = ssl_load(l, place).word;
    ssa_branch(b, ssa_with_constant(b, IR_NE, character, 0), body, done);
    b->block = body;
    output(l, service, character);
    SsaValue *next = ssa_with_constant(b, IR_ADD, at, ssl_cells(l, place.type));
    ssa_jump(b, test);
    at->operands[0] = start;
    at->operands[1] = next;
    b->block = done;
    ssa_return(b, NULL);
    ssa_tidy(b->function);
    l->b = outer;
    return symbol;
}

static void output_string(SslLowering *l, IrService service, SsaValue *pointer) {
    if (!l->string_writers[service])
        l->string_writers[service] = define_string_writer(l, service);
    ssl_call(l, l->string_writers[service], &pointer);
}

void ssl_lower_print(SslLowering *l, const SslExpr *e) {
    SslValue value = ssl_lower_value(l, e);
    if (value.type.is_char && value.type.stars == 1)
        output_string(l, IR_PRINT_UNSIGNED, value.word);
    else
        output(l, IR_PRINT_UNSIGNED, value.word);
}

// Writes if there is a value, and else reads.
static SsaValue *access_device(SslLowering *l, SsaValue *pointer, SsaValue *value) {
    SsaValue *address = ssl_pointee(l, (SslValue){pointer}).address;
    SsaAccess access = ssl_access(l, SSL_WORD);
    access.is_volatile = true;
    if (!value)
        return ssa_resize(&l->b, ssa_load(&l->b, access.bits, address, access), SSL_WORD_BITS,
                          false);
    ssa_store(&l->b, ssa_resize(&l->b, value, access.bits, false), address, access);
    return NULL;
}

static void switch_interrupts(SslLowering *l, const SslToken *name, bool enables) {
    const Convention *convention = l->machine->convention;
    if (!(enables ? convention->interrupt_enabler : convention->interrupt_disabler))
        diag_error(l->diags, name->span,
                   "for this, the convention of `%s` needs a line such as `interrupts %s`",
                   l->machine->name, enables ? "enabled by \"EI\"" : "disabled by \"DI\"");
    ssl_call(l, ssa_symbol(l->module, enables ? ENABLER_NAME : DISABLER_NAME, SSA_PUBLIC), NULL);
}

// NULL if it has no result.
static SsaValue *lower_built_in(SslLowering *l, const SslToken *name, BuiltIn which,
                                SsaValue *const arguments[]) {
    switch (which) {
    case PRINT_CHAR: output(l, IR_PRINT_UNSIGNED, arguments[0]); break;
    case PRINT_STRING: output_string(l, IR_PRINT_UNSIGNED, arguments[0]); break;
    case PRINT_NEWLINE: output(l, IR_PRINT_UNSIGNED, ssl_number(l, '\n')); break;
    case PUT_CHAR: output(l, IR_PUT_BYTE, arguments[0]); break;
    case PUT_STRING: output_string(l, IR_PUT_BYTE, arguments[0]); break;
    case GET_CHAR: return input(l, IR_GET_BYTE);
    case INPUT: return input(l, IR_INPUT_NUMBER);
    case MMIO_READ: return access_device(l, arguments[0], NULL);
    case MMIO_WRITE: return access_device(l, arguments[0], arguments[1]);
    default: switch_interrupts(l, name, which == ENABLE_INTERRUPTS);
    }
    return NULL;
}

static bool check_count(SslLowering *l, const SslToken *name, size_t wanted, size_t given) {
    if (wanted != given)
        diag_error(l->diags, name->span, "`%.*s` takes %zu argument%s, not %zu",
                   TEXT_ARGS(name->written), wanted, plural(wanted), given);
    return wanted == given;
}

static SsaValue *call_by_name(SslLowering *l, const SslToken *name, SsaValue *const arguments[],
                              size_t count) {
    const SslSymbol *callee = map_get(&l->functions, name->text);
    for (int i = 0; !callee && i < BUILT_IN_COUNT; i++)
        if (text_is(name->text, built_ins[i].name))
            return check_count(l, name, built_ins[i].parameter_count, count)
                       ? lower_built_in(l, name, (BuiltIn)i, arguments)
                       : NULL;
    if (!callee)
        ssl_report_unknown(l, name, true);
    if (!callee || !callee->declaration || callee->declaration->is_broken)
        return NULL;
    if (callee->declaration->is_interrupt)
        ssl_report_misuse(l, name, callee, "is an interrupt function; only the machine calls it");
    else if (!check_count(l, name, callee->symbol->function->signature.parameters.count, count))
        diag_note(l->diags, callee->declaration->name->span, "it is declared here");
    else
        return ssl_call(l, callee->symbol, arguments);
    return NULL;
}

// Arguments are evaluated from right to left.
SslValue ssl_lower_call(SslLowering *l, const SslExpr *call) {
    VEC(const SslExpr *) written = {0};
    for (const SslExpr *argument = call->first; argument; argument = argument->next)
        PUSH(l->arena, written, argument);
    SsaValue **arguments = NEW_ARRAY(l->arena, SsaValue *, written.count);
    for (size_t i = written.count; i--;)
        arguments[i] = ssl_lower_value(l, written.items[i]).word;
    l->scope.has_called = true;
    SsaValue *result = call_by_name(l, call->token, arguments, written.count);
    return (SslValue){result ? result : ssl_number(l, 0)};
}
