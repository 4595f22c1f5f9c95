// Parts of things: members, elements and bit ranges, to read and to write.
#include "jv/front/lower.h"

Value jv_placed(Lowerer *l, Place place) {
    return (Value){place.type, .place = arena_copy(l->arena, &place, sizeof place)};
}

Value jv_at(Lowerer *l, const Type *type, JvVariable **leaves) {
    Place place = {type};
    PUSH(l->arena, place.candidates, (Candidate){NULL, leaves});
    return jv_placed(l, place);
}

Value jv_read_only(Lowerer *l, Value value, const char *why) {
    if (!value.place)
        return value;
    Place place = *value.place;
    place.fixity = why;
    return jv_placed(l, place);
}

const IrExpr *jv_guard(Lowerer *l, const IrExpr *index, const IrExpr *limit) {
    limit = ir_resize(l->arena, limit, index->bits, false);
    uint64_t least = range_unsigned_least(jv_range_of(limit), limit->bits);
    return range_unsigned_greatest(jv_range_of(index), index->bits) < least
               ? NULL
               : apply(l, IR_ULT, index, limit);
}

// ---- Bits at a position that may lie outside

static Bits moved(Lowerer *l, IrOp op, Bits x, const IrExpr *position) {
    Bits forward = jv_shift(l, op, x, position);
    if (range_is_natural(jv_range_of(position)))
        return forward;
    Bits back =
        jv_shift(l, op == IR_SHL ? IR_LSHR : IR_SHL, x, ir_unary(l->arena, IR_NEG, position));
    return jv_choose(l, with(l, IR_SLT, position, 0), back, forward);
}

static Value extract(Lowerer *l, Value whole, const IrExpr *position, const Type *type) {
    if (position->op == IR_CONST && position->value < (uint64_t)whole.type->bits &&
        position->value + (uint64_t)type->bits <= (uint64_t)whole.type->bits)
        return (Value){type, jv_slice(l, bits_of(whole), (int)position->value, type->bits).limbs};
    return (Value){type, jv_slice(l, moved(l, IR_LSHR, bits_of(jv_keep_value(l, whole)), position),
                                  0, type->bits)
                             .limbs};
}

static Value insert(Lowerer *l, Value whole, const IrExpr *position, Value part) {
    int bits = whole.type->bits;
    part = position->op == IR_CONST ? part : jv_keep_value(l, part);
    Bits mask =
        moved(l, IR_SHL, jv_resize(l, jv_invert(l, jv_zero_bits(l, part.type->bits)), bits, false),
              position);
    Bits fresh = moved(l, IR_SHL, jv_resize(l, bits_of(part), bits, false), position);
    return (Value){
        whole.type,
        jv_combine(l, IR_OR, jv_combine(l, IR_AND, bits_of(whole), jv_invert(l, mask)), fresh)
            .limbs};
}

// With `--ieee`, the bits of a `float` are still those of its fixed point.
static Value as_fixed(Lowerer *l, Value value) {
    return jv_cast(l, value, jv_fixed_twin(l->f, value.type), l->span);
}

Value jv_bit_range(Lowerer *l, Value whole, Value position, int bits) {
    const Type *type = jv_integer(l->f, bits, false);
    const IrExpr *at = jv_once(l, position.leaves[0]);
    if (!position.type->is_signed) // so a huge one must not seem to be negative
        at = jv_once(l, ir_select(l->arena, with(l, IR_ULT, at, JV_MAX_BITS), at,
                                  number_of(l, at->bits, JV_MAX_BITS)));
    if (whole.leaves)
        return extract(l, as_fixed(l, whole), at, type);
    return jv_placed(l, (Place){type, .fixity = whole.place->fixity, whole.place, at});
}

// ---- Reading and writing

static const IrExpr *read_leaf(Lowerer *l, const Place *place, const JvVariable *leaf) {
    if (leaf->array.count)
        return ir_load(l->arena, &leaf->array, leaf->array.bits, place->subscript);
    return ir_var(l->arena, &leaf->var);
}

Value jv_read(Lowerer *l, Value value) {
    enum { LONGEST_CHOICE = 32 };
    const Place *place = value.place;
    if (value.leaves || !place || !type_is_value(value.type))
        return value;
    if (place->whole)
        return extract(l, as_fixed(l, jv_read(l, jv_placed(l, *place->whole))), place->position,
                       place->type);
    Value result = jv_zero(l, place->type);
    l->f->work += place->candidates.count * (uint64_t)place->type->leaf_count;
    for (int i = 0; i < place->type->leaf_count; i++)
        for (size_t n = place->candidates.count; n--;) {
            const Candidate *candidate = &place->candidates.items[n];
            const IrExpr *leaf = read_leaf(l, place, candidate->leaves[i]);
            const IrExpr *others =
                (n + 1) % LONGEST_CHOICE ? result.leaves[i] : jv_once(l, result.leaves[i]);
            result.leaves[i] =
                candidate->guard ? ir_select(l->arena, candidate->guard, leaf, others) : leaf;
        }
    return result;
}

static bool is_unchanged(const IrExpr *e, const JvVariable *leaf) {
    return e->op == IR_VAR && e->var == &leaf->var;
}

void jv_write(Lowerer *l, const Place *place, Value value) {
    if (place->whole) {
        Value whole = as_fixed(l, jv_read(l, jv_placed(l, *place->whole)));
        jv_write(l, place->whole,
                 jv_cast(l, insert(l, whole, place->position, value), place->whole->type, l->span));
        return;
    }
    // One leaf must not see another's new value.
    if (place->type->leaf_count > 1 || place->candidates.count > 1) {
        place = jv_settle(l, jv_placed(l, *place)).place;
        value.leaves = arena_copy(l->arena, value.leaves,
                                  sizeof *value.leaves * (size_t)place->type->leaf_count);
        for (int i = 0; i < place->type->leaf_count && place->candidates.count; i++)
            if (!is_unchanged(value.leaves[i], place->candidates.items->leaves[i]) ||
                place->candidates.count > 1)
                value.leaves[i] = jv_keep(l, value.leaves[i]);
    }
    EACH (candidate, place->candidates) {
        Nest branch;
        jv_begin_if(l, &branch, candidate->guard);
        for (int i = 0; i < place->type->leaf_count; i++) {
            const JvVariable *leaf = candidate->leaves[i];
            jv_emit(l, leaf->array.count ? (IrStmt){IR_STORE, .value = value.leaves[i],
                                                    .array = &leaf->array, place->subscript}
                                         : (IrStmt){IR_ASSIGN, .var = &leaf->var, value.leaves[i]});
        }
        jv_end(l, &branch);
    }
}

Value jv_settle(Lowerer *l, Value value) {
    Place place = *value.place;
    place.candidates = (__typeof__(place.candidates)){0};
    EACH (candidate, value.place->candidates)
        PUSH(
            l->arena, place.candidates,
            (Candidate){candidate->guard ? jv_keep(l, candidate->guard) : NULL, candidate->leaves});
    place.subscript = place.subscript ? jv_keep(l, place.subscript) : NULL;
    place.position = place.position ? jv_keep(l, place.position) : NULL;
    place.whole = place.whole ? jv_settle(l, jv_placed(l, *place.whole)).place : NULL;
    return jv_placed(l, place);
}

// ---- Members and elements

// Adds the candidates of `whole`, from that leaf on.
static void add_part(Lowerer *l, Place *part, const Place *whole, int first_leaf,
                     const IrExpr *guard) {
    EACH (candidate, whole->candidates)
        PUSH(l->arena, part->candidates,
             (Candidate){both(l, candidate->guard, guard), candidate->leaves + first_leaf});
}

Value jv_member(Lowerer *l, Value whole, Member member) {
    if (whole.leaves)
        return (Value){member.type, whole.leaves + member.first_leaf};
    Place part = {member.type, .subscript = whole.place->subscript, whole.place->fixity};
    add_part(l, &part, whole.place, member.first_leaf, NULL);
    return jv_placed(l, part);
}

// An array in a struct is separate leaves, so an index that varies chooses among them.
static Value choose_member(Lowerer *l, Value array, const IrExpr *index) {
    const Type *element = array.type->element;
    if (index->op == IR_CONST)
        return jv_member(l, array, jv_part(array.type, (int)index->value));
    if (array.leaves) {
        Value copy = jv_at(l, array.type, jv_declare(l, array.type, "t", ROLE_WIRE, false));
        jv_write(l, copy.place, array);
        return jv_read(l, choose_member(l, copy, index));
    }
    Place part = {element, .subscript = array.place->subscript, array.place->fixity};
    for (int i = 0; i < array.type->length; i++)
        add_part(l, &part, array.place, i * element->leaf_count,
                 with(l, IR_EQ, index, (uint64_t)i));
    return jv_placed(l, part);
}

Value jv_element(Lowerer *l, Value array, const IrExpr *index, const IrExpr *guard) {
    const IrExpr *subscript = ir_resize(l->arena, index, 32, false),
                 *outer = array.place->subscript;
    if (outer)
        subscript =
            apply(l, IR_ADD, with(l, IR_MUL, outer, (uint64_t)array.type->length), subscript);
    Place part = {array.type->element,
                  .subscript = array.type->leaf_count > 1 ? jv_once(l, subscript) : subscript,
                  array.place->fixity};
    add_part(l, &part, array.place, 0, guard);
    return jv_placed(l, part);
}

Value jv_index(Lowerer *l, Value array, Value index, Span at) {
    const IrExpr *i = index.leaves[0], *length = number_of(l, 32, (uint64_t)array.type->length);
    bool is_outside = i->op == IR_CONST && i->value >= length->value;
    if (is_outside && !l->is_dead)
        return jv_wrong(l, "E8", at, "this index lies outside the array, whose last is %d",
                        array.type->length - 1);
    i = is_outside ? number_of(l, 32, 0) : i;
    if (jv_guard(l, i, length) || array.type->is_member)
        i = jv_once(l, i);
    jv_check(l, jv_guard(l, i, length), "index outside its array");
    return array.type->is_member ? choose_member(l, array, i)
                                 : jv_element(l, array, i, jv_guard(l, i, length));
}
