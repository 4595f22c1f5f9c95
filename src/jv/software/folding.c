// What a routine does with its variables: which wires go back into the expressions that they came
// from, which locals are accumulators, and which fields it alone touches.
#include "jv/software/printer.h"

enum { DEEPEST_FOLD = 12, FARTHEST_FOLD = 64 };

static bool routine_has_effect(Printer *p, const Routine *routine);

static bool has_effect(const IrStmt *s, const void *printer) {
    return s->kind == IR_STORE || (s->var && s->var->storage == IR_GLOBAL) ||
           (s->kind == IR_CALL && routine_has_effect((Printer *)printer, callee_of(s)));
}

static bool routine_has_effect(Printer *p, const Routine *routine) {
    if (routine->kind != ROUTINE_METHOD)
        return routine->kind != ROUTINE_MORE && routine->kind != ROUTINE_PAST &&
               routine->kind != ROUTINE_REAL;
    const bool *known = map_get_pointer(&p->effects, routine);
    if (!known) {
        known = CLONE(p->arena, bool, jv_any_statement(&routine->function.body, has_effect, p));
        map_put_pointer(p->arena, &p->effects, routine, known);
    }
    return *known;
}

static void count_read(JvVariable *v, void *printer) {
    Printer *p = printer;
    p->operations++;
    if (v->role <= ROLE_LOCAL)
        jv_home(p, v)->reads++;
}

static const IrExpr *unresized(const IrExpr *e) {
    return e->op >= IR_ZEXT && e->op <= IR_TRUNC ? unresized(e->operands[0]) : e;
}

// Cutting a sum to an odd width at each step would keep its loop from being vectorised.
static bool is_odd_sum(const IrStmt *s) {
    const JvVariable *v = variable_of(s->var);
    const IrExpr *sum = unresized(s->value);
    return v->role == ROLE_LOCAL && v->var.storage == IR_LOCAL && v->var.bits > 32 &&
           v->var.bits < 64 && (sum->op == IR_ADD || sum->op == IR_SUB) &&
           unresized(sum->operands[0])->op == IR_VAR && unresized(sum->operands[0])->var == s->var;
}

static void count_uses(Printer *p, const IrBody *body) {
    EACH (s, *body) {
        p->operations++;
        jv_visit_reads(s, count_read, p);
        if (s->var && s->var->storage != IR_GLOBAL) {
            Home *home = jv_home(p, variable_of(s->var));
            home->writes++;
            home->is_loose |= s->kind == IR_ASSIGN && is_odd_sum(s);
        }
        if (ir_has_bodies(s)) {
            count_uses(p, &s->body);
            count_uses(p, &s->otherwise);
        }
    }
}

// ---- Wires

typedef struct {
    Printer *p;
    const JvVariable *sought;
    bool is_found;
    int depth;
} Search;

static void look_at(JvVariable *v, void *context) {
    Search *search = context;
    search->is_found |= v == search->sought;
    if (v->role == ROLE_WIRE)
        search->depth = MAX(search->depth, jv_home(search->p, v)->depth);
}

static Search search_in(Printer *p, const IrStmt *s, const JvVariable *sought) {
    Search search = {p, sought};
    jv_visit_reads(s, look_at, &search);
    return search;
}

static bool defines_wire(Printer *p, const IrStmt *s) {
    return s->var && variable_of(s->var)->role == ROLE_WIRE &&
           jv_home(p, variable_of(s->var))->writes == 1;
}

static bool is_pure(Printer *p, const IrStmt *s) {
    return s->kind != IR_CALL || !routine_has_effect(p, routine_of(s->callee));
}

// Whether the wire's reader comes before anything that could change its value, or miss its effect.
static bool can_move(Printer *p, const IrStmt *definition, const IrStmt *end) {
    const IrStmt *next = definition + 1;
    if (!is_pure(p, definition))
        return next < end && next->value && unresized(next->value)->op == IR_VAR &&
               unresized(next->value)->var == definition->var &&
               (next->kind == IR_RETURN ? !p->kept.count
                                        : next->kind == IR_ASSIGN && !defines_wire(p, next));
    for (; next < end && next < definition + FARTHEST_FOLD; next++) {
        if (search_in(p, next, variable_of(definition->var)).is_found)
            return true;
        if (!defines_wire(p, next) || !is_pure(p, next))
            break;
    }
    return false;
}

static void fold_body(Printer *p, const IrBody *body) {
    EACH (s, *body) {
        if (ir_has_bodies(s)) {
            fold_body(p, &s->body);
            fold_body(p, &s->otherwise);
        }
        if (!defines_wire(p, s))
            continue;
        Home *home = jv_home(p, variable_of(s->var));
        int depth = search_in(p, s, NULL).depth + 1;
        if (!home->reads || (home->reads == 1 && depth <= DEEPEST_FOLD &&
                             can_move(p, s, body->items + body->count))) {
            home->folded = s;
            home->depth = depth;
        }
    }
}

void jv_fold_wires(Printer *p) {
    count_uses(p, &p->routine->function.body);
    fold_body(p, &p->routine->function.body);
}

// A call whose result nobody reads stays, for its effect.
bool jv_is_folded(Printer *p, const IrStmt *s) {
    const Home *home = defines_wire(p, s) ? jv_home(p, variable_of(s->var)) : NULL;
    return home && home->folded && (home->reads || is_pure(p, s));
}

// ---- Fields

typedef struct {
    Arena *arena;
    JvVariables fields;
    Map seen; // fields and routines
} Census;

static void note_field(JvVariable *v, void *context) {
    Census *census = context;
    if (v->role != ROLE_FIELD || v->array.count || map_get_pointer(&census->seen, v))
        return;
    map_put_pointer(census->arena, &census->seen, v, v);
    PUSH(census->arena, census->fields, v);
}

static void take_census(Printer *p, const IrBody *body, Census *own, Census *called) {
    EACH (s, *body) {
        jv_visit_reads(s, note_field, own);
        if (s->var)
            note_field(variable_of(s->var), own);
        if (ir_has_bodies(s)) {
            take_census(p, &s->body, own, called);
            take_census(p, &s->otherwise, own, called);
        }
        if (s->kind == IR_CALL && !map_get_pointer(&called->seen, s->callee)) {
            map_put_pointer(p->arena, &called->seen, s->callee, s);
            take_census(p, &s->callee->body, called, called);
        }
    }
}

JvVariables jv_own_fields(Printer *p) {
    Census own = {p->arena}, called = {p->arena};
    JvVariables fields = {0};
    take_census(p, &p->routine->function.body, &own, &called);
    EACH (field, own.fields)
        if (!map_get_pointer(&called.seen, *field))
            PUSH(p->arena, fields, *field);
    return fields;
}
