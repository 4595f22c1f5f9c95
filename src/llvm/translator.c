// A module's symbols, and the lists that LLVM keeps in variables of its own.
#include "llvm/translator.h"

#include "ir/legal/legal.h"

Text name_of(LLVMValueRef value) {
    Text name;
    name.start = LLVMGetValueName2(value, &name.length);
    // This byte only says that the name is to be taken as it is.
    return name.length && *name.start == '\1' ? (Text){name.start + 1, name.length - 1} : name;
}

static SsaLinkage linkage_of(LLVMValueRef global) {
    switch (LLVMGetLinkage(global)) {
    case LLVMExternalLinkage:
    case LLVMAvailableExternallyLinkage: return SSA_PUBLIC;
    case LLVMInternalLinkage:
    case LLVMPrivateLinkage: return SSA_PRIVATE;
    default: return SSA_WEAK;
    }
}

static bool is_defined_here(LLVMValueRef global) {
    return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage;
}

typedef struct {
    SsaSymbol *symbol;
    bool is_wanted;
} Global;

static Global *global_for(Translator *t, LLVMValueRef input) {
    Global *global = map_get_pointer(&t->symbols, input);
    if (global)
        return global;
    Text name = name_of(input);
    global = CLONE(t->arena, Global,
                   ssa_symbol(t->module, name.length ? text_copy(t->arena, name) : "unnamed",
                              linkage_of(input)));
    global->symbol->is_foreign_code = LLVMIsAFunction(input) && !is_defined_here(input);
    map_put_pointer(t->arena, &t->symbols, input, global);
    return global;
}

SsaSymbol *symbol_for(Translator *t, LLVMValueRef input) {
    Global *global = global_for(t, input);
    if (!global->is_wanted && is_defined_here(input))
        PUSH(t->arena, t->wanted, input);
    global->is_wanted = true;
    return global->symbol;
}

static void translate_alias(Translator *t, LLVMValueRef alias, SsaSymbol *symbol) {
    SsaDatum other = datum_of(t, LLVMAliasGetAliasee(alias));
    if (!other.symbol || other.value)
        refuse(t, "an alias must name the start of a function or a variable");
    symbol->alias = other.symbol;
}

// Each entry gets data of its own, in a section that is named for its priority.
static void add_constructor(Translator *t, const char *section, LLVMValueRef entry) {
    uint64_t size = (uint64_t)t->address_bits / 8;
    SsaSymbol *symbol = ssa_symbol(t->module, section + 1, SSA_PRIVATE);
    symbol->is_kept = true;
    symbol->section = arena_printf(t->arena, "%s.%05u", section,
                                   (unsigned)datum_of(t, LLVMGetAggregateElement(entry, 0)).value);
    symbol->data = CLONE(t->arena, SsaData, size, size, true);
    PUSH(t->arena, symbol->data->initial, datum_of(t, LLVMGetAggregateElement(entry, 1)));
}

static void translate_list(Translator *t, LLVMValueRef list) {
    Text name = name_of(list);
    LLVMValueRef entries = LLVMGetInitializer(list), entry;
    for (unsigned i = 0; (entry = LLVMGetAggregateElement(entries, i)); i++) {
        if (text_is(name, "llvm.global_ctors"))
            add_constructor(t, ".init_array", entry);
        else if (text_is(name, "llvm.global_dtors"))
            add_constructor(t, ".fini_array", entry);
        else if (LLVMIsAGlobalValue(entry))
            symbol_for(t, entry)->is_kept = true;
    }
}

static void define(Translator *t, LLVMValueRef global) {
    if (LLVMGetLinkage(global) == LLVMAppendingLinkage) {
        translate_list(t, global);
        return;
    }
    SsaSymbol *symbol = symbol_for(t, global);
    const char *section = LLVMGetSection(global);
    symbol->span = span_of(t, global);
    symbol->section = section && *section ? section : NULL;
    if (LLVMIsAFunction(global))
        translate_function(t, global, symbol);
    else if (LLVMIsAGlobalVariable(global))
        translate_data(t, global, symbol);
    else if (LLVMIsAGlobalAlias(global))
        translate_alias(t, global, symbol);
    else
        refuse(t, "a function that is chosen as the program is loaded (`ifunc`) is not supported");
    if (t->describer && symbol->function)
        describe_function(t->describer, global, symbol->function);
    else if (t->describer && symbol->data)
        describe_data(t->describer, global, symbol);
}

static void try_to_define(Translator *t, LLVMValueRef global) {
    jmp_buf on_refusal;
    t->on_refusal = &on_refusal;
    t->definition = global;
    t->instruction = NULL;
    t->scratch = arena_child(t->arena);
    t->values = (Map){0};
    // Constants outside functions are worked out in one that is thrown away.
    SsaFunction *spare = CLONE(t->scratch, SsaFunction, t->scratch);
    t->b = CLONE(t->scratch, SsaBuilder, spare, ssa_new_block(spare));
    if (!setjmp(on_refusal))
        define(t, global);
    t->on_refusal = NULL;
    arena_free(t->scratch);
}

// Symbols keep their order. A private one is translated only when something names it, since all of
// Rust's `core` may be there.
static void declare_all(Translator *t, LLVMValueRef first, LLVMValueRef (*next)(LLVMValueRef)) {
    for (LLVMValueRef global = first; global; global = next(global)) {
        if (LLVMGetLinkage(global) == LLVMAppendingLinkage && is_defined_here(global)) {
            PUSH(t->arena, t->wanted, global);
        } else if (is_defined_here(global) &&
                   global_for(t, global)->symbol->linkage != SSA_PRIVATE) {
            symbol_for(t, global);
        }
    }
}

static void drop_unwanted(SsaModule *module) {
    size_t kept = 0;
    EACH (symbol, module->symbols)
        if ((*symbol)->linkage != SSA_PRIVATE || ssa_is_defined(*symbol)) {
            (*symbol)->index = (int)kept;
            module->symbols.items[kept++] = *symbol;
        }
    module->symbols.count = kept;
}

bool translate_module(Translator *t) {
    Text assembly;
    assembly.start = LLVMGetModuleInlineAsm(t->input, &assembly.length);
    assembly.length = strspn(assembly.start, " \t\n") < assembly.length ? assembly.length : 0;
    if (assembly.length)
        report_outer_assembly(t, assembly);
    survey_packed_objects(t);
    t->describer = declare_units(t);
    declare_all(t, LLVMGetFirstGlobal(t->input), LLVMGetNextGlobal);
    declare_all(t, LLVMGetFirstFunction(t->input), LLVMGetNextFunction);
    declare_all(t, LLVMGetFirstGlobalAlias(t->input), LLVMGetNextGlobalAlias);
    declare_all(t, LLVMGetFirstGlobalIFunc(t->input), LLVMGetNextGlobalIFunc);
    for (size_t i = 0; i < t->wanted.count; i++)
        try_to_define(t, t->wanted.items[i]);
    if (t->diags->errors)
        return false;
    drop_unwanted(t->module);
    ssa_narrow(t->module, IR_MAX_BITS);
    return true;
}
