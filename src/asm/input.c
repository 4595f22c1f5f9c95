#include "asm/input.h"

enum { MAX_INPUT_DEPTH = 256 };

Input *push_input(Assembler *as, Span use, const char *what) {
    const Input *outer = as->input;
    if (outer && outer->depth == MAX_INPUT_DEPTH) {
        asm_error(
            as, use,
            "macros and files are nested more than %d deep here; does one use itself without end?",
            MAX_INPUT_DEPTH);
        as->has_given_up = true;
        return NULL;
    }
    Input *input = as->spare_inputs ? as->spare_inputs : NEW(as->arena, Input);
    as->spare_inputs = input->outer;
    Input old = *input; // its arrays serve again
    *input = (Input){as->input,
                     outer ? outer->depth + 1 : 0,
                     outer ? outer->expansion_depth : 0,
                     .conditionals = as->conditionals.count,
                     .argument_tokens = old.argument_tokens,
                     .arguments = old.arguments,
                     .private_labels = old.private_labels};
    input->argument_tokens.count = input->arguments.count = 0;
    if (what) {
        PUSH(as->arena, as->contexts, (Context){use, what, as->context});
        input->context = (uint32_t)as->contexts.count;
    }
    return as->input = input;
}

static void pop_input(Assembler *as) {
    Input *input = as->input;
    if (as->conditionals.count > input->conditionals && !as->has_given_up) {
        as->has_failed = false;
        asm_error(as, LAST(as->conditionals).span, "this has no `.endif`");
    }
    as->conditionals.count = input->conditionals;
    as->input = input->outer;
    input->outer = as->spare_inputs;
    as->spare_inputs = input;
}

bool read_own_statement(Assembler *as) {
    Input *input = as->input;
    as->line.count = 0;
    as->context = input->context;
    if (as->has_given_up ||
        (input->macro ? !expand_statement(as, input) : input->cursor.at >= input->cursor.end))
        return false;
    if (!input->macro)
        lex_statement(&as->syntax->lexer, &input->cursor, &as->line);
    as->at = as->line.items;
    return true;
}

bool read_statement(Assembler *as) {
    while (as->input && !read_own_statement(as)) {
        Input *input = as->input;
        if (!as->has_given_up && ++input->turn < input->turns)
            start_turn(as, input);
        else
            pop_input(as);
    }
    return as->input != NULL;
}

FileContents find_file(Assembler *as, Arena *arena, const char *name, Span span,
                       const char **path) {
    Sources *sources = as->diags->sources;
    const Source *from = sources_find(sources, span);
    FileContents file = {.problem = "there are no files here"};
    *path = path_beside(arena, from->path, name);
    if (as->has_failed)
        return file;
    if (sources->read)
        file = sources->read(sources->context, arena, *path);
    EACH (folder, as->options->include_folders) {
        if (file.bytes || !sources->read || *name == '/')
            break;
        const char *other_path = arena_printf(arena, "%s/%s", *folder, name);
        FileContents other = sources->read(sources->context, arena, other_path);
        *path = other.bytes ? other_path : *path;
        file = other.bytes ? other : file;
    }
    if (!file.bytes)
        asm_error(as, span, "cannot read `%s`: %s", *path, file.problem);
    return file;
}

// A file that includes itself on purpose, behind a guard, is read a second time and no more.
static bool is_open_twice(const Assembler *as, const char *identity) {
    int count = 0;
    for (const Input *input = as->input; input; input = input->outer)
        count += input->identity && strcmp(input->identity, identity) == 0;
    return count > 1;
}

void run_include(Assembler *as, int variant) {
    (void)variant;
    Span span = as->at->span;
    const char *path, *problem;
    FileContents file =
        find_file(as, as->diags->sources->arena, take_string(as, "a file's name"), span, &path);
    if (!file.bytes)
        return;
    const char *identity = file.identity ? file.identity : path;
    if (is_open_twice(as, identity)) {
        asm_error(as, span, "`%s` includes itself", path);
        as->has_given_up = true;
        return;
    }
    const Source *source = sources_adopt(as->diags->sources, path, file.bytes, file.size, &problem);
    if (!source)
        asm_error(as, span, "cannot read `%s`: %s", path, problem);
    Input *input = source && spend_tokens(as, file.size / 4 + 1000, span)
                       ? push_input(as, span, "included file")
                       : NULL;
    if (input) {
        input->cursor = cursor_over(source->text, source->base);
        input->identity = identity;
    }
}
