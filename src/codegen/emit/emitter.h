// The state of writing a module as Code.
#pragma once

#include "codegen/compiler.h"

// Where a jump, branch or call goes, and in which form.
typedef struct {
    int label;
    int reach; // 0: the cheapest way; past the last of the rules: the one that goes furthest
} Route;

// A jump that passes on one which cannot go all the way.
typedef struct Relay Relay;
struct Relay {
    int label;
    Route route;
    Relay *next_here, *next_for_goal;
};

// A step's place in the code.
typedef struct {
    Step *step;
    Route route;
    uint64_t address;
    bool can_be_parted; // from the step before it
    Relay *relays;      // that lie before it
} Station;

typedef struct {
    int section; // a number from 1 if it is in our code, and no other input can replace it
    uint64_t address;
    size_t station;
    Relay *relays; // that lead to it
    int next_alias;
} LabelPlace;

// An instruction that goes to a label.
typedef struct {
    const Rule *rule;
    Route *route; // NULL if it only steps over the next few
    bool is_furthest;
    bool is_tight; // it arrives, but with little room to spare
    CodeOperand *operand;
    int section;
    uint64_t address;
    size_t station;
} Transfer;

typedef struct {
    Compiler *compiler;
    const Target *target;
    Arena *arena;
    Code *code;
    int *symbol_labels;     // by symbol
    VEC(LabelPlace) places; // by label, from 1
    VEC(Station) stations;
    VEC(const Step *) dispatches;
    bool has_failed;

    // These start anew in each pass.
    Arena *operand_arena;
    int section;
    uint64_t address;
    size_t station;
    const Step *filler; // for the next delay slot
    VEC(Transfer) transfers;
} Emitter;

static inline LabelPlace *label_place(const Emitter *e, int label) {
    return &e->places.items[label - 1];
}

static inline uint64_t end_of_code_memory(const Machine *machine) {
    return MIN(machine->code->cells.count - 1, bit_mask(machine->pc_bits)) + 1;
}

// lines.c
int new_label(Emitter *e);
int label_of(Emitter *e, const SsaSymbol *symbol);
void put_line(Emitter *e, CodeLine line);
void put_label(Emitter *e, int label, Span span);
void put_symbol(Emitter *e, const SsaSymbol *symbol); // with its aliases
void put_section(Emitter *e, CodeSection section);
void put_alignment(Emitter *e, uint64_t alignment);
void put_rule(Emitter *e, const Step *step); // or a copy; with the addresses that it names
void put_label_loader(Emitter *e, int label, Span span);
CodeOperand *put_instruction(Emitter *e, const Rule *rule, const int64_t *values, Span span);

// reach.c
void put_jump(Emitter *e, const Rules *rules, Route *route, Span span);
void put_branch(Emitter *e, const Step *step, Route *route);
void put_call_by_jump(Emitter *e, const Step *step, Route *route);
void put_relays(Emitter *e, const Station *station);

// Completes the transfers' operands. True if it had to change a route.
bool extend_routes(Emitter *e, int pass);

// describe.c: completes the debug data, once the code is final.
void describe_code(Emitter *e);

// image.c. The first is for data that lies behind the code, and counts its cells.
void put_data_in_code(Emitter *e);
void put_other_data(Emitter *e);
