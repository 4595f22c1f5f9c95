// A `jmp_buf` holds a label, the pointer of the stack in software, and the homes that are live
// there. Control reaches the label with the buffer's address in the first virtual registers, and
// the result of `setjmp` behind that.
#include "codegen/accumulator/lowerer.h"

enum { LABEL, STACK, FIRST_HOME, END = 39 }; // in pointers; see runtime/include/machine/setjmp.h

static void transfer(Scribe *s, Number buffer, int place, Number value, bool saves) {
    Address address = {number_term(place * s->r->word_cells), buffer};
    (saves ? add_store : add_load_to)(
        s, &address, (SsaAccess){value.count * s->r->word_bits, .is_volatile = true}, false, value);
}

// Gives the words that they take.
static int hand_over(Scribe *s, Number buffer, Number result) {
    add_copies(s, homes_from(s, HOME_ARGUMENTS, buffer.count), buffer);
    add_copies(s, homes_from(s, HOME_ARGUMENTS + buffer.count, result.count), result);
    return buffer.count + result.count;
}

Number lower_setjmp(Lowerer *l, Number buffer, int words) {
    Scribe *s = l->s;
    Op op = {JOB_CALL, .is_jump = true, .back = new_return_label(s), .is_setjmp = true};
    transfer(s, buffer, LABEL, label_number(s, op.back), true);
    transfer(s, buffer, STACK * buffer.count, stack_pointer(s), true);
    op.reads_words = op.writes_words = hand_over(s, buffer, constant_number(s, words, 0));
    add_op(s, op);
    return copy_number(s, homes_from(s, HOME_ARGUMENTS + buffer.count, words));
}

void lower_longjmp(Lowerer *l, Number buffer, Number value) {
    Scribe *s = l->s;
    Number label = new_homes(s, buffer.count), stack = new_homes(s, buffer.count),
           result = copy_number(s, value);
    OpBlock *zero = new_op_block(s), *rest = new_op_block(s);
    add_comparison(s, IR_EQ, value, constant_number(s, value.count, 0), zero, rest);
    start_op_block(s, zero);
    add_copies(s, result, constant_number(s, value.count, 1));
    end_op_block(s, rest, NULL);
    start_op_block(s, rest);
    transfer(s, buffer, LABEL, label, false);
    transfer(s, buffer, STACK * buffer.count, stack, false);
    add_copies(s, stack_pointer(s), stack);
    Op op = {JOB_RETURN, .x = prepare_jump(l->backend, s, label, true), .is_jump = true};
    op.reads_words = hand_over(s, buffer, result);
    add_op(s, op);
    start_op_block(s, new_op_block(s)); // for what follows, which is never reached
}

static void transfer_homes(Scribe *s, const Homes *homes, bool saves) {
    Number buffer = copy_number(s, homes_from(s, HOME_ARGUMENTS, s->r->pointer_words));
    for (int i = 0; i < (int)homes->count; i++)
        transfer(s, buffer, FIRST_HOME * buffer.count + i, homes_from(s, homes->items[i], 1),
                 saves);
}

// By operation: for a `setjmp`, the homes that are live through it.
static Homes *find_kept(Scribe *s, const Ops *ops, HomeSet *live) {
    Homes *kept = NEW_ARRAY(s->arena, Homes, ops->count);
    for (size_t i = ops->count; i--;) {
        EACH (home, live->members)
            if (ops->items[i].is_setjmp && *home >= s->function->first_free)
                PUSH(s->arena, kept[i], *home);
        home_set_step_back(live, &ops->items[i]);
    }
    return kept;
}

void save_round_setjmps(Scribe *s, Diags *diags) {
    const Homes *live_out = homes_live_out(s->arena, s->function);
    HomeSet live = home_set_new(s->arena, s->function);
    int room = (END - FIRST_HOME) * s->r->pointer_words;
    OpBlocks blocks = take_op_blocks(s);
    for (size_t b = 0; b < blocks.count; b++) {
        home_set_assign(&live, &live_out[b]);
        OpBlock old = rewrite_op_block(s, blocks.items[b]);
        const Homes *kept = find_kept(s, &old.ops, &live);
        for (size_t i = 0; i < old.ops.count; i++) {
            s->span = old.ops.items[i].span;
            if ((int)kept[i].count > room)
                diag_error(diags, s->span,
                           "a `jmp_buf` has room for %d words of variables, but %zu are in use "
                           "here; make some of them `volatile`",
                           room, kept[i].count);
            if (kept[i].count)
                transfer_homes(s, &kept[i], true);
            PUSH(s->arena, s->block->ops, old.ops.items[i]);
            if (kept[i].count)
                transfer_homes(s, &kept[i], false);
        }
        end_op_block(s, old.next[0], old.next[1]);
    }
    relink_op_blocks(s->function);
}
