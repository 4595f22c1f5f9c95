// The two texts: their errors, colours, hovers and completions, and the image that they give.
#include "asm/highlight.h"
#include "editor/assist.h"
#include "playground/page.h"

static const char description_path[] = "/machine.isa";

static FileContents read_nothing(Arena *arena, const char *path) {
    (void)arena, (void)path;
    return (FileContents){0};
}

static Strings list_nothing(Arena *arena, const char *folder, const char *ending) {
    (void)arena, (void)folder, (void)ending;
    return (Strings){0};
}

static Workspace workspace;
static const char *program_path;

void playground_set_texts(const char *description, const char *name, const char *program) {
    if (workspace.arena)
        arena_free(workspace.arena);
    workspace = (Workspace){arena_new(NULL), {read_nothing, list_nothing}, {description_path}};
    program_path = text_join(workspace.arena, "/", path_file_name(name));
    document_replace(workspace_open(&workspace, description_path), 0, 0, text_of(description));
    document_replace(workspace_open(&workspace, program_path), 0, 0, text_of(program));
}

static Analysis *analyse(const char *path) {
    static Arena *analyses; // that of a run outlives the texts
    analyses = analyses ? analyses : arena_new(NULL);
    return analysis_new(analyses, &workspace, path);
}

Analysis *analyse_program(void) {
    return analyse(program_path);
}

// What lies in another file is shown at the start of this one.
static void write_diagnostic(Writer *out, const Analysis *a, const Diagnostic *diagnostic) {
    const Source *source = sources_find(&a->sources, diagnostic->message.span);
    uint64_t from = 0, length = 0;
    if (source && strcmp(source->path, a->root) == 0) {
        Text text = sources_text(&a->sources, diagnostic->message.span);
        from = utf16_length(text_between(source->text.start, text.start));
        length = utf16_length(text);
    }
    Writer message = writer_in_memory(a->arena);
    write_string(&message, diagnostic->message.text);
    EACH (note, diagnostic->notes) {
        Location place = sources_locate(&a->sources, note->span);
        write_format(&message, "\n%s", note->text);
        if (place.source)
            write_format(&message, ": %s, line %d", path_file_name(place.source->path), place.line);
    }
    write_json(out, "{'from':%u,'to':%u,'severity':%s,'message':%s}", from, from + length,
               diagnostic->severity == SEVERITY_ERROR ? "error" : "warning",
               writer_string(&message));
}

static void write_diagnostics(Writer *out, const char *key, const Analysis *a) {
    write_json(out, "%s:[", key);
    EACH (diagnostic, a->diags.kept)
        write_diagnostic(out, a, diagnostic);
    write_json(out, "]");
}

static void write_highlights(Writer *out, Analysis *a) {
    static const char *const names[STYLE_COUNT] = {
        [STYLE_COMMENT] = "comment",  [STYLE_STRING] = "string",     [STYLE_NUMBER] = "constant",
        [STYLE_MNEMONIC] = "keyword", [STYLE_DIRECTIVE] = "storage", [STYLE_REGISTER] = "variable",
        [STYLE_LABEL] = "entity",
    };
    const Source *source = a->kind == TEXT_ASSEMBLY ? analysis_source(a, a->root) : NULL;
    Highlights found = {0};
    if (source && a->machine)
        found = highlight_assembly(a->arena, &a->sources, a->machine, source);
    const char *done = source ? source->text.start : NULL;
    uint64_t from = 0;
    write_json(out, "'highlights':[");
    EACH (highlight, found) {
        from += utf16_length(text_between(done, highlight->text.start));
        done = highlight->text.start;
        write_json(out, "{'from':%u,'to':%u,'style':%s}", from,
                   from + utf16_length(highlight->text), names[highlight->style]);
    }
    write_json(out, "]");
}

const char *playground_check(void) {
    Analysis *description = analyse(description_path), *program = analyse_program();
    analysis_check(description);
    if (!description->diags.errors)
        analysis_check(program);
    Writer *out = new_answer();
    write_json(out, "{");
    write_diagnostics(out, "description", description);
    write_diagnostics(out, "program", program);
    write_highlights(out, program);
    write_json(out, "}");
    analysis_free(description);
    analysis_free(program);
    return writer_string(out);
}

static Analysis *inquire(bool is_description, size_t offset) {
    Analysis *a = analyse(is_description ? description_path : program_path);
    analysis_inquire(a, a->root, offset);
    return a;
}

const char *playground_hover(bool is_description, size_t offset) {
    Analysis *a = inquire(is_description, offset);
    Writer *out = new_answer();
    write_json(out, "%s", assist_hover(a));
    analysis_free(a);
    return writer_string(out);
}

const char *playground_complete(bool is_description, size_t offset) {
    Analysis *a = inquire(is_description, offset);
    Completion completion = assist_completion(a, analysis_source(a, a->root));
    Writer *out = new_answer();
    write_json(out, "{'typed':%t,'options':[", completion.typed);
    EACH (choice, completion.choices)
        write_json(out, "{'label':%t,'detail':%s}", choice->name,
                   choice->value ? choice->value : "");
    write_json(out, "]}");
    analysis_free(a);
    return writer_string(out);
}

static const char *image_answer(Analysis *a, const ImageFormat *format, size_t index) {
    const Build *build = analysis_build(a);
    if (!build)
        return failure_answer(a);
    const Machine *machine = build->machine;
    const Memory *memory =
        index < machine->memories.count ? machine->memories.items[index] : machine->code;
    const char *name = text_join(a->arena, memory->cells.name, format->endings[0]);
    Space space = build_space(build, memory);
    Roms roms = layout_arrange(a->arena, &a->diags, name, &(Layout){format}, &space,
                               &build->program->images.items[memory->cells.index]);
    if (!roms.count)
        return failure_answer(a);
    Writer image = writer_in_memory(a->arena), digits = writer_in_memory(a->arena);
    roms.items->name = memory->cells.name;
    format->write(&image, roms.items);
    EACH (byte, image.buffer)
        write_hex(&digits, (unsigned char)*byte, 2);
    Writer *out = new_answer();
    write_json(out, "{'name':%s,'hex':%s}", name, writer_string(&digits));
    return writer_string(out);
}

const char *playground_image(const char *format, size_t memory) {
    if (!image_format_named(format))
        return problem_answer("there is no such format");
    Analysis *a = analyse_program();
    const char *answer = image_answer(a, image_format_named(format), memory);
    analysis_free(a);
    return answer;
}
