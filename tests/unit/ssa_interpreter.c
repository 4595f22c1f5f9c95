#include "ssa_interpreter.h"

#include "base/writer.h"

// A function's address is its symbol's index, plus 1.
enum { DATA_START = 0x1000, MEMORY_SIZE = 0x10000, DEEPEST_CALL = 2000 };
enum { MOST_STEPS = 1000000000 }; // a wide division on a narrow machine takes thousands

typedef UnsignedWide Number;

typedef struct {
    Arena *arena;
    const SsaModule *module;
    InterpreterOptions options;
    Writer out;
    uint32_t *memory;
    uint64_t *addresses; // by symbol
    uint64_t top;        // of the stack, which grows upward from the data
    uint64_t junk_seed, inputs, steps;
    int depth;
    bool has_stopped, has_faulted;
} Interpreter;

typedef struct {
    Arena *arena;
    const Number *arguments;
    Number *values, *results; // the latter, of the last call
    uint64_t *slots, unnamed;
} Activation;

static Number fault(Interpreter *in, const char *cause) {
    if (!in->has_stopped)
        write_format(&in->out, "fault: %s", cause);
    in->has_faulted |= !in->has_stopped;
    in->has_stopped = true;
    return 0;
}

static Number cut(Number number, int bits) {
    return bits >= 128 ? number : number & (((Number)1 << bits) - 1);
}

static Wide as_signed(Number number, int bits) {
    return (Wide)(number << (128 - bits)) >> (128 - bits);
}

static Number junk(Interpreter *in) {
    Number high = random_next(&in->junk_seed);
    return high << 64 | random_next(&in->junk_seed);
}

static Number high_product(Number a, Number b, int bits, bool is_signed) {
    Number high = 0;
    for (int i = 0; i < bits; i++) {
        Number addend = b >> i & 1 ? a : 0;
        high = (high >> 1) + (addend >> 1) + (high & addend & 1);
    }
    if (is_signed)
        high -= (as_signed(a, bits) < 0 ? b : 0) + (as_signed(b, bits) < 0 ? a : 0);
    return high;
}

static Number divide(Interpreter *in, IrOp op, int bits, Number a, Number b) {
    if (!b)
        return fault(in, "division by zero");
    if (op == IR_UDIV || op == IR_UREM)
        return op == IR_UDIV ? a / b : a % b;
    Wide dividend = as_signed(a, bits), divisor = as_signed(b, bits);
    if (divisor == -1 && a == (Number)1 << (bits - 1))
        return fault(in, "division of the least number by -1");
    return (Number)(op == IR_SDIV ? dividend / divisor : dividend % divisor);
}

// `bits` is the width of the operands.
static Number operate(Interpreter *in, IrOp op, int bits, const Number operands[3]) {
    Number a = operands[0], b = operands[1];
    if (op >= IR_SHL && op <= IR_ASHR && b >= (Number)bits)
        return junk(in);
    switch (op) {
    case IR_NOT: return ~a;
    case IR_NEG: return -a;
    case IR_ZEXT:
    case IR_TRUNC: return a;
    case IR_SEXT: return (Number)as_signed(a, bits);
    case IR_ADD: return a + b;
    case IR_SUB: return a - b;
    case IR_MUL: return a * b;
    case IR_UMULH:
    case IR_SMULH: return high_product(a, b, bits, op == IR_SMULH);
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_SHL: return a << b;
    case IR_LSHR: return a >> b;
    case IR_ASHR: return (Number)(as_signed(a, bits) >> b);
    case IR_EQ: return a == b;
    case IR_NE: return a != b;
    case IR_ULT: return a < b;
    case IR_ULE: return a <= b;
    case IR_SLT: return as_signed(a, bits) < as_signed(b, bits);
    case IR_SLE: return as_signed(a, bits) <= as_signed(b, bits);
    case IR_ADD_OVERFLOWS: return as_signed(~(a ^ b) & (a ^ (a + b)), bits) < 0;
    case IR_SUB_OVERFLOWS: return as_signed((a ^ b) & (a ^ (a - b)), bits) < 0;
    case IR_SELECT: return a ? b : operands[2];
    default: return divide(in, op, bits, a, b);
    }
}

// Loads the bits, and stores `*stored` in their place if that is not NULL.
static Number access_memory(Interpreter *in, Number address, SsaAccess access,
                            const Number *stored) {
    int cell_bits = in->module->cell_bits, count = access.bits / cell_bits;
    // A load may run on to the end of its word.
    if (address < DATA_START || address + (Number)count > in->top + (stored ? 0 : 16))
        return fault(in, "an access outside the data and the stack");
    if (address % access.alignment)
        return fault(in, "an access is not aligned as it says");
    Number loaded = 0;
    for (int i = 0; i < count; i++) {
        uint32_t *cell = &in->memory[(size_t)address + (size_t)i];
        int shift = cell_bits * (in->options.is_big_endian ? count - 1 - i : i);
        loaded |= (Number)*cell << shift;
        if (stored)
            *cell = (uint32_t)cut(*stored >> shift, cell_bits);
    }
    return access.is_signed ? (Number)as_signed(loaded, access.bits) : loaded;
}

static void store(Interpreter *in, uint64_t address, int bits, Number number) {
    access_memory(in, address, (SsaAccess){bits, .alignment = 1}, &number);
}

static uint64_t reserve(Interpreter *in, Number size, uint64_t alignment, bool is_zeroed) {
    uint64_t start = round_up(in->top, MAX(alignment, 1));
    if (size >= MEMORY_SIZE || start + size + 16 > MEMORY_SIZE)
        return (uint64_t)fault(in, "memory is full");
    in->top = start + (uint64_t)size;
    for (uint64_t at = start; !is_zeroed && at < in->top; at++)
        in->memory[at] = (uint32_t)cut(junk(in), in->module->cell_bits);
    return start;
}

static uint64_t address_of(const Interpreter *in, const SsaSymbol *symbol) {
    while (symbol->alias)
        symbol = symbol->alias;
    return in->addresses[symbol->index];
}

static Number number_of(Interpreter *in, const Activation *act, const SsaValue *value) {
    switch (value->kind) {
    case SSA_CONSTANT: return value->constant;
    case SSA_UNDEFINED: return cut(junk(in), value->bits);
    case SSA_ADDRESS: return cut(address_of(in, value->symbol) + (Wide)value->offset, value->bits);
    case SSA_SLOT: return cut(act->slots[value->slot->index] + (Wide)value->offset, value->bits);
    default: return act->values[value->id];
    }
}

// The operands from number `first` on, which must be extended as their ports promise.
static Number *pass(Interpreter *in, const Activation *act, Arena *arena, const SsaValue *value,
                    int first, const SsaPorts *ports) {
    Number *numbers = NEW_ARRAY(arena, Number, ports->count + 1);
    for (size_t i = 0; i < ports->count; i++) {
        SsaPort port = ports->items[i];
        numbers[i] = number_of(in, act, value->operands[(size_t)first + i]);
        if (!port.significant_bits || port.extension == SSA_ANY_BITS)
            continue;
        Number extended = port.extension == SSA_ZERO_BITS
                              ? cut(numbers[i], port.significant_bits)
                              : (Number)as_signed(numbers[i], port.significant_bits);
        if (cut(extended, port.bits) != numbers[i])
            fault(in, "an argument or a result is not extended");
    }
    return numbers;
}

static Number *run(Interpreter *in, Arena *callers, const SsaFunction *function,
                   const Number *arguments, uint64_t unnamed);

static void call(Interpreter *in, Activation *act, const SsaValue *value, Number address) {
    const SsaSignature *signature = value->signature;
    const SsaPorts *ports = &signature->parameters;
    size_t named = ports->count - (size_t)signature->unnamed_count;
    const SsaFunction *callee = address && address <= in->module->symbols.count
                                    ? in->module->symbols.items[(size_t)address - 1]->function
                                    : NULL;
    if (!callee || callee->signature.parameters.count != named ||
        callee->signature.results.count != signature->results.count) {
        fault(in, "a call of what is no such function");
        return;
    }
    Number *arguments = pass(in, act, act->arena, value, 1, ports);
    int word_bits = in->options.word_bits, cell_bits = in->module->cell_bits;
    uint64_t mark = in->top, unnamed = reserve(in, 0, (uint64_t)(word_bits / cell_bits), false);
    for (size_t i = named; i < ports->count; i++) {
        int bits = (int)round_up((uint64_t)ports->items[i].bits, (uint64_t)word_bits);
        store(in, reserve(in, (Number)(bits / cell_bits), 1, false), bits, arguments[i]);
    }
    act->results = run(in, act->arena, callee, arguments, unnamed);
    in->top = mark;
}

static Number serve(Interpreter *in, const SsaValue *request, Number number) {
    switch (request->service) {
    case IR_PRINT_UNSIGNED: write_unsigned(&in->out, (uint64_t)number); break;
    case IR_PRINT_SIGNED:
        write_signed(&in->out, (int64_t)as_signed(number, request->operands[0]->bits));
        break;
    case IR_PUT_BYTE: write_char(&in->out, (char)number); return 0;
    case IR_INPUT_READY: return 1;
    case IR_AWAIT_INPUT: return 0;
    default: return ++in->inputs;
    }
    write_char(&in->out, '\n');
    return 0;
}

static size_t switch_on(const SsaValue *exit, Number number) {
    EACH (item, *exit->cases)
        if (item->value == number)
            return (size_t)item->successor;
    return 0;
}

// An exit gives the number of the successor to take.
static Number execute(Interpreter *in, Activation *act, const SsaValue *value) {
    Number operands[3] = {0};
    for (int i = 0; i < MIN(value->operand_count, 3); i++)
        operands[i] = number_of(in, act, value->operands[i]);
    switch (value->kind) {
    case SSA_PARAMETER: return act->arguments[value->index];
    case SSA_OPERATION: return operate(in, value->op, value->operands[0]->bits, operands);
    case SSA_RESULT: return act->results ? act->results[value->index] : 0;
    case SSA_UNNAMED: return act->unnamed;
    case SSA_LOAD: return access_memory(in, operands[0], value->access, NULL);
    case SSA_STORE: return access_memory(in, operands[1], value->access, operands);
    case SSA_CALL: call(in, act, value, operands[0]); return 0;
    case SSA_HOST: return serve(in, value, operands[0]);
    case SSA_RESERVE: return reserve(in, operands[0], 16, false);
    case SSA_GET_STACK: return in->top;
    case SSA_SET_STACK: return in->top = (uint64_t)operands[0] % (MEMORY_SIZE - 16);
    case SSA_BRANCH: return !operands[0];
    case SSA_SWITCH: return switch_on(value, operands[0]);
    case SSA_HALT:
        write_format(&in->out, "halt %d", (int)(uint8_t)operands[0]);
        in->has_stopped = true;
        return 0;
    case SSA_UNREACHABLE: return fault(in, "the unreachable is reached");
    default: return 0;
    }
}

// Gives the successor to take, or NULL.
static const SsaBlock *run_block(Interpreter *in, Activation *act, const SsaBlock *block,
                                 const SsaBlock *from, Number *staged) {
    int arrival = ssa_predecessor_index(block, from);
    EACH_PHI (phi, block)
        staged[(*phi)->id] = number_of(in, act, (*phi)->operands[arrival]);
    Number last = 0;
    EACH (item, block->values) {
        const SsaValue *value = *item;
        if (value->bits > 128)
            fault(in, "a value is too wide to interpret");
        if (in->has_stopped)
            return NULL;
        last = value->kind == SSA_PHI ? staged[value->id] : execute(in, act, value);
        act->values[value->id] = cut(last, value->bits);
        in->steps += value->kind != SSA_PHI && value->kind != SSA_JUMP;
    }
    return block->successors.count ? block->successors.items[(size_t)last] : NULL;
}

static Number *run(Interpreter *in, Arena *callers, const SsaFunction *function,
                   const Number *arguments, uint64_t unnamed) {
    if (++in->depth > DEEPEST_CALL)
        fault(in, "calls nest too deeply");
    Arena *arena = arena_child(in->arena);
    Number *values = NEW_ARRAY(arena, Number, 2 * function->value_count);
    Activation act = {arena, arguments, values, .unnamed = unnamed,
                      .slots = NEW_ARRAY(arena, uint64_t, function->slots.count)};
    EACH (slot, function->slots)
        act.slots[(*slot)->index] = reserve(in, (*slot)->size, (*slot)->alignment, false);
    const SsaBlock *from = NULL, *block = function->blocks.items[0];
    for (uint64_t count = 0; block && !in->has_stopped; count++) {
        if (MAX(count, in->steps) > MOST_STEPS)
            fault(in, "it runs too long");
        const SsaBlock *next = run_block(in, &act, block, from, values + function->value_count);
        from = block;
        block = next;
    }
    Number *results = in->has_stopped || !from ? NULL
                                               : pass(in, &act, callers, ssa_exit(from), 0,
                                                      &function->signature.results);
    arena_free(arena);
    in->depth--;
    return results;
}

static void place_symbols(Interpreter *in) {
    EACH (item, in->module->symbols) {
        const SsaData *data = (*item)->data;
        in->addresses[(*item)->index] = data ? reserve(in, data->size, data->alignment, true)
                                        : (*item)->function ? (uint64_t)(*item)->index + 1
                                                            : 0;
    }
    EACH (item, in->module->symbols)
        if ((*item)->data)
            EACH (datum, (*item)->data->initial)
                store(in, address_of(in, *item) + datum->offset, datum->bits,
                      datum->value + (datum->symbol ? address_of(in, datum->symbol) : 0));
}

Interpretation interpret_ssa(Arena *arena, const SsaModule *module, InterpreterOptions options) {
    Arena *scratch = arena_child(arena);
    options.word_bits = options.word_bits ? options.word_bits : module->address_bits;
    Interpreter in = {scratch,
                      module,
                      options,
                      writer_in_memory(arena),
                      NEW_ARRAY(scratch, uint32_t, MEMORY_SIZE),
                      NEW_ARRAY(scratch, uint64_t, module->symbols.count),
                      DATA_START};
    place_symbols(&in);
    run(&in, scratch, module->entry->function, NULL, 0);
    fault(&in, "the entry returned");
    arena_free(scratch);
    return (Interpretation){writer_string(&in.out), in.has_faulted, in.steps};
}
