// A prefix on a line of its own waits for the next instruction, and is then read as its start.
#include "asm/assembler.h"

static bool is_hosts(const Assembler *as, const Form *form) {
    const Forms *own = form->expansion.count ? &as->machine->pseudos : &as->machine->forms;
    return (size_t)form->index >= own->count || own->items[form->index] != form;
}

bool join_prefix(Assembler *as, Matches *matches) {
    const Form *form = matches->matches[0].node->endings.items->form;
    if (form == as->machine->prefix || is_hosts(as, form))
        return true;
    size_t count = as->prefix.count;
    for (const AsmToken *token = as->at; token <= &LAST(as->line); token++)
        PUSH(as->arena, as->prefix, *token);
    as->prefix.items[count].follows_blank = true;
    as->terms.count = MAX(matches->operands.first, as->kept_terms);
    bool is_match = match_instruction(as, as->prefix.items, NULL, matches);
    as->prefix.count = is_match ? count : 0;
    if (!is_match)
        asm_error(as, as->at->span, "this cannot follow the `%s` above",
                  as->machine->prefix->mnemonic);
    return is_match;
}

void note_instruction(Assembler *as, const AsmToken *first, const Recipe *recipe) {
    if (recipe->form == as->machine->prefix) {
        as->prefix.count = 0;
        for (; first->kind != ASM_END; first++)
            PUSH(as->arena, as->prefix, *first);
    } else if (recipe->length && !is_hosts(as, recipe->form)) {
        as->prefix.count = 0;
        as->has_own_instruction = true;
    }
}

void close_prefix(Assembler *as) {
    if (as->prefix.count)
        diag_error(as->diags, as->prefix.items->span, "no instruction follows this `%s`",
                   as->machine->prefix->mnemonic);
    as->prefix.count = 0;
}
