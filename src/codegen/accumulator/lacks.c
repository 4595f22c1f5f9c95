// Says what a machine lacks, in its designer's words.
#include "codegen/lacks.h"
#include "codegen/accumulator/backend.h"
#include "codegen/emit/data.h"

static bool goes_through_pointer(const Op *op) {
    return op->to.kind == TERM_MEMORY ? op->to.homes[POINTER_LOW]
                                      : op->x.kind == TERM_MEMORY && op->x.homes[POINTER_LOW];
}

static const char *describe_copy(Arena *arena, const Repertoire *r, const Op *op) {
    bool stores = op->to.kind == TERM_MEMORY;
    if (op->x.kind == TERM_NUMBER && !stores)
        return "loads a constant into a register";
    if (!stores && op->x.kind != TERM_MEMORY)
        return "loads a register from a fixed address or one in registers, and one that stores it "
               "there";
    return arena_printf(arena, "%s %d bits %s %s", stores ? "stores" : "loads",
                        stores ? op->to.bits : op->x.bits, stores ? "at" : "from",
                        !goes_through_pointer(op) ? "any fixed address"
                        : r->pointer_words > 1
                            ? "an address that lies in two registers or in memory"
                            : "an address that lies in a register or in memory");
}

const char *describe_op(Arena *arena, const Repertoire *r, const Op *op) {
    static const char *const jobs[JOB_COUNT] = {
        [JOB_ADD] = "adds two numbers",
        [JOB_SUB] = "subtracts, or one that inverts all bits",
        [JOB_SHL] = "shifts left, or adds a number to itself",
        [JOB_SHR] = "shifts right",
        [JOB_SAR] = "shifts right",
        [JOB_AND] = "gives the AND of two numbers",
        [JOB_OR] = "gives the OR of two numbers",
        [JOB_XOR] = "subtracts, or one that inverts all bits",
        [JOB_GET] = "reads a byte of input; or `code for get` in its convention",
        [JOB_INPUT] = "reads a number",
        [JOB_PUT] = "writes a byte of output; or `code for put` in its convention",
        [JOB_PRINT] = "prints a number",
        [JOB_HALT] = "halts; or `code for halt` in its convention",
        [JOB_JUMP] = "jumps to an address that lies in a register or in memory",
    };
    if (op->asks)
        return op->asks == FLAG_ZERO ? "branches to a label if a result is zero"
                                     : "branches to a label on a carry, or on the sign of a result";
    return op->job == JOB_COPY || !jobs[op->job] ? describe_copy(arena, r, op) : jobs[op->job];
}

static void need(Backend *b, Strings *lacks, Op op, bool has_other_way) {
    if (!has_other_way && !can_plan(b->r, &op, 1))
        PUSH(b->r->arena, *lacks, describe_op(b->r->arena, b->r, &op));
}

Strings lacks_for_any_program(Backend *b) {
    const Repertoire *r = b->r;
    Term home = home_term(HOME_ARGUMENTS), none = {0};
    Strings lacks = {0};
    need(b, &lacks, (Op){JOB_COPY, home, home}, false);
    if (!lacks.count) { // all the rest build on that
        need(b, &lacks, (Op){JOB_ADD, home, home, home}, false);
        need(b, &lacks, (Op){JOB_COPY, none, home, .asks = FLAG_ZERO}, false);
    }
    if (!r->jumps.count)
        PUSH(r->arena, lacks, LACKS_JUMP);
    const Convention *convention = r->convention;
    if (convention->sets_stack_pointer && !r->stack_setter.instruction.form &&
        convention->stack_start != convention->stack_pointer->var.initial)
        PUSH(r->arena, lacks,
             "loads the stack pointer with a number; or set that in `code for start`, and write "
             "`preset to` for the convention's `=`");
    return lacks;
}

static void need_pointers(Backend *b, Strings *lacks, int bits) {
    Term home = home_term(HOME_ARGUMENTS), memory = through_pointer(b->r, HOME_POINTERS, bits);
    need(b, lacks, (Op){JOB_COPY, home, memory}, thunk_for(&b->skills, bits, false));
    need(b, lacks, (Op){JOB_COPY, memory, home}, thunk_for(&b->skills, bits, true));
}

Strings lacks_for_c(Backend *b) {
    const Repertoire *r = b->r;
    Term home = home_term(HOME_ARGUMENTS), none = {0};
    Strings lacks = lacks_for_any_program(b);
    if (!can_plan(r, &(Op){JOB_COPY, home, home}, 1))
        return lacks;
    need(b, &lacks, (Op){JOB_SUB, home, home, home},
         can_do_job(r, JOB_XOR, number_term((int64_t)bit_mask(r->word_bits)), FLAG_KEPT));
    need(b, &lacks, (Op){JOB_AND, home, home, home}, false);
    need(b, &lacks, (Op){JOB_SUB, none, home, home, .asks = FLAG_CARRY},
         b->skills.has_sign || can_do_job(r, JOB_AND, home, FLAG_ZERO));
    need_pointers(b, &lacks, r->word_bits);
    if (r->word_cells > 1)
        need_pointers(b, &lacks, r->convention->memory->cells.bits);
    need(b, &lacks, jump_through_callee(r), thunk_for(&b->skills, 0, false));
    need(b, &lacks, (Op){JOB_HALT, none, home}, r->convention->texts[TEXT_HALT].length);
    return lacks;
}

CVerdict accumulator_verdict(Backend *b) {
    const Span *texts = b->r->convention->texts;
    CVerdict verdict = {lacks_for_c(b), texts[TEXT_PUT].length || b->r->actions[JOB_PUT].count,
                        texts[TEXT_GET].length || b->r->actions[JOB_GET].count};
    plan_data(b->compiler);
    if (!b->skills.loads_any_number && !b->skills.inverts_numbers &&
        !b->compiler->data->constants.is_in_image)
        PUSH(b->r->arena, verdict.lacks, LACKS_CONSTANTS);
    EACH (lack, verdict.lacks)
        *lack = text_join(b->r->arena, "an instruction that ", *lack);
    return verdict;
}
