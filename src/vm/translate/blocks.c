// Translates bytecode a block at a time. A block is made for what is known on the way in: where the
// window lies, and which register is selected. What cannot be proved, as after a return, is guessed
// and then tested, and the interpreter takes over if the guess was wrong.
#include "vm/translate/coder.h"
#include "vm/translate/translate.h"

enum { IN_X = -1, IN_ITS_CELL = -1, MOST_VERSIONS = 3 };

typedef struct {
    int window;    // the value of `rptr`, or IN_X
    int selection; // from there to the prior register, or IN_ITS_CELL, also if it is not needed
} Context;

typedef struct {
    const Site *site;
    Context context;
    int label;
    bool is_written;
} Version;

typedef struct {
    VEC(Version *) versions;
    Version *entered; // from the interpreter, or by a return
    int landing;      // the label for returns, if it is not 0
    bool is_root;
} Plan;

typedef struct {
    Arena *arena;
    const Flow *flow;
    bool *has_moving_window; // for each site: no one value of `rptr` serves
    bool has_learnt;         // of another such site
    const Site *run_end;     // not NULL: it translates a run, of which this is the last
    Coder coder;
    Plan *plans;
    VEC(Version *) versions;
    const Site *site, *continuation; // the present one; the next, if code runs on into it
    Version *preferred;
} Translator;

static bool is_translated(const Site *site) {
    return site && site->is_chosen && site->is_translatable;
}

static Version *find_version(const Plan *plan, Context context) {
    EACH (version, plan->versions)
        if ((*version)->context.window == context.window &&
            (*version)->context.selection == context.selection)
            return *version;
    return NULL;
}

// It may assume less than `context` does.
static Version *version_for(Translator *t, const Site *site, Context context) {
    Plan *plan = &t->plans[site->index];
    bool *is_moving = &t->has_moving_window[site->index];
    if (plan->versions.count && plan->versions.items[0]->context.window != context.window &&
        !*is_moving)
        *is_moving = t->has_learnt = true;
    if (*is_moving)
        context.window = IN_X;
    if (!(site->live & LIVE_SELECTION) ||
        (plan->versions.count >= MOST_VERSIONS && !find_version(plan, context)))
        context.selection = IN_ITS_CELL;
    Version *version = find_version(plan, context);
    if (version)
        return version;
    version = CLONE(t->arena, Version, site, context, new_label(&t->coder.listing));
    LAST(t->coder.listing.labels) = site->owner;
    PUSH(t->arena, plan->versions, version);
    PUSH(t->arena, t->versions, version);
    return version;
}

// Prepares for the interpreter, or a return, to come to `address` or to what soon follows it.
static void expect_entry(Translator *t, uint32_t address, int window) {
    const Site *site = site_at(t->flow, address);
    while (site && site->is_chosen && !site->is_translatable && site->goes_on && site->next)
        site = site_at(t->flow, site->next);
    if (t->run_end || !site || !is_translated(site))
        return;
    Plan *plan = &t->plans[site->index];
    plan->entered = version_for(t, site, (Context){window, IN_ITS_CELL});
    plan->is_root = true;
}

static Context present_context(const Knowledge *now) {
    return (Context){now->rptr.kind == BYTE_NUMBER ? now->rptr.n : IN_X,
                     now->pptr.kind == now->rptr.kind ? (uint8_t)(now->pptr.n - now->rptr.n)
                                                      : IN_ITS_CELL};
}

// Brings the state into the shape that `context` stands for.
static void adopt(Coder *c, Context context, Live live) {
    c->live_after = live;
    free_carry(c);
    if (c->now.rptr.kind == BYTE_PLACE)
        move_x(c, c->now.rptr.n);
    if (live & LIVE_SELECTION && context.selection == IN_ITS_CELL)
        store_selection(c);
    if (c->now.rptr.kind == BYTE_NUMBER && context.window == IN_X)
        emit_with(c, "ldx", c->now.rptr);
}

static void load_address(Coder *c, const Bytes *address) {
    load_y(c, address->bytes[1]);
    load_a(c, address->bytes[0]);
}

static void leave_to_interpreter(Coder *c, const Bytes *address, Live live) {
    Knowledge *now = &c->now;
    c->live_after = live;
    free_carry(c);
    if (!now->is_rptr_stored && now->rptr.kind == BYTE_PLACE) {
        move_x(c, now->rptr.n);
        emit_with(c, "stx", cell(c->abi->rptr));
    } else if (!now->is_rptr_stored) {
        copy_bytes(c, &(Bytes){1, {cell(c->abi->rptr)}}, one_byte(now->rptr));
    }
    if (live & LIVE_SELECTION && now->pptr.kind == BYTE_PLACE)
        move_x(c, now->pptr.n);
    else if (live & LIVE_SELECTION)
        emit_with(c, "ldx", now->pptr);
    load_address(c, address);
    emit_text(c, "jmp", "leave_translation", 3);
}

void write_exit(Writer *out) {
    write_string(out, "leave_translation:\n\t\tsta iptr\n\t\tsty iptr+1\n\t\tldy #0\n\t\tnext0\n");
}

static void go_to(Translator *t, uint32_t address, bool is_last) {
    Coder *c = &t->coder;
    const Site *site = site_at(t->flow, address);
    bool is_next = is_last && address == t->site->next;
    if (is_next && (t->run_end ? t->site != t->run_end : is_translated(site) && !site->is_leader)) {
        t->continuation = site;
    } else if (t->run_end || !is_translated(site)) {
        expect_entry(t, address, present_context(&c->now).window);
        leave_to_interpreter(c, &c->now.pc, live_at(t->flow, address));
    } else {
        Version *version = version_for(t, site, present_context(&c->now));
        adopt(c, version->context, site->live);
        emit_branch(c, "jmp", version->label);
        t->preferred = is_next ? version : NULL;
    }
}

static int landing_of(Translator *t, const Site *site) {
    Plan *plan = &t->plans[site->index];
    return plan->landing ? plan->landing : (plan->landing = new_label(&t->coder.listing));
}

// A return compares its address with those of the calls that lead to it.
static void predict_return(Translator *t, const Bytes *address) {
    Coder *c = &t->coder;
    const Sites *likely = &t->site->returns_to;
    load_address(c, address);
    for (size_t i = 0, end = 0; i < likely->count; i = end) {
        uint32_t page = likely->items[i]->address / PAGE;
        int other_page = new_label(&c->listing);
        emit_with(c, "cpy", number(page));
        emit_branch(c, "bne", other_page);
        for (; end < likely->count && likely->items[end]->address / PAGE == page; end++)
            if (is_translated(likely->items[end])) {
                emit_with(c, "cmp", number(likely->items[end]->address));
                emit_branch(c, "beq", landing_of(t, likely->items[end]));
            }
        emit_label(c, other_page);
    }
    c->now.a = address->bytes[0];
    c->now.y = address->bytes[1];
}

static void go_computed(Translator *t) {
    Coder *c = &t->coder;
    Live live = t->site->is_return ? t->flow->live_at_landings : LIVE_ALL;
    Bytes address = addressable(c, c->now.pc);
    for (int i = 0; i < address.count; i++)
        if (address.bytes[i].kind > BYTE_CELL)
            address.bytes[i] = in_temporaries(c, one_byte(address.bytes[i])).bytes[0];
    if (!t->run_end && t->site->returns_to.count) {
        adopt(c, (Context){IN_X, IN_ITS_CELL}, live);
        c->now.rptr = (Byte){BYTE_PLACE};
        predict_return(t, &address);
    }
    leave_to_interpreter(c, &address, live);
}

static void finish_site(Coder *c, bool is_last) {
    Translator *t = c->context;
    Live live_after = c->live_after;
    const Byte *pc = c->now.pc.bytes;
    if (t->site->is_call)
        expect_entry(t, t->site->next, present_context(&c->now).window);
    if (pc[0].kind == BYTE_NUMBER && pc[1].kind == BYTE_NUMBER)
        go_to(t, (uint32_t)(pc[0].n + PAGE * pc[1].n), is_last);
    else
        go_computed(t);
    c->live_after = live_after;
}

static Knowledge knowledge_of(const Abi *abi, Context context) {
    Byte window = context.window == IN_X ? (Byte){BYTE_PLACE} : number((uint64_t)context.window);
    return (Knowledge){window, context.selection == IN_ITS_CELL
                                   ? cell(abi->pptr)
                                   : (Byte){window.kind, (uint8_t)(window.n + context.selection)}};
}

static void write_block(Translator *t, const Site *first) {
    Coder *c = &t->coder;
    for (t->site = first; t->site; t->site = t->continuation) {
        t->continuation = NULL;
        emit_text(c, ";",
                  arena_printf(t->arena, "$%04X %s", t->site->address, t->site->form->mnemonic), 0);
        open_instruction(c, t->site->form->semantics);
        c->now.pc = number_bytes(t->site->next, 2);
        c->live_after = t->site->live_after;
        code_instruction(c, &t->site->body);
    }
}

// From `*done` on; each is followed by the one that it runs into, if that is still to write.
static void write_versions(Translator *t, size_t *done) {
    for (; *done < t->versions.count; ++*done)
        for (Version *v = t->versions.items[*done]; v && !v->is_written; v = t->preferred) {
            v->is_written = true;
            t->preferred = NULL;
            t->coder.listing.prefix = v->site->owner;
            t->coder.now = knowledge_of(t->flow->abi, v->context);
            emit_label(&t->coder, v->label);
            write_block(t, v->site);
        }
}

static void write_landing(Translator *t, const Site *site) {
    Coder *c = &t->coder;
    const Plan *plan = &t->plans[site->index];
    c->now = knowledge_of(c->abi, (Context){IN_X, IN_ITS_CELL});
    emit_label(c, plan->landing);
    if (plan->entered->context.window == IN_X) {
        emit_branch(c, "jmp", plan->entered->label);
        return;
    }
    emit_with(c, "cpx", number((uint64_t)plan->entered->context.window));
    emit_branch(c, "beq", plan->entered->label);
    Bytes address = number_bytes(site->address, 2);
    leave_to_interpreter(c, &address, site->live);
}

static Entry write_entry(Translator *t, const Site *site, const Version *version) {
    Coder *c = &t->coder;
    int label = new_label(&c->listing);
    emit_label(c, label);
    if (site->live & LIVE_SELECTION)
        emit_with(c, "stx", cell(c->abi->pptr));
    if (!version || version->context.window == IN_X) {
        emit_with(c, "ldx", cell(c->abi->rptr));
        if (version)
            emit_branch(c, "jmp", version->label);
    } else {
        emit_with(c, "lda", cell(c->abi->rptr));
        emit_with(c, "cmp", number((uint64_t)version->context.window));
        emit_branch(c, "beq", version->label);
        emit_with(c, "lda", number(site->opcode));
        emit_text(c, "jmp", "executeOpcode", 3);
    }
    return (Entry){site, label_name(&c->listing, label)};
}

static void open_translator(Translator *t, const char *prefix) {
    t->coder = (Coder){t->arena,
                       t->flow->abi,
                       {t->arena, prefix},
                       .finish = finish_site,
                       t->flow->points_at_registers,
                       .context = t};
    new_label(&t->coder.listing); // so that 0 can stand for none
}

// What the program's start does not lead to is translated without knowing the window.
static void write_all_blocks(Translator *t) {
    const Flow *flow = t->flow;
    size_t done = 0;
    expect_entry(t, flow->entry, (int)flow->abi->rstack_top);
    write_versions(t, &done);
    EACH (site, flow->sites)
        if (is_translated(*site) &&
            ((*site)->is_leader || site == flow->sites.items || !site[-1]->is_chosen)) {
            const Plan *plan = &t->plans[(*site)->index];
            if (!plan->versions.count || ((*site)->is_landing && !plan->entered))
                expect_entry(t, (*site)->address,
                             plan->versions.count ? plan->versions.items[0]->context.window : IN_X);
            write_versions(t, &done);
        }
}

static const Version *enterable_version(const Plan *plan) {
    const Version *found = plan->entered;
    EACH (version, plan->versions)
        if (!found && (*version)->context.selection == IN_ITS_CELL)
            found = *version;
    return found;
}

Translation translate_program(Arena *arena, const Flow *flow) {
    bool *has_moving_window = NEW_ARRAY(arena, bool, flow->sites.count + 1);
    Translator t;
    do {
        t = (Translator){arena, flow, has_moving_window,
                         .plans = NEW_ARRAY(arena, Plan, flow->sites.count + 1)};
        open_translator(&t, "native");
        write_all_blocks(&t);
    } while (t.has_learnt);
    t.coder.listing.prefix = "native_entry";
    Translation translation = {0};
    EACH (site, flow->sites)
        if (t.plans[(*site)->index].landing)
            write_landing(&t, *site);
    for (int wants_roots = 1; wants_roots >= 0; wants_roots--)
        EACH (site, flow->sites) {
            const Plan *plan = &t.plans[(*site)->index];
            const Version *version = enterable_version(plan);
            if (version && plan->is_root == wants_roots && (plan->is_root || (*site)->is_entered))
                PUSH(arena, translation.entries, write_entry(&t, *site, version));
        }
    translation.text = listing_text(&t.coder.listing, &translation.size);
    return translation;
}

Translation translate_run(Arena *arena, const Flow *flow, const Site *first, size_t count) {
    Translator t = {arena, flow, .run_end = flow->sites.items[first->index + count - 1]};
    open_translator(&t, arena_printf(arena, "combined_%04X", first->address));
    Translation translation = {0};
    PUSH(arena, translation.entries, write_entry(&t, first, NULL));
    t.coder.now = knowledge_of(flow->abi, (Context){IN_X, IN_ITS_CELL});
    t.coder.now.is_rptr_stored = true;
    write_block(&t, first);
    translation.text = listing_text(&t.coder.listing, &translation.size);
    return translation;
}
