// Entries, calls and returns: moves values to and from the places that the ABI gives them.
#include "codegen/call/call.h"

#include "codegen/call/stack.h"
#include "codegen/select/address.h"

static Placement own_placement(Selector *s) {
    const SsaFunction *function = s->routine->function;
    return placement_of(s->compiler, s->arena, &function->signature, function->symbol);
}

static Home incoming_home(uint64_t depth) {
    return -1 - (Home)depth;
}

static void receive(Selector *s, Place place, Reg to) {
    if (to == REG_NONE)
        return;
    if (place.reg != REG_NONE)
        add_step(s, copy_step(to, place.reg, s->span));
    else
        add_step(s, (Step){STEP_RELOAD, .writes = 1, .operands = {to, incoming_home(place.depth)}});
}

// Stores the argument registers that are left just short of the arguments on the stack. The
// address of the unnamed arguments is left in the routine's `unnamed`.
static void receive_unnamed(Selector *s, const Placement *placement) {
    const Abi *abi = s->compiler->abi;
    const RegList *registers = &abi->standard.arguments;
    Reg address = s->routine->unnamed = new_register(s);
    if (!grows_down(s->target)) {
        receive(s, placement->unnamed_address, address);
        return;
    }
    int first = placement->first_unnamed_register;
    s->routine->frame.unnamed = (uint64_t)(registers->count - first) * abi->word;
    int64_t depth = (int64_t)placement->unnamed_depth - (int64_t)s->routine->frame.unnamed;
    add_step(s, (Step){STEP_INCOMING, .writes = 1, .operands = {address, depth}});
    for (int i = first; i < registers->count; i++)
        s->occupied |= reg_set(registers->items[i]);
    for (int i = first; i < registers->count; i++)
        store_word(s, tree_plus(s, tree_register(s, address), (i - first) * (int64_t)abi->word),
                   tree_register(s, registers->items[i]));
    s->occupied = 0;
}

void select_entry(Selector *s, const Reg parameters[]) {
    const SsaFunction *function = s->routine->function;
    Placement placement = own_placement(s);
    s->span = function->symbol->span;
    for (size_t i = 0; i < function->signature.parameters.count; i++)
        receive(s, placement.parameters[i], parameters[i]);
    if (function->signature.is_variadic)
        receive_unnamed(s, &placement);
}

// Gives the set of the registers, which are then `occupied`. All is worked out before any of them
// is filled, since the work may need them.
static RegSet fill_registers(Selector *s, const Place *places, const IrExpr *const *trees,
                             size_t count) {
    const IrExpr **ready = NEW_ARRAY(s->arena, const IrExpr *, count);
    for (size_t i = 0; i < count; i++)
        ready[i] = places[i].reg == REG_NONE ? NULL : select_once(s, trees[i]);
    // Constants come last, when the registers that they take have been read.
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < count; i++)
            if (ready[i] && (ready[i]->op == IR_CONST) == pass) {
                select_into(s, ready[i], places[i].reg);
                s->occupied |= reg_set(places[i].reg);
            }
    return s->occupied;
}

static void store_argument(Selector *s, Place place, const IrExpr *tree) {
    if (place.reg == REG_NONE)
        store_word(s, tree_in_frame(s, REG_SP, (int64_t)place.depth), tree);
}

static RegSet pass_arguments(Selector *s, const SsaValue *call, const Placement *placement,
                             const IrExpr *const operands[], bool by_stub) {
    const Abi *abi = s->compiler->abi;
    size_t count = (size_t)call->operand_count - 1;
    Place *places = NEW_ARRAY(s->arena, Place, count + 2);
    const IrExpr **trees = NEW_ARRAY(s->arena, const IrExpr *, count + 2);
    for (size_t i = 0; i < count; i++) {
        places[i] = placement->parameters[i];
        trees[i] = operands[i + 1];
    }
    if (placement->passes_unnamed_address) {
        places[count] = placement->unnamed_address;
        trees[count++] = tree_in_frame(s, REG_SP, (int64_t)(placement->unnamed_depth - abi->word));
    }
    if (by_stub) {
        places[count] = (Place){abi->stub_register};
        trees[count++] = operands[0];
    }
    for (size_t i = 0; i < count; i++)
        store_argument(s, places[i], trees[i]);
    return fill_registers(s, places, trees, count);
}

static Call *describe_call(Selector *s, SsaSymbol *symbol, const Placement *placement) {
    Compiler *c = s->compiler;
    Call *call = CLONE(c->arena, Call, symbol, .uses_stack = placement->stack_cells);
    if (symbol && !s->target->calls.count && !s->target->indirect_calls.count)
        report_lack(c, s->span,
                    s->target->convention->link
                        ? "jumps to a label and leaves the return address in the link register"
                        : "pushes the return address and jumps to a label (if its calls use a "
                          "register, name that in the convention: `link register NAME`)");
    if (!symbol || !symbol->function)
        return call;
    call->callee = routine_for(c, symbol->function);
    call->is_known = !(symbol->linkage == SSA_WEAK && symbol->is_kept);
    PUSH(c->arena, s->routine->callees, call->callee);
    return call;
}

static void call_by_rule(Selector *s, const IrExpr *address, Call *call) {
    Match match = cheapest_use(s, &s->target->indirect_calls, address);
    if (!match.rule) {
        report_lack(s->compiler, s->span, "calls or jumps to the address in a register");
        return;
    }
    Step *step = select_match(s, &match, match.rule->result < 0 ? REG_NONE : REG_LINK);
    // What follows the instruction would only put pinned registers back.
    while (step->rule != match.rule)
        step = &s->block->steps.items[--s->block->steps.count - 1];
    step->kind = STEP_CALL;
    step->call = call;
}

void select_bare_form(Selector *s, const Form *form) {
    add_step(s, (Step){STEP_RULE, .rule = CLONE(s->compiler->arena, Rule, form, .result = -1,
                                                .destination_operand = -1)});
}

void select_call(Selector *s, const SsaValue *call, const IrExpr *const operands[],
                 const Reg results[]) {
    SsaSymbol *named = ssa_callee(call);
    const Form *form = form_called(s->target->convention, named);
    if (form) {
        select_bare_form(s, form);
        return;
    }
    SsaSymbol *symbol = named ? named : s->compiler->abi->builtins[BUILTIN_STUB];
    Placement placement = placement_of(s->compiler, s->arena, call->signature, named);
    Call *described = describe_call(s, symbol, &placement);
    const IrExpr *address = symbol ? NULL : tree_register(s, select_register(s, operands[0]));
    if (named && !s->target->calls.count && s->target->indirect_calls.count)
        address = tree_register(s, select_register(s, tree_address(s, named, 0)));
    Reg base = s->routine->frame.base;
    if (base != REG_SP && !(s->compiler->abi->preserved & reg_set(base)))
        store_word(s, tree_shelter(s), tree_register(s, base));
    described->arguments = pass_arguments(s, call, &placement, operands, symbol != named);
    if (!address)
        add_step(s, (Step){STEP_CALL, .call = described});
    else
        call_by_rule(s, address, described);
    s->occupied = 0;
    size_t count = call->signature->results.count;
    for (size_t i = 0; i < count; i++)
        if (results[i] != REG_NONE && placement.results[i].reg != REG_NONE) {
            described->results |= reg_set(placement.results[i].reg);
            receive(s, placement.results[i], results[i]);
        }
    for (size_t i = 0; i < count; i++)
        if (results[i] != REG_NONE && placement.results[i].reg == REG_NONE)
            select_into(s,
                        tree_word(s, tree_in_frame(s, REG_SP, (int64_t)placement.results[i].depth)),
                        results[i]);
}

// A parameter may live where it came, but results lie elsewhere, and do not overwrite it.
void select_return(Selector *s, const IrExpr *const results[]) {
    size_t count = s->routine->function->signature.results.count;
    const Place *places = own_placement(s).results;
    s->block->span = s->span;
    if (try_tail_call(s, places, results))
        return;
    for (size_t i = 0; i < count; i++)
        if (places[i].reg == REG_NONE) {
            Reg reg = select_register(s, results[i]);
            add_step(s, (Step){STEP_SPILL, .reads = 1,
                               .operands = {reg, incoming_home(places[i].depth)}});
        }
    RegSet filled = fill_registers(s, places, results, count);
    s->occupied = 0;
    add_step(s, (Step){STEP_RETURN, .operands = {(int64_t)filled}});
}
