#include "codegen/refine/refine.h"
#include "codegen/target/pattern.h"

// So that the time stays linear.
enum { FURTHEST = 24 };

// What a rule accesses, and the operand that it loads or stores.
typedef struct {
    const IrExpr *address;
    int data;
} Access;

static Access access_of(const Rule *rule) {
    if (load_in(rule))
        return (Access){load_in(rule)->operands[0], rule->result};
    bool stores_register = rule->address && rule->value && rule->value->op == IR_VAR;
    return stores_register ? (Access){rule->address, rule->value->var->index - INPUT_OPERANDS}
                           : (Access){0};
}

static bool accesses_alike(const Rule *a, const Rule *b) {
    if (!load_in(a) || !load_in(b))
        return a->address && b->address && a->bits == b->bits && a->devices <= b->devices;
    return a->value->op == b->value->op && load_in(a)->bits == load_in(b)->bits &&
           a->devices <= b->devices;
}

// Whether the pattern is, in this step, the register plus a constant.
static bool is_offset_from(const Step *step, const IrExpr *pattern, Reg reg, uint64_t *offset) {
    int operand = pattern_base(step->rule, pattern);
    if (operand < 0 || step->operands[operand] != reg || step->reference)
        return false;
    uint64_t inputs[INPUT_COUNT] = {0};
    for (int i = 0; i < (int)step->rule->form->fields.count; i++)
        inputs[INPUT_OPERANDS + i] = step->rule->operands[i].accepts ? 0 : number_seen(step, i);
    *offset = ir_evaluate(pattern, inputs);
    return true;
}

// Fills in the number, if any, that gives the rule's access that offset.
static bool set_offset(Step *step, const IrExpr *address, uint64_t offset) {
    const Rule *rule = step->rule;
    uint64_t inputs[INPUT_COUNT] = {0};
    InputSet numbers = pattern_inputs(address) & ~input_set(INPUT_OPERANDS + rule->stepped);
    if (!numbers)
        return ir_evaluate(address, inputs) == offset;
    int input = __builtin_ctzll(numbers);
    return is_power_of_two(numbers) && pattern_solve(address, offset, input, inputs) &&
           field_operand_for(&rule->form->fields.items[input - INPUT_OPERANDS], inputs[input],
                             &step->operands[input - INPUT_OPERANDS]);
}

// `moved` is what the pointer has grown by before the access, which is now to do that.
static bool fuse(const Compiler *c, Step *step, Reg pointer, uint64_t stride, uint64_t moved) {
    Access old = step->kind == STEP_RULE ? access_of(step->rule) : (Access){0};
    uint64_t offset;
    if (!old.address || step->rule->stride || step->holds_status ||
        step->operands[old.data] == pointer || !is_offset_from(step, old.address, pointer, &offset))
        return false;
    EACH (item, c->target->steppers) {
        const Rule *rule = *item;
        Access access = access_of(rule);
        if (rule->stride != stride || !access.address || !accesses_alike(step->rule, rule) ||
            rule->status || step->rule->status ||
            pattern_base(rule, access.address) != rule->stepped ||
            !(rule->operands[rule->stepped].accepts & reg_set(pointer)) ||
            !(rule->operands[access.data].accepts & reg_set((Reg)step->operands[old.data])))
            continue;
        Step fused = {STEP_RULE, 1 << rule->stepped, 1 << rule->stepped, .span = step->span,
                      .rule = rule};
        *(load_in(rule) ? &fused.writes : &fused.reads) |= 1 << access.data;
        fused.operands[rule->stepped] = pointer;
        fused.operands[access.data] = step->operands[old.data];
        if (set_offset(&fused, access.address, (offset + moved) & bit_mask(c->target->word_bits)) &&
            rule_allows(rule, fused.operands)) {
            *step = fused;
            return true;
        }
    }
    return false;
}

// The nearest step in that direction that has to do with the register; or NULL.
static Step *nearest_user(const Compiler *c, Block *block, Step *from, int direction, Reg reg) {
    ptrdiff_t index = from - block->steps.items;
    for (int distance = 0; distance < FURTHEST; distance++) {
        index += direction;
        if (index < 0 || (size_t)index == block->steps.count)
            return NULL;
        Step *step = &block->steps.items[index];
        if (!rule_of(c, step) || (real_reads(step) | real_writes(step)) & reg_set(reg))
            return step;
    }
    return NULL;
}

static void fuse_sum(const Compiler *c, Block *block, Step *sum) {
    uint64_t stride;
    if (sum->kind != STEP_RULE || !step_is_pure(sum))
        return;
    Reg pointer = (Reg)sum->operands[sum->rule->result];
    if (!is_offset_from(sum, sum->rule->value, pointer, &stride))
        return;
    for (int direction = -1; direction <= 1; direction += 2) {
        Step *user = nearest_user(c, block, sum, direction, pointer);
        if (user && fuse(c, user, pointer, stride, direction > 0 ? stride : 0)) {
            make_idle(sum);
            return;
        }
    }
}

void fuse_pointer_steps(Compiler *c, Routine *routine) {
    if (!c->target->steppers.count)
        return;
    EACH (block, routine->blocks) {
        EACH (step, (*block)->steps)
            fuse_sum(c, *block, step);
        drop_idle_steps(*block);
    }
}
