// Loads and stores, a word at a time, by the best way that the machine has to an address.
#include "codegen/accumulator/scribe.h"

// The words of a pointer must lie side by side. Those that cannot are copied.
static void pair_up(Scribe *s, Number pointer, Term *term) {
    int count = s->r->pointer_words;
    const int *siblings = s->function->siblings.items;
    int low = pointer.words[0].homes[0], high = pointer.words[count - 1].homes[0];
    bool are_homes =
        pointer.words[0].kind == TERM_HOME && pointer.words[count - 1].kind == TERM_HOME;
    if (low == HOME_STACK && are_homes) {
        term->homes[POINTER_LOW] = low;
        term->homes[POINTER_HIGH] = count > 1 ? high : 0;
        return;
    }
    if (!are_homes ||
        (count > 1 && siblings[low] != -high && (siblings[low] || siblings[high] || low == high))) {
        Number copy = copy_number(s, pointer);
        low = copy.words[0].homes[0];
        high = copy.words[count - 1].homes[0];
    }
    term->homes[POINTER_LOW] = low;
    if (count == 1)
        return;
    term->homes[POINTER_HIGH] = high;
    s->function->siblings.items[low] = -high;
    s->function->siblings.items[high] = low;
}

// Word `i` of an access. Any homes stand for those of its pointer.
static Term piece_of(const Scribe *s, const Address *address, SsaAccess access, bool is_big_endian,
                     int i) {
    int low = i * s->r->word_bits, bits = MIN(s->r->word_bits, access.bits - low);
    int offset = (is_big_endian ? access.bits - low - bits : low) / s->skills->module->cell_bits;
    int has_pointer = address->pointer.count > 0;
    return (Term){
        TERM_MEMORY,
        (uint8_t)bits,
        .is_volatile = access.is_volatile,
        .homes = {has_pointer, has_pointer && s->r->pointer_words > 1, address->index.homes[0]},
        address->base.value + offset,
        address->base.symbol};
}

static bool can_copy(const Scribe *s, Term memory, bool is_store) {
    Term home = home_term(HOME_ARGUMENTS);
    return can_plan(s->r, &(Op){JOB_COPY, is_store ? memory : home, is_store ? home : memory}, 1);
}

static int count_words(const Scribe *s, SsaAccess access) {
    return (access.bits + s->r->word_bits - 1) / s->r->word_bits;
}

bool can_reach_address(Scribe *s, const Address *address, SsaAccess access, bool is_store) {
    int last = count_words(s, access) - 1;
    return can_copy(s, piece_of(s, address, access, false, 0), is_store) &&
           (!last || can_copy(s, piece_of(s, address, access, false, last), is_store));
}

void add_patch(Scribe *s, const Thunk *thunk, const Patch *patch, Number pointer) {
    for (int i = 0; i < s->r->pointer_words; i++) {
        Term field = {TERM_MEMORY, (uint8_t)s->r->word_bits, .is_volatile = true,
                      .value = (int64_t)thunk->address + patch->offsets[i]};
        add_op(s, (Op){JOB_COPY, field,
                       add_job(s, JOB_ADD, pointer.words[i],
                               number_term((int64_t)patch->addends[i]))});
    }
}

Number add_pointer(Scribe *s, const Address *address, Term base) {
    int count = s->r->pointer_words;
    Number offset = constant_number(s, count, (uint64_t)base.value);
    for (int i = 0; i < count && base.symbol; i++)
        offset.words[i] = (Term){TERM_NUMBER, .shift = (uint8_t)(i * s->r->word_bits),
                                 .value = base.value, base.symbol};
    return address->pointer.count
               ? add_sum(s, JOB_ADD, (Number){address->pointer.words, count}, offset)
               : offset;
}

// `paired` keeps the homes of the pointer from one piece to the next.
static Term reach_piece(Scribe *s, const Address *address, Term piece, bool is_store,
                        Term *paired) {
    if (can_copy(s, piece, is_store)) {
        if (address->pointer.count && !paired->homes[POINTER_LOW])
            pair_up(s, address->pointer, paired);
        piece.homes[POINTER_LOW] = paired->homes[POINTER_LOW];
        piece.homes[POINTER_HIGH] = paired->homes[POINTER_HIGH];
        return piece;
    }
    Number pointer = add_pointer(s, address, piece);
    Term plain = {TERM_MEMORY, piece.bits, .is_volatile = piece.is_volatile};
    const Thunk *thunk = thunk_for(s->skills, piece.bits, is_store);
    if (!thunk) {
        pair_up(s, pointer, &plain);
        return plain;
    }
    SsaSymbol *back = s->r->call_depth ? NULL : new_return_label(s);
    add_patch(s, thunk, &thunk->operand, pointer);
    if (back)
        add_patch(s, thunk, &thunk->back, label_number(s, back));
    return (Term){TERM_MEMORY, piece.bits, .is_volatile = true, .is_patched = true, .symbol = back};
}

void add_load_to(Scribe *s, const Address *address, SsaAccess access, bool is_big_endian,
                 Number value) {
    Term paired = {0};
    for (int i = 0; i < value.count; i++) {
        Term piece = piece_of(s, address, access, is_big_endian, i);
        add_op(s, (Op){JOB_COPY, value.words[i], reach_piece(s, address, piece, false, &paired)});
    }
}

Number add_load(Scribe *s, const Address *address, SsaAccess access, bool is_big_endian) {
    Number value = new_homes(s, count_words(s, access));
    add_load_to(s, address, access, is_big_endian, value);
    return value;
}

void add_store(Scribe *s, const Address *address, SsaAccess access, bool is_big_endian,
               Number value) {
    Term paired = {0};
    for (int i = 0; i < count_words(s, access); i++) {
        Term piece = piece_of(s, address, access, is_big_endian, i);
        if (value.words[i].kind)
            add_op(s,
                   (Op){JOB_COPY, reach_piece(s, address, piece, true, &paired), value.words[i]});
    }
}

void add_stack_move(Scribe *s, int64_t cells) {
    int count = s->r->pointer_words;
    Number stack = stack_pointer(s);
    Job job = cells < 0 && s->skills->has_subtraction ? JOB_SUB : JOB_ADD;
    Number distance = constant_number(s, count, (uint64_t)(job == JOB_SUB ? -cells : cells));
    if (count > 1 && !s->skills->chains_sums) {
        add_copies(s, stack, add_sum(s, job, stack, distance));
        return;
    }
    for (int i = 0; i < count; i++)
        add_op(s,
               (Op){job, stack.words[i], stack.words[i], distance.words[i], i > 0, i + 1 < count});
}
