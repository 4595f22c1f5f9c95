// Operations, and the paths that carry each variable's value to them.
#include "jv/hardware/builder.h"

// ---- Values

const IrExpr *build_op(Builder *b, Op op, const char *name, int bits) {
    op.result = (JvVariable){{name, bits, .span = b->span}, .owner = b->owner, .name = name};
    op.region = b->path.region;
    op.guard = b->path.guard;
    op.lane = b->lane && b->lane->owner == b->owner ? b->lane : NULL;
    op.is_inner = b->is_in_task;
    b->work++;
    return graph_add(b->g, op);
}

static const IrExpr *new_wire(Builder *b, const char *name, const IrExpr *value) {
    return build_op(b, (Op){.kind = OP_WIRE, .value = value}, name, value->bits);
}

const IrExpr *build_wire(Builder *b, const char *name, const IrExpr *value) {
    return value->op == IR_CONST || value->op == IR_VAR ? value : new_wire(b, name, value);
}

const IrExpr *build_step(Builder *b, const char *name, const IrExpr *value) {
    if (value->op == IR_CONST)
        return value;
    value = build_op(b, (Op){.kind = OP_WIRE, .value = value, .is_step = true}, name, value->bits);
    return build_op(b, (Op){.kind = OP_STEP, .value = value}, name, value->bits);
}

static const IrExpr *value_on(Builder *b, const Path *path, Home *home) {
    const IrExpr *value = path_change(path, home);
    value = value ? value : map_get_pointer(&path->region->entries, home);
    if (value)
        return value;
    const JvVariable *v = home->variable;
    value = graph_add(b->g, (Op){{{home->name, v->var.bits}, .owner = v->owner, home->name},
                                 OP_ENTRY,
                                 path->region,
                                 .home = home});
    map_put_pointer(b->arena, &path->region->entries, home, value);
    return value;
}

const IrExpr *build_get(Builder *b, Home *home) {
    return value_on(b, &b->path, home);
}

void build_set(Builder *b, Home *home, const IrExpr *value) {
    while (b->path.pages.count <= home->index / HOMES_PER_PAGE)
        PUSH(b->arena, b->path.pages, NULL);
    Page **page = &b->path.pages.items[home->index / HOMES_PER_PAGE];
    if (!*page || (*page)->is_shared) {
        *page = *page ? arena_copy(b->arena, *page, sizeof **page) : NEW(b->arena, Page);
        (*page)->is_shared = false;
    }
    (*page)->values[home->index % HOMES_PER_PAGE] = value;
}

static bool takes_a_clock(const Builder *b, const Home *home) {
    Role role = home->variable->role;
    return !b->is_function && role != ROLE_WIRE && role != ROLE_RESULT;
}

void build_assign(Builder *b, Home *home, const IrExpr *value) {
    build_set(b, home,
              takes_a_clock(b, home) ? build_step(b, home->name, value)
                                     : build_wire(b, NULL, value));
}

// ---- Paths

static const Guard *narrowed(Builder *b, const IrExpr *test, bool outcome, bool is_then) {
    const Guard *parent = b->path.guard;
    const IrExpr *holds = outcome ? test : ir_unary(b->arena, IR_NOT, test);
    return graph_add_guard(
        b->g, b->path.region,
        arena_printf(b->arena, "%s%d", is_then ? "then" : "else",
                     sources_locate(b->g->program->sources, b->span).line),
        (Guard){parent, test, outcome, .value = ir_binary(b->arena, IR_AND, parent->value, holds)});
}

Path build_leave(Builder *b) {
    Path path = b->path;
    b->path = (Path){0};
    return path;
}

Path build_branch(Builder *b, const IrExpr *test) {
    if (test->op == IR_CONST)
        return test->value ? (Path){0} : build_leave(b);
    bool outcome = test->op != IR_NOT;
    test = outcome ? test : test->operands[0];
    // The bus may change a home at any time, but all stages of a pass must agree on a test.
    if (test->op != IR_VAR || op_of(test)->kind == OP_ENTRY)
        test = new_wire(b, "test", test);
    Path other = b->path;
    UNSHARE(b->arena, other.pages);
    EACH (page, other.pages)
        if (*page)
            (*page)->is_shared = true;
    b->work += other.pages.count / 32;
    other.guard = narrowed(b, test, !outcome, false);
    b->path.guard = narrowed(b, test, outcome, true);
    return other;
}

// Holds on the path at hand, and not on the other.
static const IrExpr *telling_test(Builder *b, const Path *other) {
    const Guard *mine = b->path.guard, *theirs = other->guard;
    if (!guards_exclude(mine, theirs))
        return mine->value;
    guards_find_fork(&mine, &theirs);
    return mine->outcome ? mine->test : ir_unary(b->arena, IR_NOT, mine->test);
}

// Steps that write one variable on the two paths become one step.
static void merge_home(Builder *b, const Path *other, const IrExpr *test, Home *home) {
    Instance *owner = b->owner;
    Span span = b->span;
    const IrExpr *mine = build_get(b, home), *theirs = value_on(b, other, home),
                 *newer = path_change(&b->path, home) ? mine : theirs;
    if (home->variable->role == ROLE_FIELD)
        b->owner = home->variable->owner;
    if (newer->op == IR_VAR && newer->var->span.offset)
        b->span = newer->var->span;
    if (takes_a_clock(b, home)) {
        mine = graph_early(mine);
        theirs = graph_early(theirs);
    }
    if (!ir_equal(mine, theirs))
        build_assign(b, home, ir_select(b->arena, test, mine, theirs));
    b->owner = owner;
    b->span = span;
}

static void merge(Builder *b, const Path *other) {
    const IrExpr *test = telling_test(b, other);
    b->path.guard = guard_of_either(b->g, other->region, b->path.guard, other->guard);
    for (size_t page = 0; page < MAX(b->path.pages.count, other->pages.count); page++) {
        if (path_page(&b->path, page) == path_page(other, page))
            continue;
        size_t end = MIN((page + 1) * HOMES_PER_PAGE, b->g->homes.count);
        for (size_t i = page * HOMES_PER_PAGE; i < end; i++) {
            Home *home = b->g->homes.items[i];
            if (path_change(&b->path, home) != path_change(other, home))
                merge_home(b, other, test, home);
        }
    }
}

void build_exit(Builder *b, Path path, Region *target) {
    if (path.region)
        PUSH(b->arena, path.region->exits, (Exit){path, target});
}

Region *build_region(Builder *b, const char *name) {
    Region *region = CLONE(b->arena, Region, b->core, name);
    PUSH(b->arena, b->core->regions, region);
    build_exit(b, b->path, region);
    b->path = (Path){region, CLONE(b->arena, Guard, .value = ir_const(b->arena, 1, 1))};
    b->more = NULL;
    return region;
}

void build_join(Builder *b, const Paths *paths) {
    Region *region = b->path.region;
    bool is_one_region = true;
    EACH (path, *paths) {
        region = region ? region : path->region;
        is_one_region &= !path->region || path->region == region;
    }
    if (region && (!is_one_region || region->is_closed)) {
        Region *after = build_region(b, "block");
        EACH (path, *paths)
            build_exit(b, *path, after);
        return;
    }
    // The last to part are the first to meet, which gives back the guards that they came from.
    for (size_t i = paths->count; i--;) {
        if (!b->path.region)
            b->path = paths->items[i];
        else if (paths->items[i].region)
            merge(b, &paths->items[i]);
    }
}
