#include "vm/runtime.h"

#include "asm/asm.h"
#include "vm/translate/translate.h"

// A routine or a handler.
typedef struct {
    const char *label;
    Text text;
    Span span; // of the text; nowhere if it was compiled
    RoutineUse use;
    bool is_kept;
} Part;

// Where some of the description's text lies in the runtime's source.
typedef struct {
    uint32_t position;
    Span span;
} Quotation;

typedef struct {
    Arena *arena;
    Diags *diags;
    const Abi *abi;
    const RuntimePlan *plan;
    VEC(Part) parts;
    const char *handlers[BYTE_VALUES]; // their labels
    Map mentioned;
    VEC(Quotation) quotations;
    Writer out;
} Composer;

// The next name from `*at` on that is in no comment; empty at the end.
static Text next_word(const char **at, const char *end) {
    while (*at < end && !is_name_char(**at)) {
        const char *line_end = **at == ';' ? memchr(*at, '\n', (size_t)(end - *at)) : *at + 1;
        *at = line_end ? line_end : end;
    }
    const char *start = *at;
    while (*at < end && is_name_char(**at))
        ++*at;
    return text_between(start, *at);
}

void collect_words(Arena *arena, Text assembly, Map *words) {
    const char *at = assembly.start, *end = at + assembly.length;
    for (Text word; (word = next_word(&at, end)).length;)
        map_put(arena, words, word, word.start);
}

static bool is_wanted(const Composer *c, const Part *part) {
    const char *at = part->text.start, *end = at + part->text.length;
    for (Text word; (word = next_word(&at, end)).length;)
        if (*at == ':' && word.start[-1] != '@' && map_get(&c->mentioned, word))
            return true;
    return map_get(&c->mentioned, text_of(part->label));
}

static void keep(Composer *c, Part *part) {
    part->is_kept = true;
    collect_words(c->arena, part->text, &c->mentioned);
}

static Part quoted_part(const Composer *c, const char *label, HostCode code, RoutineUse use) {
    Span span = c->plan->is_small ? code.small : code.fast;
    return (Part){label, sources_text(c->diags->sources, span), span, use};
}

static const char *handler_label(const Composer *c, int opcode) {
    const char *mnemonic = c->abi->forms[opcode]->mnemonic;
    bool is_fit = is_plain_name(mnemonic);
    for (int earlier = 0; earlier < opcode; earlier++)
        is_fit &=
            !c->abi->forms[earlier] || strcmp(c->abi->forms[earlier]->mnemonic, mnemonic) != 0;
    return is_fit ? text_join(c->arena, "op_", mnemonic)
                  : arena_printf(c->arena, "op_%02X", opcode);
}

static void add_handler(Composer *c, int opcode) {
    const Form *form = c->abi->forms[opcode];
    const char *label = c->handlers[opcode] = handler_label(c, opcode);
    Part part = {label};
    if (form->handler.fast.offset)
        part = quoted_part(c, label, form->handler, ROUTINE_PRIVATE);
    else
        part.text = text_of(compile_handler(c->arena, c->diags, c->abi, form, label));
    PUSH(c->arena, c->parts, part);
    keep(c, &LAST(c->parts));
}

// Keeps the handlers of the plan, and the routines that kept code names.
static void choose_parts(Composer *c) {
    const RuntimePlan *plan = c->plan;
    EACH (routine, c->abi->machine->hosting->routines) {
        PUSH(c->arena, c->parts, quoted_part(c, routine->name, routine->code, routine->use));
        if (routine->use == ROUTINE_CORE || (is_entry_point(routine) && !plan->drops_entry_points))
            keep(c, &LAST(c->parts));
    }
    for (int opcode = 0; opcode < c->abi->opcode_count; opcode++)
        if (starts_form(c->abi, opcode) && !plan->drops[opcode])
            add_handler(c, opcode);
    collect_words(c->arena, text_of(plan->translated ? plan->translated : ""), &c->mentioned);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        EACH (part, c->parts)
            if (!part->is_kept && is_wanted(c, part)) {
                keep(c, part);
                has_grown = true;
            }
    }
}

// A slash between blanks starts a new line. Every character keeps its offset.
static void write_lines(Writer *out, Text text) {
    bool is_comment = false;
    for (size_t i = 0; i < text.length; i++) {
        const char *at = text.start + i;
        is_comment = *at == ';' || (is_comment && *at != '\n');
        if (!is_comment && i + 2 < text.length && memcmp(at, " / ", 3) == 0) {
            write_string(out, "\n\t\t");
            i += 2;
        } else {
            write_char(out, *at == '\r' ? ' ' : *at);
        }
    }
    write_char(out, '\n');
}

// What a part that is only `jmp NAME` leads to; or else empty.
static Text sole_jump(const Part *part) {
    const char *at = part->text.start, *end = at + part->text.length;
    Text operation = next_word(&at, end), name = next_word(&at, end);
    bool is_sole = text_is(operation, "jmp") && name.length && name.start[-1] == ' ' &&
                   is_name_start(*name.start) && !text_trim(text_between(at, end)).length;
    return is_sole && part->use != ROUTINE_CORE ? name : (Text){0};
}

static void write_parts(Composer *c, RoutineUse use) {
    EACH (part, c->parts) {
        if (!part->is_kept || part->use != use)
            continue;
        if (sole_jump(part).length && use < ROUTINE_JSR) {
            write_format(&c->out, "\n%s = %.*s\n", part->label, TEXT_ARGS(sole_jump(part)));
            continue;
        }
        write_format(&c->out, "\n%s:%s", part->label, *part->text.start == '\n' ? "" : "\n\t\t");
        if (part->span.offset)
            PUSH(c->arena, c->quotations,
                 (Quotation){(uint32_t)writer_position(&c->out), part->span});
        write_lines(&c->out, part->text);
    }
}

static void write_constants(Composer *c) {
    const Machine *machine = c->abi->machine;
    write_format(&c->out,
                 "; The runtime of a virtual machine. Corewright wrote this.\n\nFAST = %d\n",
                 !c->plan->is_small && !c->plan->shares_dispatch);
    EACH (constant, machine->hosting->constants)
        write_format(&c->out, "%s = %s\n", constant->name, wide_decimal(c->arena, constant->value));
    EACH (variable, machine->variables)
        write_format(&c->out, "%s = $%02X\n", variable->name, (unsigned)variable->address);
}

static void write_table(Composer *c) {
    const Abi *abi = c->abi;
    int count =
        c->plan->has_room_for_opcodes || !c->plan->is_small ? abi->opcode_room : abi->opcode_count;
    write_string(&c->out, "\n\t\t.segment \"CODE\"\n\t\t.org ACHERON\nopcodes:\n");
    for (int opcode = 0; opcode < count; opcode++) {
        const Form *form = abi->forms[opcode];
        const char *label = c->plan->added[opcode] ? c->plan->added[opcode]
                            : form                 ? c->handlers[form->fixed[0]]
                                                   : NULL;
        write_format(&c->out, "\t\t.word %s\n", label ? label : "no_such_opcode");
    }
    write_string(&c->out, "no_such_opcode:\n\t\t.byte $02 ; stops a 6502\n");
}

// The entry points come before all that a plan can drop or add, so their addresses stay.
static void write_source(Composer *c) {
    static const RoutineUse order[] = {ROUTINE_CORE, ROUTINE_JSR, ROUTINE_JMP, ROUTINE_PRIVATE,
                                       ROUTINE_LAST};
    const RuntimePlan *plan = c->plan;
    write_constants(c);
    write_table(c);
    for (size_t i = 0; i < COUNT(order); i++)
        write_parts(c, order[i]);
    if (map_get(&c->mentioned, text_of("scratch")) || plan->translated)
        write_format(&c->out, "\nscratch:\n\t\t.res %d, 0\n",
                     scratch_needed(writer_string(&c->out), plan->translated));
    write_format(&c->out, "runtime_end:\n%s\nstart_end:\n", plan->start ? plan->start : "");
    if (plan->keeps_translated_apart)
        write_string(&c->out, "\t\t.segment \"DATA\"\n\t\t.org TRANSLATED\n");
    write_format(&c->out, "translated:\n%s\ntranslated_end:\n",
                 plan->translated ? plan->translated : "");
}

static void point_at_description(const Composer *c, const Source *source, Span *span) {
    EACH (quotation, c->quotations) {
        uint32_t offset = span->offset - source->base - quotation->position;
        if (offset <= quotation->span.length) {
            span->offset = quotation->span.offset + offset;
            return;
        }
    }
}

uint32_t runtime_label(const Runtime *runtime, const char *name) {
    EACH (symbol, runtime->object->symbols)
        if (strcmp(symbol->name, name) == 0)
            return (uint32_t)symbol->value;
    return 0;
}

const Runtime *runtime_assemble(Arena *arena, Diags *diags, const Abi *abi,
                                const RuntimePlan *plan) {
    size_t earlier_errors = diags->errors, earlier_messages = diags->kept.count;
    Composer c = {arena, diags, abi, plan, .out = writer_in_memory(arena)};
    choose_parts(&c);
    if (diags->errors > earlier_errors)
        return NULL;
    write_source(&c);
    const Source *source = sources_add(diags->sources, "runtime.s", writer_string(&c.out));
    const Object *object = assemble(arena, diags, abi->host, &(AsmInput){source}, 1,
                                    &(AsmOptions){.keeps_symbols = true, .keeps_lines = true});
    for (size_t i = earlier_messages; i < diags->kept.count; i++) {
        point_at_description(&c, source, &diags->kept.items[i].message.span);
        EACH (note, diags->kept.items[i].notes)
            point_at_description(&c, source, &note->span);
    }
    if (!object)
        return NULL;
    Runtime *runtime =
        CLONE(arena, Runtime, source->text, object, .shares_dispatch = plan->shares_dispatch);
    uint32_t translated = runtime_label(runtime, "translated");
    runtime->translated =
        (Area){"", translated, runtime_label(runtime, "translated_end") - translated};
    runtime->size =
        runtime_label(runtime, "runtime_end") - abi->runtime.start + runtime->translated.size;
    runtime->end =
        runtime_label(runtime, plan->keeps_translated_apart ? "start_end" : "translated_end");
    return runtime;
}

static bool fits(Diags *diags, const char *what, uint32_t size, Area area, const char *remedy) {
    if (size > area.size)
        diag_error(diags, (Span){0},
                   "%s takes %u bytes, which is %u more than the %u at 0x%04X; raise `%s_SIZE`, %s",
                   what, size, size - area.size, area.size, area.start, area.name, remedy);
    return size <= area.size;
}

const Runtime *runtime_build(Arena *arena, Diags *diags, const Abi *abi, RuntimePlan plan) {
    const Runtime *runtime = runtime_assemble(arena, diags, abi, &plan);
    if (runtime && plan.translated && runtime->end - abi->runtime.start > abi->runtime.size) {
        plan.keeps_translated_apart = true;
        runtime = runtime_assemble(arena, diags, abi, &plan);
    }
    if (runtime && !plan.is_small && runtime->end - abi->runtime.start > abi->runtime.size) {
        plan.shares_dispatch = true;
        runtime = runtime_assemble(arena, diags, abi, &plan);
    }
    bool is_good = runtime &&
                   fits(diags, "the runtime", runtime->end - abi->runtime.start, abi->runtime,
                        plan.is_small ? "or remove features" : "remove features, or give `-Os`") &&
                   (!plan.keeps_translated_apart ||
                    fits(diags, "the translated code", runtime->translated.size, abi->translated,
                         "or name fewer functions, as in `--on-host=native:NAME`"));
    return is_good ? runtime : NULL;
}
