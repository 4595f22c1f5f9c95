#include "sim/core.h"
#include "sim/interpret.h"

static uint32_t memories_in_expr(const IrExpr *e) {
    if (!e)
        return 0;
    uint32_t mask = e->op == IR_LOAD && e->array->kind == IR_MEMORY ? 1U << e->array->index : 0;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        mask |= memories_in_expr(e->operands[i]);
    return mask;
}

static uint32_t memories_in_body(const IrBody *body) {
    uint32_t mask = 0;
    EACH (s, *body) {
        mask |= memories_in_expr(s->value);
        if (ir_has_bodies(s))
            mask |= memories_in_body(&s->body) | memories_in_body(&s->otherwise);
    }
    return mask;
}

uint32_t code_memories(const Machine *machine) {
    return machine->fetch ? memories_in_body(&machine->fetch->body)
                          : 1U << machine->code->cells.index;
}

void fetcher_open(Sim *sim) {
    const Machine *machine = sim->machine;
    if (!machine->fetch)
        return;
    Arena *scratch = arena_child(sim->arena);
    RoutineBuilder builder = {scratch, &sim->state, sim->pc, .is_dry = true};
    routine_add(&builder, machine->fetch, (const IrExpr *[]){NULL}, false);
    sim->fetcher = (Fetcher){routine_finish(&builder, sim->arena), sim->state.first_temporary,
                             ir_body_has_effects(&machine->fetch->body),
                             NEW_ARRAY(sim->arena, uint64_t, machine->registers.count)};
    // It keeps its temporaries to itself, so it can run in the midst of an instruction.
    sim->state.first_temporary = sim->state.slot_count;
    arena_free(scratch);
}

static uint64_t advance(const Machine *machine, uint64_t address) {
    return machine->advance ? ir_evaluate(LAST(machine->advance->body).value, &address)
                            : position_at(machine, address, 1).next;
}

static void note_load(void *context, const Op *op, uint64_t address) {
    CodeCell *cell = context;
    if (op_loads(op)) {
        cell->storage = op->storage;
        cell->index = address;
    }
}

const Op *run_fetch(Sim *sim, CodeCell *cell, OpObserver *observe, void *context) {
    const Fetcher *fetcher = &sim->fetcher;
    uint64_t *slots = sim->state.slots;
    size_t saved_size = fetcher->has_effects ? sim->machine->registers.count * sizeof *slots : 0;
    memcpy(fetcher->saved_registers, slots, saved_size);
    slots[fetcher->address] = cell->address;
    const Op *end = interpret_routine(sim, fetcher->routine->ops, observe, context);
    cell->value = slots[end->a];
    memcpy(slots, fetcher->saved_registers, saved_size);
    return end;
}

static bool is_loaded(const Sim *sim, const CodeCell *cell) {
    size_t memory = (size_t)cell->storage->array->index;
    return memory < sim->program->images.count &&
           image_find(&sim->program->images.items[memory], cell->index);
}

CellStatus peek_cell(Sim *sim, CodeCell *cell) {
    const Machine *machine = sim->machine;
    cell->storage = NULL;
    if (machine->fetch) {
        const Op *end = run_fetch(sim, cell, note_load, cell);
        if (end->code != OP_END || end->a == NO_SLOT)
            return CELL_UNREADABLE;
    } else {
        if (cell->address >= machine->code->cells.count)
            return machine->events[EVENT_END_OF_IMAGE] ? CELL_NOT_LOADED : CELL_UNREADABLE;
        cell->storage = &sim->state.storages[machine->code->cells.index];
        cell->index = cell->address;
        cell->value = cells_get(&cell->storage->cells, cell->index);
    }
    bool is_missing = machine->events[EVENT_END_OF_IMAGE] && cell->storage && !is_loaded(sim, cell);
    return is_missing ? CELL_NOT_LOADED : CELL_READ;
}

Storage *plain_storage(Sim *sim, uint64_t address, int count) {
    const Machine *machine = sim->machine;
    Storage *code = &sim->state.storages[machine->code->cells.index];
    uint64_t end = MIN(code->cells.count, bit_mask(machine->pc_bits));
    bool is_plain = !machine->fetch && !machine->advance && !machine->events[EVENT_END_OF_IMAGE];
    return is_plain && address < end && (uint64_t)count <= end - address ? code : NULL;
}

// The usual case, without the tests for each cell. Gives the count of cells, or 0 for any other.
static int read_plainly(Sim *sim, uint64_t address, CodeCell *cells, uint64_t *values) {
    uint64_t count = (uint64_t)sim->machine->longest_form;
    Storage *code = plain_storage(sim, address, (int)count);
    if (!code)
        return 0;
    for (uint64_t i = 0; i < count; i++) {
        values[i] = cells_get(&code->cells, address + i);
        cells[i] = (CodeCell){address + i, values[i], code, address + i};
    }
    cells[count].address = address + count;
    return (int)count;
}

void read_cells(Sim *sim, uint64_t address, Reading *reading) {
    const Machine *machine = sim->machine;
    reading->cells[0].address = address;
    int count = read_plainly(sim, address, reading->cells, reading->values);
    reading->obstacle = CELL_UNREADABLE;
    for (; count < machine->longest_form; count++) {
        CodeCell *cell = &reading->cells[count];
        CellStatus status = peek_cell(sim, cell);
        if (status != CELL_READ) {
            reading->obstacle = status;
            break;
        }
        reading->values[count] = cell->value;
        cell->storage = machine->fetch ? NULL : cell->storage;
        cell[1].address = advance(machine, cell->address);
    }
    reading->count = count;
    reading->premise_count = 0;
}

void reading_decode(const Machine *machine, Reading *r) {
    r->status = r->count ? instruction_decode(machine, r->values, r->count, r->cells[0].address,
                                              &r->instruction)
                         : DECODE_TRUNCATED;
    const Form *form = r->instruction.form;
    r->length = r->status == DECODE_TRUNCATED ? r->count
                : r->status == DECODE_ILLEGAL ? machine->shortest_form
                                              : form->length;
    r->next = r->cells[r->length].address;
    r->extent = r->status == DECODED ? r->length : r->count;
    if (r->status == DECODED)
        EACH (rival, form->carved)
            r->extent = MAX(r->extent, MIN((*rival)->length, r->count));
}

void read_instruction(Sim *sim, uint64_t address, Reading *reading) {
    read_cells(sim, address, reading);
    reading_decode(sim->machine, reading);
}

void reading_write_cells(const Sim *sim, Writer *out, const Reading *reading) {
    for (int i = 0; i < reading->length; i++) {
        if (i)
            write_char(out, ' ');
        write_hex(out, reading->cells[i].value, hex_digits(sim->machine->code->cells.bits));
    }
}

void reading_write_text(const Sim *sim, Writer *out, const Reading *reading) {
    if (reading->status == DECODED)
        instruction_write(out, sim->machine->dialects.items[0], &reading->instruction, 0, NULL);
    else
        write_char(out, '?');
}
