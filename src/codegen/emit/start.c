// Start-up code for data: it clears, copies or stores what no image can bring.
#include <inttypes.h>
#include <stdlib.h>

#include "codegen/emit/data.h"
#include "ir/ssa/builder.h"

static const SsaSignature NO_ARGUMENTS;

typedef struct {
    SsaSymbol *symbol;
    uint64_t offset, value;
    int bits;
    size_t order;
} Store;

typedef struct {
    Compiler *compiler;
    SsaModule *module;
    SsaBuilder b;
    VEC(Store) stores;
} Starter;

static SsaAccess access_of(const Starter *s, int bits, uint64_t alignment) {
    uint64_t cells = cells_for(s->compiler->target, bits);
    return (SsaAccess){(int)cells * s->module->cell_bits, .is_volatile = true,
                       .alignment = (uint16_t)MIN(alignment, cells & -cells)};
}

static SsaValue *address_of(const Starter *s, SsaSymbol *symbol, int64_t offset) {
    return ssa_address(s->b.function, s->module->address_bits, symbol, offset);
}

// One of the linker's symbols, such as `__data_start`.
static SsaValue *bound_of(const Starter *s, const char *section, const char *bound) {
    const char *name =
        arena_printf(s->module->arena, "__%s_%s", section + (*section == '.'), bound);
    return address_of(s, ssa_symbol(s->module, name, SSA_PUBLIC), 0);
}

// Copies from `source` on, or clears if that is NULL.
static void fill(Starter *s, SsaValue *start, SsaValue *end, SsaValue *source, int bits) {
    SsaBuilder *b = &s->b;
    SsaFunction *f = b->function;
    SsaBlock *test = ssa_new_block(f), *body = ssa_new_block(f), *done = ssa_new_block(f);
    uint64_t step = cells_for(s->compiler->target, bits);
    SsaAccess access = access_of(s, bits, step);
    ssa_jump(b, test);
    b->block = test;
    SsaValue *to = ssa_phi(b, start->bits), *from = source ? ssa_phi(b, start->bits) : NULL;
    ssa_branch(b, ssa_binary(b, IR_NE, to, end), body, done);
    b->block = body;
    ssa_store(b, from ? ssa_load(b, bits, from, access) : ssa_constant(f, bits, 0), to, access);
    SsaValue *next_to = ssa_with_constant(b, IR_ADD, to, step),
             *next_from = from ? ssa_with_constant(b, IR_ADD, from, step) : NULL;
    ssa_jump(b, test);
    to->operands[0] = start;
    to->operands[1] = next_to;
    if (from) {
        from->operands[0] = source;
        from->operands[1] = next_from;
    }
    b->block = done;
}

static void fill_section(Starter *s, const char *name, bool copies) {
    fill(s, bound_of(s, name, "start"), bound_of(s, name, "end"),
         copies ? bound_of(s, name, "load") : NULL, s->module->cell_bits);
}

// Memory is taken to start as zero only behind an image that is loaded whole.
static void prepare_sections(Starter *s) {
    const Compiler *c = s->compiler;
    const DataPlan *plan = c->data;
    bool has_rom = false, has_variables = c->options->has_others, has_zeros = has_variables;
    EACH (place, plan->places) {
        has_zeros |= (*place)->home.is_reserved;
        has_variables |= (*place)->home.is_in_image;
    }
    EACH (rule, c->target->machine->sections)
        has_rom |= rule->stored_in != NULL;
    EACH (rule, c->target->machine->sections) {
        if (rule->memory != c->target->convention->memory)
            continue;
        bool is_ours = section_is_for(rule, "data") || section_is_for(rule, "rodata");
        if (rule->stored_in && is_ours && plan->variables.is_in_image && has_variables)
            fill_section(s, rule->name, true);
        if (section_is_for(rule, "bss") &&
            (has_rom || rule->has_address || c->target->convention->starts_dirty) && has_zeros)
            fill_section(s, rule->name, false);
    }
}

static void clear_globals(Starter *s) {
    const Compiler *c = s->compiler;
    const DataPlan *plan = c->data;
    uint64_t start = plan->end, word = cells_for(c->target, c->target->word_bits);
    if (!plan->knows_addresses) { // zeros in an object's image need no clearing
        if (!plan->variables.is_in_image)
            fill_section(s, GLOBALS_SECTION, false);
        return;
    }
    EACH (place, plan->places)
        if ((*place)->home.is_in_globals &&
            !((*place)->home.is_in_image && has_values((*place)->symbol->data)))
            start = MIN(start, (*place)->address);
    if (start == plan->end)
        return;
    bool takes_words =
        is_power_of_two(word) && start % word == 0 && round_up(plan->end, word) <= plan->last + 1;
    int bits = s->module->address_bits;
    fill(s, ssa_constant(s->b.function, bits, start),
         ssa_constant(s->b.function, bits, round_up(plan->end, takes_words ? word : 1)), NULL,
         takes_words ? c->target->word_bits : s->module->cell_bits);
}

// Joins the numbers in a symbol's data into words, where it is aligned for those.
static void list_stores(Starter *s, SsaSymbol *symbol) {
    const Target *target = s->compiler->target;
    CellOrder order = s->module->order;
    int cell_bits = s->module->cell_bits, per_word = (int)cells_for(target, target->word_bits);
    if (symbol->data->alignment % (uint64_t)per_word || symbol->data->size % (uint64_t)per_word)
        per_word = 1;
    EACH (datum, symbol->data->initial) {
        int count = datum->symbol ? 0 : (int)cells_for(target, datum->bits);
        for (int i = 0; i < count; i++) {
            uint64_t cell =
                (datum->value & bit_mask(datum->bits)) >> part_at(order, i, count) * cell_bits &
                bit_mask(cell_bits);
            uint64_t offset = datum->offset + (uint64_t)i, within = offset % (uint64_t)per_word;
            if (!cell)
                continue;
            if (!s->stores.count || LAST(s->stores).symbol != symbol ||
                LAST(s->stores).offset != offset - within)
                PUSH(s->compiler->arena, s->stores,
                     (Store){symbol, offset - within, 0, per_word * cell_bits, s->stores.count});
            LAST(s->stores).value |= cell << part_at(order, (int)within, per_word) * cell_bits;
        }
    }
}

static int by_value(const void *left, const void *right) {
    const Store *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

// Equal numbers follow each other, so that one register serves them all.
static void store_numbers(Starter *s) {
    if (s->stores.count)
        qsort(s->stores.items, s->stores.count, sizeof *s->stores.items, by_value);
    EACH (store, s->stores) {
        s->b.span = store->symbol->span;
        ssa_store(&s->b, ssa_constant(s->b.function, store->bits, store->value),
                  address_of(s, store->symbol, (int64_t)store->offset),
                  access_of(s, store->bits, UINT16_MAX));
    }
}

static void store_addresses(Starter *s, SsaSymbol *symbol) {
    s->b.span = symbol->span;
    EACH (datum, symbol->data->initial) {
        if (!datum->symbol)
            continue;
        uint64_t place = datum->offset | MAX(symbol->data->alignment, 1);
        SsaAccess access = access_of(s, datum->bits, place & -place);
        SsaValue *value = address_of(s, datum->symbol, sign_extend(datum->value, datum->bits));
        ssa_store(&s->b, ssa_resize(&s->b, value, access.bits, false),
                  address_of(s, symbol, (int64_t)datum->offset), access);
    }
}

static bool is_stored(const DataPlace *place) {
    return !place->home.is_in_image && has_values(place->symbol->data);
}

static void store_values(Starter *s) {
    EACH (place, s->compiler->data->places)
        if (is_stored(*place))
            list_stores(s, (*place)->symbol);
    store_numbers(s);
    EACH (place, s->compiler->data->places)
        if (is_stored(*place))
            store_addresses(s, (*place)->symbol);
    if (s->module->initializer)
        ssa_call(&s->b, address_of(s, s->module->initializer, 0), &NO_ARGUMENTS, NULL, NULL);
}

static void call(Starter *s, const char *name) {
    ssa_call(&s->b, address_of(s, ssa_symbol(s->module, name, SSA_PUBLIC), 0), &NO_ARGUMENTS, NULL,
             NULL);
}

static void open_function(Starter *s, SsaSymbol *symbol) {
    SsaFunction *function = ssa_define_function(s->module, symbol);
    s->b = (SsaBuilder){function, ssa_new_block(function)};
}

// The name differs between objects, since their public names or their sources do.
static void add_storer(Starter *s) {
    uint64_t hash = 0;
    for (size_t i = 0; i <= s->module->symbols.count; i++) {
        const char *name = i ? s->module->symbols.items[i - 1]->name : s->compiler->options->path;
        for (const char *c = name; c && *c; c++)
            hash = random_next(&(uint64_t){hash + (unsigned char)*c});
    }
    const char *name = arena_printf(s->module->arena, STORER_PREFIX "%016" PRIx64, hash);
    SsaSymbol *storer = ssa_symbol(s->module, name, SSA_PUBLIC);
    storer->is_kept = true;
    open_function(s, storer);
    store_values(s);
    ssa_return(&s->b, NULL);
    ssa_tidy(storer->function);
}

static void add_to_entry(Starter *s) {
    const Compiler *c = s->compiler;
    SsaFunction *entry = s->module->entry->function;
    SsaBlock *first = entry->blocks.items[0];
    SsaBlock *rest = ssa_split_block(entry, first, entry->signature.parameters.count);
    s->b = (SsaBuilder){entry, first, entry->symbol->span};
    if (!shows_addresses(c))
        prepare_sections(s);
    if (c->data->has_globals && (!shows_addresses(c) || c->target->convention->starts_dirty))
        clear_globals(s);
    store_values(s);
    s->b.span = entry->symbol->span;
    EACH (storer, c->options->storers)
        call(s, *storer);
    ssa_jump(&s->b, rest);
    ssa_tidy(entry);
}

// The program's own start cannot know of values that only code brings, so ours goes before it.
static void add_entry(Starter *s) {
    s->module->entry = ssa_symbol(s->module, "__store_data", SSA_PRIVATE);
    open_function(s, s->module->entry);
    call(s, "_start");
    ssa_add(&s->b, SSA_UNREACHABLE, 0, NULL, NULL);
    s->compiler->states_entry = true;
}

void add_start_up_code(Compiler *c) {
    Starter s = {c, c->module};
    bool has_stores = c->options->storers.count || c->module->initializer;
    EACH (place, c->data->places)
        has_stores |= is_stored(*place);
    if (c->options->is_part && !shows_addresses(c)) {
        if (has_stores)
            add_storer(&s);
        return;
    }
    if (has_stores && !c->module->entry && !c->options->has_start)
        diag_error(c->diags, (Span){0},
                   "on `%s`, start-up code must store the data, and it finds neither `main` nor "
                   "`_start` to go on to",
                   c->target->machine->name);
    else if (has_stores && !c->module->entry)
        add_entry(&s);
    if (c->module->entry)
        add_to_entry(&s);
}
