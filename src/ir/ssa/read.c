// Reads the SSA form from text.
#include "ir/ssa/builder.h"
#include "ir/ssa/reader.h"
#include "ir/ssa/text.h"

enum { MAX_ALIGNMENT = 1 << 15 };

static int take_bits(Reader *r, int most) {
    return (int)take_number(r, 1, (uint64_t)most);
}

static uint64_t take_size(Reader *r) {
    return take_number(r, 0, bit_mask(MIN(r->module->address_bits, 32)));
}

static uint64_t take_alignment(Reader *r) {
    uint64_t alignment = accept_word(r, "align") ? take_number(r, 1, MAX_ALIGNMENT) : 1;
    if (!is_power_of_two(alignment))
        reject_text(r, "an alignment is a power of two");
    return alignment;
}

static int64_t take_offset(Reader *r) {
    uint64_t sign = accept_joined(r, '+') ? 1 : accept_joined(r, '-') ? UINT64_MAX : 0;
    return sign ? (int64_t)(sign * take_number(r, 0, UINT64_MAX)) : 0;
}

// A weak reference stays weak only while all references are.
static SsaSymbol *take_symbol(Reader *r, bool is_declared) {
    bool is_private = peek(r) == '&';
    const char *start = r->at;
    if (!accept(r, '&') && !accept(r, '@'))
        reject_text(r, "expected a symbol, such as `@main`");
    Text word = take_word(r), spelling = text_between(start, r->at);
    SsaSymbol *symbol = map_get(&r->symbols, spelling);
    if (symbol)
        return symbol;
    symbol = ssa_symbol(r->module, unescape_name(r, word), is_private ? SSA_PRIVATE : SSA_WEAK);
    map_put(r->scratch, &r->symbols, spelling, symbol);
    if (!is_private && !is_declared && !ssa_is_defined(symbol))
        symbol->linkage = SSA_PUBLIC;
    return symbol;
}

static void take_ports(Reader *r, SsaPorts *ports) {
    for (expect(r, '('); !r->has_failed && !accept(r, ')');) {
        SsaPort port = {.continues = accept(r, '+')};
        port.bits = take_bits(r, SSA_MAX_BITS);
        port.extension = accept_joined(r, 'z')   ? SSA_ZERO_BITS
                         : accept_joined(r, 's') ? SSA_SIGN_BITS
                                                 : SSA_ANY_BITS;
        accept_joined(r, 'a');
        if (r->at < r->end && is_digit(*r->at))
            port.significant_bits = take_bits(r, port.bits);
        PUSH(r->module->arena, *ports, port);
    }
}

static void take_signature(Reader *r, SsaSignature *signature) {
    take_ports(r, &signature->parameters);
    take_ports(r, &signature->results);
    signature->is_variadic = accept_word(r, "variadic");
    if (signature->is_variadic)
        signature->unnamed_count = (int)take_number(r, 0, signature->parameters.count);
}

// Until it is defined, it is a constant of no bits.
static SsaValue *take_numbered(Reader *r) {
    size_t number = take_index(r);
    while (r->values.count <= number)
        PUSH(r->scratch, r->values, NULL);
    if (!r->values.items[number])
        r->values.items[number] = ssa_new_value(r->function, SSA_CONSTANT, 0, 0);
    return r->values.items[number];
}

static SsaBlock *take_block(Reader *r) {
    size_t index = take_index(r);
    while (r->function->blocks.count <= index)
        ssa_new_block(r->function);
    return r->function->blocks.items[index];
}

static SsaValue *take_placeless(Reader *r) {
    SsaValue *value = ssa_new_value(r->function, SSA_CONSTANT, r->module->address_bits, 0);
    if (is_digit(peek(r))) {
        value->constant = take_number(r, 0, UINT64_MAX);
    } else if (accept(r, '?')) {
        value->kind = SSA_UNDEFINED;
    } else if (accept(r, '$')) {
        size_t index = take_index(r);
        if (index >= r->function->slots.count)
            reject_text(r, "no slot has this number");
        value->kind = SSA_SLOT;
        value->slot = r->has_failed ? NULL : r->function->slots.items[index];
    } else {
        value->kind = SSA_ADDRESS;
        value->symbol = take_symbol(r, false);
    }
    if (ssa_is_address(value))
        value->offset = take_offset(r);
    else if (accept(r, ':'))
        value->bits = take_bits(r, SSA_MAX_BITS);
    if (value->kind == SSA_CONSTANT && value->constant > bit_mask(value->bits))
        reject_text(r, "the number does not fit its width");
    return value;
}

static void take_cases(Reader *r, SsaValue *value) {
    value->cases = NEW(r->module->arena, SsaCases);
    for (expect(r, '('); !r->has_failed && !accept(r, ')');) {
        uint64_t number = take_number(r, 0, UINT64_MAX);
        expect(r, '=');
        PUSH(r->module->arena, *value->cases, (SsaCase){number, (int)take_index(r)});
    }
}

static void take_details(Reader *r, SsaValue *value) {
    SsaSignature *signature;
    int service;
    switch (value->kind) {
    case SSA_PARAMETER:
    case SSA_RESULT: value->index = (int)take_index(r); break;
    case SSA_LOAD:
    case SSA_STORE:
        value->access.bits = take_bits(r, SSA_MAX_BITS);
        value->access.alignment = (uint16_t)take_alignment(r);
        value->access.is_signed = accept_word(r, "signed");
        value->access.is_volatile = accept_word(r, "volatile");
        break;
    case SSA_OPERATION: value->is_subscript = accept_word(r, "subscript"); break;
    case SSA_CALL:
        value->signature = signature = NEW(r->module->arena, SsaSignature);
        take_signature(r, signature);
        break;
    case SSA_HOST:
        if ((service = accept_one_of(r, ssa_service_words)) < 0)
            reject_text(r, "expected a service, such as `put`");
        value->service = (IrService)service;
        break;
    case SSA_SWITCH: take_cases(r, value); break;
    default: break;
    }
}

static void take_value(Reader *r, SsaBlock *block) {
    bool is_numbered = accept(r, '%');
    SsaValue *value = is_numbered ? take_numbered(r) : ssa_new_value(r->function, 0, 0, 0);
    if (value->block)
        reject_text(r, "this value is defined twice");
    value->bits = is_numbered && accept(r, ':') ? take_bits(r, SSA_MAX_BITS) : 0;
    if (is_numbered)
        expect(r, '=');
    const SsaValue *model = map_get(&r->words, take_word(r));
    if (!model || !block) {
        reject_text(r, block ? "expected an operation, such as `add`" : "expected `b0:`");
        return;
    }
    value->kind = model->kind;
    value->op = model->op;
    take_details(r, value);
    r->operands.count = 0;
    for (char next; (next = peek(r)) && next != '\n' && next != 'b' && next != '!';)
        PUSH(r->scratch, r->operands, accept(r, '%') ? take_numbered(r) : take_placeless(r));
    value->operand_count = (int)r->operands.count;
    if (value->operand_count)
        value->operands = arena_copy(r->function->arena, r->operands.items,
                                     r->operands.count * sizeof(SsaValue *));
    while (accept(r, 'b'))
        PUSH(r->function->arena, block->successors, take_block(r));
    ssa_append(&(SsaBuilder){r->function, block, accept_place(r)}, value);
}

static SsaBlock *take_block_head(Reader *r) {
    SsaBlock *block = take_block(r);
    block->is_rare = accept_word(r, "rare");
    if (accept_word(r, "from"))
        while (accept(r, 'b'))
            PUSH(r->function->arena, block->predecessors, take_block(r));
    expect(r, ':');
    return block;
}

static void check_function(Reader *r, const char *head) {
    Arena *scratch = arena_child(r->scratch);
    const char *problem = ssa_check_shape(scratch, r->module, r->function);
    problem = problem ? problem : ssa_check_source(scratch, r->module, r->function);
    if (!problem) {
        ssa_tidy(r->function);
        problem = ssa_check_order(scratch, r->function);
    }
    if (problem) {
        r->at = head;
        reject_text(r, arena_printf(scratch, "in `%s`, %s", r->function->symbol->name, problem));
    }
    arena_free(scratch);
}

static void take_function(Reader *r, SsaSymbol *symbol) {
    SsaFunction *function = r->function = ssa_define_function(r->module, symbol);
    const char *head = r->at;
    r->values.count = 0;
    take_signature(r, &function->signature);
    int inlining = accept_one_of(r, ssa_inlining_words);
    function->inlining = inlining < 0 ? SSA_MAY_INLINE : (SsaInlining)inlining;
    function->calls_setjmp = accept_word(r, "calls_setjmp");
    function->is_interrupt = accept_word(r, "interrupt");
    function->alignment = take_alignment(r);
    function->declaration = accept_declaration(r);
    expect(r, '{');
    for (end_line(r); accept_word(r, "slot"); end_line(r)) {
        uint64_t size = take_size(r);
        SsaSlot *slot = ssa_new_slot(function, size, take_alignment(r));
        slot->variable = accept_variable(r);
    }
    for (SsaBlock *block = NULL; !r->has_failed && !accept(r, '}'); end_line(r)) {
        if (peek(r) == 'b' && r->at + 1 < r->end && is_digit(r->at[1]) && r->at++)
            block = take_block_head(r);
        else
            take_value(r, block);
    }
    if (!r->has_failed)
        check_function(r, head);
}

static void take_data(Reader *r, SsaSymbol *symbol) {
    SsaData *data = symbol->data = NEW(r->module->arena, SsaData);
    data->size = take_size(r);
    data->alignment = take_alignment(r);
    data->is_constant = accept_word(r, "constant");
    symbol->variable = accept_variable(r);
    expect(r, '{');
    end_line(r);
    for (uint64_t filled = 0; !r->has_failed && !accept(r, '}'); end_line(r)) {
        SsaDatum datum = {take_number(r, filled, data->size)};
        datum.symbol = is_digit(peek(r)) ? NULL : take_symbol(r, false);
        datum.value = datum.symbol ? (uint64_t)take_offset(r) : take_number(r, 0, UINT64_MAX);
        expect(r, ':');
        datum.bits = take_bits(r, IR_MAX_BITS);
        datum.value &= bit_mask(datum.bits);
        filled = datum.offset + (uint64_t)(datum.bits / r->module->cell_bits);
        if (datum.bits % r->module->cell_bits || filled > data->size)
            reject_text(r, "a datum must fill whole cells of its data");
        PUSH(r->module->arena, data->initial, datum);
    }
}

static void take_alias(Reader *r, SsaSymbol *symbol) {
    SsaSymbol *other = take_symbol(r, false), *last = other;
    while (last->alias)
        last = last->alias;
    if (last == symbol)
        reject_text(r, "this alias stands for itself");
    else
        symbol->alias = other;
}

static void report_second_definition(Reader *r, const SsaSymbol *symbol, Span span) {
    const char *problem = arena_printf(r->scratch, "`%s` is defined twice", symbol->name);
    if (span.offset)
        diag_error(r->diags, span, "%s", problem);
    else
        reject_text(r, problem);
    if (symbol->span.offset)
        diag_note(r->diags, symbol->span, "this is the first definition");
}

// The symbol that takes a definition: a spare one, if an earlier definition wins.
static SsaSymbol *open_definition(Reader *r, SsaSymbol *symbol, bool is_weak, Span span) {
    if (r->taken_names && symbol->linkage != SSA_PRIVATE &&
        (ssa_is_defined(symbol) || map_get(r->taken_names, text_of(symbol->name))))
        return CLONE(r->module->arena, SsaSymbol, symbol->name);
    if (ssa_is_defined(symbol) && (is_weak || symbol->linkage != SSA_WEAK)) {
        if (!is_weak)
            report_second_definition(r, symbol, span);
        return CLONE(r->module->arena, SsaSymbol, symbol->name);
    }
    SsaLinkage linkage = symbol->linkage == SSA_PRIVATE ? SSA_PRIVATE
                         : is_weak                      ? SSA_WEAK
                                                        : SSA_PUBLIC;
    *symbol = (SsaSymbol){symbol->name, symbol->index, linkage, symbol->is_kept, .span = span};
    return symbol;
}

static void take_definition(Reader *r) {
    static const char *const kinds[] = {"extern", "function", "data", "alias", NULL};
    static void (*const takers[])(Reader *, SsaSymbol *) = {NULL, take_function, take_data,
                                                            take_alias};
    int kind = accept_one_of(r, kinds);
    if (kind < 0) {
        reject_text(r, "expected `function`, `data`, `alias` or `extern`");
        return;
    }
    SsaSymbol *symbol = take_symbol(r, true);
    bool is_weak = accept_word(r, "weak");
    symbol->is_foreign_code |= !takers[kind] && accept_word(r, "code");
    symbol->is_kept |= accept_word(r, "kept");
    if (accept_word(r, "entry")) {
        if (takers[kind] != take_function || ssa_is_defined(symbol) || r->module->entry)
            reject_text(r, "the `entry` is one function, which is defined once");
        r->module->entry = symbol;
    }
    const char *section = accept_word(r, "section") ? unescape_name(r, take_word(r)) : NULL;
    Span span = accept_place(r);
    if (takers[kind]) {
        symbol = open_definition(r, symbol, is_weak, span);
        symbol->section = section;
        takers[kind](r, symbol);
    } else if (!is_weak && !ssa_is_defined(symbol) && symbol->linkage == SSA_WEAK) {
        symbol->linkage = SSA_PUBLIC;
    }
}

static void take_width(Reader *r, const char *word, int *bits) {
    if (!accept_word(r, word))
        reject_text(r, "expected a first line such as `module cells 8 addresses 32`");
    int stated = take_bits(r, IR_MAX_BITS);
    if (*bits && *bits != stated)
        reject_text(r,
                    arena_printf(r->scratch, "this is for %s of %d bits, but the program's have %d",
                                 word, stated, *bits));
    *bits = *bits ? *bits : stated;
}

static void learn_words(Reader *r) {
    for (SsaKind kind = 0; kind < SSA_KIND_COUNT; kind++)
        if (*ssa_kind_words[kind])
            map_put(r->scratch, &r->words, text_of(ssa_kind_words[kind]),
                    CLONE(r->scratch, SsaValue, kind));
    for (IrOp op = IR_NOT; op < IR_OP_COUNT; op++)
        map_put(r->scratch, &r->words, text_of(ir_ops[op].name),
                CLONE(r->scratch, SsaValue, SSA_OPERATION, .op = op));
}

bool ssa_read(SsaModule *module, Diags *diags, const char *name, Text text) {
    return ssa_read_member(module, diags, name, text, NULL);
}

bool ssa_read_member(SsaModule *module, Diags *diags, const char *name, Text text,
                     const Map *taken_names) {
    size_t earlier_errors = diags->errors;
    Reader r = {module,     diags,      arena_child(module->arena), name,
                text.start, text.start, text.start + text.length,   taken_names};
    learn_words(&r);
    skip_empty_lines(&r);
    accept_word(&r, "module");
    take_width(&r, "cells", &module->cell_bits);
    take_width(&r, "addresses", &module->address_bits);
    for (end_line(&r); r.at < r.end; end_line(&r))
        if (!accept_debug_data(&r))
            take_definition(&r);
    arena_free(r.scratch);
    return diags->errors == earlier_errors;
}
