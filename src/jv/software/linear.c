// Finds a loop's variable that is linear over GF(2), as that of a CRC or a scrambler is. Each pass
// of such a loop waits for the last one's look-up in a table, unless it starts from zero and the
// effect of the true start is added afterwards.
//
// This follows the difference that flipping one bit of the variable makes. Differences pass through
// XOR, masks, shifts and linear tables whatever the data are, and must reach nothing else.
#include "jv/software/printer.h"

enum { LONGEST_PASS = 16, LARGEST_TABLE = 1 << 16 };

typedef struct {
    const IrVar *var;
    uint64_t bits;
    bool is_stale; // it is from an earlier pass, which may lie in another group
} Difference;

typedef struct {
    Difference differences[LONGEST_PASS + 1]; // the first is the variable's own
    size_t count;
    const IrArray *table; // the last that a difference has passed through
    bool has_failed;
} Tracer;

static Difference *find(Tracer *t, const IrVar *var) {
    for (size_t i = 0; i < t->count; i++)
        if (t->differences[i].var == var)
            return &t->differences[i];
    return NULL;
}

static bool is_linear_table(const JvVariable *v) {
    uint64_t count = v->array.count;
    const uint64_t *entries = v->initial;
    bool never_changes =
        v->role == ROLE_STATIC || v->is_rom ||
        (v->access == ACCESS_WRITE && !v->is_written_by_hardware && !v->is_written_by_setup);
    if (!never_changes || !is_power_of_two(count) || count > LARGEST_TABLE)
        return false;
    for (uint64_t i = 1; i < count; i++)
        if (entries[i] != (entries[i & (i - 1)] ^ entries[i & -i] ^ entries[0]))
            return false;
    return true;
}

static uint64_t fail(Tracer *t) {
    t->has_failed = true;
    return 0;
}

static uint64_t through_table(Tracer *t, const IrArray *array, uint64_t subscript) {
    const JvVariable *v = variable_of_array(array);
    if (subscript >= array->count || (array != t->table && !is_linear_table(v)))
        return fail(t);
    t->table = array;
    return v->initial[subscript] ^ v->initial[0];
}

static uint64_t difference_of(Tracer *t, const IrExpr *e) {
    const Difference *known = e->op == IR_VAR ? find(t, e->var) : NULL;
    if (known)
        return known->bits && known->is_stale ? fail(t) : known->bits;
    uint64_t of[3] = {0};
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        of[i] = difference_of(t, e->operands[i]);
    if (!(of[0] | of[1] | of[2]))
        return 0;
    const IrExpr *second = e->operands[1];
    bool has_constant = second && second->op == IR_CONST;
    switch (e->op) {
    case IR_XOR: return of[0] ^ of[1];
    case IR_NOT: return of[0];
    case IR_LOAD: return through_table(t, e->array, of[0]);
    case IR_ZEXT:
    case IR_SEXT:
    case IR_TRUNC: return ir_apply(e->op, e->bits, e->operands[0]->bits, of[0], 0);
    case IR_AND:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return has_constant ? ir_apply(e->op, e->bits, e->bits, of[0], second->value) : fail(t);
    default: return fail(t);
    }
}

static void note_read(JvVariable *v, void *tracer) {
    const Difference *known = find(tracer, &v->var);
    if (known && known->bits)
        fail(tracer);
}

// Any statement but a pass's own assignments must neither see nor overwrite a difference.
static bool spoils(const IrStmt *s, const void *tracer) {
    Tracer *t = (Tracer *)tracer;
    const Routine *callee = callee_of(s);
    jv_visit_reads(s, note_read, t);
    if (s->var)
        note_read(variable_of(s->var), t);
    return t->has_failed ||
           (callee ? callee->kind == ROUTINE_METHOD && !callee->is_common : s->kind > IR_IF);
}

static void follow_pass(Tracer *t, const IrBody *pass) {
    for (size_t i = 1; i < t->count; i++)
        t->differences[i].is_stale = true;
    EACH (s, *pass) {
        if (s->kind != IR_ASSIGN) {
            t->has_failed |= jv_any_statement(&(IrBody){s, 1}, spoils, t);
            continue;
        }
        Difference fresh = {s->var, difference_of(t, s->value)}, *known = find(t, s->var);
        *(known ? known : &t->differences[t->count++]) = fresh;
    }
}

// Gives each bit's effect on the variable a group later. False if that is not linear, or takes no
// look-up.
static bool find_effects(const IrBody *pass, const IrVar *var, uint64_t effects[IR_MAX_BITS]) {
    Tracer t = {0};
    for (int bit = 0; bit < var->bits && !t.has_failed; bit++) {
        t.differences[0] = (Difference){var, (uint64_t)1 << bit};
        t.count = 1;
        for (int i = 0; i < GROUP_PASSES && !t.has_failed; i++)
            follow_pass(&t, pass);
        effects[bit] = t.differences[0].bits;
    }
    return !t.has_failed && t.table;
}

static const JvVariable *table_of(Printer *p, const JvVariable *v, const uint64_t *effects) {
    uint64_t count = 256 * (((uint64_t)v->var.bits + 7) / 8);
    uint64_t *entries = NEW_ARRAY(p->arena, uint64_t, count);
    for (uint64_t i = 0; i < count; i++)
        for (uint64_t bit = 0; bit < 8; bit++)
            entries[i] ^= i >> bit & 1 ? effects[i / 256 * 8 + bit] : 0;
    const char *name = text_join(p->arena, v->name, "_ahead");
    return CLONE(p->arena, JvVariable,
                 .array = {name, IR_TABLE, v->var.bits, count, .values = entries}, .type = v->type,
                 .role = ROLE_STATIC, .name = name, .initial = entries);
}

LinearState jv_linear_state(Printer *p, const IrBody *pass) {
    for (size_t i = 0; i < pass->count && pass->count <= LONGEST_PASS; i++) {
        const IrStmt *s = &pass->items[i];
        const JvVariable *v = s->kind == IR_ASSIGN ? variable_of(s->var) : NULL;
        uint64_t effects[IR_MAX_BITS] = {0};
        if (v && v->role != ROLE_WIRE && v->type->kind == TYPE_INTEGER &&
            find_effects(pass, s->var, effects))
            return (LinearState){v, table_of(p, v, effects)};
    }
    return (LinearState){0};
}
