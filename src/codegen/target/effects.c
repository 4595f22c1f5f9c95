#include "codegen/target/effects.h"

#include "codegen/target/pattern.h"
#include "codegen/target/pc_fields.h"

// Bounds on the work for one form. An ordinary instruction stays far below them.
enum { MAX_FORKS = 64, MAX_PATTERN_NODES = 200, MAX_TURNS = 1 };

typedef struct {
    Effects effects;
    const IrExpr **locals;
    const Condition *conditions;
    const IrStmt *request;
    const IrExpr *requested;
    int turns; // of loops
} Path;

// What is left to run: the rest of a body, and then what follows that.
typedef struct Rest Rest;
struct Rest {
    const IrBody *body;
    size_t next;
    int label; // of the block that ends with this body, or -1
    const Rest *outer;
    bool repeats;
};

// How a path ends. One that faults or makes a request is not the usual one.
typedef enum { COMPLETES, LEAVES, DEFEATS_US } Outcome;

typedef struct {
    Target *target;
    Arena *arena;
    Behaviour *behaviour;
    const IrExpr *inputs[INPUT_COUNT];
    unsigned used_as_numbers; // a bit for each field
    int forks;
    bool is_unusable;
} Tracer;

static const IrExpr *new_input(Tracer *t, int index, const char *name, int bits) {
    return ir_var(t->arena, CLONE(t->arena, IrVar, name, bits, IR_PARAMETER, index));
}

static const IrExpr *unknown(Tracer *t, int bits) {
    return new_input(t, INPUT_UNKNOWN, "unknown", bits);
}

static const IrExpr *input(Tracer *t, int index, const char *name, int bits) {
    if (!t->inputs[index])
        t->inputs[index] = new_input(t, index, name, bits);
    return t->inputs[index];
}

// All forms share these, so that their conditions can be compared.
static const IrExpr *status_input(Tracer *t, int number) {
    const IrExpr **known = &t->target->status_inputs[number];
    if (!*known)
        *known = new_input(t, INPUT_STATUS + number, "status", t->target->status_bits[number]);
    return *known;
}

static const RegisterChoice *choice_of(Target *target, const Field *field, const IrArray *file) {
    EACH (known, target->choices)
        if ((*known)->file == file && (*known)->field->type == field->type &&
            (*known)->field->zero_bits == field->zero_bits)
            return *known;
    RegisterChoice *choice = CLONE(target->arena, RegisterChoice, field, file);
    for (uint64_t code = file->count, stored; code--;) {
        const IrVar *var = file->variables[code];
        Reg reg = var ? target->reg_of[var->index] : REG_NONE;
        if (reg != REG_NONE && field_store(field, code, (Position){0}, &stored) == FIT_OK) {
            choice->members |= reg_set(reg);
            choice->codes[reg] = (uint16_t)code;
        }
    }
    PUSH(target->arena, target->choices, choice);
    return choice;
}

// Makes a field the operand that names one of the file's registers; or gives -1.
static int register_operand(Tracer *t, const IrArray *file, int index) {
    Rule *rule = &t->behaviour->rule;
    Operand *operand = &rule->operands[index];
    if (file->bits != t->target->word_bits)
        return -1;
    if (!operand->choice) {
        operand->choice = choice_of(t->target, &rule->form->fields.items[index], file);
        operand->accepts = operand->choice->members;
    }
    return operand->choice->file == file && operand->accepts ? index : -1;
}

static int pc_field_operand(Tracer *t, int index) {
    return register_operand(t, t->behaviour->rule.form->fields.items[index].type->registers_with_pc,
                            index);
}

// The operand that subscripts a register file, or -1.
static int field_operand(Tracer *t, const IrArray *file, const IrExpr *subscript) {
    if (subscript->op == IR_ZEXT)
        subscript = subscript->operands[0];
    if (subscript->op != IR_VAR || subscript->var->storage != IR_PARAMETER ||
        subscript->var->index < PARAMETER_FIELDS)
        return -1;
    return register_operand(t, file, subscript->var->index - PARAMETER_FIELDS);
}

static int implied_operand(Tracer *t, Reg reg) {
    Rule *rule = &t->behaviour->rule;
    for (int i = (int)rule->form->fields.count; i < rule->operand_count; i++)
        if (rule->operands[i].accepts == reg_set(reg))
            return i;
    if (rule->operand_count == MAX_OPERANDS)
        return -1;
    rule->operands[rule->operand_count].accepts = reg_set(reg);
    return rule->operand_count++;
}

static const IrExpr *operand_now(Tracer *t, const Effects *effects, int index) {
    return effects->operands[index]
               ? effects->operands[index]
               : input(t, INPUT_OPERANDS + index, "operand", t->target->word_bits);
}

static const IrExpr *read_operand(Tracer *t, const Path *path, int index, int bits) {
    if (index < 0) {
        t->is_unusable = true;
        return unknown(t, bits);
    }
    Rule *rule = &t->behaviour->rule;
    for (int other = 0; other < rule->operand_count; other++)
        if (other != index && path->effects.operands[other] &&
            rule->operands[other].accepts & rule->operands[index].accepts & t->target->general)
            rule->writes_early = true;
    return ir_resize(t->arena, operand_now(t, &path->effects, index), bits, false);
}

static const IrExpr *pc_now(Tracer *t, const Effects *effects) {
    return effects->pc ? effects->pc
                       : input(t, PARAMETER_NEXT, "next", t->target->machine->pc_bits);
}

static const IrExpr *read_variable(Tracer *t, const Path *path, const IrExpr *e) {
    const IrVar *var = e->var;
    if (var->storage == IR_LOCAL)
        return path->locals[var->index] ? path->locals[var->index] : unknown(t, var->bits);
    if (var->storage == IR_PARAMETER) {
        int field = var->index - PARAMETER_FIELDS;
        if (field >= 0 && t->behaviour->rule.operands[field].is_fixed)
            return ir_const(t->arena, e->bits, t->behaviour->rule.operands[field].code);
        t->used_as_numbers |= (1U << var->index) >> PARAMETER_FIELDS;
        return e;
    }
    if (var == &t->target->machine->pc->var)
        return pc_now(t, &path->effects);
    const Register *pending = t->target->machine->delay_pending;
    if (pending && var == &pending->var) // compiled code has no jump in a delay slot
        return ir_const(t->arena, 1, 0);
    Reg reg = t->target->reg_of[var->index];
    if (reg != REG_NONE)
        return read_operand(t, path, implied_operand(t, reg), var->bits);
    int number = status_number(t->target, var);
    if (number < 0)
        return unknown(t, var->bits);
    const IrExpr *written = path->effects.status.values[number];
    return written ? written : status_input(t, number);
}

// A machine may ignore the bits of an address that lie within a word, or above its memory. Compiled
// code has none of those set, as long as its globals and its stack start at a word.
static const IrExpr *without_idle_mask(const Tracer *t, const IrArray *memory,
                                       const IrExpr *address, int bits) {
    const Convention *convention = t->target->convention;
    if (memory != &convention->memory->cells || address->op != IR_AND ||
        address->operands[1]->op != IR_CONST)
        return address;
    uint64_t cells = (uint64_t)(MIN(bits, t->target->word_bits) / memory->bits);
    uint64_t within = cells && !(cells & (cells - 1)) ? cells - 1 : 0;
    bool is_aligned = !((convention->first_global | convention->stack_start) & within);
    uint64_t needed = bit_mask(convention->memory->address_bits) & ~(is_aligned ? within : 0);
    return needed & ~address->operands[1]->value ? address : address->operands[0];
}

static const IrExpr *substitute(Tracer *t, const Path *path, const IrExpr *e);

// The register of a file, if the subscript turns out to be a constant.
static const IrVar *known_register(Tracer *t, const Path *path, const IrArray *file,
                                   const IrExpr *subscript) {
    unsigned used = t->used_as_numbers;
    subscript = substitute(t, path, subscript);
    t->used_as_numbers = used;
    return subscript->op == IR_CONST && subscript->value < file->count
               ? file->variables[subscript->value]
               : NULL;
}

static const IrExpr *read_file(Tracer *t, const Path *path, const IrExpr *e) {
    const IrVar *var = known_register(t, path, e->array, e->operands[0]);
    return var ? substitute(t, path, ir_var(t->arena, var))
               : read_operand(t, path, field_operand(t, e->array, e->operands[0]), e->bits);
}

static const IrExpr *substitute(Tracer *t, const Path *path, const IrExpr *e) {
    if (e->op == IR_VAR)
        return read_variable(t, path, e);
    if (e->op == IR_LOAD && e->array->kind == IR_REGISTERS)
        return read_file(t, path, e);
    int field = field_read_by(t->behaviour->rule.form, e);
    if (field >= 0 && !t->behaviour->rule.operands[field].is_fixed)
        return read_operand(t, path, pc_field_operand(t, field), e->bits);
    if (e->op == IR_LOAD && path->effects.store_count)
        return unknown(t, e->bits);
    const IrExpr *operands[3] = {0};
    for (int i = 0; i < ir_ops[e->op].operand_count; i++) {
        operands[i] = substitute(t, path, e->operands[i]);
        if (e->op == IR_SELECT && operands[0]->op == IR_CONST)
            return substitute(t, path, e->operands[operands[0]->value ? 1 : 2]);
    }
    if (e->op == IR_LOAD)
        operands[0] = without_idle_mask(t, e->array, operands[0], e->bits);
    return ir_rebuild(t->arena, e, operands);
}

// Counts down from `budget`, and stops at 0.
static int nodes_left(const IrExpr *e, int budget) {
    for (int i = 0; i < ir_ops[e->op].operand_count && budget > 0; i++)
        budget = nodes_left(e->operands[i], budget - 1);
    return budget;
}

static const IrExpr *evaluate(Tracer *t, const Path *path, const IrExpr *e) {
    e = substitute(t, path, e);
    return nodes_left(e, MAX_PATTERN_NODES) > 0 ? e : unknown(t, e->bits);
}

static void write_operand(Tracer *t, Path *path, int index, const IrExpr *value) {
    if (index < 0)
        t->is_unusable = true;
    else
        path->effects.operands[index] = ir_resize(t->arena, value, t->target->word_bits, false);
}

static void assign(Tracer *t, Path *path, const IrVar *var, const IrExpr *value) {
    const Machine *machine = t->target->machine;
    if (machine->delay_pending && var == &machine->delay_pending->var)
        return;
    if (var->storage == IR_LOCAL)
        path->locals[var->index] = value;
    else if (var == &machine->pc->var ||
             (machine->delay_target && var == &machine->delay_target->var))
        path->effects.pc = value;
    else if (t->target->reg_of[var->index] != REG_NONE)
        write_operand(t, path, implied_operand(t, t->target->reg_of[var->index]), value);
    else if (status_number(t->target, var) >= 0)
        path->effects.status.values[status_number(t->target, var)] = value;
}

static void store(Tracer *t, Path *path, const IrStmt *statement) {
    const IrExpr *value = evaluate(t, path, statement->value);
    Effects *effects = &path->effects;
    if (statement->array->kind == IR_REGISTERS) {
        const IrVar *var = known_register(t, path, statement->array, statement->subscript);
        if (!var)
            write_operand(t, path, field_operand(t, statement->array, statement->subscript), value);
        else if (!var->is_fixed)
            assign(t, path, var, value);
    } else if (effects->store_count < MAX_STORES) {
        const IrExpr *address = evaluate(t, path, statement->subscript);
        Store cell = {statement->array,
                      without_idle_mask(t, statement->array, address, value->bits), value};
        effects->stores[effects->store_count++] = cell;
    } else {
        t->is_unusable = true;
    }
}

static Outcome finish(Tracer *t, const Path *path) {
    if (!path->request)
        return COMPLETES;
    if (!t->is_unusable)
        PUSH(t->arena, t->behaviour->requests,
             CLONE(t->arena, Request, path->request, path->requested, path->conditions,
                   path->effects));
    return LEAVES;
}

static void note(Tracer *t, Path *path, const IrExpr *test, bool holds, bool is_usual) {
    test = holds ? test : ir_unary(t->arena, IR_NOT, test);
    path->conditions = CLONE(t->arena, Condition, test, is_usual, path->conditions);
}

static const IrExpr *choose(Tracer *t, const IrExpr *test, const IrExpr *yes, const IrExpr *no) {
    return ir_equal(yes, no) ? yes : ir_select(t->arena, test, yes, no);
}

// Makes `no` the effects of both sides of a test.
static Outcome merge(Tracer *t, const IrExpr *test, const Effects *yes, Effects *no) {
    if (yes->store_count != no->store_count ||
        memcmp(yes->stores, no->stores, (size_t)no->store_count * sizeof(Store)) != 0)
        return DEFEATS_US;
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (yes->operands[i] || no->operands[i])
            no->operands[i] = choose(t, test, operand_now(t, yes, i), operand_now(t, no, i));
    for (int i = 0; i < MAX_STATUS_REGISTERS; i++) {
        const IrExpr *a = yes->status.values[i], *b = no->status.values[i];
        const IrExpr *old = a || b ? status_input(t, i) : NULL;
        if (old)
            no->status.values[i] = choose(t, test, a ? a : old, b ? b : old);
    }
    no->checks_registers |= yes->checks_registers || yes->guard != no->guard;
    no->devices = MAX(no->devices, yes->devices);
    if (yes->pc || no->pc)
        no->pc = choose(t, test, pc_now(t, yes), pc_now(t, no));
    return COMPLETES;
}

static Outcome run(Tracer *t, Path *path, Rest rest);

static bool faults(const IrBody *body) {
    return body->count && LAST(*body).kind == IR_FAULT;
}

static bool has_request(const IrBody *body) {
    EACH (s, *body) {
        if (s->kind == IR_HALT || (s->kind == IR_HOST && s->service <= IR_INPUT_NUMBER) ||
            (ir_has_bodies(s) && (has_request(&s->body) || has_request(&s->otherwise))))
            return true;
    }
    return false;
}

// A device that neither prints, reads nor halts is of no use to compiled code.
static bool is_idle_device(const IrStmt *choice) {
    return choice->is_rare && !has_request(&choice->body);
}

// Follows both sides of an `if` to the end of the instruction.
static Outcome run_both(Tracer *t, Path *path, const IrStmt *choice, const IrExpr *test,
                        const Rest *rest) {
    if (++t->forks > MAX_FORKS && !choice->is_rare)
        return DEFEATS_US;
    size_t locals_size = t->behaviour->rule.form->semantics->locals.count * sizeof(IrExpr *);
    Path taken = *path;
    taken.locals = locals_size ? arena_copy(t->arena, path->locals, locals_size) : NULL;
    note(t, &taken, test, true, false);
    bool was_unusable = t->is_unusable;
    Outcome yes =
        t->forks > MAX_FORKS ? DEFEATS_US : run(t, &taken, (Rest){&choice->body, 0, -1, rest});
    if (choice->is_rare) // what a device does is no concern of the other ways
        t->is_unusable = was_unusable;
    note(t, path, test, false, choice->is_rare);
    Outcome no = run(t, path, (Rest){&choice->otherwise, 0, -1, rest});
    if (choice->is_rare)
        return no;
    if (yes == COMPLETES && no == COMPLETES)
        return merge(t, test, &taken.effects, &path->effects);
    return DEFEATS_US;
}

// Whether the outcome of a test singles out one value of a register or field.
static bool singles_out(const IrExpr *test, bool holds) {
    if (test->op != (holds ? IR_EQ : IR_NE) || test->operands[1]->op != IR_CONST)
        return false;
    const IrExpr *e = test->operands[0];
    return e->op == IR_VAR || (e->op == IR_LOAD && e->array->kind == IR_REGISTERS);
}

// We pass the checks of addresses and the like unasked, but not that of a service's number.
static void pass_check(Tracer *t, Path *path, const IrStmt *choice, const IrExpr *test,
                       bool holds) {
    note(t, path, test, holds, !singles_out(choice->value, holds));
    if (!faults(holds ? &choice->otherwise : &choice->body))
        return;
    Effects *effects = &path->effects;
    InputSet registers = pattern_inputs(test) & register_inputs(&t->behaviour->rule);
    const IrExpr *passes = path->conditions->test;
    effects->checks_registers |= registers != 0;
    if (!registers && pattern_reads_only(test, ANY_OPERAND))
        effects->guard =
            effects->guard ? ir_binary(t->arena, IR_AND, effects->guard, passes) : passes;
}

static Outcome run_if(Tracer *t, Path *path, const IrStmt *choice, const Rest *rest) {
    const IrExpr *test = evaluate(t, path, choice->value);
    bool holds = faults(&choice->otherwise) && !choice->is_rare;
    path->effects.devices += choice->is_rare && !faults(&choice->body);
    if (test->op == IR_CONST)
        holds = test->value;
    else if (!holds && !faults(&choice->body) && !is_idle_device(choice))
        return run_both(t, path, choice, test, rest);
    else
        pass_check(t, path, choice, test, holds);
    return run(t, path, (Rest){holds ? &choice->body : &choice->otherwise, 0, -1, rest});
}

static Outcome run_break(Tracer *t, Path *path, int label, const Rest *rest) {
    while (rest->label != label)
        rest = rest->outer;
    return run(t, path, *rest->outer);
}

// False if the path has made one already.
static bool request(Tracer *t, Path *path, const IrStmt *statement) {
    if (statement->kind == IR_HOST && statement->service == IR_TAKE_STEP)
        return true;
    if (path->request)
        return false;
    path->request = statement;
    if (statement->value)
        path->requested = evaluate(t, path, statement->value);
    if (statement->var)
        assign(t, path, statement->var,
               new_input(t, INPUT_RECEIVED, "received", statement->var->bits));
    return true;
}

// Runs the next statements, if they write the register that such a field names.
static bool write_pc_field(Tracer *t, Path *path, Rest *rest) {
    FieldWrite write = field_written_by(t->behaviour->rule.form, rest->body, rest->next);
    if (!write.length || t->behaviour->rule.operands[write.field].is_fixed)
        return false;
    write_operand(t, path, pc_field_operand(t, write.field), evaluate(t, path, write.value));
    rest->next += write.length;
    return true;
}

static Outcome run(Tracer *t, Path *path, Rest rest) {
    while (rest.next < rest.body->count || rest.outer) {
        if (rest.next == rest.body->count) {
            if (!rest.repeats)
                rest = *rest.outer;
            else if (++path->turns > MAX_TURNS)
                return DEFEATS_US;
            else
                rest.next = 0;
            continue;
        }
        if (write_pc_field(t, path, &rest))
            continue;
        const IrStmt *statement = &rest.body->items[rest.next++];
        switch (statement->kind) {
        case IR_ASSIGN: assign(t, path, statement->var, evaluate(t, path, statement->value)); break;
        case IR_STORE: store(t, path, statement); break;
        case IR_IF: return run_if(t, path, statement, &rest);
        case IR_BLOCK:
        case IR_LOOP: {
            return run(
                t, path,
                (Rest){&statement->body, 0, statement->label, &rest, statement->kind == IR_LOOP});
        }
        case IR_BREAK: return run_break(t, path, statement->label, &rest);
        case IR_HOST:
            if (!request(t, path, statement))
                return LEAVES;
            break;
        case IR_HALT: return request(t, path, statement) ? finish(t, path) : LEAVES;
        case IR_RETURN: return finish(t, path);
        case IR_FAULT: return LEAVES;
        default: return DEFEATS_US;
        }
    }
    return finish(t, path);
}

// Whether the semantics have too many branches to recurse through.
static bool is_huge(const IrBody *body, int *budget) {
    EACH (statement, *body)
        if (ir_has_bodies(statement) &&
            (--*budget < 0 || (!is_idle_device(statement) && is_huge(&statement->body, budget)) ||
             is_huge(&statement->otherwise, budget)))
            return true;
    return false;
}

Behaviour behaviour_of(Target *target, Rule rule) {
    const Form *form = rule.form;
    Behaviour behaviour = {rule};
    const IrFunction *semantics = form->semantics;
    if (is_huge(&semantics->body, &(int){4 * MAX_FORKS}))
        return behaviour;
    Tracer t = {target, target->arena, &behaviour};
    Path path = {.locals = NEW_ARRAY(t.arena, const IrExpr *, semantics->locals.count)};
    behaviour.has_effects = run(&t, &path, (Rest){&semantics->body, 0, -1}) == COMPLETES;
    behaviour.effects = path.effects;
    for (size_t i = 0; i < form->fields.count; i++)
        t.is_unusable |= behaviour.rule.operands[i].choice && t.used_as_numbers >> i & 1;
    return t.is_unusable ? (Behaviour){behaviour.rule} : behaviour;
}
