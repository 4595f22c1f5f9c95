// The units, functions, scopes and variables of the debug data.
#include <stdlib.h>

#include "llvm/metadata.h"

typedef struct Scope Scope;
struct Scope {
    DebugScope *own;
    DebugFunction *function;
    Scope *outer; // NULL for a function's
    int depth;
};

typedef struct {
    Node node;
    long order; // parameters come first
    DebugVariable *variable;
} Local;

typedef struct {
    Describer *d;
    VEC(Local) locals;
    Map has_variables; // by the node of a scope
} Body;

static bool is_block(Node node) {
    return node_is(node, LLVMDILexicalBlockMetadataKind) ||
           node_is(node, LLVMDILexicalBlockFileMetadataKind);
}

static bool is_public(const Describer *d, Node node) {
    const char *text = node_text(d, node);
    return !strstr(text, " isLocal: true") && !strstr(text, "DISPFlagLocalToUnit");
}

static DebugVariable *new_variable(Describer *d, Node node) {
    LLVMMetadataRef metadata = LLVMValueAsMetadata(node);
    DebugVariable *variable = CLONE(
        d->t->arena, DebugVariable, node_string(d, node, VARIABLE_NAME),
        type_for(d, node_operand(d, node, VARIABLE_TYPE)),
        span_in_file(d->t, LLVMDIVariableGetFile(metadata), LLVMDIVariableGetLine(metadata), 0));
    map_put_pointer(d->t->arena, &d->made, node, variable);
    return variable;
}

// NULL if its unit declares nothing.
static Scope *function_scope(Describer *d, Node node) {
    Arena *arena = d->t->arena;
    Scope *scope = map_get_pointer(&d->made, node);
    DebugUnit *unit =
        scope ? NULL : map_get_pointer(&d->made, node_operand(d, node, FUNCTION_UNIT));
    if (!unit)
        return scope;
    LLVMMetadataRef metadata = LLVMValueAsMetadata(node);
    const DebugType *type = type_for(d, node_operand(d, node, FUNCTION_TYPE));
    DebugFunction *function = CLONE(
        arena, DebugFunction, node_string(d, node, SCOPE_NAME), type ? type->inner : NULL,
        span_in_file(d->t, LLVMDIScopeGetFile(metadata), LLVMDISubprogramGetLine(metadata), 0),
        is_public(d, node), .unit = unit);
    PUSH(arena, unit->functions, function);
    scope = CLONE(arena, Scope, &function->scope, function);
    map_put_pointer(arena, &d->made, node, scope);
    return scope;
}

// A block with no variables of its own is part of the one around it.
static Scope *scope_for(Body *body, Node node) {
    Describer *d = body->d;
    if (!is_block(node))
        return node_is(node, LLVMDISubprogramMetadataKind) ? function_scope(d, node) : NULL;
    Scope *scope = map_get_pointer(&d->made, node);
    if (scope || !(scope = scope_for(body, node_operand(d, node, SCOPE_PARENT))))
        return scope;
    if (map_get_pointer(&body->has_variables, node) && scope->depth < MAX_DEBUG_SCOPE_DEPTH) {
        PUSH(d->t->arena, scope->own->scopes, NEW(d->t->arena, DebugScope));
        scope = CLONE(d->t->arena, Scope, LAST(scope->own->scopes), scope->function, scope,
                      scope->depth + 1);
    }
    map_put_pointer(d->t->arena, &d->made, node, scope);
    return scope;
}

// ---- Variables with addresses

static void declare_static(Describer *d, DebugUnit *unit, Node node) {
    if (map_get_pointer(&d->made, node) ||
        !*node_string(d, node, VARIABLE_NAME)) // a literal has no name
        return;
    DebugVariable *variable = new_variable(d, node);
    Scope *scope = scope_for(&(Body){d}, node_operand(d, node, VARIABLE_SCOPE));
    variable->is_public = is_public(d, node);
    if (scope)
        PUSH(d->t->arena, scope->own->variables, variable);
    else
        PUSH(d->t->arena, unit->variables, variable);
}

static Node variable_of(const Describer *d, LLVMMetadataRef expression) {
    return node_of(d, LLVMDIGlobalVariableExpressionGetVariable(expression));
}

static void declare_unit(Describer *d, Node node) {
    if (!strstr(node_text(d, node), " emissionKind: FullDebug"))
        return;
    const char *path = node_string(d, node_operand(d, node, SCOPE_FILE), FILE_NAME);
    const char *own_part = strstr(path, "/@/"); // rustc adds the name of its unit of work
    DebugUnit *unit = CLONE(d->t->arena, DebugUnit,
                            own_part ? text_copy(d->t->arena, text_between(path, own_part)) : path,
                            strstr(node_text(d, node), "DW_LANG_Rust") ? DEBUG_RUST : DEBUG_C);
    PUSH(d->t->arena, d->t->module->debug_units, unit);
    map_put_pointer(d->t->arena, &d->made, node, unit);
    Nodes globals = node_operands(d, node_operand(d, node, UNIT_VARIABLES));
    EACH (global, globals)
        declare_static(d, unit, variable_of(d, LLVMValueAsMetadata(*global)));
}

Describer *declare_units(Translator *t) {
    static const char list[] = "llvm.dbg.cu";
    Describer *d = CLONE(t->arena, Describer, t);
    size_t count = LLVMGetNamedMetadataNumOperands(t->input, list);
    Node *units = NEW_ARRAY(t->arena, Node, count);
    LLVMGetNamedMetadataOperands(t->input, list, units);
    for (size_t i = 0; i < count; i++)
        declare_unit(d, units[i]);
    return t->module->debug_units.count ? d : NULL;
}

static bool is_expression(const Describer *d, LLVMMetadataRef expression, const char *text) {
    return strstr(node_text(d, node_of(d, expression)), text);
}

// What LLVM has split or shrunk has an expression for its value.
void describe_data(Describer *d, LLVMValueRef global, SsaSymbol *symbol) {
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind &&
            is_expression(d, LLVMDIGlobalVariableExpressionGetExpression(node), "!DIExpression()"))
            symbol->variable = map_get_pointer(&d->made, variable_of(d, node));
    }
    LLVMDisposeValueMetadataEntries(entries);
}

// ---- Functions

// NULL for one that the source does not name.
static DebugVariable *local_for(Body *body, Node node) {
    Describer *d = body->d;
    DebugVariable *variable = map_get_pointer(&d->made, node);
    if (variable || !node_is(node, LLVMDILocalVariableMetadataKind) ||
        !*node_string(d, node, VARIABLE_NAME) || strstr(node_text(d, node), "DIFlagArtificial"))
        return variable;
    long number = strtol(node_field(d, node, " arg: "), NULL, 10);
    variable = new_variable(d, node);
    variable->is_parameter = number;
    PUSH(d->t->scratch, body->locals,
         (Local){node, number ? number - INT32_MAX : (long)body->locals.count, variable});
    map_put_pointer(d->t->scratch, &body->has_variables, node_operand(d, node, VARIABLE_SCOPE),
                    node);
    return variable;
}

// Only a declaration says where a variable is for all of its life.
static void take_record(Body *body, LLVMDbgRecordRef record) {
    Describer *d = body->d;
    if (LLVMDbgRecordGetKind(record) == LLVMDbgRecordLabel ||
        LLVMDILocationGetInlinedAt(LLVMDbgRecordGetDebugLoc(record)))
        return;
    DebugVariable *variable = local_for(body, node_of(d, LLVMDbgVariableRecordGetVariable(record)));
    if (!variable || LLVMDbgRecordGetKind(record) != LLVMDbgRecordDeclare)
        return;
    const SsaValues *leaves =
        map_get_pointer(&d->t->values, LLVMDbgVariableRecordGetValue(record, 0));
    const SsaValue *address = leaves && leaves->count == 1 ? leaves->items[0] : NULL;
    LLVMMetadataRef expression = LLVMDbgVariableRecordGetExpression(record);
    bool is_indirect = is_expression(d, expression, "!DIExpression(DW_OP_deref)");
    if (address && address->kind == SSA_SLOT && !address->offset &&
        (is_indirect || is_expression(d, expression, "!DIExpression()"))) {
        variable->is_indirect = is_indirect;
        address->slot->variable = variable;
    }
}

static void take_records(Body *body, LLVMValueRef instruction) {
    for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instruction); record;
         record = LLVMGetNextDbgRecord(record))
        take_record(body, record);
}

// LLVM does not say where a block ends, so it reaches as far as its instructions do.
static void stretch_scopes(Body *body, LLVMValueRef instruction) {
    Translator *t = body->d->t;
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    Span span =
        location && !LLVMDILocationGetInlinedAt(location) ? span_of(t, instruction) : (Span){0};
    Scope *scope =
        span.offset ? scope_for(body, node_of(body->d, LLVMDILocationGetScope(location))) : NULL;
    if (!scope || span.offset < scope->function->span.offset ||
        sources_find(t->diags->sources, span) !=
            sources_find(t->diags->sources, scope->function->span))
        return;
    for (; scope->outer; scope = scope->outer) {
        Span *whole = &scope->own->span;
        uint32_t end = MAX(whole->offset + whole->length, span.offset + 1);
        whole->offset = whole->offset ? MIN(whole->offset, span.offset) : span.offset;
        whole->length = end - whole->offset;
    }
}

static void visit_instructions(Body *body, LLVMValueRef input,
                               void (*visit)(Body *, LLVMValueRef)) {
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(input); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            visit(body, at);
}

static int by_order(const void *left, const void *right) {
    long a = ((const Local *)left)->order, b = ((const Local *)right)->order;
    return (a > b) - (a < b);
}

void describe_function(Describer *d, LLVMValueRef input, SsaFunction *function) {
    Node node = node_of(d, LLVMGetSubprogram(input));
    Body body = {d};
    const Scope *own = scope_for(&body, node);
    if (!own)
        return;
    function->declaration = own->function;
    Nodes retained = node_operands(d, node_operand(d, node, FUNCTION_VARIABLES));
    EACH (item, retained)
        local_for(&body, *item);
    visit_instructions(&body, input, take_records);
    if (body.locals.count)
        qsort(body.locals.items, body.locals.count, sizeof(Local), by_order);
    EACH (local, body.locals) {
        const Scope *scope = scope_for(&body, node_operand(d, local->node, VARIABLE_SCOPE));
        if (scope)
            PUSH(d->t->arena, scope->own->variables, local->variable);
    }
    visit_instructions(&body, input, stretch_scopes);
}
