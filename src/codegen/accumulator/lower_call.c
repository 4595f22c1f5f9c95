// Frames and calls. Arguments and results lie in the first virtual registers, the low
// word first. Unnamed arguments lie in the caller's frame, and their address follows the others.
// A return address that the machine's own call cannot keep goes before them all.
#include "codegen/accumulator/lowerer.h"

// Gives the homes of the next port, and moves `*taken` past them. A pointer needs an even start.
static Number next_port(const Lowerer *l, int *taken, int bits) {
    int count = words_for(l, bits);
    int first = (int)round_up((uint64_t)*taken, count > 1 ? (uint64_t)l->s->r->pointer_words : 1);
    *taken = first + count;
    return homes_from(l->s, HOME_ARGUMENTS + first, count);
}

void give_port(Lowerer *l, int *taken, int bits, Number value) {
    int gap = *taken;
    Number homes = next_port(l, taken, bits);
    gap = *taken - homes.count - gap;
    add_copies(l->s, homes_from(l->s, homes.words[0].homes[0] - gap, gap), new_number(l->s, gap));
    add_copies(l->s, homes, resized_number(l, value, homes.count));
}

static int pointer_bits(const Lowerer *l) {
    return l->s->r->pointer_words * l->s->r->word_bits;
}

static bool takes_return_address(const Lowerer *l) {
    return group_of_function(&l->backend->graph, l->function)->takes_return_address;
}

static int most_words(const Lowerer *l, const SsaSignature *signature, bool has_address) {
    int given = has_address ? l->s->r->pointer_words : 0, got = 0;
    EACH (port, signature->parameters)
        next_port(l, &given, port->bits);
    EACH (port, signature->results)
        next_port(l, &got, port->bits);
    if (signature->is_variadic)
        next_port(l, &given, pointer_bits(l));
    return MAX(given, got);
}

int count_argument_words(const Lowerer *l) {
    int most = MAX(most_words(l, &l->function->signature, takes_return_address(l)),
                   words_for(l, CHARACTER_BITS));
    EACH_VALUE (value, l->function) {
        const SsaValue *call = *value;
        if (call->kind != SSA_CALL)
            continue;
        bool has_address = group_of_call(&l->backend->graph, call)->takes_return_address;
        most = MAX(most, most_words(l, call->signature, has_address));
        if (calls_builtin(call, "setjmp"))
            most = MAX(most, l->s->r->pointer_words + words_for(l, l->module->address_bits));
    }
    return most;
}

// Gives where the next unnamed argument lies, as `va_arg` expects it, and moves `*end` past it.
static uint64_t next_unnamed(const Lowerer *l, uint64_t *end, int bits) {
    uint64_t unit = (uint64_t)MAX(l->module->address_bits / l->module->cell_bits, 1);
    uint64_t size = round_up(
        (uint64_t)(bits + l->module->cell_bits - 1) / (uint64_t)l->module->cell_bits, unit);
    uint64_t offset =
        round_up(*end, l->module->address_bits > 16 ? MIN(size & -size, 2 * unit) : unit);
    *end = offset + size;
    return offset;
}

static uint64_t unnamed_size(const Lowerer *l, const SsaValue *call) {
    uint64_t end = 0;
    for (int i = call->operand_count - call->signature->unnamed_count; i < call->operand_count; i++)
        next_unnamed(l, &end, call->operands[i]->bits);
    return end;
}

void plan_frame(Lowerer *l, uint64_t *slots_end) {
    const CallGroup *group = group_of_function(&l->backend->graph, l->function);
    bool is_on_stack = group->is_cyclic || group->serves_interrupt, grows = false;
    uint64_t end = is_on_stack ? 0 : *slots_end, unnamed = 0;
    EACH_VALUE (value, l->function) {
        grows |= (*value)->kind == SSA_RESERVE;
        unnamed = (*value)->kind == SSA_CALL ? MAX(unnamed, unnamed_size(l, *value)) : unnamed;
    }
    l->unnamed_offset = round_up(end, unnamed ? FRAME_ALIGNMENT(l->module) : 1);
    end = l->unnamed_offset + unnamed;
    l->slot_offsets = NEW_ARRAY(l->s->arena, uint64_t, l->function->slots.count);
    EACH (slot, l->function->slots) {
        uint64_t offset = l->slot_offsets[(*slot)->index] =
            round_up(end, MAX((*slot)->alignment, 1));
        end = offset + (*slot)->size;
        if ((*slot)->variable && !is_on_stack)
            PUSH(l->backend->compiler->arena, l->backend->compiler->static_slots,
                 (StaticVariable){(*slot)->variable, l->backend->frames, offset});
        l->frame_alignment = MAX(l->frame_alignment, (*slot)->alignment);
    }
    l->base = (Term){TERM_NUMBER, .symbol = is_on_stack ? NULL : l->backend->frames};
    l->frame_size = is_on_stack ? round_up(end, FRAME_ALIGNMENT(l->module)) : 0;
    l->moves_stack = l->frame_size || grows;
    if (is_on_stack)
        return;
    *slots_end = end;
    SsaData *frames = l->backend->frames->data;
    frames->size = MAX(frames->size, end);
    frames->alignment = MAX(frames->alignment, l->frame_alignment);
}

// Gives the new top of the stack.
static Number reserve(Lowerer *l, Number size, uint64_t alignment) {
    Number top = add_sum(l->s, JOB_SUB, stack_pointer(l->s),
                         resized_number(l, size, l->s->r->pointer_words));
    Number mask = constant_number(l->s, top.count, -alignment);
    for (int i = 0; i < top.count; i++)
        top.words[i] = add_job(l->s, JOB_AND, top.words[i], mask.words[i]);
    top = copy_number(l->s, top);
    add_copies(l->s, stack_pointer(l->s), top);
    return top;
}

static void prepare_machine(Lowerer *l) {
    const Repertoire *r = l->s->r;
    uint64_t stack_end = l->backend->compiler->target->convention->virtuals.stack_end;
    add_copies(l->s, stack_pointer(l->s), constant_number(l->s, r->pointer_words, stack_end));
    EACH (thunk, l->s->skills->thunks)
        for (size_t i = 0; i < thunk->words.count; i++) {
            Address place = {number_term((int64_t)(thunk->address + i * (uint64_t)r->word_cells))};
            add_store(l->s, &place, (SsaAccess){r->word_bits}, false,
                      constant_number(l->s, 1, thunk->words.items[i]));
        }
}

void lower_entry(Lowerer *l) {
    const SsaSignature *signature = &l->function->signature;
    Number *parameters = NEW_ARRAY(l->s->arena, Number, signature->parameters.count);
    int taken = 0;
    if (takes_return_address(l))
        l->return_address = copy_number(l->s, next_port(l, &taken, pointer_bits(l)));
    for (size_t i = 0; i < signature->parameters.count; i++)
        parameters[i] =
            copy_number(l->s, next_port(l, &taken, signature->parameters.items[i].bits));
    if (signature->is_variadic)
        l->unnamed = copy_number(l->s, next_port(l, &taken, pointer_bits(l)));
    EACH (value, l->function->blocks.items[0]->values)
        if ((*value)->kind == SSA_PARAMETER)
            define_number(l, *value, parameters[(*value)->index], false);
    if (l->function->symbol == l->module->entry)
        prepare_machine(l);
    if (l->moves_stack)
        l->old_stack = copy_number(l->s, stack_pointer(l->s));
    if (l->frame_size)
        l->frame = reserve(l, constant_number(l->s, l->old_stack.count, l->frame_size),
                           MAX(l->frame_alignment, FRAME_ALIGNMENT(l->module)));
}

void lower_return(Lowerer *l, const SsaValue *exit) {
    if (l->moves_stack)
        add_copies(l->s, stack_pointer(l->s), l->old_stack);
    Op op = {JOB_RETURN, .is_jump = takes_return_address(l)};
    if (op.is_jump)
        op.x = prepare_jump(l->backend, l->s, l->return_address, true);
    for (int i = 0; i < exit->operand_count; i++)
        give_port(l, &op.reads_words, exit->operands[i]->bits, clean_number(l, exit->operands[i]));
    add_op(l->s, op);
}

void lower_stack_value(Lowerer *l, const SsaValue *value) {
    if (value->kind == SSA_SET_STACK)
        add_copies(l->s, stack_pointer(l->s),
                   resized_number(l, clean_number(l, value->operands[0]), l->s->r->pointer_words));
    else if (value->kind == SSA_RESERVE)
        define_number(l, value,
                      reserve(l, clean_number(l, value->operands[0]), FRAME_ALIGNMENT(l->module)),
                      true);
    else
        define_number(
            l, value,
            value->kind == SSA_UNNAMED ? l->unnamed : copy_number(l->s, stack_pointer(l->s)), true);
}

// Gives the address of the first.
static Number store_unnamed(Lowerer *l, const SsaValue *call) {
    uint64_t end = 0;
    for (int i = call->operand_count - call->signature->unnamed_count; i < call->operand_count;
         i++) {
        const SsaValue *argument = call->operands[i];
        uint64_t offset = next_unnamed(l, &end, argument->bits);
        Address place = address_in_frame(l, l->unnamed_offset + offset);
        store_number(l, &place, (SsaAccess){(int)(end - offset) * l->module->cell_bits},
                     clean_number(l, argument));
    }
    Address first = address_in_frame(l, l->unnamed_offset);
    return address_number(l, &first);
}

static Number pointer_operand(Lowerer *l, const SsaValue *call, int index) {
    return resized_number(l, clean_number(l, call->operands[index]), l->s->r->pointer_words);
}

// A pointer is followed by a routine that does nothing but jump there.
static Term prepare_callee(Lowerer *l, const SsaValue *call) {
    return ssa_callee(call) ? (Term){TERM_NUMBER, .symbol = ssa_callee(call)}
                            : prepare_jump(l->backend, l->s, pointer_operand(l, call, 0), false);
}

static bool lower_builtin(Lowerer *l, SsaValue *const *item) {
    const SsaValue *call = *item;
    int int_words = words_for(l, l->module->address_bits);
    const Form *form = form_called(l->s->r->convention, ssa_callee(call));
    if (form) {
        add_op(l->s, (Op){JOB_CALL, .form = form});
        return true;
    }
    if (calls_builtin(call, "longjmp") && call->operand_count == 3) {
        lower_longjmp(l, pointer_operand(l, call, 1),
                      resized_number(l, clean_number(l, call->operands[2]), int_words));
        return true;
    }
    if (!calls_builtin(call, "setjmp") || call->operand_count != 2)
        return false;
    Number result = lower_setjmp(l, pointer_operand(l, call, 1), int_words);
    if (item[1]->kind == SSA_RESULT)
        define_number(l, item[1], resized_number(l, result, words_for(l, item[1]->bits)), false);
    return true;
}

void lower_call(Lowerer *l, SsaValue *const *item) {
    const SsaValue *call = *item;
    if (lower_builtin(l, item))
        return;
    const SsaSignature *signature = call->signature;
    const CallGroup *callee = group_of_call(&l->backend->graph, call);
    Op op = {JOB_CALL, .x = prepare_callee(l, call),
             .reenters =
                 callee->takes_all || callee == group_of_function(&l->backend->graph, l->function)};
    op.floor = op.reenters ? 0 : callee->homes_end;
    Number unnamed = signature->is_variadic ? store_unnamed(l, call) : (Number){0};
    if (callee->takes_return_address) {
        op.is_jump = true;
        op.back = new_return_label(l->s);
        give_port(l, &op.reads_words, pointer_bits(l), label_number(l->s, op.back));
    }
    for (int i = 1; i < call->operand_count - signature->unnamed_count; i++)
        give_port(l, &op.reads_words, call->operands[i]->bits, clean_number(l, call->operands[i]));
    if (signature->is_variadic)
        give_port(l, &op.reads_words, pointer_bits(l), unnamed);
    Number *results = NEW_ARRAY(l->s->arena, Number, signature->results.count);
    for (size_t i = 0; i < signature->results.count; i++)
        results[i] = next_port(l, &op.writes_words, signature->results.items[i].bits);
    add_op(l->s, op);
    while ((*++item)->kind == SSA_RESULT)
        define_number(l, *item, copy_number(l->s, results[(*item)->index]), false);
}
