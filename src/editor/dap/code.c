// Frames and disassembly.
#include <inttypes.h>

#include "editor/dap/adapter.h"
#include "sim/probe.h"

enum { MAX_INSTRUCTIONS = 10000 };

json_t *address_string(Adapter *a, uint64_t address) {
    return string_of(arena_printf(a->scratch, "0x%0*" PRIX64,
                                  hex_digits(debugger_machine(a->d)->pc_bits), address));
}

bool read_address(Adapter *a, const char *text, uint64_t *address) {
    Wide number = 0;
    bool is_read = read_number(text_of(text), &number) && number >= 0;
    *address = (uint64_t)number & bit_mask(debugger_machine(a->d)->pc_bits);
    return is_read;
}

static void add_line(Adapter *a, json_t *object, const char *source_key, Line line) {
    if (!line.path)
        return;
    const char *path =
        *line.path == '/' ? line.path : arena_printf(a->scratch, "%s/%s", a->folder, line.path);
    json_object_set_new(
        object, source_key,
        json_pack("{so so}", "name", string_of(path_file_name(path)), "path", string_of(path)));
    json_object_set_new(object, "line", json_integer(line.number - 1 + a->first_line));
    json_object_set_new(object, "column", json_integer(a->first_column));
}

// A frame's identifier is one more than its number.
json_t *on_stack_trace(Adapter *a, const json_t *arguments, int variant) {
    (void)variant;
    size_t number = (size_t)MAX(number_in(arguments, "startFrame"), 0);
    size_t most =
        number_in(arguments, "levels") > 0 ? (size_t)number_in(arguments, "levels") : SIZE_MAX;
    json_t *frames = json_array();
    for (const Frame *frame; most-- && (frame = debugger_frame(a->d, number));) {
        json_t *name =
            frame->function.name ? string_of(frame->function.name) : address_string(a, frame->pc);
        json_t *entry =
            json_pack("{sI so si si so}", "id", (json_int_t)++number, "name", name, "line", 0,
                      "column", 0, "instructionPointerReference", address_string(a, frame->pc));
        add_line(a, entry, "source", frame->line);
        json_array_append_new(frames, entry);
    }
    return json_pack("{so}", "stackFrames", frames);
}

typedef VEC(uint64_t) Addresses;

// Instructions of several lengths cannot be read backwards, so this looks for an earlier start
// from which they lead to the address.
static Addresses addresses_before(Adapter *a, uint64_t address, uint64_t count) {
    uint64_t longest = (uint64_t)debugger_machine(a->d)->longest_form;
    uint64_t first = address - MIN(address, count * longest);
    Addresses found = {0};
    for (uint64_t start = first; start < MIN(address, first + longest); start++) {
        uint64_t at = start, next;
        for (found.count = 0;
             at < address && (next = sim_disassemble(debugger_sim(a->d), at, NULL, NULL)) > at;
             at = next)
            PUSH(a->scratch, found, at);
        if (at == address)
            break;
    }
    return found;
}

static json_t *describe_instruction(Adapter *a, uint64_t *address) {
    Writer cells = writer_in_memory(a->scratch), text = writer_in_memory(a->scratch);
    uint64_t here = *address;
    Label label = debugger_label_at(a->d, debugger_machine(a->d)->code, here);
    *address = debugger_disassemble(a->d, debugger_spot_at(a->d, here), &cells, &text);
    json_t *entry =
        json_pack("{so so so so*}", "address", address_string(a, here), "instructionBytes",
                  string_of(writer_string(&cells)), "instruction", string_of(writer_string(&text)),
                  "symbol", label.name && !label.offset ? string_of(label.name) : NULL);
    add_line(a, entry, "location", debugger_line_at(a->d, here));
    return entry;
}

json_t *on_disassemble(Adapter *a, const json_t *arguments, int variant) {
    (void)variant;
    json_int_t first = number_in(arguments, "instructionOffset"),
               count = number_in(arguments, "instructionCount");
    uint64_t address;
    if (!read_address(a, string_in(arguments, "memoryReference"), &address))
        return refuse(a, "`memoryReference` is not the address of code");
    if (first < -MAX_INSTRUCTIONS || first > MAX_INSTRUCTIONS || count < 0 ||
        count > MAX_INSTRUCTIONS)
        return refuse(a, "at most %d instructions are given at once", MAX_INSTRUCTIONS);
    address = (address + (uint64_t)number_in(arguments, "offset")) &
              bit_mask(debugger_machine(a->d)->pc_bits);
    Addresses before = addresses_before(a, address, (uint64_t)MAX(-first, 0));
    json_t *instructions = json_array();
    for (json_int_t i = MIN(first, 0); i < first + count; i++) {
        json_t *entry = i >= 0 ? describe_instruction(a, &address)
                        : (size_t)-i <= before.count
                            ? describe_instruction(a, &before.items[before.count - (size_t)-i])
                            : json_pack("{ss ss ss}", "address", "-1", "instruction", "",
                                        "presentationHint", "invalid");
        if (i >= first)
            json_array_append(instructions, entry);
        json_decref(entry);
    }
    return json_pack("{so}", "instructions", instructions);
}
