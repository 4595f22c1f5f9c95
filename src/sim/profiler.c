#include "sim/profiler.h"

#include <stdlib.h>

#include "sim/interpret.h"
#include "sim/recorder.h"

enum {
    MAX_FRAMES = 1 << 16, // calls may never return
    MAX_UNWOUND = 64,     // frames that one jump is seen to leave
};

// Behind a view, an address alone does not say which bank or memory the code is in.
static CodePlace place_of(const Profile *p, uint64_t address) {
    const Memory *code = p->sim->machine->code;
    CodeCell cell = {address};
    if (peek_cell(p->sim, &cell) == CELL_READ && cell.storage &&
        (cell.storage->array->index != code->cells.index || p->locator.knows_banks))
        return (CodePlace){cell.storage->array->index, cell.index};
    return (CodePlace){code->cells.index, address};
}

static bool is_at(const CodeSite *site, CodePlace place) {
    return site->place.memory == place.memory && site->place.address == place.address;
}

// A label does not reach into the next bank.
static const FunctionRange *function_at(const Profile *p, CodePlace place) {
    const FunctionRange *function = locate_function(&p->locator, place);
    uint64_t bank_cells = p->sim->machine->memories.items[place.memory]->bank_cells;
    bool is_in_other_bank = function && function->label->bank_shift &&
                            function->start.address / bank_cells != place.address / bank_cells;
    return is_in_other_bank ? NULL : function;
}

static CodeSite *known_site(const Profile *p, uint64_t address, CodePlace place, const Form *form) {
    CodeSite *site = address_map_get(&p->sites_by_address, address);
    while (site && (site->form != form || !is_at(site, place)))
        site = site->rival;
    return site;
}

static CodeSite *find_site(Profile *p, uint64_t address) {
    Arena *arena = p->sim->arena;
    Reading reading;
    read_instruction(p->sim, address, &reading);
    const Form *form = reading.status == DECODED ? reading.instruction.form : NULL;
    CodePlace place = place_of(p, address);
    CodeSite *site = known_site(p, address, place, form);
    if (site)
        return site;
    site = CLONE(arena, CodeSite, .address = address, .place = place, .form = form,
                 .number = (uint32_t)p->sites.count, .function = function_at(p, place),
                 .source = locate_line(&p->locator, p->sources, place));
    if (form) {
        site->jump_kind = jump_kind_of(arena, p->sim->machine, &reading.instruction,
                                       (Position){address, reading.next});
        site->has_delay_slot = form->has_delay_slot;
    }
    void **latest = address_map_place(arena, &p->sites_by_address, address);
    site->rival = *latest;
    *latest = site;
    PUSH(arena, p->sites, site);
    return site;
}

static inline CodeSite *site_of(Profile *p, Decoded *decoded) {
    // Without premises, one decoded instruction serves all the banks that have its cells.
    Details *details = decoded_details(p->sim, decoded);
    bool may_have_moved = p->locator.knows_banks && details->checks.count && !details->has_premises;
    if (!details->site || (may_have_moved && !is_at(details->site, place_of(p, decoded->address))))
        details->site = find_site(p, decoded->address);
    return details->site;
}

static Cost cost_since(Cost now, Cost before) {
    return (Cost){now.instructions - before.instructions, now.cycles - before.cycles};
}

// Going by the machine's own counts leaves nothing out, whatever it was that took the time.
static inline void charge_current(Profile *p) {
    Cost now = {sim_instructions(p->sim), sim_cycles(p->sim)};
    add_cost(&p->current->cost, cost_since(now, p->total));
    p->total = now;
}

static void close_frames(Profile *p, size_t first, size_t end) {
    Frame *frames = p->frames.items;
    for (size_t i = first; i < end; i++)
        add_cost(&frames[i].call->cost, cost_since(p->total, frames[i].start));
    if (end < p->frames.count)
        memmove(frames + first, frames + end, (p->frames.count - end) * sizeof *frames);
    p->frames.count -= end - first;
}

static Call *find_call(Profile *p, CodeSite *caller, const CodeSite *callee) {
    uint64_t ends = (uint64_t)caller->number << 32 | callee->number;
    void **call = address_map_place(p->sim->arena, &p->calls_by_ends, ends);
    if (!*call)
        *call = caller->calls = CLONE(p->sim->arena, Call, caller, callee, .next = caller->calls);
    return *call;
}

static void note_call(Profile *p, CodeSite *caller, const CodeSite *callee) {
    if (!caller->latest_call || caller->latest_call->callee != callee)
        caller->latest_call = find_call(p, caller, callee);
    caller->latest_call->count++;
    if (p->frames.count == MAX_FRAMES)
        close_frames(p, 0, MAX_FRAMES / 2);
    PUSH(p->sim->arena, p->frames, (Frame){caller->latest_call, p->jump.return_address, p->total});
}

// A return may also step over arguments that follow the call, or leave several calls at once.
static void note_computed_jump(Profile *p, const CodeSite *from, const CodeSite *to) {
    bool leaves_function = from->function != to->function;
    size_t count = p->frames.count, reach = MIN(count, leaves_function ? MAX_UNWOUND : 1);
    for (size_t i = count; i-- > count - reach;) {
        const Frame *frame = &p->frames.items[i];
        if (frame->return_address == to->address ||
            (leaves_function && frame->call->caller->function == to->function)) {
            close_frames(p, i, count);
            return;
        }
    }
}

// Gives the site whose jump, if there is one, takes effect at the end of this step.
static inline CodeSite *begin_step(Profile *p, CodeSite *site) {
    if (p->jump.kind == JUMP_CALL)
        note_call(p, p->jump.from, site);
    else if (p->jump.kind == JUMP_COMPUTED)
        note_computed_jump(p, p->jump.from, site);
    CodeSite *before = p->current;
    p->jump.kind = JUMP_PLAIN;
    p->sim->caught = NULL;
    p->current = site;
    return before->has_delay_slot ? before : site;
}

void profile_steps(Profile *p, uint64_t until) {
    Sim *sim = p->sim;
    uint64_t *pc = &sim->state.slots[sim->pc];
    bool records = is_recording(sim);
    charge_current(p);
    for (Decoded *decoded = decoded_at(sim, *pc); decoded;
         decoded = decoded_after(sim, decoded, *pc)) {
        CodeSite *mover = begin_step(p, site_of(p, decoded));
        if (records) {
            record_step(sim);
        } else {
            *pc = decoded->next;
            interpret_rest(sim, decoded, decoded->routine->ops);
        }
        charge_current(p);
        if (!sim->is_running || sim->suspension.decoded)
            return;
        if (sim->caught && *pc != decoded->next) // the way into a handler is like a call
            p->jump = (Jump){JUMP_CALL, p->current, decoded->address};
        else if (mover->jump_kind && *pc != decoded->next)
            p->jump = (Jump){mover->jump_kind, mover, decoded->next};
        if (records || sim->steps >= until)
            return;
    }
}

Profile *sim_start_profile(Sim *sim, const Sources *sources) {
    Profile *p = CLONE(sim->arena, Profile, sim, sources, locator_new(sim->arena, sim->program));
    p->current = find_site(p, sim->state.slots[sim->pc]);
    return sim->profile = p;
}

static int compare_places(const void *left, const void *right) {
    const CodeSite *a = *(CodeSite *const *)left, *b = *(CodeSite *const *)right;
    if (a->place.memory != b->place.memory)
        return a->place.memory - b->place.memory;
    if (a->place.address != b->place.address)
        return a->place.address < b->place.address ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

void profile_finish(Profile *p) {
    charge_current(p);
    close_frames(p, 0, p->frames.count);
    qsort(p->sites.items, p->sites.count, sizeof(CodeSite *), compare_places);
    size_t kept = 0;
    EACH (site, p->sites)
        if ((*site)->cost.instructions || (*site)->cost.cycles || (*site)->calls)
            p->sites.items[kept++] = *site;
    p->sites.count = kept;
}
