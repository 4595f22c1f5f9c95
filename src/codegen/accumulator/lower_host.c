// Requests to the outside world: by an instruction, or by one of the convention's routines.
#include "codegen/accumulator/lowerer.h"

// One of the convention's routines, which use no virtual registers but those of their number.
static Number call_routine(Lowerer *l, SsaSymbol *routine, const SsaValue *request) {
    int count = words_for(l, CHARACTER_BITS);
    Op op = {JOB_CALL, .x = {TERM_NUMBER, .symbol = routine}, .floor = HOME_ARGUMENTS + count};
    if (!l->s->r->call_depth) {
        op.is_jump = true;
        op.back = new_return_label(l->s);
        if (request->kind != SSA_HALT)
            prepare_jump(l->backend, l->s, label_number(l->s, op.back), true);
    }
    if (request->operand_count)
        give_port(l, &op.reads_words, MIN(request->operands[0]->bits, 8),
                  loose_number(l, request->operands[0]));
    else
        op.writes_words = count;
    add_op(l->s, op);
    return copy_number(l->s, homes_from(l->s, HOME_ARGUMENTS, op.writes_words));
}

// Where a word is a byte, all ones stand for the end of input.
static Number read_by_instruction(Lowerer *l, const SsaValue *request) {
    bool is_byte = request->service == IR_GET_BYTE;
    Number input = new_homes(l->s, 1);
    add_op(l->s, (Op){is_byte ? JOB_GET : JOB_INPUT, input.words[0]});
    if (!is_byte || l->s->r->word_bits > 8)
        return extended_number(l, input, l->s->r->word_bits, words_for(l, request->bits), is_byte);
    int count = words_for(l, request->bits);
    Number one = constant_number(l->s, 1, 1);
    return add_sum(l->s, JOB_SUB, resized_number(l, add_sum(l->s, JOB_ADD, input, one), count),
                   resized_number(l, one, count));
}

void lower_request(Lowerer *l, const SsaValue *request) {
    bool halts = request->kind == SSA_HALT;
    IrService service = halts ? IR_PUT_BYTE : request->service;
    ConventionText text = halts ? TEXT_HALT : service == IR_PUT_BYTE ? TEXT_PUT : TEXT_GET;
    SsaSymbol *routine =
        service == IR_PUT_BYTE || service == IR_GET_BYTE ? routine_of_text(l->backend, text) : NULL;
    if (routine) {
        Number result = call_routine(l, routine, request);
        if (result.count)
            define_number(l, request,
                          extended_number(l, result, CHARACTER_BITS,
                                          MAX(words_for(l, request->bits), result.count), true),
                          false);
    } else if (request->operand_count) {
        Job job = halts ? JOB_HALT : service == IR_PUT_BYTE ? JOB_PUT : JOB_PRINT;
        add_op(l->s, (Op){job, .x = clean_number(l, request->operands[0]).words[0]});
    } else {
        define_number(l, request, read_by_instruction(l, request), false);
    }
}
