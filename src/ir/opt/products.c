// The product of a loop's counter and an invariant becomes a counter of its own, where to multiply
// costs more than to add. This comes before multiplications turn into calls.
#include "ir/opt/linear.h"

enum { MOST_PRODUCTS = 4 }; // in one loop

static bool is_costly(const Optimizer *o, const SsaValue *value) {
    const int *costs = o->traits->costs;
    return ssa_is_operation(value, IR_MUL) && !ssa_is_placeless(value->operands[1]) &&
           (!costs[IR_MUL] || costs[IR_MUL] > costs[IR_ADD] || value->bits > o->traits->word_bits);
}

// Which of its operands is the counter; -1 if neither is, or if the other varies.
static int counting_side(const Loops *loops, const Loop *loop, const SsaValue *product) {
    for (int side = 0; side < 2; side++)
        if (step_of(loops, loop, product->operands[side]) &&
            is_invariant(loops, loop, product->operands[!side]))
            return side;
    return -1;
}

static bool reduce_in_loop(const Optimizer *o, const Loops *loops, const Loop *loop) {
    SsaValues products = {0};
    EACH (block, loop->own)
        EACH (value, (*block)->values)
            if (products.count < MOST_PRODUCTS && is_costly(o, *value) &&
                runs_each_round(loops, loop, *block) && counting_side(loops, loop, *value) >= 0)
                PUSH(o->arena, products, *value);
    int way_in = ssa_predecessor_index(loop->header, loop->preheader);
    EACH (product, products) {
        int side = counting_side(loops, loop, *product);
        SsaValue *counter = (*product)->operands[side], *factor = (*product)->operands[!side];
        Insertion before = opt_open(o->function, loop->preheader);
        SsaValue *start = ssa_binary(&before.b, IR_MUL, counter->operands[way_in], factor);
        SsaValue *step = ssa_binary(&before.b, IR_MUL, step_of(loops, loop, counter), factor);
        opt_close(&before);
        (*product)->replacement = add_loop_counter(o->function, loop, start, step);
    }
    return products.count;
}

static bool has_costly_product(const Optimizer *o) {
    EACH_VALUE (item, o->function)
        if (is_costly(o, *item))
            return true;
    return false;
}

bool opt_reduce_products(Optimizer *o) {
    if (!has_cycle(o->function) || !has_costly_product(o))
        return false;
    Loops loops = find_loops(o);
    bool has_changed = false;
    EACH (loop, loops.all)
        if ((*loop)->preheader && (*loop)->latch)
            has_changed |= reduce_in_loop(o, &loops, *loop);
    return has_changed;
}
