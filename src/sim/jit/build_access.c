// Builds accesses to memories, tables and register files from loads and stores of the host.
#include "sim/jit/builder.h"

static Node *with_constant(Builder *b, IrOp op, int bits, Node *a, uint64_t constant) {
    Values *v = b->values;
    return value_apply(v, op, ir_ops[op].is_test ? 1 : bits, bits, a, value_constant(v, constant));
}

// An access to `bits` at element `index + offset` of a host array.
static Node element(NodeKind kind, const void *array, size_t scale, Node *index, uint64_t offset,
                    int bits) {
    if (is_operation(index, IR_ADD) && is_constant(index->operands[1]) &&
        (index->bits == 64 ||
         (UnsignedWide)index->operands[0]->possible + index->operands[1]->constant <=
             bit_mask(index->bits))) {
        offset += index->operands[1]->constant;
        index = index->operands[0];
    }
    if (is_operation(index, IR_OR) && is_constant(index->operands[1]) &&
        !(index->operands[0]->possible & index->operands[1]->constant)) {
        offset += index->operands[1]->constant;
        index = index->operands[0];
    }
    if (is_constant(index)) {
        offset += index->constant;
        index = NULL;
    }
    return (Node){kind, .bits = (uint8_t)bits, .scale = (uint8_t)scale, .operands = {index},
                  .address = (uintptr_t)array + offset * scale};
}

static Node cell_access(NodeKind kind, const Storage *storage, Node *index, int offset, int count) {
    size_t size = cell_size(storage->cells.bits);
    return element(kind, storage->cells.data, size, index, (uint64_t)offset, 8 * (int)size * count);
}

static Node *add_load(Builder *b, Node load, int value_bits) {
    load.possible = bit_mask(value_bits);
    return add_effect(b, load);
}

static Node *add_store(Builder *b, Node store, Node *value) {
    // The store itself drops the bits above it.
    bool is_cut = is_operation(value, IR_AND) && is_constant(value->operands[1]) &&
                  value->operands[1]->constant == bit_mask(store.bits);
    store.operands[1] = is_cut ? value->operands[0] : value;
    return add_effect(b, store);
}

static Node *load_memory(Builder *b, Node load, int value_bits) {
    Node *value = memory_recall(&b->memory, &load);
    if (!value) {
        value = add_load(b, load, value_bits);
        memory_note(&b->memory, value, value);
    }
    return value;
}

static void store_memory(Builder *b, Node store, Node *value) {
    b->keeps_constant |= is_constant(value);
    memory_note(&b->memory, add_store(b, store, value), value);
}

Node *load_cell(Builder *b, const Storage *storage, uint64_t index) {
    Node load = cell_access(NODE_LOAD, storage, value_constant(b->values, index), 0, 1);
    return load_memory(b, load, storage->array->bits);
}

// Whether several cells are one integer of the host, if need be with its bytes swapped.
static bool is_one_word(const Storage *storage, int bits) {
    bool is_swapped = storage->cells.bits == 8 && storage->array->order == ORDER_BIG;
    return (storage->is_native || is_swapped) && (size_t)bits == 8 * cell_size(bits);
}

static Node *load_cells(Builder *b, const Storage *storage, Node *index, int bits) {
    int count = cells_in(storage, bits), cell_bits = storage->array->bits;
    if (count > 1 && is_one_word(storage, bits)) {
        Node *word = load_memory(b, cell_access(NODE_LOAD, storage, index, 0, count), bits);
        return storage->is_native ? word : value_swap_bytes(b->values, word, bits);
    }
    Node *value = value_constant(b->values, 0);
    for (int i = 0; i < count; i++) {
        Node *cell = load_memory(b, cell_access(NODE_LOAD, storage, index, i, 1), cell_bits);
        int low = part_at(storage->array->order, i, count) * cell_bits;
        cell = with_constant(b, IR_SHL, MAX(bits, cell_bits), cell, (uint64_t)low);
        value = value_apply(b->values, IR_OR, bits, bits, value, cell);
    }
    return with_constant(b, IR_AND, 64, value, bit_mask(bits));
}

static void store_cells(Builder *b, const Storage *storage, Node *index, int bits, Node *value) {
    int count = cells_in(storage, bits), cell_bits = storage->array->bits;
    if (count > 1 && is_one_word(storage, bits)) {
        store_memory(b, cell_access(NODE_STORE, storage, index, 0, count),
                     storage->is_native ? value : value_swap_bytes(b->values, value, bits));
        return;
    }
    for (int i = 0; i < count; i++) {
        int low = part_at(storage->array->order, i, count) * cell_bits;
        Node *part = with_constant(b, IR_LSHR, 64, value, (uint64_t)low);
        Node store = cell_access(NODE_STORE, storage, index, i, 1);
        store_memory(b, store, with_constant(b, IR_AND, 64, part, bit_mask(cell_bits)));
    }
}

// Marks do not change while a block runs, so the latest look at some may also take in these.
static bool joins_latest_trap(const Builder *b, const Node *trap) {
    Node *latest = b->latest_trap;
    if (!latest || latest->operands[0] != trap->operands[0] || latest->bits != trap->bits)
        return false;
    uintptr_t first = MIN(latest->address, trap->address), size = trap->bits / 8U;
    uintptr_t distance = MAX(latest->address, trap->address) - first;
    if (distance && (distance != size || size == 4 || is_side(b)))
        return false;
    latest->address = first;
    latest->bits = (uint8_t)(8 * (size + distance));
    return true;
}

static bool check_marks(Builder *b, Op *op, Node *index, int count) {
    uint8_t *marks = op->storage->marks;
    if (!marks || (is_constant(index) && claim_as_data(op->storage, index->constant, count)))
        return true;
    for (int done = 0, size = 4; done < count; done += size) {
        while (size > count - done)
            size /= 2;
        Node trap = element(NODE_TRAP, marks, 1, index, (uint64_t)done, 8 * size);
        if (joins_latest_trap(b, &trap))
            continue;
        if (!interpret_if_trapped(b, op, trap))
            return false;
        b->latest_trap = LAST(b->path->effects);
    }
    return true;
}

// The interpreter notes the first store to a page. Looking for its note is faster than repeating
// it.
static bool check_page_is_noted(Builder *b, Op *op, Node *index) {
    const Storage *storage = op->storage;
    if (!storage->stored)
        return true;
    Node *page = with_constant(b, IR_LSHR, 64, index, (uint64_t)storage->page_shift);
    Node *note = load_memory(b, element(NODE_LOAD, storage->stored, 1, page, 0, 8), 8);
    return interpret_if(b, op, with_constant(b, IR_EQ, 8, note, 0));
}

static bool build_memory_access(Builder *b, Op *op) {
    const Storage *storage = op->storage;
    Node *index = read_slot(b, op->a);
    int count = cells_in(storage, op->bits);
    if (count > 1 && !storage->mirror_cells) {
        uint64_t first_to_wrap =
            storage->cells.count - MIN(storage->cells.count, (uint64_t)count - 1);
        int bits = bits_needed(index->possible | first_to_wrap);
        Node *fits = with_constant(b, IR_ULT, bits, index, first_to_wrap);
        if (!interpret_if(b, op, value_as_test(b->values, fits, true)))
            return false;
    }
    index = within_guessed_page(b, index);
    if (op->to != NO_SLOT) {
        write_slot(b, op->to, load_cells(b, storage, index, op->bits));
        return true;
    }
    if (!check_marks(b, op, index, count) || !check_page_is_noted(b, op, index))
        return false;
    store_cells(b, storage, index, op->bits,
                with_constant(b, IR_AND, 64, read_slot(b, op->b), bit_mask(op->bits)));
    return true;
}

// Whether the file's registers lie side by side in their slots, and stay there.
static bool is_indexable(const Machine *machine, const IrArray *file) {
    for (uint64_t i = 0; i < file->count; i++) {
        const IrVar *var = file->variables[i];
        if (!var || var->index != file->variables[0]->index + (int)i ||
            !machine->registers.items[var->index]->is_indexed)
            return false;
    }
    return true;
}

static bool build_file_access(Builder *b, Op *op) {
    const IrArray *file = op->array;
    if (!is_indexable(b->sim->machine, file)) {
        leave_before(b, op, EXIT_TO_INTERPRETER);
        return false;
    }
    const uint64_t *slots = &b->sim->state.slots[file->variables[0]->index];
    Node *index = read_slot(b, op->a);
    if (op->code == OP_READ_FILE) {
        Node load = element(NODE_LOAD, slots, sizeof *slots, index, 0, 64);
        write_slot(b, op->to, add_load(b, load, file->bits));
        return true;
    }
    add_store(b, element(NODE_STORE, slots, sizeof *slots, index, 0, 64), read_slot(b, op->b));
    for (uint64_t i = 0; i < file->count; i++)
        if (file->variables[i]->is_fixed)
            write_slot(b, file->variables[i]->index,
                       value_constant(b->values, file->variables[i]->initial));
    return true;
}

bool build_access(Builder *b, Op *op) {
    if (op->code == OP_READ_FILE || op->code == OP_WRITE_FILE)
        return build_file_access(b, op);
    if (op->code != OP_READ_TABLE)
        return guess_lookup(b, op) || build_memory_access(b, op);
    const IrArray *table = op->array;
    Node *index = read_slot(b, op->a);
    if (is_constant(index) && index->constant < table->count)
        write_slot(b, op->to, value_constant(b->values, table->values[index->constant]));
    else
        write_slot(b, op->to,
                   add_load(b,
                            element(NODE_LOAD, table->values, sizeof *table->values, index, 0, 64),
                            table->bits));
    return true;
}
