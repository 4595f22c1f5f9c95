#include "manual/review.h"

#include "isa/instruction.h"
#include "manual/opcodes.h"
#include "manual/shadows.h"
#include "manual/usage.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    const Machine *machine;
    const Form **shadows;
} Review;

static size_t count_with_semantics(const Machine *machine) {
    size_t count = 0;
    EACH (form, machine->forms)
        count += (*form)->semantics != NULL;
    return count;
}

static bool warn_of_ignored_bits(const Review *review, const Form *form) {
    int ignored = form->length * review->machine->code->cells.bits;
    for (int i = 0; i < form->length; i++)
        ignored -= __builtin_popcountll(form->mask[i]);
    EACH (piece, form->pieces)
        ignored -= piece->bits;
    ignored -= form->ignored_bits;
    if (ignored <= 0)
        return false;
    Writer pattern = writer_in_memory(review->arena);
    form_write_pattern(&pattern, review->machine, form);
    diag_warning(review->diags, form->span, "%d bit%s of this instruction %s unused: %s", ignored,
                 plural((uint64_t)ignored), ignored == 1 ? "is" : "are", writer_string(&pattern));
    diag_note(review->diags, (Span){0}, "if that is meant, write `ignored:N` for N such bits");
    return true;
}

static bool warn_of_shadow(const Review *review, const Form *form) {
    const Form *earlier = review->shadows[form->index];
    if (!earlier)
        return false;
    Writer syntax = writer_in_memory(review->arena);
    form_write_syntax(&syntax, review->machine->dialects.items[0], form, 0);
    diag_warning(review->diags, form->span,
                 "the assembler never chooses this `%s`; give it a spelling of its own",
                 writer_string(&syntax));
    diag_note(review->diags,
              earlier->span.offset == form->span.offset && earlier->choices.count
                  ? LAST(earlier->choices)
                  : earlier->span,
              "this takes the same lines, and comes first");
    return true;
}

typedef struct {
    const Field *field;
    bool is_used;
} Operand;

// One alternative may well ignore an operand, so only one that all of them ignore counts.
static void warn_of_unused_operands(const Review *review, const Form *const *forms, size_t count) {
    VEC(Operand) operands = {0};
    for (const Form *const *form = forms; form < forms + count; form++) {
        if (!(*form)->semantics || !(*form)->semantics->body.count)
            continue; // it is meant to do nothing
        Usage usage = usage_of(review->arena, *form);
        EACH (field, (*form)->fields) {
            size_t i = 0;
            while (i < operands.count && operands.items[i].field->span.offset != field->span.offset)
                i++;
            if (i == operands.count)
                PUSH(review->arena, operands, (Operand){field});
            operands.items[i].is_used |=
                field->type->min == field->type->max ||
                usage.reads_parameter[PARAMETER_FIELDS + (field - (*form)->fields.items)];
        }
    }
    EACH (operand, operands)
        if (!operand->is_used)
            diag_warning(review->diags, forms[0]->span, "the semantics never use the operand `%s`",
                         operand->field->name);
}

static void review_family(const Review *review, const Form *const *forms, size_t count,
                          bool expects_semantics) {
    for (size_t i = 0; i < count && !warn_of_ignored_bits(review, forms[i]);)
        i++;
    for (size_t i = 0; i < count && !warn_of_shadow(review, forms[i]);)
        i++;
    warn_of_unused_operands(review, forms, count);
    if (expects_semantics && !forms[0]->semantics)
        diag_warning(review->diags, forms[0]->span,
                     "this instruction has no semantics, so running it is a fault; write `{}` if "
                     "it does nothing");
}

// Until there are semantics, nothing could use state, functions or constants.
static const char *noun_if_needless(const Definition *definition, bool has_semantics) {
    static const struct {
        const char *keyword, *noun;
    } kinds[] = {{"operand", "operand type"},
                 {"register", "register"},
                 {"flag", "flag"},
                 {"func", "function"},
                 {"const", "constant"},
                 {"table", "table"},
                 {"view", "view"}};
    for (size_t i = 0; i < (has_semantics ? COUNT(kinds) : 1); i++)
        if (strcmp(definition->keyword, kinds[i].keyword) == 0)
            return kinds[i].noun;
    return NULL;
}

static void warn_of_unused_names(const Review *review, bool has_semantics) {
    const Register *pc = review->machine->pc;
    EACH (definition, review->machine->definitions) {
        const char *noun = noun_if_needless(definition, has_semantics);
        bool is_pc = pc && pc->var.span.offset == definition->name.offset;
        if (noun && !definition->is_used && !definition->is_inherited && !is_pc)
            diag_warning(review->diags, definition->name, "the %s `%.*s` is never used", noun,
                         TEXT_ARGS(sources_text(review->diags->sources, definition->name)));
    }
}

void review_machine(Arena *scratch, Diags *diags, const Machine *machine) {
    Review review = {scratch, diags, machine, find_shadows(scratch, machine)};
    bool has_semantics = count_with_semantics(machine) > 0;
    for (size_t first = 0, end; first < machine->forms.count; first = end) {
        end = family_end(&machine->forms, first);
        review_family(&review, machine->forms.items + first, end - first, has_semantics);
    }
    warn_of_unused_names(&review, has_semantics);
}

void write_summary(Arena *scratch, const Machine *machine, Writer *out) {
    size_t forms = machine->forms.count, runnable = count_with_semantics(machine);
    write_format(out, "%s: %zu instruction form%s, %zu with semantics; %zu pseudo-instruction%s\n",
                 machine->name, forms, plural(forms), runnable, machine->pseudos.count,
                 plural(machine->pseudos.count));
    write_format(out, "tools: assembler, disassembler%s%s\n",
                 machine->pc && runnable ? ", simulator" : "",
                 machine->convention ? ", compiler" : "");
    const OpcodeMap *map = opcode_map(scratch, machine);
    if (!map->bits)
        return;
    write_string(out, "opcodes in bits ");
    opcode_write_positions(out, map, 0, map->bits);
    write_format(out, ": %d of %d free%s", map->free_count, 1 << map->bits,
                 map->free_count ? ": " : "");
    opcode_write_free(out, map);
    write_char(out, '\n');
}
