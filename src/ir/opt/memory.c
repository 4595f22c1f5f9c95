// Follows what a few cells of memory hold, down the dominator tree. That makes loads of them
// needless, and stores of what they hold already. A store that the block overwrites goes too.
#include "ir/opt/alias.h"
#include "ir/opt/loops.h"

enum { MOST_REMEMBERED = 12 };

typedef struct {
    SsaValue *access; // which gave or took the cells' present value
    Regions regions;
    bool is_unread; // it is a store in this block, and nothing has seen its effect
} Content;

typedef struct {
    Content *items;
    int count;
} Contents;

typedef struct {
    Optimizer *o;
    Loops loops;
    Regions *writes;  // by block
    Regions *between; // likewise: what may be written from its dominator's end to its start
    int *climbed_for; // likewise
    Contents *at_end; // likewise
    Contents now;
    bool has_changed;
} Forwarder;

static Regions writes_before(Forwarder *f, const SsaBlock *block) {
    const int *parents = f->loops.dominators.parents;
    const Loop *loop = f->loops.innermost[block->index];
    if (block->predecessors.count > 1 && !f->loops.are_all_cycles)
        return UINT64_MAX;
    Regions writes = loop && loop->header == block ? loop->writes : 0;
    EACH (from, block->predecessors)
        for (int at = (*from)->index;
             at < block->index && at != parents[block->index] && f->climbed_for[at] != block->index;
             at = parents[at]) {
            f->climbed_for[at] = block->index;
            writes |= f->writes[at] | f->between[at];
        }
    return writes;
}

static void forget(Contents *contents, int index) {
    memmove(contents->items + index, contents->items + index + 1,
            sizeof(Content) * (size_t)(--contents->count - index));
}

static void forget_regions(Contents *contents, Regions regions) {
    for (int i = contents->count; regions && i-- > 0;)
        if (contents->items[i].regions & regions)
            forget(contents, i);
}

static void remember(Forwarder *f, SsaValue *access, Regions regions) {
    if (f->now.count == MOST_REMEMBERED)
        forget(&f->now, 0);
    f->now.items[f->now.count++] = (Content){access, regions, access->kind == SSA_STORE};
}

static Content *find_content(const Forwarder *f, const SsaValue *access) {
    for (int i = 0; i < f->now.count; i++) {
        const SsaValue *known = f->now.items[i].access;
        if (known->access.bits == access->access.bits &&
            ssa_same(ssa_address_of(known), ssa_address_of(access)))
            return &f->now.items[i];
    }
    return NULL;
}

static SsaValue *value_of(SsaValue *access) {
    return access->kind == SSA_LOAD ? access : access->operands[0];
}

static SsaValue *known_result(const Forwarder *f, const SsaValue *load) {
    const SsaValue *address = load->operands[0];
    if (address->kind == SSA_ADDRESS && address->symbol->data) {
        const Facts *facts = f->o->survey ? facts_of(f->o->survey, address->symbol) : NULL;
        bool never_changes = address->symbol->data->is_constant ||
                             (facts && facts->exposure != USED_FREELY && !facts->store_count);
        SsaValue *initial =
            never_changes ? initial_value(f->o, address, load->access, load->bits) : NULL;
        if (initial)
            return initial;
    }
    const Content *content = find_content(f, load);
    SsaValue *known = content ? value_of(content->access) : NULL;
    if (!known || known->bits != load->bits)
        return NULL;
    bool is_same_load = content->access->kind == SSA_LOAD &&
                        content->access->access.is_signed == load->access.is_signed;
    return is_same_load || load->bits == load->access.bits ? known : NULL;
}

static void follow_load(Forwarder *f, SsaValue *load) {
    if ((load->replacement = known_result(f, load))) {
        f->has_changed = true;
        return;
    }
    for (int i = 0; i < f->now.count; i++)
        if (f->now.items[i].is_unread && may_overlap(f->o, f->now.items[i].access, load))
            f->now.items[i].is_unread = false;
    remember(f, load, regions_at(f->o->survey, load->operands[0]));
}

static void drop_effect(Forwarder *f, SsaValue *effect) {
    effect->replacement = effect->operands[0];
    f->has_changed = true;
}

static bool is_never_loaded(const Optimizer *o, const SsaValue *address) {
    const SsaValue *base = o->survey ? base_of(address) : NULL;
    const Facts *facts =
        base && base->kind == SSA_ADDRESS ? facts_of(o->survey, base->symbol) : NULL;
    return facts && facts->exposure != USED_FREELY && !facts->load_count;
}

static void follow_store(Forwarder *f, SsaValue *store) {
    const Content *content = find_content(f, store);
    if (is_never_loaded(f->o, store->operands[1]) ||
        (content && ssa_same(value_of(content->access), store->operands[0]))) {
        drop_effect(f, store);
        return;
    }
    if (content && content->is_unread)
        drop_effect(f, content->access);
    for (int i = f->now.count; i-- > 0;)
        if (may_overlap(f->o, f->now.items[i].access, store))
            forget(&f->now, i);
    Regions regions = regions_at(f->o->survey, store->operands[1]);
    f->writes[store->block->index] |= regions;
    remember(f, store, regions);
}

static bool is_idle_call(const Optimizer *o, const SsaValue *value) {
    const SsaFunction *callee =
        value->kind == SSA_CALL && !value->use_count && o->survey ? known_callee(value) : NULL;
    return callee && facts_of(o->survey, callee->symbol)->is_pure;
}

static void follow_effect(Forwarder *f, SsaValue *effect) {
    if (is_idle_call(f->o, effect)) {
        drop_effect(f, effect);
        return;
    }
    Regions writes = regions_written(f->o->survey, effect);
    f->writes[effect->block->index] |= writes;
    // To keep a value through a call is no cheaper than to load it again.
    for (int i = f->now.count; i-- > 0;) {
        f->now.items[i].is_unread = false;
        if (effect->kind == SSA_CALL && !ssa_is_placeless(value_of(f->now.items[i].access)))
            forget(&f->now, i);
    }
    forget_regions(&f->now, writes);
}

static void follow_block(Forwarder *f, const SsaBlock *block) {
    const Contents *inherited = &f->at_end[f->loops.dominators.parents[block->index]];
    for (f->now.count = 0; f->now.count < inherited->count; f->now.count++)
        f->now.items[f->now.count] = inherited->items[f->now.count];
    forget_regions(&f->now, f->between[block->index] = writes_before(f, block));
    EACH (item, block->values) {
        SsaValue *value = *item;
        for (int i = 0; f->has_changed && i < value->operand_count; i++)
            value->operands[i] = ssa_current(value->operands[i]);
        if (ssa_is_access(value) && !is_delicate(value))
            (value->kind == SSA_LOAD ? follow_load : follow_store)(f, value);
        else if (ssa_has_effect(value) || value->kind == SSA_LOAD)
            follow_effect(f, value);
    }
    if (f->loops.dominators.end[block->index] > f->loops.dominators.order[block->index] + 1)
        f->at_end[block->index] = (Contents){
            arena_copy(f->o->arena, f->now.items, sizeof(Content) * (size_t)f->now.count),
            f->now.count};
}

bool opt_forward_memory(Optimizer *o) {
    size_t count = o->function->blocks.count;
    Content contents[MOST_REMEMBERED];
    Forwarder f = {o,
                   find_loops(o),
                   NEW_ARRAY(o->arena, Regions, count),
                   NEW_ARRAY(o->arena, Regions, count),
                   NEW_ARRAY(o->arena, int, count),
                   NEW_ARRAY(o->arena, Contents, count),
                   {contents}};
    EACH (block, o->function->blocks)
        follow_block(&f, *block);
    return f.has_changed;
}
