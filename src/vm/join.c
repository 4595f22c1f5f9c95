#include "vm/join.h"

#include "link/link.h"
#include "vm/stepper.h"
#include "vm/tailor.h"

// Of the host, in the trial run. Stepping counts them and sees what they read, and is slower.
enum { PROFILED_STEPS = 6000000, STEPPED_STEPS = 500000, WATCHED_STEPS = 20000000 };

enum { EXIT_ADDRESS = 0xFFF9 }; // a simulator ends a run here, with the status in A

typedef struct {
    Arena *arena;
    Diags *diags;
    const Abi *abi;
    const HostRequest *request;
    const Build *guest;
    Map mentioned; // the words of its sources
} Joiner;

const Variable *find_variable_named(const Machine *machine, const char *name) {
    EACH (variable, machine->variables)
        if (text_is_any_case(text_of(name), variable->name))
            return variable;
    return NULL;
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

static const Build *join(const Joiner *j, RuntimePlan plan) {
    Arena *arena = j->arena;
    const Runtime *runtime = runtime_build(arena, j->diags, j->abi, plan);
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

typedef struct {
    uint64_t *runs; // of the instruction at each address
    bool *touched;  // read or written as data
} Trial;

// Runs the start of the program, interpreted and without input.
static bool run_trial(const Joiner *j, const Build *build, bool counts, Trial *trial) {
    *trial = (Trial){NEW_ARRAY(j->arena, uint64_t, MEMORY_BYTES),
                     NEW_ARRAY(j->arena, bool, MEMORY_BYTES)};
    Stepper stepper;
    if (!stepper_open(j->arena, j->diags, j->abi, build->program,
                      counts ? ENGINE_INTERP : ENGINE_JIT, &stepper))
        return false;
    const Cells *memory = sim_cells(stepper.sim, j->abi->host->code);
    const uint8_t *before = arena_copy(j->arena, memory->data, MEMORY_BYTES);
    stepper.touched = trial->touched;
    uint64_t steps = counts ? PROFILED_STEPS : STEPPED_STEPS;
    while (stepper_run_to_dispatch(&stepper, &steps))
        trial->runs[stepper_bytecode_address(&stepper)]++;
    if (!counts)
        sim_run(stepper.sim, WATCHED_STEPS);
    for (uint32_t address = 0; address < MEMORY_BYTES; address++)
        trial->touched[address] |= cells_get(memory, address) != before[address];
    sim_free(stepper.sim);
    return true;
}

static bool choose_function(const Joiner *j, const Flow *flow, const char *name) {
    const Program *program = j->guest->program;
    const ProgramSymbol *symbol = program_find_symbol(program, text_of(name));
    Site *start =
        symbol && symbol->value < MEMORY_BYTES ? site_at(flow, (uint32_t)symbol->value) : NULL;
    if (!start) {
        Suggestion suggestion = {.wrong = text_of(name)};
        EACH (other, program->symbols)
            if (!symbol)
                suggestion_offer(&suggestion, text_of(other->name));
        diag_error(j->diags, (Span){0}, "`%s` is no label of bytecode%s", name,
                   suggestion_hint(j->arena, &suggestion));
        return false;
    }
    Sites sites = function_at(j->arena, flow, start);
    EACH (site, sites)
        (*site)->is_chosen = true;
    start->is_leader = start->is_landing = true;
    return true;
}

static bool choose_sites(const Joiner *j, const Flow *flow) {
    bool is_good = true, has_traps = map_get(&j->mentioned, text_of("enableInstructionTrap"));
    EACH (name, j->request->functions)
        is_good &= choose_function(j, flow, *name);
    if (has_traps && !j->request->functions.count)
        diag_warning(j->diags, (Span){0},
                     "the program stays interpreted, since native code would pass its instruction "
                     "trap; `--on-host=native:NAME` translates functions that may");
    EACH (item, flow->sites) {
        Site *site = *item;
        site->is_chosen |= !has_traps && !j->request->functions.count;
        bool follows_data = site->index && item[-1]->is_data && item[-1]->next == site->address;
        if (site->is_chosen && site->is_data && !follows_data)
            diag_warning(j->diags, site->span,
                         "this stays interpreted, since the program reads or changes its bytes");
    }
    return is_good;
}

static void note_runs(const Flow *flow, const Trial *trial) {
    EACH (site, flow->sites)
        (*site)->runs = trial->runs[(*site)->address];
}

// Behind the runtime, or else as much of the other area as the program leaves alone.
static uint32_t room_for_native_code(const Joiner *j, const Tailor *tailor, const Trial *trial) {
    const Abi *abi = j->abi;
    uint32_t apart = 0, end = abi->runtime.start + abi->runtime.size;
    for (uint32_t at = abi->translated.start;
         apart < abi->translated.size && at < MEMORY_BYTES && !trial->touched[at] &&
         !image_find(j->guest->program->images.items, at);
         at++)
        apart++;
    const Runtime *bare = runtime_assemble(j->arena, j->diags, abi, &tailor->plan);
    return MAX(apart, bare && bare->end < end ? end - bare->end : 0);
}

// Leaves the instructions that run least to the interpreter, until the others fit.
static void fit_choice_to_room(const Joiner *j, const Tailor *tailor, const Build *whole,
                               const Trial *watched) {
    uint32_t size = native_size(tailor), room = room_for_native_code(j, tailor, watched);
    Trial trial;
    if (size <= room || j->request->functions.count || !run_trial(j, whole, true, &trial))
        return;
    note_runs(tailor->flow, &trial);
    size_t chosen = 1;
    for (uint64_t least = 1; chosen && native_size(tailor) > room; least *= 2) {
        chosen = 0;
        EACH (site, tailor->flow->sites)
            chosen += (*site)->is_chosen &= (*site)->runs >= least;
    }
    diag_warning(j->diags, (Span){0},
                 "native code for all would take %u bytes, and there are %u; only the %zu of %zu "
                 "instructions that "
                 "run most are translated",
                 size, room, chosen, tailor->flow->sites.count);
}

static bool mentions_entry_point(const Joiner *j) {
    EACH (routine, j->abi->machine->hosting->routines)
        if (is_entry_point(routine) && map_get(&j->mentioned, text_of(routine->name)))
            return true;
    return false;
}

static const Build *tailor_to_program(const Joiner *j, const Build *whole, RuntimePlan plan) {
    Trial trial;
    if (!run_trial(j, whole, j->request->mode == HOST_SPECIALIZE, &trial))
        return NULL;
    Flow *flow = flow_of(j->arena, j->abi, j->guest->program, j->diags->sources, trial.touched);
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
    note_runs(flow, &trial);
    Tailor tailor = {j->arena, j->diags, flow, plan};
    tailor.plan.drops_entry_points = !mentions_entry_point(j);
    drop_unused_handlers(&tailor);
    if (j->request->mode == HOST_SPECIALIZE) {
        add_combined_instructions(&tailor);
    } else {
        if (!choose_sites(j, flow))
            return NULL;
        fit_choice_to_room(j, &tailor, whole, &trial);
        add_native_code(&tailor);
    }
    EACH (patch, tailor.patches)
        apply_patch(&j->guest->object, *patch);
    return join(j, tailor.plan);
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
    const Build *whole = diags->errors == earlier_errors ? join(&j, plan) : NULL;
    return whole && hosting->mode > HOST_INTERPRET ? tailor_to_program(&j, whole, plan) : whole;
}
