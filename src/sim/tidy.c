#include "sim/tidy.h"

enum { MAX_SEARCH = 16 }; // operations back, for one that has already given a value

typedef struct {
    int writes, reads;
    int written_at; // 1 more than the position of the latest write so far
} Usage;

typedef struct {
    Op *ops;
    int count;
    Slot first_temporary;
    Usage *temporaries;
    int *register_writes, register_write_count; // positions
    int *landings; // for each operation, 1 more than the position of the first jump to it
} Tidier;

static bool is_jump(const Op *op) {
    return op->code == OP_JUMP || op->code == OP_JUMP_UNLESS;
}

static bool is_pure(const Op *op) {
    return op->code <= OP_MOVE;
}

static Usage *usage_of(const Tidier *t, Slot slot) {
    return slot >= t->first_temporary ? &t->temporaries[slot - t->first_temporary] : NULL;
}

static bool is_written_once(const Tidier *t, Slot slot) {
    const Usage *usage = usage_of(t, slot);
    return usage && usage->writes == 1;
}

// All jumps go forward, so whatever can run between two operations also lies between them.
static bool is_unchanged_since(const Tidier *t, Slot slot, int position) {
    const Usage *usage = usage_of(t, slot);
    if (usage || slot < 0)
        return !usage || usage->written_at <= position;
    for (int i = t->register_write_count; i-- && t->register_writes[i] >= position;) {
        const Op *write = &t->ops[t->register_writes[i]];
        if (write->to == slot || write->code == OP_WRITE_FILE)
            return false;
    }
    return true;
}

static void read_original(Tidier *t, Slot *operand) {
    int position = is_written_once(t, *operand) ? usage_of(t, *operand)->written_at - 1 : -1;
    const Op *copy = position >= 0 ? &t->ops[position] : NULL;
    if (copy && copy->code == OP_MOVE && is_unchanged_since(t, copy->a, position))
        *operand = copy->a;
    if (usage_of(t, *operand))
        usage_of(t, *operand)->reads++;
}

static void count_reads(Tidier *t, const Op *op, int change) {
    Slot operands[] = {op->a, op->b, op->code == IR_SELECT ? op->c : NO_SLOT};
    for (size_t i = 0; i < COUNT(operands); i++)
        if (usage_of(t, operands[i]))
            usage_of(t, operands[i])->reads += change;
}

static void reuse_earlier_value(Tidier *t, int position) {
    Op *op = &t->ops[position];
    int first_jump = position; // of those that land on the way; what follows it may not have run
    for (int i = position - 1; i >= MAX(position - MAX_SEARCH, 0); i--) {
        if (t->landings[i + 1])
            first_jump = MIN(first_jump, t->landings[i + 1] - 1);
        const Op *earlier = &t->ops[i];
        if (i < first_jump && ops_are_alike(earlier, op) && is_written_once(t, earlier->to) &&
            is_unchanged_since(t, op->a, i) && is_unchanged_since(t, op->b, i)) {
            count_reads(t, op, -1);
            *op = (Op){OP_MOVE, .to = op->to, .a = earlier->to, .b = NO_SLOT};
            count_reads(t, op, 1);
            return;
        }
    }
}

static void note_effects(Tidier *t, int position) {
    const Op *op = &t->ops[position];
    if (usage_of(t, op->to))
        usage_of(t, op->to)->written_at = position + 1;
    else if (op->to != NO_SLOT || op->code == OP_WRITE_FILE)
        t->register_writes[t->register_write_count++] = position;
    if (is_jump(op) && !t->landings[position + op->distance])
        t->landings[position + op->distance] = position + 1;
}

static void share_values(Tidier *t) {
    for (int i = 0; i < t->count; i++) {
        Op *op = &t->ops[i];
        if (op->code == OP_JUMP && t->ops[i + op->distance].code == OP_END)
            *op = t->ops[i + op->distance];
        read_original(t, &op->a);
        read_original(t, &op->b);
        if (op->code == IR_SELECT)
            read_original(t, &op->c);
        else if (op->code < IR_OP_COUNT)
            reuse_earlier_value(t, i);
        note_effects(t, i);
    }
}

// Packs the operations that are needed against the end, and gives the position of the first.
static int drop_unread(Tidier *t) {
    int first = t->count, *moved_to = t->landings;
    for (int i = t->count; i--;) {
        Op op = t->ops[i];
        if (is_pure(&op) && usage_of(t, op.to) && !usage_of(t, op.to)->reads) {
            count_reads(t, &op, -1);
        } else {
            first--;
            if (is_jump(&op))
                op.distance = moved_to[i + op.distance] - first;
            t->ops[first] = op;
        }
        moved_to[i] = first;
    }
    return first;
}

int tidy_ops(Arena *scratch, Op *ops, int count, Slot first_temporary, int temporary_count) {
    Tidier t = {ops,
                count,
                first_temporary,
                NEW_ARRAY(scratch, Usage, temporary_count),
                NEW_ARRAY(scratch, int, count),
                .landings = NEW_ARRAY(scratch, int, count)};
    for (int i = 0; i < count; i++)
        if (usage_of(&t, ops[i].to))
            usage_of(&t, ops[i].to)->writes++;
    share_values(&t);
    return drop_unread(&t);
}
