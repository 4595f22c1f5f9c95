// Names, and the ports that take a signal from one part to another.
#include "hdl/scope.h"

static const char keywords[] =
    " accept_on alias always always_comb always_ff always_latch and assert assign assume automatic"
    " before begin bind bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell"
    " chandle checker class clocking cmos config const constraint context continue cover covergroup"
    " coverpoint cross deassign default defparam design disable dist do edge else end endcase"
    " endchecker endclass endclocking endconfig endfunction endgenerate endgroup endinterface"
    " endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable"
    " endtask enum event eventually expect export extends extern final first_match for force"
    " foreach forever fork forkjoin function generate genvar global highz0 highz1 if iff ifnone"
    " ignore_bins illegal_bins implements implies import incdir include initial inout input inside"
    " instance int integer interconnect interface intersect join join_any join_none large let"
    " liblist library local localparam logic longint macromodule mailbox matches medium modport"
    " module nand negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or"
    " output package packed parameter pmos posedge primitive priority process program property"
    " protected pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc"
    " randcase randomize randsequence rcmos real realtime ref reg reject_on release repeat restrict"
    " return rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime s_until"
    " s_until_with scalared semaphore sequence shortint shortreal showcancelled signed small soft"
    " solve specify specparam static std string strong strong0 strong1 struct super supply0 supply1"
    " sync_accept_on sync_reject_on table tagged task this throughout time timeprecision timeunit"
    " tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union unique unique0"
    " unsigned until until_with untyped use uwire var vectored virtual void wait wait_order wand"
    " weak weak0 weak1 while wildcard wire with within wone wor wreal xnor xor ";

const char *hdl_legal_name(Arena *arena, const char *name) {
    char *spaced = arena_alloc(arena, strlen(name) + 4), *end = spaced;
    *end++ = ' ';
    if (!is_name_start(*name))
        *end++ = '_';
    for (; *name; name++)
        if (is_name_char(*name))
            *end++ = *name;
        else if (is_name_char(name[1]) && end[-1] != '_')
            *end++ = '_';
    *end = ' ';
    *end = strstr(keywords, spaced) ? '_' : '\0';
    return spaced + 1;
}

const char *hdl_claim_name(Scope *scope, const char *name) {
    const char *stem = name = hdl_legal_name(scope->arena, name);
    int *count = map_get(&scope->taken, text_of(stem));
    while (map_get(&scope->taken, text_of(name)))
        name = arena_printf(scope->arena, "%s_%d", stem, ++*count + 1);
    map_put(scope->arena, &scope->taken, text_of(name), NEW(scope->arena, int));
    return name;
}

// Longer signs come first.
static const struct {
    const char *sign, *word;
} readings[] = {
    {"$signed", ""}, {">>>", "sar"}, {"<<", "shl"},  {">>", "shr"},    {"==", "is"},
    {"!=", "isnt"},  {"<=", "upto"}, {"<", "below"}, {" - ", "minus"}, {"-", "neg"},
    {"+", "plus"},   {"*", "times"}, {"/", "over"},  {"%", "mod"},     {"&", "and"},
    {"|", "or"},     {"^", "xor"},   {"~", "not"},   {"?", "then"},    {" : ", "else"},
};

// The next name, number or operator of an expression, as a word. Empty for any other sign.
static Text take_word(const char **text) {
    const char *start = *text, *end = start;
    for (size_t i = 0; i < COUNT(readings); i++) {
        if (strncmp(start, readings[i].sign, strlen(readings[i].sign)) == 0) {
            *text += strlen(readings[i].sign);
            return text_of(readings[i].word);
        }
    }
    for (; is_name_char(*end) || *end == '\''; end++)
        if (*end == '\'') // the width of a number is left out, and its base unless that is 16
            start = end + 1 + (end[1] != 'h');
    *text = MAX(end, *text + 1);
    return text_between(start, end);
}

const char *hdl_name_for(Scope *scope, const char *text) {
    enum { LONGEST_NAME = 40 };
    Writer name = writer_in_memory(scope->arena);
    while (*text && name.buffer.count <= LONGEST_NAME) {
        Text word = take_word(&text);
        bool is_padding = *text == ',' && text_is(word, "0");
        if (!word.length || is_padding)
            continue;
        if (name.buffer.count)
            write_char(&name, '_');
        write_text(&name, word);
    }
    return name.buffer.count > LONGEST_NAME ? text_join(scope->arena, scope->stem, "_part")
                                            : writer_string(&name);
}

// The part of `scope` in which a signal lies, however deep; or NULL.
static Scope *part_holding(const Scope *scope, const HdlSignal *signal) {
    for (const HdlModule *m = signal->module; m; m = m->parent)
        if (m->parent == scope->module)
            EACH (part, scope->parts)
                if ((*part)->module == m)
                    return *part;
    return NULL;
}

Local *hdl_local(Scope *scope, const HdlSignal *signal) {
    Local *local = map_get_pointer(&scope->known, signal);
    if (local)
        return local;
    Scope *part = part_holding(scope, signal);
    local = CLONE(scope->arena, Local, signal, signal->var.name);
    if (part) {
        Local *inner = hdl_local(part, signal);
        inner->way = GOES_OUT;
        local->name = arena_printf(scope->arena, "%s_%s", part->instance_name, inner->name);
    } else if (signal->module != scope->module) {
        hdl_local(scope->parent, signal);
        const char *name = signal->port_name ? signal->port_name : local->name;
        local->name = text_copy(scope->arena, (Text){name, strcspn(name, "[")}); // of any element
        local->way = COMES_IN;
    } else {
        local->way = signal->kind == HDL_INPUT ? COMES_IN : signal->is_output ? GOES_OUT : WITHIN;
    }
    local->name = hdl_claim_name(scope, local->name);
    map_put_pointer(scope->arena, &scope->known, signal, local);
    PUSH(scope->arena, scope->locals, local);
    return local;
}

const char *hdl_declaration(Arena *arena, int bits, const char *name) {
    return bits == 1 ? text_join(arena, "logic ", name)
                     : arena_printf(arena, "logic [%d:0] %s", bits - 1, name);
}

void hdl_declare_array(Scope *scope, const char *name, int bits, const IrArray *array,
                       const uint64_t *contents) {
    enum { PER_LINE = 4 };
    Writer *out = &scope->declarations;
    write_format(out, "  logic [%d:0] %s [0:%llu];\n", bits - 1, name,
                 (unsigned long long)MAX(array->count - 1, 1));
    for (uint64_t i = 0; contents && i < array->count; i++) {
        write_string(out, i % PER_LINE ? " " : "  initial begin ");
        write_string(out, name);
        write_char(out, '[');
        write_unsigned(out, i);
        write_string(out, "] = ");
        write_unsigned(out, (uint64_t)bits);
        write_string(out, "'h");
        write_lower_hex(out, contents[i] & bit_mask(bits), hex_digits(bits));
        write_string(out, (i + 1) % PER_LINE && i + 1 < array->count ? ";" : "; end\n");
    }
}
