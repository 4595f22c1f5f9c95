// The ways in which a matched line can be encoded. A pseudo-instruction is turned
// into recipes on first use: one for each choice of forms for its lines.
#include "asm/assembler.h"

enum { MAX_RECIPES = 64, MAX_PSEUDO_DEPTH = 32 };

static void make_recipes(Assembler *as, const Form *pseudo, int depth);

static bool reads_position(const IrExpr *e) {
    return ir_parameters_read(e) & bit_mask(PARAMETER_FIELDS);
}

static Recipe plain_recipe(const Form *form) {
    Recipe recipe = {form,
                     form->length,
                     !form->expansion.count,
                     reads_position(form->condition),
                     form->jumps,
                     form->has_delay_slot,
                     form->skips};
    EACH (field, form->fields)
        recipe.uses_position |= field->type->anchor != ANCHOR_NONE;
    EACH (line, form->expansion)
        EACH (argument, line->arguments)
            recipe.uses_position |= reads_position(argument->value);
    return recipe;
}

static bool comes_before(const Recipe *a, const Recipe *b) {
    if (a->length != b->length)
        return a->length < b->length;
    if (!a->steps.count != !b->steps.count)
        return !a->steps.count;
    return a->form->index < b->form->index;
}

static Choice *new_choice(Assembler *as) {
    if (as->choices.count == MAX_CHOICES) {
        diag_error(as->diags, (Span){0}, "the lines match more than %d different sets of forms",
                   MAX_CHOICES);
        as->has_given_up = true;
    }
    Choice *choice = CLONE(as->arena, Choice, .number = (uint32_t)as->choices.count);
    PUSH(as->arena, as->choices, choice);
    return choice;
}

static void add_option(Arena *arena, Choice *choice, Option option) {
    PUSH(arena, choice->options, option);
    Option *at = &LAST(choice->options);
    for (; at > choice->options.items && comes_before(option.recipe, at[-1].recipe); at--)
        *at = at[-1];
    *at = option;
    choice->uses_position |= option.recipe->uses_position;
    EACH (field, option.recipe->form->fields)
        choice->needs_constants |= field->type->takes == TAKES_CONSTANT;
    choice->names_symbols |= option.recipe->names_symbols;
}

// A pseudo-instruction may use only those above it, so none can need itself.
static Choice *make_choice(Assembler *as, const Matches *matches, const Form *user, int depth) {
    Choice *choice = new_choice(as);
    for (const Match *match = matches->matches; match < matches->matches + matches->count; match++)
        EACH (ending, match->node->endings) {
            const Form *form = ending->form;
            Option option = {0};
            for (size_t i = 0; i < form->fields.count; i++)
                option.operand_of_field[i] =
                    (uint8_t)(match->first_operand + ending->operand_of_field[i]);
            if (!form->expansion.count) {
                Recipe recipe = plain_recipe(form);
                option.recipe = arena_copy(as->arena, &recipe, sizeof recipe);
                add_option(as->arena, choice, option);
            } else if ((!user || form->index < user->index) && depth < MAX_PSEUDO_DEPTH) {
                make_recipes(as, form, depth + 1);
                EACH (recipe, as->recipes[form->index].recipes) {
                    option.recipe = *recipe;
                    add_option(as->arena, choice, option);
                }
            }
        }
    return choice;
}

static AsmTokens lex_expansion(Assembler *as, const Form *pseudo, const ExpansionLine *line,
                               const OperandType **types) {
    AsmTokens tokens = {0};
    EACH (part, line->text) {
        Writer text = writer_in_memory(as->arena);
        dialect_write_literal(&text, as->dialect, part->text, part == line->text.items);
        lex_syntax(&as->syntax->lexer, text_of(writer_string(&text)), line->span, &tokens);
        PUSH(as->arena, tokens,
             (AsmToken){part->field < 0 ? ASM_END : ASM_ARGUMENT, .follows_blank = true,
                        .span = line->span, .argument = part->field});
        int field = part->field < 0 ? -1 : line->arguments.items[part->field].field;
        if (field >= 0 && pseudo->fields.items[field].type->kind != OPERAND_NUMBER)
            types[part->field] = pseudo->fields.items[field].type;
    }
    return tokens;
}

static const Recipe *extend_recipe(Assembler *as, const Recipe *start, Step step) {
    Arena *arena = as->arena;
    Recipe *recipe = arena_copy(arena, start, sizeof *start);
    const Recipe *added = step.option.recipe;
    UNSHARE(arena, recipe->steps);
    PUSH(arena, recipe->steps, step);
    recipe->length += added->length;
    recipe->instruction_count += added->instruction_count;
    recipe->uses_position |= added->uses_position;
    for (uint32_t i = 0; i < step.operands.count; i++)
        recipe->names_symbols |= as->terms.items[step.operands.first + i].kind == TERM_SYMBOL;
    recipe->names_symbols |= added->names_symbols;
    recipe->jumps |= added->jumps;
    recipe->has_delay_slot = added->has_delay_slot;
    recipe->skips = added->skips;
    return recipe;
}

static Recipes add_line(Assembler *as, Recipes so_far, const Form *pseudo,
                        const ExpansionLine *line, int depth) {
    const OperandType **types = NEW_ARRAY(as->arena, const OperandType *, line->arguments.count);
    AsmTokens tokens = lex_expansion(as, pseudo, line, types);
    if (tokens.count == 1)
        return so_far;
    Recipes extended = {0};
    Matches matches = {0};
    as->is_in_pseudo = true;
    bool is_match = line->arguments.count <= MAX_OPERANDS &&
                    match_instruction(as, tokens.items, types, &matches);
    as->is_in_pseudo = false;
    if (!is_match) {
        diag_error(as->diags, line->span, "%s",
                   matches.failure.problem
                       ? matches.failure.problem
                       : "this line of the pseudo-instruction matches no instruction");
        return extended;
    }
    const Choice *choice = make_choice(as, &matches, pseudo, depth);
    EACH (start, so_far)
        EACH (option, choice->options)
            if (extended.count < MAX_RECIPES &&
                (*start)->length + option->recipe->length <= MAX_EXPANSION_CELLS)
                PUSH(as->arena, extended,
                     extend_recipe(as, *start, (Step){*option, matches.operands, types}));
    if (!extended.count)
        diag_error(as->diags, line->span,
                   "a pseudo-instruction can use only those above it, and has at most %d cells",
                   MAX_EXPANSION_CELLS);
    return extended;
}

static void make_recipes(Assembler *as, const Form *pseudo, int depth) {
    PseudoRecipes *made = &as->recipes[pseudo->index];
    if (made->is_made)
        return;
    Recipe empty = plain_recipe(pseudo);
    PUSH(as->arena, made->recipes, arena_copy(as->arena, &empty, sizeof empty));
    EACH (line, pseudo->expansion)
        if (made->recipes.count)
            made->recipes = add_line(as, made->recipes, pseudo, line, depth);
    made->is_made = true;
    as->kept_terms = as->terms.count;
}

void check_pseudos(Assembler *as) {
    EACH (pseudo, as->machine->pseudos)
        make_recipes(as, *pseudo, 0);
}

static const Choice *find_shared(Assembler *as, const void *key, size_t size) {
    return map_get(&as->shared_choices, (Text){key, size});
}

static const Choice *share(Assembler *as, const void *key, size_t size, const Choice *choice) {
    map_put(as->arena, &as->shared_choices, (Text){arena_copy(as->arena, key, size), size}, choice);
    return choice;
}

const Choice *choice_for(Assembler *as, const Matches *matches) {
    if (matches->count == 1) {
        SyntaxNode *node = matches->matches[0].node;
        return node->choice ? node->choice : (node->choice = make_choice(as, matches, NULL, 0));
    }
    const SyntaxNode *key[MAX_MATCHES] = {0};
    for (int i = 0; i < matches->count; i++)
        key[i] = matches->matches[i].node;
    const Choice *choice = find_shared(as, key, sizeof key);
    return choice ? choice : share(as, key, sizeof key, make_choice(as, matches, NULL, 0));
}

const Choice *choice_of_form(Assembler *as, const Form *form) {
    const Choice *known = find_shared(as, &form, sizeof form);
    if (known)
        return known;
    Ending ending = {form};
    for (size_t i = 0; i < MAX_FIELDS; i++)
        ending.operand_of_field[i] = (uint8_t)i;
    SyntaxNode node = {.endings = {&ending, 1, 1}};
    Choice *choice = make_choice(as, &(Matches){{{&node}}, 1}, NULL, 0);
    EACH (option, choice->options)
        option->is_dictated = true;
    choice->needs_constants = false;
    return share(as, &form, sizeof form, choice);
}

// Whether the first option is alone, or an instruction that only pseudo-instructions follow.
static bool has_one_form(const Choice *choice) {
    EACH (option, choice->options)
        if (option != choice->options.items &&
            (!option->recipe->steps.count || choice->options.items->recipe->steps.count))
            return false;
    return choice->options.count;
}

const Choice *narrow_choice(Assembler *as, const Choice *choice, int length,
                            const Recipe *previous) {
    uintptr_t key[] = {(uintptr_t)choice, (uintptr_t)length, !length && previous->has_delay_slot};
    const Choice *known = find_shared(as, key, sizeof key);
    if (known)
        return known;
    Choice *narrowed = new_choice(as);
    EACH (option, choice->options) {
        const Recipe *recipe = option->recipe;
        if (length ? recipe->length == length
                   : recipe->instruction_count == 1 && !(previous->has_delay_slot && recipe->jumps))
            add_option(as->arena, narrowed, *option);
    }
    if (length && has_one_form(narrowed)) // kinds of expression have nothing left to choose
        narrowed->options.items->is_dictated = true;
    return share(as, key, sizeof key, narrowed);
}
