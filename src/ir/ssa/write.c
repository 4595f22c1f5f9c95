// Writes the SSA form as text.
#include "ir/ssa/scribe.h"
#include "ir/ssa/text.h"

static void write_symbol(Scribe *s, const SsaSymbol *symbol) {
    write_string(s->out, symbol->linkage == SSA_PRIVATE ? " &" : " @");
    write_name(s->out, symbol->name);
    if (s->shares_name && s->shares_name[symbol->index])
        write_number(s, "~", (uint64_t)symbol->index);
}

static void write_offset(Scribe *s, int64_t offset) {
    if (offset > 0)
        write_char(s->out, '+');
    if (offset)
        write_signed(s->out, offset);
}

static void write_ports(Scribe *s, const SsaPorts *ports) {
    static const char *const extensions[] = {"a", "z", "s"};
    write_string(s->out, " (");
    EACH (port, *ports) {
        write_string(s->out, port == ports->items ? "" : " ");
        write_number(s, port->continues ? "+" : "", (uint64_t)port->bits);
        if (port->extension || port->significant_bits)
            write_string(s->out, extensions[port->extension]);
        if (port->significant_bits)
            write_unsigned(s->out, (uint64_t)port->significant_bits);
    }
    write_char(s->out, ')');
}

static void write_signature(Scribe *s, const SsaSignature *signature) {
    write_ports(s, &signature->parameters);
    write_ports(s, &signature->results);
    if (signature->is_variadic)
        write_number(s, " variadic ", (uint64_t)signature->unnamed_count);
}

static void write_operand(Scribe *s, const SsaValue *operand) {
    bool is_address = ssa_is_address(operand);
    switch (operand->kind) {
    case SSA_CONSTANT: write_number(s, " ", operand->constant); break;
    case SSA_UNDEFINED: write_string(s->out, " ?"); break;
    case SSA_ADDRESS: write_symbol(s, operand->symbol); break;
    case SSA_SLOT: write_number(s, " $", (uint64_t)operand->slot->index); break;
    default: write_number(s, " %", (uint64_t)s->numbers[operand->id]); return;
    }
    if (is_address)
        write_offset(s, operand->offset);
    if (!is_address || operand->bits != s->address_bits)
        write_number(s, ":", (uint64_t)operand->bits);
}

static void write_details(Scribe *s, const SsaValue *value) {
    switch (value->kind) {
    case SSA_PARAMETER:
    case SSA_RESULT: write_number(s, " ", (uint64_t)value->index); break;
    case SSA_LOAD:
    case SSA_STORE:
        write_number(s, " ", (uint64_t)value->access.bits);
        write_number(s, " align ", value->access.alignment);
        write_flag(s, value->access.is_signed, "signed");
        write_flag(s, value->access.is_volatile, "volatile");
        break;
    case SSA_OPERATION: write_flag(s, value->is_subscript, "subscript"); break;
    case SSA_CALL: write_signature(s, value->signature); break;
    case SSA_HOST: write_flag(s, true, ssa_service_words[value->service]); break;
    case SSA_SWITCH:
        write_string(s->out, " (");
        EACH (item, *value->cases) {
            write_number(s, item == value->cases->items ? "" : " ", item->value);
            write_number(s, "=", (uint64_t)item->successor);
        }
        write_char(s->out, ')');
        break;
    default: break;
    }
}

static bool is_numbered(const SsaValue *value) {
    return value->bits || value->kind == SSA_CALL;
}

static void write_block(Scribe *s, const SsaBlock *block) {
    write_number(s, "b", (uint64_t)block->index);
    write_flag(s, block->is_rare, "rare");
    write_flag(s, block->predecessors.count, "from");
    EACH (from, block->predecessors)
        write_number(s, " b", (uint64_t)(*from)->index);
    write_string(s->out, ":\n");
    EACH (item, block->values) {
        const SsaValue *value = *item;
        write_string(s->out, "  ");
        if (is_numbered(value)) {
            write_number(s, "%", (uint64_t)s->numbers[value->id]);
            if (value->bits)
                write_number(s, ":", (uint64_t)value->bits);
            write_string(s->out, " = ");
        }
        write_string(s->out, ssa_word_for(value));
        write_details(s, value);
        for (int i = 0; i < value->operand_count; i++)
            write_operand(s, value->operands[i]);
        if (value->kind >= SSA_JUMP)
            EACH (next, block->successors)
                write_number(s, " b", (uint64_t)(*next)->index);
        write_span(s, value->span);
        write_char(s->out, '\n');
    }
}

static void write_body(Scribe *s, const SsaFunction *function) {
    Arena *scratch = arena_child(s->arena);
    s->numbers = NEW_ARRAY(scratch, int, function->value_count);
    int count = 0;
    EACH_VALUE (value, function)
        s->numbers[(*value)->id] = is_numbered(*value) ? count++ : 0;
    EACH (slot, function->slots) {
        write_number(s, "  slot ", (*slot)->size);
        write_number(s, " align ", (*slot)->alignment);
        write_debug_number(s, (*slot)->variable);
        write_char(s->out, '\n');
    }
    EACH (block, function->blocks)
        write_block(s, *block);
    arena_free(scratch);
}

static void write_function(Scribe *s, const SsaFunction *function) {
    write_signature(s, &function->signature);
    write_flag(s, function->inlining, ssa_inlining_words[function->inlining]);
    write_flag(s, function->calls_setjmp, "calls_setjmp");
    write_flag(s, function->is_interrupt, "interrupt");
    if (function->alignment > 1)
        write_number(s, " align ", function->alignment);
    write_debug_number(s, function->declaration);
    write_string(s->out, " {\n");
    write_body(s, function);
    write_char(s->out, '}');
}

static void write_data(Scribe *s, const SsaSymbol *symbol) {
    const SsaData *data = symbol->data;
    write_number(s, " ", data->size);
    write_number(s, " align ", data->alignment);
    write_flag(s, data->is_constant, "constant");
    write_debug_number(s, symbol->variable);
    write_string(s->out, " {\n");
    EACH (datum, data->initial) {
        write_number(s, "  ", datum->offset);
        if (datum->symbol) {
            write_symbol(s, datum->symbol);
            write_offset(s, sign_extend(datum->value, datum->bits));
        } else {
            write_number(s, " ", datum->value);
        }
        write_number(s, ":", (uint64_t)datum->bits);
        write_char(s->out, '\n');
    }
    write_char(s->out, '}');
}

static void write_definition(Scribe *s, const SsaModule *module, const SsaSymbol *symbol) {
    write_string(s->out, symbol->function ? "function"
                         : symbol->data   ? "data"
                         : symbol->alias  ? "alias"
                                          : "extern");
    write_symbol(s, symbol);
    write_flag(s, symbol->linkage == SSA_WEAK, "weak");
    write_flag(s, symbol->is_foreign_code && !ssa_is_defined(symbol), "code");
    write_flag(s, symbol->is_kept, "kept");
    write_flag(s, symbol == module->entry, "entry");
    if (symbol->section) {
        write_string(s->out, " section ");
        write_name(s->out, symbol->section);
    }
    write_span(s, symbol->span);
    if (symbol->function)
        write_function(s, symbol->function);
    else if (symbol->data)
        write_data(s, symbol);
    else if (symbol->alias)
        write_symbol(s, symbol->alias);
    write_char(s->out, '\n');
}

void ssa_write_module(Writer *out, const SsaModule *module, const Sources *sources) {
    Arena *scratch = arena_child(module->arena);
    Scribe s = {out, scratch, sources, module->address_bits,
                NEW_ARRAY(scratch, bool, module->symbols.count)};
    Map names = {0};
    EACH (item, module->symbols)
        if ((*item)->linkage == SSA_PRIVATE) {
            s.shares_name[(*item)->index] = map_get(&names, text_of((*item)->name));
            map_put(scratch, &names, text_of((*item)->name), *item);
        }
    write_format(out, "module cells %d addresses %d\n", module->cell_bits, module->address_bits);
    write_debug_data(&s, &module->debug_units);
    // A weak reference is declared before it is used.
    EACH (symbol, module->symbols)
        if (!ssa_is_defined(*symbol))
            write_definition(&s, module, *symbol);
    EACH (symbol, module->symbols)
        if (ssa_is_defined(*symbol))
            write_definition(&s, module, *symbol);
    arena_free(scratch);
}

void ssa_write_function(Writer *out, const SsaFunction *function) {
    write_body(&(Scribe){out, function->arena}, function);
}
