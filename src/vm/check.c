#include "vm/check.h"

#include "link/link.h"
#include "vm/runtime.h"
#include "vm/stepper.h"

enum {
    STATES = 256,  // for each form
    REGISTERS = 8, // that operands name
    DATA_BYTES = 0x1000,
    CODE_BYTES = 0x400,
};

typedef struct {
    Arena *arena;
    Diags *diags;
    const Abi *abi;
    Sim *guest;
    Stepper host;
    uint64_t seed;
    uint32_t main_loop;
    uint32_t data, code;   // where pointers point, and where instructions lie
    bool has_pointers;     // the instruction takes some words as addresses
    uint32_t compared_end; // of the memory
    Instruction instruction;
    uint8_t before[STACK_PAGE + PAGE];
    uint32_t stack_before;
} Checker;

static uint32_t draw(Checker *c, uint32_t count) {
    return (uint32_t)(random_next(&c->seed) % count);
}

static uint32_t draw_byte(Checker *c) {
    static const uint8_t edges[] = {0, 0, 0, 1, 2, 0x7F, 0x80, 0xFE, 0xFF, 0xFF};
    return draw(c, 2) ? draw(c, BYTE_VALUES) : edges[draw(c, COUNT(edges))];
}

static uint32_t draw_word(Checker *c) {
    uint32_t high = c->has_pointers ? (c->data + draw(c, DATA_BYTES)) / PAGE : draw_byte(c);
    return high * PAGE + draw_byte(c);
}

static void put(const Checker *c, uint32_t address, uint32_t value, int bytes) {
    for (int i = 0; i < bytes; i++, address++, value >>= 8) {
        sim_set_cell(c->guest, c->abi->machine->code, address, value);
        sim_set_cell(c->host.sim, c->abi->host->code, address, value);
    }
}

static uint32_t guest_byte(const Checker *c, uint32_t address) {
    return (uint32_t)sim_cell(c->guest, c->abi->machine->code, address);
}

static uint32_t host_byte(const Checker *c, uint32_t address) {
    return (uint32_t)sim_cell(c->host.sim, c->abi->host->code, address);
}

// `values` has the latest expression of each local.
static bool is_pointer(const IrExpr *address, const IrExpr **values) {
    while (address->op == IR_VAR && address->var->storage == IR_LOCAL &&
           values[address->var->index])
        address = values[address->var->index];
    return ir_upper_bound(address) >= STACK_PAGE + PAGE;
}

static bool reads_through_pointer(const IrExpr *e, const IrExpr **values) {
    bool does = e && e->op == IR_LOAD && is_pointer(e->operands[0], values);
    for (int i = 0; e && i < ir_ops[e->op].operand_count; i++)
        does |= reads_through_pointer(e->operands[i], values);
    return does;
}

static bool uses_pointers(const IrBody *body, const IrExpr **values) {
    bool does = false;
    EACH (s, *body) {
        does |= reads_through_pointer(s->value, values) ||
                (s->kind == IR_STORE && is_pointer(s->subscript, values));
        if (s->kind == IR_ASSIGN && s->var->storage == IR_LOCAL)
            values[s->var->index] = s->value->op == IR_VAR ? NULL : s->value;
        if (ir_has_bodies(s))
            does |= uses_pointers(&s->body, values) || uses_pointers(&s->otherwise, values);
    }
    return does;
}

// The address of a register, with some on either side if there is room.
static uint32_t draw_place(Checker *c) {
    const Abi *abi = c->abi;
    uint32_t room = (abi->rstack_top - abi->zero_page.start) / 2;
    uint32_t above = MIN(room, REGISTERS + 2);
    return abi->rstack_top - 2 * (above + draw(c, room - above + 1));
}

// The stack holds addresses of registers, since some instructions take its bytes for those.
static void draw_state(Checker *c) {
    const Abi *abi = c->abi;
    uint32_t stack = c->stack_before = 0x80 + draw(c, 0x40), window = draw_place(c);
    for (uint32_t at = stack + 1; at < stack + 32; at++)
        put(c, STACK_PAGE + at, draw_place(c), 1);
    for (uint32_t i = 0; i < REGISTERS + 2; i++)
        put(c, window + 2 * i, draw_word(c), 2);
    EACH (variable, abi->machine->variables)
        put(c, (uint32_t)variable->address,
            variable->bits == 8 ? stack + draw(c, 16) : draw_word(c), variable->bits / 8);
    put(c, abi->cstack, draw(c, BYTE_VALUES), 1);
    put(c, abi->rptr, window, 1);
    put(c, abi->pptr, window + 2 * draw(c, REGISTERS), 1);
    sim_set_register(c->guest, abi->stack_pointer, stack);
    sim_set_register(c->host.sim, c->host.s, stack);
}

static uint64_t draw_stored(Checker *c, const Field *field) {
    if (field->type->mark)
        return draw(c, REGISTERS);
    if (field->bits > 8) // a comparison should sometimes hold
        return draw(c, 4) ? draw_word(c)
                          : guest_byte(c, guest_byte(c, c->abi->pptr)) +
                                PAGE * guest_byte(c, guest_byte(c, c->abi->pptr) + 1);
    return draw_byte(c);
}

static bool draw_instruction(Checker *c, const Form *form, uint32_t address) {
    uint64_t cells[MAX_FORM_CELLS];
    memcpy(cells, form->fixed, (size_t)form->length * sizeof *cells);
    for (size_t i = 0; i < form->fields.count; i++)
        form_place_field(form, (int)i, draw_stored(c, &form->fields.items[i]), cells);
    for (int i = 0; i < form->length; i++)
        put(c, address + (uint32_t)i, (uint32_t)cells[i], 1);
    return form_matches(form, cells, position_at(c->abi->machine, address, form->length),
                        &c->instruction);
}

// Bytes that the runtime may use for itself.
static bool is_runtimes(const Checker *c, uint32_t address) {
    const Abi *abi = c->abi;
    uint32_t stack = (uint32_t)sim_register(c->guest, abi->stack_pointer);
    if (address / PAGE == STACK_PAGE / PAGE)
        return address % PAGE <= stack ||
               (address % PAGE <= c->stack_before && guest_byte(c, address) == c->before[address]);
    return address - abi->temporaries < TEMPORARY_BYTES || address - abi->iptr < 2 ||
           address == abi->iptr_offset || address == abi->pptr || area_holds(abi->runtime, address);
}

static const char *name_of_byte(const Checker *c, uint32_t address) {
    const Abi *abi = c->abi;
    EACH (variable, abi->machine->variables)
        if (address - variable->address < (uint64_t)variable->bits / 8)
            return arena_printf(c->arena, "`%s%s`", variable->name,
                                address > variable->address ? "+1" : "");
    uint32_t offset = address - c->before[abi->rptr];
    if (address < abi->rstack_top && offset < PAGE)
        return arena_printf(c->arena, "the %s byte of r%u", offset % 2 ? "high" : "low",
                            offset / 2);
    return arena_printf(c->arena, "the byte at $%04X", address);
}

static const char *differ(const Checker *c, const char *what, uint64_t got, uint64_t wanted) {
    return got == wanted ? NULL
                         : arena_printf(c->arena, "%s is $%02X, but the semantics give $%02X", what,
                                        (unsigned)got, (unsigned)wanted);
}

static const char *compare_memory(const Checker *c) {
    const uint8_t *wanted = sim_cells(c->guest, c->abi->machine->code)->data;
    const uint8_t *got = sim_cells(c->host.sim, c->abi->host->code)->data;
    for (uint32_t page = 0; page < c->compared_end; page += PAGE) {
        if (area_holds(c->abi->runtime, page) || memcmp(wanted + page, got + page, PAGE) == 0)
            continue;
        for (uint32_t at = page; at < page + PAGE; at++)
            if (wanted[at] != got[at] && !is_runtimes(c, at))
                return differ(c, name_of_byte(c, at), got[at], wanted[at]);
    }
    return NULL;
}

static const char *first_difference(const Checker *c) {
    const Abi *abi = c->abi;
    const Sim *host = c->host.sim;
    const char *found[] = {differ(c, "the next instruction's address",
                                  stepper_bytecode_address(&c->host),
                                  sim_register(c->guest, abi->machine->pc)),
                           differ(c, "X, the address of the prior register,",
                                  sim_register(host, c->host.x), guest_byte(c, abi->pptr)),
                           differ(c, "the stack pointer", sim_register(host, c->host.s),
                                  sim_register(c->guest, abi->stack_pointer)),
                           compare_memory(c)};
    for (size_t i = 0; i < COUNT(found); i++)
        if (found[i])
            return found[i];
    return NULL;
}

static const char *run_handler(Checker *c, uint32_t address) {
    const Abi *abi = c->abi;
    Sim *host = c->host.sim;
    uint32_t offset = draw(c, 2) ? draw(c, PAGE / 2 + 4) : PAGE / 2 - draw(c, 4);
    sim_set_cell(host, abi->host->code, abi->iptr, address - offset);
    sim_set_cell(host, abi->host->code, abi->iptr + 1, (address - offset) / PAGE);
    sim_set_register(host, c->host.y, offset);
    sim_set_register(host, c->host.x, host_byte(c, abi->pptr));
    sim_set_cell(host, abi->host->code, abi->pptr, draw(c, BYTE_VALUES));
    sim_set_register(host, abi->host->pc, c->main_loop);
    // Past 127, the dispatch first comes round again.
    bool has_arrived = stepper_run_to_dispatch(&c->host) &&
                       (offset < PAGE / 2 - 1 || stepper_run_to_dispatch(&c->host));
    return has_arrived ? first_difference(c) : "it never reaches the next instruction";
}

static void report(const Checker *c, const char *difference, bool is_small) {
    const Abi *abi = c->abi;
    const Form *form = plain_form(c->instruction.form);
    Writer text = writer_in_memory(c->arena);
    instruction_write(&text, abi->machine->dialects.items[0], &c->instruction, 0, NULL);
    Span handler = is_small ? form->handler.small : form->handler.fast;
    diag_error(c->diags, handler.offset ? handler : form->span, "after `%s`, %s",
               writer_string(&text), difference);
    text = writer_in_memory(c->arena);
    uint32_t window = c->before[abi->rptr];
    for (uint32_t i = 0; i < REGISTERS + 1; i++)
        write_format(&text, " r%u=$%02X%02X", i, c->before[window + 2 * i + 1],
                     c->before[window + 2 * i]);
    diag_note(c->diags, (Span){0}, "before it: r%u was prior, rptr=$%02X cstack=$%02X S=$%02X%s",
              (c->before[abi->pptr] - window) / 2, window, c->before[abi->cstack], c->stack_before,
              writer_string(&text));
}

// Gives both machines the same memory again, and a fresh start.
static void align_machines(Checker *c, uint32_t end) {
    const uint8_t *guest = sim_cells(c->guest, c->abi->machine->code)->data;
    const uint8_t *host = sim_cells(c->host.sim, c->abi->host->code)->data;
    for (uint32_t at = 0; at < end; at++)
        if (guest[at] != host[at] && !area_holds(c->abi->runtime, at))
            put(c, at, host[at], 1);
    sim_resume(c->guest);
    sim_resume(c->host.sim);
}

// The number of states that agreed, or -1. One in which the semantics stop does not count.
static int check_form(Checker *c, const Form *form, bool is_small) {
    const IrFunction *semantics = form->semantics;
    if (!semantics)
        return 0;
    c->has_pointers = uses_pointers(&semantics->body,
                                    NEW_ARRAY(c->arena, const IrExpr *, semantics->locals.count));
    int agreed = 0;
    for (int turn = 0; turn < STATES; turn++) {
        uint32_t address = c->code + draw(c, CODE_BYTES);
        // A stray store stays to be found later.
        c->compared_end = c->has_pointers || turn % 32 == 31 ? MEMORY_BYTES : sizeof c->before;
        align_machines(c, sizeof c->before);
        draw_state(c);
        if (!draw_instruction(c, form, address))
            continue;
        memcpy(c->before, sim_cells(c->guest, c->abi->machine->code)->data, sizeof c->before);
        sim_set_register(c->guest, c->abi->machine->pc, address);
        if (sim_run(c->guest, 1).reason != STOP_STEP_LIMIT)
            continue;
        const char *difference = run_handler(c, address);
        if (difference) {
            report(c, difference, is_small);
            align_machines(c, MEMORY_BYTES);
            return -1;
        }
        agreed++;
    }
    return agreed;
}

// A pointer, the sum of two and the instruction must all lie outside the runtime.
static void choose_places(Checker *c) {
    Area runtime = c->abi->runtime;
    bool is_low = runtime.start + runtime.size <= 0x4000, is_high = runtime.start >= 0x5000;
    c->data = is_low ? 0x4000 : is_high ? 0x1000 : 0xD000;
    c->code = is_low || !is_high ? 0xF000 : 0x0800;
    for (uint32_t at = STACK_PAGE + PAGE; at < MEMORY_BYTES; at++)
        if (!area_holds(runtime, at))
            put(c, at, draw(c, BYTE_VALUES), 1);
}

static void check_all(Checker *c, bool is_small, CheckTally *tally) {
    const Forms *forms = &c->abi->machine->forms;
    choose_places(c);
    for (size_t i = 0; i < forms->count; i++) {
        const Form *form = forms->items[i];
        if (form->plain)
            continue;
        int agreed = check_form(c, form, is_small);
        if (agreed > 0 && i + 1 < forms->count && forms->items[i + 1]->plain) {
            int more = check_form(c, forms->items[i + 1], is_small);
            agreed = more < 0 ? more : agreed + more;
        }
        if (!agreed)
            PUSH(c->arena, tally->unchecked, form->mnemonic);
        tally->handlers += agreed > 0;
        tally->compiled += agreed > 0 && !form->handler.fast.offset;
        tally->states += (uint64_t)MAX(agreed, 0);
    }
}

CheckTally check_handlers(Arena *arena, Diags *diags, const Abi *abi, bool is_small) {
    static const SimOptions options = {ENGINE_INTERP};
    CheckTally tally = {0};
    const Runtime *runtime = runtime_build(arena, diags, abi, (RuntimePlan){is_small});
    const Program *program =
        runtime ? link_program(arena, diags, abi->host, runtime->object) : NULL;
    const Program *empty = link_program(arena, diags, abi->machine, NEW(arena, Object));
    Checker c = {arena, diags, abi, .seed = 1};
    if (!program || !empty || !stepper_open(arena, diags, abi, program, &c.host))
        return tally;
    c.main_loop = runtime_label(runtime, "mainLoop0");
    c.guest = sim_new(arena, diags, abi->machine, empty, &options);
    if (c.guest) {
        check_all(&c, is_small, &tally);
        sim_free(c.guest);
    }
    sim_free(c.host.sim);
    return tally;
}
