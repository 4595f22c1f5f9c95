// The text of one module, while it is being written.
#pragma once

#include "hdl/netlist.h"

// A signal, as one module knows it.
typedef struct {
    const HdlSignal *signal;
    const char *name;
    enum { WITHIN, COMES_IN, GOES_OUT } way;
} Local;

struct Scope {
    Arena *arena;
    Netlist *netlist;
    const HdlModule *module;
    Scope *parent;
    VEC(Scope *) parts;
    const char *instance_name;

    Map taken, known; // names; a Local by signal, and a name by table
    VEC(Local *) locals;
    Writer declarations;
    Writer *assignments;   // where the next one goes
    const Net *root;       // the expression at hand
    const char *root_name; // of the wire that gets just that value, or NULL
    const char *stem;      // for the names of the wires that it needs
};

// Makes `name` legal, and unlike all others in the module.
const char *hdl_claim_name(Scope *scope, const char *name);

// A name that says what an expression is, or else what it is a part of.
const char *hdl_name_for(Scope *scope, const char *text);

// Adds the ports that bring a signal here.
Local *hdl_local(Scope *scope, const HdlSignal *signal);

// `logic [7:0] name`
const char *hdl_declaration(Arena *arena, int bits, const char *name);

void hdl_declare_array(Scope *scope, const char *name, int bits, const IrArray *array,
                       const uint64_t *contents);

// An expression of just that many bits: the lowest of `e`, or `e` with zeros above.
const char *hdl_text(Scope *scope, const IrExpr *e, int bits);
const char *hdl_subscript(Scope *scope, const IrExpr *e, const IrArray *array);

// These write an `assign`, without the end of its line. The second is to the wire `stem`.
void hdl_assign(Scope *scope, const char *name, const char *value);
void hdl_write_wire(Scope *scope, const IrExpr *value, int bits);
