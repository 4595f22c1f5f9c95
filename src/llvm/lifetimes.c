// Lets variables share a slot if LLVM's markers say that they never live at the same time.
#include <stdlib.h>

#include "llvm/translator.h"

enum { MOST_SHARERS = 64 }; // the largest; a set of them is a word

typedef struct {
    LLVMValueRef alloca;
    uint64_t size;
    size_t order;
    uint64_t rivals; // those that may be alive when it starts to be
} Variable;

typedef struct {
    LLVMBasicBlockRef input;
    uint64_t alive; // perhaps, at its start
    bool is_pending;
} Entry;

typedef struct {
    Translator *t;
    VEC(Variable) variables;
    Map by_alloca, entries;
    VEC(Entry *) pending;
} Search;

static bool calls(LLVMValueRef instruction, const char *prefix) {
    LLVMValueRef callee = LLVMIsACallInst(instruction) ? LLVMGetCalledValue(instruction) : NULL;
    return LLVMIsAFunction(callee) && strncmp(name_of(callee).start, prefix, strlen(prefix)) == 0;
}

static bool has_start(LLVMValueRef alloca) {
    for (LLVMUseRef use = LLVMGetFirstUse(alloca); use; use = LLVMGetNextUse(use))
        if (calls(LLVMGetUser(use), "llvm.lifetime.start"))
            return true;
    return false;
}

static int compare_variables(const void *a, const void *b) {
    const Variable *first = a, *second = b;
    if (first->size != second->size)
        return first->size > second->size ? -1 : 1;
    return first->order < second->order ? -1 : 1;
}

static void find_variables(Search *s, LLVMBasicBlockRef entry) {
    Translator *t = s->t;
    for (LLVMValueRef at = LLVMGetFirstInstruction(entry); at; at = LLVMGetNextInstruction(at))
        if (LLVMIsAAllocaInst(at) && LLVMIsAConstantInt(LLVMGetOperand(at, 0)) &&
            constant_bits(t, LLVMGetOperand(at, 0), 0) == 1 && has_start(at))
            PUSH(t->scratch, s->variables,
                 (Variable){at, LLVMABISizeOfType(t->layout, LLVMGetAllocatedType(at)),
                            s->variables.count});
    if (s->variables.count)
        qsort(s->variables.items, s->variables.count, sizeof(Variable), compare_variables);
    s->variables.count = MIN(s->variables.count, MOST_SHARERS);
    EACH (variable, s->variables)
        map_put_pointer(t->scratch, &s->by_alloca, variable->alloca, variable);
}

static void arrive(Search *s, LLVMBasicBlockRef input, uint64_t alive) {
    Entry *entry = map_get_pointer(&s->entries, input);
    if (entry && !(alive & ~entry->alive))
        return;
    if (!entry) {
        entry = CLONE(s->t->scratch, Entry, input);
        map_put_pointer(s->t->scratch, &s->entries, input, entry);
    }
    entry->alive |= alive;
    if (!entry->is_pending)
        PUSH(s->t->scratch, s->pending, entry);
    entry->is_pending = true;
}

// False if the block has a call that may return twice, which brings dead variables back.
static bool follow(Search *s, const Entry *entry) {
    uint64_t alive = entry->alive;
    for (LLVMValueRef at = LLVMGetFirstInstruction(entry->input); at;
         at = LLVMGetNextInstruction(at)) {
        if (LLVMIsACallInst(at) && attribute_of(at, LLVMAttributeFunctionIndex, "returns_twice"))
            return false;
        Variable *variable = calls(at, "llvm.lifetime.")
                                 ? map_get_pointer(&s->by_alloca, LLVMGetOperand(at, 0))
                                 : NULL;
        if (!variable)
            continue;
        uint64_t own = (uint64_t)1 << (variable - s->variables.items);
        bool starts = calls(at, "llvm.lifetime.start");
        variable->rivals |= starts ? alive : 0;
        alive = starts ? alive | own : alive & ~own;
    }
    LLVMValueRef exit = LLVMGetBasicBlockTerminator(entry->input);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(exit); i++)
        arrive(s, LLVMGetSuccessor(exit, i), alive);
    return true;
}

// The largest that is left takes a slot, and then all that get along with those in it.
static void give_slots(const Search *s) {
    Translator *t = s->t;
    uint64_t placed = 0;
    while (placed != bit_mask((int)s->variables.count)) {
        SsaValue *address = NULL;
        uint64_t members = 0, rivals = 0;
        for (size_t i = 0; i < s->variables.count; i++) {
            const Variable *variable = &s->variables.items[i];
            uint64_t alignment = LLVMGetAlignment(variable->alloca);
            if ((placed | rivals) >> i & 1 || variable->rivals & members)
                continue;
            SsaValue *own = new_slot(t, variable->size, alignment); // dropped if it is not used
            address = address ? address : own;
            address->slot->alignment = MAX(address->slot->alignment, alignment);
            members |= (uint64_t)1 << i;
            rivals |= variable->rivals;
            set_leaves(t, variable->alloca, one_leaf(t, address));
        }
        placed |= members;
    }
}

void share_slots(Translator *t, LLVMValueRef function) {
    Search s = {t};
    find_variables(&s, LLVMGetEntryBasicBlock(function));
    if (s.variables.count < 2)
        return;
    arrive(&s, LLVMGetEntryBasicBlock(function), 0);
    for (size_t i = 0; i < s.pending.count; i++) {
        s.pending.items[i]->is_pending = false;
        if (!follow(&s, s.pending.items[i]))
            return;
    }
    give_slots(&s);
}
