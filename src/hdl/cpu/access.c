// Reading and writing registers, memories and the host.
#include "hdl/cpu/builder.h"

const RegisterFile *core_file_of(const Core *core, const IrVar *var, uint64_t *index) {
    EACH (file, core->files) {
        const IrArray *array = (*file)->array;
        *index = (uint64_t)(var->index - array->variables[0]->index);
        if (*index < array->count)
            return *file;
    }
    return NULL;
}

const RegisterFile *file_of_array(const Core *core, const IrArray *array, uint64_t *first) {
    if (array->kind != IR_REGISTERS || !array->variables[0])
        return NULL;
    const RegisterFile *file = core_file_of(core, array->variables[0], first);
    for (uint64_t i = 0; file && i < array->count; i++)
        if (*first + i >= file->array->count ||
            array->variables[i] != file->array->variables[*first + i])
            return NULL;
    return file;
}

static const IrExpr *index_in(Builder *b, const RegisterFile *file, const IrExpr *subscript,
                              uint64_t first) {
    int bits = file->index->var.bits;
    return operate(b, IR_ADD, bits, widened(b, subscript, bits, false), number(b, bits, first),
                   NULL);
}

// A register's value if this clock already has it, from a read or a write; else NULL.
static const IrExpr *at_hand(const Thread *thread, const RegisterFile *file, const IrExpr *index) {
    const IrExpr *writes = transfer_to(&thread->transfers, file->write);
    index = value_in(thread, index);
    if (writes && ir_is_const(writes, 1) && transfer_to(&thread->transfers, file->index) == index)
        return transfer_to(&thread->transfers, file->value);
    for (int port = 0; port < READ_PORTS; port++)
        if (transfer_to(&thread->transfers, file->ports[port].holds) == index)
            return file->ports[port].value->value;
    return NULL;
}

void start_file_read(Builder *b, const RegisterFile *file, int port, const IrExpr *index) {
    set_number(b, file->ports[port].read, 1);
    set(b, file->ports[port].index, index);
    set(b, file->ports[port].holds, index);
    EACH (thread, b->threads)
        for (size_t i = 0; i < COUNT(b->factors); i++)
            forget(&thread->transfers, b->factors[i]);
}

static const IrExpr *read_file(Builder *b, const RegisterFile *file, const IrExpr *index) {
    const Signal *result = new_temporary(b, file->array->bits);
    bool is_at_hand = true;
    EACH (thread, b->threads)
        is_at_hand &= at_hand(thread, file, index) != NULL;
    if (is_at_hand) {
        EACH (thread, b->threads)
            set_in(b, thread, result, at_hand(thread, file, index));
        return result->value;
    }
    if (is_set_anywhere(b, file->write))
        cut(b);
    int port = b->next_port++ % READ_PORTS;
    start_file_read(b, file, port, index);
    cut(b);
    set(b, result, file->ports[port].value->value);
    return result->value;
}

static void write_file(Builder *b, const RegisterFile *file, const IrExpr *index,
                       const IrExpr *value) {
    if (is_set_anywhere(b, file->write))
        cut(b);
    EACH (thread, b->threads) {
        const IrExpr *writes = number(b, 1, 1), *place = value_in(thread, index);
        for (uint64_t i = 0; i < file->array->count; i++)
            if (file->array->variables[i]->is_fixed)
                writes = binary(b, IR_AND, writes, with_number(b, IR_NE, place, i));
        set_in(b, thread, file->write, writes);
        for (int port = 0; port < READ_PORTS; port++)
            forget(&thread->transfers, file->ports[port].holds);
    }
    set(b, file->index, index);
    set(b, file->value, value);
}

const IrExpr *read_register(Builder *b, const IrVar *var) {
    uint64_t index = 0;
    const RegisterFile *file = core_file_of(b->core, var, &index);
    const Signal *signal = b->core->registers[var->index];
    if (var->is_fixed || (!file && !signal))
        return number(b, var->bits, var->initial);
    return file ? read_file(b, file, number(b, file->index->var.bits, index)) : signal->value;
}

void write_register(Builder *b, const IrVar *var, const IrExpr *value) {
    uint64_t index = 0;
    const RegisterFile *file = core_file_of(b->core, var, &index);
    if (file)
        write_file(b, file, number(b, file->index->var.bits, index), value);
    else if (b->core->registers[var->index])
        set(b, b->core->registers[var->index], value);
    if (var == &b->machine->pc->var && b->core->prefetcher.bus)
        set_number(b, b->core->prefetcher.jump, 1);
}

// Between a number and its cells in the order of their addresses.
static const IrExpr *reordered(Builder *b, const IrArray *array, const IrExpr *x, bool is_load) {
    int count = x->bits / array->bits;
    if (array->order == ORDER_LITTLE)
        return x;
    const IrExpr *result = number(b, x->bits, 0);
    for (int offset = 0; offset < count; offset++) {
        int part = part_at(array->order, offset, count);
        const IrExpr *cell = bits_of(b, x, (is_load ? offset : part) * array->bits, array->bits);
        result = placed(b, result, cell, (is_load ? part : offset) * array->bits);
    }
    return result;
}

static Bus *request(Builder *b, const IrArray *array, const IrExpr *subscript, int bits) {
    Bus *bus = b->core->buses.items[array->index];
    subscript = widened(b, subscript, bus->address->var.bits, false);
    if (is_set_anywhere(b, bus->address))
        cut(b);
    set(b, bus->address, subscript);
    set_number(b, bus->count, (uint64_t)(bits / array->bits));
    return bus;
}

static const IrExpr *load(Builder *b, const IrArray *array, int bits, const IrExpr *subscript) {
    Bus *bus = request(b, array, subscript, bits);
    bus->is_read = true;
    set_number(b, bus->read, 1);
    cut(b);
    cut(b);
    const Signal *result = new_temporary(b, bits);
    EACH (thread, b->threads)
        set_in(b, thread, result,
               reordered(b, array, bits_of(b, bus->read_data->value, 0, bits), true));
    return result->value;
}

static void store(Builder *b, const IrArray *array, const IrExpr *subscript, const IrExpr *value) {
    Bus *bus = request(b, array, subscript, value->bits);
    bus->is_written = true;
    set_number(b, bus->write, 1);
    EACH (thread, b->threads)
        set_in(b, thread, bus->write_data,
               resized(b, reordered(b, array, value_in(thread, value), false),
                       bus->write_data->var.bits, false));
}

// Of a table, or of registers that are not one file.
static const IrExpr *pick(Builder *b, const IrArray *array, const IrExpr *subscript) {
    const IrExpr **atoms = NEW_ARRAY(b->arena, const IrExpr *, array->count);
    const IrExpr **values = NEW_ARRAY(b->arena, const IrExpr *, array->count);
    for (uint64_t i = 0; i < array->count; i++)
        atoms[i] = array->kind == IR_TABLE ? number(b, array->bits, array->values[i])
                   : array->variables[i]   ? read_register(b, array->variables[i])
                                           : NULL;
    const Signal *result = new_temporary(b, array->bits);
    EACH (thread, b->threads) {
        for (uint64_t i = 0; i < array->count; i++)
            values[i] = atoms[i] ? value_in(thread, atoms[i]) : NULL;
        set_in(b, thread, result, chosen(b, value_in(thread, subscript), values, array->count));
    }
    return result->value;
}

const IrExpr *read_array(Builder *b, const IrArray *array, int bits, const IrExpr *subscript) {
    uint64_t first = 0;
    const RegisterFile *file = file_of_array(b->core, array, &first);
    if (file)
        return read_file(b, file, index_in(b, file, subscript, first));
    return array->kind == IR_MEMORY ? load(b, array, bits, subscript) : pick(b, array, subscript);
}

static void write_one_of(Builder *b, const IrArray *array, const IrExpr *subscript,
                         const IrExpr *value) {
    subscript = kept(b, subscript);
    value = kept(b, value);
    for (uint64_t i = 0; i < array->count && i <= bit_mask(subscript->bits); i++) {
        if (!array->variables[i])
            continue;
        Threads others =
            fork_on(b, operate(b, IR_EQ, 1, subscript, number(b, subscript->bits, i), NULL));
        write_register(b, array->variables[i], value);
        join(b, others);
    }
}

void write_array(Builder *b, const IrArray *array, const IrExpr *subscript, const IrExpr *value) {
    uint64_t first = 0;
    const RegisterFile *file = file_of_array(b->core, array, &first);
    if (file)
        write_file(b, file, index_in(b, file, subscript, first), value);
    else if (array->kind == IR_MEMORY)
        store(b, array, subscript, value);
    else
        write_one_of(b, array, subscript, value);
}

// The core does not wait for output to be done, so the request before may still stand.
static void await_host(Builder *b) {
    const IrExpr *is_asking = b->core->host.request->value;
    Threads unhindered = fork_on(b, is_asking);
    cut(b);
    wait_for(b, inverse(b, is_asking));
    join(b, unhindered);
}

const IrExpr *ask_host(Builder *b, IrService service, const IrExpr *value, int answer_bits) {
    const HostPort *host = &b->core->host;
    int bits = host->value->var.bits;
    // A question for a number says how large that may be.
    value = value ? widened(b, value, bits, service == IR_PRINT_SIGNED)
                  : number(b, bits, bit_mask(answer_bits));
    b->core->services |= 1U << service;
    if (is_set_anywhere(b, host->start))
        cut(b);
    await_host(b);
    set(b, host->value, value);
    set_number(b, host->service, service);
    set_number(b, host->start, 1);
    if (!answer_bits)
        return NULL;
    cut(b);
    wait_for(b, host->is_done->value);
    return widened(b, kept(b, host->answer->value), answer_bits, false);
}
