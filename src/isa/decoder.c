#include "isa/decoder.h"

#include <stdlib.h>

enum { WIDEST_TEST = 8, WIDEST_PARTIAL_TEST = 3, TESTED_CELLS = 8, MAX_COPIED_FORMS = 1 << 20 };

typedef struct {
    Arena *arena;
    Diags *diags;
    const Machine *machine;
    size_t copied_forms; // a form that leaves the tested bits open goes to several children
} TreeBuilder;

// How many forms fix a bit, if some fix it each way.
typedef int Votes[TESTED_CELLS][IR_MAX_BITS];

static void count_votes(const Forms *forms, Votes votes) {
    uint64_t zeros[TESTED_CELLS] = {0}, ones[TESTED_CELLS] = {0};
    EACH (form, *forms)
        for (int cell = 0; cell < MIN((*form)->length, TESTED_CELLS); cell++) {
            zeros[cell] |= (*form)->mask[cell] & ~(*form)->fixed[cell];
            ones[cell] |= (*form)->fixed[cell];
        }
    EACH (form, *forms)
        for (int cell = 0; cell < MIN((*form)->length, TESTED_CELLS); cell++)
            for (uint64_t bits = (*form)->mask[cell] & zeros[cell] & ones[cell]; bits;
                 bits &= bits - 1)
                votes[cell][__builtin_ctzll(bits)]++;
}

// The run of bits that tells most of the forms apart.
static DecodeNode choose_test(const TreeBuilder *builder, const Forms *forms) {
    Votes votes = {0};
    count_votes(forms, votes);
    DecodeNode test = {0};
    int cell_bits = builder->machine->code->cells.bits;
    for (int cell = 0; cell < MIN(builder->machine->longest_form, TESTED_CELLS); cell++)
        for (int bit = 0; bit < cell_bits; bit++)
            if (votes[cell][bit] > votes[test.cell][test.shift])
                test = (DecodeNode){cell, bit};
    const int *row = &votes[test.cell][test.shift];
    bool is_total = (size_t)*row == forms->count;
    if (!*row || (!is_total && builder->copied_forms > MAX_COPIED_FORMS))
        return test;
    int widest = MIN(is_total ? WIDEST_TEST : WIDEST_PARTIAL_TEST, cell_bits - test.shift);
    while (test.bits < widest && row[test.bits] == *row)
        test.bits++;
    return test;
}

static int fixed_bits(const Form *form) {
    int count = 0;
    for (int i = 0; i < form->length; i++)
        count += __builtin_popcountll(form->mask[i]);
    return count;
}

int forms_by_specificity(const void *left, const void *right) {
    const Form *a = *(const Form *const *)left, *b = *(const Form *const *)right;
    int order = fixed_bits(b) - fixed_bits(a);
    order = order ? order : !a->condition - !b->condition;
    return order ? order : a->index - b->index;
}

bool forms_can_agree(const Form *a, const Form *b) {
    for (int i = 0; i < MIN(a->length, b->length); i++)
        if ((a->fixed[i] ^ b->fixed[i]) & a->mask[i] & b->mask[i])
            return false;
    return true;
}

static void make_leaf(const TreeBuilder *builder, DecodeNode *node, Forms forms) {
    *node = (DecodeNode){.forms = forms};
    if (forms.count > 1)
        qsort(forms.items, forms.count, sizeof *forms.items, forms_by_specificity);
    for (size_t i = 0; i < forms.count && !diags_are_full(builder->diags); i++)
        for (size_t j = i + 1; j < forms.count; j++)
            if (forms_can_agree(forms.items[i], forms.items[j]))
                settle_overlap(builder->arena, builder->diags, builder->machine, &forms,
                               forms.items[i], forms.items[j]);
}

static void build_node(TreeBuilder *builder, DecodeNode *node, Forms forms) {
    *node = forms.count > 1 ? choose_test(builder, &forms) : (DecodeNode){0};
    if (!node->bits) {
        make_leaf(builder, node, forms);
        return;
    }
    uint64_t window = bit_mask(node->bits);
    DecodeNode *children = NEW_ARRAY(builder->arena, DecodeNode, window + 1);
    EACH (item, forms) {
        const Form *form = *item;
        bool has_cell = node->cell < form->length;
        uint64_t open = window & ~(has_cell ? form->mask[node->cell] >> node->shift : 0);
        uint64_t fixed = window & (has_cell ? form->fixed[node->cell] >> node->shift : 0);
        for (uint64_t some = open;; some = (some - 1) & open, builder->copied_forms++) {
            PUSH(builder->arena, children[fixed | some].forms, form);
            if (!some)
                break;
        }
    }
    for (uint64_t value = 0; value <= window; value++)
        build_node(builder, &children[value], children[value].forms);
    node->children = children;
}

void decoder_build(Arena *arena, Diags *diags, Machine *machine) {
    machine->shortest_form = machine->forms.count ? MAX_FORM_CELLS : 1;
    machine->longest_form = 1;
    Forms forms = {0};
    EACH (form, machine->forms) {
        machine->shortest_form = MIN(machine->shortest_form, (*form)->length);
        machine->longest_form = MAX(machine->longest_form, (*form)->length);
        PUSH(arena, forms, *form);
    }
    DecodeNode *root = NEW(arena, DecodeNode);
    build_node(&(TreeBuilder){arena, diags, machine}, root, forms);
    machine->decoder = root;
}

static void gather_rivals(Arena *arena, const DecodeNode *node, const Form *form, Forms *rivals) {
    if (!node->bits) {
        EACH (other, node->forms)
            if (*other != form && forms_can_agree(form, *other))
                PUSH(arena, *rivals, *other);
        return;
    }
    for (uint64_t value = 0; value <= bit_mask(node->bits); value++)
        if (node->cell >= form->length ||
            !((value << node->shift ^ form->fixed[node->cell]) & form->mask[node->cell] &
              bit_mask(node->bits) << node->shift))
            gather_rivals(arena, &node->children[value], form, rivals);
}

static int forms_by_index(const void *left, const void *right) {
    return (*(const Form *const *)left)->index - (*(const Form *const *)right)->index;
}

Forms form_rivals(Arena *arena, const Machine *machine, const Form *form) {
    Forms rivals = {0};
    gather_rivals(arena, machine->decoder, form, &rivals);
    if (rivals.count)
        qsort(rivals.items, rivals.count, sizeof(Form *), forms_by_index);
    size_t kept = 0;
    EACH (rival, rivals)
        if (!kept || *rival != rivals.items[kept - 1])
            rivals.items[kept++] = *rival;
    rivals.count = kept;
    return rivals;
}

DecodeStatus instruction_decode(const Machine *machine, const uint64_t *cells, int count,
                                uint64_t address, Instruction *instruction) {
    const DecodeNode *node = machine->decoder;
    bool is_truncated = count < machine->shortest_form;
    while (node->bits) {
        is_truncated |= node->cell >= count;
        uint64_t cell = node->cell < count ? cells[node->cell] : 0;
        node = &node->children[cell >> node->shift & bit_mask(node->bits)];
    }
    const Form *near_miss = NULL;
    EACH (item, node->forms) {
        const Form *form = *item;
        if (!form_has_opcode(form, cells, MIN(count, form->length)))
            continue;
        if (form->length > count)
            is_truncated = true;
        else if (form_matches(form, cells, position_at(machine, address, form->length),
                              instruction))
            return DECODED;
        else if (!near_miss && !form->condition)
            near_miss = form;
    }
    instruction->form = near_miss;
    return near_miss ? DECODE_BAD_OPERAND : is_truncated ? DECODE_TRUNCATED : DECODE_ILLEGAL;
}
