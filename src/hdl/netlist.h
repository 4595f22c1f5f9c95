// A design as its writer sees it: equal logic merged, and the bits of each net counted.
#pragma once

#include "hdl/hdl.h"
#include "hdl/shapes.h"
#include "ir/range.h"

typedef struct Net Net;
typedef struct Scope Scope;

struct Net {
    IrExpr e; // its operands are nets
    Range range;
    int round;  // in which the range was last found
    int width;  // how many low bits are built: those above are unused, or an extension
    int uses;   // by other logic that is built
    Net *upper; // of a product: the IR_SMULH of the same operands

    bool is_in_row;     // its user has the same operator
    const Scope *scope; // where it has these names
    const char *name, *product_name;
};

typedef struct {
    Net *net;
    bool is_new;
} PutOff;

typedef struct {
    Arena *arena;
    Map by_expression;
    Shapes shapes;
    int round, depth;
    VEC(PutOff) put_off;
} Netlist;

// Finds the width of every net that a module and its parts need.
Netlist *hdl_analyse(Arena *arena, const HdlModule *m);

Net *hdl_net(Netlist *netlist, const IrExpr *e);
Net *hdl_net_of_signal(Netlist *netlist, const HdlSignal *signal);

// The net that stands for this one: an operand, if the other ones are constants that leave it be.
Net *net_resolved(const IrExpr *e);

bool net_is_constant(const Net *net, uint64_t *value);

// How many bits hold it as a signed, or an unsigned, number.
int net_bits_as(const Net *net, bool is_signed);

// How a comparison, a division or a right shift by a varying count is carried out.
typedef struct {
    int bits;
    bool is_signed;
} Operands;

Operands net_operands(const Net *net);

static inline int address_bits(const IrArray *array) {
    return bits_needed(array->count - 1);
}

static inline bool signal_is_whole(const HdlSignal *signal) {
    return signal->is_output || signal->kind == HDL_INPUT || signal->kind == HDL_PIN;
}
