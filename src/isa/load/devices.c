// Devices. Each `attach` declares its own copy of a device's members, under names
// such as `clock.irq`, and gives the device a window of addresses in a memory or view.
#include "isa/load/gather.h"
#include "isa/load/lower.h"

typedef struct {
    const Token *start, *end;
} TokenRange;

struct Attachment {
    const Token *placement; // `at`, or the end of the `attach`
    VEC(TokenRange) handlers;
    const Space *window; // NULL if it has no addresses
};

// `name = value`, in a device's parameters or an `attach`.
typedef struct {
    const Token *name;
    TokenRange value; // empty if there is none
} Argument;

typedef VEC(Argument) Arguments;

// An argument is worked out wherever it is used, so it may be a number, a place or a signal.
static void build_parameter(Parser *p, Declaration *declaration) {
    Symbol *symbol = symbol_of(p->loader, declaration);
    symbol->alias = parse_expression(p);
    symbol->kind = SYMBOL_ALIAS;
}

static const DeclarationKind parameter_kind = {"parameter", NAMED_SYMBOL, build_parameter};

Declaration *find_device(const Loader *loader, Text name) {
    IndexItems candidates = declarations_like(loader, name);
    EACH (item, candidates) {
        Declaration *device = *item;
        if (device->kind->build == build_device && !device->is_removed && device->name &&
            text_equal(device->name->text, name))
            return device;
    }
    return NULL;
}

const Token *attached_device(const Declaration *attach) {
    const Token *name = attach->name;
    return name + 2 < attach->end && token_is(name + 1, ":") ? name + 2 : name;
}

static Argument *find_argument(const Arguments *arguments, Text name) {
    EACH (argument, *arguments)
        if (text_equal(argument->name->text, name))
            return argument;
    return NULL;
}

static Arguments parse_arguments(Parser *p, bool needs_values) {
    Arguments arguments = {0};
    if (!accept_words(p, "(") || accept_words(p, ")"))
        return arguments;
    do {
        Argument argument = {expect_name(p, "a parameter's name")};
        if (find_argument(&arguments, argument.name->text))
            fail_at(p, argument.name->span, "`%.*s` is named twice",
                    TEXT_ARGS(argument.name->text));
        if (needs_values ? expect_words(p, "=") : accept_words(p, "=")) {
            argument.value.start = p->at;
            parse_expression(p);
            argument.value.end = p->at;
        }
        PUSH(p->arena, arguments, argument);
    } while (accept_words(p, ","));
    expect_words(p, ")");
    return arguments;
}

static void adopt(Loader *loader, Declaration *member, const Declaration *attach) {
    member->is_member = true;
    if (member->kind->naming < NAMED_SYMBOL)
        return;
    Token *name = arena_copy(loader->arena, member->name, sizeof *name);
    name->text = member_name(loader->arena, attach->name->text, name->text);
    member->name = name;
}

static void gather_parameters(Parser *device, Parser *use, const Declaration *attach) {
    Loader *loader = use->loader;
    Arguments parameters = parse_arguments(device, false), given = parse_arguments(use, true);
    Text device_name = attached_device(attach)->text;
    Writer names = writer_in_memory(use->arena);
    EACH (parameter, parameters)
        write_format(&names, "%s`%.*s`", parameter == parameters.items ? "; it has " : ", ",
                     TEXT_ARGS(parameter->name->text));
    EACH (argument, given)
        if (!find_argument(&parameters, argument->name->text) && !device->has_failed)
            fail_at(use, argument->name->span, "`%.*s` has no parameter `%.*s`%s",
                    TEXT_ARGS(device_name), TEXT_ARGS(argument->name->text), writer_string(&names));
    EACH (parameter, parameters) {
        const Argument *argument = find_argument(&given, parameter->name->text);
        TokenRange value = (argument ? argument : parameter)->value;
        if (!value.start && !device->has_failed)
            fail_at(use, attached_device(attach)->span, "write `%.*s(%.*s = ...)`",
                    TEXT_ARGS(device_name), TEXT_ARGS(parameter->name->text));
        if (use->has_failed || device->has_failed)
            return;
        PUSH(loader->scratch, loader->declarations,
             CLONE(loader->scratch, Declaration, &parameter_kind, value.start - 1, value.end,
                   parameter->name));
        adopt(loader, LAST(loader->declarations), attach);
    }
}

static bool can_be_member(const Token *keyword) {
    static const char *const keywords[] = {"memory", "register", "flag",  "alias", "const",
                                           "table",  "func",     "alarm", "on",    "picture"};
    for (size_t i = 0; i < COUNT(keywords); i++)
        if (token_is(keyword, keywords[i]))
            return true;
    return false;
}

static void gather_members(Loader *loader, const Token *at, const Declaration *attach) {
    for (const Token *end; at->kind != TOKEN_END; at = end) {
        end = declaration_end(loader, at);
        Parser p = {loader, loader->arena, loader->diags, at, end};
        size_t first = loader->declarations.count;
        if (!find_kind(at))
            PUSH(loader->arena, attach->attachment->handlers, (TokenRange){at, end});
        else if (can_be_member(at))
            gather_declaration(&p, attach->is_inherited);
        else
            fail_at(&p, at->span, "`%.*s` cannot stand in a device", TEXT_ARGS(at->text));
        for (size_t i = first; i < loader->declarations.count; i++)
            adopt(loader, loader->declarations.items[i], attach);
    }
}

static Token *copy_tokens(Arena *arena, const Declaration *device, const Token *owner) {
    size_t size = (size_t)(device->end - device->name) * sizeof(Token);
    Token *tokens = arena_copy(arena, device->name, size);
    for (Token *token = tokens; token < tokens + (device->end - device->name); token++) {
        token->owner = owner;
        token->is_unindented = false;
    }
    return tokens;
}

static bool gather_instance(Loader *loader, Declaration *attach) {
    const Token *name = attached_device(attach);
    Parser use = {loader, loader->arena, loader->diags, name + 1, attach->end};
    const Declaration *device = find_device(loader, name->text);
    if (!device)
        fail_at(&use, name->span, "no device is called `%.*s`, here or in the library",
                TEXT_ARGS(name->text));
    else if (map_get(&loader->attachments, attach->name->text))
        fail_at(&use, attach->name->span,
                "`%.*s` is attached twice; give each a name, as in `attach second: %.*s`",
                TEXT_ARGS(attach->name->text), TEXT_ARGS(name->text));
    if (!device || use.has_failed)
        return false;
    Token *tokens = copy_tokens(loader->scratch, device, attach->name);
    Token *last = tokens + (device->end - device->name) - 1;
    Parser p = {loader, loader->arena, loader->diags, tokens + 1, last + 1};
    gather_parameters(&p, &use, attach);
    if (expect_words(&p, "{") && !token_is(last, "}"))
        fail_at(&p, p.at[-1].span, "this `{` is not closed at the end of the device");
    if (p.has_failed || use.has_failed)
        return false;
    last->kind = TOKEN_END;
    attach->attachment = CLONE(loader->arena, Attachment, use.at);
    gather_members(loader, p.at, attach);
    return true;
}

void gather_attachment(Loader *loader, Declaration *attach) {
    attach->is_removed = !gather_instance(loader, attach);
    loader->has_lost_declarations |= attach->is_removed;
    map_put(loader->arena, &loader->attachments, attach->name->text, attach);
}

void build_device(Parser *p, Declaration *declaration) {
    const Token *name = expect_name(p, "the device's name");
    if (!p->has_failed && find_device(p->loader, name->text) != declaration)
        fail_at(p, name->span, "`%.*s` is declared twice; start with `replace` to change it",
                TEXT_ARGS(name->text));
    p->at = p->end; // its members are built for each attachment
}

// The device's handlers, moved to their addresses in the window.
static void fill_window(Parser *p, const Attachment *attachment, Handler *window, uint64_t stride) {
    Space *device = window->device;
    EACH (range, attachment->handlers) {
        Parser line = {p->loader, p->arena, p->diags, range->start, range->end};
        parse_handler(&line, device);
        if (!at_end(&line))
            fail_expecting(&line, "the end of the line");
        p->has_failed |= line.has_failed;
    }
    device->base = window->first;
    device->stride = stride;
    device->has_mappings &= stride == 1;
    EACH (handler, device->handlers) {
        if (handler->last >= (UINT64_MAX - device->base) / stride)
            fail_at(p, window->body->span, "the device reaches past the last address");
        handler->first = device->base + handler->first * stride;
        handler->last = device->base + handler->last * stride;
        window->last = MAX(window->last, handler->last + stride - 1);
    }
}

static void add_window(Parser *p, Space *host, Handler window) {
    EACH (other, host->handlers)
        if (other->device && other->first <= window.last && window.first <= other->last &&
            !p->has_failed) {
            fail_at(p, window.body->span, "this device's addresses overlap those of another");
            diag_note(p->diags, other->body->span, "the other one is here");
        }
    if (p->has_failed)
        return;
    PUSH(p->arena, host->handlers, window);
    Handler *place = host->handlers.items + host->window_count++;
    memmove(place + 1, place, (host->handlers.count - host->window_count) * sizeof window);
    *place = window;
}

void build_attach(Parser *p, Declaration *declaration) {
    Attachment *attachment = declaration->attachment;
    if (!attachment) {
        fail_expecting(p, "a device's name");
        return;
    }
    p->at = attachment->placement;
    if (at_end(p) || !expect_words(p, "at"))
        return;
    const Token *first = peek(p);
    const Symbol *host = expect_symbol(p, SYMBOL_SPACE, "memory");
    expect_words(p, "[");
    uint64_t base = (uint64_t)expect_constant(p, "the address", 0, UINT64_MAX), stride = 1;
    expect_words(p, "]");
    const Node *place = CLONE(p->arena, Node, .span = span_since(p, first));
    if (accept_words(p, ",") && expect_words(p, "every"))
        stride = (uint64_t)expect_constant(p, "the distance between registers", 1, UINT32_MAX);
    if (!host || p->has_failed)
        return;
    Handler window = {true,  true,
                      base,  base,
                      place, CLONE(p->arena, Space, host->space->memory, .host = host->space)};
    fill_window(p, attachment, &window, stride);
    add_window(p, host->space, window);
    attachment->window = window.device;
}

void complete_devices(Loader *loader) {
    EACH (item, loader->declarations) {
        const Space *window = (*item)->attachment ? (*item)->attachment->window : NULL;
        if (window && !window->is_reached && !(*item)->is_inherited && !loader->diags->errors)
            diag_warning(loader->diags, (*item)->name->span,
                         "no instruction can reach this device: its address is too high, or none "
                         "uses that memory");
    }
}

void build_picture(Parser *p, Declaration *declaration) {
    enum { MAX_SIDE = 8192, COLOUR_BITS = 24 };
    const Token *owner = declaration->keyword->owner;
    Picture picture = {owner ? text_copy(p->arena, owner->text) : "picture"};
    picture.width = (uint32_t)expect_constant(p, "the width", 1, MAX_SIDE);
    expect_words(p, "by");
    picture.height = (uint32_t)expect_constant(p, "the height", 1, MAX_SIDE);
    const Node *body = parse_body(p);
    if (!body)
        fail_expecting(p, "`=>` or `{`");
    if (!body || p->has_failed)
        return;
    Lowering l;
    lowering_open(&l, p->loader, "picture", body->span);
    for (const char *axis = "xy"; *axis; axis++) {
        const IrVar *var = ir_add_parameter(l.arena, l.function, *axis == 'x' ? "x" : "y", 32);
        bind_name(&l, text_of(var->name), expr_value(ir_var(l.arena, var), false, body->span));
    }
    Value colour = read_value(&l, expand_body(&l, body, l.scope));
    picture.colour = close_with_result(&l, fit_value(&l, colour, COLOUR_BITS));
    PUSH(p->arena, p->loader->machine->pictures, picture);
}
