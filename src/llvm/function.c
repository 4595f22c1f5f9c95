// A function's blocks, the edges between them, and its phis.
#include "llvm/translator.h"

enum { RARITY = 1000 }; // `__builtin_expect` gives odds of 2000 to 1

typedef struct {
    LLVMBasicBlockRef input;
    SsaBlock *block;
    SsaBlock *last_source; // of an edge to it,
    int exit;              // and the edge's number there
    int arrival;           // among the predecessors of the block whose phis are being filled
    bool is_unexpected;
} Block;

typedef struct {
    Translator *t;
    Map by_input;
    VEC(Block *) blocks; // as they are met, so each comes after its dominators
} Flow;

LLVMAttributeRef attribute_of(LLVMValueRef holder, LLVMAttributeIndex index, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    if (LLVMIsAFunction(holder))
        return LLVMGetEnumAttributeAtIndex(holder, index, kind);
    LLVMAttributeRef own = LLVMGetCallSiteEnumAttribute(holder, index, kind);
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(holder));
    return own || !callee || LLVMGlobalGetValueType(callee) != LLVMGetCalledFunctionType(holder)
               ? own
               : LLVMGetEnumAttributeAtIndex(callee, index, kind);
}

static Block *block_for(Flow *f, LLVMBasicBlockRef input) {
    Block *block = map_get_pointer(&f->by_input, input);
    if (block)
        return block;
    block = CLONE(f->t->scratch, Block, input, ssa_new_block(f->t->b->function));
    map_put_pointer(f->t->scratch, &f->by_input, input, block);
    PUSH(f->t->scratch, f->blocks, block);
    return block;
}

// Gives the edge's number. A block has one edge to another, however often it names it.
static int add_edge(Flow *f, LLVMValueRef exit, unsigned successor) {
    SsaBuilder *b = f->t->b;
    Block *to = block_for(f, LLVMGetSuccessor(exit, successor));
    if (to->last_source != b->block) {
        to->last_source = b->block;
        to->exit = (int)b->block->successors.count;
        PUSH(b->function->arena, b->block->successors, to->block);
        PUSH(b->function->arena, to->block->predecessors, b->block);
    }
    return to->exit;
}

static void note_odds(Flow *f, LLVMValueRef branch) {
    LLVMContextRef context = LLVMGetModuleContext(f->t->input);
    LLVMValueRef node = LLVMGetMetadata(branch, LLVMGetMDKindIDInContext(context, "prof", 4));
    LLVMValueRef parts[4];
    unsigned count = node ? LLVMGetMDNodeNumOperands(node) : 0;
    if (count < 3 || count > COUNT(parts))
        return;
    LLVMGetMDNodeOperands(node, parts);
    const LLVMValueRef *weights = parts + count - 2;
    for (unsigned i = 0; i < 2 && LLVMIsAConstantInt(weights[0]) && LLVMIsAConstantInt(weights[1]);
         i++)
        if (constant_bits(f->t, weights[i], 0) * RARITY < constant_bits(f->t, weights[!i], 0))
            block_for(f, LLVMGetSuccessor(branch, i))->is_unexpected = true;
}

static void translate_branch(Flow *f, LLVMValueRef branch) {
    Translator *t = f->t;
    add_edge(f, branch, 0);
    if (LLVMGetNumSuccessors(branch) == 1 || !add_edge(f, branch, 1)) {
        ssa_add(t->b, SSA_JUMP, 0, NULL, NULL);
        return;
    }
    ssa_add(t->b, SSA_BRANCH, 0, leaves_of(t, LLVMGetCondition(branch)).items[0], NULL);
    note_odds(f, branch);
}

// A computed `goto` is a switch on the numbers of labels. One on a value that is too wide becomes
// one on the number of its case.
static void translate_switch(Flow *f, LLVMValueRef exit) {
    Translator *t = f->t;
    SsaValue *value = operand(t, exit, 0);
    SsaValue *chosen = value->bits > IR_MAX_BITS ? number(t, 32, 0) : value;
    SsaCases *cases = NEW(t->arena, SsaCases);
    add_edge(f, exit, 0);
    for (unsigned i = 1; i < LLVMGetNumSuccessors(exit); i++) {
        SsaCase item = {i, add_edge(f, exit, i)};
        if (LLVMIsAIndirectBrInst(exit)) {
            if (item.successor <= (int)cases->count) // named before
                continue;
            item.value = label_number(t, LLVMGetSuccessor(exit, i));
        } else if (value->bits > IR_MAX_BITS) {
            SsaValue *own = leaves_of(t, LLVMGetSwitchCaseValue(exit, i)).items[0];
            chosen = ssa_select(t->b, apply(t, IR_EQ, value, own), number(t, 32, i), chosen);
        } else {
            item.value = constant_bits(t, LLVMGetSwitchCaseValue(exit, i), 0);
        }
        if (item.successor)
            PUSH(t->arena, *cases, item);
    }
    if (!cases->count) {
        ssa_add(t->b, SSA_JUMP, 0, NULL, NULL);
        return;
    }
    ssa_sort_cases(cases);
    ssa_add(t->b, SSA_SWITCH, 0, chosen, NULL)->cases = cases;
}

static bool is_halted(const SsaBlock *block) {
    return block->values.count && ssa_exit(block)->kind == SSA_HALT;
}

static SsaValues new_phis(Translator *t, LLVMValueRef phi) {
    SsaValues phis = {0};
    EACH (leaf, shape_of(t, LLVMTypeOf(phi))->leaves)
        PUSH(t->scratch, phis, ssa_add(t->b, SSA_PHI, leaf->bits, NULL, NULL));
    return phis;
}

static void translate_instruction(Flow *f, LLVMValueRef instruction) {
    Translator *t = f->t;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMRet)
        translate_return(t, instruction);
    else if (opcode == LLVMBr)
        translate_branch(f, instruction);
    else if (opcode == LLVMUnreachable ||
             (opcode == LLVMIndirectBr && !LLVMGetNumSuccessors(instruction)))
        ssa_add(t->b, SSA_UNREACHABLE, 0, NULL, NULL);
    else if (opcode == LLVMSwitch || opcode == LLVMIndirectBr)
        translate_switch(f, instruction);
    else if (opcode == LLVMPHI)
        set_leaves(t, instruction, new_phis(t, instruction));
    else
        set_leaves(t, instruction, translate_operation(t, instruction, opcode));
}

static void translate_block(Flow *f, const Block *block) {
    Translator *t = f->t;
    t->b->block = block->block;
    for (t->instruction = LLVMGetFirstInstruction(block->input);
         t->instruction && !is_halted(block->block);
         t->instruction = LLVMGetNextInstruction(t->instruction)) {
        t->b->span = span_of(t, t->instruction);
        translate_instruction(f, t->instruction);
    }
}

// A constant may take operations, which go before the exit.
static SsaValues leaves_at_exit(Translator *t, SsaBlock *block, LLVMValueRef value) {
    SsaValue *exit = ssa_reopen_block(t->b, block);
    SsaValues leaves = leaves_of(t, value);
    ssa_append(t->b, exit);
    return leaves;
}

static void fill_phi(Flow *f, const Block *block, LLVMValueRef input) {
    Translator *t = f->t;
    SsaValues phis = leaves_of(t, t->instruction = input);
    EACH (phi, phis) {
        (*phi)->operand_count = (int)block->block->predecessors.count;
        (*phi)->operands = NEW_ARRAY(t->arena, SsaValue *, (*phi)->operand_count);
    }
    for (unsigned i = 0; i < LLVMCountIncoming(input); i++) {
        const Block *from = map_get_pointer(&f->by_input, LLVMGetIncomingBlock(input, i));
        if (!from || is_halted(from->block))
            continue;
        SsaValues arriving = leaves_at_exit(t, from->block, LLVMGetIncomingValue(input, i));
        for (size_t j = 0; j < phis.count; j++)
            phis.items[j]->operands[from->arrival] = arriving.items[j];
    }
}

static void finish_block(Flow *f, const Block *block) {
    const SsaBlocks *sources = &block->block->predecessors;
    bool follows_rare = sources->count;
    for (size_t i = 0; i < sources->count; i++) {
        f->blocks.items[sources->items[i]->index]->arrival = (int)i;
        follows_rare &= sources->items[i]->is_rare;
    }
    block->block->is_rare |= follows_rare || (block->is_unexpected && sources->count == 1);
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block->input); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        fill_phi(f, block, phi);
}

static void take_attributes(LLVMValueRef input, SsaFunction *function) {
    static const char interrupt[] = "interrupt";
    const LLVMAttributeIndex whole = LLVMAttributeFunctionIndex;
    function->inlining = attribute_of(input, whole, "noinline")       ? SSA_NEVER_INLINE
                         : attribute_of(input, whole, "alwaysinline") ? SSA_ALWAYS_INLINE
                                                                      : SSA_MAY_INLINE;
    function->is_interrupt =
        LLVMGetFunctionCallConv(input) == LLVMMSP430INTRCallConv ||
        LLVMGetStringAttributeAtIndex(input, whole, interrupt, strlen(interrupt));
    function->alignment = LLVMGetAlignment(input);
    function->symbol->is_kept |= function->is_interrupt;
}

void translate_function(Translator *t, LLVMValueRef input, SsaSymbol *symbol) {
    SsaFunction *function = ssa_define_function(t->module, symbol);
    Flow f = {t};
    take_attributes(input, function);
    *t->b = (SsaBuilder){function, .span = symbol->span};
    t->b->block = block_for(&f, LLVMGetEntryBasicBlock(input))->block;
    translate_parameters(t, input);
    share_slots(t, input);
    for (size_t i = 0; i < f.blocks.count; i++)
        translate_block(&f, f.blocks.items[i]);
    EACH (block, f.blocks)
        finish_block(&f, *block);
    ssa_tidy(function);
}
