#include "codegen/call/call.h"
#include "codegen/call/stack.h"

// A private function's arguments leave this many registers to make its frame with; or more, if
// values have to make way in a register that all accesses use.
enum { SPARE_REGISTERS = 2, SPARE_WITH_PINS = 4 };

static RegList list_of(const Target *target, const RegisterList *registers) {
    RegList list = {0};
    EACH (reg, *registers)
        list.items[list.count++] = target->reg_of[(*reg)->var.index];
    return list;
}

static RegSet set_of(const RegList *list) {
    RegSet set = 0;
    for (int i = 0; i < list->count; i++)
        set |= reg_set(list->items[i]);
    return set;
}

static RegList lengthened(RegList list, RegSet allowed, int spare) {
    EACH_REGISTER (reg, allowed & ~set_of(&list))
        if (list.count + spare < __builtin_popcountll(allowed))
            list.items[list.count++] = reg;
    return list;
}

static Reg last_of(RegSet set) {
    return set ? bits_needed(set) - 1 : REG_NONE;
}

static RegSet pinned_by(const Rules *rules) {
    RegSet pinned = 0;
    EACH (rule, *rules)
        for (int i = 0; i < (*rule)->operand_count; i++)
            pinned |= (*rule)->operands[i].pin == REG_NONE ? 0 : reg_set((*rule)->operands[i].pin);
    return pinned;
}

static void choose_registers(const Target *target, Abi *abi) {
    const Convention *convention = target->convention;
    RegList preserved = list_of(target, &convention->preserved);
    abi->preserved = set_of(&preserved);
    abi->standard =
        (Passing){list_of(target, &convention->arguments), list_of(target, &convention->results)};
    abi->pinned_by_stores = pinned_by(&target->stores);
    RegSet idle = free_registers(target) & ~set_of(&abi->standard.arguments) &
                  ~set_of(&abi->standard.results);
    RegSet steady = idle & ~pinned_by(&target->values) & ~abi->pinned_by_stores &
                    ~pinned_by(&target->setters) & ~pinned_by(&target->branches) &
                    ~pinned_by(&target->printers) & ~pinned_by(&target->byte_writers);
    abi->frame_pointer = convention->frame_pointer
                             ? target->reg_of[convention->frame_pointer->var.index]
                             : last_of(steady & abi->preserved ? steady & abi->preserved : steady);
    RegSet loose = free_registers(target) & ~abi->preserved;
    loose &= abi->frame_pointer == REG_NONE ? loose : ~reg_set(abi->frame_pointer);
    abi->stub_register = last_of(loose & ~set_of(&abi->standard.arguments));
    int spare = abi->pinned_by_stores ? SPARE_WITH_PINS : SPARE_REGISTERS;
    abi->private = (Passing){lengthened(abi->standard.arguments, loose, spare),
                             lengthened(abi->standard.results, loose, spare)};
}

// Whether any call goes through a pointer.
static bool expose_addresses(const SsaFunction *function, bool *is_exposed) {
    bool calls_pointers = false;
    EACH (block, function->blocks)
        EACH (item, (*block)->values) {
            const SsaValue *value = *item;
            bool is_direct = value->kind == SSA_CALL && ssa_callee(value);
            calls_pointers |= value->kind == SSA_CALL && !is_direct;
            for (int i = is_direct; i < value->operand_count; i++)
                if (value->operands[i]->kind == SSA_ADDRESS)
                    is_exposed[value->operands[i]->symbol->index] = true;
        }
    return calls_pointers;
}

static bool find_exposed(const SsaModule *module, bool *is_exposed) {
    bool calls_pointers = false;
    EACH (item, module->symbols) {
        const SsaSymbol *symbol = *item;
        const SsaFunction *function = symbol->function;
        is_exposed[symbol->index] |= symbol->is_kept || !function ||
                                     function->signature.is_variadic ||
                                     module->goal == SSA_AS_WRITTEN;
        if (function)
            calls_pointers |= expose_addresses(function, is_exposed);
        for (size_t i = 0; symbol->data && i < symbol->data->initial.count; i++)
            if (symbol->data->initial.items[i].symbol)
                is_exposed[symbol->data->initial.items[i].symbol->index] = true;
    }
    return calls_pointers;
}

static void try_the_stack(Compiler *c, Abi *abi) {
    Selector s = selector_for(c, &(Routine){.arena = c->arena});
    abi->can_push = cheapest_use(&s, &c->target->pushes, tree_register(&s, FIRST_VIRTUAL)).rule &&
                    cheapest_use(&s, &c->target->pops, NULL).rule;
    const IrExpr *address = tree_in_frame(&s, REG_SP, (int64_t)abi->word);
    Match store = match_store(&s, address, tree_register(&s, FIRST_VIRTUAL), c->target->word_bits);
    abi->reaches_stack = store.rule && store.cost <= store.rule->cost;
    abi->prefers_stores =
        !abi->can_push || (abi->reaches_stack && store.cost < c->target->pushes.items[0]->cost);
    Match link = match_store(&s, address, tree_register(&s, REG_LINK), c->target->word_bits);
    abi->relays_link = link.cost > store.cost;
    Match load = match_value(&s, tree_word(&s, address), FIRST_VIRTUAL);
    abi->access_cost = load.rule ? MAX(1, (float)load.cost / (float)c->move.rule->cost) : 1;
}

void plan_calls(Compiler *c) {
    const Target *target = c->target;
    Abi *abi = CLONE(c->arena, Abi, .word = cells_for(target, target->word_bits));
    c->abi = abi;
    choose_registers(target, abi);
    try_the_stack(c, abi);
    abi->least_alignment = is_power_of_two(abi->word) ? abi->word : 1;
    // With 32 bits, C's `va_arg` rounds the address of a wider value up to 8 bytes.
    uint64_t for_c = abi->word == 4 ? 8 : abi->least_alignment;
    abi->alignment = MAX(target->convention->stack_alignment, for_c);
    const SsaFunction *handler = NULL;
    EACH_FUNCTION (function, c->module)
        handler = function->is_interrupt ? function : handler;
    if (handler)
        abi->interrupts = plan_interrupts(c, handler->symbol->span);
    abi->is_exposed = NEW_ARRAY(c->arena, bool, c->module->symbols.count + BUILTIN_COUNT);
    add_builtins(c, abi, find_exposed(c->module, abi->is_exposed));
}

typedef struct {
    const Compiler *compiler;
    const RegList *registers;
    int used;
    uint64_t depth;
} Placer;

static size_t count_parts(const SsaPorts *ports, size_t first) {
    size_t count = 1;
    while (first + count < ports->count && ports->items[first + count].continues)
        count++;
    return count;
}

// Once a value has gone on the stack, all later ones do.
static void place_value(Placer *p, Place *places, size_t parts) {
    const Abi *abi = p->compiler->abi;
    size_t room = (size_t)(p->registers->count - p->used);
    if (!room || (parts > room && !p->compiler->target->convention->splits_arguments)) {
        p->used = p->registers->count;
        p->depth = parts > 1 ? round_up(p->depth, MIN(2 * abi->least_alignment, abi->alignment))
                             : p->depth;
    }
    for (size_t i = 0; i < parts; i++) {
        bool has_register = p->used < p->registers->count;
        places[i] = (Place){has_register ? p->registers->items[p->used++] : REG_NONE, p->depth};
        p->depth += has_register ? 0 : abi->word;
    }
}

// With `pairs`, a wide value starts in an even register, so that it is aligned once it is stored.
static void place_values(Placer *p, const SsaPorts *ports, size_t first, size_t end, Place *places,
                         bool pairs) {
    for (size_t i = first, parts; i < end; i += parts) {
        parts = count_parts(ports, i);
        if (pairs && parts > 1 && p->compiler->abi->alignment > p->compiler->abi->word)
            p->used += (p->registers->count - p->used) & 1;
        place_value(p, places + i, parts);
    }
}

static void place_unnamed(Placer *p, const SsaPorts *ports, size_t first, Placement *placement,
                          bool may_use_registers) {
    const Abi *abi = p->compiler->abi;
    bool is_downward = grows_down(p->compiler->target);
    if (!is_downward) {
        placement->passes_unnamed_address = true;
        place_value(p, &placement->unnamed_address, 1);
        p->depth = round_up(p->depth, abi->alignment);
    }
    p->used = may_use_registers && is_downward ? p->used : p->registers->count;
    placement->first_unnamed_register = p->used;
    uint64_t start = placement->unnamed_depth = p->depth;
    place_values(p, ports, first, ports->count, placement->parameters, true);
    if (is_downward)
        return;
    placement->unnamed_depth = p->depth = round_up(p->depth, abi->alignment);
    for (size_t i = first; i < ports->count; i++) {
        uint64_t *depth = &placement->parameters[i].depth;
        *depth = p->depth - (*depth - start) - abi->word;
    }
}

// Results that have no register come first, where the callee finds them whatever it was passed.
Placement placement_of(const Compiler *c, Arena *arena, const SsaSignature *signature,
                       const SsaSymbol *symbol) {
    const Abi *abi = c->abi;
    bool is_private = symbol && !abi->is_exposed[symbol->index];
    const Passing *passing = is_private ? &abi->private : &abi->standard;
    const SsaPorts *parameters = &signature->parameters, *results = &signature->results;
    Placement placement = {NEW_ARRAY(arena, Place, parameters->count),
                           NEW_ARRAY(arena, Place, results->count)};
    Placer p = {c, &passing->results};
    place_values(&p, results, 0, results->count, placement.results, false);
    bool may_use_registers = c->target->convention->has_unnamed_in_registers && !p.depth;

    // Old C may call a plain function as if it were variadic.
    const SsaFunction *function = symbol ? symbol->function : NULL;
    bool is_variadic = signature->is_variadic && (!function || function->signature.is_variadic);
    size_t named = parameters->count - (is_variadic ? (size_t)signature->unnamed_count : 0);
    p = (Placer){c, &passing->arguments, 0, p.depth};
    place_values(&p, parameters, 0, named, placement.parameters, false);
    if (is_variadic)
        place_unnamed(&p, parameters, named, &placement, may_use_registers);
    placement.stack_cells = p.depth;
    return placement;
}
