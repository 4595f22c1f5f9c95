// Scopes, values and memory.
#include <inttypes.h>

#include "debug/rust.h"
#include "editor/dap/adapter.h"
#include "sim/probe.h"

enum { MAX_CHILDREN = 10000, MAX_READ_BYTES = 1 << 20 };

typedef struct {
    const char *name, *expression;
    Value value;
} Child;

typedef VEC(Child) Children;

void forget_handles(Adapter *a) {
    if (a->handle_arena)
        arena_free(a->handle_arena);
    a->handle_arena = arena_child(a->arena);
    memset(&a->handles, 0, sizeof a->handles);
}

static json_int_t add_handle(Adapter *a, Handle handle) {
    handle.value = value_lasting(a->handle_arena, handle.value);
    handle.expression = text_copy(a->handle_arena, text_of(handle.expression));
    PUSH(a->handle_arena, a->handles, handle);
    return (json_int_t)a->handles.count;
}

static bool find_handle(Adapter *a, const json_t *arguments, Handle *handle) {
    uint64_t index = (uint64_t)number_in(arguments, "variablesReference") - 1;
    if (index >= a->handles.count || !debugger_frame(a->d, a->handles.items[index].frame))
        return refuse(a, "that `variablesReference` is not, or no longer, valid");
    *handle = a->handles.items[index];
    return true;
}

static bool find_frame(Adapter *a, const json_t *arguments, size_t *number) {
    *number = (size_t)MAX(number_in(arguments, "frameId"), 1) - 1;
    return debugger_frame(a->d, *number) || refuse(a, "there is no such frame");
}

static Evaluation evaluation_in(Adapter *a, size_t frame) {
    return (Evaluation){a->d, a->scratch, debugger_frame(a->d, frame)};
}

json_t *on_scopes(Adapter *a, const json_t *arguments, int variant) {
    (void)variant;
    static const char *const names[] = {
        [LOCALS] = "Locals", [GLOBALS] = "Globals", [REGISTERS] = "Registers"};
    size_t number;
    if (!find_frame(a, arguments, &number))
        return NULL;
    const Frame *frame = debugger_frame(a->d, number);
    json_t *scopes = json_array();
    for (HandleKind kind = LOCALS; kind <= REGISTERS; kind++)
        if (kind == REGISTERS || (kind == LOCALS ? frame->routine && frame->routine->function
                                                 : frame_globals(a->d, a->scratch, frame).count))
            json_array_append_new(scopes,
                                  json_pack("{ss sI sb}", "name", names[kind], "variablesReference",
                                            add_handle(a, (Handle){kind, number, .expression = ""}),
                                            "expensive", false));
    return json_pack("{so}", "scopes", scopes);
}

// ---- Children

static void add_members(Evaluation *e, Value whole, const char *expression, Children *children) {
    EACH (member, type_bare(whole.type)->members)
        PUSH(e->arena, *children,
             (Child){*member->name ? member->name : "(unnamed)",
                     *member->name ? arena_printf(e->arena, "%s.%s", expression, member->name)
                                   : expression,
                     value_member(whole, member)});
}

static bool has_members(Value value) {
    return value_kind(value) == DEBUG_STRUCT || value_kind(value) == DEBUG_UNION;
}

static void add_parts(Evaluation *e, const Handle *handle, uint64_t first, uint64_t count,
                      Children *children) {
    bool is_pointer = value_kind(handle->value) == DEBUG_POINTER;
    Value value = is_pointer ? value_target(e, handle->value) : handle->value;
    if (has_members(rust_view(e, value))) {
        add_members(e, rust_view(e, value), handle->expression, children);
    } else if (is_pointer) {
        PUSH(e->arena, *children,
             (Child){"*", arena_printf(e->arena, "(*%s)", handle->expression), value});
    } else {
        for (uint64_t i = first; i < type_bare(value.type)->size && i - first < count; i++) {
            const char *name = arena_printf(e->arena, "[%" PRIu64 "]", i);
            PUSH(e->arena, *children,
                 (Child){name, text_join(e->arena, handle->expression, name),
                         value_element(e, value, (int64_t)i)});
        }
    }
}

static Children children_of(Adapter *a, const Handle *handle, uint64_t first, uint64_t count) {
    Evaluation e = evaluation_in(a, handle->frame);
    Children children = {0};
    RegisterNames registers = handle->kind == REGISTERS
                                  ? register_names(a->scratch, debugger_machine(a->d))
                                  : (RegisterNames){0};
    DebugVariables variables = handle->kind == LOCALS    ? frame_variables(a->scratch, e.frame)
                               : handle->kind == GLOBALS ? frame_globals(a->d, a->scratch, e.frame)
                                                         : (DebugVariables){0};
    EACH (reg, registers)
        PUSH(a->scratch, children,
             (Child){reg->title, text_join(a->scratch, "$", reg->name),
                     value_of_register(&e, text_of(reg->name))});
    EACH (variable, variables)
        PUSH(a->scratch, children,
             (Child){(*variable)->name, (*variable)->name, value_of_variable(&e, *variable)});
    if (handle->kind == PARTS_OF_VALUE)
        add_parts(&e, handle, first, count, &children);
    return children;
}

static bool find_child(Adapter *a, const json_t *arguments, Handle *handle, Child *found) {
    Text name = text_of(string_in(arguments, "name"));
    uint64_t index = 0;
    if (!find_handle(a, arguments, handle))
        return false;
    if (name.length > 2 && *name.start == '[')
        read_digits((Text){name.start + 1, name.length - 2}, 10, &index);
    Children children = children_of(a, handle, index, 1);
    EACH (child, children) {
        *found = *child;
        if (text_is(name, child->name))
            return true;
    }
    return refuse(a, "there is no `%s` there", name.start);
}

const char *expression_named(Adapter *a, const json_t *arguments, size_t *frame) {
    Handle handle;
    Child child;
    if (!number_in(arguments, "variablesReference"))
        return find_frame(a, arguments, frame) ? string_in(arguments, "name") : NULL;
    if (!find_child(a, arguments, &handle, &child))
        return NULL;
    *frame = handle.frame;
    return child.expression;
}

// ---- Values

static bool can_expand(Evaluation *e, Value value) {
    if (e->problem || value.home == HOME_LOST)
        return false;
    if (value_kind(value) != DEBUG_POINTER)
        return has_members(value) || value_kind(value) == DEBUG_ARRAY;
    const DebugType *inner = type_bare(type_bare(value.type)->inner);
    return inner && inner->kind != DEBUG_FUNCTION && value_load(e, value);
}

// That of a value, or of what it points to: the name of a memory, a `+`, and the index of a cell.
static json_t *memory_reference(Adapter *a, Evaluation *e, Value value) {
    uint64_t address = value_kind(value) == DEBUG_POINTER ? value_load(e, value) : value.address;
    CellRun cell = space_cell(a->d, value.space, address);
    return string_of(
        arena_printf(a->scratch, "%s+0x%" PRIX64, cell.memory->cells.name, cell.first));
}

static json_t *describe(Adapter *a, size_t frame, const Child *child, char format,
                        const char *value_key) {
    Evaluation e = evaluation_in(a, frame);
    Value value = child->value, view = rust_view(&e, value);
    json_t *body = json_pack("{so so}", value_key, string_of(value_text(&e, value, format)), "type",
                             string_of(type_text(a->scratch, value.type)));
    value = value_kind(view) == DEBUG_ARRAY ? view : value;
    json_int_t reference =
        can_expand(&e, value)
            ? add_handle(a, (Handle){PARTS_OF_VALUE, frame, value, child->expression})
            : 0;
    json_object_set_new(body, "variablesReference", json_integer(reference));
    if (value_kind(value) == DEBUG_ARRAY)
        json_object_set_new(body, "indexedVariables",
                            json_integer((json_int_t)MIN(type_bare(value.type)->size, INT32_MAX)));
    if (value_kind(value) == DEBUG_POINTER || value.home == HOME_MEMORY)
        json_object_set_new(body, "memoryReference", memory_reference(a, &e, value));
    return body;
}

static char format_in(const json_t *arguments) {
    return flag_in(json_object_get(arguments, "format"), "hex") ? 'x' : 0;
}

json_t *on_variables(Adapter *a, const json_t *arguments, int variant) {
    (void)variant;
    Handle handle;
    json_int_t count = number_in(arguments, "count");
    if (!find_handle(a, arguments, &handle))
        return NULL;
    Children children = children_of(a, &handle, (uint64_t)number_in(arguments, "start"),
                                    count > 0 ? MIN((uint64_t)count, MAX_CHILDREN) : MAX_CHILDREN);
    if (value_kind(handle.value) == DEBUG_ARRAY &&
        strcmp(string_in(arguments, "filter"), "named") == 0)
        children.count = 0;
    json_t *variables = json_array();
    EACH (child, children) {
        bool is_wide_register = handle.kind == REGISTERS && value_bits(child->value) > 1;
        json_t *entry = describe(a, handle.frame, child,
                                 (char)(is_wide_register ? 'z' : format_in(arguments)), "value");
        json_object_set_new(entry, "name", string_of(child->name));
        json_object_set_new(entry, "evaluateName", string_of(child->expression));
        json_array_append_new(variables, entry);
    }
    return json_pack("{so}", "variables", variables);
}

json_t *on_set_variable(Adapter *a, const json_t *arguments, int variant) {
    (void)variant;
    Handle handle;
    Child child;
    if (!find_child(a, arguments, &handle, &child))
        return NULL;
    Evaluation e = evaluation_in(a, handle.frame);
    child.value = value_assign(&e, child.value, value_of_text(&e, string_in(arguments, "value")));
    if (e.problem)
        return refuse(a, "%s", e.problem);
    return describe(a, debugger_frame(a->d, handle.frame) ? handle.frame : 0, &child,
                    format_in(arguments), "value");
}

static json_t *run_command(Adapter *a, size_t frame, const char *line) {
    uint64_t step = debugger_history(a->d).step;
    a->answer.buffer.count = 0;
    shell_select_frame(a->shell, frame);
    const char *problem = shell_execute(a->shell, line);
    if (debugger_history(a->d).step != step && !a->is_pause_wanted)
        a->sequel = THEN_REPORT;
    return problem ? refuse(a, "%s", problem)
                   : json_pack("{so si}", "result",
                               rpc_string(text_trim(text_of(writer_string(&a->answer)))),
                               "variablesReference", 0);
}

// In the console, what is no expression may be a command.
json_t *on_evaluate(Adapter *a, const json_t *arguments, int variant) {
    (void)variant;
    const char *text = string_in(arguments, "expression");
    bool is_typed = strcmp(string_in(arguments, "context"), "repl") == 0;
    size_t frame;
    if (!find_frame(a, arguments, &frame))
        return NULL;
    Evaluation e = evaluation_in(a, frame), trial = e;
    trial.is_dry = true;
    value_of_text(&trial, text);
    if (is_typed && trial.problem && shell_knows_command(a->shell, text))
        return run_command(a, frame, text);
    e.is_read_only = !is_typed;
    Child result = {"", arena_printf(a->scratch, "(%s)", text), value_of_text(&e, text)};
    return e.problem ? refuse(a, "%s", e.problem)
                     : describe(a, debugger_frame(a->d, frame) ? frame : 0, &result,
                                format_in(arguments), "result");
}

json_t *on_completions(Adapter *a, const json_t *arguments, int variant) {
    (void)variant;
    Text text = text_of(string_in(arguments, "text"));
    size_t frame, start;
    if (!find_frame(a, arguments, &frame))
        return NULL;
    text.length =
        MIN(text.length, (size_t)number_in(arguments, "column") - (size_t)a->first_column);
    shell_select_frame(a->shell, frame);
    json_t *targets = json_array();
    const char *line = text_copy(a->scratch, text);
    Strings words = shell_complete(a->shell, a->scratch, line, &start);
    Strings names =
        start ? (Strings){0}
              : shell_complete(a->shell, a->scratch, text_join(a->scratch, "print ", line), &start);
    EACH (name, names)
        PUSH(a->scratch, words, *name);
    EACH (word, words)
        json_array_append_new(targets, json_pack("{so}", "label", string_of(*word)));
    return json_pack("{so}", "targets", targets);
}

// ---- Memory

static void write_base64(Writer *out, const uint8_t *bytes, size_t count) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < count; i += 3) {
        size_t taken = MIN(count - i, 3);
        uint32_t group = 0;
        for (size_t j = 0; j < taken; j++)
            group |= (uint32_t)bytes[i + j] << (16 - 8 * j);
        for (size_t j = 0; j < 4; j++)
            write_char(out, (char)(j <= taken ? digits[group >> (18 - 6 * j) & 63] : '='));
    }
}

// A cell takes 1, 2, 4 or 8 bytes, the lowest first.
json_t *on_read_memory(Adapter *a, const json_t *arguments, int variant) {
    (void)variant;
    const char *reference = string_in(arguments, "memoryReference"), *plus = strchr(reference, '+');
    const Machine *machine = debugger_machine(a->d);
    const Memory *memory =
        plus ? machine_find_memory(machine, text_between(reference, plus)) : machine->code;
    Wide cell;
    if (!memory || !read_number(text_of(plus ? plus + 1 : reference), &cell))
        return refuse(a, "`memoryReference` is not an address");
    size_t size = cell_size(memory->cells.bits), count = 0;
    size_t wanted = (size_t)MAX(MIN(number_in(arguments, "count"), MAX_READ_BYTES), 0);
    uint64_t start = (uint64_t)cell * size + (uint64_t)number_in(arguments, "offset");
    uint8_t *bytes = arena_alloc(a->scratch, wanted + 1);
    for (uint64_t at = start; count < wanted && at / size < memory->cells.count; at++)
        bytes[count++] =
            (uint8_t)(sim_cell(debugger_sim(a->d), memory, at / size) >> at % size * 8);
    Writer data = writer_in_memory(a->scratch);
    write_base64(&data, bytes, count);
    return json_pack("{so ss sI}", "address", address_string(a, start), "data",
                     writer_string(&data), "unreadableBytes", (json_int_t)(wanted - count));
}
