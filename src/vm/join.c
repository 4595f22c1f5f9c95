#include "vm/join.h"

#include "link/link.h"
#include "vm/choice.h"
#include "vm/guard.h"

enum { EXIT_ADDRESS = 0xFFF9 }; // a simulator ends a run here, with the status in A

typedef struct {
    Arena *arena;
    Diags *diags;
    const Abi *abi;
    const HostRequest *request;
    const Build *guest;
    Map mentioned; // the words of its sources
} Joiner;

static const Variable *find_variable_named(const Machine *machine, const char *name) {
    EACH (variable, machine->variables)
        if (text_is_any_case(text_of(name), variable->name))
            return variable;
    return NULL;
}

void take_variable_settings(Arena *arena, const Machine *machine, NamedValues *settings,
                            HostRequest *hosting) {
    NamedValues others = {0};
    EACH (setting, *settings) {
        bool is_variable = hosting->mode && find_variable_named(machine, setting->name);
        PUSH(arena, *(is_variable ? &hosting->settings : &others), *setting);
    }
    *settings = others;
}

static bool starts_with_bytecode(const Program *program) {
    EACH (line, program->lines)
        if (line->address == program->entry)
            return line->is_bytecode;
    return true;
}

static void write_setting(const Joiner *j, const NamedValue *setting, Writer *out) {
    const Variable *variable = find_variable_named(j->abi->machine, setting->name);
    Wide most = bit_mask(variable->bits);
    if (setting->value > most || setting->value < -(most / 2) - 1)
        diag_error(j->diags, (Span){0}, "%s does not fit in `%s`, which has %d bits",
                   wide_decimal(j->arena, setting->value), variable->name, variable->bits);
    for (int i = 0; i < variable->bits / 8; i++)
        write_format(out, "\t\tlda #$%02X\n\t\tsta %s+%d\n", (uint8_t)(setting->value >> 8 * i),
                     variable->name, i);
}

static uint32_t variable_bytes(const Abi *abi) {
    return abi->zero_page.start + abi->zero_page.size - abi->rstack_top;
}

static const char *start_code(const Joiner *j) {
    const Abi *abi = j->abi;
    const Program *program = j->guest->program;
    Writer out = writer_in_memory(j->arena);
    write_format(&out,
                 "run_and_exit:\n\t\tldx #$FF\n\t\ttxs\n\t\tjsr run_program\n\t\tlda #0\n"
                 "\t\tjmp $%04X\n"
                 "run_program:\n\t\tcld\n\t\tlda #0\n\t\tldx #%u\n"
                 ":\t\tsta rstackTop,x\n\t\tdex\n\t\tbpl :-\n"
                 "\t\tlda #rstackTop\n\t\tsta rptr\n\t\tsta pptr\n",
                 EXIT_ADDRESS, variable_bytes(abi) - 1);
    EACH (setting, j->request->settings)
        write_setting(j, setting, &out);
    unsigned entry = (unsigned)program->entry;
    if (starts_with_bytecode(program))
        write_format(&out,
                     "\t\tlda #<$%04X\n\t\tsta iptr\n\t\tlda #>$%04X\n\t\tsta iptr+1\n"
                     "\t\tldx pptr\n\t\tldy #0\n\t\tjmp mainLoop0",
                     entry, entry);
    else
        write_format(&out, "\t\tjmp $%04X", entry);
    return writer_string(&out);
}

static void apply_patch(const Object *object, Patch patch) {
    EACH (section, object->sections)
        EACH (extent, section->extents)
            if (!extent->is_reserved && patch.address - extent->address < extent->count)
                cells_set(&section->cells, extent->first_cell + patch.address - extent->address,
                          patch.opcode);
}

// `runtime` may be NULL, after an error.
static Build *join(const Joiner *j, const Runtime *runtime) {
    Arena *arena = j->arena;
    if (!runtime)
        return NULL;
    Build *build = arena_copy(arena, j->guest, sizeof *build);
    build->machine = j->abi->host;
    Object *object = &build->object;
    *object = (Object){.has_entry = true, runtime_label(runtime, "run_and_exit")};
    PUSH(arena, object->presets, (Preset){"sim65_version", 2});
    const Object *parts[] = {&j->guest->object, runtime->object};
    for (size_t i = 0; i < COUNT(parts); i++) {
        EACH (section, parts[i]->sections)
            PUSH(arena, object->sections, *section);
        EACH (symbol, parts[i]->symbols)
            if (symbol->memory != NO_MEMORY || !i)
                PUSH(arena, object->symbols, *symbol);
        EACH (line, parts[i]->lines)
            PUSH(arena, object->lines, *line);
    }
    EACH (variable, j->abi->machine->variables)
        PUSH(arena, object->symbols, (ProgramSymbol){variable->name, variable->address, NO_MEMORY});
    build->runtime_bytes = runtime->size;
    build->program = link_program(arena, j->diags, build->machine, object);
    if (!build->program)
        return NULL;
    object->sections.items->has_base = true;
    object->sections.items->base = image_start(build->program->images.items);
    return build;
}

static bool mentions_entry_point(const Joiner *j) {
    EACH (routine, j->abi->machine->hosting->routines)
        if (is_entry_point(routine) && map_get(&j->mentioned, text_of(routine->name)))
            return true;
    return false;
}

// A simulator can check the assumptions all along. What is built for a real host is only tried.
static bool guard_assumptions(const Joiner *j, const Tailor *tailor, const Runtime *runtime,
                              Build *build) {
    const Machine *guarding =
        guarding_host(j->arena, j->abi, tailor_bans(tailor, runtime), runtime->translated);
    uint32_t address;
    if (j->request->is_run) {
        build->machine = guarding;
    } else if (trial_breaks_guard(j->arena, j->diags, guarding, build->program, &address)) {
        diag_error(j->diags, (Span){0},
                   "the program uses the byte at 0x%04X as data, but its translation relies on "
                   "that; `--on-host=interpret` allows it",
                   address);
        return false;
    } else if (!tailor->trial->is_whole) {
        diag_warning(
            j->diags, (Span){0},
            "the trial run did not see all that the program does, so it is only assumed "
            "that no pointer leads into bytecode; `run` with this `--on-host` checks that");
    }
    return true;
}

static bool add_translations(const Joiner *j, Tailor *tailor) {
    if (j->request->mode == HOST_SPECIALIZE) {
        add_combined_instructions(tailor);
        return true;
    }
    bool has_traps = map_get(&j->mentioned, text_of("enableInstructionTrap"));
    if (!choose_sites(tailor, &j->request->functions, has_traps))
        return false;
    add_native_code(tailor);
    return true;
}

static const Build *tailor_to_program(const Joiner *j, const Build *whole, RuntimePlan plan) {
    const Program *program = j->guest->program;
    TrialRun trial;
    if (!try_program(j->arena, j->diags, j->abi, whole->program, &trial))
        return NULL;
    Flow *flow = flow_of(j->arena, j->abi, program, j->diags->sources, trial.touched);
    if (!flow->sites.count) {
        diag_warning(
            j->diags, (Span){0},
            "the program stays interpreted: only its source says which bytes are bytecode");
        return whole;
    }
    if (flow->escape)
        diag_warning(j->diags, flow->escape->span,
                     "this leads to bytes that were not written as bytecode; they stay "
                     "interpreted, and all handlers are kept");
    EACH (site, flow->sites)
        (*site)->runs = trial.runs[(*site)->address];
    Tailor tailor = {j->arena, j->diags, program, &trial, flow, plan};
    tailor.plan.drops_entry_points = !mentions_entry_point(j);
    drop_unused_handlers(&tailor);
    if (!add_translations(j, &tailor))
        return NULL;
    EACH (patch, tailor.patches)
        apply_patch(&j->guest->object, *patch);
    const Runtime *runtime = runtime_build(j->arena, j->diags, j->abi, tailor.plan);
    Build *build = join(j, runtime);
    bool is_good =
        build && (!tailor.patches.count || guard_assumptions(j, &tailor, runtime, build));
    return is_good ? build : NULL;
}

static const Build *build_guest(Joiner *j, const BuildRequest *given, const RuntimePlan *plan) {
    const Runtime *runtime = runtime_assemble(j->arena, j->diags, j->abi, plan);
    if (!runtime)
        return NULL;
    BuildRequest *request = arena_copy(j->arena, given, sizeof *given);
    AsmOptions *options = &request->options;
    UNSHARE(j->arena, options->definitions);
    EACH (routine, j->abi->machine->hosting->routines)
        if (is_entry_point(routine))
            PUSH(j->arena, options->definitions,
                 (NamedValue){routine->name, runtime_label(runtime, routine->name)});
    options->keeps_lines |= j->request->mode != HOST_NONE;
    options->keeps_symbols |= j->request->mode != HOST_NONE;
    const Sources *sources = j->diags->sources;
    size_t first = sources->files.count;
    const Build *build = build_program(j->arena, j->diags, j->abi->machine, request);
    for (size_t i = first; i < sources->files.count && j->request->mode > HOST_INTERPRET; i++)
        collect_words(j->arena, sources->files.items[i]->text, &j->mentioned);
    return build;
}

static bool keeps_clear_of(const Joiner *j, Area area) {
    EACH (segment, j->guest->program->images.items->segments)
        if (segment->address < area.start + area.size && segment_end(segment) > area.start) {
            diag_error(j->diags, (Span){0},
                       "the program at 0x%04X..0x%04X overlaps %s at 0x%04X; move it, as with "
                       "`--org`",
                       (unsigned)segment->address, (unsigned)segment_end(segment) - 1, area.name,
                       area.start);
            return false;
        }
    return true;
}

static bool is_well_placed(const Joiner *j) {
    const Abi *abi = j->abi;
    return keeps_clear_of(
               j, (Area){"the machine's variables", abi->rstack_top, variable_bytes(abi)}) &&
           keeps_clear_of(j, (Area){"`ZPTEMP`", abi->temporaries, TEMPORARY_BYTES}) &&
           (!j->request->mode ||
            keeps_clear_of(j, (Area){"the address that ends a run", EXIT_ADDRESS, 1}));
}

const Build *build_hosted(Arena *arena, Diags *diags, const Machine *machine,
                          const BuildRequest *request, const HostRequest *hosting) {
    if (!machine->hosting && !hosting->mode)
        return build_program(arena, diags, machine, request);
    Joiner j = {arena, diags, abi_of(arena, diags, machine), hosting};
    RuntimePlan plan = {request->optimization == SSA_FOR_SIZE,
                        .has_room_for_opcodes = hosting->mode > HOST_INTERPRET};
    j.guest = j.abi ? build_guest(&j, request, &plan) : NULL;
    if ((hosting->mode || hosting->is_run) && j.guest && j.guest->program && !is_well_placed(&j))
        return NULL;
    if (!j.guest || !hosting->mode)
        return j.guest;
    if (!j.guest->program || !j.guest->program->has_entry) {
        diag_error(diags, (Span){0},
                   "`--on-host` needs a whole program, with an instruction in it");
        return NULL;
    }
    size_t earlier_errors = diags->errors;
    plan.start = start_code(&j);
    if (diags->errors > earlier_errors)
        return NULL;
    const Build *whole = join(&j, runtime_build(arena, diags, j.abi, plan));
    return whole && hosting->mode > HOST_INTERPRET ? tailor_to_program(&j, whole, plan) : whole;
}
