// Writes expressions. Each has just the width that its place needs and is unsigned, so that
// Verilog's rules for widening and for signs never come into play.
#include "hdl/scope.h"

enum { LONGEST_INLINE = 72, LONGEST_ROW = 600 }; // in characters

#define TEXT(...) arena_printf(scope->arena, __VA_ARGS__)

static const char *const operators[IR_OP_COUNT] = {
    [IR_NOT] = "~",  [IR_NEG] = "-",  [IR_ADD] = "+",   [IR_SUB] = "-",    [IR_UDIV] = "/",
    [IR_SDIV] = "/", [IR_UREM] = "%", [IR_SREM] = "%",  [IR_AND] = "&",    [IR_OR] = "|",
    [IR_XOR] = "^",  [IR_SHL] = "<<", [IR_LSHR] = ">>", [IR_ASHR] = ">>>", [IR_EQ] = "==",
    [IR_NE] = "!=",  [IR_ULT] = "<",  [IR_ULE] = "<=",  [IR_SLT] = "<",    [IR_SLE] = "<="};

static const char *operation(Scope *scope, Net *net);

static const char *literal(Scope *scope, int bits, uint64_t value) {
    value &= bit_mask(bits);
    return TEXT(bits == 1      ? "%d'b%llu"
                : value < 1000 ? "%d'd%llu"
                               : "%d'h%llx",
                bits, (unsigned long long)value);
}

static const char *without_brackets(Scope *scope, const char *text) {
    return *text == '(' ? text_copy(scope->arena, (Text){text + 1, strlen(text) - 2}) : text;
}

static const char *new_wire(Scope *scope, int bits, const char *value) {
    const char *name = hdl_claim_name(scope, hdl_name_for(scope, value));
    write_format(&scope->declarations, "  %s;\n", hdl_declaration(scope->arena, bits, name));
    hdl_assign(scope, name, without_brackets(scope, value));
    write_char(scope->assignments, '\n');
    return name;
}

static void enter(Scope *scope, Net *net) {
    if (net->scope != scope)
        net->name = net->product_name = NULL;
    net->scope = scope;
}

static bool is_bare(const char *text) {
    while (is_name_char(*text))
        text++;
    return !*text;
}

// All its bits.
static const char *whole(Scope *scope, Net *net, bool needs_name) {
    if (net->e.op == IR_VAR)
        return hdl_local(scope, hdl_signal_of(&net->e))->name;
    enter(scope, net);
    const char *text = net->name ? net->name : operation(scope, net);
    bool is_long =
        strlen(text) > (net->is_in_row ? LONGEST_ROW : LONGEST_INLINE) && net != scope->root;
    if (net == scope->root && scope->root_name && !needs_name) {
        net->name = scope->root_name;
        return text;
    }
    if (!is_bare(text) && (needs_name || is_long || (net->uses > 1 && strchr(text, '('))))
        text = new_wire(scope, net->width, text);
    return net->name = text;
}

static const char *part_of(Scope *scope, const char *name, int width, int low, int count) {
    return count == width ? name
           : count == 1   ? TEXT("%s[%d]", name, low)
                          : TEXT("%s[%d:%d]", name, low + count - 1, low);
}

// `count` bits from `low` up. Above its own come zeros, or its sign.
static const char *slice(Scope *scope, const IrExpr *e, int low, int count, bool is_signed) {
    Net *net = net_resolved(e);
    uint64_t value;
    if (net_is_constant(net, &value))
        return literal(scope, count,
                       is_signed  ? (uint64_t)(sign_extend(value, e->bits) >> MIN(low, 63))
                       : low < 64 ? value >> low
                                  : 0);
    IrOp op = net->e.op;
    if (op >= IR_ZEXT && op <= IR_TRUNC && low + count <= e->bits &&
        (low + count <= net->width || op != IR_TRUNC))
        return slice(scope, net->e.operands[0], low, count, op == IR_SEXT);
    if ((op == IR_LSHR || op == IR_ASHR) && low + count <= net->width &&
        net_is_constant(net_resolved(net->e.operands[1]), &value))
        return slice(scope, net->e.operands[0], low + (int)MIN(value, IR_MAX_BITS), count,
                     op == IR_ASHR);
    if (op == IR_AND && low + count <= net->width &&
        net_is_constant(net_resolved(net->e.operands[1]), &value) &&
        !(~value >> low & bit_mask(count)))
        return slice(scope, net->e.operands[0], low, count, false);
    int own = MAX(0, MIN(count, net->width - low));
    int signs = range_is_natural(net->range) ? 0
                : is_signed                  ? count - own
                                             : MAX(0, MIN(count, e->bits - low) - own);
    int zeros = count - own - signs;
    if (zeros == count)
        return literal(scope, count, 0);
    const char *name = whole(scope, net, own < net->width || (signs && net->width > 1));
    if (own == count)
        return part_of(scope, name, net->width, low, own);
    const char *sign = signs ? part_of(scope, name, net->width, net->width - 1, 1) : "";
    return TEXT("{%s%s%s%s}", zeros ? TEXT("%d'd0, ", zeros) : "",
                signs > 1 ? TEXT("{%d{%s}}", signs, sign) : sign, signs && own ? ", " : "",
                own ? part_of(scope, name, net->width, low, own) : "");
}

static const char *operand(Scope *scope, const Net *net, int index, int bits) {
    return slice(scope, net->e.operands[index], 0, bits, false);
}

static const char *signed_if(Scope *scope, bool is_signed, const char *text) {
    return is_signed ? TEXT("$signed(%s)", without_brackets(scope, text)) : text;
}

// On a wire of its own, which sets its width. Each factor has only the bits that it needs.
static const char *product(Scope *scope, const Net *net, int bits) {
    const Net *factors[] = {net_resolved(net->e.operands[0]), net_resolved(net->e.operands[1])};
    bool is_signed = net->e.op != IR_UMULH &&
                     !(range_is_natural(factors[0]->range) && range_is_natural(factors[1]->range));
    int widths[] = {MIN(bits, net_bits_as(factors[0], is_signed)),
                    MIN(bits, net_bits_as(factors[1], is_signed))};
    bool shows_signs = is_signed && MIN(widths[0], widths[1]) < bits;
    const char *texts[2];
    for (int i = 0; i < 2; i++) {
        texts[i] = slice(scope, &factors[i]->e, 0, widths[i], is_signed);
        if (!shows_signs && strchr("(~-", *texts[i])) // or it would be worked out at the full width
            texts[i] = new_wire(scope, widths[i], texts[i]);
    }
    // Verilator's model of a signed product that overflows is undefined C++.
    int full = shows_signs ? MAX(bits, widths[0] + widths[1]) : bits;
    const char *name = new_wire(scope, full,
                                TEXT("(%s * %s)", signed_if(scope, shows_signs, texts[0]),
                                     signed_if(scope, shows_signs, texts[1])));
    return full == bits ? name : new_wire(scope, bits, part_of(scope, name, full, 0, bits));
}

// Both halves of a product come from one multiplier.
static const char *half_of_product(Scope *scope, Net *upper, int low, int count) {
    int bits = upper->e.bits + upper->width;
    enter(scope, upper);
    if (!upper->product_name)
        upper->product_name = product(scope, upper, bits);
    return part_of(scope, upper->product_name, bits, low, count);
}

static const char *shift(Scope *scope, const Net *net) {
    const Net *by = net_resolved(net->e.operands[1]);
    IrOp op = net->e.op;
    uint64_t count;
    if (!net_is_constant(by, &count)) {
        const char *value = operand(scope, net, 0, net->width),
                   *distance = operand(scope, net, 1, net_bits_as(by, false));
        return op == IR_ASHR && net_operands(net).is_signed
                   ? TEXT("{%s >>> %s}", signed_if(scope, true, value), distance)
                   : TEXT("(%s %s %s)", value, op == IR_SHL ? "<<" : ">>", distance);
    }
    int distance = (int)MIN(count, IR_MAX_BITS);
    if (op != IR_SHL || !distance)
        return slice(scope, net->e.operands[0], distance, net->width, op == IR_ASHR);
    return distance >= net->width
               ? literal(scope, net->width, 0)
               : TEXT("{%s, %d'd0}", operand(scope, net, 0, net->width - distance), distance);
}

// A comparison, or a division by a constant. Braces keep what is round it from changing its sign.
static const char *on_whole_operands(Scope *scope, const Net *net) {
    IrOp op = net->e.op;
    Operands operands = net_operands(net);
    operands.bits = ir_ops[op].is_test ? operands.bits : net->width;
    bool is_signed =
        operands.is_signed && (op == IR_SLT || op == IR_SLE || op == IR_SDIV || op == IR_SREM);
    const char *a = signed_if(scope, is_signed, operand(scope, net, 0, operands.bits)),
               *b = signed_if(scope, is_signed, operand(scope, net, 1, operands.bits));
    return TEXT(is_signed && !ir_ops[op].is_test ? "{%s %s %s}" : "(%s %s %s)", a, operators[op],
                b);
}

// Icarus would work out a subscript without letting it wrap, so that gets a wire.
static const char *subscript(Scope *scope, const IrExpr *e, const IrArray *array) {
    const char *text = slice(scope, e, 0, address_bits(array), false);
    return strpbrk(text, "(~-") ? new_wire(scope, address_bits(array), text) : text;
}

const char *hdl_subscript(Scope *scope, const IrExpr *e, const IrArray *array) {
    return subscript(scope, &hdl_net(scope->netlist, e)->e, array);
}

static const char *load(Scope *scope, const Net *net) {
    const IrArray *array = net->e.array;
    const char *name = array->kind == IR_TABLE ? map_get_pointer(&scope->known, array)
                                               : hdl_local(scope, hdl_memory_of(array))->name;
    int bits = array->kind == IR_TABLE
                   ? net_bits_as(net, !range_is_natural(net->range))
                   : hdl_net_of_signal(scope->netlist, hdl_memory_of(array))->width;
    if (!name) {
        name = hdl_claim_name(scope, array->name);
        map_put_pointer(scope->arena, &scope->known, array, name);
        hdl_declare_array(scope, name, bits, array, array->values);
    }
    const char *element = TEXT("%s[%s]", name, subscript(scope, net->e.operands[0], array));
    return net->width <= bits
               ? part_of(scope, element, bits, 0, net->width)
               : TEXT("{{%d{%s}}, %s}", net->width - bits,
                      range_is_natural(net->range) ? "1'b0" : TEXT("%s[%d]", element, bits - 1),
                      element);
}

static const char *choice(Scope *scope, const Net *net) {
    const char *test = operand(scope, net, 0, 1), *yes = operand(scope, net, 1, net->width);
    return TEXT("(%s ? %s : %s)", test, yes, operand(scope, net, 2, net->width));
}

// A row of one operator needs no brackets, and no wires however long it is.
static const char *term(Scope *scope, const Net *net, int index) {
    Net *inner = net_resolved(net->e.operands[index]);
    IrOp op = net->e.op;
    inner->is_in_row = inner->e.op == op && (!index || (op >= IR_AND && op <= IR_XOR));
    const char *text = operand(scope, net, index, net->width);
    return inner->is_in_row && inner->name == text ? without_brackets(scope, text) : text;
}

static const char *binary(Scope *scope, const Net *net) {
    const char *a = term(scope, net, 0);
    uint64_t value;
    if (net->e.op == IR_ADD && net_is_constant(net_resolved(net->e.operands[1]), &value) &&
        sign_extend(value, net->e.bits) < 0)
        return TEXT("(%s - %s)", a, literal(scope, net->width, -value));
    return TEXT("(%s %s %s)", a, operators[net->e.op], term(scope, net, 1));
}

static const char *operation(Scope *scope, Net *net) {
    IrOp op = net->e.op;
    if (ir_ops[op].is_test || (op >= IR_UDIV && op <= IR_SREM))
        return on_whole_operands(scope, net);
    switch (op) {
    case IR_LOAD: return load(scope, net);
    case IR_NOT:
    case IR_NEG: {
        const char *a = operand(scope, net, 0, net->width);
        return TEXT(*a == '~' || *a == '-' ? "%s(%s)" : "%s%s", operators[op], a);
    }
    case IR_ZEXT:
    case IR_SEXT:
    case IR_TRUNC: return slice(scope, net->e.operands[0], 0, net->width, op == IR_SEXT);
    case IR_MUL:
        return net->upper && net->upper->width ? half_of_product(scope, net->upper, 0, net->width)
                                               : product(scope, net, net->width);
    case IR_UMULH:
    case IR_SMULH: return half_of_product(scope, net, net->e.bits, net->width);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shift(scope, net);
    case IR_SELECT: return choice(scope, net);
    default: return binary(scope, net);
    }
}

const char *hdl_text(Scope *scope, const IrExpr *e, int bits) {
    scope->root = hdl_net(scope->netlist, e);
    return without_brackets(scope, slice(scope, &scope->root->e, 0, bits, false));
}

void hdl_assign(Scope *scope, const char *name, const char *value) {
    enum { LINE_WIDTH = 100, MARGIN = 6 };
    Writer *out = scope->assignments;
    uint64_t line_start = writer_position(out);
    write_format(out, "  assign %s = ", name);
    for (const char *end; (end = strstr(value + 1, " | ")); value = end) {
        write_text(out, text_between(value, end));
        const char *next = strstr(end + 1, " | ");
        if (writer_position(out) - line_start + (next ? (size_t)(next - end) : strlen(end)) >=
            LINE_WIDTH) {
            write_char(out, '\n');
            line_start = writer_position(out);
            write_padding(out, line_start + MARGIN - 1);
        }
    }
    write_format(out, "%s;", value);
}

void hdl_write_wire(Scope *scope, const IrExpr *value, int bits) {
    Net *net = hdl_net(scope->netlist, value);
    bool is_all_of_it =
        net->width == bits && net->e.op > IR_VAR && (net->e.op < IR_ZEXT || net->e.op > IR_TRUNC);
    scope->root_name = is_all_of_it ? scope->stem : NULL;
    const char *text = hdl_text(scope, value, bits);
    scope->root_name = NULL;
    hdl_assign(scope, scope->stem, text);
}
