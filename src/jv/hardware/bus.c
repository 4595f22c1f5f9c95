// The variables on the control bus.
#include "jv/hardware/circuit.h"

// Whether a word belongs to a variable, and to which element.
typedef struct {
    const IrExpr *is_hit, *element;
} Decoded;

typedef struct {
    Circuit *c;
    const Bus *bus;
    const JvVariable *v;
    Memory *memory;
} Attachment;

// Words are compared in the bits that the map needs; the bits above are tested once for all.
static const IrExpr *is_word(const Circuit *c, const IrExpr *word, uint64_t number) {
    int bits = bits_needed(c->g->program->word_end - 1);
    return both_of(c, equal_to(c, ir_slice(c->arena, word, bits, word->bits), 0),
                   equal_to(c, ir_resize(c->arena, word, bits, false), number));
}

static Decoded decode(const Attachment *a, const IrExpr *word, uint32_t half) {
    Circuit *c = a->c;
    const JvVariable *v = a->v;
    int bits = bits_needed(c->g->program->word_end);
    if (!v->array.count)
        return (Decoded){is_word(c, word, v->word + half)};
    const IrExpr *offset = ir_binary(c->arena, IR_SUB, ir_resize(c->arena, word, bits, false),
                                     ir_const(c->arena, bits, v->word + half)),
                 *stride = ir_const(c->arena, bits, v->stride);
    const IrExpr *is_within =
        both_of(c, equal_to(c, ir_slice(c->arena, word, bits, word->bits), 0),
                ir_binary(c->arena, IR_ULE, offset,
                          ir_const(c->arena, bits, (v->array.count - 1) * v->stride)));
    return (Decoded){
        both_of(c, is_within, equal_to(c, ir_binary(c->arena, IR_UREM, offset, stride), 0)),
        ir_binary(c->arena, IR_UDIV, offset, stride)};
}

static uint64_t word_of(const JvVariable *v, uint64_t element) {
    return v->word + element * v->stride;
}

static const IrExpr *new_latch(const Attachment *a, const char *ending) {
    return hdl_register(a->c->top, text_join(a->c->arena, a->v->name, ending), 32);
}

// ---- Writing

// Addresses are decoded in the top module, so that objects of one class can share theirs.
static const IrExpr *strobe(const Attachment *a, const char *name, const char *ending,
                            const IrExpr *value) {
    const IrExpr *wire = hdl_wire(
        a->c->top, text_join(a->c->arena, hdl_legal_name(a->c->arena, name), ending), 1, value);
    hdl_signal_of(wire)->is_control = true;
    return wire;
}

// A variable of two words keeps the low one aside until the high one comes.
static const IrExpr *written_value(const Attachment *a) {
    Circuit *c = a->c;
    const Bus *bus = a->bus;
    int bits = a->v->var.bits;
    const IrExpr *data = ir_resize(c->arena, bus->data, bits, false);
    if (bits <= 32)
        return data;
    const IrExpr *low = new_latch(a, "_low");
    const IrExpr *is_set = both_of(c, bus->is_writing, decode(a, bus->write_word, 0).is_hit);
    hdl_update(low, strobe(a, a->v->name, "_low_set", is_set), bus->data, (Span){0});
    return either_of(c, ir_binary(c->arena, IR_SHL, data, ir_const(c->arena, 8, 32)),
                     ir_resize(c->arena, low, bits, false));
}

static void attach_writes(const Attachment *a) {
    Circuit *c = a->c;
    const JvVariable *v = a->v;
    const Bus *bus = a->bus;
    const IrExpr *value = written_value(a);
    uint32_t last = v->var.bits > 32;
    if (a->memory) {
        Ram *ram = circuit_ram(c, a->memory);
        Decoded at = decode(a, bus->write_word, last);
        PUSH(c->arena, ram->writes,
             (Use){
                 bus->is_writing,
                 circuit_slow_enable(c, a->memory->is_fast, both_of(c, bus->is_writing, at.is_hit)),
                 at.element, value, v->var.span});
        return;
    }
    Home **homes = graph_storage(c->g, v)->homes;
    for (uint64_t i = 0; i < MAX(v->array.count, 1); i++) {
        if (v->access == ACCESS_WRITE && !(homes && homes[i]))
            continue;
        Home *home = graph_home(c->g, v, i);
        const IrExpr *is_set =
            strobe(a, home->name, "_set",
                   both_of(c, bus->is_writing, is_word(c, bus->write_word, word_of(v, i) + last)));
        hdl_update(circuit_home(c, home), circuit_slow_enable(c, home->is_fast, is_set), value,
                   v->var.span);
    }
}

// ---- Reading

static const IrExpr *only_if(const Circuit *c, const IrExpr *test, const IrExpr *value) {
    return ir_select(c->arena, test, value, ir_const(c->arena, value->bits, 0));
}

// The element whose first word is being read; or zero. A RAM gets a port for it, and has had the
// address for a clock.
static const IrExpr *read_value(const Attachment *a) {
    Circuit *c = a->c;
    const JvVariable *v = a->v;
    if (a->memory) {
        Decoded at = decode(a, a->bus->read_word, 0);
        const IrExpr **outputs = circuit_ram_outputs(c, a->memory, "_for_bus");
        const IrExpr *always = ir_const(c->arena, 1, 1);
        circuit_read_ram(c, a->memory, outputs, (Uses){&(Use){always, always, at.element}, 1});
        return only_if(c, at.is_hit, circuit_bank_output(c, a->memory, outputs, at.element));
    }
    Values terms = {0};
    for (uint64_t i = 0; i < MAX(v->array.count, 1); i++)
        PUSH(c->arena, terms,
             only_if(c, is_word(c, a->bus->read_word, word_of(v, i)),
                     circuit_home(c, graph_home(c->g, v, i))));
    return circuit_any(c, v->var.bits, terms);
}

// Reading the low word of two captures the high one.
static const IrExpr *read_word(const Attachment *a) {
    Circuit *c = a->c;
    const Bus *bus = a->bus;
    const IrExpr *value = ir_resize(c->arena, read_value(a), 64, a->v->type->is_signed),
                 *low = ir_resize(c->arena, value, 32, false);
    if (a->v->var.bits <= 32)
        return low;
    const IrExpr *high = new_latch(a, "_high");
    hdl_signal_of(high)->reset = c->top->reset;
    hdl_signal_of(high)->zero = ir_const(c->arena, 32, 0);
    hdl_update(high, both_of(c, bus->is_reading, decode(a, bus->read_word, 0).is_hit),
               ir_slice(c->arena, value, 32, 32), (Span){0});
    return either_of(c, low, only_if(c, decode(a, bus->read_word, 1).is_hit, high));
}

const IrExpr *circuit_add_variables(Circuit *c, const Bus *bus) {
    Values words = {0};
    EACH (setting, c->g->program->settings) {
        const JvVariable *v = setting->variable;
        if (v->access == ACCESS_NONE)
            continue;
        Storage *storage = graph_storage(c->g, v);
        if (!storage->homes && !storage->memory && v->array.count > JV_MOST_REGISTERS) {
            storage->memory = CLONE(c->arena, Memory, v, 1); // only code that never runs names it
            PUSH(c->arena, c->g->memories, storage->memory);
        }
        Attachment a = {c, bus, v, storage->memory};
        attach_writes(&a);
        if (v->access == ACCESS_READ_WRITE)
            PUSH(c->arena, words, read_word(&a));
    }
    return circuit_any(c, 32, words);
}
