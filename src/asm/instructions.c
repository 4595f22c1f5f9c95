// Assembles one instruction: at once if all about it is known, and otherwise later.
#include "asm/assembler.h"

static bool known_operands(const Assembler *as, TermRange terms, Value *values) {
    const Term *term = as->terms.items + terms.first;
    for (uint32_t i = 0; i < terms.count; i++) {
        if (!term_is_number(&term[i]) || i == MAX_OPERANDS)
            return false;
        read_term(&term[i], &values[i]);
    }
    return true;
}

static const Recipe *encode_now(Assembler *as, const Choice *choice, const Value *operands,
                                Span span) {
    uint64_t cells[MAX_EXPANSION_CELLS], address = spot_address(as, current_spot(as));
    const Option *option = fit_choice(as, choice, 0, operands, address, cells);
    if (!option)
        report_misfit(as, choice, 0, operands, address, span);
    else if (as->machine->memories.count > 1)
        check_memories(as, option, operands);
    const Recipe *recipe = (option ? option : choice->options.items)->recipe;
    size_t first;
    if (claim_cells(as, (uint64_t)recipe->length, span, &first) && option)
        cells_set_run(&as->section->cells, first, cells, (size_t)recipe->length);
    return recipe;
}

static bool lacks_constant(const Option *option, const Value *operands) {
    const Form *form = option->recipe->form;
    for (size_t i = 0; i < form->fields.count; i++)
        if (form->fields.items[i].type->takes == TAKES_CONSTANT &&
            !operands[option->operand_of_field[i]].is_constant)
            return true;
    return false;
}

static const Recipe *shortest_possible(Assembler *as, const Choice *choice, TermRange terms) {
    const Option *option = choice->options.items;
    Value operands[MAX_OPERANDS];
    if (choice->needs_constants && evaluate_all(as, terms, NULL, operands))
        while (option < &LAST(choice->options) && lacks_constant(option, operands))
            option++;
    return option->recipe;
}

static const Recipe *encode_later(Assembler *as, const Choice *choice, TermRange operands,
                                  Span span) {
    const Recipe *shortest = shortest_possible(as, choice, operands);
    Pending pending = {operands, current_spot(as), .length = (uint32_t)shortest->length,
                       .what = choice->number};
    if (LAST(choice->options).recipe->length > shortest->length && !as->section->is_reserved)
        add_growing_gap(as, pending.length, span);
    else if (!claim_cells(as, pending.length, span, &(size_t){0}))
        return shortest;
    add_pending(as, pending);
    return shortest;
}

static const Choice *narrow_after(Assembler *as, const Choice *choice, const Recipe *previous,
                                  Span span) {
    const Choice *narrowed = narrow_choice(as, choice, 0, previous);
    if (narrowed->options.count)
        return narrowed;
    if (choice->options.items[0].recipe->instruction_count == 1)
        asm_error(as, span, "a jump cannot stand in the delay slot of `%s`",
                  previous->form->mnemonic);
    else
        asm_error(as, span, "this is several instructions, but `%s` %s only one",
                  previous->form->mnemonic,
                  previous->has_delay_slot ? "has a delay slot for" : "skips");
    return choice;
}

const Recipe *assemble_instruction(Assembler *as, const Choice *choice, TermRange operands,
                                   Span span) {
    OpenSection *section = as->section;
    const Memory *code = as->machine->code;
    if (section->memory->cells.bits != code->cells.bits)
        asm_error(as, span, "instructions belong in `%s`, but this is `%s`", code->cells.name,
                  section->memory->cells.name);
    if (as->has_failed || !choice->options.count)
        return NULL;
    if (as->machine->starts_at_first_instruction && !as->first_instruction)
        place_label(as, as->first_instruction = new_symbol(as, NULL), span);
    if (section->previous)
        choice = narrow_after(as, choice, section->previous, span);
    Value values[MAX_OPERANDS];
    const Recipe *recipe;
    if ((!choice->uses_position || LAST(section->gaps).is_settled) && !choice->names_symbols &&
        known_operands(as, operands, values)) {
        recipe = encode_now(as, choice, values, span);
        as->terms.count = MAX(operands.first, as->kept_terms);
    } else {
        recipe = encode_later(as, choice, operands, span);
    }
    section->has_instructions = true;
    section->previous = recipe->has_delay_slot || recipe->skips ? recipe : NULL;
    return recipe;
}

// Where blanks are optional: `MUL R1R2`. A number so cut off ends the line; `R10 -4` is no `R1
// 0-4`.
static bool split_word(Assembler *as, const AsmToken *token) {
    if (!as->dialect->blanks_optional || token == as->at || token->kind != ASM_WORD ||
        as->line.count > MAX_OPERANDS)
        return false;
    Text text = word_text(token->word);
    for (size_t length = text.length; --length;) {
        const Keyword *name = words_find_keyword(&as->words, (Text){text.start, length});
        if (!name || !name->memberships.count ||
            (is_digit(text.start[length]) && token[1].kind != ASM_END))
            continue;
        AsmTokens line = {0};
        for (const AsmToken *at = as->at; at <= &LAST(as->line); at++) {
            if (at != token) {
                PUSH(as->arena, line, *at);
                continue;
            }
            lex_syntax(&as->syntax->lexer,
                       text_of(text_copy(as->arena, (Text){text.start, length})), at->span, &line);
            lex_syntax(&as->syntax->lexer, text_of(text.start + length), at->span, &line);
        }
        as->line = line;
        as->at = line.items;
        return true;
    }
    return false;
}

// Tries again after a mismatch, which it leaves in `matches` if it fails too.
static bool match_split(Assembler *as, Matches *matches) {
    AsmTokens line = as->line;
    const AsmToken *at = as->at;
    Matches after_split;
    if (split_word(as, matches->furthest) &&
        (match_instruction(as, as->at, NULL, &after_split) || match_split(as, &after_split))) {
        *matches = after_split;
        return true;
    }
    as->line = line;
    as->at = at;
    return false;
}

static void report_lengths(Assembler *as, const Choice *choice, int length, Span span) {
    Writer lengths = writer_in_memory(as->arena);
    EACH (option, choice->options)
        if (option == choice->options.items || option[-1].recipe->length != option->recipe->length)
            write_format(&lengths, "%s%d", option == choice->options.items ? "" : " or ",
                         option->recipe->length);
    asm_error(as, span, "this has no form of %d cell%s, only of %s", length,
              plural((uint64_t)length), writer_string(&lengths));
}

bool try_instruction(Assembler *as, int forced_length, bool must_match) {
    const AsmToken *first = as->at;
    if (as->pair.mnemonic && closes_pair(as, first)) {
        as->at = &LAST(as->line);
        return true;
    }
    Matches matches;
    if (!match_instruction(as, first, NULL, &matches) &&
        !(must_match && match_split(as, &matches))) {
        if (must_match)
            report_mismatch(as, as->at, &matches);
        return false;
    }
    Span span = span_join(as->at->span, (&LAST(as->line))[-1].span);
    bool is_joined = !as->prefix.count || join_prefix(as, &matches);
    as->at = &LAST(as->line);
    if (!is_joined)
        return true;
    const Choice *choice = choice_for(as, &matches);
    const Choice *allowed = forced_length ? narrow_choice(as, choice, forced_length, NULL) : choice;
    if (choice->options.count && !allowed->options.count)
        report_lengths(as, choice, forced_length, span);
    as->latest_choice = allowed;
    const Recipe *recipe = assemble_instruction(as, allowed, matches.operands, span);
    if (recipe && recipe->instruction_count > 1)
        open_pair(as, first);
    if (recipe && (as->machine->prefix || as->machine->hosting))
        note_instruction(as, first, recipe);
    return true;
}

const Option *encode_alone(Assembler *as, const AsmToken *tokens, int forced_length,
                           uint64_t address, uint64_t *cells, const Choice **choice) {
    Matches matches;
    if (!match_instruction(as, tokens, NULL, &matches))
        return NULL;
    *choice = choice_for(as, &matches);
    if (forced_length)
        *choice = narrow_choice(as, *choice, forced_length, NULL);
    Value operands[MAX_OPERANDS];
    bool is_known = known_operands(as, matches.operands, operands);
    for (uint32_t i = 0; is_known && i < matches.operands.count; i++)
        operands[i].is_computed = true;
    as->terms.count = MAX(matches.operands.first, as->kept_terms);
    return is_known ? fit_choice(as, *choice, 0, operands, address, cells) : NULL;
}
