// Zydis reads what the x86-64 encoder writes as the instruction that was asked for.
#include <Zydis/Zydis.h>
#include <inttypes.h>

#include "sim/jit/x64/encode.h"
#include "support.h"

enum { ORIGIN = 0x40000000 };

typedef struct {
    Arena *arena;
    uint64_t seed;
    Writer out;
    X64 x;
} Bench;

static const char *const arithmetic_names[] = {
    [X64_ADD] = "add", [X64_OR] = "or",   [X64_ADC] = "adc", [X64_SBB] = "sbb",
    [X64_AND] = "and", [X64_SUB] = "sub", [X64_XOR] = "xor", [X64_CMP] = "cmp"};
static const char *const unary_names[] = {
    [X64_NOT] = "not",   [X64_NEG] = "neg", [X64_MUL] = "mul",
    [X64_IMUL] = "imul", [X64_DIV] = "div", [X64_IDIV] = "idiv"};
static const char *const shift_names[] = {
    [X64_ROL] = "rol", [X64_SHL] = "shl", [X64_SHR] = "shr", [X64_SAR] = "sar"};
static const char *const condition_names[] = {"o",  "no", "b",  "nb", "z",  "nz", "be",  "nbe", "s",
                                              "ns", "p",  "np", "l",  "nl", "le", "nle", "mp"};

static const char *near_address(int64_t offset) {
    return (const char *)(uintptr_t)(ORIGIN + offset); // NOLINT: it is never followed
}

static uint64_t roll(Bench *b, uint64_t limit) {
    return random_below(&b->seed, limit);
}

static int any_named(Bench *b, const char *const *names, size_t count) {
    for (;;) {
        uint64_t i = roll(b, count);
        if (names[i])
            return (int)i;
    }
}

static X64Register any_register(Bench *b) {
    return (X64Register)roll(b, 16);
}

static int32_t any_number(Bench *b) {
    int bits = roll(b, 2) ? 9 : 32;
    return (int32_t)sign_extend(random_value(&b->seed, bits), bits);
}

static X64Operand any_memory(Bench *b) {
    X64Register base = any_register(b), index = any_register(b);
    int32_t displacement = roll(b, 3) ? any_number(b) : 0;
    if (!roll(b, 8))
        return x64_near(near_address(displacement / 4));
    return index == RSP || roll(b, 2) ? x64_at(base, displacement)
                                      : x64_indexed(base, index, 1 << roll(b, 4), displacement);
}

static X64Operand any_operand(Bench *b) {
    return roll(b, 2) ? any_memory(b) : x64_register(any_register(b));
}

static const char *register_text(X64Register reg, int size) {
    static const ZydisRegisterClass classes[] = {[1] = ZYDIS_REGCLASS_GPR8,
                                                 [2] = ZYDIS_REGCLASS_GPR16,
                                                 [4] = ZYDIS_REGCLASS_GPR32,
                                                 [8] = ZYDIS_REGCLASS_GPR64};
    int id = size == 1 && reg >= RSP ? (int)reg + 4 : (int)reg; // past AH to BH
    return ZydisRegisterGetString(ZydisRegisterEncode(classes[size], (ZyanU8)id));
}

static const char *text(Bench *b, X64Operand operand, int size) {
    if (operand.kind == X64_REGISTER)
        return register_text(operand.reg, size);
    if (operand.kind == X64_NEAR)
        return arena_printf(b->arena, "%d[%p]", size, operand.target);
    return arena_printf(b->arena, "%d[%s+%s*%d%+d]", size, register_text(operand.reg, 8),
                        operand.kind == X64_INDEXED ? register_text(operand.index, 8) : "none",
                        operand.scale, operand.displacement);
}

static const char *number(Bench *b, uint64_t value, int size) {
    return arena_printf(b->arena, "0x%" PRIX64, value & bit_mask(8 * size));
}

// In the notation of `text` and `number`.
static const char *decoded_text(Bench *b, const ZydisDecodedInstruction *instruction,
                                const ZydisDecodedOperand *operand) {
    ZyanU64 target = 0;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return ZydisRegisterGetString(operand->reg.value);
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !operand->imm.is_relative)
        return number(b, operand->imm.value.u, instruction->operand_width / 8);
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE || operand->mem.base == ZYDIS_REGISTER_RIP)
        assert_true(ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(instruction, operand, ORIGIN, &target)));
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return number(b, target, 8);
    int size = instruction->mnemonic == ZYDIS_MNEMONIC_LEA ? 0 : operand->size / 8;
    if (operand->mem.base == ZYDIS_REGISTER_RIP)
        return arena_printf(b->arena, "%d[0x%" PRIx64 "]", size, (uint64_t)target);
    return arena_printf(b->arena, "%d[%s+%s*%d%+d]", size,
                        ZydisRegisterGetString(operand->mem.base),
                        ZydisRegisterGetString(operand->mem.index), operand->mem.scale,
                        (int)operand->mem.disp.value);
}

// Checks and forgets the one instruction that was written.
static void PRINTF_LIKE(2, 3) expect(Bench *b, const char *format, ...) {
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    va_list values;
    va_start(values, format);
    const char *expected = arena_vprintf(b->arena, format, values);
    va_end(values);
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, b->out.buffer.items, b->out.buffer.count,
                                             &instruction, operands)) ||
        instruction.length != b->out.buffer.count)
        fail_msg("`%s` is not one whole instruction", expected);
    const char *actual = ZydisMnemonicGetString(instruction.mnemonic);
    for (int i = 0; i < instruction.operand_count_visible; i++)
        actual =
            arena_printf(b->arena, "%s %s", actual, decoded_text(b, &instruction, &operands[i]));
    expect_equal(expected, actual, expected);
    b->out.buffer.count = 0;
}

static void check_any_size(Bench *b, int size, X64Register reg, X64Operand rm) {
    X64 *x = &b->x;
    const char *r = register_text(reg, size), *m = text(b, rm, size);
    uint64_t immediate = (uint64_t)(int64_t)any_number(b) & bit_mask(8 * size);
    const char *n = number(b, immediate, size);
    X64Arithmetic op = any_named(b, arithmetic_names, COUNT(arithmetic_names));
    X64Unary unary = any_named(b, unary_names, COUNT(unary_names));
    X64Shift shift = any_named(b, shift_names, COUNT(shift_names));
    int count = (int)roll(b, 64);
    x64_move(x, size, rm, x64_register(reg));
    expect(b, "mov %s %s", m, r);
    x64_move(x, size, x64_register(reg), rm);
    expect(b, "mov %s %s", r, m);
    x64_store_immediate(x, size, rm, immediate);
    expect(b, "mov %s %s", m, n);
    x64_zero_extend(x, reg, size, rm);
    expect(b, "%s %s %s", size < 4 ? "movzx" : "mov", register_text(reg, MAX(size, 4)), m);
    x64_arithmetic(x, op, size, rm, x64_register(reg));
    expect(b, "%s %s %s", arithmetic_names[op], m, r);
    x64_arithmetic(x, op, size, x64_register(reg), rm);
    expect(b, "%s %s %s", arithmetic_names[op], r, m);
    x64_arithmetic_immediate(x, op, size, rm, immediate);
    expect(b, "%s %s %s", arithmetic_names[op], m, n);
    x64_test(x, size, rm, reg);
    expect(b, "test %s %s", m, r);
    x64_test_immediate(x, size, rm, immediate);
    expect(b, "test %s %s", m, n);
    x64_unary(x, unary, size, rm);
    expect(b, "%s %s", unary_names[unary], m);
    x64_shift(x, shift, size, rm, count);
    expect(b, "%s %s 0x%X", shift_names[shift], m, (unsigned)count);
    x64_shift_by_cl(x, shift, size, rm);
    expect(b, "%s %s cl", shift_names[shift], m);
}

static void check_word_size(Bench *b, int size, X64Register reg, X64Operand rm) {
    X64 *x = &b->x;
    const char *r = register_text(reg, size), *m = text(b, rm, size);
    uint64_t immediate = (uint64_t)(int64_t)any_number(b);
    X64Condition condition = (X64Condition)roll(b, X64_ALWAYS);
    X64Operand memory = any_memory(b);
    int from_size = 1 << roll(b, size == 8 ? 3 : 2);
    x64_sign_extend(x, size, reg, from_size, rm);
    expect(b, "%s %s %s", from_size == 4 ? "movsxd" : "movsx", r, text(b, rm, from_size));
    x64_load_address(x, size, reg, memory);
    expect(b, "lea %s %s", r, text(b, memory, 0));
    x64_multiply(x, size, reg, rm);
    expect(b, "imul %s %s", r, m);
    x64_multiply_immediate(x, size, reg, rm, immediate);
    expect(b, "imul %s %s %s", r, m, number(b, immediate, size));
    x64_swap_bytes(x, size, reg);
    expect(b, "bswap %s", r);
    x64_spread_sign(x, size);
    expect(b, size == 4 ? "cdq" : "cqo");
    x64_move_if(x, condition, size, reg, rm);
    expect(b, "cmov%s %s %s", condition_names[condition], r, m);
    x64_set_if(x, condition, rm);
    expect(b, "set%s %s", condition_names[condition], text(b, rm, 1));
}

static void check_sizeless(Bench *b, X64Register reg, X64Operand rm) {
    X64 *x = &b->x;
    uint64_t constant = random_value(&b->seed, roll(b, 2) ? 64 : 33);
    X64Condition condition = (X64Condition)roll(b, X64_ALWAYS + 1);
    int64_t distance = any_number(b) / 2;
    x64_move_constant(x, reg, constant);
    expect(b, "mov %s %s", register_text(reg, constant >> 32 ? 8 : 4), number(b, constant, 8));
    x64_jump(x, condition, near_address(distance));
    expect(b, "j%s %s", condition_names[condition], number(b, (uint64_t)(ORIGIN + distance), 8));
    size_t jump = x64_jump_ahead(x, condition);
    writer_claim(x->out, 300);
    x64_land(x, jump);
    b->out.buffer.count = jump;
    expect(b, "j%s %s", condition_names[condition], number(b, ORIGIN + jump + 300, 8));
    x64_jump_through(x, rm);
    expect(b, "jmp %s", text(b, rm, 8));
    x64_push(x, reg);
    expect(b, "push %s", register_text(reg, 8));
    x64_pop(x, reg);
    expect(b, "pop %s", register_text(reg, 8));
    x64_return(x);
    expect(b, "ret");
}

static void test_random_operands(void **state) {
    Workspace *w = *state;
    for (int round = 0; round < test_rounds(2000); round++) {
        Arena *arena = arena_child(w->arena);
        Bench b = {arena, (uint64_t)round, writer_in_memory(arena), {&b.out, near_address(0)}};
        X64Register reg = any_register(&b);
        X64Operand rm = any_operand(&b);
        check_any_size(&b, 1 << round % 4, reg, rm);
        check_word_size(&b, 4 << round % 2, reg, rm);
        check_sizeless(&b, reg, rm);
        arena_free(arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {WORKSPACE_TEST(test_random_operands)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
