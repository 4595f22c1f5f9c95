// LLVM's intrinsics. Those that compute with numbers are in integer.c and float.c.
#include "llvm/translator.h"

typedef struct {
    Translator *t;
    LLVMValueRef call;
    const char *name;    // without `llvm.` and its types
    bool is_constrained; // and without that part of it, too
} Use;

static SsaValues do_nothing(const Use *u) {
    return leaves_of(u->t, LLVMGetUndef(LLVMTypeOf(u->call)));
}

static SsaValues drop(const Use *u) {
    (void)u;
    return (SsaValues){0};
}

static SsaValues give_first(const Use *u) {
    return operand_leaves(u->t, u->call, 0);
}

static SsaValues give_number(const Use *u, uint64_t value) {
    return one_leaf(u->t, number(u->t, lane_bits(u->t, LLVMTypeOf(u->call)), value));
}

static SsaValues give_zero(const Use *u) {
    return give_number(u, 0);
}

static SsaValues give_one(const Use *u) {
    return give_number(u, 1);
}

static SsaValues give_unknown_size(const Use *u) {
    return give_number(u, ssa_is_constant(operand(u->t, u->call, 1), 0) ? UINT64_MAX : 0);
}

static SsaValues trap(const Use *u) {
    call_library(u->t, "abort", 0, NULL);
    return (SsaValues){0};
}

static uint16_t alignment_of(const Use *u, unsigned argument) {
    LLVMAttributeRef stated = attribute_of(u->call, argument + 1, "align");
    return believed_alignment(u->t, LLVMGetOperand(u->call, argument),
                              stated ? LLVMGetEnumAttributeValue(stated) : 1, false);
}

static SsaValues move_memory(const Use *u) {
    Translator *t = u->t;
    const char *name = text_copy(t->scratch, (Text){u->name, strcspn(u->name, ".")});
    uint16_t to = alignment_of(u, 0), from = strcmp(name, "memset") ? alignment_of(u, 1) : to;
    fill_memory(t, name, operand(t, u->call, 0), operand(t, u->call, 1), operand(t, u->call, 2),
                (SsaAccess){.is_volatile = ssa_is_constant(operand(t, u->call, 3), 1),
                            .alignment = MIN(to, from)});
    return (SsaValues){0};
}

static SsaAccess address_access(const Translator *t) {
    return (SsaAccess){t->address_bits, .alignment = (uint16_t)(t->address_bits / 8)};
}

// A front end writes out `va_arg` for its own target's layout.
static SsaValues start_list(const Use *u) {
    Translator *t = u->t;
    const char *target = LLVMGetTarget(t->input);
    if (*target && !strstr(target, "riscv32") && !strstr(target, "msp430"))
        refuse(t, "a variadic function must be compiled for `riscv32` or `msp430`, not `%s`",
               target);
    if (!t->b->function->signature.is_variadic)
        refuse(t, "`va_start` is used in a function that has no `...`");
    ssa_store(t->b, ssa_add(t->b, SSA_UNNAMED, t->address_bits, NULL, NULL), operand(t, u->call, 0),
              address_access(t));
    return (SsaValues){0};
}

static SsaValues copy_list(const Use *u) {
    Translator *t = u->t;
    ssa_store(t->b, ssa_load(t->b, t->address_bits, operand(t, u->call, 1), address_access(t)),
              operand(t, u->call, 0), address_access(t));
    return (SsaValues){0};
}

static SsaValues get_stack(const Use *u) {
    return one_leaf(u->t, ssa_add(u->t->b, SSA_GET_STACK, u->t->address_bits, NULL, NULL));
}

static SsaValues set_stack(const Use *u) {
    ssa_add(u->t->b, SSA_SET_STACK, 0, operand(u->t, u->call, 0), NULL);
    return (SsaValues){0};
}

// Any address in the frame tells how deep the stack is.
static SsaValues give_frame_address(const Use *u) {
    if (!ssa_is_constant(operand(u->t, u->call, 0), 0))
        refuse(u->t, "the address of a caller's frame is not supported");
    return one_leaf(u->t, new_slot(u->t, 1, (uint64_t)u->t->address_bits / 8));
}

static SsaValues refuse_return_address(const Use *u) {
    refuse(u->t, "`__builtin_return_address` is not supported");
}

static const struct {
    const char *name;
    SsaValues (*translate)(const Use *u);
} specials[] = {
    {"lifetime.start", drop},
    {"lifetime.end", drop},
    {"memcpy", move_memory},
    {"memset", move_memory},
    {"assume", drop},
    {"experimental.noalias.scope.decl", drop},
    {"memmove", move_memory},
    {"memcpy.inline", move_memory},
    {"memset.inline", move_memory},
    {"va_start", start_list},
    {"va_copy", copy_list},
    {"va_end", drop},
    {"stacksave", get_stack},
    {"stackrestore", set_stack},
    {"frameaddress", give_frame_address},
    {"returnaddress", refuse_return_address},
    {"trap", trap},
    {"debugtrap", trap},
    {"ubsantrap", trap},
    {"expect", give_first},
    {"expect.with.probability", give_first},
    {"threadlocal.address", give_first},
    {"launder.invariant.group", give_first},
    {"strip.invariant.group", give_first},
    {"annotation", give_first},
    {"ptr.annotation", give_first},
    {"arithmetic.fence", give_first},
    {"canonicalize", give_first},
    {"is.constant", give_zero},
    {"get.rounding", give_one}, // to the nearest
    {"allow.runtime.check", give_one},
    {"allow.ubsan.check", give_one},
    {"objectsize", give_unknown_size},
    {"invariant.start", do_nothing},
    {"invariant.end", drop},
    {"var.annotation", drop},
    {"prefetch", drop},
    {"clear_cache", drop},
    {"donothing", drop},
    {"sideeffect", drop},
    {"fake.use", drop},
};

static _Noreturn void refuse_unknown(const Use *u) {
    refuse(u->t, "this needs `llvm.%s`, which is not supported", u->name);
}

// For `#pragma STDC FENV_ACCESS`. There is one rounding mode and there are no exceptions, so these
// are the plain operations. NULL if it is no instruction's twin.
static SsaValue *compute_constrained(const Use *u, const Lane *lane) {
    static const char *const operations[] = {
        [LLVMFAdd] = "fadd",       [LLVMFSub] = "fsub",     [LLVMFMul] = "fmul",
        [LLVMFDiv] = "fdiv",       [LLVMFRem] = "frem",     [LLVMFPToUI] = "fptoui",
        [LLVMFPToSI] = "fptosi",   [LLVMUIToFP] = "uitofp", [LLVMSIToFP] = "sitofp",
        [LLVMFPTrunc] = "fptrunc", [LLVMFPExt] = "fpext"};
    static const char predicates[] = "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une";
    for (LLVMOpcode opcode = 0; opcode < COUNT(operations); opcode++)
        if (operations[opcode] && strcmp(lane->name, operations[opcode]) == 0)
            return float_operation(u->t, opcode, lane);
    if (strncmp(lane->name, "fcmp", strlen("fcmp")) != 0)
        return NULL;
    unsigned length;
    const char *word = LLVMGetMDString(LLVMGetOperand(u->call, 2), &length);
    const char *place = memmem(predicates, sizeof predicates, word, length);
    return float_comparison(u->t, LLVMRealOEQ + (LLVMRealPredicate)((place - predicates) / 4),
                            lane);
}

static SsaValue *compute(const Use *u, Lane *lane) {
    SsaValue *plain = u->is_constrained ? compute_constrained(u, lane) : NULL;
    if (plain)
        return plain;
    SsaValue *result = LLVMGetTypeKind(lane->from) == LLVMIntegerTypeKind ||
                               LLVMGetTypeKind(lane->from) == LLVMPointerTypeKind
                           ? integer_intrinsic(u->t, lane)
                           : float_intrinsic(u->t, lane);
    if (!result)
        refuse_unknown(u);
    return result;
}

// The first operand is the start, if there are two.
static SsaValues reduce(const Use *u, const char *name) {
    Translator *t = u->t;
    SsaValues lanes = operand_leaves(t, u->call, LLVMGetNumArgOperands(u->call) - 1);
    Lane lane = {name, LLVMTypeOf(u->call), LLVMTypeOf(u->call), operand(t, u->call, 0)};
    for (size_t i = LLVMGetNumArgOperands(u->call) == 1; i < lanes.count; i++) {
        lane.y = lanes.items[i];
        lane.x = compute(u, &lane);
    }
    return one_leaf(t, lane.x);
}

static bool is_metadata(const Use *u, unsigned index) {
    return LLVMGetTypeKind(operand_type(u->call, index)) == LLVMMetadataTypeKind;
}

static SsaValues compute_lanes(const Use *u) {
    Translator *t = u->t;
    LLVMTypeRef result = LLVMTypeOf(u->call);
    bool gives_pair = LLVMGetTypeKind(result) == LLVMStructTypeKind;
    unsigned count = LLVMGetNumArgOperands(u->call);
    while (u->is_constrained && is_metadata(u, count - 1))
        count--;
    SsaValues operands[3] = {0}, firsts = {0}, seconds = {0};
    for (unsigned i = 0; i < count; i++) {
        if (i == COUNT(operands) || is_metadata(u, i))
            refuse_unknown(u);
        operands[i] = operand_leaves(t, u->call, i);
    }
    if (!operands[0].count)
        refuse_unknown(u);
    Lane lane = {u->name, lane_type(operand_type(u->call, 0)),
                 lane_type(gives_pair ? LLVMStructGetTypeAtIndex(result, 0) : result)};
    for (size_t i = 0; i < operands[0].count; i++) {
        pick_lane(&lane, operands, i);
        PUSH(t->scratch, firsts, compute(u, &lane));
        if (gives_pair)
            PUSH(t->scratch, seconds, lane.second_result);
    }
    const Shape *shape = shape_of(t, result);
    EACH (second, seconds)
        PUSH(t->scratch, firsts,
             ssa_resize(t->b, *second, shape->leaves.items[firsts.count].bits, true));
    return firsts;
}

// The name of an overloaded intrinsic ends in types, such as `.i32`, `.p0` and `.v4f32`.
static const char *plain_name(Translator *t, LLVMValueRef callee) {
    char *name = text_copy(t->scratch, name_of(callee)) + strlen("llvm.");
    for (char *dot = name; (dot = strchr(dot, '.')); dot++)
        if (dot[1] && is_digit(dot[2 + (dot[1] == 'b' && dot[2] == 'f')])) {
            *dot = '\0';
            break;
        }
    return name;
}

SsaValues translate_intrinsic(Translator *t, LLVMValueRef call, LLVMValueRef callee) {
    static const char reduction[] = "vector.reduce.", constraint[] = "experimental.constrained.";
    Use u = {t, call, plain_name(t, callee)};
    if (!LLVMGetIntrinsicID(callee))
        refuse_unknown(&u);
    for (size_t i = 0; i < COUNT(specials); i++)
        if (strcmp(u.name, specials[i].name) == 0)
            return specials[i].translate(&u);
    if (strncmp(u.name, reduction, strlen(reduction)) == 0)
        return reduce(&u, u.name + strlen(reduction));
    u.is_constrained = strncmp(u.name, constraint, strlen(constraint)) == 0;
    u.name += u.is_constrained ? strlen(constraint) : 0;
    return compute_lanes(&u);
}
