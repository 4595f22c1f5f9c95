// The back end's stages, in order.
#include "codegen/codegen.h"

#include "codegen/accumulator/accumulator.h"
#include "codegen/call/call.h"
#include "codegen/call/given.h"
#include "codegen/refine/refine.h"
#include "ir/legal/legal.h"
#include "ir/opt/opt.h"

void report_lack(Compiler *c, Span needed_at, const char *what) {
    if (map_get(&c->lacks, text_of(what)))
        return;
    map_put(c->arena, &c->lacks, text_of(what), what);
    Arena *lasting = c->diags->sources->arena;
    if (c->options->lacks)
        PUSH(lasting, *c->options->lacks, text_copy(lasting, text_of(what)));
    diag_error(c->diags, needed_at, "to compile this, `%s` needs an instruction that %s",
               c->target->machine->name, what);
    diag_note(c->diags, c->target->convention->span,
              "it must work with the registers of this convention");
}

Routine *routine_for(Compiler *c, SsaFunction *function) {
    Routine **routine = &c->routine_of[function->symbol->index];
    if (!*routine) {
        *routine =
            CLONE(c->arena, Routine, function, .register_end = FIRST_VIRTUAL,
                  .is_entry = function->symbol == c->module->entry, .destroys = c->target->general);
        PUSH(c->arena, c->routines, *routine);
    }
    return *routine;
}

static bool check_machine(Diags *diags, const Machine *machine, Span program) {
    if (!machine->convention) {
        diag_error(diags, program,
                   "to compile for `%s`, its description needs a `convention` block, "
                   "which names the registers, the stack pointer and the place for globals",
                   machine->name);
    } else if (!machine->pc) {
        diag_error(diags, program,
                   "to compile for `%s`, one of its registers must be the `program counter`",
                   machine->name);
    }
    return machine->convention && machine->pc;
}

static void select_routine(Compiler *c, Routine *routine) {
    routine->arena = arena_child(c->arena);
    if (select_builtin(c, routine))
        return;
    ssa_polish(c->module, routine->function, &c->traits);
    call_given_routines(c, routine->function);
    prepare_requests(c, routine->function);
    prepare_routine(c, routine);
    lower_function(c, routine, routine->function);
}

static void finish_routine(Compiler *c, Routine *routine) {
    bool refines = c->module->goal != SSA_AS_WRITTEN;
    if (refines) {
        reuse_flags(c, routine);
        predicate_short_arms(c, routine);
        fuse_pointer_steps(c, routine);
    }
    lay_out(c, routine);
    if (refines)
        fill_delay_slots(c, routine);
}

// Finishes callees before their callers, which then know what registers a call destroys.
static void compile_from(Compiler *c, SsaFunction *root, size_t earlier_errors) {
    typedef struct {
        Routine *routine;
        size_t callees_done;
    } Visit;
    VEC(Visit) path = {0};
    if (!routine_for(c, root)->arena)
        PUSH(c->arena, path, (Visit){routine_for(c, root)});
    while (path.count) {
        Routine *routine = LAST(path).routine;
        if (!routine->arena)
            select_routine(c, routine);
        if (LAST(path).callees_done < routine->callees.count) {
            Routine *callee = routine->callees.items[LAST(path).callees_done++];
            if (!callee->arena)
                PUSH(c->arena, path, (Visit){callee});
            continue;
        }
        if (c->diags->errors == earlier_errors)
            allocate_registers(c, routine);
        if (c->diags->errors == earlier_errors)
            finish_routine(c, routine);
        arena_free(routine->arena);
        path.count--;
    }
}

static void compile_routines(Compiler *c, size_t earlier_errors) {
    declare_given_routines(c);
    plan_calls(c);
    c->routine_of = NEW_ARRAY(c->arena, Routine *, c->module->symbols.count);
    if (c->module->entry)
        compile_from(c, c->module->entry->function, earlier_errors);
    EACH_FUNCTION (function, c->module)
        compile_from(c, function, earlier_errors);
    add_given_routines(c);
}

// False if it reported an error.
static bool prepare_module(Compiler *c) {
    plan_data(c);
    ssa_optimize(c->module, &c->traits);
    if (!fit_bytes(c))
        return false;
    keep_exit_status(c);
    if (!place_data(c))
        return false;
    fold_pointers(c);
    add_start_up_code(c);
    fit_accesses(c);
    ssa_legalize(c->module, &c->traits);
    ssa_prune(c->module);
    return place_data(c);
}

SsaModule *codegen_new_module(Arena *arena, Diags *diags, const Machine *machine, Span program) {
    if (!check_machine(diags, machine, program))
        return NULL;
    return ssa_new_module(arena, machine->convention->memory->cells.bits, address_bits_of(machine));
}

static void compile_for_registers(Compiler *c, const Machine *machine, size_t earlier_errors) {
    c->target = target_analyse(c->arena, machine);
    c->zero = ir_const(c->arena, c->target->word_bits, 0);
    c->anything =
        ir_var(c->arena, CLONE(c->arena, IrVar, "any", c->zero->bits, IR_LOCAL, REG_NONE));
    if (!find_basic_steps(c))
        return;
    c->traits = traits_of(c);
    add_given_costs(c);
    if (prepare_module(c))
        compile_routines(c, earlier_errors);
}

static void compile_for_accumulator(Compiler *c, const Machine *machine) {
    Backend *backend = accumulator_open(c, machine);
    Strings lacks = shows_addresses(c) ? lacks_for_any_program(backend) : lacks_for_c(backend);
    EACH (lack, lacks)
        report_lack(c, program_span(c), *lack);
    if (lacks.count || !prepare_module(c))
        return;
    accumulator_compile(backend);
    place_data(c);
}

const Code *codegen(Arena *arena, Diags *diags, const Machine *machine, SsaModule *module,
                    const CodegenOptions *options) {
    size_t earlier_errors = diags->errors;
    Arena *scratch = arena_child(arena);
    Compiler c = {scratch, diags, module, .options = options};
    if (has_virtual_registers(machine->convention))
        compile_for_accumulator(&c, machine);
    else
        compile_for_registers(&c, machine, earlier_errors);
    const Code *code = diags->errors == earlier_errors ? emit_code(&c, arena) : NULL;
    arena_free(scratch);
    return code;
}
