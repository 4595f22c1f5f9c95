// Expands the body of a macro or repetition, a statement at a time. It works on
// tokens, so each keeps its place in the source, and an argument its own meaning.
#include "asm/input.h"

enum { MAX_EXPANDED_TOKENS = 50000000, LONGEST_EXPANDED_LINE = 1 << 20 };

bool can_spend_tokens(Assembler *as, uint64_t count, Span span) {
    if (as->expanded_tokens + count <= MAX_EXPANDED_TOKENS &&
        as->line.count <= LONGEST_EXPANDED_LINE)
        return true;
    as->has_failed = as->has_given_up;
    asm_error(
        as, span,
        "macros, repetitions and included files expand to more than %d tokens, or %d in a line",
        MAX_EXPANDED_TOKENS, LONGEST_EXPANDED_LINE);
    as->has_given_up = true;
    return false;
}

bool spend_tokens(Assembler *as, uint64_t count, Span span) {
    as->expanded_tokens += count;
    return can_spend_tokens(as, 0, span);
}

void start_turn(Assembler *as, Input *input) {
    input->next_piece = 0;
    input->number = as->expansions++;
    input->private_labels.count = 0;
    EACH (label, input->macro->private_labels) {
        PUSH(as->arena, input->private_labels, word_new(as->arena, word_text(*label)));
        LAST(input->private_labels)->is_private = true;
    }
}

static bool can_paste(const AsmToken *token) {
    return token->kind == ASM_WORD || token->kind == ASM_NUMBER || token->mark == '.';
}

// Joins the token at `index` to the one before it, if they touch.
static void paste(Assembler *as, size_t index) {
    AsmTokens *line = &as->line;
    if (!index || index >= line->count || line->items[index].follows_blank ||
        !can_paste(&line->items[index - 1]) || !can_paste(&line->items[index]))
        return;
    AsmToken *left = &line->items[index - 1];
    token_write(&as->name, left);
    token_write(&as->name, left + 1);
    AsmTokens joined = {0};
    Text text = text_of(writer_string(&as->name));
    as->name.buffer.count = 0;
    if (spend_tokens(as, text.length, left->span))
        lex_syntax(&as->syntax->lexer, text, left->span, &joined);
    if (joined.count != 1)
        return;
    joined.items->follows_blank = left->follows_blank;
    *left = *joined.items;
    memmove(left + 1, left + 2, (--line->count - index) * sizeof *left);
}

static void add_number(Assembler *as, AsmToken like, uint64_t number) {
    PUSH(as->arena, as->line, (AsmToken){ASM_NUMBER, .span = like.span, .number = number});
}

static void add_piece(Assembler *as, const Input *input, const BodyPiece *piece) {
    AsmToken token = piece->token;
    if (piece->kind == PIECE_COUNTER) {
        add_number(as, token, input->number);
    } else if (piece->kind == PIECE_PARAMETER && input->manner == EXPANDS_COUNTED) {
        add_number(as, token, input->turn);
    } else if (piece->kind == PIECE_PARAMETER) {
        TokenRun run =
            input->arguments.items[input->manner == EXPANDS_LISTED ? input->turn : piece->index];
        for (size_t i = 0; i < run.count; i++)
            PUSH(as->arena, as->line, input->argument_tokens.items[run.first + i]);
    } else if (piece->kind != PIECE_NOTHING) {
        if (piece->kind == PIECE_PRIVATE)
            token.word = input->private_labels.items[piece->index];
        PUSH(as->arena, as->line, token);
    }
}

bool expand_statement(Assembler *as, Input *input) {
    const Macro *macro = input->macro;
    if (input->next_piece >= macro->body.count)
        return false;
    bool follows_blank = false, follows_pasted = false;
    for (const BodyPiece *piece = NULL; !piece || piece->token.kind != ASM_END;) {
        piece = &macro->body.items[input->next_piece++];
        size_t first = as->line.count;
        add_piece(as, input, piece);
        follows_blank |= piece->token.follows_blank;
        if (as->line.count > first) {
            as->line.items[first].follows_blank = follows_blank;
            if (piece->is_pasted || follows_pasted)
                paste(as, first);
            follows_blank = false;
        }
        follows_pasted = piece->is_pasted;
        if (as->line.count > LONGEST_EXPANDED_LINE)
            break;
    }
    return spend_tokens(as, as->line.count, macro->span);
}
