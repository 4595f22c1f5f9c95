// Writes the module's data and the routines' jump tables.
#include <inttypes.h>

#include "codegen/emit/data.h"
#include "codegen/emit/emitter.h"

enum { BITS_IN_A_LINE = 128, SHORTEST_GAP = 8 };

static void put_gap(Emitter *e, CodeKind kind, uint64_t number) {
    if (number)
        put_line(e, (CodeLine){kind, .number = number});
    e->address += number;
}

// Goes on in the last line, if that has room.
static void put_datum(Emitter *e, int bits, CodeOperand operand, Span span) {
    int most = MAX(BITS_IN_A_LINE / MAX(bits, 8), 1);
    CodeLine *line = &LAST(e->code->lines);
    if (line->kind != CODE_DATA || line->bits != bits || line->count == most) {
        put_line(e, (CodeLine){CODE_DATA, span, .bits = bits,
                               .operands = NEW_ARRAY(e->arena, CodeOperand, most)});
        line = &LAST(e->code->lines);
    }
    ((CodeOperand *)line->operands)[line->count++] = operand;
    e->address += cells_for(e->target, bits);
}

static void put_zeros(Emitter *e, uint64_t count) {
    int cell_bits = e->compiler->module->cell_bits;
    if (count >= SHORTEST_GAP || LAST(e->code->lines).kind != CODE_DATA ||
        LAST(e->code->lines).bits != cell_bits)
        put_gap(e, CODE_ZEROS, count);
    else
        while (count--)
            put_datum(e, cell_bits, (CodeOperand){0}, (Span){0});
}

static void put_low_cell_first(Emitter *e, int bits, CodeOperand whole, Span span) {
    int cell_bits = e->compiler->module->cell_bits;
    for (int low = 0; low < bits; low += cell_bits) {
        AddressPart part = {.shift = (uint8_t)low, (uint8_t)cell_bits};
        put_datum(e, cell_bits,
                  whole.label ? (CodeOperand){whole.value, whole.label,
                                              .part = arena_copy(e->arena, &part, sizeof part)}
                              : (CodeOperand){address_part_of(part, whole.value)},
                  span);
    }
}

static void put_values(Emitter *e, const SsaSymbol *symbol) {
    uint64_t done = 0;
    EACH (datum, symbol->data->initial) {
        put_zeros(e, datum->offset - done);
        CodeOperand operand = {(int64_t)(datum->value & bit_mask(datum->bits))};
        if (datum->symbol)
            operand =
                (CodeOperand){sign_extend(datum->value, datum->bits), label_of(e, datum->symbol)};
        if (datum->symbol && datum->bits < e->compiler->module->address_bits)
            operand.part = CLONE(e->arena, AddressPart, .bits = (uint8_t)datum->bits);
        if (e->compiler->module->order == e->target->convention->memory->cells.order)
            put_datum(e, datum->bits, operand, symbol->span);
        else
            put_low_cell_first(e, datum->bits, operand, symbol->span);
        done = datum->offset + cells_for(e->target, datum->bits);
    }
    put_zeros(e, symbol->data->size - done);
}

static void put_place(Emitter *e, const DataPlace *place) {
    const SsaSymbol *symbol = place->symbol;
    const DataHome *home = &place->home;
    bool is_fixed = home->is_in_globals && e->compiler->data->knows_addresses;
    if (is_fixed)
        put_gap(e, CODE_RESERVE, place->address - e->address);
    else
        put_alignment(e, symbol->data->alignment);
    put_symbol(e, symbol);
    code_label(e->code, label_of(e, symbol))->size = symbol->data->size;
    if (home->is_in_image && has_values(symbol->data))
        put_values(e, symbol);
    else
        put_gap(e,
                is_fixed || (home->is_in_globals && !home->is_in_image) ? CODE_RESERVE : CODE_ZEROS,
                symbol->data->size);
}

static void put_jump_tables(Emitter *e) {
    uint64_t word = cells_for(e->target, e->target->word_bits);
    EACH (item, e->dispatches) {
        const Step *step = *item;
        put_alignment(e, word & -word);
        put_label(e, step->table->label, step->span);
        EACH (entry, step->table->entries)
            put_datum(e, e->target->word_bits,
                      (CodeOperand){0, step->block->successors.items[*entry]->label}, step->span);
    }
}

static bool is_named(const DataHome *home, const char *section) {
    return strcmp(home->section.name, section) == 0;
}

static void put_all_in(Emitter *e, const char *section) {
    EACH (place, e->compiler->data->places)
        if (is_named(&(*place)->home, section))
            put_place(e, *place);
    if (is_named(&e->compiler->data->constants, section))
        put_jump_tables(e);
}

// Instructions of another input may follow, so the data ends as they would.
void put_data_in_code(Emitter *e) {
    const Machine *machine = e->target->machine;
    uint64_t start = e->address, unit = (uint64_t)machine->shortest_form;
    put_all_in(e, machine->sections.items->name);
    if (e->address > start)
        put_alignment(e, unit & -unit);
}

// Where the globals are not the convention's, a host must be told to map the stack too.
static void put_globals(Emitter *e) {
    const Compiler *c = e->compiler;
    const DataPlan *plan = c->data;
    if (plan->knows_addresses && plan->end == plan->first && !plan->is_low)
        return;
    CodeSection section = plan->variables.section;
    if (plan->knows_addresses && c->options->is_unit)
        section.name = arena_printf(c->arena, "%s.%" PRIu64, section.name, plan->first);
    put_section(e, section);
    e->address = plan->first;
    if (plan->knows_addresses && !c->options->is_unit)
        put_line(e, (CodeLine){CODE_ORIGIN, .number = plan->first});
    else
        put_label(e, new_label(e), (Span){0}); // so that it has bounds even if it is empty
    EACH (place, plan->places)
        if ((*place)->home.is_in_globals)
            put_place(e, *place);
    if (plan->is_low)
        put_gap(e, CODE_RESERVE, c->module->address_limit - e->address);
}

void put_other_data(Emitter *e) {
    const DataPlan *plan = e->compiler->data;
    const char *code = e->target->machine->sections.items->name, *open = code;
    if (e->dispatches.count && !is_named(&plan->constants, code)) {
        put_section(e, plan->constants.section);
        put_jump_tables(e);
        open = plan->constants.section.name;
    }
    EACH (item, plan->places) {
        const DataHome *home = &(*item)->home;
        if (home->is_in_globals || is_named(home, code))
            continue;
        if (!is_named(home, open))
            put_section(e, home->section);
        open = home->section.name;
        put_place(e, *item);
    }
    if (plan->has_globals)
        put_globals(e);
}
