// `files` and `log` blocks: what a build and a run may write.
#include "isa/load/pattern.h"

static void set_depth(Parser *p, void *product) {
    ((Product *)product)->depth = (uint64_t)expect_constant(p, "the depth", 1, MAX_MEMORY_CELLS);
}

static void set_fill(Parser *p, void *context) {
    Product *product = context;
    product->has_fill = true;
    product->fill = (uint64_t)expect_constant(p, "the fill value", 0, UINT64_MAX);
}

static void set_memory(Parser *p, void *product) {
    ((Product *)product)->memory = expect_memory(p);
}

static void parse_file_line(Parser *p, void *context) {
    static const Setting attributes[] = {
        {"depth", set_depth}, {"fill", set_fill}, {"memory", set_memory}, {0}};
    Products *products = context;
    if (accept_words(p, "source")) {
        Strings endings = expect_texts(p, "a file ending");
        for (size_t i = 0; i < endings.count && !p->is_inherited; i++)
            PUSH(p->arena, products->source_endings, endings.items[i]);
        return;
    }
    Span span = peek(p)->span;
    Product product = {expect_text(p, "a file ending"), .memory = p->loader->machine->code};
    if (strchr(product.ending, '/'))
        fail_at(p, span, "a file ending cannot hold `/`");
    expect_words(p, "=");
    const Token *kind = expect_name(p, "a format, such as `bin` or `listing`");
    product.kind = text_copy(p->arena, kind->text);
    product.span = kind->span;
    parse_attributes(p, attributes, &product);
    EACH (earlier, products->files)
        if (strcmp(earlier->ending, product.ending) == 0) {
            *earlier = product;
            return;
        }
    PUSH(p->arena, products->files, product);
}

void build_files(Parser *p, Declaration *declaration) {
    (void)declaration;
    parse_lines(p, parse_file_line, p->loader->products);
}

static const char *const log_value_names[] = {
    [LOG_NAME] = "name", [LOG_SIZE] = "size",     [LOG_INSTRUCTIONS] = "instructions",
    [LOG_LINE] = "line", [LOG_OPCODE] = "opcode", [LOG_MNEMONIC] = "mnemonic",
};

// A register is numbered after the other values.
static int parse_log_value(Parser *inside, void *context) {
    (void)context;
    for (size_t value = LOG_NAME; value < COUNT(log_value_names); value++)
        if (accept_words(inside, log_value_names[value]))
            return (int)value;
    const Register *reg = expect_register(inside);
    return reg ? (int)COUNT(log_value_names) + reg->var.index : LOG_END_OF_TEXT;
}

static void parse_log_text(Parser *p, LogTemplate *template) {
    Spelling text = parse_template(p, expect_string(p, "a line"), parse_log_value, NULL);
    EACH (part, text) {
        LogPart logged = {part->text, part->field < 0 ? LOG_END_OF_TEXT : (LogValue)part->field};
        if (part->field >= (int)COUNT(log_value_names)) {
            logged.value = LOG_REGISTER;
            logged.reg = p->loader->registers.items[part->field - (int)COUNT(log_value_names)];
        }
        PUSH(p->arena, *template, logged);
    }
}

static void parse_log_line(Parser *p, void *context) {
    static const char *const section_names[LOG_TEMPLATE_COUNT] = {
        [LOG_OUTPUT_HEADING] = "output heading",
        [LOG_OUTPUT] = "output",
        [LOG_NO_OUTPUT] = "no output",
        [LOG_START] = "start",
        [LOG_STEP] = "step",
        [LOG_HALTED] = "halted",
        [LOG_STOPPED] = "stopped",
        [LOG_END] = "end",
    };
    int section = expect_choice(p, section_names, LOG_TEMPLATE_COUNT);
    if (section < 0)
        return;
    LogTemplate *template = &((Products *)context)->log[section];
    template->count = 0;
    do {
        do
            parse_log_text(p, template);
        while (accept_words(p, "+"));
        LAST(*template).text = arena_printf(p->arena, "%s\n", LAST(*template).text);
    } while (accept_words(p, ","));
}

void build_log(Parser *p, Declaration *declaration) {
    (void)declaration;
    parse_lines(p, parse_log_line, p->loader->products);
}

static void word_state(Loader *loader, LogTemplate *template, const char *opening) {
    const char *before = opening;
    EACH (reg, loader->machine->registers)
        if (!(*reg)->is_hidden) {
            const char *text = arena_printf(loader->arena, "%s%s=", before, (*reg)->var.name);
            PUSH(loader->arena, *template, (LogPart){text, LOG_REGISTER, *reg});
            before = " ";
        }
    PUSH(loader->arena, *template, (LogPart){"\n"});
}

void complete_log(Loader *loader) {
    static const LogPart usual[LOG_TEMPLATE_COUNT][2] = {
        [LOG_OUTPUT_HEADING] = {{"Output"}, {"\n"}},
        [LOG_OUTPUT] = {{"", LOG_LINE}, {"\n"}},
        [LOG_NO_OUTPUT] = {{"There was no output."}, {"\n"}},
        [LOG_START] = {{"\nSteps of ", LOG_NAME}, {"\n"}},
        [LOG_HALTED] = {{"Halted after ", LOG_INSTRUCTIONS}, {" instructions\n"}},
        [LOG_STOPPED] = {{"Stopped after ", LOG_INSTRUCTIONS}, {" instructions\n"}},
    };
    for (size_t section = 0; section < LOG_TEMPLATE_COUNT; section++) {
        LogTemplate *template = &loader->products->log[section];
        if (template->count)
            continue;
        if (section == LOG_STEP || section == LOG_END)
            word_state(loader, template, section == LOG_END ? "In the end: " : "");
        else
            for (size_t i = 0; i < COUNT(usual[section]); i++)
                PUSH(loader->arena, *template, usual[section][i]);
    }
}
